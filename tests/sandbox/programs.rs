//! `tenon run`: live input and output, and nothing beyond the sandbox without a grant.

use std::io::{Read as _, Write as _};
use std::net::TcpStream;

use rustix::process::Signal;
use serde_json::json;
use tenon_tests::{Answer, ScriptedModel, eventually, free_port, run};

use crate::place::{Place, Started};

fn program(sandbox: &'static str, code: &str) -> (Place, String) {
    let place = Place::new(sandbox);
    place.home.write("project/main.py", code);
    place.skip_install();
    let id = place.import();
    (place, id)
}

#[test]
fn a_program_answers_each_line_as_it_is_typed() {
    for sandbox in ["native", "docker"] {
        let (place, id) = program(
            sandbox,
            "import sys\nprint('ready')\nfor line in sys.stdin:\n    print(line.upper(), end='')\nsys.exit(5)\n",
        );
        let mut tenon = Started::ready(&mut place.command("run", &id, &[]));
        for word in ["one\n", "two\n"] {
            tenon.0.stdin.as_mut().unwrap().write_all(word.as_bytes()).unwrap();
            assert_eq!(tenon.line(), word.to_uppercase());
        }
        tenon.0.stdin.take();
        tenon.wait().exits(5);
    }
}

const NOTES: &str = "import pathlib, sys, time
files = [pathlib.Path('out/notes.txt'), pathlib.Path('note.txt'), pathlib.Path.home() / '.notes']
files[0].parent.mkdir(exist_ok=True)
for file in files:
    with file.open('a') as notes:
        notes.write(sys.argv[1])
pathlib.Path('main.py').write_text('raise SystemExit(9)')
if sys.argv[1] == 'w':
    print('ready')
    time.sleep(600)
print(*(file.read_text() for file in files))
if sys.argv[1] == 'x':
    files[0].unlink()
";

#[test]
fn what_a_program_writes_is_there_for_its_next_run_however_it_was_stopped() {
    for sandbox in ["native", "docker"] {
        let (place, id) = program(sandbox, NOTES);
        let with = |args: &[&str]| run(&mut place.command("run", &id, args)).exits(0);
        let folder = format!("data/program-data/{id}");
        assert_eq!(with(&["--", "a"]).says(&folder).stdout, "a originala a\n");
        for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
            let tenon = Started::ready(&mut place.command("run", &id, &["--", "w"]));
            tenon.signal(signal);
            tenon.wait().exits(130);
        }
        assert_eq!(place.home.read(&format!("{folder}/out/notes.txt")), "awww");
        assert_eq!(with(&["--fresh", "--", "f"]).stdout, "f originalf f\n");
        assert_eq!(with(&["--", "x"]).stdout, "awwwx originalawwwx awwwx\n");
        assert_eq!(with(&["--", "b"]).stdout, "b originalawwwxb awwwxb\n");
        assert_eq!(place.home.tenon(&["show", &id, "note.txt"]).stdout, "original");

        with(&["--", "c"]).says("Its own note.txt takes the place of the project's.");
        place.home.write(&format!("{folder}/large"), vec![0; 1 << 20]);
        run(place.command("run", &id, &[]).env("TENON_DISK_LIMIT", "1")).exits(2).says("--fresh");

        place.home.tenon(&["delete", &id]).exits(0);
        assert!(place.home.path(&folder).exists());
        place.home.tenon(&["trash", "empty"]).exits(0);
        assert!(!place.home.path(&folder).exists());
    }
}

const SERVER: &str = "import http.server as h, os, sys
server = h.HTTPServer(('127.0.0.1', int(os.environ.get('PORT') or sys.argv[1])), h.SimpleHTTPRequestHandler)
print('ready')
server.serve_forever()
";

fn get(port: &str, path: &str) -> Option<String> {
    let (mut stream, mut answer) = (TcpStream::connect(format!("127.0.0.1:{port}")).ok()?, String::new());
    stream.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes()).ok()?;
    stream.read_to_string(&mut answer).ok().map(|_| answer)
}

#[test]
fn a_server_answers_on_its_port_only_with_the_grant() {
    for sandbox in ["native", "docker"] {
        let (place, id) = program(sandbox, SERVER);
        let port = free_port().to_string();
        let closed = Started::ready(&mut place.command("run", &id, &["--", &port]));
        assert_eq!(get(&port, "/note.txt"), None);
        drop(closed);

        let _open = Started::ready(&mut place.command("run", &id, &["--port", &port]));
        assert!(
            eventually(|| get(&port, "/note.txt").is_some_and(|answer| answer.ends_with("original"))),
            "{sandbox}"
        );
        run(&mut place.command("run", &id, &["--port", &port])).exits(2).says("cannot be opened");
        place.exec(&["--get", "/note.txt"]).exits(0).says("status 200");
        place.exec(&["--get", "/absent"]).exits(1).says("status 404");
    }
}

#[test]
fn a_project_that_is_only_a_page_is_served() {
    let place = Place::new("native");
    place.home.write("project/index.html", "<body><script src=app.js></script>");
    place.home.write("project/app.js", "document.body.append('Hello');");
    place.exec(&["--get", "/"]).exits(0).says("renders in a browser");
}

#[test]
fn a_folder_and_a_variable_are_each_a_grant() {
    for sandbox in ["native", "docker"] {
        let (place, id) = program(
            sandbox,
            "import os, sys\nopen(sys.argv[1], 'a').write(os.environ.get('GREETING', 'unset') + ' ')\n",
        );
        let file = place.home.write("notes/log.txt", "");
        let with = |args: &[&str]| run(place.command("run", &id, args).env("GREETING", "hello"));
        with(&["--", file.to_str().unwrap()]).exits(1).says("FileNotFoundError");
        with(&["--dir", "notes", "--", "notes/log.txt"]).exits(0);
        with(&["--dir", "notes", "--env", "GREETING", "--", "notes/log.txt"]).exits(0);
        assert_eq!(place.home.read("notes/log.txt"), "unset hello ");
        with(&["--env", "NOT_SET_ANYWHERE"]).exits(2).says("is not set");
    }
}

#[test]
fn a_graphical_program_needs_consent_and_then_runs_outside() {
    let (place, id) =
        program("native", "import os\nprint(os.environ['DISPLAY'])\ndef window():\n    import tkinter\n");
    place.home.tenon(&["run", &id]).exits(2).says("--display");
    run(place.home.command(&["run", &id, "--display"]).env("DISPLAY", "tests:7"))
        .exits(0)
        .says("without isolation")
        .says("tests:7");
}

#[test]
fn an_agent_project_reaches_its_model_and_serves_only_with_grants() {
    let (place, model) = (Place::new("native"), ScriptedModel::start(|_| Answer::text("Paris")));
    let spec = json!({
        "name": "quiz", "framework": "react", "llm": { "provider": "openai", "model": "scripted" },
        "runtime": { "serve_api": true, "healthcheck_path": "/health" },
        "agents": [{ "id": "guide", "role": "Guide", "goal": "Answer." }],
        "tasks": [{ "id": "answer", "description": "Name the capital of France.", "agent_id": "guide", "expected_output": "A city." }],
    });
    place.home.write("spec.json", spec.to_string());
    let id =
        place.home.tenon(&["new", "--plan", "spec.json", "--no-llm", "--json"]).exits(0).json()["id"].take();
    let url = format!("OPENAI_BASE_URL={}", model.url);
    let with = |grants: &[&str]| {
        let args = [grants, &["--env", &url, "--", "Go."]].concat();
        run(place.command("run", id.as_str().unwrap(), &args).env("OPENAI_API_KEY", "sk-granted"))
    };
    assert_ne!(with(&["--env", "OPENAI_API_KEY"]).status, 0);
    assert_eq!(model.received().len(), 0);
    with(&["--net"]);
    assert!(model.received().iter().all(|request| !format!("{:?}", request.headers).contains("sk-granted")));
    with(&["--net", "--env", "OPENAI_API_KEY"]).exits(0).says("Paris");
    assert_eq!(model.received().last().unwrap().headers["authorization"], "Bearer sk-granted");

    let port = free_port().to_string();
    let serve =
        ["--port", &port, "--env", &url, "--env", "OPENAI_API_KEY=x", "--", "--serve", "--port", &port];
    let _server = Started(place.command("run", id.as_str().unwrap(), &serve).spawn().unwrap());
    assert!(eventually(|| get(&port, "/health").is_some_and(|answer| answer.contains(" 200 "))));
}
