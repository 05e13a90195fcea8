//! What a project's program writes outlives its sandbox, and is there again when it next runs.

use std::path::{Path, PathBuf};
use std::{fs, io};

use tenon_core::changes::differences;
use tenon_core::language::Pack;

use super::space;
use crate::data_directory::{self, PROGRAM_DATA};
use crate::{Code, Error, ErrorAction, ErrorKind, File, Files, ProjectPath, Result};

/// The program's home folder. It is inside its copy of the project, so that both are kept in one way.
pub const HOME: &str = ".tenon/home";

#[derive(Clone)]
pub struct ProgramData {
    pub folder: PathBuf,
}

impl ProgramData {
    pub fn of(root: &Path, project: &str) -> Self {
        Self { folder: data_directory::program_data(root, project) }
    }

    /// The data of the part in `folder`, which is empty for the whole project.
    pub fn of_part(&self, folder: &str) -> Self {
        ProjectPath::new(folder)
            .map_or_else(|_| self.clone(), |part| Self { folder: self.folder.join(part.as_str()) })
    }

    /// The files to add to a copy of `project`. They replace its data, but never its code.
    pub fn load(&self, pack: &Pack, project: &Files) -> Result<Files> {
        let found: Vec<_> = data_directory::files(&self.folder, &self.folder).collect();
        let size: u64 = found.iter().filter_map(|(_, place)| Some(place.metadata().ok()?.len())).sum();
        if size >= space::disk_limit()? {
            let message = format!("The program's files in {} fill its disk limit.", self.folder.display());
            let hint = "Move some away, raise TENON_DISK_LIMIT, or start without them by --fresh.";
            let error = Code::ProgramData.error(message, hint).with_kind(ErrorKind::Input);
            return Err(error.with_action(ErrorAction::ClearProgramData));
        }
        let mut kept = Files::new();
        for (path, place) in found {
            let hides = |other: &ProjectPath| {
                path.nests_with(other) || (*other == path && !pack.class(other).is_auxiliary())
            };
            if !project.keys().any(hides) {
                kept.insert(path, File::new(fs::read(&place).map_err(|cause| failure(&place, &cause))?));
            }
        }
        Ok(kept)
    }

    /// Touches only what differs, since another run of the same program may be going too.
    pub fn save(&self, before: &Files, after: &Files) -> Result<()> {
        let mut changes: Vec<_> = differences(before, after).map(|(path, _, new)| (path, new)).collect();
        // Removals come first, since a folder may have taken a file's name.
        changes.sort_by_key(|(_, new)| new.is_some());
        for (path, new) in changes {
            let place = self.folder.join(path.as_str());
            let saved = match new {
                Some(file) => data_directory::write(&place, &file.bytes),
                None if place.is_file() => fs::remove_file(&place).map(|()| remove_empty_folders(&place)),
                None => Ok(()),
            };
            saved.map_err(|cause| failure(&place, &cause))?;
        }
        Ok(())
    }
}

/// What tools put in the home folder's cache can be made again.
pub fn is_worth_keeping(path: &str) -> bool {
    !path.strip_prefix(HOME).is_some_and(|rest| rest.starts_with("/.cache/"))
}

fn remove_empty_folders(file: &Path) {
    let inside = file.ancestors().skip(1).take_while(|folder| !folder.ends_with(PROGRAM_DATA));
    let _ = inside.into_iter().try_for_each(fs::remove_dir);
}

fn failure(place: &Path, cause: &io::Error) -> Error {
    let message = format!("The program's file {} cannot be kept or read: {cause}.", place.display());
    Code::ProgramData.error(message, "Check that folder's permissions, and its disk's free space.")
}
