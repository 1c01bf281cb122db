"""The commands that take work in, decide about it, and send grades and feedback back."""

import math
from pathlib import Path
from typing import Any

from ..model.errors import Refusal
from ..model.lms import Lms
from ..model.notices import Notice, about, needs_a_ta
from ..store.course import Course
from ..store.files import write_whole
from .common import NEEDS_A_TA, grade_and_report, out_file, print_lines, standings_on


def roster(sheet: Path | None, same: list[str] | None) -> int:
    from ..pages.summaries import note_lines, roster_lines
    from ..term.roster import Roster
    from ..term.sheets import people_for_the_course
    from ..term.standing import changing

    course = Course.here()
    people = people_for_the_course(sheet) if sheet else []
    with changing(course, []) as book:
        known = Roster.up_to_date(course, book)
        if same:
            known.same(*same)
        known.take_in(people, listed=True)
    print_lines([*roster_lines(known.students.values()), *note_lines(known.notes)])
    if not known.students:
        print("No students yet. Enrol them with statlabs roster CSV, or collect with --roster.")
    return NEEDS_A_TA if needs_a_ta(known.notes) else 0


def collect(name: str, path: Path, roster: Path | None, **told: Any) -> int:
    from ..pages.summaries import collected_lines
    from ..term.collect import Told, collect

    course = Course.here()
    report = collect(course, name, path, roster, Told(**told))
    print_lines([*collected_lines(report), f"Next: statlabs grade {course.lab_of(name)}"])
    return NEEDS_A_TA if needs_a_ta(report.unplaced + report.notes) else 0


def review(
    name: str, case: str | None, student: str | None, accept: bool, reject: bool, reason: str | None
) -> int:
    from ..pages.summaries import review_lines, review_step
    from ..term.reviews import decide_reviews

    course = Course.here()
    if accept or reject:
        if not (case or student):
            raise Refusal(
                f"Name a case or a --student. List the cases with: statlabs review {name}"
            )
        for who, question in decide_reviews(course, name, case, student, accept, reason):
            print(f"{who}: {question} {'accepted' if accept else 'stays as graded'}")
    lines = list(review_lines(standings_on(course, name)))
    print_lines(
        [*lines, f"  Next: {review_step(name)}"] if lines else ["Nothing waits for review."]
    )
    return NEEDS_A_TA if lines else 0


def settle(name: str, student: str, **options: Any) -> int:
    from ..pages.summaries import standing_line
    from ..store.gradebook import Gradebook
    from ..term.decisions import Settlement, settle
    from ..term.standing import standings

    course, how, status = Course.here(), Settlement(**options), 0
    settled = settle(course, name, student, how)
    if settled.assignments and (how.use or how.undo):
        assignments = sorted({*settled.assignments.values()})
        status = grade_and_report(course, assignments, only=settled.students.__contains__)
    with Gradebook(course) as book:
        found = standings(course, book, course.lab_of(name))
    print_lines(f"Recorded. {standing_line(s)}" for s in found if s.student in settled.students)
    if settled.teammates:
        print(f"  Add --group to decide the same for {', '.join(settled.teammates)}.")
    return status


def extend(name: str, student: str, until: str, reason: str | None) -> None:
    from ..term.decisions import extend

    print(extend(Course.here(), name, student, until, reason))


def history(name: str, student: str | None) -> None:
    from ..pages.summaries import history_lines, note_lines
    from ..store.gradebook import Gradebook
    from ..term.history import histories
    from ..term.roster import Roster
    from ..term.standing import lapses, standings

    course = Course.here()
    lab, zone = course.lab_of(name), course.settings.timezone
    with Gradebook(course) as book:
        known = Roster(course, book)
        only = known.student(student, lab).id if student else None
        decided, found = histories(book, known.students, lab), standings(course, book, lab)
    chosen = [who for who in sorted(decided) if only in (None, who)]
    lines = [line for who in chosen for line in history_lines(who, decided[who], zone)]
    lines += note_lines(lapses([s for s in found if only in (None, s.student)]))
    print_lines(lines or ["No decision is on record."])


def feedback(name: str, reveal: bool) -> int:
    from ..pages.feedback import write_feedback
    from ..pages.returns import zip_feedback
    from ..pages.summaries import earlier_grader_lines, note_lines, waiting_lines

    course = Course.here()
    written = write_feedback(course, course.assignments(name), reveal=reveal)
    if not (pages := written.pages):
        raise Refusal(f"Nothing is handed in for {name}.")
    by_hand = zip_feedback(course, path := out_file(course, name, "feedback.zip"), written)
    print(f"Wrote {sum(bool(page) for _, page in pages)} pages in feedback/, and {path}")
    if written.withheld_because:
        print(f"  The concept questions' answers are left out, as {written.withheld_because}.")
        print("  Run this again afterwards, or add --reveal.")
    found = [standing for standing, _ in pages]
    if any(s.receipt and s.receipt.origin.lms is Lms.MOODLE for s in found):
        print("  Upload the grades to Moodle first: these files make a worksheet out of date.")
    print_lines([*note_lines(about(Notice.BY_HAND, by_hand)), *earlier_grader_lines(found)])
    print_lines(
        waiting_lines("Provisional", [s for s, page in pages if page and s.state.needs_a_ta])
    )
    print_lines(waiting_lines("No page", [standing for standing, page in pages if not page]))
    return NEEDS_A_TA if any(standing.state.needs_a_ta for standing in found) else 0


def export(name: str | None, term: bool, drop_lowest: int, missing_zero: bool, **how: Any) -> int:
    if bool(name) == term:
        raise Refusal("Name one lab, or give --term for all of them.")
    if not name:
        return _export_term(drop_lowest, missing_zero, **how)
    if drop_lowest or missing_zero:
        raise Refusal("--drop-lowest and --missing-zero go with --term.")
    return _export_lab(name, **how)


def _export_term(
    drop_lowest: int,
    missing_zero: bool,
    layout: str | None,
    auto_only: bool,
    no_penalty: bool,
    output: Path | None,
    **for_a_sheet: Any,
) -> int:
    from ..pages.summaries import term_lines
    from ..term.totals import Policy, export_term

    if layout not in (None, "csv") or any(value is not None for value in for_a_sheet.values()):
        raise Refusal("--term writes a CSV of its own. To fill in a sheet, export each lab.")
    course = Course.here()
    exported = export_term(course, Policy(drop_lowest, missing_zero, auto_only, not no_penalty))
    write_whole(path := output or course.out / "term-grades.csv", exported.text.encode())
    print_lines([f"Wrote {path}", *term_lines(exported)])
    return NEEDS_A_TA if exported.waiting or needs_a_ta(exported.notes) else 0


def _export_lab(
    name: str,
    layout: str | None,
    roster: Path | None,
    column: str | None,
    id_column: str | None,
    out_of: float | None,
    auto_only: bool,
    no_penalty: bool,
    output: Path | None,
) -> int:
    from ..lms.platforms import PLATFORMS, read_sheet
    from ..pages.summaries import earlier_grader_lines, note_lines, waiting_lines
    from ..term.export import Options, export

    course, layout = Course.here(), layout or ("sheet" if id_column else "csv")
    path = output or out_file(course, name, "grades.csv" if layout == "csv" else f"{layout}.csv")
    if roster and path.resolve() == roster.resolve():
        raise Refusal("That would overwrite the roster. Give -o another file.")
    if layout == "sheet" and not (roster and id_column and column):
        raise Refusal("To fill in any sheet, give it with --roster, --id-column and --column.")
    if out_of is not None and (layout == "csv" or not 0 < out_of < math.inf):
        raise Refusal("--out-of takes a number above 0, and is for filling in a sheet.")
    sheet = read_sheet(roster, course.lab_of(name), id_column) if roster else None
    if layout in list(Lms) and not (sheet and sheet.platform.lms == layout):
        raise Refusal(f"Give --roster the sheet to fill in: {PLATFORMS[Lms(layout)].sheet_name}.")
    options = Options(sheet, layout != "csv", column, out_of, auto_only, not no_penalty)
    exported = export(course, name, options)
    write_whole(path, exported.text.encode())
    print_lines([f"Wrote {path}", *note_lines(exported.notes)])
    print_lines(
        [*earlier_grader_lines(exported.found), *waiting_lines("No grade", exported.blanks)]
    )
    waits = any(standing.state.needs_a_ta for standing in exported.blanks)
    return NEEDS_A_TA if waits or needs_a_ta(exported.notes) else 0
