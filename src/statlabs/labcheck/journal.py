"""The cells that have run in this kernel."""

import ast
import re
import sys
import warnings
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

IMPORTED = re.compile(r"^\s*(?:import|from)\s+(\w+)", re.M)


class Journal:
    """Holds each cell's latest text, in the order in which the cells first ran."""

    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.cells = {source: source for source in shell.history_manager.input_hist_raw}
        self.running = ""
        shell.events.register("pre_run_cell", self._started)
        shell.events.register("post_run_cell", self._ended)

    def _started(self, cell: Any) -> None:
        # Without an id from the front end, a second run of a cell cannot be told from a new cell.
        self.running = cell.cell_id or f"run {len(self.cells)}"
        self.cells[self.running] = cell.raw_cell

    def _ended(self, result: Any) -> None:
        if isinstance(result.error_in_exec, KeyboardInterrupt):
            self.cells[self.running] = ""

    def _statements(self) -> Iterator[ast.stmt]:
        for source in self.cells.values():
            try:
                with warnings.catch_warnings(action="ignore"):  # the cell's own run showed these
                    yield from ast.parse(self.shell.transform_cell(source)).body
            except (SyntaxError, ValueError):
                continue

    def outside_library(self, variable: str, libraries: list[str], drawn_on: bool) -> str:
        """A module that went into the variable, if one did that is not among `libraries`."""

        def is_outside(module: str) -> bool:
            known = module in libraries or module in sys.stdlib_module_names
            return not known and not Path(f"{module}.py").exists()

        if not any(map(is_outside, IMPORTED.findall("\n".join(self.cells.values())))):
            return ""
        origin: dict[str, str] = {}
        for statement in self._statements():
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


def _imports(nodes: list[ast.AST]) -> Iterator[tuple[str, str]]:
    """Each name that is imported, with its top-level module."""
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                module = getattr(node, "module", None) or alias.name
                yield alias.asname or alias.name.split(".")[0], module.split(".")[0]


@cache
def journal_of(shell: Any) -> Journal:
    return Journal(shell)
