//! The published JSON Schema of a spec.

use serde_json::{Value, json};

use super::{ProjectSpec, RuntimeSpec};
use crate::catalog::Catalog;
use crate::limits;

/// The schema of a spec as people write it: the types' fields, of which few are required.
pub fn schema(catalog: &Catalog) -> Value {
    let mut schema = schemars::schema_for!(ProjectSpec).to_value();
    let required: [(&str, &[&str]); 9] = [
        ("", &["name", "framework", "agents", "tasks"]),
        ("/$defs/LlmSpec", &[]),
        ("/$defs/InputSpec", &["name"]),
        ("/$defs/AgentSpec", &[]),
        ("/$defs/TaskSpec", &["description"]),
        ("/$defs/When", &["task", "is"]),
        ("/$defs/Repeat", &["from", "until"]),
        ("/$defs/ToolSpec", &["template"]),
        ("/$defs/RuntimeSpec", &[]),
    ];
    for (pointer, fields) in required {
        let object = schema.pointer_mut(pointer).expect("each of the spec's types has a definition");
        object["required"] = json!(fields);
        object["additionalProperties"] = false.into();
    }
    schema["title"] = "Tenon spec".into();
    let fields = &mut schema["properties"];
    fields["$schema"] = json!({ "description": "For editors. Tenon ignores it.", "type": "string" });
    for (list, limit) in [("agents", limits::AGENTS), ("tasks", limits::TASKS)] {
        fields[list]["minItems"] = 1.into();
        fields[list]["maxItems"] = limit.max.into();
    }
    // Examples, not an enumeration: a user's own folders add to these.
    fields["framework"]["examples"] = catalog.frameworks.iter().map(|item| item.id.as_str()).collect();
    let types = &mut schema["$defs"];
    types["ToolSpec"]["properties"]["template"]["examples"] =
        catalog.tools.iter().map(|item| item.id.as_str()).collect();
    types["LlmSpec"]["properties"]["provider"]["examples"] =
        catalog.providers.iter().map(|item| item.id.as_str()).collect();
    for (field, default) in json!(RuntimeSpec::default()).as_object().into_iter().flatten() {
        types["RuntimeSpec"]["properties"][field]["default"] = default.clone();
    }
    schema
}
