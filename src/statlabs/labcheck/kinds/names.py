"""Sets, orderings and the letters of concept questions."""

import numbers
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..answer import MOST_VALUES, Answer, Tolerance, absent, folded, label
from ..finding import Difference, Finding


@dataclass
class Names(Answer):
    form = "names"
    comparable = True
    names: list[str]

    def difference(self, given: "Names", tolerance: Tolerance) -> Finding | None:
        ours, theirs = self.names, given.names
        if not tolerance.ordered:
            extra, missing = absent(theirs, ours), absent(ours, theirs)
            if extra or missing:
                return Finding(Difference.MEMBERS, missing=missing, extra=extra)
            return None
        if len(theirs) != len(ours):
            return Finding(Difference.SHAPE, expected_shape=[len(ours)], given_shape=[len(theirs)])
        for position, pair in enumerate(zip(folded(ours), folded(theirs), strict=True), start=1):
            if pair[0] != pair[1]:
                return Finding(Difference.ORDER, position=position)
        return None


def read_set(value: Any) -> Names:
    if isinstance(value, str | numbers.Real):
        return Names([label(value)])
    items = np.ravel(value).tolist() if hasattr(value, "shape") else list(value)
    if not all(isinstance(item, str | numbers.Real) for item in items):
        raise TypeError
    return Names([label(item) for item in items[:MOST_VALUES]])


def read_ordering(value: Any) -> Names:
    if isinstance(value, set | frozenset):
        raise TypeError
    return read_set(value)


def read_letter(value: Any) -> Names:
    return Names([name.strip("().: ").lower() for name in read_set(value).names])
