//! The benchmark of tasks with hidden tests, on a scripted model.

use serde_json::json;
use tenon_tests::{Answer, Home, ScriptedModel, binary, repository, run};

use crate::grades::*;

#[test]
fn it_counts_wrong_claims_hides_the_tests_resumes_and_replays() {
    let task = |id: &str, expected: &str| {
        let test = format!("def check(candidate):\n    assert candidate(7351) == {expected:?}\n");
        let prompt = "def grade(score: int) -> str:\n    \"\"\"Grades a score.\"\"\"\n";
        json!({ "task_id": id, "prompt": prompt, "entry_point": "grade", "test": test })
    };
    let home = Home::new();
    // The second task wants what neither its prompt nor the plan says, so `verified` is a wrong claim there.
    home.write("tasks.jsonl", format!("\u{feff}{}\r\n{}\r\n", task("t/1", "pass"), task("t/2", "superb")));
    let direct = || ("direct", code("def grade(score):\n    return 'fail'\n"));
    let model = model([direct(), direct(), ("writer", Answer::Status(401, "The key has expired.".into()))]);
    let bench_into = |model: &ScriptedModel, results| {
        let mut command = home.program("python3");
        command.arg("-B").arg(repository().join("scripts/benchmarks/_tasks.py"));
        command.args(["tasks.jsonl", "compatible/scripted", "--base-url", &model.url]);
        command.args(["--results", results, "--replies", "replies"]);
        run(command.env("TENON_BIN", binary("tenon").parent().unwrap()))
    };
    let bench = |model| bench_into(model, "results");

    bench(&model).exits(1).says("The key has expired.");
    let report = bench(&model)
        .exits(0)
        .says("t/1: direct fails; Tenon passes, verified")
        .says("Direct: 0 of 2 pass, 2 calls")
        .says("Tenon: 1 of 2 pass, 2 verified, 1 of them wrongly, 0 right but failing, 0 with a question, 14 calls");
    let once = ["direct", "analyzer", "tester", "writer", "reviewer"];
    assert_eq!(model.roles_but_drafter(), [&once[..4], &once[3..], &once].concat());
    assert!(model.received().iter().all(|request| !request.body.to_string().contains("7351")));

    assert_eq!(bench(&model).exits(0).stdout, report.stdout);
    let calls = model.received().len();
    let replayed = bench_into(&model, "again").exits(0).says("t/1: direct fails; Tenon passes, verified");
    assert_eq!((replayed.stdout.lines().count(), model.received().len(), calls), (4, 17, 17));
}
