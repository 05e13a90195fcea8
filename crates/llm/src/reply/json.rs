//! Finds the JSON in a model's text. Nothing here guesses at content: broken JSON goes back to the model.

use serde_json::Value;

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";

/// The text after any leading block of reasoning. Tags further in belong to the answer.
pub(crate) fn without_thought(text: &str) -> &str {
    let answer = |rest: &'_ str| rest.len() - rest.trim_start_matches(['\r', '\n']).len();
    let rest = match (text.trim_start().starts_with(OPEN), text.split_once(CLOSE)) {
        (true, Some((_, rest))) => rest,
        (true, None) => "",
        // The chat template supplied the opening tag. Alone on its line, the other cannot be in a JSON string.
        (false, Some((before, rest)))
            if (before.is_empty() || before.ends_with('\n'))
                && rest.starts_with(['\r', '\n'])
                && !before.contains(OPEN)
                && before.matches("```").count() % 2 == 0
                && parse(text).is_err() =>
        {
            rest
        }
        _ => return text,
    };
    &rest[answer(rest)..]
}

/// Parses JSON, allowing the raw line breaks, tabs and triple quotes that models leave inside strings.
pub(crate) fn parse(text: &str) -> Result<Value, serde_json::Error> {
    serde_json::from_str(text).or_else(|_| serde_json::from_str(&escape_raw(text)))
}

fn escape_raw(text: &str) -> String {
    let (mut out, mut strings) = (String::with_capacity(text.len()), Strings::default());
    let mut chars = text.char_indices();
    while let Some((at, c)) = chars.next() {
        let escaped = strings.escaped;
        // No quote can follow the one that closes a string, so these three can only be its content.
        if strings.inside && !escaped && text[at..].starts_with(r#"""""#) {
            out.push_str(r#"\"\"\""#);
            chars.nth(1);
        } else if strings.step(c) && c < ' ' && !escaped {
            out.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            out.push(c);
        }
    }
    out
}

/// Follows whether a scan is inside a JSON string.
#[derive(Default)]
struct Strings {
    inside: bool,
    escaped: bool,
}

impl Strings {
    fn step(&mut self, c: char) -> bool {
        match c {
            _ if self.escaped => self.escaped = false,
            '\\' => self.escaped = self.inside,
            '"' => self.inside = !self.inside,
            _ => {}
        }
        self.inside
    }
}

/// The first value that `validate` accepts: the whole text, else a fenced block, else an object in prose.
pub(crate) fn find<T>(text: &str, mut validate: impl FnMut(Value) -> Result<T, String>) -> Result<T, String> {
    let text = text.trim_start_matches('\u{feff}');
    if let Ok(value) = parse(text) {
        return validate(value);
    }
    let text = without_thought(text);
    // A closing tag outside every object ends reasoning, whose drafts must not be taken for the answer.
    let spans = objects(text);
    let mut tags = text.match_indices(CLOSE).map(|(at, _)| at);
    let end =
        tags.find(|at| !spans.iter().any(|span| span.contains(at) && parse(&text[span.clone()]).is_ok()));
    let text = end.map_or(text, |at| &text[at + CLOSE.len()..]);

    let mut candidates = fenced(text);
    candidates.extend(objects(text).into_iter().map(|span| &text[span]));
    // The longest candidate is the model's real attempt, so its fault is the one to report.
    let mut fault = (0, "The reply holds no JSON object. Answer with the JSON alone.".to_owned());
    let mut tried = Vec::new();
    for candidate in candidates.into_iter().map(str::trim) {
        if !candidate.starts_with(['{', '[']) || tried.contains(&candidate) {
            continue;
        }
        tried.push(candidate);
        let parsed = parse(candidate).map_err(|cause| format!("The reply is not valid JSON: {cause}."));
        match parsed.and_then(&mut validate) {
            Ok(value) => return Ok(value),
            Err(why) if candidate.len() > fault.0 => fault = (candidate.len(), why),
            Err(_) => {}
        }
    }
    Err(fault.1)
}

/// The contents of each Markdown fence.
fn fenced(text: &str) -> Vec<&str> {
    let (mut blocks, mut open, mut at) = (Vec::new(), None, 0);
    for line in text.split_inclusive('\n') {
        let ticks = line.trim_start().bytes().take_while(|byte| *byte == b'`').count();
        match open {
            None if ticks >= 3 => open = Some((ticks, at + line.len())),
            Some((length, start)) if ticks >= length && line.trim().len() == ticks => {
                blocks.push(&text[start..at]);
                open = None;
            }
            _ => {}
        }
        at += line.len();
    }
    blocks
}

/// The outermost objects. One that is never closed runs to the end, so its parts are not taken for it.
fn objects(text: &str) -> Vec<std::ops::Range<usize>> {
    let (mut spans, mut from) = (Vec::new(), 0);
    while let Some(start) = text[from..].find('{').map(|offset| from + offset) {
        let (mut depth, mut strings) = (0, Strings::default());
        let inside = text[start + 1..].trim_start();
        let key = inside.trim_start_matches(|c: char| c.is_alphanumeric() || matches!(c, '_' | '\''));
        if !inside.starts_with(['"', '}']) && !key.starts_with(':') {
            // A brace in prose.
            from = start + 1;
            continue;
        }
        let close = text[start..].char_indices().find(|&(_, c)| {
            depth += if strings.step(c) { 0 } else { i32::from(c == '{') - i32::from(c == '}') };
            depth == 0
        });
        from = close.map_or(text.len(), |(offset, _)| start + offset + 1);
        spans.push(start..from);
    }
    spans
}
