"""The whole term: the assignments that count so far, and where each student stands on them."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum, auto

from ..model.assignment import Assignment
from ..model.errors import Refusal
from ..model.notices import Notice, about
from ..model.people import Student
from ..model.remarks import Remark
from ..model.standing import Standing, State
from ..model.times import now
from ..store.assignments import table_fault
from ..store.course import Course
from ..store.gradebook import Gradebook
from .history import extensions
from .standing import standings


class Absence(StrEnum):
    """No hand-in is here, but it cannot be called missing."""

    OPEN = auto()  # they can still hand it in
    ANONYMOUS = auto()  # it may be here under a number


@dataclass
class Column:
    assignment: Assignment
    points: float
    due: datetime | None
    standings: dict[str, Standing]
    may_hand_in: set[str]
    is_anonymous: bool

    @property
    def name(self) -> str:
        return self.assignment.name

    @property
    def weight(self) -> float:
        return self.assignment.term_weight if self.points else 0

    def share(self, student: str) -> float | None:
        standing = self.standings.get(student)
        if standing and standing.total is not None and standing.points:
            return standing.total / standing.points
        return None

    def status(self, student: str) -> State | Absence:
        standing = self.standings.get(student)
        if standing and standing.state is not State.MISSING:
            return standing.state
        if self.is_anonymous:
            return Absence.ANONYMOUS
        return Absence.OPEN if student in self.may_hand_in else State.MISSING


@dataclass
class Term:
    students: list[Student]
    columns: list[Column] = field(default_factory=list)  # in the order in which they fell due
    notes: list[Remark] = field(default_factory=list)


def _refuse_stray_weights(course: Course) -> None:
    for name, table in course.declared.items():
        is_known = name in course.masters() or course.is_ordinary(name)
        if table.weight is not None and not (is_known or isinstance(table.questions, list)):
            raise table_fault(name, "give the weight under an assignment's full name.")


def read_term(
    course: Course, book: Gradebook, auto_only: bool = False, penalise: bool = True
) -> Term:
    _refuse_stray_weights(course)
    students = book.students.read()
    term = Term([student for student in students.values() if not student.only_in])
    left_out: dict[Notice, list[str]] = {}
    for lab in course.labs():
        assignment, versions = course.assignment(lab), course.versions(lab)
        dues = [due for version in versions if (due := book.due(version))]
        is_early = len(dues) == len(versions) > 0 and min(dues) > now()
        found = standings(course, book, lab, auto_only, penalise) if versions else []
        is_begun = any(s.key or s.state.needs_a_ta for s in found)
        if is_early or not is_begun:
            if versions or assignment.weight:
                is_overdue = dues and min(dues) < now() and assignment.term_weight
                why = Notice.NOT_COLLECTED if is_overdue else Notice.NOT_BEGUN
                left_out.setdefault(Notice.NOT_DUE if is_early else why, []).append(lab)
            continue
        is_open = bool(dues) and max(dues) > now()
        extended = {s for s, until in extensions(book, students, lab).items() if until > now()}
        column = Column(
            assignment,
            max(standing.points for standing in found),
            min(dues, default=None),
            {standing.student: standing for standing in found},
            set(students) if is_open else extended,
            any(student.only_in == lab for student in students.values()),
        )
        term.columns.append(column)
    if not term.columns:
        raise Refusal("No assignment that has fallen due has any hand-ins yet.")
    if all(column.due for column in term.columns):
        term.columns.sort(key=lambda column: column.due or now())
    term.notes = [note for why, labs in left_out.items() for note in about(why, labs)]
    term.notes += about(Notice.ANONYMOUS, [c.name for c in term.columns if c.is_anonymous])
    return term
