//! What the user adds while a run is under way. It joins each request as that is sent, so finished steps still replay.

use serde_json::json;
use tenon_core::prompt;
use tenon_llm::{Message, Request};

use super::Journal;
use crate::Result;
use crate::threads::locked;

impl Journal {
    pub fn guidance(&self) -> Result<Vec<String>> {
        self.library.as_ref().map_or(Ok(Vec::new()), |library| library.guidance(&self.id))
    }

    pub(super) fn guide(&self, request: &mut Request) -> Result<()> {
        let guidance = self.guidance()?;
        let announced = std::mem::replace(&mut locked(&self.progress).guided, guidance.len());
        for text in guidance.iter().skip(announced) {
            self.secrets().learn_text("", text);
            self.note(format!("Following your guidance: {text}"));
        }
        if let (false, Some(Message::User { text, .. })) = (guidance.is_empty(), request.messages.first_mut())
        {
            let added =
                prompt::render(&self.templates, "prompts/guidance.md", json!({ "guidance": guidance }))?;
            *text = format!("{text}\n\n{added}");
        }
        Ok(())
    }
}
