//! What a task's answer must be, and tasks that work through one: `output`, `guardrail` and `for_each`.

use itertools::Itertools as _;
use serde_json::{Map, Value};

use super::fields::Field;
use super::ids::Ids;
use super::schemas;
use crate::spec::{ForEach, Guardrail, json_schema, names};

pub(super) fn output(field: &Field, choices: &[String]) -> Option<Map<String, Value>> {
    let schema = schemas::read(field)?;
    if !choices.is_empty() && json_schema::with_choice(&schema, choices).is_none() {
        let hint =
            "Give it `type: object`, and either no property `choice` or one whose `enum` is the choices.";
        field.refuse("This typed answer has no place for the task's choice.", hint);
    }
    Some(schema)
}

pub(super) fn guardrail(field: &Field) -> Option<Guardrail> {
    let default = Guardrail::default();
    if field.is_scalar() {
        let rule = field.prose()?;
        field.repair("Read as its rule.");
        return Some(Guardrail { rule, ..default });
    }
    if field.is_empty() {
        return None;
    }
    let fields = field.fields::<Guardrail>();
    let rule = fields.get("rule").required("Say what every answer must keep to.")?;
    Some(Guardrail { rule, max: fields.get("max").count(default.max) })
}

/// `answer_of` gives the schema of a task's answer, by the task's position.
pub(super) fn for_each(
    field: &Field,
    choices: &[String],
    tasks: &Ids,
    answer_of: impl Fn(usize) -> Option<Value>,
) -> Option<ForEach> {
    if field.is_empty() {
        return None;
    }
    if !choices.is_empty() {
        let hint = "Give it an `output` with an `enum`, and let a later task choose.";
        field.refuse("A task that runs for each item cannot make one choice.", hint);
    }
    let fields = field.fields::<ForEach>();
    let source = tasks.resolve(&fields.get("task"))?;
    let lists = answer_of(source).as_ref().map(json_schema::lists).unwrap_or_default();
    if lists.is_empty() {
        let message = format!("The task {:?} has no typed answer with a list.", tasks.written[source]);
        fields.get("task").refuse(message, "Give that task an `output` with a property of `type: array`.");
        return None;
    }
    let (named, lists) = (fields.get("field"), lists.iter().map(String::as_str).collect_vec());
    let list = match lists[..] {
        _ if named.prose().is_some() => named.one_of("list", &lists)?,
        [""] => "",
        [only] => named.defaulted(only),
        _ => {
            named.refuse("That answer has several lists.", names::suggest("", &lists));
            return None;
        }
    };
    let max = fields.get("max").count(ForEach::default().max);
    Some(ForEach { task: tasks.all[source].clone(), field: list.into(), max })
}
