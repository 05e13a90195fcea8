//! Names a project after what it is about.

use super::kind::{self, LONE_AGENTS, TEAMS};
use super::roles::Job;
use super::wishes::Wishes;
use super::words::{ARTICLES, Gap, Span, Words, overlap};
use crate::spec::names;

/// Words that say nothing about one project that is not true of others.
const EMPTY: &str = "multi ai llm simple small basic new single python based powered style project app application \
    sdk agentic autonomous me it them each every all any given user users up out more given relevant final short \
    loop bot yaml only production ready ibm framework topic off use helpful";
const ENDS: &str = "and or that which who where to for with without using in on of from by at into about as then until every";

pub(super) fn name(words: &Words, wishes: &Wishes, jobs: &[Job]) -> String {
    if let Some(given) = given(words).map(|(name, _)| name).filter(|name| !name.is_empty()) {
        return given;
    }
    let head = kind::head(words);
    let is_telling = |&at: &usize| {
        let word = &words.all[at];
        ![EMPTY, TEAMS, LONE_AGENTS, ARTICLES, ENDS].iter().any(|list| word.is(list))
            && word.number().is_none()
            && !wishes.is_setting(at)
            && !word.negated
    };
    let typed = |at: usize| words.lower(at);
    // The distinctive words of a phrase such as "a blog post", up to its first preposition.
    let phrase = |span: Span| -> Vec<String> {
        let start = span.clone().find(is_telling).unwrap_or(span.end);
        (start..span.end)
            .take_while(|&at| at == start || (words.gap(at) < Gap::Comma && !words.is(at, ENDS)))
            .filter(is_telling)
            .map(typed)
            .collect()
    };
    let is_team = jobs.iter().any(|job| job.role != jobs[0].role);
    let noun = head.clone().rfind(|&at| {
        words.is(at, "team crew assistant chatbot pipeline workflow flow agent")
            && !words.follows(at, "multi")
    });
    let noun = noun
        .map(typed)
        .filter(|noun| noun != "agent" || !is_team)
        .unwrap_or(if is_team { "team" } else { "agent" }.into());

    let is_member = is_team && jobs.iter().any(|job| overlap(&job.span, &head));
    let mut topic = if is_member { Vec::new() } else { head.clone().filter(is_telling).map(typed).collect() };
    if topic.is_empty() && words.is(head.end, "for") {
        topic = phrase(head.end + 1..words.end(head.end, Gap::Comma));
    }
    if topic.is_empty() {
        let described = |job: &&Job| !job.instructions.is_empty() && !job.span.is_empty();
        // Two words stand alone, as "blog post" does; one needs its verb, as in "summarise PDFs".
        let objects =
            jobs.iter().filter(described).map(|job| (job, phrase(job.span.start + 1..job.span.end)));
        topic =
            match objects.filter(|(_, object)| !object.is_empty()).min_by_key(|(_, object)| object.len() < 2)
            {
                Some((job, object)) if object.len() == 1 => {
                    vec![job.instructions[0].split(' ').take(1).collect(), object.concat()]
                }
                Some((_, object)) => object[object.len() - 2..].into(),
                None if jobs[0].name != "answer" => vec![jobs[0].name.clone()],
                None => vec![wishes.tools.all.first().map_or("general", |tool| &tool.id).into()],
            };
    }
    topic.truncate(3);
    names::slug(&format!("{} {noun}", topic.join(" ")), '-')
}

/// The name after "called" or "named": all of it if it is in quotes, else one word.
pub(super) fn given(words: &Words) -> Option<(String, Span)> {
    let head = kind::head(words);
    let is_naming =
        |&at: &usize| words.is(at, "called named") && (at == head.end || words.follows(at, "project it"));
    let at = (0..words.len()).find(is_naming).or_else(|| Some(words.first("name it|call it")?.end - 1))?;
    let rest = words.prompt[words.all[at].bytes.end..].trim_start();
    let name = match rest.strip_prefix(['"', '\'', '“', '`']) {
        Some(quoted) => quoted.split(['"', '\'', '”', '`']).next()?,
        None => rest.split_whitespace().next()?,
    };
    let end = words.len().min(at + 1 + Words::new(name).len());
    Some((names::slug(name, '-'), at.saturating_sub(usize::from(words.is(at, "it")))..end))
}
