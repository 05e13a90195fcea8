//! Real models through a real Ollama server, with `scripts/test --full`.

use serde_json::Value;
use tenon_tests::{Home, run, tree};

const PROMPT: &str = "Create a function that calculates the Fibonacci sequence up to n terms";
const WITH_EXAMPLES: &str = "Write a Python function is_even(n) that says whether the integer n is even. \
                             is_even(4) == True, is_even(7) == False";

/// The project that the model named by `variable` makes, and the run's log.
fn build(home: &Home, variable: &str, prompt: &str) -> (Value, String) {
    let read =
        |name| std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set; use scripts/real-models"));
    let model = format!("ollama/{}", read(variable));
    let mut command = home.command(&["new", prompt, "--kind", "code", "--model", &model, "--json"]);
    let ran = run(command.env("OLLAMA_HOST", read("TENON_TEST_OLLAMA_URL")));
    let project = ran.json();
    println!(
        "{}\n{}: {}\n{}",
        ran.stderr, project["verdict"], project["assessment"]["summary"], project["spend"]
    );
    // No assertion can tell whether the model's tests are right, so they and the code are there to be read.
    home.tenon(&["export", project["id"].as_str().unwrap(), "-o", "result"]).exits(0);
    for (path, bytes) in tree(&home.path("result")).iter().filter(|(path, _)| path.ends_with(".py")) {
        println!("# {path}\n{}", String::from_utf8_lossy(bytes));
    }
    (project, ran.stderr)
}

#[test]
fn full_a_task_runs_to_its_end_by_tool_calls() {
    // Every run must reach its end, but a small model does not get there by calls alone each time.
    let goes_by_calls = |_| {
        let home = Home::new();
        home.tenon(&["config", "set", "connections.ollama.tools", "true"]).exits(0);
        let (project, log) = build(&home, "TENON_TEST_OLLAMA_MODEL", WITH_EXAMPLES);
        assert_eq!(project["run"]["state"], "done");
        assert!(!project["assessment"]["tests"]["tests"].as_array().unwrap().is_empty());
        log.contains("The writer calls write")
            && !["asking for one file at a time", "is asked for text"].iter().any(|note| log.contains(note))
    };
    assert!((0..3).any(goes_by_calls), "each of three runs fell back to text");
}

#[test]
fn full_a_model_with_tool_calls_writes_code_whose_tests_pass() {
    let (project, _) = build(&Home::new(), "TENON_TEST_OLLAMA_MODEL", PROMPT);
    let tests = project["assessment"]["tests"]["tests"].as_array().unwrap();
    assert!(!tests.is_empty() && tests.iter().all(|test| test["outcome"] == "passed"), "{tests:?}");
    assert_ne!(project["verdict"], "failing");
}

#[test]
fn full_a_weak_model_with_no_tool_calls_reaches_the_end() {
    let (project, log) = build(&Home::new(), "TENON_TEST_OLLAMA_WEAK_MODEL", PROMPT);
    assert!(!log.contains("The writer calls"));
    assert_eq!(project["run"]["state"], "done");
    assert!(!project["assessment"]["tests"]["tests"].as_array().unwrap().is_empty());
}
