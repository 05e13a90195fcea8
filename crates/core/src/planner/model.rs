//! Builds the model planner's request and reads its reply. The engine makes the call.

use serde_json::{Map, Value, json};

use super::approval::{self, Scope};
use super::coverage::Coverage;
use super::design::Design;
use super::offer::Offer;
use super::{Choices, reply};
use crate::catalog::{Catalog, Feature};
use crate::prompt::Brief;
use crate::spec::{self, Normalised, Spec};
use crate::{Result, Templates, edits};

pub struct ModelPlanner {
    pub system: String,
    pub user: String,
    /// The reply's schema, in the subset of JSON Schema that every provider accepts.
    pub schema: Value,
    draft: Normalised,
    coverage: Coverage,
    /// What the prompt wants a person to approve.
    consent: Option<Scope>,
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
        let (words, choices) = (super::read(prompt)?, choices.checked(catalog)?);
        let design = Design::new(&words, &choices, catalog)?;
        let draft = super::planned(&design, &words, catalog)?;
        let offer = Offer::new(&draft.spec, catalog, choices.tools.as_deref(), false);
        Ok(Self {
            consent: design
                .wishes
                .consent
                .as_ref()
                .map(|consent| consent.scope(&words, &design.wishes.tools)),
            framework_is_fixed: choices.framework.is_some() || design.wishes.framework.is_some(),
            required_tools: choices.tools.unwrap_or_default(),
            ..Self::asking(prompt, &offer, draft, Coverage::of_request(design.parts, &words), templates)?
        })
    }

    /// Asks for `spec` with the change that `prompt` describes.
    pub fn refining(spec: &Spec, prompt: &str, catalog: &Catalog, templates: &Templates) -> Result<Self> {
        let words = super::read(prompt)?;
        let design = Design::new(&words, &Choices::default(), catalog)?;
        let draft = Normalised { spec: spec.clone(), repairs: Vec::new(), warnings: Vec::new() };
        let coverage = Coverage::of_change(design.parts, &words);
        Ok(Self {
            consent: design
                .wishes
                .consent
                .filter(|_| coverage.asks_for(Feature::Approval))
                .map(|it| it.scope(&words, &design.wishes.tools)),
            ..Self::asking(prompt, &Offer::new(spec, catalog, None, true), draft, coverage, templates)?
        })
    }

    fn asking(
        prompt: &str,
        offer: &Offer,
        draft: Normalised,
        coverage: Coverage,
        templates: &Templates,
    ) -> Result<Self> {
        let values = json!({
            "request": prompt.trim(),
            "framework": offer.framework,
            "frameworks": offer.catalog.frameworks,
            "features": offer.features,
            "tools": offer.tools,
            "suggested_tools": draft.spec.tools.iter().map(|tool| &tool.template).collect::<Vec<_>>(),
            "parts": coverage.numbered(),
            "current": offer.is_refining.then(|| reply::as_asked(&draft.spec).to_string()),
        });
        // Nothing is cut: a spec that is planned from half of the request would look whole.
        let prompt = Brief { template: "planner", values, excerpts: Vec::new() }
            .fit(templates, u32::MAX as usize / 8)?;
        Ok(Self {
            system: prompt.system,
            user: prompt.user,
            schema: offer.schema(),
            draft,
            coverage,
            consent: None,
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

    /// Takes any reply that loads as a spec, and lists as unmet what it leaves undone. The error's text tells the
    /// model what to correct.
    pub fn accept(&self, reply: Value, catalog: &Catalog) -> Result<Normalised> {
        let mut fields = match reply::as_spec(reply, catalog) {
            Value::Object(fields) => fields,
            other => return spec::from_value(other, catalog),
        };
        let claims = fields.shift_remove("coverage").unwrap_or_default();
        self.inherit(&mut fields);
        let planned = match self.coverage.only_adds() {
            // What was kept may refer to something that the reply removed.
            true => spec::from_value(reply::with_unwritten(&fields, &self.draft.spec), catalog)
                .or_else(|_| spec::from_value(fields.into(), catalog)),
            false => spec::from_value(fields.into(), catalog),
        };
        let mut planned = self.with_required_tools(planned?, catalog)?;
        let asks = !self.coverage.is_change && planned.spec.tasks.iter().any(|task| task.approval);
        if let Some(scope) = self.consent.clone().or(asks.then(Scope::unstated)) {
            planned = approval::before_effects(planned, &scope, catalog)?;
        }
        let dropped = self.coverage.dropped(&planned.spec, &self.draft.spec, &claims, catalog);
        with_unmet(planned, &[&self.missed[..], &dropped].concat(), catalog)
    }

    /// Fills in from the draft what the reply was not asked for, or left out.
    fn inherit(&self, fields: &mut Map<String, Value>) {
        let Value::Object(draft) = self.draft.spec.to_value() else { return };
        let same = |name: &Value| {
            name.as_str()
                .is_some_and(|name| spec::names::spelled(name, &[&self.draft.spec.framework]).is_some())
        };
        let mut keeps_framework = fields.get("framework").is_none_or(same);
        if self.framework_is_fixed && !keeps_framework {
            fields.retain(|key, _| key != "framework" && key != "artifact_mode");
            keeps_framework = true;
        }
        let is_own = |key: &str| {
            ["agents", "tasks", "tools", "unmet"].contains(&key)
                || (key == "artifact_mode" && !keeps_framework)
        };
        for (key, kept) in draft.into_iter().filter(|(key, _)| !is_own(key)) {
            let is_new = !self.coverage.is_change;
            match (fields.entry(key.clone()).or_insert(Value::Null), kept) {
                (Value::Object(written), Value::Object(kept)) if key == "runtime" => {
                    // What a request asks for in so many words is not the model's to turn off.
                    let is_kept = |(name, value): &(String, Value)| {
                        !written.contains_key(name) || (is_new && *value == true)
                    };
                    let kept: Vec<_> = kept.into_iter().filter(is_kept).collect();
                    written.extend(kept);
                }
                (written, kept)
                    if written.is_null() || written == "" || (is_new && *written == json!([])) =>
                {
                    *written = kept
                }
                _ => {}
            }
        }
    }

    fn with_required_tools(&self, planned: Normalised, catalog: &Catalog) -> Result<Normalised> {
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
