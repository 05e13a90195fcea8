//! Branches that are stated as conditions: "if", "unless", "otherwise", before their action or after it.
//!
//! The question is always put in the user's own words, negations included. Only "unless" and a negated action
//! ("do not publish if") put the action on the answer "no".

use itertools::Itertools as _;

use super::lexicon::{GRAMMAR, MODALS, NEGATIVES};
use super::roles::Job;
use super::words::{Gap, Span, Words};
use super::{activities, handoffs};
use crate::spec::names;

/// Tests that only the agent at work can make. They stay in its instruction.
const OWN_JUDGEMENT: &str = "needed necessary possible required relevant appropriate unsure asked any know";
/// Actions that are a way of answering, and no work of their own.
const REMARKS: &str = "say admit apologise mention note guess ask";
const NEITHER: &str = "none of these";

/// One way that the work can take.
struct Arm {
    /// None for "otherwise".
    test: Option<Span>,
    /// The action is for when the test does not hold.
    is_inverted: bool,
    /// The words that state the condition.
    stated: Span,
    action: Span,
}

/// Ways of which the work takes one at most.
pub(super) struct Decision {
    arms: Vec<Arm>,
}

#[derive(Default)]
pub(super) struct Conditions {
    pub decisions: Vec<Decision>,
    /// Conditions, with their actions, that an agent can heed in its answer: "if you do not know, say so".
    pub remarks: Vec<Span>,
    /// Conditions for going back, which are a review loop's.
    pub of_loops: Vec<Span>,
}

impl Conditions {
    /// `is_taken` tells the words that have been given another meaning.
    pub fn find(words: &Words, is_taken: impl Fn(usize) -> bool) -> Self {
        let (mut found, mut at, mut floor) = (Self::default(), 0, 0);
        while at < words.len() {
            let Some((arm, is_chained)) = (!is_taken(at)).then(|| arm_at(words, at, floor)).flatten() else {
                at += 1;
                continue;
            };
            floor = arm.stated.end.max(arm.action.end);
            at = floor.max(at + 1);
            found.add(words, arm, is_chained);
        }
        let is_remark = |decision: &Decision| match &decision.arms[..] {
            [arm] => {
                arm.test.iter().flat_map(Span::clone).any(|at| words.is(at, OWN_JUDGEMENT))
                    || words.content(&arm.action).next().is_none_or(|verb| words.is_form(verb, REMARKS))
            }
            _ => false,
        };
        found.remarks = found.decisions.extract_if(.., |it| is_remark(it)).map(|it| it.span()).collect();
        found
    }

    fn add(&mut self, words: &Words, mut arm: Arm, is_chained: bool) {
        if words.has(&arm.action, "back again retry repeat") {
            self.of_loops.push(arm.stated);
            return;
        }
        let is_open = self.decisions.last().is_some_and(|last| last.is_open_before(words, &arm));
        let last_test = self.decisions.last().and_then(|last| last.arms.last()?.test.clone());
        if let Some(test) = arm.test.clone() {
            // "If so" and "if it is not" ask again what was asked before.
            let is_echo = words.content(&test).all(|at| words.is(at, "yes true"));
            if is_open && last_test.is_some_and(|last| is_echo || are_opposite(words, &last, &test)) {
                arm.test = None;
            } else if is_echo && let Some(asked) = asked_before(words, arm.stated.start) {
                arm.is_inverted ^= is_negated(words, &test);
                arm.test = Some(asked);
            }
        }
        if !is_open || !(is_chained || arm.test.is_none()) {
            // "Otherwise" after a loop's condition is what follows the loop.
            match arm.test {
                Some(_) => self.decisions.push(Decision { arms: vec![arm] }),
                None => self.of_loops.push(arm.stated),
            }
            return;
        }
        // "If A, ...; if B, ...; otherwise ..." is one decision.
        while let [.., earlier, last] = &mut self.decisions[..]
            && arm.test.is_none()
            && earlier.is_open_before(words, &last.arms[0])
        {
            earlier.arms.append(&mut last.arms);
            self.decisions.pop();
        }
        if let Some(last) = self.decisions.last_mut() {
            last.arms.push(arm);
        }
    }

    /// The words that state a condition, and so are no step.
    pub fn stated(&self) -> impl Iterator<Item = &Span> {
        self.arms().map(|arm| &arm.stated).chain(&self.of_loops)
    }

    pub fn actions(&self) -> impl Iterator<Item = &Span> {
        self.arms().map(|arm| &arm.action)
    }

    fn arms(&self) -> impl Iterator<Item = &Arm> {
        self.decisions.iter().flat_map(|decision| &decision.arms)
    }
}

/// The arm whose condition starts at `at`, and whether it is an "else if". Its action starts at `floor` or later.
fn arm_at(words: &Words, at: usize, floor: usize) -> Option<(Arm, bool)> {
    let Some(after_else) = otherwise_at(words, at) else {
        return tested_arm(words, at, floor).map(|arm| (arm, false));
    };
    if let Some(arm) = tested_arm(words, after_else, after_else) {
        return Some((Arm { stated: at..arm.stated.end, ..arm }, true));
    }
    let action = action_from(words, after_else);
    // "..., and archives it otherwise".
    let action = if action.is_empty() { action_before(words, at, floor)? } else { action };
    Some((Arm { test: None, is_inverted: false, stated: at..after_else, action }, false))
}

/// The position after words for "otherwise", if they start at `at`.
fn otherwise_at(words: &Words, at: usize) -> Option<usize> {
    if words.is(at, "otherwise")
        || (words.is(at, "else")
            && !words.follows(at, "everything anything something nothing someone anyone what"))
    {
        return Some(at + 1);
    }
    let is_case = words.is(at, "in") && words.is(at + 1, "which") && words.is(at + 2, "case");
    is_case.then_some(at + 3)
}

fn is_marker(words: &Words, at: usize) -> bool {
    let is_whether = at > 0 && words.gap(at) == Gap::Space && words.is_form(at - 1, ASKING);
    // "When" is a condition only with a verb of state, or in "only when".
    let is_when = words.is(at, "when")
        && (words.follows(at, "only")
            || (at + 1..words.end(at, Gap::Comma).min(at + 5)).any(|next| words.is(next, "is are isn't it")))
        && !words.has(&(at..words.end(at, Gap::Comma)), "done finish ready complete");
    (words.is(at, "if") && !is_whether && !words.follows(at, "even as")) || words.is(at, "unless") || is_when
}

const ASKING: &str =
    "check see decide determine ask know tell detect verify judge assess evaluate test out say";

fn tested_arm(words: &Words, at: usize, floor: usize) -> Option<Arm> {
    if !is_marker(words, at) {
        return None;
    }
    let (start, end) = (at - usize::from(words.follows(at, "only")), words.end(at, Gap::Sentence));
    let starts_action = |next: usize| {
        let has_object = words.starts_object(next + 1);
        let is_plain = words.all[next].is(words.activity(next).map_or("", |activity| activity.verbs));
        is_plain && has_object && !words.follows(next, "to") && !words.follows(next, MODALS)
    };
    let ends_test = |&next: &usize| {
        (words.gap(next) == Gap::Comma
            && !words.prompt[..words.all[next].bytes.start].trim_end().ends_with('>'))
            || words.is(next, "then")
            || otherwise_at(words, next).is_some()
            || starts_action(next)
            || (words.follows(next, "and but") && (words.activity(next).is_some() || is_marker(words, next)))
    };
    let test_end = (at + 2..end).find(ends_test).unwrap_or(end);
    let test = at + 1..words.trimmed(&(at..test_end)).end.max(test_end.min(at + 2));
    if test.is_empty() {
        return None;
    }
    let leads = start == floor || words.opens_clause(start) || words.follows(start, "that which");
    // After "summarise it, unless it is spam," what follows is the next step.
    let is_inserted = words.gap(start) == Gap::Comma && words.is(test_end, "and");
    let after = action_from(words, test_end);
    let action =
        if leads && !after.is_empty() && !is_inserted { after } else { action_before(words, start, floor)? };
    let verb = words.content(&action).next().unwrap_or(action.start);
    let is_forbidden = (verb.saturating_sub(2)..verb).any(|word| word >= floor && words.is(word, NEGATIVES))
        && !words.all.get(verb).is_some_and(|verb| verb.negated)
        && !test.contains(&(verb - 1));
    let is_inverted = words.is(at, "unless") ^ is_forbidden;
    Some(Arm { stated: start..test.end, test: Some(test), is_inverted, action })
}

/// The action that starts at `start`, up to the next condition or to what is done either way.
fn action_from(words: &Words, start: usize) -> Span {
    if words.gap(start) == Gap::Sentence {
        return start..start;
    }
    let end = words.end(start, Gap::Sentence);
    let ends = |&next: &usize| {
        let is_for_all = words.is(next, "finally lastly afterwards regardless")
            || (words.is(next, "either both all any") && words.is(next + 1, "way case cases"));
        is_for_all
            || otherwise_at(words, next).is_some()
            || (is_marker(words, next) && words.opens_clause(next))
    };
    let action = words.trimmed(&(start..(start..end).find(ends).unwrap_or(end)));
    // "..., and archives it otherwise" and "..., and archives it if not" belong to the next arm.
    let has_own_condition = |next: usize| {
        let part = next..words.end(next, Gap::Comma);
        part.clone().any(|word| is_marker(words, word)) || words.is(part.end - 1, "otherwise")
    };
    let next_arm =
        (action.start + 1..action.end).rfind(|&next| words.opens_clause(next) && has_own_condition(next));
    let action = words.trimmed(&(action.start..next_arm.unwrap_or(action.end)));
    if action.clone().all(|at| words.is(at, "and but or then")) { start..start } else { action }
}

/// The action that ends at `end`, where its condition starts.
fn action_before(words: &Words, end: usize, floor: usize) -> Option<Span> {
    let last = end.checked_sub(1).filter(|_| words.gap(end) < Gap::Sentence)?;
    let is_verb = |&at: &usize| {
        let is_placed = words.opens_clause(at)
            || words.follows(at, "that which who to it only not never don't")
            || words.follows(at, MODALS)
            || (at > 0 && (words.is(at - 1, "agent") || activities::of_role(&words.all[at - 1]).is_some()));
        let has_object = words.starts_object(at + 1);
        let is_known = words.activity(at).is_some() && (!words.follows(at, "to") || has_object);
        is_placed && !words.is(at, GRAMMAR) && (is_known || has_object || words.all[at].text.ends_with('s'))
    };
    let first = words.start(last, Gap::Sentence).max(floor);
    Some(words.trimmed(&((first..end).rfind(is_verb)?..end)))
}

/// What "checks whether the post is toxic" asks, in the sentence of `at` or the one before.
fn asked_before(words: &Words, at: usize) -> Option<Span> {
    let from = words.start(at.checked_sub(1)?, Gap::Sentence);
    let whether = (from..at).rfind(|&word| words.is(word, "whether if"))?;
    Some(words.trimmed(&(whether + 1..words.end(whether, Gap::Comma).min(at))))
        .filter(|asked| !asked.is_empty())
}

fn is_negated(words: &Words, test: &Span) -> bool {
    test.clone().any(|at| words.is(at, NEGATIVES))
}

/// "It is urgent" and "it is not urgent".
fn are_opposite(words: &Words, earlier: &Span, later: &Span) -> bool {
    let last = |test: &Span| words.content(test).last().map(|at| &words.all[at].text);
    is_negated(words, earlier) != is_negated(words, later) && last(earlier) == last(later)
}

impl Decision {
    /// All of its words.
    pub fn span(&self) -> Span {
        let spans = || self.arms.iter().flat_map(|arm| [&arm.stated, &arm.action]);
        spans().map(|span| span.start).min().unwrap_or(0)..spans().map(|span| span.end).max().unwrap_or(0)
    }

    /// Whether `arm` follows at once, and there is no "otherwise" yet.
    fn is_open_before(&self, words: &Words, arm: &Arm) -> bool {
        let between = self.span().end..arm.stated.start.min(arm.action.start);
        self.arms.iter().all(|arm| arm.test.is_some()) && words.content(&between).next().is_none()
    }

    /// What has to be decided, and the choice that leads to each arm.
    fn question(&self, words: &Words) -> (String, Vec<String>, Vec<String>) {
        let tests =
            self.arms.iter().filter_map(|arm| Some((arm.test.as_ref()?, arm.is_inverted))).collect_vec();
        if let [(test, is_inverted)] = tests[..] {
            let ways = if is_inverted { ["no", "yes"] } else { ["yes", "no"] };
            let question = format!("Decide whether {}.", statement(words, test));
            return (question, vec!["yes".into(), "no".into()], ways.map(String::from).into());
        }
        let (mut choices, mut lines) = (Vec::<String>::new(), Vec::new());
        for (number, (test, is_inverted)) in tests.into_iter().enumerate() {
            let not = if is_negated(words, test) ^ is_inverted { "not " } else { "" };
            let last = words.content(test).last().unwrap_or(test.start);
            let label = format!("{not}{}", words.quoted(&words.phrase(last)).to_lowercase());
            let choice = if choices.contains(&label) { format!("case {}", number + 1) } else { label };
            let when = if is_inverted { "unless" } else { "if" };
            lines.push(format!("\"{choice}\" {when} {}", statement(words, test)));
            choices.push(choice);
        }
        choices.push(NEITHER.into());
        let question = format!("Choose the first that holds: {}; \"{NEITHER}\" otherwise.", lines.join("; "));
        (question, choices.clone(), choices)
    }

    /// Puts a job that decides before the arms' jobs. If no arm has a job, there is nothing to decide.
    pub fn branch(&self, words: &Words, jobs: &mut Vec<Job>, lone_role: Option<&str>) -> bool {
        let arm_of = |job: &Job| {
            self.arms.iter().position(|arm| !job.span.is_empty() && arm.action.contains(&job.span.start))
        };
        let Some(first) = jobs.iter().position(|job| arm_of(job).is_some()) else { return false };
        let (question, choices, ways) = self.question(words);
        let name = names::numbered("decide", &mut 0, |name| jobs.iter().any(|job| job.name == name));
        for job in jobs.iter_mut() {
            if let Some(arm) = arm_of(job) {
                job.when = Some((name.clone(), ways[arm].clone()));
                handoffs::give_to_colleague(words, job);
            }
        }
        let decide = Job::implied(&activities::ROUTE);
        let role = lone_role.map_or(decide.role.clone(), String::from);
        jobs.insert(first, Job { role, name, method: Some(question), choices, ..decide });
        true
    }

    /// Where a framework cannot branch, each task is told when it applies.
    pub fn tell(&self, words: &Words, jobs: &mut [Job]) {
        let mut earlier = Vec::new();
        for arm in &self.arms {
            let own = arm.test.as_ref().map(|test| (statement(words, test), !arm.is_inverted));
            let cases = earlier.iter().chain(&own);
            let mut cases = cases.map(|(test, holds)| {
                format!("it is {}the case that {test}", if *holds { "" } else { "not " })
            });
            let method =
                format!("Do this only if {}; otherwise pass on what you were given.", cases.join(", and "));
            for job in jobs.iter_mut().filter(|job| arm.action.contains(&job.span.start)) {
                job.method = Some(method.clone());
            }
            earlier.extend(own.map(|(test, holds)| (test, !holds)));
        }
    }
}

/// A test as a statement: "urgent" gives "it is urgent".
fn statement(words: &Words, test: &Span) -> String {
    let is_bare = test.len() == 1 || words.is(test.start, "not");
    format!("{}{}", if is_bare { "it is " } else { "" }, words.quoted(test))
}
