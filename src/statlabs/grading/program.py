"""What is run: a notebook's code as it was handed in, or as it is once repaired."""

import ast
import re
from collections.abc import Collection
from dataclasses import dataclass, replace

from ..model.cells import Role
from ..model.key import Key
from ..model.names import names_in
from .align import squeezed
from .work import Part, Work


@dataclass(frozen=True)
class Line:
    """One cell of a program."""

    code: str
    question: str = ""
    cell: int = -1  # its position in the hand-in, unless it was restored
    shown: bool = False  # to the marker, with its output
    has_saved_figures: bool = False  # which stand in for new ones, as drawing is slow


@dataclass(frozen=True)
class Program:
    lines: tuple[Line, ...]
    forgiving: bool = False
    on_colab: bool = False  # on its versions of the libraries

    @property
    def code(self) -> list[str]:
        return [line.code for line in self.lines if line.code]


def as_handed_in(work: Work) -> Program:
    shown = {piece.cell for piece in work.own if piece.part is Part.CODE}
    lines = [
        Line(cell.source, work.questions[position], position, position in shown, bool(cell.figures))
        for position, cell in enumerate(work.notebook.cells)
        if cell.is_code
    ]
    return Program(tuple(lines))


def repaired(work: Work, key: Key, untried: Collection[str]) -> Program:
    """In the lab's order, with deleted cells restored and leftover placeholders removed."""
    own_code = squeezed("\n".join(p.source for p in work.own if p.part is not Part.NOTE))
    variables = "|".join(question.variable for question in key.questions.values())
    placeholder = re.compile(rf"^({variables}) = \.\.\.[ \t]*(#.*)?$", re.M)
    lines = []
    for piece in work.pieces:
        given = key.given_lines.get(piece.question)
        if piece.question in untried:  # its cells are as they were handed out
            if piece.part in (Part.ANSWER_BOX, Part.CHECK, Part.SETUP, Part.EXAMPLE):
                lines.append(Line(piece.source, piece.question))
        elif piece.part is Part.PROMPT and given:
            # The student ran this line once and then deleted it, or wrote above it.
            if f'lab.given("{piece.question}")' not in own_code:
                lines.append(Line(given, piece.question))
        elif piece.part in (Part.SETUP, Part.EXAMPLE, Part.CHECK, Part.CODE):
            shown = piece.own and piece.part is Part.CODE
            saved = shown and work.notebook.cells[piece.cell].figures
            code = placeholder.sub("", piece.source)
            lines.append(Line(code, piece.question, piece.cell, shown, bool(saved)))
    return Program(tuple(lines))


def with_provider(program: Program, failed: Line, name: str, key: Key) -> Program | None:
    """A program in which a name that `failed` lacked is set first, as it was for the student.

    People run cells out of order: a helper at the bottom of a notebook works at the top.
    """
    lines = program.lines
    position = lines.index(failed)
    examples = {cell.source for cell in key.cells if cell.role is Role.EXAMPLE}
    above = [line for line in reversed(lines[:position]) if line.code in examples]
    for line in (*above, *lines[position + 1 :]):
        names = names_in(line.code)
        if name in names.binds:
            code = ast.unparse(names.defines[name]) if name in names.defines else line.code
            provider = Line(f"# Run first, for {name}\n{code}")
            if provider not in lines[:position]:
                return replace(program, lines=(*lines[:position], provider, *lines[position:]))
    return None
