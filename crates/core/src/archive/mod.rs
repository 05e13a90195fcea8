//! ZIP archives, the same bytes every time.

mod names;

use std::io::{Cursor, Read as _, Write as _};

use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipArchive, ZipWriter};

use crate::limits::PROJECT_BYTES;
use crate::{Error, File, Files, ProjectPath, Result};

pub use names::{check_names, check_new_names, file_stem, unportable};

/// The comment of every archive that Tenon writes. It says that the archive's root is the project's root.
pub const COMMENT: &str = "A project exported by Tenon";

/// The files as a ZIP, in the order of their paths, with no trace of the clock, the user or the system.
pub fn zip(files: &Files) -> Result<Vec<u8>> {
    names::check_safe(files, &Files::new())?;
    write(files).map_err(Error::internal)
}

/// Whether Tenon wrote this archive and nothing has changed it since.
///
/// The comment is no proof, since other programs keep it when they add a file. But only Tenon's own archive comes
/// out the same, byte for byte, when its files are zipped again.
pub fn is_untouched_export(archive: &[u8]) -> bool {
    archive.ends_with(COMMENT.as_bytes())
        && read(archive).is_some_and(|files| write(&files).is_ok_and(|again| again == archive))
}

fn write(files: &Files) -> ZipResult<Vec<u8>> {
    let options = SimpleFileOptions::DEFAULT
        .compression_method(CompressionMethod::Deflated)
        .compression_level(Some(6))
        .last_modified_time(DateTime::DEFAULT)
        .system(System::Unix);
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    archive.set_comment(COMMENT)?;
    for (path, file) in files.iter() {
        if file.link {
            let options = options.compression_level(None).unix_permissions(0o777);
            archive.add_symlink(path, String::from_utf8_lossy(&file.bytes), options)?;
            continue;
        }
        let mode = if file.executable { 0o755 } else { 0o644 };
        archive.start_file(path, options.unix_permissions(if file.private { mode & 0o700 } else { mode }))?;
        archive.write_all(&file.bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}

/// The reverse of [`write`]. It stops at a project's size, so a larger archive comes out cut short.
fn read(archive: &[u8]) -> Option<Files> {
    let mut archive = ZipArchive::new(Cursor::new(archive)).ok()?;
    let (mut files, mut room) = (Files::new(), PROJECT_BYTES.max);
    for index in 0..archive.len() {
        let entry = archive.by_index(index).ok()?;
        let path = ProjectPath::new(std::str::from_utf8(entry.name_raw()).ok()?).ok()?;
        let (mode, link, mut bytes) = (entry.unix_mode()?, entry.is_symlink(), Vec::new());
        room -= entry.take(room).read_to_end(&mut bytes).ok()? as u64;
        files.insert(
            path,
            File { bytes: bytes.into(), executable: mode & 0o100 != 0, private: mode & 0o004 == 0, link },
        );
    }
    Some(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_archive_keeps_names_bytes_and_modes_and_nothing_of_the_clock() {
        let mut files = Files::of([("run.sh", "#!/bin/sh\r\n"), ("文書/é.txt", "")]).unwrap();
        files.get_mut("run.sh").unwrap().executable = true;
        let mut archive = zip::ZipArchive::new(Cursor::new(zip(&files).unwrap())).unwrap();
        assert_eq!(archive.len(), 2);
        for (index, (path, file)) in files.iter().enumerate() {
            let mut entry = archive.by_index(index).unwrap();
            let mut bytes = Vec::new();
            entry.read_to_end(&mut bytes).unwrap();
            assert_eq!((&*entry.name().unwrap(), &bytes[..]), (path.as_str(), &file.bytes[..]));
            assert_eq!(entry.unix_mode(), Some(if file.executable { 0o100755 } else { 0o100644 }));
            assert_eq!(entry.last_modified(), Some(DateTime::DEFAULT));
        }
    }
}
