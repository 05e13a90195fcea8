//! What a model cannot do with text alone: use outside data, have an effect, or be another product.

use itertools::Itertools as _;

use super::activities::{self, Phase};
use super::lexicon::{
    self, ARTEFACTS, EFFECTS, GRAMMAR, LANGUAGES, PLAIN_NAMES, PUBLIC_FACTS, STORES, WRITINGS,
};
use super::steps::{Reading, Step};
use super::tools::{CUSTOM, ToolWish};
use super::wishes::Wishes;
use super::words::{ARTICLES, Gap, Span, Words, overlap, within};
use crate::spec::names;

/// After these, a name is a place, not a service.
const TRAVEL: &str = "trip travel flight hotel restaurant weather itinerary holiday vacation weekend day visit \
    tour apartment house job thing attraction museum market tourist";

/// Whether the word at `at` looks like the name of a product, a company or a person.
pub(super) fn is_name(words: &Words, at: usize) -> bool {
    let (word, typed) = (&words.all[at], words.typed(&(at..at + 1)));
    let typed = typed.strip_suffix("'s").or(typed.strip_suffix("’s")).unwrap_or(typed);
    if lexicon::is_product(&typed.to_lowercase()) {
        return !(typed.starts_with(char::is_lowercase)
            && words.follows(at, "the")
            && words.is(at + 1, "of that"));
    }
    // Initials are mostly a trade's own words, such as "SEO", but "over MQTT" is a way to connect.
    let is_way = words.follows(at, "over via through using") && typed.starts_with(char::is_uppercase);
    let is_initials = !is_way && typed.trim_end_matches('s').chars().all(|c| !c.is_lowercase());
    let has_hump = typed.chars().skip(1).any(char::is_uppercase);
    let before = words.prompt[..word.bytes.start].trim_end();
    let is_capital = typed.starts_with(char::is_uppercase)
        && words.gap(at) < Gap::Sentence
        && !before.ends_with([':', '(', '>', '→', '"', '“', '-', ')']);
    let is_ordinary = [GRAMMAR, PLAIN_NAMES, LANGUAGES].iter().any(|list| word.is(list))
        || word.is_form_of(lexicon::ANY_PROJECT)
        || activities::of_role(word).is_some();
    words.has_case && !is_initials && !is_ordinary && (has_hump || is_capital)
}

/// Whether the name at `at` is only what the work is about: "a brief on Tesla", "a trip to Rome".
pub(super) fn is_topic(words: &Words, at: usize, step: Option<&Step>) -> bool {
    let phrase = words.phrase(at);
    let is_product = lexicon::is_product(&words.lower(at));
    let floor = step.map_or(words.start(at, Gap::Comma), |step| step.span.start);
    // The word that governs it, past the rest of its list: "about Tesla, Ford and Toyota".
    let governs = |&word: &usize| {
        let is_in_list = words.is(word, "and or") && (step.is_some() || word > 0 && is_name(words, word - 1));
        (word == floor && step.is_some())
            || (words.is(word, GRAMMAR) && !words.is(word, ARTICLES) && !is_in_list)
    };
    let Some(lead) = (floor..at).rfind(governs) else { return false };
    let modifies = (at + 1..phrase.end).any(|next| !is_name(words, next));
    let is_written = step
        .is_some_and(|step| matches!(step.activity.phase, Phase::Plan | Phase::Make | Phase::Check))
        && step.is_some_and(|step| step.activity != &activities::SUMMARISE)
        && modifies
        && words.is_form(phrase.end - 1, WRITINGS);
    let after = |nouns: &str| lead > 0 && words.is_form(lead - 1, nouns);
    if step.is_some_and(|step| step.span.start == lead) {
        let is_reached = words
            .is_form(lead, "search query call read fetch scan monitor browse check pull scrape")
            || step.is_some_and(|step| step.activity.phase == Phase::Deliver);
        let is_owner = words.lower(at).ends_with("'s") || words.is_form(lead, "research");
        return !is_reached && (is_written || is_owner || !modifies);
    }
    match &*words.all[lead].text {
        "about" | "like" | "than" | "called" | "named" | "as" | "between" | "is" => !(is_product && modifies),
        "of" => !(is_product && modifies),
        "for" => step.is_some() || !is_product,
        "on" => !is_product && (after(WRITINGS) || after("information focus expert")),
        "to" | "in" | "at" | "from" => !is_product && words.has(&(floor.saturating_sub(3)..lead), TRAVEL),
        _ => is_written,
    }
}

/// What a step needs.
enum Reach {
    Catalog(&'static str),
    /// A function of the user's own, which has an effect or only looks.
    Custom {
        acts: bool,
    },
}

/// Gives a tool to each step that needs one and has none. `is_spoken_for` tells words that are no service's name.
pub(super) fn equip(
    words: &Words,
    reading: &Reading,
    wishes: &mut Wishes,
    is_spoken_for: impl Fn(usize) -> bool,
) {
    for (index, step) in reading.steps.iter().enumerate() {
        let is_when = |&at: &usize| within(&wishes.timing, at);
        let own = words
            .trimmed(&(step.span.start..step.span.clone().skip(1).find(is_when).unwrap_or(step.span.end)));
        let is_service = |&at: &usize| {
            let is_means = words.phrase(at).start > 0 && words.follows(words.phrase(at).start, "using with");
            !is_spoken_for(at) && is_name(words, at) && !is_topic(words, at, Some(step)) && !is_means
        };
        let services = (step.span.start + 1..step.span.end).filter(is_service).collect_vec();
        match reach(words, step, wishes, &services) {
            None => {}
            Some(Reach::Catalog(template)) => wishes.tools.add(template, own),
            Some(Reach::Custom { acts }) => {
                // The SQL tool only reads, so it is not what "stores it in the database" asks for.
                for tool in
                    wishes.tools.all.iter_mut().filter(|tool| acts && !tool.acts && tool.template != CUSTOM)
                {
                    tool.spans.retain(|span| !overlap(span, &step.span));
                }
                wishes.tools.all.retain(|tool| !tool.spans.is_empty());
                let end = services
                    .last()
                    .map_or(own.end, |&last| own.end.max(words.phrase(last).end.min(step.span.end)));
                let own = Step { span: own.start..end, ..step.clone() };
                // In "drafts an email and sends it", what is sent is an email.
                let earlier = reading.steps[..index].last().filter(|_| words.content(&own.span).count() == 1);
                let object =
                    earlier.and_then(|step| words.content(&(step.span.start + 1..step.span.end)).next());
                let object = object
                    .map_or(own.span.start + 1..end, |at| words.phrase(at).end - 1..words.phrase(at).end);
                let is_guess = step.activity == &activities::ACT
                    && !words.is_form(step.span.start, EFFECTS)
                    && services.is_empty();
                let tool = custom(words, wishes, &step.verb, &object, &own.instruction(words));
                wishes.tools.all.push(ToolWish { acts, is_guess, spans: vec![own.span], ..tool });
            }
        }
    }
}

/// A tool that the user is to write. Its id, which `unmet` shows, keeps the names in `object`.
pub(super) fn custom(
    words: &Words,
    wishes: &Wishes,
    verb: &str,
    object: &Span,
    description: &str,
) -> ToolWish {
    let content = words.content(object).filter(|&at| !wishes.is_setting(at)).collect_vec();
    let telling = content.iter().enumerate().sorted_by_key(|&(place, &at)| {
        (!is_name(words, at) && !words.is_form(at, STORES), place + 1 != content.len(), place)
    });
    let kept = telling.take(3).map(|(_, &at)| at).sorted().map(|at| words.lower(at)).join(" ");
    let id = names::identifier(&format!("{verb} {kept}"), "tool");
    let id = names::numbered(&id, &mut 0, |id| wishes.tools.all.iter().any(|tool| tool.id == id));
    let inputs = [("description".to_owned(), names::sentence(description).into())].into();
    ToolWish { id, inputs, ..ToolWish::of(CUSTOM) }
}

fn reach(words: &Words, step: &Step, wishes: &Wishes, services: &[usize]) -> Option<Reach> {
    let sentence = words.sentence(step.span.start);
    let has_tool = |span: &Span, templates: &str| {
        let mut tools =
            wishes.tools.all.iter().filter(|tool| templates.split(' ').any(|it| it == tool.template));
        tools.any(|tool| tool.spans.iter().any(|own| overlap(own, span)))
    };
    if has_tool(&sentence, "mcp_client") && !words.is_form(step.span.start, "save") {
        return None;
    }
    if words.is_form(step.span.start, "run execute")
        && step.span.len() < 4
        && words.has(&step.span, "it them query")
        && wishes.tools.has("sql_query")
    {
        return Some(Reach::Catalog("sql_query"));
    }
    if let Some(effect) = effect(words, step, services, |templates| has_tool(&step.span, templates)) {
        return effect;
    }
    let mut tools = wishes.tools.all.iter().filter(|tool| !tool.acts && tool.template != "calculator");
    if tools
        .clone()
        .any(|tool| tool.spans.iter().any(|span| overlap(span, &step.span)) && tool.template != CUSTOM)
    {
        return None;
    }
    let has_source = tools.any(|tool| tool.template != CUSTOM || step.activity.phase != Phase::Gather);
    let is_public = |&at: &usize| {
        has_tool(&sentence, "web_search web_scraper http_client") && !lexicon::is_product(&words.lower(at))
    };
    if !services.iter().all(is_public) {
        let is_put = |&at: &usize| {
            let start = words.phrase(at).start;
            words.follows(start - usize::from(words.follows(start, ARTICLES)), "to into in on")
        };
        let makes = step.activity.phase >= Phase::Make && step.activity != &activities::SUMMARISE;
        let acts = makes && !words.is_form(step.span.start, "check answer") && services.iter().any(is_put)
            || words.is_form(step.span.start, "create");
        return Some(Reach::Custom { acts });
    }
    let may_search = !wishes.rules.absences.iter().any(|span| words.has(span, "web search internet tool"));
    data(words, step, has_source).filter(|reach| may_search || !matches!(reach, Reach::Catalog(_)))
}

/// If the step has an effect: the tool that it still needs, if any.
fn effect(
    words: &Words,
    step: &Step,
    services: &[usize],
    has_tool: impl Fn(&str) -> bool,
) -> Option<Option<Reach>> {
    let (verb, object) = (step.span.start, step.span.start + 1..step.span.end);
    let acts = Some(Some(Reach::Custom { acts: true }));
    let goes_to = |nouns: &str| {
        let mut leads = object.clone().filter(|&at| words.is(at, "to into in"));
        leads.any(|at| words.has(&(at + 1..step.span.end.min(at + 5)), nouns))
    };
    let is_stored =
        !services.is_empty() || goes_to(STORES) || goes_to("database db table cart list sqlite postgres");
    if step.activity.phase != Phase::Deliver {
        let first = words.content(&object).next().map(|at| words.phrase(at).end.min(step.span.end) - 1);
        let is_artefact = first.is_some_and(|at| words.is_form(at, ARTEFACTS) && !words.is_form(at, "pdf"));
        let is_effect = (words.is_form(verb, "create generate make produce build") && is_artefact)
            || (words.is_form(verb, "schedule")
                && words.has(&object, "meeting appointment call interview post"))
            || (words.is_form(verb, "write") && goes_to("database db sqlite postgres"))
            || (words.is_form(verb, "hand route dispatch") && goes_to("human person"))
            || object.clone().any(|at| words.follows(at, "by via") && words.is(at, "email mail text phone"));
        return if is_effect { acts } else { None };
    }
    let is_colleague =
        |at: usize| words.is(at, "agent agents") || activities::of_role(&words.all[at]).is_some();
    let to_colleague = object.clone().skip_while(|&at| !words.is(at, "to")).any(is_colleague)
        && !words.has(&object, "human person")
        && !words.is_form(verb, "email notify alert");
    let is_said = (words.is_form(verb, "add") && !is_stored)
        || (words.is_form(verb, "deliver share issue")
            && !is_stored
            && (words.has(&object, WRITINGS) || words.has(&object, "verdict result finding answer")))
        || (services.is_empty() && (to_colleague || words.has(&object, "back pdf")));
    if is_said {
        return Some(None);
    }
    let has_place = object.clone().any(|at| words.is(at, "to into in"));
    let is_filed = !has_place
        || words.has(&object, "file folder directory disk markdown json csv txt md text pdf")
        || words.typed(&object).contains('/');
    if !is_stored
        && (has_tool("file_writer") || (is_filed && words.is_form(verb, "save store export record")))
    {
        return Some((!has_tool("file_writer")).then_some(Reach::Catalog("file_writer")));
    }
    // "Runs SQL queries" and "visits web pages" are what those tools do.
    let is_reading = step.activity == &activities::ACT
        && !words.is_form(verb, "insert delete remove upload sync move push")
        && has_tool("sql_query web_search web_scraper vector_search calculator pdf_reader file_reader");
    if is_reading { Some(None) } else { acts }
}

/// The tool for a step that needs facts which its request does not hold. `has_source`: the plan has a tool that reads.
fn data(words: &Words, step: &Step, has_source: bool) -> Option<Reach> {
    let (verb, object) = (step.span.start, step.span.start + 1..step.span.end);
    let own = Some(Reach::Custom { acts: false });
    let gathers = step.activity.phase == Phase::Gather;
    let is_owned = |at: usize| {
        words.is(at, "my our")
            && (words.has(&(at + 1..step.span.end.min(at + 3)), STORES)
                || words.has(&(at + 1..step.span.end.min(at + 3)), "emails mail")
                || !has_source
                    && (gathers
                        || words.follows(at, "from against over")
                        || (words.follows(at, "about") && words.is_form(verb, "answer"))))
            && !words.is_form(at + 1, "question request message text input prompt description preference")
    };
    let looks = gathers || words.is_form(verb, "check verify validate compare");
    if object.clone().any(is_owned) || (looks && words.has(&object, STORES) && !has_source) {
        return own;
    }
    if looks
        && !words.is_form(verb, "extract parse")
        && words.has(&object, "status balance availability")
        && !has_source
    {
        return own;
    }
    let is_given = words.has(&object, "text input request question article given pasted");
    if has_source
        || (is_given && !words.is_form(verb, "search browse"))
        || words.is_form(verb, "extract parse")
    {
        return None;
    }
    let is_public = (words.has(&object, PUBLIC_FACTS)
        && !matches!(step.activity.phase, Phase::Plan | Phase::Adapt))
        && step.activity != &activities::WRITE
        || (looks && words.has(&object, "price"));
    if words.is_form(verb, "monitor track") || (words.is_form(verb, "keep") && words.is(verb + 1, "track")) {
        return own;
    }
    if is_public || words.is_form(verb, "search browse google") {
        return Some(Reach::Catalog("web_search"));
    }
    let fetches = words.is_form(verb, "fetch retrieve load pull query download ingest call scrape crawl")
        || (words.is_form(verb, "look") && words.has(&object, "up"));
    if fetches && step.has_object() { own } else { None }
}
