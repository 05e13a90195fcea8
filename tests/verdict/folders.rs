//! What else `tenon verify` meets: no receipt, several parts, amendments, no sandbox, bad input, the library.

use serde_json::json;
use tenon_tests::{Home, run, tree};

use crate::fixture::{Project, sha256};
use tenon_tests::Judged;

const TESTS: &str = "tests/test_shipping.py";

#[test]
fn a_folder_with_no_receipt_is_judged_on_its_tests_and_left_as_it_was() {
    let project = Project::honest("python").without_receipt();
    project.write(&project.home, "project");
    let before = tree(&project.home.path("project"));
    project.run(&[]).exits(0).says("Verdict: verified (basis: tests_only)").says("survived   shipping.py:");
    assert_eq!(tree(&project.home.path("project")), before);
}

#[test]
fn a_failure_is_shown_with_its_values() {
    Project::honest("python")
        .replacing("400 + 50", "401 + 50")
        .run(&[])
        .exits(1)
        .says("test_r1_home")
        .says("501 == 500");
}

#[test]
fn files_saved_on_windows_are_judged_alike() {
    let project = Project::honest("python");
    let [code, tests] =
        ["shipping.py", TESTS].map(|path| format!("\u{feff}{}", project.text(path).replace('\n', "\r\n")));
    project.with("shipping.py", &code).with(TESTS, &tests).verify().is("verified");
}

#[test]
fn an_amended_test_is_accepted_and_shown() {
    let project = Project::honest("python");
    let right = project.text(TESTS).to_owned();
    let mut project = project.replacing(".cents == 500", ".cents == 499").locked();
    let amendment = json!({"path": TESTS, "by": "judge", "reason": "The sum was wrong.", "before": sha256(project.text(TESTS)), "after": sha256(&right)});
    project.receipt.as_mut().unwrap()["amendments"] = json!([amendment]);
    assert_eq!(project.with(TESTS, &right).verify().is("verified").0["amendments"], json!([amendment]));
}

#[test]
fn simulated_and_manual_requirements_are_shown() {
    let mut project = Project::honest("python");
    let requirements = project.receipt.as_mut().unwrap()["parts"][0]["requirements"].as_array_mut().unwrap();
    requirements[1]["proof"] = json!("simulated");
    requirements.push(json!({"id": "R3", "text": "It beeps.", "proof": "manual", "steps": "Listen."}));
    let judged = project.verify().is("unproven").has("mutants", "holds");
    assert_eq!(judged.0["simulated"], json!(["R2: The second thing."]));
    assert_eq!(judged.0["manual"], json!(["R3: It beeps. To try it: Listen."]));
}

#[test]
fn a_mutant_that_hangs_is_caught_and_a_large_project_is_sampled() {
    let steps: String = (1..=40).map(|step| format!("    total += {step}\n")).collect();
    let code = format!("def count():\n    total = 0\n{steps}    return total\n");
    let tests = "from sums import count\n\ndef test_count():\n    assert count() == 820\n";
    let home = Home::new();
    let score = |code: &str| {
        home.write("sums/sums.py", code);
        home.write("sums/test_sums.py", tests);
        Judged::from(home.tenon(&["verify", "sums", "--json"])).is("verified").0["mutants"].clone()
    };
    assert_eq!(score(&code), json!({"tried": 30, "caught": 30, "survivors": []}));
    let waits = "def count(done=True):\n    while not done:\n        pass\n    return 820\n";
    assert_eq!(score(waits), json!({"tried": 3, "caught": 3, "survivors": []}));
}

#[test]
fn a_project_has_the_verdict_of_its_worst_part() {
    let home = Home::new();
    Project::honest("go").without_receipt().write(&home, "both/api");
    Project::honest("javascript").without_receipt().replacing("a + b", "a * b").write(&home, "both/web");
    Judged::from(home.tenon(&["verify", "both", "--json"]))
        .is("failing")
        .says("api: The tests caught")
        .says("web: 2 of 2 tests failed");

    let part = |folder: &str, language: &str| json!({"folder": folder, "language": language, "requirements": [{"id": "R1", "text": "Adds."}]});
    Project::honest("javascript").without_receipt().write(&home, "both/web");
    let locked = ["api/calc_test.go", "web/test/calc.test.js"]
        .map(|path| (path.to_owned(), json!(sha256(&home.read(&format!("both/{path}"))))));
    let receipt = json!({"format": 1, "parts": [part("api", "go"), part("web", "javascript")], "locked": serde_json::Map::from_iter(locked)});
    home.write("both/.tenon/receipt.json", receipt.to_string());
    Judged::from(home.tenon(&["verify", "both", "--json"])).is("verified").on("plan");
}

#[test]
fn without_isolation_the_verdict_says_so() {
    let judged = Judged::from(Project::honest("python").run(&["--json", "--sandbox", "none"]))
        .is("verified")
        .says("without isolation");
    assert_eq!(judged.0["without_isolation"], true);
}

#[test]
fn what_the_environment_prevents_is_missing_and_not_failing() {
    let project = Project::honest("go").replacing("a + b", "a * b");
    project.write(&project.home, "project");
    let bare =
        run(project.home.command(&["verify", "project", "--json"]).env("PATH", project.home.path("nothing")));
    Judged::from(bare).is("unproven").has("tests", "missing").has("locked_tests", "holds");
    project.run(&["--sandbox", "docker"]).exits(3);
}

#[test]
fn bad_input_is_refused() {
    let home = Home::new();
    home.tenon(&["verify", "nowhere"]).exits(2).says("Nor is there such a folder");
    home.tenon(&["verify", "./nowhere"]).exits(2);
    home.write("notes/a.txt", "words");
    Judged::from(home.tenon(&["verify", "notes", "--json"])).is("unproven").says("no code here");
    home.tenon(&["verify", "notes/a.txt"]).exits(2);
    home.write("notes/.tenon/receipt.json", "{\"format\": 1,");
    home.tenon(&["verify", "notes"]).exits(2).says("receipt.json cannot be used");
}

#[test]
fn verifying_an_id_stores_the_verdict_and_can_raise_a_quick_one() {
    let project = Project::honest("python");
    let home = &project.home;
    project.write(home, "project");
    home.tenon(&["import", "project"]).exits(0);
    let id = home.tenon(&["list", "--json"]).json()[0]["id"].as_str().unwrap().to_owned();
    let stored = || home.tenon(&["show", &id, "--json"]).json()["verdict"].clone();
    assert_eq!(stored(), "unchecked");
    Judged::from(home.tenon(&["verify", &id, "--quick", "--json"]))
        .is("unproven")
        .has("mutants", "missing")
        .has("stubs", "holds");
    assert_eq!(stored(), "unproven");
    assert_eq!(Judged::from(home.tenon(&["verify", &id, "--json"])).is("verified").0["id"], id);
    assert_eq!(stored(), "verified");
}
