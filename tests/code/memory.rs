//! Long work in a small context.

use serde_json::{Value, json};
use tenon_tests::{Answer, Home, Received, ScriptedModel};

use crate::grades::{self, asked, assert_has, with};
use crate::shop::*;

fn messages(request: &Received) -> &[Value] {
    request.body["messages"].as_array().unwrap()
}

#[test]
fn five_thousand_files_are_worked_on_in_32_000_tokens_with_a_steady_prefix() {
    const READS: usize = 24;
    let home = home();
    home.tenon(&["config", "set", "connections.compatible.context", "32000"]).exits(0);
    for number in 0..5000 {
        let text = format!(
            "def work_{number}(amount):\n    return amount\n{}",
            "# A remark.\n".repeat(if number < READS { 400 } else { 0 })
        );
        home.write(&format!("shop/area{}/module{number}.py", number % 50), text);
    }
    let looks = [("list", json!({})), ("search", json!({ "pattern": "amount" }))];
    let reads =
        (0..READS).map(|number| ("read", json!({ "path": format!("area{number}/module{number}.py") })));
    let calls = looks.into_iter().chain(reads).map(|(name, input)| ("analyzer", Answer::call(name, input)));
    let model = model(calls.chain(fix("r1")));
    with(
        &home,
        &model,
        &[
            "refine",
            "./shop",
            "is_free should be true of 50.",
            "--max-calls",
            &(READS + 5).to_string(),
            "--quick",
        ],
    );
    assert_has(&home.read("shop/shop/prices.py"), ">= 50");

    let (requests, texts) = (model.received(), asked(&model, "analyzer"));
    assert_has(&texts[0], "]\nshop/prices.py: is_free, total\n");
    assert_has(&texts[1], "area7/ (100 files)");
    assert_has(&texts[2], "Too many lines match.");
    assert_has(&texts[READS], "folded away");
    for request in &requests {
        let answer = request.body["max_tokens"].as_u64().unwrap() as usize;
        assert!(
            (request.text().len() + request.body["tools"].to_string().len()) * 3 / 10 + answer <= 32_000,
            "{}",
            request.role
        );
    }
    let steady =
        requests[..READS].windows(2).filter(|pair| messages(&pair[1]).starts_with(messages(&pair[0])));
    assert!(steady.count() >= READS * 2 / 3);
    assert!(requests[..READS].iter().all(|request| messages(request)[..2] == messages(&requests[0])[..2]));
}

#[test]
fn a_long_file_is_shown_by_its_nearest_passages_although_it_would_fit() {
    let home = home();
    home.tenon(&["config", "set", "connections.compatible.context", "200000"]).exits(0);
    let filler = format!("# {}\n", "A remark that goes on. ".repeat(4)).repeat(500);
    home.write("shop/shop/prices.py", format!("{filler}\n\n{PRICES}\n\n{filler}"));
    let model = model(fix("r1"));
    refine(&home, &model, "is_free should be true of an amount of 50.").exits(0);
    let long = model.received().into_iter().filter(|request| request.text().len() > filler.len() / 2);
    assert_eq!(Vec::from_iter(long.map(|request| request.role)), [""; 0]);
    assert_has(&asked(&model, "writer")[0], "    return amount > 50\n");
}

#[test]
fn a_document_too_long_to_show_is_read_in_pieces_and_none_of_it_is_unread() {
    let home = Home::new();
    home.tenon(&["config", "set", "connections.compatible.context", "32000"]).exits(0);
    home.write(
        "rules.txt",
        String::from_iter((0..3000).map(|day| format!("On day {day} nothing was decided.\n"))),
    );
    let mut is_hasty = true;
    let model = ScriptedModel::start(move |request| {
        let last = messages(request).last().unwrap()["content"].as_str().unwrap_or_default();
        let next =
            last.rsplit_once("read from ").and_then(|(_, rest)| rest.split(' ').next()?.parse::<u32>().ok());
        match next.or(last.contains("You have not read").then_some(1)) {
            Some(from) => Answer::call("read", json!({ "path": "attached/rules.txt", "from": from })),
            None if std::mem::take(&mut is_hasty) => Answer::call("finish", grades::analysis()),
            None => grades::rightly(request),
        }
    });
    let project = grades::new(&home, &model, &["--attach", "rules.txt"]).exits(0).json();
    assert_eq!((&project["verdict"], &project["unmet"]), (&json!("verified"), &json!([])));
    assert_has(asked(&model, "analyzer").last().unwrap(), "On day 2999 ");
}
