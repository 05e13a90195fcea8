//! A tool's manifest, and the settings that a spec gives it.

use std::collections::BTreeMap;

use itertools::Itertools as _;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::{Catalog, Manifest, Variable, require_identifier};
use crate::{Finding, ProjectPath};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(rename = "ToolInfo")]
pub struct Tool {
    /// The name of its folder, and a spec's `template`.
    #[serde(default)]
    pub id: String,
    pub name: String,
    /// What it does, for the user and for the model.
    pub description: String,
    /// Phrases in a prompt that ask for it.
    #[serde(default)]
    pub keywords: Vec<String>,
    /// The settings that a spec may give.
    #[serde(default)]
    pub inputs: Vec<ToolInput>,
    /// Whether the user must still write its body.
    #[serde(default)]
    pub unmet: bool,
    #[serde(skip_serializing)]
    #[schemars(skip)]
    #[ts(skip)]
    pub(crate) python: Python,
}

/// How a project calls the tool's `tool.py`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Python {
    /// Takes the parameters by position, and the inputs by keyword.
    pub function: String,
    /// What the model passes.
    #[serde(default)]
    pub parameters: Vec<Parameter>,
    /// Whether the function returns tools that it found on a server, instead of being one.
    #[serde(default)]
    pub discovers: bool,
    #[serde(default)]
    pub dependencies: Vec<String>,
    /// Modules under `shared/tool_modules/` that `tool.py` imports.
    #[serde(default)]
    pub uses: Vec<String>,
    #[serde(default)]
    pub variables: Vec<Variable>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Parameter {
    pub name: String,
    pub description: String,
    #[serde(default, rename = "type")]
    pub kind: ParameterKind,
    pub default: Option<Value>,
}

/// The types that every framework and provider accepts in a tool's schema.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ParameterKind {
    #[default]
    Str,
    Int,
    Float,
    Bool,
}

impl ParameterKind {
    pub fn annotation(self) -> &'static str {
        match self {
            Self::Str => "str",
            Self::Int => "int",
            Self::Float => "float",
            Self::Bool => "bool",
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
pub struct ToolInput {
    pub name: String,
    pub description: String,
    #[serde(default)]
    pub kind: InputKind,
    /// The only values allowed; any, if empty.
    #[serde(default)]
    pub choices: Vec<String>,
    /// With none, a spec must give a value.
    pub default: Option<Value>,
    /// Another input that cannot be given together with this one.
    pub excludes: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "ToolInputKind")]
pub enum InputKind {
    #[default]
    Text,
    /// A list of texts, or one text with commas between them.
    List,
    /// A program and its arguments: a list, or one text with spaces between them.
    Command,
    /// The name of an environment variable.
    Variable,
    /// A folder inside the project.
    Folder,
    /// An HTTP address.
    Url,
}

impl Tool {
    /// The function that does the work of the tool `id`. Each tool that the user must write has one of its own.
    pub(crate) fn function_of(&self, id: &str) -> String {
        if self.unmet { format!("{id}_{}", self.python.function) } else { self.python.function.clone() }
    }

    /// Every input with its value in the one form that templates expect, and what was wrong.
    /// A finding's `field` is the input's name.
    pub fn resolve(&self, given: &BTreeMap<String, Value>) -> (BTreeMap<String, Value>, Vec<Finding>) {
        let (mut values, mut findings) = (BTreeMap::new(), Vec::new());
        let set = |name: &str| given.get(name).filter(|value| !is_blank(value));
        for input in &self.inputs {
            let excluded = input.excludes.as_deref().filter(|other| set(other).is_some());
            let value = match (set(&input.name), excluded, &input.default) {
                (Some(_), Some(other), _) => Err(format!("cannot be given together with `{other}`")),
                (Some(value), ..) => input.accept(value),
                (None, _, Some(default)) => Ok(default.clone()),
                (None, _, None) => Err("is missing".into()),
            };
            match value {
                Ok(value) => drop(values.insert(input.name.clone(), value)),
                Err(fault) => findings.push(
                    Finding::error("spec", format!("The input `{}` of {} {fault}.", input.name, self.id))
                        .hint(&input.description)
                        .field(&input.name),
                ),
            }
        }
        for name in given.keys().filter(|name| self.inputs.iter().all(|input| input.name != **name)) {
            let names = self.inputs.iter().map(|input| &input.name).join(", ");
            let hint = match names.is_empty() {
                true => "It takes none.".into(),
                false => format!("It takes {names}."),
            };
            let message = format!("{} has no input {name:?}, so that was left out.", self.id);
            findings.push(Finding::warning("spec", message).hint(hint).field(name));
        }
        (values, findings)
    }
}

fn is_blank(value: &Value) -> bool {
    value.is_null()
        || value.as_str().is_some_and(|text| text.trim().is_empty())
        || value.as_array().is_some_and(Vec::is_empty)
}

impl ToolInput {
    /// The value in its one form, or the end of a sentence that says what is wrong with it.
    fn accept(&self, value: &Value) -> Result<Value, String> {
        let items = match (self.kind, value) {
            (InputKind::List | InputKind::Command, Value::Array(items)) => {
                items.iter().map(scalar).collect::<Result<_, _>>()?
            }
            (InputKind::List, _) => scalar(value)?
                .split(',')
                .map(str::trim)
                .filter(|item| !item.is_empty())
                .map(String::from)
                .collect(),
            (InputKind::Command, _) => words(&scalar(value)?)?,
            _ => return self.accept_text(&scalar(value)?).map(Value::from),
        };
        items.iter().map(|item: &String| self.accept_text(item)).collect()
    }

    fn accept_text(&self, text: &str) -> Result<String, String> {
        if !self.choices.is_empty() {
            let choice = self.choices.iter().find(|choice| choice.eq_ignore_ascii_case(text.trim()));
            return choice
                .cloned()
                .ok_or_else(|| format!("can be {}, but not {text:?}", self.choices.join(", ")));
        }
        let trimmed = text.trim();
        match self.kind {
            InputKind::Text | InputKind::List | InputKind::Command => Ok(text.into()),
            // The value is not repeated in the message: it is often the key itself, pasted by mistake.
            InputKind::Variable => {
                let plain = trimmed.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
                (plain && !trimmed.starts_with(|c: char| c.is_ascii_digit()))
                    .then(|| trimmed.into())
                    .ok_or_else(|| "must be the name of an environment variable, not its value".into())
            }
            InputKind::Folder => {
                let path = trimmed.replace('\\', "/");
                let path = path.trim_start_matches("./").trim_end_matches('/');
                (ProjectPath::new(path).ok().filter(|_| !path.starts_with('~')))
                    .map(|_| path.into())
                    .ok_or_else(|| format!("must be a folder inside the project, such as data, not {text:?}"))
            }
            InputKind::Url => {
                let rest = trimmed.strip_prefix("https://").or_else(|| trimmed.strip_prefix("http://"));
                (rest.filter(|rest| !rest.is_empty() && !rest.contains(char::is_whitespace)))
                    .map(|_| trimmed.into())
                    .ok_or_else(|| {
                        format!("must be an address that starts with https:// or http://, not {text:?}")
                    })
            }
        }
    }
}

fn scalar(value: &Value) -> Result<String, String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        _ => Err("must be text".into()),
    }
}

/// Splits at spaces outside quotes. A backslash is an ordinary character, as in a Windows path.
fn words(command: &str) -> Result<Vec<String>, String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    for c in command.chars() {
        match quote {
            Some(open) if c == open => quote = None,
            None if c == '"' || c == '\'' => {
                quote = Some(c);
                word.get_or_insert_default();
            }
            None if c.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    if quote.is_some() { Err("has a quote that is never closed".into()) } else { Ok(words) }
}

impl Manifest for Tool {
    const GROUP: &'static str = "tools";

    fn complete(&mut self, id: &str, catalog: &Catalog) -> Result<(), String> {
        self.id = id.into();
        require_identifier("Its function's name", &self.python.function)?;
        for parameter in &self.python.parameters {
            require_identifier("A parameter's name", &parameter.name)?;
        }
        for index in 0..self.inputs.len() {
            let input = &self.inputs[index];
            require_identifier("An input's name", &input.name)?;
            if let Some(default) = input.default.as_ref().filter(|default| !is_blank(default)) {
                let default = input
                    .accept(default)
                    .map_err(|fault| format!("The default of `{}` {fault}.", input.name))?;
                self.inputs[index].default = Some(default);
            }
        }
        let has = |path: String| catalog.templates.files().contains_key(&*path);
        if let Some(module) =
            self.python.uses.iter().find(|name| !has(format!("shared/tool_modules/{name}.py")))
        {
            return Err(format!("It uses the module {module:?}, which is not under shared/tool_modules/."));
        }
        if has(format!("tools/{id}/tool.py")) || has(format!("tools/{id}/tool.py.j2")) {
            Ok(())
        } else {
            Err("It has no tool.py.".into())
        }
    }
}
