"""The gradebook: nbgrader's students, dates and marks, and our notes beside them."""

from datetime import datetime, timedelta
from typing import Any, Self

from ..model.errors import Refusal
from .course import Course
from .database import Database, nbgrader_api
from .marks import Marks
from .notes import Notes
from .students import Students


class Gradebook:
    """Nothing that is written lasts until `commit`, unless its method says so."""

    def __init__(self, course: Course) -> None:
        self.database = Database(course)
        self.notes, self.marks = Notes(self.database), Marks(self.database)
        self.students = Students(self.database, self.notes)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        from sqlalchemy.exc import OperationalError

        self.database.close()
        if isinstance(error, OperationalError):
            raise Refusal(f"The gradebook cannot be written: {error.orig}.") from error

    @property
    def nbgrader(self) -> Any:
        return self.database.nbgrader

    def commit(self) -> None:
        self.database.session.commit()

    def is_defined(self, assignment: str) -> bool:
        api = nbgrader_api()
        notebooks = self.database.session.query(api.Notebook).join(api.Assignment)
        return bool(notebooks.filter_by(name=assignment).count())

    def due(self, assignment: str) -> datetime | None:
        """A deadline lasts to the end of its minute, though Formgrader stores the start."""
        query = self.database.session.query(nbgrader_api().Assignment.duedate)
        due = query.filter_by(name=assignment).scalar()
        return due and due.replace(second=due.second or 59)

    def set_due(self, assignment: str, due: datetime) -> None:
        """Commits."""
        self.nbgrader.update_or_create_assignment(assignment, duedate=due)

    def granted_extensions(self, assignment: str) -> dict[str, timedelta]:
        """Those granted through nbgrader's own API."""
        api = nbgrader_api()
        handed = api.SubmittedAssignment
        rows = self.database.session.query(handed.student_id, handed.extension).join(api.Assignment)
        return {student: extra for student, extra in rows.filter_by(name=assignment) if extra}

    def save_lateness(
        self, assignment: str, lateness: dict[str, tuple[timedelta | None, float | None]]
    ) -> None:
        """Copy each student's extension and penalty to where nbgrader's API looks for them."""
        api = nbgrader_api()
        rows = self.database.session.query(api.SubmittedAssignment, api.SubmittedNotebook)
        rows = rows.join(api.SubmittedNotebook).join(api.Assignment).filter_by(name=assignment)
        for handed, paper in rows.all():
            if handed.student_id in lateness:
                handed.extension, paper.late_submission_penalty = lateness[handed.student_id]
