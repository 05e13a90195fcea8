//! Prices, costs and budgets.

use serde_json::json;
use tenon_tests::{Answer, ScriptedModel};

use crate::grades;
use crate::server::Server;
use crate::user::{User, at};

const PRICES: &str = "data/prices.toml";

#[test]
fn a_model_that_never_finishes_is_stopped_by_the_budget_at_the_cost_that_it_reported() {
    // One that only repeated itself would be stopped sooner.
    let mut paths = ["grades.py", "./grades.py"].into_iter().cycle();
    let model = ScriptedModel::start(move |request| match request.role.as_str() {
        "analyzer" | "tester" => grades::rightly(request),
        _ => Answer::call("read", json!({ "path": paths.next() })),
    });
    let user = User::new();
    user.home.write(PRICES, "[\"compatible/scripted\"]\ninput = 150\noutput = 750\n");
    let each = (ScriptedModel::INPUT_TOKENS * 150 + ScriptedModel::OUTPUT_TOKENS * 750) as f64 / 1e6;
    assert_eq!(each, 0.3);

    // Six calls leave too little of the usual 2 USD for a seventh.
    let ran = user.tenon(&[&["new", grades::PROMPT, "-o", "out"][..], &model.args()].concat()).exits(1);
    assert_eq!(model.received().len(), 6);
    let ran = ran.says("The budget of $2.00 is not enough").says("Verdict: stopped");
    assert!(ran.stdout.contains("6 calls, 6,000 tokens in, 1,200 out, $1.80"), "{ran:?}");
    ran.says("tester (compatible/scripted): 1000 tokens in, 200 out, $0.30 (so far $0.60)");
    assert_eq!(user.home.read("out/tests/test_grades.py"), grades::TESTS);

    user.tenon(&["show", "grades"]).says("The writer: 4 calls, 4,000 tokens in, 800 out, $1.20");
    let spend = &user.tenon(&["show", "grades", "--json"]).json()["spend"];
    let by_role = ["analyzer", "tester", "writer"].map(|role| spend["roles"][role]["usd"].as_f64().unwrap());
    assert_eq!((spend["usd"].as_f64().unwrap(), by_role), (1.8, [0.3, 0.3, 1.2]));

    let resumed = user.tenon(&["resume", "grades", "--budget", "0.85", "--json"]).exits(1).json();
    assert_eq!((model.received().len(), resumed["spend"]["usd"].as_f64()), (8, Some(2.4)));
}

#[test]
fn each_limit_also_stops_the_retrying_of_answers_that_are_paid_for() {
    let user = User::new();
    user.home.write(PRICES, "[\"compatible/*\"]\ninput = 100\noutput = 0\n");
    user.set("budget.calls", "2");
    for (options, requests, limit) in [
        (&[][..], 2, "2 calls"),
        (&["--max-calls", "1"], 1, "1 call"),
        (&["--max-calls", "9", "--budget", "0.15"], 1, "$0.15"),
        (&["--max-calls", "9", "--max-tokens", "1200"], 1, "1,200 tokens"),
        (&["--budget", "0"], 0, "$0.00"),
        (&["--max-minutes", "0"], 0, "0 minutes"),
    ] {
        let model = ScriptedModel::start(|_| Answer::text(""));
        let project = user
            .make(&[options, &model.args()].concat())
            .exits(1)
            .says(&format!("budget of {limit} is"))
            .json();
        assert_eq!((model.received().len(), &project["verdict"]), (requests, &json!("stopped")));
        assert_eq!(
            (&project["spend"]["calls"], &project["spend"]["input_tokens"]),
            (&json!(requests), &json!(requests * 1_000))
        );
    }
    for bad in ["--budget=-1", "--budget=NaN", "--budget=two", "--max-minutes=inf"] {
        user.make(&[bad]).exits(2);
    }
}

#[test]
fn an_unknown_price_is_shown_as_unknown_and_a_tiny_one_is_not_shown_as_free() {
    let (user, server) = (User::new(), Server::planning("compatible"));
    let ran = user
        .make(&at(&server))
        .exits(0)
        .says("price of compatible/m is unknown")
        .says("45 out, cost unknown");
    assert!(ran.json()["spend"]["usd"].is_null() && !ran.stderr.contains('$'), "{ran:?}");
    user.tenon(&["show", "poems"]).says("cost unknown");
    user.tenon(&["models", "--base-url", &server.url]).exits(0).says("unknown");

    user.home.write(PRICES, "\u{feff}['compatible/m']\r\ninput = 0.05\r\noutput = 0.2\r\n");
    user.make(&at(&server)).exits(0).says("45 out, $0.000015");
}

#[test]
fn a_faulty_price_list_is_reported_before_anything_is_spent() {
    let (user, server) = (User::new(), Server::planning("compatible"));
    for (text, fault) in [
        ("['compatible/m']\ninput = 1\noutput = 2,5\n", "line 3"),
        ("['compatible/m']\ninput = 1\nouptut = 2\n", "ouptut"),
        ("['compatible/m']\ninput = -1\noutput = 2\n", "negative"),
        ("[m]\ninput = 1\noutput = 2\n", "names no connection"),
    ] {
        user.home.write(PRICES, text);
        user.make(&at(&server)).exits(2).says("prices.toml").says(fault);
    }
    assert!(server.calls().is_empty());
}
