//! Patches in git's format, with modes, links, empty files and binary files.

use std::io::Write as _;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use similar::DiffTag;

use super::{LineDiff, differences};
use crate::{File, Files, ProjectPath};

/// The changes that a patch can state. Git knows nothing of who may read a file, and has no change from a file to a
/// link, only a removal and an addition.
pub(super) fn steps<'a>(
    before: &'a Files,
    after: &'a Files,
) -> impl Iterator<Item = (&'a ProjectPath, Option<&'a File>, Option<&'a File>)> {
    differences(before, after).flat_map(|(path, old, new)| match old.zip(new) {
        _ if File::same(old, new) => Vec::new(),
        Some((a, b)) if a.link != b.link => vec![(path, old, None), (path, None, new)],
        _ => vec![(path, old, new)],
    })
}

/// One file's change, as `git apply` takes it.
pub(super) fn section(path: &ProjectPath, old: Option<&File>, new: Option<&File>) -> String {
    let header = header(path, old, new);
    if old.map(|file| &file.bytes) == new.map(|file| &file.bytes) {
        return header;
    }
    let literal = |file: Option<&File>| binary_hunk("literal", file.map_or(&[], |file| &file.bytes));
    let [a, b] = names(path);
    match LineDiff::of(old, new) {
        Some(diff) if diff.old.is_empty() && diff.new.is_empty() => header,
        Some(diff) => format!("{header}--- {}\n+++ {}\n{}", label(old, &a), label(new, &b), hunks(diff)),
        None => format!("{header}GIT binary patch\n{}\n{}\n", literal(new), literal(old)),
    }
}

pub(super) fn header(path: &ProjectPath, old: Option<&File>, new: Option<&File>) -> String {
    let mut out = format!("diff --git {}\n", names(path).join(" "));
    match (old.map(mode), new.map(mode)) {
        (None, Some(new)) => out += &format!("new file mode {new}\n"),
        (Some(old), None) => out += &format!("deleted file mode {old}\n"),
        (Some(old), Some(new)) if old != new => out += &format!("old mode {old}\nnew mode {new}\n"),
        _ => {}
    }
    if old.map(|file| &file.bytes) != new.map(|file| &file.bytes) {
        let same_mode = old.map(mode).filter(|old| Some(*old) == new.map(mode));
        let same_mode = same_mode.map(|mode| format!(" {mode}")).unwrap_or_default();
        out += &format!("index {}..{}{same_mode}\n", object_id(old), object_id(new));
    }
    out
}

fn names(path: &ProjectPath) -> [String; 2] {
    ["a", "b"].map(|side| quoted(format!("{side}/{path}")))
}

fn mode(file: &File) -> &'static str {
    match file {
        File { link: true, .. } => "120000",
        File { executable: true, .. } => "100755",
        _ => "100644",
    }
}

/// A project's paths hold no backslash or control character, so only a quote needs escaping.
fn quoted(name: String) -> String {
    if name.contains('"') { format!("\"{}\"", name.replace('"', "\\\"")) } else { name }
}

fn label(file: Option<&File>, name: &str) -> String {
    match file {
        None => "/dev/null".into(),
        // The tab tells a name with spaces from a name and a date.
        Some(_) if name.contains(' ') => format!("{name}\t"),
        Some(_) => name.into(),
    }
}

/// The name that git gives these contents. It applies a binary patch only when they match.
fn object_id(file: Option<&File>) -> String {
    let Some(file) = file else { return "0".repeat(40) };
    let mut hasher = sha1_smol::Sha1::from(format!("blob {}\0", file.bytes.len()));
    hasher.update(&file.bytes);
    hasher.digest().to_string()
}

pub(super) fn hunks(diff: LineDiff) -> String {
    let mut out = String::new();
    // An empty range is named by the line before it.
    let range = |start: usize, lines: usize| format!("{},{lines}", start + usize::from(lines > 0));
    let mut shift = 0;
    for hunk in similar::group_diff_ops(diff.ops, 3) {
        let Some(start) = hunk.first().map(|op| op.old_range().start) else { continue };
        let old: usize = hunk.iter().map(|op| op.old_range().len()).sum();
        let new: usize = hunk.iter().map(|op| op.new_range().len()).sum();
        out += &format!("@@ -{} +{} @@\n", range(start, old), range(start.saturating_add_signed(shift), new));
        shift += new as isize - old as isize;
        for op in hunk {
            if op.tag() == DiffTag::Equal {
                lines(' ', &diff.old[op.old_range()], &mut out);
            } else {
                lines('-', &diff.old[op.old_range()], &mut out);
                lines('+', &diff.new[op.new_range()], &mut out);
            }
        }
    }
    out
}

fn lines(sign: char, lines: &[&str], out: &mut String) {
    for line in lines {
        out.push(sign);
        out.push_str(line);
        if !line.ends_with('\n') {
            out.push_str("\n\\ No newline at end of file\n");
        }
    }
}

/// A `literal` file or a `delta`, deflated, in lines of git's base 85 that each begin with their length.
pub(super) fn binary_hunk(kind: &str, bytes: &[u8]) -> String {
    const LENGTHS: &[u8; 52] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    const DIGITS: &[u8; 85] =
        b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    let deflated = encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("memory takes any write");
    let mut out = format!("{kind} {}\n", bytes.len());
    for line in deflated.chunks(LENGTHS.len()) {
        out.push(LENGTHS[line.len() - 1].into());
        for group in line.chunks(4) {
            let number = u32::from_be_bytes(std::array::from_fn(|at| group.get(at).copied().unwrap_or(0)));
            out.extend(
                (0..5).rev().map(|place| char::from(DIGITS[(number / 85u32.pow(place) % 85) as usize])),
            );
        }
        out.push('\n');
    }
    out
}
