//! Keeps a workspace's project folder equal to a set of files, by touching only what differs.

use std::collections::BTreeSet;

use tenon_sandbox::{Area, Entry, Listing, Node, Result, Workspace};

use super::explain;
use crate::{File, Files, ProjectPath};

pub struct Mirror {
    /// Names of folders of build output, which are left as they are.
    pub output: Vec<String>,
    files: Files,
    /// The folder as it was just after `files` were written.
    listing: Listing,
}

impl Mirror {
    pub fn new(output: Vec<String>) -> Self {
        Self { output, files: Files::new(), listing: Listing::new() }
    }

    /// Also undoes whatever a command has changed or added.
    pub async fn sync(&mut self, space: &dyn Workspace, files: &Files) -> Result<()> {
        let ancestors = files
            .keys()
            .flat_map(|path| path.as_str().match_indices('/').map(|(end, _)| &path.as_str()[..end]));
        let folders: BTreeSet<&str> = ancestors.collect();
        // A project may keep files of its own under such a name.
        self.output.retain(|name| !folders.iter().any(|folder| last_part(folder) == name));
        let mut listing = space.list(Area::Project, &self.output).await?;

        let is_stray = |(path, node): &(&String, &Node)| match node {
            Node::Folder => {
                !folders.contains(path.as_str()) && !self.output.iter().any(|name| name == last_part(path))
            }
            Node::File { .. } => !files.contains_key(path.as_str()),
            Node::Special => true,
        };
        let remove: Vec<_> = listing.iter().filter(is_stray).map(|(path, _)| path.clone()).collect();
        let differs = |(path, file): &(&ProjectPath, &File)| {
            self.files.get(*path) != Some(file)
                || listing.get(path.as_str()) != self.listing.get(path.as_str())
        };
        let write: Vec<_> = files.iter().filter(differs).map(|(path, file)| entry(path, file)).collect();
        if !remove.is_empty() || !write.is_empty() {
            // If this fails halfway, nothing is known.
            self.files.clear();
            space.change(Area::Project, remove, write).await?;
            listing = space.list(Area::Project, &self.output).await?;
        }
        (self.files, self.listing) = (files.clone(), listing);
        Ok(())
    }

    /// Puts more files beside or over those that were synced last, and gives them all.
    pub async fn add(&mut self, space: &dyn Workspace, more: Files) -> Result<Files> {
        let mut files = self.files.clone();
        files.extend(more);
        self.sync(space, &files).await.map(|()| files)
    }

    /// The files as commands have left them. Only changes to `wanted` paths count, only regular files, and only
    /// `max` bytes of them.
    pub async fn read_back(
        &self,
        space: &dyn Workspace,
        max: u64,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<Files> {
        let listing = space.list(Area::Project, &self.output).await?;
        let is_file = |path: &str| matches!(listing.get(path), Some(Node::File { .. }));
        let changed =
            listing.iter().filter(|(path, node)| is_file(path) && self.listing.get(*path) != Some(node));
        let paths = changed.map(|(path, _)| path.clone()).filter(|path| wanted(path)).collect();
        let mut files = self.files.clone();
        files.retain(|path, _| is_file(path.as_str()) || !wanted(path.as_str()));
        files.extend(files_of(space.read(Area::Project, paths, max).await?));
        Ok(files)
    }
}

fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn entry(path: &ProjectPath, file: &File) -> Entry {
    Entry { path: path.to_string(), bytes: file.bytes.clone(), executable: file.executable }
}

fn files_of(entries: Vec<Entry>) -> Files {
    let file = |Entry { path, bytes, executable }| {
        Some((ProjectPath::new(path).ok()?, File { executable, ..File::new(bytes) }))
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
