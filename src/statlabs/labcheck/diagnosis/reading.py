"""What the answer's code read, and what it never did."""

import ast
import types
from typing import Any

from ..cause import Cause
from ..messages import code
from ..wording import some
from .attempt import Attempt, loads


def unused_values(attempt: Attempt) -> list[Cause]:
    theirs = attempt.given_names
    read = {name.id for statement in attempt.statements for name in loads(statement)}
    # A formula or a query names variables inside a string.
    texts = [
        n.value for n in attempt.nodes() if isinstance(n, ast.Constant) and isinstance(n.value, str)
    ]
    quoted = " ".join(text for text in texts if "~" in text or "(" in text or "@" in text)
    needed = [theirs[name] for name in attempt.question.guide.needs if name in theirs]
    unused = [name for name in needed if name not in read and name not in quoted]
    return [Cause("unused", [some(unused)])] if unused and attempt.statements else []


def early_return(attempt: Attempt) -> Cause | None:
    for node in attempt.nodes():
        if isinstance(node, ast.For | ast.While) and isinstance(last := node.body[-1], ast.Return):
            return Cause("in-the-loop", [code("return")], last.lineno)
    return None


def _is_data(value: Any) -> bool:
    return not (callable(value) or isinstance(value, types.ModuleType)) and value is not None


def _names_used_by(function: types.CodeType) -> set[str]:
    inner = (part for part in function.co_consts if isinstance(part, types.CodeType))
    return set(function.co_names).union(*map(_names_used_by, inner))


def outside_names(attempt: Attempt) -> list[ast.Name]:
    """Where the code reads a name that is neither given nor set by the code itself."""
    own = {*attempt.given_names.values(), *attempt.question.guide.setup, "lab"}
    for node in attempt.nodes():
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            own.add(node.id)
        own.add(getattr(node, "arg", "") if isinstance(node, ast.arg) else "")
        if isinstance(node, ast.FunctionDef | ast.alias):
            own.add(getattr(node, "asname", None) or node.name)
    return [
        name for statement in attempt.statements for name in loads(statement) if name.id not in own
    ]


def outside_values(attempt: Attempt, names: dict[str, Any]) -> Cause | None:
    outside = sorted(outside_names(attempt), key=lambda name: name.lineno)
    if data := [name for name in outside if _is_data(names.get(name.id))]:
        return Cause("outside", [some(list(dict.fromkeys(n.id for n in data)))], data[0].lineno)
    for name in outside:
        helper = names.get(name.id)
        if isinstance(helper, types.FunctionType) and helper.__globals__ is names:
            used = sorted(_names_used_by(helper.__code__) - set(attempt.question.guide.setup))
            if data_sets := [
                inner
                for inner in used
                if hasattr(names.get(inner), "shape") and _is_data(names[inner])
            ]:
                return Cause("outside-helper", [code(name.id), some(data_sets)], name.lineno)
    return None
