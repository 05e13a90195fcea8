//! Keys: in the environment or the system's keyring, and nowhere else.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use tenon_llm::Secret;
use ts_rs::TS;

use super::connection::{self, Connection, variable};
use super::{ConnectionStatus, WhichConnection};
use crate::runs::Notice;
use crate::{Engine, Error, Result};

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
    #[serde(default)]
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
    key: String,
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
    let origins = connection.origins()?;
    if let Some((text, variable)) =
        connection.key_variables.iter().find_map(|name| Some((variable(name)?, name)))
    {
        let secret = Secret::new(&text);
        if !secret.is_well_formed() {
            let message = format!("{variable} holds spaces or other characters that no key has.");
            return Err(Error::unavailable("bad_key", message, "Set it to the key alone."));
        }
        return Ok(Key::Environment(secret, variable.clone()));
    }
    let absent =
        |code, message: String, hint: String| Ok(Key::Absent(Error::unavailable(code, message, hint)));
    let none = format!("There is no key for {name}.");
    match read(name).await {
        Ok(Some(stored)) if stored.origins == origins => Ok(Key::Keyring(Secret::new(&stored.key))),
        Ok(Some(stored)) => {
            let (meant, here) = (stored.origins.join(" and "), origins.join(" and "));
            let message = format!("The key for {name} was stored for {meant}, so it is not sent to {here}.");
            let url = connection.url()?;
            absent(
                "key_for_other_host",
                message,
                format!("Set {usual}, or run `tenon key set {name} --base-url {url}`."),
            )
        }
        Ok(None) => absent("no_key", none, format!("Store one with `tenon key set {name}`, or set {usual}.")),
        Err(_) => absent("no_key", none, format!("Set {usual}; no keyring is available to store one in.")),
    }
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
    Error::unavailable("no_keyring", format!("No keyring is available ({cause})."), hint)
}

impl Engine {
    /// Fails as [`Engine::set_key`] would for any key, so that nobody is asked for one in vain.
    pub async fn check_key_store(&self, request: &WhichConnection) -> Result<()> {
        let connection = self.connection(request).await?;
        match keyring_fault().await {
            Some(cause) => Err(no_keyring(&connection, &cause)),
            None => connection.origins().map(drop),
        }
    }

    pub async fn set_key(&self, request: SetKey) -> Result<ConnectionStatus> {
        let SetKey { connection, key, base_url } = request;
        let connection = self.connection(&WhichConnection { connection, base_url }).await?;
        if key.expose().is_empty() {
            return Err(Error::input("empty_key", "The key is empty.", "Paste the key, or pipe it in."));
        } else if !key.is_well_formed() || key.expose().len() > LONGEST_KEY {
            let message = "That is not a key: it is too long, or has spaces, several lines or characters outside ASCII.";
            return Err(Error::input("bad_key", message, "Give the key alone."));
        } else if key.expose().contains(['"', '\'']) || key.expose().contains("_KEY=") {
            let message = "That is more than a key: it has quotes, or a variable's name.";
            return Err(Error::input("bad_key", message, "Give the key alone."));
        }
        let stored = Stored { origins: connection.origins()?, key: key.expose().into() };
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

    /// The stored key that stands in for this variable, for a program that the user grants it to.
    pub async fn granted_key(&self, variable: &str) -> Option<Secret> {
        let settings = self.settings().await.ok()?;
        let mut all =
            connection::names(&settings).into_iter().flat_map(|name| Connection::find(&settings, name, None));
        let connection =
            all.find(|connection| connection.key_variables.iter().any(|name| name == variable))?;
        Some(Secret::new(&read(&connection.name).await.ok()??.key))
    }
}
