//! What the rest of the spec needs to know about the JSON Schema of an answer or of a tool's arguments.

use itertools::Itertools as _;
use serde_json::{Map, Value, json};

/// How far references and nested objects are followed. A schema may refer to itself.
const MAX_DEPTH: usize = 5;

/// The property that holds a typed answer's choice, unless the schema has one of its own.
const CHOICE: &str = "choice";

/// What a `$ref` points at, if that is a part of `root`.
pub(crate) fn target<'a>(root: &'a Value, reference: &str) -> Option<&'a Value> {
    root.pointer(reference.strip_prefix('#')?)
}

fn resolved<'a>(root: &'a Value, schema: &'a Value) -> &'a Value {
    let chain = std::iter::successors(Some(schema), |schema| target(root, schema["$ref"].as_str()?));
    chain.take(MAX_DEPTH).last().unwrap_or(schema)
}

/// The schemas of which a value fits one: the schema itself, or its `anyOf` or `oneOf`.
fn alternatives<'a>(root: &'a Value, schema: &'a Value) -> Vec<&'a Value> {
    let schema = resolved(root, schema);
    let listed =
        schema["anyOf"].as_array().or(schema["oneOf"].as_array()).filter(|_| schema["type"].is_null());
    listed.map_or(vec![schema], |schemas| schemas.iter().map(|schema| resolved(root, schema)).collect())
}

fn types(schema: &Value) -> impl Iterator<Item = &str> {
    let listed = schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice);
    listed.iter().filter_map(Value::as_str)
}

/// A task that runs for each item answers with a list of what `output` describes.
pub(crate) fn of_answer(output: &Map<String, Value>, is_repeated: bool) -> Value {
    if is_repeated { json!({ "type": "array" }) } else { output.clone().into() }
}

/// The paths of the lists in a value, with dots between the properties. The value itself is the empty path.
pub(crate) fn lists(root: &Value) -> Vec<String> {
    let (mut found, mut level) = (Vec::new(), vec![(Vec::<&str>::new(), root)]);
    for _ in 0..MAX_DEPTH {
        for (path, schema) in std::mem::take(&mut level) {
            for schema in alternatives(root, schema) {
                found.extend(types(schema).contains(&"array").then(|| path.join(".")));
                let properties = schema["properties"].as_object().into_iter().flatten();
                let nameable = properties.filter(|(name, _)| !name.contains('.') && !name.is_empty());
                level.extend(nameable.map(|(name, inner)| ([&path[..], &[&**name]].concat(), inner)));
            }
        }
        // A schema that refers to itself in many places would otherwise grow without bound.
        level.truncate(1_000);
    }
    found.into_iter().unique().collect()
}

/// The schema of a typed answer that makes a choice, and the property that holds it. That is the property whose
/// `enum` is the choices, or else a new one.
pub(crate) fn with_choice(output: &Map<String, Value>, choices: &[String]) -> Option<(Value, String)> {
    let mut schema = Value::from(output.clone());
    let is_choice = |property: &Value| {
        let values = resolved(&schema, property)["enum"].as_array();
        values.is_some_and(|values| {
            values.len() == choices.len() && choices.iter().all(|c| values.contains(&json!(c)))
        })
    };
    let properties = schema["properties"].as_object().into_iter().flatten();
    let own = properties.filter(|(_, property)| is_choice(property)).map(|(name, _)| name.clone());
    let name = match own.collect_vec() {
        _ if schema["type"] != "object" => return None,
        names if names.len() == 1 => names.concat(),
        _ if schema["properties"][CHOICE].is_null() || is_choice(&schema["properties"][CHOICE]) => {
            CHOICE.into()
        }
        _ => return None,
    };
    if schema["properties"][&name].is_null() {
        schema["properties"][&name] = json!({ "type": "string", "enum": choices });
    }
    let required = schema["required"].as_array().into_iter().flatten().cloned();
    schema["required"] = required.chain([json!(name)]).unique().collect();
    Some((schema, name))
}

/// The Python annotation of a value that fits `schema`, which is a part of `root`.
pub(crate) fn annotation(root: &Value, schema: &Value) -> String {
    annotation_within(root, schema, MAX_DEPTH)
}

fn annotation_within(root: &Value, schema: &Value, depth: usize) -> String {
    let of_type = |schema: &Value, name: &str| match name {
        "string" => "str".into(),
        "integer" => "int".into(),
        "number" => "float".into(),
        "boolean" => "bool".into(),
        "null" => "None".into(),
        "array" if depth > 0 => format!("list[{}]", annotation_within(root, &schema["items"], depth - 1)),
        "array" => "list[Any]".into(),
        _ => "dict[str, Any]".to_owned(),
    };
    let mut names = Vec::new();
    for schema in alternatives(root, schema) {
        if types(schema).next().is_none() {
            return "Any".into();
        }
        names.extend(types(schema).map(|name| of_type(schema, name)));
    }
    names.into_iter().unique().join(" | ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_found_through_objects_and_references() {
        let schema = json!({
            "type": "object",
            "properties": {
                "plan": { "$ref": "#/$defs/plan" }, "title": { "type": "string" }, "tags": { "type": ["array", "null"] },
            },
            "$defs": { "plan": { "properties": { "steps": { "anyOf": [{ "type": "array" }, { "type": "null" }] } } } },
        });
        assert_eq!(lists(&schema), ["tags", "plan.steps"]);
        assert_eq!(lists(&json!({ "type": "array" })), [""]);
        assert_eq!(lists(&json!({ "$ref": "#" })), [""; 0]);
    }

    #[test]
    fn a_choice_takes_its_own_property_or_a_new_one() {
        let choices = ["yes".to_owned(), "no".to_owned()];
        let with = |schema: Value| with_choice(schema.as_object().unwrap(), &choices);
        let (schema, name) =
            with(json!({ "type": "object", "properties": { "pay": { "enum": ["no", "yes"] } } })).unwrap();
        assert_eq!((&*name, &schema["required"]), ("pay", &json!(["pay"])));
        let (schema, name) = with(json!({ "type": "object" })).unwrap();
        assert_eq!(schema["properties"][name]["enum"], json!(choices));
        assert_eq!(with(json!({ "type": "array" })), None);
        assert_eq!(
            with(json!({ "type": "object", "properties": { "choice": { "type": "integer" } } })),
            None
        );
    }

    #[test]
    fn each_type_has_an_annotation() {
        for (schema, expected) in [
            (json!({ "type": ["integer", "null"] }), "int | None"),
            (json!({ "type": "array", "items": { "type": "object" } }), "list[dict[str, Any]]"),
            (json!({ "anyOf": [{ "type": "string" }, { "type": "array" }] }), "str | list[Any]"),
            (json!({ "enum": [1, "a"] }), "Any"),
        ] {
            assert_eq!(annotation(&schema, &schema), expected);
        }
    }
}
