//! Keys and passwords that are written into a project. No message ever repeats one.

use ruff_python_ast::{Expr, ExprStringLiteral};
use ruff_text_size::Ranged;

use super::{Origin, Purpose, Source};
use crate::Finding;

const CHECK: &str = "secrets";
const HINT: &str = "Read it from an environment variable, and replace it if it has been shared.";

/// How the keys of well-known services start, and the least number of characters after that.
const FORMATS: [(&str, usize, &str); 14] = [
    ("sk-ant-", 20, "an Anthropic key"),
    ("sk-", 20, "an API key"),
    ("sk_live_", 20, "a Stripe key"),
    ("AKIA", 16, "an AWS key"),
    ("AIza", 35, "a Google key"),
    ("ghp_", 30, "a GitHub token"),
    ("gho_", 30, "a GitHub token"),
    ("github_pat_", 40, "a GitHub token"),
    ("glpat-", 20, "a GitLab token"),
    ("xoxb-", 20, "a Slack token"),
    ("xoxp-", 20, "a Slack token"),
    ("hf_", 34, "a Hugging Face token"),
    ("gsk_", 40, "a Groq key"),
    ("tvly-", 24, "a Tavily key"),
];

const PLACEHOLDERS: [&str; 11] =
    ["example", "xxxx", "your", "placeholder", "changeme", "dummy", "fake", "redacted", "<", "{", "..."];

struct Token<'a> {
    offset: usize,
    text: &'a str,
    kind: &'static str,
}

fn is_placeholder(value: &str) -> bool {
    let value = value.to_ascii_lowercase();
    PLACEHOLDERS.iter().any(|word| value.contains(word))
}

fn is_key_character(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_'
}

/// Everything in `text` that has the form of a well-known key.
fn tokens(text: &str) -> Vec<Token<'_>> {
    let (bytes, mut tokens, mut offset) = (text.as_bytes(), Vec::new(), 0);
    while offset < bytes.len() {
        let length = bytes[offset..].iter().take_while(|&&byte| is_key_character(byte)).count();
        if length >= 20 {
            let word = &text[offset..offset + length];
            // A name such as `sk-fading-circle-spinner` has no long unbroken run; a key does.
            let is_key = |&(start, least, _): &(&str, usize, _)| {
                word.strip_prefix(start).is_some_and(|rest| {
                    rest.len() >= least
                        && rest.split(['-', '_']).any(|run| run.len() >= 16)
                        && !is_placeholder(rest)
                })
            };
            tokens.extend(FORMATS.into_iter().find(is_key).map(|(.., kind)| Token {
                offset,
                text: word,
                kind,
            }));
        }
        offset += length + 1;
    }
    const HEADER: &str = "PRIVATE KEY-----";
    for (at, _) in text.match_indices(HEADER) {
        let body = text[at + HEADER.len()..].trim_start_matches(['\r', '\n', ' ']).trim_start_matches("\\n");
        if body.bytes().take(40).filter(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(byte)).count()
            == 40
        {
            tokens.push(Token { offset: at, text: HEADER, kind: "a private key" });
        }
    }
    tokens
}

/// `is_value`: the key stands alone as a value, so it is used and not merely quoted in a sentence.
fn finding(source: &Source, offset: usize, is_value: bool, kind: &str) -> Finding {
    let is_error = is_value && source.purpose == Purpose::Product && !source.is_excused(offset, offset);
    source.finding(is_error, CHECK, offset, format!("This looks like {kind}.")).hint(HINT)
}

/// Keys in a file of any kind but Python.
pub(super) fn in_text(source: &Source) -> Vec<Finding> {
    let name = source.path.file_name();
    // A key belongs in .env; what deserves a word is only that the file would be shared.
    let is_env = name == ".env" || name == ".env.local";
    let is_prose = matches!(source.path.extension(), Some("md" | "rst" | "txt" | "html"));
    let judge = |token: Token| {
        let (before, after) = (&source.text[..token.offset], &source.text[token.offset + token.text.len()..]);
        let before = &before[source.line_at(token.offset).1..];
        let starts_value =
            before.trim_end_matches("Bearer ").trim_end().ends_with(['"', '\'', '`', '=', ':']);
        let ends_value = after.is_empty() || after.starts_with(['"', '\'', '`', '\n', '\r']);
        let is_value =
            starts_value && ends_value && (source.origin != Origin::Rendered || is_only_key(before));
        let finding = finding(
            source,
            token.offset,
            (is_value || token.text.ends_with('-')) && !is_env && !is_prose,
            token.kind,
        );
        if is_env {
            finding.hint("List this file in .gitignore, so that it stays on this machine.")
        } else {
            finding
        }
    };
    tokens(source.text).into_iter().map(judge).collect()
}

/// Whether the start of a line is one name and its `=` or `:`, and not a text that goes on to quote one.
fn is_only_key(start: &str) -> bool {
    start.split_once(['=', ':']).is_some_and(|(name, rest)| {
        let opens_value = matches!(rest.trim_end_matches("Bearer ").trim(), "" | "\"" | "'" | "`");
        opens_value && name.split_whitespace().count() <= 2 && name.contains(char::is_alphabetic)
    })
}

/// Keys in a Python string.
pub(super) fn in_literal(source: &Source, literal: &ExprStringLiteral) -> Option<Finding> {
    let value = literal.value.to_str();
    let token = tokens(value).into_iter().next()?;
    let is_value =
        value.trim().trim_start_matches("Bearer ") == token.text || value.trim_start().starts_with("-----");
    Some(finding(source, literal.start().into(), is_value, token.kind))
}

/// Keys in the rest of a Python file, such as comments and f-strings, unless it has such a finding already.
pub(super) fn in_comments(source: &Source, found: &[Finding]) -> Vec<Finding> {
    if found.iter().any(|finding| finding.check == CHECK) {
        return Vec::new();
    }
    tokens(source.text).into_iter().map(|token| finding(source, token.offset, false, token.kind)).collect()
}

/// A literal that is given to a name such as `password` or `api_key`.
pub(super) fn in_assignment(source: &Source, name: &str, value: &Expr) -> Option<Finding> {
    const ENDINGS: [&str; 8] =
        ["api_key", "apikey", "secret", "secret_key", "access_key", "token", "password", "passwd"];
    let text = value.as_string_literal_expr().filter(|_| source.purpose == Purpose::Product)?.value.to_str();
    let name = name.to_ascii_lowercase().replace('-', "_");
    let is_variable = text.contains('_') && !text.contains(|c: char| c.is_ascii_lowercase());
    let is_secret = ENDINGS.iter().any(|ending| name.ends_with(ending))
        && text.len() >= 8
        && text.chars().all(|c| c.is_ascii_graphic())
        && text.contains(|c: char| c.is_ascii_digit())
        && text.contains(|c: char| c.is_ascii_alphabetic())
        && !(is_variable || text.contains("://") || is_placeholder(text))
        && tokens(text).is_empty();
    let kind = format!("a secret, given to {name}");
    is_secret.then(|| finding(source, value.start().into(), source.origin == Origin::Rendered, &kind))
}
