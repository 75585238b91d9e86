// Keeps the program's own files in IndexedDB, by their paths.

import { showNote } from "./elements.js";

const VERSION = 1;
const FILES = "files";

/** Each folder of backups starts with the id of the browser tab that made it. */
const BACKUP = /^\/toruslife\/recovery\/\d+\/([^-/]+)-/;

/** How long the page before a reload may take to let go of its id. */
const HANDOVER_MILLISECONDS = 500;

let database: IDBDatabase | undefined;
let writesUnderWay = 0;
let hasFailed = false;
export let tabId = "";

export interface Stored {
  files: [string, Uint8Array][];
  /** Whether their backups are this tab's own, which it is to show again. */
  restores: boolean;
}

function result<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** The browser releases the lock when the page goes. A page that is not secure has no locks. */
function claim(id: string): Promise<boolean> {
  if (!isSecureContext) return Promise.resolve(true);
  return new Promise((resolve) => {
    const hold = (): Promise<never> => new Promise(() => resolve(true));
    const signal = AbortSignal.timeout(HANDOVER_MILLISECONDS);
    navigator.locks.request(id, { signal }, hold).catch(() => resolve(false));
  });
}

async function chooseTabId(): Promise<void> {
  tabId = sessionStorage.getItem("toruslife") ?? "";
  // A tab that is duplicated gets a copy of the other's id.
  if (!tabId || !(await claim(tabId))) {
    tabId = crypto.getRandomValues(new Uint32Array(2)).join("");
    sessionStorage.setItem("toruslife", tabId);
    await claim(tabId);
  }
}

/** Leaves out the backups of other tabs that are open. */
export async function load(mayRestore: boolean): Promise<Stored> {
  try {
    await chooseTabId();
    const opening = indexedDB.open("toruslife", VERSION);
    opening.onupgradeneeded = () => opening.result.createObjectStore(FILES);
    database = await result(opening);
    const table = database.transaction(FILES).objectStore(FILES);
    const [paths, contents] = await Promise.all([result(table.getAllKeys()), result(table.getAll())]);
    const all = paths.map((path, index): [string, Uint8Array] => [path as string, contents[index]]);

    const owner = (path: string): string | undefined => BACKUP.exec(path)?.[1];
    const restores = mayRestore && all.some(([path]) => owner(path) === tabId);
    const held = isSecureContext ? (await navigator.locks.query()).held : [];
    const isOffered = (id: string | undefined): boolean =>
      !id || id === tabId || (!restores && !held?.some((lock) => lock.name === id));
    return { files: all.filter(([path]) => isOffered(owner(path))), restores };
  } catch {
    // The first write says that nothing can be kept.
    return { files: [], restores: false };
  }
}

function reportFailure(reason: string): void {
  hasFailed = true;
  showNote(`The browser cannot keep your work (${reason}). Download it before you leave.`);
}

/** Without bytes, it removes the file. */
export function store(path: string, bytes: Uint8Array | undefined): void {
  if (!database) return reportFailure("its storage is off");
  const transaction = database.transaction(FILES, "readwrite");
  if (bytes) transaction.objectStore(FILES).put(bytes, path);
  else transaction.objectStore(FILES).delete(path);
  writesUnderWay++;
  transaction.oncomplete = () => writesUnderWay--;
  transaction.onabort = () => {
    writesUnderWay--;
    reportFailure(transaction.error?.name ?? "its storage has failed");
  };
  transaction.commit();
}

export function isAllStored(): boolean {
  return writesUnderWay === 0 && !hasFailed;
}
