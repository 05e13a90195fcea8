//! Files with conflicts have no verdict, however they leave the library and whoever asks.

use serde_json::{Value, json};
use tenon_tests::{Home, Ran, ScriptedModel, Server};

use crate::fixture::*;

/// The agent project `briefs`, whose file GOAL.md is its agent's goal.
fn briefs() -> Home {
    let home = Home::new();
    home.write("data/templates/shared/project/always/GOAL.md.j2", "{{ agents[0].goal }}\n");
    home.generate("briefs");
    home
}

fn in_french() -> Value {
    let mut refined = spec("briefs");
    refined["agents"][0]["goal"] = json!("Write in French");
    refined
}

fn refine(home: &Home, model: &ScriptedModel, more: &[&str]) -> Ran {
    home.attempt(&[&["refine", "briefs", "Make it write in French"], more, &model.args()].concat())
}

#[track_caller]
fn has_no_verdict(reply: &Value, conflict: &str) {
    assert_eq!((&reply["verdict"], each(&reply["conflicts"], "path")), (&json!("unchecked"), vec![conflict]));
    assert!(reply["basis"].is_null() && reply["assessment"]["verdict"] != "validated", "{reply}");
}

#[test]
fn a_conflict_in_a_folder_is_reported_by_every_face_until_it_is_resolved() {
    let home = briefs();
    home.ask(&["export", "briefs", "-o", "out"]);
    home.write("out/GOAL.md", "Write in Welsh\n");
    let (model, _) = interrupted_model(&home, &[], in_french());
    has_no_verdict(
        &refine(&home, &model, &["-o", "out"]).exits(1).says("conflict in GOAL.md").json(),
        "GOAL.md",
    );
    let project = home.ask(&["show", "briefs"]);
    assert_eq!(project["verdict"], "validated", "the library's own files have no conflict");

    for command in [&["export", "briefs", "--git"][..], &["rerender", "briefs"]] {
        has_no_verdict(&home.attempt(&[command, &["-o", "out"]].concat()).exits(1).json(), "GOAL.md");
    }
    assert!(!home.path("out/.git").exists());
    let request = json!({ "id": "briefs", "folder": project["folders"][0]["id"] });
    has_no_verdict(
        &Server::start(home.command(&[]), &[]).post("/api/export_project", request).json(),
        "GOAL.md",
    );
    let result = call_tool(&home, "export", json!({ "id": "briefs", "output": "out" }));
    assert_eq!(result["isError"], true);
    has_no_verdict(&result["structuredContent"]["exported"][0], "GOAL.md");

    home.write("out/GOAL.md", "Write in both\n");
    assert_eq!(home.ask(&["export", "briefs", "-o", "out"])["verdict"], "unchecked");
    home.write("out/GOAL.md", "Write in French\n");
    assert_eq!(home.ask(&["export", "briefs", "-o", "out"])["verdict"], "validated");
}

#[test]
fn a_conflict_in_the_library_goes_with_every_export_of_that_version() {
    let home = Home::new();
    home.import("app", &folder(&[("a", "base\n")]));
    home.edit("app", "a", "theirs\n");
    home.write("app/a", "mine\n");
    for command in [
        &["pull", "app"][..],
        &["pull", "app"],
        &["export", "app", "-o", "new"],
        &["export", "app", "--zip", "a.zip"],
    ] {
        has_no_verdict(&home.attempt(command).exits(1).json(), "a");
    }
    home.tenon(&["export", "app", "--patch"]).exits(1).says("conflict in a");
    home.edit("app", "a", "both\n");
    home.ask(&["export", "app", "-o", "new"]);

    // Markers that a project came with are its own text.
    home.import("manual", &folder(&[("a", "<<<<<<< yours\n=======\n>>>>>>> tenon\n")]));
    home.ask(&["export", "manual", "-o", "manual"]);
}

#[test]
fn the_report_in_a_folder_with_conflicts_gives_way_to_a_notice_that_is_never_pulled() {
    let home = Home::new();
    let reports =
        [(".tenon/report.md", "# app: verified\n"), (".tenon/execution_result.json", "\"verified\"")];
    home.import("app", &folder(&[reports[0], reports[1], ("a", "base\n")]));
    home.edit("app", "a", "theirs\n");
    home.write("app/a", "mine\n");
    let in_folder = || reports.map(|(path, _)| home.read(&format!("app/{path}")));
    for command in [&["export", "app", "-o", "app"][..], &["pull", "app"], &["export", "app", "-o", "app"]] {
        has_no_verdict(&home.attempt(command).exits(1).json(), "a");
        assert!(!in_folder().concat().contains("verified"));
    }
    home.edit("app", "a", "both\n");
    home.ask(&["export", "app", "-o", "app"]);
    assert!(!in_folder().concat().contains("conflict"));
    assert_eq!(home.tenon(&["diff", "app", "1"]).exits(0).stdout.matches(".tenon/").count(), 0);
}

#[test]
fn edits_saved_during_a_refinement_all_survive_beside_a_clash() {
    let home = briefs();
    home.write("mine", "Write in Welsh\n");
    let edits: [&[&str]; 3] = [
        &["edit", "briefs", "NOTES.md", "--from", "mine"],
        &["edit", "briefs", "GOAL.md", "--from", "mine"],
        &["edit", "briefs", ".gitignore", "--remove"],
    ];
    let (model, saved) = interrupted_model(&home, &edits, in_french());
    has_no_verdict(&refine(&home, &model, &[]).exits(1).json(), "GOAL.md");
    assert_eq!(saved.try_iter().map(|ran| ran.status).collect::<Vec<_>>(), [0; 3]);

    home.attempt(&["export", "briefs", "-o", "out"]).exits(1);
    let both = "<<<<<<< yours\nWrite in Welsh\n=======\nWrite in French\n>>>>>>> tenon\n";
    assert_eq!([home.read("out/NOTES.md"), home.read("out/GOAL.md")], ["Write in Welsh\n", both]);
    assert!(!home.path("out/.gitignore").exists());
    assert_eq!(each(&home.ask(&["versions", "briefs"]), "verdict")[..2], ["unchecked", "validated"]);
}

#[test]
fn a_refinement_that_clashes_with_an_earlier_edit_has_no_verdict() {
    let home = briefs();
    home.edit("briefs", "GOAL.md", "Write in Welsh\n");
    let (model, _) = interrupted_model(&home, &[], in_french());
    has_no_verdict(&refine(&home, &model, &[]).exits(1).json(), "GOAL.md");
    assert_eq!(home.ask(&["show", "briefs"])["verdict"], "unchecked");
}
