"""Keeps a process with the runner and the project's libraries loaded, and forks a run for each line of input.

None of the project's own code is ever loaded in it, so each run sees the files as they then are.
"""

from __future__ import annotations

import contextlib
import functools
import gc
import importlib
import importlib.machinery
import json
import os
import re
import signal
import sys
import tempfile
import threading
import traceback
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import commands, running
from .commands import PROJECT, SKIPPED_FOLDERS, Command
from .report import OUT

ROOT = os.path.join(os.environ.get("TENON_ROOT", PROJECT), "")
SCRATCH = Path(os.environ["TENON_SCRATCH"])
# These outlast a server, which is started again after each hang.
FORKS_PASS, FORKS_FAIL = SCRATCH / "forks-pass", SCRATCH / "forks-fail"
IMPORT = re.compile(rb"(?m)^(?:import|from) +(\w[\w.]*)")
# These change how later imports behave, or act as they load.
NEVER_EARLY = {"gevent", "eventlet", "antigravity", "this", "setuptools", "distutils", "Cython", "__main__"}
# What Django loads by name for every run.
DJANGO = ["django.test.runner", "django.core.management.commands.test", "django.core.management.commands.migrate"]


class KeepProjectOut:
    """A finder that refuses the project's modules, which a library or a plugin may import."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        for finder in sys.meta_path[1:] if path is None else []:
            spec = finder.find_spec(name, None) if hasattr(finder, "find_spec") else None
            if spec and any(map(is_projects, [spec.origin, *(spec.submodule_search_locations or [])])):
                raise Refused
            if spec:
                return


class Refused(BaseException):
    """Not an ImportError, which a library would take to mean that the module is absent."""


def is_projects(path: str | None) -> bool:
    return bool(path) and os.path.isabs(str(path)) and os.path.realpath(str(path)).startswith(ROOT)


def imported_by_project() -> list[str]:
    """Without the names of the project's own modules and folders."""
    found: set[str] = set()
    own = set(NEVER_EARLY)
    for parent, folders, names in os.walk(PROJECT):
        folders[:] = [
            it for it in folders if not SKIPPED_FOLDERS.fullmatch(it) and not re.match("docs?$|example|bench", it)
        ]
        modules = [name for name in names if name.endswith(".py") and os.path.isfile(os.path.join(parent, name))]
        # What is in a package is not imported by its bare name.
        if "__init__.py" not in names:
            own.update(folders, (name[:-3] for name in modules))
        for name in modules:
            found.update(it.decode() for it in IMPORT.findall(Path(parent, name).read_bytes()))
    if not found.isdisjoint(("gevent", "eventlet")):
        return []
    more = DJANGO if any(name.startswith("django") for name in found) else []
    return sorted(name for name in {*found, *more} if name.partition(".")[0] not in own)


def load_pytest() -> None:
    """Imports all that a run imports, and its plugins."""
    from importlib import metadata

    import pytest

    with tempfile.TemporaryDirectory() as empty:
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        try:
            options = ["-qq", "--assert=plain", "-p", "no:cacheprovider", "-c", os.devnull, "-o", "addopts="]
            pytest.main([*options, f"--rootdir={empty}", empty])
        finally:
            del os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"]
    for package in metadata.distributions():
        for entry in package.entry_points:
            if entry.group == "pytest11":
                with contextlib.suppress(Exception, Refused):
                    entry.load()
    importlib.import_module(running.PLUGIN)


def preload(found: list[Command]) -> bool:
    """False if this process is not fit to be forked."""
    variables, guard = dict(os.environ), KeepProjectOut()
    # Django would load the project's settings.
    os.environ.pop("DJANGO_SETTINGS_MODULE", None)
    sys.meta_path.insert(0, guard)
    with warnings.catch_warnings():
        if any(command.target == "pytest" for command in found):
            with contextlib.suppress(Exception, Refused):
                load_pytest()
        for name in imported_by_project():
            with contextlib.suppress(BaseException):
                importlib.import_module(name)
    sys.meta_path.remove(guard)
    os.environ.update(variables)
    importlib.invalidate_caches()
    sys.path_importer_cache.clear()
    # Collections in a run then have almost nothing to look at.
    gc.freeze()
    loaded = (vars(module).get("__file__") for module in list(sys.modules.values()) if hasattr(module, "__dict__"))
    return threading.active_count() == 1 and not any(map(is_projects, loaded))


class Server:
    def __init__(self, found: list[Command], can_fork: bool) -> None:
        self.requests, self.replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w", buffering=1)
        nothing = os.open(os.devnull, os.O_RDWR)
        os.dup2(nothing, 0)
        os.dup2(nothing, 1)
        self.found = found
        self.is_warm = can_fork and not FORKS_FAIL.exists() and preload(found)
        # The sandbox may show the package cache at a path in there.
        self.kept = set(os.listdir(os.environ["TMPDIR"]))

    def in_child(self, work: Callable[[], int]) -> int:
        child = os.fork()
        if child == 0:
            status = 70
            try:
                os.close(self.requests.fileno())
                os.close(self.replies.fileno())
                output = os.open(OUT / "output", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
                os.dup2(output, 1)
                os.dup2(output, 2)
                status = work()
            except BaseException:  # noqa: BLE001 - the child must never return into the server's loop
                traceback.print_exc()
            finally:
                os._exit(status)
        ending = os.waitpid(child, 0)[1]
        end_strays()
        clean_temporary_folder(self.kept)
        return 128 + os.WTERMSIG(ending) if os.WIFSIGNALED(ending) else os.WEXITSTATUS(ending)

    def warm(self, names: list[str]) -> int:
        statuses = []
        for command in self.found:
            run = functools.partial(running.run_here, command, names, fail_fast=True, is_plain=True)
            statuses.append(self.in_child(run))
            if statuses[-1] not in (0, running.NO_TESTS):
                break
        return running.worst(statuses)

    def answer(self, names: list[str]) -> int:
        """Until a forked run has passed, a failure may come from the early imports, so a new process decides."""
        if self.is_warm:
            status = self.warm(names)
            if status == 0:
                FORKS_PASS.touch()
            if FORKS_PASS.exists():
                return status
            for path in OUT.iterdir():
                if path.suffix == ".events" or path.name in ("output", "not-set-up"):
                    path.unlink()
        status = self.in_child(lambda: running.run_apart(self.found, names, fail_fast=True))
        if status == 0 and self.is_warm:
            self.is_warm = False
            FORKS_FAIL.touch()
        return status

    def serve(self, facts: dict[str, Any]) -> None:
        print("tenon-server ready", file=self.replies)
        for request in self.requests:
            # Tests may have been added since the last run.
            self.found = commands.for_tests(facts)
            print("tenon-server", self.answer(json.loads(request)), file=self.replies)


def clean_temporary_folder(kept: set[str]) -> None:
    """Each run finds it as it would in a new sandbox."""
    left = [path for path in Path(os.environ["TMPDIR"]).iterdir() if path.name not in kept]
    if left:
        # Its clean-up also removes what a test has made read-only.
        with contextlib.suppress(OSError), tempfile.TemporaryDirectory() as trash:
            for path in left:
                with contextlib.suppress(OSError):
                    path.rename(Path(trash, path.name))


def end_strays() -> None:
    """Ends what a run left behind in this process group, which the sandbox made for the server alone."""
    before = signal.signal(signal.SIGUSR1, signal.SIG_IGN)
    os.killpg(0, signal.SIGUSR1)
    signal.signal(signal.SIGUSR1, before)


def main(is_restarted: bool) -> None:
    facts = commands.installed()
    if not is_restarted:
        running.set_variables(facts)
    found = commands.for_tests(facts)
    is_uniform = all(command.flags == found[0].flags for command in found)
    if not is_restarted and is_uniform and running.needs_restart(found[0], facts):
        os.execv(sys.executable, [*running.interpreter(found[0]), "--serve-as-is"])
    if os.getpgrp() != os.getpid():
        os.setpgrp()
    Server(found, can_fork=is_uniform).serve(facts)
