//! The execution service, the choice of a sandbox, and `tenon doctor`.

use std::os::unix::fs::{PermissionsExt as _, symlink};
use std::path::PathBuf;

use serde_json::json;
use tenon_tests::{cache, run};

use crate::engine::Engine;
use crate::place::Place;

#[test]
fn a_batch_edits_searches_and_runs_until_something_fails() {
    let place = Place::new("native");
    let done = place.batch(json!([
        { "action": "write", "path": "src/calc.py", "text": "def add(a, b):\n    return a - b\n" },
        { "action": "edit", "path": "src/calc.py", "old": "a - b", "new": "a + b" },
        { "action": "read", "path": "src/calc.py", "from": 2 },
        { "action": "search", "pattern": "add(" },
        { "action": "snippet", "code": "import calc; print(calc.add(40, 2))" },
        { "action": "run", "command": "rm note.txt" },
        { "action": "list" },
        { "action": "run", "command": "echo begun; sleep 600", "timeout": 3 },
        { "action": "list" },
    ]));
    let results = done["results"].as_array().unwrap();
    let outputs: Vec<_> = results[2..7].iter().map(|result| result["output"].as_str().unwrap()).collect();
    assert_eq!(
        outputs,
        ["    return a + b\n", "src/calc.py:1: def add(a, b):", "42", "", "src/calc.py (32 bytes)"]
    );
    assert_eq!((results.len(), &done["ok"]), (8, &json!(false)));
    let last = &results[7]["command"];
    assert_eq!(
        (&last["status"], &last["limit"], &last["stdout"]),
        (&json!(null), &json!("time"), &json!("begun\n"))
    );
    assert!(last["millis"].as_u64().unwrap() >= 3_000);
    assert_eq!(place.home.read("project/note.txt"), "original");
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let place = Place::new("native");
    let escape = place.batch(json!([{ "action": "write", "path": "../outside.txt", "text": "" }]));
    assert!(escape["output"].as_str().unwrap().contains("leaves the project"), "{escape}");
    place.home.write("batch.json", r#"[{"action": "fly"}]"#);
    place.exec(&["--batch", "batch.json"]).exits(2).says("fly");
    place.exec(&["--step", "test"]).exits(2).says("--language");
    place.exec(&["--step", "test", "--language", "cobol"]).exits(2).says("csharp, go, java");
    place.exec(&["--timeout", "0", "--", "true"]).exits(2).says("above 0");
    place.home.tenon(&["exec", "nowhere", "--", "true"]).exits(2).says("nowhere");
}

/// A folder for `PATH` with only these of the system's programs.
fn only(place: &Place, programs: &[&str]) -> PathBuf {
    let folder = place.home.write("bin/none", "").with_file_name("");
    programs.iter().for_each(|name| symlink(format!("/usr/bin/{name}"), folder.join(name)).unwrap());
    folder
}

fn script(place: &Place, name: &str, text: &str) {
    let path = place.home.write(&format!("bin/{name}"), format!("#!/bin/sh\n{text}\n"));
    std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn with_no_sandbox_nothing_runs_unless_the_user_says_so() {
    let place = Place::new("auto");
    let (path, made) = (only(&place, &["python3"]), place.home.path("made"));
    script(&place, "bwrap", "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1");
    let line = format!(": >{made:?}");
    let exec = |sandbox: &str| {
        run(place
            .home
            .command(&["exec", "project", "--sandbox", sandbox, "--", "/bin/sh", "-c", &line])
            .env("PATH", &path))
    };
    exec("auto").exits(3).says("Nothing was run").says("Permission denied").says("--sandbox none");
    exec("native").exits(3).says("bubblewrap cannot start");
    exec("docker").exits(3).says("no-docker.sock").says("Start Docker");
    assert!(!made.exists());
    exec("none").exits(0).says("without isolation");
    assert!(made.exists());
}

#[test]
fn auto_prefers_the_native_sandbox_when_the_toolchain_is_installed() {
    let place = Place::new("docker");
    let mut command = place.home.command(&["exec", "project", "--json", "--", "python3", "-V"]);
    command.env("DOCKER_HOST", Engine::shared().address());
    assert_eq!(run(&mut command).exits(0).json()["sandbox"], "bubblewrap");
    assert_eq!(run(command.env("PATH", only(&place, &["bwrap"]))).exits(0).json()["sandbox"], "docker");
}

/// uv's downloads are out of a test's reach, so a script stands in for it and hands over this machine's Python.
#[test]
fn a_missing_python_is_fetched_through_uv() {
    let place = Place::new("auto");
    let python = run(place.home.program("python3").args(["-c", "import sys; print(sys.executable)"])).stdout;
    let path = only(&place, &["bwrap", "ln", "mkdir"]);
    let install =
        format!("mkdir -p \"$5/cpython/bin\" && ln -s {:?} \"$5/cpython/bin/python3\"", python.trim());
    script(
        &place,
        "uv",
        &format!(
            "echo uv 1.0; [ $1 = --version ] && exit; [ \"$1 $2 $4\" = 'python install --install-dir' ] && {install}"
        ),
    );
    // The script cannot install packages, so it finds those that the real tools have.
    place.exec(&["--install", "--", "true"]).exits(0);
    std::fs::create_dir(place.home.path("cache")).unwrap();
    symlink(cache("tenon").join("packages"), place.home.path("cache/packages")).unwrap();
    let mut command = place.command("exec", "project", &["--install", "--", "python3", "-c", "print(6 * 7)"]);
    run(command.env("PATH", path).env("TENON_CACHE", place.home.path("cache")))
        .exits(0)
        .says("Python: fetching")
        .says("42");
}

#[test]
fn doctor_gives_the_command_for_each_missing_part() {
    let place = Place::new("auto");
    let found = place.home.tenon(&["doctor", "--json"]).exits(0).json();
    let toolchains = found["toolchains"].as_array().unwrap();
    assert!(
        toolchains.len() == 8 && toolchains.iter().all(|toolchain| toolchain["usable"] == true),
        "{found:#}"
    );
    assert_eq!(found["sandboxes"][0]["guarantees"].as_array().unwrap().len(), 11);

    let mut bare = place.home.command(&["doctor"]);
    let said =
        run(bare.env("PATH", only(&place, &[])).env_remove("DOTNET_ROOT").env_remove("JAVA_HOME")).exits(0);
    ["bubblewrap", "docker.io", "python3", "maven", "dotnet-sdk", "rustup"]
        .iter()
        .fold(said, |said, name| said.says(&format!("install {name}")));
}
