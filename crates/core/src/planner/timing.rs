//! Words that say when a project is to run: a schedule, or an event that is to start it.

use super::words::{ARTICLES, Gap, Span, Words};

pub(super) const PERIODS: &str = "second minute hour day night morning afternoon evening week weekday weekend \
    fortnight month quarter year monday tuesday wednesday thursday friday saturday sunday";
const MAX_TRIGGER_WORDS: usize = 20;
const EVENTS: &str = "new arrive come land open create upload receive push submit add change drop sign fail \
    appear merge post publish fire happen exceed fall rise";

pub(super) fn find(words: &Words, is_taken: impl Fn(usize) -> bool) -> Vec<Span> {
    let mut found: Vec<Span> = Vec::new();
    for at in (0..words.len()).filter(|&at| !words.all[at].negated && !is_taken(at)) {
        let Some(span) = schedule_at(words, at).or_else(|| trigger_at(words, at)) else { continue };
        match found.last_mut() {
            Some(last) if last.end >= span.start => last.end = last.end.max(span.end),
            _ => found.push(span),
        }
    }
    found
}

fn schedule_at(words: &Words, at: usize) -> Option<Span> {
    let rest = at + 1..(at + 1..at + 4).find(|&next| words.gap(next) >= Gap::Comma).unwrap_or(at + 4);
    let period = rest.clone().find(|&next| words.is_form(next, PERIODS));
    let stands_alone = rest.is_empty() || words.content(&(at + 1..at + 2)).next().is_none();
    let end = match &*words.all[at].text {
        // "A plan for each day" is about days, and is not made daily.
        "every" | "each" if !words.follows(at, "for of") => {
            period.filter(|&period| words.content(&(at + 1..period)).all(|word| is_count(words, word)))?
        }
        "once" | "twice" | "times" if words.is(at + 1, "a an per") => period?,
        "on" => {
            period.filter(|&day| day == at + 1 && words.lower(day).trim_end_matches('s').ends_with("day"))?
        }
        "at" if words.is(at + 1, "midnight noon night dawn") => at + 1,
        "at" => {
            rest.clone().take_while(|&next| is_count(words, next) || words.is(next, "am pm")).last().filter(
                |&last| words.lower(last).ends_with('m') || words.typed(&(at..last + 1)).contains(':'),
            )?
        }
        // "A weekly menu" is not made weekly.
        "hourly" | "daily" | "nightly" | "weekly" | "monthly" | "quarterly"
            if stands_alone && !words.follows(at, ARTICLES)
                || words.is_form(at + 1, "digest briefing run job") =>
        {
            at
        }
        "cron" | "periodically" | "continuously" | "regularly" | "overnight" | "scheduled" => {
            words.phrase(at).end - 1
        }
        "schedule" | "timer" | "background" | "clock" if at > 1 && words.is(at - 2, "on in around") => {
            return Some(at - 2..at + 1);
        }
        _ => return None,
    };
    // "Every Monday morning".
    Some(at..(end + 1..).find(|&next| words.gap(next) >= Gap::Comma || !words.is_form(next, PERIODS))?)
}

fn is_count(words: &Words, at: usize) -> bool {
    let word = &words.all[at];
    word.number().is_some()
        || word.text.starts_with(|c: char| c.is_ascii_digit())
        || word.is("few half single")
}

fn trigger_at(words: &Words, at: usize) -> Option<Span> {
    if !words.is(at, "whenever when each every any as on") && !words.is_form(at, "trigger listen watch") {
        return None;
    }
    let is_verb = |&next: &usize| words.starts_object(next + 1) && words.activity(next).is_some();
    let end = words.end(at, Gap::Comma).min(at + MAX_TRIGGER_WORDS);
    let end = (at + 3..end).find(|next| words.is(*next, "and then") || is_verb(next)).unwrap_or(end);
    let clause = at..end;
    let is_always = words.is(at, "whenever")
        || (words.is(at, "each every any") && words.is(at + 1, "time"))
        || (words.is(at, "as") && words.is(at + 1, "soon"));
    let is_asked = words.has(&clause, "ask say question need unsure want");
    let is_event =
        words.is(at, "when") && words.has(&clause, EVENTS) && !words.has(&clause, "review test check");
    let is_named = (words.is_form(at, "trigger listen watch") && words.is(at + 1, "by on for when to"))
        || (words.is(at, "on") && words.is(at + 1, "every each") && !words.is_form(at + 2, "turn call step"));
    (((is_always || is_event) && !is_asked) || is_named).then_some(clause)
}
