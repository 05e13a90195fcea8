"""Checks a project's syntax, imports its modules, or starts its entry point. It runs on Python 3.8 too."""

from __future__ import annotations

import importlib
import os
import re
import subprocess
import sys
import traceback
from pathlib import Path


def module_of(path: Path) -> str:
    parts = path.with_suffix("").parts
    return re.sub(r"\.__(init|main)__$", "", ".".join(parts[1:] if parts[0] == "src" else parts))


def build() -> int:
    faults = 0
    for path in sorted(Path().rglob("*.py")):
        if not any(part.startswith(".") for part in path.parts):
            try:
                compile(path.read_bytes(), str(path), "exec", dont_inherit=True)
            except (SyntaxError, ValueError) as cause:
                print("".join(traceback.format_exception_only(type(cause), cause)), file=sys.stderr)
                faults += 1
    return min(faults, 1)


def set_up_django() -> None:
    """Django's models can only be imported once the settings that `manage.py` names are loaded."""
    manage = Path("manage.py").read_bytes() if Path("manage.py").is_file() else b""
    settings = re.search(rb"DJANGO_SETTINGS_MODULE\W+([\w.]+)", manage)
    if settings:
        os.environ["DJANGO_SETTINGS_MODULE"] = settings[1].decode()
        importlib.import_module("django").setup()


def load(paths: list[str]) -> int:
    sys.path[:0] = os.environ["PYTHONPATH"].split(os.pathsep)
    set_up_django()
    for path in map(Path, paths):
        if path.name != "__main__.py":
            importlib.import_module(module_of(path))
    return 0


def entry_point() -> list[str]:
    for path in [*sorted(Path().glob("src/*/__main__.py")), *sorted(Path().glob("*/__main__.py"))]:
        if path.parts[0] not in ("tests", "test"):
            return ["-m", module_of(path)]
    for script in sorted(Path(os.environ["TENON_SCRATCH"], "site/bin").glob("*")):
        return [str(script)]
    found = [path for pattern in ("*.py", "src/**/*.py", "*/*.py") for path in sorted(Path().glob(pattern))]
    tooling = r"tests?/|docs?/|examples?/|\.|(.*/)?(test_.*|.*_test|conftest|setup|noxfile)\.py$"
    found = [path for path in dict.fromkeys(found) if not re.match(tooling, path.as_posix())]
    guarded = [path for path in found if re.search(rb"__name__\s*==\s*.__main__", path.read_bytes())]
    usual = [path for path in guarded or found if path.stem in ("main", "cli", "app", "server")]
    for path in usual or guarded or (found if len(found) == 1 else []):
        return ["-m", module_of(path)] if len(path.parts) > 1 else [str(path)]
    sys.exit("This project has no entry point. Add a __main__ guard, or set run in .tenon/project.toml.")


def run(arguments: list[str]) -> int:
    command = [sys.executable, *entry_point(), *arguments]
    if os.name == "nt":
        return subprocess.call(command)
    os.execv(sys.executable, command)


step, *given = sys.argv[1:]
sys.exit(build() if step == "build" else load(given) if step == "load" else run(given))
