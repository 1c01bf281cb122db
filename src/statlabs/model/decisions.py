"""What a person decided about one student."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from .handin import HandIn
from .remarks import Remark


class Action(StrEnum):
    USE = "decided.use"
    SCORE = "decided.score"
    IGNORE = "decided.ignore"
    HANDED_IN = "decided.handed-in"
    EXCUSE = "decided.excuse"
    UNDO = "decided.undo"
    EXTEND = "decided.extend"
    LMS_EXTENDS = "decided.lms-extends"
    ACCEPT = "decided.accept"
    REJECT = "decided.reject"
    PLACE = "decided.place"
    LAPSE = "decided.lapse"
    MARK = "decided.mark"
    CLASH = "decided.clash"
    SUPERSEDED = "decided.superseded"
    REWEIGH = "decided.reweigh"


@dataclass(frozen=True, kw_only=True)
class Event(Remark):
    """One line of a student's history."""

    code: Action
    when: datetime
    who: str
    reason: str = ""


@dataclass
class History:
    """Everything that was decided about one student on one lab. It only grows."""

    events: list[Event] = field(default_factory=list)

    def last(self, *actions: Action) -> Event | None:
        return next((event for event in reversed(self.events) if event.code in actions), None)


@dataclass
class Decision:
    digest: str  # of the files that it is about; empty if nothing was handed in
    use: bool = False  # grade the notebook in settled/
    ignore: bool = False
    score: float | None = None
    out_of: float = 0.0
    handed_in: datetime | None = None

    def is_about(self, hand_in: HandIn) -> bool:
        """Format 1 named a hand-in by the digest that includes its time."""
        return self.digest in (hand_in.content, hand_in.digest)

    @property
    def settles_a_hold(self) -> bool:
        return self.ignore or self.score is not None

    @property
    def options(self) -> dict[Action, str]:
        """What it consists of, with the option of `statlabs settle` for each part."""
        parts = {
            Action.USE: self.use and "--use",
            Action.IGNORE: self.ignore and "--ignore",
            Action.SCORE: self.score is not None and f"--score {self.score:g}",
            Action.HANDED_IN: self.handed_in and "--handed-in",
        }
        return {action: option for action, option in parts.items() if option}


@dataclass
class Extension:
    until: datetime


@dataclass
class Excuse:
    """The lab does not count for this student, whatever they hand in."""

    excused: bool


@dataclass
class Mark:
    """One question's row in nbgrader's gradebook."""

    auto: float | None
    manual: float | None
    extra: float | None
    needs_marking: bool
    comment: str = ""
    # From the marking page: each rubric item's text and points, and whether two markers differ.
    earned: list[tuple[str, float]] = field(default_factory=list)
    clashes: bool = False

    @property
    def so_far(self) -> float:
        return ((self.auto if self.manual is None else self.manual) or 0) + (self.extra or 0)

    @property
    def score(self) -> float | None:
        """None until somebody has settled it."""
        is_open = self.needs_marking or self.clashes or (self.auto, self.manual) == (None, None)
        return None if is_open else self.so_far

    @property
    def is_by_hand(self) -> bool:
        """Whether a person has put anything here."""
        return self.manual is not None or bool(self.extra or self.comment.strip())

    @property
    def overrides_the_check(self) -> bool:
        return None not in (self.auto, self.manual) and self.manual != self.auto

    @property
    def awaits_a_second_look(self) -> bool:
        return self.needs_marking and self.is_by_hand and (self.manual, self.auto) != (None, None)


@dataclass
class ShelvedMark:
    share: float | None = None
    extra: float | None = None
    needs_marking: bool = True
    auto_share: float | None = None


@dataclass
class EarlierTotal:
    """A student's total before a correction, kept until they are graded again."""

    total: float


@dataclass
class Shelf:
    """Marks and comments on questions that were dropped or are worth 0, in case they return."""

    marks: dict[str, ShelvedMark] = field(default_factory=dict)
    comments: dict[str, str | None] = field(default_factory=dict)
