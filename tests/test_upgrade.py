"""`statlabs upgrade`, on the course that the first release recorded and on a new one."""

import json
import shutil
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import LAB, ROOT, cell, code_cell, contents, edit_master, in_process, insert, text

from statlabs.building.upgrade import merge_cells
from statlabs.store.course import Course, new_course
from statlabs.store.keys import load_key
from statlabs.store.origin import cell_digests


@pytest.fixture
def old(tmp_path):
    with tarfile.open(ROOT / "tests/recorded/format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return Course(tmp_path / "course")


def test_a_new_course_is_up_to_date(tmp_path):
    course = new_course(tmp_path / "new")
    before = contents(course.root)
    assert in_process(course, "upgrade") == "The course is up to date.\n"
    assert before.items() <= contents(course.root).items()


def test_a_released_lab_is_not_altered_unasked(old):
    parts = (f"source/{LAB}", f"release/{LAB}", f"release/{LAB}-B", "keys")
    before = {part: contents(old.root / part) for part in parts}
    said = in_process(old, "upgrade")
    assert f"{LAB}: left as it is" in said and f"statlabs upgrade {LAB}" in said
    assert before == {part: contents(old.root / part) for part in before}
    assert "statlabs.plugin.ReleaseAssignment" in (old.root / "nbgrader_config.py").read_text()
    assert Course(old.root).settings.timezone == "Asia/Taipei"


def test_an_unreleased_lab_and_its_handout_become_the_installed_ones(old):
    for part in ("keys", "submitted"):
        shutil.rmtree(old.root / part)
    shutil.copy(old.root.parent / "master-before-the-correction.ipynb", old.master(LAB))
    assert f"{LAB}: " in in_process(old, "upgrade")
    ours = Course(ROOT)
    assert json.loads(old.master(LAB).read_bytes()) == json.loads(ours.master(LAB).read_bytes())
    assert contents(old.release(LAB)).items() <= contents(ours.release(LAB)).items()
    assert (old.release(LAB) / "labcheck/checker.pyz").exists()
    assert in_process(old, "upgrade") == "The course is up to date.\n"


@pytest.mark.thorough
@pytest.mark.confined
def test_when_asked_it_keeps_the_instructors_edits_the_letters_and_the_marks(old):
    def edit(notebook):
        notebook["cells"][0]["source"] = "# Our own ridge lab"
        insert(notebook, "units", {**code_cell("A remark of ours.", "markdown"), "id": "ours"})

    edit_master(old, edit)
    before = load_key(old, f"{LAB}-B")
    assert "your changes are kept" in in_process(old, "upgrade", LAB)
    master = json.loads(old.master(LAB).read_bytes())
    assert text(master["cells"][0]) == "# Our own ridge lab" and cell(master, "ours")
    assert "minutes=" in json.dumps(master) and "final_choice" not in json.dumps(master)

    in_process(old, "release", LAB, "--yes")
    after = load_key(old, f"{LAB}-B")
    for name, question in before.questions.items():
        assert question.inputs == after.questions[name].inputs
        assert not question.is_choice or before.right_letters(name) == after.right_letters(name)
    assert "moved" not in in_process(old, "grade", LAB, status=3)


CHOICES = st.lists(st.sampled_from(["same", "edited", "deleted", "added"]), min_size=6, max_size=6)


@given(CHOICES, CHOICES)
def test_each_side_keeps_what_it_alone_changed_and_the_instructor_wins_a_clash(theirs, ours):
    def version(choices, who):
        cells = []
        for number, choice in enumerate(choices):
            if choice != "deleted":
                cells.append(
                    {**code_cell(who if choice == "edited" else "base"), "id": str(number)}
                )
            if choice == "added":
                cells.append({**code_cell(who), "id": f"{who}-{number}"})
        return cells

    base = cell_digests(version(["same"] * 6, ""))
    merged = merge_cells(version(theirs, "theirs"), version(ours, "ours"), base).cells
    expected = {}
    for number, (their, our) in enumerate(zip(theirs, ours)):
        if their == "edited" or "deleted" not in (their, our):
            expected[str(number)] = (
                "theirs" if their == "edited" else "ours" if our == "edited" else "base"
            )
        expected |= {
            f"{who}-{number}": who
            for who, did in (("theirs", their), ("ours", our))
            if did == "added"
        }
    assert {stored["id"]: text(stored) for stored in merged} == expected
    numbered = [stored["id"] for stored in merged if stored["id"].isdigit()]
    assert numbered == sorted(numbered)
