//! The project's own test script, and its builds.

use serde_json::json;

use super::*;

const PASSED: [&str; 1] = ["passed index.test.js::grams"];

#[test]
fn a_script_keeps_its_variables_and_flags_through_other_scripts() {
    let scripts = json!({
        "pretest": "echo 'export default 7;' > made.js",
        "test": "npm run lint && cross-env ZONE='Far East' npm run --silent unit -- index.test.js && xo",
        "lint": "exit 1",
        "unit": "NODE_OPTIONS=--title=baker c8 --100 node --import ./first.js --test",
        "posttest": "npm audit",
    });
    let checks = "import made from './made.js';\n\
                  assert.deepEqual([made, process.env.ZONE, process.title, globalThis.first], [7, 'Far East', 'baker', 1]);\n\
                  test('grams'";
    let repo = package(json!({ "scripts": scripts }))
        .with(&[("first.js", "globalThis.first = 1;"), ("other.test.js", "throw 1;")])
        .replacing("index.test.js", "test('grams'", checks);
    assert_eq!(tested(&repo), PASSED);
}

#[test]
fn a_runner_reports_from_inside_a_shell_script_or_a_given_line() {
    let repo = package(json!({ "scripts": { "test": "sh check.sh" } }))
        .with(&[("check.sh", "if true; then node --test --test-reporter=dot; fi")]);
    assert_eq!(tested(&repo), PASSED);
    assert_eq!(tested(&repo.with(&[(".tenon/project.toml", "test = 'node index.test.js'")])), PASSED);
}

#[test]
fn a_script_with_no_report_gives_its_tap_or_its_status() {
    let with = |script: &str| package(json!({ "scripts": { "test": script } }));
    assert_eq!(tested(&with("printf 'ok 1 - one\\n1..1\\n'")), ["passed one"]);
    with("node -e 0").verify(&["--quick"]).is("unproven");
    with("node -e 'process.exit(1)'").verify(&["--quick"]).is("failing");
    with("absent-runner").verify(&["--quick"]).is("unproven").says("absent-runner");
}

#[test]
fn a_failure_in_one_member_does_not_hide_the_next() {
    let root = json!({ "workspaces": ["packages/*"], "scripts": { "test": "npm test --workspaces" } });
    let repo = workspace("1", root).replacing("packages/units/index.test.js", "360", "361");
    assert_eq!(tested(&repo), ["failed packages/units/index.test.js::grams", BOTH[0]]);
}

#[test]
fn a_file_that_does_not_load_does_not_hide_the_others() {
    let repo = package(json!({})).with(&[("broken.test.js", &format!("{HEAD}import './absent.js';"))]);
    let judged = repo.verify(&["--quick"]).is("failing");
    assert_eq!(judged.tests("failed"), ["broken.test.js::(the file)"]);
    assert_eq!(judged.tests("passed"), ["index.test.js::grams"]);
}

#[test]
fn a_sibling_is_built_again_for_each_mutant() {
    let build = "mkdir -p lib && cp index.js lib/index.js";
    let units =
        manifest("@tenon-test/units", json!({ "main": "lib/index.js", "scripts": { "build": build } }));
    // Only the tests of `recipes`, through the build, can notice a change to `units`.
    workspace("1", json!({ "workspaces": ["packages/*"], "scripts": {} }))
        .with(&[("packages/units/package.json", &units)])
        .after("rm packages/units/index.test.js")
        .verify(&[])
        .is("verified");
}

#[test]
fn a_change_is_tested_in_the_members_that_it_can_affect() {
    let root = json!({ "workspaces": ["packages/*"], "scripts": { "test": "npm test -ws" } });
    let repo = workspace("1", root).committed().replacing("packages/recipes/index.js", "+ 30", "+ 10 + 20");
    assert_eq!(repo.change().is("verified").tests("passed"), ["packages/recipes/index.test.js::flour"]);
}

#[test]
fn compiled_tests_are_named_by_their_source_and_types_are_checked() {
    let scripts = json!({ "test": "tsc --noEmit -p strict.json && tsc && node --test out/*.test.js" });
    let settings = json!({ "include": ["src"], "compilerOptions": {
        "module": "nodenext", "outDir": "out", "sourceMap": true, "skipLibCheck": true,
    } });
    let tools = json!({ "typescript": "5.9.3", "@types/node": "20" });
    let repo = Repo::of(&[
        ("package.json", &manifest("units", json!({ "scripts": scripts, "devDependencies": tools }))),
        ("tsconfig.json", &settings.to_string()),
        ("strict.json", r#"{ "extends": "./tsconfig.json", "compilerOptions": { "strict": true } }"#),
        ("src/index.ts", &GRAMS.replace("(cups)", "(cups: number)")),
        ("src/index.test.ts", &test_of("grams", "./index.js", "3", 360)),
    ]);
    assert_eq!(tested(&repo), ["passed src/index.test.ts::grams"]);
    let untyped = repo.with(&[("src/index.ts", GRAMS)]);
    assert_eq!(untyped.test_step("repo", &[])["report"]["status"], "build_failed");
}

#[test]
fn a_command_before_a_semicolon_may_fail() {
    let with = |script: &str| package(json!({ "scripts": { "test": script } }));
    assert_eq!(tested(&with("rm -r coverage; node --test")), PASSED);
    with("rm -r coverage && node --test").verify(&["--quick"]).is("failing");
}

#[test]
fn tests_in_a_script_that_is_named_like_a_linter_still_run() {
    let scripts = json!({ "test": "node --test index.test.js && npm run test:format", "test:format": "node test/format.js" });
    let repo =
        package(json!({ "scripts": scripts })).with(&[("test/format.js", "throw new Error('wrong');")]);
    repo.verify(&["--quick"]).is("failing");
}

#[test]
fn a_script_that_fails_before_the_install_does_not_skip_the_one_after_it() {
    let scripts = json!({ "preinstall": "false", "postinstall": "touch made.js", "test": "node --test" });
    let repo = package(json!({ "scripts": scripts }));
    assert_eq!(
        tested(&repo.replacing("index.test.js", "test('grams'", "import './made.js';\ntest('grams'")),
        PASSED
    );
}
