// What the program asks of the page. src/platform/browser/page.rs declares these.

import { canvas, cover, message, showNote } from "./elements.js";
import { chooseFiles, pastedText } from "./input.js";
import { hasJspi } from "./jspi.js";
import { pause, wake } from "./scheduler.js";
import { hold, isAllStored, store } from "./store.js";

/** The browser may still be reading a large download. */
const DOWNLOAD_MILLISECONDS = 60_000;

let isUnkept = false;
let hasFailed = false;

addEventListener("beforeunload", (event) => {
  if (!hasFailed && (isUnkept || !isAllStored())) event.preventDefault();
});

canvas.addEventListener("webglcontextlost", (event) => {
  // This asks for a new context.
  event.preventDefault();
  wake();
});

// Running out of memory or stack traps without a panic.
function noticeTrap(error: unknown): void {
  if (error instanceof WebAssembly.RuntimeError || error instanceof RangeError) host.fail(error.message);
}
addEventListener("error", (event) => noticeTrap(event.error));
addEventListener("unhandledrejection", (event) => noticeTrap(event.reason));

async function copy(text: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    prompt("The browser keeps the clipboard from this page. Copy the text from here:", text);
  }
}

export const host = {
  canSuspend: (): boolean => hasJspi,
  isContextLost: (): boolean => canvas.getContext("webgl2")?.isContextLost() ?? false,
  pause,
  wake,
  store,
  hold,
  chooseFiles,
  pastedText,
  note: showNote,

  download(name: string, bytes: Uint8Array<ArrayBuffer>): void {
    const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MILLISECONDS);
  },

  async readClipboard(): Promise<string | undefined> {
    return navigator.clipboard?.readText().catch(() => undefined);
  },

  writeClipboard: (text: string): void => void copy(text),

  askForText: (old: string): string | undefined => prompt("Type here:", old) ?? undefined,

  share(fragment: string): void {
    history.replaceState(null, "", `#${fragment}`);
    void copy(`${location.origin}${location.pathname}#${fragment}`);
  },

  openFullPage(): void {
    open(`${location.origin}${location.pathname}${location.hash}`, "_blank", "noopener");
  },

  showStatus(title: string, setting: string, text: string, unkept: boolean): void {
    document.title = title;
    canvas.ariaLabel = `Game of Life: ${setting}`;
    if (message.textContent !== text) message.textContent = text;
    isUnkept = unkept;
    cover.hidden = !hasFailed;
  },

  fail(reason: string): void {
    if (hasFailed) return;
    hasFailed = true;
    cover.textContent = `toruslife has stopped: ${reason}\n\nReload the page to continue with your drawing.`;
    cover.hidden = false;
  },
};
