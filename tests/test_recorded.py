"""A course stored by an earlier release opens whole. Every student in it is a sample.

`recorded/format-1.tar.xz` was written by commit bf8ef20, and must never be written again. It holds
`course/` (two versions, a dropped question, marks, comments, an extension, a hold, settlements),
`expected/` (that commit's export and feedback), and `handout/`, from before the correction.
"""

import re
import shutil
import tarfile
from types import SimpleNamespace

import pytest
from lxml import html
from support import LAB, ROOT, read_csv, run


@pytest.fixture
def recorded(tmp_path):
    with tarfile.open(ROOT / "tests/recorded/format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return SimpleNamespace(
        root=tmp_path, course=tmp_path / "course", expected=tmp_path / "expected"
    )


def exported(recorded, status=3):
    run(recorded.course, "statlabs", "export", LAB, status=status)
    return read_csv(recorded.course / "out" / f"{LAB}-grades.csv")


def as_recorded(recorded):
    """Its note on an unmarked answer now names the marking page."""
    rows = read_csv(recorded.expected / "grades.csv")
    return [r | {"note": r["note"].replace("in Formgrader", "with statlabs mark")} for r in rows]


def words(page):
    return re.sub(r"\s+", " ", html.fromstring(page.read_bytes()).body.text_content())


def test_the_export_and_the_feedback_are_the_same(recorded):
    assert exported(recorded) == as_recorded(recorded)
    canvas = ("--format", "canvas", "--roster", "roster.csv")
    run(recorded.course, "statlabs", "export", LAB, *canvas, status=3)
    ours = read_csv(recorded.course / "out" / f"{LAB}-canvas.csv")
    assert ours == read_csv(recorded.expected / "canvas.csv")

    shutil.rmtree(recorded.course / "feedback")
    run(recorded.course, "statlabs", "feedback", LAB, "--reveal", status=3)
    pages = {p.parent.parent.name: p for p in recorded.course.glob("feedback/*/*/*.html")}
    # An error's text came from the secret draw, so only its class may be shown again.
    secret = ": name 'undefined_name' is not defined (line 1 of the cell)"
    expected = {p.stem: words(p).replace(secret, "") for p in recorded.expected.glob("*.html")}
    # A mark that a TA changed is now named as such.
    overridden = "Your TA's mark replaces the automatic one. The check had said:"
    expected["S01"] = (
        expected["S01"]
        .replace("✗ option c 0.5", "marked by your TA 0.5")
        .replace('units_choice = "c"', f'units_choice = "c" {overridden}')
    )
    assert {student: words(page) for student, page in pages.items()} == expected


@pytest.mark.confined
def test_a_hand_in_from_the_old_handout_grades_and_no_mark_moves(recorded):
    (folder := recorded.course / "submitted/S10" / LAB).mkdir(parents=True)
    shutil.copy(recorded.root / "handout/worked.ipynb", folder / f"{LAB}.ipynb")
    run(recorded.course, "statlabs", "grade", LAB, "--force", status=3)
    *others, newcomer = exported(recorded)
    assert others == as_recorded(recorded)[:-1]
    assert (newcomer["penalty-scale"], newcomer["loocv-gcv"]) == ("0", "3")
