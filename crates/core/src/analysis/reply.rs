//! The Analyzer's reply: its schema, and a reading that accepts a value of the wrong JSON type.

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::mends::{imagined_root, without_prose};
use super::{Analysis, ChangeKind, Mend, PlannedFile};
use crate::examples::Example;
use crate::spec::names::capitalised;
use crate::verdict::{Proof, Requirement, Smoke};

/// What the layouts in the Analyzer's request call the project, which has no name yet.
pub const STAND_IN: &str = "projectname";

// A model writes the fields in this order. Doc comments would be sent to it, so there are none.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Reply {
    answer: Text,
    question: Text,
    #[schemars(extend("enum" = ["feature", "fix", "refactor", "upkeep"]))]
    kind: Text,
    objective: Text,
    language: Text,
    name: Text,
    inputs: Text,
    outputs: Text,
    requirements: List<RequirementReply>,
    examples: List<ExampleReply>,
    edge_cases: List<Text>,
    assumptions: List<Text>,
    libraries: List<Text>,
    steps: List<Text>,
    contract: Text,
    stored_data: Text,
    files: List<FileReply>,
    #[schemars(with = "SmokeReply")]
    smoke: List<SmokeReply>,
    superseded: List<Text>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct RequirementReply {
    id: Text,
    #[serde(alias = "description")]
    text: Text,
    #[schemars(extend("enum" = ["test", "simulated", "manual"]))]
    proof: Text,
    #[schemars(skip)]
    steps: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct ExampleReply {
    requirement: Text,
    call: Text,
    result: Text,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct FileReply {
    path: Text,
    purpose: Text,
    interface: Text,
    uses: List<Text>,
    requirements: List<Text>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct SmokeReply {
    #[schemars(extend("enum" = ["library", "command", "terminal", "server"]))]
    kind: Text,
    args: List<Text>,
    #[schemars(with = "String")]
    stdin: Option<String>,
    path: Text,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(from = "Value")]
#[schemars(with = "String")]
struct Text(String);

impl From<Value> for Text {
    fn from(value: Value) -> Self {
        Self(match value {
            Value::String(text) => text.trim().to_owned(),
            Value::Null | Value::Array(_) => List::from(value).texts().join("\n"),
            other => other.to_string(),
        })
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(from = "Value", bound = "T: DeserializeOwned")]
#[schemars(with = "Vec<T>", bound = "T: JsonSchema")]
struct List<T>(Vec<T>);

impl<T: DeserializeOwned> From<Value> for List<T> {
    /// A lone value is a list of one, and a string in place of an object is its `text`.
    fn from(value: Value) -> Self {
        let items = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
        let read =
            |item: &Value| T::deserialize(item).or_else(|_| T::deserialize(json!({ "text": item }))).ok();
        Self(items.iter().filter(|item| !item.is_null()).filter_map(read).collect())
    }
}

impl List<Text> {
    fn texts(self) -> Vec<String> {
        self.0.into_iter().map(|text| text.0).filter(|text| !text.is_empty()).collect()
    }
}

impl Text {
    /// Models fill a field that does not apply with such words.
    fn given(self) -> Option<String> {
        let words = self.0.trim_end_matches('.').to_lowercase();
        Some(self.0).filter(|_| !["", "none", "n/a", "null", "false"].contains(&&*words))
    }
}

/// What the Analyzer is asked to plan.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Asked {
    New,
    NewInParts,
    Change,
}

pub fn schema(languages: &[&str], asked: Asked) -> Value {
    let mut schema = crate::prompt::schema::<Reply>(match asked {
        Asked::New => &["answer", "question", "kind", "stored_data", "superseded", "contract"],
        Asked::NewInParts => &["answer", "question", "kind", "stored_data", "superseded", "language"],
        Asked::Change => &["language", "name", "inputs", "outputs", "contract"],
    });
    if asked == Asked::New {
        schema["properties"]["language"]["enum"] = json!(languages);
    }
    schema
}

impl Analysis {
    /// The plan, and those of `mends` that it needed. The error is addressed to the model.
    pub fn from_reply(reply: &Value, is_change: bool, mends: &[Mend]) -> Result<(Self, Vec<Mend>), String> {
        let mut reply = Reply::deserialize(without_stand_in(reply))
            .map_err(|cause| format!("The plan is not valid: {cause}."))?;
        let (mut files, mut used) = (Vec::new(), Vec::new());
        // A new project with no file gets its pack's main one, which is all that a lone nameless file can be.
        if !is_change && matches!(&reply.files.0[..], [only] if only.path.0.is_empty()) {
            reply.files.0.clear();
        }
        let paths = Vec::from_iter(reply.files.0.iter().map(|file| file.path.0.as_str()));
        let root = imagined_root(&paths).filter(|_| !is_change && mends.contains(&Mend::AbsolutePaths));
        used.extend(root.map(|_| Mend::AbsolutePaths));
        let root = root.unwrap_or_default().to_owned();
        let path = |written: &String| crate::edits::resolve(written.trim_start_matches(&root), []);
        for file in reply.files.0 {
            let file = PlannedFile {
                path: path(&file.path.0).map_err(|problem| format!("In `files`: {problem}"))?,
                purpose: file.purpose.0,
                interface: file.interface.0,
                uses: file.uses.texts().iter().flat_map(path).collect(),
                requirements: file.requirements.texts(),
            };
            let mended = mends.contains(&Mend::InterfaceInProse).then(|| without_prose(&file)).flatten();
            used.extend(mended.as_ref().map(|_| Mend::InterfaceInProse));
            files.push(mended.unwrap_or(file));
        }
        let example = |ExampleReply { requirement, call, result }| Example {
            requirement: requirement.0,
            call: call.0,
            result: result.0,
        };
        let analysis = Self {
            package: None,
            name: reply.name.0,
            objective: reply.objective.0,
            language: reply.language.0,
            requirements: reply.requirements.0.into_iter().map(Into::into).collect(),
            libraries: reply.libraries.texts(),
            inputs: reply.inputs.0,
            outputs: reply.outputs.0,
            edge_cases: reply.edge_cases.texts(),
            assumptions: reply.assumptions.texts(),
            steps: reply.steps.texts(),
            examples: reply.examples.0.into_iter().map(example).collect(),
            files,
            smoke: reply.smoke.0.pop().unwrap_or_default().into(),
            superseded: reply.superseded.texts(),
            contract: reply.contract.given(),
            kind: ChangeKind::deserialize(json!(reply.kind.0.to_lowercase())).ok().filter(|_| is_change),
            stored_data: reply.stored_data.given().filter(|_| is_change),
            answer: reply.answer.given(),
            question: reply.question.given(),
            ..Self::default()
        };
        Ok((analysis, used))
    }
}

impl From<RequirementReply> for Requirement {
    fn from(reply: RequirementReply) -> Self {
        // A manual requirement is asked for as "what must hold. To try: steps".
        let (text, steps) = reply.text.0.split_once("To try:").unzip();
        Self {
            id: reply.id.0,
            text: text.unwrap_or(&reply.text.0).trim().into(),
            proof: Proof::deserialize(json!(reply.proof.0.to_lowercase())).unwrap_or_default(),
            steps: reply.steps.or(steps.map(|steps| steps.trim().into())),
            ..Self::default()
        }
    }
}

impl From<SmokeReply> for Smoke {
    fn from(reply: SmokeReply) -> Self {
        let (args, stdin) = (reply.args.texts(), reply.stdin.unwrap_or_default());
        match &*reply.kind.0.to_lowercase() {
            "command" => Self::Command { args, stdin },
            "terminal" => Self::Terminal { args, stdin },
            "server" => Self::Server { args, path: format!("/{}", reply.path.0.trim_start_matches('/')) },
            _ => Self::Library,
        }
    }
}

/// A model may copy the stand-in into its paths and code. One word takes its place, since a single word is
/// spelled alike in every naming style.
fn without_stand_in(reply: &Value) -> Value {
    let json = reply.to_string();
    if !reply.is_object() || !json.to_lowercase().contains(STAND_IN) {
        return reply.clone();
    }
    let name = reply["name"].as_str().unwrap_or_default().to_lowercase();
    let mut words = name.split(|c: char| !c.is_ascii_alphabetic());
    let word = words.find(|word| word.len() > 2 && *word != STAND_IN).unwrap_or("project");
    let json = json.replace(STAND_IN, word).replace(&capitalised(STAND_IN), &capitalised(word));
    let mut reply = serde_json::from_str(&json).unwrap_or_else(|_| reply.clone());
    reply["name"] = word.into();
    reply
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_moved_into_a_new_project_or_refused() {
        let table: [(&[&str], bool, Result<&str, &str>); 9] = [
            (&["/home/user/sums.py"], false, Ok("sums.py")),
            (&["/work/sums/src/lib.rs"], false, Ok("src/lib.rs")),
            (&["/app/store/db.go", "/app/main.go"], false, Ok("store/db.go main.go")),
            (&[""], false, Ok("")),
            (&[""], true, Err("is empty")),
            (&["sums.py", ""], false, Err("is empty")),
            (&["/home/user/sums.py"], true, Err("is absolute")),
            (&["/etc/profile", "sums.py"], false, Err("is absolute")),
            (&["/app/a.py", "/app/../b.py"], false, Err("leaves the project")),
        ];
        for (paths, is_change, expected) in table {
            let files = Vec::from_iter(paths.iter().map(|path| json!({ "path": path })));
            match Analysis::from_reply(&json!({ "files": files }), is_change, &Mend::ALL) {
                Ok((plan, _)) => {
                    assert_eq!(
                        Ok(&*Vec::from_iter(plan.files.iter().map(|it| it.path.as_str())).join(" ")),
                        expected
                    );
                }
                Err(problem) => assert!(problem.contains(expected.unwrap_err()), "{problem}"),
            }
        }
    }

    #[test]
    fn the_schema_is_closed_and_asks_for_every_field() {
        let schema = schema(&["go"], Asked::New);
        let requirement = &schema["properties"]["requirements"]["items"];
        assert_eq!(requirement["required"], json!(["id", "text", "proof"]));
        assert_eq!(
            requirement["properties"]["proof"],
            json!({ "type": "string", "enum": ["test", "simulated", "manual"] })
        );
        assert_eq!(
            (&schema["additionalProperties"], schema["required"].as_array().unwrap().len()),
            (&json!(false), 13)
        );
    }
}
