//! Refinements of generated, imported and agent projects.

use serde_json::{Value, json};
use tenon_tests::{Answer, Home, Received, ScriptedModel};

use crate::grades::*;
use crate::resume::kill_at_each_step;

const REQUEST: &str = "Add is_top(score), true from 90.";
const ADDITION: &str = "\n\ndef is_top(score: int) -> bool:\n    return score >= 90\n";
const NEW_TESTS: &str = "from grades import is_top\n\n\ndef test_r1_top():\n    assert is_top(90) == True\n    assert is_top(89) == False\n";

fn change() -> Value {
    json!({
        "objective": "Tell top scores.",
        "requirements": [{ "id": "R1", "text": "is_top is true from 90." }],
        "files": [{ "path": "grades.py", "purpose": "Add is_top.", "interface": "def is_top(score: int) -> bool: ...", "requirements": ["R1"] }],
    })
}

fn refining(request: &Received, source: &str) -> Answer {
    match request.role.as_str() {
        "analyzer" => Answer::json(change()),
        "tester" if request.text().contains("is about to change") => code(&TESTS.replace("_r1_", "_r2_")),
        "tester" => code(NEW_TESTS),
        "writer" | "debugger" => file("Added.", "grades.py", &format!("{source}{ADDITION}")),
        _ => rightly(request),
    }
}

/// Imports a project of which one test fails already.
fn import(home: &Home) {
    home.write("theirs/grades.py", RIGHT);
    let tests = TESTS.replace("_r1_", "_").replace("_r2_", "_");
    home.write(
        "theirs/tests/test_old.py",
        format!("{tests}\n\ndef test_letters():\n    assert grade(95) == \"A\"\n"),
    );
    home.tenon(&["import", "theirs"]).exits(0);
}

#[test]
fn a_change_to_an_import_is_verified_although_a_test_failed_before() {
    let (home, model) = (Home::new(), ScriptedModel::start(|request| refining(request, RIGHT)));
    import(&home);
    let project = with(&home, &model, &["refine", "theirs", REQUEST, "-o", "theirs"])
        .exits(0)
        .says("test_letters")
        .json();
    assert_eq!(
        (&project["verdict"], &project["basis"], &project["version"]),
        (&json!("verified"), &json!("change"), &json!(2))
    );
    assert_eq!(model.roles(), ["analyzer", "tester", "writer", "reviewer"]);
    assert!(!asked(&model, "tester")[0].contains("below zero"), "the Tester sees outlines only");
    assert_eq!(home.read("theirs/grades.py"), format!("{RIGHT}{ADDITION}"));
    assert_eq!(home.tenon(&["verify", "theirs", "--json"]).json()["name"], "theirs");
}

#[test]
fn a_change_is_planned_from_the_files_that_it_names_and_a_module_for_another_system_excuses_only_itself() {
    let plan = {
        let mut plan = change();
        plan["files"].as_array_mut().unwrap().push(json!({ "path": "report.py" }));
        plan
    };
    let model = model([
        ("analyzer", Answer::json(plan)),
        ("tester", code(NEW_TESTS)),
        ("writer", file("Added.", "grades.py", &format!("{RIGHT}{ADDITION}"))),
        ("writer", file("Added.", "report.py", "from grades import is_tops\n")),
        ("debugger", file("A typo.", "report.py", "from grades import is_top\n")),
    ]);
    let home = Home::new();
    let padding = "    score += 1  # deep inside\n".repeat(80);
    home.write("theirs/console.py", format!("import msvcrt\n\n\ndef top_score(score):\n{padding}"));
    import(&home);
    let request = format!("{REQUEST} It belongs in grades.py.");
    let project = with(&home, &model, &["refine", "theirs", &request]).exits(1).json();
    assert_has(project["assessment"]["summary"].as_str().unwrap(), "No test runs report.py:1.");

    let analyzer = &asked(&model, "analyzer")[0];
    assert!(analyzer.contains("below zero") && !analyzer.contains("deep inside"), "{analyzer}");
    assert_has(analyzer, "def top_score(score):");
    assert_has(&asked(&model, "debugger")[0], "cannot import name 'is_tops'");
    assert_has(&project["assessment"]["evidence"].to_string(), "The changed files load.");
}

#[test]
fn a_change_that_breaks_a_passing_test_fails() {
    let (home, model) = (Home::new(), ScriptedModel::start(|request| refining(request, &wrong())));
    import(&home);
    assert_eq!(
        with(&home, &model, &["refine", "theirs", REQUEST, "--quick"]).exits(1).json()["verdict"],
        "failing"
    );
    let debugger = &asked(&model, "debugger")[0];
    assert_has(debugger, "FAILED tests/test_old.py::test_boundary");
    assert!(!debugger.contains("FAILED tests/test_old.py::test_letters"), "{debugger}");
}

#[test]
fn a_refinement_killed_at_each_step_resumes() {
    let model = || ScriptedModel::start(|request| refining(request, RIGHT));
    kill_at_each_step(import, model, &["refine", "theirs", REQUEST, "--quick"]);
}

#[test]
fn more_repair_of_a_refinement_keeps_what_earlier_requests_assumed() {
    let assuming = |mut plan: Value, assumption: &str| {
        plan["assumptions"] = json!([assumption]);
        Answer::json(plan)
    };
    let (home, first) = (Home::new(), model([("analyzer", assuming(analysis(), "Scores are whole."))]));
    with(&home, &first, &["new", PROMPT]).exits(0);

    // The new requirement is R3, so it has no test of its own until the run is resumed.
    let (plan, mut is_resumed) = (assuming(change(), "90 is a top score."), false);
    let model = ScriptedModel::start(move |request| {
        is_resumed |= request.text().contains("Test the boundary.");
        match request.role.as_str() {
            "analyzer" => plan.clone(),
            "tester" if is_resumed => code(&NEW_TESTS.replace("_r1_top", "_r3_boundary")),
            _ => refining(request, RIGHT),
        }
    });
    with(&home, &model, &["refine", "grades", REQUEST]).exits(1);
    let project =
        home.tenon(&["resume", "grades", "--guidance", "Test the boundary.", "--json"]).exits(0).json();
    assert_eq!(
        project["assumptions"],
        json!(["Scores are whole.", "A negative score raises ValueError.", "90 is a top score."])
    );
}

#[test]
fn code_without_tests_first_gets_tests_of_what_it_does() {
    let model = ScriptedModel::start(|request| {
        refining(request, if request.role == "writer" { &RIGHT[..0] } else { RIGHT })
    });
    let home = Home::new();
    home.write("bare/grades.py", RIGHT);
    home.tenon(&["import", "bare"]).exits(0);
    with(&home, &model, &["refine", "bare", REQUEST, "-o", "out"]).exits(0);
    // The Writer dropped `grade`, and only those tests could notice.
    assert_eq!(model.roles(), ["analyzer", "tester", "tester", "writer", "debugger", "reviewer"]);
    assert_eq!(home.read("out/grades.py"), format!("{RIGHT}{ADDITION}"));
}

#[test]
fn only_limits_what_may_change() {
    let mut elsewhere = change();
    elsewhere["files"][0]["path"] = "other.py".into();
    let stray = Answer::text(format!("grades.py\n```\n{RIGHT}{ADDITION}```\nother.py\n```\nX = 1\n```"));
    let mut first = vec![("analyzer", Answer::json(elsewhere)), ("writer", stray)];
    let model = ScriptedModel::start(move |request| match first.first() {
        Some((role, _)) if *role == request.role => first.remove(0).1,
        _ => refining(request, RIGHT),
    });
    let home = Home::new();
    import(&home);
    with(&home, &model, &["refine", "theirs", REQUEST, "--only", "grades.*", "--quick", "-o", "out"])
        .exits(1);
    for role in ["analyzer", "writer"] {
        assert_has(&asked(&model, role)[1], "other.py may not change");
    }
    assert!(!home.path("out/other.py").exists());
}

/// Raises the pass mark with a new test, and amends the earlier one to agree.
fn raising_the_mark(new_test: &'static str, earlier_test: &'static str) -> ScriptedModel {
    let plan = json!({
        "requirements": [{ "id": "R1", "text": "The pass mark is 60." }],
        "superseded": ["R1"],
        "files": [{ "path": "grades.py", "purpose": "Raise the mark.", "interface": "def grade(score: int) -> str: ..." }],
    });
    let boundary = |name: &str| {
        format!("def {name}():\n    assert grade(60) == \"pass\"\n    assert grade(59) == \"fail\"\n")
    };
    let raised = RIGHT.replace("50", "60");
    ScriptedModel::start(move |request| match request.role.as_str() {
        "analyzer" => Answer::json(plan.clone()),
        "tester" => code(&format!("from grades import grade\n\n\n{}", boundary(new_test))),
        "writer" | "debugger" => file("Raised.", "grades.py", &raised),
        "judge" => Answer::text(format!("WRONG: the mark is now 60.\n```\n{}```", boundary(earlier_test))),
        _ => rightly(request),
    })
}

#[test]
fn an_amended_test_of_an_import_waits_for_the_user_whose_acceptance_is_remembered() {
    let (home, model) = (Home::new(), raising_the_mark("test_r1_mark", "test_boundary"));
    import(&home);
    let project = with(&home, &model, &["refine", "theirs", "Raise the pass mark to 60."]).exits(1).json();
    assert_eq!(project["verdict"], "unproven", "{}", project["assessment"]["summary"]);
    let id = project["id"].as_str().unwrap();
    assert_has(&project["assessment"]["changed_tests"].to_string(), "test_boundary");
    home.tenon(&["verify", id, "--accept", "test_boundary"]).exits(0);
    assert_eq!(home.tenon(&["verify", id, "--json"]).json()["verdict"], "verified");
}

#[test]
fn earlier_tests_bind_unless_the_request_changes_that_behaviour() {
    let home = Home::new();
    new(&home, &model([]), &["--quick"]).exits(1);
    let model = raising_the_mark("test_r3_mark", "test_r1_boundary");
    let project =
        with(&home, &model, &["refine", "grades", "Raise the pass mark to 60.", "-o", "out"]).exits(0).json();
    assert_eq!(model.roles(), ["analyzer", "tester", "writer", "judge", "reviewer"]);
    let ids: Vec<_> = project["assessment"]["requirements"]
        .as_array()
        .unwrap()
        .iter()
        .map(|r| r["id"].as_str().unwrap())
        .collect();
    assert_eq!((ids, &project["basis"]), (vec!["R2", "R3"], &json!("plan")));
    assert_has(&home.read("out/tests/test_grades.py"), "def test_r2_negative");
}

#[test]
fn refining_an_agent_project_changes_its_spec() {
    let home = Home::new();
    let prompt = "A LangGraph team where one agent researches a topic and another writes a brief";
    let mut spec = home.tenon(&["plan", prompt, "--no-llm"]).exits(0).json();
    let id =
        home.tenon(&["new", prompt, "--no-llm", "--json"]).exits(0).json()["id"].as_str().unwrap().to_owned();
    spec["agents"][1]["goal"] = "Write in limericks.".into();
    let model = ScriptedModel::by_role([("planner", Answer::json(spec))]);
    let project =
        with(&home, &model, &["refine", &id, "Make the writer use limericks", "-o", "out"]).exits(0).json();
    assert_eq!((&project["verdict"], &project["version"]), (&json!("validated"), &json!(2)));
    let files = tenon_tests::tree(&home.path("out"));
    assert!(files.iter().any(|(path, bytes)| path.ends_with(".py")
        && String::from_utf8_lossy(bytes).contains("Write in limericks.")));
}
