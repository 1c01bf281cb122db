"""Grades and feedback on their way back. Every student here is a sample."""

import io
import shutil
import subprocess
import zipfile

import nbformat
import pytest
from support import LAB, ROOT, run
from ta import collect, fill, grade_as_stated, returned, set_policy, statlabs, work, write

from statlabs.lms.columns import choose
from statlabs.lms.platform import Lab
from statlabs.lms.table import Table
from statlabs.model.errors import Refusal

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Notes,Ridge (77)
    Points Possible,,,,,,24.00
"Ash, Ann",501,S1,ann,-A,x,
"Birch, Bo",502,S2,bo,A,,
"""
ANN = {"ashann_501_9001_05-ridge.ipynb": work(21)}


def chosen(titles, wanted=None):
    lab = Lab(LAB, (LAB,), "Lab 5. Ridge regression")
    return titles[
        choose(Table("sheet.csv", ",", "", titles, []), dict(enumerate(titles)), lab, wanted)
    ]


@pytest.mark.parametrize("title", ["Ridge", "ridge lab", "Lab 5: Ridge regression", "05-ridge"])
def test_a_column_with_the_labs_own_title_is_found(title):
    assert chosen(["Lab 4", "Quiz: ridge regression", title, "Lasso lab"]) == title


@pytest.mark.parametrize(
    ("titles", "wanted"),
    [
        (["Lab 5", "Quiz: ridge regression"], None),
        (["Ridge lab: peer review"], None),
        (["Lab 5", "Ridge"], None),
        (["Ridge", "Ridge lab"], None),
        (["Lab 10"], "Lab 1"),
    ],
)
def test_any_other_column_must_be_named(titles, wanted):
    with pytest.raises(Refusal, match="Say which column"):
        chosen(titles, wanted)


def test_grades_are_scaled_from_the_points_that_count(course):
    collect(course, ANN, sheet=CANVAS)
    for old, new, options, grade in (
        ("24.00", "100", ["--auto-only"], "100.00"),
        ("24.00", '"1,000.00"', [], "875.00"),
        ("Points Possible,,,,,,24.00", "Points\xa0Possible,,,,,,48", [], "42.00"),
        ("Points Possible,,,,,,24.00", 'Mögliche Punkte,,,,,,"48,00"', [], "42.00"),
    ):
        _, rows = fill(course, "canvas", CANVAS.replace(old, new), *options)
        assert rows[1] == {
            "Student": "Ash, Ann", "ID": "501", "SIS User ID": "S1", "SIS Login ID": "ann",
            "Section": "-A", "Ridge (77)": grade,
        }  # fmt: skip


def test_canvas_is_not_left_to_deduct_again(course):
    course = set_policy(course, "2020-03-01", penalty_per_day=0.25)
    collect(course, {"ashann_LATE_501_9001_a.ipynb": work(21)}, sheet=CANVAS)
    statlabs(course, "settle", LAB, "S2", "--excuse")
    said, rows = fill(course, "canvas", CANVAS, "--no-penalty")
    assert [row["Ridge (77)"] for row in rows[1:]] == ["21.00", "EX"] and "deduct" not in said
    statlabs(course, "settle", LAB, "S1", "--handed-in", "2020-03-02 09:00")
    said, rows = fill(course, "canvas", CANVAS)
    assert rows[1]["Ridge (77)"] == "15.00" and "already counted for S1" in said


def test_canvas_feedback_opens_as_the_students_own_file(course):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("a.ipynb", work(2))
    files = ANN | {
        "ashann_501_9002_mine.py": "",
        "birchbo_502_9003_all.zip": packed.getvalue(),
        "cy503_question_7001_9004_a.ipynb": work(3),
    }
    collect(course, files)
    said, files = returned(course)
    notebook = nbformat.reads(files.pop("ashann_501_9001_feedback.ipynb"), 4)
    nbformat.validate(notebook)
    assert "21 of 24" in notebook.cells[0].source and "1 of 1" in notebook.cells[2].source
    inner = zipfile.ZipFile(io.BytesIO(files.pop("birchbo_502_9003_feedback.zip")))
    assert b"2 of 24" in inner.read("feedback.html")
    assert not files and "send it from feedback/: 503" in said  # Canvas takes none for a quiz


BLACKBOARD = """\
"Last Name","First Name","Username","Student ID","Last Access","Total [Total Pts: up to 58 Score] |9","Ridge [Total Pts: 48 Score] |101"
Ash,Ann,a_ash,S1,,,Needs Grading
Birch,Bo,bbirch,S2,,,Needs Grading
Ash,Al,ash,S3,,,3.00
"""  # noqa: E501


def attempt(login, stamp, marks, receipt):
    stem = f"Lab_5_{login}_attempt_{stamp}"
    return {f"{stem}.txt": receipt.format(stem), f"{stem}_my20lab.ipynb": work(marks)}


def test_blackboard_in_and_out(course):
    course = set_policy(course, "2027-03-01", timezone="America/New_York", penalty_per_day=0.25)
    receipt = (
        "Name: Ann Ash (a_ash)\nAssignment: Lab_5\n"
        "Date Submitted: Monday, March 1, 2027 10:10:05 PM EST\nCurrent Grade: Needs Grading\n\n"
        "Comments:\nName: Al Ash (ash)\nDate Submitted: 2001-01-01 00:00\n\n"
        "Files:\n\tOriginal filename: my lab.ipynb\n\tFilename: {}_my20lab.ipynb\n"
    )
    late = attempt("bbirch", "2027-03-02-09-00-00", 20, "Name: x")
    early = attempt("bbirch", "2027-02-27-09-00-00", 5, "Name: x")
    collect(
        course,
        attempt("a_ash", "2027-03-02-03-10-05", 21, receipt) | late | early,
        sheet=BLACKBOARD,
    )
    assert "already here: S2" in collect(course, early)
    assert (course.folder("submitted", "S1", LAB) / "my lab.ipynb").exists()
    assert [list(row.values()) for row in fill(course, "blackboard", BLACKBOARD)[1]] == [
        ["Ash", "Ann", "a_ash", "S1", "42.00"],
        ["Birch", "Bo", "bbirch", "S2", "28.00"],
    ]
    unsigned = attempt("a_ash", "2027-03-05-00-00-00", 1, "")
    assert "could belong to S1, S3" in collect(course, unsigned, status=3)
    letters = BLACKBOARD.replace("48 Score", "48 Letter")
    assert "shows a Letter" in fill(course, "blackboard", letters, status=1)[0]


def test_a_named_column_of_any_sheet_is_filled(course):
    collect(course, ANN, sheet=CANVAS)
    grade_as_stated(course)
    sheet = "Term 2\r\nKennung;Lab 5;Lab 50;Note\r\n#S1;;7;=1+1\r\n#S2;4;;- ok\r\n;;;Mean\r\n"
    command = ("export", LAB, "--roster", write(course, "any.csv", sheet), "--id-column", "kennung")
    assert "Name one column" in statlabs(course, *command, "--column", "Lab", status=1)
    statlabs(course, *command, "--column", "Lab 5", "--out-of", 10)
    written = (course.out / f"{LAB}-sheet.csv").read_bytes().decode("utf-8-sig")
    assert written == sheet.replace("#S1;;", "#S1;8.75;")


@pytest.mark.thorough
def test_the_exchange_returns_feedback_for_a_renamed_notebook_among_collected_work(course):
    (course.root / "exchange").mkdir()
    (course.root / LAB).mkdir()
    (course.root / LAB / "my copy.ipynb").write_text(work(17))
    run(course, "nbgrader", "release_assignment", LAB)
    run(course, "nbgrader", "submit", LAB)
    run(course, "nbgrader", "collect", LAB)
    collect(
        course,
        {"aaa.ipynb": work(1), "zzz.ipynb": work(2)},
        sheet="ID,Handed in\naaa\nzzz,2020-01-01 9:00",
    )
    grade_as_stated(course)
    for command in ("generate_feedback", "release_feedback", "fetch_feedback"):
        run(course, "nbgrader", command, LAB)
    (page,) = (course.root / LAB).glob("feedback/*/*.html")
    assert page.name == "my copy.html" and "17 of 24" in page.read_text("utf-8")


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_ignores_grades_and_downloads(tmp_path):
    shutil.copy(ROOT / ".gitignore", tmp_path)
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    private = ["grades.csv", "roster.csv", "submissions.zip"]
    assert run(tmp_path, "git", "check-ignore", *private, "data/Wage.csv").split() == private
