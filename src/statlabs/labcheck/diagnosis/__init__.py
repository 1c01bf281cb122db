"""Finds the cause of a wrong answer that no author foresaw. `diagnose` lists the means."""

from typing import Any

from ..answer import Answer
from ..cause import Cause
from ..journal import Journal
from ..question import Question
from .attempt import attempt_at
from .patterns import patterns
from .reading import early_return, outside_values, unused_values
from .search import search

# These only narrow the fault down, so they give way to a cause that says more.
ROUGH = ("wrong-already", "only-these", "only-first", "only-last", "heights")


def diagnose(
    question: Question,
    twin: Question | None,
    answer: Answer,
    names: dict[str, Any],
    journal: Journal,
) -> list[Cause]:
    """`twin` is the question on another draw, and `names` the notebook's variables."""
    attempt = attempt_at(question, journal)
    outside, unused = outside_values(attempt, names), unused_values(attempt)
    if outside and unused:
        return [outside, *unused]
    if stopped := early_return(attempt):
        return [stopped]
    slip, place = search(attempt, twin, answer, names)
    if slip:
        return [slip]
    if outside:
        return [outside]
    related = patterns(question, answer)
    if place and place.code in ROUGH and any(c.code not in ROUGH for c in [*related, *unused]):
        place = None
    if place:
        related = [cause for cause in related if cause.code not in (*ROUGH, place.code)]
    return [*unused, *filter(None, [place]), *related]
