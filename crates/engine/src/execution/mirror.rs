//! Keeps a workspace's project folder equal to a set of files, by touching only what differs.

use std::collections::BTreeSet;
use std::sync::Arc;

use tenon_sandbox::{Area, Entry, EntryKind, Listing, Node, Result, Workspace};

use super::explain;
use crate::library::Surroundings;
use crate::{File, Files, ProjectPath};

pub struct Mirror {
    /// Names of folders of build output, which are left as they are.
    pub output: Vec<String>,
    pub surroundings: Arc<Surroundings>,
    has_links: bool,
    /// All that was written last, from the top of the repository.
    files: Files,
    /// What the install added, which stays.
    built: BTreeSet<String>,
    /// The folder as it was just after `files` were written.
    listing: Listing,
}

impl Mirror {
    pub fn new(output: Vec<String>, surroundings: Arc<Surroundings>, has_links: bool) -> Self {
        let (files, built, listing) = Default::default();
        Self { output, surroundings, has_links, files, built, listing }
    }

    /// Where the project lies in the workspace's folder.
    pub fn folder(&self) -> &str {
        self.surroundings.folder.as_ref().map_or("", ProjectPath::as_str)
    }

    /// Also undoes whatever a command has changed or added.
    pub async fn sync(&mut self, space: &dyn Workspace, project: &Files) -> Result<()> {
        let mut files = self.surroundings.around(project);
        files.extend(self.surroundings.history.clone());
        self.write(space, if self.has_links { files } else { files.with_copies() }).await
    }

    async fn write(&mut self, space: &dyn Workspace, files: Files) -> Result<()> {
        let empty = self.surroundings.empty_folders.iter().chain(&self.surroundings.folder);
        let empty = empty
            .filter(|folder| !folder.folders().chain([folder.as_str()]).any(|path| files.contains_key(path)));
        let mut folders: BTreeSet<&str> = files.keys().flat_map(ProjectPath::folders).collect();
        // A project may keep files of its own under such a name.
        self.output.retain(|name| !folders.iter().any(|folder| last_part(folder) == name));
        let empty: Vec<_> = empty.filter(|folder| !folders.contains(folder.as_str())).collect();
        folders.extend(empty.iter().flat_map(|folder| folder.folders().chain([folder.as_str()])));
        let mut listing = space.list(Area::Project, &self.output).await?;

        let is_stray = |(path, node): &(&String, &Node)| {
            let is_wanted = match (node, files.get(path.as_str())) {
                (Node::Folder, file) => {
                    folders.contains(path.as_str())
                        || file.is_none() && self.output.iter().any(|name| name == last_part(path))
                }
                (Node::File { .. }, Some(file)) => !file.link,
                (Node::Link { .. }, Some(file)) => file.link,
                _ => false,
            };
            let is_taken = files.contains_key(path.as_str()) || folders.contains(path.as_str());
            !is_wanted && (is_taken || !self.built.contains(*path))
        };
        let remove: Vec<_> = listing.iter().filter(is_stray).map(|(path, _)| path.clone()).collect();
        let differs = |(path, file): &(&ProjectPath, &File)| {
            self.files.get(*path) != Some(file)
                || listing.get(path.as_str()) != self.listing.get(path.as_str())
        };
        let absent = empty.into_iter().filter(|folder| listing.get(folder.as_str()) != Some(&Node::Folder));
        let absent =
            absent.map(|folder| Entry { kind: EntryKind::Folder, ..entry(folder, &File::default()) });
        let write: Vec<_> =
            absent.chain(files.iter().filter(differs).map(|(path, file)| entry(path, file))).collect();
        if !remove.is_empty() || !write.is_empty() {
            // If this fails halfway, nothing is known.
            self.files.clear();
            space.change(Area::Project, remove, write).await?;
            listing = space.list(Area::Project, &self.output).await?;
        }
        (self.files, self.listing) = (files, listing);
        Ok(())
    }

    /// Lets whatever commands have added since the last sync stay.
    pub async fn keep_additions(&mut self, space: &dyn Workspace) -> Result<()> {
        for (path, node) in space.list(Area::Project, &self.output).await? {
            if !self.listing.contains_key(&path) {
                self.built.insert(path.clone());
                self.listing.insert(path, node);
            }
        }
        Ok(())
    }

    /// Puts more files beside or over those that were synced last, and gives all of the project's.
    pub async fn add(&mut self, space: &dyn Workspace, more: Files) -> Result<Files> {
        let mut files = self.files.clone();
        files.extend(
            more.into_iter().map(|(path, file)| (path.below(self.surroundings.folder.as_ref()), file)),
        );
        self.write(space, files).await.map(|()| self.project(self.files.clone()))
    }

    /// The project's files as commands have left them. Only changes to `wanted` paths count, only regular files, and
    /// only `max` bytes of them.
    pub async fn read_back(
        &self,
        space: &dyn Workspace,
        max: u64,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<Files> {
        let wanted = |path: &str| match &self.surroundings.folder {
            Some(folder) => path.strip_prefix(&format!("{folder}/")).is_some_and(&wanted),
            None => wanted(path),
        };
        let listing = space.list(Area::Project, &self.output).await?;
        let is_file = |path: &str| matches!(listing.get(path), Some(Node::File { .. }));
        let is_same = |path: &str| listing.get(path) == self.listing.get(path);
        let changed = listing.keys().filter(|path| is_file(path) && !is_same(path) && wanted(path));
        let mut files = self.files.clone();
        files.retain(|path, _| is_file(path.as_str()) || is_same(path.as_str()) || !wanted(path.as_str()));
        files.extend(files_of(space.read(Area::Project, changed.cloned().collect(), max).await?));
        Ok(self.project(files))
    }

    fn project(&self, mut whole: Files) -> Files {
        whole.retain(|path, _| !self.surroundings.history.contains_key(path));
        whole.with_copies().folder(self.folder())
    }
}

fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn entry(path: &ProjectPath, file: &File) -> Entry {
    let kind = if file.link { EntryKind::Link } else { EntryKind::file(file.executable) };
    Entry { path: path.to_string(), bytes: file.bytes.clone(), kind }
}

fn files_of(entries: Vec<Entry>) -> Files {
    let file = |Entry { path, bytes, kind }| {
        Some((
            ProjectPath::new(path).ok()?,
            File { executable: kind == EntryKind::Executable, ..File::new(bytes) },
        ))
    };
    entries.into_iter().filter_map(file).collect()
}

/// Leaves only `write` in the folder for reports.
pub async fn reset_out(space: &dyn Workspace, write: Vec<Entry>) -> crate::Result<()> {
    let listing = space.list(Area::Out, &[]).await.map_err(explain)?;
    let present = listing.into_keys().filter(|path| !path.contains('/')).collect();
    space.change(Area::Out, present, write).await.map_err(explain)
}

/// What a command left at the top of the folder for reports.
pub async fn read_out(space: &dyn Workspace) -> crate::Result<Files> {
    let listing = space.list(Area::Out, &[]).await.map_err(explain)?;
    let is_report = |(path, node): &(String, Node)| !path.contains('/') && matches!(node, Node::File { .. });
    let paths: Vec<_> = listing.into_iter().filter(is_report).map(|(path, _)| path).collect();
    let mut files = files_of(space.read(Area::Out, paths.clone(), 128 << 20).await.map_err(explain)?);
    // One that is too large to read must not pass for one that was never written: it counts as cut short.
    for path in paths.into_iter().filter_map(|path| ProjectPath::new(path).ok()) {
        files.entry(path).or_insert_with(|| File::new(""));
    }
    Ok(files)
}
