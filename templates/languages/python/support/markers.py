"""Tells whether a requirement's environment marker holds here. The standard library has nothing for that."""

import ast
import operator
import os
import platform
import re
import sys

ENVIRONMENT = {
    "implementation_name": sys.implementation.name,
    "os_name": os.name,
    "platform_machine": platform.machine(),
    "platform_python_implementation": platform.python_implementation(),
    "platform_release": platform.release(),
    "platform_system": platform.system(),
    "python_full_version": platform.python_version(),
    "python_version": "{}.{}".format(*sys.version_info),
    "sys_platform": sys.platform,
}
ORDERS = {ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge}


def numbers(version: str) -> list[int]:
    return [*map(int, re.findall(r"\d+", version)), 0, 0, 0][:3]


def value(node: ast.expr) -> str:
    return ENVIRONMENT.get(node.id, "") if isinstance(node, ast.Name) else str(ast.literal_eval(node))


def evaluate(node: ast.expr) -> bool:
    if isinstance(node, ast.BoolOp):
        return (all if isinstance(node.op, ast.And) else any)(map(evaluate, node.values))
    if not isinstance(node, ast.Compare):
        raise TypeError(f"{ast.unparse(node)} is not a marker")
    left, sign, right = value(node.left), node.ops[0], value(node.comparators[0])
    if order := ORDERS.get(type(sign)):
        return bool(order(numbers(left), numbers(right)))
    if isinstance(sign, ast.In | ast.NotIn):
        return (left in right) == isinstance(sign, ast.In)
    same = f"{left}.".startswith(right[:-1]) if right.endswith(".*") else left == right
    return same == isinstance(sign, ast.Eq)


def holds(marker: str) -> bool:
    """A marker is a Python expression, but for two operators."""
    marker = marker.strip().replace("===", "==").replace("~=", ">=")
    return not marker or evaluate(ast.parse(marker, mode="eval").body)
