"""What Tenon asks of this run, for the hooks of each runner."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TypeVar

from .reach import Reach

Test = TypeVar("Test")


class Request:
    def __init__(self) -> None:
        self.fail_fast = False
        # The tests to run, by file. Empty means all.
        self.names: dict[str, set[str]] = {}
        self.reach = Reach()

    def choose(self, names: list[str]) -> None:
        for name in names:
            # Tenon numbers tests that have the same name.
            self.names.setdefault(name.partition("::")[0], set()).add(re.sub(r" #\d+$", "", name))

    def chosen(self, tests: list[Test], name_of: Callable[[Test], str]) -> list[Test]:
        if not self.names:
            return tests
        names = [name_of(test) for test in tests]
        present = set(names)
        # A mutant can change a test's parameters, and so its name. All of that file is then run.
        whole = {path for path, wanted in self.names.items() if not wanted <= present}
        exact = set().union(*self.names.values())
        return [
            test
            for index, test in enumerate(tests)
            if names[index] in exact or names[index].partition("::")[0] in whole
        ]


REQUEST = Request()
