//! The Python packages that a project declares, and the modules that they provide.

use std::collections::HashSet;

use itertools::Itertools as _;
use toml::{Table, Value};

use super::imports::Import;
use crate::{Files, text};

/// Modules, each with the packages that provide it under a name that cannot be guessed.
const PROVIDERS: &str = include_str!("providers.txt");

#[derive(Default)]
pub(super) struct Declared {
    /// In lower case, with `_` between words.
    packages: HashSet<String>,
    pub oldest_python: Option<u8>,
}

impl Declared {
    pub fn in_project(files: &Files) -> Self {
        let mut declared = Self::default();
        for (path, file) in files.iter() {
            // PowerShell saves the output of `pip freeze` as UTF-16.
            let text = || text::decode("", &file.bytes).unwrap_or_default();
            match path.file_name() {
                "pyproject.toml" | "Pipfile" => declared.read_toml(&text()),
                // These are code or loose lists, so every line and every quoted word counts.
                "setup.py" | "setup.cfg" | "environment.yml" | "tox.ini" => {
                    text()
                        .split(['\n', '"', '\'', '='])
                        .for_each(|part| declared.add(part.trim_start_matches([' ', '-'])));
                }
                _ if matches!(path.extension(), Some("txt" | "in"))
                    && path.as_str().contains("requirements") =>
                {
                    text().lines().for_each(|line| declared.add(line));
                }
                _ => {}
            }
        }
        declared
    }

    /// The dependencies in a script's own header, as PEP 723 has them.
    pub fn in_script(text: &str) -> Self {
        let mut declared = Self::default();
        if let Some(start) = text.find("# /// script") {
            let lines = text[start..].lines().skip(1).take_while(|line| line.trim_end() != "# ///");
            declared.read_toml(&lines.map_while(|line| line.strip_prefix('#')).join("\n"));
        }
        declared
    }

    fn read_toml(&mut self, text: &str) {
        let Ok(table) = text.parse::<Table>() else { return };
        let mut open: Vec<(&str, &Value, bool)> =
            table.iter().map(|(key, value)| (&**key, value, false)).collect();
        while let Some((key, value, is_within)) = open.pop() {
            let is_list = is_within
                || ["dependenc", "packages"].iter().any(|word| key.contains(word))
                || key == "requires";
            match value {
                Value::String(range) if key == "requires-python" => {
                    let minor =
                        range.split_once(">=3.").and_then(|(_, rest)| rest.split([',', '.', ' ']).next());
                    self.oldest_python = minor.and_then(|minor| minor.parse().ok());
                }
                Value::Array(items) if is_list => {
                    items.iter().filter_map(Value::as_str).for_each(|item| self.add(item))
                }
                Value::Table(inner) => open.extend(inner.iter().map(|(key, value)| (&**key, value, is_list))),
                _ => {}
            }
            // Poetry and Pipenv write each package as a key.
            if is_within && !value.is_array() {
                self.add(key);
            }
        }
    }

    /// Adds the package of a requirement such as `PyYAML>=6 ; python_version > "3"`.
    fn add(&mut self, requirement: &str) {
        let name =
            requirement.trim().split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).next();
        self.packages.insert(name.unwrap_or_default().to_ascii_lowercase().replace(['-', '.'], "_"));
    }

    pub fn provides(&self, import: &Import) -> bool {
        let module = import.module.to_ascii_lowercase();
        let top = module.split('.').next().unwrap_or_default();
        // A namespace's packages are named after its parts: google.cloud.storage is google-cloud-storage.
        let full = import.members.first().map_or(module.clone(), |member| format!("{module}.{member}")) + ".";
        let parts = full.match_indices('.').map(|(at, _)| full[..at].replace('.', "_"));
        let usual = [
            ("py", ""),
            ("python_", ""),
            ("", "_python"),
            ("", "_py"),
            ("", "py"),
            ("", "_sdk"),
            ("", "_binary"),
        ];
        let guessed = usual.iter().map(|(before, after)| format!("{before}{top}{after}"));
        let listed = PROVIDERS.lines().filter_map(|line| line.strip_prefix(top)?.strip_prefix(':'));
        let listed = listed.flat_map(str::split_whitespace).map(str::to_owned);
        parts.chain(guessed).chain(listed).any(|package| self.packages.contains(&package))
    }
}
