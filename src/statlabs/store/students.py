"""Who the course knows: nbgrader's table of students, with our note of each one's ids."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from ..model.errors import Refusal
from ..model.handin import Origin, Receipt
from ..model.people import IdKind, Student
from .database import Database
from .migrations import absent_participants, upgrade_student
from .notes import Notes

STAGES = ("submitted", "settled", "autograded", "feedback")
EARLIER = ".earlier"


class Students:
    """The caller commits what these methods write."""

    def __init__(self, database: Database, notes: Notes) -> None:
        self.course, self.sql, self.notes = database.course, database.sql, notes

    def read(self) -> dict[str, Student]:
        """With those who so far have only a folder, as after `nbgrader collect`."""
        folders = [folder.name for folder in self.course.root.glob("submitted/[!.]*/")]
        rows = dict.fromkeys(folders, ("", ""))
        for student, first, last, canvas_id in self.sql(
            "SELECT id, first_name, last_name, lms_user_id FROM student"
        ):
            rows[student] = " ".join(filter(None, (first, last))), canvas_id or ""
        noted = self.notes.read(Student, "")
        origins = self._origins() if rows.keys() - noted.keys() else {}
        nameless = [s for s in rows.keys() - noted.keys() - set(folders) if not rows[s][0]]
        origins |= absent_participants(nameless, origins)
        return {
            student: replace(noted[student], name=name or noted[student].name)
            if student in noted
            else upgrade_student(Student(student, name), canvas_id, origins.get(student, []))
            for student, (name, canvas_id) in sorted(rows.items())
        }

    def _origins(self) -> dict[str, list[tuple[str, Origin]]]:
        origins = defaultdict(list)
        for assignment in self.notes.assignments_with(Receipt):
            with suppress(Refusal):  # its master may have been removed since
                lab = self.course.lab_of(assignment)
                for student, receipt in self.notes.read(Receipt, assignment).items():
                    origins[student].append((lab, receipt.origin))
        return origins

    def register(self, ids: Iterable[str]) -> None:
        """Give each a row in nbgrader's table."""
        if rows := [{"id": student} for student in ids]:
            self.sql(
                "INSERT INTO student (id) SELECT :id "
                "WHERE NOT EXISTS (SELECT 1 FROM student WHERE id = :id)",
                rows,
            )

    def write(self, students: list[Student]) -> None:
        self.register(student.id for student in students)
        self.notes.write_all("", {student.id: student for student in students})
        rows = [
            {"id": s.id, "name": s.name or None, "lms": next(iter(s.values(IdKind.CANVAS)), None)}
            for s in students
        ]
        if rows:
            self.sql(
                "UPDATE student SET lms_user_id = COALESCE(:lms, lms_user_id), "
                "last_name = CASE WHEN first_name IS NULL THEN :name ELSE last_name END "
                "WHERE id = :id",
                rows,
            )

    def _work_of(self, student: str) -> set[tuple[str, str]]:
        graded = self.sql(
            "SELECT assignment_id FROM submitted_assignment WHERE student_id = :student",
            student=student,
        )
        folders = (self.course.root / "submitted" / student).glob("[!.]*")
        return {("row", a) for a in graded.scalars()} | {("folder", f.name) for f in folders}

    def merge(self, old: str, new: str) -> bool:
        """Move all that `old` has to `new`, unless both have work on one assignment."""
        if self._work_of(old) & self._work_of(new):
            return False
        self.register([new])
        self.notes.hand_over(old, new)
        statement = "UPDATE submitted_assignment SET student_id = :new WHERE student_id = :old"
        self.sql(statement, old=old, new=new)
        self.sql("DELETE FROM student WHERE id = :old", old=old)
        for stage in STAGES:
            source = self.course.root / stage / old
            for folder in sorted(source.glob("*")):
                target = self.course.folder(stage, new, folder.name)
                if target.exists():
                    target = self.course.folder(stage, new, EARLIER) / f"{old}-{folder.name}"
                target.parent.mkdir(parents=True, exist_ok=True)
                folder.rename(target)
            if source.is_dir():
                source.rmdir()
        return True
