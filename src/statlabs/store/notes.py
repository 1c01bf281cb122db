"""Our one table in the gradebook: a typed note of each kind, for each assignment and student."""

import json
from collections.abc import Mapping

from ..model.decisions import Decision, EarlierTotal, Excuse, Extension, History, Shelf
from ..model.errors import Refusal
from ..model.handin import HandIn, Receipt
from ..model.marking import EarlierTexts, Markings
from ..model.people import Student
from ..model.result import Result
from ..model.rubric import Rubrics
from .codec import Record, decode, encode
from .database import Database
from .migrations import upgrade_note

FORMAT = 2
KINDS: dict[type, str] = {
    Result: "result",
    Receipt: "receipt",
    Decision: "decision",
    Extension: "extension",
    Shelf: "shelved",
    EarlierTotal: "earlier-total",
    HandIn: "hand-in",
    Excuse: "excuse",
    History: "history",
    Student: "student",
    Markings: "markings",
    Rubrics: "rubrics",
    EarlierTexts: "earlier-texts",
}
WHICH = "kind = :kind AND assignment = :assignment"
DELETE = f"DELETE FROM statlabs_note WHERE {WHICH} AND student = :student"


class Notes:
    def __init__(self, database: Database) -> None:
        self.database = database

    def read(self, kind: type[Record], assignment: str, only: str = "") -> dict[str, Record]:
        """By student. Some kinds are kept under a lab, and students under no name at all."""
        rows = self.database.sql(
            f"SELECT student, format, content FROM statlabs_note WHERE {WHICH} "
            "AND :only IN ('', student)",
            kind=KINDS[kind],
            assignment=assignment,
            only=only,
        )
        notes = {}
        for student, format_number, content in rows.all():
            if format_number > FORMAT:
                raise Refusal("This gradebook was written by a newer statlabs. Upgrade to read it.")
            stored = json.loads(content)
            if format_number < FORMAT:
                place = self.database.course, student, assignment
                stored = upgrade_note(KINDS[kind], format_number, stored, *place)
            notes[student] = decode(stored, kind)
        return notes

    def of(self, kind: type[Record], assignment: str, student: str) -> Record | None:
        return self.read(kind, assignment, student).get(student)

    def assignments_with(self, kind: type) -> list[str]:
        statement = "SELECT DISTINCT assignment FROM statlabs_note WHERE kind = :kind"
        return list(self.database.sql(statement, kind=KINDS[kind]).scalars())

    def write(self, assignment: str, student: str, note: object) -> None:
        self.write_all(assignment, {student: note})

    def write_all(self, assignment: str, notes: Mapping[str, object]) -> None:
        """By student. The caller commits."""
        rows = [
            {"kind": KINDS[type(note)], "assignment": assignment, "student": student}
            | {"format": FORMAT, "content": encode(note)}
            for student, note in notes.items()
        ]
        if rows:
            self.database.sql(DELETE, rows)
            self.database.sql(
                "INSERT INTO statlabs_note "
                "VALUES (:kind, :assignment, :student, :format, :content)",
                rows,
            )

    def forget(self, kind: type, assignment: str, student: str) -> None:
        self.database.sql(DELETE, kind=KINDS[kind], assignment=assignment, student=student)

    def hand_over(self, old: str, new: str) -> None:
        """Where both have a note, histories are joined and the later extension stands."""
        for lab in self.assignments_with(History):
            histories = self.read(History, lab)
            if old in histories and new in histories:
                events = histories[old].events + histories[new].events
                self.write(lab, old, History(sorted(events, key=lambda event: event.when)))
        for lab in self.assignments_with(Extension):
            granted = self.read(Extension, lab)
            if old in granted and new in granted:
                self.write(lab, old, Extension(max(granted[old].until, granted[new].until)))
        self.forget(Student, "", old)
        moving = "SELECT kind, assignment FROM statlabs_note WHERE student = :student"
        for kind, assignment in self.database.sql(moving, student=old).all():
            self.database.sql(DELETE, kind=kind, assignment=assignment, student=new)
        statement = "UPDATE statlabs_note SET student = :new WHERE student = :student"
        self.database.sql(statement, student=old, new=new)
