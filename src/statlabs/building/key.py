"""Makes an assignment's key from a build, and from what earlier releases handed out."""

import ast
import hashlib

from ..labcheck.stored import dumps
from ..model.key import Draw, Key
from ..model.names import statements
from ..store.course import Course
from .build import Build
from .handout import student_cells
from .master import Block, Master, read_master


def is_stale(course: Course, key: Key) -> bool:
    return read_master(course.master(key.lab)).digest(course.data) != key.master


def _draw_code(block: Block) -> str:
    functions = [s for s in statements(block.declaration.source) if isinstance(s, ast.FunctionDef)]
    return "\n".join(ast.unparse(line) for function in functions for line in function.body)


def new_key(master: Master, built: Build, assignment: str, digest: str, old: Key | None) -> Key:
    computed = [block for block in master.blocks if block.check]
    key = Key(
        assignment,
        master.lab,
        master=digest,
        digest="",
        cells=student_cells(master, built, assignment),
        solutions={block.id: block.solution for block in master.blocks},
        given_lines={block.id: block.given_line for block in computed},
        draws={block.id: _draw_code(block) for block in computed},
        instances={draw: list(found.values()) for draw, found in built.instances.items()},
        titles={block.id: block.title for block in master.blocks},
        rubrics=built.rubrics,
        example_outputs=built.example_outputs,
        footprints=built.footprints,
    )
    if old:
        _remember(old, key)
    marks_depend_on = [key.cells, key.instances[Draw.GRADED], key.instances[Draw.SPARE]]
    key.digest = hashlib.sha256(dumps(marks_depend_on).encode()).hexdigest()
    return key


def _remember(old: Key, key: Key) -> None:
    sources = {cell.id: cell.source for cell in key.cells}
    earlier = old.earlier_sources | {cell.id: old.releases_of(cell) for cell in old.cells}
    for name, texts in earlier.items():
        if others := [text for text in dict.fromkeys(texts) if text != sources.get(name)]:
            key.earlier_sources[name] = others
    for name, question in key.questions.items():
        was = [old.questions[name].variable] if name in old.questions else []
        names = dict.fromkeys([*was, *old.earlier_variables.get(name, [])])
        if others := [variable for variable in names if variable != question.variable]:
            key.earlier_variables[name] = others
    # Public values will do, as no mark depends on them.
    gone = [*old.instances[Draw.PRACTICE], *old.dropped]
    key.dropped = [q.without_answers() for q in gone if q.id not in key.questions]
