"""Finds where code goes wrong, by comparing its values with those of working solutions.

A value that no solution has may be just another route. It is known to be wrong only if the answer
comes right when a solution's value takes its place.
"""

import ast
import time
from collections.abc import Iterator

import numpy as np

from ..cause import Cause
from ..kinds import could_coincide
from ..question import Question
from .attempt import loads
from .flow import Flow, Line, only_packs
from .patterns import relation, sizes_in
from .replay import Replay
from .slips import quote
from .steps import Steps, Values, fingerprint, fingerprints, unpacked

SECONDS = 0.45
COLLECTIONS = (ast.List, ast.Tuple, ast.Dict)


class Locator:
    def __init__(self, question: Question, flow: Flow, replay: Replay) -> None:
        self.question, self.flow, self.replay = question, flow, replay
        sizes = [fingerprint(np.array([float(size)])) for size in sizes_in(question)]
        self.steps = Steps([*unpacked(question.guide.steps), *np.ravel(sizes)])
        self.values = replay.trace.values  # of the code as it stands
        self.right = self._agreeing(self.values)
        self.wrong: list[ast.AST] = [part for line in flow.ends for part in line.parts]
        self.suspects = self._suspects(self.values)

    def _agreeing(self, values: dict[ast.AST, Values]) -> set[ast.AST]:
        return {node for node, found in values.items() if self.steps.has_all(found)}

    def _suspects(self, values: dict[ast.AST, Values]) -> set[ast.AST]:
        """What the wrong values are made from, apart from what is seen to be right."""
        right, wrong = self._agreeing(values) - set(self.wrong), set(self.wrong)
        made_from = self.flow.behind(self.wrong, right.__contains__)
        # Whole numbers can agree though what they came from is wrong. Other values vouch for it.
        telling = [n for n in right if (values[n][-1] != values[n][-1].round()).any()]
        passed_on = {name.id for node in wrong if only_packs(node) for name in loads(node)}
        vouched = self.flow.behind(
            telling, lambda n: n in wrong or getattr(n, "id", "") in passed_on, upwards=True
        )
        return {
            node
            for node in made_from
            if node not in vouched or _has_separate_entries(self.flow.line_of[node])
        }

    def _lines(self, nodes: set[ast.AST]) -> list[Line]:
        lines = [line for line in self.flow.lines if not nodes.isdisjoint(line.nodes())]
        return [line for line in lines if not only_packs(line.node)] or lines

    def causes(self) -> Iterator[Cause]:
        """Each is more precise than the one before."""
        lines = self._lines(self.suspects)
        if len(lines) < len(self._lines(set(self.flow.line_of))):
            yield from _among(lines)
        reference = self.question.reference
        if reference and not could_coincide(self.question, reference):
            yield from self._by_replacing()

    def first_not_finite(self) -> Iterator[Cause]:
        def is_finite(node: ast.AST) -> bool:
            return node in self.values and np.isfinite(np.concatenate(self.values[node])).all()

        spoilt = self.flow.behind(self.wrong, is_finite)
        computed = (ast.Call, ast.BinOp)
        if node := next((n for n in self.values if n in spoilt and isinstance(n, computed)), None):
            yield Cause("not-finite", [quote(node)], node.lineno)

    def _by_replacing(self) -> Iterator[Cause]:
        ends = time.process_time() + SECONDS
        for _, node, supply in sorted(self._replacements(), key=lambda trial: trial[0]):
            if time.process_time() > ends:
                return
            is_deeper = node in self.suspects and node not in self.wrong
            if is_deeper and (mended := self.replay.values_if_mended(node, supply, self.flow)):
                self.wrong = [node]
                self.suspects = self._suspects(mended)
                yield from self._about(node, supply)

    def _about(self, node: ast.AST, supply: np.ndarray) -> Iterator[Cause]:
        line, lines = self.flow.line_of[node], self._lines(self.suspects)
        theirs = np.concatenate(self.values[node])
        if lines == [line]:
            yield Cause("wrong-value", [quote(node)], line.node.lineno)
            same_size = theirs.size == supply.size
            with np.errstate(all="ignore"):
                found = relation(supply, theirs, sizes_in(self.question)) if same_size else ""
            yield from [Cause(found, [quote(node)], line.node.lineno)] if found else []
        else:
            yield from _among(lines) or [Cause("wrong-already", [quote(node)], line.node.lineno)]

    def _replacements(self) -> Iterator[tuple[int, ast.AST, np.ndarray]]:
        """Solutions' values that the code never has, for each suspect of their size, by promise."""
        had = Steps(mark for found in self.values.values() for mark in fingerprints(found))
        supplies = [s for s in map(unpacked, self.question.guide.values) if not had.has(s)]
        for node, found in self.values.items():
            if node in self.suspects and node in self.replay.trace.replaceable:
                theirs = np.concatenate(found)
                fitting = [s for s in supplies if s.size in (theirs.size, found[0].size)]
                fitting.sort(key=lambda supply: _distance(theirs[: supply.size], supply))  # noqa: B023
                later = 0 if node in self.flow.line_of[node].parts else 2
                yield from ((rank + later, node, s) for rank, s in enumerate(fitting))


def _distance(one: np.ndarray, other: np.ndarray) -> float:
    with np.errstate(all="ignore"):
        return float(np.nan_to_num(abs(one - other) / (abs(one) + abs(other))).mean())


def _has_separate_entries(line: Line) -> bool:
    """Then one entry can be right and another wrong."""
    return any(isinstance(part, COLLECTIONS) for part in line.parts)


def _among(lines: list[Line]) -> list[Cause]:
    numbers = sorted({line.node.lineno for line in lines})
    if len(lines) == 1:
        return [Cause("goes-wrong", [quote(lines[0].node)], numbers[0])]
    return [Cause("goes-wrong-twice", list(map(str, numbers)))] if len(numbers) == 2 else []
