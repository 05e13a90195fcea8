//! Between a spec and the form in which a model writes one. A portable schema has no free-form mappings,
//! so a tool's inputs travel as a list of names and values, and a JSON Schema as its text.

use serde_json::{Map, Value, json};

use crate::catalog::{Catalog, InputKind};
use crate::spec::Spec;

/// Fields that only a person writes.
pub(super) const NEVER_ASKED: [&str; 2] = ["version", "metadata"];

/// A spec in the reply's form, without the fields that the reply does not have.
pub(super) fn as_asked(spec: &Spec) -> Value {
    let mut value = spec.to_value();
    if let Some(fields) = value.as_object_mut() {
        fields.retain(|key, _| !NEVER_ASKED.contains(&&**key));
    }
    for (tool, written) in spec.tools.iter().zip(items(&mut value, "tools")) {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let pairs = tool.inputs.iter().map(|(name, value)| json!({ "name": name, "value": text(value) }));
        written.insert("inputs".into(), pairs.collect());
        written.insert("parameters".into(), as_text(&tool.parameters));
    }
    for (task, written) in spec.tasks.iter().zip(items(&mut value, "tasks")) {
        written.insert("output".into(), as_text(&task.output));
    }
    value
}

fn as_text(schema: &Option<Map<String, Value>>) -> Value {
    schema.as_ref().map(|schema| json!(schema).to_string()).into()
}

/// A refinement's reply, in which each agent, task and tool keeps the fields that the reply does not mention.
pub(super) fn with_unwritten(reply: &Map<String, Value>, earlier: &Spec) -> Value {
    let (mut reply, mut earlier) = (Value::from(reply.clone()), earlier.to_value());
    if reply["tools"].is_null() {
        reply["tools"] = earlier["tools"].clone();
    }
    for list in ["agents", "tasks", "tools"] {
        for kept in items(&mut earlier, list) {
            let is_same = |item: &&mut Map<String, Value>| {
                item.get("id") == kept.get("id")
                    && item.get("template").is_none_or(|it| Some(it) == kept.get("template"))
            };
            for item in items(&mut reply, list).filter(is_same) {
                kept.iter().for_each(|(key, value)| _ = item.entry(key).or_insert(value.clone()));
            }
        }
    }
    reply
}

/// A reply as a spec. One that is a spec already is left as it is.
pub(super) fn as_spec(mut reply: Value, catalog: &Catalog) -> Value {
    // Models wrap their answer: [spec], {"spec": ...}.
    let only = match &mut reply {
        Value::Array(items) if items.len() == 1 => items.first_mut(),
        Value::Object(fields) if fields.len() == 1 => fields.values_mut().next(),
        _ => None,
    };
    if let Some(inner) = only.filter(|inner| inner.get("tasks").is_some()) {
        reply = inner.take();
    }
    for tool in items(&mut reply, "tools") {
        let template = tool.get("template").and_then(Value::as_str).and_then(|id| catalog.tool(id));
        let pair = |pair: &Value| {
            // A text that looks like a list stays a text.
            let mut inputs = template.into_iter().flat_map(|template| &template.inputs);
            let is_text = inputs.any(|input| pair["name"] == input.name && input.kind == InputKind::Text);
            let list = pair["value"]
                .as_str()
                .filter(|_| !is_text)
                .and_then(|text| serde_json::from_str(text).ok())
                .filter(Value::is_array);
            Some((pair["name"].as_str()?.to_owned(), list.unwrap_or_else(|| pair["value"].clone())))
        };
        let pairs = tool.get("inputs").and_then(Value::as_array);
        if let Some(inputs) = pairs.and_then(|pairs| pairs.iter().map(pair).collect::<Option<Map<_, _>>>()) {
            tool.insert("inputs".into(), inputs.into());
        }
    }
    // A model that must write every field says "none" with empty text.
    for task in items(&mut reply, "tasks") {
        for (field, subject) in
            [("when", "task"), ("repeat", "from"), ("for_each", "task"), ("guardrail", "rule")]
        {
            if task.get(field).is_some_and(|value| value == "" || value[subject] == "") {
                task.insert(field.into(), Value::Null);
            }
        }
    }
    if let Some(unmet) = reply.get_mut("unmet").and_then(Value::as_array_mut) {
        let says_nothing =
            |line: &str| ["none", "n/a", "nothing"].contains(&&*line.trim_end_matches('.').to_lowercase());
        unmet.retain(|line| !line.as_str().is_some_and(says_nothing));
    }
    reply
}

fn items<'a>(value: &'a mut Value, list: &str) -> impl Iterator<Item = &'a mut Map<String, Value>> + use<'a> {
    value.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
}
