// Keeps the program's own files in IndexedDB, by their paths.

import { showNote } from "./elements.js";

const VERSION = 1;
const FILES = "files";

const BACKUP_FOLDER = /^\/toruslife\/recovery\/\d+\/[^/]+/;

/** How long the page before a reload may take to let go of its folders. */
const HANDOVER_MILLISECONDS = 500;

let database: IDBDatabase | undefined;
let writesUnderWay = 0;
let hasFailed = false;

/** The folders that this page holds, and how to release each. */
const held = new Map<string, () => void>();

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

/** The browser releases a lock when the page goes. A page that is not secure has no locks. */
export function hold(folder: string, isHeld: boolean): void {
  if (!database) return;
  held.get(folder)?.();
  held.delete(folder);
  if (isHeld) {
    const released = new Promise<void>((release) => held.set(folder, release));
    void navigator.locks?.request(folder, () => released);
  }
  // This outlasts a reload.
  sessionStorage.setItem("toruslife", JSON.stringify([...held.keys()]));
}

async function isFree(folder: string, wasOwn: boolean): Promise<boolean> {
  if (!isSecureContext) return true;
  const options = wasOwn ? { signal: AbortSignal.timeout(HANDOVER_MILLISECONDS) } : { ifAvailable: true };
  return navigator.locks.request(folder, options, (lock) => lock !== null).catch(() => false);
}

/** Leaves out the backups of other tabs that are open. */
export async function load(mayRestore: boolean): Promise<Stored> {
  try {
    // A tab that is duplicated gets a copy of this, but not the locks.
    const own: string[] = JSON.parse(sessionStorage.getItem("toruslife") ?? "[]");
    const opening = indexedDB.open("toruslife", VERSION);
    opening.onupgradeneeded = () => opening.result.createObjectStore(FILES);
    database = await result(opening);
    const table = database.transaction(FILES).objectStore(FILES);
    const [paths, contents] = await Promise.all([result(table.getAllKeys()), result(table.getAll())]);
    const all = paths.map((path, index): [string, Uint8Array] => [path as string, contents[index]]);

    const folderOf = (path: string): string => BACKUP_FOLDER.exec(path)?.[0] ?? "";
    const folders = [...new Set(all.map(([path]) => folderOf(path)))].filter(Boolean);
    const areFree = await Promise.all(folders.map((folder) => isFree(folder, own.includes(folder))));
    const free = folders.filter((_, index) => areFree[index]);
    const restored = free.filter((folder) => mayRestore && own.includes(folder));
    const offered = ["", ...(restored.length ? restored : free)];
    return { files: all.filter(([path]) => offered.includes(folderOf(path))), restores: restored.length > 0 };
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
