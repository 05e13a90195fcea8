//! Brings along the certificates and the local mirrors that the user's settings name.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex, bytes};
use tenon_sandbox::{Entry, EntryKind};

pub struct InstallFiles<'a> {
    /// The install's home folder, as it sees it.
    home: &'a str,
    pub files: Vec<Entry>,
    pub folders: Vec<PathBuf>,
}

impl<'a> InstallFiles<'a> {
    pub fn new(home: &'a str) -> Self {
        let mut copies = Self { home, files: Vec::new(), folders: Vec::new() };
        copies.add("created", Vec::new());
        copies
    }

    pub fn add(&mut self, path: &str, bytes: Vec<u8>) {
        self.files.push(Entry { path: format!("home/{path}"), bytes: bytes.into(), kind: EntryKind::File });
    }

    /// Copies a certificate file, without any private key that is in it, and gives its new path.
    pub fn copy(&mut self, path: &str) -> Option<String> {
        static KEY: LazyLock<bytes::Regex> = LazyLock::new(|| {
            let pattern = r"(?s-u)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?-----END [A-Z ]*PRIVATE KEY-----";
            bytes::Regex::new(pattern).expect("a fixed pattern")
        });
        let path = Some(Path::new(path)).filter(|path| path.is_file())?;
        let folder = &tenon_core::sha256(path.as_os_str().as_encoded_bytes())[..8];
        let name = format!("certificates/{folder}/{}", path.file_name()?.to_str()?);
        if !self.files.iter().any(|file| file.path.ends_with(&name)) {
            self.add(&name, KEY.replace_all(&fs::read(path).ok()?, b"").into_owned());
        }
        Some(format!("{}/{name}", self.home))
    }

    /// Gives `text` with the new paths of the certificates that it names.
    pub fn named_in(&mut self, text: &str) -> String {
        static NAMED: LazyLock<Regex> = LazyLock::new(|| {
            let path = r#"[^\x00- "'<>=,]"#;
            let pattern =
                format!(r"file://(/{path}+)|(?:(?-u:\b)[A-Za-z]:\\|/){path}+\.(?:pem|crt|cer|jks|p12)");
            Regex::new(&pattern).expect("a fixed pattern")
        });
        let copies = NAMED.replace_all(text, |found: &Captures<'_>| {
            self.folders.extend(found.get(1).map(|folder| PathBuf::from(folder.as_str())));
            self.copy(&found[0]).unwrap_or_else(|| found[0].to_owned())
        });
        copies.into_owned()
    }
}
