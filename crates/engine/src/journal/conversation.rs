//! One role's exchange about one task, and how it is fitted to a model's context.

use std::collections::HashSet;

use itertools::Itertools as _;
use serde::Serialize;
use serde_json::Value;
use tenon_core::Templates;
use tenon_core::prompt::{BYTES_PER_TOKEN, Brief, Prompt};
use tenon_llm::{Image, Message, Reply, Request, Schema, Tool};

use super::folding::folded;
use crate::Result;
use crate::models::{Model, Profile, Role};

const MAX_OUTPUT_TOKENS: usize = 32_000;

#[derive(Serialize)]
pub(crate) struct Conversation {
    pub role: Role,
    /// Of the model that it began with.
    pub profile: Profile,
    pub brief: Brief,
    /// The user's own words in the brief, each with its name. They get all the room that the model has.
    #[serde(skip)]
    pub users_texts: Vec<(String, String)>,
    /// The same throughout a run, so they are no part of a step's input.
    #[serde(skip)]
    pub images: Vec<Image>,
    /// Each reply so far, with the answer to it.
    pub turns: Vec<[Message; 2]>,
    /// Offered where the model has tool calls. The template's `tools` says whether they are.
    pub tools: Vec<Tool>,
    /// The shape of a reply, where no tools are offered.
    pub schema: Option<Value>,
    /// An earlier attempt failed, so the likeliest answer is not wanted.
    pub is_retry: bool,
    /// How many more replies may be refused.
    pub tries: usize,
    pub last_reply: Option<Reply>,
    /// Which of `users_texts` did not fit into the latest request.
    #[serde(skip)]
    pub(super) left_out: Vec<usize>,
}

impl Conversation {
    /// `shrunk` counts the times that the model found the request too long.
    pub(super) fn request(&self, templates: &Templates, model: &Model, shrunk: u32) -> Result<Request> {
        let (context, has_tools) = (model.profile.context_tokens as usize, model.profile.has_tools);
        let output = (context * 3 / 8).min(MAX_OUTPUT_TOKENS).min(model.max_output_tokens as usize);
        let users_bytes: usize = self.users_texts.iter().map(|(_, text)| text.len()).sum();
        let wanted = model.profile.input_tokens + 2 * users_bytes / BYTES_PER_TOKEN;
        let image_tokens: u32 = self.images.iter().map(Image::estimated_tokens).sum();
        let room = (context - output).saturating_sub(image_tokens as usize).min(wanted) * 2_usize.pow(shrunk)
            / 3_usize.pow(shrunk);
        let has_tools = has_tools && !self.tools.is_empty();
        let schema = self.schema.clone().filter(|_| !has_tools);
        let mut request = Request {
            tools: if has_tools { self.tools.clone() } else { Vec::new() },
            schema: schema.map(|schema| Schema { name: self.role.to_string(), schema }),
            answers_in_json: self.schema.is_some(),
            max_tokens: Some(output as u32),
            temperature: Some(match self.role {
                // The same request must be able to give another reading.
                Role::Drafter => 0.8,
                _ if self.is_retry || !self.turns.is_empty() => 0.6,
                _ => 0.2,
            }),
            ..Request::default()
        };
        let mut brief = self.brief.clone();
        brief.values["tools"] = has_tools.into();
        let size = |prompt: &Prompt| (prompt.system.len() + prompt.user.len()) / BYTES_PER_TOKEN;
        // With room to spare for turns, the brief stays the same from call to call and so stays cached.
        let is_long = has_tools && model.profile.explores;
        let spare = match has_tools {
            true if is_long && users_bytes / BYTES_PER_TOKEN < room / 4 => room / 2,
            true => room / 4,
            false => 0,
        };
        let declared = request.estimated_tokens() as usize;
        let mut prompt = brief.fit(templates, room.saturating_sub(spare.max(declared)))?;
        let for_turns = if is_long { room.saturating_sub(size(&prompt) + declared) } else { room / 2 };
        let can_replay = |turn: &&[Message; 2]| has_tools || !matches!(turn[1], Message::Results { .. });
        request.messages = folded(&self.turns.iter().filter(can_replay).collect_vec(), for_turns);
        let taken = request.estimated_tokens() as usize;
        if size(&prompt) + taken > room {
            prompt = brief.fit(templates, room.saturating_sub(taken))?;
        }
        request.system = prompt.system;
        request.images = self.images.clone();
        request.messages.insert(0, Message::user(prompt.user));
        Ok(request)
    }

    /// The names of the user's texts that the role has neither been shown nor read through its tools.
    pub fn unread(&self) -> Vec<String> {
        let results = self.turns.iter().flat_map(|[_, answer]| match answer {
            Message::Results { results } => &results[..],
            _ => &[],
        });
        let read: HashSet<&str> = results.flat_map(|result| result.text.lines()).collect();
        let left_out = self.left_out.iter().filter_map(|index| self.users_texts.get(*index));
        let unread =
            left_out.filter(|(_, text)| !text.lines().all(|line| line.is_empty() || read.contains(line)));
        unread.map(|(name, _)| name.clone()).dedup().collect()
    }

    pub(super) fn left_out_of(&self, request: &Request) -> Vec<usize> {
        let first = if let Some(Message::User { text }) = request.messages.first() { text } else { "" };
        let is_shown = |text: &str| first.contains(text) || request.system.contains(text);
        self.users_texts.iter().positions(|(_, text)| !is_shown(text.trim())).collect()
    }
}
