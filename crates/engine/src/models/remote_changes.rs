//! Which settings a remote caller changed, and what the user had there. Keys follow only the user's.

use serde_json::Value;

use super::config::{Stored, is_within};
use crate::Caller;

/// It is stored among the settings, so that both change in one step.
const STORED_AS: &str = "before_remote_changes";

/// The user's value of each setting that now has another, with null for one that they had not set.
#[derive(Default)]
pub(super) struct RemoteChanges(Stored);

impl RemoteChanges {
    /// Takes the record out of the settings, so that no change can name it.
    pub fn take_from(stored: &mut Stored) -> Self {
        let record = stored.remove(STORED_AS).and_then(|record| serde_json::from_value(record).ok());
        Self(record.unwrap_or_default())
    }

    pub fn put_into(self, stored: &mut Stored) {
        if !self.0.is_empty() {
            stored.insert(STORED_AS.into(), self.0.into_iter().collect());
        }
    }

    /// The settings as the user left them. None if that is how they are.
    pub fn undone(&self, stored: &Stored) -> Option<Stored> {
        let mut users = stored.clone();
        users.extend(self.0.clone());
        users.retain(|_, value| !value.is_null());
        (users != *stored).then_some(users)
    }

    /// Notes that `changes` turned the settings from `before` into `after`.
    pub fn record(&mut self, caller: Caller, changes: &Stored, before: &Stored, after: &Stored) {
        let value = |stored: &Stored, name: &str| stored.get(name).cloned().unwrap_or(Value::Null);
        match caller {
            Caller::Remote => {
                for name in before.keys().chain(after.keys()) {
                    self.0.entry(name.clone()).or_insert_with(|| value(before, name));
                }
                self.0.retain(|name, users| *users != value(after, name));
            }
            Caller::Local => {
                for name in changes.keys() {
                    // If the user adds a connection again, forget that a remote caller removed it.
                    let added =
                        name.strip_suffix(".url").or(name.strip_suffix(".api")).filter(|connection| {
                            after.contains_key(name)
                                && !before.keys().any(|other| is_within(other, connection))
                        });
                    self.0.retain(|other, _| !is_within(other, added.unwrap_or(name)));
                }
            }
        }
    }
}
