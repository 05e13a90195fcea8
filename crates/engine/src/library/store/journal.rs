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
    pub result: Value,
    /// The run's total, this step included.
    pub spend: Option<Spend>,
}

fn step(row: &Row) -> rusqlite::Result<Step> {
    Ok(Step { kind: row.get("kind")?, result: json(row, "result")?, spend: json(row, "spend")? })
}

impl Library {
    pub fn steps(&self, run: &str) -> Result<Vec<Step>> {
        self.read(|db| db.rows("SELECT * FROM steps WHERE run = ? ORDER BY position", [find(db, run)?], step))
    }

    /// Stores a step's result, its cost and the files as it left them, together.
    pub fn commit_step(&self, run: &str, position: u32, step: &Step, draft: Option<&Files>) -> Result<()> {
        self.write(|db| {
            let (run, spend) = (find(db, run)?, step.spend.as_ref().map(Json));
            db.run(
                "INSERT OR REPLACE INTO steps (run, position, kind, spend, result) VALUES (?, ?, ?, ?, ?)",
                params![run, position, step.kind, spend, Json(&step.result)],
            )?;
            db.run("UPDATE runs SET spend = ?2 WHERE key = ?1 AND ?2 IS NOT NULL", (run, &spend))?;
            draft.map_or(Ok(()), |files| set_draft(db, run, trees::save(db, files)?))
        })
    }

    /// Forgets the steps from this position on. What they cost still counts.
    pub fn truncate_steps(&self, run: &str, from: u32) -> Result<()> {
        let sql = "DELETE FROM steps WHERE run = ? AND position >= ?";
        self.write_quietly(|db| db.run(sql, (find(db, run)?, from)).map(drop))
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
