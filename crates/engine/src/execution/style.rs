//! The project's own formatter and linter, on the files that a change touched.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tenon_core::edits::save;
use tenon_core::language::{Complaint, ProjectSettings};
use tenon_core::limits::PROJECT_BYTES;
use tenon_core::paths::PathClass;
use tenon_core::syntax;
use tenon_core::text::head_and_tail;

use super::jobs::within;
use super::tools::Ran;
use super::workbench::Workbench;
use super::{explain, mirror, smoke};
use crate::{Files, ProjectPath, Result};

/// What a tool found. One that is missing or crashes finds nothing, and a note says so.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Styled<T> {
    pub found: T,
    /// What the user should know, as sentences.
    pub notes: Vec<String>,
}

impl<T: Default> Styled<T> {
    fn of(tool: &str, outcome: Result<T, String>) -> Self {
        match outcome {
            Ok(found) => Self { found, notes: Vec::new() },
            Err(why) => {
                let note =
                    format!("The project's {tool} could not be used: {}", head_and_tail(why.trim(), 400));
                Self { found: T::default(), notes: vec![note] }
            }
        }
    }
}

/// A formatter or a linter.
struct Tool<'a> {
    /// The pack's command.
    usual: &'a [String],
    /// The project's line, which takes its place.
    own: Option<String>,
    in_new_project: bool,
}

type Texts = BTreeMap<ProjectPath, String>;

impl Workbench {
    /// The new text of those of `paths` that the formatter changes. A file that it would have changed in `before`
    /// too is left out, since formatting it would bury the change. An empty `before` is a new project.
    pub async fn format(
        &self,
        files: &Files,
        before: &Files,
        paths: &[ProjectPath],
    ) -> Result<Styled<Texts>> {
        let own = ProjectSettings::of(files).unwrap_or_default().format;
        let (usual, is_new) = (self.pack().manifest().commands.format.as_deref(), before.is_empty());
        if own.is_none() && usual.is_none() {
            let note = is_new.then(|| format!("Tenon has no formatter for {}.", self.pack().name));
            return Ok(Styled { found: Texts::new(), notes: Vec::from_iter(note) });
        }
        let tool = &Tool { usual: usual.unwrap_or_default(), own, in_new_project: is_new };
        let mut outcome = self.reformat(files, paths, tool).await?;
        if outcome.is_err() {
            // A syntax error is for the build to report, and must not hold back the other files.
            let is_whole = |path: &&ProjectPath| {
                files.decoded(path.as_str()).is_some_and(|text| syntax::parses(path.as_str(), &text).is_ok())
            };
            let whole = Vec::from_iter(paths.iter().filter(is_whole).cloned());
            if whole.len() < paths.len() {
                outcome = self.reformat(files, &whole, tool).await?;
            }
        }
        if let Ok(texts) = &mut outcome {
            let earlier = Vec::from_iter(texts.keys().filter(|path| before.contains_key(*path)).cloned());
            match self.reformat(&self.as_before(files, before), &earlier, tool).await? {
                Ok(untidy) => texts.retain(|path, _| !untidy.contains_key(path)),
                Err(_) => texts.retain(|path, _| !earlier.contains(path)),
            }
        }
        Ok(Styled::of("formatter", outcome))
    }

    /// The linter's complaints about `paths` that `before` did not have, each as `path:line: text`.
    pub async fn new_lint(
        &self,
        files: &Files,
        before: &Files,
        paths: &[ProjectPath],
    ) -> Result<Styled<Vec<String>>> {
        let mut outcome = self.complaints(files, paths).await?;
        if let Ok(now) = &mut outcome
            && !now.is_empty()
        {
            let earlier = Vec::from_iter(paths.iter().filter(|path| before.contains_key(*path)).cloned());
            let known = self.complaints(&self.as_before(files, before), &earlier).await?;
            outcome = known.map(|known| Complaint::new_among(std::mem::take(now), known));
        }
        Ok(Styled::of("linter", outcome.map(|new| new.iter().map(ToString::to_string).collect())))
    }

    /// The earlier code with the present dependencies, so that nothing is installed again.
    fn as_before(&self, files: &Files, before: &Files) -> Files {
        let mut earlier = before.clone();
        for (path, file) in files.iter().filter(|(path, _)| self.pack().class(*path) == PathClass::Manifest) {
            earlier.insert(path.clone(), file.clone());
        }
        earlier
    }

    async fn reformat(
        &self,
        files: &Files,
        paths: &[ProjectPath],
        tool: &Tool<'_>,
    ) -> Result<Result<Texts, String>> {
        if paths.is_empty() {
            return Ok(Ok(Texts::new()));
        }
        let Ran { ran, lacks, .. } = self.run_on(files, paths, tool).await?;
        if let Some(why) = lacks.or_else(|| (!ran.ok()).then(|| ran.output())) {
            return Ok(Err(why));
        }
        let state = self.lock().await;
        let is_wanted = |path: &str| paths.iter().any(|wanted| wanted.as_str() == path);
        let after =
            state.mirror.read_back(&*state.space, PROJECT_BYTES.max, is_wanted).await.map_err(explain)?;
        let changed = |path: &ProjectPath| {
            let (file, text) = (files.get(path)?, after.decoded(path.as_str())?);
            // A file keeps its line ends and its encoding, so a change to those alone is none.
            let is_changed = save(path.as_str(), Some(file), &text).ok()? != file.bytes;
            (is_changed && !text.trim().is_empty()).then(|| (path.clone(), text.into_owned()))
        };
        Ok(Ok(paths.iter().filter_map(changed).collect()))
    }

    async fn complaints(
        &self,
        files: &Files,
        paths: &[ProjectPath],
    ) -> Result<Result<Vec<Complaint>, String>> {
        let own = ProjectSettings::of(files).unwrap_or_default().lint;
        let usual = self.pack().manifest().commands.lint_files.as_deref();
        if paths.is_empty() || own.is_none() && usual.is_none() {
            return Ok(Ok(Vec::new()));
        }
        // A project's own line checks the whole project, and takes no paths.
        let given = if own.is_some() { &[] } else { paths };
        let tool = Tool { usual: usual.unwrap_or_default(), own, in_new_project: false };
        let Ran { ran, lacks, written } = self.run_on(files, given, &tool).await?;
        let output = written.decoded("complaints").map_or_else(|| ran.output(), String::from);
        let folder = self.lock().await.project_place();
        // Such a line also fails when it has complaints, which may all be about other files.
        let all = Vec::from_iter(files.keys().cloned());
        let has_run =
            ran.ok() || tool.own.is_some() && !Complaint::read(&output, &folder, files, &all).is_empty();
        Ok(match lacks.or_else(|| (!has_run).then(|| ran.output())) {
            Some(why) => Err(why),
            None => Ok(Complaint::read(&output, &folder, files, paths)),
        })
    }

    async fn run_on(&self, files: &Files, paths: &[ProjectPath], tool: &Tool<'_>) -> Result<Ran> {
        // No name can then be taken for an option.
        let args = Vec::from_iter(paths.iter().map(|path| format!("./{path}")));
        let run = async || {
            let state = &mut *self.lock().await;
            if let Err(failure) = state.prepare(files).await? {
                return Ok(failure);
            }
            mirror::reset_out(&*state.space, Vec::new()).await?;
            let mut job = within(state.step(tool.usual, &tool.own, &args), smoke::TIME);
            job.env.extend(tool.in_new_project.then(|| ("TENON_NEW_PROJECT".into(), "1".into())));
            state.run(job, "").await
        };
        self.with_tools(files, run).await
    }
}
