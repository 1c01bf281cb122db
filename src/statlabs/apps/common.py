"""What several commands need."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from ..model.errors import Refusal
from ..store.course import Course

if TYPE_CHECKING:
    from ..model.standing import Standing

NEEDS_A_TA = 3


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(line)


def standings_on(course: Course, name: str, auto_only: bool = False) -> list["Standing"]:
    from ..model.standing import State
    from ..store.gradebook import Gradebook
    from ..term.standing import standings

    with Gradebook(course) as book:
        found = standings(course, book, name, auto_only)
    if all(standing.state is State.MISSING for standing in found):
        raise Refusal(f"Nothing is handed in for {name}.")
    return found


def out_file(course: Course, name: str, ending: str) -> Path:
    return course.out / f"{course.full_name(name)}-{ending}"
