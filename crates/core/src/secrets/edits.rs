//! A model's edit may keep a secret or remove it, but neither spread it nor put a marker in its place.

use super::markers::MARKER;
use super::{Secrets, find};
use crate::{File, edits};

impl Secrets {
    /// [`edits::save`] for text whose markers have been turned back into values. The error is addressed to the model.
    pub fn checked_save(&self, path: &str, file: Option<&File>, text: &str) -> Result<Vec<u8>, String> {
        self.leak(path, file, text).and_then(|()| edits::save(path, file, text))
    }

    /// Refuses `text` as the new contents of `file` if it spreads a secret, or has a marker for one.
    pub fn leak(&self, path: &str, file: Option<&File>, text: &str) -> Result<(), String> {
        let before = file.and_then(File::decoded).unwrap_or_default();
        let loses_secret =
            || find(path, &before).into_iter().any(|found| !text.contains(&before[found.range]));
        if MARKER.find_iter(text).count() > MARKER.find_iter(&before).count()
            || (own_markers(text) > own_markers(&before) && loses_secret())
        {
            return Err(format!(
                "That would write a marker into {path} in the place of a secret. Copy the marker exactly as you \
                 were shown it, or leave its line alone."
            ));
        }
        if let Some(holder) = self.copied_from(path, &before, text) {
            return Err(format!(
                "That would copy a secret from {holder} into {path}. Leave it where it is, and import it or read \
                 it from the environment."
            ));
        }
        Ok(())
    }
}

/// Counts what a model writes when it makes up a marker.
fn own_markers(text: &str) -> usize {
    let text = text.to_ascii_lowercase();
    ["withheld", "redacted", "***"].iter().map(|word| text.matches(word).count()).sum()
}
