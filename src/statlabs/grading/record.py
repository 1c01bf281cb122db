"""Stores one student's result, and keeps the run's summary."""

import shutil
from dataclasses import dataclass, field, replace

from ..model.decisions import Mark
from ..model.marking import EarlierText, EarlierTexts
from ..model.remarks import Problem, Repair
from ..model.result import QuestionResult, Result
from ..store.course import Course
from ..store.files import write_whole
from ..store.gradebook import Gradebook
from ..store.handins import Submission
from .grader import Graded


@dataclass
class Summary:
    assignment: str
    graded: int = 0
    unchanged: int = 0
    repaired: dict[str, list[Repair]] = field(default_factory=dict)
    held: dict[str, list[Problem]] = field(default_factory=dict)
    moved: dict[str, tuple[float, float]] = field(default_factory=dict)  # totals
    unconfined: bool = False

    def note_hold(self, submission: Submission, result: Result) -> None:
        if result.held and not submission.decision.settles_a_hold:
            self.held[submission.student] = result.held


def save(
    course: Course, book: Gradebook, graded: Graded, before: Result | None, summary: Summary
) -> None:
    """The result is committed with the scores and after the files, so a stopped run resumes."""
    result, name, student = graded.result, summary.assignment, graded.submission.student
    if before is None or (before.basis, before.grader) != (result.basis, result.grader):
        shutil.rmtree(course.folder("feedback", student, name), ignore_errors=True)
    book.students.register([student])
    if result.held:
        shutil.rmtree(course.folder("autograded", student, name), ignore_errors=True)
        book.marks.revise(name, student, lambda question, mark: replace(mark, auto=None))
        if before:
            result = replace(result, digest=before.digest, questions=before.questions)
        summary.note_hold(graded.submission, result)
    else:
        _save_marks(course, book, graded, before, name)
        summary.graded += 1
        if result.repairs:
            summary.repaired[student] = result.repairs
    book.notes.write(name, student, result)
    book.commit()


def _save_marks(
    course: Course, book: Gradebook, graded: Graded, before: Result | None, name: str
) -> None:
    result, student = graded.result, graded.submission.student
    for file_name, content in graded.pictures.items():
        write_whole(course.picture(student, name, file_name), content)
    write_whole(course.graded_notebook(student, name), graded.notebook)
    earlier = before.questions if before else {}
    resubmitted = before is None or before.digest != result.digest
    replaced: dict[str, EarlierText] = {}

    def revised(question: str, mark: Mark) -> Mark:
        now, was = result.questions[question], earlier.get(question)
        changed = bool(
            was and resubmitted and (was.fingerprint, was.score) != (now.fingerprint, now.score)
        )
        if was and was.fingerprint != now.fingerprint:
            is_marked = mark.is_by_hand and not mark.needs_marking
            replaced[question] = EarlierText(was.fingerprint, was.work, is_marked)
        return replace(mark, auto=now.score, needs_marking=_needs_a_person(mark, now, was, changed))

    book.marks.register(name, student, graded.submission.hand_in.handed_in)
    book.marks.revise(name, student, revised)
    if replaced:  # marked or not, as a mark for it may still be on a TA's laptop
        kept = book.notes.of(EarlierTexts, name, student) or EarlierTexts()
        for question, text in replaced.items():
            kept.questions.setdefault(question, []).append(text)
        book.notes.write(name, student, kept)


def _needs_a_person(
    mark: Mark, now: QuestionResult, was: QuestionResult | None, changed: bool
) -> bool:
    if mark.manual is not None:
        return mark.needs_marking or changed
    if mark.is_by_hand and (changed or (mark.needs_marking and was and not was.review)):
        return True  # extra credit or a comment was for another answer
    if now.review:  # one that a TA has turned down stays so, while nothing about it changes
        return mark.needs_marking or changed or was is None or was.review != now.review
    return now.score is None
