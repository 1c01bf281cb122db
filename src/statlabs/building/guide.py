"""Notes what a question's right answers have in them, for the checker's search for a slip."""

import ast
import warnings
from collections.abc import Iterator
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from ..labcheck.diagnosis.attempt import callee, loads
from ..labcheck.diagnosis.steps import Steps, Values, fingerprint, fingerprints, packed
from ..labcheck.diagnosis.trace import WATCH, Trace
from ..labcheck.kinds import take_answer
from ..labcheck.question import Guide, Question
from ..model.names import statements

LONGEST_STRING = 30  # longer ones are labels, or formulas that would give the solution away
MOST_NUMBERS = 8_000  # kept in full for one question, smallest values first


def guide_to(question: Question, routes: list[str], setup: dict[str, Any]) -> Guide:
    """`routes` is the code of the solution and each alternative; `setup` is all that they need."""
    guide = Guide(setup=sorted(name for name in setup if not name.startswith("_")))
    trees = [ast.Module(list(statements(code)), []) for code in routes]
    functions = [s for s in trees[0].body if getattr(s, "name", "") == question.variable]
    guide.parameters = [part.arg for f in functions for part in getattr(f, "args").args]  # noqa: B009
    given = guide.parameters or list(question.inputs)
    guide.needs = [name for name in given if all(name in _ids(tree) for tree in trees)]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    constants = [node.value for node in nodes if isinstance(node, ast.Constant)]
    guide.numbers = sorted({c for c in constants if type(c) in (int, float)})  # type: ignore[misc]
    guide.strings = sorted(
        {c for c in constants if isinstance(c, str) and len(c) <= LONGEST_STRING}
    )
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    guide.words = sorted((attributes | set(map(callee, nodes))) - {"", "given"})
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        for word in call.keywords:
            if _ids(word) <= {*given, *setup} and "label" not in (word.arg or ""):
                known = guide.settings.setdefault(callee(call), [])
                known[:] = sorted({*known, ast.unparse(word)})
    traced = {n: v for tree in trees for n, v in _traced(question, tree.body, setup).items()}
    guide.steps = packed(sorted(set().union(*map(fingerprints, traced.values()))))
    computed = [values for node, values in traced.items() if getattr(node, "id", "") not in given]
    guide.values = list(map(packed, _worth_keeping(computed)))
    return guide


def _ids(node: ast.AST) -> set[str]:
    return {name.id for name in loads(node)}


def _traced(
    question: Question, code: list[ast.stmt], setup: dict[str, Any]
) -> dict[ast.AST, Values]:
    trace = Trace(code)
    names = setup | {WATCH: trace}
    with warnings.catch_warnings(action="ignore"):  # the verifying run has shown them
        exec("\n".join(map(ast.unparse, trace.statements)), names)
        take_answer(question, names[question.variable])
    plt.close("all")
    return trace.values


def _worth_keeping(traced: list[Values]) -> Iterator[np.ndarray]:
    kept: list[tuple[int, float, float]] = []
    wholes = (values[0] if _is_constant(values) else np.concatenate(values) for values in traced)
    for whole in sorted(wholes, key=len):
        if sum(size for size, _, _ in kept) + whole.size > MOST_NUMBERS:
            return
        if not Steps(kept).has(whole):
            kept.append(fingerprint(whole))
            yield whole


def _is_constant(values: Values) -> bool:
    return all(np.array_equal(values[0], later) for later in values)
