//! What only Docker can get wrong: images, remote engines, containers left behind, and an engine that dies.

use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::unix::net::UnixStream;
use std::process::Stdio;
use std::sync::Arc;

use rustix::process::Signal;
use serde_json::json;
use tenon_tests::{Answer, ScriptedModel, eventually, free_port, repository, run};

use crate::engine::{Engine, image_of};
use crate::place::{Place, Started};
use crate::samples::PYTHON;

const WAITS: &str = "import time; print('ready', flush=True); time.sleep(600)";

fn use_image(place: &Place, image: &str) {
    let manifest =
        std::fs::read_to_string(repository().join("templates/languages/python/manifest.toml")).unwrap();
    place
        .home
        .write("data/templates/languages/python/manifest.toml", manifest.replace(&image_of("python"), image));
}

#[test]
fn an_image_is_pulled_with_progress_or_found_missing() {
    let (place, engine) = (Place::new("docker"), Engine::shared());
    let address = format!("127.0.0.1:{}", free_port());
    let store = place.home.path("registry");
    let settings = format!(
        "{{version: 0.1, http: {{addr: '{address}'}}, storage: {{filesystem: {{rootdirectory: {store:?}}}}}}}"
    );
    let mut registry = place.home.program("docker-registry");
    registry
        .arg("serve")
        .arg(place.home.write("registry.yml", settings))
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let _registry = Started(registry.spawn().unwrap());
    assert!(eventually(|| TcpStream::connect(&address).is_ok()));

    let image = format!("{address}/python:1");
    use_image(&place, &image);
    place.exec(&["--", "true"]).exits(3).says(&format!("The image {image} is not on")).says("docker pull");

    // A layer that the engine has under no other name, so that there is something to fetch.
    place
        .home
        .write("layer/filler", std::iter::repeat_with(|| fastrand::u8(..)).take(4 << 20).collect::<Vec<_>>());
    place.home.write("layer/Dockerfile", format!("FROM {}\nCOPY filler /\n", image_of("python")));
    let mut build = place.home.program("docker");
    run(build
        .args(["build", "--tag", &image, "layer"])
        .env("DOCKER_HOST", engine.address())
        .env("DOCKER_BUILDKIT", "0"))
    .exits(0);
    engine.docker(&["push", &image]).exits(0);
    engine.docker(&["rmi", &image]).exits(0);
    place.exec(&["--", "ls", "/filler"]).exits(0).says(&format!("{image}: pulling")).says("done 100%");
}

#[test]
fn a_remote_engine_gets_the_files_but_no_folder() {
    Engine::shared().import("python");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let place = Place::on(&format!("tcp://{}", listener.local_addr().unwrap()));
    std::thread::spawn(move || {
        for near in listener.incoming().flatten() {
            let far = UnixStream::connect(Engine::shared().socket()).unwrap();
            let (from, to) = (near.try_clone().unwrap(), far.try_clone().unwrap());
            std::thread::spawn(move || std::io::copy(&mut &from, &mut &to).and(to.shutdown(Shutdown::Write)));
            std::thread::spawn(move || {
                std::io::copy(&mut &far, &mut &near).and(near.shutdown(Shutdown::Write))
            });
        }
    });
    assert_eq!(place.exec(&["--", "cat", "note.txt"]).exits(0).stdout, "original");
    place.home.write("project/main.py", WAITS);
    place.skip_install();
    run(&mut place.command("run", &place.import(), &["--dir", "project"]))
        .exits(3)
        .says("remote Docker engine");
}

#[test]
fn nothing_is_left_behind_and_an_engine_that_dies_loses_no_work() {
    let engine = Engine::start();
    engine.import("python");
    let place = Place::on(&engine.address());
    place.exec(&["--", "true"]).exits(0);
    assert_eq!(engine.containers(), 0);
    for signal in [Signal::INT, Signal::KILL] {
        let tenon = Started::ready(&mut place.python(&[], WAITS));
        assert_eq!(engine.containers(), 2);
        tenon.signal(signal);
        tenon.wait();
        assert!(eventually(|| engine.containers() == 0), "{signal:?}");
    }
    // The copy of a project that a killed process leaves goes with the next command.
    place.exec(&["--", "true"]).exits(0);
    let volumes = engine.docker(&["volume", "ls", "--quiet"]).stdout;
    assert!(volumes.lines().all(|name| name.starts_with("tenon-cache-")), "{volumes}");

    place.home.write("project/main.py", WAITS);
    place.skip_install();
    let id = place.import();
    let tenon = Started::ready(&mut place.command("run", &id, &[]));
    engine.stop();
    tenon.wait().exits(3).says("The Docker engine stopped answering").says("work is kept");
    place.exec(&["--", "true"]).exits(3).says("Start Docker");
    place.home.tenon(&["export", &id, "-o", "out"]).exits(0);
    assert_eq!(place.home.read("out/main.py"), WAITS);
}

#[test]
fn full_a_run_whose_engine_dies_resumes_with_no_call_made_twice() {
    let engine = Arc::new(Engine::start());
    engine.import("python");
    let place = Place::on(&engine.address());
    let plan = json!({
        "name": "calc", "objective": "Add.", "language": "python", "smoke": { "kind": "library" },
        "requirements": [{ "id": "R1", "text": "add gives the sum.", "proof": "test" }],
        "files": [{ "path": "calc.py", "purpose": "Adds.", "interface": "def add(a: int, b: int) -> int: ...", "requirements": ["R1"] }],
    });
    let model = ScriptedModel::start(move |request| match request.role.as_str() {
        "analyzer" => Answer::json(plan.clone()),
        "tester" => Answer::text(format!("```\n{}```", PYTHON.test.1)),
        "writer" => {
            engine.stop();
            Answer::text("```\ndef add(a: int, b: int) -> int:\n    return a + b\n```")
        }
        _ => Answer::json(json!({ "findings": [] })),
    });
    let mut new = place.command("new", "Write a Python function that adds two numbers.", &model.args());
    run(&mut new).exits(3).says("The Docker engine stopped answering");
    let id = place.home.tenon(&["list", "--json"]).json()[0]["id"].take();
    let resume = [&["resume", id.as_str().unwrap(), "--sandbox", "native"][..], &model.args()].concat();
    place.home.tenon(&resume).exits(0).says("verified");
    assert_eq!(
        model.roles().iter().filter(|role| ["analyzer", "tester", "writer"].contains(&role.as_str())).count(),
        3
    );
}
