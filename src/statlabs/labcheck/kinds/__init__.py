"""The kinds of answer. A new one needs a `Kind`, a reader here and a sentence in messages.toml."""

import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

from ..answer import BLANK, Answer, Blank, Other, Raised, Tolerance
from ..finding import Difference, Finding
from ..inputs import decode
from ..question import Kind, Question
from .figures import Plot, read_plot
from .forecasts import Forecast, read_forecast
from .names import Names, read_letter, read_ordering, read_set
from .numbers import Numbers, read_numbers

READERS: dict[Kind, Callable[[Any], Answer]] = {
    Kind.NUMBER: read_numbers,
    Kind.ARRAY: read_numbers,
    Kind.SERIES: read_numbers,
    Kind.TABLE: read_numbers,
    Kind.SET: read_set,
    Kind.ORDERING: read_ordering,
    Kind.FIGURE: read_plot,
    Kind.SCORED: read_forecast,
    Kind.CHOICE: read_letter,
}
DIMENSIONS = {Kind.NUMBER: (0,), Kind.SERIES: (1,), Kind.TABLE: (2,)}


@dataclass
class Calls(Answer):
    """What a function returned on each of its test calls."""

    form = "calls"
    results: list[Answer]
    ruled_out: list[str] = field(default_factory=list)  # a library that it should not have called

    def difference(self, given: "Calls", tolerance: Tolerance) -> Finding | None:
        if len(given.results) != len(self.results):
            return Finding(Difference.KIND, type="list")
        for call, pair in enumerate(zip(self.results, given.results, strict=True), start=1):
            if finding := _difference(*pair, tolerance):
                finding.call = call
                return finding
        return None


FORMS: dict[str, type[Answer]] = {
    form.form: form for form in (Blank, Other, Raised, Calls, Numbers, Names, Plot, Forecast)
}


def parts_of(answer: Answer) -> list[Answer]:
    return answer.results if isinstance(answer, Calls) else [answer]


def take_answer(question: Question, value: Any) -> Answer:
    if question.kind not in (Kind.FUNCTION, Kind.SCORED) or not callable(value):
        return _as_data(value, question.kind)
    results = []
    with watching_for(question.without) as called:
        for call, arguments in enumerate(decode(question.inputs["calls"]), start=1):
            try:
                results.append(_as_data(value(*arguments), question.value_kind))
            except Exception as error:
                frames = traceback.walk_tb(error.__traceback__)
                lines = [
                    n for frame, n in frames if frame.f_code is getattr(value, "__code__", None)
                ]
                return Raised(
                    f"{type(error).__name__}: {error}"[:300], call, lines[-1] if lines else 0
                )
    return BLANK if all(result == BLANK for result in results) else Calls(results, called[:1])


@contextmanager
def watching_for(libraries: list[str]) -> Iterator[list[str]]:
    """Gives a list of those libraries, or parts of them, that get called."""
    called: list[str] = []
    prefixes = tuple(f"{library}." for library in libraries)

    def watch(frame: FrameType, event: str, value: object) -> None:
        if event != "call" or called:
            return
        module = f"{frame.f_globals.get('__name__')}."
        if module.startswith(prefixes) and not _importing(frame):
            called.extend(name for name in libraries if module.startswith(f"{name}."))

    before = sys.getprofile()
    sys.setprofile(watch if libraries else before)
    try:
        yield called
    finally:
        sys.setprofile(before)


def _importing(frame: FrameType) -> bool:
    """Importing a library runs its code too, and that is no use of it."""
    names = {caller.f_code.co_name for caller, _ in traceback.walk_stack(frame)}
    return bool(names & {"_find_and_load", "_handle_fromlist"})


def could_coincide(question: Question, answer: Answer) -> bool:
    """Among names, whole numbers or a given grid, different code can agree by chance."""
    match answer:
        case Calls(results):
            return any(could_coincide(question, result) for result in results)
        case Numbers(values=[value]) if repr(value) in repr(question.inputs):
            return True
        case Numbers(values=values):
            return all(value.is_integer() for value in values)
    return isinstance(answer, Names)


def _as_data(value: Any, kind: Kind) -> Answer:
    if value is None or value is Ellipsis:
        return BLANK
    try:
        return READERS[kind](value)
    except Exception:  # any object may arrive here, and may fail in any way
        return Other(type(value).__name__)


def malformed(question: Question, answer: Answer) -> Finding | None:
    """What is wrong with an answer's form, as far as can be told without the right answer."""
    if isinstance(answer, Raised):
        return _raised(answer)
    for call, part in enumerate(parts_of(answer), start=1 if isinstance(answer, Calls) else 0):
        if not part.comparable:
            return Finding(Difference.KIND, call, part.type if isinstance(part, Other) else "None")
        allowed = DIMENSIONS.get(question.value_kind)
        if isinstance(part, Numbers) and allowed and len(part.shape) not in allowed:
            return Finding(Difference.DIMENSIONS, call, given_shape=part.shape)
    return None


def _raised(answer: Raised) -> Finding:
    return Finding(Difference.RAISED, answer.call, error=answer.error, position=answer.line)


def compare(question: Question, expected: Answer, given: Answer) -> Finding | None:
    """The first way in which `given` differs from `expected`, or None if they agree."""
    return _difference(expected, given, question.tolerance)


def _difference(expected: Answer, given: Answer, tolerance: Tolerance) -> Finding | None:
    if isinstance(given, Raised):
        return _raised(given)
    if given.form != expected.form:
        return Finding(Difference.KIND, type=given.type if isinstance(given, Other) else "None")
    return expected.difference(given, tolerance)
