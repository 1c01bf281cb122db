"""What a TA decides about one student: an extension, or how a held submission is settled."""

import difflib
from dataclasses import replace
from pathlib import Path

from ..model.decisions import Decision, Extension
from ..model.errors import Refusal
from ..model.times import parse_time, show_time
from ..store.course import Course
from ..store.files import write_folder
from ..store.handins import Submissions
from ..store.keys import load_key
from .standing import changing


def set_due(course: Course, assignments: list[str], due: str) -> str:
    moment = parse_time(due, course.settings.timezone, deadline=True)
    with changing(course, assignments) as book:
        for assignment in assignments:
            book.set_due(assignment, moment)
    return f"{', '.join(assignments)}: due {show_time(moment, course.settings.timezone)}"


def extend(course: Course, name: str, student: str, until: str) -> str:
    lab, zone = course.lab_of(name), course.settings.timezone
    moment = parse_time(until, zone, deadline=True)
    with changing(course, course.versions(lab)) as book:
        known = {*book.students()}
        known.update(*(course.students_who_submitted(version) for version in course.versions(lab)))
        student = next((s for s in known if s.casefold() == student.casefold()), student)
        book.notes.write(lab, student, Extension(moment))
    said = f"{student} may hand in {lab} until {show_time(moment, zone)}."
    if student not in known:
        similar = difflib.get_close_matches(student, known, n=1)
        said += " No student has that id yet" + (
            f"; did you mean {similar[0]}?" if similar else "."
        )
    return said


def settle(
    course: Course,
    name: str,
    student: str,
    use: Path | None = None,
    score: float | None = None,
    handed_in: str | None = None,
    ignore: bool = False,
    undo: bool = False,
) -> str:
    """Record a decision on the student's present hand-in, and return its assignment."""
    versions = [a for a in course.assignments(name) if student in course.students_who_submitted(a)]
    if len(versions) != 1:
        advice = (
            f"Name one of {', '.join(versions)}."
            if versions
            else "Check the id with statlabs status."
        )
        raise Refusal(f"{student} has {len(versions)} hand-ins for {name}. {advice}")
    key = load_key(course, versions[0])
    if score is not None and not 0 <= score <= key.total:
        raise Refusal(f"A score for {key.assignment} lies between 0 and {key.total:g}.")
    with changing(course, versions) as book:
        submission = Submissions(course, book, key).look(student)
        decision = Decision(submission.hand_in.digest) if undo else submission.decision
        if handed_in:
            decision.handed_in = parse_time(handed_in, course.settings.timezone)
        if use:
            folder = course.folder("settled", student, key.assignment)
            write_folder(folder, {use.name: use.read_bytes()})
            decision = replace(decision, use=True, score=None, ignore=False)
        if score is not None:
            decision.score, decision.out_of = score, key.total
        decision.ignore |= ignore
        book.notes.write(key.assignment, student, decision)
    return key.assignment
