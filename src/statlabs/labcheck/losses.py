"""The losses of scored questions. Each is an expectation under the truth, so new rows add no noise.

`truth` has a column for each new row, and the rows that each class names.
"""

from enum import StrEnum, auto

import numpy as np

from .kinds.forecasts import Forecast

COVERAGE = 0.9
SUREST = 1e-6  # a probability of 0 or 1 would make one row's loss infinite


class LossName(StrEnum):
    SQUARED = auto()
    SQUARED_LOG = "squared-log"
    LOG = auto()
    COST = auto()
    INTERVAL = auto()


class Loss:
    """Squared error. The truth is the response's mean and its variance."""

    claims_a_number = True
    has_a_scale = True  # so predictions can be spread too much or too little

    def __init__(self, forecast: Forecast, truth: list[list[float]]) -> None:
        self.first, self.second = np.array(forecast.first), np.array(forecast.second)
        self.truth = np.array(truth)

    def is_allowed(self) -> bool:
        return True

    def predicted(self) -> np.ndarray:
        """On the scale of `best`."""
        return self.first

    def best(self) -> np.ndarray:
        return self.truth[0]

    def by_row(self) -> np.ndarray:
        return (self.predicted() - self.best()) ** 2 + self.truth[1]

    def lean(self) -> float:
        """From -1, if every error is on the low side, to 1."""
        errors = self.predicted() - self.best()
        return float(errors.mean() / abs(errors).mean())

    def mean(self) -> float:
        return float(self.by_row().mean())

    def claimed_and_actual(self) -> tuple[float, float]:
        return float(self.second[0]), self.mean()


class SquaredLog(Loss):
    """Squared error between logarithms. The truth is the mean and variance of the logarithm."""

    def is_allowed(self) -> bool:
        return bool((self.first > 0).all())

    def predicted(self) -> np.ndarray:
        return np.log(self.first)


class Log(Loss):
    """Log loss. The truth is the probability of a 1."""

    def is_allowed(self) -> bool:
        return bool(((self.first >= 0) & (self.first <= 1)).all())

    def by_row(self) -> np.ndarray:
        said, true = self.first.clip(SUREST, 1 - SUREST), self.best()
        return -true * np.log(said) - (1 - true) * np.log1p(-said)


class Cost(Loss):
    """The cost of a decision. The truth is the expected cost of deciding 0, and of deciding 1."""

    has_a_scale = False

    def is_allowed(self) -> bool:
        return bool(np.isin(self.first, (0, 1)).all())

    def best(self) -> np.ndarray:
        return self.truth.argmin(axis=0)

    def by_row(self) -> np.ndarray:
        return np.where(self.first, self.truth[1], self.truth[0])


class Interval(Loss):
    """The interval score. The truth is one or more draws of the value to be covered."""

    claims_a_number = has_a_scale = False

    def is_allowed(self) -> bool:
        return bool((self.first <= self.second).all())

    def predicted(self) -> np.ndarray:
        return (self.first + self.second) / 2

    def best(self) -> np.ndarray:
        return self.truth.mean(axis=0)

    def lean(self) -> float:
        return float(np.mean(self.best() < self.first) - np.mean(self.best() > self.second))

    def by_row(self) -> np.ndarray:
        outside = (self.first - self.truth).clip(0) + (self.truth - self.second).clip(0)
        return self.second - self.first + 2 / (1 - COVERAGE) * outside

    def claimed_and_actual(self) -> tuple[float, float]:
        """The mean width, and what it is once the intervals are stretched to cover as they say."""
        widths = (self.second - self.first).clip(1e-12)
        stretch = np.quantile(2 * abs(self.truth - self.predicted()) / widths, COVERAGE)
        return float(widths.mean()), float(widths.mean() * stretch)


LOSSES: dict[str, type[Loss]] = {
    LossName.SQUARED: Loss,
    LossName.SQUARED_LOG: SquaredLog,
    LossName.LOG: Log,
    LossName.COST: Cost,
    LossName.INTERVAL: Interval,
}
