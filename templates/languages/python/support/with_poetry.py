"""Installs a Poetry project's dependencies with `poetry install`."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

import declared
import sources
from choosing import Optional
from installer import Installer, tool
from places import CACHE, PROJECT, put_back
from sources import pyproject_in, text_of

LOCK = PROJECT / "poetry.lock"


def settings() -> dict[str, Any]:
    return dict(pyproject_in(PROJECT).get("tool", {}).get("poetry", {}))


def is_used() -> bool:
    has_tables = settings().keys() & {"dependencies", "dev-dependencies", "group", "source"}
    return LOCK.exists() or bool(has_tables and not (PROJECT / "uv.lock").exists())


def requirement() -> str:
    """The version that wrote the lock file, or one that the project asks for."""
    # Those before 1.5 cannot leave folders out of an install, and the later ones read their locks.
    if wrote := re.match(r"# .* by Poetry (1\.[5-9]\.\d+|[2-9]\.\d+\.\d+) ", text_of(LOCK)):
        return f"poetry=={wrote[1]}"
    rule = settings().get("requires-poetry", "")
    return f"poetry{rule}" if re.fullmatch(r"([<>=!~]=?[\d.* ]+,? *)+", rule) else "poetry"


def use_mirror(installer: Installer, poetry: Path) -> None:
    """Poetry reads no other tool's settings, so the user's mirror becomes the project's first source for a while."""
    mirror = next(filter(None, map(installer.env.get, ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL"))), None)
    named = settings().get("source", [])
    if not mirror or any(source.get("priority", "primary") in ("primary", "default") for source in named):
        return
    with (PROJECT / "pyproject.toml").open("a", encoding="utf-8") as pyproject:
        pyproject.write(
            f'\n[[tool.poetry.source]]\nname = "mirror"\nurl = {json.dumps(mirror)}\npriority = "primary"\n'
        )
    # This keeps the locked versions.
    installer.run([poetry, "lock", *(["--no-update"] if requirement().startswith("poetry==1.") else [])], PROJECT)


def install(installer: Installer, lists: list[Optional]) -> list[Path]:
    """Leaves out the packages in the repository's own folders, and returns those folders."""
    project = declared.read(PROJECT)
    sources.check_places(PROJECT, [*project.required, *(line for key in lists for line in project.lists[key])], {})
    poetry = tool("poetry", [requirement()])
    installer.env |= {
        "VIRTUAL_ENV": str(installer.venv),
        "POETRY_CACHE_DIR": str(CACHE / "poetry"),
        "POETRY_NO_INTERACTION": "1",
        "PYTHON_KEYRING_BACKEND": "keyring.backends.null.Keyring",
    }
    if "SSL_CERT_FILE" in installer.env:
        installer.env.setdefault("REQUESTS_CA_BUNDLE", installer.env["SSL_CERT_FILE"])
    groups = ["main", *(key.name for key in lists if key.kind == "group")]
    # `--only main` is an error in a project that has no dependencies.
    choice = [f"--{'with' if key in lists else 'without'}={key.name}" for key in project.lists if key.kind == "group"]
    choice += [f"--extras={key.name}" for key in lists if key.kind == "extra"]
    with put_back(LOCK, PROJECT / "pyproject.toml"):
        use_mirror(installer, poetry)
        installer.run([poetry, "install", "--no-ansi", "--no-root", "--no-directory", "--compile", *choice], PROJECT)
        locked = tomllib.loads(text_of(LOCK)).get("package", [])
    folders = [
        sources.Local((PROJECT / package["source"]["url"]).resolve(), package["source"]["url"]).checked(package["name"])
        for package in locked
        if package.get("source", {}).get("type") == "directory" and {*package.get("groups", groups)} & {*groups}
    ]
    return [*folders, *([PROJECT] if settings().get("package-mode", True) else [])]
