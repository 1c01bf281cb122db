"""Reads a master notebook into cells with roles, grouped by question."""

import ast
import hashlib
import json
import re
import textwrap
from dataclasses import dataclass, field
from enum import StrEnum, auto
from pathlib import Path
from typing import Any

from ..model.cells import Role
from ..model.errors import Refusal
from ..model.names import names_in, statements

PROMPT = "### Question:"
SOLUTION = re.compile(
    r"^([ \t]*)### BEGIN SOLUTION.*?\n(.*?)^[ \t]*### END SOLUTION.*?$", re.S | re.M
)
DECLARATION = re.compile(r"^@?lab\.(question|choice|rubric)\(", re.M)
VARIANT = re.compile(r"^lab\.(mistake|alternative|also_accept)\(", re.M)
AUTHOR_ONLY = re.compile(r"\blab\.(quotes|reference|solve)\(|^# Author only", re.M)
CHECK = re.compile(r"""lab\.check\(\s*["']([\w-]+)["']\s*\)""")


@dataclass
class MasterCell:
    """Its fields, in this order, make up the digest that keys store."""

    number: int
    id: str
    role: Role
    source: str
    points: float = 0.0
    question: str = ""


class Way(StrEnum):
    MISTAKE = auto()
    ALTERNATIVE = auto()
    ALSO_ACCEPT = auto()


@dataclass
class Variant:
    """Another way to fill in an answer cell: a mistake, an alternative or an accepted answer."""

    kind: Way
    name: str
    message: str
    credit: float
    body: str
    cell: int


@dataclass
class Block:
    """One question's cells."""

    prompt: MasterCell
    declaration: MasterCell
    answer: MasterCell
    check: MasterCell | None
    title: str
    variants: list[Variant] = field(default_factory=list)

    @property
    def id(self) -> str:
        return self.prompt.question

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

    def stub(self, variable: str) -> str:
        def blank(region: re.Match[str]) -> str:
            sets_answer = not region[1] and variable in names_in(textwrap.dedent(region[2])).binds
            return f"{region[1]}{variable + ' = ' if sets_answer else ''}...  # YOUR CODE HERE"

        return SOLUTION.sub(blank, self.answer.source)


@dataclass
class Master:
    lab: str
    cells: list[MasterCell]
    blocks: list[Block]

    @property
    def data_sets(self) -> list[str]:
        code = "\n".join(cell.source for cell in self.cells)
        return sorted(set(re.findall(r"""lab\.data\(\s*["']([\w-]+)["']""", code)))

    def digest(self, data_folder: Path) -> str:
        """Changes with the cells or the data, but not with outputs or line endings."""
        content = hashlib.sha256(json.dumps(self.cells, default=vars).encode())
        for name in self.data_sets:
            path = data_folder / f"{name}.csv"
            if not path.exists():
                raise Refusal(f'{self.lab} calls lab.data("{name}"), so add data/{name}.csv.')
            content.update(path.read_bytes().replace(b"\r\n", b"\n"))
        return content.hexdigest()


def cell_fault(lab: str, cell: MasterCell, problem: str) -> Refusal:
    question = f", question {cell.question}" if cell.question else ""
    opening = cell.source.strip().split("\n")[0][:50]
    return Refusal(f"{lab}{question}, cell {cell.number} ({opening!r}): {problem}")


def _role(stored: Any, source: str) -> Role:
    nbgrader = stored["metadata"].get("nbgrader", {})
    if stored["cell_type"] != "code":
        if source.startswith(PROMPT):
            return Role.PROMPT
        return Role.WRITTEN if nbgrader.get("solution") else Role.TEXT
    for role, applies in (
        (Role.DECLARATION, DECLARATION.search(source)),
        (Role.VARIANT, VARIANT.search(source)),
        (Role.AUTHOR, AUTHOR_ONLY.search(source)),
        (Role.ANSWER, nbgrader.get("solution")),
        (Role.CHECK, nbgrader.get("grade")),
        (Role.SETUP, nbgrader.get("locked")),
    ):
        if applies:
            return role
    return Role.EXAMPLE


def read_master(path: Path) -> Master:
    lab, cells = path.stem, []
    try:
        stored_cells = json.loads(path.read_bytes())["cells"]
    except ValueError as error:
        raise Refusal(f"{path} is not a readable notebook: {error}") from error
    for number, stored in enumerate(stored_cells, start=1):
        source = "".join(stored["source"]).strip()
        points = float(stored["metadata"].get("nbgrader", {}).get("points", 0))
        cell = MasterCell(
            number, stored.get("id", f"cell-{number}"), _role(stored, source), source, points
        )
        if cell.role in (Role.TEXT, Role.EXAMPLE) and "BEGIN SOLUTION" in source:
            fix = "Autograded answer" if cell.role is Role.EXAMPLE else "Manually graded answer"
            raise cell_fault(lab, cell, f"it holds a solution, so mark it as '{fix}'.")
        if cell.role is Role.EXAMPLE and CHECK.search(source):
            raise cell_fault(lab, cell, "mark it as 'Autograded tests' and give it points.")
        if source:
            cells.append(cell)
    starts = [position for position, cell in enumerate(cells) if cell.role is Role.PROMPT]
    if not starts:
        raise Refusal(f"{lab} has no question. A prompt starts with '{PROMPT} its title'.")
    for cell in cells[: starts[0]]:
        if cell.role in (Role.DECLARATION, Role.ANSWER, Role.WRITTEN, Role.CHECK, Role.VARIANT):
            raise cell_fault(lab, cell, f"put a prompt that starts with '{PROMPT}' above it.")
    blocks: list[Block] = []
    for start, stop in zip(starts, [*starts[1:], len(cells)], strict=True):
        block = _read_block(lab, cells[start:stop], len(blocks) + 1)
        if block.id in [earlier.id for earlier in blocks]:
            raise cell_fault(lab, block.declaration, "another question has this id. Rename one.")
        blocks.append(block)
    return Master(lab, cells, blocks)


def _read_block(lab: str, cells: list[MasterCell], number: int) -> Block:
    def only(what: str, *roles: Role) -> MasterCell:
        found = [cell for cell in cells if cell.role in roles]
        if len(found) != 1:
            problem = f"a question needs exactly one {what}, and this one has {len(found)}."
            raise cell_fault(lab, cells[0], problem)
        return found[0]

    prompt = cells[0]
    declaration = only("lab.question, lab.choice or lab.rubric cell", Role.DECLARATION)
    named = re.search(
        r"""lab\.(?:question|choice|rubric)\(\s*["']([a-z0-9-]{1,50})["']""", declaration.source
    )
    if not named:
        raise cell_fault(lab, declaration, "start with an id of small letters, digits and hyphens.")
    for cell in cells:
        if cell.role not in (Role.TEXT, Role.EXAMPLE, Role.SETUP, Role.AUTHOR):
            cell.question = named[1]
    answer = only("cell marked as an answer", Role.ANSWER, Role.WRITTEN)
    if (answer.role is Role.WRITTEN) != ("lab.rubric(" in declaration.source):
        raise cell_fault(lab, declaration, "a written answer, and no other, takes lab.rubric.")
    check = None
    if answer.role is Role.ANSWER:
        check = only("cell marked 'Autograded tests'", Role.CHECK)
        if not CHECK.fullmatch(check.source) or CHECK.findall(check.source) != [named[1]]:
            raise cell_fault(lab, check, f'it must read lab.check("{named[1]}") and no more.')
        if not SOLUTION.search(answer.source):
            problem = "put the solution between ### BEGIN SOLUTION and ### END SOLUTION."
            raise cell_fault(lab, answer, problem)
    title = prompt.source.split("\n")[0].removeprefix(PROMPT).strip()
    variants = [_read_variant(lab, cell) for cell in cells if cell.role is Role.VARIANT]
    if len({variant.name for variant in variants}) < len(variants):
        raise cell_fault(lab, prompt, "two of its mistakes or alternatives share a name.")
    return Block(prompt, declaration, answer, check, f"Question {number}. {title}", variants)


def _read_variant(lab: str, cell: MasterCell) -> Variant:
    def declared(name: str, message: str = "", credit: float = 0.0) -> tuple[str, str, float]:
        return name, " ".join(message.split()), float(credit)

    try:
        first: Any = ast.parse(cell.source).body[0]
        kind = Way(first.value.func.attr)
        name, message, credit = declared(
            *map(ast.literal_eval, first.value.args),
            **{word.arg: ast.literal_eval(word.value) for word in first.value.keywords},
        )
    except (SyntaxError, AttributeError, TypeError, ValueError) as error:
        problem = f'open the cell with lab.mistake("name", "message") in plain strings ({error}).'
        raise cell_fault(lab, cell, problem) from error
    if kind is Way.MISTAKE and not (message and 0 <= credit < 1):
        raise cell_fault(lab, cell, "a mistake needs a message, and a credit from 0 to below 1.")
    body = "\n".join(cell.source.split("\n")[first.end_lineno :]).strip()
    return Variant(kind, name, message, credit if kind is Way.MISTAKE else 1.0, body, cell.number)
