"""The table that `statlabs questions` prints."""

from collections.abc import Iterator

from ..building.compose import compose
from ..building.layout import student_cells, total_minutes
from ..model.text import counted
from ..store.course import Course
from ..store.keys import load_key


def question_lines(course: Course, name: str) -> Iterator[str]:
    released = load_key(course, name) if course.key(name).exists() else None
    if course.is_ordinary(name):
        yield f"{name}: an ordinary nbgrader assignment{'' if released else ', not released yet'}"
        for question, score in released.points.items() if released else ():
            yield f"  {question}: {counted(score, 'point')}"
        return
    composition = compose(course, name, released)
    picks, minutes = composition.picks, total_minutes(composition, student_cells(composition))
    reading = minutes - sum(pick.block.minutes for pick in picks)
    points = counted(sum(pick.points for pick in picks), "point")
    size = f"{counted(len(picks), 'question')}, {points}"
    yield f"{name}: {size}, {minutes} minutes ({reading} of them reading)"
    rows = [("id", "level", "minutes", "points", "title")]
    for pick in picks:
        block, worth = pick.block, f"{pick.points:g}"
        rows.append((pick.id, block.declared.level, str(block.minutes), worth, block.prompt.title))
    width = max(len(row[0]) for row in rows)
    yield from (f"  {a:<{width}}  {b:<8}  {c:>7}  {d:>6}  {e}" for a, b, c, d, e in rows)
    blocks, picked = composition.lab.blocks if composition.lab else [], {p.block.id for p in picks}
    if left_out := [block.id for block in blocks if block.id not in picked]:
        yield f"  Left out: {', '.join(left_out)}"
