"""What a scored function returns: predictions and a claim, or the two ends of its intervals."""

from dataclasses import dataclass
from typing import Any

from ..answer import Answer, Other
from .numbers import Numbers, read_numbers


@dataclass
class Forecast(Answer):
    form = "forecast"
    comparable = True
    first: list[float]
    second: list[float]


def read_forecast(value: Any) -> Answer:
    if not isinstance(value, tuple | list) or len(value) != 2:
        return Other(type(value).__name__)
    return Forecast(*map(_in_row_order, value))


def _in_row_order(value: Any) -> list[float]:
    """A Series that was sorted or put together from groups still has its rows' labels."""
    if not isinstance(numbers := read_numbers(value), Numbers):
        raise TypeError
    labels = numbers.labels[0] if len(numbers.labels) == 1 else None
    by_label = dict(zip(labels or [], numbers.values, strict=False))
    rows = list(map(str, range(len(numbers.values))))
    return [by_label[row] for row in rows] if by_label.keys() == set(rows) else numbers.values
