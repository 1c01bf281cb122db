"""The worked solution to publish after a deadline, and the concept questions' explanations."""

import tempfile
from dataclasses import replace
from pathlib import Path

from ..labcheck.messages import say, translated
from ..model.cells import Cell, Role
from ..model.key import Key
from ..store.course import Course
from ..store.files import files_in, write_folder, write_zip
from ..store.keys import load_key
from .notebook import notebook, notebook_cell
from .ordinary import convert
from .release import handout_as_built
from .running import run_notebook


def explain_options(key: Key, question_id: str) -> str:
    right = key.right_letters(question_id)
    return "\n".join(
        say(f"handout.{'right' if letter in right else 'wrong'}-option", letter, translated(reason))
        for letter, reason in key.questions[question_id].options.items()
    )


def _commentary(key: Key, question_id: str) -> str:
    question = key.questions[question_id]
    if question.is_choice:
        return explain_options(key, question_id)
    slips = [
        f"- *{translated(known.name)}.* {translated(known.message)}"
        for known in question.mistakes
        if known.credit < 1
    ]
    return "\n".join([say("handout.common-mistakes"), "", *slips]) if slips else ""


def write_solution(course: Course, assignment: str) -> Path:
    if course.is_ordinary(assignment):
        files = convert(course, assignment, "solution").files
    else:
        files = _solved_lab(course, assignment)
    target = course.root / "solution" / assignment
    write_folder(target, files)
    entries = ((f"{assignment}-solution/{name}", content) for name, content in files.items())
    write_zip(course.out / f"{assignment}-solution.zip", entries)
    return target


def _solved_lab(course: Course, assignment: str) -> dict[str, bytes]:
    """Run the solved lab on the practice data. Rubrics and graded data stay out of it."""
    import nbformat

    key, cells = load_key(course, assignment), []
    for cell in key.cells:
        source = key.solutions[cell.question] if cell.role.is_answered else cell.source
        cells.append({**notebook_cell(replace(cell, source=source)), "metadata": {}})
        if cell.role is Role.CHECK and (text := _commentary(key, cell.id)):
            cells.append(notebook_cell(Cell(f"{cell.id}-notes", text, Role.TEXT)))
    solution = nbformat.from_dict(notebook(cells, f"{assignment} solution"))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, assignment)
        write_folder(folder, handout_as_built(course, assignment))
        run_notebook(solution, folder)
        nbformat.write(solution, folder / f"{assignment}.ipynb")
        return files_in(folder)
