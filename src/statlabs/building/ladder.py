"""Parts a scored question's truth from its inputs, and measures the author's baselines on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from ..labcheck.inputs import decode
from ..labcheck.kinds import take_answer
from ..labcheck.libraries import LabProblem
from ..labcheck.losses import LOSSES
from ..labcheck.question import Inputs, Question, Rung, Scoring
from ..labcheck.scoring import fault_of_form, forecasts_in, losses_of, mean_loss

# Its name, its share of the points, and a function that returns predictions with no claim.
Baseline = tuple[str, float, Callable[..., Any]]
DRAW = (
    'The draw must return "calls", two or more tuples that start with DataFrames of training rows '
    'and new rows, and "truth", with a value for each new row of each call.'
)


@dataclass
class Ladder:
    loss: str
    baselines: Sequence[Baseline]
    leeway: float

    def __post_init__(self) -> None:
        if self.loss not in LOSSES:
            raise LabProblem(f"A scored question needs loss=, one of {', '.join(LOSSES)}.")
        credits = [credit for _, credit, _ in self.baselines]
        if credits[:1] + credits[-1:] != [0, 1] or any(a >= b for a, b in pairwise(credits)):
            raise LabProblem("ladder lists (name, credit, function), with credits rising 0 to 1.")
        if not self.leeway > 0:
            raise LabProblem("leeway is the share by which a claim may be off, as in 0.15.")

    def on(self, declared: Question, drawn: Inputs) -> Question:
        """The question on one draw."""
        scoring = Scoring(_truth(drawn), [], self.leeway)
        question = replace(declared, inputs={"calls": drawn["calls"]}, scoring=scoring, mistakes=[])
        for name, credit, baseline in self.baselines:
            answer = take_answer(question, self._with_a_claim(baseline))
            if fault := fault_of_form(question, answer):
                raise LabProblem(f"The baseline {name!r} fails: {getattr(answer, 'error', fault)}.")
            loss = mean_loss(losses_of(self.loss, forecasts_in(answer), scoring))
            scoring.ladder.append(Rung(name, credit, loss))
        return question

    def _with_a_claim(self, baseline: Callable[..., Any]) -> Callable[..., Any]:
        if LOSSES[self.loss].claims_a_number:
            return lambda *given: (baseline(*given), 0)
        return baseline


def _truth(drawn: Inputs) -> list[list[list[float]]]:
    try:
        rows = [len(call["items"][1]["index"]) for call in drawn["calls"]]
        truth = [np.atleast_2d(np.asarray(part, float)) for part in decode(drawn["truth"])]
    except (LookupError, TypeError, ValueError):
        raise LabProblem(DRAW) from None
    if len(drawn) != 2 or len(rows) < 2 or rows != [part.shape[1] for part in truth]:
        raise LabProblem(DRAW)
    return [part.tolist() for part in truth]
