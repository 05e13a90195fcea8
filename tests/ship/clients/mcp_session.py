"""Drives `tenon mcp` with the official client. Arguments: a scenario, then the server's command line."""

import asyncio
import json
import os
import sys
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from jsonschema import Draft202012Validator
from mcp import Client, StdioServerParameters
from mcp.types import ListRootsResult, Root

ROOT = Path("root").resolve()
SPEC = json.loads((ROOT / "spec.json").read_text())
TEAM = "A team of agents in which a writer drafts a gazette"


class Session:
    def __init__(self, client, tools):
        self.client, self.tools, self.progress = client, tools, []

    async def result(self, tool, arguments):
        async def heard(_step, _total, message):
            self.progress.append(message)

        result = await self.client.call_tool(tool, arguments, read_timeout_seconds=600, progress_callback=heard)
        assert json.loads(result.content[0].text) == result.structured_content
        return result

    async def call(self, tool, **arguments):
        Draft202012Validator(self.tools[tool].input_schema).validate(arguments)
        result = await self.result(tool, arguments)
        assert not result.is_error, result.structured_content
        return result.structured_content

    async def fails(self, tool, expected, **arguments):
        result = await self.result(tool, arguments)
        assert result.is_error and expected in result.content[0].text, (tool, arguments, result.structured_content)
        return result.structured_content


@asynccontextmanager
async def session(mode="auto", roots=None, folder=ROOT, options=(), **variables):
    async def list_roots(_context):
        return ListRootsResult(roots=[Root(uri=root.as_uri()) for root in roots])

    args, env = [*sys.argv[3:], *options], {**os.environ, **variables}
    server = StdioServerParameters(command=sys.argv[2], args=args, env=env, cwd=folder)
    async with Client(server, mode=mode, list_roots_callback=None if roots is None else list_roots) as client:
        yield Session(client, {tool.name: tool for tool in (await client.list_tools()).tools})


async def until(condition):
    async with asyncio.timeout(300):
        while not await condition():
            await asyncio.sleep(0.1)


async def projects():
    async with session() as tenon:
        assert {"plan", "render", "generate", "refine", "validate", "verify", "search", "export"} <= set(tenon.tools)
        for tool in tenon.tools.values():
            Draft202012Validator.check_schema(tool.input_schema)
            assert tool.description and not {"sandbox", "base_url"} & set(tool.input_schema.get("properties", {}))
        assert "react" in [framework["id"] for framework in (await tenon.call("catalog"))["frameworks"]]

        plan = await tenon.call("plan", prompt=TEAM, no_llm=True, framework="crewai")
        assert (plan["kind"], plan["spec"]["framework"]) == ("agents", "crewai")
        assert (await tenon.call("validate", spec=plan["spec"]))["verdict"] == "validated"
        assert (await tenon.call("plan", prompt=TEAM))["spec"]["name"] == "gazette"
        preview = await tenon.call("render", spec=SPEC)
        await tenon.call("render", path="spec.json", output="rendered", zip="rendered.zip")
        assert all((ROOT / "rendered" / file["path"]).read_text() == file["text"] for file in preview["files"])
        assert (await tenon.call("validate", path="rendered"))["verdict"] == "validated"

        made = await tenon.call("generate", spec=SPEC, zip="generated.zip")
        assert made["verdict"] == "validated" and {"Rendering", "Saving"} <= set(tenon.progress), tenon.progress
        assert (await tenon.call("refine", id="gazette", prompt="Add an editor"))["version"] == 2
        assert "Tighten it." in (await tenon.call("show", id=made["id"][:6], file="spec.json"))["text"]
        assert [found["id"] for found in (await tenon.call("search", query="gazet"))["projects"]] == [made["id"]]
        assert (await tenon.call("search", query="zebra"))["projects"] == []
        await tenon.call("export", id="gazette", version=1, output="exported")
        assert (ROOT / "exported/spec.json").read_text() == (ROOT / "rendered/spec.json").read_text()

        await tenon.fails("generate", "The prompt is empty")
        await tenon.fails("generate", "unknown field `sandbox`", spec=SPEC, sandbox="none")
        await tenon.fails("generate", "rendered", spec=SPEC, output="rendered")
        await tenon.fails("validate", "exactly one")
        await tenon.fails("render", "invalid_spec", spec={"name": "half"})
        await tenon.fails("export", "nowhere", id="gazette")
        await tenon.fails("resume", "nothing_to_resume", id="gazette")
        assert len((await tenon.call("search"))["projects"]) == 1


async def execution():
    folder = ROOT / "sums"
    folder.mkdir()
    (folder / ".env").write_text("KEY=private\n")
    at = {"folder": "sums"}
    async with session() as tenon:
        test = "from sums import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n"
        await tenon.call("write_file", path="sums.py", text="def add(a, b):\n    return a - b\n", **at)
        await tenon.call("write_file", path="tests/test_sums.py", text=test, **at)
        assert (folder / "tests/test_sums.py").read_text() == test
        assert ".env" not in (await tenon.call("list_files", **at))["output"]
        assert (await tenon.call("grep_files", pattern="a . b", **at))["output"] == "sums.py:2: return a - b"
        await tenon.fails("read_file", "There is no file", path=".env", **at)
        await tenon.fails("write_file", ".env", path=".env", text="", **at)
        await tenon.fails("write_file", "belongs to git", path=".git/config", text="", **at)
        assert (folder / ".env").read_text() == "KEY=private\n"

        report = (await tenon.call("run_tests", **at))["report"]
        assert [case["outcome"] for case in report["tests"]] == ["failed"], report
        await tenon.call("edit_file", path="sums.py", old="a - b", new="a + b", **at)
        assert (await tenon.call("read_file", path="sums.py", **at, **{"from": 2}))["output"] == "    return a + b\n"
        verdict = await tenon.call("verify", path="sums")
        assert (verdict["verdict"], verdict["basis"]) == ("verified", "tests_only"), verdict
        await tenon.fails("verify", "not in a git repository", path="sums", base="HEAD")
        commit = "git init -q; git add sums.py tests; git -c user.name=t -c user.email=t@example.org commit -qm first"
        await (await asyncio.create_subprocess_shell(commit, cwd=folder)).wait()
        (folder / "tests/test_sums.py").write_text(test + "\n\ndef test_zero():\n    assert add(0, 0) == 0\n")
        verdict = await tenon.call("verify", path="sums", base="HEAD")
        assert (verdict["verdict"], verdict["basis"]) == ("validated", "change"), verdict

        ran = await tenon.call("run_command", command=f"rm sums.py; test -e {ROOT}/spec.json || echo hidden", **at)
        assert (ran["output"], ran["kept"]) == ("hidden", False) and "sums.py" in ran["changed"], ran
        assert (folder / "sums.py").exists()
        actions = [
            {"action": "write", "path": "n.txt", "text": "4"},
            {"action": "run", "command": "cat n.txt n.txt > twice.txt"},
            {"action": "snippet", "code": "from sums import add\nprint(add(int(open('twice.txt').read()), 1))"},
        ]
        await tenon.fails(
            "run_batch", "no file", actions=[*actions[:1], {"action": "read", "path": "x"}], keep=True, **at
        )
        assert not (folder / "n.txt").exists()
        assert (await tenon.call("run_batch", actions=actions, keep=True, **at))["results"][2]["output"] == "45"
        assert (folder / "twice.txt").read_text() == "44"


async def cancellation():
    marker = f"{os.getpid()}.5"

    async def is_sleeping():
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if (process / "cmdline").read_bytes() == f"sleep\0{marker}\0".encode():
                    return True
        return False

    async with session() as tenon:

        async def is_waiting():
            return any("planner" in line for line in tenon.progress)

        async def has_stopped():
            return [found["run"]["state"] for found in (await tenon.call("search"))["projects"]] == ["stopped"]

        async def is_gone():
            return not await is_sleeping()

        call = asyncio.create_task(tenon.call("generate", prompt=f"{TEAM}; never answer"))
        await until(is_waiting)
        call.cancel()
        await until(has_stopped)

        call = asyncio.create_task(tenon.call("run_command", command=f"sleep {marker}", timeout=3000))
        await until(is_sleeping)
        call.cancel()
        await until(is_gone)


async def roots():
    first, second, outside = (Path(name).resolve() for name in ("first été", "second", "root-outside"))
    for folder in (first, second, outside):
        folder.mkdir()
        (folder / "note.txt").write_text(folder.name)
    for root in (ROOT, second):
        (root / "link").symlink_to(outside)
        (root / "dangling").symlink_to(outside / "new")

    async def refuses_all_outside(tenon, root):
        await tenon.fails("read_file", "There is no file", folder=str(root), path="link/note.txt")
        for path in (outside, "../root-outside", root / "link", root / "dangling", root / "x/../link", root / ".git"):
            for tool, arguments in {
                "render": {"spec": SPEC, "zip": f"{path}/x.zip"},
                "generate": {"spec": SPEC, "output": f"{path}/x"},
                "export": {"id": "gazette", "output": f"{path}/x"},
                "validate": {"path": str(path)},
                "verify": {"path": str(path)},
                "write_file": {"folder": str(path), "path": "x", "text": ""},
                "run_command": {"folder": str(path), "command": "true"},
                "run_tests": {"folder": str(path)},
            }.items():
                await tenon.fails(tool, "outside_roots", **arguments)
        assert [file.name for file in outside.iterdir()] == ["note.txt"]

    for given in (None, []):
        async with session(roots=given) as tenon:
            await tenon.call("validate", path="spec.json")
            await refuses_all_outside(tenon, ROOT)
    # The protocol's two generations ask for roots in different ways.
    for mode in ("legacy", "auto"):
        given = [first, second]
        async with session(mode, given) as tenon:
            assert (await tenon.call("read_file", path="note.txt"))["output"] == "first été"
            await tenon.fails("write_file", "leaves the project", path="../root-outside/x", text="")
            await tenon.fails("validate", "outside_roots", path=str(ROOT / "spec.json"))
            await tenon.call("render", spec=SPEC, zip=str(second / "x.zip"))
            await refuses_all_outside(tenon, second)
            given.pop()
            await tenon.fails("render", "outside_roots", spec=SPEC, zip=str(second / "x.zip"))


async def home():
    disk, users = Path("disk").resolve(), Path("users").resolve()
    for folder in (disk / "ada/notes", disk / "ada/code", users):
        folder.mkdir(parents=True)
        (folder / "name.txt").write_text(folder.name)
    (users / "ada").symlink_to(disk / "ada")
    ada = {"HOME": str(users / "ada")}

    for folder in (users / "ada", disk / "ada", users, disk, disk.parent):
        async with session(roots=[], folder=folder, **ada) as tenon:
            await tenon.fails("list_files", "--root")
            await tenon.fails("write_file", "no_roots", path=".profile", text="")
            await tenon.fails("render", "no_roots", spec=SPEC, zip=str(disk / "ada/notes/x.zip"))
            await tenon.call("render", spec=SPEC)
    async with session(folder=users / "ada/notes", **ada) as tenon:
        assert (await tenon.call("read_file", path="name.txt"))["output"] == "notes"
    named = ["--root", "code", "--root", str(disk / "ada/notes")]
    async with session(roots=[users], folder=users / "ada", options=named, **ada) as tenon:
        assert (await tenon.call("read_file", path="name.txt"))["output"] == "code"
        assert (await tenon.call("read_file", folder="../notes", path="name.txt"))["output"] == "notes"
        for folder in ("..", str(users)):
            await tenon.fails("list_files", "outside_roots", folder=folder)


async def resuming():
    async with session(options=["--max-calls", "0"]) as tenon:
        inside, outside = [
            await tenon.fails("generate", "out_of_budget", prompt=f"{TEAM} {name}", output=name) for name in "ab"
        ]
    async with session(options=["--max-calls", "2"]) as tenon:
        await tenon.call("resume", id=inside["id"])
    Path("other").mkdir()
    async with session(folder=Path("other").resolve(), options=["--max-calls", "2"]) as tenon:
        await tenon.call("resume", id=outside["id"])
    assert (ROOT / "a/spec.json").exists() and not (ROOT / "b").exists()


async def questions():
    async with session() as tenon:
        asked = await tenon.call("generate", prompt="Write a Python function is_even(n)", effort="medium", output="out")
        assert (asked["verdict"], asked["questions"][0]["options"]) == ("unproven", ["True", "an error"])
        await tenon.fails("answer", "no_question", id=asked["id"], answers=[{"question": "Q7", "answer": "True"}])
        done = await tenon.call("answer", id=asked["id"], answers=[{"question": "Q1", "answer": "an error"}])
        assert (done["verdict"], done["questions"]) == ("verified", [])
    assert "ValueError" in (ROOT / "out/parity.py").read_text()


SCENARIOS = (projects, execution, cancellation, roots, home, resuming, questions)
asyncio.run({run.__name__: run for run in SCENARIOS}[sys.argv[1]]())
