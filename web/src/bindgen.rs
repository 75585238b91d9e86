//! `bindgen MODULE FOLDER` writes the JavaScript bindings of a WebAssembly module.
//!
//! wasm-bindgen's own command must have the very version of its library. Here `Cargo.lock` sees to
//! that.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, module, folder] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: bindgen MODULE FOLDER".into());
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("toruslife").web(true)?.typescript(true);
    Ok(bindgen.omit_default_module_path(false).remove_name_section(true).generate(folder)?)
}
