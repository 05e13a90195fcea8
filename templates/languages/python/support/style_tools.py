"""Finds which formatters and linters a project has chosen, and in which versions."""

import hashlib
import os
import re
import sys
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from places import CACHE, PROJECT, ROOT, SCRATCH, folders_up

FOLDERS = folders_up()
# Where a project lists its tools, and where it says how they are run.
LISTS = ("pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "*requirements*.txt", "requirements/*.txt")
TASKS = (
    "tox.toml",
    "noxfile.py",
    "[Mm]akefile",
    "[Jj]ustfile",
    ".github/workflows/*.y*ml",
    "AGENTS.md",
    "CONTRIBUTING*",
)


class Tool(NamedTuple):
    name: str
    # What installs it as the project has it, with its plugins.
    requirements: list[str]
    # Those that pre-commit gives it.
    arguments: list[str]
    # Patterns for the paths that pre-commit gives it, and for those that it does not.
    only: list[str]
    skipped: list[str]

    def takes(self, path: str) -> bool:
        whole = (PROJECT / path).relative_to(ROOT).as_posix()
        is_skipped = any(re.search(pattern, whole) for pattern in self.skipped)
        return not is_skipped and all(re.search(pattern, whole) for pattern in self.only)

    def record(self) -> Path:
        """The file in the cache that names its program, once it has been fetched."""
        key = hashlib.sha256(repr(self.requirements).encode()).hexdigest()[:20]
        return CACHE / "tools" / f"{key}.program"


def text_in(*patterns: str) -> str:
    paths = [path for folder in FOLDERS for pattern in patterns for path in sorted(folder.glob(pattern))]
    return "\n".join(path.read_text("utf-8-sig", "replace") for path in paths if path.is_file())


def setting(block: str, key: str) -> str:
    """The text of a YAML key's value, with the lines below it. Tenon's scripts have no YAML parser to call."""
    found = re.search(rf"(?m)^( *){key}:(.*(?:\n(?:\1 .*|\1- .*|$))*)", block)
    return re.sub(r"(?m)(^|\s)#.*", "", found[2]).strip() if found else ""


def items(value: str) -> list[str]:
    """Those of a YAML list, in either of its forms."""
    if value.startswith("["):
        found = re.findall(r"""("[^"]*"|'[^']*'|[^,\s][^,]*)""", value[1:-1])
    else:
        found = re.findall(r"(?m)^\s*- +(.+)", value)
    return [item.strip().strip("\"'") for item in found]


def patterns(value: str) -> list[str]:
    return [re.sub(r"^[|>][+-]?\s+", "", value).strip("\"'")] if value else []


class Choices:
    def __init__(self) -> None:
        self.pre_commit = text_in(".pre-commit-config.yaml")
        self.lists = text_in(*LISTS)
        self.tables: dict[str, Any] = {}
        for folder in reversed(FOLDERS):
            if (folder / "pyproject.toml").is_file():
                self.tables |= tomllib.loads((folder / "pyproject.toml").read_text("utf-8-sig")).get("tool", {})

    def hook(self, ids: str) -> tuple[str, str] | None:
        """The text of the first such hook of pre-commit's, and its repository's version."""
        for repository in re.split(r"(?m)^ *- +repo:", self.pre_commit)[1:]:
            head, *hooks = re.split(r"(?m)^ *- +id:", repository)
            for hook in hooks:
                if re.match(rf""" *["']?({ids})["']?(\s|$)""", hook):
                    version = re.search(r"""(?m)^ *rev: *(?:.*frozen: *)?["']?v?(\d+\.[\w.]+)""", head)
                    return hook, version[1] if version else ""
        return None

    def listed(self, name: str) -> str | None:
        """The versions that the project's lists allow, if they have this package."""
        rule = r"(?:[<>=~!]=?\s*\d[\w.*]*,? ?)*"
        found = re.findall(
            rf"""(?mi)(?:^\s*|["']|deps *= *){name}(?:\[[\w,]+\])? *({rule})(?:["';#]|$| =| \\)""", self.lists
        )
        return max(found, key=len).strip(", ") if found else None

    def uses(self, name: str, *files: str) -> bool:
        has_settings = name in self.tables or bool(re.search(rf"(?m)^\[(tool:)?{name}\]", self.lists))
        has_file = any((folder / file).exists() for folder in FOLDERS for file in files)
        return has_settings or has_file or bool(self.hook(rf"{name}(-\w+)?")) or self.listed(name) is not None

    def version(self, name: str) -> str:
        locks = text_in("uv.lock", "poetry.lock", "pdm.lock")
        locked = re.search(rf'name = "{name}"\s+version = "([\w.]+)"', locks)
        return f"=={locked[1]}" if locked else self.listed(name) or ""

    def tool(self, name: str, ids: str) -> Tool:
        hook, version = self.hook(ids) or ("", "")
        plugins = items(setting(hook, "additional_dependencies"))
        if name == "flake8" and not hook:
            named = {*re.findall(r"(?i)\b(flake8-[a-z-]+[a-z]|pep8-naming)\b", self.lists)}
            plugins = [plugin + self.version(plugin) for plugin in sorted(named) if self.listed(plugin) is not None]
        # A plugin from a URL or a folder would run somebody's code during the install.
        plugins = [plugin for plugin in plugins if re.fullmatch(r"\w[\w.\[\]<>=~!, *-]*", plugin)]
        # A hook may be there to fix or to check, and Tenon decides that for itself.
        modes = r"--(fix|fix-only|unsafe-fixes|show-fixes|exit-non-zero-on-\w+|check|check-only|diff)"
        arguments = [word for word in items(setting(hook, "args")) if not re.fullmatch(modes, word)]
        top = "\n".join(re.findall(r"(?m)^(?:files|exclude):.*(?:\n +.*)*", self.pre_commit)) if hook else ""
        only, skipped = ([*patterns(setting(top, key)), *patterns(setting(hook, key))] for key in ("files", "exclude"))
        wanted = name + (f"=={version}" if version else self.version(name))
        return Tool(name, [wanted, *plugins], arguments, only, skipped)

    def formats_with_ruff(self) -> bool:
        if "TENON_NEW_PROJECT" in os.environ or self.hook("ruff-format") or "format" in self.tables.get("ruff", {}):
            return True
        has_section = re.search(r"(?m)^(\[format\]|format\.)", text_in("ruff.toml", ".ruff.toml"))
        return bool(has_section or re.search(r"""ruff[ "',]+format""", self.lists + self.pre_commit + text_in(*TASKS)))

    def uses_ruff(self) -> bool:
        return self.uses("ruff", "ruff.toml", ".ruff.toml")

    def formatters(self) -> list[tuple[Tool, list[str]]]:
        """In the order in which they run, each with the arguments that make it format."""
        found = []
        if self.uses("isort", ".isort.cfg"):
            found.append((self.tool("isort", "isort"), ["--quiet", "--filter-files"]))
        elif self.uses_ruff() and re.search(r"""["'](I\d*|ALL)["']""", self.lists + text_in("ruff.toml", ".ruff.toml")):
            sorting = ["check", "--quiet", "--no-cache", "--force-exclude", "--fix-only", "--fixable=I001"]
            found.append((self.tool("ruff", "ruff|ruff-check"), sorting))
        # Settings often stay behind when a project moves from one tool to another.
        if self.formats_with_ruff() and not self.hook("black"):
            found.append((self.tool("ruff", "ruff-format"), ["format", "--quiet", "--no-cache", "--force-exclude"]))
        elif self.uses("black"):
            black = self.tool("black", "black|black-jupyter")
            # Black applies these only to the files that it finds for itself.
            settings = self.tables.get("black", {})
            rules = [settings[key] for key in ("exclude", "extend-exclude") if key in settings]
            skipped = [f"--force-exclude={'|'.join(rules)}"] if rules and "force-exclude" not in settings else []
            found.append((black, ["--quiet", *skipped]))
        return found

    def linters(self) -> list[tuple[Tool, list[str]]]:
        found = []
        if self.uses_ruff():
            checking = ["check", "--quiet", "--no-cache", "--force-exclude", "--no-fix", "--exit-zero"]
            found.append((self.tool("ruff", "ruff|ruff-check"), checking))
        if self.uses("flake8", ".flake8"):
            found.append((self.tool("flake8", "flake8"), ["--exit-zero", "--format=default"]))
        return found


def program_of(tool: Tool) -> Path | None:
    """That of the project's environment if any version will do, or else the one in the cache."""
    folders = [PROJECT / ".venv/bin", SCRATCH / ("venv/Scripts" if os.name == "nt" else "venv/bin")]
    name = tool.name + (".exe" if sys.platform == "win32" else "")
    found = [folder / name for folder in folders] if tool.requirements == [tool.name] else []
    found += [Path(tool.record().read_text("utf-8"))] if tool.record().exists() else []
    return next((path for path in found if path.exists()), None)
