//! Projects: finding one, describing it, and what the user sets on it.

use itertools::Itertools as _;
use rusqlite::{Connection, params};

use super::sql::{Outcome, Queries as _, Word, json, missing_row, word};
use super::{Library, NewVersion, folders, new_id, now, refuse, search, terms, trees, versions};
use crate::events::RunState;
use crate::library::{LatestRun, Project, ProjectSummary, UpdateProject, VerdictSummary};
use crate::{Assessment, Code, ErrorAction, Kind, Result, Verdict};

const NAME_LENGTH: usize = 200;
const TAG_LENGTH: usize = 50;
/// A shorter start of an id is too easily a word or a typing mistake.
const SHORTEST_PREFIX: usize = 4;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct About {
    pub name: String,
    pub description: String,
    pub kind: Kind,
    pub language: Option<String>,
    pub framework: Option<String>,
}

impl From<ProjectSummary> for About {
    fn from(ProjectSummary { name, description, kind, language, framework, .. }: ProjectSummary) -> Self {
        Self { name, description, kind, language, framework }
    }
}

impl Library {
    /// The project with this id, start of an id, or name.
    pub fn project(&self, id: &str) -> Result<Project> {
        self.project_at(id, None)
    }

    /// The same, with the files and evidence of one of its versions.
    pub fn project_at(&self, id: &str, version: Option<u32>) -> Result<Project> {
        self.read(|db| self.detail(db, find(db, id)?, version))
    }

    /// Records what planning found out. A name that the user chose is kept.
    pub fn describe_project(&self, id: &str, about: &About) -> Result<()> {
        self.write(|db| {
            let About { name, description, kind, language, framework } = about;
            let (key, name) = (find(db, id)?, tidy_name(name));
            db.run(
                "UPDATE projects SET description = ?2, kind = ?3, language = ?4, framework = ?5,
                     name = iif(named_by_user, name, ?6), folded_name = iif(named_by_user, folded_name, ?7)
                 WHERE key = ?1",
                params![key, description, Word(kind), language, framework, name, terms::fold(&name)],
            )?;
            search::index(db, key)
        })
    }

    /// Stores a project with its first version, and the folder that it was read from.
    pub(crate) fn create_project(
        &self,
        about: &About,
        name: Option<&str>,
        first: &NewVersion,
        source: Option<&std::path::Path>,
    ) -> Result<Project> {
        self.write(|db| {
            let key = create(db, about)?;
            name.map_or(Ok(()), |name| rename(db, key, name))?;
            let tree = trees::save(db, &first.files)?;
            versions::insert(db, key, None, tree, first, None)?;
            source.map_or(Ok(()), |folder| folders::remember_source(db, key, folder, tree))?;
            self.detail(db, key, None)
        })
    }

    pub(crate) fn update_project(&self, update: &UpdateProject) -> Result<ProjectSummary> {
        self.write(|db| {
            let key = find(db, &update.id)?;
            update.name.as_ref().map_or(Ok(()), |name| rename(db, key, name))?;
            db.run(
                "UPDATE projects SET description = coalesce(?2, description), starred = coalesce(?3, starred) WHERE key = ?1",
                (key, &update.description, update.starred),
            )?;
            if update.tags.is_some() {
                db.run("DELETE FROM tags WHERE project = ?", [key])?;
            }
            for tag in update.tags.iter().chain(&update.add_tags).flatten() {
                db.run("INSERT OR IGNORE INTO tags (project, tag) VALUES (?, ?)", (key, label(Code::BadTag, "tag", tag, TAG_LENGTH)?))?;
            }
            for tag in update.remove_tags.iter().flatten() {
                db.run("DELETE FROM tags WHERE project = ? AND tag = ?", (key, one_line(tag)))?;
            }
            search::index(db, key)?;
            self.summary(db, key)
        })
    }

    /// A new project with the same versions and tags. No contents are copied, since they are stored by hash.
    pub(crate) fn duplicate(&self, id: &str, name: Option<&str>) -> Result<Project> {
        self.write(|db| {
            let original = find(db, id)?;
            versions::require_head(db, original)?;
            trees::check(db, db.column::<i64>("SELECT DISTINCT tree FROM versions WHERE project = ?", [original])?)?;
            let about = About::from(self.summary(db, original)?);
            let copy = create(db, &About { name: copy_name(db, &about.name)?, ..about })?;
            name.map_or(Ok(()), |name| rename(db, copy, name))?;
            versions::copy_all(db, original, copy)?;
            db.run("INSERT INTO tags (project, tag) SELECT ?2, tag FROM tags WHERE project = ?1", [original, copy])?;
            db.run(
                "UPDATE projects SET named_by_user = 1, (head, verdict) = (SELECT head, verdict FROM projects WHERE key = ?1)
                 WHERE key = ?2",
                [original, copy],
            )?;
            search::index(db, copy)?;
            self.detail(db, copy, None)
        })
    }

    pub(super) fn summary(&self, db: &Connection, key: i64) -> Outcome<ProjectSummary> {
        let sql = "SELECT p.*, v.standing, r.id AS run, r.state, r.claim,
                       (SELECT json_group_array(tag ORDER BY tag) FROM tags WHERE project = p.key) AS tags
                   FROM projects p
                   LEFT JOIN versions v ON v.project = p.key AND v.number = p.head
                   LEFT JOIN runs r ON r.key = (SELECT max(key) FROM runs WHERE project = p.key)
                   WHERE p.key = ?";
        let row = db.row(sql, [key], |row| {
            let run = row.get::<_, Option<String>>("run")?;
            let summary = ProjectSummary {
                id: row.get("id")?,
                name: row.get("name")?,
                description: row.get("description")?,
                kind: word(row, "kind")?,
                language: row.get("language")?,
                framework: row.get("framework")?,
                standing: json::<Option<_>>(row, "standing")?
                    .unwrap_or_else(|| VerdictSummary::from(&unfinished())),
                tags: json(row, "tags")?,
                starred: row.get("starred")?,
                version: row.get("head")?,
                run: run.map(|id| word(row, "state").map(|state| LatestRun { id, state })).transpose()?,
                created_at: row.get("created_at")?,
                updated_at: row.get("updated_at")?,
                trashed_at: row.get("trashed_at")?,
            };
            Ok((summary, row.get::<_, Option<String>>("claim")?))
        })?;
        let (mut summary, claim) = row.ok_or_else(missing_row)?;
        if let (Some(run), Some(claim)) = (&mut summary.run, claim)
            && self.live_state(&run.id, run.state, &claim)? == RunState::Stopped
        {
            run.state = RunState::Stopped;
        }
        Ok(summary)
    }

    pub(super) fn detail(&self, db: &Connection, key: i64, version: Option<u32>) -> Outcome<Project> {
        let mut summary = self.summary(db, key)?;
        let shown_version = version.or(summary.version);
        let files = trees::entries(db, versions::tree(db, key, version)?)?;
        let folders = folders::list(db, key)?;
        // An edit has no prompt of its own, so it shows the last thing that was asked for.
        let of_version = "SELECT plan, model, spend, assessment, coalesce((SELECT prompt FROM versions
                              WHERE project = ?1 AND number <= ?2 AND prompt != '' ORDER BY number DESC), '') AS prompt
                          FROM versions WHERE project = ?1 AND number = ?2";
        let of_run = "SELECT plan, NULL AS model, spend, NULL AS assessment, prompt
                      FROM runs WHERE project = ?1 AND ?2 IS NULL ORDER BY key DESC";
        let sql = if shown_version.is_some() { of_version } else { of_run };
        let project = db.row(sql, (key, shown_version), |row| {
            let assessment = json::<Option<_>>(row, "assessment")?.unwrap_or_else(unfinished);
            summary.standing = VerdictSummary::from(&assessment);
            let (prompt, model) = (row.get("prompt")?, row.get("model")?);
            let (plan, spend) = (json(row, "plan")?, json(row, "spend")?);
            Ok(Project { summary, shown_version, prompt, plan, model, spend, assessment, files, folders })
        })?;
        project.ok_or_else(missing_row)
    }
}

fn unfinished() -> Assessment {
    Assessment {
        verdict: Verdict::Stopped,
        summary: "No version has been finished yet.".into(),
        ..Assessment::default()
    }
}

pub(super) fn create(db: &Connection, about: &About) -> Outcome<i64> {
    let name = tidy_name(&about.name);
    db.value(
        "INSERT INTO projects (id, recency, name, folded_name, kind, language, framework, created_at, updated_at, description)
         SELECT ?1, coalesce(max(recency), 0) + 1, ?2, ?3, ?4, ?5, ?6, ?7, ?7, ?8 FROM projects RETURNING key",
        params![new_id(), name, terms::fold(&name), Word(about.kind), about.language, about.framework, now(), about.description],
    )
}

fn rename(db: &Connection, key: i64, name: &str) -> Outcome<()> {
    let name = label(Code::BadName, "name", name, NAME_LENGTH)?;
    let sql = "UPDATE projects SET name = ?2, folded_name = ?3, named_by_user = 1 WHERE key = ?1";
    db.run(sql, (key, &name, terms::fold(&name))).map(drop)
}

fn copy_name(db: &Connection, original: &str) -> Outcome<String> {
    let original: String = original.chars().take(NAME_LENGTH - 20).collect();
    let (mut name, mut copies) = (format!("{original} copy"), 1);
    while db.value("SELECT EXISTS (SELECT 1 FROM projects WHERE folded_name = ?)", [terms::fold(&name)])? {
        copies += 1;
        name = format!("{original} copy {copies}");
    }
    Ok(name)
}

pub(super) fn one_line(text: &str) -> String {
    text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()).join(" ")
}

/// A name from a model or a folder is made to fit, since nobody is there to correct it.
fn tidy_name(name: &str) -> String {
    let name: String = one_line(name).chars().take(NAME_LENGTH).collect();
    if name.is_empty() { "Untitled".into() } else { name }
}

/// A name or tag that the user typed.
fn label(code: Code, what: &str, text: &str, longest: usize) -> Result<String> {
    let text = one_line(text);
    let fault = match text.chars().count() {
        0 => "is empty",
        length if length > longest => "is too long",
        _ => return Ok(text),
    };
    Err(code.error(format!("The {what} {fault}."), format!("Use 1 to {longest} characters.")))
}

/// The key of a project that is not in the trash.
pub(super) fn find(db: &Connection, id: &str) -> Outcome<i64> {
    if let Some(key) = look_up(db, id, false)? {
        return Ok(key);
    }
    if look_up(db, id, true)?.is_some() {
        let message = format!("The project {id:?} is in the trash.");
        let hint = "Bring it back with `tenon trash restore ID`.";
        return refuse(Code::ProjectInTrash.error(message, hint).with_action(ErrorAction::RestoreFromTrash));
    }
    let (message, hint) = (format!("There is no project {id:?}."), "Find its id with `tenon list`.");
    refuse(Code::NoProject.error(message, hint).with_action(ErrorAction::ChooseProject))
}

/// An id wins over a name, and a name over the start of an id.
pub(super) fn look_up(db: &Connection, id: &str, trashed: bool) -> Outcome<Option<i64>> {
    let folded = terms::fold(&one_line(id));
    let is_prefix = folded.len() >= SHORTEST_PREFIX && folded.bytes().all(|byte| byte.is_ascii_hexdigit());
    let tests =
        ["id = ?1", "folded_name = ?1"].into_iter().chain(is_prefix.then_some("id > ?1 AND id < ?1 || 'g'"));
    for test in tests {
        let sql =
            format!("SELECT key, id FROM projects WHERE {test} AND (trashed_at IS NOT NULL) = ?2 LIMIT 6");
        let found: Vec<(i64, String)> = db.rows(&sql, (&folded, trashed), |row| row.try_into())?;
        match &found[..] {
            [] => {}
            [(key, _)] => return Ok(Some(*key)),
            several => {
                let hint = format!("Use an id, such as {}.", several.iter().map(|(_, id)| id).join(" or "));
                return refuse(Code::AmbiguousProject.error(format!("Several projects match {id:?}."), hint));
            }
        }
    }
    Ok(None)
}
