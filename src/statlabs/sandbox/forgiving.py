"""Passes over a statement that fails only because the grader lacks something."""

import ast
import builtins
import os
import re
import sys
from typing import Any

from IPython.core.error import UsageError

from ..model.cells import Output

GUARD = "__statlabs_forgiving__"
# IPython words it otherwise when a magic that it has is in the wrong place.
UNKNOWN_MAGIC = re.compile(r"(Line magic function `%|Cell magic `%%)\w+` not found\.")
UNSET = re.compile(r"(?:name|variable) '(\w+)'")


class NotInThisRelease(Exception):
    """A handout asks for the values of a dropped question, and the key no longer has them."""


def is_a_lack(error: BaseException | None) -> bool:
    """Whether this would have worked on a machine with the student's libraries and files."""
    match error:
        case None:
            return False
        case ModuleNotFoundError() | EOFError() | NotInThisRelease():
            return True
        case UsageError():
            return bool(UNKNOWN_MAGIC.fullmatch(str(error)))
        case OSError():  # a file that is here but forbidden is not the student's own
            return not (isinstance(error.filename, str) and os.path.lexists(error.filename))
        case ImportError():  # as libraries report an optional package that is absent
            return is_a_lack(error.__cause__ or error.__context__)
    return is_a_lack(error.__cause__)


class Forgiver(ast.NodeTransformer):
    """Wraps each statement, at any depth, in a guard."""

    def __init__(self) -> None:
        self.unset: dict[str, str] = {}  # names that a lack left unset, with its library if any
        self.passed_over: list[Output] = []
        self.needed: list[str] = []
        setattr(builtins, GUARD, lambda *given: _Guard(self, *given))

    def visit_Module(self, module: ast.Module) -> ast.Module:
        # A cell shows its last value, and nothing follows that could be saved.
        last = module.body[-1:] if module.body and isinstance(module.body[-1], ast.Expr) else []
        module.body = self._guarded(module.body[: len(module.body) - len(last)]) + last
        return module

    def _guarded(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        guarded: list[ast.stmt] = []
        for statement in statements:
            if isinstance(statement, ast.Import):  # one absent library must not cost the others
                parts = [ast.copy_location(ast.Import([n]), statement) for n in statement.names]
                guarded += map(_wrapped, parts)
            elif _must_stay_bare(statement):
                guarded.append(statement)
            else:
                # Inside `try`, the student has said what should happen.
                for block in () if isinstance(statement, ast.Try) else ("body", "orelse"):
                    if inner := getattr(statement, block, None):
                        setattr(statement, block, self._guarded(inner))
                guarded.append(_wrapped(statement))
        return guarded

    def forgives(self, error: BaseException | None, sets: tuple[str, ...]) -> bool:
        unset = UNSET.search(str(error)) if isinstance(error, NameError) else None
        if unset and unset[1] in self.unset:
            library = self.unset[unset[1]]
            self.needed += filter(None, [library])
        elif is_a_lack(error):
            library = (error.name or "") if isinstance(error, ModuleNotFoundError) else ""
        else:
            return False
        name = type(error).__name__
        self.passed_over.append(Output(Output.Kind.ERROR, f"{name}: {error}"[:300], name))
        self.unset |= dict.fromkeys(sets, library.partition(".")[0])
        return True


class _Guard:
    def __init__(self, forgiver: Forgiver, sets: tuple[str, ...], replaces: bool) -> None:
        self.forgiver, self.sets, self.replaces = forgiver, sets, replaces

    def __enter__(self) -> None:
        """Nothing is needed until the statement fails."""

    def __exit__(self, kind: Any, error: BaseException | None, trace: Any) -> bool:
        if error is None or not self.forgiver.forgives(error, self.sets):
            return False
        frame = sys._getframe(1)
        if self.replaces and frame.f_locals is frame.f_globals:
            for name in self.sets:  # an older value must not stand in for the one that was meant
                frame.f_globals.pop(name, None)
        return True


def _must_stay_bare(statement: ast.stmt) -> bool:
    match statement:
        case ast.ImportFrom(module="__future__") | ast.Expr(value=ast.Constant()):
            return True
    return False


def _wrapped(statement: ast.stmt) -> ast.stmt:
    replaces = isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign)
    if isinstance(statement, ast.Import | ast.ImportFrom):
        sets = [alias.asname or alias.name.partition(".")[0] for alias in statement.names]
    else:
        names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
        sets = [name.id for name in names if isinstance(name.ctx, ast.Store)]
    guard = ast.parse(f"{GUARD}({tuple(sets)!r}, {replaces})", mode="eval").body
    for node in ast.walk(guard):
        ast.copy_location(node, statement)
    return ast.copy_location(ast.With([ast.withitem(guard)], [statement]), statement)
