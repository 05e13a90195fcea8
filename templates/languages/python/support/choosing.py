"""Chooses, among a project's extras, groups and requirements files, those that its tests need."""

import functools
import re
from pathlib import Path
from typing import Literal, NamedTuple

from places import PROJECT, ROOT, files_in
from sources import package_of

FOR_TESTS = re.compile(r"(unit[-_]?)?test(s|ing)?")
FOR_DEVELOPMENT = re.compile(r"dev(el|elop|elopment)?|local")
# What a list for development has beside the tests' needs.
TOOLING = re.compile(
    r"(black|build|bump.*|flake8|ipdb|ipykernel|ipython|isort|jupyter.*|mkdocs.*|mypy|nox|pre-commit|pylint|pyright"
    r"|sphinx.*|furo|towncrier|tox|twine|types)(-.*)?"
)


class Optional(NamedTuple):
    """A list of requirements that a plain install leaves out."""

    kind: Literal["extra", "group", "file"]
    name: str


Lists = dict[Optional, list[str]]


def is_for_tests(path: Path) -> bool:
    return bool(re.search(r"(^|/)(tests?|testing)/.*\.py$|(^|/)(test[^/]*|[^/]*_test|conftest)\.py$", path.as_posix()))


@functools.cache
def text_of_tests() -> str:
    paths = [path for path in files_in(PROJECT) if is_for_tests(path.relative_to(PROJECT)) and path.is_file()]
    return "\n".join(path.read_text("utf-8", "replace") for path in paths)


@functools.cache
def imported_by_tests() -> set[str]:
    """An import that is indented is taken to be optional."""
    return {name.lower() for name in re.findall(r"(?m)^(?:import|from) +(\w+)", text_of_tests())}


def is_imported(package: str) -> bool:
    """A package's module is usually its name, with or without such a part."""
    name = package.replace("-", "_")
    return not imported_by_tests().isdisjoint({name, re.sub(r"^(python_|py_?|django_)|_(python|py)$", "", name)})


def installs_all_extras() -> bool:
    """Whether the project's own automation does."""
    scripts = [*ROOT.glob(".github/workflows/*.y*ml"), *PROJECT.glob("[Mm]akefile"), *PROJECT.glob("[Jj]ustfile")]
    return any(
        re.search(rb"(sync|install|run) .*--all-extras", path.read_bytes()) for path in scripts if path.is_file()
    )


def chosen(lists: Lists, required: list[str]) -> list[Optional]:
    """`required` are installed in any case."""
    names = {key: set(map(package_of, lines)) for key, lines in lists.items()}
    found = [key for key in lists if FOR_TESTS.fullmatch(key.name)]
    # A list for development holds far more than tests need, so it counts only where they have none of their own.
    found = found or [key for key in lists if FOR_DEVELOPMENT.fullmatch(key.name)]
    if any(key.kind == "extra" for key in lists) and installs_all_extras():
        found += [key for key in lists if key.kind == "extra" and key not in found]
    have = set(map(package_of, required)).union(*(names[key] for key in found))
    for key in sorted(lists, key=lambda key: (not FOR_DEVELOPMENT.fullmatch(key.name), len(lists[key]))):
        if any(name == "pytest" or is_imported(name) for name in names[key] - have - {""}):
            found.append(key)
            have |= names[key]
    return found


def without_tooling(key: Optional, lines: list[str]) -> list[str]:
    def is_needed(name: str) -> bool:
        # A test may import such a tool, or start it.
        uses = rf"""(import |from |["']){name.replace("-", "[-_]")}\b"""
        return not TOOLING.fullmatch(name) or bool(re.search(uses, text_of_tests(), re.IGNORECASE))

    return [line for line in lines if is_needed(package_of(line))] if FOR_DEVELOPMENT.fullmatch(key.name) else lines
