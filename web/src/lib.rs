//! The entry points of the web page. `page/main.ts` calls them.

#![cfg(target_family = "wasm")]
#![expect(deprecated, reason = "wasm-bindgen marks its JSPI support as experimental")]

use toruslife::web::{self, PageOptions};
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

#[wasm_bindgen(raw_module = "./host.js", js_namespace = host)]
extern "C" {
    /// The program has ended.
    fn fail(reason: &str);
}

/// Starts the program. See `PageOptions`.
#[wasm_bindgen(jspi)]
pub fn start(
    canvas: HtmlCanvasElement,
    webgpu: Option<String>,
    engine: String,
    is_embedded: bool,
    restores: bool,
    fragment: String,
) {
    std::panic::set_hook(Box::new(|panic| fail(&panic.to_string())));
    let options = PageOptions { webgpu, engine, is_embedded, restores, fragment };
    js_sys::futures::spawn_local(async {
        web::run_in_page(canvas, options).await.unwrap_or_else(|error| fail(&error.to_string()));
    });
}

#[wasm_bindgen(js_name = addFile)]
pub fn add_file(path: &str, bytes: &[u8]) {
    web::add_file(path, bytes);
}

#[wasm_bindgen(js_name = openFile)]
pub fn open_file(name: &str) {
    web::open_file(name);
}

#[wasm_bindgen(js_name = openLink)]
pub fn open_link(fragment: String) {
    web::open_link(fragment);
}

#[wasm_bindgen(jspi)]
pub fn benchmark(target: String, side: u32, generations: u32) -> Result<String, JsError> {
    Ok(web::benchmark(&target, side, generations)?)
}
