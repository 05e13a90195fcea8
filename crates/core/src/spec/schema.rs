//! The published JSON Schema of a spec.

use serde_json::{Value, json};

use super::ProjectSpec;
use crate::catalog::Catalog;
use crate::limits;

/// The schema of a spec as people write it: the types' fields, of which few are required.
pub fn schema(catalog: &Catalog) -> Value {
    let mut schema = schemars::schema_for!(ProjectSpec).to_value();
    schema["additionalProperties"] = false.into();
    let types = schema["$defs"].as_object_mut().into_iter().flat_map(|types| types.values_mut());
    for object in types.filter(|definition| definition.get("properties").is_some()) {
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
    schema
}
