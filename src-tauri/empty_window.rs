//! A Tauri window with one text area and nothing else: what `scripts/benchmarks/window.py` compares with.

use tauri::http::Response;
use tauri::{WebviewUrl, WebviewWindowBuilder};

/// The benchmark looks for the border's colour on the screen.
const PAGE: &[u8] = b"<!doctype html><style>:focus { border: 1px solid #e39f3f; outline: none }</style>\
    <textarea cols=80 autofocus></textarea>";

fn main() -> tauri::Result<()> {
    tauri::Builder::default()
        .register_uri_scheme_protocol("empty", |_, _| {
            Response::builder().header("content-type", "text/html").body(PAGE).expect("the header is valid")
        })
        .setup(|app| {
            let mut config = app.config().app.windows[0].clone();
            config.url = WebviewUrl::CustomProtocol("empty://localhost".parse()?);
            WebviewWindowBuilder::from_config(app, &config)?.build()?;
            Ok(())
        })
        .run(tauri::generate_context!())
}
