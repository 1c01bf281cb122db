"""Runs the student's code again, changed or not. This happens only in a copy of the kernel."""

import ast
import copy
import re
import time
from dataclasses import replace
from functools import lru_cache
from types import CodeType
from typing import Any

import numpy as np

from ..answer import Answer
from ..finding import Difference
from ..inputs import decode
from ..kinds import take_answer
from ..question import Kind, Question
from ..verdict import judge
from .attempt import Attempt, loads, stored_by
from .flow import Flow
from .steps import Values
from .trace import WATCH, Trace

DRAWS = re.compile(r"plt\.|plot|sns\.|Figure")


class _QuietLab:
    def __init__(self, question: Question, lab: Any) -> None:
        self.question, self.lab = question, lab

    def given(self, question_id: str) -> Any:
        if question_id != self.question.id:
            return self.lab.given(question_id)
        values = list(_given(self.question).values())
        return values[0] if len(values) == 1 else tuple(values)

    def data(self, name: str) -> Any:
        return self.lab.data(name)

    def check(self, *given: object) -> None:
        """A check inside a loop must not start another search."""

    hint = check


def _given(question: Question) -> dict[str, object]:
    return {name: decode(stored) for name, stored in question.inputs.items() if name != "calls"}


@lru_cache(maxsize=64)
def _compiled(source: str) -> CodeType:
    return compile(source, "<check>", "exec")


class Replay:
    """`names` is the notebook's own namespace, which the student's helpers look into."""

    def __init__(self, attempt: Attempt, names: dict[str, Any]) -> None:
        self.question, self.names, self.lab = attempt.question, names, names.get("lab")
        self.trace = Trace(attempt.statements)
        self.watched = [ast.unparse(statement) for statement in self.trace.statements]
        self.modules = [ast.Module([statement], []) for statement in attempt.statements]
        self.sources = list(map(ast.unparse, self.modules))
        self.changed: int | None = None  # the statement in which a change is being tried
        self.touched = {name.id for module in self.modules for name in loads(module)}
        own = stored_by(*(s for s in attempt.statements if not isinstance(s, ast.FunctionDef)))
        self.touched |= own
        self.start = {name: value for name, value in names.items() if name not in own}
        # A kernel's own `input` would wait for a key.
        self.start |= {"_np": np, WATCH: self.trace, "input": None}
        # A figure is drawn on, so it cannot be taken up from a later statement.
        draws = [bool(DRAWS.search(source)) for source in self.sources]
        is_drawn = self.question.kind is Kind.FIGURE and any(draws)
        self.last_start = draws.index(True) if is_drawn else len(draws)
        self.before: list[dict[str, Any]] = []  # the variables before each statement
        self.seconds: list[float] = []

    def _restore(self, saved: dict[str, Any]) -> None:
        self.names.clear()
        self.names.update(self._copied(saved))

    def _copied(self, names: dict[str, Any]) -> dict[str, Any]:
        """Containers are copied, as code fills them."""
        containers = {n: names[n] for n in self.touched & names.keys() if _is_container(names[n])}
        return names | {name: copy.copy(value) for name, value in containers.items()}

    def answer(self, question: Question, first: int = 0, watched: bool = False) -> Answer | None:
        """What the code gives as it stands, from statement `first` on. None if it fails."""
        import matplotlib.pyplot as plt

        recording, first = not self.before, min(first, self.last_start)
        fresh = {"lab": _QuietLab(question, self.lab)}
        self._restore(self.before[first] if first else self.start | _given(question) | fresh)
        try:
            sources = self.watched if watched else self.sources
            if self.changed is not None:
                # Through text, as a changed node has no place in the source, and may appear twice.
                sources = list(sources)
                sources[self.changed] = ast.unparse(self.modules[self.changed])
            for source in sources[first:]:
                if recording:
                    self.before.append(self._copied(self.names))
                started = time.perf_counter()
                exec(_compiled(source), self.names)
                if recording:
                    self.seconds.append(time.perf_counter() - started)
            return take_answer(question, self.names.get(question.variable))
        except (Exception, SystemExit):  # most changes make nonsense
            return None
        finally:
            plt.close("all")
            self.trace.recording = False

    def is_right(self, question: Question, first: int = 0, watched: bool = False) -> bool:
        if (answer := self.answer(question, first, watched)) is None:
            return False
        accepted = [known for known in question.mistakes if known.credit == 1]
        verdict = judge(replace(question, mistakes=accepted, public_answers=[]), answer)
        return verdict.credit == 1 or bool(
            verdict.finding and verdict.finding.difference is Difference.AXES
        )

    def values_if_mended(
        self, node: ast.AST, supply: np.ndarray, flow: Flow
    ) -> dict[ast.AST, Values] | None:
        """Each expression's values, if the answer is right with `supply` in the node's place."""
        trace, question = self.trace, replace(self.question, without=[])
        try:
            trace.replace(node, supply)
            if not self.is_right(question, flow.line_of[node].statement, watched=True):
                return None
            trace.replace(node, supply)
            trace.recording, trace.values = True, {}
            self.answer(question, watched=True)
            return trace.values
        finally:
            trace.replace(None, supply)


def _is_container(value: Any) -> bool:
    is_array = hasattr(type(value), "ndim") and hasattr(type(value), "copy")
    return is_array or isinstance(value, list | dict | set)
