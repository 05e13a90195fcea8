//! Amendments to locked tests, by the judge and by the user.

use serde_json::json;
use tenon_tests::{Answer, Home, ScriptedModel};

use crate::grades::*;

fn mistaken() -> String {
    TESTS.replace("grade(49) == \"fail\"", "grade(49) == \"pass\"")
}

#[test]
fn a_wrong_test_is_amended_on_appeal_and_the_receipt_says_so() {
    let reason = "49 is under the mark, see return \"pass\" if score >= 50 else \"fail\"";
    // The judge renames the test, which keeps its name all the same.
    let corrected = "def test_r1_boundary_corrected():\n    assert grade(50) == \"pass\"\n    assert grade(49) == \"fail\"\n";
    let model = model([
        ("tester", code(&mistaken())),
        (
            "debugger",
            Answer::call(
                "appeal",
                json!({ "test": "tests/test_grades.py::test_r1_boundary", "reason": reason }),
            ),
        ),
        ("judge", Answer::text("WRONG: too strict.\n```python\ndef test_r1_boundary():\n    pass\n```")),
        ("judge", Answer::text(format!("WRONG: 49 is below 50.\n```python\nimport os\n\n{corrected}```"))),
    ]);
    let home = Home::new();
    let project = new(&home, &model, &[]).exits(0).json();
    assert_eq!(home.read("out/tests/test_grades.py"), TESTS);
    let amendments = project["assessment"]["amendments"].as_array().unwrap();
    assert_eq!((amendments.len(), &amendments[0]["by"]), (1, &json!("judge")));
    assert_has(&home.read("out/.tenon/receipt.json"), "49 is below 50.");

    let judge = &asked(&model, "judge")[0];
    assert_has(judge, PROMPT);
    assert_has(judge, "grade(49) == \"pass\"");
    assert!(!judge.contains("score >= 50") && !judge.contains("below zero"), "{judge}");
}

#[test]
fn the_users_example_cannot_be_appealed_and_a_right_test_stands() {
    let model = model([
        ("writer", code(&RIGHT.replace(">= 50", ">= 90"))),
        ("debugger", Answer::text("80 is too low.\nAPPEAL: test_r1_example")),
        ("debugger", Answer::text("So is 50.\nAPPEAL: test_r1_boundary")),
    ]);
    let home = Home::new();
    let ran = new(&home, &model, &["--quick"])
        .exits(1)
        .says("stands: it is the user's own example")
        .says("stands: it follows the request.");
    assert_eq!(ran.json()["assessment"]["amendments"], json!([]));
    assert_eq!(asked(&model, "judge").len(), 1);
    assert_eq!(home.read("out/tests/test_grades.py"), TESTS);
}

#[test]
fn the_user_amends_a_test_and_the_project_is_verified() {
    let model =
        ScriptedModel::start(
            |request| if request.role == "tester" { code(&mistaken()) } else { rightly(request) },
        );
    let home = Home::new();
    assert_eq!(new(&home, &model, &["--quick"]).exits(1).json()["verdict"], "failing");

    home.write("fixed.py", TESTS);
    let amend = |path| {
        home.tenon(&["amend", "grades", path, "--from", "fixed.py", "--reason", "49 fails.", "--json"])
    };
    amend("grades.py").exits(2).says("not a locked test");
    assert_eq!(amend("tests/test_grades.py").exits(0).json()["verdict"], "unchecked");
    let verified = home.tenon(&["verify", "grades", "--json"]).exits(0).json();
    assert_eq!(
        (&verified["verdict"], &verified["amendments"][0]["by"]),
        (&json!("verified"), &json!("user"))
    );
}
