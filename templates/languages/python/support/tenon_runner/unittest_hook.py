"""Reports on the tests of any runner that is built on unittest, as Django's is, and chooses among them."""

from __future__ import annotations

import inspect
import os
import re
import sys
import traceback
import unittest
from collections.abc import Callable, Iterator
from typing import Any

from .report import Report, blame_set_up, relative
from .request import REQUEST

# unittest leaves the frames of modules that have this out of its tracebacks.
__unittest = True


def file_of(module: str) -> str:
    """For a module that did not load, its likeliest path."""
    path = getattr(sys.modules.get(module), "__file__", None)
    if path:
        return relative(path)
    stem = module.replace(".", os.sep)
    places = (os.path.join(folder, stem + end) for folder in sys.path for end in (".py", f"{os.sep}__init__.py"))
    return relative(next(filter(os.path.isfile, places), f"{stem}.py"))


def is_stand_in(test: Any) -> bool:
    """Whether the loader made it, for a module that failed to load or skipped itself."""
    return type(test).__module__ == "unittest.loader"


def name_of(test: Any) -> str:
    if is_stand_in(test):
        return file_of(test._testMethodName)
    if hasattr(test, "_dt_test"):
        return f"{relative(test._dt_test.filename or 'doctest')}::{test.id()}"
    if isinstance(test, unittest.FunctionTestCase):
        return f"{file_of(vars(test)['_testFunc'].__module__)}::{test.id()}"
    if not isinstance(test, unittest.TestCase):
        # It stands for a fixture that failed or skipped: `setUpClass (module.Class)`.
        fixture, owner = re.findall(r"[\w.]+", test.id())[:2]
        module, _, inner = (owner, "", "") if owner in sys.modules else owner.rpartition(".")
        return "::".join(filter(None, (file_of(module), inner, fixture)))
    return f"{file_of(type(test).__module__)}::{type(test).__name__}::{test._testMethodName}"


def place_of(test: Any, name: str) -> tuple[str, int | None]:
    method = inspect.unwrap(getattr(type(test), getattr(test, "_testMethodName", ""), name_of))
    code = getattr(method, "__code__", None)
    if code and code.co_filename.startswith(os.environ.get("TENON_ROOT", os.getcwd())):
        return relative(code.co_filename), code.co_firstlineno
    return name.partition("::")[0], None


def tests_in(suite: Any) -> Iterator[Any]:
    for test in suite:
        yield from tests_in(test) if isinstance(test, unittest.BaseTestSuite) else [test]


def keep_only(suite: Any, chosen: set[int]) -> None:
    """The suites stay as they are, since a project's own kind may set something up."""
    suite._tests = [test for test in suite if isinstance(test, unittest.BaseTestSuite) or id(test) in chosen]
    for test in suite:
        if isinstance(test, unittest.BaseTestSuite):
            keep_only(test, chosen)


class Listener:
    """Its methods are called before those of the same names in the runner's result."""

    def __init__(self, result: unittest.TestResult) -> None:
        self.report, self.result = Report(), result
        self.test: Any = None
        self.outcome: tuple[str, str] | None = None
        for name in filter(re.compile("(add|start|stop)[A-Z]").match, dir(self)):
            if hasattr(result, name):
                setattr(result, name, self.before(getattr(self, name), getattr(result, name)))

    @staticmethod
    def before(ours: Callable[..., None], theirs: Callable[..., object]) -> Callable[..., object]:
        def both(*arguments: Any) -> object:
            ours(*arguments)
            return theirs(*arguments)

        return both

    def write(self, test: Any, outcome: str, message: str) -> None:
        name = name_of(test)
        if outcome == "failed" and is_stand_in(test):
            self.report.load_error(name, message)
        else:
            self.report.test(name, outcome, message, *place_of(test, name))
        if outcome == "failed" and REQUEST.fail_fast:
            self.result.stop()

    def record(self, test: Any, outcome: str, message: str = "") -> None:
        if self.test is None:
            blame_set_up(message)
            self.write(test, outcome, message)
        # Subtests and clean-ups report in turn. The first failure stands.
        elif self.outcome is None or (outcome == "failed" and self.outcome[0] != "failed"):
            self.outcome = (outcome, message)

    def startTest(self, test: Any) -> None:
        self.test, self.outcome = test, None
        # Stubs read this, as they do pytest's variable, to tell a test from the loading of the code.
        os.environ["TENON_CURRENT_TEST"] = "1"
        self.report.start(name_of(test))
        REQUEST.reach.switch(name_of(test))

    def stopTest(self, test: Any) -> None:
        REQUEST.reach.switch(None)
        os.environ.pop("TENON_CURRENT_TEST", None)
        # With no outcome, it was interrupted, or only some of its subtests were skipped.
        if self.test is not None and (self.outcome or not sys.exc_info()[0]):
            self.write(test, *(self.outcome or ("passed", "")))
        self.test = None

    def addSuccess(self, test: Any) -> None:
        self.record(test, "passed")

    def addError(self, test: Any, error: Any) -> None:
        self.record(test, "failed", "".join(traceback.format_exception(*error)))

    addFailure = addError

    def addSubTest(self, test: Any, subtest: Any, error: Any) -> None:
        if error:
            self.record(test, "failed", f"{subtest}\n{''.join(traceback.format_exception(*error))}")

    def addSkip(self, test: Any, reason: str) -> None:
        if not hasattr(test, "test_case"):
            self.record(test, "skipped", reason)

    def addExpectedFailure(self, test: Any, _error: Any) -> None:
        self.record(test, "expected_failure")

    def addUnexpectedSuccess(self, test: Any) -> None:
        self.record(test, "failed", "It passed, though it is marked as an expected failure.")


def call(suite: Any, result: unittest.TestResult, *more: Any, **named: Any) -> Any:
    """Every runner calls its outermost suite."""
    if Report.running:
        return suite.run(result, *more, **named)
    # Django's parallel suite holds its tests elsewhere.
    if REQUEST.names and not hasattr(suite, "subsuites"):
        tests = list(tests_in(suite))
        keep_only(suite, {*map(id, REQUEST.chosen(tests, name_of)), *map(id, filter(is_stand_in, tests))})
    listener, is_whole = Listener(result), False
    try:
        ran = suite.run(result, *more, **named)
        is_whole = True
        return ran
    finally:
        listener.report.close(is_whole)


def install() -> None:
    unittest.BaseTestSuite.__call__ = call  # type: ignore[method-assign, assignment]
    # Django runs its tests in this process, where they can be measured, unless it is given a number.
    os.environ["DJANGO_TEST_PROCESSES"] = "1"
