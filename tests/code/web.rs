//! A React page with an API and a database: built, loaded in a real browser, and used.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use tenon_tests::{Answer, Home, ScriptedModel, Service, free_port, run, wait_until};

use crate::grades::{asked, assert_has, code, file, no_findings, with};

const API: &str = r#"import express, { type Express } from "express";
import type { Database } from "./database";

export function createApi(db: Database): Express {
  db.exec("CREATE TABLE IF NOT EXISTS visits (id INTEGER PRIMARY KEY)");
  return express().post("/api/visits", (_, response) => {
    response.json(db.run("INSERT INTO visits DEFAULT VALUES").lastInsertRowid);
  });
}
"#;
const API_TESTS: &str = r#"import request from "supertest";
import { expect, test } from "vitest";
import { createApi } from "../server/api";
import { Database } from "../server/database";

test("R1 counts", async () => {
  const api = createApi(new Database(":memory:"));
  await request(api).post("/api/visits");
  expect((await request(api).post("/api/visits")).body).toBe(2);
});
"#;
const PAGE: &str = r#"import { useEffect, useState } from "react";

export function App() {
  const [count, setCount] = useState<number>();
  useEffect(() => {
    fetch("/api/visits", { method: "POST" }).then(async (reply) => setCount(await reply.json()));
  }, []);
  return <h1>Visit {count}</h1>;
}
"#;
const PAGE_TESTS: &str = r#"import { render, screen } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import { App } from "../src/App";

test("R2 shows the count", async () => {
  vi.stubGlobal("fetch", async () => Response.json(7));
  render(<App />);
  expect((await screen.findByText(/7/)).textContent).toBe("Visit 7");
});
"#;

/// Starts the project with a folder for its data, and gives the number of one more visit.
fn visit(home: &Home) -> Value {
    let port = free_port().to_string();
    let _server =
        Service::start(&mut home.command(&["run", "visits", "--port", &port, "--dir", "kept", "--", "kept"]));
    let curl = |args: &[&str]| run(home.program("curl").args(["-sSf", "--noproxy", "*"]).args(args));
    wait_until("the page", || curl(&[&format!("127.0.0.1:{port}")]).status == 0);
    curl(&["-XPOST", &format!("127.0.0.1:{port}/api/visits")]).exits(0).json()
}

#[test]
fn a_page_that_only_a_browser_shows_to_be_broken_is_repaired_and_its_data_is_kept() {
    let plan = json!({
        "name": "visits",
        "language": "web",
        "requirements": ["POST /api/visits gives the number of visits.", "The page shows that number."],
        "files": [
            { "path": "server/api.ts", "interface": API, "requirements": ["R1"] },
            { "path": "src/App.tsx", "interface": "export function App() {}", "requirements": ["R2"] },
        ],
    });
    // Its tests fake the API, so they pass with the wrong address.
    let model = ScriptedModel::by_role([
        ("analyzer", Answer::json(plan)),
        ("tester", code(API_TESTS)),
        ("tester", code(PAGE_TESTS)),
        ("writer", code(API)),
        ("writer", code(&PAGE.replace("/api/visits", "/visits"))),
        ("debugger", file("The address was wrong.", "src/App.tsx", PAGE)),
        ("reviewer", no_findings()),
    ]);
    let home = Home::new();
    let project = with(&home, &model, &["new", "A visit counter with React and a database"]).exits(0).json();
    assert_eq!((&project["verdict"], &project["language"]), (&json!("verified"), &json!("web")));
    // The page does not import the API, but its agents need the contract.
    for role in ["tester", "writer"] {
        assert_has(&asked(&model, role)[1], "POST /api/visits gives the number of visits.");
    }
    assert_has(&asked(&model, "debugger")[0], "404 (Not Found) (/visits)");
    assert_has(&project["assessment"]["evidence"].to_string(), "renders in a browser");
    let report = home.tenon(&["show", "visits", ".tenon/report.md"]).exits(0).stdout;
    assert_has(&report, "- **ran**: npm test\n- **ran**: npm start\n");
    assert_has(&report, "Open http://127.0.0.1:$PORT/");

    std::fs::create_dir(home.path("kept")).unwrap();
    assert_eq!([visit(&home), visit(&home)], [1, 2]);
}

#[test]
fn a_blank_page_or_an_error_fails_the_smoke_check_and_no_browser_leaves_it_open() {
    let smoke = |body: &str, home: &Home| {
        home.write("page/index.html", format!("<!doctype html><body>{body}"));
        let args = ["exec", "page", "--language", "javascript", "--get", "/", "--json"];
        let path = format!("{}:{}", home.path("bin").display(), std::env::var("PATH").unwrap());
        run(home.command(&args).env("PATH", path)).json()["smoke"].take()
    };
    let home = Home::new();
    assert_eq!(smoke("Hello", &home)["passed"], true);
    for (body, fault) in [
        ("<div></div>", "The page is blank."),
        ("Hello<script>console.error('no data')</script>", "console.error: no data"),
        ("Hello<script>setTimeout(() => missing(), 50)</script>", "missing is not defined"),
    ] {
        let smoked = smoke(body, &home);
        assert_eq!((&smoked["passed"], &smoked["lacks"]), (&json!(false), &Value::Null), "{body}");
        assert_has(smoked["output"].as_str().unwrap(), fault);
    }

    // This browser gives its version, and then cannot start.
    let home = Home::new();
    let browser = home.write("bin/chromium", "#!/bin/sh\necho Chromium 1.0\n[ \"$1\" = --version ]\n");
    std::fs::set_permissions(browser, PermissionsExt::from_mode(0o755)).unwrap();
    assert_has(smoke("Hello", &home)["lacks"].as_str().unwrap(), "a browser");
}
