//! Which password goes with which request, and how each mirror is reached.

use base64::Engine as _;
use reqwest::{Certificate, Client, ClientBuilder, Identity, NoProxy};
use url::Url;

/// How the paths of packages end. A mirror may keep them outside its index's folder.
const PACKAGES: &[&str] = &[
    ".whl",
    ".metadata",
    ".tar.gz",
    ".tgz",
    ".zip",
    ".crate",
    "/download",
    ".nupkg",
    ".nuspec",
    "/index.json",
];

pub fn basic(user: &str, password: &str) -> String {
    format!("Basic {}", base64::engine::general_purpose::STANDARD.encode(format!("{user}:{password}")))
}

/// A mirror that has to be told who is asking.
pub struct Login {
    /// Its folder, which ends in a slash.
    scope: Url,
    /// None where a client certificate does that.
    pub header: Option<(String, String)>,
}

impl Login {
    pub fn new(url: &Url, header: Option<(String, String)>) -> Self {
        let path = url.path().trim_end_matches('/');
        let folder =
            ["/simple", "/+simple", "/index", "/index.json"].iter().find_map(|end| path.strip_suffix(end));
        let mut scope = url.clone();
        scope.set_path(&format!("{}/", folder.unwrap_or(path)));
        Self { scope, header }
    }
}

pub struct Proxy {
    pub url: Url,
    /// The one scheme that it is for.
    pub scheme: Option<&'static str>,
    pub account: Option<(String, String)>,
}

impl Proxy {
    pub fn for_client(&self) -> reqwest::Result<reqwest::Proxy> {
        let proxy = reqwest::Proxy::all(self.url.clone())?;
        Ok(match &self.account {
            Some((user, password)) => proxy.basic_auth(user, password),
            None => proxy,
        })
    }
}

/// Has no `Debug`, so that it cannot be printed.
#[derive(Default)]
pub struct Routes {
    pub logins: Vec<Login>,
    /// A later one outranks an earlier one.
    pub proxies: Vec<Proxy>,
    /// Hosts that are reached with no proxy, separated by commas.
    pub no_proxy: String,
    /// Certificates to trust, in PEM.
    pub authorities: String,
    /// The user's own certificate and key, in PEM.
    pub identity: String,
    /// Hosts whose certificates the user does not have checked. `*` is every host.
    pub unchecked: Vec<String>,
}

impl Routes {
    pub fn has_secret(&self) -> bool {
        !self.logins.is_empty() || self.proxies.iter().any(|proxy| proxy.account.is_some())
    }

    pub fn knows(&self, url: &Url) -> bool {
        self.logins.iter().any(|login| login.scope.origin() == url.origin())
    }

    /// A login is for packages only. The rest of its server may tell an account's password, or give a new one.
    pub fn login(&self, url: &Url) -> Option<&Login> {
        let path = percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy().into_owned();
        let leads_elsewhere =
            path.contains([';', '\\', '%', '?', '#']) || path.split('/').any(|part| part == "..");
        let is_account = ["/-/npm/", "/-/user/", "/-/whoami"].iter().any(|part| path.contains(part));
        if leads_elsewhere || is_account {
            return None;
        }
        let on_host = || self.logins.iter().filter(|login| login.scope.origin() == url.origin());
        let within = on_host().filter(|login| format!("{}/", url.path()).starts_with(login.scope.path()));
        let nearest = within.max_by_key(|login| (login.header.is_some(), login.scope.path().len()));
        nearest.or_else(|| on_host().next().filter(|_| is_package(url)))
    }

    /// A client that reaches a mirror as the package manager would have.
    pub fn client(&self, mirror: &Url) -> reqwest::Result<Client> {
        let builder = || {
            let mut builder = client_builder();
            let is_for_it = |proxy: &&Proxy| proxy.scheme.is_none_or(|scheme| scheme == mirror.scheme());
            if let Some(proxy) = self.proxies.iter().rfind(is_for_it) {
                builder = builder.proxy(proxy.for_client()?.no_proxy(NoProxy::from_string(&self.no_proxy)));
            }
            if self.identity.contains("PRIVATE KEY") {
                builder = builder.identity(Identity::from_pem(self.identity.as_bytes())?);
            }
            let is_it = |host: &String| {
                host == "*" || host == mirror.authority() || Some(&**host) == mirror.host_str()
            };
            reqwest::Result::Ok(builder.tls_danger_accept_invalid_certs(self.unchecked.iter().any(is_it)))
        };
        if mirror.scheme() == "http" {
            return builder()?.tls_certs_only([]).build();
        }
        let authorities = Certificate::from_pem_bundle(self.authorities.as_bytes()).unwrap_or_default();
        // One unusable certificate in a bundle must not shut out a mirror that the system trusts.
        builder()?.tls_certs_merge(authorities).build().or_else(|_| builder()?.build())
    }
}

/// Redirects go back to the package manager, so that no password follows one.
pub fn client_builder() -> ClientBuilder {
    tenon_llm::client_builder().redirect(reqwest::redirect::Policy::none())
}

pub fn is_package(url: &Url) -> bool {
    PACKAGES.iter().any(|end| url.path().ends_with(end))
}
