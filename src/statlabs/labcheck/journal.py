"""The cells that have run in this kernel, and how each run ended."""

import ast
import traceback
import warnings
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any


@dataclass
class Run:
    source: str
    cell: str  # without an id from the front end, each run counts as a new cell
    error: BaseException | None = None
    error_line: int = 0


class Journal:
    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.runs = [
            Run(text, text) for text in dict.fromkeys(shell.history_manager.input_hist_raw)
        ]
        self.parsed = lru_cache(maxsize=256)(self._parsed)
        shell.events.register("pre_run_cell", self._started)
        shell.events.register("post_run_cell", self._ended)

    def _started(self, cell: Any) -> None:
        # Colab sends a cell's id under a name of its own, which IPython does not pass on.
        request = getattr(self.shell, "parent_header", {}).get("metadata", {})
        cell_id = cell.cell_id or request.get("colab", {}).get("cell_id")
        self.runs.append(Run(cell.raw_cell, cell_id or f"run {len(self.runs)}"))

    def _ended(self, result: Any) -> None:
        if error := result and (result.error_before_exec or result.error_in_exec):
            frames = traceback.walk_tb(error.__traceback__)
            lines = [line for frame, line in frames if frame.f_globals is self.shell.user_global_ns]
            run = self.runs[-1]
            run.error = error
            run.error_line = lines[0] if lines else getattr(error, "lineno", 0) or 0

    def latest_runs(self) -> list[Run]:
        """Each cell's last run, in the order of those runs."""
        last = {run.cell: run for run in self.runs}
        return [run for run in self.runs if last[run.cell] is run]

    def notebook(self) -> list[str]:
        """Each cell's latest text, in the order in which the cells first ran."""
        last = {run.cell: run for run in self.runs}.values()
        return [run.source for run in last if not isinstance(run.error, KeyboardInterrupt)]

    def _parsed(self, source: str) -> list[ast.stmt]:
        """With the cell's own line numbers. Magics that only time a line or a cell are left out."""
        lines = [
            "" if line.startswith(("%%time", "%%capture")) else line for line in source.split("\n")
        ]
        plain = "\n".join(line.removeprefix("%time ") for line in lines)
        blank = "\n" * (len(plain) - len(plain.lstrip("\n")))  # which IPython would drop
        try:
            with warnings.catch_warnings(action="ignore"):  # the cell's own run showed these
                return ast.parse(blank + self.shell.transform_cell(plain)).body
        except (SyntaxError, ValueError, RecursionError):
            return []


def binds(statement: ast.stmt, name: str) -> bool:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return statement.name == name
    nodes = ast.walk(statement)
    return any(
        isinstance(n, ast.Name) and n.id == name and isinstance(n.ctx, ast.Store) for n in nodes
    )


@cache
def journal_of(shell: Any) -> Journal:
    return Journal(shell)
