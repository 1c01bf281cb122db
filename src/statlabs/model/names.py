"""Which global names a cell sets and which it needs, found without running it."""

import ast
import re
import warnings
from dataclasses import dataclass, field
from functools import lru_cache

# Magics, eval, model formulas and DataFrame.query all name variables inside strings.
CODE_IN_STRINGS = re.compile(
    r"(^|=)\s*[%!]|~|\b(eval|exec|globals|locals|vars|query|dmatri\w+)\(", re.M
)


@dataclass
class Names:
    binds: set[str] = field(default_factory=set)  # may be set
    always_binds: set[str] = field(default_factory=set)  # set on every path
    reads: set[str] = field(default_factory=set)  # needed from earlier cells
    edits: set[str] = field(default_factory=set)  # as in table["column"] = ...
    defines: dict[str, ast.stmt] = field(default_factory=dict)  # imports, functions and classes
    quoted: set[str] = field(default_factory=set)  # words of strings that may be run as code


@lru_cache(maxsize=512)
def statements(source: str) -> tuple[ast.stmt, ...]:
    """The statements of a cell, IPython syntax included; none if it does not parse."""
    with warnings.catch_warnings(action="ignore"):  # the cell's own run reports these
        try:
            try:
                return tuple(ast.parse(source).body)
            except SyntaxError:
                from IPython.core.inputtransformer2 import TransformerManager

                timed = re.sub(r"\A\s*%%(time|capture)\b.*", "", source)
                return tuple(ast.parse(TransformerManager().transform_cell(timed)).body)
        except (SyntaxError, ValueError, RecursionError, MemoryError, RuntimeError):
            return ()


@lru_cache(maxsize=512)
def names_in(source: str) -> Names:
    names = Names()
    code_in_strings = CODE_IN_STRINGS.search(source)
    try:
        for statement in statements(source):
            _visit(statement, names, names.always_binds)
            if isinstance(statement, ast.Import | ast.ImportFrom):
                names.defines |= dict.fromkeys(map(_imported_as, statement.names), statement)
            elif isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                names.defines[statement.name] = statement
            if code_in_strings:
                for node in ast.walk(statement):
                    if isinstance(node, ast.Constant) and isinstance(node.value, str):
                        names.quoted |= set(re.findall(r"[^\W\d]\w*", node.value))
    except RecursionError:
        names.reads |= set(re.findall(r"[^\W\d]\w*", source))
    return names


def _imported_as(alias: ast.alias) -> str:
    return alias.asname or alias.name.split(".")[0]


def _bind(name: str, names: Names, bound: set[str]) -> None:
    names.binds.add(name)
    bound.add(name)


def _visit(node: ast.AST, names: Names, bound: set[str]) -> None:
    """Walk in the order of evaluation. `bound` holds the names certainly set so far."""
    if isinstance(node, ast.Name):
        if isinstance(node.ctx, ast.Store):
            _bind(node.id, names, bound)
        elif node.id not in bound:
            names.reads.add(node.id)
        return
    children = list(ast.iter_child_nodes(node))
    match node:
        case ast.Constant() | ast.Load() | ast.Call() | ast.BinOp():
            pass  # the commonest nodes, which need none of the cases below
        case ast.alias():
            _bind(_imported_as(node), names, bound)
        case ast.Assign() | ast.AnnAssign() | ast.NamedExpr() | ast.comprehension():
            children.sort(key=lambda child: child not in _evaluated_first(node))
        case ast.AugAssign(target=ast.Name(id=name)) if name not in bound:
            names.reads.add(name)
        case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
            base: ast.expr = node
            while isinstance(base, ast.Attribute | ast.Subscript):
                base = base.value
            if isinstance(base, ast.Name):
                names.edits.add(base.id)
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.Lambda():
            inner = Names()
            own = {part.arg for part in ast.walk(node) if isinstance(part, ast.arg)}
            for default in [] if isinstance(node, ast.ClassDef) else node.args.defaults:
                _visit(default, names, bound)
            for child in children:
                _visit(child, inner, own)
            shared = {n for g in ast.walk(node) if isinstance(g, ast.Global) for n in g.names}
            free = (inner.reads - inner.binds) | shared
            if not isinstance(node, ast.Lambda):
                _bind(node.name, names, bound)
            names.reads |= free - bound
            return
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            inner, own = Names(), set(bound)
            for child in sorted(children, key=lambda child: child not in node.generators):
                _visit(child, inner, own)
            names.reads |= inner.reads
            return
        case ast.For() | ast.While() | ast.If() | ast.Try() | ast.Match():
            children.sort(key=lambda child: child not in _evaluated_first(node))
            bound = set(bound)
            if isinstance(node, ast.If):
                _visit(node.test, names, bound)
                for branch in (node.body, node.orelse):
                    own = set(bound)
                    for child in branch:
                        _visit(child, names, own)
                return
    for child in children:
        _visit(child, names, bound)


def _evaluated_first(node: ast.AST) -> tuple[ast.AST | None, ...]:
    return getattr(node, "value", None), getattr(node, "iter", None)
