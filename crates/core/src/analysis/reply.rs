//! The Analyzer's reply: the schema that asks for it, and a reading that forgives its usual slips.

use serde_json::{Map, Value, json};

use super::{Analysis, PlannedFile};

/// What the layouts in the Analyzer's request call the project, which has no name yet.
pub const STAND_IN: &str = "projectname";

/// A portable schema. The order of its fields is the order in which a model thinks.
pub fn schema(languages: &[&str], refining: bool) -> Value {
    let object = |fields: Value| {
        let required: Vec<&String> = fields.as_object().into_iter().flat_map(Map::keys).collect();
        json!({ "type": "object", "properties": fields, "required": required, "additionalProperties": false })
    };
    let text = json!({ "type": "string" });
    let list = |item: &Value| json!({ "type": "array", "items": item });
    let choice = |values: &[&str]| json!({ "type": "string", "enum": values });
    let texts = list(&text);
    let mut fields = json!({
        "objective": text,
        "language": choice(languages),
        "name": text,
        "inputs": text,
        "outputs": text,
        "requirements": list(&object(json!({
            "id": text, "text": text, "proof": choice(&["test", "simulated", "manual"]),
        }))),
        "examples": list(&object(json!({ "requirement": text, "call": text, "result": text }))),
        "edge_cases": texts,
        "assumptions": texts,
        "libraries": texts,
        "steps": texts,
        "files": list(&object(json!({
            "path": text, "purpose": text, "interface": text, "uses": texts, "requirements": texts,
        }))),
        "smoke": object(json!({
            "kind": choice(&["library", "command", "terminal", "server"]), "args": texts, "stdin": text, "path": text,
        })),
    });
    if refining {
        fields["superseded"] = texts;
    }
    object(fields)
}

impl Analysis {
    /// The error is addressed to the model.
    pub fn from_reply(reply: &Value, refining: bool) -> Result<Self, String> {
        let reply = &without_stand_in(reply);
        // In a project that has files already, a guess at the root could miss the file that is meant.
        let root = if refining { String::new() } else { imagined_root(items(&reply["files"])) };
        let requirement = |item: &Value| {
            let wording = if item.is_object() {
                text(item.get("text").unwrap_or(&item["description"]))
            } else {
                text(item)
            };
            let proof = text(&item["proof"]).to_lowercase();
            let proof = if matches!(&*proof, "simulated" | "manual") { &proof } else { "test" };
            // A manual requirement is asked for as "what must hold. To try: steps".
            let (wording, steps) =
                wording.split_once("To try:").map_or((&*wording, None), |(a, b)| (a, Some(b.trim())));
            json!({ "id": text(&item["id"]), "text": wording.trim(), "proof": proof, "steps": item["steps"].as_str().or(steps) })
        };
        let example = |item: &Value| json!({ "requirement": text(&item["requirement"]), "call": text(&item["call"]), "result": text(&item["result"]) });
        let path = |value: &Value| {
            let written = text(value);
            crate::edits::resolve(written.strip_prefix(&root).unwrap_or(&written), [])
        };
        let file = |item: &Value| -> Result<Value, String> {
            Ok(json!({
                "path": path(&item["path"]).map_err(|problem| format!("In `files`: {problem}"))?,
                "purpose": text(&item["purpose"]),
                "interface": text(&item["interface"]),
                "uses": items(&item["uses"]).iter().filter_map(|used| path(used).ok()).collect::<Vec<_>>(),
                "requirements": texts(&item["requirements"]),
            }))
        };
        // A new project with no file gets its pack's main one, which is all that a lone nameless file can be.
        let files = match items(&reply["files"]) {
            [only] if !refining && text(&only["path"]).is_empty() => &[],
            files => files,
        };
        let smoke = &reply["smoke"];
        let kind = text(&smoke["kind"]).to_lowercase();
        let mut plain = json!({
            "requirements": items(&reply["requirements"]).iter().map(requirement).collect::<Vec<_>>(),
            "examples": items(&reply["examples"]).iter().map(example).collect::<Vec<_>>(),
            "files": files.iter().map(file).collect::<Result<Vec<_>, _>>()?,
            "smoke": {
                "kind": if matches!(&*kind, "command" | "terminal" | "server") { &kind } else { "library" },
                "args": texts(&smoke["args"]),
                "stdin": smoke["stdin"].as_str().unwrap_or_default(),
                "path": format!("/{}", text(&smoke["path"]).trim_start_matches('/')),
            },
        });
        for field in ["name", "objective", "language", "inputs", "outputs"] {
            plain[field] = text(&reply[field]).into();
        }
        for field in ["libraries", "edge_cases", "assumptions", "steps", "superseded"] {
            plain[field] = texts(&reply[field]).into();
        }
        let mut analysis: Self =
            serde_json::from_value(plain).map_err(|cause| format!("The plan is not valid: {cause}."))?;
        analysis.files.iter_mut().for_each(PlannedFile::mend_interface);
        Ok(analysis)
    }
}

/// The folder, such as `/home/user/`, that a model takes the project to be in, if it gives only absolute paths.
fn imagined_root(files: &[Value]) -> String {
    let paths: Vec<String> = files.iter().map(|file| text(&file["path"])).collect();
    let Some(first) = paths.first().filter(|path| path.starts_with('/')) else { return String::new() };
    let above_sources = first.find("/src/").map_or(first.as_str(), |at| &first[..=at]);
    let mut folders = above_sources.rmatch_indices('/').map(|(at, _)| &first[..=at]);
    folders.find(|folder| paths.iter().all(|path| path.starts_with(folder))).unwrap_or_default().into()
}

/// A small model copies the stand-in into its paths and code. One word takes its place, since that is spelled
/// alike in every language's style.
fn without_stand_in(reply: &Value) -> Value {
    let capital = |word: &str| word[..1].to_ascii_uppercase() + &word[1..];
    let json = reply.to_string();
    if !reply.is_object() || !json.to_lowercase().contains(STAND_IN) {
        return reply.clone();
    }
    let name = text(&reply["name"]).to_lowercase();
    let mut words = name.split(|c: char| !c.is_ascii_alphabetic());
    let word = words.find(|word| word.len() > 2 && *word != STAND_IN).unwrap_or("project");
    let json = json.replace(STAND_IN, word).replace(&capital(STAND_IN), &capital(word));
    let mut reply = serde_json::from_str(&json).unwrap_or_else(|_| reply.clone());
    reply["name"] = word.into();
    reply
}

fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.trim().to_owned(),
        Value::Null | Value::Array(_) => texts(value).join("\n"),
        other => other.to_string(),
    }
}

fn texts(value: &Value) -> Vec<String> {
    items(value).iter().map(text).filter(|text| !text.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn planned(paths: &[&str], refining: bool) -> Result<Vec<String>, String> {
        let files: Vec<_> = paths.iter().map(|path| json!({ "path": path })).collect();
        let analysis = Analysis::from_reply(&json!({ "files": files }), refining)?;
        Ok(analysis.files.iter().map(|file| file.path.to_string()).collect())
    }

    #[test]
    fn a_new_project_is_moved_out_of_the_folder_that_a_model_imagines() {
        assert_eq!(planned(&["/home/user/sums.py"], false).unwrap(), ["sums.py"]);
        assert_eq!(planned(&["/work/sums/src/lib.rs"], false).unwrap(), ["src/lib.rs"]);
        assert_eq!(
            planned(&["/app/store/db.go", "/app/main.go"], false).unwrap(),
            ["store/db.go", "main.go"]
        );
    }

    #[test]
    fn only_the_lone_file_of_a_new_project_may_lack_its_path() {
        assert!(planned(&[""], false).unwrap().is_empty());
        for refused in [planned(&[""], true), planned(&["sums.py", ""], false)] {
            assert!(refused.unwrap_err().starts_with("In `files`: The path \"\" is empty."));
        }
    }

    #[test]
    fn other_paths_outside_the_project_are_refused() {
        assert!(planned(&["/home/user/sums.py"], true).unwrap_err().contains("is absolute"));
        assert!(planned(&["/etc/profile", "sums.py"], false).unwrap_err().contains("is absolute"));
        assert!(planned(&["/app/a.py", "/app/../b.py"], false).unwrap_err().contains("leaves the project"));
    }
}
