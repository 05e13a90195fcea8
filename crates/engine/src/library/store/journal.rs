//! A run's finished steps and its events.

use rusqlite::{Row, params};
use serde_json::Value;

use super::runs::{find, set_draft};
use super::sql::{Json, Queries as _, json};
use super::{Library, Page, trees};
use crate::models::Spend;
use crate::{Files, Result};

/// A finished model call or sandbox command.
#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    pub kind: String,
    /// A hash of what it was asked.
    pub input: String,
    pub result: Value,
}

impl Library {
    pub fn steps(&self, run: &str) -> Result<Vec<Step>> {
        let step = |row: &Row| {
            Ok(Step { kind: row.get("kind")?, input: row.get("input")?, result: json(row, "result")? })
        };
        self.read(|db| db.rows("SELECT * FROM steps WHERE run = ? ORDER BY position", [find(db, run)?], step))
    }

    /// Stores a step's result, the run's cost with it and the files as it left them, together.
    pub fn add_step(&self, run: &str, step: &Step, spend: &Spend, draft: Option<&Files>) -> Result<()> {
        self.write(|db| {
            let run = find(db, run)?;
            db.run(
                "INSERT INTO steps (run, position, kind, input, spend, result)
                 SELECT ?1, coalesce(max(position) + 1, 0), ?2, ?3, ?4, ?5 FROM steps WHERE run = ?1",
                params![run, step.kind, step.input, Json(spend), Json(&step.result)],
            )?;
            db.run("UPDATE runs SET spend = ?2 WHERE key = ?1", (run, Json(spend)))?;
            draft.map_or(Ok(()), |files| set_draft(db, run, trees::save(db, files)?))
        })
    }

    /// What they cost still counts.
    pub fn forget_steps(&self, run: &str) -> Result<()> {
        self.write_quietly(|db| db.run("DELETE FROM steps WHERE run = ?", [find(db, run)?]).map(drop))
    }

    /// Returns the event's number, counted from 1.
    pub fn append_event(&self, run: &str, event: &Value) -> Result<u64> {
        let sql = "INSERT INTO events (run, seq, event)
                   SELECT ?1, coalesce(max(seq), 0) + 1, ?2 FROM events WHERE run = ?1 RETURNING seq";
        self.write_quietly(|db| db.value::<u32>(sql, (find(db, run)?, Json(event))).map(u64::from))
    }

    pub fn events(&self, run: &str, after: u64, page: Page) -> Result<Vec<(u64, Value)>> {
        let sql =
            &format!("SELECT seq, event FROM events WHERE run = ? AND seq > ? ORDER BY seq {}", page.sql());
        let event = |row: &Row| Ok((row.get::<_, u32>("seq")?.into(), json(row, "event")?));
        self.read(|db| db.rows(sql, [find(db, run)?, after.try_into().unwrap_or(i64::MAX)], event))
    }

    /// The number of the run's last event, or 0.
    pub fn last_event(&self, run: &str) -> Result<u64> {
        let sql = "SELECT coalesce(max(seq), 0) FROM events WHERE run = ?";
        self.read(|db| db.value::<u32>(sql, [find(db, run)?]).map(u64::from))
    }
}
