"""How one answer differs from another, as data."""

from dataclasses import dataclass, field
from enum import StrEnum, auto


class Difference(StrEnum):
    RAISED = auto()
    OPTION = auto()
    KIND = auto()
    DIMENSIONS = auto()
    SHAPE = auto()
    LABELS = auto()
    MEMBERS = auto()
    ORDER = auto()
    NOT_FINITE = auto()
    SPAN = auto()
    VALUES = auto()
    POINTS = auto()
    AXES = auto()


@dataclass
class Gap:
    where: list[str | int]
    given: float
    expected: float


@dataclass
class Finding:
    """Each kind of difference fills in the facts that it has."""

    difference: Difference
    call: int = 0  # which of a function's test calls, counting from 1
    type: str = ""
    error: str = ""
    expected_shape: list[int] = field(default_factory=list)
    given_shape: list[int] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    extra: list[str] = field(default_factory=list)
    position: int = 0
    wrong: int = 0
    of: int = 0
    worst: list[Gap] = field(default_factory=list)
    linear_axes: list[str] = field(default_factory=list)
    labelled: bool = True
