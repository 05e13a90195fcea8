//! ZIP archives, the same bytes every time.

mod names;

use std::io::{Cursor, Write as _};

use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use crate::{Error, Files, Result};

pub use names::{check_names, check_new_names, file_stem};

/// The comment of every archive that Tenon writes. It says that the archive's root is the project's root.
pub const COMMENT: &str = "A project exported by Tenon";

/// The files as a ZIP, in the order of their paths, with no trace of the clock, the user or the system.
pub fn zip(files: &Files) -> Result<Vec<u8>> {
    check_names(files)?;
    write(files).map_err(Error::internal)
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
        archive.start_file(path, options.unix_permissions(if file.executable { 0o755 } else { 0o644 }))?;
        archive.write_all(&file.bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}

#[cfg(test)]
mod tests {
    use std::io::Read as _;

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
