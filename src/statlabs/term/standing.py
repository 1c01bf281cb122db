"""Works out where each student stands, from the gradebook and the folders as they are now."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from ..model.decisions import Extension, Mark
from ..model.handin import Receipt
from ..model.key import Key
from ..model.remarks import Remark
from ..model.result import Result
from ..model.standing import Because, Standing, State
from ..store.course import Course
from ..store.gradebook import Gradebook
from ..store.handins import Submission, Submissions
from ..store.keys import load_key
from .lateness import lateness


@contextmanager
def changing(course: Course, assignments: list[str]) -> Iterator[Gradebook]:
    """The one way to change a term's record: it locks the course, and commits at the end.

    It also keeps nbgrader's own extension and penalty columns true, for users of its API.
    """
    with course.locked(), Gradebook(course) as book:
        yield book
        book.commit()
        for name in assignments:
            if (due := book.due(name)) and course.students_who_submitted(name):
                found = _on_assignment(course, book, load_key(course, name), auto_only=False)
                extensions = {s.student: (s.deadline or due) - due or None for s in found}
                book.save_lateness(
                    name, {s.student: (extensions[s.student], s.penalty or None) for s in found}
                )
        book.commit()


def missing(student: str, name: str = "") -> Standing:
    return Standing(student, State.MISSING, Remark(Because.MISSING), name)


def standings(
    course: Course, book: Gradebook, name: str, auto_only: bool = False
) -> list[Standing]:
    """Everyone the gradebook knows, on the lab or the version named."""
    lab, assignments = course.lab_of(name), course.assignments(name)
    found = [
        standing
        for assignment in assignments
        if course.students_who_submitted(assignment)
        for standing in _on_assignment(course, book, load_key(course, assignment), auto_only)
    ]
    by_student = {standing.student: standing for standing in found}
    for student, count in Counter(standing.student for standing in found).items():
        if count > 1:
            because = Remark(Because.TWO_VERSIONS, (str(count),))
            by_student[student] = Standing(student, State.HELD, because)
    elsewhere = {
        student
        for version in set(course.versions(lab)) - set(assignments)
        for student in course.students_who_submitted(version)
    }
    for student, enrolled in book.students().items():
        if student in by_student or student not in elsewhere:
            by_student.setdefault(student, missing(student)).name = enrolled.name
    for standing in by_student.values():
        standing.lab = lab
    return [by_student[student] for student in sorted(by_student)]


def _on_assignment(course: Course, book: Gradebook, key: Key, auto_only: bool) -> list[Standing]:
    name, settings = key.assignment, course.settings
    results, receipts = book.notes.read(Result, name), book.notes.read(Receipt, name)
    submissions, due, marks = Submissions(course, book, key), book.due(name), book.marks.read(name)
    until = {s: due + extra for s, extra in book.granted_extensions(name).items() if due}
    until |= {s: granted.until for s, granted in book.notes.read(Extension, key.lab).items()}
    counted = [question for question in key.points if question in key.questions or not auto_only]
    found = []
    for student in course.students_who_submitted(name):
        submission = submissions.look(student)
        if submission.decision.ignore:
            continue
        standing = Standing(student, State.GRADED, key=key, result=results.get(student))
        standing.receipt = receipt = receipts.get(student)
        standing.points = sum(key.points[question] for question in counted)
        own = {q: mark for q, mark in marks.get(student, {}).items() if q in counted}
        _score(
            standing, submissions, submission, own if len(own) == len(counted) else {}, auto_only
        )

        hand_in = submission.hand_in
        standing.handed_in = submission.decision.handed_in or hand_in.handed_in
        standing.deadline = max(filter(None, (due, until.get(student))), default=None)
        standing.lateness = late = lateness(
            settings.grace_minutes,
            standing.deadline,
            standing.handed_in,
            receipt if receipt and receipt.digest == hand_in.digest else None,
            hand_in.time_unreadable,
        )
        if late.days is None and settings.penalty_per_day and standing.state.has_grade:
            standing.state = State.LATE
        charge = (late.days or 0) * settings.penalty_per_day * standing.points
        standing.penalty = round(min(charge, standing.raw or 0), 4)
        found.append(standing)
    submissions.remember()
    return found


def _score(
    standing: Standing,
    submissions: Submissions,
    submission: Submission,
    marks: dict[str, Mark],
    auto_only: bool,
) -> None:
    result, decision = standing.result, submission.decision
    if decision.score is not None:
        standing.state, standing.because = State.SETTLED, Remark(Because.SETTLED)
        standing.raw = decision.score / decision.out_of * submissions.key.total
        if auto_only:
            standing.state, standing.because = State.HELD, Remark(Because.NO_AUTOMATIC_PART)
    elif not result or not (marks or result.held):
        standing.state, standing.because = State.UNGRADED, Remark(Because.UNGRADED)
    elif not submissions.is_current(submission, result):
        standing.state, standing.because = State.STALE, Remark(Because.CHANGED)
    elif result.held:
        standing.state = State.HELD
    else:
        standing.marks = marks
        standing.raw = sum(mark.score or 0 for mark in marks.values())
        if standing.reviews:
            standing.state = State.REVIEW
        elif any(mark.score is None for mark in marks.values()):
            standing.state = State.UNMARKED
