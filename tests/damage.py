"""Random damage that an honest student's editor or mouse could do to a notebook."""

import copy

from support import code_cell, text

from statlabs.model.names import statements


def _is_answer(cell):
    return "# Answer:" in text(cell)


def paste_twice(cells, rng):
    position = rng.randrange(len(cells))
    cells.insert(position + 1, copy.deepcopy(cells[position]))


def delete(cells, rng):
    spare = [c for c in cells if "Answer:" not in text(c) and not c.get("part of an answer")]
    for cell in rng.sample(spare, 8):
        cells[:] = [other for other in cells if other is not cell]


def move(cells, rng):
    for _ in range(4):
        cell = cells.pop(
            rng.choice([n for n, c in enumerate(cells) if not c.get("part of an answer")])
        )
        cells.insert(rng.randrange(len(cells)), cell)


def change_type(cells, rng):
    for cell in rng.sample([c for c in cells if not c.get("part of an answer")], 6):
        cell["cell_type"] = (
            rng.choice(["markdown", "raw"]) if cell["cell_type"] == "code" else "code"
        )


def split_answer(cells, rng):
    long = [
        n
        for n, cell in enumerate(cells)
        if _is_answer(cell) and cell["cell_type"] == "code" and len(statements(text(cell))) > 1
    ]
    if long:
        position = rng.choice(long)
        lines = text(cells[position]).split("\n")
        cut = rng.choice(statements(text(cells[position]))[1:]).lineno - 1
        halves = ["\n".join(lines[:cut]), "\n".join(lines[cut:])]
        whole = {**cells[position], "part of an answer": True}
        cells[position : position + 1] = [{**whole, "source": half} for half in halves]


def retype_answer(cells, rng):
    position = rng.choice([n for n, cell in enumerate(cells) if _is_answer(cell)])
    if not cells[position].get("part of an answer"):
        source = text(cells[position]).partition("\n")[2]
        cells[position] = {**code_cell(source), "part of an answer": True}


def strip_metadata(cells, rng):
    for cell in cells:
        cell["metadata"] = {}
        cell.pop("id", None)


def add_scratch_work(cells, rng):
    for source in ("scratch = 1 / 0", "print('hello')", "this is not python", "%who"):
        cells.insert(rng.randrange(len(cells)), code_cell(source))


def windows_line_ends(cells, rng):
    for cell in cells:
        cell["source"] = text(cell).replace("\r", "").replace("\n", "\r\n")


DAMAGE = [
    paste_twice, delete, move, change_type, split_answer, retype_answer, strip_metadata,
    add_scratch_work, windows_line_ends,
]  # fmt: skip


def damage(notebook, rng):
    chosen = rng.choices(DAMAGE, k=rng.randint(2, 5))
    for harm in chosen:
        harm(notebook["cells"], rng)
    return [harm.__name__ for harm in chosen]
