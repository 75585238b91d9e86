//! The services of the page that has loaded the program. `web/page/host.ts` implements them.

use js_sys::Promise;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./host.js", js_namespace = host)]
extern "C" {
    /// Whether the browser has JSPI.
    #[wasm_bindgen(js_name = canSuspend)]
    pub fn can_suspend() -> bool;

    /// Resolves after this many milliseconds, and after the browser has had its turn. With
    /// `wakes`, a call of `wake` ends it early.
    pub fn pause(milliseconds: f64, wakes: bool) -> Promise;
    pub fn wake();

    /// Whether it draws with WebGL, and waits for a new context.
    #[wasm_bindgen(js_name = isContextLost)]
    pub fn is_context_lost() -> bool;

    /// Keeps a file for later visits. Without bytes, it removes the file.
    pub fn store(path: &str, bytes: Option<Vec<u8>>);
    pub fn download(name: &str, bytes: &[u8]);
    /// Takes or releases the lock of a folder.
    pub fn hold(folder: &str, is_held: bool);

    #[wasm_bindgen(js_name = chooseFiles)]
    pub fn choose_files();
    /// Resolves to the text, unless the browser refuses.
    #[wasm_bindgen(js_name = readClipboard)]
    pub fn read_clipboard() -> Promise;
    /// What the user has just pasted with the browser's own keys.
    #[wasm_bindgen(js_name = pastedText)]
    pub fn pasted_text() -> Option<String>;
    #[wasm_bindgen(js_name = writeClipboard)]
    pub fn write_clipboard(text: &str);
    /// A phone has no keyboard for a canvas.
    #[wasm_bindgen(js_name = askForText)]
    pub fn ask_for_text(old: &str) -> Option<String>;

    /// Copies the page's address with this fragment.
    pub fn share(fragment: &str);
    #[wasm_bindgen(js_name = openFullPage)]
    pub fn open_full_page();
    /// `is_unkept` says whether leaving the page now would lose a drawing.
    #[wasm_bindgen(js_name = showStatus)]
    pub fn show_status(title: &str, setting: &str, message: &str, is_unkept: bool);
    /// One line that stays above the world.
    pub fn note(text: &str);
}
