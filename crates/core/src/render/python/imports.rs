//! Import statements, in the order and form that Ruff gives them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use ruff_python_ast::{Alias, Stmt};

use crate::render::quote::LINE;
use crate::validate::is_standard_module;

/// One name that a module imports.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Import {
    /// The number of leading dots.
    pub level: u32,
    pub module: String,
    /// What follows `import` in a `from` statement.
    pub member: Option<String>,
    pub alias: Option<String>,
}

impl Import {
    pub fn all_in(statement: &Stmt) -> Option<Vec<Self>> {
        let (level, from, names) = match statement {
            Stmt::Import(import) => (0, None, &import.names),
            Stmt::ImportFrom(import) => (
                import.level,
                Some(import.module.as_ref().map_or("", |module| module.as_str())),
                &import.names,
            ),
            _ => return None,
        };
        let one = |name: &Alias| Self {
            level,
            module: from.unwrap_or(name.name.as_str()).into(),
            member: from.map(|_| name.name.to_string()),
            alias: name.asname.as_ref().map(ToString::to_string),
        };
        Some(names.iter().map(one).collect())
    }

    /// The name that it defines. None for one that matters whether or not a name is used.
    pub fn binding(&self) -> Option<&str> {
        let is_reexport = self.alias.is_some() && self.alias == self.member;
        if self.module == "__future__" || self.member.as_deref() == Some("*") || is_reexport {
            return None;
        }
        self.alias.as_deref().or(self.member.as_deref()).or(self.module.split('.').next())
    }

    fn section(&self, package: &str) -> u8 {
        match self.module.split('.').next().unwrap_or_default() {
            _ if self.level > 0 => 4,
            "__future__" => 0,
            top if top == package => 3,
            top if is_standard_module(top) => 1,
            _ => 2,
        }
    }
}

/// Compares without regard to case, and runs of digits by their value.
fn natural(name: &str) -> String {
    let mut key = String::with_capacity(name.len());
    for run in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            // A run with a leading zero compares as a fraction does, so before every whole number.
            key.extend(['0', char::from(if run[0] == b'0' { 0 } else { run.len().min(127) as u8 })]);
        }
        key.extend(run.iter().map(|byte| char::from(byte.to_ascii_lowercase())));
    }
    key
}

/// Constants, then classes, then the rest.
fn member_key(name: &str) -> (u8, String, &str) {
    let kind = match name.starts_with(char::is_uppercase) {
        true if name.len() > 1 && !name.contains(char::is_lowercase) => 0,
        true => 1,
        false => 2,
    };
    (kind, natural(name), name)
}

/// The imports as one block. `package` is the project's own.
pub fn sorted<'a>(imports: impl Iterator<Item = &'a Import>, package: &str) -> String {
    let mut statements = BTreeMap::<_, BTreeSet<_>>::new();
    for import in imports {
        let order = (
            import.section(package),
            import.member.is_some(),
            Reverse(import.level),
            natural(&import.module),
        );
        // An import under another name is a statement of its own.
        let renamed = import.alias.as_deref().map(|alias| (import.member.as_deref(), alias));
        statements
            .entry((order, &import.module, renamed))
            .or_default()
            .extend(import.member.as_deref().map(member_key));
    }
    let (mut lines, mut last_section) = (Vec::new(), None);
    for (((section, _, Reverse(level), _), module, renamed), members) in statements {
        if last_section.replace(section).is_some_and(|last| last != section) {
            lines.push(String::new());
        }
        let alias = renamed.map(|(_, alias)| format!(" as {alias}")).unwrap_or_default();
        let names: Vec<String> = members.into_iter().map(|(.., name)| format!("{name}{alias}")).collect();
        let (start, flat) =
            (format!("from {}{module} import ", ".".repeat(level as usize)), names.join(", "));
        lines.push(match names.is_empty() {
            true => format!("import {module}{alias}"),
            false if start.len() + flat.len() <= LINE => start + &flat,
            false => format!("{start}(\n    {},\n)", names.join(",\n    ")),
        });
    }
    lines.join("\n")
}
