//! Writes a design as a spec.

use itertools::Itertools as _;
use serde_json::{Value, json};

use super::design::Design;
use super::roles::Job;
use super::tools::ToolWish;
use super::words::Words;
use super::{control, naming, parts};
use crate::catalog::{Catalog, Feature};
use crate::spec::names;

const DESCRIPTION_BYTES: usize = 500;
/// How much of the prompt each agent is told, which it reads on every call.
const BACKSTORY_BYTES: usize = 4_000;
const TOO_LONG: &str = "The later part of the request: without a model, the agents are told only its start.";

const NOT_ENGLISH: &str = "The part of the request that is not in English: only a model can read it.";

impl Design<'_> {
    pub fn spec(&self, words: &Words, catalog: &Catalog) -> Value {
        let (wishes, prompt) = (&self.wishes, words.prompt.replace('\u{feff}', "").replace("\r\n", "\n"));
        let one_line = prompt.split_whitespace().take(DESCRIPTION_BYTES).join(" ");
        let undone = self.parts.iter().filter(|part| !part.is_met);
        let mut unmet = parts::lines(undone, self.framework, self.mode, catalog);
        unmet.extend((prompt.trim().len() > BACKSTORY_BYTES).then(|| TOO_LONG.into()));
        unmet.extend(words.has_unread_script().then(|| NOT_ENGLISH.into()));
        let roles = self.roles();
        let place = if roles.len() == 1 { "You were" } else { "You are part of a team that was" };
        let backstory = format!("{place} set up for this purpose: {}", cut(prompt.trim(), BACKSTORY_BYTES));
        let tool =
            |tool: &ToolWish| json!({ "id": tool.id, "template": tool.template, "inputs": tool.inputs });
        let tasks = self.jobs.iter().filter(|job| job.lead.is_none()).cloned().collect_vec();
        let evals = wishes.examples.iter().filter(|_| self.can(Feature::Evals)).map(|example| &example.eval);
        // A server that the framework lacks is refused, since it is asked for in so many words.
        let wants = |feature| wishes.feature(feature).is_some();
        json!({
            "name": naming::name(words, wishes, &self.jobs),
            "description": cut(&one_line, DESCRIPTION_BYTES),
            "template_tier": wishes.production.first().map(|_| "production"),
            "framework": self.framework.id,
            "artifact_mode": wishes.mode.as_ref().map(|(mode, _)| mode),
            "llm": {
                "provider": wishes.llm.as_ref().map(|llm| &llm.provider),
                "model": wishes.llm.as_ref().map(|llm| &llm.model),
                "temperature": wishes.temperature.as_ref().map(|(value, _)| value),
            },
            "agents": roles.iter().map(|role| self.agent(role, &backstory)).collect_vec(),
            "tasks": (0..tasks.len()).map(|at| self.task(&tasks, at)).collect_vec(),
            "tools": wishes.tools.all.iter().map(tool).collect_vec(),
            "runtime": {
                "serve_api": wants(Feature::ServeApi),
                "mcp_wrapper": wants(Feature::McpWrapper),
                "chat": self.has(Feature::Chat),
            },
            "evals": evals.collect_vec(),
            "unmet": unmet,
        })
    }

    fn agent(&self, role: &String, backstory: &str) -> Value {
        let own = || self.jobs.iter().filter(|job| job.role == *role);
        let tools =
            self.wishes.tools.all.iter().filter(|tool| self.users(tool).iter().any(|job| job.role == *role));
        let members = self.jobs.iter().filter(|job| job.lead.as_ref() == Some(role)).map(|job| &job.role);
        let leads = own().filter(|job| job.reports_back).filter_map(|job| job.lead.as_ref());
        // An agent that has no task is told its work as its goal, which is also what its lead chooses by.
        let handed = own().filter(|job| job.lead.is_some()).map(Job::instruction).filter(|it| !it.is_empty());
        let usual = own().take(1).map(|job| job.activity.goal.to_owned());
        json!({
            "id": role,
            "role": role,
            "goal": handed.chain(usual).join(" "),
            "backstory": backstory,
            "tools": tools.map(|tool| &tool.id).collect_vec(),
            "handoffs": members.chain(leads).filter(|other| *other != role).unique().collect_vec(),
        })
    }

    fn task(&self, jobs: &[Job], at: usize) -> Value {
        let job = &jobs[at];
        let method = job.method.as_deref().unwrap_or(job.activity.method);
        // A merge or a renumbering may have renamed the loop's start; then it is the work under review.
        let before = sources(jobs, at);
        let exists = |name: &&String| upstream(jobs, at).any(|other| other.name == **name);
        let repeat = job.repeat.as_ref().map(|(from, max)| {
            let from = Some(from)
                .filter(exists)
                .or(before.last().map(|&last| &jobs[last].name))
                .unwrap_or(&job.name);
            json!({ "from": from, "until": control::APPROVED, "max": max })
        });
        let expected = match (&repeat, &job.output) {
            (Some(_), _) => "Your judgement, with any changes that are needed.",
            (_, Some(_)) => "The data, in the form that is asked for.",
            _ => job.activity.output,
        };
        let description =
            [vec![job.instruction(), method.into()], job.details.clone(), job.rules.clone()].concat();
        let guardrail = (!job.rules.is_empty() && self.can(Feature::Guardrail)).then(|| job.rules.join(" "));
        let list = jobs[..at].last();
        let for_each =
            job.for_each.as_ref().zip(list).map(|(field, list)| json!({ "task": list.name, "field": field }));
        json!({
            "id": job.name,
            "description": description.iter().filter(|text| !text.is_empty()).join(" "),
            "agent_id": job.role,
            "expected_output": expected,
            "depends_on": before.iter().map(|&source| &jobs[source].name).collect::<Vec<_>>(),
            "choices": job.choices,
            "when": job.when.as_ref().map(|(task, is)| json!({ "task": task, "is": is })),
            "repeat": repeat,
            "approval": job.approval,
            "output": job.output,
            "for_each": for_each,
            "guardrail": guardrail.map(|rule| json!({ "rule": rule })),
        })
    }
}

/// The jobs that the one at `at` waits for, directly or not.
fn upstream(jobs: &[Job], at: usize) -> impl Iterator<Item = &Job> {
    let mut awaited = sources(jobs, at);
    for earlier in (0..at).rev() {
        if awaited.contains(&earlier) {
            awaited.extend(sources(jobs, earlier));
        }
    }
    awaited.into_iter().map(|earlier| &jobs[earlier])
}

/// The jobs whose answers the job at `at` is given.
fn sources(jobs: &[Job], at: usize) -> Vec<usize> {
    let first_of_stage =
        |at: usize| (0..=at).rfind(|&at| !jobs[at].beside || jobs[at].when.is_some()).unwrap_or(0);
    let at = first_of_stage(at);
    let Some(previous) = at.checked_sub(1) else { return Vec::new() };
    let chooses =
        |job: &Job| jobs.iter().any(|other| other.when.as_ref().is_some_and(|(it, _)| *it == job.name));
    // Decisions that follow each other are all about the same work.
    let first_chooser = (0..at).rev().take_while(|&it| jobs[it].when.is_some() || chooses(&jobs[it])).last();
    let mut found: Vec<usize> = match (&jobs[at].when, &jobs[previous].when, first_chooser) {
        (Some(own), other, _) if other.as_ref() != Some(own) => {
            (0..at).filter(|&it| jobs[it].name == own.0).collect()
        }
        (None, Some(_), Some(first)) if chooses(&jobs[at]) => return sources(jobs, first),
        // Where the branches meet, none of them may have run, so what they started from is passed on too.
        (None, Some(_), Some(first)) => sources(jobs, first)
            .into_iter()
            .chain((first..at).filter(|&it| jobs[it].when.is_some()))
            .collect(),
        _ => (first_of_stage(previous)..at).collect(),
    };
    // A choice is only a judgement, so what was judged is passed on with it.
    if let [judge] = found[..]
        && !jobs[judge].choices.is_empty()
    {
        found.splice(0..0, sources(jobs, judge));
    }
    found
}

/// At most about `max` bytes, ending with a whole word.
fn cut(text: &str, max: usize) -> String {
    if text.len() <= max {
        return text.into();
    }
    let start = &text[..text.floor_char_boundary(max - 3)];
    names::sentence(start.rsplit_once(' ').map_or(start, |(whole, _)| whole)) + ".."
}
