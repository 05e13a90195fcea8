//! The UI's files, which are embedded and hold nothing private, so they need no token.

use axum::http::{Method, StatusCode, Uri, header};
use axum::response::IntoResponse as _;
use tenon_engine::Code;

use super::access;
use super::failure::Reply;

/// Empty if the UI has not been built, so that the command line also builds with no Node.
#[derive(rust_embed::Embed)]
#[folder = "../../ui/dist"]
#[allow_missing = true]
struct Ui;

pub fn is_built() -> bool {
    Ui::get("index.html").is_some()
}

pub const MISSING: &str = "This build of Tenon has no browser UI, because it was built without Node.js. \
    The API works. For the UI, install a package, or run scripts/start in a clone.";

pub async fn serve(method: Method, uri: Uri) -> Reply {
    let path = uri.path();
    let name = if path == "/" { "index.html" } else { path.trim_start_matches('/') };
    if matches!(method, Method::GET | Method::HEAD) && !access::is_api(path) {
        if let Some(file) = Ui::get(name) {
            // An asset's name holds a hash of its contents.
            let keep = if name.starts_with("assets/") { "max-age=31536000, immutable" } else { "no-store" };
            return Ok((
                [(header::CONTENT_TYPE, media_type(name)), (header::CACHE_CONTROL, keep)],
                file.data,
            )
                .into_response());
        }
        if path == "/" {
            return Ok((StatusCode::OK, MISSING).into_response());
        }
    }
    let hint = "GET /api/openapi.json lists the addresses.";
    Err(Code::UnknownRoute.error(format!("There is nothing at {method} {path}."), hint).into())
}

fn media_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("png") => "image/png",
        Some("woff2") => "font/woff2",
        _ => "application/octet-stream",
    }
}
