//! Runs that are killed, cancelled or out of budget, and go on.

use std::collections::BTreeMap;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use rusqlite::Connection;
use serde_json::json;
use tenon_tests::{Answer, Home, ScriptedModel, tree};

use crate::grades::*;

const ROLES: &str = "('analyzer', 'tester', 'writer', 'debugger', 'reviewer', 'judge')";

fn start(home: &Home, model: &ScriptedModel, args: &[&str]) -> Child {
    home.command(&[args, &model.args()].concat()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

fn only_project(home: &Home) -> serde_json::Value {
    home.tenon(&["list", "--json"]).exits(0).json()[0].clone()
}

/// Kills `tenon ARGS` with each number of steps in its journal, from none to all, and resumes it.
/// Every time it must end with the files of an undisturbed run, and repeat no finished call.
pub fn kill_at_each_step(prepare: impl Fn(&Home), model: impl Fn() -> ScriptedModel, args: &[&str]) {
    let verdict = kill_at(|steps| (0..=steps).collect(), prepare, model, args);
    assert_eq!(verdict, "unproven", "with --quick, nothing fails and only the mutants are missing");
}

/// The same at the positions that `choose` gives for the number of steps. Returns the verdict.
fn kill_at(
    choose: impl FnOnce(usize) -> Vec<usize>,
    prepare: impl Fn(&Home),
    model: impl Fn() -> ScriptedModel,
    args: &[&str],
) -> serde_json::Value {
    let open = |home: &Home| {
        prepare(home);
        let library = Connection::open(home.path("data/library.db")).unwrap();
        library.busy_timeout(Duration::from_secs(60)).unwrap();
        library
    };
    let count = |library: &Connection, condition: &str| -> usize {
        library
            .query_row(&format!("SELECT count(*) FROM steps WHERE {condition}"), [], |row| {
                row.get::<_, u32>(0)
            })
            .unwrap() as usize
    };
    let exported = |home: &Home| -> BTreeMap<String, String> {
        home.tenon(&["export", only_project(home)["id"].as_str().unwrap(), "-o", "result"]).exits(0);
        tree(&home.path("result"))
            .into_iter()
            .map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap()))
            .collect()
    };
    let (home, undisturbed) = (Home::new(), model());
    let library = open(&home);
    let verdict = with(&home, &undisturbed, args).json()["verdict"].clone();
    let (expected, steps) = (exported(&home), count(&library, "true"));

    for position in choose(steps) {
        let (home, first, second) = (Home::new(), model(), model());
        let library = open(&home);
        // The write that would follow `position` steps never ends, so the kill finds exactly that many.
        let endless =
            "SELECT (WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n)";
        let when = if position < steps {
            format!("steps WHEN NEW.position = {position}")
        } else {
            "versions".into()
        };
        library
            .execute_batch(&format!("CREATE TRIGGER hold BEFORE INSERT ON {when} BEGIN {endless}; END"))
            .unwrap();
        let mut process = start(&home, &first, args);
        let deadline = Instant::now() + Duration::from_secs(600);
        let has_run =
            || library.query_row("SELECT count(*) > 0 FROM runs", [], |row| row.get::<_, bool>(0)).unwrap();
        while !has_run() || count(&library, "true") < position {
            assert!(
                Instant::now() < deadline && process.try_wait().unwrap().is_none(),
                "step {position} never came"
            );
            std::thread::sleep(Duration::from_millis(5));
        }
        process.kill().unwrap();
        process.wait().unwrap();
        library.execute_batch("DROP TRIGGER hold").unwrap();
        assert_eq!(count(&library, "true"), position);
        let finished_calls = count(&library, &format!("kind IN {ROLES}"));

        let project = only_project(&home);
        assert_eq!(project["run"]["state"], "stopped");
        assert_eq!(
            with(&home, &second, &["resume", project["id"].as_str().unwrap()]).json()["verdict"],
            verdict
        );
        assert_eq!(second.roles(), undisturbed.roles()[finished_calls..], "killed after {position} steps");
        assert_eq!(exported(&home), expected, "killed after {position} steps");
    }
    verdict
}

fn create_library(home: &Home) {
    home.tenon(&["config", "set", "theme", "dark"]).exits(0);
}

#[test]
fn whatever_the_model_answers_a_resumed_run_ends_as_an_unbroken_one() {
    for seed in 1..=4 {
        // An answer depends on the question alone, so it is the same after a resume.
        let answer = move |request: &tenon_tests::Received| {
            let text = request.text();
            let question =
                text.matches("Earlier, the").count() * 7 + text.matches("cannot be used").count() * 31;
            let mut random = fastrand::Rng::with_seed(seed * 1000 + (question + request.role.len()) as u64);
            match (&*request.role, random.u8(..6)) {
                ("tester" | "writer" | "debugger", 0) => Answer::text("I would rather not."),
                ("debugger", 1) => Answer::text("It is too strict.\nAPPEAL: test_r1_boundary"),
                ("writer" | "debugger", 2) => code(&RIGHT.replace(">= 50", "> 500")),
                ("writer", _) | ("debugger", 3) => code(&wrong()),
                _ => rightly(request),
            }
        };
        let mut random = fastrand::Rng::with_seed(seed);
        let choose = |steps| vec![random.usize(steps / 3..steps), random.usize(steps * 2 / 3..steps)];
        kill_at(choose, create_library, || ScriptedModel::start(answer), &["new", PROMPT, "--quick"]);
    }
}

#[test]
fn a_stored_answer_is_used_only_for_the_question_that_it_answered() {
    let (home, model) = (Home::new(), model([]));
    new(&home, &model, &["--max-calls", "3"]).exits(1);
    // Another plan makes other questions for the Tester and the Writer, at the same places in the run.
    let sql = "UPDATE steps SET result = replace(result, 'or more', 'and above') WHERE kind = 'analyzer'";
    assert_eq!(Connection::open(home.path("data/library.db")).unwrap().execute(sql, []).unwrap(), 1);
    home.tenon(&["resume", "grades", "--max-calls", "6"]).exits(0);
    assert_eq!(model.roles_but_drafter(), ["analyzer", "tester", "writer", "tester", "writer", "reviewer"]);
    assert_has(&asked(&model, "tester")[1], "50 and above");
}

#[test]
fn a_run_killed_at_each_step_resumes_to_the_same_files() {
    let model = || {
        ScriptedModel::start(
            |request| if request.role == "writer" { code(&wrong()) } else { rightly(request) },
        )
    };
    kill_at_each_step(create_library, model, &["new", PROMPT, "--quick"]);
}

#[test]
fn another_process_sees_a_run_alive_and_cancels_it() {
    let (home, model) = (Home::new(), model([("writer", Answer::Hang)]));
    let mut process = start(&home, &model, &["new", PROMPT, "--quick", "-o", "out"]);
    model.wait_for(3);
    assert_eq!(only_project(&home)["run"]["state"], "running");
    with(&home, &model, &["resume", "grades"]).exits(2);

    home.tenon(&["cancel", "grades"]).exits(0);
    assert_eq!(process.wait().unwrap().code(), Some(1));
    assert_eq!(only_project(&home)["verdict"], "stopped");
    assert_eq!(home.read("out/tests/test_grades.py"), TESTS);

    // The run goes on with the templates that it began with.
    home.write("data/templates/prompts/writer.md", "{% broken");
    with(&home, &model, &["resume", "grades", "-o", "out"]).exits(1);
    assert_eq!(model.roles(), ["analyzer", "tester", "writer", "writer"]);
    assert_eq!(home.read("out/grades.py"), RIGHT);
}

#[test]
fn a_spent_budget_stops_the_run_and_each_resume_grants_as_much_again() {
    let (home, model) = (Home::new(), model([]));
    let stopped = new(&home, &model, &["--max-calls", "1"]).exits(1).says("tenon resume").json();
    assert_eq!(
        (&stopped["verdict"], &stopped["error"]["code"]),
        (&json!("stopped"), &json!("out_of_budget"))
    );
    home.tenon(&["resume", "grades"]).exits(1);
    assert_eq!(model.roles(), ["analyzer", "tester"]);
    let done = home.tenon(&["resume", "grades", "--max-calls", "5", "--json"]).exits(0).json();
    assert_eq!((&done["spend"]["calls"], &done["model"]), (&json!(7), &json!("compatible/scripted")));
}

#[test]
fn a_resumed_run_keeps_its_destination_and_options_wherever_it_is_resumed() {
    let (home, model) = (Home::new(), model([]));
    new(&home, &model, &["--zip", "grades.zip", "--quick", "--history", "--max-calls", "1"]).exits(1);
    std::fs::remove_file(home.path("grades.zip")).unwrap();
    let elsewhere = home.write("elsewhere/kept", "").with_file_name("");
    let resume = |options: &[&str]| {
        tenon_tests::run(home.command(&[&["resume", "grades"], options].concat()).current_dir(&elsewhere))
    };
    resume(&["--zip", "other.zip", "--model", "compatible/scripted"]).exits(1).says("--max-calls");
    assert_eq!(home.read("out/tests/test_grades.py"), crate::grades::TESTS);
    std::fs::remove_file(home.path("elsewhere/other.zip")).unwrap();

    resume(&[]).exits(1).says("Verdict: unproven");
    assert_eq!(model.roles(), ["analyzer", "tester", "writer"]);
    assert_eq!(home.read("out/grades.py"), RIGHT);
    assert!(home.path("elsewhere/other.zip").exists() && !home.path("grades.zip").exists());
    assert!(!home.path("elsewhere/out").exists());
}

#[test]
fn the_repair_of_a_failing_project_reaches_the_folder_of_its_run() {
    let (home, wrong) = (Home::new(), crate::grades::wrong());
    let stubborn = tenon_tests::ScriptedModel::start(move |request| match request.role.as_str() {
        "writer" | "debugger" => crate::grades::file("This is right.", "grades.py", &wrong),
        _ => crate::grades::rightly(request),
    });
    assert_eq!(new(&home, &stubborn, &["--quick"]).exits(1).json()["verdict"], "failing");
    with(&home, &model([]), &["resume", "grades"]).exits(1).says("unproven");
    assert_eq!(home.read("out/grades.py"), RIGHT);
}
