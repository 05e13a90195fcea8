//! One call to one model, from the first attempt to the last.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use reqwest::Method;
use tokio_util::sync::CancellationToken;

use crate::frames::Frame;
use crate::providers::{Call, Quirks};
use crate::reply::{Draft, Finish};
use crate::retry::Retries;
use crate::secret::Redactor;
use crate::{Endpoint, Fault, FaultKind, Provider, Reply, Request, Usage, endpoint};

const DEFAULT_CAP: u32 = 8_192;
/// A server can send keep-alives for ever, so an attempt also ends after this many of its timeouts.
const TIMEOUTS_PER_ATTEMPT: u32 = 12;

/// A model and its limits.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Profile {
    pub model: String,
    pub context_tokens: u32,
    pub max_output_tokens: u32,
    /// Added to each request's cap, which reasoning also spends.
    pub reasoning_tokens: u32,
    /// Where tools are offered, Ollama holds each reply to the form of one call. Other APIs ignore this.
    pub must_call: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Progress {
    /// More of the answer's text or of a tool call's arguments.
    Delta(String),
    /// The attempt failed and its text is void. The next begins after `wait`.
    Waiting { wait: Duration, reason: String },
}

/// The caller's part in a call.
pub struct Watch<'a> {
    pub progress: &'a mut (dyn FnMut(Progress) + Send),
    pub cancel: &'a CancellationToken,
    /// The longest answer, in tokens, that can be paid for after attempts that used this much. 0 allows no attempt.
    pub affordable: &'a (dyn Fn(&[Usage]) -> u32 + Sync),
}

#[derive(Debug)]
pub struct Outcome {
    pub reply: Result<Reply, Fault>,
    /// One for each request that the model worked on, failed ones too.
    pub usage: Vec<Usage>,
}

#[derive(Clone)]
pub struct Client {
    provider: &'static dyn Provider,
    endpoint: Endpoint,
    pub profile: Profile,
    /// Whether calls to this server wait for each other. Two at once can exhaust a laptop's memory.
    pub one_at_a_time: bool,
    /// The first wait between attempts.
    pub backoff: Duration,
    quirks: Arc<Mutex<Quirks>>,
}

impl Client {
    pub fn new(provider: &'static dyn Provider, endpoint: Endpoint, profile: Profile) -> Self {
        let backoff = Duration::from_secs(1);
        Self { provider, endpoint, profile, one_at_a_time: false, backoff, quirks: Arc::default() }
    }

    pub async fn call(&self, role: &str, request: &Request, watch: Watch<'_>) -> Outcome {
        let mut usage = Vec::new();
        let reply = self.persist(role, request, watch, &mut usage).await;
        Outcome { reply, usage }
    }

    async fn persist(
        &self,
        role: &str,
        request: &Request,
        watch: Watch<'_>,
        usage: &mut Vec<Usage>,
    ) -> Result<Reply, Fault> {
        let Watch { progress, cancel, affordable } = watch;
        let quirks = || self.quirks.lock().unwrap_or_else(PoisonError::into_inner);
        let room = self.profile.context_tokens.saturating_sub(request.estimated_tokens());
        // The estimate is rough, so the server has the last word on whether a small answer fits.
        let most = self.profile.max_output_tokens.min(room.max(1_024));
        let wanted = request.max_tokens.unwrap_or(DEFAULT_CAP).saturating_add(self.profile.reasoning_tokens);
        let (api, profile) = (self.provider.about().api, &self.profile);
        let mut call =
            Call { api, role, request, profile, cap: wanted.min(most), quirks: *quirks(), renewed: false };
        let (mut retries, mut raises, mut adaptations) = (Retries::default(), 0, 0);
        let mut paid_for = affordable(usage);
        while paid_for > 0 {
            call.cap = call.cap.min(call.quirks.most_tokens.unwrap_or(u32::MAX)).min(paid_for);
            let mut draft = Draft::default();
            let (server, started) = (self.endpoint.url.origin().ascii_serialization(), Instant::now());
            tracing::debug!(role, api, server, model = profile.model, max_tokens = call.cap, "request");
            let may_continue = |parts: &[Usage]| affordable(&[&usage[..], parts].concat()) >= call.cap;
            let streamed =
                cancel.run_until_cancelled(self.attempt(&call, &mut draft, progress, &may_continue)).await;
            usage.extend(draft.billed(request));
            let only_thought = draft.is_only_thought();
            let redactor = Redactor::for_replies(&self.endpoint.secrets());
            let settled =
                streamed.ok_or_else(Fault::cancelled)?.and_then(|()| draft.settle(&call, &redactor));
            let millis = started.elapsed().as_millis();
            let fault = match settled {
                Ok(reply) => {
                    tracing::debug!(millis, "reply");
                    return Ok(reply);
                }
                Err(fault) if request.images.is_empty() => self.endpoint.redact(fault),
                Err(fault) => self.endpoint.redact(fault.given_images(&profile.model)),
            };
            tracing::debug!(millis, status = fault.status, %fault, "request failed");
            let wait = if fault.kind == FaultKind::Truncated && call.cap == paid_for {
                break;
            } else if fault.kind == FaultKind::Truncated && only_thought && call.cap < most && raises < 2 {
                raises += 1;
                call.cap = call.cap.saturating_mul(4).min(most);
                Duration::ZERO
            } else if adaptations < 4 && self.provider.adapt(&self.endpoint, &fault, &mut call) {
                adaptations += 1;
                *quirks() = call.quirks;
                Duration::ZERO
            } else {
                retries.after(&fault, self.backoff).ok_or_else(|| fault.clone())?
            };
            paid_for = affordable(usage);
            if paid_for > 0 {
                progress(Progress::Waiting { wait, reason: fault.to_string() });
                cancel.run_until_cancelled(tokio::time::sleep(wait)).await.ok_or_else(Fault::cancelled)?;
            }
        }
        Err(unaffordable())
    }

    async fn attempt(
        &self,
        call: &Call<'_>,
        draft: &mut Draft,
        progress: &mut (dyn FnMut(Progress) + Send),
        may_continue: &(dyn Fn(&[Usage]) -> bool + Sync),
    ) -> Result<(), Fault> {
        const MOST_CONTINUATIONS: usize = 16;
        let _turn = if self.one_at_a_time { Some(queue(&self.endpoint).lock_owned().await) } else { None };
        let (url, mut body) = self.provider.write(&self.endpoint, call)?;
        for _ in 0..MOST_CONTINUATIONS {
            let request = endpoint::request(Method::POST, url.clone())?.header("x-tenon-role", call.role);
            let request = self.provider.authorize(&self.endpoint, request.json(&body)).await?;
            let deadline = self.endpoint.timeout.saturating_mul(TIMEOUTS_PER_ATTEMPT);
            let streamed = tokio::time::timeout(deadline, self.read(request, draft, progress)).await;
            streamed.map_err(|_| Fault::new(FaultKind::Silent, "the answer never ended"))??;
            if matches!(draft.finish, Some(Finish::Continue(_))) && !may_continue(&draft.billed(call.request))
            {
                return Err(unaffordable());
            }
            let Some(fields) = draft.continuation() else { return Ok(()) };
            body.as_object_mut().into_iter().for_each(|body| body.extend(fields.clone()));
        }
        Err(Fault::new(FaultKind::Unusable, "the answer never ended"))
    }

    async fn read(
        &self,
        request: reqwest::RequestBuilder,
        draft: &mut Draft,
        progress: &mut (dyn FnMut(Progress) + Send),
    ) -> Result<(), Fault> {
        let mut redactor = Redactor::for_replies(&self.endpoint.secrets());
        let mut show = |text: String| {
            if !text.is_empty() {
                progress(Progress::Delta(text));
            }
        };
        let streamed = self.endpoint.stream(request, |frame| {
            let Frame::Event(event) = frame else {
                draft.finish.get_or_insert(Finish::Stop);
                return Ok(true);
            };
            // An event that reports an error can report usage too.
            let read = self.provider.read(&event, draft);
            Fault::in_event(&event).map_or(read, Err)?;
            show(redactor.push(&draft.take_fresh()?));
            Ok(draft.ended)
        });
        match streamed.await {
            // The answer is whole; only the usage that follows it was lost.
            Err(fault) if fault.kind == FaultKind::Silent && draft.finish.is_some() => {}
            other => other?,
        }
        if draft.finish.is_some() {
            show(redactor.flush());
        }
        Ok(())
    }
}

fn unaffordable() -> Fault {
    Fault::new(FaultKind::OutOfBudget, "what is left does not pay for the answer")
}

/// The lock that calls to one server share, across all runs of this process.
fn queue(endpoint: &Endpoint) -> Arc<tokio::sync::Mutex<()>> {
    static QUEUES: Mutex<BTreeMap<String, Arc<tokio::sync::Mutex<()>>>> = Mutex::new(BTreeMap::new());
    let mut queues = QUEUES.lock().unwrap_or_else(PoisonError::into_inner);
    queues.entry(endpoint.url.origin().ascii_serialization()).or_default().clone()
}
