//! Ollama and LM Studio: found, asked about their models, and told to download one.

use axum::response::IntoResponse;
use serde_json::{Value, json};

use crate::grades;
use crate::server::{Server, ok, refuse, spec};
use crate::user::User;

/// An Ollama with `small`, which has a context of 4,096 and no tool calls, and `large`, which has more of both.
fn ollama() -> Server {
    Server::start(|request| {
        let shown = |context: u32, can: Value| {
            ok(json!({ "model_info": { "llama.context_length": context }, "capabilities": can }))
        };
        let listed = |name: &str, size: u64| json!({ "name": name, "size": size });
        match (request.uri.path(), request.body["model"].as_str()) {
            ("/api/tags", _) => ok(
                json!({ "models": [listed("small", 1_000), listed("large", 2_000), listed("nomic-embed-text", 3_000)] }),
            ),
            ("/api/show", Some("small")) => shown(4_096, json!(["completion"])),
            ("/api/show", Some("large")) => shown(131_072, json!(["completion", "tools"])),
            ("/api/chat", _) => spec("ollama"),
            _ => refuse(404, json!("model not found")),
        }
    })
}

#[test]
fn ollama_holds_a_reply_to_the_form_of_a_call_only_when_the_user_insists() {
    for insists in [false, true] {
        let server = Server::start(|request| {
            let arguments = json!({ "path": "grades.py", "content": grades::RIGHT });
            let text = match request.header("x-tenon-role") {
                "analyzer" => grades::analysis().to_string(),
                "tester" => format!("```\n{}```", grades::TESTS),
                "writer" => json!({ "name": "write", "arguments": arguments }).to_string(),
                _ => return ok(json!({ "capabilities": ["completion", "tools"] })),
            };
            ok(json!({ "message": { "content": text }, "done": true }))
        });
        let mut user = User::new();
        if insists {
            user.set("connections.ollama.tools", "true");
        }
        let new = ["new", grades::PROMPT, "--quick", "--model", "ollama/m", "-o", "out"];
        user.export("OLLAMA_HOST", &server.url)
            .tenon(&new)
            .exits(1)
            .says("The writer calls write: grades.py");
        assert_eq!(user.home.read("out/grades.py"), grades::RIGHT);

        let chats: Vec<_> = server.seen().into_iter().filter(|seen| seen.uri.path() == "/api/chat").collect();
        let told =
            chats.iter().map(|chat| chat.body["messages"].to_string().contains("Answer with a tool call"));
        assert_eq!(told.collect::<Vec<_>>(), [false, false, insists]);
        assert!(chats[0].body["format"]["properties"]["requirements"].is_object());
        assert_eq!(chats[1].body.get("format"), None);
        let writer = &chats[2].body;
        let form = |tool: &Value| {
            let (name, arguments) = (&tool["function"]["name"], &tool["function"]["parameters"]);
            json!({ "name": { "enum": [name] }, "arguments": arguments })
        };
        let offered: Vec<_> = writer["tools"].as_array().unwrap().iter().map(form).collect();
        let forms = writer["format"]["anyOf"].as_array();
        let held = forms.map(|forms| forms.iter().map(|form| form["properties"].clone()).collect());
        assert_eq!(held, insists.then_some(offered));
    }
}

#[test]
fn a_running_ollama_is_found_and_given_a_context_on_each_request() {
    let (mut user, server) = (User::new(), ollama());
    user.export("OLLAMA_HOST", server.url.trim_start_matches("http://"));
    let context = || server.calls().last().unwrap().body["options"]["num_ctx"].clone();
    let project = user.made(&[]);
    assert_eq!(
        (&project["model"], project["spend"]["usd"].as_f64(), context()),
        (&json!("ollama/large"), Some(0.0), json!(8_192))
    );

    user.set("connections.ollama.context", "32768");
    for (model, expected) in [("ollama/large", 32_768), ("ollama/small", 4_096)] {
        user.made(&["--model", model]);
        assert_eq!(context(), expected);
    }
    let listed = user.tenon(&["models"]).exits(0).says("Model: ollama/large (found").stdout;
    let rows: Vec<Vec<_>> = listed
        .lines()
        .filter(|line| line.starts_with("ollama/"))
        .map(|line| line.split_whitespace().collect())
        .collect();
    assert_eq!(rows, [["ollama/large", "32,768", "yes", "free"], ["ollama/small", "4,096", "no", "free"]]);
    user.make(&["--model", "ollama/absent"]).exits(3).says("tenon models pull absent");
}

#[test]
fn a_running_lm_studio_is_found_with_the_context_that_it_loaded() {
    let loaded = json!({ "key": "m", "loaded_instances": [{ "config": { "context_length": 12_000 } }], "capabilities": { "trained_for_tool_use": false } });
    let server = Server::start(move |request| match request.uri.path() {
        "/v1/models" => ok(json!({ "data": [{ "id": "text-embedding-nomic" }, { "id": "m" }] })),
        "/api/v1/models" => ok(json!({ "models": [loaded] })),
        _ => spec("compatible"),
    });
    let mut user = User::new();
    user.export("TENON_LMSTUDIO_URL", &server.url);
    assert_eq!(user.made(&[])["model"], "lmstudio/m");
    let overview = user.tenon(&["models", "--json"]).json();
    for model in [&overview["model"], &overview["models"][0]] {
        assert_eq!(
            (&model["context_tokens"], &model["has_tools"], model["price"]["output"].as_f64()),
            (&json!(12_000), &json!(false), Some(0.0))
        );
    }
}

#[test]
fn models_and_doctor_say_why_nothing_is_usable() {
    let (mut user, empty) = (User::new(), Server::start(|_| ok(json!({ "models": [] }))));
    for command in ["models", "doctor"] {
        let ran = user.tenon(&[command]).exits(0).says("There is no key for gemini").says("GEMINI_API_KEY");
        ran.says("Nothing answers at").says("ollama serve").says("LM Studio's Developer tab");
    }
    assert!(user.tenon(&["models", "--json"]).json()["model"].is_null());
    user.export("OLLAMA_HOST", &empty.url)
        .tenon(&["models"])
        .says("ollama lists no models")
        .says("tenon models pull");
    assert!(user.vendors.seen().is_empty());
}

#[test]
fn a_server_that_nobody_chose_cannot_prevent_an_agent_project() {
    let server = Server::calling(|_| refuse(400, json!("No model is loaded")));
    let mut user = User::new();
    let project = user.export("TENON_LMSTUDIO_URL", &server.url).make(&[]).exits(0).says("keywords").json();
    assert_eq!((&project["verdict"], server.calls().len()), (&json!("validated"), 1));
    user.make(&["--model", "lmstudio/m"]).exits(3).says("No model is loaded");
}

#[test]
fn a_pull_shows_its_progress_and_succeeds_only_when_ollama_says_so() {
    let server = Server::start(|request| {
        let layer = |status: &str, completed: u32| json!({ "status": status, "digest": "sha256:1", "total": 1_000, "completed": completed });
        let last = match request.body["model"].as_str().unwrap_or_default() {
            "" => return ok(json!({ "models": [] })),
            "absent" => return ok(json!({ "error": "pull model manifest: file does not exist" })),
            "cut" => layer("pulling", 600),
            "full" => json!({ "error": "no space left on device" }),
            _ => json!({ "status": "success" }),
        };
        format!(
            "{}\n{}\n{}\n{last}\n",
            json!({ "status": "pulling manifest" }),
            layer("pulling", 450),
            layer("verifying", 1_000)
        )
        .into_response()
    });
    let mut user = User::new();
    user.export("OLLAMA_HOST", &server.url);
    let pull = |model: &[&str]| user.tenon(&[&["models", "pull"], model].concat());
    let pulled = || server.seen().last().unwrap().body["model"].clone();
    pull(&["ollama/some/model:1b"]).exits(0).says("40%\n100%\n");
    assert_eq!(pulled(), "some/model:1b");
    pull(&["absent"]).exits(3).says("library has no model");
    pull(&["cut"]).exits(3).says("stopped before its end");
    pull(&["full"]).exits(3).says("no space left");

    let overview = user.tenon(&["models", "--json"]).json();
    assert!(
        overview["suggestion"]["memory_bytes"].as_u64().unwrap()
            <= overview["memory_bytes"].as_u64().unwrap()
    );
    pull(&[]).exits(0);
    assert_eq!(pulled(), overview["suggestion"]["model"]);
}
