"""Notes what a question's right answers have in them, for the checker's search for a slip."""

import ast
import contextlib
from typing import Any

from ..labcheck.diagnosis.attempt import callee, loads
from ..labcheck.diagnosis.steps import fingerprint, locals_of
from ..labcheck.inputs import decode
from ..labcheck.question import Guide, Kind, Question
from ..model.names import names_in, statements

LONGEST_STRING = 30  # longer ones are labels, or formulas that would give the solution away


def guide_to(question: Question, routes: dict[str, dict[str, Any]], setup: dict[str, Any]) -> Guide:
    """`routes` has the code of the solution and each alternative, with the variables it left."""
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
    found = (_variables(question, code, names) for code, names in routes.items())
    guide.steps = sorted(
        set(filter(None, (fingerprint(value) for values in found for value in values)))
    )
    return guide


def _ids(node: ast.AST) -> set[str]:
    return {name.id for name in loads(node)}


def _variables(question: Question, code: str, names: dict[str, Any]) -> list[object]:
    if question.kind is not Kind.FUNCTION:
        return [names.get(name) for name in names_in(code).binds]
    with contextlib.suppress(Exception):
        return list(
            locals_of(names[question.variable], decode(question.inputs["calls"])[0]).values()
        )
    return []
