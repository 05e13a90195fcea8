//! Accounts for every word of a request.
//!
//! The readers say which words they used. What is left over is a part of the request too, and it is unmet unless
//! a task's instruction can see to it.

use itertools::Itertools as _;

use super::lexicon::{ANY_PROJECT, INTERFACES, LANGUAGES, MANNER, MEDIA, PUBLIC_FACTS, STORES};
use super::parts::{Need, Part};
use super::steps::Reading;
use super::tools::{CUSTOM, RETRIEVAL, ToolWish};
use super::wishes::Wishes;
use super::words::{ARTICLES, Gap, Span, Words, overlap, within};
use super::{activities, control, examples, kind, naming, outside};
use crate::catalog::{Catalog, Feature};

const TIMING: &str =
    "nothing runs on a schedule or a trigger; the project runs once each time that it is started.";
const INTERFACE: &str =
    "there is no such user interface; the project runs on the command line or behind its API.";
const PDF: &str = "no tool makes a PDF; results are text.";
const MEDIUM: &str = "the agents are given text, and no tool reads this.";
const FOLDER: &str = "a tool can use only a folder inside the project.";

/// The parts of the request. The tools that its steps and leftovers need are added to `wishes`.
pub(super) fn account(words: &Words, reading: &Reading, wishes: &mut Wishes, catalog: &Catalog) -> Vec<Part> {
    let mut ledger = Ledger::new(words, reading, wishes);
    outside::equip(words, reading, wishes, |at| within(&ledger.no_names, at));
    let is_bare = reading.steps.is_empty() && wishes.tools.all.is_empty();
    if let Some(at) = ledger.head.clone().find(|&at| is_bare && words.is_form(at, PUBLIC_FACTS)) {
        wishes.tools.add("web_search", at..at + 1);
    }
    wishes.tools.settle(words, catalog);
    ledger.note_impossible(wishes);
    ledger.note_media(wishes);
    ledger.note_leftovers(wishes);
    ledger.note_names(wishes);
    ledger.note_used(wishes);
    ledger.parts.sort_by_key(|part| part.span.start);
    ledger.parts
}

struct Ledger<'a> {
    words: &'a Words<'a>,
    reading: &'a Reading,
    /// The words for the project itself: "a wedding planning crew".
    head: Span,
    /// Words whose capitals make them no service's name.
    no_names: Vec<Span>,
    parts: Vec<Part>,
}

impl<'a> Ledger<'a> {
    fn new(words: &'a Words, reading: &'a Reading, wishes: &Wishes) -> Self {
        let head = kind::head(words);
        let noun = head.clone().rfind(|&at| kind::names_agents(words, &(at..at + 1)));
        // "Senior Researcher" is a title, and "Notion agent" is not.
        let is_titled = |span: &&Span| words.typed(&(span.end - 1..span.end)).starts_with(char::is_uppercase);
        let titles = reading.subjects.iter().map(|subject| &subject.span).filter(is_titled);
        // A name in these is still a wish of its own: "remembers it in Redis", "if Stripe has it".
        let open = wishes.features.iter().filter(|(it, _)| matches!(it, Feature::Chat | Feature::Approval));
        let open = open.map(|(_, span)| span).chain(wishes.conditions.stated()).collect_vec();
        let no_names = (wishes.taken.iter().filter(|span| !open.contains(span)))
            .chain(titles)
            .chain(wishes.labels.iter().map(|labels| &labels.list))
            .cloned()
            .chain(wishes.handoff.iter().filter_map(|it| Some(it.list.as_ref()?.list.clone())))
            .chain(examples::quotes(words).into_iter().map(|(span, _)| span))
            .chain(naming::given(words).map(|(_, span)| span))
            .chain(words.find_any(
                "sqlite|postgres|postgresql|mysql|tavily|serper|google search|search google|docker",
            ))
            .collect();
        let head = head.start..noun.map_or(head.start, |noun| noun + 1);
        Self { words, reading, head, no_names, parts: Vec::new() }
    }

    fn add(&mut self, span: &Span, need: Need) {
        self.parts.push(Part::new(self.words, span, need));
    }

    fn is_listed(&self, at: usize) -> bool {
        within(self.parts.iter().filter(|part| !part.is_met).map(|part| &part.span), at)
    }

    /// The phrase around `at`, with the preposition before it and without the verb of its step.
    fn phrase(&self, at: usize) -> Span {
        let (words, phrase) = (self.words, self.words.phrase(at));
        let start = phrase.start - usize::from(words.follows(phrase.start, ARTICLES));
        start - usize::from(words.follows(start, "using with via through on in from by to"))..phrase.end
    }

    fn note_impossible(&mut self, wishes: &Wishes) {
        let words = self.words;
        wishes.timing.iter().for_each(|span| self.add(span, Need::Impossible(TIMING)));
        wishes.tools.bad_folders.iter().for_each(|span| self.add(span, Need::Impossible(FOLDER)));
        for span in &wishes.tools.written_pdfs {
            self.add(&self.phrase(span.start), Need::Impossible(PDF));
        }
        let screens = words.find_any(
            "web app|mobile app|web page for|browser extension|voice assistant|\
             voice agent|by voice|voice input|voice output",
        );
        let nouns = (0..words.len()).filter(|&at| words.is(at, INTERFACES) && !words.all[at].negated);
        for at in screens.iter().map(|span| span.start).chain(nouns) {
            let step = self.reading.steps.iter().find(|step| step.span.contains(&at));
            let phrase = self.phrase(at);
            // "Writes a speech" and "reviews frontend code" are about one, and do not ask for one.
            let is_object = step.is_some_and(|step| {
                !(step.span.start..=phrase.start)
                    .any(|word| words.is(word, "with via through in on using to by"))
                    && !words.is(at, "aloud dashboard")
            });
            let is_role =
                self.reading.subjects.iter().any(|it| it.span.contains(&at) && it.activity.is_some());
            let is_met = words.has(&phrase, "command cli terminal");
            if !(is_object || is_role || is_met || self.is_listed(at) || within(&self.no_names, at)) {
                self.add(&phrase, Need::Impossible(INTERFACE));
            }
        }
    }

    /// "Describes a photo" is a step like any other, but no photo reaches the agent.
    fn note_media(&mut self, wishes: &Wishes) {
        let words = self.words;
        for step in self.reading.steps.iter().filter(|step| step.activity.phase != activities::Phase::Deliver)
        {
            let has_tool =
                wishes.tools.all.iter().any(|tool| tool.spans.iter().any(|it| overlap(it, &step.span)));
            let is_given = |&at: &usize| {
                let phrase = words.phrase(at);
                let is_thing = at + 1 == phrase.end || words.is_form(at + 1, "file");
                let is_source = words.has(&(phrase.start.saturating_sub(2)..phrase.start), "from in");
                let is_object = words.content(&(step.span.start + 1..phrase.start)).next().is_none();
                let reads = step.activity != &activities::WRITE && step.activity != &activities::PLAN;
                words.is_form(at, MEDIA) && is_thing && (is_source || (is_object && reads))
            };
            if let Some(at) = step.span.clone().find(is_given).filter(|_| !has_tool) {
                self.add(&self.phrase(at), Need::Impossible(MEDIUM));
            }
        }
    }

    /// Runs of words that no reader used.
    fn note_leftovers(&mut self, wishes: &mut Wishes) {
        let (words, reading) = (self.words, self.reading);
        let mut is_used = vec![false; words.len()];
        let others =
            [words.find_any(control::PARALLEL), self.no_names.clone(), vec![self.head.clone()]].concat();
        let used = (wishes.taken.iter().chain(&wishes.tools.settings).chain(&others))
            .chain(wishes.features.iter().filter(|(it, _)| *it != Feature::When).map(|(_, span)| span))
            .chain(wishes.tools.all.iter().flat_map(|tool| &tool.spans))
            .chain(reading.steps.iter().map(|step| &step.span))
            .chain(reading.subjects.iter().map(|subject| &subject.span))
            .chain(&reading.mentions)
            .chain(self.parts.iter().map(|part| &part.span));
        used.for_each(|span| is_used[span.clone()].fill(true));
        // "Otherwise do not reply" is met by a branch with no task.
        let forbidden = wishes.conditions.actions().flat_map(Span::clone).filter(|&at| words.all[at].negated);
        forbidden.for_each(|at| is_used[at] = true);

        let mut at = 0;
        while let Some(start) = (at..words.len()).find(|&at| !is_used[at]) {
            let ends = |&next: &usize| {
                is_used[next]
                    || words.gap(next) == Gap::Sentence
                    || (words.opens_clause(next) && words.content(&(next..next + 1)).count() == 0)
                    || words.gap(next) == Gap::Comma
            };
            at = (start + 1..words.len()).find(ends).unwrap_or(words.len());
            self.note_leftover(words.trimmed(&(start..at)), wishes);
        }
    }

    fn note_leftover(&mut self, span: Span, wishes: &mut Wishes) {
        let words = self.words;
        let is_member = |at: usize| {
            let mut members = self.reading.subjects.iter().flat_map(|subject| subject.span.clone());
            activities::of_role(&words.all[at]).is_some()
                && members.any(|own| words.all[own].text == words.all[at].text)
        };
        let asks = |&at: &usize| {
            !words.is_form(at, ANY_PROJECT) && words.all[at].number().is_none() && !is_member(at)
        };
        let content = words.content(&span).filter(asks).collect_vec();
        let Some(&first) = content.first() else { return };
        let names =
            content.iter().any(|&at| outside::is_name(words, at) && !outside::is_topic(words, at, None));
        let after_tool = |templates: &[&str]| {
            let mut tools = wishes.tools.all.iter().filter(|tool| templates.contains(&&*tool.template));
            tools.any(|tool| {
                tool.spans.iter().any(|own| words.phrase(own.start).contains(&first) || own.end == span.start)
            })
        };
        let is_equipment = words.has(&span, "tool integration integrate access connect connection api apis")
            || (words.has(&span, STORES) && words.has(&span, "my our"));
        let opening = words.start(span.start, Gap::Sentence);
        let is_context = words.is(opening, "i we i'm we're my our")
            && !words.has(&words.sentence(opening), "want need like should must");
        let is_subject = words.is(span.start, "about for of based according on regarding")
            && !words.opens_clause(span.start)
            || words.is(span.start, "about for based")
            || self.reading.subjects.iter().any(|subject| {
                subject.span.end == span.start
                    && words.gap(span.start) == Gap::Comma
                    && !words.is(span.start, "with using")
            });
        let is_manner = words.has(&span, MANNER)
            || words.has(&span, LANGUAGES)
            || words.has(&span, "answer reply response");
        // "The report is", before "emailed to me".
        let is_acted_on = words.is(span.end - 1, "is are be")
            && self.reading.steps.iter().any(|step| step.span.start == span.end);
        // "Technical ones to", before "a support agent".
        let is_routed = words.is(span.end - 1, "to")
            && within(wishes.handoff.iter().map(|it| &it.colleagues), span.start);
        // An item of a list is what the item before it is: "with a title, a hook and a moral".
        let listed = self.parts.last().filter(|last| {
            last.need == Need::Detail
                && span.start - last.span.end.min(span.start) < 2
                && words.gap(span.start) < Gap::Sentence
                && !words.has(&span, "with using is be it")
        });
        if after_tool(&["http_client", "mcp_client", "web_scraper"])
            || (!names && after_tool(&[RETRIEVAL, "sql_query", "file_reader", "pdf_reader", "file_writer"]))
        {
            self.add(&span, Need::Detail);
        } else if is_equipment {
            let tool = outside::custom(
                words,
                wishes,
                "use",
                &(first..span.end),
                &format!("use {}", words.quoted(&(first..span.end))),
            );
            wishes.tools.all.push(ToolWish { spans: vec![span], ..tool });
        } else if names {
            let last = words.phrase(content[content.len() - 1]);
            self.add(&(span.start.min(last.start)..last.end), Need::Name);
        } else if let Some(last) = listed {
            let start = last.span.start;
            self.parts.pop();
            self.add(&(start..span.end), Need::Detail);
        } else if is_context || is_subject || is_manner || is_acted_on || is_routed {
            self.add(&span, Need::Detail);
        } else {
            self.add(&span, Need::Unknown);
        }
    }

    /// Names among used words: a task can mention Pinecone, but that does not make it use Pinecone.
    fn note_names(&mut self, wishes: &Wishes) {
        let words = self.words;
        for at in 0..words.len() {
            let step = self.reading.steps.iter().find(|step| step.span.contains(&at));
            let is_means = words.follows(at, "using via")
                && words.content(&(at..at + 1)).count() == 1
                && words.token(at).end == words.phrase(at).end
                && !words.is_form(at, ANY_PROJECT)
                && !words.is_form(at, MANNER)
                && !words.all[at].text.ends_with('s')
                && !wishes.tools.all.iter().any(|tool| within(&tool.spans, at));
            let is_store =
                wishes.tools.all.is_empty() && self.head.contains(&at) && words.is(at, "calendar inbox");
            let is_named = outside::is_name(words, at) && !outside::is_topic(words, at, step);
            if !(is_named || is_means || is_store) || words.all[at].negated {
                continue;
            }
            // A tool that goes out to a service stands for the names in its step, or in its phrase.
            let reaches = |templates: &[&str], own: &Span| {
                let mut tools = wishes.tools.all.iter().filter(|tool| templates.contains(&&*tool.template));
                tools.any(|tool| tool.spans.iter().any(|span| overlap(span, own)))
            };
            let own = step.map_or(words.phrase(at), |step| step.span.clone());
            let is_reached = reaches(&[CUSTOM], &(at..at + 1))
                || (!is_means && reaches(&["http_client", "web_scraper", "web_search"], &own))
                || (reaches(&["mcp_client"], &words.sentence(at)) && !self.head.contains(&at))
                || wishes.tools.all.iter().any(|tool| tool.id.split('_').any(|part| part == words.lower(at)));
            let is_verb = step.is_some_and(|step| step.span.start == at);
            if !(is_reached
                || is_verb
                || self.is_listed(at)
                || within(self.no_names.iter().chain(&wishes.tools.settings), at))
            {
                self.add(&self.phrase(at), Need::Name);
            }
        }
    }

    fn note_used(&mut self, wishes: &Wishes) {
        let words = self.words;
        wishes.framework.iter().for_each(|(id, span)| self.add(span, Need::Framework(id.clone())));
        wishes.llm.iter().for_each(|llm| self.add(&llm.span, Need::Provider(llm.provider.clone())));
        wishes.conditions.remarks.iter().for_each(|span| self.add(span, Need::Detail));
        for (feature, span) in &wishes.features {
            let verb =
                wishes.consent.as_ref().and_then(|it| it.verb).filter(|_| *feature == Feature::Approval);
            self.add(
                &(span.start..verb.map_or(span.end, |verb| words.part_end(verb))),
                Need::Feature(*feature),
            );
        }
        for tool in &wishes.tools.all {
            let need =
                Need::Tool { template: tool.template.clone(), acts: tool.acts, is_guess: tool.is_guess };
            tool.spans.first().into_iter().for_each(|span| self.add(span, need.clone()));
        }
        for step in &self.reading.steps {
            let has_tool =
                wishes.tools.all.iter().any(|tool| tool.spans.iter().any(|it| it.start == step.span.start));
            if !has_tool && step.activity.phase != activities::Phase::Deliver {
                self.add(&step.span, Need::Work(step.activity));
            }
        }
    }
}
