//! Listing, filtering and searching. A page costs what it holds, not what the library holds.

use rusqlite::{Connection, ToSql};

use super::projects::one_line;
use super::sql::{Outcome, Queries as _, Word, missing_row};
use super::{Library, now, terms};
use crate::Result;
use crate::library::{Facet, LibraryOverview, ListProjects, ProjectOrder, ProjectPage};

impl Library {
    pub(crate) fn list(&self, request: &ListProjects) -> Result<ProjectPage> {
        let offset = request.offset.unwrap_or(0) as usize;
        let end = request.limit.map_or(i32::MAX as usize, |limit| offset + limit as usize);
        self.read(|db| {
            // Fetch one extra row, to know whether there is another page.
            let keys = matching(db, request, end + 1)?;
            let page = keys.iter().take(end).skip(offset).map(|key| self.summary(db, *key));
            Ok(ProjectPage { projects: page.collect::<Outcome<_>>()?, more: keys.len() > end })
        })
    }

    pub(crate) fn overview(&self) -> Result<LibraryOverview> {
        self.read(|db| {
            let count = |test| db.value(&format!("SELECT count(*) FROM projects WHERE {test}"), []);
            let facets = |column: &str, from: &str| {
                let sql = format!(
                    "SELECT {column}, count(*) FROM {from} WHERE trashed_at IS NULL AND {column} IS NOT NULL GROUP BY 1 ORDER BY 1"
                );
                db.rows(&sql, [], |row| Ok(Facet { value: row.get(0)?, count: row.get(1)? }))
            };
            Ok(LibraryOverview {
                projects: count("trashed_at IS NULL")?,
                starred: count("trashed_at IS NULL AND starred")?,
                trashed: count("trashed_at IS NOT NULL")?,
                tags: facets("tag", "tags JOIN projects ON key = project")?,
                languages: facets("language", "projects")?,
                frameworks: facets("framework", "projects")?,
            })
        })
    }
}

/// The keys of the first `wanted` matches, in order.
fn matching(db: &Connection, request: &ListProjects, wanted: usize) -> Outcome<Vec<i64>> {
    let typed = request.query.as_deref().map(str::trim).filter(|text| !text.is_empty());
    let words = typed.and_then(terms::query);
    // Signs alone, as in "++", are in no index.
    let signs = typed.filter(|_| words.is_none());
    let (kind, verdict) = (request.kind.map(Word), request.verdict.map(Word));
    let tag = request.tag.as_deref().map(one_line);
    fn given<T: ToSql>(value: &Option<T>) -> Option<&dyn ToSql> {
        value.as_ref().map(|value| value as _)
    }
    let filters = [
        ("kind = ?", given(&kind)),
        ("verdict = ?", given(&verdict)),
        ("language = ? COLLATE NOCASE", given(&request.language)),
        ("framework = ? COLLATE NOCASE", given(&request.framework)),
        ("starred = ?", given(&request.starred)),
        ("EXISTS (SELECT 1 FROM tags WHERE project = p.key AND tag = ?)", given(&tag)),
        ("instr(p.name || ' ' || description, ?)", given(&signs)),
    ];
    let mut tests =
        vec![if request.trashed == Some(true) { "trashed_at IS NOT NULL" } else { "trashed_at IS NULL" }];
    let mut values = Vec::new();
    for (test, value) in filters {
        tests.extend(value.map(|_| test));
        values.extend(value);
    }
    let (tests, sort) = (tests.join(" AND "), request.sort.unwrap_or_default());
    let order = match sort {
        ProjectOrder::Best | ProjectOrder::Updated if words.is_some() => "search.rowid DESC",
        ProjectOrder::Best | ProjectOrder::Updated => "recency DESC",
        ProjectOrder::Created => "key DESC",
        ProjectOrder::Name => "folded_name, key",
    };
    let select = |sql: &str, more: &[&dyn ToSql]| db.column::<i64>(sql, &*[&values[..], more].concat());
    let Some(words) = words else {
        let sql = format!("SELECT key FROM projects p WHERE {tests} ORDER BY {order} LIMIT ?");
        return select(&sql, &[&(wanted as i64)]);
    };
    let sql = format!(
        "SELECT key FROM search CROSS JOIN projects p ON recency = search.rowid
         WHERE {tests} AND search MATCH ? ORDER BY {order} LIMIT ?"
    );
    let passes = match sort {
        ProjectOrder::Best => vec![format!("name : ({words})"), format!("({words}) NOT (name : ({words}))")],
        _ => vec![words],
    };
    let mut keys = Vec::new();
    for pass in passes {
        if keys.len() < wanted {
            keys.extend(select(&sql, &[&pass, &((wanted - keys.len()) as i64)])?);
        }
    }
    Ok(keys)
}

/// Makes the project the most recently changed.
pub(super) fn touch(db: &Connection, project: i64) -> Outcome<()> {
    db.run("DELETE FROM search WHERE rowid = (SELECT recency FROM projects WHERE key = ?)", [project])?;
    let sql = "UPDATE projects SET recency = (SELECT max(recency) + 1 FROM projects), updated_at = ?2 WHERE key = ?1";
    db.run(sql, [project, now()])?;
    index(db, project)
}

/// Brings the project's row of the index up to date.
pub(super) fn index(db: &Connection, project: i64) -> Outcome<()> {
    let sql = "SELECT recency, name FROM projects WHERE key = ?";
    let (recency, name): (i64, String) =
        db.row(sql, [project], |row| row.try_into())?.ok_or_else(missing_row)?;
    let rest: Vec<String> = db.column(
        "SELECT concat_ws(' ', description, language, framework) FROM projects WHERE key = ?1
         UNION SELECT tag FROM tags WHERE project = ?1
         UNION SELECT prompt FROM versions WHERE project = ?1
         UNION SELECT prompt FROM runs WHERE project = ?1
         UNION SELECT path FROM tree_files WHERE tree =
             (SELECT tree FROM versions JOIN projects ON key = project AND number = head WHERE project = ?1)",
        [project],
    )?;
    let row = (recency, terms::document(&name), terms::document(&rest.join("\n")));
    db.run("INSERT OR REPLACE INTO search (rowid, name, rest) VALUES (?, ?, ?)", row).map(drop)
}
