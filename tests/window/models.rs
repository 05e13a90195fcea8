//! Getting a model, keeping its key, and a provider that fails.

use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use axum::body::Body;
use axum::routing::{get, post};
use axum::{Json, Router};
use futures_util::{StreamExt as _, stream};
use serde_json::{Value, json};
use tenon_tests::{Answer, Routes, ScriptedModel, tree};

use crate::bill::{self, REQUEST};
use crate::desktop::Desktop;
use crate::driver::{ENTER, PROMPT, Window};

const KEY: &str = "sk-window-0123456789abcdef";

#[test]
fn a_key_is_added_in_place_and_a_providers_error_offers_the_next_step() {
    let mut calls = 0;
    let model = ScriptedModel::start(move |_| {
        calls += 1;
        match calls {
            1 => Answer::Status(401, "Incorrect API key provided".into()),
            2 => Answer::Status(503, "The server is busy".into()),
            _ => Answer::json(bill::analysis()),
        }
    });
    let desktop = Desktop::start().with_keyring();
    let window = Window::open(&desktop);
    window
        .paste(PROMPT, REQUEST)
        .click("Review plan first")
        .sees("Tenon found no local server")
        .audit("no-model");

    window
        .choose("Provider", "OpenAI-compatible")
        .paste("Address", &model.url)
        .keys(ENTER)
        .sees("is running");
    window.paste("API key", "sk-mistyped").click("Save the key").no_longer_sees("Writing code takes a model");
    window.holds(PROMPT, REQUEST).sees("Model compatible/scripted").click("Review plan first");
    window
        .sees_in("[role=alert]", "Incorrect API key provided")
        .sees("Replace the key in Settings")
        .audit("provider-error");

    window.click("Open settings").click("OpenAI-compatible").sees("A key is stored").fill("API key", KEY);
    window
        .click("Save the key")
        .sees("It works, and offers 1 model.")
        .holds("API key", "")
        .audit("settings-models");
    assert_eq!(window.script(&format!("return document.documentElement.outerHTML.includes('{KEY}')")), false);
    window.control("[").click("Resume").holds("Name", "split-bill");
    let keys: Vec<_> =
        model.received().iter().map(|request| request.headers["authorization"].clone()).collect();
    assert_eq!(keys, ["Bearer sk-mistyped", &format!("Bearer {KEY}"), &format!("Bearer {KEY}")]);
    window.click("Cancel the run").sees_in(".step", "The server is busy");

    window.control(",").click("OpenAI-compatible").click("Remove the key").no_longer_sees("A key is stored");
    window.quit(&desktop);
    for (path, bytes) in tree(&desktop.home.path("data")) {
        assert!(!bytes.windows(KEY.len()).any(|part| part == KEY.as_bytes()), "the key is in {path}");
    }
}

/// An Ollama with no model yet, on which the download of `endless` stays at a quarter.
fn empty_ollama() -> Routes {
    let models = Arc::new(Mutex::new(Vec::new()));
    let listed = models.clone();
    let pull = async move |Json(request): Json<Value>| {
        let line = |event: Value| stream::iter([Ok::<_, Infallible>(format!("{event}\n"))]);
        let begun =
            line(json!({ "status": "pulling", "digest": "sha256:1", "total": 800, "completed": 200 }));
        if request["model"] == "endless" {
            return Body::from_stream(begun.chain(stream::pending()));
        }
        models.lock().unwrap().push(json!({ "name": request["model"], "size": 800 }));
        Body::from_stream(begun.chain(line(json!({ "status": "success" }))))
    };
    let shown = json!({ "model_info": { "llama.context_length": 8_192 }, "capabilities": ["completion"] });
    Routes::serve(
        Router::new()
            .route("/api/tags", get(async move || Json(json!({ "models": *listed.lock().unwrap() }))))
            .route("/api/show", post(async move || Json(shown)))
            .route("/api/pull", post(pull)),
    )
}

#[test]
fn an_ollama_with_no_model_gets_one_in_place() {
    let (mut desktop, ollama) = (Desktop::start(), empty_ollama());
    desktop.variables.push(("OLLAMA_HOST", ollama.address.to_string()));
    let window = Window::open(&desktop);
    window.paste(PROMPT, REQUEST).click("Generate").sees("Ollama is running, and has no model yet");
    window.sees("Model to download");
    window.fill("Model to download", "endless").click("Download").sees("200 B of 800 B").audit("download");
    window.click("Cancel").fill("Model to download", "coder").click("Download").sees("coder is ready");
    window.choose("Use by default", "coder");
    window.sees("Model ollama/coder").no_longer_sees("Writing code takes a model").holds(PROMPT, REQUEST);
}

#[test]
fn tool_calls_can_be_insisted_on_for_ollama() {
    let (mut desktop, ollama) = (Desktop::start(), empty_ollama());
    desktop.variables.push(("OLLAMA_HOST", ollama.address.to_string()));
    let window = Window::open(&desktop);
    window.click("Settings").click("Ollama").click("Advanced").choose("Tool calls", "Insist on them");
    window.holds("Tool calls", "true").audit("settings-advanced");
    window.quit(&desktop);
    desktop.tenon(&["config", "get", "connections.ollama.tools"]).exits(0).says("true");
}

#[test]
fn settings_are_judged_by_the_engine_and_shared_with_the_command_line() {
    let desktop = Desktop::start();
    let window = Window::open(&desktop);
    window
        .click("Settings")
        .tab("General")
        .choose("Theme", "Dark")
        .until("document.documentElement.dataset.theme === 'dark'");
    window
        .fill("US dollars", "lots")
        .keys(ENTER)
        .until("document.querySelector('[aria-invalid=true]')")
        .audit("settings-general");
    window.fill("US dollars", "0.75").keys(ENTER).until("!document.querySelector('[aria-invalid=true]')");
    window.tab("This computer").sees("bubblewrap").sees("Python").audit("settings-doctor");
    window.click("New project").sees("Budget $0.75");
    desktop.tenon(&["config"]).exits(0).says("0.75");
    desktop.set("theme", "light");
    window.until("document.documentElement.dataset.theme === 'light'");
}
