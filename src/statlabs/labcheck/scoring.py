"""Scores predictions against a ladder of baselines, and a claim against what really happened."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from itertools import pairwise

import numpy as np

from .answer import Answer
from .kinds import Calls
from .kinds.forecasts import Forecast
from .losses import LOSSES, Log, Loss
from .question import Question, Rung, Scoring

# A rung's credit holds for this share of the way to each neighbour, so that luck rarely moves it.
PLATEAU = 0.4
# A claim costs nothing within its leeway, and all that it can by this many leeways.
FAR_OFF = 1.5
KEPT_IF_FAR_OFF = 0.5


class Sign(StrEnum):
    """What can be seen to be wrong. An author's mistake explains one of these."""

    # The form
    NO_FUNCTION = "no-function"
    NO_PAIR = "no-pair"
    ROWS = auto()
    NOT_FINITE = "not-finite"
    NOT_ALLOWED = "not-allowed"
    NO_CLAIM = "no-claim"
    # The predictions
    CONSTANT = auto()
    REVERSED = auto()
    UNRELATED = auto()
    CERTAIN = auto()
    TOO_HIGH = "too-high"
    TOO_LOW = "too-low"
    OVERFITTED = auto()
    # The claim
    TYPED = auto()
    OPTIMISTIC = auto()
    PESSIMISTIC = auto()
    UNEVEN = auto()


@dataclass
class Score:
    sign: Sign | None = None  # the first thing to mend
    claim: Sign | None = None  # what is wrong with it, if anything
    rung: int = 0  # the highest whose credit was earned
    # These are made from the data, so a stored result has none of them.
    loss: float = 0.0
    claims: list[tuple[float, float]] = field(default_factory=list)  # claimed and actual, by call


def forecasts_in(answer: Answer) -> list[Forecast]:
    parts = answer.results if isinstance(answer, Calls) else []
    return [part for part in parts if isinstance(part, Forecast)]


def fault_of_form(question: Question, answer: Answer) -> Sign | None:
    """Needs no truth, so an exam's check can tell it too."""
    if not isinstance(answer, Calls):
        return Sign.NO_FUNCTION
    forecasts, calls = forecasts_in(answer), question.inputs["calls"]
    if len(forecasts) != len(calls):
        return Sign.NO_PAIR
    for forecast, call in zip(forecasts, calls, strict=True):
        loss, rows = LOSSES[question.loss](forecast, []), len(call["items"][1]["index"])
        if loss.first.size != rows or not (loss.claims_a_number or loss.second.size == rows):
            return Sign.ROWS
        if not np.isfinite([*loss.first, *loss.second]).all():
            return Sign.NOT_FINITE
        if not loss.is_allowed():
            return Sign.NOT_ALLOWED
        if loss.claims_a_number and (loss.second.size != 1 or loss.second[0] < 0):
            return Sign.NO_CLAIM
    return None


def steps(ladder: list[Rung]) -> list[tuple[float, float]]:
    """The corners of the graph of credit against loss, from full credit to none."""
    corners = []
    for better, worse in pairwise(reversed(ladder)):
        margin = PLATEAU * (worse.loss - better.loss)
        corners += [(better.loss + margin, better.credit), (worse.loss - margin, worse.credit)]
    return corners


def judge_claims(claims: list[tuple[float, float]], leeway: float) -> tuple[float, Sign | None]:
    """The share of the credit that is kept. A single call is noisy, so it gets two leeways."""
    claimed, actual = np.clip(claims, 1e-100, 1e100).T
    misses = np.log(claimed / actual) / np.log1p(leeway)
    miss = max(abs(misses.mean()), abs(misses).max() / 2)
    if np.ptp(claimed) <= 1e-9 * claimed.max():
        return KEPT_IF_FAR_OFF, Sign.TYPED
    if miss <= 1:
        return 1.0, None
    kept = float(np.interp(miss, (1, FAR_OFF), (1, KEPT_IF_FAR_OFF)))
    if abs(misses.mean()) <= 1 and misses.min() < 0 < misses.max():
        return kept, Sign.UNEVEN
    return kept, Sign.OPTIMISTIC if misses.mean() < 0 else Sign.PESSIMISTIC


def _gross_fault(losses: list[Loss]) -> Sign | None:
    pairs = [(loss.predicted(), loss.best()) for loss in losses]
    if all(np.ptp(said) == 0 for said, _ in pairs):
        return Sign.CONSTANT
    agreement = np.nan_to_num([np.corrcoef(said, best)[0, 1] for said, best in pairs]).mean()
    if agreement < -0.2:
        return Sign.REVERSED
    if all(isinstance(loss, Log) and np.isin(loss.first, (0, 1)).all() for loss in losses):
        return Sign.CERTAIN
    lean = np.nan_to_num([loss.lean() for loss in losses]).mean()
    if abs(lean) > 0.8:
        return Sign.TOO_HIGH if lean > 0 else Sign.TOO_LOW
    return Sign.UNRELATED if agreement < 0.1 else None


def _is_overfitted(loss: Loss) -> bool:
    """Whether the truth moves much less than the predictions do."""
    (variance, covariance), _ = np.cov(loss.predicted(), loss.best())
    return loss.has_a_scale and covariance < 0.95 * variance


def losses_of(name: str, forecasts: list[Forecast], scoring: Scoring) -> list[Loss]:
    return [LOSSES[name](*pair) for pair in zip(forecasts, scoring.truth, strict=True)]


def mean_loss(losses: list[Loss]) -> float:
    return float(np.mean([loss.mean() for loss in losses]))


def score(name: str, scoring: Scoring, answer: Answer) -> tuple[float, Score]:
    """The credit of an answer that has the right form, and how it came about."""
    losses = losses_of(name, forecasts_in(answer), scoring)
    with np.errstate(all="ignore"):  # finite values can still overflow
        loss = float(np.nan_to_num(mean_loss(losses), nan=np.inf))
        claims = [part.claimed_and_actual() for part in losses]
        kept, claim = judge_claims(np.nan_to_num(claims).tolist(), scoring.leeway)
        corners, credits = np.transpose(steps(scoring.ladder))
        skill = round(float(np.interp(loss, corners, credits)), 2)
        sign = claim
        if skill < 1:
            overfitted = Sign.OVERFITTED if all(map(_is_overfitted, losses)) else None
            sign = _gross_fault(losses) or claim or overfitted
    rung = sum(rung.credit <= skill for rung in scoring.ladder) - 1
    return round(skill * kept, 2), Score(sign, claim, rung, loss, claims)
