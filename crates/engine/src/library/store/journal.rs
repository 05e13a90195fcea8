//! A run's finished steps and its events.

use std::collections::HashMap;

use rusqlite::{Row, params};
use serde_json::Value;

use super::runs::{find, set_draft};
use super::sql::{Json, Queries as _, json};
use super::{Library, Page, trees};
use crate::events::Event;
use crate::models::Spend;
use crate::{Files, Result};

/// A finished model call or sandbox command.
pub struct Step<'a> {
    pub kind: &'a str,
    /// A hash of what it was asked.
    pub input: String,
    pub result: Value,
}

impl Library {
    /// The result of each step, by the hash of its input.
    pub fn steps(&self, run: &str) -> Result<HashMap<String, Value>> {
        let sql = "SELECT input, result FROM steps WHERE run = ? ORDER BY position";
        let step = |row: &Row| Ok((row.get("input")?, json(row, "result")?));
        self.read(|db| db.rows(sql, [find(db, run)?], step)).map(HashMap::from_iter)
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

    pub fn append_event(&self, run: &str, event: &Event) -> Result<()> {
        let sql = "INSERT INTO events (run, seq, event)
                   SELECT ?1, coalesce(max(seq), 0) + 1, ?2 FROM events WHERE run = ?1";
        self.write_quietly(|db| db.run(sql, (find(db, run)?, Json(event))).map(drop))
    }

    /// Every model that the run has called, before a resume too.
    pub fn models_called(&self, run: &str) -> Result<Vec<String>> {
        let sql = "SELECT event ->> 'model' FROM events WHERE run = ? AND event ->> 'kind' = 'call_started'
                   GROUP BY 1 ORDER BY min(seq)";
        self.read(|db| db.column(sql, [find(db, run)?]))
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
