//! Reads from a request whether it asks for a page together with a server in another language.

use itertools::Itertools as _;
use regex::{Regex, regex};

use crate::language::{Languages, Pack};

const SERVER: &str = r"(?:server|back[ -]?end|api|(?:micro)?service)";
/// Keywords that are a server by themselves.
const FRAMEWORKS: [&str; 6] = ["fastapi", "flask", "django", "spring boot", "axum", "asp.net"];

/// The server's pack, if the request asks for a React page and a server that the page's own pack cannot supply.
///
/// A language counts only where it is said of the server, since a page may well be about one.
pub fn server_asked_for<'a>(prompt: &str, languages: &'a Languages) -> Option<&'a Pack> {
    // ReAct is a kind of agent.
    let prompt = prompt.replace("ReAct", "").to_lowercase().split_whitespace().join(" ");
    // What comes before a language that is only the subject, is refused, or is there already.
    let not_asked = regex!(
        r"\b(?:about|no|not|without|instead of|rather than|existing|learn(?:ing)?|teach(?:es|ing)?)(?: (?:an?|the|any|use|using|in|with))* $"
    );
    let mentions = |pack: &'a Pack| {
        let all = pack.keywords.iter().flat_map(|keyword| Mention::all(&prompt, keyword));
        all.filter(|mention| !not_asked.is_match(mention.before)).collect_vec()
    };
    let is_verb = |mention: &Mention| mention.after.starts_with(" to ") && mention.keyword == "react";
    let page = languages.iter().find(|pack| pack.is_page() && !mentions(pack).iter().all(is_verb))?;
    let names = page.keywords.iter().map(|keyword| regex::escape(keyword)).join("|");

    // "A server in Go", "backend: Go", "React and Go".
    let joined = r"(?: ?[+/&] ?| and | with )";
    let before = format!(
        r"\b(?:{SERVER}(?:(?: (?:is|should|must|be|written|built|made|done))* (?:in|with|using|on|uses|is)| ?[:(]) ?|(?:served|backed) by |(?<page>{names}){joined})$"
    );
    // "A Go server", "a Go REST API", "Go on the server", "Go and React".
    let after = format!(
        r"^(?:(?:[ /+-]+(?:[0-9.]+|rest|restful|json|http|web|sqlite|based|gin|chi))*[ -]{SERVER}\b| (?:on|for|as) the {SERVER}\b|{joined}(?:{names})\b)"
    );
    // In "React and Python flashcards", the language describes the next word.
    let stands_alone = regex!(r"^(?:$|[.,;:)]| (?:app|application|project|stack|that|which|to|for|with)\b)");
    let (before, after) = (Regex::new(&before).ok()?, Regex::new(&after).ok()?);
    let is_server = |mention: &Mention| {
        let led = before.captures(mention.before);
        FRAMEWORKS.contains(&mention.keyword)
            || after.is_match(mention.after)
            || led.is_some_and(|led| led.name("page").is_none() || stands_alone.is_match(mention.after))
    };

    // Packs that share the page's scripts run on Node, for which the page's pack has a server of its own.
    let others = languages.iter().filter(|pack| scripts(pack) != scripts(page));
    let first = |pack| mentions(pack).into_iter().filter(is_server).map(|it| it.before.len()).min();
    others.filter_map(|pack| Some((first(pack)?, pack))).min_by_key(|(at, _)| *at).map(|(_, pack)| pack)
}

fn scripts(pack: &Pack) -> &str {
    pack.manifest().support.as_deref().unwrap_or(&pack.id)
}

/// A keyword as a whole word, with the text on either side.
struct Mention<'a> {
    before: &'a str,
    keyword: &'a str,
    after: &'a str,
}

impl<'a> Mention<'a> {
    fn all(prompt: &'a str, keyword: &'a str) -> impl Iterator<Item = Self> {
        let around = move |(at, _)| {
            let (before, rest) = prompt.split_at(at);
            Some(Self { before, keyword, after: rest.strip_prefix(keyword)? })
        };
        prompt.match_indices(keyword).filter_map(around).filter(|mention| {
            !mention.before.ends_with(char::is_alphanumeric)
                && !mention.after.starts_with(char::is_alphanumeric)
        })
    }
}
