// Loads the program, and starts it on the canvas.

import { hasJspi } from "./jspi.js";
import { canvas, cover, showNote } from "./elements.js";
import { listen } from "./input.js";
import { load } from "./store.js";
import init, { addFile, openLink, start } from "./toruslife.js";

/** The name of the adapter, if there is one. */
async function findWebGpu(): Promise<string | undefined> {
  const adapter = await navigator.gpu?.requestAdapter({ powerPreference: "high-performance" });
  return adapter ? `${adapter.info.vendor} ${adapter.info.architecture}`.trim() || "WebGPU" : undefined;
}

/** Chromium's emulation of a phone reports the real screen's pixels, and winit would believe it. */
function distrustEmulatedPixels(): Promise<void> {
  return new Promise((resolve) => {
    new ResizeObserver(([entry], observer) => {
      const pixels = entry.devicePixelContentBoxSize?.[0].inlineSize;
      if (Math.abs(pixels - entry.contentRect.width * devicePixelRatio) > 1) {
        Reflect.deleteProperty(ResizeObserverEntry.prototype, "devicePixelContentBoxSize");
      }
      observer.disconnect();
      resolve();
    }).observe(canvas);
  });
}

async function main(): Promise<void> {
  const query = new URLSearchParams(location.search);
  const isEmbedded = query.has("embed");
  document.body.classList.toggle("embedded", isEmbedded);
  const [visit] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  const [webgpu, stored] = await Promise.all([
    hasJspi ? findWebGpu() : undefined,
    isEmbedded ? { files: [], restores: false } : load(!location.hash || visit?.type !== "navigate"),
    init(),
    distrustEmulatedPixels(),
  ]);
  const lack = hasJspi || !navigator.gpu ? "No WebGPU here" : "This browser needs an update for the GPU";
  if (!webgpu) showNote(`${lack}, so the cells run on the CPU.`);
  stored.files.forEach(([path, bytes]) => addFile(path, bytes));
  listen(isEmbedded);
  addEventListener("hashchange", () => location.hash && openLink(location.hash.slice(1)));
  await start(canvas, webgpu, query.get("engine") ?? "auto", isEmbedded, stored.restores, location.hash.slice(1));
}

main().catch((error: Error) => {
  const advice = error instanceof WebAssembly.CompileError ? "this browser is too old" : error.message;
  cover.textContent = `toruslife cannot start: ${advice}`;
});
