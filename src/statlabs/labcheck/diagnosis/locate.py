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
from .steps import Steps, Values, fingerprint, fingerprints, is_telling, unpacked

SECONDS = 0.45
FEW = 4  # the entries of so short an array may be separate values in other code
COLLECTIONS = (ast.List, ast.Tuple, ast.Dict)


class Locator:
    def __init__(self, question: Question, flow: Flow, replay: Replay) -> None:
        self.question, self.flow, self.replay = question, flow, replay
        sizes = [fingerprint(np.array([float(size)])) for size in sizes_in(question)]
        self.known = list(map(unpacked, question.guide.values))
        self.steps = Steps([*unpacked(question.guide.steps), *np.ravel(sizes)], self.known)
        self.values = replay.trace.values  # of the code as it stands
        self.right = self._agreeing(self.values)
        self.wrong: list[ast.AST] = [part for line in flow.ends for part in line.parts]
        self.suspects, self.edge = self._suspects(self.values, self.right), self._edge()
        self.users, self.proven = set[ast.AST](), set[ast.AST]()

    def _agreeing(self, values: dict[ast.AST, Values]) -> set[ast.AST]:
        steps = self.steps
        return {
            n for n, found in values.items() if steps.has_each(found) or steps.has_together(found)
        }

    def _suspects(self, values: dict[ast.AST, Values], agreeing: set[ast.AST]) -> set[ast.AST]:
        """What the wrong values are made from, apart from what is seen to be right."""
        flow, wrong = self.flow, set(self.wrong)
        right = agreeing - wrong
        telling = [node for node in right if is_telling(values[node][-1])]
        passed_on = {name.id for node in wrong if only_packs(node) for name in loads(node)}

        def stops(node: ast.AST) -> bool:
            is_one_entry = isinstance(getattr(getattr(node, "slice", None), "value", 0), str)
            return node in wrong or is_one_entry or getattr(node, "id", "") in passed_on

        vouched = flow.behind(telling, stops, upwards=True)
        # Each pass of a loop can be right, and yet one be missing.
        whole = [n for n in telling if n in flow.line_of and self.steps.has_together(values[n])]
        heads = [head for node in whole for head in flow.line_of[node].under]
        vouched.update(node for head in heads for node in head.nodes())
        return {
            node
            for node in flow.behind(self.wrong, right.__contains__)
            if node not in vouched or _has_separate_entries(flow.line_of[node])
        }

    def _lines(self, nodes: set[ast.AST]) -> list[Line]:
        lines = [line for line in self.flow.lines if not nodes.isdisjoint(line.nodes())]
        return [line for line in lines if not only_packs(line.node)] or lines

    def _edge(self) -> set[ast.AST]:
        """A solution has these values, which go into a suspect, but perhaps for another step."""
        reached = set[ast.AST]()

        def stops(node: ast.AST) -> bool:
            if is_right := node in self.right and node not in self.wrong:
                reached.add(node)
            return is_right and not isinstance(node, ast.Name)

        self.flow.behind(self.wrong, stops)
        return reached

    def causes(self) -> Iterator[Cause]:
        """Each is more precise than the one before."""
        lines = self._lines(self.suspects)
        if len(lines) < len(self._lines(set(self.flow.line_of))):
            yield from _the_only(lines)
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
            is_deeper = (node in self.suspects or node in self.edge) and node not in self.wrong
            if is_deeper and (mended := self.replay.values_if_mended(node, supply, self.flow)):
                if node in self.right:  # the fault may as well be in how the value is used
                    self.users |= self.suspects
                self.wrong, self.proven = [node], set(ast.walk(node)) & self.flow.line_of.keys()
                self.suspects = self._suspects(mended, self._agreeing(mended))
                self.edge = self._edge()
                yield from self._about(node, supply)

    def _about(self, node: ast.AST, supply: np.ndarray) -> Iterator[Cause]:
        line, lines = self.flow.line_of[node], self._lines(self.suspects)
        theirs, number = np.concatenate(self.values[node]), line.node.lineno
        # Another value for one of its inputs can mend an expression whose fault is its own.
        whole = next(part for part in line.parts if node in ast.walk(part))
        shown = quote(whole if isinstance(node, ast.Name | ast.Subscript) else node)
        if lines == [line]:
            yield Cause("wrong-value", [shown], number)
            same_size = theirs.size == supply.size
            with np.errstate(all="ignore"):
                found = relation(supply, theirs, sizes_in(self.question)) if same_size else ""
            yield from [Cause(found, [quote(node)], number)] if found else []
        else:
            yield from _the_only(lines) or [Cause("wrong-already", [shown], number)]

    def _replacements(self) -> Iterator[tuple[int, ast.AST, np.ndarray]]:
        """Solutions' values that the code never has, for each suspect of their size, by promise."""
        had = Steps(mark for found in self.values.values() for mark in fingerprints(found))
        entries = {entry for values in self.known if values.size <= FEW for entry in values}
        known = [values for values in self.known if values.size > 1] + list(np.c_[sorted(entries)])
        supplies = [values for values in known if not had.has(values)]
        candidates = (self.suspects | self.edge) & self.replay.trace.replaceable
        for node, found in self.values.items():
            theirs = np.concatenate(found)
            # Some number among so many would mend it by luck.
            if node in candidates and not (node in self.edge and theirs.size == 1):
                fitting = [s for s in supplies if s.size in (theirs.size, found[0].size)]
                fitting.sort(key=lambda supply: _distance(theirs[: supply.size], supply))  # noqa: B023
                later = 0 if node in self.flow.line_of[node].parts else 2
                later += node in self.edge
                yield from ((rank + later, node, s) for rank, s in enumerate(fitting))


def _distance(one: np.ndarray, other: np.ndarray) -> float:
    with np.errstate(all="ignore"):
        return float(np.nan_to_num(abs(one - other) / (abs(one) + abs(other))).mean())


def _has_separate_entries(line: Line) -> bool:
    """Then one entry can be right and another wrong."""
    return any(isinstance(part, COLLECTIONS) for part in line.parts)


def _the_only(lines: list[Line]) -> list[Cause]:
    if len(lines) != 1:  # a choice of lines would too often leave the faulty one out
        return []
    return [Cause("parts-here", [quote(lines[0].node)], lines[0].node.lineno)]
