"""Runs a project's test commands, each in a process that has the hooks."""

from __future__ import annotations

import json
import os
import re
import runpy
import subprocess
import sys
import traceback
from pathlib import Path
from typing import Any

from . import bytecode, commands, unittest_hook
from .commands import PROJECT, Command
from .report import OUT, Report, not_set_up
from .request import REQUEST

SCRIPT = str(Path(__file__).parent.parent / "test.py")
PLUGIN = "tenon_runner.pytest_plugin"
# These plugins add linters to the tests with no option that asks for them.
NO_LINTERS = ["-pno:enabler", "-pno:checkdocs"]
# What pytest and unittest exit with when they find no test.
NO_TESTS = 5
USAGE_ERROR = 4


def add_plugin() -> None:
    os.environ["PYTEST_PLUGINS"] = ",".join(filter(None, (os.environ.get("PYTEST_PLUGINS"), PLUGIN)))


def set_variables(facts: dict[str, Any]) -> None:
    """Those that the tests would have from the project's own command."""
    for name in ("NO_COLOR", "TERM"):
        os.environ.pop(name, None)
    os.environ["TENON_PROJECT"] = str(PROJECT)
    if facts.get("is_built"):
        del os.environ["PYTHONPATH"]
    os.environ.update(facts.get("variables", {}))


def needs_restart(command: Command, facts: dict[str, Any]) -> bool:
    """Whether it has options or variables that Python reads only as it starts."""
    ours = ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED")
    # A build's own paths are left out of sys.path if PYTHONPATH has them already.
    if command.flags or facts.get("is_built"):
        return True
    return any(it.startswith("PYTHON") and it not in ours for it in facts.get("variables", {}))


def interpreter(command: Command) -> list[str]:
    """Starts test.py again, with the variables that this process now has."""
    return [sys.executable, *command.flags, SCRIPT]


def arguments_of(command: Command, is_plain: bool) -> list[str]:
    if command.target == "pytest":
        cache = f"cache_dir={os.environ['TMPDIR']}/pytest"
        # pytest empties the folder that it is given, and the sandbox may show the package cache in there.
        own = [
            re.sub(rf"^(--basetemp=)?{re.escape(os.environ['TMPDIR'])}$", r"\g<0>/base", it) for it in command.arguments
        ]
        return ["-q", "-o", cache, *NO_LINTERS, *(["--assert=plain"] if is_plain else []), *own]
    if command.is_django():
        return re.sub(r"\0--parallel([=\0](\d+|auto))?(?=\0|$)", "", "\0".join(command.arguments)).split("\0")
    return command.arguments


def start(command: Command, is_plain: bool) -> object:
    """As Python would start it. Returns what it exits with."""
    os.chdir(command.folder)
    first = os.path.dirname(os.path.abspath(command.target)) if command.is_script() else command.folder
    paths = [os.path.abspath(path) for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path]
    sys.argv = [command.target, *arguments_of(command, is_plain)]
    if command.target == "pytest":
        # Before the project's folders are searched, where a file could stand in for it.
        import pytest

        bytecode.keep_rewritten_tests()
        sys.path[:0] = [*paths, first]
        return pytest.main(sys.argv[1:])
    sys.path[:0] = [first, *paths]
    try:
        if command.is_script():
            runpy.run_path(command.target, run_name="__main__")
        else:
            runpy.run_module(command.target, run_name="__main__", alter_sys=True)
    except SystemExit as ending:
        return ending.code
    return 0


def run_here(command: Command, names: list[str], fail_fast: bool, is_plain: bool = False) -> int:
    """With `is_plain`, pytest does not rewrite assertions, which makes it faster and its messages poorer."""
    REQUEST.fail_fast = fail_fast
    REQUEST.choose(names)
    if command.target == "pytest" or command.is_script() and not command.is_django():
        add_plugin()
    unittest_hook.install()
    bytecode.keep_modules()
    if (OUT / "cover").exists():
        REQUEST.reach.start()
    error = ""
    try:
        ending = start(command, is_plain)
    except Exception:  # noqa: BLE001 - whatever the project raises as its tests load
        ending = error = traceback.format_exc()
    REQUEST.reach.finish()
    if isinstance(ending, str):
        print(ending, file=sys.stderr)
    status = int(ending) if isinstance(ending, int) else int(ending is not None)
    if command.target == "pytest" and status == USAGE_ERROR and Report.running:
        not_set_up(
            "pytest refused its options, perhaps for want of a plugin. "
            "Add that to a group or an extra named test, or give a test command."
        )
    if status not in (0, NO_TESTS) and (not Report.runs or Report.running and status == USAGE_ERROR):
        report = Report.running or Report()
        report.load_error(None, error)
        report.close(is_whole=True)
    # A project's script need not pass a failure on.
    return status or min(Report.failures, 1)


def worst(statuses: list[int]) -> int:
    return max([status for status in statuses if status != NO_TESTS] or [NO_TESTS])


def run_apart(found: list[Command], names: list[str], fail_fast: bool) -> int:
    statuses = []
    for command in found:
        request = json.dumps([command, names, fail_fast])
        ran = subprocess.run([*interpreter(command), "--one"], input=request, text=True, check=False)
        statuses.append(ran.returncode if ran.returncode >= 0 else 128 - ran.returncode)
        if fail_fast and statuses[-1] not in (0, NO_TESTS):
            break
    return worst(statuses)


def run_as_asked() -> int:
    """In a process that `run_apart` started."""
    command, names, fail_fast = json.load(sys.stdin)
    return run_here(Command(*command), names, fail_fast)


def run(names: list[str], fail_fast: bool) -> int:
    facts = commands.installed()
    set_variables(facts)
    found = commands.for_tests(facts)
    if len(found) == 1 and not needs_restart(found[0], facts):
        return run_here(found[0], names, fail_fast)
    return run_apart(found, names, fail_fast)


def run_line(line: str) -> int:
    """A project's own line of the shell. Each Python that it starts gets the hooks from startup/sitecustomize.py."""
    set_variables(commands.installed())
    startup = str(Path(SCRIPT).with_name("startup"))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, (startup, os.environ.get("PYTHONPATH"))))
    # With these, `uv run` and `poetry run` use what is installed.
    venv = os.path.join(os.environ["TENON_SCRATCH"], "venv")
    if os.path.exists(venv):
        os.environ.update(VIRTUAL_ENV=venv, UV_PROJECT_ENVIRONMENT=venv, UV_NO_SYNC="1", UV_NO_CACHE="1")
    status = subprocess.call(["sh", "-c", line])
    if any(path.suffix in (".xml", ".tap") for path in OUT.iterdir()):
        for path in OUT.glob("*.events"):
            path.unlink()
    return status if status >= 0 else 128 - status


def hook_this_process() -> None:
    """What a test starts gets no hooks: it sees the variable that a running report sets."""
    if "TENON_REPORTING" not in os.environ:
        REQUEST.fail_fast = "TENON_FAIL_FAST" in os.environ
        add_plugin()
        unittest_hook.install()
