//! Runs: what was asked, how far it got, and the version that it made.

use rusqlite::{Connection, params};
use serde_json::Value;

use super::liveness::require_no_live_run;
use super::sql::{Json, Outcome, Queries as _, Word, json, missing_row, word};
use super::{
    About, Library, NewVersion, Page, RunClaim, new_id, now, projects, refuse, search, trees, versions,
};
use crate::events::RunState;
use crate::library::{Plan, Question, RunInfo, VerdictSummary};
use crate::models::Spend;
use crate::{Code, Error, ErrorAction, Files, Result};

#[derive(Debug, Clone)]
pub enum RunTarget {
    New(About),
    /// A project to refine.
    Existing(String),
}

/// What is `None` stays as it is.
#[derive(Debug, Clone, Default)]
pub struct RunUpdate {
    pub state: Option<RunState>,
    pub request: Option<Value>,
    pub plan: Option<Value>,
    pub error: Option<Error>,
    pub spend: Option<Spend>,
    pub elapsed_ms: Option<u64>,
}

impl Library {
    /// Stores a run, with its project if that is new, as running in this process.
    /// `templates` are kept, so that it resumes with those that it began with.
    pub fn create_run(
        &self,
        target: &RunTarget,
        prompt: &str,
        request: &Value,
        templates: &Files,
    ) -> Result<(RunInfo, RunClaim)> {
        self.write(|db| {
            let project = match target {
                RunTarget::New(about) => projects::create(db, about)?,
                RunTarget::Existing(id) => projects::find(db, id)?,
            };
            require_no_live_run(db, &self.path, project)?;
            let (claim, templates) = (RunClaim::new(&self.path)?, trees::save(db, templates)?);
            let key = db.value(
                "INSERT INTO runs (id, project, state, claim, base_version, templates, started_at, prompt, request)
                 SELECT ?2, key, 'running', ?3, head, ?4, ?5, ?6, ?7 FROM projects WHERE key = ?1 RETURNING key",
                params![project, new_id(), claim.name, templates, now(), prompt, Json(request)],
            )?;
            search::touch(db, project)?;
            Ok((self.stored_run(db, key)?, claim))
        })
    }

    /// Takes over a run that is not alive. One that was done starts from its project's newest version.
    pub fn claim_run(&self, run: &str) -> Result<RunClaim> {
        self.write(|db| {
            let key = find(db, run)?;
            let project: String = db.value("SELECT p.id FROM runs r JOIN projects p ON p.key = project WHERE r.key = ?", [key])?;
            require_no_live_run(db, &self.path, projects::find(db, &project)?)?;
            let claim = RunClaim::new(&self.path)?;
            db.run(
                "UPDATE runs SET state = 'running', claim = ?2, cancel_requested = 0, error = NULL, base_version =
                     iif(state = 'done', (SELECT head FROM projects WHERE key = project), base_version)
                 WHERE key = ?1",
                (key, &claim.name),
            )?;
            Ok(claim)
        })
    }

    /// The run with this id, or the latest run of this project.
    pub fn run(&self, id: &str) -> Result<RunInfo> {
        self.read(|db| self.stored_run(db, find(db, id)?))
    }

    /// Newest first. The active ones are those that are running or waiting.
    pub fn runs(&self, project: Option<&str>, active_only: bool, page: Page) -> Result<Vec<RunInfo>> {
        // Only its lock tells whether a run has died, so the active ones, which are few, are all read.
        let rows = if active_only { Page::default() } else { page };
        let runs = self.read(|db| {
            let project = project.map(|id| projects::find(db, id)).transpose()?;
            let mut sql =
                "SELECT r.key FROM runs r JOIN projects p ON p.key = project WHERE trashed_at IS NULL"
                    .to_owned();
            sql += if project.is_some() { " AND project = ?1" } else { " AND ?1 IS NULL" };
            sql += if active_only { " AND state IN ('running', 'waiting')" } else { "" };
            let keys = db.column(&format!("{sql} ORDER BY r.key DESC {}", rows.sql()), [project])?;
            keys.into_iter().map(|key| self.stored_run(db, key)).collect::<Outcome<Vec<_>>>()
        })?;
        let is_active = |run: &RunInfo| matches!(run.state, RunState::Running | RunState::Waiting);
        Ok(if active_only { page.of(runs.into_iter().filter(is_active)) } else { runs })
    }

    pub fn run_templates(&self, run: &str) -> Result<Files> {
        self.read(|db| {
            trees::load(db, db.maybe("SELECT templates FROM runs WHERE key = ?", [find(db, run)?])?)
        })
    }

    /// The run's files so far.
    pub fn run_draft(&self, run: &str) -> Result<Files> {
        self.read(|db| trees::load(db, db.maybe("SELECT draft FROM runs WHERE key = ?", [find(db, run)?])?))
            .map(|draft| draft.with_copies())
    }

    pub fn update_run(&self, run: &str, update: RunUpdate) -> Result<()> {
        self.write(|db| {
            let key = find(db, run)?;
            let RunUpdate { state, request, plan, error, spend, elapsed_ms } = update;
            let (request, plan, error, spend) =
                (request.map(Json), plan.map(Json), error.map(Json), spend.map(Json));
            db.run(
                "UPDATE runs SET state = coalesce(?2, state), request = coalesce(?3, request),
                     plan = coalesce(?4, plan), error = coalesce(?5, error), spend = coalesce(?6, spend),
                     elapsed_ms = coalesce(?7, elapsed_ms)
                 WHERE key = ?1",
                params![key, state.map(Word), request, plan, error, spend, elapsed_ms.map(|ms| ms as i64)],
            )
            .map(drop)
        })
    }

    pub fn add_guidance(&self, run: &str, text: &str) -> Result<()> {
        let sql =
            "UPDATE runs SET request = json_insert(json_insert(request, '$.request.guidance', json('[]')),
                       '$.request.guidance[#]', ?2) WHERE key = ?1";
        self.write(|db| db.run(sql, (find(db, run)?, text)).map(drop))
    }

    /// What the user has added to the run's request, oldest first.
    pub fn guidance(&self, run: &str) -> Result<Vec<String>> {
        let sql = "SELECT added.value FROM runs, json_each(request, '$.request.guidance') added WHERE runs.key = ? ORDER BY added.key";
        self.read(|db| db.column(sql, [find(db, run)?]))
    }

    /// Asks whichever process has the run to stop it.
    pub fn request_cancel(&self, run: &str) -> Result<()> {
        self.write(|db| {
            db.run("UPDATE runs SET cancel_requested = 1 WHERE key = ?", [find(db, run)?]).map(drop)
        })
    }

    pub fn cancel_requested(&self, run: &str) -> Result<bool> {
        self.read(|db| db.value("SELECT cancel_requested FROM runs WHERE key = ?", [find(db, run)?]))
    }

    /// Saves the run's version and marks it done, together. Returns the version's number.
    pub fn finish_run(&self, run: &str, version: NewVersion) -> Result<u32> {
        self.write(|db| {
            let key = find(db, run)?;
            let sql = "SELECT id, project, base_version FROM runs WHERE key = ?";
            let (id, project, base): (String, i64, Option<u32>) =
                db.row(sql, [key], |row| row.try_into())?.ok_or_else(missing_row)?;
            let before = base.map(|base| versions::load(db, project, Some(base))).transpose()?.unwrap_or_default();
            // If the run gave a link and its target different contents, they were judged as two files and stay so.
            let files = tenon_core::links::restore(&before, &version.files).unwrap_or_else(|_| version.files.clone());
            let (head, tree) = (versions::head(db, project)?, trees::save(db, &files)?);
            let number = versions::insert(db, project, base, tree, &version, Some(&id))?;
            db.run(
                "UPDATE runs SET state = 'done', error = NULL, version = ?2, spend = coalesce(?3, spend) WHERE key = ?1",
                (key, number, version.spend.as_ref().map(Json)),
            )?;
            set_draft(db, key, tree)?;
            if let Some(edited) = head.filter(|_| head != base) {
                versions::carry_edits_over(db, project, &before, edited, &files)?;
            }
            Ok(number)
        })
    }

    fn stored_run(&self, db: &Connection, key: i64) -> Outcome<RunInfo> {
        let sql = "SELECT r.*, p.id AS project_id, p.name, v.standing, r.request -> 'budget' AS budget
                   FROM runs r JOIN projects p ON p.key = r.project
                   LEFT JOIN versions v ON v.project = r.project AND v.number = r.version WHERE r.key = ?";
        let row = db.row(sql, [key], |row| {
            let plan: Option<Plan> = json(row, "plan")?;
            let analysis = if let Some(Plan::Code { analysis }) = &plan { Some(analysis) } else { None };
            let asked = analysis.and_then(|it| it.question.clone());
            let asked = asked.map(|text| Question { id: "Q1".into(), text, ..Question::default() });
            let standing: Option<VerdictSummary> = json(row, "standing")?;
            let run = RunInfo {
                answer: analysis.and_then(|it| it.answer.clone()),
                verdict: standing.as_ref().map(|standing| standing.verdict),
                questions: asked
                    .into_iter()
                    .chain(standing.into_iter().flat_map(|it| it.questions))
                    .collect(),
                id: row.get("id")?,
                project: row.get("project_id")?,
                title: row.get("name")?,
                state: word(row, "state")?,
                prompt: row.get("prompt")?,
                request: json(row, "request")?,
                plan,
                error: json(row, "error")?,
                spend: json::<Option<_>>(row, "spend")?.unwrap_or_default(),
                budget: json(row, "budget")?,
                elapsed_ms: row.get::<_, i64>("elapsed_ms")? as u64,
                base_version: row.get("base_version")?,
                started_at: row.get("started_at")?,
            };
            Ok((run, row.get::<_, String>("claim")?))
        })?;
        let (run, claim) = row.ok_or_else(missing_row)?;
        // A run that ended since this snapshot is still shown as it was then, without its result.
        let has_died = self.live_state(&run.id, run.state, &claim)? == RunState::Stopped;
        Ok(if has_died { RunInfo { state: RunState::Stopped, ..run } } else { run })
    }
}

/// The key of the run with this id, or of this project's latest run.
pub(super) fn find(db: &Connection, id: &str) -> Outcome<i64> {
    if let Some(key) = db.maybe("SELECT key FROM runs WHERE id = ?", [id.trim()])? {
        return Ok(key);
    }
    match db.maybe("SELECT max(key) FROM runs WHERE project = ?", [projects::find(db, id)?])? {
        Some(key) => Ok(key),
        None => {
            let message = format!("The project {id:?} has had no run.");
            let hint = "It was imported or copied. Change it with `tenon refine`.";
            refuse(Code::NoRun.error(message, hint).with_action(ErrorAction::Refine))
        }
    }
}

/// Only the latest draft is kept; replaying the journal gives the earlier ones.
pub(super) fn set_draft(db: &Connection, run: i64, tree: i64) -> Outcome<()> {
    let earlier = db.maybe("SELECT draft FROM runs WHERE key = ?", [run])?;
    db.run("UPDATE runs SET draft = ?2 WHERE key = ?1", [run, tree])?;
    trees::release(db, [earlier])
}
