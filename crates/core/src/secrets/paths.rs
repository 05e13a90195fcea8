//! Files that are secret by their path, and the values in them.

use std::sync::LazyLock;

use regex::Regex;

use super::{Clue, Found, forms};

/// A kind of file that is kept for secrets, whatever it holds at the moment.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SecretFile {
    /// `.env` and its relatives, but not their examples and templates.
    Env,
    /// A tool's settings with the user's login, such as `.npmrc`, or a service account.
    Credentials,
    PrivateKey,
}

/// Parts of a name that mark a file as one to share.
const EXAMPLES: [&str; 7] = ["example", "examples", "sample", "template", "tmpl", "tpl", "dist"];
const CREDENTIALS: [&str; 12] = [
    ".npmrc",
    ".pypirc",
    ".netrc",
    "_netrc",
    ".pgpass",
    ".git-credentials",
    ".htpasswd",
    ".dockercfg",
    ".aws/credentials",
    ".cargo/credentials.toml",
    ".docker/config.json",
    ".streamlit/secrets.toml",
];
const SSH_KEYS: [&str; 4] = ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];
const KEY_STORES: [&str; 6] = ["p12", "pfx", "p8", "ppk", "jks", "keystore"];

impl SecretFile {
    /// `text` tells a private key from a certificate, and a service account from other JSON. It may be empty.
    pub fn of(path: &str, text: &str) -> Option<Self> {
        let path = format!("/{}", path.to_ascii_lowercase());
        let name = path.rsplit('/').next().unwrap_or_default();
        let ending = name.rsplit_once('.').map(|(_, ending)| ending);
        let is_account = || {
            let letters: String = name.chars().filter(char::is_ascii_alphabetic).collect();
            let is_named = letters.contains("serviceaccount") || letters.starts_with("clientsecret");
            (is_named && text.is_empty())
                || ((is_named || text.contains("\"service_account\""))
                    && (text.contains("\"private_key\"") || text.contains("\"client_secret\"")))
        };
        if name.split(['.', '-', '_']).any(|part| EXAMPLES.contains(&part)) {
            None
        } else if path.contains("/.env")
            || ending == Some("env")
            || [".flaskenv", ".dev.vars"].contains(&name)
        {
            Some(Self::Env)
        } else if CREDENTIALS.iter().any(|known| path.strip_suffix(known).is_some_and(|it| it.ends_with('/')))
            || (ending == Some("json") && is_account())
            // A chart's template of that name holds no values.
            || (["secrets.yaml", "secrets.yml", "secrets.json"].contains(&name) && !text.contains("{{"))
        {
            Some(Self::Credentials)
        } else {
            let is_key = match ending {
                None => SSH_KEYS.iter().any(|key| name.starts_with(key)),
                Some("pem") => text.contains("PRIVATE KEY"),
                Some("key") => !text.contains("PUBLIC KEY"),
                Some(ending) => KEY_STORES.contains(&ending),
            };
            is_key.then_some(Self::PrivateKey)
        }
    }

    pub fn kind(self) -> &'static str {
        match self {
            Self::Env => "environment variables",
            Self::Credentials => "credentials",
            Self::PrivateKey => forms::PRIVATE_KEY,
        }
    }

    /// Every value in such a file. Names stay visible, and so do values that can be no secret, such as `true`.
    pub(super) fn values(self, text: &str) -> Vec<Found> {
        static SETTING: LazyLock<Regex> = LazyLock::new(|| {
            let name = r#"(?:export +)?"?(//[^=\s]+|[@\w][\w.:/-]*?)"?[ \t]*(?:=|: )"#;
            let value = r#""((?:[^"\\]|\\.)*)"|'([^']*)'|([^=].*?)?"#;
            Regex::new(&format!(r"^[#; \t]*{name}[ \t]*(?:{value}),?(?:\s+#.*)?$"))
                .expect("a constant pattern")
        });
        let (mut found, mut next) = (Vec::new(), 0);
        for whole in text.split_inclusive('\n') {
            let (line, start) = (whole.trim(), next + whole.len() - whole.trim_start().len());
            next += whole.len();
            let mut add = |from: usize, value: &str, is_secret_anywhere: bool| {
                let clue = if is_secret_anywhere { Clue::Form } else { Clue::File };
                let range = start + from..start + from + value.len();
                found.push(Found { range, kind: self.kind(), clue });
            };
            match SETTING.captures(line).filter(|it| self != Self::PrivateKey && !looks_random(&it[1])) {
                Some(setting) => {
                    let value = setting.iter().skip(2).flatten().next();
                    if let Some(value) = value.filter(|value| !is_trivial(value.as_str())) {
                        let is_sure = names_secret(&setting[1]) || looks_random(value.as_str());
                        add(value.start(), value.as_str(), is_sure && !value.as_str().contains("://"));
                    }
                }
                None if line.starts_with(['#', ';']) => {
                    let words = line.split(' ').filter(|word| looks_random(word));
                    words.for_each(|word| add(line.find(word).unwrap_or_default(), word, true));
                }
                None if line.len() < 8 || line.starts_with('[') || line.starts_with("-----") => {}
                None => {
                    let is_key =
                        self == Self::PrivateKey || (looks_random(line) && !line.contains([' ', '"']));
                    add(0, line, is_key);
                    // A .netrc has words where others have signs.
                    if let Some((before, rest)) = line.split_once("password ") {
                        add(before.len() + "password ".len(), rest.split(' ').next().unwrap_or(rest), true);
                    }
                }
            }
        }
        found.retain(|secret| !secret.range.is_empty());
        found
    }
}

fn is_trivial(value: &str) -> bool {
    (value.len() <= 5 && value.chars().all(|c| c.is_ascii_digit() || c.is_ascii_punctuation()))
        || ["true", "false", "null"].iter().any(|word| value.eq_ignore_ascii_case(word))
        || forms::is_stand_in(value)
}

fn names_secret(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["key", "token", "secret", "pass", "password", "passwd", "passphrase", "pwd", "pw", "auth", "salt"]
        .iter()
        .any(|ending| name.ends_with(ending))
}

/// Whether it has a long run of letters and digits that is no word.
fn looks_random(value: &str) -> bool {
    value.split(|c: char| !c.is_ascii_alphanumeric()).any(|run| {
        run.len() >= 16 && run.contains(|c: char| c.is_ascii_digit()) && run.contains(char::is_alphabetic)
    })
}
