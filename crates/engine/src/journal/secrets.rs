//! A request leaves with a marker in place of each secret, and a reply gets the values back.

use std::sync::MutexGuard;

use tenon_core::secrets::{MARKER_ADVICE, Secrets, Withheld};
use tenon_llm::{Message, Reply, Request};

use super::Journal;
use crate::threads::locked;

impl Journal {
    /// The secrets of the request, of the project, and of whatever the run's commands have printed.
    pub fn secrets(&self) -> MutexGuard<'_, Secrets> {
        locked(&self.secrets)
    }

    /// Tells the user of each secret the first time that it is withheld.
    pub(super) fn mask(&self, mut request: Request) -> Request {
        let (mut secrets, mut withheld) = (self.secrets(), Withheld::new());
        request.system = secrets.mask(&request.system, &mut withheld);
        request.images.iter_mut().for_each(|image| image.name = secrets.mask(&image.name, &mut withheld));
        for message in &mut request.messages {
            match message {
                Message::User { text } => *text = secrets.mask(text, &mut withheld),
                Message::Assistant(turn) => {
                    turn.text = secrets.mask(&turn.text, &mut withheld);
                    let inputs = turn.calls.iter_mut().filter_map(|call| call.input.as_mut().ok());
                    inputs.for_each(|input| secrets.mask_data(input, &mut withheld));
                }
                Message::Results { results } => {
                    for result in results {
                        result.text = secrets.mask(&result.text, &mut withheld);
                    }
                }
            }
        }
        drop(secrets);
        if !withheld.is_empty() {
            request.system += &format!("\n\n{MARKER_ADVICE}");
        }
        withheld.retain(|secret| locked(&self.withheld).insert(secret.clone()));
        if !withheld.is_empty() {
            self.note(format!("Withheld from the model: {}.", Vec::from_iter(withheld).join("; ")));
        }
        request
    }

    pub(super) fn unmask(&self, mut reply: Reply) -> Reply {
        let secrets = self.secrets();
        reply.text = secrets.unmask(&reply.text);
        let inputs = reply.calls.iter_mut().filter_map(|call| call.input.as_mut().ok());
        inputs.for_each(|input| secrets.unmask_data(input));
        reply
    }
}
