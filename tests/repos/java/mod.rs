//! Java repositories, with Maven and Gradle.

mod gradle;
mod maven;

use std::process::Command;

use serde_json::{Value, json};
use tenon_tests::run;

use crate::repo::Repo;

const FARES: &str = "package ferry;

public class Fares {
    public static int fare(int metres) {
        if (metres > 5) {
            return 20 + metres * 4;
        }
        return 18;
    }
}
";

/// A test class with one `@Test` method for each name and body.
fn tests(framework: &str, class: &str, methods: &[(&str, &str)]) -> String {
    let (test, assertions) = match framework {
        "junit4" => ("org.junit.Test", "org.junit.Assert"),
        "testng" => ("org.testng.annotations.Test", "org.testng.AssertJUnit"),
        _ => ("org.junit.jupiter.api.Test", "org.junit.jupiter.api.Assertions"),
    };
    let methods: Vec<_> = methods
        .iter()
        .map(|(name, body)| {
            format!("    @Test\n    public void {name}() throws Exception {{\n        {body}\n    }}\n")
        })
        .collect();
    format!(
        "package ferry;\n\nimport static {assertions}.*;\nimport {test};\n\npublic class {class} {{\n{}}}\n",
        methods.join("\n")
    )
}

fn fares_tests(framework: &str) -> String {
    let methods = [("car", "assertEquals(18, Fares.fare(5));"), ("van", "assertEquals(44, Fares.fare(6));")];
    tests(framework, "FaresTest", &methods)
}

/// A shell line in the sandbox, after the install.
fn inside(repo: &Repo, line: &str) -> Command {
    repo.home.command(&["exec", "repo", "--memory", "4096", "--install", "--", "sh", "-ec", line])
}

/// The report of one run of the tests.
fn report(repo: &Repo, folder: &str) -> Value {
    run(&mut repo.home.command(&["exec", folder, "--memory", "4096", "--json", "--step", "test"])).json()["report"].take()
}

/// Each test's outcome and name, without its file, in order.
fn outcomes(report: &Value) -> Vec<String> {
    let tests = report["tests"].as_array().unwrap_or_else(|| panic!("{report:#}")).iter();
    let mut all: Vec<_> = tests
        .map(|test| {
            let name = test["name"].as_str().unwrap().rsplit("::").next().unwrap();
            format!("{} {name}", test["outcome"].as_str().unwrap())
        })
        .collect();
    all.sort();
    all
}

/// Shell lines that define `ask NAMES`, which has a new test server test once, and prints its answer, who ran the
/// tests, and their names and outcomes.
const ASK: &str = r#"ask() {
  rm -f "$TENON_OUT"/*
  answer=$(echo "$1" | sh "$TENON_SUPPORT/steps.sh" server | tail -n 1)
  if grep -q 'BUILD [SF]' "$TENON_OUT/output"; then by=tool; else by=replay; fi
  echo "$answer" $by $(sed -n 's/.*"event": "test".*::\([^"]*\)".*"outcome": "\([a-z]*\)".*/\1:\2/p' "$TENON_OUT"/*.events | sort)
}
"#;

/// Shows that the tool's run is replayed for a mutant of `FARES`, with the same names, and only for the tests asked for.
fn replays(repo: &Repo) {
    let line = format!(
        r#"{ASK} ask '[]'; ask '[]'; sed -i 's/\* 4/* 5/' src/main/java/ferry/Fares.java
        ask '["src/test/java/ferry/FaresTest.java::FaresTest.car"]'; ask '["FaresTest.van"]'"#
    );
    let expected = "tenon-server 0 tool FaresTest.car:passed FaresTest.van:passed
tenon-server 0 replay FaresTest.car:passed FaresTest.van:passed
tenon-server 0 replay FaresTest.car:passed
tenon-server 1 replay FaresTest.van:failed
";
    assert_eq!(run(&mut inside(repo, &line)).exits(0).stdout, expected);
}

#[test]
fn a_mutant_of_an_empty_result_is_not_empty() {
    let results = [
        ("List<String>", "new ArrayList<>()", "isEmpty()"),
        ("Map<String, String>", "new HashMap<>()", "isEmpty()"),
        ("Optional<String>", "Optional.empty()", "isEmpty()"),
        ("Iterable<String>", "new ArrayList<>()", "iterator().hasNext() == false"),
        ("int[][]", "{}", "length == 0"),
    ];
    let (mut code, mut checks) = (String::new(), String::new());
    for (at, (kind, empty, is_empty)) in results.iter().enumerate() {
        code += &format!("static {kind} none{at}() {{ {kind} none = {empty}; return none; }}\n");
        checks += &format!("assertTrue(Fares.none{at}().{is_empty});\n");
    }
    let code = format!("package ferry;\nimport java.util.*;\nclass Fares {{\n{code}}}\n");
    let tests = tests("junit5", "FaresTest", &[("none", &checks)]);
    let repo = Repo::of(&[
        ("src/main/java/ferry/Fares.java", &code),
        ("src/test/java/ferry/FaresTest.java", &tests),
    ]);
    assert_eq!(repo.verify(&[]).0["mutants"], json!({ "tried": 5, "caught": 5, "survivors": [] }));
}
