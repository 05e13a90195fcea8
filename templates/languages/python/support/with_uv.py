"""Installs a uv project's dependencies with `uv sync`."""

import shutil
import subprocess
import tomllib
from pathlib import Path
from typing import Any

import declared
import sources
from choosing import Lists, Optional
from installer import Installer, attempt, output_of, tool
from markers import holds
from places import PROJECT, folders_up, note, put_back
from pythons import allows, numbers
from sources import pyproject_in, text_of

LOCAL = ("editable", "directory")


def settings_in(folder: Path) -> dict[str, Any]:
    return {**pyproject_in(folder).get("tool", {}).get("uv", {}), **tomllib.loads(text_of(folder / "uv.toml"))}


def members_of(root: Path) -> list[Path]:
    return [member.path for member in sources.members(root).values()] if "workspace" in settings_in(root) else []


def find_root() -> Path | None:
    """The folder that has the lock file or would get it, if this is a uv project."""
    for folder in folders_up()[1:]:
        if PROJECT in members_of(folder):
            return folder
    settings = settings_in(PROJECT)
    has_own_rules = settings.keys() & {"sources", "index", "override-dependencies", "constraint-dependencies"}
    is_project = "project" in pyproject_in(PROJECT) and (has_own_rules or (PROJECT / "uv.lock").exists())
    return PROJECT if is_project or "workspace" in settings else None


class Workspace:
    """A project that stands alone is a workspace of one."""

    def __init__(self, root: Path) -> None:
        self.root = root
        own = declared.read(PROJECT)
        # A member often leaves the tests' needs to the root, or to its siblings.
        self.is_one = PROJECT != root and "pytest" in map(sources.package_of, own.every_line())
        folders = [PROJECT] if self.is_one else [root, *members_of(root)]
        self.packages = {folder: declared.read(folder) for folder in folders}
        self.name = own.name

    def lists(self) -> Lists:
        found: Lists = {}
        for package in self.packages.values():
            for key, lines in package.lists.items():
                if key.kind != "file":
                    found.setdefault(key, []).extend(lines)
        return found

    def pythons(self) -> list[str]:
        return [rule for folder in (self.root, *members_of(self.root)) for rule in declared.read(folder).pythons]

    def program(self) -> str:
        rule, found = settings_in(self.root).get("required-version", ""), shutil.which("uv")
        if found and allows(rule, numbers(subprocess.check_output([found, "--version"], text=True))):
            return found
        return str(tool("uv", [f"uv=={rule}" if rule[:1].isdigit() else f"uv{rule}"]))

    def install(self, installer: Installer, lists: list[Optional]) -> list[Path]:
        """Leaves out the packages in the repository's own folders, and returns those folders."""
        known: dict[str, sources.Source] = {**sources.members(self.root)}
        for folder, package in self.packages.items():
            wanted = [line for key in lists for line in package.lists.get(key, [])]
            sources.check_places(folder, [*package.required, *wanted], known)
        installer.env["UV_PROJECT_ENVIRONMENT"] = str(installer.venv)
        uv, lock = str(installer.uv), self.root / "uv.lock"
        python = ["--python", str(installer.python)]
        choice = [f"--package={self.name}" if self.is_one else "--all-packages", "--no-default-groups", "--frozen"]
        choice += [f"--{key.kind}={key.name}" for key in lists]
        with put_back(lock):
            # As `uv run` does, this brings a stale lock up to date, and keeps its versions through a mirror.
            has_lock = lock.exists()
            locked = attempt([uv, "lock", *python], installer.env, self.root)
            if has_lock and locked.returncode != 0:
                note("uv could not check that uv.lock is up to date, so it was installed as it is.")
            else:
                output_of(locked)
            local = {
                package["name"]: (self.root / package["source"][kind]).resolve()
                for package in tomllib.loads(text_of(lock)).get("package", [])
                for kind in LOCAL
                if kind in package["source"]
            }
            listed = installer.run([uv, "export", *python, *choice, "--no-hashes"], self.root)
            left_out = [f"--no-install-package={name}" for name in local]
            installer.run([uv, "sync", *python, *choice, "--compile-bytecode", *left_out], self.root)
        needed = []
        for line in declared.requirement_lines(listed, self.root):
            wanted_here, _, marker = line.partition(" ; ")
            found = sources.reference(wanted_here, self.root)
            if found and isinstance(found[2], sources.Local) and found[2].path in local.values() and holds(marker):
                needed.append(found[2].checked(found[0]))
        return needed
