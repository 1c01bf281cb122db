"""Tries small changes to a copy of the student's code, until one gives the right answer."""

import ast
import contextlib
import numbers
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..answer import Answer
from ..cause import Cause
from ..finding import Difference
from ..inputs import decode
from ..kinds import compare, take_answer
from ..kinds.names import Names
from ..messages import code
from ..question import Kind, Question
from ..verdict import judge
from .apart import apart
from .attempt import Attempt, stored_by
from .reading import outside_names
from .replay import Replay
from .slips import ADDED_STEPS, MONOTONE, Slip, Slips, quote
from .steps import fingerprint, is_among, locals_of

SECONDS = 1.6
LOCATIONS = ("parts-here", "parts-after")
UNLIKELY = 4  # added to the rank of a change to a line whose result is known to be right


@dataclass
class Edit:
    statement: int
    parent: ast.AST
    node: ast.AST
    slip: Slip
    rank: int

    @contextlib.contextmanager
    def made(self) -> Iterator[None]:
        """The tree is changed in place and put back, which is far quicker than copying it."""
        field, old = next(
            (name, value)
            for name, value in ast.iter_fields(self.parent)
            if value is self.node or (isinstance(value, list) and self.node in value)
        )
        new: Any = self.slip.mended
        if isinstance(old, list):
            at = old.index(self.node)
            new = [*old[:at], *(new if isinstance(new, list) else [new]), *old[at + 1 :]]
        setattr(self.parent, field, new)
        try:
            yield
        finally:
            setattr(self.parent, field, old)

    @property
    def cause(self) -> Cause:
        small = isinstance(self.node, ast.Constant | ast.Slice) and isinstance(
            self.parent, ast.expr | ast.keyword
        )
        details = self.slip.details or (
            quote(self.node),
            quote(self.parent if small else self.node),
        )
        return Cause(self.slip.cause, list(details), getattr(self.node, "lineno", 0))


def search(
    attempt: Attempt, twin: Question | None, answer: Answer, names: dict[str, Any]
) -> tuple[Cause | None, Cause | None]:
    """The slip, if one change mends the answer; and where the code parts from a solution."""
    found = apart(SECONDS, lambda: Searcher(attempt, twin, names).causes(answer))
    slips = [cause for cause in found if cause.code not in LOCATIONS]
    return next(reversed(slips), None), next((c for c in found if c.code in LOCATIONS), None)


class Searcher:
    def __init__(self, attempt: Attempt, twin: Question | None, names: dict[str, Any]) -> None:
        self.attempt, self.question, self.twin = attempt, attempt.question, twin
        self.replay = Replay(attempt, names)

    def causes(self, answer: Answer) -> Iterator[Cause]:
        # Changes can be judged only if this code alone gives the student's answer.
        again = self.replay.answer(self.question)
        if again is None or (
            again != answer and answer.comparable and compare(self.question, answer, again)
        ):
            return
        self.values = dict(self.replay.names)
        quick = _first_failing_call(self.question, self.values)
        right = self._right_variables()
        yield from filter(None, [self._only_suspect(right)])
        edits = iter(sorted(self._edits(right), key=lambda edit: edit.rank))
        if not (found := next((edit for edit in edits if self._mends(edit, quick)), None)):
            return
        yield found.cause
        # Where two lines must agree, changing either mends the answer, and we cannot say which.
        for edit in edits:
            alike = edit.slip.cause == found.slip.cause and edit.rank == found.rank
            if alike and edit.cause.line != found.cause.line and self._mends(edit, quick):
                ends = sorted((found.cause.line, edit.cause.line))
                yield Cause("either-line", [str(line) for line in ends])
                return

    def _mends(self, edit: Edit, quick: Question) -> bool:
        # A figure is drawn on, so its code runs from the start; other code resumes at the change.
        first = 0 if self.question.kind is Kind.FIGURE else edit.statement
        draws = [self.question, *([self.twin] if self.twin else [])]
        with edit.made():
            return _is_right(quick, self.replay.answer(quick, first)) and all(
                _is_right(question, self.replay.answer(question)) for question in draws
            )

    def _may_only_offset(self, slip: Slip, node: ast.AST, line: Any, known: bool) -> bool:
        """Whether adding this step could hide the real fault and so blame the wrong line."""
        if slip.cause in MONOTONE and isinstance(self.question.reference, Names):
            return not isinstance(node, ast.UnaryOp)
        is_answer = self.question.variable in stored_by(line) and node is getattr(line, "value", 0)
        if slip.cause == "absolute" and is_answer:
            return True
        return known and slip.cause in ADDED_STEPS

    def _right_variables(self) -> set[str]:
        function = self.values.get(self.question.variable)
        if self.question.kind is Kind.FUNCTION and callable(function):
            with contextlib.suppress(Exception):
                self.values |= locals_of(function, decode(self.question.inputs["calls"])[0])
        steps = self.question.guide.steps
        return {
            n
            for n in stored_by(*self.attempt.statements)
            if is_among(fingerprint(self.values.get(n)), steps)
        }

    def _lines(self) -> list[ast.stmt]:
        function = self.attempt.function
        lines = function.body if function else self.attempt.statements
        return [
            s
            for s in lines
            if not isinstance(s, ast.Import | ast.ImportFrom) and ".given(" not in ast.unparse(s)
        ]

    def _only_suspect(self, right: set[str]) -> Cause | None:
        """If every other line gives a value that a solution has, the fault is in the one left."""
        lines = [line for line in self._lines() if stored_by(line) or isinstance(line, ast.Return)]
        good = [line for line in lines if stored_by(line) and stored_by(line) <= right]
        left = [line for line in lines if line not in good]
        if not good or not left or self.question.kind is Kind.FIGURE:
            return None
        last = code(sorted(stored_by(good[-1]))[0])
        if len(left) == 1 and not hasattr(left[0], "body"):
            return Cause("parts-here", [last, quote(left[0])], left[0].lineno)
        above = [line for line in good if line.lineno < left[0].lineno]
        return (
            Cause("parts-after", [code(sorted(stored_by(above[-1]))[0]), str(above[-1].lineno)])
            if above
            else None
        )

    def _slips(self) -> Slips:
        given = list(self.attempt.given_names.values())
        variables = list(dict.fromkeys([*given, *sorted(stored_by(*self.attempt.statements))]))
        variables += [
            n.arg for n in self.attempt.nodes() if isinstance(n, ast.arg) and n.arg not in variables
        ]
        scalars = [n for n in variables if isinstance(self.values.get(n), numbers.Real)]
        sized = [n for n in given if np.ndim(self.values.get(n, 0)) in (1, 2)]
        sizes = {len(self.values[n]): f"len({n})" for n in reversed(sized)}
        strings = {
            n.value
            for n in self.attempt.nodes()
            if isinstance(n, ast.Constant) and isinstance(n.value, str)
        }
        outside = {
            n.id for n in outside_names(self.attempt) if not callable(self.values.get(n.id, len))
        }
        outside = {n for n in outside if not isinstance(self.values[n], type(np))}
        return Slips(self.question.guide, variables, [*scalars, *sizes.values()], outside, strings)

    def _edits(self, right: set[str]) -> Iterator[Edit]:
        slips = self._slips()
        for number, module in enumerate(self.replay.modules):
            if ".given(" in ast.unparse(module):
                continue
            # Of two changes that are equally likely, the quicker to try goes first.
            slow = 1 if sum(self.replay.seconds[number:]) > 0.05 else 0
            for parent, node, line in _walk(module, module):
                known = isinstance(line, ast.Assign) and set() < stored_by(line) <= right
                for slip in slips.at(node, parent):
                    if self._may_only_offset(slip, node, line, known):
                        continue
                    if slip.cause != "variable" or _alike(self.values, node, slip.mended):
                        unlikely = UNLIKELY if known and slip.cause != "unpacking" else 0
                        yield Edit(number, parent, node, slip, slip.rank + slow + unlikely)


def _walk(parent: ast.AST, line: ast.AST) -> Iterator[tuple[ast.AST, ast.AST, ast.AST]]:
    """Each node with its parent and its statement, leaving out what only labels a figure."""
    for node in ast.iter_child_nodes(parent):
        text = ast.unparse(node) if isinstance(node, ast.Expr) else ""
        if isinstance(node, ast.expr | ast.stmt | ast.keyword | ast.comprehension) and not _labels(
            text
        ):
            within = node if isinstance(node, ast.stmt) else line
            yield parent, node, within
            yield from _walk(node, within)


def _labels(text: str) -> bool:
    return (
        any(word in text for word in ("xlabel", "ylabel", "title(", "legend(", "print("))
        and "plot" not in text
    )


def _alike(values: dict[str, Any], old: Any, new: Any) -> bool:
    """Whether one variable could have been written for the other."""
    one, other = (values.get(getattr(node, "id", ""), 0) for node in (old, new))
    return hasattr(one, "__len__") == hasattr(other, "__len__") and hasattr(one, "fit") == hasattr(
        other, "fit"
    )


def _is_right(question: Question, answer: Answer | None) -> bool:
    if answer is None:
        return False
    verdict = judge(question, answer)
    return verdict.credit == 1 or bool(
        verdict.finding and verdict.finding.difference is Difference.AXES
    )


def _first_failing_call(question: Question, values: dict[str, Any]) -> Question:
    """For a function, the question cut to one test call, which most changes will fail."""
    if question.kind is not Kind.FUNCTION or question.reference is None:
        return question
    finding = compare(
        question, question.reference, take_answer(question, values.get(question.variable))
    )
    at = max(finding.call - 1, 0) if finding else 0
    results = getattr(question.reference, "results", [])[at : at + 1]
    reference = replace(question.reference, results=results)  # type: ignore[type-var]
    inputs = {"calls": question.inputs["calls"][at : at + 1]}
    return replace(question, inputs=inputs, reference=reference, mistakes=[], without=[])
