"""Who decided what, when and why; and the extensions in force."""

import getpass
from collections.abc import Iterator
from datetime import datetime

from ..model.decisions import Action, Event, Extension, History
from ..model.people import Directory, Student
from ..model.times import now
from ..store.codec import Record
from ..store.gradebook import Gradebook


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return ""


class Log:
    """One lab's histories. The caller commits."""

    def __init__(self, book: Gradebook, lab: str, reason: str | None = None, who: str = "") -> None:
        self.who = who
        self.book, self.lab, self.reason = book, lab, (reason or "").strip()
        self.histories = book.notes.read(History, lab)

    def of(self, student: str) -> History:
        return self.histories.setdefault(student, History())

    def add(
        self,
        student: str,
        action: Action,
        *details: str,
        who: str = "",
        when: datetime | None = None,
    ) -> None:
        reason = "" if action is Action.LAPSE else self.reason
        who = who or self.who or _user()
        event = Event(code=action, details=details, when=when or now(), who=who, reason=reason)
        self.of(student).events.append(event)
        self.book.notes.write(self.lab, student, self.of(student))


def _by_student(
    book: Gradebook, kind: type[Record], lab: str, students: dict[str, Student]
) -> Iterator[tuple[str, Record]]:
    """An extension given before its student was known is under the id that the TA typed."""
    notes = book.notes.read(kind, lab)
    directory = Directory(students.values() if notes.keys() - students.keys() else [])
    for typed in sorted(notes, key=students.__contains__):  # those are the older ones
        meant = [] if typed in students else directory.meant_by(typed, lab)
        yield meant[0].id if len(meant) == 1 else typed, notes[typed]


def extensions(book: Gradebook, students: dict[str, Student], lab: str) -> dict[str, datetime]:
    return {student: note.until for student, note in _by_student(book, Extension, lab, students)}


def histories(book: Gradebook, students: dict[str, Student], lab: str) -> dict[str, History]:
    joined: dict[str, History] = {}
    for student, history in _by_student(book, History, lab, students):
        joined.setdefault(student, History()).events.extend(history.events)
    return joined
