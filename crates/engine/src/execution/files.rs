//! Reading, listing and searching a project's files for a model. An error is a sentence for it to read.

use std::borrow::Cow;

use regex::Regex;

use crate::Files;

pub(super) fn plain(path: &str) -> &str {
    path.trim_start_matches("./")
}

pub(super) fn text_of<'f>(files: &'f Files, path: &str) -> Result<Cow<'f, str>, String> {
    let file = files.get(plain(path)).ok_or_else(|| format!("There is no file {path}."))?;
    file.decoded().ok_or_else(|| format!("{path} is not text."))
}

pub(crate) fn read(
    files: &Files,
    path: &str,
    from: Option<usize>,
    to: Option<usize>,
) -> Result<String, String> {
    let text = text_of(files, path)?;
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let (start, end) = (from.unwrap_or(1).saturating_sub(1), to.unwrap_or(usize::MAX).min(lines.len()));
    let part = lines.get(start..end).filter(|part| !part.is_empty() || lines.is_empty());
    part.map(<[&str]>::concat).ok_or_else(|| format!("{path} has lines 1 to {}.", lines.len()))
}

pub(crate) fn list(files: &Files, folder: &str) -> Result<String, String> {
    let folder = plain(folder).trim_end_matches('/');
    let inside = files.iter().filter(|(path, _)| matches!(folder, "" | ".") || path.inside(folder).is_some());
    let lines: Vec<_> = inside.map(|(path, file)| format!("{path} ({} bytes)", file.bytes.len())).collect();
    if lines.is_empty() { Err(format!("There are no files in {folder:?}.")) } else { Ok(lines.join("\n")) }
}

pub(crate) fn search(files: &Files, pattern: &str) -> Result<String, String> {
    if pattern.trim().is_empty() {
        return Err("The pattern is empty. Give the text to look for.".into());
    }
    // A model that looks for `total(` means those characters.
    let regex = Regex::new(pattern).or_else(|_| Regex::new(&regex::escape(pattern)));
    let regex = regex.map_err(|cause| cause.to_string())?;
    let mut found = Vec::new();
    for (path, file) in files.iter() {
        let text = file.decoded().unwrap_or_default();
        for (line, number) in text.lines().zip(1..).filter(|(line, _)| regex.is_match(line)) {
            found.push(format!("{path}:{number}: {}", &line[..line.floor_char_boundary(300)].trim()));
        }
    }
    Ok(if found.is_empty() { "No line matches.".into() } else { found.join("\n") })
}
