"""Students and receipts that format 1 stored keep their identity. All of them are samples.

`recorded/format-1-collected.tar.xz` was written by commit bf8ef20, and must never be written again.
Each folder has `gradebook.db` and `submitted/` after one `collect`, of work as test_moodle.py's.
"""

import shutil
import tarfile

import pytest
from support import LAB, ROOT
from ta import add_lab, collect, filed, fill, grades, returned, set_policy, work
from test_moodle import PEOPLE, RIGHT, RIGHT_IN_GROUPS, column, download, sheet

from statlabs.store.definition import define
from statlabs.store.gradebook import Gradebook
from statlabs.store.keys import load_key

GRADES = ["45.83", "25.00", "54.17", "58.33", "", ""]


@pytest.fixture
def recorded(course, tmp_path):
    def restore(name):
        with tarfile.open(ROOT / "tests/recorded/format-1-collected.tar.xz") as archive:
            archive.extractall(tmp_path, filter="data")
        shutil.copytree(tmp_path / name, course.root, dirs_exist_ok=True)
        with Gradebook(course) as book:
            define(book, LAB, load_key(course, LAB).cells)
        return set_policy(course, timezone="Asia/Taipei", penalty_per_day=0.125)

    return restore


def test_students_known_by_email_stay_themselves(recorded):
    course, other = recorded("individual-email-only"), "06-lasso"
    said, rows = fill(course, "moodle", sheet("individual-email-only"), status=3)
    assert column(rows) == GRADES and "to be a draft" in said
    assert "Alice Sample_42_assignsubmission_file/feedback.html" in returned(course)[1]
    collect(course, download("individual"), sheet=sheet("individual"), lab=add_lab(course, other))
    assert filed(course, other) == {f"sample{n}@example.com": 10 + n for n in range(1, 5)}


@pytest.mark.parametrize(
    ("name", "revealed"), [("anonymous", "anonymous-revealed"), ("no-worksheet", "individual")]
)
def test_numbers_become_their_students(recorded, name, revealed):
    course = recorded(name)
    assert "0 new, 0 resubmitted" in collect(course, download(revealed), sheet=sheet(revealed))
    assert grades(course) == dict(zip(PEOPLE, RIGHT))


def test_a_group_that_was_filed_under_a_stranger_is_withheld_and_put_right(recorded):
    course = recorded(name := "group-ids-overlap")
    assert filed(course) == {"S0001": 11, "S0006": 12}
    assert [grades(course)[student] for student in ("S0001", "S0006")] == ["held", "held"]
    assert column(fill(course, "moodle", sheet(name), status=3)[1]) == [""] * 6
    assert "Taken back from S0006" in collect(course, download(name), sheet=sheet(name))
    assert grades(course) == dict(zip(PEOPLE, RIGHT_IN_GROUPS))


def test_a_folders_students_and_a_score_outlast_a_corrected_time(recorded):
    course = recorded("folder")
    assert grades(course) == {"007": 9, "b2": 2}
    roster = "Student number,Handed in\n007,2026-12-21 10:00\nB2,2026-12-21 10:00\n"
    collect(course, {"007.ipynb": work(1), "HW5_b2_x.ipynb": work(2)}, sheet=roster)
    assert grades(course) == {"007": 12, "b2": 2}
