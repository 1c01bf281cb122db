"""Why marks were lost: the author's mistakes, the options chosen, and the checker's diagnoses."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cache

from ..building.options import option_texts
from ..labcheck.messages import say
from ..labcheck.question import Question
from ..labcheck.verdict import Outcome
from ..model.cells import Role
from ..model.key import Key
from ..model.result import QuestionResult
from ..model.standing import Standing


class Found(Enum):
    MISTAKE = auto()  # that the author foresaw
    OPTION = auto()
    SLIP = auto()  # by the checker's general means, so the same in any question
    FAULT = auto()  # something was wrong, but nothing names the idea behind it


# These causes say where an answer goes wrong, and not how.
PLACES = {"parts-here", "wrong-value", "wrong-already", "either-line", "heights", "positions-on-x"}
PLACES |= {"only-these", "only-first", "only-last", "either-part", "small-change"}


@dataclass(frozen=True)
class Misconception:
    """Equal wherever it is the same one: in another version, or in another question."""

    found: Found
    name: str  # an option's is its text, as its letter differs between versions
    lesson: str = field(compare=False)  # as Markdown
    origin: str = ""  # an option's question, as two can offer "Both change."

    @property
    def label(self) -> str:
        """As Markdown."""
        return say(f"report.{self.found.name.lower()}", self.name)


_option_texts = cache(option_texts)


def _option(key: Key, question: Question, letter: str) -> str:
    prompt = next(c for c in key.cells if c.role is Role.PROMPT and c.question == question.id)
    return _option_texts(prompt.source).get(letter, letter)


def _behind(key: Key, question: Question, entry: QuestionResult) -> Misconception | None:
    if entry.outcome is Outcome.MISTAKE:
        name = entry.verdict.mistake
        lesson = next((known.message for known in question.mistakes if known.name == name), "")
        if entry.chosen:
            lesson = lesson or question.options[entry.chosen]
            origin = key.origins.get(question.id, question.id)
            return Misconception(Found.OPTION, _option(key, question, entry.chosen), lesson, origin)
        return Misconception(Found.MISTAKE, name, lesson)
    if entry.causes:
        cause = replace(entry.causes[0], line=0)
        if cause.code in PLACES:
            return Misconception(Found.FAULT, say("report.located"), str(cause))
        return Misconception(Found.SLIP, cause.code.replace("-", " "), str(cause))
    if entry.outcome in (Outcome.TYPED, Outcome.RULED_OUT, Outcome.ERROR, Outcome.FORM):
        said = say(f"report.{entry.outcome}"), say(f"report.{entry.outcome}-lesson")
        is_vague = entry.outcome in (Outcome.ERROR, Outcome.FORM)
        return Misconception(Found.FAULT if is_vague else Found.SLIP, *said)
    return None


def misconceptions(standing: Standing) -> Iterator[tuple[Question, Misconception]]:
    """An answer to which a TA gave full marks shows none."""
    key, result = standing.key, standing.result
    if not (key and result and standing.marks):
        return
    for name, question in key.questions.items():
        manual = standing.marks[name].manual
        is_forgiven = manual is not None and manual >= question.points
        if not is_forgiven and (found := _behind(key, question, result.questions[name])):
            yield question, found
