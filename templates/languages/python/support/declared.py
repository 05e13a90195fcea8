"""Reads what a project declares about itself, without running any of it."""

import ast
import configparser
import contextlib
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sources import ROOT, applicable, package_of, pyproject_in, text_of

FOR_TESTS = ("test", "tests", "testing", "dev")


@dataclass
class Declared:
    name: str = ""
    version: str = "0"
    requirements: list[str] = field(default_factory=list)
    constraints: list[str] = field(default_factory=list)
    scripts: dict[str, str] = field(default_factory=dict)
    # Lines that are not installed, but may say where a package comes from.
    references: list[str] = field(default_factory=list)


def requirements_file(path: Path, depth: int = 0) -> Iterator[str]:
    for whole in re.sub(r"\\\r?\n", " ", text_of(path)).splitlines():
        line = re.sub(r"(^|\s)#.*|\s--hash[= ]\S+", "", whole).strip()
        if included := re.match(r"(?:-r|--requirement)[= ]*(.+)", line):
            if depth < 8:
                yield from requirements_file(path.parent / included[1], depth + 1)
        elif constrained := re.match(r"(?:-c|--constraint)[= ]*(.+)", line):
            if depth < 8:
                yield from (f"-c {inner}" for inner in requirements_file(path.parent / constrained[1], depth + 1))
        elif line and line != "--require-hashes":
            yield line


def group(groups: dict[str, Any], name: str, depth: int = 0) -> Iterator[str]:
    for entry in groups.get(name, []):
        if isinstance(entry, str):
            yield entry
        elif depth < 8:
            yield from group(groups, entry.get("include-group", ""), depth + 1)


def poetry(table: dict[str, Any]) -> Iterator[str]:
    for name, rule in table.items():
        details = {"version": rule} if isinstance(rule, str) else applicable(rule)
        if name == "python" or not details or details.get("optional"):
            continue
        # Of a list, the installer is left to find the version that fits this Python.
        version = "*" if isinstance(rule, list) else details.get("version", "*")
        if loose := re.fullmatch(r"([\^~])\s*(\d+(?:\.\d+)*)", version):
            parts = [int(part) for part in loose[2].split(".")]
            first_nonzero = next((index for index, part in enumerate(parts) if part), len(parts) - 1)
            fixed = first_nonzero if loose[1] == "^" else min(1, len(parts) - 1)
            version = f">={loose[2]},<{'.'.join(map(str, [*parts[:fixed], parts[fixed] + 1]))}"
        extras = f"[{','.join(details['extras'])}]" if details.get("extras") else ""
        yield name + extras + ("" if version == "*" else f"=={version}" if version[0].isdigit() else version)


def setup_arguments(folder: Path) -> dict[str, Any]:
    """The arguments of setup() that are literals, in setup.py or setup.cfg."""
    found: dict[str, Any] = {}
    config = configparser.ConfigParser(interpolation=None, strict=False)
    config.read_string(text_of(folder / "setup.cfg"))
    found["name"] = config.get("metadata", "name", fallback="")
    found["install_requires"] = config.get("options", "install_requires", fallback="").splitlines()
    if config.has_section("options.extras_require"):
        found["extras_require"] = {key: value.splitlines() for key, value in config.items("options.extras_require")}
    nodes = list(ast.walk(ast.parse(text_of(folder / "setup.py"))))
    named = {ast.unparse(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}
    for call in nodes:
        if isinstance(call, ast.Call) and ast.unparse(call.func).endswith("setup"):
            for argument in call.keywords:
                with contextlib.suppress(ValueError, TypeError):
                    found[argument.arg or ""] = ast.literal_eval(named.get(ast.unparse(argument.value), argument.value))
    return found


def locked_versions() -> list[str]:
    versions: dict[str, set[str]] = {}
    for package in tomllib.loads(text_of(Path("uv.lock"))).get("package", []):
        if "registry" in package.get("source", {}):
            versions.setdefault(package["name"], set()).add(package["version"])
    return [f"{name}=={found.pop()}" for name, found in versions.items() if len(found) == 1]


def needs_of(folder: Path, extras: set[str]) -> list[str]:
    """What the package in one of the project's folders requires, as far as its manifests spell that out."""
    pyproject, setup = pyproject_in(folder), setup_arguments(folder)
    project, verse = pyproject.get("project", {}), pyproject.get("tool", {}).get("poetry", {})
    optional = {**setup.get("extras_require", {}), **project.get("optional-dependencies", {})}
    lines = [*project.get("dependencies", []), *setup["install_requires"], *poetry(verse.get("dependencies", {}))]
    lines += [line for extra in sorted(extras) for line in optional.get(extra, [])]
    return [line.strip() for line in lines if line.strip()]


def lines_of_other_tools(tools: dict[str, Any]) -> Iterator[str]:
    """What PDM, Rye and Hatch install for development."""
    for lines in tools.get("pdm", {}).get("dev-dependencies", {}).values():
        yield from lines
    yield from tools.get("rye", {}).get("dev-dependencies", [])
    for name, environment in tools.get("hatch", {}).get("envs", {}).items():
        if name in ("default", "hatch-test", *FOR_TESTS):
            yield from (*environment.get("dependencies", []), *environment.get("extra-dependencies", []))


def read() -> Declared:
    """The project in the working folder, with what its tests need."""
    pyproject, setup = pyproject_in(ROOT), setup_arguments(ROOT)
    project, tools = pyproject.get("project", {}), pyproject.get("tool", {})
    verse = tools.get("poetry", {})
    declared = Declared(
        name=project.get("name") or verse.get("name") or setup["name"],
        version=str(project.get("version") or verse.get("version") or setup.get("version") or "0"),
        scripts={**verse.get("scripts", {}), **project.get("scripts", {})},
        constraints=locked_versions(),
    )
    extras = {**setup.get("extras_require", {}), **project.get("optional-dependencies", {})}
    groups = pyproject.get("dependency-groups", {})
    wanted = [*project.get("dependencies", []), *setup["install_requires"], *setup.get("tests_require", [])]
    wanted += [*poetry(verse.get("dependencies", {})), *requirements_file(Path("requirements.txt"))]
    for name in FOR_TESTS:
        listed = [*extras.get(name, []), *group(groups, name)]
        listed += poetry(verse.get("group", {}).get(name, {}).get("dependencies", {}))
        for path in (
            f"requirements-{name}.txt",
            f"requirements_{name}.txt",
            f"{name}-requirements.txt",
            f"requirements/{name}.txt",
        ):
            listed += requirements_file(Path(path))
        if name == "dev":
            listed += [*poetry(verse.get("dev-dependencies", {})), *tools.get("uv", {}).get("dev-dependencies", [])]
        # A dev list holds far more than tests need, so it counts only where they have none of their own.
        if name == "dev" and any(package_of(line) == "pytest" for line in wanted):
            declared.references += [line.removeprefix("-c ") for line in listed]
        else:
            wanted += listed
    declared.references += [*setup.get("dependency_links", []), *lines_of_other_tools(tools)]

    for line in wanted:
        itself = re.fullmatch(r"(?:-e\s*)?\./?(\[.*\])?", line) or (
            declared.name and package_of(line) == package_of(declared.name) and "/" not in line
        )
        if itself:
            for extra in re.findall(r"[\w.-]+", line.partition("[")[2].partition("]")[0]):
                wanted += extras.pop(extra, [])
        elif line.startswith("-c "):
            declared.references.append(line.removeprefix("-c "))
        elif line.strip() and line.strip() not in declared.requirements:
            declared.requirements.append(line.strip())
    return declared
