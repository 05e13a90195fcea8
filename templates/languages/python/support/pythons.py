"""Chooses, among the installed versions of Python, one that the project allows."""

import functools
import operator
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from places import NotSetUpError, folders_up
from sources import text_of

# The oldest on which the scripts in tenon_runner work.
OLDEST = (3, 8)
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Python(NamedTuple):
    program: str
    version: tuple[int, ...]


USUAL = Python(sys.executable, tuple(sys.version_info[:3]))


def numbers(text: str) -> tuple[int, ...]:
    found = re.search(r"\d+(\.\d+)*", text)
    return tuple(map(int, found[0].split("."))) if found else ()


def meets(version: tuple[int, ...], sign: str, written: str) -> bool:
    bound = numbers(written)
    whole = (*bound, 0, 0)[:3]
    if sign in ORDERS:
        return bool(ORDERS[sign](version, whole))
    if fixed := {"^": 1, "~": min(2, len(bound)), "~=": len(bound) - 1}.get(sign):
        return version >= whole and version[:fixed] == bound[:fixed]
    return (version[: len(bound)] == bound) == (sign != "!=")


def allows(rule: str, version: tuple[int, ...]) -> bool:
    """`rule` is a version specifier, in the standard's form or in Poetry's."""
    return any(
        all(meets(version, sign, bound) for sign, bound in re.findall(r"([<>=!~^]*)\s*(\d[\w.*]*)", choice))
        for choice in re.split(r"\|+", rule)
    )


@functools.cache
def others() -> list[Python]:
    """The nearest to the usual version come first, since packages are likeliest to have wheels for those."""
    folders = os.environ.get("TENON_VERSIONS", "").splitlines()
    programs = [Path(folder, name) for folder in folders for name in ("bin/python3", "python.exe")]
    programs += [path for path in Path("/usr/bin").glob("python3.*") if path.suffix[1:].isdigit()]
    found = []
    for program in filter(Path.is_file, programs):
        said = subprocess.run([program, "-V"], capture_output=True, text=True, check=False).stdout
        # PyPy's answer and a prerelease's are longer.
        if re.fullmatch(r"Python [\d.]+\s*", said) and numbers(said) >= OLDEST:
            found.append(Python(str(program), numbers(said)))
    return sorted(found, key=lambda it: (abs(it.version[1] - USUAL.version[1]), [-part for part in it.version]))


def candidates() -> Iterator[Python]:
    pins = (numbers(re.sub("#.*", "", text_of(folder / ".python-version"))) for folder in folders_up())
    pinned = next(filter(None, pins), USUAL.version)[:2]
    if pinned != USUAL.version[:2]:
        yield from (python for python in others() if python.version[:2] == pinned)
    yield USUAL
    yield from others()


def allowed(rules: list[str]) -> Iterator[Python]:
    """The best first. There is at least one."""
    is_found = False
    for python in candidates():
        if all(allows(rule, python.version) for rule in rules):
            is_found = True
            yield python
    if not is_found:
        have = ", ".join(".".join(map(str, version)) for version in sorted({it.version for it in candidates()}))
        raise NotSetUpError(
            f"The project needs Python {' and '.join(rules)}, and Tenon can use {have}. "
            "Install such a version, 3.8 or later, with `uv python install` or `pyenv install`."
        )
