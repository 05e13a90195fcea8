"""The two ways to see lines run. In both, a line costs one call in each test, and other files cost nothing."""

from __future__ import annotations

import ast
import builtins
import sys
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .reach import Reach, Source


class Monitor:
    """With sys.monitoring, from Python 3.12."""

    def __init__(self, reach: Reach) -> None:
        self.reach, self.api = reach, vars(sys)["monitoring"]
        # The numbers before these are for debuggers, coverage and profilers.
        self.tool = next(tool for tool in (4, 3) if self.api.get_tool(tool) is None)
        self.touched: dict[int, CodeType] = {}
        self.api.use_tool_id(self.tool, "tenon")
        self.api.register_callback(self.tool, self.api.events.PY_START, self.on_start)
        self.api.register_callback(self.tool, self.api.events.LINE, self.on_line)
        self.api.set_events(self.tool, self.api.events.PY_START)

    def on_start(self, code: CodeType, _offset: int) -> object:
        if self.reach.source_of(code.co_filename):
            self.api.set_local_events(self.tool, code, self.api.events.LINE)
        return self.api.DISABLE

    def on_line(self, code: CodeType, line: int) -> object:
        source = self.reach.known[code.co_filename]
        if source:
            self.reach.lines_for(source, sys._getframe(1)).add(line)
            self.touched[id(code)] = code
        return self.api.DISABLE

    def restart(self) -> None:
        while self.touched:
            code = self.touched.popitem()[1]
            self.api.set_local_events(self.tool, code, 0)
            self.api.set_local_events(self.tool, code, self.api.events.LINE)

    def stop(self) -> None:
        self.api.set_events(self.tool, 0)


def is_preamble(node: ast.AST) -> bool:
    """Nothing may come before a docstring or an import from __future__."""
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_text or isinstance(node, ast.ImportFrom) and node.module == "__future__"


class Probes:
    """Puts a call before each statement of the listed files as they are imported. A tracer would slow all code down."""

    def __init__(self, reach: Reach) -> None:
        self.reach = reach
        # By a probe's number: its place, and whether it has yet to run in this test.
        self.places: list[tuple[Source, int]] = []
        self.due: list[bool] = []
        self.reached: list[int] = []
        self.compiled: list[CodeType] = []
        vars(builtins).update(__tenon_due__=self.due, __tenon_reach__=self.on_probe)
        usual = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            # A subclass may compile in a way of its own.
            source = reach.source_of(loader.path) if type(loader) is SourceFileLoader else None
            return self.compile(source, loader.path, loader.get_data(loader.path)) if source else usual(loader, name)

        setattr(SourceFileLoader, "get_code", get_code)  # noqa: B010 - a type checker allows no assignment to a method
        sys.addaudithook(self.audit)

    def probe(self, source: Source, node: ast.stmt | ast.expr | ast.ExceptHandler) -> ast.expr:
        """An expression that is always false."""
        number = len(self.places)
        self.places.append((source, node.lineno))
        self.due.append(True)
        probe = ast.parse(f"__tenon_due__[{number}] and __tenon_reach__({number})", mode="eval").body
        for part in ast.walk(probe):
            ast.copy_location(part, node)
        return probe

    def compile(self, source: Source, path: str, text: bytes) -> CodeType:
        def before(node: ast.stmt | ast.ExceptHandler) -> ast.stmt:
            return ast.copy_location(ast.Expr(self.probe(source, node)), node)

        tree = ast.parse(text, path)
        for node in list(ast.walk(tree)):
            if isinstance(node, ast.Lambda):
                node.body = ast.copy_location(ast.BoolOp(ast.Or(), [self.probe(source, node), node.body]), node)
            for field in ("body", "orelse", "finalbody"):
                block = getattr(node, field, None)
                if isinstance(block, list):
                    start = next((at for at, it in enumerate(block) if not is_preamble(it)), len(block))
                    late = [*block[:start], *([node] if isinstance(node, ast.ExceptHandler) else [])]
                    block[start:] = [*map(before, late), *(part for it in block[start:] for part in (before(it), it))]
        self.compiled.append(compile(tree, path, "exec", dont_inherit=True))
        return self.compiled[-1]

    def on_probe(self, number: int) -> None:
        source, line = self.places[number]
        self.reach.lines_for(source, sys._getframe(1)).add(line)
        self.due[number] = False
        self.reached.append(number)

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        """A file that is loaded in any other way has no probes, and any later test may call into it."""
        if event == "exec" and not any(arguments[0] is code for code in self.compiled):
            source = self.reach.source_of(getattr(arguments[0], "co_filename", ""))
            if source:
                self.reach.lines_for(source, None, is_shared=True).update(source.statements)

    def restart(self) -> None:
        while self.reached:
            self.due[self.reached.pop()] = True

    def stop(self) -> None:
        self.due[:] = [False] * len(self.due)
