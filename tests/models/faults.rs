//! What a user sees when a provider fails.

use std::process::Stdio;
use std::time::{Duration, Instant};

use axum::response::IntoResponse;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tenon_tests::{PATIENCE, Service, poll};

use crate::server::{BEGUN, DESCRIPTION, Server, refuse, spec, stall};
use crate::user::{KEY, PROMPT, User, at};

#[test]
fn what_retrying_cannot_mend_is_asked_once_and_exits_3_with_advice() {
    let mut user = User::new();
    user.export("TENON_API_KEY", KEY);
    for (status, error, code, advice) in [
        (
            401,
            json!({ "code": "invalid_api_key", "message": "Incorrect API key" }),
            "bad_key",
            "came from TENON_API_KEY",
        ),
        (
            429,
            json!({ "code": "insufficient_quota", "message": "Check your plan" }),
            "no_credit",
            "Add credit",
        ),
        (402, json!({ "message": "Insufficient credits" }), "no_credit", "Add credit"),
        (
            404,
            json!({ "message": "The model `m` does not exist" }),
            "unknown_model",
            "tenon models compatible",
        ),
        (403, json!({ "message": "Not in this country" }), "forbidden", "from this region"),
    ] {
        let said = error["message"].as_str().unwrap().to_owned();
        let server = Server::calling(move |_| refuse(status, error.clone()));
        let project = user.make(&at(&server)).exits(3).says(&said).says(advice).json();
        assert_eq!((&project["error"]["code"], &project["verdict"]), (&json!(code), &json!("stopped")));
        assert_eq!((server.calls().len(), &project["spend"]["calls"]), (1, &json!(0)));
    }
}

#[test]
fn passing_faults_are_waited_out_in_plain_sight() {
    let server = Server::calling(|number| match number {
        0 => ([("retry-after", "1.5")], refuse(429, json!({ "message": "Slow down" }))).into_response(),
        1 => ([("retry-after-ms", "100")], refuse(529, json!({ "message": "Overloaded" }))).into_response(),
        2 => BEGUN.into_response(),
        _ => spec("compatible"),
    });
    let (user, start) = (User::new(), Instant::now());
    let ran = user.make(&at(&server)).exits(0);
    assert!(start.elapsed() >= Duration::from_millis(1_600));
    let ran = ran
        .says("Slow down. Trying again in 1.5 s")
        .says("Overloaded. Trying again in 0.1 s")
        .says("broke off");
    assert_eq!((ran.json()["description"].as_str(), server.calls().len()), (Some(DESCRIPTION), 4));
    // The broken stream reported no usage, but the model had worked on it.
    let spend = &ran.json()["spend"];
    assert_eq!((&spend["calls"], &spend["estimated"]), (&json!(2), &json!(true)));
}

#[test]
fn a_wait_of_an_hour_stops_the_run_which_can_be_resumed() {
    let server = Server::calling(|number| match number {
        0 => ([("retry-after", "3600")], refuse(429, json!("Too many requests"))).into_response(),
        _ => spec("compatible"),
    });
    let user = User::new();
    let stopped = user.make(&at(&server)).exits(3).says("a wait of 3600 s").json();
    let done = user.tenon(&["resume", stopped["id"].as_str().unwrap(), "--json"]).exits(0).json();
    assert_eq!(done["description"], DESCRIPTION);
}

#[test]
fn a_request_that_overflows_the_context_is_sent_again_shorter() {
    let overflow = json!({ "code": "context_length_exceeded", "message": "Too long" });
    let (user, server) = (User::new(), Server::calling(move |_| refuse(400, overflow.clone())));
    let notes: String =
        (0..4_000).map(|line| format!("A score of {line} is graded like any other.\n\n")).collect();
    user.home.write("notes.txt", notes);
    let plan = ["plan", crate::grades::PROMPT, "--attach", "notes.txt"];
    user.tenon(&[&plan[..], &at(&server)].concat()).exits(3).says("connections.compatible.context");
    let sizes: Vec<_> = server.calls().iter().map(|call| call.body.to_string().len()).collect();
    assert!(
        sizes.len() > 1 && sizes.is_sorted_by(|a, b| a >= b) && sizes.last() < sizes.first(),
        "{sizes:?}"
    );
}

#[test]
fn a_silent_stream_times_out() {
    let (user, server) = (User::new(), Server::calling(|_| stall()));
    user.set("connections.compatible.timeout_seconds", "1");
    let project = user.make(&at(&server)).exits(3).says("timeout_seconds").json();
    assert_eq!(project["error"]["code"], "timed_out");
}

#[test]
fn a_stream_or_a_wait_is_ended_by_an_interrupt_or_from_another_process() {
    let wait = || ([("retry-after", "299")], refuse(429, json!("Slow down"))).into_response();
    for (streaming, interrupt) in [(true, true), (true, false), (false, true), (false, false)] {
        let (user, server) =
            (User::new(), Server::calling(move |_| if streaming { stall() } else { wait() }));
        let mut command = user.command(&[&["new", PROMPT, "--json"][..], &at(&server)].concat());
        let result = std::fs::File::create(user.home.path("result.json")).unwrap();
        let mut new = Service::start(command.stdout(result).stderr(Stdio::null()));
        poll(PATIENCE, || server.calls().pop().ok_or_else(|| "no call".into())).unwrap();
        let listed = user.tenon(&["list", "--json"]).json();
        if interrupt {
            kill_process(Pid::from_child(&new.0), Signal::INT).unwrap();
        } else {
            user.tenon(&["cancel", listed[0]["id"].as_str().unwrap()]).exits(0);
        }
        // Left alone, it would go on for five minutes or more.
        let ended =
            poll(Duration::from_secs(60), || new.0.try_wait().unwrap().ok_or_else(|| "still running".into()));
        assert_eq!(ended.unwrap().code(), Some(1));
        let project: Value = user.home.read("result.json").parse().unwrap();
        assert_eq!(
            (&project["verdict"], &project["error"]["code"]),
            (&json!("stopped"), &json!("cancelled"))
        );
        assert_eq!(server.calls().len(), 1);
    }
}
