//! A React page with a server of its own: the check that crosses between them, and the ways to start both.

use std::collections::BTreeMap;
use std::fs::File;
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt as _;
use std::time::Duration;

use serde_json::{Value, json};
use tenon_core::language::{Languages, NewProject, Pairing};
use tenon_core::{ProjectPath, Templates};
use tenon_tests::{Home, Judged, Ran, Service, free_port, poll, run, wait_until};

use crate::fixture::{Project, fixture};

const CROSSED: &str = "The page renders against the server, which answers GET /api/notes (status 200).";
/// A first start installs both parts.
const FIRST_START: Duration = Duration::from_secs(400);

/// The fixture's page and one of its servers, in the real scaffold.
fn notes(server: &str) -> Project {
    let (language, libraries): (_, &[_]) = match server {
        "fastapi" => ("python", &["fastapi", "pydantic", "uvicorn", "httpx2"]),
        "flask" => ("python", &["flask"]),
        "django" => ("python", &["django", "pytest-django"]),
        other => (other, &[]),
    };
    let mut files = BTreeMap::new();
    for (folder, source) in [("web", "web"), ("server", server)] {
        let own = fixture(&format!("pairing/{source}")).into_iter();
        files.extend(own.map(|(path, text)| (format!("{folder}/{path}"), text)));
    }
    let templates = Templates::built_in();
    let languages = Languages::load(&templates);
    let (page, pack) = (languages.get("web").unwrap(), languages.get(language).unwrap());
    let paths: Vec<_> = files.keys().map(String::as_str).collect();
    let project = NewProject { name: "notes".into(), description: "Keeps notes.", paths: &paths };
    let mut scaffold = Pairing::new(page, pack, &templates).scaffold(&project).unwrap();
    let (mut own, folder) = (scaffold.folder("server"), ProjectPath::new("server").unwrap());
    libraries.iter().for_each(|library| pack.add_library(&mut own, library).unwrap());
    scaffold.extend(own.into_iter().map(|(path, file)| (path.below(Some(&folder)), file)));
    files.extend(scaffold.texts().map(|(path, text)| (path.to_string(), text.to_owned())));

    let part = |folder: &str, language: &str, id: &str, path: &str| {
        let (requirements, smoke) =
            (json!([{"id": id, "text": "Notes."}]), json!({"kind": "server", "path": path}));
        json!({"folder": folder, "language": language, "requirements": requirements, "smoke": smoke})
    };
    let parts = [part("web", "web", "R1", "/"), part("server", language, "R2", "/api/notes")];
    Project::of(files, json!({"format": 1, "parts": parts}))
}

fn quickly(project: &Project) -> Judged {
    Judged::from(project.run(&["--quick", "--json"]))
}

fn entry_points(judged: &Judged) -> Vec<&str> {
    let all = judged.0["evidence"].as_array().unwrap().iter().filter(|it| it["kind"] == "entry_point");
    all.map(|it| it["status"].as_str().unwrap()).collect()
}

#[test]
fn a_page_must_call_routes_that_its_server_has() {
    let (right, wrong) = std::thread::scope(|scope| {
        let wrong = scope.spawn(|| {
            quickly(&notes("fastapi").replacing(r#"fetch("/api/notes")"#, r#"fetch("/api/note")"#))
        });
        (quickly(&notes("fastapi")), wrong.join().unwrap())
    });
    assert_eq!(entry_points(&right.says(CROSSED).is("unproven")), ["holds"; 3]);

    let wrong = wrong.is("failing").says("GET /api/note (status 404)");
    assert_eq!((wrong.tests("passed").len(), wrong.tests("failed").len()), (2, 0));
    assert_eq!(entry_points(&wrong), ["holds", "holds", "fails"]);
}

#[test]
fn full_a_page_is_verified_with_each_server() {
    notes("fastapi").verify().is("verified").says(CROSSED);
    for server in ["flask", "django", "go", "javascript"] {
        assert_eq!(entry_points(&quickly(&notes(server)).says(CROSSED)), ["holds"; 3], "{server}");
    }
    // Without isolation, both parts have this machine's loopback.
    Judged::from(notes("flask").run(&["--quick", "--json", "--sandbox", "none"])).says(CROSSED);
}

/// A page that shows its heading whatever happens, and runs `effect` when it loads.
fn with_page(effect: &str) -> Project {
    let page = format!(
        "import {{ useEffect }} from \"react\";\n\nexport function App() {{\n  \
         useEffect(() => {{ {effect} }}, []);\n  return <h1>Notes: milk, tea</h1>;\n}}\n"
    );
    notes("flask").with("web/src/App.tsx", &page)
}

#[test]
fn full_a_page_that_misses_its_server_fails() {
    for (effect, said) in [
        (
            r#"fetch("/api/notes", { method: "POST", headers: { "content-type": "application/json" }, body: "[]" })"#,
            "POST /api/notes (status 500)",
        ),
        (r#"fetch("/notes")"#, "request for /notes was not passed on"),
        (r#"fetch("http://localhost:8000/api/notes").catch(() => {})"#, "with no host"),
        (r#"fetch("/api/notes").then(async (reply) => (await reply.json())[0].text)"#, "Uncaught TypeError"),
    ] {
        quickly(&with_page(effect)).is("failing").says(said);
    }
}

#[test]
fn full_the_proxy_is_tried_where_the_page_cannot_be() {
    let passed_on = "Through the page's proxy, the server answers GET /api/notes with status 200.";
    let silent = quickly(&with_page("")).says("asks the server for nothing").says(passed_on);
    assert_eq!(entry_points(&silent), ["holds", "holds", "missing"]);
    let unproxied = with_page("").replacing(r#"{ "/api": {"#, r#"{ "/other": {"#).locked();
    quickly(&unproxied).is("failing").says("does not pass GET /api/notes on");

    // This browser gives its version, and then cannot start.
    let project = notes("flask");
    let home = &project.home;
    let browser = home.write("bin/chromium", "#!/bin/sh\necho Chromium 1.0\n[ \"$1\" = --version ]\n");
    std::fs::set_permissions(browser, std::fs::Permissions::from_mode(0o755)).unwrap();
    project.write(home, "project");
    let path = format!("{}:{}", home.path("bin").display(), std::env::var("PATH").unwrap());
    let ran = run(home.command(&["verify", "project", "--quick", "--json"]).env("PATH", path));
    Judged::from(ran).is("unproven").says("needs a browser").says(passed_on);
}

fn curl(home: &Home, port: u16, path: &str, args: &[&str]) -> Ran {
    run(home
        .program("curl")
        .args(["-sSf", "--noproxy", "*"])
        .args(args)
        .arg(format!("127.0.0.1:{port}{path}")))
}

/// Waits for the page, adds a note through it, and gives all the notes.
fn add_note(home: &Home, port: u16, text: &str) -> Value {
    let page =
        || Some(curl(home, port, "/", &[])).filter(|ran| ran.status == 0).ok_or_else(|| home.read("log"));
    poll(FIRST_START, page).unwrap().says("<title>Notes</title>");
    curl(home, port, "/api/notes", &["--json", &json!({"text": text}).to_string()]).exits(0);
    curl(home, port, "/api/notes", &[]).exits(0).json()
}

fn logged(home: &Home, command: &mut std::process::Command) -> Service {
    let log = File::create(home.path("log")).unwrap();
    Service::start(command.stdout(log.try_clone().unwrap()).stderr(log))
}

fn start_script(home: &Home, [page, server]: [u16; 2]) -> Service {
    let mut command = home.program("node");
    command
        .arg("project/scripts/start.mjs")
        .env("PORT", page.to_string())
        .env("API_PORT", server.to_string());
    logged(home, &mut command)
}

fn assert_closed(ports: [u16; 2]) {
    assert!(ports.iter().all(|port| TcpStream::connect(("127.0.0.1", *port)).is_err()));
}

#[test]
fn full_the_start_script_installs_starts_and_stops_both() {
    for server in ["fastapi", "flask", "django", "go", "javascript"] {
        let (project, ports) = (notes(server), [free_port(), free_port()]);
        let home = &project.home;
        project.write(home, "project");
        let mut script = start_script(home, ports);
        assert_eq!(add_note(home, ports[0], "milk"), json!([{"text": "milk"}]), "{server}");
        wait_until("the address", || {
            home.read("log").contains(&format!("Open http://127.0.0.1:{}/", ports[0]))
        });
        let again =
            run(home.program("node").arg("project/scripts/start.mjs").env("PORT", ports[0].to_string()));
        again.exits(1).says("is in use");

        rustix::process::kill_process(
            rustix::process::Pid::from_child(&script.0),
            rustix::process::Signal::INT,
        )
        .unwrap();
        assert_eq!(script.0.wait().unwrap().code(), Some(0), "{server}");
        assert_closed(ports);
    }
}

#[test]
fn full_both_stop_when_either_ends() {
    let quits = "\thttp.HandleFunc(\"/api/quit\", func(http.ResponseWriter, *http.Request) { os.Exit(3) })\n\
                 \thttp.Handle(\"/\", newHandler())\n\tlog.Fatal(";
    let project = notes("go").replacing(", newHandler()))", ", nil))").replacing("\tlog.Fatal(", quits);
    let (home, ports) = (&project.home, [free_port(), free_port()]);
    project.write(home, "project");
    home.tenon(&["import", "project"]).exits(0);
    let in_tenon = || logged(home, &mut home.command(&["run", "project", "--port", &ports[0].to_string()]));
    for (start, status) in [(&in_tenon as &dyn Fn() -> Service, 3), (&|| start_script(home, ports), 1)] {
        let mut both = start();
        add_note(home, ports[0], "milk");
        curl(home, ports[0], "/api/quit", &[]);
        assert_eq!(both.0.wait().unwrap().code(), Some(status), "{}", home.read("log"));
        assert_closed(ports);
    }

    home.write("project/web/src/App.tsx", "export const App = 1 as string;");
    assert_eq!(start_script(home, ports).0.wait().unwrap().code(), Some(1));
    assert!(home.read("log").contains("The page ended"), "{}", home.read("log"));
    assert_closed(ports);
}

#[test]
fn full_tenon_runs_both_parts_and_keeps_the_servers_data() {
    let project = notes("fastapi");
    let home = &project.home;
    project.write(home, "project");
    home.tenon(&["import", "project"]).exits(0);
    let visit = |text| {
        let port = free_port();
        let _both = logged(home, &mut home.command(&["run", "project", "--port", &port.to_string()]));
        add_note(home, port, text)
    };
    assert_eq!(visit("milk"), json!([{"text": "milk"}]));
    assert_eq!(visit("tea"), json!([{"text": "milk"}, {"text": "tea"}]));
}
