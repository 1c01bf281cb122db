"""What is run: a notebook's code as it was handed in, or as it is once repaired."""

import ast
import re
from dataclasses import dataclass, replace

from ..model.cells import Role
from ..model.key import Key
from ..model.names import names_in
from .align import squeezed
from .work import Part, Work

# With these, code could tell that an example was left out, and not fail.
LOOKS_AROUND = re.compile(
    r"\b(except\b[^\n]*:|finally\s*:|suppress\b|(globals|locals|vars|dir|eval|exec)\s*\("
    r"|get_ipython|__main__\b|__builtins__|builtins\b|_getframe|inspect\b|seed\(|set_?state\("
    r"|(In|Out|_ih|_oh)\b\s*[\[.)]|_{2,3}\b|_i*\d+\b|_i+\b|sys\.modules)"
    r"|^\s*([\w, ]+=\s*)?(%(?!%?(time|capture|matplotlib|pip|autosave)\b)|!(?!pip\b))",
    re.M,
)


@dataclass(frozen=True)
class Line:
    """One cell of a program."""

    code: str
    question: str = ""
    cell: int = -1  # its position in the hand-in, unless it was restored
    shown: bool = False  # to the marker, with its output


@dataclass(frozen=True)
class Program:
    lines: tuple[Line, ...]
    forgiving: bool = False
    on_colab: bool = False  # on its versions of the libraries


def as_handed_in(work: Work) -> Program:
    shown = {piece.cell for piece in work.own if piece.part is Part.CODE}
    lines = [
        Line(cell.source, work.questions[position], position, position in shown)
        for position, cell in enumerate(work.notebook.cells)
        if cell.is_code
    ]
    return Program(tuple(lines))


def repaired(work: Work, key: Key) -> Program:
    """In the lab's order, with deleted cells restored and leftover placeholders removed."""
    own_code = squeezed("\n".join(p.source for p in work.own if p.part is not Part.NOTE))
    variables = "|".join(question.variable for question in key.questions.values())
    placeholder = re.compile(rf"^({variables}) = \.\.\.[ \t]*(#.*)?$", re.M)
    lines = []
    for piece in work.pieces:
        given = key.given_lines.get(piece.question)
        if piece.part is Part.PROMPT and given:
            # The student ran this line once and then deleted it, or wrote above it.
            if f'lab.given("{piece.question}")' not in own_code:
                lines.append(Line(given, piece.question))
        elif piece.part in (Part.SETUP, Part.EXAMPLE, Part.CHECK, Part.CODE):
            shown = piece.own and piece.part is Part.CODE
            lines.append(Line(placeholder.sub("", piece.source), piece.question, piece.cell, shown))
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


def may_skip_examples(work: Work, key: Key) -> bool:
    """False on any sign that the student's code could tell if an untouched example did not run.

    This only errs towards running them. The run itself catches what it misses: see skipping.py.
    """
    ours = {cell.source for cell in key.cells}
    code = [c.source for c in work.notebook.cells if c.source not in ours and c.is_code]
    modules = [module.decode(errors="replace") for module in work.modules.values()]
    if any(map(LOOKS_AROUND.search, code + modules)):
        return False
    from_examples = {name for footprint in key.footprints.values() for name in footprint.sets}
    for source in code:
        if not from_examples.isdisjoint(re.findall(r"\w+", source)):
            if names_in(source).reads & from_examples:
                return False
            from_examples -= names_in(source).always_binds
    return True
