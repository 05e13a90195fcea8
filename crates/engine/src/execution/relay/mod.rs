//! A server on loopback that adds the user's passwords to an install's requests, so that none enters a sandbox.
//!
//! The install's settings name `http://127.0.0.1:PORT/TOKEN/https/HOST/` in place of `https://HOST/`, and the
//! same port in place of each proxy. The token keeps other users of this machine out.

mod mirror;
mod proxy;
mod routes;

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex};

use axum::extract::{Request, State};
use axum::handler::Handler as _;
use axum::http::StatusCode;
use axum::response::{IntoResponse as _, Response};
use regex::{Captures, Regex};
use tokio_util::sync::{CancellationToken, DropGuard};
use url::Url;

pub use self::routes::{Login, Proxy, Routes, basic};
use crate::threads::locked;
use crate::{Code, Result, data_directory};

/// It serves until it is dropped.
pub struct Relay {
    shared: Arc<Shared>,
    _stop: DropGuard,
}

struct Shared {
    port: u16,
    token: String,
    routes: Routes,
    /// By origin.
    clients: Mutex<HashMap<String, reqwest::Client>>,
    /// Errors from the mirrors and proxies, as sentences.
    faults: Mutex<BTreeSet<String>>,
}

impl Relay {
    /// Blocks briefly. Package managers key their caches by address, so the token is kept in `cache`, and the
    /// port follows from it.
    pub fn start(routes: Routes, cache: &Path) -> Result<Self> {
        let failed = |cause: io::Error| {
            let message = format!("The relay that adds your mirror's password cannot start: {cause}.");
            Code::NoRelay.error(message, "Check that Tenon can write its cache and listen on 127.0.0.1.")
        };
        let token = token(cache).map_err(failed)?;
        let usual = 20_000 + token.bytes().map(u16::from).fold(0, |sum, byte| (sum * 5 + byte) % 10_000);
        let free = (usual..usual + 8).find_map(|port| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).ok());
        let listener =
            free.map_or_else(|| TcpListener::bind((Ipv4Addr::LOCALHOST, 0)), Ok).map_err(failed)?;
        let port = listener.local_addr().map_err(failed)?.port();
        listener.set_nonblocking(true).map_err(failed)?;
        let listener = tokio::net::TcpListener::from_std(listener).map_err(failed)?;

        let shared =
            Arc::new(Shared { port, token, routes, clients: Mutex::default(), faults: Mutex::default() });
        let (stop, service) = (CancellationToken::new(), answer.with_state(shared.clone()));
        let server = axum::serve(listener, service.into_make_service());
        tokio::spawn(server.with_graceful_shutdown(stop.clone().cancelled_owned()).into_future());
        Ok(Self { shared, _stop: stop.drop_guard() })
    }

    pub fn port(&self) -> u16 {
        self.shared.port
    }

    /// What every address at the relay starts with.
    pub fn base(&self) -> String {
        self.shared.base()
    }

    /// The address to use in place of `url`, if that needs a password.
    pub fn for_mirror(&self, url: &Url) -> Option<String> {
        self.shared.routes.login(url).map(|_| self.shared.address(url) + &url[url::Position::BeforePath..])
    }

    /// The address to use in place of a proxy. Even one with no password could not reach the relay.
    pub fn for_proxy(&self, url: &Url) -> Option<String> {
        let Shared { port, token, routes, .. } = &*self.shared;
        let index = routes.proxies.iter().rposition(|proxy| proxy.url == *url && proxy.account.is_some());
        let index = index.or_else(|| routes.proxies.iter().position(|proxy| proxy.url == *url))?;
        Some(format!("http://{index}:{token}@127.0.0.1:{port}"))
    }

    /// A project's manifest or lock file, which may name the user's mirror too.
    pub fn route(&self, text: &str) -> String {
        let routed = addresses().replace_all(text, |found: &Captures<'_>| {
            let is_git = found.name("git").is_some() || found["path"].contains(".git");
            let url = Url::parse(&found[0]).ok().filter(|_| !is_git && found.name("account").is_none());
            match url.filter(|url| self.shared.routes.login(url).is_some()) {
                Some(url) => self.shared.address(&url) + &found["path"],
                None => found[0].to_owned(),
            }
        });
        self.allow_plain_http(&routed)
    }

    /// NuGet refuses a source that is not HTTPS, even on loopback, unless its line says otherwise.
    pub fn allow_plain_http(&self, text: &str) -> String {
        static SOURCE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new("<add [^>]*>").expect("a fixed pattern"));
        let allowed = SOURCE.replace_all(text, |found: &Captures<'_>| {
            let (line, allowance) = (&found[0], "allowInsecureConnections");
            if line.contains(&self.base()) && !line.contains(allowance) {
                line.replacen("<add ", &format!("<add {allowance}=\"true\" "), 1)
            } else {
                line.to_owned()
            }
        });
        allowed.into_owned()
    }

    /// What an install printed or wrote, with the mirrors' own addresses.
    pub fn restore(&self, text: &str) -> String {
        let base = format!("{}/", self.base());
        let mut parts = text.split(&base);
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |restored, part| restored + Shared::original(part).as_deref().unwrap_or(part))
    }

    pub fn faults(&self) -> Vec<String> {
        locked(&self.shared.faults).iter().cloned().collect()
    }
}

/// Finds the URLs in any text.
fn addresses() -> &'static Regex {
    static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?<git>git\+)?(?<scheme>https?)://(?<account>[^\s/"'<>]*@)?(?<host>[A-Za-z0-9.:\[\]_-]+)(?<path>[^\s"'<>]*)"#;
        Regex::new(pattern).expect("a fixed pattern")
    });
    &ADDRESS
}

fn token(cache: &Path) -> io::Result<String> {
    let path = cache.join("relay-token");
    let is_whole = |token: &String| token.len() == 32 && token.bytes().all(|byte| byte.is_ascii_hexdigit());
    if let Some(token) = std::fs::read_to_string(&path).ok().filter(is_whole) {
        return Ok(token);
    }
    let mut random = [0; 16];
    getrandom::fill(&mut random).map_err(|cause| io::Error::other(cause.to_string()))?;
    let token = format!("{:032x}", u128::from_le_bytes(random));
    data_directory::write(&path, token.as_bytes())?;
    Ok(token)
}

async fn answer(State(shared): State<Arc<Shared>>, request: Request) -> Response {
    let own = format!("127.0.0.1:{}", shared.port);
    // A tool that sends everything to its proxy sends what is for the relay there too.
    if request.uri().authority().is_none_or(|authority| authority.as_str() == own)
        && request.method() != "CONNECT"
    {
        mirror::answer(&shared, request).await
    } else {
        proxy::answer(&shared, request).await
    }
}

impl Shared {
    fn base(&self) -> String {
        format!("http://127.0.0.1:{}/{}", self.port, self.token)
    }

    /// What stands for the origin of `url`. A port follows a `~`, since pip would escape a colon in a path.
    fn address(&self, url: &Url) -> String {
        let host = url[url::Position::BeforeHost..url::Position::AfterPort].replace(':', "~");
        format!("{}/{}/{host}", self.base(), url.scheme())
    }

    /// The mirror's own address for what follows [`Self::base`] and a slash.
    fn original(path: &str) -> Option<String> {
        let (scheme, rest) = path.split_once('/')?;
        let (host, rest) = rest.split_at(rest.find(['/', ' ', '"', '\n']).unwrap_or(rest.len()));
        Some(format!("{scheme}://{}{rest}", host.replace('~', ":")))
    }

    fn client(
        &self,
        name: String,
        new: impl FnOnce() -> reqwest::Result<reqwest::Client>,
    ) -> reqwest::Result<reqwest::Client> {
        let mut clients = locked(&self.clients);
        if !clients.contains_key(&name) {
            clients.insert(name.clone(), new()?);
        }
        Ok(clients[&name].clone())
    }

    /// Notes a fault for the user, and answers the install with it.
    fn fail(&self, status: StatusCode, fault: String) -> Response {
        locked(&self.faults).insert(fault.clone());
        (status, fault).into_response()
    }

    fn unreachable(&self, url: &Url, error: &dyn std::error::Error) -> Response {
        let mut cause = error;
        while let Some(deeper) = cause.source() {
            cause = deeper;
        }
        let cause = cause.to_string();
        let hint =
            if cause.contains("certificate") { " Name its authority's file in SSL_CERT_FILE." } else { "" };
        let origin = url.origin().ascii_serialization();
        self.fail(StatusCode::BAD_GATEWAY, format!("{origin} cannot be reached: {cause}.{hint}"))
    }
}
