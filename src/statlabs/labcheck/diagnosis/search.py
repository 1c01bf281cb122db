"""Tries small changes to a copy of the student's code, until one gives the right answer."""

import ast
import contextlib
import numbers
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

import numpy as np

from ..answer import Answer
from ..cause import Cause
from ..finding import Difference
from ..kinds import compare
from ..kinds.names import Names
from ..question import Kind, Question
from ..verdict import judge
from .apart import apart, within
from .attempt import Attempt, callee, last_word, loads, only_labels, stored_by
from .flow import Flow
from .locate import Locator
from .reading import outside_names
from .replay import Replay
from .slips import ADDED_STEPS, MONOTONE, Slip, Slips, quote
from .steps import is_telling

SECONDS = 1.6
CONVERSIONS = "logit expit log exp sqrt add_constant transform"
EMPTY = ("[]", "0", "0.0")
UNLIKELY = 4  # added to the rank of a change to a line that is seen to be right
COMMON = 2  # on such a line, a change of a higher rank more often hides a fault than mends one
FOUND_A_SLIP = Cause("")  # what comes before it is a place, and what follows is a slip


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

    def is_a_rival_to(self, other: "Edit") -> bool:
        """Whether it is about as likely, and blames another part of the code."""
        is_within = self.node in ast.walk(other.node) or other.node in ast.walk(self.node)
        is_the_same = is_within or quote(self.node) == quote(other.node)
        is_elsewhere = self.cause.line != other.cause.line or not is_the_same
        return is_elsewhere and (self.slip.rank <= other.slip.rank or self.is_plainer_than(other))

    def is_plainer_than(self, other: "Edit") -> bool:
        """Another operator or grouping can mend by making a needless term count for nothing."""
        return self.slip.cause == "needless-term" and other.slip.cause in ("operator", "brackets")

    @property
    def cause(self) -> Cause:
        small = isinstance(self.node, ast.Constant | ast.Slice) and isinstance(
            self.parent, ast.expr | ast.keyword | ast.Assign | ast.AugAssign
        )
        details = self.slip.details or (
            quote(self.node),
            quote(self.parent if small else self.node),
        )
        placed = self.node.target if isinstance(self.node, ast.comprehension) else self.node
        return Cause(self.slip.cause, list(details), getattr(placed, "lineno", 0))


def search(
    attempt: Attempt, twin: Question | None, answer: Answer, names: dict[str, Any]
) -> tuple[Cause | None, Cause | None]:
    """The slip, if one change mends the answer; or else, where the code goes wrong."""
    found = apart(SECONDS, lambda: Searcher(attempt, twin, names).causes(answer))
    if FOUND_A_SLIP in found:
        return found[-1], None
    return None, next(reversed(found), None)


class Searcher:
    def __init__(self, attempt: Attempt, twin: Question | None, names: dict[str, Any]) -> None:
        self.attempt, self.question, self.twin = attempt, attempt.question, twin
        self.replay, self.flow = Replay(attempt, names), Flow(attempt)

    def causes(self, answer: Answer) -> Iterator[Cause]:
        # Changes can be judged only if this code alone gives the student's answer.
        started = time.process_time()
        again = self.replay.answer(self.question, watched=True)
        self.patience = 0.02 + 3 * (time.process_time() - started)  # for one change
        if again is None or (
            again != answer and answer.comparable and compare(self.question, answer, again)
        ):
            return
        self.values = self.replay.names | self.replay.trace.variables
        finding = judge(self.question, again).finding
        self.locator = Locator(self.question, self.flow, self.replay)
        difference = finding and finding.difference
        if difference is Difference.NOT_FINITE:
            yield from self.locator.first_not_finite()
        # With the right values put in, wrong labels would pass as other names for the right ones.
        elif difference is not Difference.LABELS and (again.comparable or again.form == "calls"):
            yield from self.locator.causes()
        quick = (
            _one_call(self.question, finding.call) if finding and finding.call else self.question
        )
        edits = iter(sorted(self._edits(), key=lambda edit: edit.rank))
        if not (found := next((edit for edit in edits if self._mends(edit, quick)), None)):
            return
        yield from (FOUND_A_SLIP, self._blamed(found))
        # Where two places must agree, changing either mends the answer, and we cannot say which.
        for edit in takewhile(lambda edit: edit.rank <= found.rank + 1, edits):
            is_a_rival = edit.is_a_rival_to(found)
            if (is_a_rival or edit.is_plainer_than(found)) and self._mends(edit, quick):
                yield _either(found, edit) if is_a_rival else self._blamed(edit)
                return

    def _blamed(self, edit: Edit) -> Cause:
        """The edit's own cause, unless there are signs that it only goes round the fault."""
        node, cause, words = edit.node, edit.cause, self.question.guide.words
        leaves_the_solution = last_word(node) in words and last_word(edit.slip.mended) not in words
        is_no_typed_value = cause.code == "typed-constant" and _is_a_shift_by_one(edit.parent)
        if (cause.code == "method" and leaves_the_solution) or is_no_typed_value:
            return Cause("small-change", line=cause.line)
        # What is set on one line for the sake of one other can be mended on either.
        if cause.code == "variable":
            return self._set_and_read_once(last_word(node)) or cause
        if isinstance(edit.parent, ast.Assign) and _is_a_shift_by_one(node):
            return self._set_and_read_once(ast.unparse(edit.parent.targets[0])) or cause
        return cause

    def _set_and_read_once(self, name: str) -> Cause | None:
        read_in = [n.lineno for s in self.attempt.statements for n in loads(s) if n.id == name]
        made_in = [line.node.lineno for line in self.flow.lines if name in line.sets]
        if len(read_in) == len(made_in) == 1 and made_in < read_in:
            return Cause("either-line", [str(made_in[0]), str(read_in[0])])
        return None

    def _mends(self, edit: Edit, quick: Question) -> bool:
        draws = [self.question, *([self.twin] if self.twin else [])]
        self.replay.changed = edit.statement
        with contextlib.suppress(TimeoutError), edit.made():
            with within(self.patience):
                is_promising = self.replay.is_right(quick, edit.statement)
            return is_promising and all(map(self.replay.is_right, draws))
        return False

    def _may_only_offset(self, slip: Slip, node: ast.AST, line: Any, known: bool) -> bool:
        """Whether adding this step could hide the real fault and so blame the wrong line."""
        if slip.cause in MONOTONE and isinstance(self.question.reference, Names):
            return not isinstance(node, ast.UnaryOp)
        if slip.cause == "needless" and self.question.kind is Kind.FIGURE:
            return True  # a figure with every column in it has the right one too
        if (
            slip.cause in MONOTONE
            and isinstance(line, ast.For)
            and not isinstance(node, ast.UnaryOp)
        ):
            return True  # the step belongs where the loop uses the value
        is_answer = self.question.variable in stored_by(line) and node is getattr(line, "value", 0)
        if slip.cause == "absolute" and is_answer:
            return True
        return known and slip.cause in ADDED_STEPS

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
        nodes = list(self.attempt.nodes())
        calls = [n for n in nodes if isinstance(n, ast.Call) and len(n.args) == 1]
        converters = {ast.unparse(n.func) for n in calls if callee(n) in CONVERSIONS.split()}
        return Slips(
            self.question.guide,
            variables,
            [*scalars, *sizes.values()],
            outside,
            strings,
            arrays=[n for n in variables if getattr(self.values.get(n), "ndim", 0) in (1, 2)],
            fits=[n for n in variables if hasattr(self.values.get(n), "fit_transform")],
            converters=sorted(converters),
            starts=[
                n for n in nodes if isinstance(n, ast.Assign) and ast.unparse(n.value) in EMPTY
            ],
            read={
                self.question.variable,
                *(n.id for s in self.attempt.statements for n in loads(s)),
            },
        )

    def _edits(self) -> Iterator[Edit]:
        slips, locator = self._slips(), self.locator
        suspected = {self.flow.line_of[node].node for node in locator.suspects}
        near, edge = locator.suspects | locator.users, locator.edge
        telling = [n for n in locator.right if is_telling(locator.values[n][-1])]
        settled = {inner for node in telling for inner in ast.walk(node) if inner is not node}
        for number, module in enumerate(self.replay.modules):
            if ".given(" in ast.unparse(module):
                continue
            # Of two changes that are equally likely, the quicker to try goes first.
            slow = 1 if sum(self.replay.seconds[number:]) > 0.05 else 0
            for parent, node, line in _walk(module, module):
                if node in near or parent in near or node is line:
                    later = slow - 2 * (node in locator.proven and not locator.users)
                else:
                    later = slow + (1 if node in edge else 2 if line in suspected else UNLIKELY)
                for slip in slips.at(node, parent):
                    is_far_fetched = later >= UNLIKELY and slip.rank > COMMON
                    if is_far_fetched or self._may_only_offset(slip, node, line, node in settled):
                        continue
                    if slip.cause != "variable" or _alike(self.values, node, slip.mended):
                        rank = slip.rank + (slow if slip.cause == "unpacking" else later)
                        yield Edit(number, parent, node, slip, rank)


def _is_a_shift_by_one(node: ast.AST) -> bool:
    match node:
        case ast.BinOp(_, ast.Add() | ast.Sub(), ast.Constant(1)):
            return True
    return False


def _either(one: Edit, other: Edit) -> Cause:
    first, last = sorted((one.cause.line, other.cause.line))
    if first == last:
        return Cause("either-part", [quote(one.node), quote(other.node)], first)
    return Cause("either-line", [str(first), str(last)])


def _walk(parent: ast.AST, line: ast.AST) -> Iterator[tuple[ast.AST, ast.AST, ast.AST]]:
    """Each node with its parent and its statement, leaving out what only labels a figure."""
    for node in ast.iter_child_nodes(parent):
        is_code = isinstance(node, ast.expr | ast.stmt | ast.keyword | ast.comprehension)
        if is_code and not only_labels(node):
            within = node if isinstance(node, ast.stmt) else line
            yield parent, node, within
            yield from _walk(node, within)


def _alike(values: dict[str, Any], old: Any, new: Any) -> bool:
    """Whether one variable could have been written for the other."""
    one, other = (values.get(getattr(node, "id", ""), 0) for node in (old, new))
    return all(hasattr(one, trait) == hasattr(other, trait) for trait in ("__len__", "fit"))


def _one_call(question: Question, call: int) -> Question:
    """A function's question, cut to the test call that it fails, as most changes will too."""
    results = getattr(question.reference, "results", [])[call - 1 : call]
    reference = replace(question.reference, results=results)  # type: ignore[type-var]
    inputs = {"calls": question.inputs["calls"][call - 1 : call]}
    return replace(question, inputs=inputs, reference=reference, mistakes=[], without=[])
