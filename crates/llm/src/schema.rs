//! JSON schemas: cut down to what an API accepts, and checked against what a model sent.

use serde_json::{Map, Value, json};

/// Annotations and number formats, which no API needs and several refuse.
const NOISE: &[&str] = &["$schema", "$id", "$defs", "definitions", "title", "format", "default", "examples"];

/// The schema with references written out and only keywords that every API knows, less `refused`.
pub(crate) fn portable(schema: &Value, refused: &[&str]) -> Value {
    rewrite(schema, schema, refused, &mut Vec::new())
}

fn rewrite<'a>(node: &'a Value, root: &'a Value, refused: &[&str], open: &mut Vec<&'a str>) -> Value {
    let Some(fields) = node.as_object() else { return json!({}) };
    let mut out = Map::new();
    if let Some(reference) = node["$ref"].as_str().filter(|reference| !open.contains(reference)) {
        // A type that contains itself cannot be written out; the inner one accepts anything.
        open.push(reference);
        let target = root.pointer(reference.trim_start_matches('#')).unwrap_or(&Value::Null);
        if let Value::Object(target) = rewrite(target, root, refused, open) {
            out = target;
        }
        open.pop();
    }
    let mut inner = |node| rewrite(node, root, refused, open);
    for (keyword, value) in fields {
        let (keyword, value) = match (keyword.as_str(), value) {
            (keyword, _) if keyword == "$ref" || NOISE.contains(&keyword) || refused.contains(&keyword) => {
                continue;
            }
            ("const", value) => ("enum", json!([value])),
            ("oneOf" | "anyOf", Value::Array(options)) => ("anyOf", options.iter().map(&mut inner).collect()),
            ("properties", Value::Object(properties)) => {
                ("properties", properties.iter().map(|(name, node)| (name.clone(), inner(node))).collect())
            }
            (keyword @ ("items" | "additionalProperties"), Value::Object(_)) => (keyword, inner(value)),
            (keyword, value) => (keyword, value.clone()),
        };
        out.insert(keyword.into(), value);
    }
    if out.get("type").is_some_and(|kind| kind == "object") {
        out.entry("properties").or_insert(json!({}));
    }
    Value::Object(out)
}

fn children(node: &mut Value) -> Vec<&mut Value> {
    let fields = node.as_object_mut().into_iter().flatten();
    fields
        .flat_map(|(keyword, value)| match (keyword.as_str(), value) {
            ("properties", Value::Object(properties)) => properties.values_mut().collect(),
            ("anyOf", Value::Array(options)) => options.iter_mut().collect(),
            ("items", items) => vec![items],
            _ => Vec::new(),
        })
        .collect()
}

/// Forbids unlisted properties throughout a portable schema, as enforcing servers demand. Gives `None`
/// if the schema has a map or a value of any type, which they cannot enforce.
pub(crate) fn closed(mut schema: Value) -> Option<Value> {
    fn close(node: &mut Value) -> bool {
        if node.get("properties").is_some() || allows(node, "object") {
            if node.get("additionalProperties").is_some_and(|others| *others != false) {
                return false;
            }
            node["additionalProperties"] = false.into();
        }
        ["type", "anyOf", "enum"].iter().any(|keyword| node.get(keyword).is_some())
            && children(node).into_iter().all(close)
    }
    close(&mut schema).then_some(schema)
}

/// The schema for one of OpenAI's APIs, and whether strict mode, which knows no optional property, takes it.
pub(crate) fn for_openai(schema: &Value) -> (Value, bool) {
    fn all_required(node: &mut Value) -> bool {
        let properties = node.get("properties").and_then(Value::as_object).map_or(0, Map::len);
        properties == node.get("required").and_then(Value::as_array).map_or(0, Vec::len)
            && children(node).into_iter().all(all_required)
    }
    let mut schema = portable(schema, &["uniqueItems"]);
    let eligible = schema["type"] == "object" && all_required(&mut schema);
    closed(schema.clone()).filter(|_| eligible).map_or((schema, false), |strict| (strict, true))
}

pub(crate) fn allows(schema: &Value, kind: &str) -> bool {
    schema["type"] == kind || schema["type"].as_array().is_some_and(|kinds| kinds.iter().any(|k| k == kind))
}

/// Checks a value against a portable schema, decoding any part that arrived as a string of JSON where
/// the schema wants something else. The error names the place, for the model to correct.
pub(crate) fn conform(value: &mut Value, schema: &Value, place: &str) -> Result<(), String> {
    if let Some(options) = schema["anyOf"].as_array() {
        let attempts = options.iter().map(|option| {
            let mut copy = value.clone();
            conform(&mut copy, option, place).map(|()| copy)
        });
        let (fits, faults): (Vec<_>, Vec<_>) = attempts.partition(Result::is_ok);
        // An option that takes the value as it is beats one that has to decode it.
        if !fits.iter().flatten().any(|fit| fit == value)
            && let Some(first) = fits.into_iter().chain(faults).next()
        {
            *value = first?;
        }
    }
    if schema.get("type").is_some() && !has_type(value, schema) {
        let decoded = value.as_str().and_then(|text| crate::reply::json::parse(text).ok());
        let wrong = || format!("{place} must be of type {}", schema["type"]);
        *value = decoded.filter(|decoded| has_type(decoded, schema)).ok_or_else(wrong)?;
    }
    if schema["enum"].as_array().is_some_and(|choices| !choices.contains(value)) {
        return Err(format!("{place} must be one of {}", schema["enum"]));
    }
    match value {
        Value::Array(items) => (items.iter_mut().enumerate())
            .try_for_each(|(index, item)| conform(item, &schema["items"], &format!("{place}[{index}]"))),
        Value::Object(fields) => {
            for name in schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str) {
                // Strict schemas spell "optional" as "required, may be null"; models leave those out.
                if !fields.contains_key(name)
                    && conform(&mut Value::Null, &schema["properties"][name], "").is_err()
                {
                    return Err(format!("{place}.{name} is missing"));
                }
            }
            let required =
                |name: &str| schema["required"].as_array().is_some_and(|all| all.contains(&json!(name)));
            let unfit = |name: &str| conform(&mut Value::Null, &schema["properties"][name], "").is_err();
            // And the other way round: they write null for an optional property that may not be null.
            fields.retain(|name, field| !field.is_null() || required(name) || !unfit(name));
            (fields.iter_mut()).try_for_each(|(name, field)| {
                conform(field, &schema["properties"][name], &format!("{place}.{name}"))
            })
        }
        _ => Ok(()),
    }
}

fn has_type(value: &Value, schema: &Value) -> bool {
    match value {
        Value::Null => allows(schema, "null"),
        Value::Bool(_) => allows(schema, "boolean"),
        Value::Number(number) => allows(schema, "number") || (!number.is_f64() && allows(schema, "integer")),
        Value::String(_) => allows(schema, "string"),
        Value::Array(_) => allows(schema, "array"),
        Value::Object(_) => allows(schema, "object"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_are_written_out_and_properties_named_like_keywords_stay() {
        let schema = json!({
            "$schema": "x", "title": "Plan", "type": "object",
            "properties": { "title": { "$ref": "#/$defs/Kind", "description": "d" }, "format": { "$ref": "#/$defs/Tree" } },
            "$defs": {
                "Kind": { "oneOf": [{ "const": "a" }, { "type": "integer", "format": "uint", "minimum": 0 }] },
                "Tree": { "type": "array", "items": { "$ref": "#/$defs/Tree" } },
            },
        });
        let expected = json!({ "type": "object", "properties": {
            "title": { "anyOf": [{ "enum": ["a"] }, { "type": "integer" }], "description": "d" },
            "format": { "type": "array", "items": {} },
        }});
        assert_eq!(portable(&schema, &["minimum"]), expected);
    }

    #[test]
    fn strict_mode_is_claimed_only_where_it_is_accepted() {
        let object = |required: Value, a: Value| json!({ "type": "object", "properties": { "a": a }, "required": required });
        let text = json!({ "type": "string" });
        let (schema, strict) = for_openai(&object(json!(["a"]), text.clone()));
        assert!(strict && schema["additionalProperties"] == false);
        let map = json!({ "type": "object", "additionalProperties": text });
        for inner in [object(json!([]), text), map, json!(true)] {
            assert!(!for_openai(&object(json!(["a"]), inner)).1);
        }
    }

    #[test]
    fn absent_and_null_stand_for_each_other() {
        let schema = json!({ "type": "object", "required": ["a", "b"], "properties": {
            "a": { "type": ["string", "null"] }, "b": { "type": "integer" }, "c": { "type": "integer" },
        }});
        let mut value = json!({ "b": 1, "c": null });
        assert_eq!((conform(&mut value, &schema, "x"), value), (Ok(()), json!({ "b": 1 })));
        assert_eq!(conform(&mut json!({}), &schema, "x").unwrap_err(), "x.b is missing");
        assert_eq!(
            conform(&mut json!({ "b": 1.5 }), &schema, "x").unwrap_err(),
            r#"x.b must be of type "integer""#
        );
    }
}
