"""Decides the questions that grading sent to a TA, for one student or for all who share a cause."""

from dataclasses import replace
from functools import partial

from ..model.decisions import Action, Mark
from ..model.errors import Refusal
from ..model.standing import Standing
from ..store.course import Course
from .history import Log
from .roster import Roster
from .standing import changing, standings


def decide_reviews(
    course: Course,
    name: str,
    case: str | None,
    student: str | None,
    accept: bool,
    reason: str | None = None,
) -> list[tuple[str, str]]:
    """Returns each student and question that was decided.

    The decision is nbgrader's own manual mark, so Formgrader shows it and can change it.
    """
    decided = []
    with changing(course, course.assignments(name)) as book:
        lab = course.lab_of(name)
        only = Roster.up_to_date(course, book).student(student, lab).id if student else None
        log = Log(book, lab, reason)
        for standing in standings(course, book, name):
            if standing.key is None or only not in (None, standing.student):
                continue
            reviews = standing.reviews.items()
            chosen = [q for q, review in reviews if case in (None, q, review.case(q))]
            change = partial(_decided, standing, chosen, accept)
            book.marks.revise(standing.key.assignment, standing.student, change)
            for question in chosen:
                log.add(standing.student, Action.ACCEPT if accept else Action.REJECT, question)
                decided.append((standing.student, question))
    if not decided:
        raise Refusal(f"No such case is waiting. List them with: statlabs review {name}")
    return decided


def _decided(
    standing: Standing, chosen: list[str], accept: bool, question: str, mark: Mark
) -> Mark:
    if question not in chosen or not (standing.result and standing.key):
        return mark
    at_stake = standing.result.questions[question].at_stake * standing.key.points[question]
    # Turned down, it keeps no manual mark, so that a later correction can still raise it.
    return replace(mark, manual=at_stake if accept else None, needs_marking=False)
