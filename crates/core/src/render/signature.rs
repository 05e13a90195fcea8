//! The parameters of a tool's Python function.

use itertools::Itertools as _;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::catalog::Python;
use crate::spec::json_schema;

#[derive(Serialize)]
pub struct Parameter {
    name: String,
    description: String,
    /// Its annotation.
    #[serde(rename = "type")]
    annotation: String,
    is_required: bool,
    default: Option<Value>,
}

/// Those of the spec's JSON Schema, the required ones first, or else those of the tool's manifest.
pub fn parameters(schema: Option<&Map<String, Value>>, python: &Python) -> Vec<Parameter> {
    let Some(schema) = schema else {
        let listed = python.parameters.iter().map(|parameter| Parameter {
            name: parameter.name.clone(),
            description: parameter.description.clone(),
            annotation: parameter.kind.annotation().into(),
            is_required: parameter.default.is_none(),
            default: parameter.default.clone(),
        });
        return listed.collect();
    };
    let root = Value::from(schema.clone());
    let required = root["required"].as_array().map_or(&[][..], Vec::as_slice);
    let place = |name: &str| required.iter().position(|other| other == name).unwrap_or(usize::MAX);
    let parameter = |(name, property): (&String, &Value)| {
        let (mut annotation, is_required) =
            (json_schema::annotation(&root, property), place(name) < usize::MAX);
        // Python shares a list or a mapping between calls, so only a plain value becomes a default.
        let is_plain = |value: &&Value| value.is_string() || value.is_number() || value.is_boolean();
        let default = property.get("default").filter(is_plain).filter(|_| !is_required).cloned();
        if !is_required
            && default.is_none()
            && !annotation.split(" | ").any(|name| name == "None" || name == "Any")
        {
            annotation += " | None";
        }
        let description = property["description"].as_str().unwrap_or_default().into();
        Parameter { name: name.clone(), description, annotation, is_required, default }
    };
    let properties = root["properties"].as_object().into_iter().flatten();
    properties.sorted_by_key(|(name, _)| place(name)).map(parameter).collect()
}
