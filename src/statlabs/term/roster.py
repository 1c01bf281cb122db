"""Keeps the course's roster: enrols people, and finds the student whom a TA means."""

import difflib
import re
from dataclasses import dataclass, field, replace
from itertools import chain, count
from typing import Self

from ..model.errors import Refusal
from ..model.handin import SECRET
from ..model.notices import Notice
from ..model.people import EVERYDAY_KINDS, Directory, IdKind, Student, typed_id
from ..model.remarks import Remark
from ..model.text import folded, tidy
from ..store.course import Course
from ..store.gradebook import Gradebook
from .matching import Match, match

UNFIT_FOR_A_FOLDER = re.compile(r"""^\.|[/\\\x00-\x1f*?\[\]:<>|"]""")
LONGEST_ID = 80


def _preferred_ids(person: Student) -> list[str]:
    participants = [f"participant-{number}" for number in person.values(IdKind.PARTICIPANT)]
    return [*person.values(*EVERYDAY_KINDS, IdKind.CANVAS, IdKind.ANONYMOUS), *participants]


def shown_id(person: Student) -> str:
    return person.id or _preferred_ids(person)[0]


def _doubt(person: Student, others: list[Student]) -> Remark:
    """With the id that would settle it: the surest that the others lack."""
    held = {each for other in others for each in other.ids}
    telling = min(person.ids, key=lambda each: (each in held, bool(each.lab), each.kind.rank))
    who, *rivals = (f"{shown_id(student)} {student.name}".strip() for student in (person, *others))
    return Remark(Notice.DOUBTFUL_ROW, (who, " or ".join(rivals), str(telling)))


@dataclass
class Roster:
    """Of a course that the caller has locked."""

    course: Course
    book: Gradebook
    notes: list[Remark] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.students = self.book.students.read()
        self._taken = set(map(folded, self.students))  # some file systems ignore letter case
        self._logins: set[str] = set()

    @classmethod
    def up_to_date(cls, course: Course, book: Gradebook) -> Self:
        """With the folders that have appeared since given to their students. Commits."""
        (roster := cls(course, book))._adopt_folders()
        return roster

    def _free_id(self, person: Student) -> str:
        wanted = [UNFIT_FOR_A_FOLDER.sub("_", text)[:LONGEST_ID] for text in _preferred_ids(person)]
        # The exchange would put a classmate's work in a folder that is named as their login.
        own = [
            text
            for text in wanted[: len(person.values(*EVERYDAY_KINDS)) or 1]
            if text not in self._logins or text in person.values(IdKind.LOGIN)
        ]
        numbered = (f"{wanted[0]}-{number}" for number in count(2))
        chosen = next(text for text in chain(own, numbered) if folded(text) not in self._taken)
        self._taken.add(folded(chosen))
        return chosen

    def _uses_the_exchange(self, student: Student) -> bool:
        return any((self.course.root / "submitted" / student.id).glob(f"*/{SECRET}"))

    def merge(self, old: Student, new: Student) -> Student | None:
        """Make two records one, under the id of `new`. Commits, as folders move."""
        if not self.book.students.merge(old.id, new.id):
            self.notes.append(Remark(Notice.NOT_MERGED, (old.id, new.id)))
            return None
        merged = replace(
            new.with_ids(old.ids), name=new.name or old.name, listed=new.listed or old.listed
        )
        del self.students[old.id]
        self.students[new.id] = merged
        self.book.students.write([merged])
        self.book.commit()
        self.notes.append(Remark(Notice.MERGED, (old.id, new.id)))
        return merged

    def _as_one(self, person: Student, records: list[Student]) -> list[Student]:
        """Only those that cannot be merged stay apart."""
        if person.everyday_ids and all(record.only_in for record in records):
            records = [Student(self._free_id(person)), *records]
        if len(records) == 1:
            return records
        # The exchange will make its folder again, so that id is the one to keep.
        kept, *others = sorted(
            records, key=lambda s: (not self._uses_the_exchange(s), bool(s.only_in))
        )
        apart = []
        for other in others:
            merged = self.merge(other, kept)
            apart += [] if merged else [other]
            kept = merged or kept
        return [kept, *apart]

    def take_in(
        self,
        people: list[Student],
        listed: bool,
        admit: bool = True,
        but: frozenset[str] = frozenset(),
    ) -> list[Match]:
        """Learn the ids of those we know, and with `admit` enrol the rest. Commits."""
        matches = match(people, [s for s in self.students.values() if s.id not in but])
        everyone, changed = [*people, *self.students.values()], []
        self._logins = {login for person in everyone for login in person.values(IdKind.LOGIN)}
        for person, found in zip(people, matches, strict=True):
            if found.doubts:
                self.notes.append(_doubt(person, found.doubts))
            elif found.records or admit:
                records = found.records and self._as_one(person, found.records)
                record, *apart = records or [Student(self._free_id(person))]
                learnt = replace(
                    record.with_ids(person.ids),
                    name=person.name or record.name,
                    listed=record.listed or (listed and not person.only_in),
                )
                changed += [learnt] if learnt != self.students.get(learnt.id) else []
                self.students[learnt.id], found.records = learnt, [learnt, *apart]
        self.book.students.write(changed)
        self.book.commit()
        return matches

    def _adopt_folders(self) -> None:
        """The exchange files work under a login, which may be a listed student's other id."""
        listed = [student for student in self.students.values() if student.listed]
        unlisted = [s for s in self.students.values() if not s.listed and s.values(IdKind.PLAIN)]
        if listed and unlisted:
            # Someone who has a folder is not also the folder that differs from it in case.
            filed = [s for s in listed if (self.course.root / "submitted" / s.id).exists()]
            for student, found in zip(listed, match(listed, unlisted + filed), strict=True):
                folders = [record for record in found.records if not record.listed]
                if len(folders) == 1 and not self._uses_the_exchange(student):
                    self.merge(student, folders[0])

    def find(self, typed: str, lab: str = "") -> Student | None:
        found = Directory(self.students.values()).meant_by(typed, lab)
        if len(found) > 1:
            choices = " or ".join(f"id:{s.id} ({s.name or 'no name'})" for s in found)
            raise Refusal(f"{typed} could be {len(found)} students. Write {choices}.")
        return next(iter(found), None)

    def did_you_mean(self, typed: str) -> str:
        similar = difflib.get_close_matches(typed, self.students, n=1)
        return f" Did you mean {similar[0]}?" if similar else ""

    def student(self, typed: str, lab: str = "", or_enrol: bool = False) -> Student:
        """`or_enrol` holds only in a course that has never been given a roster."""
        if found := self.find(typed, lab):
            return found
        if or_enrol and tidy(typed) and not any(s.listed for s in self.students.values()):
            (added,) = self.take_in([Student("", ids=(typed_id(typed, lab),))], listed=False)
            if added.records:
                return added.records[0]
        raise Refusal(
            f"No student has the id {typed}.{self.did_you_mean(typed)} "
            "List the students with statlabs roster, or add some with statlabs roster CSV."
        )

    def same(self, typed: str, other: str) -> None:
        """A TA says that the student `typed` is also `other`: a student, or an id new to us."""
        student = self.student(typed)
        if (twin := self.find(other)) and twin != student:
            self._as_one(twin, [twin, student])
        else:
            self.students[student.id] = student.with_ids([typed_id(other)])
            self.book.students.write([self.students[student.id]])
