//! A ZIP as a source of files. Nothing that it says about itself is trusted.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::io::{self, Read, Seek, SeekFrom};

use tenon_core::archive::COMMENT;
use tenon_core::limits::PROJECT_FILES;
use tenon_core::links;
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::{Gathered, Measured, Node, Source, gather};
use crate::library::disk::CLUTTER;
use crate::{Code, Error, Result};

/// The list of entries is held in memory. This is room for a full project, and as much again several times over
/// that is left out.
const DIRECTORY_BYTES: u64 = 16_000_000;
const ENTRIES: usize = 200_000;
const PATH_BYTES: usize = 4_096;

/// The project in an archive, and the name of the folder that it was wrapped in, if any. `name` is for errors.
pub(in crate::library) fn read_zip(
    name: &str,
    mut reader: impl Read + Seek,
) -> Result<(Gathered, Option<String>)> {
    if !ends_like_a_zip(&mut reader).unwrap_or(false) {
        return Err(refusal(name, "it is not a ZIP, or it was cut short"));
    }
    let allowance = Cell::new(DIRECTORY_BYTES);
    let archive = ZipArchive::new(LimitedReader { reader, allowance: &allowance });
    if allowance.replace(u64::MAX) == 0 {
        PROJECT_FILES.check(u64::MAX)?;
    }
    let mut zip = Zip {
        name,
        archive: archive.map_err(|cause| explain(name, cause))?,
        root: String::new(),
        folders: HashMap::new(),
        entries: HashMap::new(),
    };
    zip.index()?;
    let wrapper = zip.wrapper();
    zip.root = wrapper.as_ref().map(|folder| format!("{folder}/")).unwrap_or_default();
    Ok((gather(&mut zip)?, wrapper))
}

struct Zip<'a, R> {
    name: &'a str,
    archive: ZipArchive<R>,
    /// The folder that is the project's root.
    root: String,
    folders: HashMap<String, BTreeMap<String, Node>>,
    /// The index in the archive of each file and link.
    entries: HashMap<String, usize>,
}

impl<R: Read + Seek> Zip<'_, R> {
    fn index(&mut self) -> Result<()> {
        let (archive, mut path_bytes) = (self.name, 0);
        for index in 0..self.archive.len() {
            let entry = self.archive.by_index_data(index).map_err(|cause| explain(archive, cause))?;
            // macOS writes UTF-8 without saying so, and older Windows tools write backslashes.
            let name = match std::str::from_utf8(entry.name_raw()) {
                Ok(name) => name.replace('\\', "/"),
                Err(_) => entry.name().map_err(|cause| explain(archive, cause))?.replace('\\', "/"),
            };
            let parts: Vec<_> = name.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
            if (name.starts_with('/') && !parts.is_empty()) || has_drive(&name) || parts.contains(&"..") {
                let message =
                    format!("The entry {name:?} of {archive} leads out of the project, so nothing was read.");
                return Err(
                    Code::EntryEscapes.error(message, "Make the ZIP again from the project's own folder.")
                );
            } else if name.len() > PATH_BYTES {
                return Err(refusal(archive, "an entry's name is too long"));
            }
            let node = match () {
                () if name.ends_with('/') || entry.is_dir() => Node::Folder,
                () if entry.is_symlink() => Node::Link,
                () => Node::File,
            };
            let mut folder = String::new();
            for (depth, part) in parts.iter().enumerate() {
                let node = if depth + 1 == parts.len() { node } else { Node::Folder };
                match self.folders.entry(folder.clone()).or_default().insert((*part).into(), node) {
                    None => path_bytes += folder.len() + part.len(),
                    Some(Node::Folder) if node == Node::Folder => {}
                    Some(_) => return Err(refusal(archive, format_args!("it holds {folder}{part} twice"))),
                }
                folder = format!("{folder}{part}/");
            }
            if node != Node::Folder {
                self.entries.insert(parts.join("/"), index);
            }
            // Folders that are only implied by names take memory too.
            if self.entries.len() + self.folders.len() > ENTRIES || path_bytes as u64 > DIRECTORY_BYTES {
                PROJECT_FILES.check(u64::MAX)?;
            }
        }
        if self.archive.has_duplicate_names() {
            return Err(refusal(archive, "it holds one name twice"));
        }
        Ok(())
    }

    /// GitHub, Finder and Explorer put the project inside one folder.
    fn wrapper(&self) -> Option<String> {
        let is_clutter = |name: &str| name == "__MACOSX" || CLUTTER.contains(&name);
        let top: Vec<_> = self.folders.get("")?.iter().filter(|(name, _)| !is_clutter(name)).collect();
        let is_ours = self.archive.comment() == COMMENT.as_bytes();
        match top[..] {
            [(name, Node::Folder)] if !is_ours && name != "src" && !name.starts_with('.') => {
                Some(name.clone())
            }
            _ => None,
        }
    }

    fn index_of(&self, path: &str) -> Result<usize> {
        let index = self.entries.get(&format!("{}{path}", self.root));
        index.copied().ok_or_else(|| Error::internal(format_args!("{path} was never listed")))
    }
}

impl<R: Read + Seek> Source for Zip<'_, R> {
    fn list(&mut self, folder: &str) -> Result<BTreeMap<String, Node>> {
        Ok(self.folders.remove(&format!("{}{folder}", self.root)).unwrap_or_default())
    }

    fn measure(&mut self, path: &str) -> Result<Measured> {
        let entry =
            self.archive.by_index_data(self.index_of(path)?).map_err(|cause| explain(self.name, cause))?;
        // Modes that were made up for a system that has none say nothing about a file.
        let mode = entry.unix_mode().filter(|_| entry.external_attributes() >> 16 != 0).unwrap_or(0o644);
        Ok(Measured { size: entry.size(), executable: mode & 0o100 != 0, private: mode & 0o404 == 0o400 })
    }

    fn read(&mut self, path: &str, most: u64) -> Result<Vec<u8>> {
        let (name, index) = (self.name, self.index_of(path)?);
        let entry = self.archive.by_index(index).map_err(|cause| explain(name, cause))?;
        if !matches!(entry.compression(), CompressionMethod::Stored | CompressionMethod::Deflated) {
            return Err(refusal(name, "it is compressed by a method other than Deflate"));
        }
        let (declared, mut bytes) = (entry.size(), Vec::new());
        // One byte past the declared size is enough to catch a bomb that understates it.
        match entry.take(most.min(declared.saturating_add(1))).read_to_end(&mut bytes) {
            Ok(length) if length as u64 == declared.min(most) => Ok(bytes),
            Ok(_) => Err(refusal(name, format_args!("{path} is not the size that it claims"))),
            Err(cause) => Err(refusal(name, format_args!("{path} is damaged ({cause})"))),
        }
    }

    fn target(&mut self, link: &str) -> Result<Option<String>> {
        let said = String::from_utf8_lossy(&self.read(link, PATH_BYTES as u64)?).replace('\\', "/");
        // A folder may have a stray link to its owner's files. An archive with one was made to reach somebody else's.
        links::contained_target(link, &said).filter(|_| !has_drive(&said)).map(Some).ok_or_else(|| {
            let message = format!("The link {link} leads out of the project, so nothing was read.");
            Code::LinkEscapes.error(message, "Replace it with a copy, remove it, or list it in .gitignore.")
        })
    }
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic())
}

/// A ZIP ends in a record of 22 bytes and a comment. Without this check, any large file would be searched whole.
fn ends_like_a_zip(reader: &mut (impl Read + Seek)) -> io::Result<bool> {
    let length = reader.seek(SeekFrom::End(0))?;
    reader.seek(SeekFrom::Start(length.saturating_sub(22 + u64::from(u16::MAX))))?;
    let mut tail = Vec::new();
    reader.read_to_end(&mut tail)?;
    Ok(tail.windows(4).any(|bytes| bytes == b"PK\x05\x06"))
}

/// A reader that fails after a set number of bytes.
struct LimitedReader<'a, R> {
    reader: R,
    allowance: &'a Cell<u64>,
}

impl<R: Read> Read for LimitedReader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.allowance.get() == 0 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let length = self.reader.read(buffer)?;
        self.allowance.set(self.allowance.get().saturating_sub(length as u64));
        Ok(length)
    }
}

impl<R: Seek> Seek for LimitedReader<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.reader.seek(to)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        self.reader.stream_position()
    }
}

fn explain(name: &str, cause: ZipError) -> Error {
    match cause {
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => refusal(name, "it needs a password"),
        cause => refusal(name, cause),
    }
}

fn refusal(name: &str, why: impl Display) -> Error {
    let hint = "Unpack it yourself and import the folder, or make the ZIP again.";
    Code::BadZip.error(format!("Cannot import {name}: {why}."), hint)
}
