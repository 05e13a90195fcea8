//! What to tell the user about a provider's fault.

use tenon_llm::{Fault, FaultKind};

use super::Limit;
use super::connection::{Connection, LM_STUDIO, OLLAMA};
use super::keys::Key;
use crate::{Code, Error, ErrorAction};

pub(super) const USE_VISION: &str = "Use a model that takes images, or describe them in words instead.";

impl Connection {
    /// A fault as the user's error, with what to do about it.
    pub fn error(&self, key: &Key, model: Option<&str>, fault: &Fault) -> Error {
        let (name, said) = (&self.name, fault.message.trim_end_matches('.'));
        let url = self.url.as_ref().map(|url| url.as_str().trim_end_matches('/')).unwrap_or_default();
        let subject = match (model, fault.kind) {
            (_, FaultKind::Unreachable) => format!("{name} at {url}"),
            (Some(model), _) => format!("{name}/{model}"),
            (None, _) => name.clone(),
        };
        let message = format!("{subject} {}: {said}.", fault.kind.phrase());
        let set = |field: &str| format!("`tenon config set connections.{name}.{field}`");
        let later = match fault.wait {
            Some(wait) => {
                format!("It asks for a wait of {} s. Try again then, or use another model.", wait.as_secs())
            }
            None => "Try again in a while, or use another model.".into(),
        };
        let (code, hint) = match fault.kind {
            FaultKind::Cancelled => return Error::cancelled(),
            FaultKind::OutOfBudget => return Limit::Usd.error(message),
            FaultKind::BadKey => (Code::BadKey, key.remedy(self)),
            FaultKind::Forbidden => {
                (Code::Forbidden, "Check that the key's account may use this model, from this region.".into())
            }
            FaultKind::NoCredit => (
                Code::NoCredit,
                "Add credit or raise the limit with the provider, or use another model.".into(),
            ),
            FaultKind::UnknownModel if self.api() == OLLAMA => {
                let pull = format!("`tenon models pull {}`", model.unwrap_or("MODEL"));
                (
                    Code::UnknownModel,
                    format!("Download it with {pull}, or pick one from `tenon models {name}`."),
                )
            }
            FaultKind::UnknownModel => (Code::UnknownModel, format!("Pick one from `tenon models {name}`.")),
            FaultKind::ContextOverflow | FaultKind::Truncated if self.api() == OLLAMA => (
                Code::ContextOverflow,
                format!("Raise the context with {}, or ask for less.", set("context 16384")),
            ),
            FaultKind::ContextOverflow => (
                Code::ContextOverflow,
                format!(
                    "Use a model with a larger context, or give this one's size with {}.",
                    set("context TOKENS")
                ),
            ),
            FaultKind::Truncated => (Code::Truncated, "Ask for less at a time, or use another model.".into()),
            FaultKind::NoTools => {
                (Code::NoTools, format!("Turn them on in the server, or do without: {}.", set("tools false")))
            }
            FaultKind::NoVision => (Code::NoVision, USE_VISION.into()),
            FaultKind::Unusable | FaultKind::GarbledCall => {
                (Code::UnusableReply, "Try again, or use a stronger model.".into())
            }
            FaultKind::Refused => (Code::Refused, "Reword the request, or use another model.".into()),
            FaultKind::Rejected if fault.status == Some(404) && self.api() == "openai" => (
                Code::Rejected,
                format!(
                    "Check the address, {url}. For a server that speaks only Chat Completions, use compatible/MODEL."
                ),
            ),
            FaultKind::Rejected => {
                (Code::Rejected, format!("Check the model's name and the server's address, {url}."))
            }
            FaultKind::RateLimited => (Code::RateLimited, later),
            FaultKind::Overloaded | FaultKind::Broken => (Code::ProviderFailing, later),
            FaultKind::Silent => {
                (Code::TimedOut, format!("Try again, or allow more time with {}.", set("timeout_seconds N")))
            }
            FaultKind::Unreachable if said.contains("certificate") => (
                Code::Unreachable,
                "Add the server's certificate authority to the system's store, or name it in SSL_CERT_FILE."
                    .into(),
            ),
            FaultKind::Unreachable if self.is_local() => (Code::Unreachable, self.start_hint()),
            FaultKind::Unreachable => {
                (Code::Unreachable, "Check the address, the network and any proxy (HTTPS_PROXY).".into())
            }
        };
        let action = match code {
            Code::BadKey => key.action(),
            Code::UnknownModel => Some(ErrorAction::ChooseModel),
            Code::ContextOverflow => Some(ErrorAction::RaiseContext),
            Code::NoTools => Some(ErrorAction::TurnOffTools),
            Code::TimedOut => Some(ErrorAction::AllowMoreTime),
            _ => None,
        };
        code.error(message, hint).with_action(action)
    }

    pub fn start_hint(&self) -> String {
        match self.api() {
            OLLAMA => "Install Ollama from ollama.com, or start it with `ollama serve`.".into(),
            _ if self.name == LM_STUDIO => "Start the server in LM Studio's Developer tab.".into(),
            _ => "Start the server, or correct its address.".into(),
        }
    }
}
