//! Tools: their templates, their inputs, and those that the user still has to write.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Map, Value};

use super::fields::Field;
use super::ids::Ids;
use super::schemas;
use super::settings::refuse_if_broken;
use crate::Finding;
use crate::catalog::{Catalog, Tool};
use crate::spec::{ToolSpec, names};

const STUB_NOTE: [&str; 2] = ["The tool ", " is a stub: write its function."];

pub(super) struct Tools<'a> {
    catalog: &'a Catalog,
    templates: Vec<&'a str>,
    ids: Ids,
    specs: Vec<ToolSpec>,
}

impl<'a> Tools<'a> {
    pub fn read(list: &Field, catalog: &'a Catalog) -> Self {
        let templates: Vec<_> = catalog.tools.iter().map(|tool| tool.id.as_str()).collect();
        let records = list.records::<ToolSpec>(Some("template"));
        let written: Vec<_> = records.iter().map(|record| record.get("template").prose()).collect();
        let fallback = |index: usize| written[index].clone().unwrap_or_default();
        let ids = Ids::assign("tool", &records, "id", fallback, &HashSet::new());
        let mut specs = Vec::new();
        for (index, record) in records.iter().enumerate() {
            let (field, id) = (record.get("template"), ids.all[index].clone());
            let template = match (&written[index], names::spelled(&id, &templates)) {
                (Some(typed), _) if refuse_if_broken(&field, "tools", typed, catalog) => None,
                (Some(_), _) => field.one_of("tool", &templates),
                (None, Some(namesake)) => Some(field.defaulted(namesake)),
                (None, None) => {
                    field.refuse("This is required.", names::suggest(&id, &templates));
                    None
                }
            };
            let inputs = record.get("inputs");
            specs.extend(template.and_then(|template| catalog.tool(template)).map(|tool| ToolSpec {
                id,
                template: tool.id.clone(),
                inputs: resolve_inputs(&inputs, inputs.values(), tool),
                approval: record.get("approval").flag(),
                parameters: parameters(&record.get("parameters"), tool),
            }));
        }
        Self { catalog, templates, ids, specs }
    }

    /// The id of the tool that an agent names. A template that is named but not declared gets declared.
    pub fn resolve(&mut self, field: &Field) -> Option<String> {
        let typed = field.required("Name one of the spec's tools.")?;
        if self.ids.find(&typed).is_some() {
            return self.ids.resolve_id(field);
        }
        let Some(tool) = names::spelled(&typed, &self.templates).and_then(|name| self.catalog.tool(name))
        else {
            let known = self.ids.written.iter().map(String::as_str);
            let undeclared = self.templates.iter().copied().filter(|name| self.ids.find(name).is_none());
            field.unknown("tool", &typed, &known.chain(undeclared).collect::<Vec<_>>());
            return None;
        };
        let declared: Vec<_> = self.specs.iter().filter(|spec| spec.template == tool.id).collect();
        match declared[..] {
            [] => {
                let id = names::identifier(&tool.id, "tool");
                let id = names::numbered(&id, &mut 0, |id| self.ids.all.iter().any(|other| other == id));
                field.repair(format!("Added {id:?} to the spec's tools, with its default inputs."));
                let inputs = resolve_inputs(field, BTreeMap::new(), tool);
                self.specs.push(ToolSpec {
                    id: id.clone(),
                    template: tool.id.clone(),
                    inputs,
                    ..ToolSpec::default()
                });
                self.ids.push(typed, id.clone());
                Some(id)
            }
            [only] => Some(field.changed(&typed, only.id.clone())),
            _ => {
                let ids: Vec<_> = declared.iter().map(|spec| spec.id.as_str()).collect();
                field.unknown("tool", &typed, &ids);
                None
            }
        }
    }

    pub fn finish(self) -> Vec<ToolSpec> {
        self.specs
    }
}

/// Only a tool that is still to be written can take other arguments than its template's.
fn parameters(field: &Field, tool: &Tool) -> Option<Map<String, Value>> {
    if tool.unmet {
        return schemas::parameters(field);
    }
    if !field.is_empty() {
        let message = format!("{} has arguments of its own, so these have no effect.", tool.id);
        field.report.warn(&field.path, message, "Remove them, or use the template custom.");
    }
    None
}

fn resolve_inputs(field: &Field, written: BTreeMap<String, Value>, tool: &Tool) -> BTreeMap<String, Value> {
    let known: Vec<_> = tool.inputs.iter().map(|input| input.name.as_str()).collect();
    let mut given = BTreeMap::new();
    for (key, value) in &written {
        let name = names::spelled(key, &known).filter(|name| !written.contains_key(*name)).unwrap_or(key);
        given.insert(field.changed(key, name).to_owned(), value.clone());
    }
    let (inputs, findings) = tool.resolve(&given);
    for finding in findings {
        let path = format!("{}.{}", field.path, finding.field.as_deref().unwrap_or_default());
        field.report.add(Finding { field: Some(path.trim_end_matches('.').into()), ..finding });
    }
    let is_something = |value: &Value| !matches!(value.to_string().as_str(), "null" | "\"\"" | "[]");
    for (name, value) in
        inputs.iter().filter(|(name, value)| !given.contains_key(*name) && is_something(value))
    {
        field.repair(format!("{name} was not given; set to {value}."));
    }
    inputs
}

/// The written `unmet`, then one line for each tool that is only a stub.
pub(super) fn unmet(list: &Field, tools: &[ToolSpec], catalog: &Catalog) -> Vec<String> {
    let mut unmet = list.distinct(Field::prose);
    unmet.retain(|line| !is_stub_note(line));
    let stubs =
        tools.iter().filter(|tool| catalog.tool(&tool.template).is_some_and(|template| template.unmet));
    unmet.extend(stubs.map(|tool| stub_note(&tool.id)));
    unmet
}

/// The line of `unmet` which says that the tool `id` is a stub.
pub(crate) fn stub_note(id: &str) -> String {
    STUB_NOTE.join(id)
}

/// Whether a line of `unmet` is one that the normaliser adds for a stub.
pub(crate) fn is_stub_note(line: &str) -> bool {
    line.starts_with(STUB_NOTE[0]) && line.ends_with(STUB_NOTE[1])
}
