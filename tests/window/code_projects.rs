//! Code projects: a scripted model, and real pytest in the real sandbox.

use std::time::Duration;

use tenon_tests::{Answer, ScriptedModel, parity};

use crate::bill::{self, CHANGE, CODE, REQUEST};
use crate::desktop::Desktop;
use crate::driver::{END, ENTER, PROMPT, Window};

#[test]
fn a_run_fails_a_round_is_cancelled_and_resumes_after_a_restart() {
    let (mut repairs, (release, held)) = (0, std::sync::mpsc::channel());
    let model = ScriptedModel::start(move |request| {
        repairs += u32::from(request.role == "debugger");
        match request.role.as_str() {
            "writer" => bill::wrong(),
            "debugger" if repairs < 3 => Answer::Hang,
            "debugger" => {
                let _ = tokio::task::block_in_place(|| held.recv());
                bill::building(request)
            }
            _ => bill::building(request),
        }
    });
    let mut desktop = Desktop::start();
    desktop.watch_notifications();
    desktop.use_model(&model);
    let window = Window::open(&desktop);
    window.paste(PROMPT, REQUEST).sees("Kind Code").sees("Language Python").sees("Model compatible/scripted");

    let reworded = "A bill for nobody raises ValueError.";
    window.click("Review plan first").paste("Requirement R3", reworded).audit("plan-code");
    assert_eq!(model.roles(), ["analyzer"]);
    window
        .click("Build it")
        .sees_in(".step", "1 of 5 tests failed")
        .sees_in("[aria-current=step]", "Repair round 1");
    window.tab("Tests").sees("test_r1_odd_cents").sees("3,000 tokens in").audit("run");
    assert!(model.received()[1].text().contains(reworded));

    model.wait_for(4);
    window.click("Cancel the run").sees("Cancelled.").tab("Draft").sees("split_bill.py").audit("run-stopped");
    window.click("Resume");
    model.wait_for(5);
    window.quit(&desktop);

    let window = Window::open(&desktop);
    window.click("split-bill").sees("This run was cut off").click("Resume").click("Library");
    desktop.xdotool(&["windowminimize", "--sync", &desktop.window_titled("Tenon").unwrap()]).exits(0);
    window.until("!document.hasFocus()");
    release.send(()).unwrap();
    desktop.awaits("notifications", "The run is done: verified.");
    desktop.xdotool(&["search", "--name", "^Tenon$", "windowactivate", "%@"]);
    window
        .sees_in(".toast", "Done: verified.")
        .click("Open")
        .sees_in(".verdict h2", "Verified")
        .sees(reworded);
    let roles = ["analyzer", "tester", "writer", "debugger", "debugger", "debugger", "reviewer"];
    assert_eq!(model.roles(), roles, "a finished call was made again");
    window.tab("Activity").sees_in(".step", "5 tests passed").audit("activity");
}

#[test]
fn a_project_is_refined_compared_restored_amended_and_run() {
    let desktop = Desktop::start();
    let (first, second) = (ScriptedModel::start(bill::building), ScriptedModel::start(bill::refining));
    desktop.tenon(&["new", crate::first_start::TEAM, "--no-llm"]).exits(0);
    let request = format!("{REQUEST}. split(1000, 3) gives [334, 333, 333].");
    desktop.tenon(&[&["new", &request][..], &first.args()].concat()).exits(0);
    desktop.use_model(&second);
    let window = Window::open(&desktop);
    window
        .click("split-bill")
        .sees_in(".verdict h2", "Verified")
        .sees("Tests notice faults")
        .audit("verdict");
    window
        .sees_in(".rows code", "split(1000, 3)")
        .script("document.querySelector('.rows code').scrollIntoView()");
    window.audit("examples");
    window.tab("Report").sees_in(".markdown", "R4").audit("report");

    window.paste("Describe a change", CHANGE).keys(ENTER).sees("Version 2").sees_in(".requirement", "$10.50");
    window.tab("Versions").click("split_bill.py").sees_in(".cm-changedLine", "def dollars").audit("versions");
    window
        .click("Version 1")
        .click("Restore version 1")
        .sees("Restored version 1 as version 3")
        .click("Dismiss");
    desktop.tenon(&["export", "split-bill", "-o", "out"]).exits(0);
    assert_eq!(desktop.home.read("out/split_bill.py"), CODE);

    window
        .tab("Files")
        .click("test_split_bill.py")
        .sees("Locked")
        .focus("tests/test_split_bill.py")
        .control(END);
    window.keys(&format!("{ENTER}def test_r2_free(): assert split(0, 1, 10) == [1]")).click("Amend the test");
    window
        .fill("Why does the test change?", "Tips start at a cent")
        .audit("amend")
        .keys(ENTER)
        .sees("Version 4");
    window
        .tab("Verdict")
        .sees_in(".verdict h2", "Unchecked")
        .click("Check it")
        .sees_in(".verdict h2", "Failing");
    window.sees("Tips start at a cent").sees("1 of 6 tests failed").audit("verdict-failing");

    window.tab("Try it").paste("Arguments", "1001\n3").click("Run").sees("Ended with status 0");
    window.sees_in("[aria-label=Console]", "334 cents 334 cents 333 cents").audit("try-it");
}

#[test]
fn a_changed_test_waits_to_be_accepted() {
    let desktop = Desktop::start();
    desktop.home.write("split-bill/split_bill.py", CODE);
    desktop.home.write("split-bill/tests/test_split_bill.py", bill::TESTS);
    desktop.tenon(&["import", "split-bill"]).exits(0);
    let model = ScriptedModel::start(bill::allowing_nobody);
    let refine = ["refine", "split-bill", "A bill for nobody has no shares"];
    desktop.tenon(&[&refine[..], &model.args()].concat()).exits(1);
    let window = Window::open(&desktop);
    window
        .click("split-bill")
        .sees_in(".verdict h2", "Unproven")
        .sees("test_r3_nobody")
        .audit("changed-test");
    window.click("Accept").sees_in(".verdict h2", "Verified").sees_in(".badge", "Accepted");
}

#[test]
fn two_runs_go_on_at_once_and_a_fault_that_no_test_noticed_shows_at_its_line() {
    // Nothing tests this line, so its mutants survive.
    let untested =
        CODE.replace("def main(", "def is_large(cents: int) -> bool:\n    return cents > 0\n\n\ndef main(");
    let mut plans = 0;
    let model = ScriptedModel::start(move |request| {
        plans += u32::from(request.role == "analyzer");
        match request.role.as_str() {
            "analyzer" if plans == 1 => Answer::Hang,
            "writer" => bill::code(&untested),
            _ => bill::building(request),
        }
    });
    let desktop = Desktop::start();
    desktop.use_model(&model);
    let window = Window::open(&desktop);
    window
        .paste(PROMPT, "A Python script that waits")
        .sees("Kind Code")
        .click("Generate")
        .sees("Cancel the run");
    model.wait_for(1);
    window.click("New project").paste(PROMPT, REQUEST).click("Generate").sees("Faults that no test noticed");
    window.sees_in("nav", "Running").click("split_bill.py:");
    window.sees_in(".code-note", "No test noticed").audit("survivors");
}

#[test]
fn full_a_real_model_writes_code_whose_tests_pass() {
    let variable = |name| std::env::var(name).unwrap_or_else(|_| panic!("--full needs {name}"));
    let mut desktop = Desktop::start();
    desktop.variables.push(("OLLAMA_HOST", variable("TENON_TEST_OLLAMA_URL")));
    let (model, began) =
        (format!("ollama/{}", variable("TENON_TEST_OLLAMA_MODEL")), std::time::Instant::now());
    let window = Window::open(&desktop);
    window.keys("Create a function that calculates the Fibonacci sequence up to n terms");
    window.click("Kind").click("Code").click("Model").click(&model).click("Generate").sees("Cancel the run");
    window.until_within(
        Duration::from_secs(2 * 3600),
        "document.querySelector('.verdict, .callout + .row .primary')",
    );

    let id = desktop.tenon(&["list", "--json"]).exits(0).json()[0]["id"].as_str().unwrap().to_owned();
    let project = desktop.tenon(&["show", &id, "--json"]).json();
    println!(
        "{}\n{} in {:?}: {}",
        window.text().unwrap(),
        project["verdict"],
        began.elapsed(),
        project["spend"]
    );
    let tests = project["assessment"]["tests"]["tests"].as_array().expect("no tests ran");
    assert!(!tests.is_empty() && tests.iter().all(|test| test["outcome"] == "passed"), "{tests:?}");
    assert_ne!(project["verdict"], "failing");
    window.sees_in(".all-tests", "passed").audit("real-model");
}

#[test]
fn a_run_takes_guidance_and_a_question_gets_an_answer() {
    let (release, held) = std::sync::mpsc::channel();
    let model = ScriptedModel::start(move |request| match request.role.as_str() {
        "analyzer" if request.text().contains("Who pays") => {
            Answer::json(serde_json::json!({ "answer": "The first people in `split`." }))
        }
        "analyzer" => {
            let _ = tokio::task::block_in_place(|| held.recv_timeout(Duration::from_secs(120)));
            bill::building(request)
        }
        _ => bill::building(request),
    });
    let desktop = Desktop::start();
    desktop.tenon(&["config", "set", "connections.compatible.profile", "capable"]).exits(0);
    desktop.use_model(&model);
    let window = Window::open(&desktop);
    window.paste(PROMPT, REQUEST).sees("Kind Code").click("Generate").sees("Cancel the run");
    window.paste("Guidance for the agents", "Count in cents.").audit("guidance").keys(ENTER);
    window.sees("from their next call on");
    release.send(()).unwrap();
    window.sees_in(".verdict h2", "Verified");
    assert!(model.received()[1].text().contains("- Count in cents."));

    window.paste("Describe a change", "Who pays the odd cents?").keys(ENTER);
    window.sees_in(".markdown", "The first people in split.").sees("Nothing was changed.").audit("answer");
}

#[test]
fn a_question_is_answered_and_the_code_follows() {
    let (desktop, model) = (Desktop::start(), parity::ambiguous());
    desktop.use_model(&model);
    let window = Window::open(&desktop);
    window.paste(PROMPT, parity::PROMPT).control(ENTER).sees_in(".verdict h2", "Unproven");
    window.sees_in(".question", "What should is_even(-2) give?").sees(parity::ASSUMPTION).audit("question");
    window.paste("Your answer to Q1", "whatever you think").click("Answer and go on").sees("is no result");
    window.click("an error").holds("Your answer to Q1", "an error").click("Answer and go on");
    window
        .sees_in(".verdict h2", "Verified")
        .sees("Independent drafts agree")
        .no_longer_sees("A question for you");
    window.audit("question-answered");
}
