"""Finds the part of a lab's setup that one question needs when it stands alone."""

import ast
import re
from dataclasses import dataclass

from ..model.cells import Role
from ..model.names import names_in, statements
from .compose import Pick
from .spans import prose_for


@dataclass(frozen=True)
class Statement:
    text: str
    is_helper: bool  # and not an import or a setting, which every question gets


def _statements_above(pick: Pick) -> list[Statement]:
    found = []
    for cell in pick.master.cells:
        if cell.role is not Role.SETUP or cell.number > pick.block.answer.number:
            continue
        lines = cell.source.split("\n")
        for node in statements(cell.source):
            first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            text = "\n".join(lines[first - 1 : node.end_lineno])
            is_import = isinstance(node, ast.Import | ast.ImportFrom)
            if not re.search(r"statlabs\.author|\bLab\(|^from ipywidgets", text):
                found.append(Statement(text, bool(names_in(text).binds) and not is_import))
    return list(dict.fromkeys(found))


def setup_for(pick: Pick) -> list[str]:
    """Imports and settings, and only the helpers that the solution uses or the prompt names."""
    prompt = prose_for(pick.block.prompt.source, [], in_the_lab=False)
    solution = names_in(pick.block.solution)
    wanted = solution.reads | solution.quoted
    wanted |= set(re.findall(r"\w+", " ".join(re.findall(r"`[^`]+`", prompt)))) - solution.binds
    above, kept = _statements_above(pick), set[Statement]()
    while more := {s for s in above if not s.is_helper or names_in(s.text).binds & wanted} - kept:
        kept |= more
        for names in (names_in(statement.text) for statement in more):
            wanted |= names.reads | names.quoted
    return [statement.text for statement in above if statement in kept]


def as_cell(statements: list[str]) -> str:
    """With blank lines around what takes several lines."""
    spaced = (
        f"\n\n{text}\n\n" if text.startswith(("def ", "class ", "@")) else text
        for text in statements
    )
    return re.sub(r"\n{4,}", "\n\n\n", "\n".join(spaced)).strip()
