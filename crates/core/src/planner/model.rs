//! Builds the model planner's request and reads its reply. The engine makes the call.

use serde_json::{Map, Value, json};

use super::wishes::Wishes;
use super::words::Words;
use super::{Choices, plan, reply};
use crate::catalog::{Catalog, Feature, Framework, Tool};
use crate::prompt::Brief;
use crate::spec::{self, ArtifactMode, Normalised, Spec, Tier};
use crate::{Result, Templates, edits};

pub struct ModelPlanner {
    pub system: String,
    pub user: String,
    /// The reply's schema, in the subset of JSON Schema that every provider accepts.
    pub schema: Value,
    draft: Normalised,
    /// The user asked for the draft's framework, so the reply cannot change it.
    framework_is_fixed: bool,
    /// Tools that the user chose outright.
    required_tools: Vec<String>,
    /// The names of the attachments, which only a model can read.
    attached: Vec<String>,
    /// Lines for `unmet`, whatever the reply says.
    missed: Vec<String>,
}

impl ModelPlanner {
    /// Runs the keyword planner first, so what cannot be built is refused before any call is paid for.
    pub fn new(prompt: &str, choices: &Choices, catalog: &Catalog, templates: &Templates) -> Result<Self> {
        let draft = plan(prompt, choices, catalog)?;
        let chosen = choices.checked(catalog)?.tools;
        let offer = Offer::new(&draft.spec, catalog, chosen.as_deref(), false);
        Ok(Self {
            framework_is_fixed: choices.framework.is_some()
                || Wishes::read(&Words::new(prompt), catalog).framework.is_some(),
            required_tools: chosen.unwrap_or_default(),
            ..Self::asking(prompt, &offer, draft.clone(), templates)?
        })
    }

    /// Asks for `spec` with the change that `prompt` describes.
    pub fn refining(spec: &Spec, prompt: &str, catalog: &Catalog, templates: &Templates) -> Result<Self> {
        super::read(prompt)?;
        let draft = Normalised { spec: spec.clone(), repairs: Vec::new(), warnings: Vec::new() };
        Self::asking(prompt, &Offer::new(spec, catalog, None, true), draft, templates)
    }

    fn asking(prompt: &str, offer: &Offer, draft: Normalised, templates: &Templates) -> Result<Self> {
        let values = json!({
            "request": prompt.trim(),
            "framework": offer.framework,
            "frameworks": offer.catalog.frameworks,
            "has_control": offer.has_control,
            "tools": offer.tools,
            "suggested_tools": draft.spec.tools.iter().map(|tool| &tool.template).collect::<Vec<_>>(),
            "suggested_unmet": draft.spec.unmet.iter().filter(|line| is_for_any_planner(line)).collect::<Vec<_>>(),
            "current": offer.is_refining.then(|| reply::as_asked(&draft.spec).to_string()),
        });
        // Nothing is cut: a spec that is planned from half of the request would look whole.
        let prompt = Brief { template: "planner", values, excerpts: Vec::new() }
            .fit(templates, u32::MAX as usize / 8)?;
        let (system, user, schema) = (prompt.system, prompt.user, offer.schema());
        Ok(Self {
            system,
            user,
            schema,
            draft,
            framework_is_fixed: false,
            required_tools: Vec::new(),
            attached: Vec::new(),
            missed: Vec::new(),
        })
    }

    pub fn attach(&mut self, name: &str, text: &str) {
        self.user += &format!("\n\n{name:?}:\n{}", edits::fenced(text));
        self.attached.push(name.into());
    }

    /// Records an image, which the caller sends beside the text.
    pub fn attach_image(&mut self, name: &str) {
        self.attached.push(name.into());
    }

    /// Records a part of the request that the model will not see.
    pub fn missed(&mut self, what: String) {
        self.missed.push(what);
    }

    /// The keyword planner's spec.
    pub fn without_model(&self, catalog: &Catalog) -> Result<Normalised> {
        let unread =
            self.attached.iter().map(|name| format!("The attachment {name:?}: only a model can read it."));
        with_unmet(self.draft.clone(), &unread.collect::<Vec<_>>(), catalog)
    }

    /// A reply that is a spec in YAML, alone or in a fence, as a value for [`Self::accept`].
    pub fn yaml_in(text: &str) -> Option<Value> {
        let fenced = text.split("```").skip(1).step_by(2).filter_map(|block| Some(block.split_once('\n')?.1));
        let mut values =
            std::iter::once(text).chain(fenced).filter_map(|text| Some(spec::load("", text).ok()?.value()));
        values.find(|value| value.get("tasks").is_some())
    }

    /// Takes any reply that loads as a spec. The error's text tells the model what to correct.
    pub fn accept(&self, reply: Value, catalog: &Catalog) -> Result<Normalised> {
        let mut fields = match reply::as_spec(reply) {
            Value::Object(fields) => fields,
            other => return spec::from_value(other, catalog),
        };
        let draft = self.draft.spec.to_value();
        let same = |name: &Value| {
            name.as_str()
                .is_some_and(|name| spec::names::spelled(name, &[&self.draft.spec.framework]).is_some())
        };
        let mut keeps_framework = fields.get("framework").is_none_or(same);
        if self.framework_is_fixed && !keeps_framework {
            fields.retain(|key, _| key != "framework" && key != "artifact_mode");
            keeps_framework = true;
        }
        let inherited = [
            "name",
            "description",
            "version",
            "metadata",
            "template_tier",
            "framework",
            "llm",
            "inputs",
            "runtime",
        ];
        for key in inherited.into_iter().chain(keeps_framework.then_some("artifact_mode")) {
            if fields.get(key).is_none_or(|value| value.is_null() || value == "") {
                fields.insert(key.into(), draft[key].clone());
            }
        }
        let planned = with_unmet(spec::from_value(fields.into(), catalog)?, &self.missed, catalog)?;
        let is_lacking = |id: &&String| planned.spec.tools.iter().all(|tool| tool.template != **id);
        let lacking: Vec<_> = self.required_tools.iter().filter(is_lacking).map(|id| json!(id)).collect();
        if lacking.is_empty() {
            return Ok(planned);
        }
        let mut spec = planned.spec.to_value();
        spec["agents"][0]["tools"].as_array_mut().into_iter().for_each(|tools| tools.extend(lacking.clone()));
        spec::from_value(spec, catalog)
    }
}

fn with_unmet(planned: Normalised, lines: &[String], catalog: &Catalog) -> Result<Normalised> {
    if lines.is_empty() {
        return Ok(planned);
    }
    let mut spec = planned.spec.to_value();
    spec["unmet"] = json!([&planned.spec.unmet[..], lines].concat());
    Ok(Normalised { spec: spec::from_value(spec, catalog)?.spec, ..planned })
}

/// Whether a line of the keyword planner's `unmet` would hold for a model's plan too.
fn is_for_any_planner(line: &str) -> bool {
    line != super::compose::TOO_LONG && !spec::is_stub_note(line)
}

/// What the model may use.
struct Offer<'a> {
    catalog: &'a Catalog,
    framework: Option<&'a Framework>,
    tools: Vec<&'a Tool>,
    has_control: bool,
    /// A refinement may change the framework, the model and the runtime too.
    is_refining: bool,
}

impl<'a> Offer<'a> {
    fn new(draft: &Spec, catalog: &'a Catalog, chosen: Option<&[String]>, is_refining: bool) -> Self {
        let (framework, mode) = (catalog.framework(&draft.framework), draft.artifact_mode);
        let is_offered = |tool: &&Tool| {
            framework.is_some_and(|framework| framework.has_tool(mode, &tool.id))
                && chosen.is_none_or(|chosen| chosen.contains(&tool.id))
        };
        Self {
            catalog,
            framework,
            tools: catalog.tools.iter().filter(is_offered).collect(),
            has_control: framework.is_some_and(|framework| framework.has_feature(mode, Feature::Choices)),
            is_refining,
        }
    }

    /// Built by hand, since its fields and choices depend on the catalog. A model writes the fields in order:
    /// tools, then the agents that have them, then their tasks.
    fn schema(&self) -> Value {
        let (text, flag, whole) =
            (json!({ "type": "string" }), json!({ "type": "boolean" }), json!({ "type": "integer" }));
        let list = |items: Value| json!({ "type": "array", "items": items });
        let or_null = |schema: Value| json!({ "anyOf": [{ "type": "null" }, schema] });
        let one_of = |names: Vec<&str>| json!({ "type": "string", "enum": names });
        let texts = list(text.clone());

        let mut agent = json!({ "id": text, "role": text, "goal": text, "backstory": text });
        let mut task = json!({ "id": text, "description": text, "agent_id": text, "expected_output": text, "depends_on": texts });
        if self.has_control || self.is_refining {
            task["choices"] = texts.clone();
            task["when"] = or_null(object(json!({ "task": text, "is": text })));
            task["repeat"] = or_null(object(json!({ "from": text, "until": text, "max": whole })));
            task["approval"] = flag.clone();
        }
        let mut spec = json!({ "name": text, "description": text });
        if self.is_refining {
            agent["llm_override"] = or_null(text.clone());
            spec["template_tier"] = one_of(Tier::ALL.map(Tier::as_str).into());
            spec["framework"] =
                one_of(self.catalog.frameworks.iter().map(|framework| &*framework.id).collect());
            spec["artifact_mode"] = one_of(ArtifactMode::ALL.map(ArtifactMode::as_str).into());
            let provider = one_of(self.catalog.providers.iter().map(|provider| &*provider.id).collect());
            spec["llm"] =
                object(json!({ "provider": provider, "model": text, "temperature": { "type": "number" } }));
            spec["runtime"] = object(
                json!({ "serve_api": flag, "mcp_wrapper": flag, "mcp_port": whole, "healthcheck_path": text }),
            );
            spec["inputs"] =
                list(object(json!({ "name": text, "description": text, "default": or_null(text.clone()) })));
        }
        if !self.tools.is_empty() {
            let template = one_of(self.tools.iter().map(|tool| &*tool.id).collect());
            let inputs = list(object(json!({ "name": text, "value": text })));
            spec["tools"] = list(object(json!({ "id": text, "template": template, "inputs": inputs })));
            agent["tools"] = texts.clone();
        }
        (spec["agents"], spec["tasks"], spec["unmet"]) = (list(object(agent)), list(object(task)), texts);
        object(spec)
    }
}

/// An object with exactly these properties, all required.
fn object(properties: Value) -> Value {
    let names: Vec<_> = properties.as_object().into_iter().flat_map(Map::keys).cloned().collect();
    json!({ "type": "object", "properties": properties, "required": names, "additionalProperties": false })
}
