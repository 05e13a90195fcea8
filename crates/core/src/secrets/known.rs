//! The secrets that a project or a run is known to hold, and finding them again in any text.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine as _};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools as _;
use rayon::prelude::*;

use super::{Clue, Found, SecretFile, assignments, dumps, find, find_all};
use crate::paths::PathClass;
use crate::{File, Files};

/// This much of a secret in a row is recognised, where a tool or a limit has cut the rest away.
const FRAGMENT: usize = 12;
/// Bounds the memory for a data set of tokens. Past it, only whole values are looked for.
const MOST_NEEDLES: usize = 200_000;

#[derive(Default)]
pub struct Secrets {
    known: IndexMap<String, Known>,
    /// Values that only a name marks as secret, and that tests hold.
    made_up: HashSet<String>,
    /// By their last few bytes, which is what `search` looks for.
    needles: IndexMap<Vec<u8>, Vec<Needle>>,
    search: OnceLock<AhoCorasick>,
    /// What each numbered marker stands for.
    pub(super) hidden: IndexSet<String>,
}

struct Known {
    kind: &'static str,
    /// The files that held it. With none, it came with a request or in some output.
    files: BTreeSet<String>,
}

/// Text that gives a secret away.
struct Needle {
    text: String,
    /// Where the secret starts in `text`. What is before that is its setting's name.
    start: usize,
    secret: usize,
    is_whole: bool,
}

/// A place in a text that holds a secret, or a part of one.
pub(super) struct Hit {
    pub range: Range<usize>,
    pub kind: &'static str,
    /// Its index among the known ones.
    secret: Option<usize>,
}

impl Secrets {
    pub fn of(files: &Files) -> Self {
        let mut secrets = Self::default();
        secrets.learn_files(files);
        secrets
    }

    pub fn learn_files(&mut self, files: &Files) {
        let scanned: Vec<_> = (files.par_iter())
            .filter_map(|(path, file)| {
                let text = file.decoded()?;
                let found = find_all(path.as_str(), &text);
                (!found.is_empty()).then_some((path, text, found))
            })
            .collect();
        for (path, text, found) in scanned {
            self.remember(Some(path.as_str()), &text, found);
        }
    }

    /// Learns from a `.env` file that is no part of `project`, except the values that its examples give too.
    pub fn learn_env_file(&mut self, path: &str, file: &File, project: &Files) {
        let is_example = |path: &str| path.contains(".env") && SecretFile::of(path, "").is_none();
        let examples = project.iter().filter(|(path, _)| is_example(path.as_str()));
        let examples: String = examples.filter_map(|(_, file)| file.decoded()).collect();
        let text = file.decoded().unwrap_or_default();
        let mut found = find_all(path, &text);
        found.retain(|secret| secret.clue != Clue::File && !examples.contains(&text[secret.range.clone()]));
        self.remember(Some(path), &text, found);
    }

    /// Learns the made-up passwords of a test that was just written, which need no hiding.
    pub fn learn_test(&mut self, path: &str, file: &File) {
        if let Some(text) = PathClass::of(path).is_test_side().then(|| file.decoded()).flatten() {
            self.remember(Some(path), &text, find_all(path, &text));
        }
    }

    /// Learns from text that is no file of the project. `name` is that of an attachment, or else empty.
    pub fn learn_text(&mut self, name: &str, text: &str) {
        self.remember(None, text, find(name, text));
    }

    /// Learns from every string in `data`, before any of them is shortened.
    pub fn learn_data(&mut self, data: &serde_json::Value) {
        match data {
            serde_json::Value::String(text) => self.learn_text("", text),
            serde_json::Value::Array(items) => items.iter().for_each(|item| self.learn_data(item)),
            serde_json::Value::Object(fields) => fields.values().for_each(|field| self.learn_data(field)),
            _ => {}
        }
    }

    fn remember(&mut self, path: Option<&str>, text: &str, found: Vec<Found>) {
        for Found { range, kind, clue } in found {
            let value = &text[range.clone()];
            if clue == Clue::Name
                && path.map_or(self.made_up.contains(value), |path| PathClass::of(path).is_test_side())
            {
                self.made_up.insert(value.into());
                continue;
            }
            // A short or plain word would be hidden wherever it stands, so it is looked for with its setting's name.
            let is_plain = value.len() < 6
                || (value.len() < 16 && assignments::is_words(value) && value.split(['_', '-']).count() <= 2);
            let mut start = range.start;
            if clue == Clue::File || is_plain {
                let from = text.ceil_char_boundary(start.saturating_sub(40));
                let line = text[from..start].rsplit('\n').next().unwrap_or_default();
                start -= line.trim_start().len();
            }
            let needle = &text[start..range.end];
            let is_new = !self.known.contains_key(needle);
            let entry = self.known.entry(needle.into());
            let secret = entry.index();
            entry.or_insert(Known { kind, files: BTreeSet::new() }).files.extend(path.map(Into::into));
            if is_new {
                self.add(Needle { text: needle.into(), start: range.start - start, secret, is_whole: true });
                if clue != Clue::File && !is_plain {
                    spellings(value).iter().for_each(|spelling| self.add_fragments(spelling, secret));
                }
            }
        }
    }

    fn add(&mut self, needle: Needle) {
        let tail = &needle.text.as_bytes()[needle.text.len().saturating_sub(FRAGMENT)..];
        let same_tail = self.needles.entry(tail.into()).or_default();
        if needle.is_whole || !same_tail.iter().any(|other| other.text == needle.text) {
            same_tail.push(needle);
            self.search.take();
        }
    }

    fn add_fragments(&mut self, spelling: &str, secret: usize) {
        // A few characters of a long key give nothing away, so its fragments need not overlap.
        let step = if spelling.len() > 200 { FRAGMENT } else { 1 };
        for line in spelling.split_whitespace().filter(|line| line.len() >= 8) {
            let last = line.len().saturating_sub(FRAGMENT);
            for start in (0..last).step_by(step).chain([last]) {
                let fragment = line.get(start..line.len().min(start + FRAGMENT));
                if let Some(text) = fragment.filter(|_| self.needles.len() < MOST_NEEDLES) {
                    self.add(Needle { text: text.into(), start: 0, secret, is_whole: false });
                }
            }
        }
    }

    /// Where known secrets stand in `text`, each with whether it is there whole.
    fn search<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (Hit, bool)> + 'a {
        let search =
            self.search.get_or_init(|| AhoCorasick::new(self.needles.keys()).expect("they are bounded"));
        search.find_overlapping_iter(text).flat_map(move |tail| {
            self.needles[tail.pattern().as_usize()].iter().filter_map(move |needle| {
                let (before, after) = text.split_at_checked(tail.end())?;
                let before = before.strip_suffix(&needle.text)?;
                let is_in_word =
                    before.ends_with(char::is_alphanumeric) || after.starts_with(char::is_alphanumeric);
                let range = before.len() + needle.start..tail.end();
                let hit = Hit { range, kind: self.known[needle.secret].kind, secret: Some(needle.secret) };
                (needle.text.len() >= 8 || !is_in_word).then_some((hit, needle.is_whole))
            })
        })
    }

    /// All that must be hidden in a text that leaves: known secrets, their fragments, and new ones.
    pub(super) fn hits(&self, text: &str) -> Vec<Hit> {
        let is_real =
            |found: &Found| found.clue != Clue::Name || !self.made_up.contains(&text[found.range.clone()]);
        let new = find("", text).into_iter().filter(is_real).map(Hit::from);
        let dumped = dumps::find(text).filter_map(|(range, readings)| {
            let (hit, _) = readings.iter().find_map(|reading| self.search(reading).next())?;
            Some(Hit { range, ..hit })
        });
        self.search(text).map(|(hit, _)| hit).chain(new).chain(dumped).collect()
    }

    /// The whole secrets in a file's text, in order and apart.
    pub fn in_text(&self, path: &str, text: &str) -> Vec<Range<usize>> {
        merged(self.whole_hits(path, text)).into_iter().map(|hit| hit.range).collect()
    }

    fn whole_hits(&self, path: &str, text: &str) -> Vec<Hit> {
        find(path, text).into_iter().map(Hit::from).chain(self.known_in(text)).collect()
    }

    /// The known secrets that stand whole in `text` and are secret in any file, as a key is and the line
    /// `MODE=production` is not.
    fn known_in<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Hit> + 'a {
        self.search(text).filter_map(|(hit, is_whole)| {
            let (known, _) = self.known.get_index(hit.secret?)?;
            (is_whole && known.len() == hit.range.len()).then_some(hit)
        })
    }

    /// Why a file must not be shared, if so: the kind of secret that it holds, or is kept for.
    pub fn in_file(&self, path: &str, file: &File) -> Option<&'static str> {
        let text = file.decoded().unwrap_or_else(|| String::from_utf8_lossy(&file.bytes));
        let by_path = SecretFile::of(path, &text).map(SecretFile::kind);
        by_path.or_else(|| self.whole_hits(path, &text).first().map(|hit| hit.kind))
    }

    /// A file whose secret `after` holds, though neither `before` nor `path` did.
    ///
    /// What a request gave, or only tests hold, was put there to be used, and may go anywhere.
    pub(super) fn copied_from(&self, path: &str, before: &str, after: &str) -> Option<&str> {
        let secrets = |text| BTreeSet::from_iter(self.known_in(text).filter_map(|hit| hit.secret));
        let new = &secrets(after) - &secrets(before);
        let holders =
            new.into_iter().map(|secret| &self.known[secret].files).filter(|files| !files.contains(path));
        holders.flatten().map(String::as_str).find(|holder| !PathClass::of(holder).is_test_side())
    }

    /// Each file's secrets in words, such as "an AWS key in settings.py".
    pub fn places(&self) -> BTreeSet<String> {
        let places = |known: &Known| -> Vec<String> {
            known.files.iter().map(|path| format!("{} in {path}", known.kind)).collect()
        };
        self.known.values().flat_map(places).collect()
    }

    pub(super) fn describe(&self, hit: &Hit) -> String {
        let path = hit.secret.and_then(|secret| self.known[secret].files.first());
        path.map_or(hit.kind.into(), |path| format!("{} in {path}", hit.kind))
    }
}

impl Hit {
    pub fn at(range: Range<usize>) -> Self {
        Self { range, kind: "", secret: None }
    }
}

impl From<Found> for Hit {
    fn from(found: Found) -> Self {
        Self { range: found.range, kind: found.kind, secret: None }
    }
}

/// In order, with those that overlap or touch made one.
pub(super) fn merged(mut hits: Vec<Hit>) -> Vec<Hit> {
    hits.sort_by_key(|hit| hit.range.start);
    hits.dedup_by(|next, kept| {
        let touches = next.range.start <= kept.range.end;
        if touches {
            kept.range.end = kept.range.end.max(next.range.end);
            kept.secret = kept.secret.or(next.secret);
        }
        touches
    });
    hits
}

/// A value as it is, and as programs print it: escaped, in a URL, in hexadecimal, and in base 64 at each alignment.
fn spellings(value: &str) -> Vec<String> {
    let json = serde_json::Value::from(value).to_string();
    let url = percent_encoding::utf8_percent_encode(value, URL_RESERVED).to_string();
    let plain = percent_encoding::percent_decode_str(value).decode_utf8_lossy().into_owned();
    let base64 = (0..3).map(|skipped| {
        let bytes = &value.as_bytes()[skipped..];
        BASE64_STANDARD_NO_PAD.encode(&bytes[..bytes.len() / 3 * 3])
    });
    let hexadecimal = value.bytes().map(|byte| format!("{byte:02x}")).collect();
    let all = [value.into(), json.trim_matches('"').into(), url, plain, hexadecimal];
    all.into_iter().chain(base64).unique().collect()
}

const URL_RESERVED: &percent_encoding::AsciiSet =
    &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
