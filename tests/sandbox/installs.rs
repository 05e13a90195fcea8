//! The install step: the user's mirror, what it adds, what it refuses to run, and how it fails.

use std::io::{BufRead as _, BufReader, Write as _};
use std::net::TcpListener;
use std::sync::mpsc;

use serde_json::json;
use tenon_tests::run;

use crate::languages::test;
use crate::place::Place;
use crate::samples::*;

/// A registry with no packages, and the request lines that it gets.
fn empty_registry() -> (String, mpsc::Receiver<String>) {
    let (listener, (sender, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let _ = sender.send(head.first().cloned().unwrap_or_default());
            let _ =
                stream.write_all(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
        }
    });
    (url, requests)
}

fn edit(place: &Place, path: &str, old: &str, new: &str) {
    let (path, text) = (format!("project/{path}"), place.home.read(&format!("project/{path}")));
    assert!(text.contains(old), "{text}");
    place.home.write(&path, text.replacen(old, new, 1));
}

#[test]
fn a_package_that_the_users_mirror_lacks_is_a_failure_that_names_it() {
    for (sample, variable, path, old, new) in [
        (PYTHON, "PIP_INDEX_URL", "pyproject.toml", "dependencies = [", "dependencies = ['absent-thing'"),
        (
            JAVASCRIPT,
            "npm_config_registry",
            "package.json",
            "\"private\"",
            r#""dependencies": {"absent-thing": "1"}, "private""#,
        ),
        (GO, "GOPROXY", "go.mod", "go 1.22\n", "go 1.22\nrequire example.test/absent-thing latest\n"),
    ] {
        let (place, (url, requests)) = (Place::new("native"), empty_registry());
        sample.write(&place, sample.right);
        edit(&place, path, old, new);
        let done = run(place.command("exec", "project", &["--json", "--step", "test"]).env(variable, url))
            .exits(1)
            .json();
        assert_eq!(done["install"]["status"], "failed", "{done:#}");
        assert!(done["install"]["output"].as_str().unwrap().contains("absent-thing"), "{done:#}");
        assert!(requests.try_iter().any(|line| line.contains("absent-thing")), "{}", sample.language);
    }
}

#[test]
fn a_mirror_that_is_down_is_not_the_projects_fault() {
    // Bound but not listening, so it stays the test's own and refuses every connection.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let place = Place::new("native");
    GO.write(&place, GO.right);
    edit(&place, "go.mod", "go 1.22\n", "go 1.22\nrequire example.test/thing latest\n");
    let mut command = place.command("exec", "project", &["--json", "--step", "install"]);
    let done =
        run(command.env("GOPROXY", format!("http://{}", socket.local_addr().unwrap()))).exits(3).json();
    assert_eq!(done["install"]["status"], "unreachable");
}

#[test]
fn an_install_runs_no_project_code_and_keeps_credentials_from_it() {
    let place = Place::new("native");
    let (url, requests) = empty_registry();
    let call = format!("node -e \"fetch('{url}')\"");
    let scripts = json!({ "preinstall": call, "postinstall": call, "prepare": call });
    place.home.write(
        "project/package.json",
        json!({ "scripts": scripts, "dependencies": { "own": "file:own" } }).to_string(),
    );
    place.home.write(
        "project/own/package.json",
        json!({ "name": "own", "version": "1.0.0", "scripts": scripts }).to_string(),
    );
    let settings = place.home.write("npmrc", "//mirror.test/:_authToken=hunter2\n");
    let look = "test -e node_modules/own && ! grep -rs hunter2 /tenon /tmp/* --exclude-dir=packages && ! env | grep hunter2";
    let mut command =
        place.command("exec", "project", &["--install", "--language", "javascript", "--", "sh", "-c", look]);
    run(command.env("NPM_CONFIG_USERCONFIG", settings).env("NPM_TOKEN", "hunter2")).exits(0);
    assert_eq!(requests.try_iter().count(), 0);
}

/// Declares a real library as `add_library` does, and uses it in the product.
fn uses_a_library(sample: &Sample, manifest: [&str; 3], body: &str, package: &str) -> serde_json::Value {
    let place = Place::new("native");
    sample.write(&place, body);
    edit(&place, manifest[0], manifest[1], manifest[2]);
    if sample.language == "go" {
        edit(&place, "calc.go", "import ", "import \"github.com/google/uuid\"\nimport ");
    }
    let done = place.exec(&["--json", "--step", "install"]).exits(0).says("packages").json();
    assert!(
        done["install"]["added"]
            .as_array()
            .unwrap()
            .iter()
            .any(|added| added.as_str().unwrap().starts_with(package)),
        "{done:#}"
    );
    let report = test(&place, &[]);
    assert_eq!(report["tests"][0]["outcome"], "passed", "{report:#}");
    done["install"]["changed"].clone()
}

#[test]
fn python_installs_and_pins_a_library() {
    let changed = uses_a_library(
        &PYTHON,
        ["pyproject.toml", "dependencies = [", "dependencies = ['six'"],
        "import six; return a + b",
        "six 1.",
    );
    assert!(changed["requirements.lock"].as_str().unwrap().contains("\nsix==1."), "{changed:#}");
}

#[test]
fn python_keeps_to_its_lock_until_that_no_longer_fits() {
    for (wanted, installed, notes) in [("six", "six 1.15.0", 0), ("six==1.16.0", "six 1.16.0", 1)] {
        let place = Place::new("native");
        PYTHON.write(&place, PYTHON.right);
        edit(&place, "pyproject.toml", "dependencies = [", &format!("dependencies = ['{wanted}'"));
        edit(&place, "requirements.lock", "\n", "\nsix==1.15.0\n");
        let done = place.exec(&["--json", "--step", "install"]).exits(0).json()["install"].take();
        assert!(done["packages"].as_array().unwrap().contains(&json!(installed)), "{done:#}");
        assert_eq!(done["notes"].as_array().unwrap().len(), notes, "{done:#}");
    }
}

#[test]
fn javascript_is_tested_without_its_formatter_if_the_mirror_lacks_that() {
    let (place, (url, _requests)) = (Place::new("native"), empty_registry());
    JAVASCRIPT.write(&place, JAVASCRIPT.right);
    let mut command = place.command("exec", "project", &["--json", "--step", "test"]);
    run(command.env("npm_config_registry", url)).exits(0).says("Prettier could not be installed");
}

#[test]
fn javascript_installs_and_pins_a_library() {
    let manifest = ["package.json", "\"private\"", r#""dependencies": {"is-number": "latest"}, "private""#];
    let changed =
        uses_a_library(&JAVASCRIPT, manifest, "return a + b; } import 'is-number'; {", "is-number 7.");
    assert!(changed["package.json"].as_str().unwrap().contains("\"^7."), "{changed:#}");
    assert!(!changed["package-lock.json"].as_str().unwrap().contains("\"resolved\""), "{changed:#}");
}

#[test]
fn go_installs_and_pins_a_library() {
    let manifest = ["go.mod", "go 1.22\n", "go 1.22\n\nrequire github.com/google/uuid latest\n"];
    let changed =
        uses_a_library(&GO, manifest, "return a + b + int(uuid.Nil[0])", "github.com/google/uuid v1.");
    assert!(
        changed["go.mod"].as_str().unwrap().contains("uuid v1.") && changed["go.sum"].is_string(),
        "{changed:#}"
    );
}

#[test]
fn rust_installs_and_pins_a_library() {
    let body = "itoa::Buffer::new().format(a + b).parse().unwrap()";
    let changed = uses_a_library(
        &RUST,
        ["Cargo.toml", "[dependencies]", "[dependencies]\nitoa = \"*\""],
        body,
        "itoa 1.",
    );
    assert!(changed["Cargo.toml"].as_str().unwrap().contains("itoa = \"1."), "{changed:#}");
}

#[test]
fn full_java_installs_a_library() {
    let gson = "<dependencies><dependency><groupId>com.google.code.gson</groupId><artifactId>gson</artifactId><version>2.11.0</version></dependency>";
    let body = "return new com.google.gson.JsonPrimitive(a + b).getAsInt();";
    uses_a_library(&JAVA, ["pom.xml", "<dependencies>", gson], body, "gson 2.11.0");
}
