"""Runs a finished handout as a student will: from its own folder, with its own checker."""

import contextlib
import os
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..labcheck.verdict import Outcome
from ..model.cells import Cell, Role
from ..model.errors import Refusal
from ..model.key import Key
from ..store.files import write_folder
from .blocks import cell_fault
from .compose import Composition
from .processes import in_a_new_process

ADVICE = (
    "A handout has no author-only cell, and no file but the data sets that lab.data names. "
    "Move what this cell needs into a Read-only cell, or into data/."
)


@dataclass
class Fault:
    cell: Cell
    state: str  # blank or solved
    error: str


def try_handout(composition: Composition, key: Key, files: dict[str, bytes]) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        write_folder(folder := Path(scratch, key.assignment), files)
        fault = in_a_new_process(_first_fault, folder, key.cells, key.solutions)
    if fault is None:
        return
    problem = f"in the {fault.state} handout it gives {fault.error.rstrip('.')}. {ADVICE}"
    for pick in composition.picks:
        if pick.id == fault.cell.question:
            raise cell_fault(pick.master.lab, pick.block.answer, problem)
    for cell in composition.lab.cells if composition.lab else []:
        if cell.id == fault.cell.id:
            raise cell_fault(composition.assignment.name, cell, problem)
    raise Refusal(f"{composition.name}, its cell {fault.cell.id}: {problem}")


def _first_fault(folder: Path, cells: list[Cell], solutions: dict[str, str]) -> Fault | None:
    from ..sandbox.shell import Shell

    os.environ.update(IPYTHONDIR=str(folder.parent), NBGRADER_EXECUTION="trial")
    sys.path.insert(0, str(folder))
    shell = Shell.create()
    with contextlib.chdir(folder):
        return next(_faults(shell, cells, solutions), None)


def _faults(shell: Any, cells: list[Cell], solutions: dict[str, str]) -> Iterator[Fault]:
    for state, answers in (("blank", {}), ("solved", solutions)):
        shell.reset()
        for cell in (cell for cell in cells if not cell.role.is_prose):
            is_answer = cell.role is Role.ANSWER
            source = answers.get(cell.question, cell.source) if is_answer else cell.source
            outputs = shell.run(source, shown=False)
            # Code around a blank may fail until the student fills it in.
            if shell.error and (answers or not is_answer):
                yield Fault(cell, state, outputs[-1].content)
            if cell.role is Role.CHECK and answers:
                outcome = shell.user_ns["lab"]._checked[cell.question].outcome
                if outcome not in (Outcome.CORRECT, Outcome.RECORDED):
                    yield Fault(cell, state, f"an answer that its check calls {outcome}")
