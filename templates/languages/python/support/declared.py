"""Reads what a project declares about itself, without running any of it."""

import ast
import configparser
import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from choosing import Lists, Optional
from sources import package_of, pyproject_in, text_of


@dataclass
class Declared:
    name: str
    version: str
    scripts: dict[str, str]
    # Rules for the version of Python.
    pythons: list[str]
    # Poetry's are only names, here and in `lists`, since Poetry installs them.
    required: list[str]
    lists: Lists
    # Lines that are not installed, but may say where a package comes from.
    references: list[str]

    def every_line(self) -> list[str]:
        return [*self.required, *(line for lines in self.lists.values() for line in lines)]


def requirement_lines(text: str, folder: Path, depth: int = 0) -> Iterator[str]:
    """With the files that it includes. Constraints begin with `-c`."""
    for whole in re.sub(r"\\\r?\n", " ", text).splitlines():
        line = re.sub(r"(^|\s)#.*|\s--hash[= ]\S+", "", whole).strip()
        if included := re.match(r"(-r|--requirement|-c|--constraint)[= ]*(.+)", line):
            inner = requirements_file(folder / included[2], depth + 1) if depth < 8 else ()
            yield from (f"-c {it.removeprefix('-c ')}" if "c" in included[1] else it for it in inner)
        elif line and line != "--require-hashes":
            yield line


def requirements_file(path: Path, depth: int = 0) -> Iterator[str]:
    return requirement_lines(text_of(path), path.parent, depth)


def requirements_files(folder: Path) -> Lists:
    """Such as requirements-test.txt, test_requirements.txt, requirements/test.txt or tests/requirements.txt."""
    patterns = ("requirements?*.txt", "?*requirements.txt", "requirements/*.txt", "test*/requirements*.txt")
    found: Lists = {}
    for path in (path for pattern in patterns for path in sorted(folder.glob(pattern))):
        name = re.sub(r"[-_./]?requirements[-_./]?|\.txt$", "", path.relative_to(folder).as_posix())
        found.setdefault(Optional("file", name), []).extend(requirements_file(path))
    return found


def group(groups: dict[str, Any], name: str, depth: int = 0) -> Iterator[str]:
    for entry in groups.get(name, []):
        if isinstance(entry, str):
            yield entry
        elif depth < 8:
            yield from group(groups, entry.get("include-group", ""), depth + 1)


def poetry_names(table: dict[str, Any]) -> list[str]:
    return [
        name
        for name, rule in table.items()
        if name != "python" and not (isinstance(rule, dict) and rule.get("optional"))
    ]


def setup_arguments(folder: Path) -> dict[str, Any]:
    """The arguments of setup() that are literals, in setup.py or setup.cfg."""
    config = configparser.ConfigParser(interpolation=None, strict=False)
    config.read_string(text_of(folder / "setup.cfg"))
    found: dict[str, Any] = {
        key: value for name in ("metadata", "options") if config.has_section(name) for key, value in config.items(name)
    }
    if config.has_section("options.extras_require"):
        found["extras_require"] = dict(config.items("options.extras_require"))
    nodes = list(ast.walk(ast.parse(text_of(folder / "setup.py"))))
    named = {ast.unparse(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}
    for call in nodes:
        if isinstance(call, ast.Call) and ast.unparse(call.func).endswith("setup"):
            for argument in call.keywords:
                value = named.get(ast.unparse(argument.value), argument.value)
                if argument.arg == "extras_require" and isinstance(value, ast.Dict):
                    # The build works out what each holds, but their names must be known to ask for them.
                    found["extras_require"] = {key.value: [] for key in value.keys if isinstance(key, ast.Constant)}
                with contextlib.suppress(ValueError, TypeError):
                    found[argument.arg or ""] = ast.literal_eval(value)
    return found


def setup_lines(value: str | list[str], folder: Path) -> list[str]:
    text = value if isinstance(value, str) else "\n".join(value)
    return list(requirement_lines(re.sub(r"^\s*file:", "-r ", text), folder))


def groups_in(pyproject: dict[str, Any]) -> dict[str, list[str]]:
    tools, standard = pyproject.get("tool", {}), pyproject.get("dependency-groups", {})
    poetry = tools.get("poetry", {})
    tables = [*((name, list(group(standard, name))) for name in standard)]
    tables += [(name, poetry_names(table.get("dependencies", {}))) for name, table in poetry.get("group", {}).items()]
    tables += tools.get("pdm", {}).get("dev-dependencies", {}).items()
    development = poetry_names(poetry.get("dev-dependencies", {}))
    development += [line for tool in ("uv", "rye") for line in tools.get(tool, {}).get("dev-dependencies", [])]
    found: dict[str, list[str]] = {}
    for name, lines in [*tables, *([("dev", development)] if development else [])]:
        found.setdefault(name, []).extend(lines)
    return found


def hatch_lists(pyproject: dict[str, Any]) -> Lists:
    """Only its own tool knows these, so they are taken as requirements files are."""
    found: Lists = {}
    for name, table in pyproject.get("tool", {}).get("hatch", {}).get("envs", {}).items():
        lines = [*table.get("dependencies", []), *table.get("extra-dependencies", [])]
        lines += [f".[{extra}]" for extra in table.get("features", [])]
        if lines:
            found[Optional("file", {"default": "dev", "hatch-test": "test"}.get(name, name))] = lines
    return found


def read(folder: Path) -> Declared:
    pyproject, setup = pyproject_in(folder), setup_arguments(folder)
    project, poetry = pyproject.get("project", {}), pyproject.get("tool", {}).get("poetry", {})
    extras = {name: setup_lines(lines, folder) for name, lines in setup.get("extras_require", {}).items()}
    extras |= {**poetry.get("extras", {}), **project.get("optional-dependencies", {})}
    dynamic = pyproject.get("tool", {}).get("setuptools", {}).get("dynamic", {})
    extras |= {name: [] for name in dynamic.get("optional-dependencies", {})}

    lists: Lists = {Optional("extra", name): lines for name, lines in extras.items() if ":" not in name}
    lists |= {Optional("group", name): lines for name, lines in groups_in(pyproject).items()}
    legacy = {Optional("file", "test"): setup_lines(setup["tests_require"], folder)} if "tests_require" in setup else {}
    for key, lines in [*requirements_files(folder).items(), *hatch_lists(pyproject).items(), *legacy.items()]:
        lists.setdefault(key, []).extend(lines)

    pythons = [
        project.get("requires-python"),
        poetry.get("dependencies", {}).get("python"),
        setup.get("python_requires"),
    ]
    return Declared(
        name=package_of(project.get("name") or poetry.get("name") or setup.get("name", "")),
        version=str(project.get("version") or poetry.get("version") or setup.get("version") or "0"),
        scripts={**poetry.get("scripts", {}), **project.get("scripts", {})},
        pythons=[rule for rule in pythons if isinstance(rule, str)],
        required=[
            *project.get("dependencies", []),
            *setup_lines(setup.get("install_requires", []), folder),
            *poetry_names(poetry.get("dependencies", {})),
        ],
        lists=lists,
        references=setup_lines(setup.get("dependency_links", []), folder),
    )


def needs_of(folder: Path, extras: set[str]) -> list[str]:
    """What the package in one of the project's folders requires, as far as its manifests spell that out."""
    package = read(folder)
    return [
        *package.required,
        *(line for name in sorted(extras) for line in package.lists.get(Optional("extra", name), [])),
    ]
