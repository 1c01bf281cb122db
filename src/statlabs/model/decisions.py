"""What a person decided about one student."""

from dataclasses import dataclass, field
from datetime import datetime


@dataclass
class Decision:
    digest: str  # of the hand-in that it is about
    use: bool = False  # grade the notebook in settled/
    ignore: bool = False
    score: float | None = None
    out_of: float = 0.0
    handed_in: datetime | None = None

    @property
    def settles_a_hold(self) -> bool:
        return self.ignore or self.score is not None


@dataclass
class Extension:
    until: datetime


@dataclass
class Mark:
    """One question's row in nbgrader's gradebook."""

    auto: float | None
    manual: float | None
    extra: float | None
    needs_marking: bool
    comment: str = ""

    @property
    def score(self) -> float | None:
        """None until somebody has settled it."""
        base = self.auto if self.manual is None else self.manual
        return None if base is None or self.needs_marking else base + (self.extra or 0)


@dataclass
class ShelvedMark:
    share: float | None = None
    extra: float | None = None
    needs_marking: bool = True


@dataclass
class Shelf:
    """Manual marks and comments on dropped questions, by cell, in case they return."""

    marks: dict[str, ShelvedMark] = field(default_factory=dict)
    comments: dict[str, str | None] = field(default_factory=dict)
