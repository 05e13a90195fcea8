//! Keys: in the environment or the system's keyring, and nowhere else.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use tenon_llm::Secret;
use ts_rs::TS;

use super::address::{Address, shell_word};
use super::connection::{Connection, parse_url, variable};
use super::{ConnectionStatus, Settings, WhichConnection};
use crate::events::Notice;
use crate::{Caller, Code, Engine, Error, ErrorAction, ErrorKind, Result};

const SERVICE: &str = "tenon";
/// Long enough to answer the keyring's prompt to unlock it.
const KEYRING_TIMEOUT: Duration = Duration::from_secs(120);
/// Windows stores no more than 2,560 bytes in an entry.
const LONGEST_KEY: usize = 1_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum KeySource {
    Environment,
    Keyring,
}

/// It can be read from JSON, but neither written to it nor printed.
#[derive(Debug, Clone, Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct SetKey {
    pub connection: String,
    #[serde(deserialize_with = "secret")]
    #[schemars(with = "String")]
    #[ts(type = "string")]
    pub key: Secret,
    /// The server that the key is for, if not the connection's own.
    pub base_url: Option<String>,
}

fn secret<'de, D: Deserializer<'de>>(from: D) -> Result<Secret, D::Error> {
    String::deserialize(from).map(|text| Secret::new(&text))
}

/// A key as it comes through a pipe or from a file, which on Windows may be in UTF-16.
pub fn decode_key(bytes: &[u8]) -> Result<Secret> {
    tenon_core::text::decode("The key", bytes).map(|text| Secret::new(&text))
}

/// A keyring entry. The hosts are kept with the key, where no change of settings can alter them.
#[derive(Serialize, Deserialize)]
struct Stored {
    origins: Vec<String>,
    /// Absent from entries that an earlier release stored.
    address: Option<Address>,
    key: String,
}

impl Stored {
    /// On its hosts, the user may send it to any path, and a remote caller only to the one that it was stored for.
    fn is_for(&self, connection: &Connection) -> bool {
        let Some(here) = connection.address() else { return false };
        let is_as_stored = match &self.address {
            Some(address) => address.covers(&here),
            // `origins` leaves out a token service that is the usual one.
            None => here.token_url.is_none() || connection.api() == connection.as_user_gave().api(),
        };
        connection.origins().is_ok_and(|origins| origins == self.origins)
            && (is_as_stored || connection.is_at_users_address())
    }

    fn not_for(&self, name: &str, here: &str, hint: String) -> Error {
        let meant = self.address.as_ref().map_or_else(|| self.origins.join(" and "), ToString::to_string);
        let message = format!("The key for {name} was stored for {meant}, so it is not sent to {here}.");
        Code::KeyForOtherHost.error(message, hint).with_action(ErrorAction::SaveKeyAgain)
    }
}

#[derive(Debug, Clone)]
pub(super) enum Key {
    /// With the name of its variable.
    Environment(Secret, String),
    Keyring(Secret),
    /// With the error for a server that wants one.
    Absent(Error),
}

impl Key {
    pub fn secret(&self) -> Option<&Secret> {
        match self {
            Self::Environment(secret, _) | Self::Keyring(secret) => Some(secret),
            Self::Absent(_) => None,
        }
    }

    pub fn source(&self) -> Option<KeySource> {
        match self {
            Self::Environment(..) => Some(KeySource::Environment),
            Self::Keyring(_) => Some(KeySource::Keyring),
            Self::Absent(_) => None,
        }
    }

    pub fn action(&self) -> Option<ErrorAction> {
        match self {
            Self::Environment(..) | Self::Keyring(_) => Some(ErrorAction::ReplaceKey),
            Self::Absent(why) => why.action.map(|_| ErrorAction::ReplaceKey),
        }
    }

    /// What to do when the server has refused it.
    pub fn remedy(&self, connection: &Connection) -> String {
        let name = &connection.name;
        match self {
            Self::Environment(_, variable) => {
                format!(
                    "The key came from {variable}. Correct that, or unset it and run `tenon key set {name}`."
                )
            }
            Self::Keyring(_) => format!("Replace the stored key with `tenon key set {name}`."),
            Self::Absent(why) => format!("{} {}", why.message, why.hint),
        }
    }
}

pub(super) async fn find(connection: &Connection) -> Result<Key> {
    let (name, usual) = (&connection.name, &connection.key_variables[0]);
    let (url, mut withheld) = (connection.url()?, None);
    connection.origins()?;
    if let Some((text, variable)) =
        connection.key_variables.iter().find_map(|name| Some((variable(name)?, name)))
    {
        let secret = Secret::new(&text);
        if !secret.is_well_formed() {
            let message = format!("{variable} holds spaces or other characters that no key has.");
            return Err(Code::BadKey.error(message, "Set it to the key alone."));
        }
        withheld = connection.withholds(variable);
        if withheld.is_none() {
            return Ok(Key::Environment(secret, variable.clone()));
        }
    }
    let none = |hint: String| Code::NoKey.error(format!("There is no key for {name}."), hint);
    let why = match read(name).await {
        Ok(Some(stored)) if stored.is_for(connection) => return Ok(Key::Keyring(Secret::new(&stored.key))),
        Ok(Some(stored)) => {
            let here = connection.address().map(|here| here.to_string()).unwrap_or_default();
            let store = format!("tenon key set {name} --base-url {}", shell_word(url.as_str()));
            stored.not_for(name, &here, format!("If you trust that address, set {usual}, or run `{store}`."))
        }
        Ok(None) => none(format!("Store one with `tenon key set {name}`, or set {usual}."))
            .with_action(ErrorAction::AddKey),
        Err(_) => none(format!("Set {usual}; no keyring is available to store one in.")),
    };
    Ok(Key::Absent(withheld.unwrap_or(why)))
}

/// Works on a connection's entry, off the async threads: the keyring may block on a prompt.
async fn with_entry<T: Send + 'static>(
    name: &str,
    work: impl FnOnce(keyring::Entry) -> keyring::Result<T> + Send + 'static,
) -> Result<Option<T>, String> {
    let name = name.to_owned();
    let task = tokio::task::spawn_blocking(move || {
        keyring::Entry::store_status().as_ref().map_err(ToString::to_string)?;
        match keyring::Entry::new(SERVICE, &name).and_then(work) {
            Ok(value) => Ok(Some(value)),
            Err(keyring::Error::NoEntry) => Ok(None),
            Err(cause) => Err(cause.to_string()),
        }
    });
    let finished =
        tokio::time::timeout(KEYRING_TIMEOUT, task).await.map_err(|_| "it did not answer".to_owned())?;
    finished.map_err(|cause| cause.to_string())?
}

async fn read(name: &str) -> Result<Option<Stored>, String> {
    let text = with_entry(name, |entry| entry.get_password()).await?;
    Ok(text.and_then(|text| serde_json::from_str(&text).ok()))
}

pub(super) async fn forget(name: &str) -> Result<(), String> {
    with_entry(name, |entry| entry.delete_credential()).await.map(drop)
}

/// Why the keyring cannot be used, if it cannot.
pub(super) async fn keyring_fault() -> Option<String> {
    // No connection can have this name.
    read("(probe)").await.err()
}

fn no_keyring(connection: &Connection, cause: &str) -> Error {
    let hint = format!(
        "Put the key in the environment variable {}, or start or unlock a keyring. Tenon never keeps a key in a file.",
        connection.key_variables[0]
    );
    Code::NoKeyring.error(format!("No keyring is available ({cause})."), hint)
}

impl Engine {
    /// A key is stored for the address that the user gave, never for one that a remote caller has set since.
    async fn connection_for_key(&self, request: &WhichConnection) -> Result<Connection> {
        let connection = self.connection(request).await?;
        let was_moved = connection.as_user_gave().address().is_some() && !connection.is_at_users_address();
        if let Some(address) = connection.address().filter(|_| was_moved && self.caller() == Caller::Local) {
            let message =
                format!("A request over HTTP changed the address of {} to {address}.", connection.name);
            return Err(Code::AddressChanged
                .error(message, connection.how_to_confirm())
                .with_action(ErrorAction::ConfirmAddress));
        }
        Ok(connection)
    }

    /// Fails as [`Engine::set_key`] would for any key, so that nobody is asked for one in vain.
    pub async fn check_key_store(&self, request: &WhichConnection) -> Result<()> {
        let connection = self.connection_for_key(request).await?;
        match keyring_fault().await {
            Some(cause) => Err(no_keyring(&connection, &cause)),
            None => connection.origins().map(drop),
        }
    }

    pub async fn set_key(&self, request: SetKey) -> Result<ConnectionStatus> {
        let SetKey { connection, key, base_url } = request;
        let connection = self.connection_for_key(&WhichConnection { connection, base_url }).await?;
        if key.expose().is_empty() {
            return Err(Code::EmptyKey.error("The key is empty.", "Paste the key, or pipe it in."));
        } else if !key.is_well_formed() || key.expose().len() > LONGEST_KEY {
            let message = "That is not a key: it is too long, or has spaces, several lines or characters outside ASCII.";
            return Err(Code::BadKey.error(message, "Give the key alone.").with_kind(ErrorKind::Input));
        } else if key.expose().contains(['"', '\'']) || key.expose().contains("_KEY=") {
            let message = "That is more than a key: it has quotes, or a variable's name.";
            return Err(Code::BadKey.error(message, "Give the key alone.").with_kind(ErrorKind::Input));
        }
        let (origins, address) = (connection.origins()?, connection.address());
        let stored = Stored { origins, address, key: key.expose().into() };
        let stored = serde_json::to_string(&stored).map_err(Error::internal)?;
        let written = with_entry(&connection.name, move |entry| entry.set_password(&stored)).await;
        let written = written.and_then(|written| written.ok_or_else(|| "it has no collection".to_owned()));
        written.map_err(|cause| no_keyring(&connection, &cause))?;
        self.notify(Notice::LibraryChanged);
        Ok(ConnectionStatus::of(&connection).await)
    }

    /// Deleting a key that is not there succeeds.
    pub async fn delete_key(&self, request: WhichConnection) -> Result<ConnectionStatus> {
        let connection = self.connection(&request).await?;
        forget(&connection.name).await.map_err(|cause| no_keyring(&connection, &cause))?;
        self.notify(Notice::LibraryChanged);
        Ok(ConnectionStatus::of(&connection).await)
    }

    /// The stored key that stands in for this variable, for a program that the user grants it to among `grants`.
    ///
    /// The program is taken to send it to the URL that it is granted too, or else to the one that the user gave the
    /// connection. A key that was stored for another host is refused.
    pub(crate) async fn granted_key(&self, variable: &str, grants: &[String]) -> Result<Option<Secret>> {
        let reader = |settings: &Settings| {
            Connection::all(settings).find(|it| it.key_variables.iter().any(|name| name == variable))
        };
        let settings = self.settings().await?;
        let Some(connection) = reader(settings.as_user_left()).or_else(|| reader(&settings)) else {
            return Ok(None);
        };
        let Ok(Some(stored)) = read(&connection.name).await else { return Ok(None) };
        let mut values = grants.iter().filter_map(|grant| grant.split_once('='));
        let granted_url = values.rfind(|(name, _)| connection.url_variable == Some(*name));
        let url = granted_url.map(|(_, url)| parse_url(url)).transpose()?.or(connection.url);
        match url.map(|url| url.origin().ascii_serialization()) {
            Some(origin) if stored.origins.first() != Some(&origin) => {
                let hint = match connection.url_variable {
                    Some(name) => {
                        format!("Give the program that address too, as {name}=URL, or set {variable}.")
                    }
                    None => format!("Give the connection that address, or set {variable}."),
                };
                Err(stored.not_for(&connection.name, &origin, hint))
            }
            _ => Ok(Some(Secret::new(&stored.key))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::models::ConnectionSettings;

    #[test]
    fn an_entry_of_the_first_release_serves_its_host_and_is_led_to_no_token_service() {
        let stored: Stored =
            serde_json::from_str(r#"{"origins":["https://lab.example"],"key":"k"}"#).unwrap();
        let settings = |api: &str| {
            let (api, url) = (Some(api.into()), Some("https://lab.example/v1".into()));
            let own = ConnectionSettings { api, url, ..Default::default() };
            Settings { connections: [("lab".into(), own)].into(), ..Settings::default() }
        };
        let is_sent = |settings| stored.is_for(&Connection::find(&settings, "lab", None).unwrap());
        assert!(is_sent(settings("compatible")) && is_sent(settings("watsonx")));
        assert!(!is_sent(Settings { users: Some(settings("compatible").into()), ..settings("watsonx") }));
    }
}
