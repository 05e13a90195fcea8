//! Checks tool calls against the tools that were offered.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::DraftCall;
use super::written::ARGUMENTS;
use crate::secret::Redactor;
use crate::{Message, Request, Tool, ToolCall, schema};

/// The calls, each with an id of its own, and whether an id or name that the server knows was changed.
pub(super) fn check(drafts: Vec<DraftCall>, request: &Request, redactor: &Redactor) -> (Vec<ToolCall>, bool) {
    let earlier = request.messages.iter().flat_map(|message| match message {
        Message::Assistant(turn) => turn.calls.as_slice(),
        _ => &[],
    });
    let mut taken: HashSet<String> = earlier.map(|call| call.id.clone()).collect();
    let mut renamed = false;
    let mut check = |draft: DraftCall| {
        let (mut id, mut number) = (redactor.text(&draft.id), taken.len());
        while id.is_empty() || !taken.insert(id.clone()) {
            number += 1;
            // Nine letters and digits, which is all that Mistral's templates accept.
            id = format!("call{number:05}");
        }
        // Control tokens leak into names: `read<|channel|>commentary`.
        let name = redactor.text(draft.name.split("<|").next().unwrap_or_default().trim());
        renamed |= name != draft.name || (id != draft.id && !draft.id.is_empty());
        let input = input(&name, &redactor.text(&draft.arguments), &request.tools, redactor);
        ToolCall { id, name, input }
    };
    let calls = drafts.into_iter().map(&mut check).collect();
    (calls, renamed)
}

fn input(name: &str, arguments: &str, tools: &[Tool], redactor: &Redactor) -> Result<Value, String> {
    let Some(tool) = tools.iter().find(|tool| tool.name == name) else {
        let names: Vec<_> = tools.iter().map(|tool| tool.name.as_str()).collect();
        let offered = if names.is_empty() { "none".into() } else { names.join(", ") };
        return Err(format!("There is no tool named {name:?}. The tools are: {offered}."));
    };
    let parse = |text: &str| match text.trim() {
        "" | "null" => Ok(json!({})),
        text => {
            super::json::parse(text).map_err(|cause| format!("The arguments are not valid JSON: {cause}."))
        }
    };
    let mut value = match parse(arguments)? {
        Value::String(twice_encoded) => parse(&twice_encoded)?,
        value => value,
    };
    // A server that cannot find the arguments in a call passes on the whole call in their place.
    let is_wrapper = |key: &&str| tool.parameters["properties"].get(key).is_none() && value[key].is_object();
    let has_own = |fields: &Map<String, Value>| fields.keys().any(|key| value.get(key).is_some());
    if !tool.parameters["properties"].as_object().is_some_and(has_own)
        && let Some(key) = ARGUMENTS.into_iter().find(is_wrapper)
    {
        value = value[key].take();
    }
    schema::conform(&mut value, &schema::portable(&tool.parameters, &[]), name)
        .map_err(|why| format!("The arguments are wrong: {why}."))?;
    redactor.value(&mut value);
    Ok(value)
}
