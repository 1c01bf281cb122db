"""Notices an answer that rests on a library which grading does not have."""

import ast
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from .journal import Journal

IMPORTED = re.compile(r"^\s*(?:import|from)\s+(\w+)", re.M)


def outside_library(journal: Journal, variable: str, libraries: list[str], drawn_on: bool) -> str:
    """A module that went into the variable, if one did that is not among `libraries`."""

    def is_outside(module: str) -> bool:
        known = module in libraries or module in sys.stdlib_module_names
        return not known and not Path(f"{module}.py").exists()

    cells = journal.notebook()
    if not any(map(is_outside, IMPORTED.findall("\n".join(cells)))):
        return ""
    origin: dict[str, str] = {}
    for statement in (statement for cell in cells for statement in journal.parsed(cell)):
        nodes = list(ast.walk(statement))
        for name, module in _imports(nodes):
            origin[name] = module if is_outside(module) else ""
        names = [node for node in nodes if isinstance(node, ast.Name)]
        read = [origin.get(name.id) for name in names if isinstance(name.ctx, ast.Load)]
        source = next(filter(None, read), "")
        changed = [name.id for name in names if isinstance(name.ctx, ast.Store)]
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            changed = [statement.name]
        if drawn_on and source:
            changed += [name.id for name in names if name.id == variable]
        origin |= dict.fromkeys(changed, source)
    return origin.get(variable, "")


def imported_in(statements: Iterable[ast.stmt]) -> set[str]:
    return {module for part in statements for _, module in _imports(list(ast.walk(part)))}


def _imports(nodes: list[ast.AST]) -> Iterator[tuple[str, str]]:
    """Each name that is imported, with its top-level module."""
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                module = getattr(node, "module", None) or alias.name
                yield alias.asname or alias.name.split(".")[0], module.split(".")[0]
