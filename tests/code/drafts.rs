//! Independent drafts as a second witness: against a test, against the code, and when they are of no use.

use serde_json::{Value, json};
use tenon_tests::parity::{self, ACCEPTING, ASSUMPTION, PROMPT, REFUSING, TESTS, fenced};
use tenon_tests::{Answer, Home, Ran, Received, ScriptedModel};

use crate::grades::{asked, assert_has, with};

pub const MISREAD_TESTS: &str = r#"import pytest

from parity import is_even


def test_r1_parity():
    assert [is_even(4), is_even(7), is_even(0), is_even(1)] == [True, False, True, False]


def test_r2_negative():
    with pytest.raises(ValueError):
        is_even(-2)
"#;

const RESTRICTION: &str = "A negative number raises ValueError.";

pub fn misread_plan() -> Answer {
    let mut plan = parity::analysis();
    plan["requirements"].as_array_mut().unwrap().push(json!({ "id": "R2", "text": RESTRICTION }));
    Answer::json(plan)
}

/// A model whose drafts are `drafts`, round and round.
pub fn reading<const N: usize>(drafts: [&str; N], others: fn(&Received) -> Answer) -> ScriptedModel {
    let mut drafts = drafts.map(fenced).into_iter().cycle();
    ScriptedModel::start(
        move |request| if request.role == "drafter" { drafts.next().unwrap() } else { others(request) },
    )
}

pub fn build(home: &Home, model: &ScriptedModel, options: &[&str]) -> Ran {
    with(home, model, &[&["new", PROMPT, "-o", "out"], options].concat())
}

fn agreement(project: &Value) -> Option<&str> {
    let evidence = project["assessment"]["evidence"].as_array().unwrap();
    evidence.iter().find(|it| it["kind"] == "agreement").and_then(|it| it["detail"].as_str())
}

fn skipped(project: &Value) -> String {
    project["assessment"]["skipped"].to_string()
}

#[test]
fn drafts_see_the_request_alone_and_stop_once_they_agree() {
    let (home, model) = (Home::new(), ScriptedModel::start(parity::reply));
    let project = build(&home, &model, &[]).exits(0).json();
    assert_eq!(model.roles(), ["analyzer", "tester", "writer", "drafter", "drafter", "reviewer"]);
    assert_has(agreement(&project).unwrap(), "compared with 2 independent drafts on 11 inputs");
    let requests = asked(&model, "drafter");
    assert_eq!(requests[0], requests[1]);
    assert_has(&requests[0], PROMPT);
    assert_has(&requests[0], "def is_even(n: int) -> bool");
    for unseen in [ASSUMPTION, "An even number gives", "Analyzer's remark", "test_r1", "% 2"] {
        assert!(!requests[0].contains(unseen), "{unseen}");
    }
}

#[test]
fn effort_decides_how_many_drafts_are_made_and_the_report_says_what_was_skipped() {
    let home = Home::new();
    for (options, status, after_writer, reason) in [
        (&["--effort", "high"][..], 0, &["drafter", "drafter", "drafter", "drafter", "reviewer"][..], None),
        (&["--effort", "low"], 0, &[], Some("the effort was low")),
        (&["--quick"], 1, &[], Some("this was a quick run")),
    ] {
        let (model, folder) =
            (ScriptedModel::start(parity::reply), options.last().unwrap().trim_matches('-'));
        with(&home, &model, &[&["new", PROMPT, "-o", folder], options].concat()).exits(status);
        assert_eq!(model.roles()[3..], *after_writer);
        let report = home.read(&format!("{folder}/.tenon/report.md"));
        for what in ["No drafts were made", "The code was not reviewed"] {
            let line = format!("**skipped**: {what}, because {}", reason.unwrap_or_default());
            assert_eq!(report.contains(&line), reason.is_some(), "{report}");
        }
    }
}

#[test]
fn a_second_model_writes_the_drafts_and_is_not_sent_to_the_address_of_the_first() {
    let (home, first, second) =
        (Home::new(), ScriptedModel::start(parity::reply), ScriptedModel::start(parity::reply));
    build(&home, &first, &["--draft-model", "nowhere/model"]).exits(2).says("nowhere");
    assert!(first.roles().is_empty());
    home.tenon(&["config", "set", "connections.second.url", &second.url]).exits(0);
    build(&home, &first, &["--draft-model", "second/scripted"]).exits(0);
    assert_eq!(first.roles(), ["analyzer", "tester", "writer", "reviewer"]);
    assert_eq!(second.roles(), ["drafter"; 2]);
}

#[test]
fn a_misreading_that_tests_and_code_share_is_caught_and_put_right() {
    let model = reading([ACCEPTING], |request| match request.role.as_str() {
        "analyzer" => misread_plan(),
        "tester" => fenced(MISREAD_TESTS),
        "writer" => fenced(REFUSING),
        "judge" => Answer::text(
            "WRONG: nothing rules out -2.\n```\ndef test_r2_negative():\n    assert is_even(-2) is True\n```",
        ),
        "debugger" => fenced(ACCEPTING),
        _ => parity::reply(request),
    });
    let home = Home::new();
    let alone = with(&home, &model, &["new", PROMPT, "--effort", "low"]).exits(0).json();
    assert_eq!(alone["assumptions"], json!([ASSUMPTION, RESTRICTION]));

    let project = build(&home, &model, &[]).exits(0).json();
    assert_eq!(
        (home.read("out/parity.py").as_str(), &project["assumptions"]),
        (ACCEPTING, &json!([ASSUMPTION]))
    );
    let judge = &asked(&model, "judge")[0];
    assert_has(judge, "3 independent implementations of the request all fail this test");
    assert_has(judge, "is_even(-2) gives True");
    assert!(!judge.contains(RESTRICTION), "{judge}");
    assert_has(&asked(&model, "debugger")[0], "is_even(-2) should give True, and gives an error");
    assert_has(
        project["assessment"]["requirements"][1]["text"].as_str().unwrap(),
        "Corrected: is_even(-2) gives True.",
    );
}

#[test]
fn the_users_plan_and_edits_outrank_the_drafts() {
    let model = ScriptedModel::start(|request| match request.role.as_str() {
        "analyzer" => misread_plan(),
        "tester" => fenced(MISREAD_TESTS),
        "writer" => fenced(REFUSING),
        "drafter" if request.text().contains(RESTRICTION) => fenced(REFUSING),
        _ => parity::reply(request),
    });
    let home = Home::new();
    home.write("plan.json", with(&home, &model, &["plan", PROMPT]).exits(0).stdout);
    let project = with(&home, &model, &["new", "--plan", "plan.json"]).exits(0).json();
    assert_has(agreement(&project).unwrap(), "2 independent drafts");

    home.write("mine.py", REFUSING.replace("n < 0", "n < 0 or n == 3"));
    home.tenon(&["edit", "parity", "parity.py", "--from", "mine.py"]).exits(0);
    let resumed = home.tenon(&["resume", "parity", "-o", "out", "--json"]).json();
    assert_has(&skipped(&resumed), "your own edits outrank them");
    assert_has(&home.read("out/parity.py"), "n == 3");
}

#[test]
fn drafts_from_before_the_users_guidance_are_made_again() {
    let (home, model) = (Home::new(), ScriptedModel::start(parity::reply));
    build(&home, &model, &["--max-calls", "5"]).exits(1);
    home.tenon(&["resume", "parity", "--guidance", "Zero is even."]).exits(0);
    let knew = Vec::from_iter(asked(&model, "drafter").iter().map(|text| text.contains("Zero is even.")));
    assert_eq!(knew, [false, false, true, true]);
}

#[test]
fn a_wrong_test_goes_to_the_judge_before_right_code_is_bent_to_it() {
    let model = reading([ACCEPTING], |request| match request.role.as_str() {
        "tester" => fenced(&format!(
            "import pytest\n\n{TESTS}\n\n@pytest.mark.parametrize('n, even', [(10, True), (12, False)])\n\
             def test_r1_table(n, even):\n    assert is_even(n) is even\n"
        )),
        "judge" => Answer::text(
            "WRONG: 12 is even.\n```\n@pytest.mark.parametrize('n, even', [(10, True), (12, True)])\n\
             def test_r1_table(n, even):\n    assert is_even(n) is even\n```",
        ),
        _ => parity::reply(request),
    });
    let home = Home::new();
    build(&home, &model, &[]).exits(0);
    assert_eq!(model.roles()[3..], ["drafter", "drafter", "judge", "reviewer"]);
    assert_has(&asked(&model, "judge")[0], "is_even(10) gives True; is_even(12) gives True");
    assert_eq!(home.read("out/parity.py"), ACCEPTING);
}

#[test]
fn a_wrong_test_that_the_judge_cannot_correct_gives_way_to_a_question() {
    for correction in ["", "is False", "== 12"] {
        let test = |claim| format!("def test_r1_dozen():\n    assert is_even(12) {claim}\n");
        let model = ScriptedModel::start(move |request| match request.role.as_str() {
            "tester" => fenced(&format!("{TESTS}\n\n{}", test("is False"))),
            "judge" if correction.is_empty() => Answer::text("WRONG: it is not so."),
            "judge" => Answer::text(format!("WRONG: it is not so.\n```\n{}```", test(correction))),
            _ => parity::reply(request),
        });
        let home = Home::new();
        let project = build(&home, &model, &[]).exits(1).json();
        assert_eq!(project["questions"][0]["text"], "What should `is_even(12)` give: `True`, or `False`?");
        assert_eq!([home.read("out/parity.py"), home.read("out/tests/test_parity.py")], [ACCEPTING, TESTS]);
        assert_has(
            &project["assessment"]["amendments"].to_string(),
            "Removed test_r1_dozen, which 2 drafts fail",
        );
        assert_eq!((&project["verdict"], asked(&model, "debugger").len()), (&json!("unproven"), 0));
    }
}

#[test]
fn the_calls_of_a_test_that_is_added_later_are_compared_too() {
    let long_way = "    if n > 1000:\n        return str(n)[-1] in \"02468\" and n + 1 > n - 1\n    return";
    let mut tests = [
        fenced(TESTS),
        fenced("from parity import is_even\n\n\ndef test_r1_large():\n    assert is_even(1234) is False\n"),
    ]
    .into_iter();
    let model = ScriptedModel::start(move |request| match request.role.as_str() {
        "tester" => tests.next().unwrap(),
        "writer" => fenced(&ACCEPTING.replace("    return", long_way)),
        "judge" => Answer::text("WRONG: it is not so."),
        _ => parity::reply(request),
    });
    let project = build(&Home::new(), &model, &[]).exits(1).json();
    assert_has(&asked(&model, "judge")[0], "is_even(1234) gives True");
    assert_eq!(project["questions"][0]["text"], "What should `is_even(1234)` give: `True`, or `False`?");
}

#[test]
fn a_draft_becomes_the_code_where_the_debugger_cannot_follow_it() {
    // One fault fails a test. The other shows only beside the drafts.
    let failing: fn(&Received) -> Answer = |request| match request.role.as_str() {
        "writer" | "debugger" => fenced(&ACCEPTING.replace("return", "return n > 0 and")),
        _ => parity::reply(request),
    };
    let hidden: fn(&Received) -> Answer = |request| match request.role.as_str() {
        "writer" | "debugger" => fenced(&ACCEPTING.replace("return", "return n >= 0 and")),
        _ => parity::reply(request),
    };
    for others in [failing, hidden] {
        let (home, model) = (Home::new(), reading([ACCEPTING], others));
        build(&home, &model, &[]).exits(0).says("takes the place of parity.py");
        assert_eq!((home.read("out/parity.py").as_str(), asked(&model, "writer").len()), (ACCEPTING, 1));
    }
}

#[test]
fn drafts_that_crash_hang_or_fail_an_example_are_reported_and_lower_nothing() {
    let body = |body| format!("def is_even(n: int) -> bool:\n    {body}\n");
    let [crashing, hanging, wrong] =
        ["return n.even", "while n < 0:\n        pass\n    return n % 2 == 0", "return n % 2 == 1"].map(body);
    for (drafts, said) in [
        ([&*crashing, "import nothing_known\n\ndef is_even(n): ...\n", "def is_even(n)\n"], "3 of 3 drafts"),
        ([&*wrong; 3], "3 of 3 drafts of parity.py could not be used. It fails an example of yours."),
        ([&*hanging, &*crashing, ACCEPTING], "1 of 3 drafts"),
    ] {
        let (home, model) = (Home::new(), reading(drafts, parity::reply));
        let project = build(&home, &model, &[]).exits(0).json();
        assert_has(&skipped(&project), said);
        assert_eq!(agreement(&project).is_some(), drafts.contains(&ACCEPTING));
        assert_eq!((home.read("out/parity.py").as_str(), model.roles().len()), (ACCEPTING, 7));
    }
    let refusing = ScriptedModel::start(|request| match request.role.as_str() {
        "drafter" => Answer::Status(400, "No such model.".into()),
        _ => parity::reply(request),
    });
    assert_has(&skipped(&build(&Home::new(), &refusing, &[]).exits(0).json()), "No such model.");
}

#[test]
fn drafts_that_are_all_wrong_overturn_no_test_that_the_judge_upholds() {
    let (home, model) =
        (Home::new(), reading([&ACCEPTING.replace("return", "return n != 0 and")], parity::reply));
    let project = build(&home, &model, &[]).exits(1).json();
    assert_eq!(project["verdict"], "unproven");
    assert_eq!(project["questions"][0]["text"], "What should `is_even(0)` give: `True`, or `False`?");
    assert_eq!([home.read("out/parity.py"), home.read("out/tests/test_parity.py")], [ACCEPTING, TESTS]);
    assert!(asked(&model, "debugger").is_empty());
}

#[test]
fn a_function_with_side_effects_is_not_compared() {
    for (code, test, reason) in [
        (
            "import random\n\n\ndef tag(n: int) -> int:\n    return _pick(n)\n\n\ndef _pick(n):\n    return random.randint(n, n * 2)\n",
            "assert {tag(1) for _ in range(200)} == {1, 2}",
            "it does more than give a result",
        ),
        (
            "from pathlib import Path\n\n\ndef tag(name: str) -> int:\n    return Path(name).write_text('tag')\n",
            "assert tag(str(tmp_path / 'a')) == 3",
            "it does more than give a result",
        ),
        (
            "SEEN = []\n\n\ndef tag(n: int) -> int:\n    SEEN.append(n)\n    return sum(SEEN)\n",
            "assert [tag(1), tag(2)] == [1, 3]",
            "the same call does not always give the same result",
        ),
    ] {
        let signature = code.lines().find(|line| line.starts_with("def")).unwrap();
        let file = json!({ "path": "tags.py", "interface": format!("{signature} ...") });
        let plan =
            json!({ "name": "tags", "language": "python", "requirements": ["It tags."], "files": [file] });
        let model = ScriptedModel::start(move |request| match request.role.as_str() {
            "analyzer" => Answer::json(plan.clone()),
            "tester" => {
                fenced(&format!("from tags import tag\n\n\ndef test_r1_tag(tmp_path):\n    {test}\n"))
            }
            "writer" => fenced(code),
            _ => parity::reply(request),
        });
        let project = with(&Home::new(), &model, &["new", "Write a Python function tag(x)."]).exits(0).json();
        assert_has(&skipped(&project), &format!("tag was not compared with drafts, because {reason}."));
        assert!(asked(&model, "drafter").is_empty());
    }
}

#[test]
fn javascript_and_typescript_are_compared_too() {
    for (language, ending, signature) in
        [("JavaScript", "js", "(values)"), ("TypeScript", "ts", "(values: number[]): number")]
    {
        let function = move |body| format!("export function mean{signature} {{\n  {body}\n}}\n");
        let mean = "return values.reduce((sum, value) => sum + value) / values.length;";
        let [zero, refusing] = ["return 0", "throw new RangeError('empty')"]
            .map(|empty| function(format!("if (values.length === 0) {empty};\n  {mean}")));
        let file = json!({ "path": format!("src/stats.{ending}"), "interface": function(String::new()) });
        let plan = json!({ "name": "stats", "language": language.to_lowercase(), "requirements": ["It gives the mean."], "files": [file] });
        let tests = "import test from 'node:test';\nimport assert from 'node:assert/strict';\nimport { mean } from '../src/stats.js';\n\n\
                     test('R1 mean', () => {\n  const values = [1, 2, 6];\n  assert.equal(mean(values), 3);\n  assert.equal(mean([]), 0);\n});\n";
        let mut drafts = [zero.clone(), refusing].into_iter().cycle();
        let model = ScriptedModel::start(move |request| match request.role.as_str() {
            "analyzer" => Answer::json(plan.clone()),
            "tester" => fenced(tests),
            "writer" => fenced(&zero),
            "drafter" => fenced(&drafts.next().unwrap()),
            _ => parity::reply(request),
        });
        let project =
            with(&Home::new(), &model, &["new", &format!("Write a {language} function mean(values).")])
                .exits(1)
                .json();
        assert_eq!(project["questions"].as_array().unwrap().len(), 1, "{project}");
        assert_eq!(project["questions"][0]["text"], "What should `mean([])` give: `0`, or an error?");
    }
}

#[test]
fn a_test_may_not_invent_an_error_and_a_result_is_never_left_to_a_person() {
    let mut first = Some(MISREAD_TESTS.replace("r2", "r1"));
    let model = ScriptedModel::start(move |request| match request.role.as_str() {
        "analyzer" => {
            let mut plan = parity::analysis();
            plan["requirements"][0]["proof"] = "manual".into();
            Answer::json(plan)
        }
        "tester" => fenced(&first.take().unwrap_or(TESTS.into())),
        _ => parity::reply(request),
    });
    let project = build(&Home::new(), &model, &[]).exits(0).json();
    assert_has(
        &asked(&model, "tester")[1],
        "test_r1_negative expects an error that neither the request nor the plan gives",
    );
    assert_eq!(
        (&project["manual"], &project["assessment"]["requirements"][0]["status"]),
        (&json!([]), &json!("passed"))
    );
}
