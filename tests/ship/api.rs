//! The REST routes, alone and under load.

use std::io::{Cursor, Read as _};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tenon_tests::{Answer, ScriptedModel};

use crate::{build, planned_by, serve, spec, text};

#[test]
fn a_project_is_made_found_changed_and_downloaded() {
    let (server, home) = serve(&[]);
    assert_eq!(server.get("/api/projects").json()["projects"], json!([]));
    let run = server.run(build("almanac"));
    assert_eq!((text(&run, "state"), text(&run, "verdict")), ("done", "validated"));
    assert_eq!(
        home.tenon(&["list", "--json"]).exits(0).json(),
        server.get("/api/projects").json()["projects"]
    );

    home.write("spec.json", spec("almanac").to_string());
    home.tenon(&["render", "spec.json", "--zip", "cli.zip"]).exits(0);
    assert!(server.zip(&run) == std::fs::read(home.path("cli.zip")).unwrap(), "the two ZIPs differ");

    // A name that looks like a number stays text, and one that is not ASCII survives the address and the header.
    server
        .ask("PATCH", "/api/projects/almanac", json!({ "name": "2024 été", "starred": true }).to_string())
        .is(200);
    let found = |query: &str| {
        server.get(&format!("/api/projects?{query}")).json()["projects"].as_array().unwrap().len()
    };
    assert_eq!(
        ["query=2024&starred=true&limit=1", "kind=code", "query=zebra", "offset=1"].map(found),
        [1, 0, 0, 0]
    );
    let download = server.get("/api/projects/2024%20%C3%A9t%C3%A9/zip?version=1").is(200);
    assert_eq!(download.headers["content-type"], "application/zip");
    assert!(
        download.headers["content-disposition"].to_str().unwrap().starts_with("attachment; filename=\"2024")
    );

    let project = format!("/api/projects/{}", text(&run, "project"));
    assert!(text(&server.get(&format!("{project}/file?path=README.md")).json(), "text").contains("almanac"));
    server.ask("DELETE", &project, "").is(200);
    assert_eq!(["", "trashed=true"].map(found), [0, 1]);
}

#[test]
fn every_list_that_grows_can_be_read_in_pages() {
    let (server, home) = serve(&[]);
    for name in ["ash", "beech", "cedar"] {
        server.run(build(name));
    }
    for _ in 0..2 {
        home.tenon(&["restore", "cedar", "1"]).exits(0);
        let mut waiting = build("oak");
        waiting["review_plan"] = json!(true);
        server.run(waiting);
    }
    for list in ["runs?", "runs?active=true&", "runs/ash/events?after=1&", "projects/cedar/versions?"] {
        let page =
            |query: &str| server.get(&format!("/api/{list}{query}")).json().as_array().unwrap().clone();
        let all = page("");
        assert!(all.len() > 1, "{list}");
        let pages: Vec<_> = (0..=all.len()).map(|offset| page(&format!("limit=1&offset={offset}"))).collect();
        assert_eq!(pages.concat(), all, "{list}");
        assert_eq!((page("offset=1"), page("limit=0")), (all[1..].to_vec(), Vec::new()));
        server.get(&format!("/api/{list}limit=-1")).fails(400, "bad_request");
    }

    for name in ["ash", "beech"] {
        home.tenon(&["delete", name]).exits(0);
    }
    for list in [&["versions", "cedar"][..], &["log", "cedar"], &["trash", "list"]] {
        let page = |options: &[&str]| home.tenon(&[list, options, &["--json"]].concat()).exits(0).json();
        assert_eq!(page(&["--offset", "1", "--limit", "1"]), json!([page(&[])[1]]), "{list:?}");
    }
}

#[test]
fn a_wrong_request_gets_its_cause_as_json() {
    let (server, home) = serve(&[]);
    for body in [&b"{"[..], b"[]", b"null", b"\xff\xfe{\0}\0", br#"{"promt": "x"}"#, br#"{"prompt": 7}"#] {
        server.ask("POST", "/api/runs", body).fails(400, "bad_request");
    }
    for path in [
        "/api/projects?limit=many",
        "/api/projects?colour=red",
        "/api/projects/%ff",
        "/api/projects/x/zip?version=-1",
        "/api/notices",
    ] {
        server.get(path).fails(400, "bad_request");
    }
    server.post("/api/runs?prompt=x", json!({})).fails(400, "bad_request");
    server.ask("POST", "/api/runs", "").fails(400, "empty_prompt");
    server.post("/api/runs", json!({ "prompt": "A Go tool that finds duplicate files" })).is(503);
    server.get("/api/projects/nobody").is(404);
    server.get("/api/nothing").fails(404, "unknown_route");
    assert!(server.ask("PUT", "/api/runs", "").fails(405, "wrong_method").headers.contains_key("allow"));
    server.ask("POST", "/api/detect", "\u{feff}{\"prompt\": \"A Go tool\"}\r\n").is(200);
    home.tenon(&["serve", "--port", server.host.rsplit(':').next().unwrap()]).exits(2).says("--port 0");
}

#[test]
fn fifty_clients_at_once_each_get_their_own_project() {
    let (server, _home) = serve(&[]);
    let start = std::sync::Barrier::new(50);
    std::thread::scope(|scope| {
        for number in 0..50 {
            let (server, start) = (&server, &start);
            scope.spawn(move || {
                let name = format!("client-{number}-of-fifty");
                start.wait();
                let run = server.run(build(&name));
                assert_eq!((text(&run, "title"), text(&run, "verdict")), (&*name, "validated"));
                let mut zip = zip::ZipArchive::new(Cursor::new(server.zip(&run))).unwrap();
                let mut written = String::new();
                let index = (0..zip.len()).find(|index| {
                    zip.by_index(*index).unwrap().enclosed_name().unwrap().ends_with("spec.json")
                });
                zip.by_index(index.unwrap()).unwrap().read_to_string(&mut written).unwrap();
                assert_eq!(
                    serde_json::from_str::<Value>(&written).unwrap()["agents"][0]["goal"],
                    format!("Write about {name}.")
                );
            });
        }
    });
    assert_eq!(server.get("/api/projects").json()["projects"].as_array().unwrap().len(), 50);
}

#[test]
fn runs_past_the_limit_are_refused_until_one_ends() {
    let model = ScriptedModel::start(|_| Answer::Hang);
    let (mut server, home) = serve(&["--max-runs", "1"]);
    let first = server.post("/api/runs", planned_by(&model)).json();
    model.wait_for(1);
    assert!(
        server
            .post("/api/runs", build("late"))
            .fails(429, "too_many_runs")
            .headers
            .contains_key("retry-after")
    );
    assert_eq!(server.get("/api/runs").json().as_array().unwrap().len(), 1);

    server.post(&format!("/api/runs/{}/cancel", text(&first, "id")), json!({})).is(200);
    assert_eq!(server.ended(&first)["error"]["code"], "cancelled");
    assert_eq!(server.run(build("late"))["verdict"], "validated");

    server.post(&format!("/api/runs/{}/resume", text(&first, "id")), json!({})).is(200);
    model.wait_for(2);
    kill_process(Pid::from_child(&server.process), Signal::INT).unwrap();
    assert_eq!(server.process.wait().unwrap().code(), Some(0));
    assert_eq!(home.tenon(&["show", text(&first, "project"), "--json"]).json()["run"]["state"], "stopped");
}
