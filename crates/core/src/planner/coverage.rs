//! Holds a model's plan to the parts of the request, so that it drops none in silence.
//!
//! The reply says what covers each numbered part. That counts only if the thing exists and can do what the part
//! needs. Where the reply says nothing, or something untrue, the spec itself has to show it.

use itertools::Itertools as _;
use serde_json::Value;

use super::activities::{self, Phase};
use super::parts::{self, Need, Part};
use super::tools::{CUSTOM, RETRIEVAL};
use super::words::{Word, Words};
use super::{approval, lexicon, outside};
use crate::catalog::{Catalog, Feature};
use crate::secrets::Secrets;
use crate::spec::{self, Spec, ToolSpec};
use crate::text::folded;

/// More parts than this are checked, but not numbered for the model.
const MAX_NUMBERED: usize = 200;
/// Verbs that speak of the spec, not of what the project does.
const EDITS: &str = "add change rename make set switch replace use let have give increase raise lower update keep \
    turn put move split merge call name edit fix improve";
const REMOVALS: &str = "remove drop delete stop disable without no not don't rid instead replace off";
/// Tools that can stand for any service.
const REACHING: [&str; 3] = [CUSTOM, "http_client", "mcp_client"];

pub(super) struct Coverage {
    parts: Vec<Part>,
    /// The request changes a spec, and does not describe a whole project.
    pub is_change: bool,
    /// The whole of such a request.
    change: String,
}

impl Coverage {
    pub fn of_request(parts: Vec<Part>, words: &Words) -> Self {
        let mut parts = without_secrets(parts, words);
        parts.retain(|part| !matches!(part.need, Need::Framework(_)));
        Self { parts, is_change: false, change: String::new() }
    }

    pub fn of_change(parts: Vec<Part>, words: &Words) -> Self {
        let mut parts = without_secrets(parts, words);
        parts.retain(|part| {
            let clause = (0..=part.span.start).rfind(|&at| words.opens_clause(at)).unwrap_or(0);
            let with = (clause..part.span.start).any(|at| words.is(at, "with by"));
            let is_removed = words.is(clause, "remove drop delete stop disable forget")
                || words.is(clause + 1, "rid off longer")
                || (words.is(clause, "replace") && !with);
            let is_edit = words.is_form(part.span.start, EDITS)
                && matches!(part.need, Need::Work(_) | Need::Tool { .. })
                && !part.span.clone().any(|at| lexicon::is_product(&words.lower(at)));
            !is_removed && !is_edit
        });
        Self { parts, is_change: true, change: words.prompt.into() }
    }

    pub fn asks_for(&self, feature: Feature) -> bool {
        self.parts.iter().any(|part| part.need == Need::Feature(feature))
    }

    /// Whether it is a change that asks for nothing to be taken away.
    pub fn only_adds(&self) -> bool {
        let words = Words::new(&self.change);
        self.is_change && !words.has(&(0..words.len()), REMOVALS)
    }

    /// The parts, in the order of their numbers.
    pub fn numbered(&self) -> Vec<&str> {
        self.parts.iter().take(MAX_NUMBERED).map(|part| &*part.words).collect()
    }

    /// Lines for `unmet`: the parts that `spec` neither does nor owns up to. `claims` is the reply's `coverage`.
    pub fn dropped(&self, spec: &Spec, earlier: &Spec, claims: &Value, catalog: &Catalog) -> Vec<String> {
        let Some(framework) = catalog.framework(&spec.framework) else { return Vec::new() };
        let plan = Plan::new(spec, self.is_change);
        let is_dropped = |&(index, part): &(usize, &Part)| {
            let own = claims.as_array().into_iter().flatten().filter(|claim| claim["part"] == index + 1);
            let by = own.flat_map(|claim| claim["by"].as_array()).flatten().filter_map(Value::as_str);
            let by = by.flat_map(|name| name.split(['.', '[', ']'])).map(folded).collect_vec();
            !plan.owns_up_to(part) && !plan.does(part, &by, claims.is_array())
        };
        let dropped = self.parts.iter().enumerate().filter(is_dropped).map(|(_, part)| part);
        let mut lines = parts::lines(dropped, framework, spec.artifact_mode, catalog);
        // What was unmet stays so, unless the change speaks of it or brings another framework.
        let change = Text::new(&self.change);
        let is_kept = |line: &&String| {
            let (quoted, _) = line.split_once("\": ").unwrap_or((line, ""));
            self.is_change && spec.framework == earlier.framework && change.shared(quoted).0 == 0
        };
        lines.extend(earlier.unmet.iter().filter(|line| !spec::is_stub_note(line)).filter(is_kept).cloned());
        lines.retain(|line| !spec.unmet.contains(line));
        lines
    }
}

/// A password is told by the words around it, so a part that held one alone would reach the model unmasked.
fn without_secrets(mut parts: Vec<Part>, words: &Words) -> Vec<Part> {
    let mut secrets = Secrets::default();
    secrets.learn_text("", words.prompt);
    let shown = secrets.redact(words.prompt);
    parts.retain(|part| shown.contains(words.typed(&part.span)));
    parts
}

/// The telling words of some text.
struct Text(Vec<Word>);

impl Text {
    fn new(text: &str) -> Self {
        let words = Words::new(text);
        let telling = words.content(&(0..words.len())).map(|at| words.all[at].clone());
        Self(telling.collect())
    }

    fn has(&self, word: &Word) -> bool {
        self.0.iter().any(|own| own.is_like(word))
    }

    /// How many of the telling words of `text` it has, and how many there are.
    fn shared(&self, text: &str) -> (usize, usize) {
        let Self(mut words) = Self::new(text);
        words.retain(|word| !word.is_form_of("agent use want need"));
        (words.iter().filter(|word| self.has(word)).count(), words.len())
    }

    fn has_half_of(&self, text: &str) -> bool {
        let (shared, all) = self.shared(text);
        shared * 2 >= all
    }
}

/// What a spec shows of itself.
struct Plan<'a> {
    spec: &'a Spec,
    is_change: bool,
    /// What the agents are told to do. A backstory is not that: the whole request could be copied into one.
    work: Text,
    /// The tools that some agent has.
    tools: Vec<&'a ToolSpec>,
}

impl<'a> Plan<'a> {
    fn new(spec: &'a Spec, is_change: bool) -> Self {
        let tasks = spec.tasks.iter().flat_map(|task| {
            let rule = task.guardrail.iter().map(|guardrail| &guardrail.rule);
            [&task.id, &task.description, &task.expected_output].into_iter().chain(rule).chain(&task.choices)
        });
        let work = tasks.chain(spec.agents.iter().flat_map(|agent| [&agent.role, &agent.goal])).join(". ");
        let is_held = |tool: &&ToolSpec| spec.agents.iter().any(|agent| agent.tools.contains(&tool.id));
        Self { spec, is_change, work: Text::new(&work), tools: spec.tools.iter().filter(is_held).collect() }
    }

    fn owns_up_to(&self, part: &Part) -> bool {
        let last = Text::new(&part.words).0.pop();
        let mut lines =
            self.spec.unmet.iter().filter(|line| !spec::is_stub_note(line)).map(|line| Text::new(line));
        lines.any(|line| line.has_half_of(&part.words) && last.as_ref().is_none_or(|it| line.has(it)))
    }

    /// `by` holds what the reply names for this part. `has_claims`: the reply accounts for its parts at all.
    fn does(&self, part: &Part, by: &[String], has_claims: bool) -> bool {
        let (spec, words) = (self.spec, Words::new(&part.words));
        let mut ids = spec.tasks.iter().map(|task| &task.id).chain(spec.agents.iter().map(|agent| &agent.id));
        let has_task = ids.any(|id| by.contains(&folded(id)));
        // A change is often to a setting, of which the reply's words say nothing.
        let is_loose = self.is_change && (!has_claims || !by.is_empty() && !by.contains(&"unmet".into()));
        let names = (0..words.len())
            .filter(|&at| outside::is_name(&words, at))
            .map(|at| words.lower(at))
            .collect_vec();
        let reaches = |tool: &ToolSpec| {
            let own = format!("{} {}", tool.id, tool.inputs.values().join(" "));
            REACHING.contains(&&*tool.template)
                && (by.contains(&folded(&tool.id))
                    || match &names[..] {
                        [] => Text::new(&own).shared(&part.words).0 > 0,
                        names => names.iter().any(|name| folded(&own).contains(&folded(name))),
                    })
        };
        match &part.need {
            Need::Impossible(parts::RULE_FOR_TOOL) => spec.tools.iter().any(|tool| tool.approval),
            Need::Impossible(_) => false,
            Need::Framework(id) => spec.framework == *id,
            Need::Provider(id) => spec.llm.provider == *id,
            Need::Feature(feature) => self.has_feature(*feature, part),
            // Thinking and looking things up from memory are a part of any task.
            Need::Work(activity) => {
                let is_alike = |word: &Word| activities::of_topic(word) == Some(activity);
                has_task
                    || activity.phase <= Phase::Think
                    || **activity == activities::ANSWER
                    || self.work.0.iter().any(is_alike)
                    || self.work.has_half_of(&part.words)
            }
            Need::Detail => {
                let told = spec.agents.iter().map(|agent| &agent.backstory).join(". ");
                has_task
                    || is_loose
                    || self.work.shared(&part.words).0 > 0
                    || Text::new(&told).has_half_of(&part.words)
            }
            Need::Unknown => {
                has_task
                    || is_loose
                    || self.work.has_half_of(&part.words)
                    || self.tools.iter().any(|it| reaches(it))
            }
            Need::Name => {
                let is_product = (0..words.len()).any(|at| lexicon::is_product(&words.lower(at)));
                let is_means = words.is(0, "using use via with on built powered deployed hosted");
                let shown = format!(
                    "{} {} {}",
                    spec.name,
                    spec.llm.model,
                    spec.agents.iter().map(|it| &it.role).join(" ")
                );
                let in_model = !names.is_empty()
                    && names.iter().all(|name| spec.llm.model.to_lowercase().contains(name));
                let is_shown = self.is_change
                    && names.iter().all(|name| folded(&shown).contains(&folded(name)))
                    && !names.is_empty();
                in_model
                    || self.tools.iter().any(|it| reaches(it))
                    || (!is_product && !is_means && (has_task || is_shown))
            }
            Need::Tool { template, acts, is_guess } => {
                let can = |tool: &&ToolSpec| {
                    let is_same = tool.template == *template && template != CUSTOM;
                    let is_reader = !acts && names.is_empty() && stands_for(&tool.template, template);
                    is_same
                        || is_reader
                        || (reaches(tool) && (!acts || tool.template == CUSTOM || approval::acts(tool)))
                };
                self.tools.iter().any(can) || (*is_guess && (has_task || is_loose))
            }
        }
    }

    fn has_feature(&self, feature: Feature, part: &Part) -> bool {
        let has = |feature: Feature| feature.field_in(self.spec).is_some();
        match feature {
            Feature::When | Feature::Handoffs => has(Feature::When) || has(Feature::Handoffs),
            Feature::Approval => has(Feature::Approval) || has(Feature::ToolApproval),
            Feature::Repeat => has(Feature::Repeat) || has(Feature::Guardrail),
            Feature::Guardrail => {
                let rules = self.spec.tasks.iter().filter_map(|task| task.guardrail.as_ref());
                let rules = Text::new(&rules.map(|guardrail| &guardrail.rule).join(". "));
                rules.shared(&part.words).0 > 0 || self.work.has_half_of(&part.words)
            }
            other => has(other),
        }
    }
}

/// Whether a tool that reads can be used in place of the one that the keywords suggest.
fn stands_for(template: &str, suggested: &str) -> bool {
    let (files, web) =
        (["pdf_reader", "file_reader", RETRIEVAL], ["web_search", "web_scraper", "http_client"]);
    [files, web].iter().any(|kind| kind.contains(&template) && kind.contains(&suggested))
        || (suggested == CUSTOM && ["sql_query", "file_reader", RETRIEVAL].contains(&template))
}
