//! Requests to a model: rendered from `templates/prompts/`, and fitted to the model's context.

mod guidelines;
mod map;
mod relevance;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::Serialize;
use serde_json::Value;

pub use guidelines::{Guideline, guidelines};
pub use map::map;
pub use relevance::{Relevance, passages};

use crate::text::{head_and_tail, one_line};
use crate::{Code, Error, Result, Templates, edits};

/// Code and JSON take more tokens a byte than prose does, and too high a guess is the safe one.
pub const BYTES_PER_TOKEN: usize = 3;

/// In a prompt's template, this line parts the system message from the user's.
const DIVIDER: &str = "\n{# user #}\n";

/// Renders one template, such as `prompts/unusable.md`. Values are inserted as they are.
pub fn render(templates: &Templates, path: &str, values: impl Serialize) -> Result<String> {
    render_source(path, source(templates, path)?, values)
}

fn source<'a>(templates: &'a Templates, path: &str) -> Result<&'a str> {
    templates.text(path).ok_or_else(|| broken(path, "it is missing, or is not UTF-8"))
}

fn broken(path: &str, cause: impl std::fmt::Display) -> Error {
    let hint = "Correct your copy in the templates folder of Tenon's data directory, or delete it.";
    Code::BrokenTemplate.error(format!("The template {path} cannot be used: {cause}."), hint)
}

fn render_source(path: &str, source: &str, values: impl Serialize) -> Result<String> {
    let mut environment = Environment::new();
    environment.set_syntax(
        SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build().map_err(Error::internal)?,
    );
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.add_filter("fenced", |text: &str| edits::fenced(text));
    // One line of Markdown in which no character is markup.
    environment.add_filter("plain", |text: &str| {
        let escape = |c: char| if "\\`*_[]<>|&".contains(c) { vec!['\\', c] } else { vec![c] };
        one_line(text).chars().flat_map(escape).collect::<String>()
    });
    let text =
        environment.render_named_str(path, source, Serde(values)).map_err(|cause| broken(path, cause))?;
    Ok(text.trim().to_owned())
}

/// The schema of a reply of type `T`, as strict providers want it: written out in full, closed, and with every
/// field required. Fields named in `without` are left out.
pub fn schema<T: JsonSchema>(without: &'static [&'static str]) -> Value {
    let strict = move |schema: &mut Schema| {
        ["$schema", "title", "default", "format", "minimum"].iter().for_each(|key| drop(schema.remove(*key)));
        if let Some(fields) = schema.get_mut("properties").and_then(Value::as_object_mut) {
            fields.retain(|name, _| !without.contains(&name.as_str()));
            let required = fields.keys().cloned().collect();
            schema.insert("required".into(), required);
            schema.insert("additionalProperties".into(), false.into());
        }
    };
    let settings = SchemaSettings::default().with(|it| it.inline_subschemas = true);
    settings.with_transform(RecursiveTransform(strict)).into_generator().into_root_schema_for::<T>().into()
}

/// Something that a request shows if there is room.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Excerpt {
    pub title: String,
    /// Longest first: the whole file, say, and then its outline.
    pub forms: Vec<String>,
}

impl Excerpt {
    pub fn new(title: impl Into<String>, forms: impl IntoIterator<Item = String>) -> Self {
        Self {
            title: title.into(),
            forms: forms.into_iter().filter(|form| !form.trim().is_empty()).collect(),
        }
    }
}

/// A request before it is fitted. Its template gets `values`, and `excerpts` as a list of `title` and `text`.
#[derive(Debug, Clone, Serialize)]
pub struct Brief {
    pub template: &'static str,
    /// An object.
    pub values: Value,
    /// Most relevant first.
    pub excerpts: Vec<Excerpt>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Prompt {
    pub system: String,
    pub user: String,
}

impl Brief {
    /// Adds the fields of `values`, and excerpts that matter more than those that it has.
    pub fn add(&mut self, values: Value, excerpts: Vec<Excerpt>) {
        for (name, value) in values.as_object().into_iter().flatten() {
            self.values[name] = value.clone();
        }
        self.excerpts.splice(0..0, excerpts);
    }

    /// The request in at most about `tokens`. Long values lose their middle; excerpts shorten, then drop out.
    pub fn fit(&self, templates: &Templates, tokens: usize) -> Result<Prompt> {
        let path = format!("prompts/{}.md", self.template);
        let source = source(templates, &path)?.replace("\r\n", "\n");
        let (system, user) = source.split_once(DIVIDER).unwrap_or(("", &source));
        let prompt = |values: &Value| -> Result<Prompt> {
            Ok(Prompt {
                system: render_source(&path, system, values)?,
                user: render_source(&path, user, values)?,
            })
        };
        let size = |values: &Value| prompt(values).map(|prompt| prompt.system.len() + prompt.user.len());

        let room = tokens * BYTES_PER_TOKEN;
        let mut values = self.values.clone();
        let for_values = if self.excerpts.is_empty() { room } else { room * 2 / 3 };
        let mut longest = for_values;
        while size(&values)? > for_values && longest > 400 {
            values = shortened(&self.values, longest);
            longest = longest * 3 / 4;
        }
        let shown = choose(&self.excerpts, room.saturating_sub(size(&values)?));
        values["excerpts"] = shown
            .into_iter()
            .map(|(title, text)| serde_json::json!({ "title": title, "text": text }))
            .collect();
        prompt(&values)
    }
}

fn shortened(value: &Value, longest: usize) -> Value {
    match value {
        Value::String(text) => head_and_tail(text, longest).into(),
        Value::Array(items) => items.iter().take(longest / 20).map(|item| shortened(item, longest)).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(name, field)| (name.clone(), shortened(field, longest))).collect()
        }
        other => other.clone(),
    }
}

/// The first excerpt is what the request is about, so it gets its longest form that fits in half of the room.
/// Then each gets its shortest form, and what room is left lengthens them in order.
fn choose(excerpts: &[Excerpt], mut room: usize) -> Vec<(&str, &str)> {
    let cost = |excerpt: &Excerpt, form: &str| excerpt.title.len() + form.len() + 16;
    let mut chosen: Vec<(&Excerpt, &str)> = Vec::new();
    for (index, excerpt) in excerpts.iter().enumerate() {
        let preferred = excerpt.forms.iter().find(|form| index == 0 && cost(excerpt, form) <= room / 2);
        if let Some(form) = preferred.or(excerpt.forms.last()).filter(|form| cost(excerpt, form) <= room) {
            room -= cost(excerpt, form);
            chosen.push((excerpt, form));
        }
    }
    for (excerpt, form) in &mut chosen {
        room += cost(excerpt, form);
        *form =
            excerpt.forms.iter().find(|longer| cost(excerpt, longer) <= room).map_or(*form, String::as_str);
        room -= cost(excerpt, form);
    }
    chosen.into_iter().map(|(excerpt, form)| (excerpt.title.as_str(), form)).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Files;

    fn fit(request: &str, excerpts: Vec<Excerpt>, tokens: usize) -> Prompt {
        let template = "Be brief.\r\n{# user #}\r\n{{ request }}{% for e in excerpts %}|{{ e.title }}={{ e.text }}{% endfor %}";
        let templates = Files::of([("prompts/t.md", template)]).unwrap().into();
        Brief { template: "t", values: json!({ "request": request }), excerpts }
            .fit(&templates, tokens)
            .unwrap()
    }

    #[test]
    fn a_users_text_is_never_a_template() {
        let text = "{{ x }} {% if %} <b>\n{# user #}\nend";
        assert_eq!(fit(text, vec![], 1000), Prompt { system: "Be brief.".into(), user: text.into() });
    }

    #[test]
    fn excerpts_shorten_before_they_drop_out() {
        let excerpt = |title: &str| Excerpt::new(title, ["L".repeat(300), "s".into()]);
        let user =
            |tokens| fit("r", vec![excerpt("a"), excerpt("b")], tokens).user.replace(&"L".repeat(300), "L");
        assert_eq!(
            [user(1000), user(150), user(50), user(10)],
            ["r|a=L|b=L", "r|a=L|b=s", "r|a=s|b=s", "r|a=s"]
        );
    }

    #[test]
    fn a_long_value_keeps_its_start_and_end() {
        let prompt = fit(&format!("start{}end", "x".repeat(100_000)), vec![], 1000);
        assert!(
            prompt.user.starts_with("start")
                && prompt.user.ends_with("end")
                && prompt.user.contains("left out")
        );
        assert!(prompt.system.len() + prompt.user.len() <= 1000 * BYTES_PER_TOKEN);
    }

    #[test]
    fn a_broken_template_is_named() {
        let templates = Files::of([("prompts/t.md", "{% if %}")]).unwrap().into();
        assert!(render(&templates, "prompts/t.md", ()).unwrap_err().message.contains("prompts/t.md"));
    }
}
