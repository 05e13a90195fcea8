"""Where a project says that a package comes from, when that is not the usual registry.

Anybody may publish a package under the same name there, so such a name must never reach the installer alone.
"""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from markers import holds
from places import ROOT, NotSetUpError

ARCHIVES = (".whl", ".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")


@dataclass(frozen=True)
class Local:
    path: Path
    # As the project wrote it.
    written: str

    def checked(self, name: str) -> Path:
        subject = f"{name} comes from {self.written}" if name else f"The project needs {self.written}"
        if not self.path.is_relative_to(ROOT):
            raise NotSetUpError(
                f"{subject}, which is outside the repository. Put it inside, or depend on it by a git URL."
            )
        if not self.path.exists():
            raise ValueError(f"{subject}, which is not among its files. Check the path, and .gitignore.")
        return self.path


@dataclass(frozen=True)
class Remote:
    url: str


@dataclass(frozen=True)
class Unknown:
    """A source that cannot be followed, which matters only if the package is needed."""

    fault: Exception
    stops_every_tool: bool = True


Source = Local | Remote | Unknown


def text_of(path: Path) -> str:
    data = path.read_bytes() if path.is_file() else b""
    return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")


def pyproject_in(folder: Path) -> dict[str, Any]:
    return tomllib.loads(text_of(folder / "pyproject.toml"))


def package_of(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement.strip(), maxsplit=1)[0]).lower()


def name_in(folder: Path) -> str:
    pyproject = pyproject_in(folder)
    poetry = pyproject.get("tool", {}).get("poetry", {})
    return package_of(pyproject.get("project", {}).get("name") or poetry.get("name", ""))


def place(written: str, folder: Path) -> Local | Remote:
    """A URL or a path in one of `folder`'s manifests. PDM and Hatch each have a name for that folder."""
    if re.match(r"(?!file:)[\w+]+://", written):
        return Remote(written)
    path = re.sub(r"^(file:/*)?(\$\{PROJECT_ROOT\}|\$\{PWD\}|\{root:uri\})", ".", written.partition("#egg=")[0])
    if path.startswith("file:"):
        path = unquote(re.sub(r"^file:(//(localhost)?(?=/)|//)?", "", path.partition("#")[0]))
    return Local((folder / Path(path).expanduser()).resolve(), written)


def reference(line: str, folder: Path) -> tuple[str, str, Local | Remote] | None:
    """The name, the extras and the place in a requirement that says where it comes from. It may lack a name."""
    line = re.sub(r"^(-e|--editable)[= ]*", "", line.strip())
    if named := re.fullmatch(r"([\w.-]+)\s*(\[.*?\])?\s*@\s*(.+)", line):
        return package_of(named[1]), named[2] or "", place(named[3], folder)
    if egg := re.search(r"[#&]egg=([\w.-]+)(\[.*?\])?", line):
        return package_of(egg[1]), egg[2] or "", place(line, folder)
    path, bracket, extras = line.partition("[")
    if not line.startswith("-") and (re.search(r"^[.~]|[/\\]|^file:", path) or path.endswith(ARCHIVES)):
        return "", bracket + extras, place(path.strip(), folder)
    return None


def of_table(entry: dict[str, Any], folder: Path) -> Source | None:
    """The keys that uv, Poetry, pixi and Pipenv share."""
    inside = f"#subdirectory={entry['subdirectory']}" if "subdirectory" in entry else ""
    if "git" in entry:
        url = re.sub(r"^([\w.-]+@[\w.-]+):", r"ssh://\1/", entry["git"].removeprefix("git+"))
        revision = entry.get("rev") or entry.get("ref") or entry.get("tag") or entry.get("branch")
        return Remote(f"git+{url}{f'@{revision}' if revision else ''}{inside}")
    written = entry.get("path") or entry.get("file") or entry.get("url")
    return place(written + inside, folder) if written else None


def of_index(name: str, index: str) -> Source | None:
    fault = f"{name} comes from the index {index}, which only the tool of the project that names it can follow."
    error = NotSetUpError(f"{fault} Set install in .tenon/project.toml.")
    return None if index.lower() == "pypi" else Unknown(error, stops_every_tool=False)


def members(folder: Path) -> dict[str, Local]:
    tools = pyproject_in(folder).get("tool", {})
    workspace = tools.get("uv", {}).get("workspace") or tools.get("rye", {}).get("workspace", {})
    folders = {
        key: {path for pattern in workspace.get(key, []) if pattern.strip("./") for path in folder.glob(pattern)}
        for key in ("members", "exclude")
    }
    found = sorted(folders["members"] - folders["exclude"])
    return {name: Local(path.resolve(), path.name) for path in found if (name := name_in(path))}


def applicable(entries: Any) -> dict[str, Any]:
    """Either tool takes a list, in which each entry says where it applies."""
    tables = [entry for entry in (entries if isinstance(entries, list) else [entries]) if isinstance(entry, dict)]
    return next((entry for entry in tables if holds(entry.get("marker") or entry.get("markers", ""))), {})


def declared_in(folder: Path, known: dict[str, Source]) -> dict[str, Source]:
    """What the tables of one pyproject.toml say. `known` has the members of the workspaces around it."""
    tools = pyproject_in(folder).get("tool", {})
    uv, poetry = tools.get("uv", {}), tools.get("poetry", {})
    found: dict[str, Source | None] = {**members(folder)}
    for line in [*uv.get("constraint-dependencies", []), *uv.get("override-dependencies", [])]:
        if direct := reference(line.partition(";")[0], folder):
            found[direct[0]] = direct[2]
    groups = [group.get("dependencies", {}) for group in poetry.get("group", {}).values()]
    pipfile = tomllib.loads(text_of(folder / "Pipfile"))
    pixi = tools.get("pixi") or tomllib.loads(text_of(folder / "pixi.toml"))
    others = [pipfile.get("dev-packages", {}), pipfile.get("packages", {}), pixi.get("pypi-dependencies", {})]
    for table in [*others, *groups, poetry.get("dev-dependencies", {}), poetry.get("dependencies", {})]:
        for name, entries in table.items():
            entry = applicable(entries)
            pinned = of_index(name, entry["source"]) if "source" in entry else None
            found[package_of(name)] = of_table(entry, folder) or pinned or found.get(package_of(name))
    for written, entries in uv.get("sources", {}).items():
        name, entry = package_of(written), applicable(entries)
        if entry.get("workspace"):
            fault = f"{name} is a member of a uv workspace, but not of one here. Give Tenon the workspace's root."
            found[name] = found.get(name) or known.get(name) or Unknown(NotSetUpError(fault))
        elif "index" in entry:
            found[name] = of_index(name, entry["index"])
        elif entry:
            found[name] = of_table(entry, folder) or Unknown(ValueError(f"The source of {name} has no place."))
    return {name: source for name, source in found.items() if source}


def check_places(folder: Path, lines: list[str], known: dict[str, Source]) -> None:
    """Says which of these needs a folder that is not here, which uv and Poetry would report as the project's fault."""
    table = declared_in(folder, known)
    for line in lines:
        direct = reference(line.partition(";")[0], folder)
        source = table.get(package_of(line)) or (direct[2] if direct else None)
        if isinstance(source, Local):
            source.checked(package_of(line))
        elif isinstance(source, Unknown) and source.stops_every_tool:
            raise source.fault
