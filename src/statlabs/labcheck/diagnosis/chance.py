"""Among a few names or whole numbers, other code can give a known mistake's answer by chance."""

from collections.abc import Iterator
from typing import Any

from ..cause import Cause
from ..journal import Journal
from ..question import Question
from ..verdict import judge
from .apart import apart
from .attempt import attempt_at
from .replay import Replay

SECONDS = 0.3


def is_by_chance(
    mistake: str, question: Question, twin: Question, names: dict[str, Any], journal: Journal
) -> bool:
    """Whether the student's code is seen to make the mistake on this draw, but not on the twin."""

    def trial() -> Iterator[Cause]:
        replay = Replay(attempt_at(question, journal), names)
        here, there = replay.answer(question), replay.answer(twin)
        if here and there and judge(question, here).mistake == mistake:
            yield Cause(judge(twin, there).mistake)

    return any(found.code != mistake for found in apart(SECONDS, trial))
