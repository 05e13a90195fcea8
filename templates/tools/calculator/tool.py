"""Arithmetic, worked out from the expression's syntax tree. No code is ever run."""

import ast
import math
import operator
from collections.abc import Callable

MAX_EXPRESSION_CHARACTERS = 1_000
MAX_BITS = 10_000

CONSTANTS = {"pi": math.pi, "e": math.e, "tau": math.tau}
FUNCTIONS: dict[str, Callable[..., float]] = {
    "abs": abs,
    "ceil": math.ceil,
    "cos": math.cos,
    "exp": math.exp,
    "floor": math.floor,
    "log": math.log,
    "log10": math.log10,
    "log2": math.log2,
    "max": max,
    "min": min,
    "round": lambda number, places=0: round(number, max(-100, min(places, 100))),
    "sin": math.sin,
    "sqrt": math.sqrt,
    "tan": math.tan,
}
OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}


def calculate(expression: str) -> str:
    if len(expression) > MAX_EXPRESSION_CHARACTERS:
        raise ValueError("The expression is too long.")
    value = value_of(ast.parse(expression.strip().replace("^", "**"), mode="eval").body)
    # Fifteen digits hide the noise of binary fractions, as in 0.1 + 0.2.
    return str(value) if isinstance(value, int) else f"{value:.15g}"


def value_of(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=int() | float() as number):
            return number
        case ast.Name(id=name) if name in CONSTANTS:
            return CONSTANTS[name]
        case ast.UnaryOp(op=op, operand=operand) if type(op) in OPERATORS:
            return OPERATORS[type(op)](value_of(operand))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in OPERATORS:
            return combined(value_of(left), op, value_of(right))
        case ast.Call(func=ast.Name(id=name), keywords=[]) if name in FUNCTIONS:
            return FUNCTIONS[name](*map(value_of, node.args))
    names = ", ".join([*CONSTANTS, *FUNCTIONS])
    raise ValueError(f"Use only numbers, + - * / // % **, and: {names}.")


def combined(left: float, op: ast.operator, right: float) -> float:
    # A power is judged first, because working it out could take hours.
    if isinstance(op, ast.Pow) and left and math.log2(abs(left)) * right > MAX_BITS:
        raise OverflowError("The result is too large.")
    result = OPERATORS[type(op)](left, right)
    if isinstance(result, int) and result.bit_length() > MAX_BITS:
        raise OverflowError("The result is too large.")
    return result
