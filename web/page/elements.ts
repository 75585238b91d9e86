// The parts of index.html.

function find<T extends HTMLElement>(selector: string): T {
  return document.querySelector(selector) as T;
}

export const canvas = find<HTMLCanvasElement>("canvas");
export const cover = find("#cover");
export const message = find("#message");

const note = find("#note");
find("#note button").addEventListener("click", () => (note.hidden = true));

/** One line above the world, until the user dismisses it. */
export function showNote(text: string): void {
  find("#note span").textContent = text.replaceAll("\n", "; ");
  note.hidden = false;
}
