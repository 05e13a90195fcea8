//! The user's mirrors, proxies and certificates, carried into the install step and nowhere else.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use tenon_core::language::manifest::Install;
use tenon_sandbox::Entry;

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

#[derive(Default)]
pub struct UserSettings {
    pub variables: BTreeMap<String, String>,
    /// For the report folder, under `home/`.
    pub files: Vec<Entry>,
    /// Local mirrors and folders of certificates that the settings name.
    pub folders: Vec<PathBuf>,
}

impl UserSettings {
    /// `home` is the install's home folder, as it sees it. Only a `native` sandbox can be shown folders.
    pub fn gather(wanted: &Install, home: &str, native: bool) -> Self {
        let mut settings = Self::default();
        settings.add("created", Vec::new());
        let names = || COMMON.iter().copied().chain(wanted.variables.iter().map(String::as_str));
        for (name, value) in std::env::vars_os() {
            let (Some(name), Some(value)) = (name.to_str(), value.to_str()) else { continue };
            let upper = name.to_ascii_uppercase();
            if !names()
                .any(|known| known.strip_suffix('*').map_or(upper == known, |start| upper.starts_with(start)))
            {
                continue;
            }
            if Path::new(value).is_dir() && (upper.ends_with("_LINKS") || upper == "SSL_CERT_DIR") {
                if !native {
                    continue;
                }
                settings.folders.extend(Some(PathBuf::from(value)).filter(|path| path.is_absolute()));
            }
            let is_bundle = ["CERT", "CA_BUNDLE", "CAINFO", "CAFILE"].iter().any(|word| upper.contains(word));
            let copied = is_bundle.then(|| settings.copy(value, home)).flatten();
            let value = copied.unwrap_or_else(|| settings.carry(value, home));
            settings.variables.insert(name.into(), value);
        }
        for (target, places) in &wanted.settings {
            let text = places.iter().filter_map(|place| expand(place)).find_map(|path| fs::read(path).ok());
            if let Some(text) = text.and_then(|bytes| tenon_core::text::decode(target, &bytes).ok()) {
                let text = settings.carry(&text, home);
                settings.add(target, text.into_bytes());
            }
        }
        settings
    }

    fn add(&mut self, path: &str, bytes: Vec<u8>) {
        self.files.push(Entry { path: format!("home/{path}"), bytes: bytes.into(), executable: false });
    }

    /// Copies a certificate file, and gives its new path.
    fn copy(&mut self, path: &str, home: &str) -> Option<String> {
        let path = Some(Path::new(path)).filter(|path| path.is_file())?;
        let folder = &tenon_core::sha256(path.as_os_str().as_encoded_bytes())[..8];
        let name = format!("certificates/{folder}/{}", path.file_name()?.to_str()?);
        if !self.files.iter().any(|file| file.path.ends_with(&name)) {
            self.add(&name, fs::read(path).ok()?);
        }
        Some(format!("{home}/{name}"))
    }

    /// Brings along the certificates and the local mirrors that `text` names.
    fn carry(&mut self, text: &str, home: &str) -> String {
        static NAMED: LazyLock<Regex> = LazyLock::new(|| {
            let path = r#"[^\x00- "'<>=,]"#;
            let pattern =
                format!(r"file://(/{path}+)|(?:(?-u:\b)[A-Za-z]:\\|/){path}+\.(?:pem|crt|cer|jks|p12)");
            Regex::new(&pattern).expect("a fixed pattern")
        });
        let carried = NAMED.replace_all(text, |found: &Captures<'_>| {
            self.folders.extend(found.get(1).map(|folder| PathBuf::from(folder.as_str())));
            self.copy(&found[0], home).unwrap_or_else(|| found[0].to_owned())
        });
        carried.into_owned()
    }
}

/// A path that starts with `~` or `$NAME`. None if that is not set.
fn expand(place: &str) -> Option<PathBuf> {
    let (first, rest) = place.split_once('/').unwrap_or((place, ""));
    let start = match first.strip_prefix('$') {
        Some(name) => std::env::var_os(name).filter(|value| !value.is_empty())?.into(),
        None if first == "~" => std::env::home_dir()?,
        None => return Some(place.into()),
    };
    Some(if rest.is_empty() { start } else { start.join(rest) })
}
