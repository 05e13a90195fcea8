//! Recovers tool calls that a model wrote as text, because its server did not recognise them.
//!
//! Only a reply that is nothing but calls counts. One quoted in an explanation is never run.

use serde_json::{Map, Value};

use super::{DraftCall, json};
use crate::{Fault, FaultKind, Request, Tool};

const OPENERS: [&str; 4] = ["<tool_call>", "<|tool_call|>", "[TOOL_CALLS]", "<|python_tag|>"];
const CLOSER: &str = "</tool_call>";
const FUNCTION: &str = "<function=";

/// What models call the field that names a call's tool, and the one that holds its arguments.
const NAMES: [&str; 5] = ["name", "tool", "function", "type", "call_type"];
pub(super) const ARGUMENTS: [&str; 5] = ["arguments", "parameters", "params", "args", "input"];

/// The calls that `text` consists of. It is a fault if it sets out to be a call and is not a whole one.
pub(super) fn calls(text: &str, request: &Request) -> Result<Option<Vec<DraftCall>>, Fault> {
    let tools = &request.tools;
    if tools.is_empty() {
        return Ok(None);
    }
    let text = text.trim();
    let fenced = (|| Some(text.strip_prefix("```")?.strip_suffix("```")?.split_once('\n')?.1.trim()))();
    let text = fenced.unwrap_or(text);
    let marked = text.starts_with(FUNCTION) || OPENERS.iter().any(|opener| text.starts_with(opener));
    let has_key = |key: &str| text.contains(&format!("\"{key}\":"));
    // Where JSON may be a file's content or the answer itself, only the usual form of a call counts.
    let may_be_content = fenced.is_some() || request.answers_in_json;
    let looks_like_call = if may_be_content {
        has_key("arguments") && tools.iter().any(|tool| text.contains(&tool.name))
    } else {
        has_key("arguments") || tools.iter().flat_map(parameters).any(has_key)
    };
    let is_attempt = marked || text.starts_with(['[', '{']) && text.ends_with([']', '}']) && looks_like_call;
    let offered = |call: &DraftCall| tools.iter().any(|tool| tool.name == call.name);
    match read_all(text, if is_attempt { tools } else { &[] }) {
        // Plain JSON with a `name` may be an answer; it is a call only if the name is a tool's.
        Some(calls) if !calls.is_empty() && (marked || calls.iter().all(offered)) => Ok(Some(calls)),
        _ if marked || (is_attempt && (!may_be_content || json::parse(text).is_err())) => {
            Err(Fault::new(FaultKind::GarbledCall, "the call is not complete, or not valid JSON"))
        }
        _ => Ok(None),
    }
}

fn parameters(tool: &Tool) -> impl Iterator<Item = &str> {
    tool.parameters["properties"].as_object().into_iter().flat_map(Map::keys).map(String::as_str)
}

/// A call in an unusual form is read only if it is plainly to one of `tools`.
fn read_all(mut text: &str, tools: &[Tool]) -> Option<Vec<DraftCall>> {
    let mut calls = Vec::new();
    while !text.is_empty() {
        text = OPENERS.iter().find_map(|opener| text.strip_prefix(opener)).unwrap_or(text).trim_start();
        text = match text.strip_prefix(FUNCTION) {
            Some(rest) => read_tags(rest, &mut calls)?,
            None => read_json(text, tools, &mut calls)?,
        };
        text = text.trim_start();
        text = text.strip_prefix(CLOSER).unwrap_or(text).trim_start();
    }
    Some(calls)
}

/// Reads `{"name": …, "arguments": …}` or a list of those, and gives the rest.
fn read_json<'a>(text: &'a str, tools: &[Tool], calls: &mut Vec<DraftCall>) -> Option<&'a str> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let (value, end) = match values.next()? {
        Ok(value) => (value, values.byte_offset()),
        Err(_) => {
            let end = text.find(CLOSER).unwrap_or(text.len());
            (json::parse(&text[..end]).ok()?, end)
        }
    };
    for call in value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice) {
        let call = call.get("function").filter(|inner| inner.is_object()).unwrap_or(call);
        let usual = call["name"].as_str().zip(call.get("arguments").or_else(|| call.get("parameters")));
        let (name, arguments) = match usual {
            Some((name, arguments)) => (name, arguments.clone()),
            None => read_unusual(call.as_object()?, tools)?,
        };
        calls.push(DraftCall { name: name.into(), arguments: arguments.to_string(), ..DraftCall::default() });
    }
    Some(&text[end..])
}

/// A call under other field names, with its arguments beside its name, or with no name and the arguments of
/// exactly one tool.
fn read_unusual<'t>(call: &Map<String, Value>, tools: &'t [Tool]) -> Option<(&'t str, Value)> {
    let mut arguments = call.clone();
    let names: Vec<Value> = NAMES.iter().filter_map(|key| arguments.remove(*key)).collect();
    if let Some(inner) = ARGUMENTS.iter().find_map(|key| call.get(*key)) {
        arguments = inner.as_object()?.clone();
    }
    let takes_them = |tool: &&Tool| {
        let mut required = tool.parameters["required"].as_array().into_iter().flatten();
        required.all(|name| name.as_str().is_some_and(|name| arguments.contains_key(name)))
            && arguments.keys().all(|name| parameters(tool).any(|known| known == name))
    };
    let named = tools.iter().find(|tool| names.iter().any(|name| *name == tool.name));
    let mut fitting = tools.iter().filter(takes_them);
    let only = fitting.next().filter(|_| fitting.next().is_none() && !call.contains_key("name"));
    Some((&named.or(only)?.name, Value::Object(arguments)))
}

/// Reads `name><parameter=key>value</parameter></function>`, and gives the rest.
fn read_tags<'a>(text: &'a str, calls: &mut Vec<DraftCall>) -> Option<&'a str> {
    let (name, mut text) = text.split_once('>')?;
    let mut arguments = Map::new();
    while let Some(rest) = text.trim_start().strip_prefix("<parameter=") {
        let (key, rest) = rest.split_once('>')?;
        let (value, rest) = rest.split_once("</parameter>")?;
        // The format puts each value on lines of its own; any further white space is the value's.
        let value = value.strip_prefix('\n').unwrap_or(value);
        arguments.insert(key.into(), value.strip_suffix('\n').unwrap_or(value).into());
        text = rest;
    }
    let arguments = Value::Object(arguments).to_string();
    calls.push(DraftCall { name: name.into(), arguments, ..DraftCall::default() });
    text.trim_start().strip_prefix("</function>")
}
