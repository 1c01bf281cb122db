"""Watches each expression of some code as it runs, and can put other values in the place of one."""

import ast
import copy
from typing import Any

import numpy as np
import pandas as pd

from .steps import LARGEST, Values, flat, is_data

WATCH = "_watch"  # the name by which the watched code calls its Trace
MOST_PASSES = 400
UNWATCHED = (ast.Lambda, ast.Starred, ast.Slice, ast.GeneratorExp, ast.JoinedStr)


class Trace:
    def __init__(self, statements: list[ast.stmt]) -> None:
        self._nodes: list[ast.expr] = []
        self.statements: list[ast.stmt] = self._watched(statements, None)
        self.recording = True
        self.values: dict[ast.AST, Values] = {}  # in the order in which they first ran
        self.variables: dict[str, Any] = {}  # as first read, so also those inside a function
        self.replaceable: set[ast.AST] = set()
        self.replace(None, np.empty(0))

    def _watched(self, node: Any, parent: ast.AST | None) -> Any:
        if isinstance(node, list):
            return [self._watched(item, parent) for item in node]
        if not isinstance(node, ast.AST) or isinstance(node, ast.JoinedStr | ast.pattern):
            return node
        watched = copy.copy(node)
        for field, part in ast.iter_fields(node):
            setattr(watched, field, self._watched(part, node))
        if not _is_a_value(node, parent):
            return watched
        self._nodes.append(node)  # type: ignore[arg-type]
        return ast.Call(ast.Name(WATCH), [ast.Constant(len(self._nodes) - 1), watched], [])  # type: ignore[list-item]

    def replace(self, node: ast.AST | None, supply: np.ndarray) -> None:
        """Each time that `node` runs, it takes the next values of the supply."""
        self._replaced, self._supply, self._used = node, supply, 0

    def __call__(self, number: int, value: Any) -> Any:
        node = self._nodes[number]
        if node is self._replaced:
            places = self._used + np.arange(np.size(value))
            self._used += len(places)
            value = _like(value, self._supply.take(places, mode="wrap"))
        if self.recording:
            self._record(node, value)
        return value

    def _record(self, node: ast.AST, value: Any) -> None:
        if isinstance(node, ast.Name):
            self.variables.setdefault(node.id, value)
        earlier = self.values.get(node, [])
        if earlier and len(earlier) >= min(MOST_PASSES, LARGEST / earlier[0].size):
            return
        if (found := flat(value)) is not None:
            self.values.setdefault(node, earlier).append(found)
            self.replaceable.update([node] if is_data(value) else [])


def _is_a_value(node: ast.AST, parent: ast.AST | None) -> bool:
    if not isinstance(node, ast.expr) or isinstance(node, UNWATCHED):
        return False
    if isinstance(node, ast.Constant):
        return isinstance(parent, ast.Assign)
    is_an_index = any(isinstance(part, ast.Slice) for part in getattr(node, "elts", []))
    is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    return is_read and not is_an_index and getattr(parent, "func", None) is not node


def _like(old: Any, values: np.ndarray) -> Any:
    """The values, in the old one's container."""
    kind = np.asarray(old).dtype
    whole = kind.kind in "biu" and (values == values.round()).all()
    new = values.reshape(np.shape(old)).astype(kind if whole else float)
    if isinstance(old, pd.DataFrame | pd.Series):
        return type(old)(new, *old.axes)
    return new.tolist() if isinstance(old, list | tuple | range) else new[()]
