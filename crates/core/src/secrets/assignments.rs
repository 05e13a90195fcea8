//! Values that are secret because they are given to a name such as `password` or `api_key`.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex, regex};

use super::forms::{is_placeholder, is_stand_in};
use super::{Clue, Found};

/// How the names of keys end. A key always has a digit.
const KEY_NAMES: [&str; 6] = ["api_key", "apikey", "secret", "secret_key", "access_key", "token"];
/// How the names of passwords end, which people choose. The short ones count only as a word of their own.
const PASSWORD_NAME: &str = r"(?i:password|passwd|passphrase|pwd|(?:\b|_)(?:pass|pw|psk))|[a-z]Pass";
/// Before a password's name, these show that even a plain word is the password itself, and no label or error code.
const OWNERS: [&str; 12] =
    ["db", "database", "postgres", "mysql", "mongo", "redis", "smtp", "mail", "host", "ftp", "admin", "root"];
/// In these files a value needs no quotes.
const SETTINGS: [&str; 10] = ["bat", "cfg", "cmd", "cnf", "conf", "ini", "properties", "xml", "yaml", "yml"];

/// When a value without quotes is a literal. Elsewhere it is an expression.
#[derive(Clone, Copy)]
enum Bare {
    Always,
    /// In a file of settings, or in a shell's `NAME=value`.
    InSettings,
}

/// Each way to give a value to a name. `NAME` and `VALUE` stand for their patterns.
const SHAPES: [(&str, Bare); 6] = [
    // `password = "x"`, `"password": "x"`, `password: str = "x"`, `<password>x`
    (
        r#"NAME(?<sign>\\?["']?\]?[ \t]*(?::[ \t]*&?[A-Za-z]+[ \t]*=|:=|=>|[:=>])[ \t]*)VALUE"#,
        Bare::InSettings,
    ),
    // `env.PASSWORD || "x"`, `getenv("PASSWORD") or "x"`, `getenv("PASSWORD", "x")`
    (r#"NAME(?:["']?[\])]?[ \t]*(?:\|\||\?\?|or )[ \t]*|(?<is_argument>["'], ?))QUOTED"#, Bare::InSettings),
    // `name: PASSWORD` and then `value: x`, also as JSON or as attributes
    (r#"NAME["']?[,\s]+["']?[Vv]alue["']?[ \t]*[:=][ \t]*VALUE"#, Bare::InSettings),
    // `Server=db;Password=x;`, `?user=me&password=x`
    (r#"(?:=[^;\s]*; ?|[?&]|&amp;|\buser=[A-Za-z0-9_.@-]+ )NAME=(?<bare>[^;&\s"'<]+)"#, Bare::Always),
    // A Dockerfile's `ENV PASSWORD x`
    (r"(?m)^ENV +\w*?NAME +VALUE", Bare::Always),
    // SQL's `PASSWORD 'x'` and `IDENTIFIED BY 'x'`
    (r"(?<password>(?i:\bpassword|identified by)) '(?<single>[^'\n]+)'", Bare::InSettings),
];

static PATTERNS: LazyLock<Vec<(Regex, Bare)>> = LazyLock::new(|| {
    let keys = KEY_NAMES.join("|").replace('_', "[_.-]");
    let name = format!("(?-u:(?<key>(?i:{keys}))|(?<password>{PASSWORD_NAME}))");
    let quoted = r#"(?:""|\\)?"(?<double>[^"\\\n]+)\\?"|(?:'')?'(?<single>[^'\n]+)'"#;
    let compiled = |shape: &str| {
        let pattern = (shape.replace("NAME", &format!("(?:{name})")))
            .replace("VALUE", r#"(?:LITERAL|(?<bare>[^\s"'`<]+))"#)
            .replace("QUOTED", "(?:LITERAL)")
            .replace("LITERAL", quoted)
            .replace(r"\b", r"(?-u:\b)");
        Regex::new(&pattern).expect("a constant pattern")
    };
    SHAPES.into_iter().map(|(shape, bare)| (compiled(shape), bare)).collect()
});

pub(super) fn find(path: &str, text: &str) -> Vec<Found> {
    let is_settings = path.rsplit_once('.').is_some_and(|(_, ending)| SETTINGS.contains(&ending));
    let in_shape = |(pattern, bare): &(Regex, Bare)| -> Vec<Range<usize>> {
        let takes_bare = is_settings || matches!(bare, Bare::Always);
        pattern.captures_iter(text).filter_map(|found| secret_in(text, &found, takes_bare)).collect()
    };
    let ranges = PATTERNS.iter().flat_map(in_shape);
    ranges.map(|range| Found { range, kind: "a password or token", clue: Clue::Name }).collect()
}

fn secret_in(text: &str, found: &Captures, takes_bare: bool) -> Option<Range<usize>> {
    let name = found.name("key").or(found.name("password"))?;
    let (start, value) = match found.name("double").or(found.name("single")) {
        Some(quoted) => (quoted.start(), quoted.as_str()),
        None => {
            let bare = found.name("bare")?;
            let is_shell = found.name("sign").is_some_and(|sign| sign.as_str() == "=")
                && !name.as_str().contains(char::is_lowercase)
                && !bare.as_str().starts_with('/');
            let literal = match bare.as_str() {
                // A shell's `${PASSWORD:?message}`
                whole if whole.starts_with('?') => return None,
                whole if takes_bare => whole.trim_end_matches([';', ',']),
                whole if is_shell && !whole.contains(['(', '[']) => whole.split([';', ',']).next()?,
                _ => return None,
            };
            (bare.start(), literal)
        }
    };
    let is_secret = if found.name("key").is_some() {
        is_key(value)
    } else if !is_words(value) {
        is_password(value)
    } else {
        let before = &text[text.floor_char_boundary(name.start().saturating_sub(12))..name.start()];
        let before = before.trim_end_matches(['_', '.', '-']).to_ascii_lowercase();
        let is_owned = OWNERS.iter().any(|owner| before.ends_with(owner));
        found.name("is_argument").is_none()
            && !is_user_name(text, start, value)
            && is_passphrase(value, is_owned, found.name("bare").is_some())
    };
    is_secret.then_some(start..start + value.len())
}

/// Whether a user of that name is given just before `at`, as in the settings of a local database.
fn is_user_name(text: &str, at: usize, value: &str) -> bool {
    let near = &text[text.floor_char_boundary(at.saturating_sub(200))..at];
    near.match_indices(value).any(|(end, _)| {
        let name = near[..end].trim_end_matches([' ', '=', ':', '"', '\'']).to_ascii_lowercase();
        name.ends_with("user") || name.ends_with("username")
    })
}

/// Whether `value` is surely a secret, given its name. The validator fails a project for these.
pub(crate) fn is_assigned_secret(name: &str, value: &str) -> bool {
    let name = name.to_ascii_lowercase().replace(['-', '.'], "_");
    KEY_NAMES.iter().chain(&["password", "passwd"]).any(|ending| name.ends_with(ending)) && is_key(value)
}

fn is_key(value: &str) -> bool {
    value.len() >= 8
        && value.is_ascii()
        && value.contains(|c: char| c.is_ascii_digit())
        && is_literal(value)
        && !is_placeholder(value)
}

fn is_password(value: &str) -> bool {
    value.chars().count() >= 6 && is_literal(value) && !value.contains("()") && !value.starts_with('^')
}

/// Whether it is neither a sentence, nor the name of a variable, nor an address.
fn is_literal(value: &str) -> bool {
    let is_variable = value.contains('_') && !value.contains(char::is_lowercase);
    value.contains(char::is_alphabetic)
        && !(is_variable
            || value.contains(char::is_whitespace)
            || value.contains("://")
            || is_stand_in(value))
}

/// Whether it is only words, as labels, routes, selectors and error codes are.
pub(super) fn is_words(value: &str) -> bool {
    let inner = value.trim_start_matches('#').trim_end_matches([':', '?', '!', '*']);
    inner.chars().all(|c| c.is_alphabetic() || matches!(c, '_' | '-' | '.' | '/' | ' '))
}

fn is_passphrase(value: &str, is_owned: bool, is_bare: bool) -> bool {
    let app_password = regex!("^[a-z]{4}(?: [a-z]{4}){3}$");
    let words = value.split(['_', '-']).count();
    // A label or a route, such as `/reset-password`, repeats the name.
    let is_label = value.to_ascii_lowercase().contains("pass") || value.contains(['.', '/', '#', ':', '?']);
    let is_likely = is_owned || (is_bare && words > 1) || (words > 2 && !value.contains('_'));
    app_password.is_match(value) || (is_likely && !is_label && is_password(value))
}
