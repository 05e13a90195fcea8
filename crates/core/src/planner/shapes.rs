//! Typed answers ("as JSON with name, price and date"), and work that is done for each item of one.

use itertools::Itertools as _;
use serde_json::{Map, Value, json};

use super::activities::{self, Phase};
use super::roles::{self, Job};
use super::timing::PERIODS;
use super::words::{Gap, Span, Words};
use crate::spec::names;

const TYPED: &str = "as json|in json|into json|to json|json with|json object|json output|json list|json array|\
    return json|output json|as a json|as valid json|structured output|structured data|structured json|\
    structured result|structured response|structured answer|structured record|structured object|typed answer|\
    typed output|typed result|typed object|typed response|pydantic model|pydantic object|with the fields|\
    json schema|json containing";

/// JSON's types, and what people call them.
const TYPES: [(&str, &str); 5] = [
    ("array", "list array"),
    ("boolean", "boolean bool true"),
    ("integer", "integer int"),
    ("number", "number float decimal"),
    ("string", "string str text"),
];

pub(super) struct Typed {
    /// From the cue to the last of the fields that follow it.
    pub span: Span,
    fields: Vec<Span>,
}

impl Typed {
    pub fn find(words: &Words, is_taken: impl Fn(usize) -> bool) -> Option<Self> {
        let cue = words.find_any(TYPED).into_iter().find(|cue| !cue.clone().any(&is_taken))?;
        let end = words.end(cue.start, Gap::Sentence);
        let opens_list = |&at: &usize| {
            let before = &words.prompt[words.all[at - 1].bytes.end..words.all[at].bytes.start];
            let is_opened = words.follows(at, "with containing including fields keys has")
                || before.contains([':', '(', '{']);
            is_opened
                && !words.is(at, "fields keys following with")
                && !words.is(at + 1, "fields keys following")
        };
        let start = (cue.end..end.min(cue.end + 6)).find(opens_list);
        let fields = start.map(|start| items(words, start..words.part_end(start))).unwrap_or_default();
        let end = fields.last().map_or(words.phrase(cue.end - 1).end, |last| in_brackets(words, last).end);
        Some(Self { span: cue.start..end, fields })
    }

    pub fn apply(&self, words: &Words, jobs: &mut [Job]) {
        let at = roles::spoken_of(jobs, self.span.start);
        // After a review loop, it is the finished work that has the form, not the verdict on it.
        let at = if jobs[at].repeat.is_some() { jobs.len() - 1 } else { at };
        // In "extracts the name and the date, and returns them as JSON", the fields are what is extracted.
        let extracts =
            |job: &&Job| !job.span.is_empty() && words.is_form(job.span.start, "extract pull parse return");
        let mut extracted = jobs[..=at].iter().rev().filter(extracts).map(|job| {
            let stops = |&next: &usize| next == self.span.start || words.is(next, "from as in into out");
            items(words, job.span.start + 1..job.span.clone().find(stops).unwrap_or(job.span.end))
        });
        let fields = match self.fields.is_empty() {
            true => extracted.find(|fields| fields.len() > 1).unwrap_or_default(),
            false => self.fields.clone(),
        };
        // What a document does not have must not be made up to fit the schema.
        let may_lack = jobs[..=at].iter().any(|job| job.activity == &activities::READ);
        let mut properties: Map<_, _> = fields.iter().map(|field| property(words, field, may_lack)).collect();
        // A job that chooses has a field of this name already.
        properties.retain(|name, _| name != "choice" || jobs[at].choices.is_empty());
        let record = if properties.is_empty() { json!({ "type": "object" }) } else { object(properties) };
        let said =
            self.span.start.saturating_sub(3)..self.fields.first().map_or(self.span.end, |it| it.start);
        let is_list = words.has(&said, "list array") && !words.is(said.start, "lists");
        jobs[at].output = Some(if is_list { list("items", record) } else { record });
    }
}

/// The items of "name, price and a list of tags", without what is said of them in brackets.
fn items(words: &Words, list: Span) -> Vec<Span> {
    let (mut items, mut is_last, mut depth) = (Vec::<Span>::new(), false, 0);
    for at in list.clone() {
        let before = &words.prompt[words.all[at.saturating_sub(1)].bytes.end.min(words.all[at].bytes.start)
            ..words.all[at].bytes.start];
        if at > list.start {
            depth += before.matches('(').count() as i32 - before.matches(')').count() as i32;
        }
        let starts = at == list.start || words.gap(at) == Gap::Comma || words.follows(at, "and");
        match items.last_mut() {
            _ if depth < 0
                || (depth == 0
                    && is_last
                    && (starts && !words.follows(at, "and") || words.is(at, "and"))) =>
            {
                break;
            }
            _ if depth > 0 => {}
            _ if words.is(at, "and") => is_last = true,
            Some(last) if !starts => last.end = at + 1,
            _ => items.push(at..at + 1),
        }
    }
    items.retain(|item| words.content(item).next().is_some());
    items
}

/// What is said of a field in brackets after it, which may be nothing: "year (integer)".
fn in_brackets(words: &Words, field: &Span) -> Span {
    let after = words.all[field.end - 1].bytes.end;
    let rest = &words.prompt[after..];
    let close = rest.find(')').filter(|_| rest.trim_start().starts_with('(')).unwrap_or(0);
    field.end..words.all.partition_point(|word| word.bytes.start < after + close).max(field.end)
}

fn property(words: &Words, field: &Span, may_lack: bool) -> (String, Value) {
    let is_counted = words.has(field, "number") && words.has(field, "of");
    let first =
        words.content(field).find(|&at| !words.is(at, "list") || at + 1 == field.end).unwrap_or(field.start);
    let end = if is_counted { field.end } else { words.phrase(first).end.min(field.end) };
    let start = words.token(first).start.max(field.start);
    let named = (start..end).filter(|&at| at == start || !words.is(at, "field fields"));
    let name = names::identifier(&named.map(|at| words.lower(at)).join(" "), "field");
    let last = &words.all[end - 1];
    let said = in_brackets(words, field);
    let stated = TYPES.iter().find(|(_, names)| words.has(&said, names)).map(|&(kind, _)| kind);
    let is_plural = last.text.ends_with('s') && !last.is("status address analysis diagnosis");
    let kind = match stated {
        Some(kind) => kind,
        None if words.is(field.start, "is has whether") => "boolean",
        None if is_counted || last.is("count quantity age year") => "integer",
        None if last
            .is("price amount total cost score rating confidence probability salary tax subtotal") =>
        {
            "number"
        }
        None if is_plural || words.has(field, "list") => "array",
        None => "string",
    };
    if kind == "array" {
        return (name, json!({ "type": "array", "items": { "type": "string" } }));
    }
    (name, json!({ "type": if may_lack { json!([kind, "null"]) } else { json!(kind) } }))
}

fn object(properties: Map<String, Value>) -> Value {
    let names = properties.keys().cloned().collect_vec();
    json!({ "type": "object", "properties": properties, "required": names, "additionalProperties": false })
}

fn list(field: &str, item: Value) -> Value {
    object(Map::from_iter([(field.to_owned(), json!({ "type": "array", "items": item }))]))
}

/// "For each topic", "summarises each of them".
pub(super) struct Each {
    pub span: Span,
    /// The word for an item, unless it is "one" or "them".
    noun: Option<usize>,
}

impl Each {
    pub fn find(words: &Words, is_taken: impl Fn(usize) -> bool) -> Option<Self> {
        let is_cue = |&at: &usize| words.is(at, "each every") && !words.all[at].negated && !is_taken(at);
        (0..words.len()).filter(is_cue).find_map(|at| {
            let is_for = words.follows(at, "for");
            let skips = |&next: &usize| {
                words.gap(next) < Gap::Comma
                    && words.is(next, "of the these those them one several many multiple")
            };
            let first = (at + 1..).find(|next| !skips(next))?;
            let has_noun = words.gap(first) < Gap::Comma && words.content(&(first..first + 1)).count() == 1;
            let noun = (has_noun && !words.follows(first, "them one") && !words.starts_object(first + 1))
                .then(|| {
                    let rest = first + 1..words.phrase(first).end;
                    let is_verb = |&next: &usize| {
                        let is_inflected = words.gap(next) == Gap::Space
                            && words.all[next].text.ends_with('s')
                            && !words.is(at + 1, "of");
                        (words.activity(next).is_some() || is_inflected)
                            && next + 1 < words.end(next, Gap::Comma)
                    };
                    rest.clone().find(is_verb).unwrap_or(rest.end) - 1
                });
            let is_plural = |word: usize| words.all[word].text.ends_with('s');
            // Without "for", it is one of many only if many were spoken of: "classifies each ticket" is one run.
            let were_many = words.is(at + 1, "of")
                || (0..at).any(|word| match noun {
                    Some(noun) => is_plural(word) && words.all[word].is_like(&words.all[noun]),
                    None => is_plural(word) && words.activity(word).is_none(),
                });
            let is_other = noun.is_some_and(|noun| {
                words.is_form(noun, PERIODS)
                    || words.is_form(noun, "time turn agent call step answer run user message")
            }) || words.is(at + 1, "other with")
                || words.is(at + 2, "which whom");
            // "With a reason for each" is a part of one answer.
            let is_part =
                (words.start(at, Gap::Comma)..at).any(|word| words.is(word, "with")) && noun.is_none();
            let span = at - usize::from(is_for)..noun.map_or(first, |noun| noun + 1);
            ((is_for || were_many) && !is_other && !is_part).then_some(Self { span, noun })
        })
    }

    /// Whether it comes before the work that it speaks of.
    pub fn leads(&self, words: &Words) -> bool {
        words.opens_clause(self.span.start) || words.follows(self.span.start, "that which")
    }

    /// Makes the job before those that it speaks of answer with a list. False if it speaks of none.
    pub fn apply(&self, words: &Words, jobs: &mut Vec<Job>) -> bool {
        let end = words.end(self.span.start, Gap::Sentence);
        let is_later = |job: &Job| (self.span.start..end).contains(&job.span.start);
        let first = match self.leads(words) {
            true => jobs.iter().position(is_later),
            false => Some(roles::spoken_of(jobs, self.span.start)),
        };
        let can_repeat = |job: &Job| job.choices.is_empty() && job.lead.is_none() && job.when.is_none();
        let Some(mut first) = first.filter(|&first| can_repeat(&jobs[first])) else { return false };
        let item = self.noun.map_or("item".into(), |noun| words.lower(noun));
        let field = names::identifier(&plural(&item), "items");
        if first == 0 || !can_repeat(&jobs[first - 1]) || jobs[first - 1].beside {
            let instructions = vec![format!("list the {} that the request names", plural(&item))];
            let (role, name) = (jobs[first].role.clone(), "list".into());
            jobs.insert(first, Job { role, name, instructions, ..Job::implied(&activities::READ) });
            first += 1;
        }
        let source = &mut jobs[first - 1];
        let has_list = source.output.as_ref().is_some_and(|output| output["properties"]["items"].is_object());
        let field = if has_list { "items".into() } else { field };
        if !has_list {
            source.output = Some(list(&field, source.output.take().unwrap_or(json!({ "type": "string" }))));
        }
        (jobs[first].for_each, jobs[first].beside) = (Some(field), false);
        // "For each topic, researches it and writes a section" goes on until the results are brought together.
        for at in first + 1..jobs.len() {
            let (job, start) = (&jobs[at], jobs[at].span.start);
            let gathers = words
                .is_form(start, "combine merge compile consolidate aggregate synthesise rank compare")
                || words.has(&job.span, "all them everything together")
                || (start.saturating_sub(4)..start).any(|word| words.is(word, "then finally"))
                || (job.activity.phase == Phase::Deliver && !words.has(&job.span, "it each"));
            if !self.leads(words) || !is_later(job) || !can_repeat(job) || gathers {
                break;
            }
            let text = || json!({ "type": "string" });
            let result = object(Map::from_iter([(item.clone(), text()), ("result".into(), text())]));
            jobs[at - 1].output.get_or_insert(result);
            (jobs[at].for_each, jobs[at].beside) = (Some(String::new()), false);
        }
        true
    }
}

fn plural(noun: &str) -> String {
    match noun.strip_suffix('y') {
        _ if noun.ends_with('s') => noun.into(),
        Some(stem) if !stem.ends_with(['a', 'e', 'o']) => format!("{stem}ies"),
        _ => format!("{noun}s"),
    }
}
