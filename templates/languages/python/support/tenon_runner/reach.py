"""Measures which lines of the listed files each test reaches.

Where that cannot be seen, a test is said to reach every line, which only makes mutants slower.
"""

from __future__ import annotations

import ast
import contextlib
import dis
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from .report import OUT, PROJECT
from .watchers import Monitor, Probes

STARTS_PROCESS = {"subprocess.Popen", "os.system", "os.posix_spawn", "os.spawn", "os.exec", "os.fork", "os.forkpty"}
# Programs that libraries ask about the machine, and that run none of the project's code.
HARMLESS = re.compile(r"git|uname|ldconfig|file|gcc|cc|ld|objdump|lscpu|sysctl|fc-list")
# These start their workers with no audit event.
SPAWNERS = (
    "multiprocessing.popen_spawn_posix",
    "multiprocessing.popen_forkserver",
    "multiprocessing.popen_spawn_win32",
)


def lines_of(code: CodeType) -> set[int]:
    return {line for _, line in dis.findlinestarts(code) if line}


def all_lines(code: CodeType) -> set[int]:
    return lines_of(code).union(*(all_lines(inner) for inner in code.co_consts if isinstance(inner, CodeType)))


class Source:
    """One listed file."""

    def __init__(self, path: str) -> None:
        self.path, self.is_seen, self.is_opened = path, False, False
        tree = ast.parse(Path(PROJECT, path).read_bytes())
        visible = all_lines(compile(tree, path, "exec", dont_inherit=True))
        # For each line, those of the statements on it. A block's statement ends where its body begins.
        self.statements: dict[int, set[int]] = {}
        # The first lines of functions whose results are kept, and so serve later tests too.
        self.memoized: set[int] = set()
        for node in ast.walk(tree):
            if isinstance(node, (ast.stmt, ast.ExceptHandler)):  # noqa: UP038 - Python 3.8 has no union of classes
                decorators = getattr(node, "decorator_list", [])
                first = min(part.lineno for part in (node, *decorators))
                span = set(range(first, max(first, last_of_header(node)) + 1))
                for line in span if span & visible else ():
                    self.statements.setdefault(line, set()).update(span)
                if any(re.search("cache|memo", ast.dump(decorator)) for decorator in decorators):
                    self.memoized.add(first)

    def widened(self, lines: set[int]) -> set[int]:
        return lines.union(*(self.statements.get(line, ()) for line in lines))


def last_of_header(node: ast.stmt | ast.ExceptHandler) -> int:
    body = getattr(node, "body", None) or [case.pattern for case in getattr(node, "cases", [])]
    if not body:
        return node.end_lineno or node.lineno
    return int(max(node.lineno, min(part.lineno for part in (body[0], *getattr(body[0], "decorator_list", []))) - 1))


def ranges(lines: Iterable[int]) -> list[list[int]]:
    found: list[list[int]] = []
    for line in sorted(lines):
        if found and found[-1][1] == line - 1:
            found[-1][1] = line
        else:
            found.append([line, line])
    return found


class Reach:
    """Measures nothing until it is started. The runners' hooks tell it which test is running."""

    def __init__(self) -> None:
        self.sources: dict[str, Source] = {}
        # By the name that code has for its file, which may be relative or lead through a link.
        self.known: dict[str, Source | None] = {}
        self.test: str | None = None
        self.reached: dict[str | None, dict[str, set[int]]] = {}
        self.unseen: set[str | None] = set()
        self.watcher: Monitor | Probes | None = None

    def start(self) -> None:
        for path in (OUT / "cover").read_text("utf-8").splitlines():
            with contextlib.suppress(OSError, SyntaxError, ValueError, RecursionError):
                self.sources[os.path.realpath(os.path.join(PROJECT, path))] = Source(path)
        if self.sources:
            self.watcher = Monitor(self) if sys.version_info >= (3, 12) else Probes(self)
            sys.addaudithook(self.audit)

    def source_of(self, name: str) -> Source | None:
        if name not in self.known:
            # A test may have replaced what this calls.
            self.known[name] = None
            with contextlib.suppress(Exception):
                self.known[name] = self.sources.get(name) or self.sources.get(os.path.realpath(name))
        return self.known[name]

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            opened = self.sources.get(arguments[0]) if isinstance(arguments[0], str) else None
            if opened:
                opened.is_opened = True
        elif event in STARTS_PROCESS:
            program = os.path.basename(str(arguments[0])) if arguments else ""
            if not HARMLESS.fullmatch(program):
                self.unseen.add(self.test)

    def lines_for(self, source: Source, frame: FrameType | None, is_shared: bool = False) -> set[int]:
        """Where to record what runs in this frame. An import or a kept result serves every later test too."""
        source.is_seen, test = True, None if is_shared else self.test
        while frame and test:
            code = frame.f_code
            caller = self.known.get(code.co_filename)
            is_import = code.co_filename == "<frozen importlib._bootstrap>"
            if is_import or (caller and code.co_firstlineno in caller.memoized):
                test = None
            frame = frame.f_back
        return self.reached.setdefault(test, {}).setdefault(source.path, set())

    def switch(self, test: str | None) -> None:
        """From now on lines count for this test, or for all."""
        if self.watcher:
            self.watcher.restart()
            if self.test and any(name in sys.modules for name in SPAWNERS):
                self.unseen.add(self.test)
            self.test = test

    @contextlib.contextmanager
    def shared(self) -> Iterator[None]:
        test = self.test
        self.switch(None)
        try:
            yield
        finally:
            self.switch(test)

    def finish(self) -> None:
        if not self.watcher:
            return
        self.switch(None)
        self.watcher.stop()
        self.watcher = None
        # A file that was read and never seen to run may have run under another name.
        files = {it.path: it for it in self.sources.values()}
        hidden = {path for path, source in files.items() if source.is_opened and not source.is_seen}
        code = {path: ranges(source.statements) for path, source in files.items()}
        records: list[object] = [{"code": {path: lines for path, lines in code.items() if path not in hidden}}]
        records += [{"select": test, "lines": code} for test in self.unseen]
        records.append({"select": None, "lines": {path: code[path] for path in hidden}})
        for test, reached in list(self.reached.items()):
            lines = {path: ranges(files[path].widened(found)) for path, found in reached.items()}
            records.append({"select": test, "lines": lines})
        (OUT / f"{os.getpid()}.coverage").write_text("".join(f"{json.dumps(record)}\n" for record in records), "utf-8")
