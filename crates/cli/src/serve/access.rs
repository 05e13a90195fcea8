//! Who may ask: the Host and Origin checks, the token, tickets, and the size of a body.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse as _, Response};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine as _};
use futures_util::StreamExt as _;
use tenon_engine::{Code, Error, Result};

use super::Shared;
use super::failure::{Failure, Reply};

pub const TICKET_LIFE: Duration = Duration::from_secs(30);
/// Past this many unused tickets, the oldest is void.
const TICKETS: usize = 1_000;
const MB: usize = 1_000_000;
/// How long the rest of a refused body is thrown away, so that a client which is still sending hears why.
const LINGER: Duration = Duration::from_secs(5);

const EVERY_REPLY: [(HeaderName, &str); 4] = [
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "no-referrer"),
    (header::CACHE_CONTROL, "no-store"),
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; font-src 'self'; \
         img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
];

pub struct Access {
    /// The names of this server, as a Host header gives them.
    hosts: Vec<String>,
    token: String,
    tickets: Mutex<VecDeque<(String, Instant)>>,
}

impl Access {
    pub fn new(port: u16) -> Result<Self> {
        let names = ["127.0.0.1", "localhost"];
        let mut hosts: Vec<_> = names.iter().map(|name| format!("{name}:{port}")).collect();
        if port == 80 {
            hosts.extend(names.map(String::from));
        }
        Ok(Self { hosts, token: secret()?, tickets: Mutex::default() })
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    pub fn issue_ticket(&self) -> Result<String> {
        let (ticket, mut tickets) = (secret()?, self.tickets());
        if tickets.len() == TICKETS {
            tickets.pop_front();
        }
        tickets.push_back((ticket.clone(), Instant::now()));
        Ok(ticket)
    }

    fn tickets(&self) -> MutexGuard<'_, VecDeque<(String, Instant)>> {
        self.tickets.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn redeem(&self, given: &str) -> bool {
        let mut tickets = self.tickets();
        let place = tickets.iter().position(|(ticket, _)| same(ticket, given));
        place
            .and_then(|place| tickets.remove(place))
            .is_some_and(|(_, issued)| issued.elapsed() < TICKET_LIFE)
    }

    fn check(&self, request: &Request) -> Reply<()> {
        let all =
            |name| request.headers().get_all(name).iter().map(|value| value.to_str().unwrap_or_default());
        let is_own = |host: &str| self.hosts.iter().any(|own| own.eq_ignore_ascii_case(host));
        // Another site can point its own name at loopback (DNS rebinding), so the Host header is checked.
        let mut named = all(header::HOST).chain(request.uri().authority().map(|it| it.as_str()));
        if !(named.next().is_some_and(is_own) && named.all(is_own)) {
            let message = format!("This server answers only as {}.", self.hosts.join(" and "));
            return Err(Failure::refusal(
                StatusCode::FORBIDDEN,
                Code::ForeignHost,
                message,
                "Use the address that it printed.",
            ));
        }
        if !all(header::ORIGIN).all(|origin| origin.strip_prefix("http://").is_some_and(is_own)) {
            let (message, hint) = (
                "Pages of other sites may not use this server.",
                "Call it from a program, or from its own page.",
            );
            return Err(Failure::refusal(StatusCode::FORBIDDEN, Code::ForeignOrigin, message, hint));
        }

        let path = request.uri().path();
        let mut bearers = all(header::AUTHORIZATION).filter_map(|value| value.split_once(' '));
        let has_token = bearers
            .any(|(scheme, token)| scheme.eq_ignore_ascii_case("bearer") && same(&self.token, token.trim()));
        let has_ticket = || {
            let mut fields = request.uri().query().unwrap_or_default().split('&');
            let ticket = fields.find_map(|field| field.strip_prefix("ticket="));
            takes_ticket(request.method(), path) && ticket.is_some_and(|ticket| self.redeem(ticket))
        };
        if is_api(path) && !has_token && !has_ticket() {
            let hint = "Open the address that `tenon serve` printed, or send its token as `Authorization: Bearer TOKEN`.";
            return Err(Failure::refusal(
                StatusCode::UNAUTHORIZED,
                Code::Unauthorized,
                "The token is missing or wrong.",
                hint,
            ));
        }
        let length = all(header::CONTENT_LENGTH).find_map(|length| length.parse::<u64>().ok());
        if length.is_some_and(|length| length > body_limit(path) as u64) {
            Err(too_large(path))
        } else {
            Ok(())
        }
    }
}

pub fn is_api(path: &str) -> bool {
    path == "/api" || path.starts_with("/api/")
}

/// Downloads and WebSockets, on which a browser cannot set a header.
pub fn takes_ticket(method: &Method, path: &str) -> bool {
    let parts: Vec<_> = path.split('/').skip(2).collect();
    method == Method::GET && matches!(parts[..], ["notices"] | ["runs", _, "stream"] | ["projects", _, "zip"])
}

/// Stands before every route.
pub async fn guard(State(server): State<Shared>, request: Request, next: Next) -> Response {
    let mut response = match server.access.check(&request) {
        Ok(()) => next.run(request).await,
        Err(failure) => {
            // With `Expect: 100-continue`, reading the body would tell the client to send it.
            if !request.headers().contains_key(header::EXPECT) {
                discard(request.into_body());
            }
            failure.into_response()
        }
    };
    for (name, value) in EVERY_REPLY {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// Reads a body, and stops at its limit even if it declared no length.
pub async fn read_body(path: &str, body: Body) -> Reply<Vec<u8>> {
    let (mut bytes, mut chunks) = (Vec::new(), body.into_data_stream());
    while let Some(chunk) = chunks.next().await {
        bytes.extend_from_slice(
            &chunk.map_err(|cause| Failure::bad_request(format!("The body was cut off: {cause}.")))?,
        );
        if bytes.len() > body_limit(path) {
            discard(Body::from_stream(chunks));
            return Err(too_large(path));
        }
    }
    Ok(bytes)
}

fn discard(body: Body) {
    let rest = body.into_data_stream().take_while(|chunk| std::future::ready(chunk.is_ok()));
    tokio::spawn(tokio::time::timeout(LINGER, rest.count()));
}

fn body_limit(path: &str) -> usize {
    if matches!(path, "/api/import_zip" | "/api/read_attachment") { 128 * MB } else { 16 * MB }
}

fn too_large(path: &str) -> Failure {
    let message = format!("The body is over the limit of {} MB.", body_limit(path) / MB);
    let hint = "Send less. `tenon import` takes a project of up to 500 MB.";
    Failure::refusal(StatusCode::PAYLOAD_TOO_LARGE, Code::OverLimit, message, hint)
}

fn secret() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(Error::internal)?;
    Ok(BASE64_URL_SAFE_NO_PAD.encode(bytes))
}

/// Takes as long wherever the two differ.
fn same(secret: &str, given: &str) -> bool {
    let difference =
        secret.bytes().zip(given.bytes()).fold(0, |sum, (a, b)| std::hint::black_box(sum | (a ^ b)));
    secret.len() == given.len() && difference == 0
}
