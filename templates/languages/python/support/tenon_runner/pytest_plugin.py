"""Reports on pytest's tests and chooses among them. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import os
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from .report import PROJECT, Report, blame_set_up, relative
from .request import REQUEST

# A run of pytest that a test starts is that test's own affair.
os.environ["PYTEST_PLUGINS"] = ",".join(it for it in os.environ.get("PYTEST_PLUGINS", "").split(",") if it != __name__)
if not os.environ["PYTEST_PLUGINS"]:
    del os.environ["PYTEST_PLUGINS"]

# What the project's options may turn on that is no test, or that hides tests from this process.
TURNED_OFF: dict[str, object] = {
    "cov_source": [],
    "numprocesses": 0,
    "dist": "no",
    "tx": [],
    "color": "no",
    "stepwise": False,
    "testmon": False,
    **dict.fromkeys(("black", "flake8", "flakes", "isort", "mypy", "pycodestyle", "pydocstyle", "pylint"), False),
    **dict.fromkeys(("ruff", "ruff_format"), False),
}


def adjust(options: Any) -> None:
    changes = {**TURNED_OFF, "maxfail": int(REQUEST.fail_fast), "continue_on_collection_errors": not REQUEST.fail_fast}
    if REQUEST.fail_fast:
        changes.update(tbstyle="native", benchmark_disable=True)
    elif getattr(options, "tbstyle", None) == "auto":
        changes.update(tbstyle="short")
    # Every run has the same order, so that a mutant is the only difference.
    if getattr(options, "randomly_seed", None) == "default":
        changes.update(randomly_seed=1)
    vars(options).update({name: value for name, value in changes.items() if hasattr(options, name)})


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, Any, None]:
    if Report.running or "TENON_REPORTING" in os.environ:
        yield
        return
    reporter = Reporter()
    early_config.pluginmanager.register(reporter)
    adjust(early_config.known_args_namespace)
    failure = (yield).excinfo
    if failure:
        reporter.report.load_error(None, f"{failure[1]} {failure[1].__cause__}")
        reporter.report.close(is_whole=True)


def reason(report: pytest.TestReport | pytest.CollectReport) -> str:
    return str(report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longrepr)


class Reporter:
    def __init__(self) -> None:
        self.report, self.root = Report(), PROJECT
        self.result: tuple[str, str] | None = None
        self.names: dict[str, str] = {}

    def name_of(self, item: pytest.Item) -> str:
        """pytest's own names start from its root folder, which need not be the project's."""
        head, mark, rest = item.nodeid.partition("::")
        if not head or head not in self.names:
            self.names[head] = relative(getattr(item, "path", None) or item.fspath)
        return self.names[head] + mark + rest

    @pytest.hookimpl(hookwrapper=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, Any, None]:
        adjust(config.option)
        self.root = str(getattr(config, "rootpath", None) or vars(config)["_rootdir"])
        outcome = yield
        status = pytest.ExitCode.USAGE_ERROR if outcome.excinfo else outcome.get_result()
        if status == pytest.ExitCode.USAGE_ERROR:
            self.report.load_error(None, "")
        # pytest.exit() can end a run early with any status, and leaves a test that started and never finished.
        self.report.close(is_whole=status not in (pytest.ExitCode.INTERRUPTED, pytest.ExitCode.INTERNAL_ERROR))

    def pytest_configure(self, config: pytest.Config) -> None:
        patterns = config.getini("python_files")
        # Django's own runner would find these, and its `startapp` makes one.
        if patterns == ["test_*.py", "*_test.py"] and Path("manage.py").exists():
            patterns.append("tests.py")

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        path = relative(getattr(collector, "path", None) or collector.fspath)
        is_file = isinstance(collector, pytest.File) and not isinstance(collector, pytest.Package)
        if is_file and REQUEST.names and path not in REQUEST.names:
            vars(collector)["collect"] = list
        report = (yield).get_result()
        if report.failed:
            self.report.load_error(path, report.longreprtext)
        elif report.skipped:
            self.report.test(path, "skipped", reason(report), path, 1)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items[:] = REQUEST.chosen(items, self.name_of)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, Any, None]:
        if fixturedef.scope == "function":
            yield
        else:
            with REQUEST.reach.shared():
                yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, None]:
        name, self.result = self.name_of(item), None
        self.report.start(name)
        REQUEST.reach.switch(name)
        ending = yield
        REQUEST.reach.switch(None)
        if self.result or not ending.excinfo:
            outcome, message = self.result or ("skipped", "The test was never called.")
            path, line, _ = item.location
            where = relative(os.path.join(self.root, path))
            self.report.test(name, outcome, message, where, None if line is None else line + 1)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        # Setup, the call, each subtest and teardown report in turn. The first failure stands.
        earlier = self.result[0] if self.result else "passed"
        if report.failed and earlier != "failed":
            self.result = ("failed", report.longreprtext)
            if report.when == "setup":
                blame_set_up(report.longreprtext)
        elif earlier == "passed" and hasattr(report, "wasxfail"):
            self.result = ("expected_failure", report.wasxfail)
        elif earlier == "passed" and report.skipped:
            self.result = ("skipped", reason(report))
        elif earlier == "passed" and report.when == "call" and report.passed:
            self.result = ("passed", "")
