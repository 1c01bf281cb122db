"""nbgrader's rows for submissions. They are handled in SQL, as its ORM takes 0.4 s for each."""

from collections import defaultdict
from collections.abc import Callable
from datetime import datetime

from ..model.decisions import Mark
from .database import Database, nbgrader_api

SUBMISSIONS = """FROM submitted_assignment handed
    JOIN assignment ON assignment.id = handed.assignment_id
    JOIN submitted_notebook paper ON paper.assignment_id = handed.id"""
ONE_PAPER = f"{SUBMISSIONS} WHERE assignment.name = :name AND handed.student_id = :student"


class Marks:
    """The caller commits what these methods write."""

    def __init__(self, database: Database) -> None:
        self.database, self.sql = database, database.sql

    def read(self, assignment: str, only: str = "") -> dict[str, dict[str, Mark]]:
        """By student, then by question."""
        marks: dict[str, dict[str, Mark]] = defaultdict(dict)
        for student, name, auto, manual, extra, needs_marking in self.sql(
            "SELECT handed.student_id, cell.name, auto_score, manual_score, extra_credit, "
            f"needs_manual_grade {SUBMISSIONS} JOIN grade ON grade.notebook_id = paper.id "
            "JOIN base_cell cell ON cell.id = grade.cell_id WHERE assignment.name = :name "
            "AND :only IN ('', handed.student_id)",
            name=assignment,
            only=only,
        ).all():
            marks[student][name] = Mark(auto, manual, extra, bool(needs_marking))
        for student, name, comment in self.sql(
            f"SELECT handed.student_id, cell.name, manual_comment {SUBMISSIONS} "
            "JOIN comment ON comment.notebook_id = paper.id "
            "JOIN base_cell cell ON cell.id = comment.cell_id "
            "WHERE assignment.name = :name AND manual_comment IS NOT NULL "
            "AND :only IN ('', handed.student_id)",
            name=assignment,
            only=only,
        ):
            question = name if name in marks[student] else name.removesuffix("-answer")
            if question in marks[student]:
                marks[student][question].comment = comment
        return dict(marks)

    def revise(self, assignment: str, student: str, change: Callable[[str, Mark], Mark]) -> None:
        """Replace each question's mark, comments aside, with what `change` makes of it."""
        paper = self.sql(f"SELECT paper.id {ONE_PAPER}", name=assignment, student=student).scalar()
        grades = self.sql(
            "SELECT grade.id, cell.name, auto_score, manual_score, extra_credit, "
            "needs_manual_grade, (SELECT MAX(manual_comment) FROM base_cell box "
            "JOIN comment ON comment.cell_id = box.id AND comment.notebook_id = paper.id "
            "WHERE box.notebook_id = cell.notebook_id "
            "AND box.name IN (cell.name, cell.name || '-answer')) FROM base_cell cell "
            "JOIN submitted_notebook paper ON paper.notebook_id = cell.notebook_id "
            "JOIN grade ON grade.cell_id = cell.id AND grade.notebook_id = paper.id "
            "WHERE paper.id = :paper",
            paper=paper,
        )
        rows = [
            {"id": grade, **vars(change(name, Mark(auto, manual, extra, bool(flag), note or "")))}
            for grade, name, auto, manual, extra, flag, note in grades.all()
        ]
        if rows:
            self.sql(
                "UPDATE grade SET auto_score = :auto, manual_score = :manual, "
                "extra_credit = :extra, needs_manual_grade = :needs_marking WHERE id = :id",
                rows,
            )

    def papers(self, assignment: str) -> dict[str, str]:
        """nbgrader's id for each student's notebook."""
        statement = (
            f"SELECT handed.student_id, paper.id {SUBMISSIONS} WHERE assignment.name = :name"
        )
        return dict(self.sql(statement, name=assignment).all())

    def put(self, paper: str, question: str, mark: Mark) -> None:
        """Write what a person sets for one question, with its comment."""
        cells = "notebook_id = :paper AND cell_id IN (SELECT id FROM base_cell WHERE name"
        where = {"paper": paper, "name": question}
        self.sql(
            "UPDATE grade SET manual_score = :manual, extra_credit = :extra, "
            f"needs_manual_grade = :needs_marking WHERE {cells} = :name)",
            [vars(mark) | where],
        )
        self.sql(
            f"UPDATE comment SET manual_comment = :comment WHERE {cells} = :box)",
            [where | {"comment": mark.comment or None, "box": self._box(paper, question)}],
        )

    def _box(self, paper: str, question: str) -> str:
        """A written answer holds its own comment; a check's is on the answer above it."""
        return str(
            self.sql(
                "SELECT MIN(box.name) FROM comment JOIN base_cell box ON box.id = comment.cell_id "
                "WHERE comment.notebook_id = :paper AND box.name IN (:name, :name || '-answer')",
                paper=paper,
                name=question,
            ).scalar()
        )

    def register(self, assignment: str, student: str, handed_in: datetime | None) -> None:
        """Make sure that an enrolled student's submission has its rows, and its time."""
        found = self.sql(f"SELECT handed.id {ONE_PAPER}", name=assignment, student=student).scalar()
        handed = found or self._add_submission(assignment, student)
        table = nbgrader_api().SubmittedAssignment.__table__
        update = table.update().where(table.c.id == handed).values(timestamp=handed_in)
        self.database.session.execute(update)

    def _add_submission(self, assignment: str, student: str) -> str:
        """As nbgrader's add_submission, but inside the caller's transaction."""
        api = nbgrader_api()
        cells = self.sql(
            "SELECT cell.id, cell.type, notebook.id, assignment.id FROM base_cell cell "
            "JOIN notebook ON notebook.id = cell.notebook_id "
            "JOIN assignment ON assignment.id = notebook.assignment_id "
            "WHERE assignment.name = :name",
            name=assignment,
        ).all()
        handed, paper, (*_, notebook, owner) = api.new_uuid(), api.new_uuid(), cells[0]
        rows = {
            api.SubmittedAssignment: [
                {"id": handed, "assignment_id": owner, "student_id": student}
            ],
            api.SubmittedNotebook: [
                {"id": paper, "assignment_id": handed, "notebook_id": notebook}
            ],
        }
        for cell, kind, *_ in cells:
            model = api.Comment if kind == "SolutionCell" else api.Grade
            rows.setdefault(model, []).append({"cell_id": cell, "notebook_id": paper})
        for model, values in rows.items():
            self.database.session.execute(model.__table__.insert(), values)
        return str(handed)
