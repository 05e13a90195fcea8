//! A connection: an API, a URL, options and a place for a key, from the settings and the environment.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::time::Duration;

use itertools::Itertools as _;
use tenon_llm::{Endpoint, Provider, is_loopback, providers};
use url::{Host, Url};

use super::address::BaseUrl;
use super::keys::{self, Key};
use super::{ConnectionSettings, Settings};
use crate::{Caller, Code, Error, ErrorAction, ErrorKind, Result};

pub(super) const OLLAMA: &str = "ollama";
pub(super) const COMPATIBLE: &str = "compatible";
/// The one built-in connection that has no API of its own.
pub(super) const LM_STUDIO: &str = "lmstudio";

#[derive(Clone)]
pub(super) struct Connection {
    pub name: String,
    pub provider: &'static dyn Provider,
    pub url: Option<Url>,
    /// The usual one first.
    pub key_variables: Vec<String>,
    pub own: ConnectionSettings,
    pub options: BTreeMap<String, String>,
    /// The variable that overrides its URL, here and in the vendor's own tools.
    pub url_variable: Option<&'static str>,
    /// What it would be without the settings and the URL that a remote caller gave.
    pub users: Option<Box<Connection>>,
}

pub(super) fn is_built_in(name: &str) -> bool {
    name == LM_STUDIO || providers::find(name).is_some()
}

/// The API of a built-in connection, or of another that names none.
pub(super) fn api_of(name: &str) -> &'static str {
    providers::find(name).map_or(COMPATIBLE, |provider| provider.about().api)
}

pub(super) fn names(settings: &Settings) -> Vec<&str> {
    let built_in = providers::ALL.iter().map(|provider| provider.about().api).chain([LM_STUDIO]);
    built_in.chain(settings.connections.keys().map(String::as_str)).unique().collect()
}

pub(super) fn is_name(name: &str) -> bool {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    name.len() <= 32 && name.starts_with(|c: char| c.is_ascii_lowercase()) && name.chars().all(allowed)
}

/// A name for an error message, unless it could be a key that was typed in the wrong place.
pub(super) fn quoted(name: &str) -> String {
    let risky = name.starts_with("sk-") || name.split('.').any(|part| part.len() > 24);
    if risky { "of that name".into() } else { format!("{name:?}") }
}

/// `CONNECTION/MODEL` in its parts. The model may hold slashes, or be left to the connection.
pub(super) fn split(label: &str) -> (&str, Option<&str>) {
    let (connection, model) = label.trim().split_once('/').unwrap_or((label.trim(), ""));
    (connection, Some(model).filter(|model| !model.is_empty()))
}

pub(crate) fn connection_of(label: &str) -> &str {
    split(label).0
}

pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// A URL as people write them, with or without a scheme. It may hold no credentials, since it is stored and shown.
pub(super) fn parse_url(text: &str) -> Result<Url> {
    let bad = |message: &str, hint: &str| Code::BadUrl.error(message, hint);
    let text = text.trim();
    let guessed = || {
        let plain = Url::parse(&format!("http://{text}")).ok()?;
        let nearby = plain.port().is_some_and(|port| port != 443) || is_loopback(&plain);
        if nearby {
            Some(plain)
        } else {
            Url::parse(&format!("https://{text}")).ok().filter(|_| text.contains('.'))
        }
    };
    let url = if text.contains("://") { Url::parse(text).ok() } else { guessed() };
    let mut url =
        url.filter(|url| matches!(url.scheme(), "http" | "https") && url.has_host()).ok_or_else(|| {
            bad("The server's address is not an HTTP URL.", "Give a URL such as http://127.0.0.1:8080/v1.")
        })?;
    let is_secret =
        |name: &str| ["key", "token", "secret"].iter().any(|word| name.to_lowercase().contains(word));
    if !url.username().is_empty()
        || url.password().is_some()
        || url.query_pairs().any(|(name, _)| is_secret(&name))
    {
        let hint = "Give the URL without its credentials, and store the key with `tenon key set`.";
        return Err(bad("The server's address holds a key or a password.", hint)
            .with_action(ErrorAction::EnterKeySeparately));
    }
    // Servers print the address that they listen on, which is often every address.
    if matches!(url.host_str(), Some("0.0.0.0" | "[::]")) {
        let _ = url.set_ip_host(Ipv4Addr::LOCALHOST.into());
    }
    Ok(url)
}

/// `OLLAMA_HOST` also tells the server where to listen, so it may be a bare host or a bare port.
fn ollama_host(text: &str) -> String {
    let text = if text.starts_with(':') { format!("127.0.0.1{text}") } else { text.into() };
    let has_port = text.rsplit(']').next().is_some_and(|rest| rest.contains(':'));
    if has_port || text.contains('/') { text } else { format!("http://{text}:11434") }
}

impl Connection {
    /// The connection of this name. Its URL is `base_url`, else the environment's, else the settings', else the usual one.
    pub fn find(settings: &Settings, name: &str, base_url: Option<BaseUrl>) -> Result<Self> {
        let own =
            settings.connections.get(name).cloned().or_else(|| is_built_in(name).then(Default::default));
        let own = own.ok_or_else(|| {
            let hint = format!(
                "Use one of {}, or add one with `tenon config add`. A model is written CONNECTION/MODEL.",
                names(settings).join(", ")
            );
            Code::UnknownConnection
                .error(format!("There is no connection {}.", quoted(name)), hint)
                .with_action(ErrorAction::ChooseConnection)
        })?;
        let users_own = settings.as_user_left().connections.get(name).cloned().unwrap_or_default();
        let users_url = base_url.filter(|base| base.given_by == Caller::Local).map(|base| base.url);
        let users = Some(Self::new(name, users_own, users_url)?.into());
        Ok(Self { users, ..Self::new(name, own, base_url.map(|base| base.url))? })
    }

    /// Every connection whose settings are valid.
    pub fn all(settings: &Settings) -> impl Iterator<Item = Self> {
        names(settings).into_iter().flat_map(|name| Self::find(settings, name, None))
    }

    fn new(name: &str, own: ConnectionSettings, base_url: Option<&str>) -> Result<Self> {
        let api = own.api.as_deref().unwrap_or(api_of(name));
        let provider =
            providers::find(api).ok_or_else(|| Error::internal(format!("no API is named {api}")))?;
        let about = provider.about();
        // A vendor's variables belong to its built-in connection, not to others that speak its API.
        let is_vendors = name == about.api;
        let (usual_url, url_variable) = match name {
            LM_STUDIO => (Some("http://127.0.0.1:1234/v1"), Some("TENON_LMSTUDIO_URL")),
            _ => (about.url, about.url_variable.filter(|_| is_vendors)),
        };
        let from_environment = || {
            let (name, text) = url_variable.and_then(|name| Some((name, variable(name)?)))?;
            let url = parse_url(&if api == OLLAMA { ollama_host(&text) } else { text });
            Some(url.map_err(|error| Error { message: format!("{name}: {}", error.message), ..error }))
        };
        let regional =
            own.region.as_ref().zip(usual_url).map(|(region, url)| url.replace("us-south", region));
        let set = own.url.as_deref().or(regional.as_deref()).or(usual_url);
        let url =
            base_url.map(parse_url).or_else(from_environment).or_else(|| set.map(parse_url)).transpose()?;

        let fields = serde_json::json!(own);
        let option = |&(option, name): &(&str, &str)| {
            let value = variable(name).filter(|_| is_vendors).or(fields[option].as_str().map(Into::into))?;
            Some((option.to_owned(), value))
        };
        let options = about.options.iter().filter_map(option).collect();
        let key_variables = match &own.key_variable {
            Some(chosen) => vec![chosen.clone()],
            None if is_vendors => about.key_variables.iter().map(|&name| name.into()).collect(),
            None => vec![format!("TENON_{}_API_KEY", name.to_uppercase().replace('-', "_"))],
        };
        Ok(Self { name: name.into(), provider, url, key_variables, own, options, url_variable, users: None })
    }

    pub fn api(&self) -> &'static str {
        self.provider.about().api
    }

    pub fn title(name: &str) -> &str {
        let vendors = providers::find(name).map(|provider| provider.about().title);
        vendors.unwrap_or(if name == LM_STUDIO { "LM Studio" } else { name })
    }

    pub fn url(&self) -> Result<&Url> {
        self.url.as_ref().ok_or_else(|| {
            let hint =
                format!("Give --base-url URL, or run `tenon config set connections.{}.url URL`.", self.name);
            Code::NoUrl
                .error(format!("The connection {} has no URL.", self.name), hint)
                .with_action(ErrorAction::SetAddress)
        })
    }

    pub fn is_on(&self, domain: &str) -> bool {
        self.url.as_ref().is_some_and(|url| tenon_llm::is_on(url, domain))
    }

    /// Whether it is a server on this machine or a private network, and no vendor's service.
    pub fn is_local(&self) -> bool {
        let nearby = |url: &Url| match url.host() {
            Some(Host::Ipv4(address)) => address.is_private(),
            Some(Host::Ipv6(address)) => address.is_unique_local(),
            Some(Host::Domain(name)) => {
                !name.contains('.') || name.ends_with(".local") || name.ends_with(".internal")
            }
            None => false,
        };
        !self.provider.about().hosted && self.url.as_ref().is_some_and(|url| is_loopback(url) || nearby(url))
    }

    /// Whether it runs models itself. Any other local server may be a gateway to one that charges.
    pub fn serves_own_models(&self) -> bool {
        self.is_local() && (self.api() == OLLAMA || self.name == LM_STUDIO)
    }

    /// The hosts that a stored key is bound to.
    pub fn origins(&self) -> Result<Vec<String>> {
        let token_url = self.options.get("token_url").map(|url| parse_url(url)).transpose()?;
        let urls = [self.url()?].into_iter().chain(&token_url);
        Ok(urls.map(|url| url.origin().ascii_serialization()).collect())
    }

    /// Everything that a request needs, or what is lacking.
    pub fn endpoint(&self, key: &Key) -> Result<Endpoint> {
        let url = self.url()?.clone();
        if let Key::Absent(why) = key
            && self.provider.about().hosted
        {
            return Err(why.clone());
        }
        let scopes = ["project", "space"];
        let needs_scope = self.provider.about().options.iter().any(|(option, _)| scopes.contains(option));
        if needs_scope && !scopes.iter().any(|scope| self.options.contains_key(*scope)) {
            let hint = format!("Run `tenon config set connections.{}.project ID`.", self.name);
            return Err(Code::NoProject
                .error(format!("The connection {} has no project.", self.name), hint)
                .with_action(ErrorAction::SetProject)
                .with_kind(ErrorKind::Unavailable));
        }
        // On a laptop's processor, reading a long prompt takes many minutes in which nothing is sent.
        let minutes = match (self.serves_own_models(), self.is_local()) {
            (true, _) => 30,
            (_, true) => 10,
            _ => 5,
        };
        let seconds = self.own.timeout_seconds.unwrap_or(minutes * 60);
        let mut endpoint = Endpoint::new(url, key.secret().cloned(), Duration::from_secs(seconds.into()));
        endpoint.options.clone_from(&self.options);
        Ok(endpoint)
    }

    /// Looks up the key and gives the endpoint.
    pub async fn open(&self) -> Result<(Endpoint, Key)> {
        let key = keys::find(self).await?;
        Ok((self.endpoint(&key)?, key))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_region_stands_for_its_url() {
        let own = ConnectionSettings {
            api: Some("watsonx".into()),
            region: Some("eu-de".into()),
            ..Default::default()
        };
        let settings = Settings { connections: [("work".into(), own)].into(), ..Settings::default() };
        let origins = Connection::find(&settings, "work", None).unwrap().origins().unwrap();
        assert_eq!(origins, ["https://eu-de.ml.cloud.ibm.com"]);
    }

    #[test]
    fn addresses_are_read_as_people_write_them() {
        let read = |text: &str| parse_url(text).map(String::from).map_err(|error| error.code.to_string());
        assert_eq!(read(" localhost:8080/v1\n").unwrap(), "http://localhost:8080/v1");
        assert_eq!(read("http://0.0.0.0:8000/v1").unwrap(), "http://127.0.0.1:8000/v1");
        assert_eq!(read("example.com/api/v1").unwrap(), "https://example.com/api/v1");
        for bad in [
            "",
            "nonsense",
            "file:///etc",
            "http://",
            "https://me:pw@example.com",
            "https://example.com?api_key=1",
        ] {
            assert_eq!(read(bad).unwrap_err(), "bad_url", "{bad}");
        }
        for (host, url) in [
            ("0.0.0.0", "http://127.0.0.1:11434/"),
            ("http://0.0.0.0:80", "http://127.0.0.1/"),
            (":9", "http://127.0.0.1:9/"),
            ("10.0.0.0:9", "http://10.0.0.0:9/"),
            ("[::]", "http://127.0.0.1:11434/"),
            ("box", "http://box:11434/"),
            ("https://example.com", "https://example.com/"),
        ] {
            assert_eq!(read(&ollama_host(host)).unwrap(), url);
        }
    }
}
