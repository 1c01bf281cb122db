"""Makes an assignment's key from its builds, and from what earlier releases handed out."""

import ast
import hashlib
from dataclasses import replace

from ..labcheck.question import Question
from ..labcheck.stored import dumps
from ..model.cells import Cell
from ..model.key import Draw, Key
from ..model.names import statements
from .blocks import Block
from .build import Build
from .compose import Composition, Pick
from .layout import model_answer
from .options import relettered


def _draw_code(block: Block) -> str:
    functions = [s for s in statements(block.declaration.source) if isinstance(s, ast.FunctionDef)]
    return "\n".join(ast.unparse(line) for function in functions for line in function.body)


def _question(pick: Pick, built: Build, draw: Draw) -> Question:
    question = relettered(built.instances[draw][pick.block.id], pick.letters)
    return replace(question, id=pick.id, title=pick.title, points=pick.points)


def new_key(composition: Composition, cells: list[Cell], builds: dict[str, Build]) -> Key:
    picks = composition.picks
    computed = [pick for pick in picks if pick.block.check]
    key = Key(
        composition.name,
        composition.assignment.name,
        master=composition.digest,
        digest="",
        cells=cells,
        solutions={pick.id: model_answer(composition, pick) for pick in picks},
        given_lines={pick.id: pick.code(pick.block.given_line) for pick in computed},
        draws={pick.id: _draw_code(pick.block) for pick in computed},
        instances={
            draw: [_question(pick, builds[pick.master.lab], draw) for pick in computed]
            for draw in Draw
        },
        titles={pick.id: pick.title for pick in picks},
        rubrics={
            p.id: builds[p.master.lab].rubrics[p.block.id] for p in picks if not p.block.check
        },
        example_outputs=[],
        rubric_points={p.id: p.block.points for p in picks if not p.block.check},
        origins={pick.id: pick.origin for pick in picks},
        letters={pick.id: pick.letters for pick in picks if pick.letters},
    )
    if composition.lab:
        built = builds[composition.lab.lab]
        shown = [cell.id for cell in cells]
        key.example_outputs = [out for name in shown for out in built.example_outputs.get(name, [])]
        key.footprints = {
            name: built.footprints[name] for name in shown if name in built.footprints
        }
    marks_depend_on = [key.cells, key.instances[Draw.GRADED], key.instances[Draw.SPARE]]
    key.digest = hashlib.sha256(dumps(marks_depend_on).encode()).hexdigest()
    return key


def remember(old: Key, key: Key) -> None:
    """Keep what grading needs for students who still have an earlier release."""
    sources = {cell.id: key.languages_of(cell) for cell in key.cells}
    earlier = old.earlier_sources | {cell.id: old.releases_of(cell) for cell in old.cells}
    for name, texts in earlier.items():
        if others := [text for text in dict.fromkeys(texts) if text not in sources.get(name, [])]:
            key.earlier_sources[name] = others
    for name, question in key.questions.items():
        was = [old.questions[name].variable] if name in old.questions else []
        names = dict.fromkeys([*was, *old.earlier_variables.get(name, [])])
        if others := [variable for variable in names if variable != question.variable]:
            key.earlier_variables[name] = others
    # Public values will do, as no mark depends on them.
    gone = [*old.instances[Draw.PRACTICE], *old.dropped]
    key.dropped = [q.without_answers() for q in gone if q.id not in key.questions]
    key.origins, key.letters = old.origins | key.origins, old.letters | key.letters
