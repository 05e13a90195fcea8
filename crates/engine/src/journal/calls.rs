//! Model calls as steps of a run: within the budget, shown live, and stored.

use itertools::Itertools as _;
use tenon_core::prompt::Brief;
use tenon_llm::{Fault, FaultKind, Message, Progress, Reply, Request, ToolCall};

use super::{Conversation, Journal};
use crate::attachments::{self, Attachment};
use crate::events::EventKind;
use crate::models::{self, Cost, Model, NextCall, Profile, Role};
use crate::threads::locked;
use crate::{Error, Result};

/// A reply, or why there is none to read, in words for the model.
type Answer = Result<Reply, String>;

impl Journal {
    /// The model for a role, the same until the run is resumed.
    pub async fn model(&self, role: Role) -> Result<Option<Model>> {
        if let Some(model) = locked(&self.models).get(&role) {
            return Ok(Some(model.clone()));
        }
        let resolving = self.engine.resolve_model(&self.allowance.models, role.name());
        let resolved = self.cancel.run_until_cancelled(resolving).await.ok_or_else(Error::cancelled)?;
        let Some(mut model) = resolved? else { return Ok(None) };
        model.metered = self.allowance.chosen.meters(model.price.as_ref());
        let is_unpriced = model.price.is_none() && !model.reports_cost && model.metered;
        if is_unpriced && locked(&self.models).values().all(|other| other.label != model.label) {
            let (label, tokens) = (&model.label, models::grouped(self.allowance.budget.tokens));
            self.note(format!("The price of {label} is unknown. The run stops at {tokens} tokens."));
        }
        locked(&self.models).insert(role, model.clone());
        Ok(Some(model))
    }

    /// The profile for a role's next task. It is a step, so that finished tasks replay when the model has changed.
    pub async fn profile(&self, role: Role) -> Result<Profile> {
        let profile = async { Ok(self.model(role).await?.ok_or_else(models::no_model)?.profile) };
        self.once("profile", &role, Box::pin(profile)).await
    }

    /// Keeps the run's images for its conversations, and tells the user what of a PDF was not read.
    pub fn attach(&self, attachments: &[Attachment]) -> Result<()> {
        attachments.iter().filter_map(|it| it.warning.as_ref()).for_each(|warning| self.note(warning));
        *locked(&self.images) = attachments::images(attachments)?;
        Ok(())
    }

    pub async fn conversation(&self, role: Role, brief: Brief, tries: usize) -> Result<Conversation> {
        Ok(Conversation {
            role,
            profile: self.profile(role).await?,
            brief,
            users_texts: Vec::new(),
            images: if role.sees_images() { locked(&self.images).clone() } else { Vec::new() },
            turns: Vec::new(),
            tools: Vec::new(),
            schema: None,
            is_retry: false,
            tries,
            last_reply: None,
            left_out: Vec::new(),
        })
    }

    /// The names of the user's texts that `model` would not be shown whole.
    pub fn unread(&self, conversation: &Conversation, model: &Model) -> Result<Vec<String>> {
        let left_out = conversation.left_out_of(&conversation.request(&self.templates, model, 0)?);
        Ok(left_out.into_iter().map(|index| conversation.users_texts[index].0.clone()).dedup().collect())
    }

    pub async fn ask(&self, conversation: &mut Conversation) -> Result<Answer> {
        let (answer, left_out): (Answer, _) =
            self.once(conversation.role.name(), &*conversation, Box::pin(self.call(conversation))).await?;
        (conversation.last_reply, conversation.left_out) = (answer.clone().ok(), left_out);
        Ok(answer)
    }

    async fn call(&self, conversation: &Conversation) -> Result<(Answer, Vec<usize>)> {
        let role = conversation.role;
        let mut model = self.model(role).await?.ok_or_else(models::no_model)?;
        let mut shrunk = 0;
        loop {
            let mut request = conversation.request(&self.templates, &model, shrunk)?;
            self.guide(&mut request)?;
            let left_out = conversation.left_out_of(&request);
            let fault = match self.send(role, &mut model, self.mask(request)).await? {
                Ok(reply) => return Ok((Ok(self.unmask(reply)), left_out)),
                Err(fault) => fault,
            };
            tracing::debug!(%role, kind = ?fault.kind, "no reply");
            match fault.kind {
                FaultKind::ContextOverflow if shrunk < 3 => {
                    self.note("The request was too long for the model; sending a shorter one.");
                    shrunk += 1;
                }
                FaultKind::NoTools | FaultKind::GarbledCall if model.profile.has_tools => {
                    let (label, phrase) = (&model.label, fault.kind.phrase());
                    self.note(format!("{label} {phrase}; asking for one file at a time."));
                    (model.profile.has_tools, model.profile.files_per_task) = (false, 1);
                    locked(&self.models).insert(role, model.clone());
                }
                FaultKind::Truncated => {
                    return Ok((Err("It was too long and was cut off. Be briefer.".into()), left_out));
                }
                FaultKind::Unusable | FaultKind::Refused => return Ok((Err(fault.message), left_out)),
                _ => return Err(model.error(&fault)),
            }
        }
    }

    /// Makes one call, if the budget allows it, and counts its cost.
    async fn send(&self, role: Role, model: &mut Model, request: Request) -> Result<Result<Reply, Fault>> {
        if self.allowance.chosen.usd {
            // The settings or the prices may have changed since the run was admitted.
            self.engine.require_price(model)?;
        }
        let Model { price, metered, .. } = *model;
        let next = NextCall { prompt_tokens: request.estimated_tokens(), price, metered };
        let room = |failed: &Cost| {
            let mut spent = self.spend().total;
            spent.add(failed);
            self.allowance.budget.room(&spent, self.elapsed(), &next)
        };
        let stop = || self.out_of_budget(room(&Cost::default()).limit);
        if room(&Cost::default()).tokens == 0 {
            return Err(stop());
        }
        self.emit(EventKind::CallStarted { role: role.to_string(), model: model.label.clone() });
        let mut show = |progress| {
            self.emit(match progress {
                Progress::Delta(text) => EventKind::Delta { text },
                Progress::Waiting { wait, reason } => {
                    EventKind::Waiting { seconds: wait.as_secs_f64(), reason }
                }
            });
        };
        let affordable = |failed: &Cost| room(failed).tokens;
        let called = model.call(role.name(), &request, &affordable, &mut show, &self.cancel).await;
        locked(&self.progress).spend.add(role.name(), &called.cost);
        let Cost { input_tokens, output_tokens, usd, .. } = called.cost;
        if usd.is_none() && std::mem::take(&mut model.reports_cost) {
            locked(&self.models).insert(role, model.clone());
        }
        tracing::debug!(%role, model = model.label, input_tokens, output_tokens, "model call");
        self.emit(EventKind::CallFinished { role: role.to_string(), input_tokens, output_tokens, usd });
        match called.reply {
            Ok(reply) if model.profile.has_tools && fails_again(&reply, &request) => {
                Ok(Err(Fault::new(FaultKind::GarbledCall, "it gave wrong arguments twice running")))
            }
            Err(fault) if fault.kind == FaultKind::OutOfBudget => Err(stop()),
            other => Ok(other),
        }
    }
}

/// Whether none of the reply's calls can be run, as none could in the turn before, although the model was told why.
fn fails_again(reply: &Reply, request: &Request) -> bool {
    let all_fail = |calls: &[ToolCall]| !calls.is_empty() && calls.iter().all(|call| call.input.is_err());
    all_fail(&reply.calls)
        && matches!(&request.messages[..], [.., Message::Assistant(turn), _] if all_fail(&turn.calls))
}
