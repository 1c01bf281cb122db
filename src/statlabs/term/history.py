"""Writes down who decided what, when and why."""

import getpass

from ..model.decisions import Action, Event, History
from ..model.times import now
from ..store.gradebook import Gradebook


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return ""


class Log:
    """One lab's histories. The caller commits."""

    def __init__(self, book: Gradebook, lab: str, reason: str | None = None) -> None:
        self.book, self.lab, self.reason = book, lab, (reason or "").strip()
        self.histories = book.notes.read(History, lab)

    def of(self, student: str) -> History:
        return self.histories.setdefault(student, History())

    def add(self, student: str, action: Action, *details: str) -> None:
        reason = "" if action is Action.LAPSE else self.reason
        event = Event(code=action, details=details, when=now(), who=_user(), reason=reason)
        self.of(student).events.append(event)
        self.book.notes.write(self.lab, student, self.of(student))
