"""Builds the packages in the repository's own folders, as editable, so that the tests see each change to them.

They go into a small environment in the workspace, which also sees the cached one with their dependencies. A build is
kept in the cache with the files that it added to the repository, such as a version module or an extension.
"""

import json
import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from choosing import is_for_tests
from declared import Declared
from installer import Installer, attempt, program_in, site_of
from places import PROJECT, ROOT, SCRATCH, NotSetUpError, cached, digest, files_in
from sources import package_of, pyproject_in, text_of

VENV, SITE = SCRATCH / "venv", SCRATCH / "site"
COMPILED = (".so", ".pyd")
# With no history to read, these give a build its version.
NO_HISTORY = ("SETUPTOOLS_SCM_PRETEND_VERSION", "PDM_BUILD_SCM_VERSION", "UV_DYNAMIC_VERSIONING_BYPASS")
PLAIN_BACK_ENDS = {"setuptools", "wheel", "hatchling", "flit-core", "poetry-core", "pdm-backend", "uv-build"}


def is_package(folder: Path) -> bool:
    pyproject = pyproject_in(folder)
    tools = pyproject.get("tool", {})
    if tools.get("poetry", {}).get("package-mode") is False or tools.get("uv", {}).get("package") is False:
        return False
    if re.search(r"\b(setuptools|distutils|skbuild)\b", text_of(folder / "setup.py")):
        return True
    return "build-system" in pyproject and (
        "project" in pyproject or (folder / "setup.cfg").exists() or "poetry" in tools
    )


def has_usual_layout(backend: str, tools: dict[str, Any]) -> bool:
    """Whether the code is at the top or in src, and no hook takes part."""
    if backend == "setuptools.build_meta":
        own = tools.get("setuptools", {})
        where = own["packages"].get("find", {}).get("where", []) if isinstance(own.get("packages"), dict) else []
        return own.keys() <= {"py-modules", "packages", "package-data"} and {*where} <= {".", "src"}
    if backend == "hatchling.build":
        own = tools.get("hatch", {}).get("build", {})
        wheel = own.get("targets", {}).get("wheel", {})
        is_usual = all(re.fullmatch(r"(src/)?\w+", path) for path in wheel.get("packages", []))
        return is_usual and own.keys() <= {"targets"} and wheel.keys() <= {"packages", "bypass-selection"}
    return False


def needs_build() -> bool:
    """False if a build would add only metadata and commands, which can be written without running any code."""
    if not is_package(PROJECT):
        return False
    pyproject = pyproject_in(PROJECT)
    project, backend = pyproject.get("project", {}), pyproject.get("build-system", {}).get("build-backend", "")
    is_static = "version" in project and not project.keys() & {"dynamic", "entry-points", "gui-scripts"}
    has_script = any((PROJECT / name).exists() for name in ("setup.py", "setup.cfg"))
    return has_script or not is_static or not has_usual_layout(backend, pyproject.get("tool", {}))


def add_metadata(project: Declared) -> None:
    if re.fullmatch(r"[\w.-]+ [\w.+!-]+", f"{project.name} {project.version}"):
        info = SITE / f"{project.name.replace('-', '_')}-{project.version}.dist-info"
        info.mkdir(parents=True)
        metadata = f"Metadata-Version: 2.1\nName: {project.name}\nVersion: {project.version}\n"
        (info / "METADATA").write_text(metadata, "utf-8")


def add_commands(project: Declared) -> None:
    """Among these, launch.py finds the project's entry point."""
    (SITE / "bin").mkdir(parents=True)
    for name, target in project.scripts.items():
        if re.fullmatch(r"\w[\w.-]* [\w.]+:[\w.]+", f"{name} {target}") and not name.startswith(("python", "ruff")):
            module, _, function = target.partition(":")
            script = SITE / "bin" / name
            script.write_text(
                f"#!/usr/bin/env python\nimport sys, {module}\nsys.exit({module}.{function}())\n", "utf-8"
            )
            script.chmod(0o755)


def prepare(installer: Installer) -> None:
    """Comes before anything that may build one of the repository's packages."""
    if not (ROOT / ".git").exists() and not (PROJECT / "PKG-INFO").exists():
        installer.env |= dict.fromkeys(NO_HISTORY, "0.1")


def feeds_build(path: Path, folders: list[Path]) -> bool:
    """A change to ordinary code, a test or a document leaves the build as it is."""
    inside = path.relative_to(ROOT)
    if is_for_tests(inside) or {"tests", "test", "docs", ".github"} & {*inside.parts} or path.suffix in (".md", ".rst"):
        return False
    if path.suffix != ".py" or re.search(r"setup|build|version|about", path.stem) or not path.is_file():
        return True
    return path.parent in folders or bool(re.search(rb"(?mi)^_*version_*\b.*=", path.read_bytes()))


def ignores_history(folder: Path) -> bool:
    """Whether the version is static, and the build runs nothing but a back end that is known not to ask git."""
    pyproject = pyproject_in(folder)
    system, tools = pyproject.get("build-system", {}), pyproject.get("tool", {})
    hatch = tools.get("hatch", {})
    tables = [hatch.get("metadata", {}), hatch.get("build", {}), *hatch.get("build", {}).get("targets", {}).values()]
    has_hook = (
        any("hooks" in table for table in tables)
        or "backend-path" in system
        or "cmdclass" in tools.get("setuptools", {})
        or "build" in tools.get("poetry", {})
        or "custom-hook" in tools.get("pdm", {}).get("build", {})
        or any((folder / name).exists() for name in ("setup.py", "pdm_build.py"))
    )
    is_known = {*map(package_of, system.get("requires", []))} <= PLAIN_BACK_ENDS
    return "version" in pyproject.get("project", {}) and is_known and not has_hook


def history(folders: list[Path]) -> str:
    """What a build may take its version from, and what a hook may write into the package."""
    if all(map(ignores_history, folders)) or not (ROOT / ".git").exists() or not shutil.which("git"):
        return ""
    return attempt(["git", "describe", "--tags", "--long", "--always"], dict(os.environ), ROOT).stdout


def lend(environment: Path) -> None:
    """Makes the packages and commands of the cached environment part of the workspace's."""
    # It is read last, so that the repository's own packages come first.
    line = f"import site; site.addsitedir({str(site_of(environment))!r})\n"
    (site_of(VENV) / "~dependencies.pth").write_text(line, "utf-8")
    for program in program_in(environment, "python").parent.iterdir():
        own = program_in(VENV, "python").with_name(program.name)
        if program.is_file() and not own.exists():
            with program.open("rb") as file:
                is_script = file.read(2) == b"#!"
            if is_script:
                own.write_bytes(program.read_bytes().replace(bytes(environment), bytes(VENV)))
                own.chmod(0o755)
            elif os.name != "nt":
                own.symlink_to(program)


def keep_sources_in_use(sources: list[Path]) -> None:
    """A back end may copy or compile a module though the install is editable, which would hide changes to it."""
    modules = [path for path in sources if path.suffix == ".py" and path.is_file()]
    for copy in site_of(VENV).rglob("*.py"):
        end = copy.relative_to(site_of(VENV)).parts[-2:]
        same = [path for path in modules if path.parts[-len(end) :] == end and path.read_bytes() == copy.read_bytes()]
        if len(same) == 1:
            copy.unlink()
            copy.symlink_to(same[0])
    for module in modules:
        for compiled in (path for ending in COMPILED for path in module.parent.glob(f"{module.stem}.*-*{ending}")):
            compiled.unlink()


def move(folder: Path, old: list[str]) -> None:
    """Mends the paths in an environment that was made in another workspace."""
    changes = [(before.encode(), bytes(now)) for before, now in zip(old, (ROOT, SCRATCH), strict=True)]
    if all(before == now for before, now in changes):
        return
    for path in files_in(folder):
        is_link = path.is_symlink()
        data = moved = bytes(path.readlink()) if is_link else path.read_bytes()
        for before, now in changes:
            moved = moved.replace(before, now)
        if moved != data and is_link:
            path.unlink()
            path.symlink_to(os.fsdecode(moved))
        elif moved != data and b"\0" not in data:
            path.write_bytes(moved)


def build(folders: list[Path], environment: Path, sources: list[Path], start: Callable[[], Installer]) -> None:
    """`sources` are the repository's files before any build."""
    own = [path for path in sources if any(map(path.is_relative_to, folders))]

    def make(kept: Path) -> None:
        for folder in folders:
            if pyproject_in(folder).get("build-system", {}).get("build-backend") == "mesonpy":
                advice = "Set install and test in .tenon/project.toml."
                raise NotSetUpError(f"Meson's editable build of {folder.name} cannot work in isolation. {advice}")
        installer = start()
        prepare(installer)
        installer.env["PYTHONDONTWRITEBYTECODE"] = "1"
        lend(environment)
        # uv would otherwise take its last build, and write no files. It reads a build's sources from the project.
        again = ["--reinstall", *installer.links()] if installer.uv else ["--ignore-installed"]
        installer.pip("install", "--no-deps", *again, *(f"--editable={folder}" for folder in folders), folder=PROJECT)
        keep_sources_in_use(own)
        shutil.move(VENV, kept / "venv")
        for path in set(files_in(ROOT)) - set(sources):
            copy = kept / "added" / path.relative_to(ROOT)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, copy)
        (kept / "made-in.json").write_text(json.dumps([str(ROOT), str(SCRATCH)]), "utf-8")

    names = [path for path in own if not is_for_tests(path.relative_to(ROOT))]
    key = digest((environment, folders, names, history(folders)), [path for path in own if feeds_build(path, folders)])
    kept = cached("builds", key, make)
    shutil.copytree(kept / "venv", VENV, symlinks=True)
    move(VENV, json.loads((kept / "made-in.json").read_text("utf-8")))
    if (kept / "added").exists():
        shutil.copytree(kept / "added", ROOT, dirs_exist_ok=True)
