//! Tells an agent project from a code project, and finds a code project's language.
//!
//! Most weight goes to the prompt's head, the thing asked for: "a crew scheduling app" is an app.

use super::words::{ARTICLES, Gap, Span, Word, Words};
use super::{Language, activities};
use crate::Kind;

/// Verbs with which people ask for a project, and the words around them.
pub(super) const ASKING: &str = "please i i'd we want need would like can could you help me us to let create build \
    make write generate design develop implement set up give scaffold code";
const CONNECTIVES: &str = "that which who where whose to for with without using in on of from by so and but via \
    called named built written powered based when like over exposed served running";

pub(super) const TEAMS: &str = "team crew squad swarm panel workflow pipeline graph flow system agents";
pub(super) const LONE_AGENTS: &str = "agent assistant chatbot copilot";

/// Code, whatever else the prompt says.
const PROGRAMS: &str = "function|class|method|library|package|module|crate|algorithm|website|web site|web page|\
    landing page|web app|homepage|dashboard|game|extension|plugin|component|parser|linter|compiler|interpreter|\
    simulation|simulator|frontend|gui|widget|daemon|proxy|regex|discord bot|slack bot|telegram bot|twitch bot|\
    discord chatbot|slack chatbot|telegram chatbot|whatsapp bot|irc bot|data structure|unit test|crm|portal";
/// Code, unless it is said to be made of agents.
const CONTAINERS: &str = "app|application|tool|script|program|cli|command line|utility|service|microservice|api|\
    server|backend|bot|calculator|converter|tracker|scraper|crawler|generator|client|wrapper|etl";
const SURELY_AGENTS: &str = "multi agent|agentic|ai agent|llm agent|autonomous agent|ai assistant|ai team|ai crew|\
    team of * agents|crew of * agents|one agent|another agent|first agent|two agents|three agents|four agents|\
    five agents|agent team|agent crew";
/// Words before "agent" that make it something else.
const OTHER_AGENTS: &str = "user ssh gpg snmp learning rl build jenkins";

/// Languages that people ask for and that no pack may cover.
const OTHER_LANGUAGES: &str =
    "c++|c|ruby|php|swift|kotlin|scala|haskell|elixir|perl|lua|dart|zig|julia|bash|powershell";

/// The thing asked for: the first sentence, from after "please build me a" to its first connective.
pub(super) fn head(words: &Words) -> Span {
    let mut start = 0;
    // "Using CrewAI, build a team".
    if words.is(0, "using with in") && words.end(0, Gap::Comma) < words.end(0, Gap::Sentence) {
        start = words.end(0, Gap::Comma);
    }
    // "Use LangGraph to build a team".
    if words.is(0, "use") {
        start = (2..7).find(|&at| words.follows(at, "to") && words.is(at, ASKING)).unwrap_or(0);
    }
    // In "Code review crew", the first word is no request.
    let opening = (start..words.len()).take_while(|&at| words.is(at, ASKING)).count();
    if opening > 1 || words.is(start + 1, ARTICLES) || !words.is(start, "code design help") {
        start += opening;
    }
    start += usize::from(words.is(start, ARTICLES));
    let ends = |&at: &usize| {
        words.gap(at) >= Gap::Comma
            || (words.is(at, CONNECTIVES) && words.gap(at) == Gap::Space && words.gap(at + 1) != Gap::Joined)
            || words.is(at, ARTICLES)
    };
    start..(start + 1..words.len()).find(ends).unwrap_or(words.len())
}

/// Whether the thing asked for is agents, and not what they are to make.
pub(super) fn names_agents(words: &Words, head: &Span) -> bool {
    let is_agents =
        |word: &Word| [TEAMS, LONE_AGENTS, "app project tool bot"].iter().any(|nouns| word.is(nouns));
    let head = words.all.get(head.clone()).unwrap_or_default();
    head.iter().any(|word| is_agents(word) || activities::of_role(word).is_some())
}

/// The kind, with the words that decided it. `framework` is where the prompt names one.
pub(super) fn kind(words: &Words, framework: Option<&Span>, languages: &[Language]) -> (Kind, Option<Span>) {
    let head = head(words);
    let last_in_head = |spans: Vec<Span>| {
        let within = spans.into_iter().filter(|span| head.contains(&span.start));
        within.max_by_key(|span| (span.end, span.len()))
    };
    let is_agent = |span: &Span| {
        !words.follows(span.start, OTHER_AGENTS) && !words.is(span.end, "based string strings header headers")
    };
    let agents: Vec<_> =
        words.find_any("agent|assistant|chatbot|copilot").into_iter().filter(is_agent).collect();
    let teams = words.find_any("team|crew|squad|swarm").into_iter().filter(|span| span.end == head.end);
    let agent = last_in_head(agents.iter().cloned().chain(teams).collect());
    let is_last = |span: &Span| agent.as_ref().is_none_or(|agent| span.end >= agent.end);
    let program = last_in_head(words.find_any(PROGRAMS)).filter(is_last);
    let container = last_in_head(words.find_any(CONTAINERS)).filter(is_last);
    let surely = words.find_any(SURELY_AGENTS).into_iter().find(|span| is_agent(&(span.end - 1..span.end)));
    // In "a React agent", the word is the framework's.
    let language = language(words, languages)
        .filter(|found| framework.is_none_or(|span| !span.contains(&found.span.start)));

    // Agent projects are Python, so "an agent in Go" has to be written as code.
    let in_other_language =
        language.iter().filter(|found| found.id != "python").map(|found| &found.span).find(|span| {
            let next_is = |other: Option<&Span>| other.is_some_and(|other| other.start == span.end);
            next_is(agent.as_ref()) || next_is(framework) || next_is(surely.as_ref()) || {
                (head.end + 1..=head.end + 2).contains(&span.start) && words.follows(span.start, "in using")
            }
        });
    let is_built_on = |span: &&Span| {
        let before = span.start - usize::from(words.follows(span.start, ARTICLES));
        container.is_none() || span.start < head.end || words.follows(before, "using with in on via use uses")
    };
    let code = program.or(in_other_language.cloned());
    let by_agents = framework.filter(is_built_on).cloned().or(surely);
    let by_head = container.map(|span| (Kind::Code, span)).or(agent.map(|span| (Kind::Agents, span)));
    let decided = (code.map(|span| (Kind::Code, span)))
        .or(by_agents.map(|span| (Kind::Agents, span)))
        .or(by_head)
        .or_else(|| language.filter(|found| found.rank > 0).map(|found| (Kind::Code, found.span)))
        .or_else(|| Some((Kind::Agents, agents.first().cloned().or_else(|| teamwork(words))?)))
        .or_else(|| Some((Kind::Code, words.first(PROGRAMS).or_else(|| words.first(CONTAINERS))?)));
    decided.map_or((Kind::Code, None), |(kind, span)| (kind, Some(span)))
}

/// Two roles, or work that only a language model can do, in a prompt that never says "agent".
fn teamwork(words: &Words) -> Option<Span> {
    const ROLES: &str = "researcher|writer|reviewer|editor|analyst|critic|planner|translator|fact checker";
    let roles = words.find_any(ROLES);
    let work = words.find_any("research|summarise|proofread|critique|brainstorm|draft");
    let verbs = words.all.iter().filter(|word| activities::of_verb(word).is_some()).count();
    match (&roles[..], work.first()) {
        ([first, second, ..], _) if second.end - first.start < 12 => Some(first.start..second.end),
        ([first, _, ..], _) => Some(first.clone()),
        (_, Some(work)) if verbs >= 2 && words.first(PROGRAMS).is_none() => Some(work.clone()),
        _ => None,
    }
}

pub(super) struct Named {
    /// A pack's id, or empty for a language that has none.
    pub id: String,
    pub span: Span,
    /// 2 for "in Go", 1 for "a Go tool", 0 for a passing mention.
    pub rank: u8,
}

/// The language that the project is to be written in.
pub(super) fn language(words: &Words, languages: &[Language]) -> Option<Named> {
    let head = head(words);
    let known =
        languages.iter().flat_map(|language| language.keywords.iter().map(|word| (&*language.id, &**word)));
    let mut named = Vec::new();
    for (id, keyword) in known.chain(OTHER_LANGUAGES.split('|').map(|keyword| ("", keyword))) {
        for span in words.find(keyword) {
            let stands_alone = words.gap(span.end) >= Gap::Comma
                || words.is(span.end, CONNECTIVES)
                || words.all.get(span.end).is_some_and(|next| next.number().is_some());
            let is_asked_for = words.follows(span.start, "in using with use") && stands_alone;
            let rank = if is_asked_for { 2 } else { u8::from(head.contains(&span.start)) };
            // "Go", "node" and "express" are ordinary words too, and "nodes" is never a language.
            let typed = words.typed(&span);
            let is_ordinary =
                ["go", "node", "express", "react", "spring", "gin", "cargo", "c", "swift", "dart"]
                    .contains(&keyword);
            let is_name = typed.starts_with(char::is_uppercase) && words.gap(span.start) < Gap::Sentence;
            let before_program = words.is(
                span.end,
                "cli tool program package module library function script server app api service",
            );
            let is_meant = !is_ordinary
                || rank == 2
                || before_program
                || (is_name && !words.follows(span.start, "of play plays"));
            let is_inflected =
                span.len() == 1 && !keyword.contains([' ', '.', '-']) && typed.len() != keyword.len();
            if is_meant && !is_inflected && typed != "ReAct" && (rank > 0 || !id.is_empty()) {
                named.push(Named { id: id.into(), span, rank });
            }
        }
    }
    // TypeScript is asked for together with JavaScript's runtimes and libraries, and React with either.
    for (wide, narrow) in [("javascript", "typescript"), ("javascript", "web"), ("typescript", "web")] {
        let rank = named.iter().filter(|found| found.id == wide).map(|found| found.rank).max();
        if named.iter().any(|found| found.id == narrow) {
            named.retain(|found| found.id != wide);
        }
        for found in named.iter_mut().filter(|found| found.id == narrow) {
            found.rank = found.rank.max(rank.unwrap_or(0));
        }
    }
    named
        .into_iter()
        .min_by_key(|found| (std::cmp::Reverse(found.rank), found.span.start, found.id.is_empty()))
}
