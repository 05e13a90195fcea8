//! Patches that show no secret and still apply.
//!
//! A text diff repeats the lines around a change, and a marker among them would keep it from applying. So where it
//! would show a secret, the change goes as a binary delta, which copies the secret from the file that it is applied to.

use std::borrow::Cow;
use std::ops::Range;

use similar::{Algorithm, DiffTag};

use super::LineDiff;
use super::patch::{binary_hunk, header, hunks, section, steps};
use crate::secrets::{PLAIN_MARKER, Secrets};
use crate::syntax::Edit;
use crate::{File, Files};

#[derive(Debug, Default)]
pub struct Patch {
    pub text: String,
    /// What was withheld, as sentences. The patch ends with them too, as comments.
    pub withheld: Vec<String>,
}

/// The change from `before` to `after`, as `git apply` takes it. A file that gains a secret is left out.
/// `secrets` has those that are known from elsewhere.
pub fn patch(before: &Files, after: &Files, mut secrets: Secrets) -> Patch {
    secrets.learn_files(before);
    secrets.learn_files(after);
    let (mut patch, mut comments) = (Patch::default(), String::new());
    for (path, old, new) in steps(before, after) {
        let kind = [new, old].into_iter().flatten().find_map(|file| secrets.in_file(path.as_str(), file));
        let is_same = old.map(|file| &file.bytes) == new.map(|file| &file.bytes);
        let Some(kind) = kind.filter(|_| !is_same) else {
            patch.text += &section(path, old, new);
            continue;
        };
        let [old_side, new_side] = [old, new].map(|file| Side::of(file, path.as_str(), &secrets));
        let (plain, masked) = readable_hunks(&old_side, &new_side);
        if plain == masked && LineDiff::of(old, new).is_some() {
            patch.text += &section(path, old, new);
            continue;
        }
        let note = match delta(&old_side, &new_side) {
            Some(hunk) => {
                patch.text += &format!("{}GIT binary patch\n{hunk}\n", header(path, old, new));
                format!("{path} holds {kind}, so its change is a binary delta, which shows none of it.")
            }
            None => {
                format!("{path} is left out, because a patch would show {kind}. Make that change by hand.")
            }
        };
        comments.extend([note.as_str()].into_iter().chain(masked.lines()).map(|line| format!("# {line}\n")));
        patch.withheld.push(note);
    }
    patch.text += &comments;
    patch
}

/// A file before or after the change. An absent one is empty.
struct Side<'a> {
    bytes: &'a [u8],
    /// `None` if it is binary.
    text: Option<Cow<'a, str>>,
    secrets: Vec<Range<usize>>,
}

impl<'a> Side<'a> {
    fn of(file: Option<&'a File>, path: &str, known: &Secrets) -> Self {
        let text = file.map_or(Some("".into()), File::decoded);
        let secrets = known.in_text(path, text.as_deref().unwrap_or_default());
        Self { bytes: file.map_or(&[], |file| &file.bytes), text, secrets }
    }

    fn text(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }

    /// Each line's part of each secret.
    fn secret_lines(&self) -> impl Iterator<Item = &str> {
        self.secrets
            .iter()
            .flat_map(|range| self.text()[range.clone()].lines())
            .filter(|line| !line.is_empty())
    }

    /// The text with a marker for each of those, so that its lines keep their numbers.
    fn masked(&self) -> String {
        let mask = |range: &Range<usize>| {
            let lines = self.text()[range.clone()].split('\n').count();
            Edit { range: range.clone(), text: vec![PLAIN_MARKER; lines].join("\n") }
        };
        Edit::apply(self.text(), self.secrets.iter().map(mask).collect())
    }
}

/// The text diff as it is, and with markers.
fn readable_hunks(old: &Side, new: &Side) -> (String, String) {
    let (diff, texts) = (LineDiff::between(old.text(), new.text()), [old.masked(), new.masked()]);
    let [old, new] = texts.each_ref().map(|text| text.split_inclusive('\n').collect());
    let masked = LineDiff { old, new, ops: diff.ops.clone() };
    (hunks(diff), hunks(masked))
}

/// A hunk that makes `new` from `old` and spells no secret, unless `new` has one that `old` lacks.
fn delta(old: &Side, new: &Side) -> Option<String> {
    if new.bytes.is_empty() {
        return Some(binary_hunk("literal", &[]));
    }
    // A secret that cannot be told apart in the file's bytes cannot be kept out of the delta either.
    new.text.as_ref()?;
    let in_bytes = |secret: &str| {
        let wide = |unit: fn(u16) -> [u8; 2]| secret.encode_utf16().flat_map(unit).collect::<Vec<_>>();
        let spellings = [secret.into(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)];
        spellings.into_iter().find(|bytes| position(new.bytes, bytes).is_some())
    };
    let secrets: Vec<Vec<u8>> = new.secret_lines().map(in_bytes).collect::<Option<_>>()?;
    let [old_lines, new_lines] =
        [old, new].map(|side| side.bytes.split_inclusive(|byte| *byte == b'\n').collect::<Vec<_>>());
    let size = |lines: &[&[u8]]| lines.iter().map(|line| line.len()).sum::<usize>();
    let mut delta = Delta::new(old.bytes.len(), new.bytes.len());
    let mut offset = 0;
    for op in similar::capture_diff_slices(Algorithm::Myers, &old_lines, &new_lines) {
        let passed = size(&old_lines[op.old_range()]);
        if op.tag() == DiffTag::Equal {
            delta.copy(offset, passed);
        } else {
            let added = new_lines[op.new_range()].concat();
            let mut rest = &added[..];
            while let Some((at, secret)) = secrets
                .iter()
                .filter_map(|it| Some((position(rest, it)?, it)))
                .min_by_key(|(at, it)| (*at, usize::MAX - it.len()))
            {
                delta.insert(&rest[..at]);
                delta.copy(position(old.bytes, secret)?, secret.len());
                rest = &rest[at + secret.len()..];
            }
            delta.insert(rest);
        }
        offset += passed;
    }
    Some(binary_hunk("delta", &delta.0))
}

fn position(bytes: &[u8], part: &[u8]) -> Option<usize> {
    bytes.windows(part.len()).position(|window| window == part)
}

/// Git's delta: both sizes, then instructions to copy from the old file or to insert.
struct Delta(Vec<u8>);

impl Delta {
    fn new(old_size: usize, new_size: usize) -> Self {
        let mut bytes = Vec::new();
        for mut size in [old_size, new_size] {
            while size >= 0x80 {
                bytes.push(size as u8 | 0x80);
                size >>= 7;
            }
            bytes.push(size as u8);
        }
        Self(bytes)
    }

    fn copy(&mut self, offset: usize, size: usize) {
        const MOST: usize = 0xff_ffff;
        for done in (0..size).step_by(MOST) {
            // All four bytes of the offset follow, and all three of the size.
            self.0.push(0xff);
            self.0.extend(((offset + done) as u32).to_le_bytes());
            self.0.extend(&(MOST.min(size - done) as u32).to_le_bytes()[..3]);
        }
    }

    fn insert(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(0x7f) {
            self.0.push(chunk.len() as u8);
            self.0.extend(chunk);
        }
    }
}
