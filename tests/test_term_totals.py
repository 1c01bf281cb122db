"""The term's totals, against a model that tries every way of dropping."""

import itertools
import random
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import LAB, declare, in_process, mark_by_hand, read_csv
from ta import add_lab, collect, grade_as_stated, set_policy, work

from statlabs.building.release import is_stale
from statlabs.model.totals import Part, term_total
from statlabs.pages.term_report import falling_behind
from statlabs.store.course import Course
from statlabs.store.files import write_whole
from statlabs.store.gradebook import Gradebook
from statlabs.store.keys import load_key
from statlabs.term.whole import read_term


def by_trying_all(grades, drop):
    """Each grade is a weight, whether it is an exam, and a share or None. Exact arithmetic."""
    earned = possible = 0
    for exams in (False, True):
        sat = [(Fraction(w), Fraction(s)) for w, e, s in grades if e == exams and s is not None]
        if sat:
            keep = len(sat) if exams else max(1, len(sat) - drop)
            best = max(
                sum(w * s for w, s in kept) / sum(w for w, _ in kept)
                for kept in itertools.combinations(sat, keep)
            )
            joint = sum(Fraction(w) for w, e, _ in grades if e == exams)
            earned, possible = earned + joint * best, possible + joint
    return float(earned / possible) if possible else None


GRADES = st.tuples(
    st.sampled_from([0.5, 1, 1, 2, 7, 30]),
    st.sampled_from([False, False, False, True]),
    st.none() | st.integers(0, 26).map(lambda marks: marks / 24),
)


@settings(max_examples=300)
@given(st.lists(GRADES, max_size=9), st.integers(0, 4))
def test_totals_agree_with_trying_every_way_of_dropping(grades, drop):
    parts = [Part(str(number), *grade) for number, grade in enumerate(grades)]
    total = term_total(parts, drop)
    assert total.share == pytest.approx(by_trying_all(grades, drop))
    # The dropped are those named, and dropping never costs anything.
    rest = [(w, e, None if str(n) in total.dropped else s) for n, (w, e, s) in enumerate(grades)]
    assert total.share == pytest.approx(by_trying_all(rest, 0))
    assert (total.share or 0) >= (term_total(parts, 0).share or 0) - 1e-12


def test_the_lowest_share_is_not_always_the_one_to_drop():
    parts = [Part("a", 1, False, 1), Part("b", 1, False, 0.4), Part("big", 10, False, 0.5)]
    assert term_total(parts, 1).dropped == ("big",)
    assert term_total(parts, 1).share == pytest.approx(0.7)


def hand_in(course, lab, student, marks, written=""):
    path = course.folder("submitted", student, lab) / f"{lab}.ipynb"
    write_whole(path, work(marks, written).encode())


def term(course, *options, status=0):
    said = in_process(course, "export", "--term", *options, status=status)
    return said, {row["student_id"]: row for row in read_csv(course.out / "term-grades.csv")}


def totals(course, *options, status=None):
    rows = term(course, *options, status=status)[1]
    return {student: row["total_percent"] for student, row in rows.items()}


@pytest.mark.thorough
def test_a_random_term_gives_the_models_totals_or_none(course):
    rng, students = random.Random(16), [f"s{number}" for number in range(24)]
    labs = {LAB: 1, add_lab(course, "b"): 2.5, add_lab(course, "c"): 1, add_lab(course, "exam"): 6}
    labs[add_lab(course, "practice")] = 0
    tables = "".join(f'["{lab}"]\nweight = {weight}\n' for lab, weight in labs.items())
    course = declare(course, tables.replace("weight = 6", "weight = 6\nexam = true"))
    fates = ["graded"] * 14 + ["missing", "missing", "excused", "settled", "unmarked", "stale"]
    story = {(s, lab): (rng.choice(fates), rng.randint(0, 21)) for s in students for lab in labs}
    for (student, lab), (fate, marks) in story.items():
        if fate != "missing":
            hand_in(course, lab, student, marks, "words" if fate == "unmarked" else "")
    for lab in labs:
        grade_as_stated(course, lab)
    for (student, lab), (fate, marks) in story.items():
        if fate == "stale":
            hand_in(course, lab, student, marks + 1)
        elif fate in ("excused", "settled"):
            how = ["--excuse"] if fate == "excused" else ["--score", marks]
            in_process(course, "settle", lab, student, *how)
    for drop, zero in itertools.product((0, 1, 2), (False, True)):
        found = totals(course, "--drop-lowest", drop, *["--missing-zero"] * zero, status=3)
        for student in students:
            counting = [(lab, *story[student, lab]) for lab in labs if labs[lab]]
            if {f for _, f, _ in counting} & {"unmarked", "stale", "" if zero else "missing"}:
                assert found[student] == ""
                continue
            grades = [
                (labs[lab], lab == "exam", {"excused": None, "missing": 0}.get(fate, marks / 24))
                for lab, fate, marks in counting
            ]
            expected = 100 * by_trying_all(grades, drop)
            assert float(found[student]) == pytest.approx(expected, abs=0.00501)
        assert 5 < sum(map(bool, found.values())) < len(students)


@pytest.fixture
def two_labs(course):
    add_lab(course, "second")
    course = Course(course.root)
    for lab, student, marks in ((LAB, "ann", 12), ("second", "ann", 18), (LAB, "=bo", 6)):
        hand_in(course, lab, student, marks)
        grade_as_stated(course, lab)
    return course


def test_missing_work_is_zero_only_when_told_and_no_longer_open(two_labs):
    course = declare(two_labs, f"[{LAB}]\nweight = 3\n")
    assert not is_stale(course, load_key(course, LAB))
    said, rows = term(course, status=3)
    assert f"Weights: {LAB} 75.0%, second 25.0%" in said and "--missing-zero" in said
    assert list(rows["ann"].values())[2:5] == ["12", "18", "56.25"]
    assert list(rows["'=bo"].values())[2:] == ["6", "missing", "", "", "second: missing"]
    assert totals(course, "--missing-zero", status=0)["'=bo"] == "18.75"
    in_process(course, "extend", "second", "=bo", "2099-01-01")
    assert totals(course, "--missing-zero", status=3)["'=bo"] == ""
    set_policy(course, "2099-01-01", "second")
    assert "not due yet: second" in term(course)[0]
    assert totals(course) == {"ann": "50.00", "'=bo": "25.00"}


def test_penalties_and_waiting_marks_reach_the_total(two_labs):
    course = set_policy(two_labs, "2020-01-01", "second", penalty_per_day=0.25)
    in_process(course, "settle", "second", "ann", "--handed-in", "2020-01-02 09:00")
    assert (totals(course)["ann"], totals(course, "--no-penalty")["ann"]) == ("50.00", "62.50")
    hand_in(course, LAB, "ann", 12, "words")
    grade_as_stated(course)
    assert totals(course, "--drop-lowest", 1)["ann"] == ""
    mark_by_hand(course, "ann", "report", 3)
    assert totals(course, "--drop-lowest", 1)["ann"] == "62.50"


def test_anonymous_work_is_never_missing(two_labs):
    add_lab(two_labs, "third")
    files = {"Participant_7_assignsubmission_file_/third.ipynb": work(20)}
    collect(two_labs, files, lab="third")
    grade_as_stated(two_labs, "third")
    assert totals(two_labs, "--missing-zero", status=3) == {"ann": "", "'=bo": ""}


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        ("[ridge]\nweight = 2", ["--term"], "full name"),
        (f"[{LAB}]\nweight = -1", ["--term"], "from 0 up"),
        (f"[{LAB}]\nweight = nan", ["--term"], "from 0 up"),
        (f'[{LAB}]\nweight = "10%"', ["--term"], "weight is a number"),
        ("", ["--term"], "has any hand-ins"),
        ("", ["--term", "--format", "canvas"], "CSV of its own"),
        ("", [LAB, "--term"], "Name one lab"),
        ("", [LAB, "--drop-lowest", "1"], "go with --term"),
    ],
)
def test_what_cannot_be_meant_is_refused(course, table, options, cause):
    assert cause in in_process(declare(course, table), "export", *options, status=1)


@pytest.mark.thorough
def test_falling_behind_allows_for_a_hard_lab(course):
    labs = [LAB, *(add_lab(course, name) for name in ("b", "c", "d"))]
    course = Course(course.root)
    marks = {f"steady-{number}": (21, 21, 15, 15) for number in range(4)}
    marks |= {"falling": (21, 21, 10, 10), "low": (9, 9, 3, 3), "gone": (21, 21, 15, None)}
    marks |= {"once-ill": (None, 21, 15, 15)}
    for position, lab in enumerate(labs):
        for student, theirs in marks.items():
            if theirs[position] is not None:
                hand_in(course, lab, student, theirs[position])
        grade_as_stated(course, lab)
    with Gradebook(course) as book:
        behind = falling_behind(read_term(course, book))
    assert [(p.student, p.missed, p.is_low, p.has_fallen) for p in behind] == [
        ("gone", ["d"], False, False),
        ("low", [], True, False),
        ("falling", [], False, True),
    ]
