//! Keeping secrets from another coding agent, which hands whatever Tenon answers to its own model.

use serde_json::{Value, json};
use tenon_core::secrets::{MARKER_ADVICE, Withheld};

use crate::library::{self, WhichVersion};
use crate::threads::{blocking, locked};
use crate::{Engine, Files, LocalPath, Result};

impl Engine {
    /// Puts the values back where an agent's arguments repeat a marker.
    pub fn unmask_for_agent(&self, arguments: &mut Value) {
        locked(&self.0.agent_secrets).unmask_data(arguments);
    }

    /// Puts markers in the place of the secrets in an answer, and says what they stand for in its `withheld`.
    pub fn mask_for_agent(&self, answer: &mut Value) {
        let (mut secrets, mut withheld) = (locked(&self.0.agent_secrets), Withheld::new());
        secrets.learn_data(answer);
        secrets.mask_data(answer, &mut withheld);
        if let Some(fields) = answer.as_object_mut().filter(|_| !withheld.is_empty()) {
            fields.insert("withheld".into(), json!({ "secrets": withheld, "advice": MARKER_ADVICE }));
        }
    }

    /// Reads a folder that an agent works in, and learns its secrets so that they are known in any output.
    pub async fn read_for_agent(&self, folder: LocalPath) -> Result<Files> {
        let engine = self.clone();
        blocking(move || {
            let files = library::read_folder(&folder)?.files;
            let secrets = &mut locked(&engine.0.agent_secrets);
            secrets.learn_files(&files);
            library::learn_env_files(secrets, folder.as_path(), &files);
            Ok(files)
        })
        .await?
    }

    /// Learns the secrets of a project that an agent is about to be shown.
    pub async fn learn_for_agent(&self, project: WhichVersion) -> Result<()> {
        let engine = self.clone();
        self.library(move |library| {
            let files = library.files(&project.id, project.version)?;
            let secrets = &mut locked(&engine.0.agent_secrets);
            secrets.learn_files(&files);
            library.learn_env_files(secrets, &project.id, &files)
        })
        .await
    }
}
