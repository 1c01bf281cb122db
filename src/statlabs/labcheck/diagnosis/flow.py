"""Which lines of an attempt feed which."""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from ..question import Kind
from .attempt import Attempt, callee, only_labels

PACKS = ("DataFrame", "Series", "T", "append", "array", "asarray", "dict", "float", "list")
STARTS_EMPTY = re.compile(r"[][(){}, ]+|(set|list|dict)\(\)|plt\.(subplots|figure|gca)\(.*")
EXITS = (ast.Break, ast.Continue, ast.Return)


@dataclass(eq=False)
class Line:
    """A simple statement, or the head of a loop or a condition."""

    node: ast.stmt
    statement: int  # the attempt's statement that it is part of
    parts: list[ast.expr]
    sets: set[str]
    under: list["Line"] = field(default_factory=list)  # the heads that decide whether it runs

    def nodes(self) -> Iterator[ast.AST]:
        return (node for part in self.parts for node in ast.walk(part))

    @property
    def is_a_head(self) -> bool:
        return hasattr(self.node, "body")


def only_packs(code: ast.AST) -> bool:
    """Whether it does no more than pass values on, or put them in a container."""
    works = (ast.BinOp, ast.UnaryOp, ast.Compare, ast.AugAssign, ast.For, ast.comprehension)
    return not any(
        isinstance(node, works)
        or (isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load))
        or (isinstance(node, ast.Call) and callee(node) not in PACKS)
        or (isinstance(node, ast.Attribute) and node.attr not in PACKS)
        or (isinstance(node, ast.Constant) and not isinstance(node.value, str))
        for node in ast.walk(code)
    )


class Flow:
    def __init__(self, attempt: Attempt) -> None:
        self.lines = [
            line
            for number, statement in enumerate(attempt.statements)
            if ".given(" not in ast.unparse(statement)
            for line in _lines(statement, number, "", [])
            if not STARTS_EMPTY.fullmatch(", ".join(map(ast.unparse, line.parts)))
        ]
        self.line_of = {node: line for line in self.lines for node in line.nodes()}
        draws = attempt.question.kind is Kind.FIGURE
        self.ends = [
            line
            for line in self.lines
            if (_draws(line) if draws else attempt.question.variable in line.sets)
        ]

    def behind(
        self, start: list[ast.AST], stops: Callable[[ast.AST], bool], upwards: bool = False
    ) -> set[ast.AST]:
        """The expressions that these are made from, as far back as one where it `stops`.

        With `upwards`, only what surely feeds them: no line further down, and no head.
        """
        found, waiting = set[ast.AST](), list(start)
        while waiting:
            if (node := waiting.pop()) in found or node not in self.line_of or stops(node):
                continue
            found.add(node)
            line = self.line_of[node]
            feeding = [] if upwards else list(line.under)
            if isinstance(node, ast.Name):
                others = self.lines[: self.lines.index(line)] if upwards else self.lines
                feeding += [
                    other
                    for other in others
                    if node.id in other.sets and not (upwards and other.is_a_head)
                ]
            waiting += [part for other in feeding for part in other.parts]
            # A context or an operator is one object, shared by every line.
            waiting += [n for n in ast.iter_child_nodes(node) if n._fields]
        return found


def _draws(line: Line) -> bool:
    calls = {callee(node) for node in line.nodes()}
    drawing = {"plot", "semilogx", "semilogy", "loglog", "scatter", "fill_between", "errorbar"}
    return bool(calls & {*drawing, "bar", "barh", "step", "stem", "lineplot", "scatterplot"})


def _root(node: ast.AST) -> set[str]:
    """The variables that change when this is assigned to, or has a method called."""
    if isinstance(node, ast.Name):
        return {node.id}
    inner = getattr(node, "elts", None) or [getattr(node, "func", getattr(node, "value", None))]
    return {name for part in inner if isinstance(part, ast.AST) for name in _root(part)}


def _lines(node: ast.stmt, number: int, function: str, under: list[Line]) -> Iterator[Line]:
    parts = [part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]
    targets = [part for part in parts if isinstance(getattr(part, "ctx", None), ast.Store)]
    sets = {name for target in targets for name in _root(target)}
    if isinstance(node, ast.Expr):
        sets = set() if only_labels(node) else _root(node.value)
    if isinstance(node, ast.Return):
        sets = {function}
    if not isinstance(node, ast.AugAssign):
        parts = [part for part in parts if part not in targets or isinstance(part, ast.Subscript)]
    line = Line(node, number, parts, sets, list(under))
    if isinstance(node, ast.FunctionDef):
        function = node.name
    elif parts or isinstance(node, EXITS):
        yield line
        under = [*under, line]
    inner = [s for s in ast.iter_child_nodes(node) if isinstance(s, ast.stmt)]
    body = [found for s in inner for found in _lines(s, number, function, under)]
    if isinstance(node, ast.For | ast.While):  # what ends a pass decides the passes that follow
        exits = [head for out in body if isinstance(out.node, EXITS) for head in out.under]
        for found in body:
            found.under += exits
    yield from body
