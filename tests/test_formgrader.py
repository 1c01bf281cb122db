"""No screen of a real Formgrader contradicts the export."""

import pytest
from browsing import IN_A_BROWSER, photograph, press
from playwright.sync_api import expect
from support import LAB, in_process, mark_by_hand, read_csv, run, standing_of
from ta import set_policy

from statlabs.apps.grading import grade
from statlabs.apps.simulate import Simulator

pytestmark = [*IN_A_BROWSER, pytest.mark.thorough]


@pytest.fixture
def course(new_course):
    """One student in each state in which nbgrader's own tables mislead."""
    course = set_policy(new_course(), "2020-12-01", penalty_per_day=0.1)
    simulator = Simulator(course, LAB)
    for student in ("plain", "late", "stale", "settled", "held", "rescued", "excused", "lms"):
        written = "blank" if student == "late" else "solution"
        simulator.hand_in(student, simulator.paper(report=written))
        folder = course.folder("submitted", student, LAB)
        day = "2020-12-03" if student == "late" else "2020-11-30"
        (folder / "timestamp.txt").write_text(f"{day} 10:00:00 UTC")
        if student != "lms":
            (folder / "submission_secret.txt").write_text(f"secret of {student}")
        if student in ("held", "rescued"):
            (folder / f"{LAB}.ipynb").write_text("%PDF")
    (course.root / "names.csv").write_text("Student ID,Name\nplain,Sample Plain\nabsent,\n")
    in_process(course, "roster", "names.csv")
    grade(course, [LAB], workers=1)
    for student in ("plain", "stale"):
        mark_by_hand(course, student, "report", 2)
    for student, score in (("settled", 12), ("rescued", 7), ("absent", 5)):
        in_process(course, "settle", LAB, student, "--score", score)
    in_process(course, "settle", LAB, "excused", "--excuse")
    in_process(course, "feedback", LAB, status=3)
    simulator.hand_in("stale", simulator.paper("blank"))
    return course


def column(page, address, name, by):
    page.goto(address)
    page.wait_for_function("window.models && models.loaded")
    cells = (page.locator(f"#main-table td.{kind}").all_inner_texts() for kind in (by, name))
    return dict(zip(*cells))


def released(course):
    pages = course.root.glob("exchange/statlabs/feedback/*.html")
    return sorted(page.read_text("utf-8").split("<h1>")[1].split("</h1>")[0] for page in pages)


def test_formgrader_agrees_with_the_export(page, server, course):
    page.goto(f"{server}/formgrader/manage_assignments?token=test")
    in_process(course, "export", LAB, status=3)
    rows = {row["student_id"]: row for row in read_csv(course.out / f"{LAB}-grades.csv")}
    listed = f"{server}/formgrader/manage_submissions/{LAB}"
    scores = column(page, listed, "score", "student-id")
    photograph(page, "submissions")
    assert scores == {
        "plain": "23 / 24",
        "late": "16.2 / 24 (2 days late)",
        "settled": "12 / 24",
        "rescued": "7 / 24",
        "lms": "21 / 24 so far",
        "stale": "stale",
        "held": "held",
        "excused": "excused",
    }
    for student, status in column(page, listed, "status", "student-id").items():
        assert status.split()[0] == rows[student]["status"]
    names = column(page, listed, "student-name", "student-id")
    assert (names["plain"], names["late"]) == ("Sample Plain", "late")
    marking = column(page, f"{server}/formgrader/gradebook/{LAB}/{LAB}", "score", "name")
    assert sorted(marking.values()) == sorted(
        score for student, score in scores.items() if student not in ("held", "rescued")
    )
    sums = column(page, f"{server}/formgrader/manage_students", "score", "id")
    assert "None" not in page.locator("#main-table").inner_text()
    for student, row in rows.items():
        assert ("/" in sums[student]) == bool(row["score"])
        assert not row["score"] or sums[student] == f"{row['score']} / 24"
    for path, score in (("absent", "5 / 24"), (f"settled/{LAB}", "12 / 24")):
        found = column(page, f"{server}/formgrader/manage_students/{path}", "score", "name")
        assert list(found.values()) == [score]

    # A mark that a decision would overrule is refused, and counts once the decision is undone.
    page.locator("#main-table a").click()
    expect(page.locator(".alert-warning")).to_contain_text("a TA set the total (12 / 24)")
    page.locator("input#report").fill("3")
    page.locator("input#report").blur()
    expect(page.locator("#not-saved")).to_contain_text("would not count")
    in_process(course, "settle", LAB, "settled", "--undo")
    assert standing_of(course, auto_only=False)["settled"].marks["report"].manual is None
    page.reload()
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.locator("input#report").fill("3")
        page.locator("input#report").blur()
    assert standing_of(course, auto_only=False)["settled"].total == 24

    def button(student, name, dialog):
        row = f"tr:has(td.student-id:text-is('{student}'))"
        said = press(page, f"{row} td.{name} a", f"{dialog}-modal")
        assert "Traceback" not in said
        return said

    page.goto(listed)
    assert "is a PDF" in button("held", "autograde", "error")
    assert "is a PDF" in button("held", "generate-feedback", "error")
    assert "changed after grading" in button("stale", "release-feedback", "error")
    assert "through the exchange" in button("lms", "release-feedback", "error")
    assert released(course) == []
    mark_by_hand(course, "plain", "report", 3)
    button("plain", "release-feedback", "success")
    button("rescued", "generate-feedback", "success")
    button("rescued", "release-feedback", "success")
    assert released(course) == [f"{LAB}: 24 of 24", f"{LAB}: 7 of 24"]


def test_releasing_feedback_keeps_what_was_revealed_and_what_was_withheld(course):
    (course.root / "exchange").mkdir()
    in_process(course, "extend", LAB, "absent", "2099-01-01")
    for options, is_shown in (((), False), (("--reveal",), True)):
        in_process(course, "feedback", LAB, *options, status=3)
        mark_by_hand(course, "plain", "report", len(options))
        run(course, "nbgrader", "release_feedback", LAB, "--student", "plain")
        (page,) = course.root.glob("exchange/statlabs/feedback/*.html")
        assert released(course) == [f"{LAB}: {21 + len(options)} of 24"]
        assert ("(right)" in page.read_text("utf-8")) == is_shown
