// The bindings need JSPI's two functions to load. Where the browser lacks them, these stand in, and
// the program never asks to be suspended.

export const hasJspi = "Suspending" in WebAssembly;

type Callable = (...values: unknown[]) => unknown;

if (!hasJspi) {
  Object.assign(WebAssembly, {
    Suspending: function (imported: Callable): Callable {
      return imported;
    },
    promising:
      (exported: Callable): Callable =>
      async (...values) =>
        exported(...values),
  });
}
