"""What several commands need."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..store.course import Course

if TYPE_CHECKING:
    from ..model.standing import Standing

NEEDS_A_TA = 3


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(line)


def grade_and_report(course: Course, assignments: list[str], **options: Any) -> int:
    from .grading import grade

    run = grade(course, assignments, **options)
    print_lines(run.lines())
    return NEEDS_A_TA if run.held or run.in_review else 0


def standings_on(course: Course, name: str) -> list["Standing"]:
    from ..store.gradebook import Gradebook
    from ..term.standing import standings_or_refuse

    with Gradebook(course) as book:
        return standings_or_refuse(course, book, name)


def out_file(course: Course, name: str, ending: str) -> Path:
    return course.out / f"{course.full_name(name)}-{ending}"
