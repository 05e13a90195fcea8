"""Works out the commands that run a project's tests: those that tox has, or those that its layout implies."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

PROJECT = Path.cwd()
SKIPPED_FOLDERS = re.compile(r"\..*|node_modules|__pycache__|venv|build|dist|site-packages")
TEST_FILE = re.compile(r"test.*\.py|.*_test\.py|conftest\.py")
# Options of Python's and of `coverage run` whose value is the next word.
TAKES_VALUE = re.compile(r"-W|-X|--(rcfile|source|include|omit|data-file|context|concurrency|debug)")
MODULES = {"pytest": "pytest", "py.test": "pytest", "django-admin": "django", "django-admin.py": "django"}


class Command(NamedTuple):
    # Options for the interpreter.
    flags: list[str]
    # A module's name, or the path of a script.
    target: str
    arguments: list[str]
    folder: str = str(PROJECT)

    def is_script(self) -> bool:
        return self.target.endswith(".py")

    def is_django(self) -> bool:
        return self.target == "django" or Path(self.target).name == "manage.py"


def installed() -> dict[str, Any]:
    """What install.py recorded. A project's own install command records nothing."""
    path = Path(os.environ["TENON_SCRATCH"], "installed.json")
    return dict(json.loads(path.read_text("utf-8"))) if path.exists() else {}


def as_python(words: list[str]) -> Command | None:
    """The Python program that these words start, without `uv run`, `coverage run` and the like around it."""
    flags: list[str] = []
    words = [word for word in words if word not in ("-", "!")]
    while words:
        name, words = Path(words[0]).name, words[1:]
        if name in MODULES or name in ("unittest", "django") or name.endswith(".py"):
            break
        is_python = re.fullmatch(r"python[\d.]*(\.exe)?", name)
        if not is_python and (name not in ("coverage", "uv", "poetry", "pdm") or words[:1] != ["run"]):
            return None
        words = words if is_python else words[1:]
        while words and words[0].startswith("-") and not words[0].startswith("-m"):
            length = 2 if TAKES_VALUE.fullmatch(words[0]) else 1
            if is_python and re.fullmatch(r"-[a-zA-Z]+m", words[0]) and words[0][1] not in "WX":
                words[:1] = [words[0][:-1], "-m"]
            flags += words[:length] if is_python else []
            words = words[length:]
        if words and words[0].startswith("-m"):
            words = [words[0][2:], *words[1:]] if words[0] != "-m" else words[1:]
        if words and words[0].endswith(".py") and Path(words[0]).name not in MODULES:
            return Command(flags, words[0], words[1:])
    else:
        return None
    return Command(flags, MODULES.get(name, name), words)


def parse(words: list[str]) -> Command | None:
    """None unless it runs tests."""
    if words[:1] and words[0].endswith(".py") and Path(words[0]).name not in MODULES:
        words = ["python", *words]
    found = as_python(words)
    if found is None or found.target in ("pytest", "unittest"):
        return found
    if found.is_django():
        return found if "test" in found.arguments else None
    return found if "test" in Path(found.target).name else None


def files_of_tests(folder: Path, left_out: list[Path]) -> list[Path]:
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(
            it for it in folders if not SKIPPED_FOLDERS.fullmatch(it) and Path(parent, it) not in left_out
        )
        found += [Path(parent, name) for name in sorted(names) if TEST_FILE.fullmatch(name)]
    return [path for path in found if path.is_file()]


def needs_pytest(path: Path) -> bool:
    """Whether unittest would miss the file, or tests in it."""
    signs = rb"(?m)^\s*(import|from) pytest\b|^(async )?def test|^class Test\w*(\((object)?\))?:"
    return not path.name.startswith("test") or bool(re.search(signs, path.read_bytes()))


def manage_script(folder: Path) -> Path | None:
    for path in [folder / "manage.py", *sorted(folder.glob("*/manage.py"))]:
        is_sample = path.parent != folder and re.search(r"example|sample|demo|docs?$", path.parent.name)
        if path.is_file() and not is_sample and b"django" in path.read_bytes():
            return path
    return None


def django_settings(folder: Path) -> str | None:
    """Those of a reusable app, which has no site of its own."""
    for path in [*sorted(folder.glob("test*/*settings.py")), *sorted(folder.glob("test*settings.py"))]:
        if b"INSTALLED_APPS" in path.read_bytes():
            return ".".join(path.relative_to(folder).with_suffix("").parts)
    return None


def discovery(folder: Path, tests: list[Path]) -> list[str] | None:
    """The arguments with which unittest finds every one of these files."""
    starts = set()
    for path in tests:
        start = path.parent
        while start != folder and (start / "__init__.py").exists():
            start = start.parent
        starts.add(start)
    return ["discover", "-s", os.path.relpath(starts.pop(), folder)] if len(starts) == 1 else None


def implied(folder: Path, facts: dict[str, Any], left_out: list[Path]) -> Command:
    def command(target: str, *arguments: str, start: Path = folder) -> Command:
        return Command([], target, list(arguments), str(start))

    pytest = command("pytest", *(f"--ignore={path}" for path in left_out))
    packages, manage = facts.get("installed", []), manage_script(folder)
    if "pytest-django" in packages and facts.get("configures_pytest"):
        return pytest
    tests = files_of_tests(folder, left_out)
    written_for_pytest = any(
        needs_pytest(path) for path in tests if path.name not in ("runtests.py", "test_settings.py")
    )
    if written_for_pytest:
        return pytest
    if manage:
        return command(str(manage), "test", start=manage.parent)
    for script in ("runtests.py", "run_tests.py", "tests/runtests.py"):
        if (folder / script).is_file():
            return command(script)
    settings = django_settings(folder) if "django" in packages else None
    if settings:
        return command("django", "test", f"--settings={settings}")
    # pytest's settings may add doctests, and it may have plugins.
    start = (
        None if facts.get("configures_pytest") or "pytest" in facts.get("declared", []) else discovery(folder, tests)
    )
    return command("unittest", *start) if start and not left_out else pytest


def unaffected(members: list[Path]) -> list[Path]:
    """The members of a workspace that the change cannot reach."""
    if "TENON_MEMBERS" not in os.environ:
        return []
    affected = [PROJECT / line for line in os.environ["TENON_MEMBERS"].splitlines()]
    return [member for member in members if not any(member == it or member in it.parents for it in affected)]


def for_tests(facts: dict[str, Any]) -> list[Command]:
    named = [found._replace(folder=facts["folder"]) for found in map(parse, facts.get("commands", [])) if found]
    if named:
        return named
    members = [Path(member) for member in facts.get("members", [])]
    if not members or facts["configures_pytest"]:
        return [implied(PROJECT, facts, unaffected(members))]
    # Members' tests often have the same module names, which one run could not tell apart.
    parts = [(PROJECT, members), *((member, []) for member in members if member not in unaffected(members))]
    found = [implied(folder, facts, left_out) for folder, left_out in parts if files_of_tests(folder, left_out)]
    return found or [implied(PROJECT, facts, members)]
