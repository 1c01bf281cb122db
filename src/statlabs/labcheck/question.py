"""A question on one draw of its data."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any

from .answer import Answer, Tolerance
from .messages import translated


class Kind(StrEnum):
    NUMBER = auto()
    ARRAY = auto()
    SERIES = auto()
    TABLE = auto()
    SET = auto()
    ORDERING = auto()
    FIGURE = auto()
    FUNCTION = auto()
    SCORED = auto()  # a function whose predictions are scored, and not compared
    CHOICE = auto()
    TEST = auto()  # a test cell of an ordinary nbgrader assignment, which scores itself


# Given values by name, as inputs.py encodes them.
Inputs = dict[str, Any]


@dataclass
class Mistake:
    """An answer that the author foresaw. With a credit of 1, it is another right answer."""

    name: str
    message: str
    credit: float
    answer: Answer
    sign: str = ""  # a scored question's mistake is known by this, and has no answer


@dataclass
class Rung:
    """A baseline, with the share of the points that it earns and its loss on this draw."""

    name: str
    credit: float
    loss: float


@dataclass
class Scoring:
    """What a scored question holds back. On a secret draw, students' code must never reach it."""

    truth: list[list[list[float]]]  # by call, as losses.py reads it
    ladder: list[Rung]  # from the worst
    leeway: float  # the share by which claims may be off, on average


@dataclass
class Guide:
    """What the build saw of the solution and its alternatives, to help in finding a slip."""

    parameters: list[str] = field(default_factory=list)  # of a function
    needs: list[str] = field(default_factory=list)  # given values that every one of them uses
    setup: list[str] = field(default_factory=list)  # names that the lab's setup provides
    steps: str = ""  # the values that they pass through, in brief
    values: list[str] = field(default_factory=list)  # the smaller of those, in full
    words: list[str] = field(default_factory=list)  # functions and attributes
    numbers: list[int | float] = field(default_factory=list)
    strings: list[str] = field(default_factory=list)
    settings: dict[str, list[str]] = field(default_factory=dict)  # keywords, by function


@dataclass
class Question:
    id: str
    variable: str
    kind: Kind
    title: str = ""
    points: float = 0.0
    hints: list[str] = field(default_factory=list)
    returns: str = ""  # the kind of a function's result
    rtol: float = 1e-4
    atol: float = 0.0
    up_to: str = ""  # "sign" or "span"
    options: dict[str, str] = field(default_factory=dict)  # letter -> explanation
    inputs: Inputs = field(default_factory=dict)
    reference: Answer | None = None  # None where the key is secret
    mistakes: list[Mistake] = field(default_factory=list)
    public_answers: list[Answer] = field(default_factory=list)  # what typing in would give
    without: list[str] = field(default_factory=list)  # libraries that a function must not call
    guide: Guide = field(default_factory=Guide)  # on the practice draw only
    loss: str = ""  # of a scored question
    scoring: Scoring | None = None  # None where the key is secret

    @property
    def value_kind(self) -> Kind:
        return Kind(self.returns or self.kind)

    @property
    def is_choice(self) -> bool:
        return self.kind is Kind.CHOICE

    @property
    def is_scored(self) -> bool:
        return self.kind is Kind.SCORED

    @property
    def tolerance(self) -> Tolerance:
        by_label = self.value_kind in (Kind.SERIES, Kind.TABLE)
        ordered = self.value_kind is Kind.ORDERING
        return Tolerance(self.rtol, self.atol, self.up_to, by_label, ordered)

    def lesson_of(self, mistake: str) -> str:
        return next((translated(m.message) for m in self.mistakes if m.name == mistake), "")

    def without_answers(self) -> "Question":
        return Question(
            self.id,
            self.variable,
            self.kind,
            self.title,
            self.points,
            returns=self.returns,
            options=dict.fromkeys(self.options, ""),
            inputs=self.inputs,
            without=self.without,
            loss=self.loss,
        )
