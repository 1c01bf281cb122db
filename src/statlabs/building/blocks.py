"""One question of a master: its cells, and what they declare."""

import ast
import re
import textwrap
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any

from ..model.assignment import Level
from ..model.cells import Role
from ..model.errors import Refusal
from ..model.names import names_in, statements
from ..model.text import words_in

PROMPT = "### Question:"
PROMPTS = (PROMPT, "### 問題：", "### 問題:")
SOLUTION = re.compile(
    r"^([ \t]*)### BEGIN SOLUTION.*?\n(.*?)^[ \t]*### END SOLUTION.*?$", re.S | re.M
)
CHECK = re.compile(r"""lab\.check\(\s*["']([\w-]+)["']\s*\)""")
USABLE_ID = re.compile(r"[a-z0-9-]{1,50}")
# A handout has cells of its own with these ids.
RESERVED_ID = re.compile(r"summary|handing-in")


@dataclass
class MasterCell:
    """Its fields, in this order, make up the digest that keys store."""

    number: int
    id: str
    role: Role
    source: str
    points: float = 0.0
    question: str = ""

    @property
    def title(self) -> str:
        """Of a prompt."""
        return (
            re.split("[:：]", self.source.partition("\n")[0], maxsplit=1)[1]
            .split("<!--")[0]
            .strip()
        )


class VariantKind(StrEnum):
    MISTAKE = auto()
    ALTERNATIVE = auto()
    ALSO_ACCEPT = auto()


@dataclass
class Variant:
    """Another way to fill in an answer cell: a mistake, an alternative or an accepted answer."""

    kind: VariantKind
    name: str
    message: str
    credit: float
    body: str
    cell: int
    ruled_out: bool = False  # right, but by a library that the question forbids
    sign: str = ""  # what a scored question's mistake shows


@dataclass
class Declared:
    call: str  # question, choice or rubric
    id: str
    variable: str
    minutes: float
    level: Level
    reasons: dict[str, str]  # a concept question's explanations, by letter
    hints: list[str]
    rubric: str


@dataclass
class Block:
    """One question's cells."""

    prompt: MasterCell
    declaration: MasterCell
    answer: MasterCell
    check: MasterCell | None
    declared: Declared
    variants: list[Variant] = field(default_factory=list)

    @property
    def id(self) -> str:
        return self.declared.id

    @property
    def minutes(self) -> int:
        """As declared, or else estimated from the words to read and the lines to write."""
        lines = sum(region[2].count("\n") for region in SOLUTION.finditer(self.answer.source))
        computing = 2 + words_in(self.prompt.source) / 60 + 1.5 * lines
        estimate = {"choice": 2, "rubric": 8}.get(self.declared.call, computing)
        return round(self.declared.minutes or estimate)

    @property
    def points(self) -> float:
        return (self.check or self.answer).points

    @property
    def solution(self) -> str:
        return SOLUTION.sub(lambda region: region[2].rstrip("\n"), self.answer.source)

    @property
    def given_line(self) -> str:
        lines = self.answer.source.splitlines()
        for statement in statements(self.answer.source):
            text = "\n".join(lines[statement.lineno - 1 : statement.end_lineno])
            if "lab.given(" in text:
                return text
        return ""

    def code_of(self, variant: Variant) -> str:
        return f"{self.given_line}\n{variant.body}".strip()

    @property
    def stub(self) -> str:
        variable = self.declared.variable

        def blank(region: re.Match[str]) -> str:
            sets_answer = not region[1] and variable in names_in(textwrap.dedent(region[2])).binds
            return f"{region[1]}{variable + ' = ' if sets_answer else ''}...  # YOUR CODE HERE"

        return SOLUTION.sub(blank, self.answer.source)


def cell_fault(lab: str, cell: MasterCell, problem: str) -> Refusal:
    question = f", question {cell.question}" if cell.question else ""
    opening = cell.source.strip().split("\n")[0][:50]
    return Refusal(f"{lab}{question}, cell {cell.number} ({opening!r}): {problem}")


def read_block(lab: str, cells: list[MasterCell]) -> Block:
    def only(what: str, *roles: Role) -> MasterCell:
        found = [cell for cell in cells if cell.role in roles]
        if len(found) != 1:
            problem = f"a question needs exactly one {what}, and this one has {len(found)}."
            raise cell_fault(lab, cells[0], problem)
        return found[0]

    declaration = only("lab.question, lab.choice or lab.rubric cell", Role.DECLARATION)
    declared = _read_declaration(lab, declaration)
    for cell in cells:
        if cell.role not in (Role.TEXT, Role.EXAMPLE, Role.SETUP, Role.AUTHOR):
            cell.question = declared.id
    answer = only("cell marked as an answer", Role.ANSWER, Role.WRITTEN)
    if answer.role is Role.WRITTEN and declared.call != "rubric":
        raise cell_fault(lab, answer, "only lab.rubric takes Markdown. Change its type to Code.")
    if answer.role is Role.ANSWER and declared.call == "rubric":
        raise cell_fault(lab, answer, "lab.rubric takes a written answer. Make this Markdown.")
    check = only("cell marked 'Autograded tests'", Role.CHECK) if declared.variable else None
    variants = [_read_variant(lab, cell) for cell in cells if cell.role is Role.VARIANT]
    if len({variant.name for variant in variants}) < len(variants):
        raise cell_fault(lab, cells[0], "two of its mistakes or alternatives share a name.")
    block = Block(cells[0], declaration, answer, check, declared, variants)
    if check:
        if not CHECK.fullmatch(check.source) or CHECK.findall(check.source) != [declared.id]:
            raise cell_fault(lab, check, f'it must read lab.check("{declared.id}") and no more.')
        if not SOLUTION.search(answer.source):
            problem = "put the solution between ### BEGIN SOLUTION and ### END SOLUTION."
            raise cell_fault(lab, answer, problem)
        _parsed(lab, answer)
    return block


def _parsed(lab: str, cell: MasterCell) -> ast.Module:
    try:
        return ast.parse(cell.source)
    except SyntaxError as error:
        problem = f"mend the syntax error on its line {error.lineno}: {error.msg}."
        raise cell_fault(lab, cell, problem) from None


def _read_declaration(lab: str, cell: MasterCell) -> Declared:
    for node in ast.walk(_parsed(lab, cell)):
        match node:
            case ast.Call(ast.Attribute(ast.Name("lab"), "question" | "choice" | "rubric" as call)):
                break
    else:
        raise cell_fault(lab, cell, "call lab.question, lab.choice or lab.rubric here.")
    given = dict(zip(("question_id", "variable"), node.args, strict=False))
    given |= {word.arg or "": word.value for word in node.keywords}

    def literal(name: str, default: object = None) -> Any:
        return getattr(given[name], "value", None) if name in given else default

    name, minutes, level = literal("question_id"), literal("minutes", 0), literal("level", "core")
    variable = "" if call == "rubric" else literal("variable")
    if not (isinstance(name, str) and USABLE_ID.fullmatch(name)):
        raise cell_fault(lab, cell, "start with an id of small letters, digits and hyphens.")
    if RESERVED_ID.fullmatch(name):
        raise cell_fault(
            lab, cell, f"every handout has its own cell called {name}. Choose another id."
        )
    if not isinstance(variable, str):
        raise cell_fault(lab, cell, "after the id, name the answer's variable in plain quotes.")
    if not isinstance(minutes, int | float) or level not in list(Level):
        raise cell_fault(lab, cell, 'minutes is a plain number, and level "core" or "advanced".')
    reasons = {word: " ".join(str(literal(word)).split()) for word in given if len(word) == 1}
    listed = getattr(given.get("hints"), "elts", [])
    hints = [" ".join(str(hint.value).split()) for hint in listed if isinstance(hint, ast.Constant)]
    rubric = textwrap.dedent(str(literal("variable", literal("text")))) if call == "rubric" else ""
    return Declared(call, name, variable, minutes, Level(level), reasons, hints, rubric.strip())


def _read_variant(lab: str, cell: MasterCell) -> Variant:
    def declared(
        name: str, message: str = "", credit: float = 0.0, ruled_out: bool = False, sign: str = ""
    ) -> tuple[str, str, float, bool, str]:
        return name, " ".join(message.split()), float(credit), ruled_out, sign

    first: Any = _parsed(lab, cell).body[0]
    try:
        kind = VariantKind(first.value.func.attr)
        name, message, credit, ruled_out, sign = declared(
            *map(ast.literal_eval, first.value.args),
            **{word.arg: ast.literal_eval(word.value) for word in first.value.keywords},
        )
    except (AttributeError, TypeError, ValueError) as error:
        problem = f'open the cell with lab.mistake("name", "message") in plain strings ({error}).'
        raise cell_fault(lab, cell, problem) from error
    if kind is VariantKind.MISTAKE and not (message and 0 <= credit < 1):
        raise cell_fault(lab, cell, "a mistake needs a message, and a credit from 0 to below 1.")
    body = "\n".join(cell.source.split("\n")[first.end_lineno :]).strip()
    credit = credit if kind is VariantKind.MISTAKE else 1.0
    return Variant(kind, name, message, credit, body, cell.number, ruled_out, sign)
