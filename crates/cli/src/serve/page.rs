//! The UI's files, which are embedded and hold nothing private, so they need no token.

use axum::http::{Method, StatusCode, Uri, header};
use axum::response::IntoResponse as _;
use tenon_engine::Code;

use super::access;
use super::failure::Reply;

const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/ui.rs"));

pub const IS_BUILT: bool = !FILES.is_empty();
pub const MISSING: &str = "This build of Tenon has no browser UI, because it was built without Node.js. \
    The API works. For the UI, install a package, or run scripts/start in a clone.";

pub async fn serve(method: Method, uri: Uri) -> Reply {
    let path = uri.path();
    let name = if path == "/" { "index.html" } else { path.trim_start_matches('/') };
    if matches!(method, Method::GET | Method::HEAD) && !access::is_api(path) {
        if let Some((_, bytes)) = FILES.iter().find(|(other, _)| *other == name) {
            // An asset's name holds a hash of its contents.
            let keep = if name.starts_with("assets/") { "max-age=31536000, immutable" } else { "no-store" };
            return Ok(([(header::CONTENT_TYPE, media_type(name)), (header::CACHE_CONTROL, keep)], *bytes)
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
