//! Tells the passwords in a package manager's settings from the rest, and pairs each with its address.
//!
//! Only the user's own settings pair a password with an address. A project that names a mirror's id, with an address of its own
//! choosing, gets nothing.

use std::collections::BTreeMap;
use std::fs;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};
use url::Url;

use super::super::relay::{Login, Proxy, Relay, Routes, basic};
use super::formats::{HEADER, Setting};

/// The registry that npm asks when its settings name none.
pub const NPM_REGISTRY: &str = "https://registry.npmjs.org/";

#[derive(Debug, PartialEq, Eq)]
enum Kind {
    /// A password, a token, or the user name that goes with one.
    Secret,
    /// A client certificate or its key.
    Identity,
    Authority,
    Proxy,
    NoProxy,
    Insecure,
    Other,
}

/// In lower case, with only letters and digits, so that `Corp-PyPI` and `CORP_PYPI` are the same.
fn plain(name: &str) -> String {
    let name = name.to_ascii_lowercase();
    name.strip_prefix("npm_config_").unwrap_or(&name).replace(|c: char| !c.is_ascii_alphanumeric(), "")
}

fn kind(setting: Setting<'_>) -> Kind {
    let key = plain(setting.key);
    let has = |words: &[&str]| words.iter().any(|word| key.contains(word));
    let ends = |words: &[&str]| words.iter().any(|word| key.ends_with(word));
    let is_pem = setting.value.contains("-----BEGIN");
    if ends(&["clientcert", "keyfile"]) || key == "certfile" || (is_pem && (key == "key" || key == "cert")) {
        Kind::Identity
    } else if has(&["truststore"]) || ends(&["registry"]) {
        // The first guards only public certificates. The second may follow any scope's name.
        Kind::Other
    } else if has(&["password", "passwd", "passphrase", "token", "secret", "credential", "keystore"])
        || ends(&["auth", "authorization", "key", "pass", "pwd", "pw", "otp", "login", "username"])
    {
        Kind::Secret
    } else if key == "ca" || ends(&["cert", "certs", "certfile", "cafile", "cabundle", "cainfo"]) {
        Kind::Authority
    } else if key == "noproxy" {
        Kind::NoProxy
    } else if ends(&["proxy"]) && !key.starts_with("go") {
        Kind::Proxy
    } else if ends(&["trustedhost", "insecurehost", "strictssl"]) {
        Kind::Insecure
    } else {
        Kind::Other
    }
}

/// Fills in `${NAME}`, Maven's `${env.NAME}` and NuGet's `%NAME%`, where that variable is set.
pub fn expand(text: &str) -> String {
    static NAMED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$\{(?:env\.)?(\w+)\??\}|^%(\w+)%$").expect("a fixed pattern"));
    let value = |found: &Captures<'_>| {
        let name = found.get(1).or(found.get(2)).map_or("", |name| name.as_str());
        std::env::var(name).unwrap_or_else(|_| found[0].to_owned())
    };
    NAMED.replace_all(text, value).into_owned()
}

/// A URL in a setting.
struct Address {
    /// As it was written, without the account.
    bare: String,
    /// The user name and the password.
    account: Option<(String, String)>,
}

impl Address {
    fn of(text: &str) -> Self {
        let (scheme, rest) = text.split_once("://").unwrap_or(("http", text));
        let authority = rest.split('/').next().unwrap_or(rest);
        // A password may hold a slash. A path may hold an `@`, but at the start of a part, as npm's scopes do.
        let after_slash = rest.rfind('@').filter(|&at| authority.contains(':') && !rest[..at].ends_with('/'));
        let Some(at) = after_slash.or(authority.rfind('@')) else {
            return Self { bare: format!("{scheme}://{}", without_secret_query(rest)), account: None };
        };
        let (user, password) = rest[..at].split_once(':').unwrap_or((&rest[..at], ""));
        let decoded = |text: &str| percent_decode_str(&expand(text)).decode_utf8_lossy().into_owned();
        Self {
            bare: format!("{scheme}://{}", without_secret_query(&rest[at + 1..])),
            account: Some((decoded(user), decoded(password))),
        }
    }

    fn url(&self) -> Option<Url> {
        Url::parse(&self.bare).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
    }
}

fn without_secret_query(address: &str) -> &str {
    let is_secret = |pair: &str| {
        let (key, value) = pair.split_once('=').unwrap_or_default();
        kind(Setting { owner: None, key, value }) == Kind::Secret
    };
    let found = address.split_once(['?', ';']).filter(|(_, query)| query.split(['&', ';']).any(is_secret));
    found.map_or(address, |(start, _)| start)
}

/// Replaces each URL in a value, which may be a list. `new` is also given the text that comes before the URL.
fn replace_addresses(value: &str, mut new: impl FnMut(&str, Address) -> String) -> String {
    static SCHEME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("[A-Za-z][A-Za-z0-9]*://").expect("a fixed pattern"));
    let (mut replaced, mut rest) = (String::new(), value);
    while let Some(scheme) = SCHEME.find(rest) {
        let next = SCHEME.find_at(rest, scheme.end()).map_or(rest.len(), |next| next.start());
        let word = rest[scheme.start()..next].split(char::is_whitespace).next().unwrap_or_default();
        let word = word.trim_end_matches([',', '|', ';', '"', '\'']);
        // Go's list may end in `,direct`.
        let word = ["direct", "off"].iter().fold(word, |word, end| {
            word.strip_suffix(end).and_then(|start| start.strip_suffix([',', '|'])).unwrap_or(word)
        });
        let before = &rest[..scheme.start()];
        replaced += before;
        replaced += &new(before, Address::of(word));
        rest = &rest[scheme.start() + word.len()..];
    }
    replaced + rest
}

/// A setting as a sandbox may have it: with no password, and pointing at the relay where that adds one.
pub fn without_secrets(setting: Setting<'_>, relay: Option<&Relay>) -> Option<String> {
    match kind(setting) {
        Kind::Secret | Kind::Identity => None,
        Kind::Proxy if setting.value.contains([':', '@']) => {
            let address = Address::of(setting.value.trim());
            let relayed = address.url().and_then(|url| relay?.for_proxy(&url));
            Some(relayed.unwrap_or(address.bare))
        }
        _ => Some(replace_addresses(setting.value, |_, address| {
            address.url().and_then(|url| relay?.for_mirror(&url)).unwrap_or(address.bare)
        })),
    }
}

/// What the user's settings say, before passwords and addresses are paired.
#[derive(Default)]
pub struct Credentials {
    routes: Routes,
    /// Every address, with the name that it was given.
    sources: Vec<(Option<String>, Url)>,
    /// By owner, and then by key.
    accounts: BTreeMap<String, BTreeMap<String, String>>,
    has_secret: bool,
}

impl Credentials {
    pub fn note(&mut self, setting: Setting<'_>) {
        let (key, value, routes) = (plain(setting.key), setting.value.trim(), &mut self.routes);
        let pem = || fs::read_to_string(value).unwrap_or_else(|_| value.replace("\\n", "\n")) + "\n";
        match kind(setting) {
            Kind::Secret => {
                self.has_secret = true;
                // Where npm's name no registry, they are for the default one.
                let is_npms = ["auth", "authtoken", "username", "password"].contains(&key.as_str());
                if let Some(owner) = setting.owner.or(is_npms.then_some("registry")) {
                    let owner = if owner.starts_with("//") { owner.into() } else { plain(owner) };
                    // npm's `_password` is in base 64, and nobody else's is.
                    let is_encoded = setting.key.to_lowercase().ends_with("_password");
                    let key = if is_encoded { "encoded".into() } else { key };
                    self.accounts.entry(owner).or_default().insert(key, expand(value));
                }
            }
            Kind::Identity => {
                self.has_secret = true;
                routes.identity += &pem();
            }
            Kind::Authority => routes.authorities += &pem(),
            Kind::NoProxy => routes.no_proxy += &format!("{value},"),
            Kind::Insecure if value == "false" => routes.unchecked.push("*".into()),
            Kind::Insecure => routes.unchecked.extend(value.split_whitespace().map(Into::into)),
            Kind::Proxy => {
                let address = Address::of(value);
                self.has_secret |= address.account.is_some();
                if let Some(url) = address.url().filter(|_| value.contains(':')) {
                    let scheme =
                        ["https", "http"].into_iter().find(|&scheme| key == format!("{scheme}proxy"));
                    let scheme = scheme.filter(|_| !setting.key.starts_with("CARGO"));
                    routes.proxies.push(Proxy { url, scheme, account: address.account });
                }
            }
            Kind::Other => self.note_addresses(setting),
        }
    }

    fn note_addresses(&mut self, setting: Setting<'_>) {
        replace_addresses(setting.value, |before, address| {
            self.has_secret |= address.account.is_some();
            let Some(url) = address.url() else { return String::new() };
            if let Some((user, password)) = &address.account {
                self.routes
                    .logins
                    .push(Login::new(&url, Some(("authorization".into(), basic(user, password)))));
            }
            // uv's variables have `name=url`.
            let named = before.split_whitespace().last().and_then(|word| word.strip_suffix('='));
            // Cargo sends no token to an index that is a git repository.
            let is_git = plain(setting.key) == "index" && !before.ends_with("sparse+");
            let name = named.or(setting.owner).unwrap_or(setting.key);
            self.sources.push(((!is_git).then(|| plain(name)), url));
            String::new()
        });
    }

    pub fn has_secret(&self) -> bool {
        self.has_secret
    }

    /// Whether npm would send a token to its default registry, which no setting names.
    pub fn implies_npm_registry(&self) -> bool {
        self.accounts.keys().any(|owner| NPM_REGISTRY.ends_with(owner.as_str()))
            && !self.sources.iter().any(|(name, _)| name.as_deref() == Some("registry"))
    }

    /// What the relay is to add, and the names of the accounts that have no address.
    pub fn pair(mut self) -> (Routes, Vec<String>) {
        let mut unpaired = Vec::new();
        for (owner, parts) in &self.accounts {
            let Some(header) = header(parts) else { continue };
            let own = self.sources.iter().filter(|(name, _)| name.as_ref() == Some(owner));
            let mut urls: Vec<_> = own.map(|(_, url)| url.clone()).collect();
            if owner.starts_with("//") {
                let plain_text = Url::parse(&format!("http:{owner}")).ok();
                let is_named =
                    |url: &Url| self.sources.iter().any(|(_, source)| source.origin() == url.origin());
                urls.extend(
                    plain_text.filter(is_named).or_else(|| Url::parse(&format!("https:{owner}")).ok()),
                );
            }
            if urls.is_empty() {
                unpaired.push(owner.clone());
            }
            self.routes.logins.extend(urls.iter().map(|url| Login::new(url, Some(header.clone()))));
        }
        if self.routes.identity.contains("PRIVATE KEY") {
            let secure = self.sources.iter().filter(|(_, url)| url.scheme() == "https");
            self.routes.logins.extend(secure.map(|(_, url)| Login::new(url, None)));
        }
        (self.routes, unpaired)
    }
}

/// The header that a package manager makes of an account's parts.
fn header(parts: &BTreeMap<String, String>) -> Option<(String, String)> {
    use base64::Engine as _;
    let part = |key: &str| parts.get(key).map(String::as_str);
    if let Some((name, value)) = part(&plain(HEADER)).and_then(|line| line.split_once(": ")) {
        return Some((name.into(), value.into()));
    }
    // NuGet's variable is `Username=...;Password=...`.
    let listed = |name: &str| {
        let pairs = part("credentials")?.split(';').filter_map(|pair| pair.trim().split_once('='));
        pairs.into_iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    };
    let decoded =
        part("encoded").and_then(|text| base64::engine::general_purpose::STANDARD.decode(text).ok());
    let decoded = decoded.and_then(|bytes| String::from_utf8(bytes).ok());
    let password =
        part("password").or(part("cleartextpassword")).or(listed("password")).or(decoded.as_deref());
    let user = part("username").or(listed("username")).unwrap_or_default();
    let value = part("authtoken")
        .map(|token| format!("Bearer {token}"))
        .or(part("auth").map(|encoded| format!("Basic {encoded}")))
        .or(part("token").map(Into::into))
        .or(password.map(|password| basic(user, password)))?;
    Some(("authorization".into(), value))
}
