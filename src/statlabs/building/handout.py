"""What a student gets: the notebook without its solutions, the data and the checker."""

import re
from pathlib import Path

from ..labcheck.journal import IMPORTED
from ..labcheck.stored import HANDOUT_FORMAT, PublicDraw, pack
from ..model.cells import Cell, Role
from ..model.key import Draw, Key
from ..model.text import counted
from .build import Build
from .checker import GRADING_MODULES, fixed_files
from .master import SOLUTION, Master
from .notebook import notebook, notebook_cell

HANDING_IN = """\
## Before you hand in

1. Choose **Kernel ▸ Restart Kernel and Run All Cells**, and read what the last cell says.
2. That cell sums up your checks, and then rehearses: it runs your code again on a second draw of
   the data, as grading will on a third, so it catches typed-in values. It cannot tell whether a
   multiple-choice or written answer is right: those are marked later.
3. Save. Then submit in **Nbgrader ▸ Assignment List**, or upload this file to your course site."""
LAST_CELLS = [
    Cell("handing-in", HANDING_IN, Role.TEXT),
    Cell("summary", "lab.summary()\nlab.rehearse()", Role.EXAMPLE),
]
PUBLIC_FILES = {draw: f"labcheck/{draw}.json.gz" for draw in Draw if not draw.is_secret}


def student_cells(master: Master, build: Build, assignment: str) -> list[Cell]:
    blocks = {block.id: block for block in master.blocks}
    cells = []
    for cell in master.cells:
        source, cell_id, block = cell.source, cell.id, blocks.get(cell.question)
        if not cell.role.is_handed_out:
            continue
        if cell.role is Role.SETUP:
            source = SOLUTION.sub("from labcheck import Lab", source)
            source = re.sub(rf"""Lab\(["']{master.lab}["']\)""", f'Lab("{assignment}")', source)
        elif block and cell.role is Role.PROMPT:
            heading = f"### {block.title} ({counted(block.points, 'point')})"
            source, cell_id = heading + "\n" + source.partition("\n")[2], f"{block.id}-prompt"
        elif block and cell.role is Role.ANSWER:
            stub = block.stub(build.instances[Draw.PRACTICE][block.id].variable)
            source, cell_id = f"# Answer: {block.id}\n{stub}", f"{block.id}-answer"
        elif block and cell.role is Role.WRITTEN:
            source, cell_id = f"<!-- Answer: {block.id} -->\nYOUR ANSWER HERE", block.id
        elif block:
            cell_id = block.id
        cells.append(Cell(cell_id, source, cell.role, cell.question, cell.points))
    return cells + LAST_CELLS


def _notebook_text(key: Key) -> str:
    from nbformat import from_dict, writes
    from nbgrader.utils import compute_checksum

    handout = from_dict(notebook(list(map(notebook_cell, key.cells)), key.assignment))
    for cell in handout.cells:
        if "nbgrader" in cell.metadata:
            cell.metadata.nbgrader.checksum = compute_checksum(cell)
    return writes(handout) + "\n"


def handout_files(master: Master, key: Key, data: Path) -> dict[str, bytes]:
    files = fixed_files(key.assignment)
    files[f"{key.assignment}.ipynb"] = _notebook_text(key).encode()
    files |= {f"data/{name}.csv": (data / f"{name}.csv").read_bytes() for name in master.data_sets}
    code = "\n".join(cell.source for cell in master.cells if not cell.role.is_prose)
    modules = sorted(GRADING_MODULES | set(IMPORTED.findall(code)) - {"statlabs"})
    for draw, name in PUBLIC_FILES.items():
        questions = [q.without_answers() if q.is_choice else q for q in key.instances[draw]]
        files[name] = pack(
            PublicDraw(key.assignment, key.master, questions, modules), HANDOUT_FORMAT
        )
    return files
