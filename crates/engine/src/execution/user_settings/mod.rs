//! The user's mirrors, proxies and certificates, carried into the install step and nowhere else.
//!
//! Their passwords never enter the sandbox: the [`Relay`] adds them to requests.

mod certificates;
mod credentials;
mod formats;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use tenon_core::language::manifest::Install;
use tenon_sandbox::Entry;

use self::certificates::InstallFiles;
use self::credentials::{Credentials, NPM_REGISTRY, without_secrets};
use self::formats::{Edit, edit_file, edit_named};
use super::relay::Relay;
use crate::{Code, Result};

/// What every package manager reads, in either case.
const COMMON: &[&str] = &[
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "CURL_CA_BUNDLE",
    "REQUESTS_CA_BUNDLE",
    "GIT_SSL_CAINFO",
];

/// Where npm, Maven, pip and Go keep settings among their own files.
const IN_TOOLCHAINS: &[&str] = &["etc/npmrc", "conf/settings.xml", "pip.conf", "go.env"];

/// Toolchains' roots that a native sandbox shows whatever the language.
const SYSTEM_ROOTS: &[&str] = &["/usr", "/usr/local", "/usr/local/go", "/usr/share/maven", "/opt/homebrew"];

/// Settings as text.
#[derive(Debug, Default)]
struct Texts {
    variables: BTreeMap<String, String>,
    /// By their paths in the install's home folder.
    files: BTreeMap<String, String>,
    /// Files of the toolchain, by their paths on this machine.
    masked: BTreeMap<PathBuf, String>,
}

impl Texts {
    /// The variables come last, as they outrank the files.
    fn edit(&self, edit: Edit<'_>) -> Result<Self> {
        let mut edited = Self::default();
        for (path, text) in &self.masked {
            edited.masked.insert(path.clone(), edit_file("", text, edit).unwrap_or_default());
        }
        for (name, text) in &self.files {
            let text = edit_file(name, text, edit).map_err(|reason| {
                let message = format!("Your {name} cannot be read: {}.", reason.trim());
                Code::BadUserSettings.error(message, "Correct that file, and try again.")
            })?;
            edited.files.insert(name.clone(), text);
        }
        for (name, value) in &self.variables {
            edited.variables.extend(edit_named(name, value, edit).map(|value| (name.clone(), value)));
        }
        Ok(edited)
    }

    fn credentials(&self) -> Result<Credentials> {
        let mut credentials = Credentials::default();
        self.edit(&mut |setting| {
            credentials.note(setting);
            without_secrets(setting, None)
        })?;
        Ok(credentials)
    }
}

/// The settings files inside toolchains that hold a password. Every command would be able to read them.
#[derive(Clone, Default)]
pub struct Masks {
    originals: BTreeMap<PathBuf, String>,
    pub without_secrets: BTreeMap<PathBuf, String>,
}

impl Masks {
    pub fn find(toolchain: &[PathBuf]) -> Self {
        let roots: BTreeSet<&Path> =
            SYSTEM_ROOTS.iter().map(Path::new).chain(toolchain.iter().map(PathBuf::as_path)).collect();
        let paths = roots.iter().flat_map(|root| IN_TOOLCHAINS.iter().map(|name| root.join(name)));
        let real = paths.filter(|path| path.is_file()).filter_map(|path| path.canonicalize().ok());
        let mut masks = Self::default();
        for path in real.filter(|path| roots.iter().any(|root| path.starts_with(root))) {
            let text = String::from_utf8_lossy(&fs::read(&path).unwrap_or_default()).into_owned();
            // Most have nothing like a password, and are not worth parsing before every command.
            if !["@", "_auth", "assword", "oken", "key"].iter().any(|sign| text.contains(sign)) {
                continue;
            }
            let texts = Texts { masked: BTreeMap::from([(path, text)]), ..Texts::default() };
            if texts.credentials().is_ok_and(|found| found.has_secret())
                && let Ok(clean) = texts.edit(&mut |setting| without_secrets(setting, None))
            {
                masks.originals.extend(texts.masked);
                masks.without_secrets.extend(clean.masked);
            }
        }
        masks
    }
}

pub struct UserSettings {
    pub variables: BTreeMap<String, String>,
    /// For the report folder, under `home/`.
    pub files: Vec<Entry>,
    pub masked: BTreeMap<PathBuf, String>,
    /// Local mirrors and folders of certificates that the settings name.
    pub folders: Vec<PathBuf>,
    /// None where the user has no password to add.
    pub relay: Option<Relay>,
    /// The accounts for which the settings give no address.
    pub unpaired: Vec<String>,
}

impl UserSettings {
    /// Blocks. `home` is the install's home folder, as it sees it, and `cache` is Tenon's. Only a `native`
    /// sandbox can be shown folders.
    pub fn gather(wanted: &Install, masks: Masks, home: &str, cache: &Path, native: bool) -> Result<Self> {
        let mut texts = Texts { variables: variables(wanted), files: files(wanted), masked: masks.originals };
        let credentials = texts.credentials()?;
        if credentials.implies_npm_registry() {
            texts.variables.insert("npm_config_registry".into(), NPM_REGISTRY.into());
        }
        let (routes, unpaired) = credentials.pair();
        let relay = routes.has_secret().then(|| Relay::start(routes, cache)).transpose()?;
        let texts = texts.edit(&mut |setting| without_secrets(setting, relay.as_ref()))?;

        let mut copies = InstallFiles::new(home);
        let mut variables = BTreeMap::new();
        for (name, value) in texts.variables {
            let upper = name.to_ascii_uppercase();
            if Path::new(&value).is_dir() && (upper.ends_with("_LINKS") || upper == "SSL_CERT_DIR") {
                if !native {
                    continue;
                }
                copies.folders.extend(Some(PathBuf::from(&value)).filter(|path| path.is_absolute()));
            }
            let is_bundle = ["CERT", "CA_BUNDLE", "CAINFO", "CAFILE"].iter().any(|word| upper.contains(word));
            let copied = is_bundle.then(|| copies.copy(&value)).flatten();
            variables.insert(name, copied.unwrap_or_else(|| copies.named_in(&value)));
        }
        for (target, text) in texts.files {
            let text = copies.named_in(&text);
            let text = relay.as_ref().map_or_else(|| text.clone(), |relay| relay.allow_plain_http(&text));
            copies.add(&target, text.into_bytes());
        }
        let InstallFiles { files, folders, .. } = copies;
        Ok(Self { variables, files, masked: texts.masked, folders, relay, unpaired })
    }
}

fn variables(wanted: &Install) -> BTreeMap<String, String> {
    let is_wanted = |name: &str| {
        let upper = name.to_ascii_uppercase();
        let mut known = COMMON.iter().copied().chain(wanted.variables.iter().map(String::as_str));
        // A variable that names a settings file would bypass the copy that has no passwords.
        let mut places = wanted.settings.values().flatten();
        known.any(|known| known.strip_suffix('*').map_or(upper == known, |start| upper.starts_with(start)))
            && !places.any(|place| place.strip_prefix('$') == Some(&upper))
    };
    let all =
        std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    all.filter(|(name, _)| is_wanted(name)).collect()
}

fn files(wanted: &Install) -> BTreeMap<String, String> {
    let read = |(target, places): (&String, &Vec<String>)| {
        let bytes = places.iter().filter_map(|place| locate(place)).find_map(|path| fs::read(path).ok())?;
        Some((target.clone(), tenon_core::text::decode(target, &bytes).ok()?))
    };
    wanted.settings.iter().filter_map(read).collect()
}

/// A path that starts with `~` or `$NAME`, in either case. None if that is not set.
pub(super) fn locate(place: &str) -> Option<PathBuf> {
    let (first, rest) = place.split_once('/').unwrap_or((place, ""));
    let start = match first.strip_prefix('$') {
        Some(name) => {
            let value = std::env::var_os(name).or_else(|| std::env::var_os(name.to_ascii_lowercase()));
            value.filter(|value| !value.is_empty())?.into()
        }
        None if first == "~" => std::env::home_dir()?,
        None => return Some(place.into()),
    };
    Some(if rest.is_empty() { start } else { start.join(rest) })
}
