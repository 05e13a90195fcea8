//! Reading a project from a folder, a commit or a ZIP. One walk serves all, so all leave out the same things.

mod about;
mod checkout;
mod commit;
mod folder;
mod history;
mod repository;
mod rules;
mod zip;

use std::collections::BTreeMap;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_core::limits::{PROJECT_BYTES, PROJECT_FILES};
use tenon_core::links::{self, Links};
use ts_rs::TS;

use self::rules::Rules;
use crate::{Code, Error, File, Files, ProjectPath, Result};

pub(super) use self::about::describe;
pub(crate) use self::checkout::{Checkout, Surroundings};
pub use self::folder::read_folder;
pub(super) use self::folder::read_with_links;
pub(super) use self::rules::{BUILD, SECRETS};
pub(super) use self::zip::read_zip;

/// Past this many, what is left out is counted and not listed.
const MAX_LISTED: usize = 1_000;
/// For all .gitignore files together. Their patterns are compiled, and one that ignores itself counts nowhere else.
const IGNORE_FILE_BYTES: u64 = 2_000_000;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Gathered {
    pub files: Files,
    pub left_out: Vec<LeftOut>,
    /// The library keeps none of these, but a test may need one.
    pub empty_folders: Vec<ProjectPath>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct LeftOut {
    /// A folder's path ends in `/`.
    pub path: String,
    pub reason: String,
}

/// Stands for a reduced `.git` that could not be made.
const HISTORY: &str = "(git history)";
const BAD_NAME: &str = "a name that not every system can hold";
const NOT_A_FILE: &str = "not a regular file";
const DEAD_LINK: &str = "a link to nothing that is kept";
const OUTSIDE_LINK: &str = "a link that leads outside the project";

impl LeftOut {
    /// Whether it is no part of the project, as opposed to a part that cannot be read.
    pub(crate) fn is_on_purpose(&self) -> bool {
        ![BAD_NAME, NOT_A_FILE, DEAD_LINK, OUTSIDE_LINK].contains(&self.reason.as_str())
            && self.path != HISTORY
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Node {
    Folder,
    File,
    Link,
    /// A device, a pipe or a socket.
    Special,
    /// Its name is not Unicode.
    Unnamed,
}

/// Paths are relative to the project's root. A folder's is empty or ends in `/`.
trait Source {
    fn list(&mut self, folder: &str) -> Result<BTreeMap<String, Node>>;
    fn measure(&mut self, path: &str) -> Result<Measured>;
    /// At most `most` bytes of a file.
    fn read(&mut self, path: &str, most: u64) -> Result<Vec<u8>>;
    /// A link's target, as a relative path. `None` if it leads outside.
    fn target(&mut self, link: &str) -> Result<Option<String>>;

    /// What git makes of a file, or of a folder and all that is in it.
    fn standing(&self, _path: &str) -> Standing {
        Standing::Unknown
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Standing {
    /// Every clone has it, or something in it.
    Tracked,
    Ignored,
    Unknown,
}

/// A file that will be read, once the whole project is known to be within the limits.
struct Measured {
    size: u64,
    executable: bool,
    private: bool,
}

#[derive(Default)]
struct Walk {
    wanted: BTreeMap<ProjectPath, Measured>,
    size: u64,
    ignore_file_bytes: u64,
    links: Vec<ProjectPath>,
    empty_folders: Vec<ProjectPath>,
    left_out: Vec<LeftOut>,
    unlisted: usize,
}

fn gather(source: &mut dyn Source) -> Result<Gathered> {
    let mut walk = Walk::default();
    let mut folders = vec![(String::new(), Rules::default())];
    while let Some((folder, rules)) = folders.pop() {
        walk.visit(source, &folder, rules, &mut folders)?;
    }
    let (mut files, mut total) = (walk.kept_links(source)?, 0);
    for (path, Measured { executable, private, .. }) in walk.wanted {
        // A file may have grown since it was measured.
        let bytes = source.read(path.as_str(), PROJECT_BYTES.max - total + 1)?;
        total += bytes.len() as u64;
        PROJECT_BYTES.check(total)?;
        files.insert(path, File { executable, private, ..File::new(bytes) });
    }
    let mut left_out = walk.left_out;
    left_out.sort_by(|a, b| a.path.cmp(&b.path));
    if walk.unlisted > 0 {
        left_out.push(LeftOut { path: "…".into(), reason: format!("{} more", walk.unlisted) });
    }
    Ok(Gathered { files, left_out, empty_folders: walk.empty_folders })
}

impl Walk {
    fn visit(
        &mut self,
        source: &mut dyn Source,
        folder: &str,
        mut rules: Rules,
        next: &mut Vec<(String, Rules)>,
    ) -> Result<()> {
        let entries = source.list(folder)?;
        let is_file = |name| entries.get(name) == Some(&Node::File);
        if let Ok(path) = ProjectPath::new(folder.trim_end_matches('/')) {
            if entries.is_empty() {
                self.leave_out(folder, "an empty folder");
                self.empty_folders.push(path);
                return Ok(());
            } else if rules::GENERATED_MARKS.into_iter().any(is_file)
                && source.standing(path.as_str()) != Standing::Tracked
            {
                self.leave_out(folder, rules::BUILD);
                return Ok(());
            }
        }
        if is_file(".gitignore") {
            let patterns = source.read(&format!("{folder}.gitignore"), IGNORE_FILE_BYTES + 1)?;
            self.ignore_file_bytes += patterns.len() as u64;
            if self.ignore_file_bytes > IGNORE_FILE_BYTES {
                let message = "The project's .gitignore files are together over the limit of 2 MB.";
                return Err(Code::OverLimit.error(message, "Shorten them, or choose a smaller folder."));
            }
            rules.add(folder, &patterns);
        }
        let neighbours = rules::Neighbours::of(folder, &entries);
        for (name, node) in &entries {
            let path = format!("{folder}{name}");
            let checked = ProjectPath::new(&path).ok().filter(|_| *node != Node::Unnamed);
            let mut reason = rules.reason(&path, name, *node, neighbours, source.standing(&path));
            if reason == Some(BUILD) && *node == Node::Folder && rules::may_be_source(name) {
                reason = reason
                    .filter(|_| !source.list(&format!("{path}/")).is_ok_and(|it| rules::is_source(&it)));
            }
            match (reason, checked, node) {
                (Some(reason), _, Node::Folder) => self.leave_out(&format!("{path}/"), reason),
                (Some(reason), ..) => self.leave_out(&path, reason),
                (_, None, _) => self.leave_out(&path, BAD_NAME),
                (_, _, Node::Folder) => next.push((format!("{path}/"), rules.clone())),
                (_, Some(checked), Node::Link) => {
                    self.links.push(checked);
                    PROJECT_FILES.check(self.links.len() as u64)?;
                }
                (_, Some(checked), Node::File) => self.want(checked, source.measure(&path)?)?,
                _ => self.leave_out(&path, NOT_A_FILE),
            }
        }
        Ok(())
    }

    /// The links that lead to something that is kept: so no link brings in a file that was left out.
    fn kept_links(&mut self, source: &mut dyn Source) -> Result<Files> {
        let mut found = Files::new();
        for link in std::mem::take(&mut self.links) {
            match source.target(link.as_str())? {
                Some(target) => _ = found.insert(link, File::link_to(target)),
                None => self.leave_out(link.as_str(), OUTSIDE_LINK),
            }
        }
        let all = Links::of(&found);
        found.retain(|link, _| {
            let is_kept = all.resolve(link.as_str()).is_some_and(|real| {
                real.is_empty()
                    || self.wanted.contains_key(real.as_str())
                    || links::inside(&self.wanted, &real).next().is_some()
            });
            if !is_kept {
                self.leave_out(link.as_str(), DEAD_LINK);
            }
            is_kept
        });
        // A sandbox gets copies in the links' place, so those count too.
        let (mut count, mut size) = (self.wanted.len() as u64, self.size);
        for (_, real) in all.aliases(&self.wanted) {
            (count, size) = (count + 1, size + self.wanted[real].size);
            PROJECT_FILES.check(count)?;
            PROJECT_BYTES.check(size)?;
        }
        Ok(found)
    }

    fn want(&mut self, path: ProjectPath, file: Measured) -> Result<()> {
        self.size = self.size.saturating_add(file.size);
        self.wanted.insert(path, file);
        PROJECT_BYTES.check(self.size)?;
        PROJECT_FILES.check(self.wanted.len() as u64)
    }

    fn leave_out(&mut self, path: &str, reason: &str) {
        if self.left_out.len() < MAX_LISTED {
            self.left_out.push(LeftOut { path: path.into(), reason: reason.into() });
        } else {
            self.unlisted += 1;
        }
    }
}

pub(super) fn unreadable(path: &Path, cause: &std::io::Error) -> Error {
    let hint = "Check that the path is right, and that you may read it.";
    Code::UnreadableFile.error(format!("Cannot read {}: {cause}.", path.display()), hint)
}
