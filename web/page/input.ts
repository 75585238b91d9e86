// Divides the user's input between the program and the browser.

import { canvas, showNote } from "./elements.js";
import { addFile, openFile } from "./toruslife.js";

/** The program has 1 GiB, and keeps the file as well as its cells. */
const MAX_FILE_BYTES = 256 << 20;

const RULE_FILE = /\.(rule|table|tree)$/i;

let pasted: string | undefined;

/** These are `BROWSER_KEYS` in src/viewer/control/actions.rs, and a few that have no action. */
function isForTheBrowser(event: KeyboardEvent, isEmbedded: boolean): boolean {
  const { key, shiftKey } = event;
  const control = (event.ctrlKey || event.metaKey) && !event.altKey;
  return (
    /^F(5|11|12)$/.test(key) ||
    (key === "Tab" && (control || shiftKey || isEmbedded)) ||
    (control && /^([lnrtw\d=+-]|PageUp|PageDown)$/i.test(key)) ||
    (control && shiftKey && /^[cij]$/i.test(key)) ||
    // The paste event follows, and needs no permission to read the clipboard.
    (control && event.isTrusted && (/^v$/i.test(key) || (event.code === "KeyV" && key > "~")))
  );
}

/** A rule file that comes with a pattern is there for that pattern to find. */
async function open(files: File[]): Promise<void> {
  const opened: string[] = [];
  for (const file of files) {
    try {
      if (file.size > MAX_FILE_BYTES) throw new Error(`it has more than ${MAX_FILE_BYTES >> 20} MiB`);
      addFile(file.name, new Uint8Array(await file.arrayBuffer()));
      opened.push(file.name);
    } catch (error) {
      showNote(`Cannot read ${file.name}: ${(error as Error).message}`);
    }
  }
  const patterns = opened.filter((name) => !RULE_FILE.test(name));
  (patterns.length ? patterns : opened).forEach((name) => openFile(name));
  canvas.focus();
}

export function chooseFiles(): void {
  const chooser = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  chooser.addEventListener("change", () => void open([...(chooser.files ?? [])]));
  chooser.click();
}

/** It is given once. */
export function pastedText(): string | undefined {
  const text = pasted;
  pasted = undefined;
  return text;
}

function take(data: DataTransfer | null): void {
  if (data?.files.length) return void open([...data.files]);
  pasted = data?.getData("text/plain");
  canvas.dispatchEvent(new KeyboardEvent("keydown", { key: "v", code: "KeyV", ctrlKey: true }));
  canvas.dispatchEvent(new KeyboardEvent("keyup", { key: "v", code: "KeyV" }));
}

export function listen(isEmbedded: boolean): void {
  const divide = (event: Event, passes: boolean): void =>
    passes ? event.stopPropagation() : event.preventDefault();
  const first = { capture: true, passive: false };
  const frame = canvas.parentElement as HTMLElement;
  frame.addEventListener("keydown", (it) => divide(it, isForTheBrowser(it, isEmbedded)), first);
  // A reader who scrolls past an embedded world does not mean to zoom it.
  frame.addEventListener("wheel", (it) => divide(it, isEmbedded && document.activeElement !== canvas), first);
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  // The middle button pans.
  canvas.addEventListener("mousedown", (event) => event.button === 1 && event.preventDefault());
  if (isEmbedded) return;
  canvas.focus();
  addEventListener("paste", (event) => take(event.clipboardData));
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    take(event.dataTransfer);
  });
}
