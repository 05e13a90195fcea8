"""Asks tox itself what it would install and run for the project's tests."""

import json
import re
import shlex
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from choosing import Optional, text_of_tests
from declared import requirement_lines
from installer import attempt, installer_environment, tool
from places import PROJECT, ROOT, SCRATCH, cached, digest, note, require_own_cache
from pythons import Python
from sources import pyproject_in, text_of
from tasks import Task
from tenon_runner import commands

# For `tox config --format json`.
TOX = "tox>=4.71,<5"
FILES = ("tox.ini", "tox.toml", "setup.cfg", "pyproject.toml")
KEYS = ("deps", "constraints", "extras", "dependency_groups", "set_env", "change_dir", "commands_pre", "commands")
PYTHON_FACTOR = re.compile(r"(?:py|cpython)?(\d)\.?(\d+)")
# Factors of environments that try unreleased or ancient dependencies.
EXTREME = re.compile(r"main|master|latest|dev|nightly|head|tip|trunk|pre|upstream|min|low|old")
# These make the environment or belong to tox, and are not the project's choice.
TOXS_VARIABLES = re.compile(r"PIP_.*|UV_.*|TOX_.*|VIRTUAL_ENV|PATH|COVERAGE_.*|PYTHONIOENCODING")


@dataclass
class Environment:
    python: Python
    requirements: list[str]
    lists: list[Optional]
    task: Task


def is_used() -> bool:
    has_section = "[testenv" in text_of(PROJECT / "tox.ini") or "[tox:tox]" in text_of(PROJECT / "setup.cfg")
    return has_section or (PROJECT / "tox.toml").exists() or "tox" in pyproject_in(PROJECT).get("tool", {})


def ask(work: str, *arguments: str) -> Any:
    """None if tox cannot read the project's settings."""
    uses_uv = any("uv-venv" in text_of(PROJECT / name) for name in FILES)
    plugins, lacking, answer = ["tox-uv"] if uses_uv else [], Path(work, "lacking.json"), Path(work, "answer.json")
    options = ["--workdir", work, "--hashseed", "notset", "--format", "json", "-o", str(answer)]
    for _ in range(2):
        plugins += json.loads(text_of(lacking) or "{}").get("requires", [])
        program = tool("tox", [TOX, *(line for line in plugins if not re.match(r"(tox|virtualenv)\b(?!-)", line))])
        command = [str(program), "config", *options, "--no-provision", str(lacking), *arguments]
        if attempt(command, installer_environment(), PROJECT).returncode == 0:
            return json.loads(answer.read_text("utf-8"))
    return None


def names_for(python: Python, listed: list[str]) -> Iterator[str]:
    """The environments that may hold the tests on this version, the plainest first."""
    ranked = []
    for position, name in enumerate(listed):
        factors = name.split("-")
        versions = {(int(it[1]), int(it[2])) for it in map(PYTHON_FACTOR.fullmatch, factors) if it}
        is_for_any = not versions and re.fullmatch(r"py3?|python3?|unit|(unit|py)?tests?", factors[0])
        if python.version[:2] in versions or is_for_any:
            # Of several versions of a framework, the newest is the likeliest to have wheels.
            newest = [-int(number) for number in re.findall(r"\d+", name)]
            ranked.append((bool(EXTREME.search(name)), not versions, len(factors), newest, position, name))
    return (name for *_, name in sorted(ranked))


def runs_more_tests(table: dict[str, Any], plainer: dict[str, Any]) -> bool:
    """Whether it only adds optional packages that the tests mention, without which they would skip."""
    added = {*table["deps"], *table["extras"]} - {*plainer["deps"], *plainer["extras"]}
    is_same = all({*plainer[key]} <= {*table[key]} for key in ("deps", "extras", "commands"))
    is_used = all(re.fullmatch(r"[\w.-]+", name) and name.lower() in text_of_tests() for name in added)
    return bool(added) and is_same and is_used and len(table["commands_pre"]) == len(plainer["commands_pre"])


def look_up(pythons: Iterator[Python], work: str) -> dict[str, Any] | None:
    core = ask(work, "-e", "py", "--core", "-k", "env_list")
    if core is None:
        return None
    tried = []
    for python in pythons:
        tried.append(python)
        if names := list(names_for(python, core["tox"]["env_list"]))[:6]:
            break
    else:
        python, names = tried[0], ["py"]
    answer = ask(work, "--discover", python.program, "-e", ",".join(names), "-k", *KEYS)
    if answer is None:
        return None
    # A plugin's runner has only some of the keys: tox-uv's for lock files has no `deps`.
    tables = [(name, {key: answer["env"][name].get(key, []) for key in KEYS}) for name in names]
    testing = [
        (name, table) for name, table in tables if any(commands.parse(shlex.split(it)) for it in table["commands"])
    ]
    name, table = (testing or tables)[0]
    for other, fuller in testing:
        if runs_more_tests(fuller, table):
            name, table = other, fuller
    text = json.dumps(table)
    for path, stands_for in [(f"{work}/{name}/tmp", "tmp"), (f"{work}/{name}", "venv"), (work, "tmp"), (ROOT, "root")]:
        text = text.replace(str(path), f"<tenon-{stands_for}>")
    return {"python": python, "settings": text}


def read(first: Python, pythons: Iterator[Python], manifests: list[Path]) -> Environment | None:
    """The environment that holds the tests. `pythons` are all that the project allows, from `first` on."""
    if not is_used():
        return None
    # Plugins and a toxfile.py run as the settings are read.
    require_own_cache()

    def make(folder: Path) -> None:
        with tempfile.TemporaryDirectory() as work:
            (folder / "found.json").write_text(json.dumps(look_up(pythons, work)), "utf-8")

    found = json.loads(text_of(cached("tox", digest((first, PROJECT), manifests), make) / "found.json"))
    if found is None:
        note("tox could not read the project's settings, so they were not followed.")
        return None
    text = found["settings"]
    for stands_for, path in [("tmp", Path(tempfile.gettempdir())), ("venv", SCRATCH / "venv"), ("root", ROOT)]:
        text = text.replace(f"<tenon-{stands_for}>", path.as_posix())
    table = {key: value for key, value in json.loads(text).items() if value}
    lines = [*table.get("deps", []), *(f"-c {path.removeprefix('-c ')}" for path in table.get("constraints", []))]
    return Environment(
        python=Python(found["python"][0], tuple(found["python"][1])),
        requirements=list(requirement_lines("\n".join(lines), PROJECT)),
        lists=[
            *(Optional("extra", name) for name in table.get("extras", [])),
            *(Optional("group", name) for name in table.get("dependency_groups", [])),
        ],
        task=Task(
            [shlex.split(line) for line in [*table.get("commands_pre", []), *table.get("commands", [])]],
            {name: value for name, value in table.get("set_env", {}).items() if not TOXS_VARIABLES.fullmatch(name)},
            str(PROJECT / table.get("change_dir", "")),
        ),
    )
