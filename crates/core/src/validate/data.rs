//! The syntax of YAML, TOML and JSON files.

use std::borrow::Cow;
use std::collections::HashSet;

use serde_saphyr::granit_parser::{Event, Parser};

use super::{Origin, Source};
use crate::spec::load::{Malformed, Place};
use crate::spec::names::sentence;
use crate::{Finding, Severity};

pub(super) fn check(source: &Source) -> Option<Finding> {
    let is_ours = source.origin == Origin::Rendered;
    let matters = !source.may_be_broken;
    match source.path.extension()? {
        // Helm charts and the like become YAML only once they are filled in.
        "yaml" | "yml" if !is_ours && is_yaml_template(source.text) => None,
        "yaml" | "yml" => {
            let Malformed { place, message } = check_yaml(source.text, is_ours).err()?;
            // Parsers differ on YAML's corners, so a stranger's file may well work where it is used.
            let is_error = matters && (source.origin != Origin::Foreign || !message.contains("indent"));
            let severity = if is_error { Severity::Error } else { Severity::Warning };
            let finding =
                Finding { severity, ..Finding::error("yaml", format!("Not valid YAML. {message}")) };
            Some(finding.in_file(source.path).at(place.line, place.column))
        }
        "toml" => {
            let cause = toml::de::DeTable::parse(source.text).err()?;
            let message = format!("Not valid TOML. {}", sentence(cause.message()));
            Some(source.finding(matters, "syntax", cause.span().map_or(0, |span| span.start), message))
        }
        // Many tools read JSON with comments, so only files that are known to be strict are checked.
        "json" if is_ours || matches!(source.path.file_name(), "package.json" | "composer.json") => {
            let cause = serde_json::from_str::<serde::de::IgnoredAny>(source.text).err()?;
            let before: usize = source.text.split_inclusive('\n').take(cause.line() - 1).map(str::len).sum();
            let is_editor_setting = source.path.as_str().starts_with('.');
            let message = format!("Not valid JSON: {cause}.");
            (!is_editor_setting).then(|| {
                source.finding(matters, "syntax", before + cause.column().saturating_sub(1), message)
            })
        }
        _ => None,
    }
}

/// Whether it has `{%`, or a `{{` that is not GitHub's `${{`.
pub(super) fn is_yaml_template(text: &str) -> bool {
    text.contains("{%") || text.match_indices("{{").any(|(at, _)| !text[..at].ends_with('$'))
}

/// An open list, or an open mapping with its keys so far and whether a key comes next.
type Open<'a> = Option<(HashSet<Cow<'a, str>>, bool)>;

pub(super) fn check_yaml(text: &str, unique_keys: bool) -> Result<(), Malformed> {
    let mut open: Vec<Open> = Vec::new();
    for parsed in Parser::new_from_str(text) {
        let (event, span) = parsed?;
        if let Some(Some((keys, is_key))) = open.last_mut().filter(|_| unique_keys && event.is_node()) {
            if let Event::Scalar { value, .. } = &event
                && *is_key
                && !keys.insert(value.clone())
            {
                let message = format!("{value:?} is given twice, and the first would be lost.");
                return Err(Malformed { place: Place::from(&span.start), message });
            }
            *is_key = !*is_key;
        }
        match event {
            Event::MappingStart { .. } => open.push(Some((HashSet::new(), true))),
            Event::SequenceStart { .. } => open.push(None),
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => drop(open.pop()),
            _ => {}
        }
    }
    Ok(())
}
