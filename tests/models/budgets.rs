//! A budget holds whatever is known of the model's price, and the limit on time ends what is in flight.

use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use tenon_tests::{Answer, ScriptedModel, repository, run};

use crate::grades;
use crate::server::{Server, refuse, stall};
use crate::user::{KEY, PROMPT, User, at};

const PRICES: &str = "data/prices.toml";

/// A Chat Completions answer that no role can use, so that Tenon asks again.
fn chatter(finish: &str, usage: Value) -> Response {
    let choice = json!({ "delta": { "content": "Let me think." }, "finish_reason": finish });
    format!("data: {}\n\ndata: [DONE]\n\n", json!({ "choices": [choice], "usage": usage })).into_response()
}

fn tokens(input: u64, output: u64) -> Value {
    json!({ "prompt_tokens": input, "completion_tokens": output })
}

#[test]
fn a_sum_that_cannot_be_counted_is_refused_before_anything_is_paid() {
    let (user, model) = (User::new(), grades::model([]));
    user.tenon(&["config", "add", "lab", "--url", &model.url]).exits(0);
    user.home.write(PRICES, "['lab/priced']\ninput = 1\noutput = 1\n");
    let refused = |args: &[&str], label: &str| {
        let ran = user.tenon(args).exits(2).says(&format!("The price of {label} is unknown"));
        ran.says("prices.toml").says(&format!("[\"{label}\"]"));
    };
    refused(&["new", PROMPT, "--model", "lab/novel", "--budget", "3"], "lab/novel");
    refused(&["plan", grades::PROMPT, "--model", "lab/novel", "--budget", "3"], "lab/novel");
    user.set("model", "lab/priced");
    user.set("roles.judge", "lab/wise");
    user.set("budget.usd", "2");
    refused(&["new", grades::PROMPT], "lab/wise");
    assert!(model.received().is_empty());
    assert_eq!(user.tenon(&["list", "--json"]).json(), json!([]));

    // Roles that are never called need no price.
    user.tenon(&["new", PROMPT, "--no-llm", "--model", "lab/novel"]).exits(0);
    user.tenon(&["plan", grades::PROMPT]).exits(0);
    user.tenon(&["config", "unset", "budget.usd"]).exits(0);

    user.tenon(&["new", grades::PROMPT, "--model", "lab/priced", "--budget", "3", "--max-calls", "1"])
        .exits(1);
    refused(&["resume", "grades", "--model", "lab/novel"], "lab/novel");
    assert_eq!(model.received().len(), 2);
    user.home.write(PRICES, "['lab/*']\ninput = 0\noutput = 0\n");
    user.tenon(&["resume", "grades", "--model", "lab/novel"]).exits(1).says("tester (lab/novel)");
}

#[test]
fn a_model_that_is_not_free_has_a_ceiling_in_tokens() {
    let (user, server) = (User::new(), Server::calling(|_| chatter("stop", tokens(1_100_000, 90))));
    let stopped = user.make(&at(&server)).exits(1).says("1,000,000 tokens is used up").says("--max-tokens");
    assert_eq!(server.calls().len(), 1);
    user.tenon(&["resume", stopped.json()["id"].as_str().unwrap()]).exits(0);
    assert_eq!(server.calls().len(), 2);

    // The planner asks twice, and then does without the model.
    for (price, options, calls) in [
        ("0.1", &[][..], 1),
        ("0.1", &["--max-tokens", "2000000"], 2),
        ("0.1", &["--budget", "1"], 2),
        ("0", &[], 2),
        ("0", &["--max-tokens", "900000"], 1),
    ] {
        user.home.write(PRICES, format!("['compatible/m']\ninput = {price}\noutput = {price}\n"));
        let before = server.calls().len();
        user.make(&[options, &at(&server)].concat()).exits(2 - calls);
        assert_eq!(server.calls().len() - before, calls as usize, "{price} {options:?}");
    }
    user.set("budget.tokens", "70000");
    user.make(&at(&server)).exits(1).says("70,000 tokens is used up");
}

#[test]
fn a_model_of_the_public_table_is_priced_also_behind_a_gateway() {
    let (user, server) = (User::new(), Server::calling(|_| chatter("stop", tokens(40_000, 1_000))));
    let options =
        ["--model", "compatible/anthropic/claude-opus-4-5", "--base-url", &server.url, "--budget", "0.2"];
    assert_eq!(user.make(&options).exits(1).json()["spend"]["usd"], 0.225);
}

#[test]
fn the_providers_own_figure_is_what_a_call_cost() {
    let user = User::new();
    user.home.write(PRICES, "['compatible/priced']\ninput = 1\noutput = 1\n");
    let upstream = json!({ "upstream_inference_cost": 2.5 });
    for (model, mut usage, usd) in [
        ("compatible/novel", json!({ "cost": 2.25 }), 2.25),
        ("compatible/priced", json!({ "cost": 2.5, "is_byok": false, "cost_details": upstream }), 2.5),
        ("compatible/priced", json!({ "cost": 0.125, "is_byok": true, "cost_details": upstream }), 2.625),
        ("compatible/priced", json!({ "cost": -1, "prompt_tokens": 3_000_000 }), 3.0),
    ] {
        usage["prompt_tokens"] = usage["prompt_tokens"].as_u64().unwrap_or(10).into();
        let server = Server::calling(move |_| chatter("stop", usage.clone()));
        let ran = user.make(&["--model", model, "--base-url", &server.url]).exits(1).says("$2.00 is used up");
        assert_eq!((server.calls().len(), ran.json()["spend"]["usd"].as_f64()), (1, Some(usd)));
    }
}

#[test]
fn an_answer_is_capped_at_what_is_left_and_asked_for_again_on_resume() {
    // It writes until it is cut off.
    let server = Server::start(|request| match request.body["max_tokens"].as_u64() {
        Some(cap) => chatter("length", tokens(100, cap)),
        None => refuse(404, json!("no listing")),
    });
    let mut user = User::new();
    user.export("TENON_API_KEY", KEY).home.write(PRICES, "['compatible/m']\ninput = 2\noutput = 100\n");
    let stopped =
        user.make(&[&["--budget", "0.1"], &at(&server)[..]].concat()).exits(1).says("--budget").json();
    let resumed = user.tenon(&["resume", stopped["id"].as_str().unwrap(), "--json"]).exits(1).json();
    let [first, second] = [stopped, resumed].map(|project| project["spend"]["usd"].as_f64().unwrap());
    assert!((0.05..=0.1).contains(&first) && (0.05..=0.1).contains(&(second - first)), "{first} {second}");
    let [first, second] = &server.calls()[..] else { panic!("{:?}", server.calls()) };
    assert_eq!(first.body["messages"], second.body["messages"]);
}

#[test]
fn the_limit_on_time_ends_a_call_or_a_wait_and_the_run_can_be_resumed() {
    let wait = || ([("retry-after", "290")], refuse(429, json!("Slow down"))).into_response();
    for hold in [stall, wait] {
        let (user, server) = (User::new(), Server::calling(move |_| hold()));
        let options = [&["--max-minutes", "0.01"], &at(&server)[..]].concat();
        user.tenon(&[&["plan", PROMPT], &options[..]].concat()).exits(1).says("0.01 minutes is used up");
        let stopped = user.make(&options).exits(1).says("--max-minutes").json();
        assert_eq!(
            (&stopped["verdict"], &stopped["error"]["code"]),
            (&json!("stopped"), &json!("out_of_budget"))
        );
        let well = Server::planning("compatible");
        let id = stopped["id"].as_str().unwrap();
        user.tenon(&["resume", id, "--base-url", &well.url, "--max-minutes", "5"]).exits(0);
    }
}

#[test]
fn the_limit_on_time_ends_a_command_in_the_sandbox_and_keeps_the_work() {
    let model = ScriptedModel::start(|request| match request.role.as_str() {
        "writer" => Answer::call("run", json!({ "command": "sleep 600" })),
        _ => grades::rightly(request),
    });
    let user = User::new();
    // Stopped first by its calls, so that the time does not depend on how long the setting up takes.
    grades::new(&user.home, &model, &["--max-calls", "2"]).exits(1);
    let ran = user.tenon(&["resume", "grades", "--max-calls", "9", "--max-minutes", "0.05"]).exits(1);
    ran.says("--max-minutes").says("Verdict: stopped");
    assert!(grades::asked(&model, "writer").len() <= 1);
    user.tenon(&["show", "grades", "tests/test_grades.py"]).exits(0).says("test_r1_boundary");
}

#[test]
fn the_price_table_is_renewed_from_a_copy_or_a_url_and_never_from_a_faulty_one() {
    let entry = |seller: &str, input: f64| json!({ "litellm_provider": seller, "mode": "chat", "input_cost_per_token": input, "output_cost_per_token": 8e-6 });
    let mut source = json!({
        "a": entry("openai", 2.5e-7),
        "b": entry("anthropic", 1e-6),
        "gemini/c": entry("gemini", 2e-6),
        "gemini/unpriced": entry("gemini", 0.0),
        "elsewhere/d": entry("elsewhere", 1e-6),
    });
    source["b"]["input_cost_per_token_above_200k_tokens"] = json!(3e-6);
    source["b"]["supports_vision"] = json!(true);
    source["gemini/c"]["supports_vision"] = json!(false);
    let user = User::new();
    user.home.write("copy.json", source.to_string());
    user.home.write("faulty.json", "{}");
    let server = Server::start(move |_| crate::server::ok(source.clone()));
    for (source, status) in [("copy.json", 0), (server.url.as_str(), 0), ("faulty.json", 1)] {
        let mut renew = user.program(repository().join("scripts/renew-prices"));
        run(renew.args([source, "-o", "table.tsv"]).env("no_proxy", "*")).exits(status);
        let table = user.home.read("table.tsv");
        let rows: Vec<_> = table.lines().filter(|line| !line.starts_with('#')).collect();
        assert_eq!(
            rows,
            ["anthropic/b\t1\t8\t\t\t\t\t1\t200000\t3\t1", "gemini/c\t2\t8\t\t\t\t\t0", "openai/a\t0.25\t8"]
        );
    }
}
