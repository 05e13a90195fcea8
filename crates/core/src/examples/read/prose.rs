//! Examples in sentences and assertions: `f(1) == 2`, "f(0) should raise ValueError", `assertEquals(2, f(1))`.

use std::collections::BTreeSet;

use regex::{Regex, regex};

use super::Reader;
use crate::examples::REMARK;
use crate::examples::compare::ExpectedError;
use crate::examples::literal::{Call, Literal, is_among};
use crate::text::{is_word, words};

/// What stands between a call and its result.
fn link_pattern() -> &'static Regex {
    regex!(
        r"(?ix)^[\s`*]* (?:;?\s*(?:\#|//)\s*)? (?:
            (?<demand> ={1,3}>? | --?> | [→➞⇒:] | \)\.to(?:\.deep)?\.?(?:Be|Equal|StrictEqual)\( | expected:?
                | (?:should|must|shall|(?:has\ |needs\ |ought\ |is\ expected\ )?to)\ (?:still\ |now\ )?
                  (?: (?:return|give|be\ equal\ to|be|equal|yield|produce|output|print|evaluate\ to|result\ in)\b
                    | (?<must_fail>raise|throw|panic)\b ) )
            | (?:will\ |would\ |now\ |currently\ )?
              (?: (?:returns?|gives?|is|equals|yields|produces|outputs|prints|evaluates\ to)\b | (?<fails>raises?|throws?|panics?)\b )
        ) [\ \t:`*]*"
    )
}

/// The right result, after a wrong one: "gives 3, but it should give 4".
fn correction_pattern() -> &'static Regex {
    regex!(
        r"(?ix)^[\s`,;.(]* (?:today|now)? [\s,;]* (?: (?:but\ |when\ |and\ )? (?:here\ |now\ )? (?:it\ |I\ )?
            (?:(?:should|must)\ (?:return|give|be)|expected:?) | instead\ of | rather\ than ) [\ `]+"
    )
}

/// What may follow a result. Anything else may be part of it, as in `2 * pi` or `3 or 4`.
fn end_pattern() -> &'static Regex {
    regex!(
        r#"(?x)^ (?: ` | \ \(\d | [\ \t*]* (?: $ | [\#;] | // | [.!](?:\s|$) | \)+(?:[\s.,;]|$) | \([a-z]{2} | [-–—]\ [a-z]{3}
            | ,?\ ?(?:not|because|since|but|instead|while|whereas|so)\b
            | (?:,|,?\ ?and)\ `?(?:[\w.:]+\(|(?:it|the|that|which|for)\b) | ,\s*$ | ,\ f?["'][^"']*["']$ ) )"#
    )
}

fn assertion_pattern() -> &'static Regex {
    regex!(r"(?i)\bassert[._]?(?:deep)?(?:strict)?(?:eq|equals?)!?\(\s*(?:t,\s*)?(?<expected>.*,\s*)?$")
}

/// A line of code that is one call, which may be printed, up to the result in its comment.
fn commented_patterns() -> [&'static Regex; 2] {
    [
        regex!(r"(?i)^\s*(?:[\w.]*(?:print(?:ln)?|log|writeline)\()?$"),
        regex!(r"(?i)^\)?;?\s*(?:#|//)\s*(?:[-=]>|→|output:|prints)?"),
    ]
}

/// The words before a call that say that its result is not the one wanted.
fn denial_pattern() -> &'static Regex {
    regex!(
        r"(?ix) \b(?:wrong|incorrect|bad|bug|buggy|before|actual|currently|today)[\s*]*:[\s*`]*$
            | (?:\b(?:never|not|mistake|bug|wrongly|incorrectly)|n't)\ (?:\w+\ )?(?:that|get|make|let|want|expect|where)[\s`]*$
            | \b(?:currently|today|right\ now|at\ the\ moment|(?:old|current|previous)\ (?:version|code|system)),?[\s`]*$"
    )
}

/// The words before a call that name a state or a step, on which its result may depend.
fn condition_pattern() -> &'static Regex {
    regex!(
        r"(?i)^\W*(?:with|without|on|during|while|when|if)\b[^:]*$|\b(?:after|afterwards|once|again|twice|second)\b"
    )
}

impl Reader<'_> {
    pub(super) fn prose(&mut self) {
        let taken: BTreeSet<_> = self.found.iter().map(|(line, _)| *line).collect();
        // The paragraph's last call that has no result, and so is made for its effect.
        let mut step: Option<(&str, &str)> = None;
        for number in (0..self.lines.len()).filter(|number| !taken.contains(number)) {
            let line = self.lines[number];
            step = step.filter(|_| !line.trim().is_empty());
            let mut previous = ' ';
            for (at, c) in line.char_indices() {
                let is_start =
                    !is_word(previous) && previous != '.' && !line[..at].ends_with("::") && is_word(c);
                previous = c;
                let found = is_start.then(|| Call::leading(&line[at..])).flatten();
                let Some((parsed, after)) = found.filter(|(call, _)| self.function(call.name()).is_some())
                else {
                    continue;
                };
                let (before, call) = (&line[..at], &line[at..line.len() - after.len()]);
                // A list or a map may go on over the next lines.
                let is_open = after.matches(['[', '{']).count() > after.matches([']', '}']).count();
                let is_last = matches!(after.trim(), "" | ";" | ")" | ");");
                let more = self.lines[number + 1..].iter().take(if is_open { 200 } else { is_last.into() });
                let more = more.filter(|next| {
                    is_open || commented_patterns()[1].is_match(next) && !next.starts_with("##")
                });
                let after = more.fold(after.to_owned(), |text, line| text + "\n" + line);
                let above = number.checked_sub(1).map_or("", |above| self.lines[above]);
                let sentence = before.rsplit(". ").next().unwrap_or_default();
                let stated = asserted(above, before, &after).or_else(|| linked(before, sentence, &after));
                let Some((result, is_demand)) = stated.or_else(|| commented(before, &after)) else {
                    let is_step = !parsed.arguments.is_empty() && !after.contains(['=', '<', '>']);
                    step = is_step.then_some((parsed.name(), call)).or(step);
                    continue;
                };
                let call = match step.filter(|(name, _)| *name != parsed.name()) {
                    Some((_, step)) => format!("{call}{REMARK}after {step}"),
                    None if condition_pattern().is_match(sentence) => {
                        format!("{call}{REMARK}{}", sentence.trim_matches(|c: char| " ,:`*-".contains(c)))
                    }
                    None => call.into(),
                };
                self.add(number, &call, &result, is_demand);
            }
        }
    }
}

fn asserted(above: &str, before: &str, after: &str) -> Option<(String, bool)> {
    let (lead, rest) = (before.trim(), after.lines().next().unwrap_or_default().trim().trim_end_matches(';'));
    let is_whole = rest.is_empty();
    let wraps = |name| rest == ")" && lead.ends_with(name);
    let raised =
        above.split_once("aises(").filter(|_| is_whole && lead.is_empty() && above.contains("with "));
    if let Some(class) = raised.map(|(_, class)| class).or(rest.strip_prefix(").toThrow(")) {
        return Some((error(Some("raise"), class).map_or("an error".into(), |(result, _)| result), true));
    }
    let result = match assertion_pattern().captures(before).map(|found| found.name("expected")) {
        Some(Some(expected)) if after.trim_start().starts_with(')') => {
            value(expected.as_str()).filter(|(_, rest)| rest.trim() == ",")?.0
        }
        Some(None) => {
            value(after.trim_start().strip_prefix(',')?)
                .filter(|(_, rest)| rest.trim_start().starts_with([')', ',']))?
                .0
        }
        None if is_whole && lead == "assert" => "True",
        None if is_whole && lead == "assert not" => "False",
        None if wraps("assertTrue(") => "True",
        None if wraps("assertFalse(") => "False",
        None if is_whole => value(lead.strip_prefix("assert ")?).filter(|(_, rest)| rest.trim() == "==")?.0,
        _ => return None,
    };
    Some((result.into(), true))
}

/// `print(f(1))  # 2`
fn commented(before: &str, after: &str) -> Option<(String, bool)> {
    let link = commented_patterns()[1].find(after).filter(|_| commented_patterns()[0].is_match(before))?;
    let (result, rest) = value(&after[link.end()..])?;
    rest.lines().next().is_none_or(|rest| rest.trim().is_empty()).then(|| (result.into(), false))
}

fn linked(before: &str, sentence: &str, after: &str) -> Option<(String, bool)> {
    let link = link_pattern().captures(after).filter(|link| stands_alone(before, &link[0]))?;
    let rest = &after[link[0].len()..];
    let has = |list| words(sentence).any(|word| is_among(word, list));
    let is_demand = has("assert expected expect should must")
        || link.name("demand").is_some()
            && !has("currently today now actual actually got wrongly incorrectly");
    let verb = link.name("must_fail").or(link.name("fails")).map(|verb| verb.as_str());
    let (result, rest) = match (verb, value(rest)) {
        (None, Some((result, rest))) => (result.to_owned(), rest),
        _ => error(verb, rest)?,
    };
    let ends = |rest: &str| end_pattern().is_match(rest.lines().next().unwrap_or_default());
    // After "should give 4", "instead of" brings the wrong value.
    let correction =
        correction_pattern().find(rest).filter(|_| !is_demand).and_then(|found| value(&rest[found.end()..]));
    match correction {
        Some((right, rest)) => ends(rest).then(|| (right.into(), true)),
        None if denial_pattern().is_match(sentence)
            && !words(&link[0]).any(|word| is_among(word, "should must")) =>
        {
            None
        }
        None => ends(rest).then_some((result, is_demand)),
    }
}

/// The call is not part of a longer expression, a condition or a definition.
fn stands_alone(before: &str, link: &str) -> bool {
    let lead = before.trim_end_matches([' ', '\t']);
    if let Some(outer) = lead.strip_suffix('(') {
        return outer.ends_with("expect")
            || !link.contains(')') && (!outer.ends_with(is_word) || outer.ends_with("assert"));
    }
    let is_operand = lead.strip_suffix(['+', '-', '*', '/', '%', '=', '^', '&', '<']).is_some_and(|rest| {
        rest.trim_end().ends_with(|c: char| c.is_ascii_digit() || ")]".contains(c))
            || rest.ends_with(' ') && rest.contains(is_word) && !lead.ends_with('-')
    });
    let is_signed = before.ends_with(['-', '!', '~']);
    let last = lead.trim_end_matches('`').split_whitespace().next_back().unwrap_or_default();
    !is_operand
        && !is_signed
        && !link.contains(')')
        && !is_among(last, "def fn func function if elif while unless when until not whether")
}

/// The plain value that `text` starts with, as it is written, and the rest.
pub(super) fn value(text: &str) -> Option<(&str, &str)> {
    let (literal, rest) = Literal::leading(text)?;
    let is_plain = match &literal {
        Literal::Object(name, inner) => name.starts_with(char::is_uppercase) && inner.is_plain(),
        _ => literal.is_plain(),
    };
    is_plain.then(|| (text[..text.len() - rest.len()].trim(), rest))
}

/// The error that `text` starts with, and the rest.
fn error<'a>(verb: Option<&str>, text: &'a str) -> Option<(String, &'a str)> {
    let error = regex!(
        r#"^(?:raises |throws )?(?:an? )?`?(?<name>\w*(?:Error|Exception)|error|exception|panics?)\b(?<message>\("[^"]*"\)|\('[^']*'\))?"#
    );
    let Some(found) = error.captures(text) else { return verb.map(|_| ("an error".into(), text)) };
    let result =
        format!("raises {}{}", &found["name"], found.name("message").map_or("", |message| message.as_str()));
    // Whatever follows explains the error.
    let rest = &text[found[0].len()..];
    let rest =
        if correction_pattern().is_match(rest) || rest.trim_start_matches(['`', ' ']).starts_with("or ") {
            rest.trim_start_matches('`')
        } else {
            ""
        };
    ExpectedError::parse(&result).is_some().then_some((result, rest))
}
