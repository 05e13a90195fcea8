//! A page and a server in two languages, made and then changed.

use serde_json::json;
use tenon_tests::{Answer, Home, ScriptedModel};

use crate::grades::{asked, assert_has, code, no_findings, with};
use crate::shop::{call, does, edit, model, planned};

const CONTRACT: &str = "`GET /api/motto` gives the motto as a JSON string.\n";
const SERVER: &str = r#"import os

import uvicorn
from fastapi import FastAPI

app = FastAPI()


@app.get("/api/motto")
def motto() -> str:
    return "Onward"


if __name__ == "__main__":
    uvicorn.run(app, host="127.0.0.1", port=int(os.environ["PORT"]))
"#;
const SERVER_TESTS: &str = r#"from fastapi.testclient import TestClient

from motto import app


def test_r1_motto():
    assert TestClient(app).get("/api/motto").json() == "Onward"
"#;
const PAGE: &str = r#"import { useEffect, useState } from "react";

export function App() {
  const [motto, setMotto] = useState("");
  useEffect(() => {
    fetch("/api/motto").then(async (reply) => setMotto(await reply.json()));
  }, []);
  return <h1>Motto {motto}</h1>;
}
"#;
const PAGE_TESTS: &str = r#"import { render, screen } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import { App } from "../src/App";

test("R2 shows the motto", async () => {
  vi.stubGlobal("fetch", async () => Response.json("Go"));
  render(<App />);
  expect((await screen.findByText(/Go/)).textContent).toBe("Motto Go");
});
"#;

#[test]
fn full_both_parts_are_made_to_one_contract_and_a_change_that_parts_them_is_repaired() {
    let plan = json!({
        "name": "motto",
        "requirements": ["GET /api/motto gives Onward.", "The page shows the motto."],
        "libraries": ["server:fastapi", "server:pydantic", "server:uvicorn", "server:httpx2"],
        "contract": CONTRACT,
        "files": [
            { "path": "server/motto.py", "interface": SERVER, "requirements": ["R1"] },
            { "path": "web/src/App.tsx", "interface": "export function App() {}", "requirements": ["R2"] },
        ],
        "smoke": { "kind": "server", "path": "/api/motto" },
    });
    let making = ScriptedModel::by_role([
        ("analyzer", Answer::json(plan)),
        ("tester", code(SERVER_TESTS)),
        ("tester", code(PAGE_TESTS)),
        ("writer", code(SERVER)),
        ("writer", code(PAGE)),
        ("reviewer", no_findings()),
    ]);
    let home = Home::new();
    let request = "A React page with a FastAPI server that shows our motto";
    let project = with(&home, &making, &["new", request, "-o", "out", "--quick"]).exits(1).json();
    assert_eq!(project["verdict"], "unproven");
    assert_has(&project["assessment"]["evidence"].to_string(), "The page renders against the server");
    assert_eq!(home.read("out/API.md"), CONTRACT);
    for asked in [asked(&making, "tester"), asked(&making, "writer")].concat() {
        assert_has(&asked, CONTRACT);
    }

    // Each part's tests pass, but the page has the new address wrong.
    home.tenon(&["config", "set", "connections.compatible.profile", "capable"]).exits(0);
    let moved = "from fastapi.testclient import TestClient\n\nfrom motto import app\n\n\ndef test_r3_moved():\n    \
                 assert TestClient(app).get(\"/api/slogan\").json() == \"Onward\"\n";
    let changing = model([
        planned(json!({
            "kind": "feature",
            "objective": "Move the motto.",
            "requirements": [{ "id": "R1", "text": "The motto is at /api/slogan." }],
            "files": [
                { "path": "server/motto.py", "purpose": "Add the route.", "requirements": ["R1"] },
                { "path": "web/src/App.tsx", "purpose": "Call it." },
            ],
        })),
        does("tester", [call("write", json!({ "path": "server/tests/test_moved.py", "content": moved }))]),
        does(
            "writer",
            [
                edit("server/motto.py", "@app.get(", "@app.get(\"/api/slogan\")\n@app.get("),
                edit("web/src/App.tsx", "/api/motto", "/api/slogans"),
            ],
        ),
        does("debugger", [edit("web/src/App.tsx", "/api/slogans", "/api/slogan")]),
    ]);
    with(&home, &changing, &["refine", "./out", "Serve it at /api/slogan.", "--quick"])
        .exits(1)
        .says("Repairing");
    assert_has(&asked(&changing, "debugger")[0], "GET /api/slogans (status 404)");
    assert_has(&home.read("out/web/src/App.tsx"), "\"/api/slogan\"");
}
