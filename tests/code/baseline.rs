//! What a change is judged against, and what it must not break.

use serde_json::{Value, json};
use tenon_tests::{Answer, Home, ScriptedModel};

use crate::grades::{asked, assert_has, code, no_findings, with};
use crate::samples::{SAMPLES, Sample};

fn imported(sample: Sample) -> Home {
    let home = Home::new();
    sample.foreign().iter().for_each(|(path, text)| drop(home.write(&format!("theirs/{path}"), text)));
    home.tenon(&["import", "theirs"]).exits(0);
    home
}

/// A model that adds `name`, true from `mark`, for the requirement `id`, and gives the file as `source`.
fn adding(sample: Sample, id: &str, name: &str, mark: u32, source: &str) -> ScriptedModel {
    let answers =
        [("tester", sample.tests(id, name, mark)), ("writer", source.into()), ("debugger", source.into())];
    sample.model(name, answers.into())
}

fn baselines(home: &Home) -> Vec<Value> {
    let versions = home.tenon(&["versions", "theirs", "--json"]).json();
    versions.as_array().unwrap().iter().rev().map(|version| version["baseline"].clone()).collect()
}

#[test]
fn a_regression_stays_one_until_it_is_mended() {
    for sample in SAMPLES {
        let (home, top) = (imported(sample), sample.function("top", "n >= 90"));
        let verdict =
            |model: &ScriptedModel, args: &[&str]| with(&home, model, args).json()["verdict"].clone();
        let broken = sample.function("passes", "n > 50") + &top;
        let first = adding(sample, "r1", "top", 90, &broken);
        assert_eq!(verdict(&first, &["refine", "theirs", "Add top."]), "failing");
        assert_eq!(verdict(&first, &["resume", "theirs"]), "failing");

        home.write("note", "Nothing to do with it.");
        home.tenon(&["edit", "theirs", "NOTES.md", "--from", "note"]).exits(0);
        let id = home.tenon(&["show", "theirs", "--json"]).json()["id"].clone();
        assert_eq!(home.tenon(&["verify", id.as_str().unwrap(), "--json"]).json()["verdict"], "failing");
        let broken = broken + &sample.function("full", "n >= 100");
        assert_eq!(
            verdict(&adding(sample, "r2", "full", 100, &broken), &["refine", "theirs", "Add full."]),
            "failing"
        );

        let mended = broken.replace("n > 50", "n >= 50");
        assert_eq!(verdict(&adding(sample, "r2", "full", 100, &mended), &["resume", "theirs"]), "verified");
        home.tenon(&["edit", "theirs", "MORE.md", "--from", "note"]).exits(0);
        assert_eq!(json!(baselines(&home)), json!([null, 1, 1, 1, 1, 1, 6]));
    }
}

#[test]
fn a_change_answers_only_for_the_package_faults_that_it_brings() {
    let sample = Sample::Python;
    for (old_import, new_import, verdict) in
        [("import iniconfig\n", "", "verified"), ("", "import iniconfig\n", "failing")]
    {
        let home = Home::new();
        sample.foreign().iter().for_each(|(path, text)| drop(home.write(&format!("theirs/{path}"), text)));
        // The backend needs a real build, with no version of setuptools named.
        let manifest =
            "[build-system]\nrequires = ['setuptools']\n[project]\nname = 'marks'\nversion = '1'\n";
        home.write("theirs/pyproject.toml", manifest);
        let source = old_import.to_owned() + &sample.function("passes", "n >= 50");
        home.write("theirs/marks.py", &source);
        home.tenon(&["import", "theirs"]).exits(0);
        let source = format!("{new_import}{source}{}", sample.function("top", "n >= 90"));
        let judged =
            with(&home, &adding(sample, "r1", "top", 90, &source), &["refine", "theirs", "Add top."]).json();
        assert_eq!(judged["verdict"], verdict, "{judged:#}");
        home.write("broken", "{");
        home.tenon(&["edit", "theirs", "tests/cut.json", "--from", "broken"]).exits(0);
        let judged = home.tenon(&["verify", judged["id"].as_str().unwrap(), "--json"]).json();
        assert!(!judged["findings"].to_string().contains("cut.json"), "{judged:#}");
    }
}

#[test]
fn the_examples_of_a_change_bind_unless_they_describe_the_fault() {
    for sample in SAMPLES {
        let source = sample.function("passes", "n >= 50 && n <= 100") + &sample.function("top", "n >= 90");
        let refine = |request: &str| {
            let model = adding(sample, "r1", "top", 90, &source);
            with(&imported(sample), &model, &["refine", "theirs", request, "--quick"]).json()["verdict"]
                .clone()
        };
        assert_eq!(refine("Add top, and stop at 100. Today passes(101) returns true."), "unproven");
        assert_eq!(refine("Add top. Keep this: passes(101) == true"), "failing");
        assert_eq!(refine("Add top. top(89) returns true."), "failing");
    }
}

#[test]
fn a_change_that_breaks_a_data_file_is_sent_back() {
    let sample = Sample::Python;
    let home = imported(sample);
    let mut plan = sample.plan("top");
    plan["files"].as_array_mut().unwrap().push(json!({ "path": "demo.ipynb" }));
    let source = sample.function("passes", "n >= 50") + &sample.function("top", "n >= 90");
    let mut written = vec![r#"{"cells": []}"#.to_owned(), r#"{"cells": [] "nbformat": 4}"#.into(), source];
    let model = ScriptedModel::start(move |request| match &*request.role {
        "analyzer" => Answer::json(plan.clone()),
        "tester" => code(&sample.tests("r1", "top", 90)),
        "writer" => code(&format!("{}\n", written.pop().unwrap().trim_end())),
        _ => no_findings(),
    });
    with(&home, &model, &["refine", "theirs", "Add top, and a notebook.", "-o", "out"]).exits(0);
    assert_has(&asked(&model, "writer")[2], "JSON");
    assert_eq!(home.read("out/demo.ipynb"), "{\"cells\": []}\n");
}
