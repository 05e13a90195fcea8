//! Requests that drafts read in two ways: the question, and what its answer does.

use serde_json::{Value, json};
use tenon_tests::parity::{self, ACCEPTING, ASSUMPTION, REFUSING, fenced};
use tenon_tests::{Home, ScriptedModel};

use crate::drafts::{MISREAD_TESTS, build, misread_plan, reading};
use crate::grades::{asked, assert_has, with};

const QUESTION: &str = "What should `is_even(-2)` give: `True`, or an error?";

fn unanswered(home: &Home, model: &ScriptedModel) -> Value {
    let project = build(home, model, &[]).exits(1).json();
    assert_eq!(
        (&project["verdict"], &project["questions"][0]["text"]),
        (&json!("unproven"), &json!(QUESTION))
    );
    project
}

#[test]
fn an_open_question_keeps_the_verdict_unproven_through_every_check_and_repair() {
    let (home, model) = (Home::new(), parity::ambiguous());
    let project = unanswered(&home, &model);
    let expected =
        json!([{ "id": "Q1", "text": QUESTION, "options": ["True", "an error"], "call": "is_even(-2)" }]);
    assert_eq!((&project["questions"], &project["assumptions"]), (&expected, &json!([ASSUMPTION])));
    assert_eq!(asked(&model, "drafter").len(), 4, "two readings with two drafts each need no fifth");
    assert_has(&home.read("out/.tenon/report.md"), "could give True, or an error");

    for args in [&["verify", "parity"][..], &["verify", "out"], &["resume", "parity"], &["show", "parity"]] {
        let again = home.tenon(&[args, &["--json"]].concat()).json();
        assert_eq!((&again["verdict"], &again["questions"]), (&json!("unproven"), &expected), "{args:?}");
    }
    assert_eq!(asked(&model, "drafter").len(), 4);
    home.tenon(&["show", "parity"]).says(QUESTION).says("assumed    Only whole").says("Q1 ANSWER");

    home.tenon(&["answer", "parity", "Q2", "True"])
        .exits(2)
        .says("no open question \"Q2\"")
        .says("Answer Q1.");
    home.tenon(&["answer", "parity", "Q1", "the usual thing"]).exits(2).says("Answer with True, an error");
    home.tenon(&["answer", "parity", "Q1", ""]).exits(2);
    let waived = home.tenon(&["answer", "parity", "q1", "any", "--json"]).exits(0).json();
    assert_eq!((&waived["verdict"], &waived["questions"]), (&json!("verified"), &json!([])));
    assert_eq!(asked(&model, "drafter").len(), 4, "what does not matter is not asked again");
}

#[test]
fn an_answer_binds_like_an_example_whether_or_not_the_code_had_guessed_it() {
    for (answer, code, repairs) in [("True", ACCEPTING, 0), ("an error", REFUSING, 1)] {
        let (home, model) = (Home::new(), parity::ambiguous());
        unanswered(&home, &model);
        let project = home.tenon(&["answer", "parity", "Q1", answer, "--json"]).exits(0).json();
        assert_eq!((&project["verdict"], &project["questions"]), (&json!("verified"), &json!([])));
        assert_eq!((home.read("out/parity.py").as_str(), asked(&model, "debugger").len()), (code, repairs));
        assert_has(asked(&model, "drafter").last().unwrap(), &format!("is_even(-2) gives {answer}"));

        home.write("out/parity.py", if code == ACCEPTING { REFUSING } else { ACCEPTING });
        home.tenon(&["verify", "out"]).exits(1).says(&format!("is_even(-2) should give {answer}"));
    }
}

#[test]
fn a_question_can_be_answered_after_an_edit() {
    let (home, model) = (Home::new(), parity::ambiguous());
    unanswered(&home, &model);
    home.write("mine.py", ACCEPTING.replace("n % 2 == 0", "not n % 2"));
    home.tenon(&["edit", "parity", "parity.py", "--from", "mine.py"]).exits(0);
    let project = home.tenon(&["answer", "parity", "Q1", "True", "--json"]).exits(0).json();
    assert_eq!((&project["verdict"], &project["questions"]), (&json!("verified"), &json!([])));
}

#[test]
fn an_answer_outranks_a_test_that_the_judge_will_not_give_up() {
    let model = reading([ACCEPTING], |request| match request.role.as_str() {
        "analyzer" => misread_plan(),
        "tester" => fenced(MISREAD_TESTS),
        "writer" => fenced(REFUSING),
        "debugger" => fenced(ACCEPTING),
        _ => parity::reply(request),
    });
    let home = Home::new();
    let project = unanswered(&home, &model);
    assert_eq!(project["questions"][0]["options"], json!(["an error", "True"]));
    assert_eq!(home.read("out/parity.py"), REFUSING, "the test stood, so nothing was bent");

    let project = with(&home, &model, &["answer", "parity", "1", "true"]).exits(0).json();
    assert_eq!(home.read("out/parity.py"), ACCEPTING);
    let removal = &project["assessment"]["amendments"][0];
    assert_eq!(removal["by"], "user");
    assert_has(
        removal["reason"].as_str().unwrap(),
        "Removed test_r2_negative, which contradicts your answer",
    );
    assert_eq!(project["assumptions"], json!([ASSUMPTION]));
    assert_eq!(project["assessment"]["requirements"].as_array().unwrap().len(), 1);
}
