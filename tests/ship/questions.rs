//! A run's questions on a terminal, over HTTP and over MCP.

use serde_json::json;
use tenon_tests::{Home, parity};

use crate::terminal::on_terminal;
use crate::{clients, serve, text};

#[test]
fn a_terminal_is_asked_until_it_gives_a_result_and_enter_leaves_the_question_open() {
    let (home, model) = (Home::new(), parity::ambiguous());
    let new = |folder| format!("tenon new '{}' -o {folder} {}", parity::PROMPT, model.args().join(" "));
    on_terminal(&home, &new("answered"), "as you like it\nan error\n")
        .exits(0)
        .says("Q1: What should `is_even(-2)` give: `True`, or an error?")
        .says("is no result that Q1 can be held to")
        .says("Verdict: verified");
    assert_eq!(home.read("answered/parity.py"), parity::REFUSING);

    on_terminal(&home, &new("open"), "\n").exits(1).says("Verdict: unproven").says("To go on: tenon answer");
    assert_eq!(home.read("open/parity.py"), parity::ACCEPTING);
}

#[test]
fn over_http_a_run_and_its_project_carry_the_question_and_the_answer_starts_the_next_run() {
    let ((server, _home), model) = (serve(&[]), parity::ambiguous());
    let options = json!({ "model": "compatible/scripted", "base_url": model.url });
    let run = server.run(json!({ "prompt": parity::PROMPT, "options": options }));
    let address = format!("/api/projects/{}", text(&run, "project"));
    assert_eq!(run["questions"][0]["options"], json!(["True", "an error"]));
    assert_eq!(server.get(&address).json()["questions"], run["questions"]);

    let answer = |options| {
        let body = json!({ "answers": [{ "question": "Q1", "answer": "True" }], "options": options });
        server.post(&format!("{address}/answers"), body)
    };
    answer(json!({ "sandbox": "none" })).fails(403, "local_only");
    assert_eq!(server.ended(&answer(json!({})).json())["verdict"], "verified");
    answer(json!({})).fails(404, "no_question");
}

#[test]
fn the_mcp_client_answers_a_question() {
    clients::mcp_with("questions", &parity::ambiguous());
}
