"""The worked solution to publish after a deadline, and the concept questions' explanations."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..labcheck.messages import say, speaking, translated
from ..labcheck.stored import Json
from ..model.cells import Cell, Role
from ..model.key import Key
from ..model.text import in_language
from ..store.course import Course
from ..store.files import files_in, write_folder, write_zip
from ..store.keys import load_key
from ..translating.messages import words_for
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


def write_solutions(course: Course, assignment: str) -> Iterator[Path]:
    """One folder, and a zip of it in out/, for each language that it was released in."""
    ordinary = course.is_ordinary(assignment)
    for language in ("", *(() if ordinary else load_key(course, assignment).translations)):
        if ordinary:
            files = convert(course, assignment, "solution").files
        else:
            files = _solved_lab(course, assignment, language)
        write_folder(folder := course.root / "solution" / in_language(assignment, language), files)
        stem = in_language(f"{assignment}-solution", language)
        write_zip(course.out / f"{stem}.zip", ((f"{stem}/{n}", c) for n, c in files.items()))
        yield folder


def _solved_cells(key: Key) -> Iterator[Json]:
    for cell in key.cells:
        source = key.solutions[cell.question] if cell.role.is_answered else cell.source
        yield {**notebook_cell(replace(cell, source=translated(source))), "metadata": {}}
        if cell.role is Role.CHECK and (text := _commentary(key, cell.id)):
            yield notebook_cell(Cell(f"{cell.id}-notes", text, Role.TEXT))


def _solved_lab(course: Course, assignment: str, language: str) -> dict[str, bytes]:
    """Run the solved lab on the practice data. Rubrics and graded data stay out of it."""
    import nbformat

    key = load_key(course, assignment)
    with speaking(words_for(course, key, language)):
        cells = list(_solved_cells(key))
    solution = nbformat.from_dict(notebook(cells, f"{assignment} solution"))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, assignment)
        write_folder(folder, handout_as_built(course, assignment, language))
        run_notebook(solution, folder)
        nbformat.write(solution, folder / f"{assignment}.ipynb")
        return files_in(folder)
