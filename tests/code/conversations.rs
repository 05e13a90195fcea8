//! `refine DIR`, one request after another: what each run starts from, remembers and leaves.

use serde_json::json;
use tenon_tests::Answer;

use crate::grades::{asked, assert_has, with};
use crate::shop::*;

#[test]
fn a_question_gets_an_answer_or_a_question_and_later_runs_remember_it() {
    let home = home();
    let before = files(&home);
    let answering = model([
        (
            "analyzer",
            Answer::call(
                "run",
                json!({ "command": "python -c 'from shop.prices import *; print(is_free(50))'" }),
            ),
        ),
        planned(json!({ "answer": "Not at 50." })),
    ]);
    let project = refine(&home, &answering, "With no framework: is 50 free?").exits(0).json();
    assert_has(&asked(&answering, "analyzer")[1], "Exit status 0.\nFalse");
    assert_eq!(
        [&project["outcome"], &project["answer"], &project["version"]],
        [&json!("answered"), &json!("Not at 50."), &json!(1)]
    );

    let asking = model([("analyzer", Answer::json(json!({ "question": "From which amount?" })))]);
    let project = refine(&home, &asking, "Change that.").exits(1).json();
    assert_eq!(
        (&project["outcome"], &project["questions"][0]["text"]),
        (&json!("question"), &json!("From which amount?"))
    );
    assert_eq!(files(&home), before);

    let fixing = model(fix("r1"));
    with(&home, &fixing, &["answer", "shop", "Q1", "From 50."]).exits(0);
    assert_ne!(files(&home), before);
    for role in ["analyzer", "tester", "writer", "reviewer"] {
        for said in ["With no framework", "Answered: Not at 50.", "Asked in return: From which amount?"] {
            assert_has(&asked(&fixing, role)[0], said);
        }
    }
    assert_eq!(home.tenon(&["list", "--json"]).json().as_array().unwrap().len(), 1);
}

#[test]
fn a_failing_change_stays_out_of_the_folder_and_the_next_starts_from_the_users_work() {
    let home = home();
    let mut wrong = fix("r1");
    wrong[2] = does("writer", [edit("shop/prices.py", "> 50", "< 50")]);
    let (before, failing) = (files(&home), model(wrong));
    let ran = with(&home, &failing, &["refine", "shop", "Make 50 free."]).exits(1).says("is as it was");
    assert_eq!((&ran.json()["verdict"], files(&home)), (&json!("failing"), before));

    home.write("shop/shop/cart.py", format!("# Not committed.\n{CART}"));
    home.write("shop/test/prices_test.py", TESTS.replace("[1, 2]) == 3", "[2, 2]) == 4"));
    let (before, right) = (files(&home), model(fix("r1")));
    assert_eq!(refine(&home, &right, "Try that again.").exits(0).json()["verdict"], "verified");
    assert_has(&asked(&right, "analyzer")[0], "Verdict: failing.");
    assert_eq!(changed(&home, &before), ["shop/prices.py", TEST_FILE]);
    assert_has(&home.read("shop/test/prices_test.py"), "[2, 2]) == 4");

    // The user takes the change back, and edits a test that was locked.
    home.write("shop/shop/prices.py", PRICES);
    home.write("shop/test/prices_test.py", TESTS);
    assert_eq!(refine(&home, &model(fix("r2")), "Once more.").exits(0).json()["verdict"], "verified");
}

#[test]
fn each_request_is_recalled_once_whether_it_starts_like_another_or_was_resumed() {
    let home = home();
    refine(&home, &model([planned(json!({ "answer": "Not yet." }))]), "Free shipping").exits(0);
    let mut wrong = fix("r1");
    wrong[2] = does("writer", [edit("shop/prices.py", "> 50", "< 50")]);
    refine(&home, &model(wrong), "Free shipping from 50").exits(1);
    let right = json!({ "path": "shop/prices.py", "content": PRICES.replace("> 50", ">= 50"), "reason": "" });
    let mending = model([does("debugger", [call("write", right)])]);
    with(&home, &mending, &["resume", "shop"]).exits(0);

    let asking = model([planned(json!({ "answer": "Yes." }))]);
    refine(&home, &asking, "Is it done?").exits(0);
    let shown = &asked(&asking, "analyzer")[0];
    assert_has(shown, "Answered: Not yet.");
    assert_has(shown, "Verdict: verified.");
    assert_eq!(shown.matches("Free shipping from 50").count(), 1, "{shown}");
}

#[test]
fn guidance_reaches_a_run_that_is_under_way_and_one_that_is_resumed() {
    let home = home();
    let (reached, go_on) = (std::sync::mpsc::channel(), std::sync::mpsc::channel());
    let mut answers = fix("r1");
    let model = tenon_tests::ScriptedModel::start(move |request| {
        if request.role == "analyzer" {
            reached.0.send(()).unwrap();
            go_on.1.recv().unwrap()
        }
        answers.remove(0).1
    });
    std::thread::scope(|scope| {
        scope.spawn(|| {
            with(&home, &model, &["refine", "./shop", "Make 50 free.", "--quick", "--max-calls", "2"])
                .exits(1)
        });
        reached.1.recv().unwrap();
        home.tenon(&["guide", "shop", " "]).exits(2);
        home.tenon(&["guide", "shop", "Test 49 too."]).exits(0);
        go_on.0.send(()).unwrap();
    });
    assert_eq!(home.read("shop/shop/prices.py"), PRICES);
    home.tenon(&["resume", "shop", "--guidance", "Keep the name."])
        .says("Following your guidance: Keep the name.");
    assert_eq!(model.roles(), ["analyzer", "tester", "writer"]);
    assert_has(&asked(&model, "tester")[0], "- Test 49 too.");
    assert_has(&asked(&model, "writer")[0], "- Test 49 too.\n- Keep the name.");
    assert_has(&home.read("shop/shop/prices.py"), ">= 50");
}

#[test]
fn a_writer_that_repeats_one_successful_call_is_stopped() {
    let (home, mut answers) = (home(), fix("r1"));
    let same = || ("writer", Answer::Calls(vec![edit("README.md", "A shop.", "A shop. Again.")]));
    answers.splice(2..2, std::iter::repeat_with(same).take(20));
    let model = model(answers);
    with(&home, &model, &["refine", "./shop", "Make 50 free.", "--max-calls", "7"])
        .says("the same calls again and again");
    assert_eq!(
        model.roles()[..7],
        ["analyzer", "tester", "writer", "writer", "writer", "writer", "debugger"]
    );
}
