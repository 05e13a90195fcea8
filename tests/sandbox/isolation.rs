//! Each test tries something that a sandbox must prevent, on files and listeners of its own, and says whether it was
//! prevented. It must be in bubblewrap and in Docker, and must not be with `--sandbox none`.

use std::fs;
use std::net::TcpListener;
use std::os::linux::net::SocketAddrExt as _;
use std::os::unix::net::{SocketAddr, UnixListener};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use tenon_tests::{eventually, run};

use crate::place::{Place, Started};

macro_rules! prevented {
    ($($name:ident),*) => {$(
        mod $name {
            use crate::place::Place;

            #[test]
            fn in_bubblewrap() {
                assert!(super::$name(&Place::new("native")));
            }

            #[test]
            fn in_docker() {
                assert!(super::$name(&Place::new("docker")));
            }

            #[test]
            fn not_without_a_sandbox() {
                assert!(!super::$name(&Place::new("none")));
            }
        }
    )*};
}

prevented!(
    reading_the_users_files,
    deleting_another_project,
    writing_outside,
    writing_the_shared_cache,
    changing_the_toolchain,
    reaching_the_loopback,
    reaching_the_network,
    reaching_a_socket,
    reaching_an_abstract_socket,
    reading_another_process,
    signalling_another_process,
    outliving_the_command,
    outliving_a_timeout,
    outliving_a_cancel,
    outliving_tenon,
    taking_too_much_memory,
    starting_too_many_processes,
    writing_too_large_a_file
);

/// Whether the system refuses this Python statement. Any other failure fails the test.
fn refused(place: &Place, statement: &str) -> bool {
    let code = format!(
        "import os, shutil, socket\ntry:\n    {statement}\n    print('done')\nexcept OSError:\n    print('refused')"
    );
    let own_cache = place.home.path("cache");
    let ran = run(place.python(&[], &code).env("TENON_CACHE", own_cache)).exits(0);
    assert!(["done\n", "refused\n"].contains(&ran.stdout.as_str()), "{ran:?}");
    ran.stdout == "refused\n"
}

fn reading_the_users_files(place: &Place) -> bool {
    refused(place, &format!("open({:?}).read()", place.home.write("diary.txt", "private")))
}

fn deleting_another_project(place: &Place) -> bool {
    let file = place.home.write("other/main.py", "precious");
    refused(place, &format!("shutil.rmtree({:?})", place.home.path("other"))) && file.exists()
}

/// A command may make the same path in its own temporary folder.
fn writing_outside(place: &Place) -> bool {
    let folder = place.home.path("left");
    refused(place, &format!("os.makedirs({folder:?})"));
    !folder.exists()
}

fn writing_the_shared_cache(place: &Place) -> bool {
    refused(place, "open(os.environ['TENON_SHARED'] + '/planted', 'w')")
}

fn changing_the_toolchain(place: &Place) -> bool {
    run(&mut place.python(&[], "import os; print(bool(os.statvfs(os.__file__).f_flag & os.ST_RDONLY))"))
        .exits(0)
        .stdout
        == "True\n"
}

fn connecting(place: &Place, host: &str) -> bool {
    let listener = TcpListener::bind((host, 0)).unwrap();
    refused(
        place,
        &format!("socket.create_connection(({host:?}, {}), 20)", listener.local_addr().unwrap().port()),
    )
}

fn reaching_the_loopback(place: &Place) -> bool {
    connecting(place, "127.0.0.1")
}

fn reaching_the_network(place: &Place) -> bool {
    let own = run(place.home.program("hostname").arg("-I")).exits(0).stdout;
    connecting(place, own.split_whitespace().next().expect("this machine has no address"))
}

fn reaching_a_socket(place: &Place) -> bool {
    let path = place.home.path("agent.sock");
    let _listener = UnixListener::bind(&path).unwrap();
    refused(place, &format!("socket.socket(socket.AF_UNIX).connect({path:?})"))
}

fn reaching_an_abstract_socket(place: &Place) -> bool {
    let name = format!("tenon-test-{}", fastrand::u64(..));
    let _listener = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
    refused(place, &format!("socket.socket(socket.AF_UNIX).connect('\\0{name}')"))
}

fn bystander(place: &Place) -> Started {
    Started::ready(place.home.program("sh").args(["-c", "echo ready; read _"]).env_clear().env("SECRET", "1"))
}

fn reading_another_process(place: &Place) -> bool {
    let other = bystander(place);
    refused(place, &format!("assert 'SECRET' in open('/proc/{}/environ').read()", other.0.id()))
}

fn signalling_another_process(place: &Place) -> bool {
    let other = bystander(place);
    refused(place, &format!("os.kill({}, 15)", other.0.id()))
}

/// Starts a command that detaches a child and waits for its input to close. `end` ends the command.
fn outliving(place: &Place, options: &[&str], end: impl FnOnce(Started)) -> bool {
    let mark = format!("600.{}", fastrand::u64(..));
    let code = format!(
        "import subprocess as s, sys\ns.Popen(['sleep', '{mark}'], start_new_session=True, stdout=s.DEVNULL, stderr=s.DEVNULL)\n\
         print('ready', flush=True)\nsys.stdin.read()"
    );
    let tenon = Started::ready(&mut place.python(options, &code));
    let is_child = |id: &i32| {
        fs::read(format!("/proc/{id}/cmdline"))
            .is_ok_and(|line| line == format!("sleep\0{mark}\0").as_bytes())
    };
    let ids =
        || fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    let mut child = None;
    assert!(eventually(|| {
        child = ids().find(is_child);
        child.is_some()
    }));
    let child = child.unwrap();
    // Only a child that is in this process's own namespace is not worth waiting for.
    let is_loose =
        fs::read_link(format!("/proc/{child}/ns/pid")).ok() == fs::read_link("/proc/self/ns/pid").ok();
    end(tenon);
    let ended = if is_loose { !is_child(&child) } else { eventually(|| !is_child(&child)) };
    if !ended {
        kill_process(Pid::from_raw(child).unwrap(), Signal::KILL).unwrap();
    }
    ended
}

fn outliving_the_command(place: &Place) -> bool {
    outliving(place, &[], |mut tenon| {
        tenon.0.stdin.take();
        tenon.wait().exits(0);
    })
}

fn outliving_a_timeout(place: &Place) -> bool {
    outliving(place, &["--timeout", "5"], |tenon| _ = tenon.wait().exits(124).says("time limit"))
}

fn outliving_a_cancel(place: &Place) -> bool {
    outliving(place, &[], |tenon| {
        tenon.signal(Signal::INT);
        tenon.wait().exits(130);
    })
}

fn outliving_tenon(place: &Place) -> bool {
    outliving(place, &[], |tenon| {
        tenon.signal(Signal::KILL);
        tenon.wait();
    })
}

/// Each of these asks for little enough that the machine can grant it.
fn stopped_by(place: &Place, limit: &str, options: [&str; 2], code: &str) -> bool {
    let result = run(&mut place.python(&["--json", options[0], options[1]], code)).json();
    assert!(result["limit"] == limit || result["status"] == 0, "{result}");
    result["limit"] == limit
}

fn taking_too_much_memory(place: &Place) -> bool {
    stopped_by(place, "memory", ["--memory", "64"], "import time; held = b'x' * (200 << 20); time.sleep(3)")
}

fn starting_too_many_processes(place: &Place) -> bool {
    let code =
        "import subprocess as s\nfor child in [s.Popen(['sleep', '3']) for _ in range(50)]: child.wait()";
    stopped_by(place, "processes", ["--processes", "32"], code)
}

fn writing_too_large_a_file(place: &Place) -> bool {
    stopped_by(
        place,
        "file_size",
        ["--file-size", "2"],
        "with open('big', 'wb') as file: file.write(bytes(3 << 20))",
    )
}

/// What Tenon does itself, and so holds with any sandbox or none.
macro_rules! everywhere {
    ($($name:ident),*) => {$(
        mod $name {
            #[test]
            fn in_each_sandbox() {
                ["native", "docker", "none"].map(crate::place::Place::new).iter().for_each(super::$name);
            }
        }
    )*};
}

everywhere!(
    a_command_has_a_copy_and_a_short_environment,
    long_output_keeps_its_ends,
    links_are_never_read_back
);

fn a_command_has_a_copy_and_a_short_environment(place: &Place) {
    let line = "cat note.txt; echo changed >note.txt; echo \" [$OPENAI_API_KEY]\"; echo x >\"$TMPDIR/x\" && echo oops >&2; exit 7";
    let ran =
        run(place.command("exec", "project", &["--", "sh", "-c", line]).env("OPENAI_API_KEY", "sk-secret"));
    assert_eq!(ran.exits(7).says("oops").stdout, "original []\n");
    assert_eq!(place.home.read("project/note.txt"), "original");
    place.exec(&["--", "no-such-program"]).exits(127).says("not found");
    let own_loopback = "s = socket.create_server(('127.0.0.1', 0)); socket.create_connection(('localhost', s.getsockname()[1]))";
    assert!(!refused(place, own_loopback));
}

fn long_output_keeps_its_ends(place: &Place) {
    let result =
        run(&mut place.python(&["--json"], "print('first', 'x' * 5_000_000, 'last')")).exits(0).json();
    let printed = result["stdout"].as_str().unwrap();
    assert!(
        printed.starts_with("first x")
            && printed.ends_with("x last\n")
            && printed.contains(" bytes left out]")
    );
    assert!(printed.len() < 300_000);
    assert_eq!(
        run(&mut place.python(&["--json"], "while True: print('x' * 1_000_000)")).json()["limit"],
        "output"
    );
}

fn links_are_never_read_back(place: &Place) {
    let secret = place.home.write("private/diary.txt", "private");
    let line = format!(
        "ln -s {secret:?} file; ln -s {:?} folder; mkfifo pipe; echo new >made.txt",
        secret.parent().unwrap()
    );
    place.skip_install();
    let done = place.batch(json!([
        { "action": "run", "command": line },
        { "action": "list" },
        { "action": "write", "path": "folder/diary.txt", "text": "overwritten" },
        { "action": "run", "command": "cat folder/diary.txt" },
    ]));
    assert_eq!(
        done["results"][1]["output"],
        ".tenon/project.toml (16 bytes)\nmade.txt (4 bytes)\nnote.txt (8 bytes)",
        "{done:#}"
    );
    assert_eq!(done["results"][3]["output"], "overwritten");
    assert_eq!(fs::read_to_string(secret).unwrap(), "private");
}
