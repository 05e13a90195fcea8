//! Secrets that Tenon knows by their form: well-known keys, private keys, and passwords in URLs and headers.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use regex::{Regex, regex};

use super::{Clue, Found};

pub(crate) const PRIVATE_KEY: &str = "a private key";

/// How the keys of well-known services start, and the least number of characters after that.
const KEYS: [(&str, usize, &str); 14] = [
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
    ["example", "xxxx", "your", "placeholder", "changeme", "dummy", "fake", "redacted", ">", "}", "..."];

/// What documents and local services use in place of a password.
const STAND_INS: [&str; 12] = [
    "password", "passwd", "pass", "pwd", "pw", "secret", "token", "test", "admin", "root", "guest",
    "postgres",
];

pub(super) fn find(text: &str) -> Vec<Found> {
    let mut found = keys(text);
    found.extend(url_passwords(text).chain(authorizations(text)));
    found
}

pub(super) fn is_placeholder(value: &str) -> bool {
    let value = value.to_ascii_lowercase();
    PLACEHOLDERS.iter().any(|word| value.contains(word))
}

/// Whether a value only marks the place of a password. A real one may hold any character, so this reads all of it.
pub(super) fn is_stand_in(value: &str) -> bool {
    static TEMPLATE: LazyLock<Regex> = LazyLock::new(|| {
        let variable =
            r"[$#{]\{.*|\{.*\}.*|\$\(.*|\$[A-Z_][A-Z0-9_]*|\$[a-z_]+|%[sv]|%\(?\w+[)%]s?|<.*>|\[.*\]";
        let words = r"(?i:x+|[*.]+|(?:your|my)[a-z_-]*|(?:change|replace|insert|enter)[_-][a-z0-9_-]*|changeme|placeholder|redacted|example|dummy|fake)";
        let name = "[A-Z_]*(?:PASSWORD|PASS|TOKEN|SECRET|KEY)";
        Regex::new(&format!("(?-u:^)(?:{variable}|{words}|{name})$")).expect("a constant pattern")
    });
    value.is_empty()
        || STAND_INS.iter().any(|word| value.eq_ignore_ascii_case(word))
        || TEMPLATE.is_match(value)
}

/// Everything in `text` that has the form of a well-known key, or of a private one.
pub(crate) fn keys(text: &str) -> Vec<Found> {
    let is_key_character = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    let (bytes, mut found, mut offset) = (text.as_bytes(), Vec::new(), 0);
    while offset < bytes.len() {
        let end = offset + bytes[offset..].iter().take_while(is_key_character).count();
        if end - offset >= 20 {
            // In a quoted string, the `n` of `\n` is no part of the word that follows.
            let start = offset + usize::from(text[..offset].ends_with('\\'));
            // A name such as `sk-fading-circle-spinner` has no long unbroken run; a key does.
            let is_key = |&(prefix, least, _): &(&str, usize, _)| {
                text[start..end].strip_prefix(prefix).is_some_and(|rest| {
                    rest.len() >= least
                        && rest.split(['-', '_']).any(|run| run.len() >= 16)
                        && !is_placeholder(rest)
                })
            };
            let key = KEYS.into_iter().find(is_key);
            found.extend(key.map(|(.., kind)| Found { range: start..end, kind, clue: Clue::Form }));
        }
        offset = end + 1;
    }
    if text.contains("PRIVATE KEY") {
        found.extend(private_keys(text));
    }
    found
}

/// The body of each private key, also where it is quoted, commented out, joined from strings or cut short.
fn private_keys(text: &str) -> impl Iterator<Item = Found> {
    static BODY: LazyLock<Regex> = LazyLock::new(|| {
        let (gap, digit) = (r#"(?:[\s"'`,#>*]|\\+[nr]|\s\+)"#, "[A-Za-z0-9+/=]");
        let headers = format!(r"(?:{gap}+(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*)*");
        let body =
            format!("{digit}{{40,}}(?:{gap}+{digit}{{16,}})*(?:(?:{gap}+{digit}+){{1,2}}{gap}*-----)?");
        Regex::new(&format!("PRIVATE KEY(?: BLOCK)?-----{headers}{gap}*({body})"))
            .expect("a constant pattern")
    });
    BODY.captures_iter(text).filter_map(|key| key.get(1)).map(|body| Found {
        range: body.start()..body.start() + body.as_str().trim_end_matches('-').trim_end().len(),
        kind: PRIVATE_KEY,
        clue: Clue::Form,
    })
}

fn url_passwords(text: &str) -> impl Iterator<Item = Found> {
    static URLS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [
            // People leave an `@` in a password unescaped, so the last one before the host ends it.
            r#"://(?<user>[^\s/:"'`\[]*):(?<secret>[^\s/"'`]+)@(?-u:[\w\[${])"#,
            // And a slash too. What starts with a port is a path.
            r#"://(?<user>[^\s/:@"'`\[]*):(?<secret>[0-9]*[A-Za-z+][^\s/@"'`]*/[^\s@"'`]*[^\s/@"'`])@(?-u:\w)"#,
            // A token in the user's place
            r"://(?<secret>[A-Za-z0-9_-]{24,})@",
            // Go's driver for MySQL
            r#"(?-u:(?<user>\w+)):(?<secret>[^\s"'`]+)@(?:tcp|unix)\("#,
        ]
        .map(|pattern| Regex::new(pattern).expect("a constant pattern"))
    });
    URLS.iter().flat_map(|pattern| pattern.captures_iter(text)).filter_map(|url| {
        let (user, secret) = (url.name("user").map(|user| user.as_str()), url.name("secret")?);
        (secret.len() > 2 && user != Some(secret.as_str()) && !is_stand_in(secret.as_str())).then(|| Found {
            range: secret.range(),
            kind: "a password in a URL",
            clue: Clue::Form,
        })
    })
}

fn authorizations(text: &str) -> impl Iterator<Item = Found> {
    regex!(r"(?-u)\b(Bearer|Basic) ([\w.~+/-]{16,}=*)").captures_iter(text).filter_map(|header| {
        let value = header.get(2)?;
        let is_token = match &header[1] {
            "Basic" => BASE64_STANDARD.decode(value.as_str()).is_ok_and(|account| account.contains(&b':')),
            _ => value.as_str().contains(|c: char| c.is_ascii_digit()) && !is_placeholder(value.as_str()),
        };
        is_token.then(|| Found { range: value.range(), kind: "an authorization token", clue: Clue::Name })
    })
}
