"""Writes each student's feedback page, where nbgrader's exchange will find it."""

import secrets
import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path

from markupsafe import Markup

from ..building.solution import explain_options
from ..labcheck.messages import say, speaking, translated
from ..model.cells import Cell, Role
from ..model.decisions import Mark
from ..model.handin import SECRET, TIMESTAMP
from ..model.key import Key
from ..model.result import Passage, QuestionResult
from ..model.standing import Standing, State
from ..store.course import Course
from ..store.files import write_folder
from ..term.secrecy import still_open
from ..term.standing import changing, standings
from ..translating.messages import words_for
from .messages import headline, message
from .passages import passage_html
from .render import render

# Beside a page that was written with --reveal, so that writing it again hides nothing.
REVEALED = ".revealed"


@dataclass
class Section:
    """One question on the page."""

    id: str
    title: str
    prompt: Cell
    points: float
    mark: Mark | None  # None while it would give the answer away
    work: list[tuple[Passage, Markup]]
    style: str
    headline: str
    message: str
    explanations: str = ""
    items: list[tuple[str, float]] = field(default_factory=list)  # of the rubric, with their worth

    @property
    def rubric(self) -> str:
        """The items earned, as Markdown."""
        lines = [say("feedback.item", translated(text), round(n, 2)) for text, n in self.items]
        return "\n".join([say("feedback.earned"), "", *lines]) if lines else ""

    @property
    def earned(self) -> float | None:
        """Without extra credit."""
        mark = self.mark
        return None if not mark or mark.score is None else mark.score - (mark.extra or 0)

    @property
    def mark_line(self) -> str:
        """As Markdown."""
        if not self.mark:
            return ""
        if self.earned is None:
            return say("feedback.unmarked")
        code = "feedback.mark" if self.mark.manual is None else "feedback.mark-by-hand"
        line = say(code, round(self.earned, 2), round(self.points, 2))
        return say("feedback.extra", line, round(self.mark.extra, 2)) if self.mark.extra else line


@dataclass
class Feedback:
    pages: list[tuple[Standing, Path | None]]  # held and stale work gets none
    withheld_because: str  # why the concept questions' answers are left out, if they are


def _section(
    course: Course, standing: Standing, key: Key, name: str, entry: QuestionResult, withhold: bool
) -> Section:
    def picture(file_name: str) -> bytes:
        return course.picture(standing.student, key.assignment, file_name).read_bytes()

    prompt = next(c for c in key.cells if c.role is Role.PROMPT and c.question == name)
    section = Section(
        name,
        translated(key.titles[name]),
        replace(prompt, source=translated(prompt.source)),
        key.points[name],
        standing.marks[name],
        [(passage, Markup(passage_html(passage, picture))) for passage in entry.work],
        style=entry.outcome,
        headline=headline(entry),
        message=message(key, name, entry),
    )
    if standing.marks[name].score is not None and standing.marks[name].earned:
        # The items that an answer earns are its model answer.
        section.items = [] if withhold else standing.marks[name].earned
        section.message += f"\n\n{say('feedback.items-withheld')}" if withhold else ""
    if standing.marks[name].overrides_the_check:
        section.style, section.headline = "", say("feedback.overridden")
        section.message = say("feedback.overridden-message", section.message)
    if name in standing.reviews:
        section.headline = say("feedback.in-review")
        section.message += "\n\n" + say("feedback.in-review-message")
    if name not in key.questions or not key.questions[name].is_choice:
        return section
    if withhold:
        section.headline = say("feedback.withheld")
        section.message = say("feedback.withheld-message")
        return replace(section, mark=None, style="")
    return replace(section, explanations=explain_options(key, name))


def sections_of(course: Course, standing: Standing, withhold: bool) -> list[Section]:
    key, result = standing.key, standing.result
    if not (key and result and standing.marks):
        return []
    return [
        _section(course, standing, key, name, result.questions[name], withhold)
        for name in key.points
    ]


def in_their_language(course: Course, standing: Standing) -> AbstractContextManager[None]:
    """That of the handout which the student worked in."""
    key, result = standing.key, standing.result
    return speaking(words_for(course, key, result.language) if key and result else {})


def addressee(standing: Standing) -> str:
    return f"{standing.name} ({standing.student})" if standing.name else standing.student


def _exchange_files(submitted: Path) -> dict[str, bytes]:
    """`nbgrader release_feedback` stops at a page without these, though only it can use them."""
    files = {TIMESTAMP: b"", SECRET: secrets.token_hex(64).encode()}
    for name in files:
        if (submitted / name).is_file() and not (submitted / name).is_symlink():
            files[name] = (submitted / name).read_bytes() or files[name]
    return files


def _write_page(course: Course, standing: Standing, assignment: str, withhold: bool) -> Path:
    with in_their_language(course, standing):
        questions, to = sections_of(course, standing, withhold), addressee(standing)
        page = render("feedback.html", standing=standing, to=to, questions=questions)
    submitted = course.folder("submitted", standing.student, assignment)
    names = {assignment}
    if (submitted / SECRET).exists():  # a student fetches feedback by their notebook's name
        names |= {notebook.stem for notebook in submitted.glob("[!.]*.ipynb")}
    folder = course.folder("feedback", standing.student, assignment)
    write_folder(folder, {f"{name}.html": page for name in names} | _exchange_files(submitted))
    return folder / f"{assignment}.html"


def write_feedback(
    course: Course,
    assignments: list[str],
    only: Callable[[str], bool] = lambda student: True,
    reveal: bool = False,
) -> Feedback:
    """For those who handed in one of these versions of a lab, or have a decision and no hand-in."""
    lab = course.lab_of(assignments[0])
    with changing(course, assignments) as book:
        feedback = Feedback([], "" if reveal else still_open(course, book, lab))
        filed = {s: v for v in course.versions(lab) for s in course.students_who_submitted(v)}
        for standing in standings(course, book, lab):
            student = standing.student
            version = standing.key.assignment if standing.key else filed.get(student)
            if not only(student) or (version and version not in assignments):
                continue
            for name in assignments:
                shutil.rmtree(course.folder("feedback", student, name), ignore_errors=True)
            has_a_reason = standing.decision.ignore and standing.explained
            if standing.state is State.MISSING and not has_a_reason:
                continue
            page = None
            if standing.raw is not None or not standing.state.needs_a_ta:
                withhold = bool(feedback.withheld_because)
                page = _write_page(course, standing, version or assignments[0], withhold)
                if reveal:
                    page.with_name(REVEALED).touch()
            feedback.pages.append((standing, page))
    return feedback


def refresh_feedback(course: Course, assignment: str, students: list[str]) -> Feedback:
    """Write the pages that these students already have again, as the marks stand now."""
    folders = {s: course.folder("feedback", s, assignment) for s in students}
    revealed = {s: (path / REVEALED).exists() for s, path in folders.items() if path.exists()}
    feedback = Feedback([], "")
    for reveal in set(revealed.values()):
        chosen = {student for student in revealed if revealed[student] == reveal}
        written = write_feedback(course, [assignment], chosen.__contains__, reveal)
        feedback.pages += written.pages
        feedback.withheld_because += written.withheld_because
    return feedback
