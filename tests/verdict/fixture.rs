//! An honest project from `fixtures/`, which a test may spoil before it is judged.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tenon_tests::{Home, Judged, Ran, repository, tree};

pub struct Project {
    pub home: Home,
    /// `None` leaves the project without one.
    pub receipt: Option<Value>,
    files: BTreeMap<String, String>,
    locked: BTreeMap<String, String>,
}

pub fn sha256(text: &str) -> String {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn fixture(folder: &str) -> BTreeMap<String, String> {
    let files = tree(&repository().join("tests/verdict/fixtures").join(folder));
    let files = files.into_iter().filter(|(path, _)| !path.contains("__pycache__"));
    files.map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap())).collect()
}

impl Project {
    pub fn honest(language: &str) -> Self {
        let smoke = if language == "python" {
            json!({"kind": "command", "args": ["home", "2"]})
        } else {
            json!({"kind": "library"})
        };
        let requirements =
            json!([{"id": "R1", "text": "The first thing."}, {"id": "R2", "text": "The second thing."}]);
        let receipt = json!({"format": 1, "parts": [{"language": language, "requirements": requirements, "smoke": smoke}]});
        Self::of(fixture(language), receipt)
    }

    pub fn of(files: BTreeMap<String, String>, receipt: Value) -> Self {
        Self { home: Home::new(), receipt: Some(receipt), files, locked: BTreeMap::new() }.locked()
    }

    /// Locks the tests as they are now, as a cheat that came before the locking would have them.
    pub fn locked(mut self) -> Self {
        let tests = self.files.iter().filter(|(path, _)| path.to_lowercase().contains("test"));
        self.locked = tests.map(|(path, text)| (path.clone(), sha256(text))).collect();
        self
    }

    pub fn without_receipt(self) -> Self {
        Self { receipt: None, ..self }
    }

    pub fn with(mut self, path: &str, text: &str) -> Self {
        self.files.insert(path.into(), text.into());
        self
    }

    pub fn without(mut self, path: &str) -> Self {
        self.files.remove(path);
        self
    }

    /// Replaces text that occurs in exactly one file.
    #[track_caller]
    pub fn replacing(mut self, old: &str, new: &str) -> Self {
        let mut holders: Vec<_> = self.files.values_mut().filter(|text| text.contains(old)).collect();
        assert_eq!(holders.len(), 1, "{old:?}");
        *holders[0] = holders[0].replace(old, new);
        self
    }

    pub fn text(&self, path: &str) -> &str {
        &self.files[path]
    }

    /// Puts the project in a folder of its home.
    pub fn write(&self, home: &Home, folder: &str) {
        for (path, text) in &self.files {
            home.write(&format!("{folder}/{path}"), text);
        }
        if let Some(mut receipt) = self.receipt.clone() {
            receipt["locked"] = json!(self.locked);
            home.write(&format!("{folder}/.tenon/receipt.json"), receipt.to_string());
        }
    }

    pub fn run(&self, options: &[&str]) -> Ran {
        self.write(&self.home, "project");
        self.home.tenon(&[&["verify", "project"], options].concat())
    }

    pub fn verify(&self) -> Judged {
        Judged::from(self.run(&["--json"]))
    }
}
