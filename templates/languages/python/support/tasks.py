"""Finds a project's task named `test`: in a Makefile, or in the settings of Poe, PDM, Hatch or taskipy."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from places import PROJECT, ROOT
from sources import package_of, pyproject_in, text_of
from tenon_runner import commands


@dataclass
class Task:
    commands: list[list[str]] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    folder: str = str(PROJECT)


def definitions() -> Iterator[Any]:
    """Each is a line, a list of lines, or a table that has `cmd` and perhaps `env`."""
    tools = pyproject_in(PROJECT).get("tool", {})
    yield from (tools.get(name, {}).get("tasks", {}).get("test") for name in ("poe", "taskipy"))
    yield tools.get("pdm", {}).get("scripts", {}).get("test")
    hatch = tools.get("hatch", {}).get("envs", {}).get("default", {})
    yield {"cmd": hatch.get("scripts", {}).get("test"), "env": hatch.get("env-vars", {})}
    makefile = (PROJECT / "Makefile").read_text("utf-8", "replace") if (PROJECT / "Makefile").is_file() else ""
    makefile = makefile.replace("\\\n", " ")
    exported = dict(re.findall(r"(?m)^export (\w+) *[:?]?= *([^$#\n]*?) *$", makefile))
    for recipe in re.findall(r"(?m)^test *:.*\n((?:\t.*\n?)+)", makefile):
        yield {"cmd": [line.lstrip("\t@") for line in recipe.splitlines()], "env": exported}


def task_of(definition: Any) -> Task | None:
    """None unless every line can be run with no shell, so that no part of the tests is left out."""
    table = definition if isinstance(definition, dict) else {"cmd": definition}
    lines = [table["cmd"]] if isinstance(table.get("cmd"), str) else table.get("cmd") or []
    task = Task(variables={name: value for name, value in table.get("env", {}).items() if isinstance(value, str)})
    for line in lines:
        plain = re.sub(r"\{args:?(.*?)\}", r"\1", str(line))
        if not isinstance(line, str) or re.search(r"[$`|;<>*{]|\bcd ", plain) or plain.count("'") % 2:
            return None
        for part in plain.split("&&"):
            words = shlex.split(part, comments=True)
            while words and (assigned := re.fullmatch(r"(\w+)=(.*)", words[0])):
                task.variables[assigned[1]] = assigned[2]
                del words[0]
            task.commands += [words] if commands.parse(words) else []
    return task if task.commands else None


def read() -> Task:
    return next(filter(None, map(task_of, definitions())), Task())


def installed_by_automation() -> set[str]:
    """What nox or a workflow installs. Tenon does not follow those, but can name a package that the tests miss."""
    scripts = [PROJECT / "noxfile.py", *ROOT.glob(".github/workflows/*.y*ml")]
    lists = (found for path in scripts for found in re.findall(r"pip3? install (.*)|\.install\(([^)]*)", text_of(path)))
    return {package_of(word) for found in lists for word in re.findall(r"""(?:^|[\s"'])(\w[\w.-]*)""", "".join(found))}
