//! Arranges what was read from a prompt as jobs, in a framework that can do them.

use itertools::Itertools as _;

use super::activities::Phase;
use super::lexicon::ANY_PROJECT;
use super::parts::{self, Need, Part};
use super::roles::{self, Job};
use super::steps::{self, Reading};
use super::tools::{CUSTOM, ToolWish};
use super::wishes::Wishes;
use super::words::{Span, Words};
use super::{About, Choices, Clue, Complexity, control, kind, labels, ledger};
use crate::catalog::{Catalog, Feature, Framework, Needs};
use crate::spec::ArtifactMode;
use crate::spec::names::sentence;
use crate::{Code, ErrorAction, Result};

pub(super) struct Design<'a> {
    pub framework: &'a Framework,
    pub mode: ArtifactMode,
    pub wishes: Wishes,
    pub parts: Vec<Part>,
    pub clues: Vec<Clue>,
    pub jobs: Vec<Job>,
}

impl<'a> Design<'a> {
    pub fn new(words: &Words, choices: &Choices, catalog: &'a Catalog) -> Result<Self> {
        let mut wishes = Wishes::read(words, catalog);
        let reading = steps::read(words, &wishes.marks(words));
        let named: Vec<_> = wishes.tools.all.iter().map(|tool| tool.id.clone()).collect();
        let parts = ledger::account(words, &reading, &mut wishes, catalog);
        if let Some(chosen) = &choices.tools {
            wishes.tools.all.retain(|tool| chosen.contains(&tool.template));
            let added = chosen.iter().filter(|id| !wishes.tools.has(id)).unique().map(|id| ToolWish::of(id));
            wishes.tools.all.extend(added.collect_vec());
        }
        let (framework, reason) = choose_framework(words, &wishes, choices, catalog)?;
        let mode = wishes.mode.as_ref().map_or(framework.modes[0], |&(mode, _)| mode);
        // A tool that was only inferred from a step is unmet where the framework lacks it, and no error.
        let is_named = |tool: &ToolWish| named.contains(&tool.id) || tool.spans.is_empty();
        wishes.tools.all.retain(|tool| is_named(tool) || framework.has_tool(mode, &tool.template));

        let jobs = roles::assign_roles(words, &reading);
        let mut design = Self { framework, mode, wishes, parts, clues: Vec::new(), jobs };
        control::parallelise(words, &mut design.jobs);
        design.arrange_ways(words, &reading);
        if let Some(cue) = design.wishes.feature(Feature::Repeat).filter(|_| design.can(Feature::Repeat)) {
            control::name_distinctly(&mut design.jobs);
            control::repeat(words, cue, &mut design.jobs);
        }
        design.arrange_answers(words);
        design.arrange_checks(words);
        design.jobs = control::merge(std::mem::take(&mut design.jobs));
        control::name_distinctly(&mut design.jobs);
        design.own_up(words);
        design.clues = design.clues(words, reason);
        Ok(design)
    }

    /// Whether the prompt asks for the feature, and the framework has it.
    pub fn has(&self, feature: Feature) -> bool {
        self.wishes.feature(feature).is_some() && self.can(feature)
    }

    pub fn can(&self, feature: Feature) -> bool {
        self.framework.has_feature(self.mode, feature)
    }

    /// Says that the plan is without a feature, although the framework may have it.
    fn go_without(&mut self, feature: Feature) {
        let asking = self.parts.iter_mut().filter(|part| part.need == Need::Feature(feature));
        asking.for_each(|part| part.is_met = false);
    }

    /// Branches and handoffs.
    fn arrange_ways(&mut self, words: &Words, reading: &Reading) {
        let can_branch = self.can(Feature::When);
        let lone_role =
            self.jobs.first().map(|job| job.role.clone()).filter(|_| roles::is_solo(words, reading));
        for decision in &self.wishes.conditions.decisions {
            if !can_branch {
                decision.tell(words, &mut self.jobs);
            } else if !decision.branch(words, &mut self.jobs, lone_role.as_deref()) {
                let own = self.parts.iter_mut().filter(|part| part.span == decision.span());
                own.for_each(|part| part.is_met = false);
            }
        }
        if let Some(labels) = &self.wishes.labels {
            labels.branch(&mut self.jobs);
            if !can_branch {
                labels::take_turns(&mut self.jobs);
            }
        }
        let handoff = self.wishes.handoff.as_ref().filter(|_| self.can(Feature::Handoffs));
        if handoff.is_some_and(|handoff| !handoff.apply(reading, &mut self.jobs)) {
            self.go_without(Feature::Handoffs);
        }
    }

    /// What answers are to be like, and work for each item of one.
    fn arrange_answers(&mut self, words: &Words) {
        if let Some(typed) = self.wishes.typed.as_ref().filter(|_| self.can(Feature::Output)) {
            typed.apply(words, &mut self.jobs);
        }
        let each =
            self.wishes.each.as_ref().filter(|_| self.can(Feature::ForEach) && self.can(Feature::Output));
        if !each.is_some_and(|each| each.apply(words, &mut self.jobs)) {
            self.go_without(Feature::ForEach);
        }
        for part in self.parts.iter().filter(|part| part.need == Need::Detail) {
            let at = roles::spoken_of(&self.jobs, part.span.start);
            let detail = format!("The request says: \"{}\".", words.quoted(&part.span));
            self.jobs[at].details.push(detail);
        }
        // With no step named, the words for the project are all that says what its work is about.
        let head = kind::head(words);
        let is_told = |at: usize| {
            let in_role = self.jobs.iter().any(|job| job.role.to_lowercase().contains(&words.lower(at)));
            in_role || self.wishes.is_taken(at) || words.is_form(at, ANY_PROJECT)
        };
        let has_steps = self.jobs.iter().any(|job| !job.instructions.is_empty());
        if !has_steps && kind::names_agents(words, &head) && !words.content(&head).all(is_told) {
            let purpose = sentence(&format!("This is the work of the {}", words.quoted(&head)));
            self.jobs[0].details.insert(0, purpose);
        }
    }

    /// Approval and rules.
    fn arrange_checks(&mut self, words: &Words) {
        let tools = &self.wishes.tools.all;
        let calls_tools = |span: &Span| words.has(span, "tool call query") && !tools.is_empty();
        if let Some(consent) = self.wishes.consent.as_ref().filter(|_| self.can(Feature::Approval)) {
            // Otherwise the tools ask, call by call, which the finished plan is checked for.
            let is_awaited = |tool: &ToolWish| tool.spans.iter().any(|span| Some(span.start) == consent.verb);
            let is_of_tools =
                tools.iter().any(|tool| tool.acts || tool.template == "mcp_client" || is_awaited(tool))
                    || calls_tools(&(consent.span.start..words.part_end(consent.span.end - 1)));
            if !(is_of_tools && self.can(Feature::ToolApproval)) || consent.is_a_step(words, &self.jobs) {
                consent.gate(words, &mut self.jobs);
            }
        }
        self.wishes.rules.apply(words, &mut self.jobs);
        if self.jobs.iter().all(|job| job.rules.is_empty()) {
            self.go_without(Feature::Guardrail);
        }
    }

    /// Marks the parts that the framework or the chosen tools leave undone.
    fn own_up(&mut self, words: &Words) {
        let (framework, mode, wishes) = (self.framework, self.mode, &self.wishes);
        for part in &mut self.parts {
            part.is_met &= match &part.need {
                Need::Feature(feature) => framework.has_feature(mode, *feature),
                Need::Tool { .. } => {
                    wishes.tools.all.iter().any(|tool| tool.spans.first() == Some(&part.span))
                }
                _ => true,
            };
        }
        if mode == ArtifactMode::YamlOnly {
            let streams = wishes.streaming.iter().take(1);
            self.parts.extend(streams.map(|span| Part::new(words, span, Need::Impossible(parts::STREAMING))));
        }
        // "Never refunds more than 100" is about what a tool does.
        let acting = wishes.tools.all.iter().filter(|tool| tool.acts && tool.template == CUSTOM);
        let verbs =
            acting.flat_map(|tool| &tool.spans).flat_map(|span| words.content(span).take(2)).collect_vec();
        for rule in wishes.rules.rules.iter().filter(|_| wishes.consent.is_none()) {
            let verb = words.content(rule).next();
            if verb.is_some_and(|verb| verbs.iter().any(|&own| words.all[own].is_like(&words.all[verb]))) {
                self.parts.push(Part::new(words, rule, Need::Impossible(parts::RULE_FOR_TOOL)));
            }
        }
    }

    fn clues(&self, words: &Words, framework: Option<Span>) -> Vec<Clue> {
        let (wishes, mut clues) = (&self.wishes, Vec::new());
        let mut clue = |about, value: &str, span: &Span| clues.push(Clue::new(about, value, words, span));
        framework.iter().for_each(|span| clue(About::Framework, &self.framework.id, span));
        wishes.llm.iter().for_each(|llm| clue(About::Provider, &llm.provider, &llm.span));
        for tool in &wishes.tools.all {
            tool.spans.first().into_iter().for_each(|span| clue(About::Tool, &tool.template, span));
        }
        let features =
            wishes.features.iter().filter(|(feature, _)| self.can(*feature)).unique_by(|(it, _)| it.as_str());
        features.for_each(|(feature, span)| clue(About::Feature, feature.as_str(), span));
        wishes.mode.iter().for_each(|(mode, span)| clue(About::Feature, mode.as_str(), span));
        wishes.production.iter().take(1).for_each(|span| clue(About::Feature, "production", span));
        clues
    }

    pub fn roles(&self) -> Vec<String> {
        self.jobs.iter().map(|job| job.role.clone()).unique().collect()
    }

    pub fn complexity(&self) -> Complexity {
        let has_control = self.jobs.iter().any(|job| !job.choices.is_empty() || job.approval);
        match (self.roles().len(), self.wishes.tools.all.len()) {
            (agents, tools) if has_control || agents > 3 || tools > 3 => Complexity::Complex,
            (1, 0..=1) => Complexity::Simple,
            _ => Complexity::Moderate,
        }
    }

    /// The jobs in whose words a tool is asked for; or else the one whose kind of work calls for it.
    pub fn users(&self, tool: &ToolWish) -> Vec<&Job> {
        let gated = self.jobs.iter().find(|job| job.approval && job.activity.phase == Phase::Deliver);
        if let Some(job) = gated.filter(|_| tool.acts) {
            return vec![job];
        }
        let mentions = |job: &&Job| tool.spans.iter().any(|span| job.span.contains(&span.start));
        let named: Vec<_> = self.jobs.iter().filter(mentions).collect();
        if !named.is_empty() {
            return named;
        }
        let first_in = |phase: Phase| self.jobs.iter().find(|job| job.activity.phase == phase);
        let acts = tool.acts;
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
        provider: wishes.llm.as_ref().map(|llm| llm.provider.as_str()),
        tools: wishes.tools.all.iter().map(|tool| tool.template.as_str()).collect(),
        features: wishes.features.iter().map(|&(feature, _)| feature).collect(),
        agents: 1,
    };
    let crew = kind::head(words).find(|&at| words.is(at, "crew")).map(|at| ("crewai".to_owned(), at..at + 1));
    let crew = crew.filter(|(id, _)| catalog.framework(id).is_some());
    if let Some((id, span)) = wishes.framework.clone().or(crew) {
        // CrewAI's own way to branch, loop and ask is a Flow.
        let falls_short = catalog.framework(&id).is_some_and(|named| needs.modes_in(named).is_empty());
        let flow = catalog
            .framework("crewai_flow")
            .filter(|flow| id == "crewai" && falls_short && !needs.modes_in(flow).is_empty());
        if let Some(framework) = flow.or(catalog.framework(&id)) {
            return Ok((framework, Some(span)));
        }
    }
    // What was named outright counts for more than the features, which are inferred.
    let lacks = |framework: &&Framework| {
        let mode = needs.mode.unwrap_or(framework.modes[0]);
        needs.features.iter().filter(|&&feature| !framework.has_feature(mode, feature)).count()
    };
    let nearest =
        catalog.supporting(&Needs { features: Vec::new(), ..needs.clone() }).into_iter().min_by_key(lacks);
    let framework = catalog.supporting(&needs).first().copied().or(nearest).or(catalog.frameworks.first());
    let hint = "Run `tenon frameworks` to see which template folders are broken.";
    let none = Code::BrokenTemplate.error("No framework can be used.", hint);
    Ok((framework.ok_or(none.with_action(ErrorAction::SeeDoctor))?, None))
}
