//! Checks the JSON Schemas in a spec. A validator ignores what it does not know, so a slip in one would
//! otherwise let every answer pass.

use serde_json::{Map, Value, json};

use super::fields::Field;
use super::report::Report;
use crate::spec::{json_schema, names};

const TYPES: &[&str] = &["object", "array", "string", "integer", "number", "boolean", "null"];

/// What a keyword's value is.
#[derive(Clone, Copy)]
enum Holds {
    Types,
    Schema,
    Schemas,
    NamedSchemas,
    Names,
    Values,
    Number,
    Count,
    Flag,
    Text,
    Reference,
    Anything,
}

/// The keywords of JSON Schema 2020-12 that describe data, and `definitions` from earlier drafts.
const KEYWORDS: [(Holds, &str); 12] = [
    (Holds::Types, "type"),
    (
        Holds::Schema,
        "items additionalProperties contains propertyNames not if then else unevaluatedItems unevaluatedProperties",
    ),
    (Holds::Schemas, "anyOf oneOf allOf prefixItems"),
    (Holds::NamedSchemas, "properties patternProperties dependentSchemas $defs definitions"),
    (Holds::Names, "required"),
    (Holds::Values, "enum examples"),
    (Holds::Number, "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf"),
    (
        Holds::Count,
        "minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains",
    ),
    (Holds::Flag, "uniqueItems deprecated readOnly writeOnly"),
    (Holds::Text, "title description pattern format $schema $id $comment contentEncoding contentMediaType"),
    (Holds::Reference, "$ref"),
    (Holds::Anything, "const default dependentRequired discriminator example"),
];

/// A schema, written as a mapping or as its JSON text.
pub(super) fn read(field: &Field) -> Option<Map<String, Value>> {
    let mut schema = match field.is_scalar() {
        true => from_text(field)?,
        false => field.values().into_iter().collect(),
    };
    if schema.is_empty() {
        return None;
    }
    let root = Value::from(schema.clone());
    Checker { report: field.report, root: &root }.keywords(&mut schema, &field.path);
    Some(schema)
}

fn from_text(field: &Field) -> Option<Map<String, Value>> {
    let text = field.prose()?;
    if !text.trim_start().starts_with('{') {
        let hint = "Write a mapping such as {type: object, properties: {...}}, or remove it.";
        field.report.warn(&field.path, "This is not a JSON Schema, and has no effect.", hint);
        return None;
    }
    let parsed = serde_json::from_str::<Value>(&text);
    let mut schema =
        parsed.map_err(|cause| field.refuse(format!("This is not JSON: {cause}."), "Correct it.")).ok()?;
    field.repair("Read as JSON.");
    schema.sort_all_objects();
    schema.as_object().cloned()
}

/// The schema of a tool's arguments, each of which becomes a parameter of a Python function.
pub(super) fn parameters(field: &Field) -> Option<Map<String, Value>> {
    let mut schema = read(field)?;
    if !schema.contains_key("type") && schema.contains_key("properties") {
        field.repair("type was not given; set to \"object\".");
        schema.insert("type".into(), "object".into());
        schema.sort_keys();
    }
    if schema.get("type") != Some(&json!("object")) {
        field.refuse(
            "A tool's arguments are an object.",
            "Write `type: object`, and list them under `properties`.",
        );
    }
    for name in schema.get("properties").and_then(Value::as_object).into_iter().flat_map(Map::keys) {
        let is_plain = name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_plain || names::is_keyword(name) || name == "self" {
            let other = names::identifier(if name == "self" { "own" } else { name }, "value");
            let message = format!("{name:?} cannot be the name of a Python parameter.");
            field.report.refuse(
                format!("{}.properties.{name}", field.path),
                message,
                format!("Call it {other}."),
            );
        }
    }
    Some(schema)
}

struct Checker<'a> {
    report: &'a Report<'a>,
    root: &'a Value,
}

impl Checker<'_> {
    fn schema(&self, schema: &mut Value, path: &str) {
        match schema {
            Value::Object(keywords) => self.keywords(keywords, path),
            Value::Bool(_) => {}
            Value::String(name) if TYPES.contains(&&**name) => {
                self.report.repair(path, "Read as its type.");
                *schema = json!({ "type": name });
            }
            _ => self.report.refuse(
                path,
                "This must be a JSON Schema.",
                "Write a mapping such as {type: string}.",
            ),
        }
    }

    fn keywords(&self, schema: &mut Map<String, Value>, path: &str) {
        let known =
            || KEYWORDS.iter().flat_map(|(holds, names)| names.split(' ').map(move |name| (name, *holds)));
        for (keyword, value) in schema.iter_mut().filter(|(keyword, _)| !keyword.starts_with("x-")) {
            let path = format!("{path}.{keyword}");
            if let Some((_, holds)) = known().find(|(name, _)| name == keyword) {
                self.value(holds, value, &path);
                continue;
            }
            let hint = match names::nearest(keyword, &known().map(|(name, _)| name).collect::<Vec<_>>()) {
                Some((name, 0.7..)) => format!("Did you mean {name}?"),
                _ => "An object's own fields go under `properties`.".into(),
            };
            self.report.refuse(path, "JSON Schema has no such keyword, so nothing would check it.", hint);
        }
        let Some(properties) = schema.get("properties").and_then(Value::as_object) else { return };
        let required = schema.get("required").and_then(Value::as_array).into_iter().flatten();
        for name in required.filter_map(Value::as_str).filter(|name| !properties.contains_key(*name)) {
            let hint = names::suggest(name, &properties.keys().map(String::as_str).collect::<Vec<_>>());
            self.report.refuse(format!("{path}.required"), format!("There is no property {name:?}."), hint);
        }
    }

    fn value(&self, holds: Holds, value: &mut Value, path: &str) {
        if let Some(meant) = retyped(holds, value) {
            self.report.repair(path, format!("Read as {meant}."));
            *value = meant;
        }
        let wanted = match (holds, &mut *value) {
            (Holds::Anything, _)
            | (Holds::Values, Value::Array(_))
            | (Holds::Number, Value::Number(_))
            | (Holds::Flag, Value::Bool(_))
            | (Holds::Text, Value::String(_)) => return,
            (Holds::Count, Value::Number(count)) if count.is_u64() => return,
            (Holds::Names, Value::Array(items)) if items.iter().all(Value::is_string) => return,
            (Holds::Types, types) => return self.types(types, path),
            (Holds::Reference, Value::String(to)) if json_schema::target(self.root, to).is_some() => return,
            (Holds::Schema, schema) => return self.schema(schema, path),
            (Holds::Schemas, Value::Array(schemas)) if !schemas.is_empty() => {
                let each = schemas.iter_mut().enumerate();
                return each.for_each(|(index, schema)| self.schema(schema, &format!("{path}[{index}]")));
            }
            (Holds::NamedSchemas, Value::Object(schemas)) => {
                return schemas
                    .iter_mut()
                    .for_each(|(name, schema)| self.schema(schema, &format!("{path}.{name}")));
            }
            (Holds::Schemas, _) => "a list of schemas",
            (Holds::NamedSchemas, _) => "a mapping from names to schemas",
            (Holds::Names, _) => "a list of names, beside the object's `properties`",
            (Holds::Values, _) => "a list",
            (Holds::Number, _) => "a number",
            (Holds::Count, _) => "a whole number, not below 0",
            (Holds::Flag, _) => "true or false",
            (Holds::Text, _) => "text",
            (Holds::Reference, _) => "a place in this schema, such as #/$defs/item",
        };
        self.report.refuse(path, "JSON Schema does not allow this value here.", format!("Write {wanted}."));
    }

    fn types(&self, types: &mut Value, path: &str) {
        let names =
            if let Value::Array(names) = types { &mut names[..] } else { std::slice::from_mut(types) };
        for name in names {
            // YAML reads an unquoted null as no value.
            let typed = name.as_str().map_or_else(|| name.to_string(), str::to_owned);
            match names::spelled(&typed, TYPES) {
                Some(known) if name == known => {}
                Some(known) => {
                    self.report.repair(path, format!("Read as {known:?}."));
                    *name = known.into();
                }
                None => self.report.refuse(
                    path,
                    format!("There is no type {typed:?}."),
                    names::suggest(&typed, TYPES),
                ),
            }
        }
    }
}

/// The value in the form that its keyword takes, if it was saved in another: `0.50` unquoted is read as text,
/// and PowerShell saves a list of one as its item and an empty mapping as a list.
fn retyped(holds: Holds, value: &Value) -> Option<Value> {
    match (holds, value) {
        (Holds::Number | Holds::Count, Value::String(text)) => {
            serde_json::from_str(text).ok().filter(Value::is_number)
        }
        (Holds::Names | Holds::Values, Value::String(_)) => Some(json!([value])),
        (Holds::Text, Value::Number(_) | Value::Bool(_)) => Some(value.to_string().into()),
        (Holds::NamedSchemas, Value::Array(items)) if items.is_empty() => Some(json!({})),
        _ => None,
    }
}
