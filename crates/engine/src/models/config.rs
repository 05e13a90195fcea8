//! Reading and changing settings by their dotted names.
//!
//! Only what the user has set is stored, so defaults can improve and a newer version's settings survive.
//! No error repeats a value, which may be a key pasted in the wrong place.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tenon_llm::providers;
use ts_rs::TS;

use super::connection::{self, Connection, parse_url};
use super::remote_changes::RemoteChanges;
use super::{ConnectionSettings, ROLES, Settings, keys};
use crate::threads::blocking;
use crate::{Code, Empty, Engine, Error, ErrorAction, LocalPath, Result};

const STORED_AS: &str = "settings";
const EXPORT_FOLDER: &str = "export_folder";
const NAMES: &str = "model, roles.ROLE, budget.usd, budget.calls, budget.tokens, budget.minutes, sandbox, \
    docker_network, export_folder, export_format, editor, theme, or connections.NAME.FIELD, where FIELD is \
    api, url, key_variable, context, tools, vision, profile, timeout_seconds, region, project, space or token_url";

pub(super) type Stored = BTreeMap<String, Value>;

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
pub struct ChangeSettings {
    /// New values by dotted name, such as `budget.usd`. Null resets a setting, or all of `connections.NAME`.
    #[ts(type = "Record<string, string | number | boolean | null>")]
    pub changes: BTreeMap<String, Value>,
}

impl Engine {
    pub async fn settings(&self) -> Result<Settings> {
        let engine = self.clone();
        Ok(read(blocking(move || engine.stored_setting(STORED_AS)).await??))
    }

    pub async fn get_settings(&self, _: Empty) -> Result<Settings> {
        self.settings().await
    }

    /// Makes all of the changes, or none.
    pub async fn set_settings(&self, request: ChangeSettings) -> Result<Settings> {
        if request.changes.get(EXPORT_FOLDER).is_some_and(|folder| !folder.is_null()) {
            let hint = "Choose it in the window, or with `tenon config set export_folder DIR`.";
            return Err(Code::BadSetting.error("A request cannot name the export folder.", hint));
        }
        let before = self.settings().await?;
        let after = self.change_settings(request.changes).await?;
        for name in before.connections.keys() {
            if !after.connections.contains_key(name) && !connection::is_built_in(name) {
                // Nothing could reach its key any more. With no keyring, there is none to remove.
                let _ = keys::forget(name).await;
            }
        }
        Ok(after)
    }

    pub async fn set_export_folder(&self, folder: Option<LocalPath>) -> Result<Settings> {
        let absolute = |folder: LocalPath| {
            let path = std::path::absolute(folder.as_path()).ok().filter(|path| !path.is_file());
            path.and_then(|path| path.to_str().map(Value::from)).ok_or_else(|| {
                let message = format!("{} cannot be the export folder.", folder.as_path().display());
                Code::BadSetting.error(message, "Choose a folder, not a file, with a name in Unicode.")
            })
        };
        let value = folder.map(absolute).transpose()?.unwrap_or_default();
        self.change_settings([(EXPORT_FOLDER.into(), value)].into()).await
    }

    async fn change_settings(&self, changes: Stored) -> Result<Settings> {
        let caller = self.caller();
        let update = move |old| {
            let (before, mut remote) = stored_from(old);
            let mut after = change(before.clone(), &changes)?;
            remote.record(caller, &changes, &before, &after);
            remote.put_into(&mut after);
            serde_json::to_value(after).map_err(Error::internal)
        };
        let stored = self.library(move |library| library.update_setting(STORED_AS, update)).await?;
        Ok(read(Some(stored)))
    }
}

impl Settings {
    /// Every setting by its dotted name, with null for one that is not set.
    pub fn entries(&self) -> Vec<(String, Value)> {
        fn walk(name: String, value: Value, entries: &mut Vec<(String, Value)>) {
            let Value::Object(fields) = value else { return entries.push((name, value)) };
            for (field, value) in fields {
                walk(if name.is_empty() { field } else { format!("{name}.{field}") }, value, entries);
            }
        }
        let mut entries = Vec::new();
        walk(String::new(), serde_json::json!(self), &mut entries);
        entries
    }

    /// One setting, or null if it is not set.
    pub fn entry(&self, name: &str) -> Result<Value> {
        if apply(&mut Self::default(), name, "") == Err(None) {
            return Err(unknown(name));
        }
        Ok(self.entries().into_iter().find(|(other, _)| other == name).unwrap_or_default().1)
    }
}

fn stored_from(value: Option<Value>) -> (Stored, RemoteChanges) {
    let mut stored = value.and_then(|value| serde_json::from_value(value).ok()).unwrap_or_default();
    let remote = RemoteChanges::take_from(&mut stored);
    (stored, remote)
}

fn read(value: Option<Value>) -> Settings {
    let (stored, remote) = stored_from(value);
    Settings { users: remote.undone(&stored).map(|users| build(&users).into()), ..build(&stored) }
}

/// Whether a setting has this name, or is under it.
pub(super) fn is_within(setting: &str, name: &str) -> bool {
    setting.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn build(stored: &Stored) -> Settings {
    let mut settings = Settings::default();
    for (name, value) in stored {
        // Everything was checked when it was set, so what fails here is a newer version's.
        let _ = apply(&mut settings, name, value.as_str().unwrap_or_default());
    }
    settings
}

fn change(mut stored: Stored, changes: &Stored) -> Result<Stored> {
    for (name, value) in changes {
        let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned());
        if value.is_null() || text.is_empty() {
            let count = stored.len();
            stored.retain(|other, _| !is_within(other, name));
            let whole = name.strip_prefix("connections.").filter(|name| !name.contains('.'));
            match whole {
                _ if stored.len() < count => {}
                Some(name) => drop(Connection::find(&build(&stored), name, None)?),
                None => drop(Settings::default().entry(name)?),
            }
            continue;
        }
        apply(&mut Settings::default(), name, &text).map_err(|why| match why {
            Some(wanted) => Code::BadSetting.error(format!("That value is not valid for {name}."), wanted),
            None => unknown(name),
        })?;
        stored.insert(name.clone(), text.into());
    }
    check(&build(&stored)).map(|()| stored)
}

/// Checks the rules that involve more than one setting.
fn check(settings: &Settings) -> Result<()> {
    let roles = settings.roles.iter().map(|(role, model)| (format!("roles.{role}"), model));
    for (name, model) in settings.model.iter().map(|model| ("model".to_owned(), model)).chain(roles) {
        let (connection, _) = connection::split(model);
        if !connection::is_built_in(connection) && !settings.connections.contains_key(connection) {
            let names = connection::names(settings).join(", ");
            let hint =
                format!("Set {name} to CONNECTION/MODEL, where CONNECTION is one of {names}; or unset it.");
            return Err(
                Code::BadSetting.error(format!("{name} would name a connection that does not exist."), hint)
            );
        }
    }
    for (name, own) in &settings.connections {
        if connection::is_built_in(name)
            && own.api.as_ref().is_some_and(|api| api != connection::api_of(name))
        {
            let message = format!("The API of the built-in connection {name} cannot be changed.");
            return Err(Code::BadSetting.error(message, "Add a connection with another name."));
        }
    }
    Ok(())
}

fn unknown(name: &str) -> Error {
    if name.rsplit('.').next().is_some_and(|field| field.to_lowercase().ends_with("key")) {
        let hint = "Store it in the keyring with `tenon key set CONNECTION`.";
        return Code::UnknownSetting.error("A key is not a setting.", hint).with_action(ErrorAction::AddKey);
    }
    let message = format!("There is no setting {}.", connection::quoted(name));
    Code::UnknownSetting.error(message, format!("Use one of: {NAMES}."))
}

/// Why a value was not applied: what to give instead, or `None` if there is no such setting.
type Refusal = Option<String>;

fn apply(settings: &mut Settings, name: &str, text: &str) -> Result<(), Refusal> {
    let amount = || {
        let amount = text.trim_start_matches('$').parse::<f64>().ok();
        need(amount.filter(|amount| amount.is_finite() && *amount >= 0.0), "a number such as 2.5")
    };
    match name.split('.').collect::<Vec<_>>()[..] {
        ["model"] => settings.model = Some(line(text)?),
        ["roles", role] if ROLES.contains(&role) => drop(settings.roles.insert(role.into(), line(text)?)),
        ["roles", _] => return Err(Some(format!("The roles are {}.", ROLES.join(", ")))),
        ["budget", "usd"] => (settings.budget.usd, settings.chosen.usd) = (amount()?, true),
        ["budget", "calls"] => settings.budget.calls = whole(text, 1)?,
        ["budget", "tokens"] => {
            (settings.budget.tokens, settings.chosen.tokens) = (whole(text, 1)?.into(), true)
        }
        ["budget", "minutes"] => settings.budget.minutes = Some(amount()?),
        ["sandbox"] => settings.sandbox = choice(text, "auto, docker, native or none")?,
        ["docker_network"] => {
            settings.docker_network = word(text, "-_.", "a network's name, such as bridge or host")?
        }
        [EXPORT_FOLDER] => settings.export_folder = Some(text.into()),
        ["export_format"] => settings.export_format = choice(text, "folder or zip")?,
        ["editor"] => settings.editor = Some(line(text)?),
        ["theme"] => settings.theme = choice(text, "system, light or dark")?,
        ["connections", name, field] => {
            let mut own = settings.connections.get(name).cloned().unwrap_or_default();
            apply_to_connection(&mut own, field, text)?;
            let wanted = "the connection a name of up to 32 small letters, digits and hyphens";
            need(connection::is_name(name).then_some(()), wanted)?;
            settings.connections.insert(name.into(), own);
        }
        _ => return Err(None),
    }
    Ok(())
}

fn apply_to_connection(own: &mut ConnectionSettings, field: &str, text: &str) -> Result<(), Refusal> {
    let url = || parse_url(text).map(|url| url.to_string()).map_err(|error| Some(error.hint));
    match field {
        "api" => {
            let apis: Vec<_> = providers::ALL.iter().map(|provider| provider.about().api).collect();
            let wanted = format!("one of {}", apis.join(", "));
            own.api = Some(need(apis.contains(&text).then(|| text.into()), &wanted)?);
        }
        "url" => own.url = Some(url()?),
        "token_url" => own.token_url = Some(url()?),
        "key_variable" => {
            let wanted = "a variable's name in capitals, such as OPENROUTER_API_KEY, and not the key itself";
            own.key_variable =
                Some(word(need((text == text.to_uppercase()).then_some(text), wanted)?, "_", wanted)?);
        }
        "context" => own.context = Some(whole(text, 1_024)?),
        "timeout_seconds" => own.timeout_seconds = Some(whole(text, 1)?),
        "tools" => own.tools = Some(need(text.to_lowercase().parse().ok(), "true or false")?),
        "vision" => own.vision = Some(need(text.to_lowercase().parse().ok(), "true or false")?),
        "profile" => own.profile = Some(choice(text, "small or capable")?),
        "region" => own.region = Some(word(text, "-", "a region such as us-south or eu-de")?),
        "project" => own.project = Some(word(text, "-", "the project's ID")?),
        "space" => own.space = Some(word(text, "-", "the space's ID")?),
        _ => return Err(None),
    }
    Ok(())
}

fn need<T>(value: Option<T>, wanted: &str) -> Result<T, Refusal> {
    value.ok_or_else(|| Some(format!("Give {wanted}.")))
}

fn line(text: &str) -> Result<String, Refusal> {
    need((!text.contains(char::is_control)).then(|| text.into()), "one line of text")
}

fn word(text: &str, marks: &str, wanted: &str) -> Result<String, Refusal> {
    need(text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c)).then(|| text.into()), wanted)
}

fn whole(text: &str, least: u32) -> Result<u32, Refusal> {
    let number = text.parse().ok().filter(|number| *number >= least);
    need(number, &format!("a whole number in digits, at least {least}"))
}

fn choice<T: DeserializeOwned>(text: &str, choices: &str) -> Result<T, Refusal> {
    need(serde_json::from_value(text.to_lowercase().into()).ok(), choices)
}
