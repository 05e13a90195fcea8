"""Validates the OpenAPI document, then calls every route and checks each request and reply against it.

Arguments: the address that `tenon serve` printed, and a scripted model's.
"""

import json
import sys
import time
from http.client import HTTPConnection
from urllib.parse import urlencode

from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

HOST, TOKEN = sys.argv[1].removeprefix("http://").split("/#token=")


def send(method, path, body=None):
    connection = HTTPConnection(HOST, timeout=300)
    connection.request(method, path, json.dumps(body) if body else None, {"Authorization": f"Bearer {TOKEN}"})
    reply = connection.getresponse()
    assert reply.headers["content-type"] == "application/json", (method, path)
    return reply.status, json.load(reply)


DOCUMENT = send("GET", "/api/openapi.json")[1]
ROUTES = {route["operationId"]: (m, path, route) for path, all in DOCUMENT["paths"].items() for m, route in all.items()}
called = set()


def check(schema, value):
    Draft202012Validator({"allOf": [schema], "components": DOCUMENT["components"]}).validate(value)


def schema_of(part):
    return part["content"]["application/json"]["schema"]


def through(route_id, fields, status):
    """Builds the request from the document alone, as a generated client would."""
    method, path, route = ROUTES[route_id]
    fields = dict(fields)
    if "{id}" in path:
        path = path.replace("{id}", fields.pop("id"))
    if "requestBody" in route:
        check(schema_of(route["requestBody"]), fields)
        got, reply = send(method.upper(), path, fields)
    else:
        for name, value in fields.items():
            check(next(known["schema"] for known in route["parameters"] if known["name"] == name), value)
        query = urlencode({name: v if isinstance(v, str) else json.dumps(v) for name, v in fields.items()})
        got, reply = send(method.upper(), f"{path}?{query}" if query else path)
    assert got == status, (route_id, got, reply)
    check(schema_of(route["responses"].get(str(got), DOCUMENT["components"]["responses"]["Failure"])), reply)
    called.add(route_id)
    return reply


def call(operation, status=200, /, **fields):
    """Calls an operation by each of its routes."""
    return [through(route, fields, status) for route in (f"call_{operation}", operation) if route in ROUTES][-1]


def ended(run):
    while (run := call("get_run", id=run["id"]))["state"] == "running":
        time.sleep(0.1)
    return run


validate(DOCUMENT)
for schema in DOCUMENT["components"]["schemas"].values():
    Draft202012Validator.check_schema(schema)
assert "verdict" in DOCUMENT["components"]["schemas"]["Project"]["required"]

call("set_settings", changes={"connections.compatible.url": sys.argv[2], "model": "compatible/scripted"})
for name in "get_openapi issue_ticket catalog spec_schema get_settings list_connections current_model".split():
    call(name)
for name in "suggest_model doctor languages check_library".split():
    call(name)
call("readiness", language="python")
call("list_models", connection="compatible")
call("test_connection", connection="compatible")
call("detect", prompt="A CrewAI team that searches the web")

notes = {"name": "notes.md", "base64": "U2hv\ncnQu"}
assert call("read_attachment", **notes) == {"name": "notes.md", "text": "Short."}
for wrong in ({}, {"base64": "not base64!"}, {"text": "", "base64": ""}):
    call("start_run", 400, prompt="A team of agents", attachments=[{"name": "a", **wrong}])
plan = call("plan", prompt="A team of agents that writes a brief", attachments=[notes, {"name": "b", "text": "B."}])
call("plan_diagram", **plan)
call("check_spec", spec=plan["spec"])
call("check_spec", text="name: [")
call("render", spec=plan["spec"])
run = ended(call("start_run", prompt="A team of agents that writes a memo", options={"fresh": True}))
project = run["project"]
assert len(call("run_events", id=run["id"], after=1)) > 3
call("list_runs", active=False)
call("run_files", id=run["id"])
call("cancel_run", id=run["id"])
for route in ("resume_run", "call_resume_run"):
    waiting = ended(through("start_run", {"plan": plan, "review_plan": True}, 200))
    ended(through(route, {"id": waiting["id"]}, 200))

call("update_project", id=project, tags=["mine"], starred=True)
call("edit_files", id=project, edits=[{"path": "notes.md", "text": "Mine.\n"}])
call("list_projects", query="described", starred=True, limit=5)
call("get_project", id=project, version=1)
call("read_file", id=project, path="notes.md")
for name in "list_versions compare_versions version_patch export_project pull_project rerender_project".split():
    call(name, id=project)
call("restore_version", id=project, version=1)
assert call("version_conflicts", id=project) == []
call("import_zip", name="copy.zip", base64=call("download_project", id=project)["base64"])
copy = call("duplicate_project", id=project)["id"]
for route in ("trash_project", "call_trash_project"):
    through(route, {"id": copy}, 200)
    call("untrash_project", id=copy)
call("library_overview")
call("empty_trash")

# A project with no code is judged at once.
call(
    "edit_files",
    id=copy,
    edits=[{"path": file["path"], "text": None} for file in call("get_project", id=copy)["files"][1:]],
)
call("verify", id=copy)
call("cancel_verify", id=copy)

# These need a keyring, Ollama, a code project or a running program, so only their failures are checked.
call("set_key", 503, connection="compatible", key="not-a-real-key")
call("delete_key", 400, connection="nobody")
call("pull_model", 503, model="nothing")
call("cancel_pull", model="nothing")
call("amend_test", 404, project="nothing", path="tests/test_a.py", text="", reason="It was wrong.")
call("answer_questions", 404, id="nothing", answers=[{"question": "Q1", "answer": "True"}])
call("guide_run", 404, id="nothing", text="Keep the name.")
call("start_program", 404, id="nothing")
call("program_input", 404, session="nothing", text="")
call("stop_program", session="nothing")

assert set(ROUTES) - called == {"download_zip", "stream_run", "stream_notices"}, set(ROUTES) - called
