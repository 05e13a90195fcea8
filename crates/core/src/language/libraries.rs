//! Adds a library to a project's manifest, and leaves the rest of that file as it is.

use regex::Regex;
use ruff_python_stdlib::sys::is_known_standard_library;
use serde_json::{Map, Value};
use toml_edit::{Array, DocumentMut, Item};

use super::Pack;
use super::scaffold::fill;
use crate::paths::PathClass;
use crate::text::{folded, without_bom};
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
            // Modules that Python has dropped are left to be installed.
            || (rules.built_in_python_modules && is_known_standard_library(13, start))
            || rules.built_in_pattern.as_ref().is_some_and(|pattern| pattern.is_match(library))
    }

    /// Adds the new modules among `planned` to a manifest that lists those of the project's root.
    pub(super) fn list_modules(&self, files: &mut Files, planned: &[&str]) -> Option<()> {
        let rules = &self.manifest().libraries;
        let is_new = |path: &&&str| {
            !path.contains('/') && !files.contains_key(**path) && self.class(**path) == PathClass::Source
        };
        let names = Vec::from_iter(planned.iter().filter(is_new).filter_map(|path| path.split('.').next()));
        let (path, file) = files.iter().find(|(path, _)| rules.file.matches(path.as_str()))?;
        let changed = edit_toml(file.text()?, rules.module_list.as_ref()?, |list| {
            (list.is_array() && !names.is_empty()).then_some(())?;
            names.iter().try_for_each(|name| add_to_array(list, name, name, false))
        })?;
        let bytes = crate::edits::save(path.as_str(), Some(file), &changed).ok()?;
        files.write(path.clone(), bytes);
        Some(())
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
        let (path, file) = found.ok_or_else(by_hand)?;
        let (path, text) = (path.clone(), file.text().ok_or_else(by_hand)?);
        let line = fill(&rules.line, &groups).map_err(Error::internal)?;
        let versioned = groups.contains_key("version");

        if let Some(key) = rules.toml_array.as_ref().or(rules.toml_table.as_ref()) {
            let add = if rules.toml_array.is_some() { add_to_array } else { add_to_table };
            let changed =
                edit_toml(text, key, |list| add(list, name, &line, versioned)).ok_or_else(by_hand)?;
            let bytes = crate::edits::save(path.as_str(), Some(file), &changed).map_err(|_| by_hand())?;
            files.write(path, bytes);
            return Ok(());
        }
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

/// `None` if the text is not TOML, a table above `key` is missing, or `change` refuses.
fn edit_toml(text: &str, key: &str, change: impl FnOnce(&mut Item) -> Option<()>) -> Option<String> {
    let mut document: DocumentMut = without_bom(text).parse().ok()?;
    let mut item = document.as_item_mut();
    for part in key.split('.') {
        item = item.is_table_like().then(|| &mut item[part])?;
    }
    change(item)?;
    Some(document.to_string())
}

fn add_to_array(list: &mut Item, name: &str, requirement: &str, replace: bool) -> Option<()> {
    let list = list.or_insert(toml_edit::value(Array::new())).as_array_mut()?;
    let name_in =
        |entry: &str| entry.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c)).next().map(folded);
    let existing = list.iter().position(|entry| entry.as_str().and_then(name_in) == Some(folded(name)));
    match existing {
        Some(index) if replace => drop(list.replace(index, requirement)),
        Some(_) => {}
        // A list that is on one line stays so. Otherwise the new entry goes first, where no comment is in its way.
        None if !list.is_empty() && !list.to_string().contains('\n') => list.push(requirement),
        None => {
            if list.is_empty() && !list.to_string().contains('\n') {
                list.set_trailing("\n");
            }
            list.insert_formatted(0, toml_edit::Value::from(requirement).decorated("\n    ", ""));
            list.set_trailing_comma(true);
        }
    }
    Some(())
}

fn add_to_table(table: &mut Item, name: &str, value: &str, replace: bool) -> Option<()> {
    let table = table.or_insert(toml_edit::table()).as_table_like_mut()?;
    let mut value: toml_edit::Value = value.parse().ok()?;
    match table.get_mut(name) {
        None => drop(table.insert(name, value.into())),
        Some(_) if !replace => {}
        // Its other settings, such as `optional`, stay.
        Some(entry) if entry.is_table_like() => match value.as_inline_table() {
            Some(fields) => {
                fields.iter().for_each(|(key, field)| entry[key] = toml_edit::value(field.clone()))
            }
            None => entry["version"] = value.into(),
        },
        Some(entry) => {
            *value.decor_mut() = entry.as_value()?.decor().clone();
            *entry = value.into();
        }
    }
    Some(())
}

fn with_json_dependency(text: &str, name: &str, version: String, replace: bool) -> Option<String> {
    let mut package: Map<String, Value> = serde_json::from_str(without_bom(text)).ok()?;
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
