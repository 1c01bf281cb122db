"""Any question can be skipped, and any question can be set on its own."""

import re
from functools import cache

import pytest
from support import LAB, ROOT, declare, scores, scratch_course, standing_of

from statlabs.apps.grading import grade
from statlabs.apps.simulate import Simulator
from statlabs.building import prepare
from statlabs.building.build import build
from statlabs.building.compose import compose
from statlabs.building.layout import student_cells
from statlabs.building.master import read_master
from statlabs.building.release import Consent, release_all
from statlabs.building.spans import prose_for, questions_named
from statlabs.model.cells import Role
from statlabs.store.course import Course

LABS = Course(ROOT).masters()
EACH_LAB = [pytest.param(lab, marks=[] if lab == LAB else pytest.mark.thorough) for lab in LABS]
OF_THE_LAB = re.compile(
    r"\b(Section \d|worked example|(figure|table|formulas?|example|cell|output|plot)s? above"
    r"|(previous|last|next) question|this lab)",
    re.I,
)


def ids_of(lab):
    return [block.id for block in read_master(Course(ROOT).master(lab)).blocks]


def core(lab):
    return lab, f'[{lab}]\nquestions = "core"'


def skipping(lab, question):
    return lab, f'[{lab}]\nskip = ["{question}"]'


def exam(lab, *questions):
    name = f"exam{questions[0].replace('-', '')}"
    return name, f"[{name}]\nexam = true\nquestions = {[f'{lab}/{q}' for q in questions]}"


def every_cut(lab):
    return [core(lab), *(cut(lab, q) for cut in (skipping, exam) for q in ids_of(lab))]


@pytest.mark.parametrize("lab", EACH_LAB)
def test_no_prose_is_about_what_is_gone(lab, tmp_path):
    course = scratch_course(tmp_path, lab)
    master = read_master(course.master(lab))
    assert {q for cell in master.cells for q in questions_named(cell.source)} <= set(ids_of(lab))
    assert all(block.declared.minutes for block in master.blocks)
    for name, table in every_cut(lab):
        composition = compose(declare(course, table), name)
        cells = student_cells(composition)
        prose = "\n".join(cell.source for cell in cells if cell.role in (Role.TEXT, Role.PROMPT))
        kept = [pick.block.id for pick in composition.picks]
        for gone in (block for block in master.blocks if block.id not in kept):
            assert f"`{gone.declared.variable}`" not in prose and f'"{gone.id}"' not in prose, table
        assert not re.search("<!--(?! Only: )", prose), table
        assert not re.search(r"(?<!### )Questions? \d", prose), table
        assert f"**Points:** {sum(pick.points for pick in composition.picks):g}." in cells[0].source
        sections = re.findall(r"^## (\d+)\. ", prose, re.M)
        assert sections == [str(number + 1) for number in range(len(sections))]
        assert composition.lab or not OF_THE_LAB.search(prose), table


def assert_builds_and_grades(course, name):
    release_all(course, [name], consent=Consent.ANYTHING)
    simulator = Simulator(course, name)
    papers = {way: simulator.paper(way) for way in ("solution", "blank")}
    for student, paper in papers.items():
        simulator.hand_in(student, paper)
    assert grade(course, [name], workers=1).summaries[0].repaired == {}
    found = standing_of(course, name)
    assert {student: scores(found[student]) for student in papers} == {
        student: paper.planned for student, paper in papers.items()
    }
    assert set(papers["solution"].planned.values()).isdisjoint({0})


@pytest.fixture
def one_build(monkeypatch):
    """Each cut of a lab takes its questions from one run of the master."""
    whole = cache(lambda path: build(path, "one build", "a secret", {}))
    monkeypatch.setattr(prepare, "build", lambda path, *given: whole(path))


@pytest.mark.thorough
@pytest.mark.confined
@pytest.mark.parametrize("lab", LABS)
def test_the_core_and_an_exam_of_every_question_build_and_grade(lab, tmp_path, one_build):
    course = scratch_course(tmp_path, lab)
    for name, table in (core(lab), exam(lab, *reversed(ids_of(lab)))):
        assert_builds_and_grades(declare(course, table), name)


@pytest.mark.slow
@pytest.mark.confined
@pytest.mark.parametrize("lab", LABS)
def test_every_cut_builds_and_grades(lab, tmp_path, one_build):
    course = scratch_course(tmp_path, lab)
    for name, table in every_cut(lab):
        assert_builds_and_grades(declare(course, table), name)


@pytest.mark.parametrize(
    ("present", "in_the_lab", "shown"),
    [
        (["a"], True, "One. Two. Here.\n\n- x\n- y\n- z"),
        (["b"], True, "One. Two. Here.\n\n- x\n- z\n\nLast."),
        ([], True, "One. Here.\n\n- x\n- z"),
        (["a", "b"], False, "One. Alone.\n\n- x\n- z"),
    ],
)
def test_spans(present, in_the_lab, shown):
    text = (
        "One.<!-- For: a, b --> Two.<!-- End --><!-- Alone --> Alone.<!-- End -->"
        "<!-- In the lab --> Here.<!-- End -->\n\n- x\n<!-- For: a -->\n- y\n<!-- End -->\n- z\n\n"
        "<!-- For: b -->\nLast."
    )
    assert prose_for(text, present, in_the_lab) == shown
