"""The commands that take work in, decide about it, and send grades and feedback back."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..model.errors import Refusal
from ..store.course import Course
from ..store.files import write_whole
from .common import NEEDS_A_TA, out_file, print_lines, standings_on

if TYPE_CHECKING:
    from ..model.standing import Standing


def collect(name: str, path: Path, roster: Path | None) -> int:
    from ..term.collect import collect

    course = Course.here()
    report = collect(course, name, path, roster)
    print_lines([*report.lines(), f"Next: statlabs grade {course.lab_of(name)}"])
    return NEEDS_A_TA if report.unplaced else 0


def review(name: str, case: str | None, student: str | None, accept: bool, reject: bool) -> int:
    from ..pages.summaries import review_lines, review_step
    from ..term.reviews import decide_reviews

    course = Course.here()
    if accept or reject:
        if not (case or student):
            raise Refusal(
                f"Name a case or a --student. List the cases with: statlabs review {name}"
            )
        for who, question in decide_reviews(course, name, case, student, accept):
            print(f"{who}: {question} {'accepted' if accept else 'stays as graded'}")
    lines = list(review_lines(standings_on(course, name)))
    print_lines(
        [*lines, f"  Next: {review_step(name)}"] if lines else ["Nothing waits for review."]
    )
    return NEEDS_A_TA if lines else 0


def settle(name: str, student: str, **decision: Any) -> int:
    from ..term.decisions import settle

    if all(value is None or value is False for value in decision.values()):
        raise Refusal("Say how, with --use, --score, --handed-in, --ignore or --undo.")
    course = Course.here()
    assignment = settle(course, name, student, **decision)
    print(f"Recorded for {student}'s present hand-in of {assignment}.")
    if decision["use"] or decision["undo"]:
        from .grading import grade

        run = grade(course, [assignment], only=student.__eq__)
        print_lines(run.lines())
        return NEEDS_A_TA if run.held or run.in_review else 0
    return 0


def extend(name: str, student: str, until: str) -> None:
    from ..term.decisions import extend

    print(extend(Course.here(), name, student, until))


def _handed_in(standing: "Standing") -> bool:
    from ..model.standing import State

    return standing.state is not State.MISSING


def _list_waiting(heading: str, waiting: list["Standing"]) -> int:
    groups: dict[str, list[str]] = {}
    for standing in waiting:
        groups.setdefault(f"{standing.state} ({standing.reason})", []).append(standing.student)
    print_lines(f"  {heading}, {why}: {', '.join(students)}" for why, students in groups.items())
    return NEEDS_A_TA if any(map(_handed_in, waiting)) else 0


def feedback(name: str, reveal: bool) -> int:
    from ..pages.feedback import write_feedback, zip_feedback
    from ..pages.summaries import earlier_grader_lines

    course = Course.here()
    written = write_feedback(course, course.assignments(name), reveal=reveal)
    if not (pages := written.pages):
        raise Refusal(f"Nothing is handed in for {name}.")
    zip_feedback(path := out_file(course, name, "feedback.zip"), pages)
    print(f"Wrote {sum(bool(page) for _, page in pages)} pages in feedback/, and {path}")
    if written.withheld_because:
        print(f"  The concept questions' answers are left out, as {written.withheld_because}.")
        print("  Run this again afterwards, or add --reveal.")
    print_lines(earlier_grader_lines([standing for standing, _ in pages]))
    provisional = _list_waiting("Provisional", [s for s, page in pages if page and s.total is None])
    return _list_waiting("No page", [s for s, page in pages if not page]) or provisional


def export(
    name: str,
    layout: str,
    roster: Path | None,
    column: str | None,
    auto_only: bool,
    output: Path | None,
) -> int:
    from ..lms.sheets import read_sheet
    from ..model.standing import Timing
    from ..pages.summaries import earlier_grader_lines
    from ..term.export import canvas_sheet, moodle_sheet, plain_csv

    course, sheet = Course.here(), read_sheet(roster) if roster else None
    path = output or out_file(course, name, "grades.csv" if layout == "csv" else f"{layout}.csv")
    if roster and path.resolve() == roster.resolve():
        raise Refusal("That would overwrite the roster. Give -o another file.")
    found = standings_on(course, name, auto_only)
    if layout == "csv":
        exported = plain_csv(found, course.settings.timezone, sheet)
    elif not sheet or sheet.kind != layout:
        raise Refusal(
            f"Give the grade sheet that you downloaded from {layout.title()} with --roster."
        )
    elif layout == "canvas":
        exported = canvas_sheet(found, sheet, course.lab_of(name), column)
    else:
        exported = moodle_sheet(found, sheet, column)
    untimed = [standing for standing in found if standing.lateness.doubt is Timing.TIME_UNKNOWN]
    if untimed and course.settings.penalty_per_day:
        exported.notes.append(
            f"{str(untimed[0].lateness).capitalize()}: {', '.join(s.student for s in untimed)}"
        )
    write_whole(path, exported.text.encode())
    print_lines(
        [f"Wrote {path}", *(f"  {note}" for note in exported.notes), *earlier_grader_lines(found)]
    )
    return _list_waiting("No grade", exported.blanks)
