"""Writes each student's feedback page, for the exchange and as a zip for the LMS."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from markupsafe import Markup

from ..building.solution import explain_options
from ..labcheck.messages import say
from ..model.cells import Role
from ..model.decisions import Mark
from ..model.key import Key
from ..model.result import Passage, QuestionResult
from ..model.standing import Standing, State
from ..store.course import Course
from ..store.files import write_whole, write_zip
from ..term.collect import RESERVED
from ..term.secrecy import still_open
from ..term.standing import changing, standings
from .messages import headline, message
from .passages import passage_html
from .render import render


@dataclass
class Section:
    """One question on the page."""

    id: str
    title: str
    prompt: str
    points: float
    mark: Mark | None  # None while it would give the answer away
    work: list[tuple[Passage, Markup]]
    style: str
    headline: str
    message: str
    explanations: str = ""


@dataclass
class Feedback:
    pages: list[tuple[Standing, Path | None]]  # held and stale work gets none
    withheld_because: str  # why the concept questions' answers are left out, if they are


def _section(
    course: Course, standing: Standing, key: Key, name: str, entry: QuestionResult, withhold: bool
) -> Section:
    def picture(file_name: str) -> bytes:
        return course.picture(standing.student, key.assignment, file_name).read_bytes()

    section = Section(
        name,
        key.titles[name],
        next(c.source for c in key.cells if c.role is Role.PROMPT and c.question == name),
        key.points[name],
        standing.marks[name],
        [(passage, Markup(passage_html(passage, picture))) for passage in entry.work],
        style=entry.outcome,
        headline=headline(entry),
        message=message(key, name, entry),
    )
    if name in standing.reviews:
        section.headline = say("feedback.in-review")
        section.message += "\n\n" + say("feedback.in-review-message")
    if name not in key.questions or not key.questions[name].is_choice:
        return section
    if withhold:
        section.headline, section.message = (
            say("feedback.withheld"),
            say("feedback.withheld-message"),
        )
        return replace(section, mark=None, style="")
    return replace(section, explanations=explain_options(key, name))


def _write_page(course: Course, standing: Standing, withhold: bool) -> Path:
    key, result = standing.key, standing.result
    assert key is not None
    folder = course.folder("feedback", standing.student, key.assignment)
    sections = [
        _section(course, standing, key, name, result.questions[name], withhold)
        for name in key.points
        if result and standing.marks
    ]
    page = folder / f"{key.assignment}.html"
    write_whole(page, render("feedback.html", standing=standing, questions=sections))
    for stamp in RESERVED:  # the exchange addresses feedback by these
        origin = course.folder("submitted", standing.student, key.assignment) / stamp
        if origin.is_file() and not origin.is_symlink():
            shutil.copyfile(origin, folder / stamp)
    return page


def write_feedback(
    course: Course,
    assignments: list[str],
    only: Callable[[str], bool] = lambda student: True,
    reveal: bool = False,
) -> Feedback:
    """For those who handed in one of these versions of a lab."""
    lab = course.lab_of(assignments[0])
    with changing(course, assignments) as book:
        feedback = Feedback([], "" if reveal else still_open(course, book, lab))
        handed_in = {s for name in assignments for s in course.students_who_submitted(name)}
        for standing in standings(course, book, lab):
            student = standing.student
            if standing.state is State.MISSING or student not in handed_in or not only(student):
                continue
            if standing.raw is None:
                for version in assignments:
                    shutil.rmtree(course.folder("feedback", student, version), ignore_errors=True)
                feedback.pages.append((standing, None))
            else:
                page = _write_page(course, standing, bool(feedback.withheld_because))
                feedback.pages.append((standing, page))
    return feedback


def zip_feedback(path: Path, pages: list[tuple[Standing, Path | None]]) -> None:
    def entries() -> Iterator[tuple[str, bytes]]:
        for standing, page in pages:
            if page:
                prefix = standing.receipt and standing.receipt.returns_as
                yield f"{prefix or standing.student + '_'}feedback.html", page.read_bytes()

    write_zip(path, entries())
