//! Model calls as steps of a run: budgeted, fitted to the model's context, shown live and journalled.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tenon_core::prompt::{self, Brief};
use tenon_core::text::head_and_tail;
use tenon_llm::{Fault, FaultKind, Message, Progress, Reply, Request, Schema, Tool, ToolCall};

use super::{EventKind, Run};
use crate::models::{self, Cost, Model, NextCall};
use crate::threads::locked;
use crate::{Error, Result};

/// More than this in one request costs money and attention without helping.
const MOST_INPUT_TOKENS: usize = 48_000;
const MOST_OUTPUT_TOKENS: usize = 32_000;

/// One agent's exchange about one task.
pub(crate) struct Conversation {
    role: &'static str,
    brief: Brief,
    /// Each reply so far, with the answer to it.
    turns: Vec<[Message; 2]>,
    /// Offered where the model has tool calls. The template's `tools` says whether they are.
    pub tools: Vec<Tool>,
    pub schema: Option<Value>,
    /// Asks for something other than the likeliest answer, which has failed already.
    pub adventurous: bool,
}

/// Why a call gave no reply to read, in words for the model.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Unusable(pub String);

impl Conversation {
    pub fn new(role: &'static str, brief: Brief) -> Self {
        Self { role, brief, turns: Vec::new(), tools: Vec::new(), schema: None, adventurous: false }
    }

    pub fn answer(&mut self, reply: &Reply, answer: Message) {
        self.turns.push([reply.message(), answer]);
    }

    /// Sends a reply back with what is wrong with it.
    pub fn refuse(&mut self, run: &Run, reply: Option<&Reply>, problem: &str) -> Result<()> {
        let text = prompt::render(
            &run.templates,
            "prompts/unusable.md",
            json!({ "problem": head_and_tail(problem, 3000) }),
        )?;
        let said = reply
            .map(|reply| reply.text.trim())
            .filter(|text| !text.is_empty())
            .unwrap_or("(no usable reply)");
        self.turns.push([Message::assistant(head_and_tail(said, 6000)), Message::user(text)]);
        Ok(())
    }

    /// Whether `text`, the brief's message, fits into the model's context uncut.
    pub fn shows(&self, run: &Run, model: &Model, text: &str) -> Result<bool> {
        Ok(self.request(run, model, 0)?.messages.first() == Some(&Message::user(text.trim())))
    }

    fn request(&self, run: &Run, model: &Model, shrunk: u32) -> Result<Request> {
        let context = model.context_tokens as usize;
        let output = (context * 3 / 8).min(MOST_OUTPUT_TOKENS).min(model.max_output_tokens as usize);
        let room = (context - output).min(MOST_INPUT_TOKENS) * 2_usize.pow(shrunk) / 3_usize.pow(shrunk);
        let mut request = Request {
            tools: if model.has_tools { self.tools.clone() } else { Vec::new() },
            schema: self.schema.clone().map(|schema| Schema { name: self.role.into(), schema }),
            max_tokens: Some(output as u32),
            temperature: Some(if self.adventurous || !self.turns.is_empty() { 0.6 } else { 0.2 }),
            ..Request::default()
        };
        // The newest turns that fit in half of the room; always the last one.
        let has_tools = !request.tools.is_empty();
        let can_replay = |turn: &&[Message; 2]| has_tools || !matches!(turn[1], Message::Results { .. });
        for turn in self.turns.iter().rev().filter(can_replay) {
            request.messages.splice(0..0, turn.iter().cloned());
            if request.estimated_tokens() as usize > room / 2 && request.messages.len() > 2 {
                request.messages.drain(..2);
                break;
            }
        }
        // With room to spare for turns, the brief stays the same from call to call and so stays cached.
        let spare = if has_tools { room / 4 } else { 0 };
        let mut brief = self.brief.clone();
        brief.values["tools"] = has_tools.into();
        let prompt =
            brief.fit(&run.templates, room.saturating_sub(spare.max(request.estimated_tokens() as usize)))?;
        request.system = prompt.system;
        request.messages.insert(0, Message::user(prompt.user));
        Ok(request)
    }
}

/// Whether none of the reply's calls can be run, as none could in the turn before, although the model was told why.
fn fails_again(reply: &Reply, request: &Request) -> bool {
    let all_fail = |calls: &[ToolCall]| !calls.is_empty() && calls.iter().all(|call| call.input.is_err());
    all_fail(&reply.calls)
        && matches!(&request.messages[..], [.., Message::Assistant(turn), _] if all_fail(&turn.calls))
}

impl Run {
    /// The model for a role, the same throughout the run.
    pub async fn model(&self, role: &'static str) -> Result<Option<Model>> {
        if let Some(model) = locked(&self.models).get(role) {
            return Ok(Some(model.clone()));
        }
        let choice = self.job.model_choice();
        let resolved = self.cancel.run_until_cancelled(self.engine.resolve_model(&choice, role)).await;
        let Some(mut model) = resolved.ok_or_else(Error::cancelled)?? else { return Ok(None) };
        model.metered = self.job.chosen.meters(model.price.as_ref());
        let is_unpriced = model.price.is_none() && !model.reports_cost && model.metered;
        if is_unpriced && locked(&self.models).values().all(|other| other.label != model.label) {
            let (label, tokens) = (&model.label, models::grouped(self.job.budget.tokens));
            self.note(format!("The price of {label} is unknown. The run stops at {tokens} tokens."));
        }
        locked(&self.models).insert(role, model.clone());
        Ok(Some(model))
    }

    pub async fn ask(&self, conversation: &Conversation) -> Result<Result<Reply, Unusable>> {
        self.once(conversation.role, Box::pin(self.call(conversation))).await
    }

    /// Asks until `read` accepts a reply, at most `tries` times. The inner error is the last problem.
    pub async fn ask_for<T>(
        &self,
        mut conversation: Conversation,
        tries: usize,
        mut read: impl FnMut(&Reply) -> Result<T, String>,
    ) -> Result<Result<T, String>> {
        let mut problem = String::new();
        for _ in 0..tries {
            let reply = self.ask(&conversation).await?;
            problem = match reply.as_ref().map(&mut read) {
                Ok(Ok(value)) => return Ok(Ok(value)),
                Ok(Err(problem)) => problem,
                Err(Unusable(problem)) => problem.clone(),
            };
            self.note(format!("The {}'s reply could not be used. {problem}", conversation.role));
            conversation.refuse(self, reply.as_ref().ok(), &problem)?;
        }
        Ok(Err(problem))
    }

    async fn call(&self, conversation: &Conversation) -> Result<Result<Reply, Unusable>> {
        let role = conversation.role;
        let mut model = self.model(role).await?.ok_or_else(models::no_model)?;
        let mut shrunk = 0;
        loop {
            if self.job.chosen.usd {
                // The settings or the prices may have changed since the run was admitted.
                self.engine.require_price(&model)?;
            }
            let request = self.mask(conversation.request(self, &model, shrunk)?);
            let next = NextCall {
                prompt_tokens: request.estimated_tokens(),
                price: model.price,
                metered: model.metered,
            };
            let room = |failed: &Cost| {
                let mut spent = self.spend().total;
                spent.add(failed);
                self.job.budget.room(&spent, self.elapsed(), &next)
            };
            let stop = || self.out_of_budget(room(&Cost::default()).limit);
            if room(&Cost::default()).tokens == 0 {
                return Err(stop());
            }
            self.emit(EventKind::CallStarted { role: role.into(), model: model.label.clone() });
            let mut show = |progress| {
                self.emit(match progress {
                    Progress::Delta(text) => EventKind::Delta { text },
                    Progress::Waiting { wait, reason } => {
                        EventKind::Waiting { seconds: wait.as_secs_f64(), reason }
                    }
                });
            };
            let affordable = |failed: &Cost| room(failed).tokens;
            let called = model.call(role, &request, &affordable, &mut show, &self.cancel).await;
            let cost = called.cost;
            self.charge(role, &cost);
            if cost.usd.is_none() && std::mem::take(&mut model.reports_cost) {
                locked(&self.models).insert(role, model.clone());
            }
            let (input_tokens, output_tokens, usd) = (cost.input_tokens, cost.output_tokens, cost.usd);
            self.emit(EventKind::CallFinished { role: role.into(), input_tokens, output_tokens, usd });
            let fault = match called.reply {
                Ok(reply) if model.has_tools && fails_again(&reply, &request) => {
                    Fault::new(FaultKind::GarbledCall, "it gave wrong arguments twice running")
                }
                Ok(reply) => return Ok(Ok(self.unmask(reply))),
                Err(fault) => fault,
            };
            match fault.kind {
                FaultKind::OutOfBudget => return Err(stop()),
                FaultKind::ContextOverflow if shrunk < 3 => {
                    self.note("The request was too long for the model; sending a shorter one.");
                    shrunk += 1;
                }
                FaultKind::NoTools | FaultKind::GarbledCall if model.has_tools => {
                    let (label, phrase) = (&model.label, fault.kind.phrase());
                    self.note(format!("{label} {phrase}; asking for one file at a time."));
                    model.has_tools = false;
                    locked(&self.models).insert(role, model.clone());
                }
                FaultKind::Truncated => {
                    return Ok(Err(Unusable("It was too long and was cut off. Be briefer.".into())));
                }
                FaultKind::Unusable | FaultKind::Refused => return Ok(Err(Unusable(fault.message))),
                _ => return Err(model.error(&fault)),
            }
        }
    }
}
