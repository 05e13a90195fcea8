//! Puts what was read from a prompt together as a spec.

use itertools::Itertools as _;
use serde_json::{Value, json};

use super::activities::Phase;
use super::control::{self, Fork};
use super::roles::{self, Job};
use super::wishes::{ToolWish, Wishes};
use super::words::{Gap, Span, Words};
use super::{About, Choices, Clue, Complexity, kind, naming, steps};
use crate::catalog::{Catalog, Feature, Framework, Needs};
use crate::spec::names::{self, sentence};
use crate::{Code, ErrorAction, Result};

const DESCRIPTION_BYTES: usize = 500;
/// How much of the prompt each agent is told, which it reads on every call.
const BACKSTORY_BYTES: usize = 4_000;
pub(super) const TOO_LONG: &str =
    "The later part of the request: without a model, the agents are told only its start.";

/// The parts of a spec that tasks ask of a framework, and how `unmet` names each.
const CONTROL: [(Feature, &str); 3] = [
    (Feature::When, "Branching"),
    (Feature::Repeat, "The review loop"),
    (Feature::Approval, "Human approval"),
];

pub(super) struct Design<'a> {
    pub framework: &'a Framework,
    pub wishes: Wishes,
    pub clues: Vec<Clue>,
    jobs: Vec<Job>,
}

impl<'a> Design<'a> {
    pub fn new(words: &Words, mut wishes: Wishes, choices: &Choices, catalog: &'a Catalog) -> Result<Self> {
        let fork = Fork::find(words);
        let reading = steps::read(words, &skipped(words, &wishes, fork.as_ref()));
        wishes.features.extend(fork.iter().map(|fork| (Feature::When, fork.span().clone())));
        if let Some(chosen) = &choices.tools {
            wishes.tools.retain(|tool| chosen.contains(&tool.template));
            for id in chosen {
                let is_new = wishes.tools.iter().all(|tool| tool.template != *id);
                wishes.tools.extend(is_new.then(|| ToolWish {
                    id: id.clone(),
                    template: id.clone(),
                    purpose: None,
                    spans: Vec::new(),
                }));
            }
        }
        let (framework, reason) = choose_framework(words, &wishes, choices, catalog)?;
        let mode = wishes.mode.as_ref().map_or(framework.modes[0], |&(mode, _)| mode);

        // These are inferred from loose wording, so one that the framework lacks goes in `unmet` and is no error.
        for (feature, subject) in CONTROL {
            if wishes.feature(feature).is_some() && !framework.has_feature(mode, feature) {
                let able = catalog.supporting(&Needs { features: vec![feature], ..Needs::default() });
                let (name, able) = (&framework.name, able.iter().map(|other| &other.name).join(" or "));
                wishes.unmet.push(format!("{subject}: {name} does not support it; {able} would."));
                wishes.features.retain(|(other, _)| *other != feature);
            }
        }
        let mut jobs = roles::assign_roles(words, &reading);
        if !wishes.tools.iter().any(|tool| tool.acts() || tool.template.ends_with("_client")) {
            let acts = jobs.iter().filter(|job| ["book", "publish", "post", "notify"].contains(&&*job.name));
            let acts = acts.filter_map(|job| job.instructions.first());
            wishes
                .unmet
                .extend(acts.map(|act| format!("No tool can {act}: the agent only says what it would do.")));
        }
        control::parallelise(words, &mut jobs);
        match fork {
            Some(fork) if wishes.feature(Feature::When).is_some() => {
                control::branch(words, &fork, &mut jobs, roles::is_solo(words, &reading));
            }
            Some(Fork::Condition { test, yes, no }) => {
                state_condition(words, &test, [(yes, ""), (no, "not ")], &mut jobs)
            }
            Some(fork) => {
                control::branch(words, &fork, &mut jobs, false);
                take_turns(&mut jobs);
            }
            None => {}
        }
        if let Some(cue) = wishes.feature(Feature::Repeat) {
            control::name_distinctly(&mut jobs);
            control::repeat(words, cue, &mut jobs);
        }
        if let Some(cue) = wishes.feature(Feature::Approval) {
            control::approve(words, cue, &mut jobs);
        }
        let mut jobs = control::merge(jobs);
        control::name_distinctly(&mut jobs);

        let mut clues: Vec<_> =
            reason.map(|span| Clue::new(About::Framework, &framework.id, words, &span)).into_iter().collect();
        let mut clue = |about, value: &str, span: &Span| clues.push(Clue::new(about, value, words, span));
        wishes.provider.iter().for_each(|(id, span)| clue(About::Provider, id, span));
        for tool in &wishes.tools {
            tool.spans.first().into_iter().for_each(|span| clue(About::Tool, &tool.template, span));
        }
        wishes.features.iter().for_each(|(feature, span)| clue(About::Feature, feature.as_str(), span));
        wishes.mode.iter().for_each(|(mode, span)| clue(About::Feature, mode.as_str(), span));
        wishes.production.iter().for_each(|span| clue(About::Feature, "production", span));
        Ok(Self { framework, wishes, clues, jobs })
    }

    pub fn roles(&self) -> Vec<String> {
        self.jobs.iter().map(|job| job.role.clone()).unique().collect()
    }

    pub fn complexity(&self) -> Complexity {
        let has_control = self.jobs.iter().any(|job| !job.choices.is_empty() || job.approval);
        match (self.roles().len(), self.wishes.tools.len()) {
            (agents, tools) if has_control || agents > 3 || tools > 3 => Complexity::Complex,
            (1, 0..=1) => Complexity::Simple,
            _ => Complexity::Moderate,
        }
    }

    pub fn spec(&self, words: &Words) -> Value {
        let (wishes, prompt) = (&self.wishes, words.prompt.replace('\u{feff}', "").replace("\r\n", "\n"));
        let one_line = prompt.split_whitespace().take(DESCRIPTION_BYTES).join(" ");
        let mut unmet = wishes.unmet.clone();
        if prompt.trim().len() > BACKSTORY_BYTES {
            unmet.push(TOO_LONG.into());
        }
        let roles = self.roles();
        let place = if roles.len() == 1 { "You were" } else { "You are part of a team that was" };
        let backstory = format!("{place} set up for this purpose: {}", cut(prompt.trim(), BACKSTORY_BYTES));
        let agent = |role: &String| {
            let job = self.jobs.iter().find(|job| job.role == *role).expect("roles come from jobs");
            let tools =
                wishes.tools.iter().filter(|tool| self.users(tool).iter().any(|user| user.role == *role));
            let tools: Vec<_> = tools.map(|tool| &tool.id).collect();
            json!({ "id": role, "role": role, "goal": job.activity.goal, "backstory": backstory, "tools": tools })
        };
        let tool = |tool: &ToolWish| {
            let inputs = match (tool.purpose, &*tool.template, tool.address(words)) {
                (Some(purpose), ..) => json!({ "description": purpose }),
                (_, "http_client", Some(address)) => json!({ "base_url": address }),
                (_, "mcp_client", Some(address)) => json!({ "url": address }),
                _ => Value::Null,
            };
            json!({ "id": tool.id, "template": tool.template, "inputs": inputs })
        };
        let wants = |feature| wishes.feature(feature).is_some();
        json!({
            "name": naming::name(words, wishes, &self.jobs),
            "description": cut(&one_line, DESCRIPTION_BYTES),
            "template_tier": wishes.production.as_ref().map(|_| "production"),
            "framework": self.framework.id,
            "artifact_mode": wishes.mode.as_ref().map(|(mode, _)| mode),
            "llm": { "provider": wishes.provider.as_ref().map(|(id, _)| id), "model": wishes.model },
            "agents": roles.iter().map(agent).collect::<Vec<_>>(),
            "tasks": (0..self.jobs.len()).map(|at| self.task(at)).collect::<Vec<_>>(),
            "tools": wishes.tools.iter().map(tool).collect::<Vec<_>>(),
            "runtime": { "serve_api": wants(Feature::ServeApi), "mcp_wrapper": wants(Feature::McpWrapper) },
            "unmet": unmet,
        })
    }

    /// The jobs in whose words a tool is asked for; or else the one whose kind of work calls for it.
    fn users(&self, tool: &ToolWish) -> Vec<&Job> {
        let gated = self.jobs.iter().find(|job| job.approval && job.activity.phase == Phase::Deliver);
        if let Some(job) = gated.filter(|_| tool.acts()) {
            return vec![job];
        }
        let mentions = |job: &&Job| tool.spans.iter().any(|span| job.span.contains(&span.start));
        let named: Vec<_> = self.jobs.iter().filter(mentions).collect();
        if !named.is_empty() {
            return named;
        }
        let first_in = |phase: Phase| self.jobs.iter().find(|job| job.activity.phase == phase);
        let acts = tool.acts();
        let suited = match &*tool.template {
            _ if acts => self.jobs.last(),
            "calculator" | "sql_query" => first_in(Phase::Think).or(first_in(Phase::Gather)),
            _ => first_in(Phase::Gather).or(first_in(Phase::Think)),
        };
        let job =
            suited.or(self.jobs.iter().find(|job| job.activity.phase > Phase::Plan)).unwrap_or(&self.jobs[0]);
        // Those who do the same work side by side, or on other branches, need the same tools.
        let is_peer = |other: &&Job| other.activity == job.activity && (!acts || other.when.is_some());
        self.jobs.iter().filter(is_peer).chain([job]).collect()
    }

    fn task(&self, at: usize) -> Value {
        let job = &self.jobs[at];
        let instruction = match &job.instructions[..] {
            [] => String::new(),
            [only] => sentence(only),
            [most @ .., last] => sentence(&format!("{} and {last}", most.join(", "))),
        };
        let method = job.method.as_deref().unwrap_or(job.activity.method);
        // A merge or a renumbering may have renamed the loop's start; then it is the work under review.
        let before = self.sources(at);
        let exists = |name: &&String| self.upstream(at).any(|other| other.name == **name);
        let repeat = job.repeat.as_ref().map(|(from, max)| {
            let from = Some(from)
                .filter(exists)
                .or(before.last().map(|&last| &self.jobs[last].name))
                .unwrap_or(&job.name);
            json!({ "from": from, "until": control::APPROVED, "max": max })
        });
        json!({
            "id": job.name,
            "description": format!("{instruction} {method}").trim(),
            "agent_id": job.role,
            "expected_output": if repeat.is_some() { "Your judgement, with any changes that are needed." } else { job.activity.output },
            "depends_on": before.iter().map(|&source| &self.jobs[source].name).collect::<Vec<_>>(),
            "choices": job.choices,
            "when": job.when.as_ref().map(|(task, is)| json!({ "task": task, "is": is })),
            "repeat": repeat,
            "approval": job.approval,
        })
    }

    /// The jobs that the one at `at` waits for, directly or not.
    fn upstream(&self, at: usize) -> impl Iterator<Item = &Job> {
        let mut awaited = self.sources(at);
        for earlier in (0..at).rev() {
            if awaited.contains(&earlier) {
                awaited.extend(self.sources(earlier));
            }
        }
        awaited.into_iter().map(|earlier| &self.jobs[earlier])
    }

    /// The jobs whose answers the job at `at` is given.
    fn sources(&self, at: usize) -> Vec<usize> {
        let jobs = &self.jobs;
        let first_of_stage = |at: usize| (0..=at).rfind(|&at| !jobs[at].beside).unwrap_or(0);
        let at = first_of_stage(at);
        let Some(previous) = at.checked_sub(1) else { return Vec::new() };
        let chooser = (0..at).rfind(|&at| jobs[at].when.is_none()).unwrap_or(0);
        let mut sources: Vec<usize> = match (&jobs[at].when, &jobs[previous].when) {
            // The first job of a branch, and the job in which the branches meet.
            (Some(own), other) if other.as_ref() != Some(own) => vec![chooser],
            (None, Some(_)) => (chooser + 1..at).collect(),
            _ => (first_of_stage(previous)..at).collect(),
        };
        // A choice is only a judgement, so what was judged is passed on with it.
        if let [judge] = sources[..]
            && !jobs[judge].choices.is_empty()
        {
            sources.splice(0..0, self.sources(judge));
        }
        sources
    }
}

/// The words that say something other than a step.
fn skipped(words: &Words, wishes: &Wishes, fork: Option<&Fork>) -> Vec<bool> {
    let mut skipped = vec![false; words.len()];
    let named = wishes.framework.iter().chain(&wishes.provider).map(|(_, span)| span.clone());
    // "a web scraper" is a tool; "searches the web" asks for one and is a step as well.
    let is_noun =
        |span: &Span| words.all[span.end - 1].text.ends_with("er") || words.is(span.end - 1, "calculator");
    let tools = wishes.tools.iter().flat_map(|tool| tool.spans.iter().cloned()).filter(is_noun);
    let features = wishes.features.iter().map(|(feature, span)| match feature {
        Feature::Repeat if words.is(span.start, "until") => {
            let end = words.end(span.start, Gap::Comma);
            span.start..(span.end..end).find(|&at| words.is(at, "then before")).unwrap_or(end)
        }
        _ => span.clone(),
    });
    let otherwise = fork.into_iter().filter_map(|fork| match fork {
        Fork::Condition { no, .. } if !no.is_empty() => Some(no.start..no.start + 1),
        _ => None,
    });
    for span in
        named.chain(tools).chain(features).chain(otherwise).chain(fork.map(|fork| fork.span().clone()))
    {
        skipped[span].fill(true);
    }
    skipped
}

/// Where a framework cannot branch, each task is told when it applies.
fn state_condition(words: &Words, test: &Span, ways: [(Span, &str); 2], jobs: &mut [Job]) {
    let test = words.typed(&(test.start + 1..test.end));
    for (way, not) in ways {
        for job in jobs.iter_mut().filter(|job| way.contains(&job.span.start)) {
            job.method = Some(format!(
                "Do this only if it is {not}the case that {test}; otherwise pass on what you were given."
            ));
        }
    }
}

/// Where a framework cannot branch, every specialist has a turn, and passes on what is not theirs.
fn take_turns(jobs: &mut [Job]) {
    for job in jobs {
        if !job.choices.is_empty() {
            job.method =
                Some(format!("Say which of these it is: {}.", std::mem::take(&mut job.choices).join(", ")));
        }
        if let Some((_, label)) = job.when.take() {
            job.instructions = vec![format!("if the request was classified as \"{label}\", handle it")];
            job.method = Some("Otherwise repeat the answer that you were given, unchanged.".into());
        }
    }
}

/// The chosen framework, the one named, or the first that can do what is asked; with the words that decided.
fn choose_framework<'a>(
    words: &Words,
    wishes: &Wishes,
    choices: &Choices,
    catalog: &'a Catalog,
) -> Result<(&'a Framework, Option<Span>)> {
    if let Some(chosen) = choices.framework.as_deref().and_then(|id| catalog.framework(id)) {
        return Ok((chosen, None));
    }
    let needs = Needs {
        mode: wishes.mode.as_ref().map(|&(mode, _)| mode),
        provider: wishes.provider.as_ref().map(|(id, _)| id.as_str()),
        tools: wishes.tools.iter().map(|tool| tool.template.as_str()).collect(),
        features: wishes.features.iter().map(|&(feature, _)| feature).collect(),
        agents: 1,
    };
    let crew = kind::head(words).find(|&at| words.is(at, "crew")).map(|at| ("crewai".to_owned(), at..at + 1));
    let crew = crew.filter(|(id, _)| catalog.framework(id).is_some());
    if let Some((id, span)) = wishes.framework.clone().or(crew) {
        // CrewAI's own way to branch, loop and ask is a Flow.
        let has_control = CONTROL.iter().any(|&(feature, _)| wishes.feature(feature).is_some());
        let flow = catalog
            .framework("crewai_flow")
            .filter(|flow| id == "crewai" && has_control && !needs.modes_in(flow).is_empty());
        if let Some(framework) = flow.or(catalog.framework(&id)) {
            return Ok((framework, Some(span)));
        }
    }
    let framework = catalog.supporting(&needs).first().copied().or(catalog.frameworks.first());
    let hint = "Run `tenon frameworks` to see which template folders are broken.";
    let none = Code::BrokenTemplate.error("No framework can be used.", hint);
    Ok((framework.ok_or(none.with_action(ErrorAction::SeeDoctor))?, None))
}

/// At most about `max` bytes, ending with a whole word.
fn cut(text: &str, max: usize) -> String {
    if text.len() <= max {
        return text.into();
    }
    let start = &text[..text.floor_char_boundary(max - 3)];
    names::sentence(start.rsplit_once(' ').map_or(start, |(whole, _)| whole)) + ".."
}
