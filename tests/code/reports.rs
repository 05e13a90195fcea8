//! No report states a verdict for other bytes than those that were judged.

use serde_json::json;
use tenon_tests::{Answer, Home, repository};

use crate::grades::{RIGHT, analysis, asked, assert_has, code, file, model, new, with};
use crate::samples::{SAMPLES, Sample};

fn built(sample: Sample, options: &[&str]) -> Home {
    let answers =
        vec![("tester", sample.tests("r1", "passes", 50)), ("writer", sample.function("passes", "n >= 50"))];
    let (home, prompt) = (Home::new(), sample.prompt());
    with(&home, &sample.model("passes", answers), &[&["new", &prompt, "-o", "out"], options].concat());
    home
}

/// The verdict that the report states in the library and in the folder, which must agree.
fn stated(home: &Home) -> String {
    home.tenon(&["export", "marks", "-o", "out"]).exits(0);
    let report = home.read("out/.tenon/report.md");
    assert_eq!(home.tenon(&["show", "marks", ".tenon/report.md"]).exits(0).stdout, report);
    let verdict = report.lines().next().unwrap().strip_prefix("# marks: ").unwrap();
    assert_has(&home.read("out/.tenon/execution_result.json"), &format!("\"verdict\": \"{verdict}\""));
    verdict.into()
}

#[test]
fn a_report_follows_edits_and_later_checks() {
    for sample in SAMPLES {
        let home = built(sample, &["--quick"]);
        assert_eq!(stated(&home), "unproven");
        assert_has(&home.read("out/.tenon/report.md"), "A walk through the code");
        home.tenon(&["verify", "marks"]).exits(0);
        assert_eq!(stated(&home), "verified");

        home.write("edited", sample.function("passes", "n > 50"));
        home.tenon(&["edit", "marks", sample.path(), "--from", "edited"]).exits(0);
        assert_eq!(stated(&home), "unchecked");
        home.tenon(&["verify", "marks"]).exits(1);
        assert_eq!(stated(&home), "failing");
        assert_has(&home.read("out/.tenon/test_results.json"), "\"failed\"");
    }
}

#[test]
fn a_readme_that_the_model_wrote_gets_the_commands_that_were_run() {
    let (mut plan, home) = (analysis(), Home::new());
    plan["files"].as_array_mut().unwrap().push(json!({ "path": "README.md", "purpose": "Explains it." }));
    let readme = file("", "README.md", "# Grades\n\nFifty passes.\n");
    let model = model([("analyzer", Answer::json(plan)), ("writer", code(RIGHT)), ("writer", readme)]);
    new(&home, &model, &[]).exits(0);

    assert_has(&asked(&model, "writer")[1], "Leave out how to install");
    let readme = home.read("out/README.md");
    assert!(readme.starts_with("# Grades\n\nFifty passes.\n\n## Commands\n"), "{readme}");
    assert_has(&readme, "\npytest\n");
    let report = home.read("out/.tenon/report.md");
    assert_has(&report, "- **ran**: pytest");
    assert_has(report.split_once("## Files that nothing checked").unwrap().1, "README.md");
}

#[test]
fn a_command_that_fails_is_not_offered_and_what_was_printed_has_no_secret() {
    let (mut plan, home) = (analysis(), Home::new());
    plan["smoke"] = json!({ "kind": "command", "stdin": "80\n" });
    let manifest =
        std::fs::read_to_string(repository().join("templates/languages/python/manifest.toml")).unwrap();
    home.write(
        "data/templates/languages/python/manifest.toml",
        manifest.replace("test = \"pytest\"", "test = \"pytest nowhere\""),
    );
    let program = "\n\nif __name__ == \"__main__\":\n    print(grade(int(input())), \"ghp_\" + \"a1B2c3D4e\" * 4, \"more \" * 5000)\n";
    let model = model([("analyzer", Answer::json(plan)), ("writer", code(&format!("{RIGHT}{program}")))]);
    assert_has(&new(&home, &model, &["--quick"]).stdout, "`pytest nowhere` failed");

    let readme = home.read("out/README.md");
    assert_has(&readme, "\nprintf '%s\\n' 80 | python grades.py\n");
    assert!(
        !readme.contains("nowhere") && readme.contains("The usual command to test it failed"),
        "{readme}"
    );
    assert_has(&home.read("out/.tenon/report.md"), "- **failed**: pytest nowhere (It ended with status 4.)");
    let execution = home.read("out/.tenon/execution_result.json");
    assert_has(&execution, "\"printed\": \"pass ");
    assert!(execution.len() < 8000 && !execution.contains("a1B2c3D4e"), "{execution}");
}

#[test]
fn a_folder_that_was_edited_is_imported_without_its_old_verdict() {
    let home = built(Sample::Python, &[]);
    let exported_again = |name: &str| {
        let id = home.tenon(&["import", "out", "--json"]).exits(0).json()["id"].clone();
        home.tenon(&["export", id.as_str().unwrap(), "-o", name]).exits(0);
        home.read(&format!("{name}/.tenon/report.md"))
    };
    assert_eq!(exported_again("same"), home.read("out/.tenon/report.md"));
    home.write("out/marks.py", Sample::Python.function("passes", "n > 50"));
    assert!(exported_again("edited").lines().next().unwrap().ends_with(": unchecked"));
}

#[test]
fn a_change_that_is_merged_with_the_users_edits_gets_the_verdict_of_the_folder() {
    let sample = Sample::Python;
    let source = format!("{}\n\n{}", sample.function("passes", "n >= 50"), sample.function("top", "n >= 90"));
    for (path, edit, status, verdict) in [
        ("out/README.md", "My own words.\n".into(), 0, "verified"),
        ("out/tests/test_marks.py", sample.tests("r1", "passes", 51), 1, "failing"),
    ] {
        let home = built(sample, &[]);
        let model =
            sample.model("top", vec![("tester", sample.tests("r2", "top", 90)), ("writer", source.clone())]);
        home.write(path, if status == 0 { edit + &home.read(path) } else { edit });
        let merged = with(&home, &model, &["refine", "marks", "Add top.", "-o", "out"]);
        assert_eq!(merged.exits(status).says("kept your changes").json()["verdict"], verdict);
        assert!(home.read("out/.tenon/report.md").starts_with("# marks: unchecked"));
        assert_eq!(home.tenon(&["show", "marks", "--json"]).json()["verdict"], "verified");
    }
}
