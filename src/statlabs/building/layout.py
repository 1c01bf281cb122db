"""Lays out a handout's cells: a lab with what is left out gone, or questions on their own."""

import re
from dataclasses import replace
from itertools import count

from ..labcheck.messages import say
from ..model.assignment import Level
from ..model.cells import Cell, Role
from ..model.text import words_in
from .blocks import SOLUTION, MasterCell, cell_fault
from .compose import Composition, Pick
from .master import Master
from .options import reordered_prompt
from .setup import as_cell, setup_for
from .spans import code_for, prose_for

WORDS_A_MINUTE, EXAMPLE_LINES_A_MINUTE = 200, 10
STATED_TIME = re.compile(r"\*\*Time:\*\* about \d+ minutes\.")
OPTIONAL = re.compile(r"^## (?:Key terms|Going further|Before you hand in)", re.M)
TIME_GOES_HERE = "<!-- Time -->"


def student_cells(composition: Composition, minutes: int = 0) -> list[Cell]:
    """A translation is given the `minutes` of the English."""
    lab, assignment = composition.lab, composition.assignment
    cells = _within_the_lab(composition, lab) if lab else _on_their_own(composition)
    cells = _with_totals(cells, composition, minutes or total_minutes(composition, cells))
    last_cell = "lab.summary()" if assignment.exam else "lab.summary()\nlab.rehearse()"
    what_it_does = say("handout.lists" if assignment.exam else "handout.rehearses")
    steps = say(
        "handout.on-your-own" if assignment.self_study else "handout.handing-in", what_it_does
    )
    return [*cells, Cell("handing-in", steps, Role.TEXT), Cell("summary", last_cell, Role.EXAMPLE)]


def reading_minutes(cells: list[Cell]) -> int:
    """An estimate for the prose and worked examples. Key terms and what follows are optional."""
    prose = "\n".join(cell.source for cell in cells if cell.role is Role.TEXT)
    words = words_in(OPTIONAL.split(prose)[0])
    lines = sum(
        cell.source.count("\n") + 1
        for cell in cells
        if cell.role is Role.EXAMPLE and cell.id != "summary"
    )
    return round(words / WORDS_A_MINUTE + lines / EXAMPLE_LINES_A_MINUTE)


def total_minutes(composition: Composition, cells: list[Cell]) -> int:
    reading = reading_minutes(cells) if composition.lab else 0
    return reading + sum(pick.block.minutes for pick in composition.picks)


def _with_totals(cells: list[Cell], composition: Composition, minutes: int) -> list[Cell]:
    points = sum(pick.points for pick in composition.picks)
    totals = say("handout.totals", max(5 * round(minutes / 5), 5), points)
    first, *others = (
        cells if cells[0].role is Role.TEXT else [Cell("totals", "", Role.TEXT), *cells]
    )
    above, stated, below = STATED_TIME.sub(TIME_GOES_HERE, first.source).partition(TIME_GOES_HERE)
    text = above + totals + below if stated else f"{above}\n\n{totals}".strip()
    if title := composition.assignment.title:
        text = f"# {title}\n" + (text.partition("\n")[2] if text.startswith("# ") else f"\n{text}")
    return [replace(first, source=f"{text}\n\n{say('handout.after-a-restart')}"), *others]


def _question_cell(composition: Composition, pick: Pick, cell: MasterCell) -> list[Cell]:
    name, block = pick.id, pick.block
    if cell.role is Role.PROMPT:
        present = [other.block.id for other in composition.picks]
        body = prose_for(cell.source, present, bool(composition.lab)).partition("\n")[2]
        body, pictures = pick.master.with_pictures(cell, reordered_prompt(body, pick.letters))
        worth = say("handout.one-point" if pick.points == 1 else "handout.points", pick.points)
        if composition.lab and block.declared.level is Level.ADVANCED:
            worth = say("handout.advanced", worth)
        text = f"### {pick.title} ({worth})\n{body}"
        return [Cell(f"{name}-prompt", text, cell.role, name, attachments=pictures)]
    if cell.role is Role.ANSWER:
        return [
            Cell(f"{name}-answer", f"# Answer: {name}\n{pick.code(block.stub)}", cell.role, name)
        ]
    if cell.role is Role.CHECK:
        source, solution = pick.code(cell.source), f"```python\n{pick.code(block.solution)}\n```"
    else:
        source = f"<!-- Answer: {name} -->\nYOUR ANSWER HERE"
        solution = model_answer(composition, pick)
    cells = [Cell(name, source, cell.role, name, pick.points)]
    if composition.assignment.self_study:
        summary = say("handout.worked-solution")
        folded = f"<details><summary>{summary}</summary>\n\n{solution}\n\n</details>"
        cells.append(Cell(f"{name}-solution", folded, Role.TEXT))
    return cells


def model_answer(composition: Composition, pick: Pick) -> str:
    if pick.block.check:
        return pick.code(pick.block.solution)
    present = [other.block.id for other in composition.picks]
    return prose_for(pick.block.solution, present, bool(composition.lab))


def _within_the_lab(composition: Composition, lab: Master) -> list[Cell]:
    picks = {pick.block.id: pick for pick in composition.picks}
    cells, sections = [], count(1)
    for cell in lab.cells:
        if not cell.role.is_handed_out or (cell.question and cell.question not in picks):
            continue
        if cell.question:
            laid_out = _question_cell(composition, picks[cell.question], cell)
        elif cell.role is Role.TEXT:
            text, pictures = lab.with_pictures(cell, prose_for(cell.source, picks, in_the_lab=True))
            if len(picks) < len(lab.blocks):
                text = re.sub(r"^## \d+\. ", lambda _: f"## {next(sections)}. ", text, flags=re.M)
            laid_out = [Cell(cell.id, text, cell.role, attachments=pictures)]
        else:
            code = SOLUTION.sub("from labcheck import Lab", code_for(cell.source, picks))
            code = re.sub(rf"""Lab\(["']{lab.lab}["']\)""", f'Lab("{composition.name}")', code)
            laid_out = [Cell(cell.id, code, cell.role)]
        _refuse_talk_of_what_is_gone(lab, cell, laid_out, picks)
        cells += [new for new in laid_out if new.source]
    return cells


def _refuse_talk_of_what_is_gone(
    lab: Master, cell: MasterCell, laid_out: list[Cell], picks: dict[str, Pick]
) -> None:
    for gone in (block for block in lab.blocks if block.id not in picks):
        variable = gone.declared.variable or "no variable"
        mention = re.compile(rf"""`{variable}[`(]|lab\.\w+\(\s*["']{gone.id}["']""")
        if any(mention.search(new.source) for new in laid_out):
            marker = (
                f"<!-- For: {gone.id} -->...<!-- End -->"
                if cell.role.is_prose
                else f"# For: {gone.id}"
            )
            problem = f"it speaks of {gone.id}, which is left out. Mark that part with {marker}"
            raise cell_fault(lab.lab, cell, problem)


def _on_their_own(composition: Composition) -> list[Cell]:
    assignment = composition.assignment
    checks = say("handout.exam-checks" if assignment.exam else "handout.checks")
    opening = f'from labcheck import Lab\n\nlab = Lab("{composition.name}")'
    cells = [
        Cell("title", f"# {assignment.name}\n\n{say('handout.how-it-works')} {checks}", Role.TEXT),
        Cell("open-the-lab", opening, Role.SETUP),
    ]
    in_force, latest = set[str](), ""
    for pick in composition.picks:
        if pick.master.lab != latest:  # another lab's cells may have used the same names
            in_force, latest = set(), pick.master.lab
        if new := [statement for statement in setup_for(pick) if statement not in in_force]:
            cells.append(Cell(f"{pick.id}-setup", as_cell(new), Role.SETUP))
            in_force.update(new)
        block = pick.block
        for cell in filter(None, (block.prompt, block.answer, block.check)):
            cells += _question_cell(composition, pick, cell)
    return cells
