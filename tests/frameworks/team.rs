//! One spec that uses everything, the model's script for it, and what that model must have received.
//!
//!     gather -> left -> further -> join -> tools
//!            -> right -----------/      -> aside
//!
//! Frameworks that branch and loop go on from `join`:
//!
//!     triage -> fix (if Bug) ---------> draft -> review -> publish (with approval)
//!            -> plan (if Feature) ---/    ^--------'

use serde_json::{Value, json};
use tenon_core::catalog::Feature;
use tenon_tests::{Answer, Received, ScriptedModel};

use crate::project::fixture;
use crate::services::Services;
use crate::target::Target;

const AWKWARD: &str = "He said \"hi\" & 'bye' in C:\\new\\table \\u00e9 {braces} {{double}} {\"json\": [1]} ${x} %s \
                       \"\"\" ''' {% raw %} # no: 🐝 é\ttab\n  - second line }{ \\";
/// What CrewAI takes for its own placeholders. Only code around it can keep those as they are.
const CREWAI_SLOTS: &str = " {role} {goal} {backstory} {input} {tools} {tool_names}";
pub const TOPIC: &str = "bees \\1 \"and\" wasps";
pub const REQUEST: &str = "Mind the \"hive\" {please} 🍯";

impl Target {
    pub fn branches(self) -> bool {
        self.has(Feature::Repeat)
    }

    fn awkward(self) -> String {
        format!("{AWKWARD}{}", if self.has_code() { CREWAI_SLOTS } else { "" })
    }

    pub fn spec(self) -> Value {
        let text = |start: &str| format!("{start} {{topic}} {}", self.awkward());
        let agent = |id: &str| {
            let [role, goal, backstory] =
                ["Role", "Goal", "Story"].map(|part| text(&format!("{part} of {id}")));
            json!({ "id": id, "role": role, "goal": goal, "backstory": backstory })
        };
        let task = |name: &str, id: &str, agent: &str, depends_on: &[&str]| {
            json!({
                "id": id, "agent_id": agent, "depends_on": depends_on,
                "description": text(&format!("<<{name}>>")), "expected_output": text(&format!("Output of {name}")),
            })
        };
        let mut tools = vec![
            json!({ "id": "Web Search", "template": "web_search", "inputs": { "api_key_env_var": "SEARCH_KEY" } }),
            json!({ "id": "pdf", "template": "pdf_reader" }),
            json!({ "id": "api", "template": "http_client", "inputs": {
                "auth_env_var": "SHOP_TOKEN", "auth_header": "X-Shop", "methods": ["GET", "POST"],
            } }),
            json!({ "id": "sql", "template": "sql_query", "inputs": { "connection_string_env_var": "SHOP_DB" } }),
            json!({ "id": "save", "template": "file_writer", "inputs": { "output_dir": "my notes" } }),
            json!({ "id": "recall", "template": "vector_search", "inputs": { "collection_name": "hive" } }),
            json!({ "id": "open", "template": "file_reader" }),
            json!({ "id": "scrape", "template": "web_scraper" }),
            json!({ "id": "lambda", "template": "calculator" }),
            json!({ "id": "fax", "template": "custom", "inputs": { "description": "Send a \"fax\" \\ {now}." } }),
        ];
        tools.extend(self.has_code().then(|| {
            let command = json!(["python", fixture("mcp_server.py")]);
            json!({ "id": "remote", "template": "mcp_client", "inputs": { "command": command, "allowed_tools": ["shout"] } })
        }));
        let mut agents = ["class", "Fact-Checker", "create"].map(agent);
        agents[1]["llm_override"] = json!("vendor/other-model:7b");
        agents[2]["tools"] = tools.iter().map(|tool| tool["id"].clone()).collect();

        let mut tasks = vec![
            task("join", "Join Up", "Fact-Checker", &["1st-check", "end"]),
            task("gather", "import", "class", &[]),
            task("left", "answers", "class", &["import"]),
            task("right", "end", "class", &["import"]),
            task("further", "1st-check", "Fact-Checker", &["answers"]),
            task("aside", "self", "class", &["Join Up"]),
            task("tools", "run", "create", &["Join Up"]),
        ];
        if self.branches() {
            let mut more = [
                task("triage", "state", "class", &["Join Up"]),
                task("fix", "fix", "class", &[]),
                task("plan", "plan", "class", &[]),
                task("draft", "begin", "class", &["fix", "plan"]),
                task("review", "reviews", "Fact-Checker", &["begin"]),
                task("publish", "publish", "class", &["begin", "reviews"]),
            ];
            more[0]["choices"] = json!(["Bug", "Feature (\"new\")"]);
            more[1]["when"] = json!({ "task": "state", "is": "Bug" });
            more[2]["when"] = json!({ "task": "state", "is": "Feature (\"new\")" });
            more[4]["choices"] = json!(["approved", "not approved"]);
            more[4]["repeat"] = json!({ "from": "begin", "until": "approved", "max": 4 });
            more[5]["approval"] = json!(true);
            tasks.extend(more);
        }
        json!({
            "name": "2nd Best-Team", "description": text("About"), "template_tier": "production",
            "framework": self.framework, "artifact_mode": self.mode,
            "llm": { "provider": "openai", "model": "main-model", "temperature": 0.25 },
            "inputs": [{ "name": "topic", "description": AWKWARD, "default": "ants" }],
            "agents": agents, "tasks": tasks, "tools": tools,
            "runtime": { "serve_api": self.has_code(), "mcp_wrapper": self.has_code(), "healthcheck_path": "/is/up" },
        })
    }

    pub fn answer(self, name: &str) -> String {
        format!("Answer of {name}: {}.", self.awkward())
    }

    /// Words in the user's request make it misbehave: `REFUSE` everything, or `HANG` at `left` and `right`.
    pub fn model(self, services: &Services) -> ScriptedModel {
        let calls = services.calls(self.has_code());
        ScriptedModel::start(move |request| {
            let (name, text, made) = (task_of(request), request.text(), tool_results(request).len());
            match &*name {
                _ if text.contains("REFUSE") => Answer::Status(401, "Wrong key.".into()),
                "left" | "right" if text.contains("HANG") => Answer::Hang,
                "tools" if made < calls.len() => {
                    // First one call by itself, then several in one turn.
                    let turn = &calls[made..if made == 0 { 1 } else { calls.len() }];
                    Answer::Calls(
                        turn.iter().map(|call| (call.tool.into(), call.arguments.clone())).collect(),
                    )
                }
                "triage" => Answer::text(format!("{}\n**bug**", self.answer("triage"))),
                "draft" if text.contains("Too short") => Answer::text(self.answer("second draft")),
                "review" if text.contains("second draft") => Answer::text("Fine.\nApproved."),
                "review" => Answer::text("Too short.\nNot approved"),
                _ => Answer::text(self.answer(&name)),
            }
        })
    }

    /// Checks all that a whole run sent, where `spec` is the project's own.
    pub fn check(self, spec: &Value, received: &[Received], services: &Services) {
        let of = |name: &str| received.iter().filter(|request| task_of(request) == name).collect::<Vec<_>>();
        let mut expected: Vec<(&str, &[&[&str]])> = vec![
            ("gather", &[&[]]),
            ("left", &[&["gather"]]),
            ("right", &[&["gather"]]),
            ("further", &[&["left"]]),
            ("join", &[&["further", "right"]]),
            ("aside", &[&["join"]]),
            ("tools", &[&["join"], &["join"], &["join"]]),
        ];
        if self.branches() {
            expected.extend::<[(&str, &[&[&str]]); 6]>([
                ("triage", &[&["join"]]),
                ("fix", &[&["triage"]]),
                ("plan", &[]),
                ("draft", &[&["fix"], &["draft", "fix"]]),
                ("review", &[&["draft"], &["second draft"]]),
                ("publish", &[&["second draft"]]),
            ]);
        }
        for (name, calls) in &expected {
            let seen: Vec<_> = of(name).into_iter().map(|request| self.answers_in(request)).collect();
            assert_eq!(seen, *calls, "the answers in each call for {name}");
        }
        assert_eq!(received.len(), expected.iter().map(|(_, calls)| calls.len()).sum::<usize>());
        received.iter().for_each(|request| check_texts(spec, request));
        services.check(&tool_results(of("tools")[2]), self.has_code());
        assert!(!self.branches() || of("publish")[0].text().contains("Fine.\nApproved."));
    }

    /// The tasks whose answers a request holds. An answer that was changed on the way fails the test.
    fn answers_in(self, request: &Received) -> Vec<String> {
        let text = request.text();
        let mut names: Vec<String> =
            text.split("Answer of ").skip(1).map(|rest| rest.split(':').next().unwrap().into()).collect();
        names
            .iter()
            .for_each(|name| assert!(text.contains(&self.answer(name)), "{name} is changed in {text}"));
        names.sort();
        names
    }
}

/// The task's and the agent's texts came word for word, for the right model, with that agent's tools only.
fn check_texts(spec: &Value, request: &Received) {
    let (marker, text) = (format!("<<{}>>", task_of(request)), request.text());
    let is_asked = |task: &&Value| task["description"].as_str().unwrap().starts_with(&marker);
    let task = spec["tasks"].as_array().unwrap().iter().find(is_asked).unwrap();
    let agent =
        spec["agents"].as_array().unwrap().iter().find(|agent| agent["id"] == task["agent_id"]).unwrap();
    for part in
        [&task["description"], &task["expected_output"], &agent["role"], &agent["goal"], &agent["backstory"]]
    {
        let part = part.as_str().unwrap().replace("{topic}", TOPIC);
        assert!(text.contains(&part), "no {part:?} in {text:?}");
    }
    assert!(text.contains(REQUEST), "{text}");
    assert_eq!(request.body["model"], agent["llm_override"].as_str().unwrap_or("main-model"));
    assert_eq!(request.body["temperature"], 0.25);
    assert_eq!(request.headers["authorization"], "Bearer the-key");

    let offered = request.body["tools"].as_array().into_iter().flatten();
    let offered: Vec<_> = offered.map(|tool| tool["function"]["name"].as_str().unwrap()).collect();
    let declared = agent["tools"].as_array().unwrap().iter().map(|id| id.as_str().unwrap());
    assert_eq!(offered, declared.map(|id| if id == "remote" { "shout" } else { id }).collect::<Vec<_>>());
}

/// The name between `<<` and `>>` with which the task's description starts.
pub fn task_of(request: &Received) -> String {
    let text = request.text();
    let name = text.split_once("<<").and_then(|(_, rest)| rest.split_once(">>"));
    name.map(|(name, _)| name.into()).unwrap_or_default()
}

pub fn tool_results(request: &Received) -> Vec<String> {
    let messages = request.body["messages"].as_array().unwrap().iter();
    let results = messages.filter(|message| message["role"] == "tool").map(|message| &message["content"]);
    results.map(|content| content.as_str().map_or_else(|| content.to_string(), Into::into)).collect()
}
