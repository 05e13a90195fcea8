//! The sandbox, as steps of the run.

use std::collections::BTreeMap;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::{Deserialize, Serialize};
use tenon_core::changes::differences;
use tenon_core::examples::{Example, ExampleResult};
use tenon_core::language::{Outcome, Part, Parts, TestReport};
use tokio::sync::OnceCell;

use super::Request;
use crate::execution::{CommandResult, Installed, Patience, TestOptions, Workbench};
use crate::journal::Journal;
use crate::verify::{self, CheckOptions};
use crate::{Assessment, File, Files, ProjectPath, Result};

const COMMAND_TIME: Duration = Duration::from_secs(300);
/// The most that a command may write of what is to be kept.
const KEPT_BYTES: u64 = 20_000_000;

/// What a command did to the files: for each, its new bytes in base64 and whether it is executable, or else that it went.
#[derive(Serialize, Deserialize)]
pub(super) struct Effects(BTreeMap<ProjectPath, Option<(String, bool)>>);

impl Effects {
    pub fn files(self) -> impl Iterator<Item = (ProjectPath, Option<File>)> {
        let file = |(bytes, executable)| File {
            executable,
            ..File::new(BASE64_STANDARD.decode::<String>(bytes).unwrap_or_default())
        };
        self.0.into_iter().map(move |(path, new)| (path, new.map(file)))
    }
}

/// Takes the whole project's files. Where a part has no sandbox, each method that would run it gives `None`.
pub(super) struct Runner<'a> {
    pub journal: &'a Journal,
    pub parts: Parts,
    request: &'a Request,
    /// By folder, for the parts that have a sandbox. Opened when first needed, so that replaying a journal starts none.
    workbenches: BTreeMap<String, OnceCell<Workbench>>,
    failed_before: OnceCell<Vec<String>>,
}

impl<'a> Runner<'a> {
    pub async fn open(journal: &'a Journal, parts: Parts, request: &'a Request) -> Result<Self> {
        let (mut workbenches, choice) = (BTreeMap::new(), request.sandbox);
        for Part { folder, pack } in parts.iter() {
            let has_sandbox =
                async { Ok(journal.engine.readiness_for(pack, choice).await?.sandbox.is_some()) };
            if journal.step("readiness", (&pack.id, choice), has_sandbox).await? {
                workbenches.insert(folder.clone(), OnceCell::new());
            }
        }
        Ok(Self { journal, parts, request, workbenches, failed_before: OnceCell::new() })
    }

    /// The part at `folder`, or else the main one.
    pub fn part_at(&self, folder: &str) -> &Part {
        self.parts.iter().find(|part| part.folder == folder).unwrap_or(self.parts.main())
    }

    pub fn has_sandbox(&self, part: &Part) -> bool {
        self.workbenches.contains_key(&part.folder)
    }

    async fn workbench(&self, part: &Part, files: &Files) -> Result<Option<&Workbench>> {
        let Some(cell) = self.workbenches.get(&part.folder) else { return Ok(None) };
        let (Self { journal, request, .. }, Part { folder, pack }) = (self, part);
        let open = || {
            let surroundings = request.surroundings.of_part(files, folder);
            journal.engine.workbench(pack, request.sandbox, surroundings, journal.cancel.clone())
        };
        cell.get_or_try_init(open).await.map(Some)
    }

    /// One step in a part's workbench. `work` gets the part's own files, and `input` is all else that it depends on.
    pub async fn in_part<'s, T: Serialize + serde::de::DeserializeOwned, F: Future<Output = Result<T>>>(
        &'s self,
        kind: &'static str,
        (part, files): (&Part, &Files),
        input: impl Serialize + Send + Sync,
        work: impl FnOnce(&'s Workbench, Files) -> F,
    ) -> Result<Option<T>> {
        let own = files.folder(&part.folder);
        let input = (&part.folder, self.has_sandbox(part), own.hash(), input);
        let work = async {
            let Some(workbench) = self.workbench(part, files).await? else { return Ok(None) };
            work(workbench, own).await.map(Some)
        };
        self.journal.step(kind, input, work).await
    }

    /// The paths in the result are from the part's folder.
    pub async fn install(&self, part: &Part, files: &Files) -> Result<Option<Installed>> {
        self.in_part("install", (part, files), (), |bench, own| async move { bench.install(&own).await })
            .await
    }

    pub async fn test(&self, files: &Files) -> Result<Option<TestReport>> {
        let mut whole: Option<TestReport> = None;
        for part in self.parts.iter() {
            if let Some(report) = self.test_part(part, files).await? {
                whole = Some(match whole {
                    Some(earlier) => earlier.followed_by(report),
                    None => report,
                });
            }
        }
        Ok(whole)
    }

    /// The tests that fail in the version that a change is judged against.
    pub async fn failed_before(&self) -> Result<&[String]> {
        let Some((_, baseline)) = self.request.work.baseline() else { return Ok(&[]) };
        let run = async {
            let report = self.test(baseline).await?.unwrap_or_default();
            Ok(report.with(Outcome::Failed).map(|test| test.name.clone()).collect())
        };
        self.failed_before.get_or_try_init(|| run).await.map(Vec::as_slice)
    }

    pub async fn test_part(&self, part: &Part, files: &Files) -> Result<Option<TestReport>> {
        let tested = self.in_part("test", (part, files), (), |bench, own| async move {
            bench.test(&own, TestOptions::default()).await
        });
        Ok(tested.await?.map(|report| report.inside(&part.folder)))
    }

    /// Runs `line` in the part at `folder`, or else in the main one.
    pub async fn command(
        &self,
        files: &Files,
        folder: &str,
        line: &str,
        keep: bool,
    ) -> Result<Option<(CommandResult, Option<Effects>)>> {
        let part = self.part_at(folder.trim_start_matches("./").trim_matches('/'));
        self.in_part("command", (part, files), (line, keep), |bench, own| async move {
            if !keep {
                return Ok((bench.command(&own, line, COMMAND_TIME).await?, None));
            }
            let (ran, [before, after]) =
                bench.command_with_files(&own, line, COMMAND_TIME, KEPT_BYTES).await?;
            let stored = |file: &File| (BASE64_STANDARD.encode(&file.bytes), file.executable);
            let changed = differences(&before, &after).filter(|(_, old, new)| !File::same(*old, *new));
            Ok((
                ran,
                Some(Effects(changed.map(|(path, _, new)| (part.placed(path), new.map(stored))).collect())),
            ))
        })
        .await
    }

    pub async fn examples(
        &self,
        part: &Part,
        files: &Files,
        examples: &[Example],
    ) -> Result<Option<Vec<ExampleResult>>> {
        self.in_part("examples", (part, files), examples, |bench, own| async move {
            bench.run_examples(&own, examples, Patience::Long).await
        })
        .await
    }

    pub async fn judge(&self, files: &Files) -> Result<Assessment> {
        let (Self { journal, request, .. }, progress) = (self, |text: &str| self.journal.note(text));
        let (baseline, quick) = (request.work.baseline().map(|(_, files)| files), request.quick);
        let how = CheckOptions {
            quick,
            baseline,
            ..CheckOptions::new(&request.surroundings, &progress, &journal.cancel)
        };
        let work = async {
            match self.parts.is_single() {
                true if let Some(workbench) = self.workbench(self.parts.main(), files).await? => {
                    verify::judge(files, workbench, &how).await
                }
                _ => journal.engine.assess(files, &[], request.sandbox, &how).await,
            }
        };
        journal.step("verdict", (request.sandbox, files.hash(), baseline.map(Files::hash), quick), work).await
    }
}
