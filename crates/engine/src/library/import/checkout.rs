//! A folder to run tests in, with what those need from around it.

use std::path::PathBuf;

use tenon_sandbox::git::Git;

use super::repository::{Index, Repository};
use super::{Gathered, HISTORY, LeftOut, commit, folder, history};
use crate::{Code, Files, LocalPath, ProjectPath, Result};

/// What a sandbox has besides the files of the project that it runs. Paths are from the top of the repository.
#[derive(Debug, Clone, Default)]
pub(crate) struct Surroundings {
    /// Where the project lies, unless it is the top.
    pub folder: Option<ProjectPath>,
    /// The files outside the project, and every link.
    pub files: Files,
    pub empty_folders: Vec<ProjectPath>,
    /// The files of a reduced `.git`.
    pub history: Files,
    /// Names the project from one run to the next, so that it can keep a cache of its own.
    pub origin: Option<String>,
}

impl Surroundings {
    pub fn of_project(id: &str) -> Self {
        Self { origin: Some(id.into()), ..Self::default() }
    }

    /// The whole repository with `project` in its place, and with links as links.
    pub fn around(&self, project: &Files) -> Files {
        let placed =
            |files: Files| files.into_iter().map(|(path, file)| (path.below(self.folder.as_ref()), file));
        let mut whole = self.files.clone();
        whole.extend(placed(project.copied_links()));
        let is_link = |path: &str| whole.get(path).is_some_and(|file| file.link);
        let is_copy = |path: &ProjectPath| is_link(path.as_str()) || path.folders().any(is_link);
        let own: Vec<_> = placed(project.clone()).filter(|(path, _)| !is_copy(path)).collect();
        whole.extend(own);
        whole
    }

    /// The surroundings of one of `project`'s folders.
    #[must_use]
    pub fn of_part(&self, project: &Files, part: &str) -> Self {
        let Ok(part) = ProjectPath::new(part) else { return self.clone() };
        let (folder, mut files) = (part.below(self.folder.as_ref()), self.around(project));
        files.retain(|path, file| file.link || path.inside(folder.as_str()).is_none());
        Self { folder: Some(folder), files, ..self.clone() }
    }
}

pub(crate) struct Checkout {
    /// With copies in place of links.
    pub files: Files,
    pub left_out: Vec<LeftOut>,
    pub surroundings: Surroundings,
    root: PathBuf,
    repository: std::io::Result<Repository>,
    own: Gathered,
    /// The whole repository, if the folder is a part of it and it could be read.
    whole: Option<(Gathered, Index)>,
}

impl Checkout {
    pub fn read(folder: &LocalPath) -> Result<Self> {
        let root = folder::resolved(folder)?;
        let repository = Repository::around(&root);
        let index =
            repository.as_ref().ok().filter(|found| found.tracks_folder()).map(|found| found.index.clone());
        let own = folder::read_at(root.clone(), index.unwrap_or_default())?;
        // A repository of the user's settings has all that they own around it.
        let is_shown = |found: &&Repository| {
            let holds_home = std::env::home_dir().is_some_and(|home| home.starts_with(&found.top));
            found.folder.is_none() || found.tracks_folder() && folder.may_reach(&found.top) && !holds_home
        };
        let shown = repository.as_ref().ok().filter(is_shown);
        let whole = shown.filter(|found| found.folder.is_some()).and_then(|found| {
            let index = Index::of(&found.git).ok()?;
            Some((folder::read_at(found.top.clone(), index.clone()).ok()?, index))
        });
        let shown = shown.filter(|found| found.folder.is_none() || whole.is_some());
        let top = whole.as_ref().map_or(&own, |(whole, _)| whole);
        let mut left_out = own.left_out.clone();
        let history = shown.map(|found| history::reduced(&found.git, |path| !top.files.contains_key(path)));
        let history = history.unwrap_or(Ok(Files::new())).unwrap_or_else(|cause| {
            left_out.push(LeftOut { path: HISTORY.into(), reason: cause.to_string() });
            Files::new()
        });
        let mut surroundings = Surroundings {
            folder: shown.and_then(|found| found.folder.clone()),
            files: Files::new(),
            empty_folders: top.empty_folders.clone(),
            history,
            origin: Some(root.display().to_string()),
        };
        surroundings.files = outside(top, &surroundings);
        let is_there =
            |path: ProjectPath| surroundings.files.contains_key(&path.below(surroundings.folder.as_ref()));
        left_out.retain(|left| !ProjectPath::new(&*left.path).is_ok_and(is_there));
        Ok(Self { files: own.files.with_copies(), left_out, surroundings, root, repository, own, whole })
    }

    /// The folder as it was at its merge base with `reference`, and what was around it then.
    pub fn base(&self, reference: &str) -> Result<(Files, Surroundings)> {
        let repository = self.repository.as_ref().map_err(|cause| {
            let message =
                format!("{} has no base to be compared with, because {cause}.", self.root.display());
            Code::BadBase.error(message, "Use a folder that git manages, or give no base.")
        })?;
        let (Repository { git, folder, index, .. }, base) = (repository, repository.merge_base(reference)?);
        let tree = format!("{base}:{}", folder.as_ref().map_or("", ProjectPath::as_str));
        let own = if exists(git, &tree) {
            commit::read(git, &tree, &self.own, &index.sparse)?
        } else {
            Gathered::default()
        };
        let whole = self
            .whole
            .as_ref()
            .map(|(now, index)| commit::read(git, &base, now, &index.sparse))
            .transpose()?;
        let files = outside(whole.as_ref().unwrap_or(&own), &self.surroundings);
        Ok((own.files.with_copies(), Surroundings { files, ..self.surroundings.clone() }))
    }
}

fn exists(git: &Git, tree: &str) -> bool {
    git.text(&["cat-file", "-t", tree]).is_ok_and(|kind| kind == "tree")
}

/// The links of `top`, and its files that are not the project's.
fn outside(top: &Gathered, surroundings: &Surroundings) -> Files {
    let is_outside = |path: &ProjectPath| {
        surroundings.folder.as_ref().is_some_and(|folder| path.inside(folder.as_str()).is_none())
    };
    let kept = top.files.iter().filter(|(path, file)| file.link || is_outside(path));
    kept.map(|(path, file)| (path.clone(), file.clone())).collect()
}
