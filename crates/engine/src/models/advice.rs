//! What to tell the user about a provider's fault.

use tenon_llm::{Fault, FaultKind};

use super::Limit;
use super::connection::{Connection, LM_STUDIO, OLLAMA};
use super::keys::Key;
use crate::Error;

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
            FaultKind::BadKey => ("bad_key", key.remedy(self)),
            FaultKind::Forbidden => {
                ("forbidden", "Check that the key's account may use this model, from this region.".into())
            }
            FaultKind::NoCredit => {
                ("no_credit", "Add credit or raise the limit with the provider, or use another model.".into())
            }
            FaultKind::UnknownModel if self.api() == OLLAMA => {
                let model = model.unwrap_or("MODEL");
                (
                    "unknown_model",
                    format!(
                        "Download it with `tenon models pull {model}`, or pick one from `tenon models {name}`."
                    ),
                )
            }
            FaultKind::UnknownModel => ("unknown_model", format!("Pick one from `tenon models {name}`.")),
            FaultKind::ContextOverflow | FaultKind::Truncated if self.api() == OLLAMA => (
                "context_overflow",
                format!("Raise the context with {}, or ask for less.", set("context 16384")),
            ),
            FaultKind::ContextOverflow => (
                "context_overflow",
                format!(
                    "Use a model with a larger context, or give this one's size with {}.",
                    set("context TOKENS")
                ),
            ),
            FaultKind::Truncated => ("truncated", "Ask for less at a time, or use another model.".into()),
            FaultKind::NoTools => {
                ("no_tools", format!("Turn them on in the server, or do without: {}.", set("tools false")))
            }
            FaultKind::Unusable | FaultKind::GarbledCall => {
                ("unusable_reply", "Try again, or use a stronger model.".into())
            }
            FaultKind::Refused => ("refused", "Reword the request, or use another model.".into()),
            FaultKind::Rejected if fault.status == Some(404) && self.api() == "openai" => (
                "rejected",
                format!(
                    "Check the address, {url}. For a server that speaks only Chat Completions, use compatible/MODEL."
                ),
            ),
            FaultKind::Rejected => {
                ("rejected", format!("Check the model's name and the server's address, {url}."))
            }
            FaultKind::RateLimited => ("rate_limited", later),
            FaultKind::Overloaded | FaultKind::Broken => ("provider_failing", later),
            FaultKind::Silent => {
                ("timed_out", format!("Try again, or allow more time with {}.", set("timeout_seconds N")))
            }
            FaultKind::Unreachable if said.contains("certificate") => (
                "unreachable",
                "Add the server's certificate authority to the system's store, or name it in SSL_CERT_FILE."
                    .into(),
            ),
            FaultKind::Unreachable if self.is_local() => ("unreachable", self.start_hint()),
            FaultKind::Unreachable => {
                ("unreachable", "Check the address, the network and any proxy (HTTPS_PROXY).".into())
            }
        };
        Error::unavailable(code, message, hint)
    }

    pub fn start_hint(&self) -> String {
        match self.api() {
            OLLAMA => "Install Ollama from ollama.com, or start it with `ollama serve`.".into(),
            _ if self.name == LM_STUDIO => "Start the server in LM Studio's Developer tab.".into(),
            _ => "Start the server, or correct its address.".into(),
        }
    }
}
