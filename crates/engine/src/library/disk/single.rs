//! Exports that are one file: a ZIP or a patch. Each replaces only an earlier one that is as Tenon wrote it.

use std::fs;
use std::io::{self, Read as _, Seek as _, SeekFrom, Write as _};
use std::path::Path;

use tenon_core::archive;
use tenon_core::limits::PROJECT_BYTES;

use super::staging::Staging;
use super::{failure, modes, place, resolve};
use crate::{Code, Files, LocalPath, Result};

/// No export is larger, so no larger file is read to find out.
const MAX_BYTES: u64 = 4 * PROJECT_BYTES.max;

/// How to recognise a file that an earlier export wrote.
pub(in crate::library) struct Kind<'a> {
    name: &'static str,
    /// Its last bytes. They are checked first, to avoid reading most other files whole.
    end: &'static [u8],
    is_ours: &'a dyn Fn(&[u8]) -> bool,
}

impl<'a> Kind<'a> {
    fn zip() -> Self {
        Self { name: "ZIP", end: archive::COMMENT.as_bytes(), is_ours: &archive::is_untouched_export }
    }

    /// Tenon's patches look like git's, so the caller says how to recognise them.
    pub fn patch(is_ours: &'a dyn Fn(&[u8]) -> bool) -> Self {
        Self { name: "patch", end: b"\n", is_ours }
    }

    fn matches(&self, path: &Path) -> io::Result<bool> {
        let mut file = fs::File::open(path)?;
        let mut end = vec![0; self.end.len()];
        file.seek(SeekFrom::End(-(end.len() as i64)))?;
        file.read_exact(&mut end)?;
        Ok(end == self.end && (self.is_ours)(&fs::read(path)?))
    }

    /// The file that would be replaced, if there is one. Refuses any but an unchanged earlier export.
    fn replaced(&self, path: &Path) -> Result<Option<fs::Metadata>> {
        let Ok(found) = path.symlink_metadata() else { return Ok(None) };
        if found.is_file()
            && found.len() <= MAX_BYTES
            && (found.len() == 0 || self.matches(path).unwrap_or(false))
        {
            return Ok(Some(found));
        }
        let (path, kind) = (path.display(), self.name);
        let message = format!("{path} exists and is not a {kind} as Tenon wrote it, so it was left alone.");
        Err(Code::FileExists.error(message, "Choose another name, or remove that file yourself."))
    }

    /// `private` says that it holds something of a private file.
    pub fn write(&self, to: &Path, bytes: &[u8], private: bool) -> Result<()> {
        place(to, |draft| {
            let replaced = self.replaced(to)?;
            let most = if private { 0o600 } else { 0o666 };
            let mode = replaced.as_ref().and_then(modes::mode).map_or(most, |mode| mode & most);
            let written = modes::create(draft, mode).and_then(|mut file| {
                file.write_all(bytes)?;
                if replaced.is_some() { file.sync_all() } else { Ok(()) }
            });
            written.map_err(|cause| failure(to, &cause))
        })
    }
}

/// Writes these files as a ZIP.
pub fn write_zip(files: &Files, to: &LocalPath) -> Result<()> {
    let private = files.values().any(|file| file.private);
    Kind::zip().write(&resolve(to.as_path())?, &archive::zip(files)?, private)
}

/// Fails now if writing a ZIP there would fail later.
pub(in crate::library) fn check_zip(to: &Path) -> Result<()> {
    Kind::zip().replaced(to)?;
    Staging::beside(to).map(drop).map_err(|cause| failure(to, &cause))
}
