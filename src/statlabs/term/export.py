"""Grades out: a plain CSV, or the TA's own sheet filled in."""

from dataclasses import dataclass, field

from ..lms.platform import Column, Entry, Row
from ..lms.platforms import Sheet
from ..lms.table import as_text, to_csv
from ..model.notices import Notice, about
from ..model.remarks import Remark
from ..model.standing import Standing, State, Timing
from ..model.text import letters
from ..model.times import show_time
from ..store.course import Course
from ..store.gradebook import Gradebook
from .crosscheck import SheetCheck
from .history import extensions
from .mixups import refuse_another_worksheet
from .roster import Roster
from .sheets import lab_named, take_in_sheet
from .standing import changing, lapses, standings_or_refuse


@dataclass
class Exported:
    text: str
    blanks: list[Standing] = field(default_factory=list)  # those left without a grade
    notes: list[Remark] = field(default_factory=list)
    found: list[Standing] = field(default_factory=list)


@dataclass
class Options:
    """Those of `statlabs export`."""

    sheet: Sheet | None = None
    fill: bool = False  # or the sheet only says who is in the CSV
    column: str | None = None
    out_of: float | None = None
    auto_only: bool = False
    penalise: bool = True


def number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 4):g}"


def spreadsheet(rows: list[list[str]]) -> str:
    # The mark tells Excel that the names are UTF-8.
    return "\ufeff" + to_csv(list(map(as_text, row)) for row in rows)


def plain_csv(found: list[Standing], zone: str) -> Exported:
    questions = list(dict.fromkeys(q for s in found if s.key for q in s.key.points if q in s.marks))
    header = ["student_id", "name", "assignment", "status", "score", "max_score", "raw_score"]
    rows = [[*header, "late_penalty", "handed_in", *questions, "note"]]
    for s in found:
        scored = s.total is not None
        remarks = [s.reason, str(s.lateness) if s.state is not State.LATE else ""]
        remarks += ["ran unconfined"] if s.ran_unconfined else []
        remarks += [event.reason for event in s.explained]
        rows.append(
            [
                s.student,
                s.name,
                s.key.assignment if s.key else s.lab,
                s.state,
                number(s.total),
                number(s.points or None),
                number(s.raw if scored else None),
                number(s.penalty if scored else None),
                show_time(s.handed_in, zone) if s.handed_in else "",
                *(number(s.marks[q].score if q in s.marks else None) for q in questions),
                "; ".join(filter(None, remarks)),
            ]
        )
    return Exported(spreadsheet(rows), [s for s in found if s.total is None], found=found)


def cautions(
    course: Course, book: Gradebook, found: list[Standing], penalise: bool
) -> list[Remark]:
    """What a TA should know before these grades go out."""
    notes, students = lapses(found), book.students.read()
    for lab in dict.fromkeys(standing.lab for standing in found):
        notes += about(Notice.NOBODYS_EXTENSION, extensions(book, students, lab).keys() - students)
    if penalise and course.settings.penalty_per_day:
        handed_in = [s for s in found if s.key and s.decision.digest and s.state.has_grade]
        undated = {s.key.assignment for s in handed_in if s.key and not s.deadline}
        untimed = [s.student for s in handed_in if s.lateness.doubt is Timing.TIME_UNKNOWN]
        notes += about(Notice.NO_DUE_DATE, undated) + about(Notice.UNTIMED, untimed)
        unflagged = [s for s in handed_in if s.receipt and s.receipt.late is False]
        disputed = [s.student for s in unflagged if s.penalty and not s.decision.handed_in]
        notes += about(Notice.NOT_LATE_THERE, disputed)
    return notes


def export(course: Course, name: str, options: Options) -> Exported:
    if options.sheet:
        with changing(course, []) as book:
            return _by_sheet(Roster.up_to_date(course, book), name, options.sheet, options)
    with Gradebook(course) as book:
        found = standings_or_refuse(course, book, name, options.auto_only, options.penalise)
        exported = plain_csv(found, course.settings.timezone)
        exported.notes = cautions(course, book, found, options.penalise)
    return exported


def _by_sheet(roster: Roster, name: str, sheet: Sheet, options: Options) -> Exported:
    course, book, lab = roster.course, roster.book, lab_named(roster.course, name)
    column = sheet.platform.column(sheet.table, lab, options.column) if options.fill else None
    if not options.column:
        refuse_another_worksheet(sheet, lab.name, roster.students.values())
    listed = take_in_sheet(roster, sheet, lab.name, admit=False)
    found = standings_or_refuse(course, book, name, options.auto_only, options.penalise)
    joiner = SheetCheck(course, sheet, lab.name, found, options.penalise)
    pairs = [(entry.row, joiner.standing_of(entry)) for entry in listed]
    joined = [standing for _, standing in pairs]
    if column:
        column.out_of = options.out_of or column.out_of
        exported = _filled(course, sheet, column, pairs, options)
    else:
        exported = plain_csv(joined, course.settings.timezone)
    on_it = {student.id for entry in listed for student in entry.students}
    left = {s.student for s in found if s.state.has_grade or s.state.needs_a_ta} - on_it
    exported.notes += roster.notes + cautions(course, book, joined, options.penalise)
    exported.notes += about(Notice.NOT_ON_THE_SHEET, left)
    return exported


def _filled(
    course: Course,
    sheet: Sheet,
    column: Column,
    pairs: list[tuple[Row, Standing]],
    options: Options,
) -> Exported:
    entries, capped = [], []
    notes = [Remark(Notice.COLUMN, (sheet.table.header[column.index].strip(),))]
    for row, standing in pairs:
        entry = Entry(row, standing.student, withheld=standing.state.needs_a_ta)
        entry.excused = standing.state is State.EXCUSED
        if standing.total is not None:
            factor, note = _scale(standing, column.out_of)
            notes += [note] if note and note not in notes else []
            grade = standing.total * factor
            if column.is_capped and column.out_of and round(grade, 2) > column.out_of:
                grade = column.out_of
                capped.append(standing.student)
            entry.grade = f"{grade:.2f}"
            flagged = bool(standing.receipt and standing.receipt.late)
            has_our_policy = options.penalise and bool(course.settings.penalty_per_day)
            entry.was_late = bool(standing.penalty) or (flagged and has_our_policy)
        entries.append(entry)
    filled = sheet.platform.fill(sheet.table, column, entries)
    kept = [e.student for e in entries if e.withheld and letters(e.row.cells[column.index])]
    notes += about(Notice.CAPPED, capped) + about(Notice.EARLIER_GRADE, kept) + filled.notes
    found = [standing for _, standing in pairs]
    return Exported(filled.text, [s for s in found if s.total is None], notes, found)


def _scale(standing: Standing, out_of: float | None) -> tuple[float, Remark | None]:
    """From the points that count to the sheet's maximum."""
    assert standing.key is not None
    points = f"{standing.points:g}"
    if not (out_of and standing.points):
        return 1, Remark(Notice.NO_MAXIMUM, (points,))
    if out_of == standing.points:
        return 1, None
    if out_of == standing.key.total:  # the written questions' points are still to come
        return 1, Remark(Notice.PART_ONLY, (points, f"{out_of:g}"))
    return out_of / standing.points, Remark(Notice.SCALED, (points, f"{out_of:g}"))
