//! A person's approval, which must come before the effect that it is about.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::activities::Phase;
use super::control::final_version;
use super::roles::Job;
use super::tools::{CUSTOM, Tools};
use super::words::{Gap, Span, Words};
use crate::Result;
use crate::catalog::{Catalog, Feature};
use crate::spec::names::capitalised;
use crate::spec::{self, Normalised, ProjectSpec, ToolSpec};

pub(super) const CONSENT: &str = "approval approve confirmation confirm permission consent asking ok okay";
const PEOPLE: &str = "i me my we us our human person user operator someone manual manually customer staff";
const PHRASES: &str = "human in the loop|human review|sign off|approval step|approval gate|check with me|\
    ask me first|ask first|ask * before|with approval|after approval|go ahead";

pub(super) struct Consent {
    /// The words that ask for it.
    pub span: Span,
    /// Where the work that waits for it starts, in "asks me before sending it".
    pub verb: Option<usize>,
}

/// What approval was asked for, for [`before_effects`].
#[derive(Clone)]
pub(super) struct Scope {
    /// The user's words.
    words: String,
    /// Words that tell which tools are meant.
    about: String,
}

impl Consent {
    /// `is_taken` tells the words that have been given another meaning.
    pub fn find(words: &Words, is_taken: impl Fn(usize) -> bool) -> Option<Self> {
        let is_asked = |&at: &usize| {
            let near = words.start(at, Gap::Comma).max(at.saturating_sub(4))..at;
            let is_noun = words.is(at, "approval confirmation permission consent");
            // "Confirms the user's address" and "approves my leave" ask nobody.
            let by_person = near.clone().any(|word| words.is(word, PEOPLE))
                && (is_noun || words.follows(at, PEOPLE) || words.follows(at, "to must has have can should"))
                || (words.is(at + 1, "by with")
                    && [PEOPLE, "manager admin"].iter().any(|who| words.has(&(at + 2..at + 4), who)));
            let is_awaited = is_noun && words.has(&near, "ask wait require need pause request get seek");
            !words.all[at].negated
                && !words.is(at + 1, "email number code message")
                && !words.is(at, "asking")
                && (by_person || is_awaited)
        };
        // "Never sends without approval" is read as if it had no "never".
        let is_forbidden = |&at: &usize| {
            words.is(at, "without")
                && (words.start(at, Gap::Comma)..at)
                    .any(|word| words.is(word, "never not don't doesn't nothing no"))
                && words.has(&(at + 1..at + 5), CONSENT)
        };
        let single = (0..words.len())
            .filter(|at| (words.is_form(*at, CONSENT) && is_asked(at)) || is_forbidden(at))
            .map(|at| at..at + 1);
        let cue = single
            .chain(words.find_any(PHRASES))
            .filter(|cue| !is_taken(cue.start))
            .min_by_key(|cue| cue.start)?;
        let opens = |&at: &usize| {
            words.opens_clause(at)
                || words.is(at, "with without after once if when unless until")
                || words.follows(at, "that which who")
                || words.is_form(at, "ask wait require need pause")
                    && !words.follows(at, "and then")
                    && words.activity(at.saturating_sub(2)).is_some()
        };
        let start = (cue.start.saturating_sub(7)..=cue.start).rfind(opens).unwrap_or(cue.start);
        let start = start - usize::from(words.follows(start, "only"));
        let end = words.end(cue.start, Gap::Comma);
        let before = (cue.start..end).find(|&at| words.is(at, "before"));
        let verb = before.and_then(|before| {
            let verb = before + 1 + usize::from(words.is(before + 1, "it they"));
            let is_verb = verb < end
                && (verb > before + 1
                    || words.all[verb].text.ends_with("ing") && !words.is(verb, "anything"));
            (is_verb
                && !words.is(verb, "is are gets goes doing does acting acts using continuing proceeding"))
            .then_some(verb)
        });
        // In "books a flight, but asks before booking", the work has been named already.
        let is_new = |&verb: &usize| {
            !(0..start).any(|at| {
                (words.opens_clause(at) || words.follows(at, "that can"))
                    && words.all[at].is_like(&words.all[verb])
            })
        };
        let verb = verb.filter(is_new);
        let next = (cue.end..end).find(|&at| words.is(at, "and then but"));
        let end = verb.or(next.filter(|_| before.is_none())).unwrap_or(end).max(cue.start + 1);
        Some(Self { span: words.trimmed(&(start..end)), verb })
    }

    pub fn scope(&self, words: &Words, tools: &Tools) -> Scope {
        let sentence = words.sentence(self.span.start);
        let end = self.verb.map_or(self.span.end, |verb| words.part_end(verb));
        let is_only = words.has(&sentence, "only") && !words.is(self.span.start, "only");
        let mut about = words.quoted(&(self.span.start..end));
        // "..., and then runs it" does not name its tool.
        let is_next = |span: &Span| {
            (self.span.end..self.span.end + 3).contains(&span.start) && span.end <= sentence.end
        };
        about.extend(
            tools
                .all
                .iter()
                .filter(|tool| tool.spans.iter().any(is_next))
                .map(|tool| format!(" {}", tool.id)),
        );
        about.extend(is_only.then_some(" only"));
        Scope { words: words.quoted(&(self.span.start..end)), about }
    }

    /// Whether it is a step of its own, between two others: "drafts it, waits for approval, then sends it".
    pub fn is_a_step(&self, words: &Words, jobs: &[Job]) -> bool {
        let goes_on = |job: &Job| (self.span.end..self.span.end + 4).contains(&job.span.start);
        self.verb.is_none()
            && !words.has(&self.span, "each every any tool call")
            && jobs.iter().skip(1).any(goes_on)
    }

    /// Makes a person agree before the job that it leads up to, or else before the work goes out.
    pub fn gate(&self, words: &Words, jobs: &mut Vec<Job>) {
        let end = words.end(self.span.start, Gap::Sentence);
        let is_next = |job: &Job| (self.span.end..end).contains(&job.span.start) && job.lead.is_none();
        let goes_out =
            |job: &Job| (job.activity.phase == Phase::Deliver || job.name == "finish") && job.lead.is_none();
        let gated = jobs.iter().position(is_next).filter(|&at| at > 0 || self.verb.is_some());
        let at = gated.or(jobs.iter().position(goes_out)).unwrap_or_else(|| {
            let maker = jobs.iter().rfind(|job| job.activity.phase != Phase::Check && job.lead.is_none());
            jobs.push(final_version(maker.unwrap_or(&jobs[0])));
            jobs.len() - 1
        });
        jobs[at].approval = true;
        // An agent has its tools in all of its tasks, so one that works before the approval must not be the one who acts.
        if jobs[at].activity.phase == Phase::Deliver && jobs[..at].iter().any(|job| job.role == jobs[at].role)
        {
            jobs[at].role = capitalised(jobs[at].activity.role());
        }
    }
}

impl Scope {
    /// For a plan that asks for approval although its prompt did not.
    pub fn unstated() -> Self {
        Self { words: "approval".into(), about: String::new() }
    }
}

/// Whether a call may change something. A function of the user's own does, unless it is said to look.
pub(super) fn acts(tool: &ToolSpec) -> bool {
    let text = |name: &str| tool.inputs.get(name).map(Value::to_string).unwrap_or_default();
    match &*tool.template {
        "file_writer" | "mcp_client" => true,
        "http_client" => {
            ["POST", "PUT", "PATCH", "DELETE"].iter().any(|method| text("methods").contains(method))
        }
        CUSTOM => {
            let said = format!("{} {}", text("description"), tool.id);
            let words = Words::new(&said);
            let looks = words.activity(0).is_some_and(|it| matches!(it.phase, Phase::Gather | Phase::Think));
            !(looks && !words.is(0, "call process clean flag")
                || words.is_form(0, "check verify validate list summarise"))
        }
        _ => false,
    }
}

/// The plan, changed so that no tool in `scope` can act before a person has agreed.
///
/// The tool itself asks where the framework can do that; or else each task asks in which it could be called.
/// Where nothing can ask, the tool is taken away, and `unmet` says so.
pub(super) fn before_effects(planned: Normalised, scope: &Scope, catalog: &Catalog) -> Result<Normalised> {
    let mut spec = ProjectSpec::clone(&planned.spec);
    let framework = catalog.framework(&spec.framework);
    let can = |feature| framework.is_some_and(|it| it.has_feature(planned.spec.artifact_mode, feature));
    let about = Words::new(&scope.about);
    let is_named = |tool: &ToolSpec| {
        let own = format!("{} {}", tool.id, tool.inputs.get("description").unwrap_or(&Value::Null));
        let own = Words::new(&own);
        let mut own = own.content(&(0..own.len())).map(|at| &own.all[at]);
        own.any(|word| about.content(&(0..about.len())).any(|at| about.all[at].is_like(word)))
    };
    let whole = 0..about.len();
    let is_for_all = about.has(&whole, "tool") && about.has(&whole, "each every any all");
    let is_narrow = about.has(&whole, "only") && spec.tools.iter().any(is_named);
    let has_effects = spec.tools.iter().any(acts);
    let needs_it = |tool: &&ToolSpec| match acts(tool) {
        true => !is_narrow || is_named(tool),
        false => is_for_all || (is_named(tool) && (!has_effects || tool.template != CUSTOM)),
    };
    let tools: Vec<_> =
        spec.tools.iter().filter(needs_it).filter(|tool| !tool.approval).map(|it| it.id.clone()).collect();
    for id in tools {
        while let Some(task) = first_unasked(&spec, &id) {
            if can(Feature::ToolApproval) {
                spec.tools.iter_mut().filter(|tool| tool.id == id).for_each(|tool| tool.approval = true);
                break;
            } else if can(Feature::Approval) {
                spec.tasks[task].approval = true;
            } else {
                spec.agents.iter_mut().for_each(|agent| agent.tools.retain(|tool| *tool != id));
                spec.tools.retain(|tool| tool.id != id);
                let name = framework.map_or("", |it| &it.name);
                spec.unmet.push(format!(
                    "\"{}\": {name} cannot ask a person, so the tool {id} is left out.",
                    scope.words
                ));
            }
        }
    }
    if spec == *planned.spec {
        return Ok(planned);
    }
    Ok(Normalised { spec: spec::from_value(json!(spec), catalog)?.spec, ..planned })
}

/// The first task in which `tool` could be called although nobody has been asked yet.
fn first_unasked(spec: &ProjectSpec, tool: &String) -> Option<usize> {
    let mut holders: HashSet<_> =
        spec.agents.iter().filter(|it| it.tools.contains(tool)).map(|it| &it.id).collect();
    while let Some(agent) = spec
        .agents
        .iter()
        .find(|it| !holders.contains(&it.id) && it.handoffs.iter().any(|id| holders.contains(id)))
    {
        holders.insert(&agent.id);
    }
    // A task on a branch may be skipped, and then it has asked nobody.
    let mut asked = HashSet::new();
    spec.tasks.iter().position(|task| {
        let is_asked = task.approval || task.depends_on.iter().any(|id| asked.contains(id));
        asked.extend((is_asked && task.when.is_none()).then_some(&task.id));
        !is_asked && holders.contains(&task.agent_id)
    })
}
