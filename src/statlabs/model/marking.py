"""What markers send from the marking page, and what is kept of it beside nbgrader's marks."""

import hashlib
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Annotated

from msgspec import Meta

from .decisions import Mark
from .result import Passage

Moment = Annotated[datetime, Meta(tz=True)]
Name = Annotated[str, Meta(min_length=1, max_length=200)]


@dataclass(kw_only=True)
class Change:
    id: Name  # makes it harmless to send twice
    who: Name
    when: Moment
    question: str
    base: str  # the state that its author saw, or the id of their own change before it


@dataclass(kw_only=True)
class Given(Change):
    """One person's mark for one text of an answer."""

    paper: str  # nbgrader's id, which names nobody and outlasts a change of the student's id
    text: str  # the answer's fingerprint
    auto: float | None  # the automatic mark that they saw
    items: list[str]
    typed: Annotated[float, Meta(ge=0, le=1)] | None  # a share of the points, in place of items
    extra: Annotated[float, Meta(ge=-1000, le=1000)] | None
    comment: str


@dataclass(kw_only=True)
class ItemEdit(Change):
    item: Name
    text: str
    share: Annotated[float, Meta(ge=-1, le=1)]


@dataclass
class Changes:
    """Each list is in the order in which it was made."""

    edits: list[ItemEdit]
    marks: list[Given]


class Taken(StrEnum):
    """What became of a change."""

    SAVED = "taken.saved"
    REPEATED = "taken.repeated"
    EDITED = "taken.edited"
    CLASH = "taken.clash"
    ITEM_CLASH = "taken.item-clash"
    OUTDATED = "taken.outdated"
    SUPERSEDED = "taken.superseded"
    UNKNOWN = "taken.unknown"

    @property
    def needs_a_ta(self) -> bool:
        return self in (Taken.CLASH, Taken.ITEM_CLASH, Taken.OUTDATED, Taken.UNKNOWN)


@dataclass
class Marking:
    """How one answer came by its mark."""

    given: Given | None = None
    share: float | None = None  # what that put in the gradebook
    # Given without seeing the mark in force: those that differ from it, and those that do not.
    rivals: list[Given] = field(default_factory=list)
    seconds: list[Given] = field(default_factory=list)
    seen: list[str] = field(default_factory=list)  # the changes that have been taken in

    def accounts_for(self, mark: Mark, points: float) -> Given | None:
        """The one given, unless Formgrader or a command has since set another score."""
        if self.share is None or mark.manual is None:
            return self.given if self.share is mark.manual else None
        return self.given if abs(self.share * points - mark.manual) < 1e-3 else None

    def in_force(self, mark: Mark, points: float) -> Given | None:
        """The one given, if its comment and extra credit are untouched too."""
        given = self.accounts_for(mark, points)
        is_whole = given and (given.comment, given.extra or 0) == (mark.comment, mark.extra or 0)
        return given if is_whole else None

    def state(self, mark: Mark, points: float) -> str:
        """Changes with anything that a marker should see before replacing it."""
        given = self.in_force(mark, points)
        held = given.id if given else (mark.manual, mark.extra, mark.comment)
        facts = held, mark.needs_marking, [rival.id for rival in self.rivals]
        return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]


@dataclass
class Markings:
    """One student's, by question."""

    questions: dict[str, Marking] = field(default_factory=dict)


@dataclass
class EarlierText:
    fingerprint: str
    work: list[Passage]
    was_marked: bool  # when it was replaced


@dataclass
class EarlierTexts:
    """What a student's answers said before each resubmission, by question, the oldest first."""

    questions: dict[str, list[EarlierText]] = field(default_factory=dict)
