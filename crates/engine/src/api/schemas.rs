//! Every operation's request and reply as JSON Schema, for an adapter that publishes a description of itself.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value};

use super::table::OPERATIONS;
use crate::Error;
use crate::events::{Event, Notice};

/// Where every `$ref` points, as OpenAPI has it.
const COMPONENTS: &str = "/components/schemas/";

pub struct Schemas {
    pub operations: Vec<OperationSchemas>,
    /// The named types, which include `Error`, `Event` and `Notice`.
    pub types: Map<String, Value>,
}

pub struct OperationSchemas {
    pub name: &'static str,
    pub request: Value,
    pub reply: Value,
}

/// A type has two schemas, because a field that a request may leave out is always there in a reply.
pub(crate) struct Generators {
    requests: SchemaGenerator,
    replies: SchemaGenerator,
}

impl Generators {
    pub fn pair<Request: JsonSchema, Reply: JsonSchema>(&mut self) -> [Value; 2] {
        [self.requests.subschema_for::<Request>().into(), self.replies.subschema_for::<Reply>().into()]
    }
}

impl Schemas {
    pub fn generate() -> Self {
        let settings = SchemaSettings::draft2020_12().with(|it| it.definitions_path = COMPONENTS.into());
        let mut generators = Generators {
            requests: settings.clone().for_deserialize().into_generator(),
            replies: settings.for_serialize().into_generator(),
        };
        generators.pair::<(), (Error, Event, Notice)>();
        let pairs: Vec<_> = OPERATIONS.iter().map(|it| (it.name, (it.schemas)(&mut generators))).collect();
        let mut types = generators.replies.take_definitions(true);
        let replied: Vec<String> = types.keys().cloned().collect();
        let rename = |name: &str| {
            let suffix = if replied.iter().any(|other| other == name) { "Input" } else { "" };
            format!("{name}{suffix}")
        };
        for (name, mut schema) in generators.requests.take_definitions(true) {
            redirect(&mut schema, &rename);
            types.insert(rename(&name), schema);
        }
        types.sort_keys();
        let operations = pairs.into_iter().map(|(name, [mut request, reply])| {
            redirect(&mut request, &rename);
            OperationSchemas { name, request, reply }
        });
        Self { operations: operations.collect(), types }
    }

    pub fn operation(&self, name: &str) -> Option<&OperationSchemas> {
        self.operations.iter().find(|operation| operation.name == name)
    }

    /// The named type that `schema` refers to, or else `schema` itself.
    pub fn resolve<'a>(&'a self, schema: &'a Value) -> &'a Value {
        schema["$ref"].as_str().and_then(|target| self.types.get(name_in(target))).unwrap_or(schema)
    }
}

fn name_in(reference: &str) -> &str {
    reference.rsplit('/').next().unwrap_or(reference)
}

fn redirect(schema: &mut Value, rename: &impl Fn(&str) -> String) {
    if let Some(Value::String(target)) = schema.get_mut("$ref") {
        *target = format!("#{COMPONENTS}{}", rename(name_in(target)));
    }
    match schema {
        Value::Object(fields) => fields.values_mut().for_each(|field| redirect(field, rename)),
        Value::Array(items) => items.iter_mut().for_each(|item| redirect(item, rename)),
        _ => {}
    }
}
