"""Where one student stands on a lab. Export, feedback, report and status all read this."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum, auto

from ..labcheck.messages import say
from .decisions import Decision, Event, Mark
from .handin import Receipt
from .key import Key
from .remarks import Remark, Review
from .result import GRADER_VERSION, Result


class State(StrEnum):
    GRADED = auto()
    SETTLED = auto()
    REVIEW = auto()
    UNMARKED = auto()
    LATE = auto()  # by an unknown amount
    HELD = auto()
    STALE = auto()
    UNGRADED = auto()
    MISSING = auto()
    EXCUSED = auto()

    @property
    def has_grade(self) -> bool:
        return self in (State.GRADED, State.SETTLED)

    @property
    def needs_a_ta(self) -> bool:
        return not self.has_grade and self not in (State.MISSING, State.EXCUSED)


class Because(StrEnum):
    MISSING = "standing.missing"
    UNGRADED = "standing.ungraded"
    CHANGED = "standing.changed"
    TWO_VERSIONS = "standing.two-versions"
    SETTLED = "standing.settled"
    NO_AUTOMATIC_PART = "standing.no-automatic-part"
    SET_ASIDE = "standing.set-aside"
    EXCUSED = "standing.excused"
    TWO_RECORDS = "standing.two-records"
    NOT_COLLECTED = "standing.not-collected"
    SHEET_DISAGREES = "standing.sheet-disagrees"


class Timing(StrEnum):
    FLAG_NO_TIME = "late.flag-no-time"
    FLAG_NO_DUE_DATE = "late.flag-no-due-date"
    UNREADABLE = "late.unreadable"
    TIME_UNKNOWN = "late.time-unknown"
    CLOCK_CHANGE = "late.clock-change"


@dataclass(frozen=True)
class Lateness:
    days: int | None = 0  # None when it is late by an unknown amount
    doubt: Timing | None = None

    def __str__(self) -> str:
        if self.doubt:
            return say(self.doubt)
        return say("late.day" if self.days == 1 else "late.days", self.days) if self.days else ""


@dataclass
class Standing:
    student: str
    state: State
    because: Remark | None = None  # where the fields below do not tell
    name: str = ""
    lab: str = ""
    key: Key | None = None
    result: Result | None = None
    receipt: Receipt | None = None
    marks: dict[str, Mark] = field(default_factory=dict)  # those that count
    points: float = 0.0
    raw: float | None = None
    penalty: float = 0.0
    lateness: Lateness = Lateness()
    handed_in: datetime | None = None
    deadline: datetime | None = None
    decision: Decision = field(default_factory=lambda: Decision(""))  # the one in force
    lapsed: Decision | None = None  # one about a hand-in that has since been replaced
    explained: list[Event] = field(default_factory=list)  # decisions in force that have a reason

    @property
    def total(self) -> float | None:
        return self.raw - self.penalty if self.state.has_grade and self.raw is not None else None

    @property
    def reviews(self) -> dict[str, Review]:
        """Those that nobody has decided, by question."""
        entries = self.result.questions if self.result else {}
        return {
            question: review
            for question, mark in self.marks.items()
            if mark.needs_marking and question in entries and (review := entries[question].review)
        }

    @property
    def by_an_earlier_grader(self) -> bool:
        return bool(self.marks and self.result and self.result.grader < GRADER_VERSION)

    @property
    def ran_unconfined(self) -> bool:
        return bool(self.result and not self.result.confined)

    @property
    def reason(self) -> str:
        """The state in words."""
        if self.state is State.LATE:
            return say("standing.needs-time", self.lateness)
        if self.because:
            return str(self.because)
        if self.state is State.HELD and self.result:
            return "; ".join(map(str, self.result.held))
        if self.state is State.REVIEW:
            return say("standing.review", ", ".join(r.case(q) for q, r in self.reviews.items()))
        if clashes := [question for question, mark in self.marks.items() if mark.clashes]:
            return say("standing.clash", ", ".join(clashes))
        waiting = [
            say("standing.changed-answer", question) if mark.awaits_a_second_look else question
            for question, mark in self.marks.items()
            if mark.score is None
        ]
        return say("standing.unmarked", ", ".join(waiting)) if waiting else ""


def review_cases(found: list[Standing]) -> dict[tuple[str, Review], list[str]]:
    """The students who wait on each question and cause, the commonest first."""
    cases: dict[tuple[str, Review], list[str]] = {}
    for standing in found:
        for case in standing.reviews.items():
            cases.setdefault(case, []).append(standing.student)
    return dict(sorted(cases.items(), key=lambda case: -len(case[1])))
