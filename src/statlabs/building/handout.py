"""What a student gets: the notebook without its solutions, the data and the checker."""

from pathlib import Path

from ..labcheck.outside import IMPORTED
from ..labcheck.question import Question
from ..labcheck.stored import HANDOUT_FORMAT, PublicDraw, pack
from ..model.assignment import Assignment
from ..model.cells import Role
from ..model.key import Draw, Key
from ..model.names import names_in
from .checker import GRADING_MODULES, fixed_files
from .compose import Composition
from .master import DATA_SET
from .notebook import notebook, notebook_cell

PUBLIC_FILES = {draw: f"labcheck/{draw}.json.gz" for draw in Draw if not draw.is_secret}


def blank_notebook(key: Key, language: str = "") -> bytes:
    from nbformat import from_dict
    from nbformat.v4 import writes
    from nbgrader.utils import compute_checksum

    handout = from_dict(notebook(list(map(notebook_cell, key.cells_in(language))), key.assignment))
    for cell in handout.cells:
        if "nbgrader" in cell.metadata:
            cell.metadata.nbgrader.checksum = compute_checksum(cell)
    return f"{writes(handout)}\n".encode()


def public_form(question: Question, assignment: Assignment) -> Question:
    is_secret = assignment.exam or (question.is_choice and not assignment.self_study)
    return question.without_answers() if is_secret else question


def data_files(composition: Composition, key: Key, data: Path) -> dict[str, bytes]:
    if composition.lab:
        names = composition.lab.data_sets
    else:
        names = DATA_SET.findall(
            "\n".join([*(c.source for c in key.cells), *key.solutions.values()])
        )
    return {f"data/{name}.csv": (data / f"{name}.csv").read_bytes() for name in sorted(names)}


def handout_files(composition: Composition, key: Key, data: Path) -> dict[str, bytes]:
    files = fixed_files(key) | data_files(composition, key, data)
    files[f"{key.assignment}.ipynb"] = blank_notebook(key)
    code = [c.source for master in composition.masters for c in master.cells if not c.role.is_prose]
    modules = sorted(GRADING_MODULES | set(IMPORTED.findall("\n".join(code))) - {"statlabs"})
    names, provided = {}, set[str]()
    for cell in key.cells:
        if cell.role in (Role.SETUP, Role.EXAMPLE):
            provided |= names_in(cell.source).binds
        elif cell.role is Role.CHECK:
            names[cell.question] = sorted(provided)
    for draw, name in PUBLIC_FILES.items():
        questions = [
            public_form(question, composition.assignment) for question in key.instances[draw]
        ]
        public = PublicDraw(key.assignment, key.master, questions, modules, names, key.titles)
        files[name] = pack(public, HANDOUT_FORMAT)
    return files
