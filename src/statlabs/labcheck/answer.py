"""An answer as plain data. Only this is ever compared, never a student's own object."""

import numbers
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from .finding import Finding

MOST_VALUES = 100_000
# Rounding error in a value near zero follows the size of its neighbours, not its own.
NOISE_FLOOR = 1e-2


@dataclass(frozen=True)
class Tolerance:
    """What may differ between two answers that agree."""

    rtol: float
    atol: float
    up_to: str
    by_label: bool
    ordered: bool

    def allowance(self, expected: np.ndarray) -> np.ndarray:
        size = np.abs(np.nan_to_num(expected, posinf=0, neginf=0))
        largest = size.max(axis=0, initial=0) if size.ndim else size
        return self.atol + 1e-12 + self.rtol * np.maximum(size, NOISE_FLOOR * largest)


class Answer:
    """The forms that hold a value are in kinds/."""

    form: ClassVar[str]
    comparable: ClassVar[bool] = False

    def difference(self, given: Self, tolerance: Tolerance) -> Finding | None:
        """The first way in which `given` differs from this answer, or None if they agree."""
        raise NotImplementedError

    def is_sound(self) -> bool:
        """Whether fields that came from an untrusted process fit together."""
        return True


@dataclass
class Blank(Answer):
    form = "blank"


@dataclass
class Other(Answer):
    """A value of a type that the question cannot use."""

    form = "other"
    type: str


@dataclass
class Raised(Answer):
    """A function that failed on a test call."""

    form = "raised"
    error: str
    call: int = 0
    line: int = 0  # of the function's cell


BLANK = Blank()


def label(item: Any) -> str:
    """One spelling for a name or a number, so that 3, 3.0 and np.int64(3) agree."""
    if isinstance(item, numbers.Real | np.bool_):
        return f"{float(item):.8g}"
    return str(item).strip()[:200]


def folded(names: list[str]) -> list[str]:
    return [name.casefold() for name in names]


def absent(names: list[str], others: list[str]) -> list[str]:
    known = set(folded(others))
    return [name for name in names if name.casefold() not in known]
