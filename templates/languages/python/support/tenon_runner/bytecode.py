"""Keeps compiled code in the workspace by its source's content, which no mutant or quick edit can make stale."""

from __future__ import annotations

import contextlib
import marshal
import os
import sys
from collections.abc import Callable
from hashlib import sha256
from importlib.machinery import SourceFileLoader
from io import FileIO
from os import replace, stat
from pathlib import Path
from types import CodeType
from typing import Any

FOLDER = os.path.join(os.environ["TENON_SCRATCH"], "bytecode", "")


def kept(source: bytes, how: object, compile_it: Callable[[], CodeType]) -> CodeType:
    """`how` is all else that decides the code. Files are opened with what tests seldom replace."""
    path = FOLDER + sha256(ascii((how, sys.version, sys.flags.optimize)).encode() + source).hexdigest()
    with contextlib.suppress(OSError), FileIO(path) as file:
        code: CodeType = marshal.loads(file.readall())
        return code
    code = compile_it()
    with contextlib.suppress(OSError):
        with FileIO(unfinished := f"{path}.{os.getpid()}", "w") as file:
            marshal.dump(code, file)
        replace(unfinished, path)
    return code


def keep_modules() -> None:
    usual = SourceFileLoader.source_to_code

    def source_to_code(loader: Any, data: Any, path: Any, *more: Any, **options: Any) -> CodeType:
        if not isinstance(data, bytes):
            return usual(loader, data, path, *more, **options)
        return kept(data, (path, more, options), lambda: usual(loader, data, path, *more, **options))

    os.makedirs(FOLDER, exist_ok=True)
    SourceFileLoader.source_to_code = source_to_code  # type: ignore[method-assign, assignment]


def keep_rewritten_tests() -> None:
    """Rewriting their assertions can take as long as running the tests does."""
    from _pytest.assertion import rewrite

    # It is private, and has had this form since pytest 5.1.
    usual = getattr(rewrite, "_rewrite_test", None)
    if not usual or usual.__code__.co_varnames[: usual.__code__.co_argcount] != ("fn", "config"):
        return

    def rewrite_test(fn: Path, config: Any) -> tuple[os.stat_result, CodeType]:
        how = (fn, config.getini("enable_assertion_pass_hook"))
        return stat(fn), kept(Path(fn).read_bytes(), how, lambda: usual(fn, config)[1])

    rewrite._rewrite_test = rewrite_test
