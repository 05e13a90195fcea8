//! The one rule for what is a secret, and the means of keeping secrets out of whatever leaves the machine.
//!
//! [`find`] judges one text, by its file's path and by its content. [`Secrets`] remembers what was found, so that a
//! value is still recognised when a command prints it alone, in part, or encoded.

mod assignments;
mod dumps;
mod edits;
mod forms;
mod gitleaks;
mod known;
mod markers;
mod paths;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub(crate) use assignments::is_assigned_secret;
pub(crate) use forms::{PRIVATE_KEY, keys};
pub use known::Secrets;
pub(crate) use markers::PLAIN_MARKER;
pub use markers::{MARKER_ADVICE, Withheld};
pub use paths::SecretFile;

/// A secret in a text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Found {
    pub range: Range<usize>,
    /// Such as "an AWS key".
    pub kind: &'static str,
    clue: Clue,
}

/// What gave a secret away, which decides where else the same text is taken for one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Clue {
    /// Its own form.
    Form,
    /// The name that it is given to, such as `password`. Tests are full of these, and they are made up.
    Name,
    /// Only the file that it stands in, as `production` does in `.env`. Anywhere else it is an ordinary word.
    File,
}

/// The secrets in `text`, which may overlap. `path` is empty for text that is no file's.
pub fn find(path: &str, text: &str) -> Vec<Found> {
    let mut found = find_all(path, text);
    found.retain(|secret| secret.clue != Clue::Name || !crate::paths::PathClass::of(path).is_test_side());
    found
}

fn find_all(path: &str, text: &str) -> Vec<Found> {
    let mut found = forms::find(text);
    found.extend(assignments::find(path, text));
    let is_real = |found: &Found| !forms::is_stand_in(&text[found.range.clone()]);
    found.extend(gitleaks::find(path, text).into_iter().filter(is_real));
    found.extend(SecretFile::of(path, text).map(|file| file.values(text)).unwrap_or_default());
    found
}
