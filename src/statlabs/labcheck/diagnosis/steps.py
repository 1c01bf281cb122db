"""Tells which of a student's variables hold a value that a working solution has too."""

import math
import sys
import types
from collections.abc import Callable
from typing import Any

import numpy as np

Fingerprint = tuple[int, float, float]
LARGEST = 200_000


def fingerprint(value: Any) -> Fingerprint | None:
    """Enough to recognise an array or a fit, and too little to rebuild it."""
    for part in ("coef_", "params", "components_", "best_score_"):
        value = getattr(value, part, value) if not isinstance(value, type) else value
    try:
        numbers = np.asarray(value, dtype=float).ravel()
    except Exception:  # any object may arrive here
        return None
    if not (0 < numbers.size <= LARGEST and np.isfinite(numbers).all() and numbers.any()):
        return None
    weights = 2 + np.sin(np.arange(numbers.size))
    return numbers.size, float(f"{numbers @ weights:.7g}"), float(f"{np.abs(numbers).sum():.7g}")


def is_among(found: Fingerprint | None, steps: list[Fingerprint]) -> bool:
    return found is not None and any(
        found[0] == size
        and math.isclose(found[2], length, rel_tol=1e-5)
        and abs(found[1] - weighted) <= 1e-5 * length
        for size, weighted, length in steps
    )


def locals_of(function: Callable[..., object], arguments: tuple[object, ...]) -> dict[str, Any]:
    """A function's variables as it returns."""
    found: dict[str, Any] = {}

    def watch(frame: types.FrameType, event: str, value: object) -> None:
        if event == "return" and frame.f_code is getattr(function, "__code__", None):
            found.update(frame.f_locals)

    before = sys.getprofile()
    sys.setprofile(watch)
    try:
        function(*arguments)
    finally:
        sys.setprofile(before)
    return found
