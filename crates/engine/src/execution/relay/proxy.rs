//! Stands between an install and the user's HTTP proxy, and gives that its password.

use std::io;

use axum::body::Body;
use axum::extract::Request;
use axum::http::header::{CONNECTION, HOST, PROXY_AUTHENTICATE, PROXY_AUTHORIZATION, TRANSFER_ENCODING};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse as _, Response};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncBufReadExt as _, AsyncWriteExt as _, BufReader};
use tokio::net::TcpStream;

use super::routes::client_builder;
use super::{Proxy, Shared, basic};

pub async fn answer(shared: &Shared, request: Request) -> Response {
    // The user name that the install was given says which proxy it means.
    let given = request.headers().get(PROXY_AUTHORIZATION);
    let is_meant =
        |index: &usize| given.is_some_and(|given| *given == basic(&index.to_string(), &shared.token));
    let Some(index) = (0..shared.routes.proxies.len()).find(is_meant) else {
        let challenge = [(PROXY_AUTHENTICATE, "Basic realm=\"tenon\"")];
        return (StatusCode::PROXY_AUTHENTICATION_REQUIRED, challenge).into_response();
    };
    let proxy = &shared.routes.proxies[index];
    let answered = match *request.method() {
        Method::CONNECT => tunnel(proxy, request).await,
        // git fetches with POST. TRACE would send the password back.
        Method::GET | Method::HEAD | Method::POST => {
            forward(shared, index, request).await.map_err(|cause| io::Error::other(cause.without_url()))
        }
        _ => Ok(StatusCode::METHOD_NOT_ALLOWED.into_response()),
    };
    match answered {
        Ok(reply) if reply.status() == StatusCode::PROXY_AUTHENTICATION_REQUIRED => {
            let fault = format!("The proxy {} refused the password in your settings.", proxy.url.authority());
            shared.fail(StatusCode::BAD_GATEWAY, fault)
        }
        Ok(reply) => reply,
        Err(cause) => shared.unreachable(&proxy.url, &cause),
    }
}

async fn tunnel(proxy: &Proxy, request: Request) -> io::Result<Response> {
    let target = request.uri().authority().ok_or(io::ErrorKind::InvalidInput)?;
    let mut head = format!("CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n");
    if let Some((user, password)) = &proxy.account {
        head += &format!("Proxy-Authorization: {}\r\n", basic(user, password));
    }
    if proxy.url.scheme() != "http" {
        return Err(io::Error::other(
            "Tenon adds a password only for a proxy whose address starts with http://",
        ));
    }
    let address = format!("{}:{}", proxy.url.host_str().unwrap_or_default(), proxy.url.port().unwrap_or(80));
    let mut far = BufReader::new(TcpStream::connect(address).await?);
    far.write_all(format!("{head}\r\n").as_bytes()).await?;
    let mut line = String::new();
    far.read_line(&mut line).await?;
    let status = line.split_whitespace().nth(1).and_then(|code| code.parse::<StatusCode>().ok());
    let status = status.ok_or_else(|| io::Error::other("it does not answer as a proxy"))?;
    if status.is_success() {
        while !line.trim().is_empty() {
            line.clear();
            far.read_line(&mut line).await?;
        }
        tokio::spawn(async move {
            let mut near = TokioIo::new(hyper::upgrade::on(request).await.map_err(io::Error::other)?);
            tokio::io::copy_bidirectional(&mut near, &mut far).await
        });
    }
    Ok(status.into_response())
}

async fn forward(shared: &Shared, index: usize, request: Request) -> reqwest::Result<Response> {
    let new =
        || client_builder().proxy(shared.routes.proxies[index].for_client()?).tls_certs_only([]).build();
    let client = shared.client(index.to_string(), new)?;
    let (mut head, body) = request.into_parts();
    for name in [PROXY_AUTHORIZATION, CONNECTION, HOST, TRANSFER_ENCODING] {
        head.headers.remove(name);
    }
    let mut request = client.request(head.method.clone(), head.uri.to_string()).headers(head.headers);
    if head.method == Method::POST {
        request = request.body(reqwest::Body::wrap_stream(body.into_data_stream()));
    }
    let reply = request.send().await?;
    let (status, mut headers) = (reply.status(), reply.headers().clone());
    if status.is_client_error() || status.is_server_error() {
        // A page that explains an error may quote the request.
        return Ok(status.into_response());
    }
    for name in [CONNECTION, TRANSFER_ENCODING] {
        headers.remove(name);
    }
    Ok((status, headers, Body::from_stream(reply.bytes_stream())).into_response())
}
