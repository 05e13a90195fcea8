//! Keys, in a real Secret Service, and nowhere else.

use std::io::Write as _;
use std::process::Stdio;

use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::json;
use tenon_tests::{Answer, PATIENCE, Ran, ScriptedModel, Service, binary, poll, run, tree};

use crate::grades;
use crate::server::{Server, refuse};
use crate::user::{KEY, User, at};

fn last_credentials(server: &Server) -> String {
    server.seen().last().unwrap().header("authorization").into()
}

#[track_caller]
fn assert_key_is_nowhere(user: &User, commands: &[Ran]) {
    let middle = &KEY[8..18];
    for ran in commands {
        assert!(!ran.stdout.contains(middle) && !ran.stderr.contains(middle), "{ran:?}");
    }
    for (path, bytes) in tree(&user.home.path("")) {
        assert!(!String::from_utf8_lossy(&bytes).contains(middle), "the key is in {path}");
    }
}

#[test]
fn a_key_is_stored_used_overridden_and_deleted() {
    let (mut user, server) = (User::with_keyring(), Server::planning("openai"));
    user.export("OPENAI_BASE_URL", &server.url);
    assert_eq!(user.connection("openai")["problem"]["code"], "no_key");
    let stored = user.pipe_key(&["openai"], format!("  {KEY} \r\n")).exits(0);
    assert_eq!((user.stored_keys(), &user.connection("openai")["key"]), (1, &json!("keyring")));
    let made = user.make(&[]).exits(0);
    assert_eq!(last_credentials(&server), format!("Bearer {KEY}"));
    assert_key_is_nowhere(&user, &[stored, made, user.tenon(&["config"]), user.tenon(&["models"])]);

    user.export("OPENAI_API_KEY", "sk-from-the-shell").made(&[]);
    assert_eq!(last_credentials(&server), "Bearer sk-from-the-shell");
    user.tenon(&["key", "delete", "openai"]).exits(0).says("OPENAI_API_KEY is set");
    assert_eq!(user.stored_keys(), 0);
    user.export("OPENAI_API_KEY", "").make(&["--model", "openai"]).exits(3).says("tenon key set openai");
    user.tenon(&["key", "delete", "openai"]).exits(0);
}

#[test]
fn a_key_is_read_as_editors_save_it_and_a_bad_one_replaces_nothing() {
    let (user, server) = (User::with_keyring(), Server::planning("compatible"));
    user.tenon(&["config", "add", "lab", "--url", &server.url]).exits(0);
    let utf16 = |text: String| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved: [Vec<u8>; 3] = [
        format!("\u{feff}{KEY}0\n\n").into(),
        utf16(format!("\u{feff}{KEY}1\r\n")),
        format!("\t{KEY}2").into(),
    ];
    for (number, input) in saved.iter().enumerate() {
        user.pipe_key(&["lab"], input).exits(0);
        user.tenon(&["models", "lab"]).exits(0);
        assert_eq!(last_credentials(&server), format!("Bearer {KEY}{number}"));
    }
    let wrong = [
        " \n".into(),
        format!("{KEY}\n{KEY}"),
        format!("Bearer {KEY}"),
        format!("\"{KEY}\""),
        format!("LAB_API_KEY={KEY}"),
        KEY.repeat(99),
    ];
    let mut refused = Vec::from(wrong.map(|input| user.pipe_key(&["lab"], input).exits(2)));
    refused.push(user.tenon(&["key", "set", "lab", KEY]).exits(2).says("history"));
    refused.push(user.tenon(&["key", "set", KEY]).exits(2));
    refused.push(user.tenon(&["config", "set", "connections.lab.key", KEY]).exits(2).says("tenon key set"));
    refused.push(user.tenon(&["config", "set", "connections.lab.key_variable", KEY]).exits(2));
    refused.push(
        user.tenon(&["config", "set", "connections.lab.url", &format!("{}/?key={KEY}", server.url)]).exits(2),
    );
    assert_key_is_nowhere(&user, &refused);
    user.tenon(&["models", "lab"]).exits(0);
    assert_eq!(last_credentials(&server), format!("Bearer {KEY}2"));

    user.tenon(&["config", "remove", "lab"]).exits(0);
    assert_eq!(user.stored_keys(), 0);
}

#[test]
fn a_key_typed_at_a_terminal_is_not_echoed() {
    let (user, server) = (User::with_keyring(), Server::planning("compatible"));
    let line = format!(
        "tty > terminal; '{}' key set compatible --base-url {}",
        binary("tenon").display(),
        server.url
    );
    let mut script = user.program("script");
    script
        .args(["--quiet", "--return", "--echo", "always", "--command", &line, "screen"])
        .env("SHELL", "/bin/sh");
    let mut session = Service::start(script.stdin(Stdio::piped()).stdout(Stdio::null()));
    let echo_is_off = || {
        let terminal = std::fs::read_to_string(user.home.path("terminal")).unwrap_or_default();
        let modes = run(user.program("stty").args(["--all", "--file", terminal.trim()])).stdout;
        if modes.contains(" -echo ") { Ok(()) } else { Err(modes) }
    };
    poll(PATIENCE, echo_is_off).unwrap();
    let mut keyboard = session.0.stdin.take().unwrap();
    writeln!(keyboard, "{KEY}").unwrap();
    assert!(session.0.wait().unwrap().success());
    assert!(user.home.read("screen").contains("Stored the key for compatible"));
    assert_key_is_nowhere(&user, &[user.make(&at(&server)).exits(0)]);
    assert_eq!(last_credentials(&server), format!("Bearer {KEY}"));
}

#[test]
fn with_no_keyring_the_variable_is_named_and_nothing_is_written() {
    let user = User::new();
    let refused = user.pipe_key(&["anthropic"], KEY).exits(3).says("No keyring").says("ANTHROPIC_API_KEY");
    assert_key_is_nowhere(&user, &[refused]);
    assert!(tree(&user.home.path("")).is_empty());
}

#[test]
fn a_stored_key_goes_only_to_the_server_that_it_was_stored_for() {
    let (mut user, other) = (User::with_keyring(), Server::planning("compatible"));
    let elsewhere = other.url.clone();
    let own = Server::start(move |_| {
        (StatusCode::TEMPORARY_REDIRECT, [("location", elsewhere.clone())]).into_response()
    });
    user.export("OPENAI_BASE_URL", &own.url)
        .export("WATSONX_URL", &own.url)
        .export("WATSONX_PROJECT_ID", "p-1");
    user.set("connections.compatible.url", &own.url);
    for name in ["openai", "watsonx", "compatible"] {
        user.pipe_key(&[name], KEY).exits(0);
    }

    user.make(&["--model", "openai"]).exits(3).says("redirects to");
    assert_eq!(last_credentials(&own), format!("Bearer {KEY}"));
    user.make(&["--model", "openai", "--base-url", &other.url]).exits(3).says("was stored for");
    user.export("OPENAI_BASE_URL", &other.url).tenon(&["models", "openai"]).exits(3).says("was stored for");
    user.export("WATSONX_IAM_URL", &other.url).make(&["--model", "watsonx"]).exits(3).says("was stored for");
    assert!(other.seen().is_empty());

    // A server that needs no key is still called, without one.
    user.set("connections.compatible.url", &other.url);
    user.made(&["--model", "compatible/m"]);
    assert!(!format!("{:?}", other.seen()).contains(KEY));
}

#[test]
fn a_key_that_the_server_echoes_is_in_no_output_and_no_file() {
    let mut asked = Vec::new();
    let model = ScriptedModel::start(move |request| {
        let key = request.headers["authorization"].to_str().unwrap().trim_start_matches("Bearer ");
        asked.push(request.role.clone());
        match (request.role.as_str(), asked.iter().filter(|role| **role == request.role).count()) {
            ("analyzer", 1) => Answer::Status(500, format!("Failed for {key}")),
            ("analyzer", _) => Answer::text(grades::analysis().to_string().replace("Grade a score.", key)),
            ("tester", _) => grades::code(&format!("# {key}\n{}", grades::TESTS)),
            ("writer", 1) => Answer::call(
                "run",
                json!({ "command": "env | grep -e KEY -e sk-; echo searched-$((6 * 7))" }),
            ),
            ("writer", 2) => Answer::Status(401, format!("Incorrect API key provided: {key}")),
            _ => Answer::call(
                "write",
                json!({ "path": "grades.py", "content": format!("# {key}\n{}", grades::RIGHT) }),
            ),
        }
    });
    let echo = Server::start(|request| refuse(401, json!(format!("{:?}", request.headers))));
    let mut user = User::with_keyring();
    // Everything that Tenon writes is then in the folder that is searched.
    let scratch = user.home.write("scratch/kept", "").with_file_name("").display().to_string();
    user.export("TENON_CACHE", &scratch).export("TMPDIR", &scratch).export("RUST_LOG", "trace");
    user.export("OPENAI_BASE_URL", &echo.url).export("OPENAI_API_KEY", KEY).export("TENON_API_KEY", KEY);

    let new = [&["new", grades::PROMPT, "--quick", "--history", "-o", "out"][..], &model.args()].concat();
    let mut commands =
        vec![user.tenon(&new).exits(3).says("Failed for [redacted]").says("provided: [redacted]")];
    commands.push(
        user.export("TENON_API_KEY", "").pipe_key(&["compatible", "--base-url", &model.url], KEY).exits(0),
    );
    commands.push(user.tenon(&["resume", "grades", "-o", "finished", "--json"]).exits(1));
    commands.push(user.tenon(&["models", "openai"]).exits(3).says("Bearer [redacted]"));
    commands.extend([
        user.tenon(&["show", "grades", "--json"]).exits(0),
        user.tenon(&["models", "--json"]).exits(0),
    ]);
    assert!(user.home.read("finished/grades.py").starts_with("# [redacted]\n"));
    assert_key_is_nowhere(&user, &commands);
    let in_sandbox = model.received().last().unwrap().text();
    assert!(in_sandbox.contains("searched-42") && !in_sandbox.contains(KEY), "{in_sandbox}");
}

#[test]
fn a_program_gets_a_stored_key_only_when_it_is_granted() {
    let user = User::with_keyring();
    user.pipe_key(&["openai"], KEY).exits(0);
    user.home.write("peek/main.py", "import os\n\nprint(os.environ.get('OPENAI_API_KEY', 'no key'))\n");
    let project = user.tenon(&["import", "peek", "--json"]).exits(0).json();
    let id = project["id"].as_str().unwrap();
    assert_eq!(user.tenon(&["run", id]).exits(0).stdout.trim(), "no key");
    assert_eq!(user.tenon(&["run", id, "--env", "OPENAI_API_KEY"]).exits(0).stdout.trim(), KEY);
    assert_key_is_nowhere(&user, &[]);
}
