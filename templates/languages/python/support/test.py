"""Runs pytest and writes its results as events. Arguments are the names of the only tests to run.

With --serve it loads pytest once, then forks a run that stops at its first failure for each line of input.
"""

import contextlib
import gc
import importlib
import json
import os
import signal
import sys
import tempfile
import traceback
from pathlib import Path

import pytest

OUT = Path(os.environ["TENON_OUT"])


class Reporter:
    def __init__(self) -> None:
        self.file = (OUT / "report.events").open("w", encoding="utf-8", errors="replace", buffering=1)
        self.results: dict[str, tuple[str, str]] = {}
        self.began = False

    def emit(self, event: str, **fields: object) -> None:
        self.file.write(json.dumps({"event": event, **fields}, ensure_ascii=False) + "\n")

    def pytest_sessionstart(self) -> None:
        self.began = True

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.emit("load_error")
        elif report.skipped:
            self.emit("test", name=report.nodeid, outcome="skipped", message=reason(report), path=report.fspath, line=1)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.emit("start", name=nodeid, path=nodeid.partition("::")[0])

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        # Setup, the call, each subtest and teardown report in turn. The first failure stands.
        earlier = self.results.get(report.nodeid, ("passed", ""))[0]
        if report.failed and earlier != "failed":
            self.results[report.nodeid] = ("failed", report.longreprtext)
        elif earlier == "passed" and hasattr(report, "wasxfail"):
            self.results[report.nodeid] = ("expected_failure", report.wasxfail)
        elif earlier == "passed" and report.skipped:
            self.results[report.nodeid] = ("skipped", reason(report))
        elif earlier == "passed" and report.when == "call":
            self.results[report.nodeid] = ("passed", "")

    def pytest_runtest_logfinish(self, nodeid: str, location: tuple[str, int | None, str]) -> None:
        outcome, message = self.results.pop(nodeid, ("skipped", "The test was never called."))
        line = None if location[1] is None else location[1] + 1
        self.emit("test", name=nodeid, outcome=outcome, message=message, path=Path(location[0]).as_posix(), line=line)


def reason(report: pytest.TestReport | pytest.CollectReport) -> str:
    return str(report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longrepr)


def test(names: list[str], fail_fast: bool) -> int:
    sys.path[:0] = os.environ["PYTHONPATH"].split(os.pathsep)
    options = ["-x", "--assert=plain", "--tb=native"] if fail_fast else ["--maxfail=0", "--tb=short"]
    options += [
        "-q",
        "--no-header",
        "--color=no",
        "--rootdir=.",
        "--ignore=.tenon",
        "-o",
        f"cache_dir={tempfile.gettempdir()}/pytest",
    ]
    reporter = Reporter()
    status = pytest.main([*options, *names], plugins=[reporter])
    if not reporter.began:
        reporter.emit("load_error")
    # pytest.exit() can end a run early with any status, and leaves a test that started and never finished.
    if status not in (pytest.ExitCode.INTERRUPTED, pytest.ExitCode.INTERNAL_ERROR):
        reporter.emit("end")
    return int(status)


def warm_up() -> None:
    """Imports all that a run imports, with no project and no plugins."""
    with tempfile.TemporaryDirectory() as empty:
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        pytest.main(["-qq", "--assert=plain", "-p", "no:cacheprovider", "-c", os.devnull, f"--rootdir={empty}", empty])
        del os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"]
    importlib.invalidate_caches()
    sys.path_importer_cache.clear()
    # pytest collects garbage several times as it ends, which then has almost nothing to look at.
    gc.freeze()


def serve() -> None:
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w", buffering=1)
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    warm_up()
    # The sandbox may show the package cache at a path in there.
    kept = set(os.listdir(os.environ["TMPDIR"]))
    print("tenon-server ready", file=replies)
    for request in requests:
        child = os.fork()
        if child == 0:
            status = 70
            try:
                os.close(requests.fileno())
                os.close(replies.fileno())
                output = os.open(OUT / "output", os.O_WRONLY | os.O_CREAT)
                os.dup2(output, 1)
                os.dup2(output, 2)
                status = test(json.loads(request), fail_fast=True)
            except BaseException:  # noqa: BLE001 - the child must never return into the server's loop
                traceback.print_exc()
            finally:
                os._exit(status)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        end_strays()
        clean_temporary_folder(kept)
        print("tenon-server", status if status >= 0 else 128 - status, file=replies)


def clean_temporary_folder(kept: set[str]) -> None:
    """Each run finds it as it would in a new sandbox."""
    # Its clean-up also removes what a test has made read-only.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as trash:
        for path in list(Path(os.environ["TMPDIR"]).iterdir()):
            if path.name not in (*kept, Path(trash).name):
                with contextlib.suppress(OSError):
                    path.rename(Path(trash, path.name))


def end_strays() -> None:
    """Ends what a run left behind in this process group, which the sandbox made for the server alone."""
    before = signal.signal(signal.SIGUSR1, signal.SIG_IGN)
    os.killpg(0, signal.SIGUSR1)
    signal.signal(signal.SIGUSR1, before)


if sys.argv[1:] == ["--serve"]:
    if os.getpgrp() != os.getpid():
        os.setpgrp()
    serve()
else:
    sys.exit(test(sys.argv[1:], "TENON_FAIL_FAST" in os.environ))
