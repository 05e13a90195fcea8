"""Writes the results of tests as events, as they happen."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path

OUT = Path(os.environ["TENON_OUT"])
# Taken now, since a test may change the working folder or the variables.
PROJECT = os.environ.get("TENON_PROJECT") or os.getcwd()
NO_MODULE = re.compile(r"No module named '(\w+)'")
# Environments that pip makes have these, though nothing declares them.
SEEDED = ["pip", "setuptools", "pkg-resources"]
NO_SERVICE = re.compile(r"OperationalError: .*(connect|translate host|resolve host)", re.IGNORECASE)
NO_LIBRARY = re.compile(r"\S+\.so[.\d]*: cannot open shared object file")


def relative(path: object) -> str:
    return os.path.relpath(str(path), PROJECT).replace(os.sep, "/")


def not_set_up(cause: str) -> None:
    (OUT / "not-set-up").write_text(cause, "utf-8")


def blame_set_up(error: str) -> None:
    """Says so if tests could not load or start for want of something that the owner's machine may have."""
    from .commands import installed

    facts = installed()
    left_out = {*facts.get("declared", []), *SEEDED} - {*facts.get("installed", [])} if facts else set()
    for module in NO_MODULE.findall(error):
        name = module.lower().replace("_", "-")
        for package in sorted(left_out & {name, f"py{name}", f"python-{name}", f"django-{name}"}):
            not_set_up(
                f"The tests import {module}, but {package} is not in a list that Tenon took to be theirs. "
                "Add it to a group or an extra named test, or set install in .tenon/project.toml."
            )
    library = NO_LIBRARY.search(error)
    if library:
        not_set_up(f"{library[0]}. Install the system's package that has it.")
    if NO_SERVICE.search(error):
        not_set_up(
            "The tests need a database server, which the sandbox does not have. "
            "Give a test command whose settings use SQLite, or that starts the server."
        )


class Report:
    """One run of one runner."""

    # Once there is one, any other runner in this process was started by a test, and is not reported.
    running: Report | None = None
    failures = runs = 0

    def __init__(self) -> None:
        Report.running, Report.runs = self, Report.runs + 1
        os.environ["TENON_REPORTING"] = "1"
        path = OUT / f"{len(os.listdir(OUT)):04}-{os.getpid()}.events"
        self.file = path.open("w", encoding="utf-8", errors="replace", buffering=1)
        self.process, self.get_process, self.dump = os.getpid(), os.getpid, json.JSONEncoder(ensure_ascii=False).encode

    def emit(self, event: str, **fields: object) -> None:
        # A test may fork, and its child go on to the end of the test.
        if self.get_process() == self.process:
            self.file.write(self.dump({"event": event, **fields}) + "\n")

    def start(self, name: str) -> None:
        self.emit("start", name=name, path=name.partition("::")[0])

    def test(self, name: str, outcome: str, message: str, path: str, line: int | None) -> None:
        Report.failures += outcome == "failed"
        self.emit("test", name=name, outcome=outcome, message=message, path=path, line=line)

    def load_error(self, path: str | None, error: str) -> None:
        self.emit("load_error")
        if path:
            self.test(path, "failed", error, path, 1)
        blame_set_up(error)

    def close(self, is_whole: bool) -> None:
        if is_whole:
            self.emit("end")
        self.file.close()
        Report.running = None
        os.environ.pop("TENON_REPORTING", None)
