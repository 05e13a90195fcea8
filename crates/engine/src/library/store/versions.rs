//! Versions. They are only ever added: restoring an old one makes a new one.

use rusqlite::{Connection, params};
use serde_json::Value;
use tenon_core::baseline::{self, Parent, Step};
use tenon_core::changes::{self, Conflict, Merged};
use tenon_core::links;
use tenon_core::verdict::RECEIPT_PATH;

use super::format::FORMAT;
use super::projects::find;
use super::sql::{Json, Outcome, Queries as _, Word, json, word};
use super::{Library, Page, damage, now, refuse, search, trees};
use crate::library::{Origin, Project, VerdictSummary, Version, unresolved};
use crate::models::Spend;
use crate::{Assessment, Code, Error, ErrorAction, ErrorKind, File, Files, ProjectPath, Result};

#[derive(Debug, Clone, Default)]
pub struct NewVersion {
    pub files: Files,
    pub origin: Origin,
    pub prompt: String,
    /// What changed, for a version that no prompt asked for.
    pub note: String,
    /// `None` keeps the parent's.
    pub plan: Option<Value>,
    pub model: Option<String>,
    pub spend: Option<Spend>,
    pub assessment: Assessment,
    /// `None` keeps the parent's.
    pub template_hash: Option<String>,
    /// What the templates alone gave, where `files` also holds hand edits.
    pub rendered: Option<Files>,
    /// What a run judged it against. That of the user's own change follows from its parent.
    pub baseline: Option<u32>,
}

impl NewVersion {
    /// A version that nothing has checked.
    pub fn new(origin: Origin, files: Files) -> Self {
        Self { files, origin, ..Self::default() }
    }
}

impl Library {
    /// A version's files, with copies in place of its links. With no number: the newest, or the run's draft where
    /// there is no version yet.
    pub fn files(&self, id: &str, version: Option<u32>) -> Result<Files> {
        self.files_with_links(id, version).map(|files| files.with_copies())
    }

    pub(crate) fn files_with_links(&self, id: &str, version: Option<u32>) -> Result<Files> {
        self.read(|db| load(db, find(db, id)?, version))
    }

    pub fn file(&self, id: &str, version: Option<u32>, path: &ProjectPath) -> Result<File> {
        self.read(|db| {
            let tree = tree(db, find(db, id)?, version)?;
            let listing = trees::listing(db, tree)?;
            let real = trees::links(db, tree, &listing)?.follow(path)?;
            trees::load_file(db, tree, &real, listing.get(&real).ok_or_else(|| no_file(path))?)
        })
    }

    /// `found`, and the conflicts that earlier merges left in `files`, which are this project's.
    pub(crate) fn conflicts(&self, id: &str, files: &Files, found: Vec<Conflict>) -> Result<Vec<Conflict>> {
        self.read(|db| conflicts(db, find(db, id)?, files, found))
    }

    /// The baseline of a version that `step` makes from `version`, or from the newest.
    pub(crate) fn baseline_after(&self, id: &str, version: Option<u32>, step: Step) -> Result<Option<u32>> {
        self.read(|db| {
            let project = find(db, id)?;
            baseline_after(db, project, version.map_or_else(|| require_head(db, project), Ok)?, step)
        })
    }

    /// Whether that version is judged as a change to somebody's own files.
    pub(crate) fn has_baseline(&self, id: &str, version: Option<u32>) -> Result<bool> {
        // A library that cannot be migrated is read as it is, and lacks the column.
        let has = |row: &rusqlite::Row| Ok(row.get::<_, u32>("baseline").is_ok());
        let sql = "SELECT * FROM versions WHERE project = ? AND number = ?";
        self.read(|db| Ok(db.row(sql, (find(db, id)?, version), has)?.unwrap_or_default()))
    }

    /// The files that the newest version is judged against.
    pub(crate) fn newest_baseline(&self, id: &str) -> Result<Option<Files>> {
        let baseline = self.versions(id, Page::default())?.first().and_then(|newest| newest.baseline);
        baseline.map(|number| self.files(id, Some(number))).transpose()
    }

    /// Newest first.
    pub fn versions(&self, id: &str, page: Page) -> Result<Vec<Version>> {
        let sql = "SELECT number, parent, baseline, origin, standing, prompt, note, model, spend, run, template_hash, format, created_at
                   FROM versions WHERE project = ? ORDER BY number DESC";
        self.read(|db| {
            db.rows(&format!("{sql} {}", page.sql()), [find(db, id)?], |row| {
                Ok(Version {
                    number: row.get("number")?,
                    parent: row.get("parent")?,
                    baseline: row.get("baseline")?,
                    origin: word(row, "origin")?,
                    standing: json(row, "standing")?,
                    prompt: row.get("prompt")?,
                    note: row.get("note")?,
                    model: row.get("model")?,
                    spend: json(row, "spend")?,
                    run: row.get("run")?,
                    template_hash: row.get("template_hash")?,
                    format: row.get("format")?,
                    created_at: row.get("created_at")?,
                })
            })
        })
    }

    /// Saves a change to what [`Library::files`] gave. Returns the new version's number.
    pub fn add_version(&self, id: &str, version: NewVersion) -> Result<u32> {
        self.write(|db| {
            let project = find(db, id)?;
            let files = links::restore(&load(db, project, None)?, &version.files)?;
            add(db, project, &NewVersion { files, ..version })
        })
    }

    /// Replaces a version's verdict with one computed afresh.
    pub fn set_assessment(&self, id: &str, version: u32, assessment: &Assessment) -> Result<()> {
        self.write(|db| {
            let project = find(db, id)?;
            tree(db, project, Some(version))?;
            db.run(
                "UPDATE versions SET standing = ?3, assessment = ?4 WHERE project = ?1 AND number = ?2",
                (project, version, Json(VerdictSummary::from(assessment)), Json(assessment)),
            )?;
            let sql = "UPDATE projects SET verdict = ?3 WHERE key = ?1 AND head = ?2";
            db.run(sql, (project, version, Word(assessment.verdict))).map(drop)
        })
    }

    /// Writes or removes files, as a new version. Refuses if one of them has changed since `seen`.
    pub(crate) fn edit(
        &self,
        id: &str,
        edits: Vec<(ProjectPath, Option<File>)>,
        seen: Option<u32>,
        note: Option<String>,
    ) -> Result<Project> {
        self.write(|db| {
            let project = find(db, id)?;
            let head = require_head(db, project)?;
            let newest = tree(db, project, None)?;
            let before = trees::listing(db, newest)?;
            let mut links = trees::links(db, newest, &before)?;
            let as_seen = trees::listing(db, tree(db, project, seen)?)?;
            let note = note.unwrap_or_else(|| match &edits[..] {
                [(path, None)] => format!("Removed {path}"),
                [(path, _)] => {
                    let is_there = links.follow(path).is_ok_and(|real| before.contains_key(&real));
                    format!("{} {path}", if is_there { "Edited" } else { "Added" })
                }
                _ => format!("Edited {} files", edits.len()),
            });
            let mut after = before.clone();
            for (path, file) in edits {
                let path = if file.is_some() { links.follow(&path)? } else { links.unlink(&path) };
                if before.get(&path) != as_seen.get(&path) {
                    let hint = "Copy your changes, open the file again, and make them there.";
                    return refuse(
                        Code::StaleEdit.error(format!("{path} has changed since you opened it."), hint),
                    );
                }
                match (after.remove(&path), file) {
                    (None, None) => return refuse(no_file(&path)),
                    (Some(_), None) => {}
                    (old, Some(file)) => {
                        let (executable, private) =
                            old.map_or((false, file.private), |old| (old.executable, old.private));
                        let entry = trees::save_file(db, &path, &File { executable, private, ..file })?;
                        after.insert(path, entry);
                    }
                }
            }
            if after != before {
                let names = |listing: &trees::Listing| {
                    listing.keys().map(|path| (path.clone(), File::new(""))).collect()
                };
                tenon_core::archive::check_new_names(&names(&after), &names(&before))?;
                let version = NewVersion { note, ..NewVersion::new(Origin::Edited, Files::new()) };
                insert(db, project, Some(head), trees::save_listing(db, &after)?, &version, None)?;
            }
            self.detail(db, project, None)
        })
    }

    /// Makes a new version with the files, plan and verdict of an old one.
    pub(crate) fn restore_version(&self, id: &str, number: u32) -> Result<Project> {
        self.write(|db| {
            let project = find(db, id)?;
            let head = require_head(db, project)?;
            trees::check(db, tree(db, project, Some(number))?)?;
            db.run(
                "INSERT INTO versions (project, number, parent, origin, tree, rendered, model, template_hash, format,
                     created_at, standing, note, prompt, plan, assessment, baseline)
                 SELECT project, ?3 + 1, ?3, 'restored', tree, rendered, model, template_hash, ?4,
                     ?5, standing, 'Restored version ' || number, prompt, plan, assessment, baseline
                 FROM versions WHERE project = ?1 AND number = ?2",
                (project, number, head, FORMAT, now()),
            )?;
            advance(db, project, head + 1)?;
            self.detail(db, project, None)
        })
    }
}

fn no_file(path: &ProjectPath) -> Error {
    Code::NoFile
        .error(format!("The project has no file {path}."), "`tenon show ID` lists its files.")
        .with_action(ErrorAction::ChooseFile)
}

pub(super) fn head(db: &Connection, project: i64) -> Outcome<Option<u32>> {
    db.maybe("SELECT head FROM projects WHERE key = ?", [project])
}

pub(super) fn require_head(db: &Connection, project: i64) -> Outcome<u32> {
    let hint = "Let its run finish, or go on with `tenon resume ID`.";
    Ok(head(db, project)?.ok_or_else(|| {
        Code::NoVersion.error("The project has no version yet.", hint).with_action(ErrorAction::Resume)
    })?)
}

/// A version's files, with links as links.
pub(super) fn load(db: &Connection, project: i64, version: Option<u32>) -> Outcome<Files> {
    trees::load(db, tree(db, project, version)?)
}

/// The tree that [`Library::files`] reads.
pub(super) fn tree(db: &Connection, project: i64, version: Option<u32>) -> Outcome<Option<i64>> {
    let Some(number) = version.or(head(db, project)?) else {
        return db.maybe("SELECT draft FROM runs WHERE project = ? ORDER BY key DESC", [project]);
    };
    // No hash covers these numbers, and a wrong one would give another version's files. Each is stored twice.
    let sql = "SELECT tree, EXISTS (SELECT 1 FROM versions twin INDEXED BY versions_by_tree
                   WHERE twin.tree = v.tree AND twin.rowid = v.rowid)
                   AND (NOT ?3 OR ?2 = (SELECT max(number) FROM versions WHERE project = ?1))
               FROM versions v WHERE project = ?1 AND number = ?2";
    match db.row(sql, (project, number, version.is_none()), |row| <(i64, bool)>::try_from(row))? {
        Some((tree, true)) => Ok(Some(tree)),
        Some(_) => Err(damage::in_record(db, project, &format!("version {number}"))),
        None => {
            let message = format!("The project has no version {number}.");
            let error = Code::NoVersion.error(message, "`tenon versions ID` lists its versions.");
            refuse(error.with_action(ErrorAction::ChooseVersion).with_kind(ErrorKind::NotFound))
        }
    }
}

pub(super) fn add(db: &Connection, project: i64, version: &NewVersion) -> Outcome<u32> {
    insert(db, project, head(db, project)?, trees::save(db, &version.files)?, version, None)
}

/// Stores `version`, whose files are `tree`, as the project's newest.
pub(super) fn insert(
    db: &Connection,
    project: i64,
    parent: Option<u32>,
    tree: i64,
    version: &NewVersion,
    run: Option<&str>,
) -> Outcome<u32> {
    let number = head(db, project)?.unwrap_or(0) + 1;
    let is_made = matches!(version.origin, Origin::Generated | Origin::Refined | Origin::Rerendered);
    let baseline = match parent {
        Some(parent) if !is_made => baseline_after(db, project, parent, Step::Edit)?,
        _ => version.baseline,
    };
    let rendered = version.rendered.as_ref().map(|files| trees::save(db, files)).transpose()?;
    db.run(
        "INSERT INTO versions (project, number, parent, origin, tree, rendered, run, model, template_hash, format,
             created_at, standing, spend, note, prompt, plan, assessment, baseline)
         SELECT ?1, ?2, ?3, ?4, ?5, iif(p.kind = 'agents', coalesce(?6, old.rendered), NULL), ?7, ?8,
             coalesce(?9, old.template_hash), ?10, ?11, ?12, ?13, ?14, ?15, coalesce(?16, old.plan), ?17, ?18
         FROM projects p LEFT JOIN versions old ON old.project = p.key AND old.number = ?3 WHERE p.key = ?1",
        params![
            project,
            number,
            parent,
            Word(version.origin),
            tree,
            rendered.or(is_made.then_some(tree)),
            run,
            version.model,
            version.template_hash,
            FORMAT,
            now(),
            Json(VerdictSummary::from(&version.assessment)),
            version.spend.as_ref().map(Json),
            version.note,
            version.prompt,
            version.plan.as_ref().map(Json),
            Json(&version.assessment),
            baseline,
        ],
    )?;
    advance(db, project, number).map(|()| number)
}

fn baseline_after(db: &Connection, project: i64, number: u32, step: Step) -> Outcome<Option<u32>> {
    let sql = "SELECT baseline, standing,
                   EXISTS (SELECT 1 FROM tree_files WHERE tree = v.tree AND path = ?3) AS has_receipt,
                   NOT EXISTS (SELECT 1 FROM versions WHERE project = ?1 AND number > v.baseline AND number <= ?2
                       AND origin NOT IN ('edited', 'pulled')) AS is_users_work
               FROM versions v WHERE project = ?1 AND number = ?2";
    let parent = db.row(sql, (project, number, RECEIPT_PATH), |row| {
        Ok(Parent {
            number,
            baseline: row.get("baseline")?,
            verdict: json::<VerdictSummary>(row, "standing")?.verdict,
            has_receipt: row.get("has_receipt")?,
            is_users_work: row.get("is_users_work")?,
        })
    })?;
    Ok(parent.and_then(|parent| baseline::after(parent, step)))
}

fn advance(db: &Connection, project: i64, number: u32) -> Outcome<()> {
    db.run(
        "UPDATE projects SET head = ?2,
             (verdict, framework) = (SELECT standing ->> 'verdict', coalesce(plan ->> '$.spec.framework', framework)
                 FROM versions WHERE project = ?1 AND number = ?2)
         WHERE key = ?1",
        (project, number),
    )?;
    search::touch(db, project)
}

/// Runs stay with the original, so the copies name none.
pub(super) fn copy_all(db: &Connection, from: i64, to: i64) -> Outcome<()> {
    let columns = "number, parent, origin, tree, rendered, model, template_hash, format, created_at, standing, \
                   spend, note, prompt, plan, assessment, baseline";
    let sql = format!(
        "INSERT INTO versions (project, {columns}) SELECT ?2, {columns} FROM versions WHERE project = ?1"
    );
    db.run(&sql, [from, to]).map(drop)
}

/// `found`, and the conflicts that earlier merges left in `files`: one for each path.
pub(super) fn conflicts(
    db: &Connection,
    project: i64,
    files: &Files,
    mut found: Vec<Conflict>,
) -> Outcome<Vec<Conflict>> {
    if !changes::unresolved(files, &Files::new()).is_empty() {
        let first = load(db, project, head(db, project)?.map(|_| 1))?;
        found.extend(changes::unresolved(files, &first));
    }
    found.sort_by(|a, b| a.path.cmp(&b.path));
    found.dedup_by(|a, b| a.path == b.path);
    Ok(found)
}

/// A run began at `base`, and the user went on to `edited` before it made `result`. Their merge follows the run's
/// version, with both sides of any conflict. Nothing has judged it.
pub(super) fn carry_edits_over(
    db: &Connection,
    project: i64,
    base: &Files,
    edited: u32,
    result: &Files,
) -> Outcome<()> {
    let Merged { files, conflicts } = changes::merge(base, &load(db, project, Some(edited))?, result);
    if files != *result || !conflicts.is_empty() {
        let note = format!("Kept the changes of version {edited}, made during the run");
        let assessment = unresolved(&conflicts).unwrap_or_default();
        add(db, project, &NewVersion { note, assessment, ..NewVersion::new(Origin::Edited, files) })?;
    }
    Ok(())
}
