//! The parts of an agent project's `pyproject.toml` that both the templates and the user have a say in.

use itertools::Itertools as _;
use toml_edit::{Array, DocumentMut, Value};

pub(super) const MANIFEST: &str = "pyproject.toml";

/// `own` with pytest's settings as they were rendered, if they are not.
pub(super) fn with_rendered_settings(own: &str, rendered: &str) -> Option<String> {
    let settings = |text: &str| text.parse::<toml::Table>().ok()?.get("tool")?.get("pytest").cloned();
    if settings(own) == settings(rendered) {
        return None;
    }
    let (mut own, rendered) = (own.parse::<DocumentMut>().ok()?, rendered.parse::<DocumentMut>().ok()?);
    let tools = own.entry("tool").or_insert_with(toml_edit::table).as_table_like_mut()?;
    tools.insert("pytest", rendered.get("tool")?.get("pytest")?.clone());
    Some(own.to_string())
}

/// The base, your side and the fresh one, each with the dependencies that both sides' changes leave. Two that are
/// added side by side would conflict as lines. `None` unless both sides changed the list, and not the same entry.
pub(super) fn with_merged_dependencies(texts: [&str; 3]) -> Option<[String; 3]> {
    let [base, yours, fresh] = texts.map(|text| text.parse::<DocumentMut>().ok());
    let mut sides = [base?, yours?, fresh?];
    let [base, yours, fresh] =
        sides.each_ref().map(|side| side.get("project")?.get("dependencies")?.as_array());
    let (base, yours, fresh) = (base?, yours?, fresh?);
    let has = |list: &Array, entry: &Value| list.iter().any(|other| other.as_str() == entry.as_str());
    let is_changed = |list: &Array| !list.iter().map(Value::as_str).eq(base.iter().map(Value::as_str));
    if !is_changed(yours) || !is_changed(fresh) || base.iter().any(|it| !has(yours, it) && !has(fresh, it)) {
        return None;
    }
    let mut merged = yours.clone();
    merged.retain(|entry| has(fresh, entry) || !has(base, entry));
    for entry in fresh.iter().filter(|entry| !has(base, entry) && !has(yours, entry)) {
        let place = merged.iter().take_while(|other| other.as_str() < entry.as_str()).count();
        merged.insert_formatted(place, entry.clone());
    }
    for side in &mut sides {
        side["project"]["dependencies"] = toml_edit::value(merged.clone());
    }
    sides.iter().map(ToString::to_string).collect_array()
}
