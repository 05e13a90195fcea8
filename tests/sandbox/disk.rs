//! A command cannot fill the disk, and what Tenon keeps there has a bound. Every test writes only a few megabytes.

use std::fs;
use std::time::{Duration, SystemTime};

use serde_json::json;
use tenon_tests::run;

use crate::engine::Engine;
use crate::mirror::write_project;
use crate::place::{Place, Started};

/// `fill` writes 12 files of a megabyte, and gives them back open.
const FILL: &str = "import os, time
def fill(folder):
    files = [open(f'{folder}/{n}', 'wb', 0) for n in range(12)]
    return [file for file in files if file.write(os.urandom(1 << 20))]\n";

fn limit_of(place: &Place, code: &str) -> serde_json::Value {
    run(&mut place.python(&["--json", "--disk", "8", "--timeout", "120"], &format!("{FILL}{code}"))).json()["limit"].take()
}

fn the_limit_covers_every_way_to_take_space(place: &Place) {
    for code in [
        "fill('.')",
        "fill(os.environ['HOME']); time.sleep(600)",
        "fill(os.environ['TMPDIR'])",
        "fill(os.environ['TENON_OUT'])",
        "for n in range(3000): open(f'empty-{n}', 'w')",
        "held = fill('.'); [os.remove(f.name) for f in held]; time.sleep(600)",
        "import tempfile; f = tempfile.TemporaryFile(dir='.'); os.posix_fallocate(f.fileno(), 0, 12 << 20); time.sleep(600)",
    ] {
        assert_eq!(limit_of(place, code), "disk", "{code}");
    }
    let modest = "f = open('a', 'wb'); f.write(bytes(3 << 20)); f.truncate(100 << 20); [os.link('a', f'{n}') for n in range(9)]";
    assert_eq!(limit_of(place, modest), json!(null));
}

#[test]
fn bubblewrap_limits_the_disk() {
    let place = Place::new("native");
    the_limit_covers_every_way_to_take_space(&place);
    run(&mut place.python(&["--disk", "8"], &format!("{FILL}fill('/dev/shm')")))
        .exits(137)
        .says("passed its disk limit");
}

#[test]
fn docker_limits_the_disk() {
    the_limit_covers_every_way_to_take_space(&Place::new("docker"));
}

#[test]
fn small_commands_add_up() {
    let place = Place::new("native");
    place.skip_install();
    let step =
        |name| json!({ "action": "run", "command": format!("head -c 3000000 /dev/zero >$HOME/{name}") });
    place.home.write("batch.json", json!(["a", "b", "c"].map(step)).to_string());
    let done = place.exec(&["--json", "--disk", "8", "--language", "python", "--batch", "batch.json"]).json();
    assert_eq!([0, 1, 2].map(|index| done["results"][index]["ok"] == true), [true, true, false], "{done:#}");
    assert!(done["results"][2]["output"].as_str().unwrap().contains("disk limit"), "{done:#}");
}

#[test]
fn an_install_that_passes_the_limit_leaves_a_check_unproven() {
    let place = Place::new("native");
    write_project(
        &place,
        &[
            ("app.py", "def one():\n    return 1\n"),
            ("tests/test_app.py", "from app import one\n\ndef test_one():\n    assert one() == 1\n"),
            (".tenon/project.toml", "install = 'head -c 12000000 /dev/zero >$TENON_SCRATCH/big'"),
        ],
    );
    let verify =
        |limit: &str| run(place.command("verify", "./project", &["--json"]).env("TENON_DISK_LIMIT", limit));
    assert_eq!(
        verify("8").says("passed its disk limit").says("TENON_DISK_LIMIT").json()["verdict"],
        "unproven"
    );
    verify("8 GB").says("not a number of megabytes");
}

#[test]
fn a_workspace_goes_however_it_was_left() {
    let place = Place::new("native");
    let left = place.home.write("data/work/wAbC123/scratch/big", "left by a removal that was cut short");
    let other = place.home.write("data/work/weather/notes", "not a workspace");
    for folder in ["wAbC123", "weather"] {
        let folder = fs::File::open(place.home.path(&format!("data/work/{folder}"))).unwrap();
        folder.set_modified(SystemTime::now() - Duration::from_secs(600)).unwrap();
    }
    run(&mut place.python(&[], "import os\nfor _ in range(400): os.mkdir('d'); os.chdir('d')")).exits(0);
    assert!(!left.exists() && other.exists());
    assert_eq!(fs::read_dir(place.home.path("data/work")).unwrap().count(), 1);
}

/// Makes the pack's install add two megabytes to the shared cache.
fn with_growing_cache(place: &Place) {
    let script = "import os, uuid\nopen(f\"{os.environ['TENON_SHARED']}/{uuid.uuid4()}\", 'wb').write(os.urandom(2 << 20))";
    place.home.write("data/templates/languages/python/support/install.py", script);
    write_project(place, &[("requirements.txt", "")]);
}

fn a_cache_over_its_bound_goes_once_nobody_uses_it(place: &Place) {
    with_growing_cache(place);
    let count = "import os; print(len(os.listdir(os.environ['TENON_SHARED'])), flush=True)";
    let command = |options: &[&str], code: &str| {
        let mut command = place.python(options, code);
        command.env("TENON_CACHE", place.home.path("cache")).env("TENON_CACHE_LIMIT", "3");
        command
    };
    let mut other = Started::ready(&mut command(
        &["--install"],
        &format!("print('ready', flush=True); input(); {count}"),
    ));
    // A size that was counted a moment ago is believed.
    let _ = fs::remove_file(place.home.path("cache/packages/python.size"));
    assert_eq!(run(&mut command(&["--install"], count)).exits(0).stdout, "2\n");
    assert_eq!(run(&mut command(&[], count)).exits(0).stdout, "0\n");
    std::io::Write::write_all(other.0.stdin.as_mut().unwrap(), b"\n").unwrap();
    assert_eq!(other.line(), "2\n");
    other.wait().exits(0);
    run(&mut command(&[], "")).exits(0);
}

#[test]
fn the_native_cache_is_pruned() {
    let place = Place::new("native");
    a_cache_over_its_bound_goes_once_nobody_uses_it(&place);
    assert!(!place.home.path("cache/packages/python").exists());
}

#[test]
fn dockers_cache_is_pruned() {
    let engine = Engine::start();
    engine.import("python");
    for name in ["tenon-cache-0123456789ab-4242", "somebodys"] {
        engine.docker(&["volume", "create", name]).exits(0);
    }
    a_cache_over_its_bound_goes_once_nobody_uses_it(&Place::on(&engine.address()));
    let volumes = engine.docker(&["volume", "ls", "--quiet"]).stdout;
    assert!(
        volumes.lines().count() == 3 && volumes.contains("-4242") && volumes.contains("somebodys"),
        "{volumes}"
    );
    engine.stop();
}
