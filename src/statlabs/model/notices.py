"""What collecting and exporting have to tell a TA. Each code has a sentence in the catalogue."""

from collections.abc import Iterable
from enum import StrEnum

from .remarks import Remark


class Unplaced(StrEnum):
    """Why a file was not given to a student."""

    LINK = "unplaced.link"
    STRAY = "unplaced.stray"
    NO_ID = "unplaced.no-id"
    NOT_LISTED = "unplaced.not-listed"
    SEVERAL = "unplaced.several"
    GROUP = "unplaced.group"
    DOUBTFUL_ROW = "unplaced.doubtful-row"
    TWO_HAND_INS = "unplaced.two-hand-ins"
    STALE_SHEET = "unplaced.stale-sheet"
    UNKNOWN_STATUS = "unplaced.unknown-status"
    UNKNOWN_ORDER = "unplaced.unknown-order"


class Notice(StrEnum):
    GROUP = "notice.group"
    NOT_LATE_THERE = "notice.not-late-there"
    WITHDRAWN = "notice.withdrawn"
    MERGED = "notice.merged"
    EXTENDED = "notice.extended"
    EXTENSION_GONE = "notice.extension-gone"
    COLUMN = "notice.column"
    SCALED = "notice.scaled"
    PART_ONLY = "notice.part-only"
    NO_MAXIMUM = "notice.no-maximum"
    CAPPED = "notice.capped"
    EARLIER_GRADE = "notice.earlier-grade"
    EXCUSED_THERE = "notice.excused-there"
    EXCUSE_BY_HAND = "notice.excuse-by-hand"
    CANVAS_LATE_POLICY = "notice.canvas-late-policy"
    MOODLE_ZERO = "notice.moodle-zero"
    MOODLE_ORDER = "notice.moodle-order"
    UNTIMED = "notice.untimed"
    LAPSED = "notice.lapsed"
    NOBODYS_EXTENSION = "notice.nobodys-extension"
    NOT_DUE = "notice.not-due"
    NOT_BEGUN = "notice.not-begun"
    ANONYMOUS = "notice.anonymous"
    BY_HAND = "notice.by-hand"
    # These leave a grade wrong or undelivered until somebody acts.
    DOUBTFUL_ROW = "todo.doubtful-row"
    NOT_MERGED = "todo.not-merged"
    BAD_TIME = "todo.bad-time"
    BAD_EXTENSION = "todo.bad-extension"
    NO_DUE_DATE = "todo.no-due-date"
    NOT_ON_THE_SHEET = "todo.not-on-the-sheet"
    NOT_COLLECTED = "todo.not-collected"
    MOODLE_LOCKED = "todo.moodle-locked"


def needs_a_ta(notes: Iterable[Remark]) -> bool:
    return any(note.code.startswith(("todo.", "unplaced.")) for note in notes)


def about(code: Notice, students: Iterable[str], *details: str) -> list[Remark]:
    """One notice that lists these students, or none if there are none."""
    listed = ", ".join(sorted(students))
    return [Remark(code, (listed, *details))] if listed else []
