//! Go repositories: workspaces, nested modules, vendor folders, cgo and toolchains.

use serde_json::{Value, json};
use tenon_tests::{Judged, Ran, run};

use crate::repo::Repo;

const SUM: &str = "package sum\n\nfunc Add(a, b int) int { return a + b }\n";
const SUM_TEST: &str = "package sum\n\nimport \"testing\"\n\nfunc TestAdd(t *testing.T) {\n\tif Add(2, 3) != 5 {\n\t\tt.Fail()\n\t}\n}\n";

fn module(path: &str, more: &str) -> String {
    format!("module {path}\n\ngo 1.22\n\n{more}")
}

fn sum() -> Repo {
    Repo::of(&[("go.mod", &module("example.test/sum", "")), ("sum.go", SUM), ("sum_test.go", SUM_TEST)])
}

/// Runs Tenon with no registry.
fn offline(repo: &Repo, args: &[&str]) -> Ran {
    run(repo.home.command(args).env("GOPROXY", "off"))
}

fn judge(repo: &Repo, folder: &str) -> Judged {
    Judged::from(offline(repo, &["verify", folder, "--json", "--quick"]))
}

/// What a line of the shell prints after an install, where `step` starts one of the pack's steps.
fn after_install(repo: &Repo, line: &str) -> String {
    let line = format!("step() {{ sh \"$TENON_SUPPORT/steps.sh\" \"$@\"; }}; {line}");
    offline(repo, &["exec", "repo", "--install", "--", "sh", "-ec", &line]).exits(0).stdout
}

/// The package and name of each test that passes when the line runs the test step.
fn passed(repo: &Repo, line: &str) -> Vec<String> {
    let events = after_install(repo, &format!("{line}; cat $TENON_OUT/*.gotest"));
    let events = events.lines().map(|event| serde_json::from_str::<Value>(event).unwrap());
    let name = |event: Value| Some(format!("{} {}", event["Package"].as_str()?, event["Test"].as_str()?));
    let mut names: Vec<_> = events.filter(|event| event["Action"] == "pass").filter_map(name).collect();
    names.sort();
    names
}

/// Two modules of a workspace with no module at its root, and a third that it does not use.
fn workspace() -> Repo {
    let example =
        "package sum\n\nimport \"fmt\"\n\nfunc ExampleAdd() {\n\tfmt.Println(Add(1, 1))\n\t// Output: 2\n}\n";
    let wrapper = "package sum\n\nimport base \"example.test/sum\"\n\nfunc Add(a, b int) int { return base.Add(a, b) }\n";
    let replaced = "require example.test/sum v0.0.0\n\nreplace example.test/sum => ../base\n";
    Repo::of(&[
        ("go.work", "go 1.22\n\nuse (\n\t./base\n\t./app\n)\n"),
        ("base/go.mod", &module("example.test/sum", "")),
        ("base/sum.go", SUM),
        ("base/sum_test.go", SUM_TEST),
        ("base/example_test.go", example),
        ("base/untested/untested.go", "package untested\n"),
        ("app/go.mod", &module("other.test/app/v2", "")),
        ("app/inner/sum.go", wrapper),
        ("app/inner/sum_test.go", SUM_TEST),
        ("extra/go.mod", &module("example.test/extra", replaced)),
        ("extra/sum.go", wrapper),
        ("extra/sum_test.go", SUM_TEST),
    ])
    .committed()
}

#[test]
fn every_module_is_tested_and_tests_are_named_by_their_folder() {
    let judged = judge(&workspace(), "repo").has("tests", "holds");
    let mut names = judged.tests("passed");
    names.sort_unstable();
    assert_eq!(names, ["app/inner::TestAdd", "base::ExampleAdd", "base::TestAdd", "extra::TestAdd"]);
}

#[test]
fn a_module_below_the_root_finds_its_siblings() {
    let repo = workspace();
    assert_eq!(judge(&repo, "repo/app").has("tests", "holds").tests("passed"), ["inner::TestAdd"]);
    assert_eq!(judge(&repo, "repo/extra").has("tests", "holds").tests("passed"), ["TestAdd"]);
}

#[test]
fn only_the_chosen_tests_packages_and_members_run() {
    let repo = workspace();
    assert_eq!(passed(&repo, "step test base::ExampleAdd ./extra"), ["/base ExampleAdd", "/extra TestAdd"]);
    assert_eq!(passed(&repo, "export TENON_MEMBERS=app; step test"), ["/app/inner TestAdd"]);
}

#[test]
fn a_nested_module_that_cannot_be_installed_is_left_out_and_named() {
    let tool = "package tools\n\nimport _ \"example.test/absent\"\n";
    let repo = sum().with(&[("tools/go.mod", &module("tools", "")), ("tools/tools_test.go", tool)]);
    offline(&repo, &["exec", "repo", "--step", "test"]).exits(0).says("The module in tools is not tested");
}

#[test]
fn a_forgotten_sum_fails_as_it_does_for_go_and_no_manifest_changes() {
    let repo = sum()
        .with(&[("go.mod", &module("example.test/sum", "require github.com/google/uuid v1.6.0\n"))])
        .replacing("sum.go", "\nfunc", "\nimport _ \"github.com/google/uuid\"\n\nfunc")
        .committed();
    let done = repo
        .home
        .tenon(&["exec", "repo", "--json", "--step", "test"])
        .exits(1)
        .says("missing go.sum entry")
        .json();
    assert_eq!(done["install"]["changed"], json!({}));
}

#[test]
fn a_vendor_folder_needs_no_registry() {
    let wrapper = "package sum\n\nimport base \"example.test/base\"\n\nfunc Add(a, b int) int { return base.Add(a, b) }\n";
    let repo = sum().with(&[
        ("go.mod", &module("example.test/sum", "require example.test/base v1.0.0\n")),
        ("sum.go", wrapper),
        ("vendor/modules.txt", "# example.test/base v1.0.0\n## explicit\nexample.test/base\n"),
        ("vendor/example.test/base/sum.go", SUM),
    ]);
    assert_eq!(judge(&repo, "repo").has("tests", "holds").tests("passed"), ["TestAdd"]);
}

#[test]
fn cgo_is_built_and_a_missing_header_is_not_the_projects_fault() {
    let code = "package sum\n\n// #include <stdlib.h>\nimport \"C\"\n\nfunc Add(a, b int) int { return int(C.abs(C.int(a))) + b }\n";
    let repo = sum().with(&[("sum.go", code)]);
    offline(&repo, &["exec", "repo", "--step", "test"]).exits(0);
    let repo = repo.replacing("sum.go", "stdlib.h", "absent/library.h");
    judge(&repo, "repo").is("unproven").says("development package");
}

#[test]
fn a_newer_go_is_needed_only_if_the_go_line_says_so() {
    let repo = sum().replacing("go.mod", "go 1.22\n", "go 1.22\n\ntoolchain go1.999.0\n");
    offline(&repo, &["exec", "repo", "--step", "test"]).exits(0).says("the installed Go is used");
    let repo = repo.replacing("go.mod", "go 1.22\n", "go 1.999.0\n");
    judge(&repo, "repo").is("unproven").says("Install that version of Go");
}

#[test]
fn a_replacement_outside_the_repository_is_named() {
    let outside = "require example.test/base v1.0.0\n\nreplace example.test/base => ../base\n";
    let repo = sum().with(&[("go.mod", &module("example.test/sum", outside))]).replacing(
        "sum.go",
        "\nfunc",
        "\nimport _ \"example.test/base\"\n\nfunc",
    );
    judge(&repo, "repo").is("unproven").says("../base, which is outside the repository");
}

#[test]
fn a_projects_own_line_gets_a_report() {
    let repo = sum().replacing("sum_test.go", "package", "//go:build slow\n\npackage").with(&[(
        ".tenon/project.toml",
        "test = 'test \"$(go list -m)\" = example.test/sum && go test -tags slow ./...'",
    )]);
    assert_eq!(judge(&repo, "repo").has("tests", "holds").tests("passed"), ["TestAdd"]);
}

const SIGN: &str = "package sum

const limit = 100

func Sign(n int) int {
	switch {
	case n > limit:
		return 2
	case n < 0:
		return -1
	}
	return 1
}
";

/// The lines of coverage of `sign.go`, given these tests.
fn coverage(imports: &str, tests: &str) -> Vec<Value> {
    let tests = format!("package sum\n\nimport (\"testing\"; {imports})\n\n{tests}");
    let repo = sum().with(&[("sign.go", SIGN), ("sign_test.go", &tests)]);
    let lines =
        after_install(&repo, "echo sign.go >$TENON_OUT/cover; step test; cat $TENON_OUT/*.coverage || :");
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn coverage_has_the_conditions_of_cases_that_were_not_taken() {
    let reached = json!({ "select": "./.", "lines": { "sign.go": [[6, 7], [9, 9], [12, 12]] } });
    let code = json!({ "code": { "sign.go": [[6, 10], [12, 12]] } });
    assert_eq!(coverage("", "func TestSign(*testing.T) { Sign(1) }"), [reached.clone(), code]);
    // Another process may have run the rest.
    assert_eq!(coverage("_ \"os/exec\"", "func TestSign(*testing.T) { Sign(1) }"), [reached]);
}

#[test]
fn a_slow_packages_tests_are_measured_apart_unless_one_needs_another() {
    let slow = "var ran bool\nfunc TestSlow(*testing.T) { Sign(1); ran = true; time.Sleep(1500 * time.Millisecond) }\n";
    let negative = json!({ "select": "TestNegative", "lines": { "sign.go": [[6, 7], [9, 10]] } });
    let lines = coverage("\"time\"", &format!("{slow}func TestNegative(*testing.T) {{ Sign(-1) }}"));
    assert!(lines.contains(&negative), "{lines:#?}");
    let lines =
        coverage("\"time\"", &format!("{slow}func TestNegative(t *testing.T) {{ if !ran {{ t.Fail() }} }}"));
    assert_eq!(lines.iter().filter_map(|line| line["select"].as_str()).collect::<Vec<_>>(), ["./."]);
}

#[test]
fn a_test_that_fails_only_with_counters_does_not_count_as_failed() {
    for failure in ["t.Fail()", "panic(t)"] {
        let test =
            format!("func TestPlain(t *testing.T) {{ if testing.CoverMode() != \"\" {{ {failure} }} }}\n");
        let repo = sum().with(&[("sum_test.go", &format!("{SUM_TEST}\n{test}"))]);
        assert_eq!(repo.verify(&[]).has("tests", "holds").tests("passed"), ["TestAdd", "TestPlain"]);
    }
}

#[test]
fn a_module_that_build_tags_leave_empty_is_passed_over() {
    let tagged = format!("//go:build e2e\n\n{SUM_TEST}");
    let repo = sum().with(&[("e2e/go.mod", &module("example.test/e2e", "")), ("e2e/sum_test.go", &tagged)]);
    assert_eq!(judge(&repo, "repo").has("tests", "holds").tests("passed"), ["TestAdd"]);
}

#[test]
fn a_member_with_no_tests_is_still_built() {
    let repo =
        workspace().after("rm app/inner/sum_test.go").replacing("app/inner/sum.go", "base.Add", "base.Sum");
    judge(&repo, "repo").is("failing");
}
