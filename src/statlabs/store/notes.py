"""Our one table in the gradebook: a typed note of each kind, for each assignment and student."""

import json

from ..model.decisions import Decision, Extension, Shelf
from ..model.errors import Refusal
from ..model.handin import HandIn, Receipt
from ..model.result import Result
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
    HandIn: "hand-in",
}
WHICH = "kind = :kind AND assignment = :assignment"


class Notes:
    def __init__(self, database: Database) -> None:
        self.database = database

    def read(self, kind: type[Record], assignment: str) -> dict[str, Record]:
        """By student."""
        rows = self.database.sql(
            f"SELECT student, format, content FROM statlabs_note WHERE {WHICH}",
            kind=KINDS[kind],
            assignment=assignment,
        )
        notes = {}
        for student, format_number, content in rows.all():
            if format_number > FORMAT:
                raise Refusal("This gradebook was written by a newer statlabs. Upgrade to read it.")
            stored = json.loads(content)
            if format_number < FORMAT:
                notebook = self.database.course.graded_notebook(student, assignment)
                stored = upgrade_note(KINDS[kind], format_number, stored, notebook)
            notes[student] = decode(stored, kind)
        return notes

    def write(self, assignment: str, student: str, note: object) -> None:
        """The caller commits."""
        where = {"kind": KINDS[type(note)], "assignment": assignment, "student": student}
        self.database.sql(
            f"DELETE FROM statlabs_note WHERE {WHICH} AND student = :student", [where]
        )
        self.database.sql(
            "INSERT INTO statlabs_note VALUES (:kind, :assignment, :student, :format, :content)",
            [{**where, "format": FORMAT, "content": encode(note)}],
        )
