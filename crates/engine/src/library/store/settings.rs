//! Settings and cached plans: JSON by key.

use rusqlite::Connection;
use serde_json::Value;

use super::Library;
use super::sql::{Json, Outcome, Queries as _, json};
use crate::Result;

/// The oldest plans past this many are forgotten.
const CACHED_PLANS: u32 = 500;

impl Library {
    pub fn setting(&self, key: &str) -> Result<Option<Value>> {
        self.read(|db| get(db, key))
    }

    /// Changes a setting with no other process's change in between.
    pub fn update_setting(
        &self,
        key: &str,
        change: impl FnOnce(Option<Value>) -> Result<Value>,
    ) -> Result<Value> {
        self.write(|db| {
            let value = change(get(db, key)?)?;
            db.run("INSERT OR REPLACE INTO settings (key, value) VALUES (?, ?)", (key, Json(&value)))?;
            Ok(value)
        })
    }

    pub fn cached_plan(&self, key: &str) -> Result<Option<Value>> {
        self.read(|db| db.row("SELECT plan FROM plans WHERE key = ?", [key], |row| json(row, "plan")))
    }

    pub fn cache_plan(&self, key: &str, plan: &Value) -> Result<()> {
        self.write_quietly(|db| {
            db.run("INSERT OR REPLACE INTO plans (key, plan) VALUES (?, ?)", (key, Json(plan)))?;
            db.run("DELETE FROM plans WHERE rowid <= last_insert_rowid() - ?", [CACHED_PLANS]).map(drop)
        })
    }
}

fn get(db: &Connection, key: &str) -> Outcome<Option<Value>> {
    db.row("SELECT value FROM settings WHERE key = ?", [key], |row| json(row, "value"))
}
