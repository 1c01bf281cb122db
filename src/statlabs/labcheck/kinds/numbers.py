"""Numbers, arrays, Series and tables. Labels are compared first, then shape, then values."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..answer import MOST_VALUES, Answer, Other, Tolerance, absent, folded, label
from ..finding import Difference, Finding, Gap

Labels = list[str] | None


@dataclass
class Numbers(Answer):
    form = "numbers"
    comparable = True
    shape: list[int]  # without axes of length one
    labels: list[Labels]
    values: list[float]

    @property
    def array(self) -> np.ndarray:
        return np.reshape(self.values, self.shape)

    def is_sound(self) -> bool:
        return (
            len(self.shape) == len(self.labels) <= 8
            and all(0 <= size <= MOST_VALUES for size in self.shape)
            and len(self.values) == math.prod(self.shape)
            and all(
                axis is None or len(axis) == size
                for axis, size in zip(self.labels, self.shape, strict=True)
            )
        )

    def difference(self, given: "Numbers", tolerance: Tolerance) -> Finding | None:
        wanted, values = self.array, given.array
        ours: list[Labels] = self.labels if tolerance.by_label else [None] * wanted.ndim
        theirs = given.labels
        if wanted.ndim == values.ndim == 2:
            upright = sum(map(_same_labels, ours, theirs))
            if sum(map(_same_labels, ours, theirs[::-1])) > upright:
                values, theirs = values.T, theirs[::-1]
        renamed = None
        for axis, (names, found) in enumerate(zip(ours, theirs, strict=False)):
            if wanted.ndim != values.ndim or not names or not found or names == found:
                continue
            if _same_labels(names, found):
                place = {name: position for position, name in enumerate(folded(found))}
                values = values.take([place[name] for name in folded(names)], axis)
                continue
            mislabelled = Finding(
                Difference.LABELS, missing=absent(names, found), extra=absent(found, names)
            )
            if not _only_renamed(names, found):
                return mislabelled
            if found[0] != "0":
                renamed = mislabelled
        if values.shape != wanted.shape:
            shapes = list(wanted.shape), list(values.shape)
            return Finding(Difference.SHAPE, expected_shape=shapes[0], given_shape=shapes[1])
        with np.errstate(all="ignore"):
            finding = _compare_values(wanted, values, ours, tolerance)
        return finding and (renamed or finding)


def read_numbers(value: Any) -> Answer:
    import pandas as pd

    if isinstance(value, Mapping):
        nested = all(np.size(item) > 1 or isinstance(item, Mapping) for item in value.values())
        value = (
            pd.DataFrame(value)
            if nested
            else pd.Series({name: np.asarray(item).item() for name, item in value.items()})
        )
    if hasattr(value, "toarray"):
        value = value.toarray()
    if isinstance(value, list | tuple) and all(np.size(item) == 1 for item in value):
        value = [np.asarray(item).item() for item in value]
    array = np.asarray(value)
    if array.dtype == object:  # libraries return many numbers wrapped in arrays of one
        array = np.reshape([np.asarray(item, float).item() for item in array.flat], array.shape)
    array = np.real_if_close(array)
    if array.dtype.kind not in "biuf":
        raise TypeError
    if array.size > MOST_VALUES:
        return Other(f"array of {array.size} values")
    axes: Iterable[Any] = [None] * array.ndim
    if isinstance(value, pd.Series | pd.DataFrame):
        axes = value.axes
    kept = [(size, axis) for size, axis in zip(array.shape, axes, strict=True) if size != 1]
    return Numbers(
        [size for size, _ in kept],
        [None if axis is None else [label(name) for name in axis] for _, axis in kept],
        array.astype(float).ravel().tolist(),
    )


def _same_labels(expected: Labels, given: Labels) -> bool:
    return bool(expected and given and sorted(folded(expected)) == sorted(folded(given)))


def _only_renamed(expected: list[str], given: list[str]) -> bool:
    """Default labels, or other spellings with every shared label in its own place."""
    if given == [str(position) for position in range(len(given))]:
        return True
    known = set(folded(expected))
    return len(expected) == len(given) and all(
        theirs == ours or theirs not in known
        for ours, theirs in zip(folded(expected), folded(given), strict=True)
    )


def _same_span(wanted: np.ndarray, values: np.ndarray, rtol: float) -> bool:
    bases = []
    for matrix in (wanted, values):
        columns = matrix.reshape(len(matrix), -1)
        lengths = np.linalg.norm(columns, axis=0)
        scaled = columns / np.where(lengths > 0, lengths, 1)
        if not np.isfinite(scaled).all():
            return False
        directions, strengths, _ = np.linalg.svd(scaled, full_matrices=False)
        bases.append(directions[:, strengths > 1e-11])
    ours, theirs = bases
    outside = float(np.linalg.norm(ours - theirs @ (theirs.T @ ours)))
    return ours.shape == theirs.shape and outside <= rtol


def _compare_values(
    wanted: np.ndarray, values: np.ndarray, labels: list[Labels], tolerance: Tolerance
) -> Finding | None:
    if tolerance.up_to == "span":
        return None if _same_span(wanted, values, tolerance.rtol) else Finding(Difference.SPAN)
    if tolerance.up_to == "sign":
        values = values * np.where(np.atleast_1d(values * wanted).sum(axis=0) < 0, -1, 1)
    allowance = tolerance.allowance(wanted)
    agree = (np.abs(values - wanted) <= allowance) | (values == wanted)
    agree |= np.isnan(wanted) & np.isnan(values)
    if agree.all():
        return None
    if not np.isfinite(values[~agree]).all():
        return Finding(Difference.NOT_FINITE)
    gaps, wrong = np.where(agree, 0, np.abs(values - wanted) / allowance), int((~agree).sum())
    worst = []
    for flat in np.argsort(-gaps, axis=None, kind="stable")[: min(3, wrong)]:
        at = np.unravel_index(flat, wanted.shape)
        where: list[str | int] = [
            names[i] if names else int(i) for names, i in zip(labels, at, strict=True)
        ]
        worst.append(Gap(where, float(values[at]), float(wanted[at])))
    return Finding(Difference.VALUES, wrong=wrong, of=wanted.size, worst=worst)
