//! Adds a library to a project's manifest, and leaves the rest of that file as it is.

use regex::Regex;
use serde_json::{Map, Value};

use super::Pack;
use super::scaffold::fill;
use crate::{Code, Error, Files, Result};

impl Pack {
    /// How a library is named in this language.
    pub fn library_form(&self) -> &str {
        &self.manifest().libraries.form
    }

    /// Whether this names nothing, or a part of the language or the test runner. A package of that name is a stranger's.
    pub fn is_built_in(&self, library: &str) -> bool {
        let (rules, library) = (&self.manifest().libraries, library.trim());
        let start = library
            .split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-'))
            .next()
            .unwrap_or_default();
        let words = library.to_lowercase();
        matches!(&*words, "none" | "n/a" | "stdlib")
            || words.contains("standard librar")
            || rules.built_in.split_whitespace().any(|name| name == start)
            || rules.built_in_pattern.as_ref().is_some_and(|pattern| pattern.is_match(library))
    }

    /// Declares a library, or changes its version. One that is built in needs nothing.
    pub fn add_library(&self, files: &mut Files, library: &str) -> Result<()> {
        let (rules, library) = (&self.manifest().libraries, library.trim());
        if self.is_built_in(library) {
            return Ok(());
        }
        let groups = rules.pattern.groups(library).ok_or_else(|| {
            let message = format!("{library:?} does not name a {} library.", self.name);
            Code::BadLibrary.error(message, format!("Write it as {}.", rules.form))
        })?;
        let name = groups.get("name").map_or(library, String::as_str);
        let by_hand = || {
            let message =
                format!("Tenon found no list of dependencies in {} to add {name} to.", rules.file.as_str());
            Code::BadLibrary.error(message, "Edit the project's manifest to add it.")
        };
        let found = files.iter().find(|(path, _)| rules.file.matches(path.as_str()));
        let (path, text) =
            found.and_then(|(path, file)| Some((path.clone(), file.text()?))).ok_or_else(by_hand)?;
        let line = fill(&rules.line, &groups).map_err(Error::internal)?;
        let versioned = groups.contains_key("version");

        let Some(after) = rules.after.as_ref().and_then(|after| after.regex()) else {
            let changed = with_json_dependency(text, name, line, versioned).ok_or_else(by_hand)?;
            files.write(path, changed);
            return Ok(());
        };
        let mut text = text.to_owned();
        let line = if text.contains("\r\n") { line.replace('\n', "\r\n") } else { line };
        if !after.is_match(&text) {
            text += rules.section.as_deref().ok_or_else(by_hand)?;
        }
        let end = after.find(&text).ok_or_else(by_hand)?.end();
        let existing =
            Regex::new(&rules.existing.replace("NAME", &regex::escape(name))).map_err(Error::internal)?;
        match existing.find(&text[end..]).filter(|found| !found.is_empty()).map(|found| found.range()) {
            Some(_) if !versioned => return Ok(()),
            Some(range) => text.replace_range(end + range.start..end + range.end, &line),
            None => text.insert_str(end, &line),
        }
        files.write(path, text);
        Ok(())
    }
}

fn with_json_dependency(text: &str, name: &str, version: String, replace: bool) -> Option<String> {
    let mut package: Map<String, Value> = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
    let for_development = package.get("devDependencies").is_some_and(|list| list.get(name).is_some());
    let key = if for_development { "devDependencies" } else { "dependencies" };
    let list = package.entry(key).or_insert_with(|| Map::new().into()).as_object_mut()?;
    if list.contains_key(name) && !replace {
        return Some(text.into());
    }
    list.insert(name.into(), version.into());
    list.sort_keys();
    Some(serde_json::to_string_pretty(&package).ok()? + "\n")
}
