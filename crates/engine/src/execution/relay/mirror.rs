//! Fetches from a mirror on an install's behalf. It only reads, so nothing can be published in the user's name.

use std::sync::LazyLock;

use axum::body::Body;
use axum::extract::Request;
use axum::http::header::{CONTENT_ENCODING, CONTENT_LENGTH, CONTENT_TYPE, LOCATION, RANGE};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::response::{IntoResponse as _, Response};
use regex::{Captures, Regex};
use url::Url;

use super::routes::is_package;
use super::{Shared, addresses};

const REQUEST_HEADERS: &[&str] = &["accept", "if-modified-since", "if-none-match", "user-agent"];

/// Any other header, such as a cookie, could grant the same access as the password.
const RESPONSE_HEADERS: &[&str] = &[
    "accept-ranges",
    "cache-control",
    "content-encoding",
    "content-length",
    "content-range",
    "content-type",
    "etag",
    "last-modified",
    "vary",
];

fn only(names: &[&str], headers: &HeaderMap) -> HeaderMap {
    let kept = headers.iter().filter(|(name, _)| names.contains(&name.as_str()));
    kept.map(|(name, value)| (name.clone(), value.clone())).collect()
}

/// The mirror's own address for a request.
fn target(shared: &Shared, request: &Request) -> Option<Url> {
    let path = request.uri().path_and_query()?.as_str().strip_prefix('/')?;
    let original = Shared::original(path.strip_prefix(&shared.token)?.strip_prefix('/')?)?;
    Url::parse(&original).ok().filter(|url| shared.routes.knows(url))
}

pub async fn answer(shared: &Shared, request: Request) -> Response {
    let Some(url) = target(shared, &request) else { return StatusCode::NOT_FOUND.into_response() };
    let method = request.method().clone();
    if method != Method::GET && method != Method::HEAD {
        return StatusCode::METHOD_NOT_ALLOWED.into_response();
    }
    let mut headers = only(REQUEST_HEADERS, request.headers());
    headers.extend(
        request.headers().get(RANGE).filter(|_| is_package(&url)).map(|range| (RANGE, range.clone())),
    );
    let fetched = fetch(shared, method, &url, headers).await;
    fetched.unwrap_or_else(|cause| shared.unreachable(&url, &cause.without_url()))
}

async fn fetch(shared: &Shared, method: Method, url: &Url, headers: HeaderMap) -> reqwest::Result<Response> {
    let origin = url.origin().ascii_serialization();
    let client = shared.client(origin.clone(), || shared.routes.client(url))?;
    let header = shared.routes.login(url).and_then(|login| login.header.as_ref());
    let mut request = client.request(method, url.clone()).headers(headers);
    if let Some((name, value)) = header {
        request = request.header(name, value);
    }
    let reply = request.send().await?;
    let (status, mut headers) = (reply.status(), only(RESPONSE_HEADERS, reply.headers()));
    if status == StatusCode::UNAUTHORIZED && header.is_some() {
        return Ok(
            shared.fail(status, format!("{origin} refused the password in your settings. Renew it there."))
        );
    }
    if status.is_client_error() || status.is_server_error() {
        // A page that explains an error may quote the request.
        return Ok(status.into_response());
    }
    if let Some(next) = reply.headers().get(LOCATION).and_then(|next| url.join(next.to_str().ok()?).ok()) {
        let next = HeaderValue::try_from(relink(shared, url, next.as_str())).ok();
        return Ok(
            (status, next.map(|next| (LOCATION, next)).into_iter().collect::<HeaderMap>()).into_response()
        );
    }

    let kind = headers.get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default();
    let is_index = url.path().ends_with(".json")
        || (!is_package(url) && (kind.contains("json") || kind.contains("html")));
    if !is_index || headers.contains_key(CONTENT_ENCODING) {
        return Ok((status, headers, Body::from_stream(reply.bytes_stream())).into_response());
    }
    let body = match String::from_utf8(reply.bytes().await?.into()) {
        Ok(page) => {
            let secret =
                header.and_then(|(_, value)| value.rsplit(' ').next()).filter(|secret| secret.len() >= 12);
            let page = relink(shared, url, &page);
            secret.map_or_else(|| page.clone(), |secret| page.replace(secret, "withheld")).into_bytes()
        }
        Err(other) => other.into_bytes(),
    };
    headers.remove(CONTENT_LENGTH);
    Ok((status, headers, Body::from(body)).into_response())
}

/// Makes the links in a page of an index lead through the relay.
fn relink(shared: &Shared, from: &Url, page: &str) -> String {
    static ROOTED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(href=["']|"url": ?")(/[^/])"#).expect("a fixed pattern"));
    static NEEDS_TOKEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""auth-required"\s*:\s*true"#).expect("a fixed pattern"));
    let linked = addresses().replace_all(page, |found: &Captures<'_>| {
        let origin = Url::parse(&format!("{}://{}", &found["scheme"], &found["host"])).ok();
        match origin.filter(|origin| found.name("git").is_none() && shared.routes.knows(origin)) {
            Some(origin) => shared.address(&origin) + &found["path"],
            None => found[0].to_owned(),
        }
    });
    let rooted = ROOTED.replace_all(&linked, format!("${{1}}{}${{2}}", shared.address(from)));
    // Cargo would stop for want of a token, which the relay does not need.
    NEEDS_TOKEN.replace(&rooted, r#""auth-required":false"#).into_owned()
}
