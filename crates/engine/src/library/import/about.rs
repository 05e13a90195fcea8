//! What an imported project's files say about it.

use serde_json::json;
use tenon_core::catalog::Catalog;
use tenon_core::language::Languages;
use tenon_core::verdict::RenderRecord;
use tenon_core::{Templates, render, validate};

use crate::library::{About, NewVersion, Origin, Plan};
use crate::{Files, Kind};

const DESCRIPTION_LENGTH: usize = 300;

/// The project and its first version. `name` is that of the folder or archive.
pub(in crate::library) fn describe(name: &str, files: Files, templates: &Templates) -> (About, NewVersion) {
    let copies = files.with_copies();
    let mut about = About {
        name: name.into(),
        description: introduction(&copies),
        kind: Kind::Code,
        language: None,
        framework: None,
    };
    let mut first = NewVersion::new(Origin::Imported, files);
    if !validate::is_agent_project(&copies) {
        about.language = Languages::load(templates).recognise(&copies).map(|pack| pack.id.clone());
        return (about, first);
    }
    (about.kind, about.language) = (Kind::Agents, Some("python".into()));
    let catalog = Catalog::load(templates);
    // A spec with faults is imported all the same, so that it can be mended here.
    let spec = validate::spec_of(&copies, &catalog).and_then(Result::ok).map(|normalised| normalised.spec);
    first.plan = spec.as_ref().map(|spec| json!(Plan::of(spec)));
    first.rendered = match RenderRecord::read(&copies) {
        Some(record) => Some(record.original(&copies, &catalog)),
        None => spec.and_then(|spec| render::project(&spec, &catalog).ok()),
    };
    (about, first)
}

/// The README's first paragraph of prose.
fn introduction(files: &Files) -> String {
    let is_readme = |path: &str| !path.contains('/') && path.to_lowercase().starts_with("readme");
    let readme = files.iter().find(|(path, _)| is_readme(path.as_str()));
    let text = readme.and_then(|(_, file)| tenon_core::text::decode("", &file.bytes).ok());
    let text = text.unwrap_or_default().replace("\r\n", "\n");
    let lines: Vec<_> = text.split(['\n', '\r']).take(100).map(str::trim).collect();
    let is_prose = |lines: &&[&str]| {
        let is_underlined = lines.iter().any(|line| line.starts_with("===") || line.starts_with("---"));
        lines.first().is_some_and(|line| line.starts_with(char::is_alphanumeric)) && !is_underlined
    };
    let paragraph =
        lines.split(|line| line.is_empty() || line.starts_with('#')).find(is_prose).unwrap_or_default();
    paragraph.join(" ").chars().take(DESCRIPTION_LENGTH).collect()
}
