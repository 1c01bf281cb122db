"""The values that working solutions pass through, and whether a student's value is among them."""

import base64
import numbers
import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

LARGEST = 200_000
FIRST_PASSES = 12  # of a loop, these are known one by one, as well as all together
FITTED = ("coef_", "params", "components_", "best_score_")
CONTAINERS = (np.ndarray, pd.Series, pd.DataFrame, pd.Index, list, tuple, range)

# What an expression gave each time that it ran, as flat arrays.
Values = list[np.ndarray]


def is_data(value: Any) -> bool:
    return isinstance(value, (numbers.Real, np.bool_, *CONTAINERS))


def flat(value: Any) -> np.ndarray | None:
    """The numbers in an array, a fit or a list of names."""
    try:
        if isinstance(value, dict):
            value = list(value.values())
        elif not is_data(value):
            value = next(getattr(value, part) for part in FITTED if hasattr(value, part))
        if isinstance(value, list) and value and all(isinstance(item, str) for item in value):
            value = [zlib.crc32(item.encode()) % 10_000 for item in value]
        small = (len(value) if isinstance(value, range) else getattr(value, "size", 1)) <= LARGEST
        found = np.array(value, dtype=float).ravel() if small else None
    except Exception:  # any object may arrive here
        return None
    return found if found is not None and found.size else None


def fingerprint(values: np.ndarray) -> tuple[int, float, float]:
    """Enough to recognise an array."""
    finite = np.nan_to_num(values, posinf=0, neginf=0)
    return values.size, finite @ (2 + np.sin(np.arange(values.size))), np.abs(finite).sum()


def fingerprints(values: Values) -> set[tuple[int, float, float]]:
    return set(map(fingerprint, [np.concatenate(values), *values[:FIRST_PASSES]]))


def packed(values: Iterable[Any]) -> str:
    with np.errstate(over="ignore"):
        return base64.b64encode(np.array(values, dtype="<f4").tobytes()).decode()


def unpacked(text: str) -> np.ndarray:
    return np.frombuffer(base64.b64decode(text), "<f4").astype(float)


class Steps:
    def __init__(self, known: Iterable[Any], in_full: Iterable[np.ndarray] = ()) -> None:
        self.entries = np.concatenate([np.empty(0), *in_full])
        self.size, self.weighted, self.length = np.reshape(list(known), (-1, 3)).T

    def has(self, values: np.ndarray) -> bool:
        size, weighted, length = fingerprint(values)
        apart = np.maximum(abs(self.weighted - weighted), abs(self.length - length))
        return bool(((self.size == size) & (apart <= 1e-5 * length)).any())

    def _is_an_entry(self, values: np.ndarray) -> bool:
        is_one = values.size == 1 and is_telling(values)
        return is_one and bool((abs(self.entries - values) <= 1e-6 * abs(values)).any())

    def has_together(self, values: Values) -> bool:
        return self.has(np.concatenate(values))

    def has_each(self, values: Values) -> bool:
        """Single whole numbers are too common to be recognised one by one, unless all are one."""
        first = values[:FIRST_PASSES]
        if len(first) > 2 and all(map(self._is_an_entry, first)) and np.ptp(first):
            return True  # a loop, where the solution has an array
        counts = all(found.size == 1 and not is_telling(found) for found in first)
        return not (counts and np.ptp(first)) and all(map(self.has, first))


def is_telling(values: np.ndarray) -> bool:
    """Whole numbers can agree by chance, or although what they came from is wrong."""
    return bool((values != values.round()).any())
