//! A server, and the HTTP that reaches it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use reqwest::header::{HeaderValue, LOCATION};
use reqwest::redirect::Policy;
use reqwest::{Method, RequestBuilder, Response};
use serde_json::Value;
use url::{Host, Url};

use crate::frames::{Frame, Frames};
use crate::secret::Redactor;
use crate::{Fault, FaultKind, Secret};

/// How long a question that needs no model, such as a listing, may take.
const QUESTION_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Debug, Clone)]
pub struct Endpoint {
    pub url: Url,
    pub key: Option<Secret>,
    /// Whatever else the provider needs, such as watsonx's `project`.
    pub options: BTreeMap<String, String>,
    /// The longest silence, before the first byte or between two.
    pub timeout: Duration,
    /// A token got in exchange for the key, and when to renew it.
    token: Arc<Mutex<Option<(Secret, Instant)>>>,
}

impl Endpoint {
    pub fn new(url: Url, key: Option<Secret>, timeout: Duration) -> Self {
        Self { url, key, options: BTreeMap::new(), timeout, token: Arc::default() }
    }

    pub(crate) fn token(&self) -> std::sync::MutexGuard<'_, Option<(Secret, Instant)>> {
        self.token.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn secrets(&self) -> Vec<Secret> {
        self.key.iter().cloned().chain(self.token().as_ref().map(|(token, _)| token.clone())).collect()
    }

    pub(crate) fn redact(&self, fault: Fault) -> Fault {
        fault.redacted(&Redactor::for_errors(&self.secrets()))
    }

    /// The base URL, less any of `endings` that the user wrote after it, followed by `path`.
    pub(crate) fn join(&self, endings: &[&str], path: &str) -> Url {
        let base = self.url.path().trim_end_matches('/');
        let base = endings.iter().fold(base, |base, ending| base.strip_suffix(ending).unwrap_or(base));
        let mut url = self.url.clone();
        url.set_path(&format!("{base}{path}"));
        url
    }

    /// Sends a request and passes each frame of the answer to `read`, until that returns true.
    pub(crate) async fn stream(
        &self,
        request: RequestBuilder,
        mut read: impl FnMut(Frame) -> Result<bool, Fault>,
    ) -> Result<(), Fault> {
        let mut response = self.unless_silent(send(request)).await??;
        let (mut frames, mut found) = (Frames::default(), Vec::new());
        loop {
            let chunk = self.unless_silent(response.chunk()).await?.map_err(Fault::of_transport)?;
            let framed = match &chunk {
                Some(bytes) => frames.push(bytes, &mut found),
                None => frames.finish(&mut found),
            };
            for frame in found.drain(..) {
                if read(frame)? {
                    return Ok(());
                }
            }
            framed?;
            if chunk.is_none() {
                return Ok(());
            }
        }
    }

    async fn unless_silent<T>(&self, work: impl Future<Output = T>) -> Result<T, Fault> {
        tokio::time::timeout(self.timeout, work).await.map_err(|_| {
            Fault::new(FaultKind::Silent, format!("nothing arrived for {} s", self.timeout.as_secs_f64()))
        })
    }

    /// Sends a request whose answer is one JSON value.
    pub(crate) async fn ask(&self, request: RequestBuilder) -> Result<Value, Fault> {
        let response = send(request.timeout(QUESTION_TIMEOUT.min(self.timeout))).await?;
        let body = response.bytes().await.map_err(Fault::of_transport)?;
        let value = serde_json::from_slice(&body)
            .map_err(|_| Fault::new(FaultKind::Rejected, "the address does not serve a model's API"))?;
        Fault::in_event(&value).map_or(Ok(value), Err)
    }
}

/// Whether the URL's host is this domain, or under it.
pub fn is_on(url: &Url, domain: &str) -> bool {
    let rest = url.domain().and_then(|host| host.strip_suffix(domain));
    rest.is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// What each of Tenon's HTTP clients starts from.
pub fn client_builder() -> reqwest::ClientBuilder {
    // This fails only if the program has installed a provider already, which serves as well.
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds with no CMake or NASM")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder().connect_timeout(Duration::from_secs(30))
}

/// Starts a request. Clients are built on first use, since loading the system's certificates is slow.
pub(crate) fn request(method: Method, url: Url) -> Result<RequestBuilder, Fault> {
    static CLIENTS: [OnceLock<Result<reqwest::Client, Fault>>; 3] = [const { OnceLock::new() }; 3];
    let local = is_loopback(&url);
    let plain = local && url.scheme() == "http";
    let client = CLIENTS[usize::from(local) + usize::from(plain)].get_or_init(|| {
        let mut builder =
            client_builder().user_agent(concat!("tenon/", env!("CARGO_PKG_VERSION"))).redirect(same_origin());
        if local {
            // A proxy's loopback is not ours.
            builder = builder.no_proxy();
        }
        if plain {
            builder = builder.tls_certs_only([]);
        }
        builder.build().map_err(Fault::of_transport)
    });
    Ok(client.as_ref().map_err(Clone::clone)?.request(method, url))
}

/// Keys travel in vendors' own headers and in bodies, which a redirect would carry along with the prompt.
fn same_origin() -> Policy {
    Policy::custom(|attempt| match attempt.previous() {
        [first, rest @ ..] if rest.len() < 5 && first.origin() == attempt.url().origin() => attempt.follow(),
        _ => attempt.stop(),
    })
}

pub(crate) fn with_secret(request: RequestBuilder, name: &str, value: &str) -> Result<RequestBuilder, Fault> {
    let mut value = HeaderValue::from_str(value)
        .map_err(|_| Fault::new(FaultKind::BadKey, "the key has characters that no key has"))?;
    value.set_sensitive(true);
    Ok(request.header(name, value))
}

async fn send(request: RequestBuilder) -> Result<Response, Fault> {
    const MOST_ERROR_BYTES: usize = 1 << 20;
    let mut response = request.send().await.map_err(Fault::of_transport)?;
    let status = response.status();
    if status.is_success() {
        return Ok(response);
    }
    if status.is_redirection() {
        let target = response.headers().get(LOCATION).and_then(|target| target.to_str().ok());
        let target = target.and_then(|target| response.url().join(target).ok());
        let origin = target.map_or("nowhere".into(), |target| target.origin().ascii_serialization());
        let message = format!("it redirects to {origin}, and requests go only to the address that you set");
        return Err(Fault::new(FaultKind::Rejected, message));
    }
    let mut body = Vec::new();
    while let Ok(Some(chunk)) = response.chunk().await {
        body.extend_from_slice(&chunk);
        if body.len() > MOST_ERROR_BYTES {
            break;
        }
    }
    Err(Fault::of_response(status.as_u16(), response.headers(), &String::from_utf8_lossy(&body)))
}
