"""The people of a course, and the ids that they go by."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from functools import cached_property

from .text import folded, letters, tidy


class IdKind(StrEnum):
    """An id means something only within its kind. The surest kinds come first."""

    CANVAS = auto()
    PARTICIPANT = auto()  # Moodle's number for one assignment
    ANONYMOUS = auto()  # Canvas's name for one assignment
    NUMBER = auto()
    LOGIN = auto()
    EMAIL = auto()
    PLAIN = auto()  # one of the three above, but nobody has said which

    @property
    def rank(self) -> int:
        return list(IdKind).index(self)


# Those that people write themselves, the best name for a student's folder first.
EVERYDAY_KINDS = (IdKind.NUMBER, IdKind.PLAIN, IdKind.LOGIN, IdKind.EMAIL)


@dataclass(frozen=True)
class Id:
    kind: IdKind
    value: str
    lab: str = ""  # the one lab in which it holds, if it is not for the whole course

    def __str__(self) -> str:
        return f"{self.kind}:{self.value}"


@dataclass(frozen=True)
class Student:
    id: str  # of their folder and their row in the gradebook; empty until they are enrolled
    name: str = ""
    ids: tuple[Id, ...] = ()
    listed: bool = False  # a roster has named them

    def values(self, *kinds: IdKind) -> list[str]:
        return [known.value for kind in kinds for known in self.ids if known.kind is kind]

    @property
    def only_in(self) -> str:
        """The lab of an anonymous student, who does not exist in any other."""
        return self.ids[0].lab if self.ids and all(known.lab for known in self.ids) else ""

    @property
    def everyday_ids(self) -> list[str]:
        if self.only_in or not self.id or self.id in self.values(IdKind.CANVAS):
            return self.values(*EVERYDAY_KINDS)
        return list(dict.fromkeys([self.id, *self.values(*EVERYDAY_KINDS)]))

    def with_ids(self, ids: Iterable[Id]) -> "Student":
        """A plain id is dropped once its kind is known."""
        every = dict.fromkeys([*self.ids, *ids])
        sorts = (IdKind.NUMBER, IdKind.LOGIN, IdKind.EMAIL)
        typed = {folded(known.value) for known in every if known.kind in sorts}
        kept = [i for i in every if i.kind is not IdKind.PLAIN or folded(i.value) not in typed]
        return replace(self, ids=tuple(kept))


def same_name(one: str, other: str) -> bool:
    """Whatever the order of its parts, their case and their punctuation."""
    return bool(letters(one)) and sorted(letters(one)) == sorted(letters(other))


def name_words(name: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).casefold()))


class Directory:
    """Looks students up. Every answer is a list, as an id or a name may be shared."""

    def __init__(self, students: Iterable[Student]) -> None:
        self.students = list(students)
        self._by_id: dict[str, list[tuple[Id, Student]]] = defaultdict(list)
        for student in self.students:
            spoken = [Id(IdKind.PLAIN, value) for value in student.everyday_ids]
            for known in dict.fromkeys([*student.ids, *spoken]):
                self._by_id[folded(known.value)].append((known, student))

    def holders(self, wanted: Id) -> list[Student]:
        """A plain id finds any everyday one. Letter case counts only where it tells two apart."""
        found = [
            (known, student)
            for known, student in self._by_id.get(folded(wanted.value), [])
            if (known.kind, known.lab) == (wanted.kind, wanted.lab)
        ]
        exact = [student for known, student in found if tidy(known.value) == tidy(wanted.value)]
        return list(dict.fromkeys(exact or [student for _, student in found]))

    @cached_property
    def _by_name(self) -> dict[frozenset[str] | str, list[Student]]:
        found: dict[frozenset[str] | str, list[Student]] = defaultdict(list)
        for student in self.students:
            if letters(student.name):
                found[name_words(student.name)].append(student)
                found[letters(student.name)].append(student)
        return found

    def called(self, name: str) -> list[Student]:
        return self._by_name.get(name_words(name)) or self._by_name.get(letters(name), [])

    def meant_by(self, typed: str, lab: str = "") -> list[Student]:
        """By what a TA typed: any id, or one of a given kind, as in login:ann."""
        prefix, _, value = typed.partition(":")
        if prefix == "id":
            return [student for student in self.students if student.id == value]
        if prefix in list(IdKind):
            return self.holders(typed_id(typed, lab))
        own = [student for student in self.students if student.id == typed]
        if found := [*own, *self.holders(Id(IdKind.PLAIN, typed))]:
            return list(dict.fromkeys(found))
        numbers = (Id(IdKind.CANVAS, typed), Id(IdKind.PARTICIPANT, typed, lab))
        return [student for number in numbers for student in self.holders(number)]


def typed_id(typed: str, lab: str = "") -> Id:
    prefix, _, value = tidy(typed).partition(":")
    if prefix not in list(IdKind):
        return Id(IdKind.PLAIN, tidy(typed))
    kind = IdKind(prefix)
    return Id(kind, value, lab if kind in (IdKind.PARTICIPANT, IdKind.ANONYMOUS) else "")
