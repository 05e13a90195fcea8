use super::*;

fn pairing(server: &str) -> Pairing {
    let templates = Templates::built_in();
    let languages = Languages::load(&templates);
    Pairing::new(languages.get("web").unwrap(), languages.get(server).unwrap(), &templates)
}

fn scaffold(server: &str, paths: &[&str]) -> Files {
    pairing(server)
        .scaffold(&NewProject { name: "Notes".into(), description: "Keeps notes.", paths })
        .unwrap()
}

#[test]
fn a_request_names_the_servers_language() {
    let languages = Languages::load(&Templates::built_in());
    for (prompt, server) in [
        ("A todo list: a React page with a FastAPI server", Some("python")),
        ("Flask and React notes app", Some("python")),
        ("A blog in Django with a React front end", Some("python")),
        ("A React frontend and a Python 3.12 REST API", Some("python")),
        ("a react page with a go backend", Some("go")),
        ("A chat room. The UI is React, and the back end is written in Go.", Some("go")),
        ("Frontend: React\nBackend: Golang", Some("go")),
        ("A React + Go app for bookmarks", Some("go")),
        ("A shop with Rust on the server and React in the browser", Some("rust")),
        ("A Vite page on Spring Boot", Some("java")),
        ("A React dashboard with a C# API", Some("csharp")),
        ("A React page in TypeScript with a Go server, not Flask", Some("go")),
        ("A React quiz about Python, with a Go server", Some("go")),
        ("A React page with an Express server", None),
        ("React with a Node.js backend in TypeScript", None),
        ("A React page with a JavaScript server", None),
        ("A React page with a Node server that runs Python scripts", None),
        ("A React quiz about Django", None),
        ("React and Python flashcards", None),
        ("A React board for the game of Go", None),
        ("A React page where requests go to the server", None),
        ("A React page for my existing Django API", None),
        ("A React timer with no Python backend", None),
        ("A FastAPI server", None),
        ("A Flask server that should react to webhooks", None),
        ("A ReAct agent behind a FastAPI server", None),
        ("A Django site without React", None),
        ("", None),
    ] {
        assert_eq!(server_asked_for(prompt, &languages).map(|pack| &*pack.id), server, "{prompt}");
    }
}

#[test]
fn the_page_has_a_proxy_and_no_server_of_its_own() {
    let files = scaffold("python", &["web/src/App.tsx", "web/server/api.ts", "server/notes.py"]);
    assert!(files.text("web/vite.config.ts").unwrap().contains("API_PROXY_TARGET"));
    assert!(!files.text("web/package.json").unwrap().contains("express"));
    assert!(files.text("server/pyproject.toml").unwrap().contains(r#"py-modules = ["notes"]"#));
    assert!(
        !files.keys().any(|path| path.as_str().starts_with("web/server/") || path.extension() == Some("ini"))
    );
}

#[test]
fn the_start_script_runs_the_planned_entry_point() {
    for (server, paths, command) in [
        ("python", &["server/store.py", "server/notes.py"][..], r#"[python, "-m", "notes"]"#),
        ("python", &["server/store.py", "server/main.py"], r#"[python, "-m", "main"]"#),
        ("python", &["server/api.py", "server/tests/test_api.py"], r#"[python, "-m", "api"]"#),
        ("python", &["server/src/jot/app.py", "server/src/jot/__main__.py"], r#"[python, "-m", "jot"]"#),
        ("python", &[], r#"[python, "-m", "notes"]"#),
        ("go", &[], r#""go run .""#),
        ("typescript", &[], r#""npm start --silent""#),
        ("javascript", &[], r#""npm start --silent""#),
        ("rust", &[], r#""cargo run --quiet""#),
        ("java", &[], r#""mvn -q compile exec:java""#),
        ("csharp", &[], r#""dotnet run --project src/Notes""#),
    ] {
        let files = scaffold(server, paths);
        let script = files.text("scripts/start.mjs").unwrap();
        assert!(script.contains(&format!(r#"serve("server", server, {command}, "#)), "{script}");
        assert!(pairing(server).usage("Notes").contains("(cd server && "), "{server}");
    }
}

#[test]
fn pytest_is_told_of_djangos_settings() {
    let files = scaffold("python", &["server/src/notes/settings.py", "server/src/notes/urls.py"]);
    assert!(files.text("server/pytest.ini").unwrap().contains("DJANGO_SETTINGS_MODULE = notes.settings\n"));
    assert!(!scaffold("python", &["server/src/notes/settings.py"]).contains_key("server/pytest.ini"));
}

#[test]
fn conventions_give_paths_from_the_root() {
    let python = pairing("python").conventions("Notes");
    for text in ["`web/src/App.tsx`", "`server/notes.py`", "`server/tests/test_*.py`", "`python -m notes`"] {
        assert!(python.contains(text), "no {text} in {python}");
    }
    assert!(!python.contains("Express") && !python.contains("supertest"), "{python}");
    let go = pairing("go").conventions("Notes");
    assert!(
        go.contains("`server/main.go`") && go.contains("`net/http/httptest`") && !go.contains("Flask"),
        "{go}"
    );
}
