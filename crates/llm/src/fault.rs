//! Why a call failed, by kind. Providers word the same fault differently, and hide several behind one status.

use std::fmt;
use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::secret::Redactor;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FaultKind {
    /// The request does not fit. A smaller one may.
    ContextOverflow,
    /// The answer reached its cap. A request for less may fit.
    Truncated,
    /// The model or its server has no tool calls.
    NoTools,
    /// The model or its server does not take the request's images.
    NoVision,
    /// The model wrote a tool call that cannot be read. Asked without tools, it may do better.
    GarbledCall,
    /// The answer was empty, endless or garbled.
    Unusable,
    /// The model or a filter declined.
    Refused,
    Cancelled,
    /// Failed attempts used up the money.
    OutOfBudget,
    BadKey,
    Forbidden,
    NoCredit,
    UnknownModel,
    /// Any other answer that says that the request or its address is wrong.
    Rejected,
    RateLimited,
    Overloaded,
    /// The stream failed or ended early.
    Broken,
    /// Nothing arrived in time.
    Silent,
    Unreachable,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    pub kind: FaultKind,
    /// The server's own words where it gave any.
    pub message: String,
    pub status: Option<u16>,
    /// How long the server asked us to wait.
    pub wait: Option<Duration>,
    /// The server's `x-should-retry`.
    pub(crate) should_retry: Option<bool>,
}

/// Phrases in an error's body, lower-cased, that decide its kind whatever the status. The first match wins.
const PHRASES: &[(FaultKind, &[&str])] = &[
    (
        FaultKind::ContextOverflow,
        &[
            "context_length_exceeded",
            "exceed_context_size_error",
            "request_too_large",
            "request too large",
            "maximum context length",
            "maximum model length",
            "exceeds the context window",
            "exceeds the context length",
            "prompt is too long",
            "exceed context limit",
            "exceeds the maximum number of tokens allowed",
            "cannot exceed the total tokens limit",
            "context length of only",
            "than the context length",
            "exceeds the available context",
        ],
    ),
    (
        FaultKind::NoCredit,
        &[
            "insufficient_quota",
            "credit_balance_exhausted",
            "spend_limit_",
            "spend limit",
            "usage_limit_exceeded",
            "credit balance is too low",
            "specified api usage limits",
            "billing_error",
            "token_quota_reached",
            "perday",
            "limit: 0",
        ],
    ),
    (FaultKind::BadKey, &["invalid_api_key", "api_key_invalid", "authentication_error", "bxnim0415e"]),
    (
        FaultKind::NoTools,
        &["does not support tools", "support tool use", "--jinja", "enable-auto-tool-choice"],
    ),
    (
        FaultKind::UnknownModel,
        &[
            "model_not_found",
            "model_not_supported",
            "deploymentnotfound",
            "not a valid model",
            "invalid model",
        ],
    ),
    (FaultKind::Refused, &["content_filter", "requires moderation"]),
    (FaultKind::Unusable, &["xml syntax error", "error parsing tool call", "tool_use_failed"]),
    (FaultKind::Rejected, &["unexpected endpoint", "requires more system memory"]),
];

impl Fault {
    pub fn new(kind: FaultKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), status: None, wait: None, should_retry: None }
    }

    pub(crate) fn cancelled() -> Self {
        Self::new(FaultKind::Cancelled, "cancelled")
    }

    /// The fault of a response whose status is not a success.
    pub(crate) fn of_response(status: u16, headers: &HeaderMap, body: &str) -> Self {
        let body = serde_json::from_str(body).unwrap_or_else(|_| {
            // A gateway's HTML page says no more than its status does.
            Value::from(if body.trim_start().starts_with('<') { "" } else { body })
        });
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).map(str::trim);
        let date = |text| httpdate::parse_http_date(text).ok();
        let until = |text| Some(date(text)?.duration_since(SystemTime::now()).unwrap_or_default());
        let wait = (header("retry-after-ms").and_then(seconds).map(|wait| wait / 1000))
            .or_else(|| header("retry-after").and_then(|text| seconds(text).or_else(|| until(text))));
        let fault = Self::of_body(Some(status), &body);
        let should_retry = header("x-should-retry").and_then(|text| text.parse().ok());
        Self { wait: wait.or(fault.wait), should_retry, ..fault }
    }

    /// The fault that an event, or a body sent with status 200, reports.
    pub(crate) fn in_event(event: &Value) -> Option<Self> {
        let failed = event["error"].is_object()
            || event["error"].as_str().is_some_and(|text| !text.is_empty())
            || event["errors"][0].is_object()
            || event["type"] == "error"
            || event["object"] == "error";
        failed.then(|| Self::of_body(None, event))
    }

    pub(crate) fn of_body(status: Option<u16>, body: &Value) -> Self {
        let body = body.get(0).unwrap_or(body);
        let error = body.get("error").or_else(|| body["errors"].get(0)).unwrap_or(body);
        let status = status.or_else(|| {
            let code = error["code"].as_u64().or(body["status_code"].as_u64())?;
            u16::try_from(code).ok().filter(|code| (400..600).contains(code))
        });
        let said = [&error["message"], error, &body["errorMessage"], &body["detail"]];
        let message = match said.into_iter().find_map(Value::as_str).map(str::trim) {
            Some("") => format!("status {}", status.unwrap_or(200)),
            Some(text) => text.to_owned(),
            None => error.to_string(),
        };
        let details = error["details"].as_array().into_iter().flatten();
        let wait =
            details.filter_map(|detail| seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?)).next();
        let kind = classify(status, &error.to_string().to_lowercase(), &message.to_lowercase());
        Self { status, wait, ..Self::new(kind, message) }
    }

    pub(crate) fn of_transport(error: reqwest::Error) -> Self {
        let kind = match &error {
            error if error.is_connect() => FaultKind::Unreachable,
            error if error.is_builder() => FaultKind::Rejected,
            error if error.is_timeout() => FaultKind::Silent,
            _ => FaultKind::Broken,
        };
        // The outer errors only say "error sending request"; the innermost says why.
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
        Self::new(kind, causes.last().map(ToString::to_string).unwrap_or_default())
    }

    /// This fault of a request to `model` that had images, as [`FaultKind::NoVision`] if they are its cause.
    pub(crate) fn given_images(self, model: &str) -> Self {
        // A model's name may have "vision" in it, and so may "revision".
        let message = self.message.to_lowercase();
        let words = message
            .split_whitespace()
            .filter(|word| !word.trim_matches(|c: char| !c.is_alphanumeric()).eq_ignore_ascii_case(model));
        let message = words.fold(String::new(), |text, word| text + " " + word);
        let phrases: &[&str] = match self.kind {
            // Some servers know only messages that are strings, and say no more than that.
            FaultKind::Rejected => &[
                "image",
                " vision",
                "multimodal",
                "multi-modal",
                "be a string",
                "expected a string",
                "valid string",
            ],
            // llama.cpp and Ollama answer 500, which would otherwise be retried.
            FaultKind::Overloaded | FaultKind::Broken => &["image input", "support image", "mmproj"],
            _ => &[],
        };
        let is_cause = phrases.iter().any(|phrase| message.contains(phrase));
        if is_cause { Self { kind: FaultKind::NoVision, should_retry: Some(false), ..self } } else { self }
    }

    pub(crate) fn mentions(&self, phrases: &[&str]) -> bool {
        let message = self.message.to_lowercase();
        phrases.iter().any(|phrase| message.contains(phrase))
    }

    /// Fit to show: one short line with no key in it. Cutting comes last, or half a key could survive.
    pub(crate) fn redacted(mut self, redactor: &Redactor) -> Self {
        const LONGEST: usize = 600;
        self.message = redactor.text(&self.message).split_whitespace().collect::<Vec<_>>().join(" ");
        if self.message.len() > LONGEST {
            self.message.truncate(self.message.floor_char_boundary(LONGEST));
            self.message.push('…');
        }
        self
    }
}

fn classify(status: Option<u16>, error: &str, message: &str) -> FaultKind {
    let has = |phrases: &[&str]| phrases.iter().any(|phrase| error.contains(phrase));
    if let Some((kind, _)) = PHRASES.iter().find(|(_, phrases)| has(phrases)) {
        return *kind;
    }
    match status {
        Some(401) => FaultKind::BadKey,
        Some(402) => FaultKind::NoCredit,
        Some(403) => FaultKind::Forbidden,
        Some(404) if message.contains("model") => FaultKind::UnknownModel,
        Some(413) => FaultKind::ContextOverflow,
        Some(429) => FaultKind::RateLimited,
        Some(408 | 409 | 500..) => FaultKind::Overloaded,
        Some(_) => FaultKind::Rejected,
        None if has(&["rate_limit", "slow_down"]) => FaultKind::RateLimited,
        None if has(&["overloaded", "server_error", "api_error"]) => FaultKind::Overloaded,
        None if has(&["invalid_request", "invalid_prompt"]) => FaultKind::Rejected,
        None => FaultKind::Broken,
    }
}

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.parse().ok()?).ok()
}

impl FaultKind {
    /// What happened, to follow a model's or a server's name.
    pub fn phrase(self) -> &'static str {
        match self {
            Self::ContextOverflow => "cannot fit the request in its context",
            Self::Truncated => "did not finish its answer",
            Self::NoTools => "has no tool calls",
            Self::NoVision => "did not accept the attached images",
            Self::GarbledCall => "wrote a tool call that cannot be read",
            Self::Unusable => "gave no usable answer",
            Self::Refused => "declined to answer",
            Self::Cancelled => "was interrupted",
            Self::OutOfBudget => "used up the budget on attempts that failed",
            Self::BadKey => "did not accept the key",
            Self::Forbidden => "denied access",
            Self::NoCredit => "has no credit or quota left",
            Self::UnknownModel => "is not a model that its server knows",
            Self::Rejected => "rejected the request",
            Self::RateLimited => "is limiting the rate of requests",
            Self::Overloaded => "is overloaded or failing",
            Self::Broken => "broke off its answer",
            Self::Silent => "timed out",
            Self::Unreachable => "cannot be reached",
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "The model {}: {}.", self.kind.phrase(), self.message.trim_end_matches('.'))
    }
}

impl std::error::Error for Fault {}
