"""Runs a handout's worked examples, and keeps their outputs until something would change them."""

import hashlib
import tempfile
import zlib
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import nbformat
from nbclient.exceptions import CellExecutionError, DeadKernelError

from ...building.notebook import KERNEL
from ...building.running import run_notebook
from ...labcheck.libraries import LabProblem
from ...labcheck.messages import TRANSLATION
from ...labcheck.stored import Json, pack, unpack
from ...model.errors import Refusal
from ...store.files import write_folder, write_whole
from .handouts import Handout, is_answer

FORMAT = 1
WORDS_ONLY = ("README.md", TRANSLATION)  # so that both languages share one run
# The steps for handing in and the summary of checks, which mean nothing on a page.
CLOSING_CELLS = ("handing-in", "summary")


@dataclass
class Run:
    digest: str
    outputs: dict[str, list[Json]]  # by cell, in nbformat's layout


def _runnable(handout: Handout) -> list[nbformat.NotebookNode]:
    return [
        nbformat.v4.new_code_cell(cell.source, id=cell.id)
        for cell in handout.notebook.cells
        if cell.cell_type == "code"
        and cell.id not in CLOSING_CELLS
        and not (is_answer(cell) or cell.metadata.get("nbgrader", {}).get("grade"))
    ]


def _digest(handout: Handout) -> str:
    installed = sorted(f"{d.name} {d.version}" for d in metadata.distributions())
    code = [(cell.id, cell.source) for cell in _runnable(handout)]
    needed = sorted(file for file in handout.files.items() if not file[0].endswith(WORDS_ONLY))
    return hashlib.sha256(repr([installed, code, needed]).encode()).hexdigest()


def kept_run(handout: Handout, cache: Path) -> Run | None:
    try:
        run = Run(**unpack(cache / f"{handout.name}.json.gz", FORMAT)[1])
    except (OSError, EOFError, ValueError, zlib.error, LabProblem):
        return None
    return run if run.digest == _digest(handout) else None


def new_run(handout: Handout, cache: Path) -> Run:
    notebook = nbformat.v4.new_notebook(cells=_runnable(handout), metadata={"kernelspec": KERNEL})
    with tempfile.TemporaryDirectory() as scratch:
        write_folder(folder := Path(scratch, handout.name), handout.files)
        try:
            run_notebook(notebook, folder)
        except DeadKernelError:
            raise Refusal(f"Python died in a worked example of {handout.name}.") from None
        except CellExecutionError as error:
            raise Refusal(
                f"A worked example of {handout.name} stops with {error.ename}: {error.evalue}"
            ) from None
    run = Run(_digest(handout), {cell.id: cell.outputs for cell in notebook.cells})
    write_whole(cache / f"{handout.name}.json.gz", pack(run, FORMAT))
    return run
