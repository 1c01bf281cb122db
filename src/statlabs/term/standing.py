"""Works out where each student stands, from the gradebook and the folders as they are now."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial

from ..lms.moodle import Moodle
from ..model.decisions import Action, Decision, Event, Excuse, History, Mark
from ..model.errors import Refusal
from ..model.handin import SECRET, Receipt
from ..model.key import Key
from ..model.lms import Lms
from ..model.notices import Notice
from ..model.people import Student
from ..model.remarks import Remark
from ..model.result import Result
from ..model.standing import Because, Lateness, Standing, State
from ..store.course import Course
from ..store.gradebook import Gradebook
from ..store.handins import Submission, Submissions
from ..store.keys import load_key
from .groups import share_marks
from .history import extensions, histories
from .lateness import lateness
from .roster import Roster
from .rubrics import explain_marks


@contextmanager
def changing(course: Course, assignments: list[str]) -> Iterator[Gradebook]:
    """The one way to change a term's record: it locks the course, and commits at the end.

    It also keeps nbgrader's own extension and penalty columns true, for users of its API.
    """
    with course.locked(), Gradebook(course) as book:
        yield book
        book.commit()
        if assignments:  # only now, as workers warm up while the gradebook opens
            Roster.up_to_date(course, book)
        for name in assignments:
            if (due := book.due(name)) and course.students_who_submitted(name):
                found = _Lab(course, book, course.lab_of(name)).handed_in(load_key(course, name))
                extra = {s.student: (s.deadline or due) - due or None for s in found}
                book.save_lateness(
                    name, {s.student: (extra[s.student], s.penalty or None) for s in found}
                )
        book.commit()


def missing(student: str, name: str = "") -> Standing:
    return Standing(student, State.MISSING, Remark(Because.MISSING), name)


def expected_on(students: dict[str, Student], lab: str) -> set[str]:
    """While a lab is anonymous, its numbers stand for the very people whom we know by name."""
    if any(student.only_in == lab for student in students.values()):
        return {s.id for s in students.values() if any(known.lab == lab for known in s.ids)}
    return {student.id for student in students.values() if not student.only_in}


def standings(
    course: Course,
    book: Gradebook,
    name: str,
    auto_only: bool = False,
    penalise: bool = True,
    only: str = "",
) -> list[Standing]:
    """Everyone the gradebook knows, or `only` one student, on the lab or the version named."""
    lab = _Lab(course, book, course.lab_of(name), auto_only, penalise)
    assignments, versions = course.assignments(name), lab.versions
    filed = {version: set(course.students_who_submitted(version, only)) for version in versions}
    keys = [load_key(course, version) for version in assignments if filed.get(version)]
    found = [standing for key in keys for standing in lab.handed_in(key, only)]
    counting = [standing for standing in found if not standing.decision.ignore]
    by_student = {standing.student: standing for standing in found + counting}
    for student, count in Counter(standing.student for standing in counting).items():
        if count > 1:
            because = Remark(Because.TWO_VERSIONS, (str(count),))
            by_student[student] = Standing(student, State.HELD, because)
    handed_in = {student for students in filed.values() for student in students}
    decided = {student for version in assignments for student in lab.decisions(version)}
    for student in (expected_on(lab.students, lab.name) | decided | lab.excused) - handed_in:
        if only in ("", student):
            by_student[student] = lab.absent(student, assignments)
    for student, standing in by_student.items():
        lab.complete(standing, [version for version in versions if student in filed[version]])
    return [by_student[student] for student in sorted(by_student)]


def standings_or_refuse(
    course: Course, book: Gradebook, name: str, auto_only: bool = False, penalise: bool = True
) -> list[Standing]:
    found = standings(course, book, name, auto_only, penalise)
    if all(standing.state is State.MISSING for standing in found):
        raise Refusal(f"Nothing is handed in for {name}.")
    return found


def on_version(course: Course, book: Gradebook, assignment: str, only: str = "") -> list[Standing]:
    """Those who took this version, or none. A hand-in that gave way to another is set aside."""
    filed, found = set(course.students_who_submitted(assignment, only)), []
    for standing in standings(course, book, course.lab_of(assignment), only=only):
        if not standing.key or standing.key.assignment == assignment:
            found.append(standing)
        elif standing.student in filed:
            found.append(_set_aside(replace(standing, decision=Decision("", ignore=True))))
    return found


def lapses(found: list[Standing]) -> list[Remark]:
    return [
        Remark(Notice.LAPSED, (standing.student, " ".join(standing.lapsed.options.values())))
        for standing in found
        if standing.lapsed
    ]


class _Lab:
    """What holds for all versions of a lab."""

    def __init__(
        self,
        course: Course,
        book: Gradebook,
        name: str,
        auto_only: bool = False,
        penalise: bool = True,
    ) -> None:
        self.course, self.book, self.name, self.auto_only = course, book, name, auto_only
        self.rate = course.settings.penalty_per_day if penalise else 0
        self.students = book.students.read()
        self.histories = histories(book, self.students, name)
        self.excused = set(book.notes.read(Excuse, name))
        self.decisions = cache(partial(book.notes.read, Decision))
        self.versions = course.versions(name)

    def _start(self, student: str, key: Key, decision: Decision) -> Standing:
        standing = Standing(student, State.GRADED, key=key, decision=decision)
        standing.points = sum(key.points[question] for question in self._counted(key))
        if decision.score is not None and self.auto_only:
            standing.state, standing.because = State.HELD, Remark(Because.NO_AUTOMATIC_PART)
        elif decision.score is not None:
            standing.state, standing.because = State.SETTLED, Remark(Because.SETTLED)
            standing.raw = decision.score / (decision.out_of or 1) * key.total
        return standing

    def _counted(self, key: Key) -> list[str]:
        return [name for name in key.points if name in key.questions or not self.auto_only]

    def absent(self, student: str, assignments: list[str]) -> Standing:
        for assignment in assignments:
            decision = self.decisions(assignment).get(student)
            if decision and not decision.digest and decision.score is not None:
                return self._start(student, load_key(self.course, assignment), decision)
        return missing(student)

    def handed_in(self, key: Key, only: str = "") -> list[Standing]:
        name, book = key.assignment, self.book
        receipts = book.notes.read(Receipt, name, only)
        if only in receipts and receipts[only].group:  # a teammate's marks may count
            return [standing for standing in self.handed_in(key) if standing.student == only]
        results = book.notes.read(Result, name, only)
        submissions = Submissions(self.course, book, key, only)
        due, marks = book.due(name), book.marks.read(name, only)
        explain_marks(book, key, marks, only)
        until = {s: due + extra for s, extra in book.granted_extensions(name).items() if due}
        until |= extensions(book, self.students, self.name)
        found = []
        for student in self.course.students_who_submitted(name, only):
            submission = submissions.look(student)
            standing = self._start(student, key, submission.decision)
            standing.result = results.get(student)
            if not (self.course.folder("submitted", student, name) / SECRET).exists():
                standing.receipt = receipts.get(student)  # or the exchange has replaced it
            if submission.decision.score is None:
                self._graded(standing, submissions, submission, marks.get(student, {}))
            standing.deadline = max(due, until.get(student, due)) if due else until.get(student)
            self._timed(standing, submission)
            found.append(standing)
        submissions.remember()
        share_marks(found)
        for standing in found:
            self._add_up(standing)
        return [_set_aside(s) if s.decision.ignore else s for s in found]

    def _graded(
        self,
        standing: Standing,
        submissions: Submissions,
        submission: Submission,
        marks: dict[str, Mark],
    ) -> None:
        result, counted = standing.result, self._counted(submissions.key)
        if not result or not (result.held or all(question in marks for question in counted)):
            standing.state, standing.because = State.UNGRADED, Remark(Because.UNGRADED)
        elif not submissions.is_current(submission, result):
            standing.state, standing.because = State.STALE, Remark(Because.CHANGED)
        elif result.held:
            standing.state = State.HELD
        else:
            standing.marks = {
                question: marks[question] for question in marks if question in counted
            }
            standing.raw = 0

    def _timed(self, standing: Standing, submission: Submission) -> None:
        hand_in, receipt, told = submission.hand_in, standing.receipt, submission.decision.handed_in
        if receipt and receipt.digest != hand_in.digest and hand_in.handed_in:
            receipt = None  # its folder was replaced or edited, and says when
        if receipt and told:
            receipt = replace(receipt, latest=None)
        standing.handed_in = told or hand_in.handed_in
        standing.lateness = lateness(
            self.course.settings.grace_minutes,
            standing.deadline,
            standing.handed_in,
            receipt,
            hand_in.time_unreadable,
        )

    def _add_up(self, standing: Standing) -> None:
        if standing.marks:
            standing.raw = sum(mark.score or 0 for mark in standing.marks.values())
            if standing.reviews:
                standing.state = State.REVIEW
            elif any(mark.score is None for mark in standing.marks.values()):
                standing.state = State.UNMARKED
        if standing.lateness.days is None and self.rate and standing.state.has_grade:
            standing.state = State.LATE
        charge = (standing.lateness.days or 0) * self.rate * standing.points
        standing.penalty = round(min(charge, max(standing.raw or 0, 0)), 4)

    def complete(self, standing: Standing, filed_under: list[str]) -> None:
        """Add what does not depend on the version."""
        student = standing.student
        standing.lab = self.name
        standing.name = self.students[student].name if student in self.students else ""
        if _was_a_groups(standing):
            standing.state, standing.because = State.HELD, Remark(Because.SHEET_DISAGREES)
            standing.marks, standing.raw = {}, None
        if student in self.excused:
            standing.state, standing.because = State.EXCUSED, Remark(Because.EXCUSED)
            standing.marks, standing.raw, standing.lateness = {}, None, Lateness()
            standing.penalty = 0
        elif len(filed_under) < 2 and not standing.decision.options:
            made = (self.decisions(version).get(student) for version in self.versions)
            standing.lapsed = next(
                (d for d in made if d and d.options and (d.digest or filed_under)), None
            )
        standing.explained = _explained(standing, self.histories.get(student, History()))


def _was_a_groups(standing: Standing) -> bool:
    """Format 1 gave a Moodle group's folder to the participant who had its number."""
    receipt = standing.receipt
    if not receipt or receipt.confirmed or receipt.told or receipt.group:
        return False
    is_undecided = standing.state not in (State.SETTLED, State.MISSING)
    is_moodles = receipt.origin.lms is Lms.MOODLE
    return is_moodles and is_undecided and not Moodle().could_be(receipt.origin, standing.name)


def _set_aside(standing: Standing) -> Standing:
    because = Remark(Because.SET_ASIDE)
    return Standing(standing.student, State.MISSING, because, decision=standing.decision)


def _explained(standing: Standing, history: History) -> list[Event]:
    """The decisions in force for which a TA gave a reason."""
    events = [history.last(action) for action in standing.decision.options]
    events.append(history.last(Action.EXTEND, Action.LMS_EXTENDS))
    if standing.state is State.EXCUSED:
        events.append(history.last(Action.EXCUSE))
    if standing.receipt and (placed := history.last(Action.PLACE)):
        events += [placed] if placed.details == (str(standing.receipt.origin),) else []
    if (undone := history.last(Action.UNDO)) and undone is history.events[-1]:
        events.append(undone)
    reviews = {e.details[0]: e for e in history.events if e.code in (Action.ACCEPT, Action.REJECT)}
    for question, event in reviews.items():
        if standing.result and question in standing.marks.keys() - standing.reviews.keys():
            events += [event] if standing.result.questions[question].review else []
    return sorted((event for event in events if event and event.reason), key=lambda e: e.when)
