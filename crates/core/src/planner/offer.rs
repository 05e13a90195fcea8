//! What a model may put in its plan, and the schema of its reply, which is derived from the spec's types.

use serde_json::{Map, Value, json};

use super::reply::NEVER_ASKED;
use crate::catalog::{Catalog, Feature, Framework, Tool};
use crate::spec::{ProjectSpec, Spec, json_schema};

/// A new project gets these from the prompt's keywords and the options.
const SET_UP_APART: [&str; 10] = [
    "template_tier",
    "framework",
    "artifact_mode",
    "llm",
    "inputs",
    "agents.llm_override",
    "runtime.serve_api",
    "runtime.mcp_wrapper",
    "runtime.mcp_port",
    "runtime.healthcheck_path",
];

pub(super) struct Offer<'a> {
    pub catalog: &'a Catalog,
    pub framework: Option<&'a Framework>,
    pub tools: Vec<&'a Tool>,
    pub features: Vec<Feature>,
    /// A refinement may change the framework, the model and the runtime too.
    pub is_refining: bool,
}

impl<'a> Offer<'a> {
    pub fn new(draft: &Spec, catalog: &'a Catalog, chosen: Option<&[String]>, is_refining: bool) -> Self {
        let (framework, mode) = (catalog.framework(&draft.framework), draft.artifact_mode);
        let is_offered = |tool: &&Tool| {
            framework.is_some_and(|framework| framework.has_tool(mode, &tool.id))
                && chosen.is_none_or(|chosen| chosen.contains(&tool.id))
        };
        let has =
            |&feature: &Feature| is_refining || framework.is_some_and(|it| it.has_feature(mode, feature));
        Self {
            catalog,
            framework,
            tools: catalog.tools.iter().filter(is_offered).collect(),
            features: Feature::ALL.into_iter().filter(has).collect(),
            is_refining,
        }
    }

    pub fn schema(&self) -> Value {
        let root = schemars::schema_for!(ProjectSpec).to_value();
        let mut fields = self.properties(&root, &root, "");
        // A model writes the fields in order: tools, then the agents that have them, then their tasks.
        if let Some((tools, agents)) =
            fields.shift_remove("tools").zip(fields.keys().position(|key| key == "agents"))
        {
            fields.shift_insert(agents, "tools".into(), tools);
        }
        let by = json!({ "type": "array", "items": { "type": "string" } });
        let claim =
            object(Map::from_iter([("part".into(), json!({ "type": "integer" })), ("by".into(), by)]));
        fields.insert("coverage".into(), json!({ "type": "array", "items": claim }));
        object(fields)
    }

    /// Whether the model is asked for the field at `path`, such as `tasks.when`.
    fn has_field(&self, path: &str) -> bool {
        let name =
            if path == "tools.approval" { "tool_approval" } else { path.rsplit('.').next().unwrap_or(path) };
        let feature = Feature::ALL.into_iter().find(|feature| feature.as_str() == name);
        !NEVER_ASKED.contains(&path)
            && (self.is_refining || !SET_UP_APART.contains(&path))
            && (name != "tools" || !self.tools.is_empty())
            && feature.is_none_or(|feature| self.features.contains(&feature))
    }

    /// The only values of the field at `path`, if the catalog lists them.
    fn ids(&self, path: &str) -> Option<Vec<&str>> {
        Some(match path {
            "framework" => self.catalog.frameworks.iter().map(|it| &*it.id).collect(),
            "llm.provider" => self.catalog.providers.iter().map(|it| &*it.id).collect(),
            "tools.template" => self.tools.iter().map(|it| &*it.id).collect(),
            _ => return None,
        })
    }

    fn properties(&self, root: &Value, schema: &Value, path: &str) -> Map<String, Value> {
        let portable = |(name, schema): (&String, &Value)| {
            let path = if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
            let schema = self.has_field(&path).then(|| self.portable(root, schema, &path))?;
            (schema["properties"] != json!({})).then(|| (name.clone(), schema))
        };
        schema["properties"].as_object().into_iter().flatten().filter_map(portable).collect()
    }

    /// A type's schema in the form that every provider enforces: no references, no free-form mappings, and no
    /// optional properties.
    fn portable(&self, root: &Value, schema: &Value, path: &str) -> Value {
        let or_null = |schema: Value| json!({ "anyOf": [{ "type": "null" }, schema] });
        let text = || json!({ "type": "string" });
        if let Some(target) = schema["$ref"].as_str().and_then(|it| json_schema::target(root, it)) {
            return self.portable(root, target, path);
        }
        if let Some(some) =
            schema["anyOf"].as_array().and_then(|it| it.iter().find(|it| it["type"] != "null"))
        {
            return or_null(self.portable(root, some, path));
        }
        let is_optional = schema["type"].is_array();
        let kind = if is_optional { &schema["type"][0] } else { &schema["type"] };
        let values = self.ids(path).map(|ids| json!(ids)).or(schema.get("enum").cloned());
        let portable = match (kind.as_str(), values) {
            (_, Some(values)) => json!({ "type": "string", "enum": values }),
            (Some("object"), _) if schema["properties"].is_object() => {
                object(self.properties(root, schema, path))
            }
            (Some("object"), _) if is_optional => text(),
            (Some("object"), _) => {
                let pair = object(Map::from_iter([("name".into(), text()), ("value".into(), text())]));
                json!({ "type": "array", "items": pair })
            }
            (Some("array"), _) => {
                json!({ "type": "array", "items": self.portable(root, &schema["items"], path) })
            }
            _ => json!({ "type": kind }),
        };
        if is_optional { or_null(portable) } else { portable }
    }
}

/// An object with exactly these properties, all required.
fn object(properties: Map<String, Value>) -> Value {
    let names: Vec<_> = properties.keys().cloned().collect();
    json!({ "type": "object", "properties": properties, "required": names, "additionalProperties": false })
}
