"""Lays an LMS's sheet beside the course: who each row is, and what it says of their deadline."""

from dataclasses import dataclass, replace
from pathlib import Path

from ..lms.platform import Lab, Row
from ..lms.platforms import Sheet, read_sheet
from ..model.decisions import Action, Extension
from ..model.errors import Refusal
from ..model.handin import Receipt
from ..model.notices import Notice, about
from ..model.people import Student
from ..model.remarks import Remark
from ..model.text import letters
from ..model.times import readings, show_time
from ..store.course import Course
from ..store.keys import load_key
from .history import Log, extensions
from .roster import Roster


@dataclass
class Listed:
    row: Row
    students: list[Student]  # one, unless the row is new to us or its records could not be merged
    is_doubtful: bool


def lab_named(course: Course, name: str) -> Lab:
    lab = course.lab_of(name)
    released = [version for version in course.versions(lab) if course.key(version).exists()]
    if not released:
        raise Refusal(f"{name} is not released here. Run statlabs release first.")
    key = load_key(course, released[0])
    heading = key.cells[0].source.partition("\n")[0] if key.cells else ""
    title = heading.lstrip("# ") if heading.startswith("#") else ""
    return Lab(lab, tuple(released), title, tuple(key.notebooks))


def people_for_the_course(path: Path) -> list[Student]:
    """Those on a sheet, without the numbers that hold for just one assignment."""
    people = [row.person for row in read_sheet(path, lab="any").rows]
    if any(person.only_in for person in people):
        raise Refusal(f"{path} is anonymous. Give it to statlabs collect, with its download.")
    return [replace(s, ids=tuple(known for known in s.ids if not known.lab)) for s in people]


def take_in_sheet(roster: Roster, sheet: Sheet, lab: str, admit: bool) -> list[Listed]:
    # Collected without a worksheet, a group was taken for the participant who has its number.
    really_groups = frozenset(
        student
        for version in roster.course.versions(lab)
        for student, receipt in roster.book.notes.read(Receipt, version).items()
        if letters(receipt.origin.label) in sheet.groups
        and student in roster.students
        and roster.students[student].only_in
        and not receipt.confirmed
    )
    matches = roster.take_in([row.person for row in sheet.rows], True, admit, but=really_groups)
    listed = [
        Listed(row, found.records, bool(found.doubts))
        for row, found in zip(sheet.rows, matches, strict=True)
    ]
    _take_in_extensions(roster, lab, listed)
    return listed


def _take_in_extensions(roster: Roster, lab: str, listed: list[Listed]) -> None:
    """Each is taken once and shortens none, so an old sheet cannot undo a later decision."""
    book, zone = roster.book, roster.course.settings.timezone
    log, granted = Log(book, lab), extensions(book, roster.students, lab)
    extended, gone = [], []
    for row, student in ((entry.row, entry.students[0].id) for entry in listed if entry.students):
        last = log.of(student).last(Action.EXTEND, Action.LMS_EXTENDS)
        taken = last.details if last and last.code is Action.LMS_EXTENDS else ()
        if not row.extension:
            gone += [student] if row.alias and taken else []
            continue
        try:
            until = readings(row.extension, zone, deadline=True)[-1]
        except Refusal:
            if student not in granted:
                roster.notes.append(Remark(Notice.BAD_EXTENSION, (student, row.extension)))
            continue
        details = show_time(until, zone), row.extension
        seen = [e.details for e in log.of(student).events if e.code is Action.LMS_EXTENDS]
        is_longer = student not in granted or granted[student] < until
        # The same words give another time once the course's zone is put right.
        if details not in seen and (is_longer or row.extension in taken):
            book.notes.write(lab, student, Extension(until))
            log.add(student, Action.LMS_EXTENDS, *details)
            extended.append(student)
    book.commit()
    roster.notes += about(Notice.EXTENDED, extended) + about(Notice.EXTENSION_GONE, gone)
