"""Ordinary nbgrader assignments beside the labs, with stock nbgrader as the reference."""

import json
import shutil

import nbformat
import pytest
from small_lab import marked
from support import LAB, code_cell, declare, in_process, read_csv, run, scores, standing_of

from statlabs.store.course import Course
from statlabs.store.keys import load_key

pytestmark = [pytest.mark.confined, pytest.mark.xdist_group("ordinary")]
NAME = "05-ridge-quiz"
SOLVED = "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
HIDDEN = (
    "assert double(1) == 2\n### BEGIN HIDDEN TESTS\nassert double(7) == 14\n### END HIDDEN TESTS"
)
ANSWERS = {
    "right": "def double(x):\n    return x + x",
    "only-the-visible-test": "def double(x):\n    return 2",
    "crashes": "def double(x):\n    return x / 0",
    "warns": "import sys\ndef double(x):\n    print('hm', file=sys.stderr)\n    return 2 * x",
    "blank": None,
}


def problem(extra=()):
    cells = [
        code_cell("Write `double`.", "markdown"),
        marked("offset = int(open('given/offset.txt').read())", locked=True, grade_id="setup"),
        marked(SOLVED, solution=True, grade_id="double"),
        marked(HIDDEN, grade=True, locked=True, points=2, grade_id="test"),
        marked(
            "0.5 * offset * (double(1) == 2) + (double(3) == 6)",
            grade=True,
            locked=True,
            points=1.5,
            grade_id="part",
        ),
        *extra,
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    cells = [{**stored, "id": f"c{number}"} for number, stored in enumerate(cells)]
    return json.dumps(
        {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}
    )


def write_source(root, name=NAME):
    why = marked("Because.", solution=True, grade=True, points=3, grade_id="why")
    why = {"cell_type": "markdown", "metadata": why["metadata"], "source": why["source"]}
    (folder := root / "source" / name / "given").mkdir(parents=True)
    (folder / "offset.txt").write_text("1")
    (folder.parent / "problem1.ipynb").write_text(problem([why]))
    (folder.parent / "problem2.ipynb").write_text(problem())


def hand_in(root, student, answer, edit=lambda notebook: None):
    folder = shutil.copytree(root / "release" / NAME, root / "submitted" / student / NAME)
    (folder / "given/offset.txt").write_text("0")  # the instructor's copy must win
    for path in folder.glob("*.ipynb"):
        notebook = nbformat.read(path, 4)
        notebook.cells[2].source = answer or notebook.cells[2].source
        if answer and len(notebook.cells) > 5:
            notebook.cells[5].source = "It adds x to itself. <script>a()</script>"
        edit(notebook)
        nbformat.write(notebook, path)
    return folder


@pytest.fixture(scope="module")
def graded(new_course):
    course = new_course()
    write_source(course.root)
    course = Course(course.root)
    in_process(course, "release", NAME)
    for student, answer in ANSWERS.items():
        hand_in(course.root, student, answer)
    wrong = ANSWERS["only-the-visible-test"]
    hand_in(course.root, "tests-deleted", wrong, lambda nb: nb.cells.__delitem__(slice(3, 5)))
    hand_in(course.root, "test-edited", wrong, lambda nb: nb.cells[3].update(source="pass"))
    hand_in(course.root, "curious", f"open({str(course.key(LAB))!r})\n{ANSWERS['right']}")
    (hand_in(course.root, "one-of-two", ANSWERS["right"]) / "problem2.ipynb").unlink()
    (hand_in(course.root, "cut-short", ANSWERS["right"]) / "problem2.ipynb").write_text("{")
    assert "HELD cut-short" in in_process(course, "grade", NAME, status=3)
    return course


def test_scores_holds_and_confinement(graded):
    found = standing_of(graded, NAME)
    assert {student: standing.total for student, standing in found.items()} == {
        "right": 7, "only-the-visible-test": 1, "crashes": 0, "warns": 0, "blank": 0,
        "tests-deleted": 1, "test-edited": 1, "curious": 0, "one-of-two": 3.5, "cut-short": None,
    }  # fmt: skip
    assert "problem2.ipynb was not handed in." in map(str, found["one-of-two"].result.repairs)
    everything = standing_of(graded, NAME, auto_only=False)
    assert (everything["right"].state, everything["blank"].total) == ("unmarked", 0)


def test_feedback_report_and_export_hide_the_hidden_tests(graded):
    assert "double(7)" not in (graded.release(NAME) / "problem1.ipynb").read_text()
    for command in ("feedback", "report", "export", "status", "questions", "solution"):
        assert "statlabs:" not in in_process(graded, command, NAME, status=None)
    page = next(graded.folder("feedback", "only-the-visible-test", NAME).glob("*.html")).read_text(
        "utf-8"
    )
    assert "AssertionError" in page and "It adds x to itself" in page
    assert "double(7)" not in page and "<script" not in page
    rows = {row["student_id"]: row for row in read_csv(graded.out / f"{NAME}-grades.csv")}
    assert (rows["blank"]["score"], rows["right"]["problem2-part"]) == ("0", "1.5")
    assert "return 2 * x" in (graded.root / "solution" / NAME / "problem1.ipynb").read_text()


def test_it_takes_a_weight_in_the_term_and_can_be_compared(graded, tmp_path):
    course = Course(shutil.copytree(graded.root, tmp_path / "course"))
    course = declare(course, f"[{NAME}]\nweight = 3")
    digest = load_key(course, NAME).digest
    in_process(course, "release", NAME)
    assert load_key(course, NAME).digest == digest
    in_process(course, "export", "--term", status=3)
    rows = {row["student_id"]: row for row in read_csv(course.out / "term-grades.csv")}
    assert rows["blank"]["total_percent"] == "0.00" and "weight 3" in "".join(rows["blank"])
    assert "0 pairs" in in_process(course, "similar", NAME)


def test_names_are_matched_exactly(graded, tmp_path):
    course = Course(shutil.copytree(graded.root, tmp_path / "course"))
    write_source(course.root, "ridge")
    course = Course(course.root)
    assert (course.versions(LAB), course.lab_of(NAME), course.lab_of("ridge")) == (
        [LAB],
        NAME,
        "ridge",
    )
    said = run(course, "nbgrader", "generate_assignment", "ridge")
    assert "ridge: built" in said and (course.release("ridge") / "problem1.ipynb").exists()


@pytest.mark.thorough
def test_stock_nbgrader_gives_the_same_scores(graded, tmp_path):
    from nbgrader.api import Gradebook

    write_source(tmp_path)
    (tmp_path / "nbgrader_config.py").write_text("c = get_config()\n")
    run(tmp_path, "nbgrader", "generate_assignment", NAME)
    for student, answer in ANSWERS.items():
        hand_in(tmp_path, student, answer)
    run(tmp_path, "nbgrader", "autograde", NAME)
    ours = standing_of(graded, NAME, auto_only=False)
    with Gradebook(f"sqlite:///{tmp_path}/gradebook.db") as book:
        for student in ANSWERS:
            papers = book.find_submission(NAME, student).notebooks
            stock = {
                f"{p.name}-{grade.name}": grade.auto_score for p in papers for grade in p.grades
            }
            assert scores(ours[student]) == stock
