//! Each pack with its real toolchain: the right report for each way that a test run can go, and its other steps.

use serde_json::{Value, json};
use tenon_tests::run;

use crate::place::Place;
use crate::samples::*;

macro_rules! languages {
    ($($name:ident: $sample:ident in $sandbox:literal),*) => {$(
        mod $name {
            #[test]
            fn reports() {
                super::reports(&super::$sample, $sandbox);
            }

            #[test]
            fn runs() {
                super::runs(&super::$sample, $sandbox);
            }

            #[test]
            fn full_other_steps() {
                super::other_steps(&super::$sample, $sandbox);
            }
        }
    )*};
}

languages!(
    python: PYTHON in "native", javascript: JAVASCRIPT in "native", typescript: TYPESCRIPT in "native",
    go: GO in "native", rust: RUST in "native", java: JAVA in "native", csharp: CSHARP in "native",
    python_in_docker: PYTHON in "docker", full_go_in_docker: GO in "docker"
);

pub fn test(place: &Place, options: &[&str]) -> Value {
    let ran = place.exec(&[&["--json", "--step", "test"], options].concat());
    let report = ran.json()["report"].take();
    assert!(report.is_object(), "{ran:?}");
    let tests = report["tests"].as_array().unwrap();
    let passed = report["status"] == "finished" && tests.iter().all(|test| test["outcome"] == "passed");
    ran.exits(i32::from(!passed));
    report
}

fn reports(sample: &Sample, sandbox: &'static str) {
    let place = Place::for_language(sandbox, sample.language);
    let with = |body: &str, options: &[&str]| {
        sample.write(&place, body);
        test(&place, options)
    };
    let only = |outcome: &str, message: &Value| json!({ "name": sample.name, "outcome": outcome, "message": message, "path": sample.test.0, "line": sample.line });

    let passing = with(sample.right, &[]);
    assert_eq!(
        (&passing["status"], &passing["tests"][0]),
        (&json!("finished"), &only("passed", &Value::Null)),
        "{passing:#}"
    );

    // Mutants are tried in the second way, which some packs serve from a warm process.
    for options in [&[][..], &["--fail-fast"]] {
        let failing = with(&sample.right.replace('+', "*"), options);
        let message = &failing["tests"][0]["message"];
        assert_eq!(
            (&failing["status"], &failing["tests"][0]),
            (&json!("finished"), &only("failed", message)),
            "{failing:#}"
        );
        assert!(!options.is_empty() || message.as_str().unwrap().contains('6'), "{failing:#}");
    }

    let broken = with("return ) a", &[]);
    assert_eq!(broken["status"], "build_failed", "{broken:#}");
    assert!(broken["output"].as_str().unwrap().contains(sample.source_name()), "{broken:#}");

    // The time includes compiling, so it grows until the test itself is what was running.
    let hung = [2, 6, 20, 60, 180]
        .into_iter()
        .map(|seconds| with(sample.endless, &["--timeout", &seconds.to_string()]));
    let hung = hung
        .inspect(|report| assert_eq!(report["status"], "timed_out"))
        .find(|report| report["tests"] != json!([]));
    assert_eq!(hung.unwrap()["tests"][0]["name"], sample.name);

    assert_eq!(with(sample.exit, &[])["status"], "crashed");
}

fn runs(sample: &Sample, sandbox: &'static str) {
    let place = Place::for_language(sandbox, sample.language);
    sample.write(&place, sample.right);
    assert_eq!(run(&mut place.command("run", &place.import(), &["--", "3"])).exits(0).stdout, "23\n");
}

fn other_steps(sample: &Sample, sandbox: &'static str) {
    let place = Place::for_language(sandbox, sample.language);
    sample.write(&place, sample.right);
    for step in ["build", "lint", "load"] {
        place.exec(&["--step", step]).exits(0);
    }
    assert_eq!(place.exec(&["--snippet", sample.snippet]).exits(0).stdout.trim(), "42");

    sample.write(&place, "return ) a");
    for step in ["build", "lint", "load"] {
        assert_ne!(place.exec(&["--step", step]).says(sample.source_name()).status, 0, "{step}");
    }

    sample.write(&place, sample.right);
    std::fs::remove_file(place.home.path("project").join(sample.test.0)).unwrap();
    // Rust's sample also has a test in its documentation.
    assert_eq!(test(&place, &[])["status"], if sample.language == "rust" { "finished" } else { "no_tests" });
}

fn outcomes(report: &Value) -> Vec<String> {
    assert_eq!(report["status"], "finished", "{report:#}");
    let line =
        |test: &Value| format!("{} {}", test["outcome"].as_str().unwrap(), test["name"].as_str().unwrap());
    let mut lines: Vec<_> = report["tests"].as_array().unwrap().iter().map(line).collect();
    lines.sort();
    lines
}

fn with_tests(sample: &Sample, tests: &str) -> Place {
    let place = Place::new("native");
    sample.write(&place, sample.right);
    place.home.write(&format!("project/{}", sample.test.0), tests);
    place
}

#[test]
fn node_suites_skips_and_todos_are_told_apart() {
    let tests = "import { describe, it } from 'node:test';
        describe('R1', () => { it('a', () => {}); it.skip('b'); it.todo('c'); it('d', () => { throw 1; }); });
        it('e', async (t) => { await t.test('f', () => {}); });";
    let expected = [
        "expected_failure R1 > c",
        "failed R1 > d",
        "passed R1 > a",
        "passed e",
        "passed e > f",
        "skipped R1 > b",
    ];
    assert_eq!(
        outcomes(&test(&with_tests(&JAVASCRIPT, tests), &[])),
        expected.map(|line| line.replacen(' ', " test/calc.test.js::", 1))
    );
}

#[test]
fn the_package_free_runner_fails_each_false_assertion() {
    let wrong = [
        "Equal(new[] { 1, 2 }, new List<int> { 1, 3 })",
        "Equal(\"a\", \"b\")",
        "Equal(1.0, 1.1, 2)",
        "NotEqual(1, 1)",
        "True(false)",
        "False(true)",
        "Null(1)",
        "NotNull(null)",
        "Contains(\"x\", \"abc\")",
        "Contains(3, new[] { 1 })",
        "Empty(\"a\")",
        "Single(new[] { 1, 2 })",
        "InRange(3, 1, 2)",
        "IsType<int>(\"a\")",
        "Throws<ArgumentException>(() => Calc.Add(1, 1))",
        "Throws<Exception>(() => int.Parse(\"x\"))",
        "Equal(new Dictionary<int, int> { [1] = 1 }, new Dictionary<int, int> { [1] = 2 })",
    ];
    let facts: String = wrong
        .iter()
        .zip(10..)
        .map(|(call, n)| format!("[Fact] public void F{n}() => Assert.{call};\n"))
        .collect();
    let tests = format!(
        "public class T {{ {facts}
            [Fact] public async Task Late() {{ await Task.Yield(); Assert.Fail(); }}
            [Fact(Skip = \"later\")] public void Later() {{ }}
            [Theory, InlineData(1), InlineData(2)] public void One(decimal n) => Assert.Equal(1m, n);
            [Fact] public void Throws() => Assert.Throws<FormatException>(() => int.Parse(\"x\")); }}"
    );
    let place = with_tests(&CSHARP, &tests);
    place.exec(&["--step", "install"]).exits(0).says("package-free runner");
    let others =
        ["failed T.Late", "failed T.One(2)", "passed T.One(1)", "passed T.Throws", "skipped T.Later"]
            .map(String::from);
    let expected: Vec<_> = (10..10 + wrong.len()).map(|n| format!("failed T.F{n}")).chain(others).collect();
    assert_eq!(outcomes(&test(&place, &[])), expected);
}

#[test]
fn full_junit_parameters_and_skips_are_named() {
    let tests = "package calc; import org.junit.jupiter.api.*; import org.junit.jupiter.params.*; class CalcTest {
        @ParameterizedTest @org.junit.jupiter.params.provider.ValueSource(ints = {1, 2}) void one(int n) { Assertions.assertEquals(1, n); }
        @Disabled @Test void later() {} }";
    let expected = [("failed", "one[2]"), ("passed", "one[1]"), ("skipped", "later")]
        .map(|(outcome, name)| format!("{outcome} {}::CalcTest.{name}", JAVA.test.0));
    assert_eq!(outcomes(&test(&with_tests(&JAVA, tests), &[])), expected);
}

#[test]
fn full_a_project_keeps_its_own_javascript_runner() {
    let name = "test/a.test.js::sum > ";
    for (runner, version, head) in
        [("vitest", "3", "import { describe, it } from 'vitest';"), ("jest", "29", ""), ("mocha", "10", "")]
    {
        let place = Place::new("native");
        place
            .home
            .write("project/package.json", json!({ "devDependencies": { runner: version } }).to_string());
        let tests = "describe('sum', () => { it('a', () => {}); it('b', () => { throw new Error('no'); }); it.skip('c', () => {}); });";
        place.home.write("project/test/a.test.js", format!("{head}{tests}"));
        assert_eq!(
            outcomes(&test(&place, &[])),
            [format!("failed {name}b"), format!("passed {name}a"), format!("skipped {name}c")]
        );
    }
}

/// Tenon calls compilers and runners directly, so this shows that a project also works as its README says.
#[test]
fn full_scaffolds_work_with_the_usual_tools() {
    for (sample, line) in [
        (JAVASCRIPT, "npm install && npm test && npm start 3"),
        (TYPESCRIPT, "npm install && npm test && npm start 3"),
        (GO, "go test ./... && go run . 3"),
        (RUST, "cargo test && cargo run 3"),
        (JAVA, "mvn -B test && mvn -q compile exec:java -Dexec.args=3"),
        (
            CSHARP,
            "mkdir feed && RestoreSources=$PWD/feed \"${DOTNET_ROOT:+$DOTNET_ROOT/}\"dotnet run --disable-build-servers --project src/Calc 3",
        ),
    ] {
        let place = Place::new("native");
        sample.write(&place, sample.right);
        let mut shell = place.home.program("sh");
        shell
            .args(["-c", line])
            .current_dir(place.home.path("project"))
            .env("DOTNET_CLI_TELEMETRY_OPTOUT", "1");
        run(shell.env("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "1")).exits(0).says("23\n");
    }
}

#[test]
fn a_project_may_bring_its_own_test_command() {
    let place = Place::new("native");
    PYTHON.write(&place, PYTHON.right);
    place.home.write("project/.tenon/project.toml", "test = 'pytest --junitxml=$TENON_OUT/report.xml'");
    assert_eq!(outcomes(&test(&place, &[])), ["passed test_calc.test_r1_adds"]);
    place.home.write("project/.tenon/project.toml", "test = 'echo all tests passed'");
    assert_eq!(test(&place, &[])["status"], "no_report");
}

/// With no tests, a project has nothing to fetch, and so takes the way that xUnit's packages would.
#[test]
fn full_csharp_builds_and_runs_through_msbuild() {
    let place = Place::new("native");
    CSHARP.write(&place, CSHARP.right);
    std::fs::remove_dir_all(place.home.path("project/tests")).unwrap();
    place
        .exec(&[
            "--install",
            "--",
            "sh",
            "-c",
            "test -f src/Calc/obj/project.assets.json && ! test -e $TENON_SCRATCH/fallback",
        ])
        .exits(0);
    place.exec(&["--step", "lint"]).exits(0);
    assert_eq!(run(&mut place.command("run", &place.import(), &["--", "3"])).exits(0).stdout, "23\n");
}
