"""A lab's answers with their marks, as the marking page reads and writes them."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from ..model.decisions import Mark
from ..model.key import Key
from ..model.marking import Given, Marking, Markings
from ..model.rubric import Rubric
from ..store.course import Course
from ..store.gradebook import Gradebook
from ..store.keys import load_key
from .rubrics import authors_rubric, stored_rubrics


@dataclass
class Slot:
    """One student's answer to one question."""

    key: Key
    student: str
    paper: str
    question: str
    mark: Mark
    marking: Marking

    @property
    def points(self) -> float:
        return self.key.points[self.question]

    @property
    def is_written(self) -> bool:
        return self.question not in self.key.questions

    @property
    def in_force(self) -> Given | None:
        return self.marking.in_force(self.mark, self.points)

    @property
    def state(self) -> str:
        return self.marking.state(self.mark, self.points)


class Desk:
    """All versions together. The caller commits what these methods write."""

    def __init__(self, course: Course, book: Gradebook, name: str) -> None:
        self.book, self.lab = book, course.lab_of(name)
        versions = filter(course.students_who_submitted, course.versions(self.lab))
        self.keys = {version: load_key(course, version) for version in versions}
        self.rubrics = stored_rubrics(book, self.lab)
        self.markings = {
            version: defaultdict(Markings, book.notes.read(Markings, version))
            for version in self.keys
        }

    @cached_property
    def slots(self) -> dict[str, dict[str, Slot]]:
        """By question, then by paper."""
        slots: dict[str, dict[str, Slot]] = defaultdict(dict)
        for version, key in self.keys.items():
            marks = self.book.marks.read(version)
            for student, paper in self.book.marks.papers(version).items():
                kept = self.markings[version][student].questions
                for question, mark in marks.get(student, {}).items():
                    if question in key.points:
                        marking = kept.get(question, Marking())
                        slots[question][paper] = Slot(key, student, paper, question, mark, marking)
        return dict(slots)

    def key_of(self, question: str) -> Key:
        return next(key for key in self.keys.values() if question in key.points)

    def rubric(self, question: str) -> Rubric:
        kept = self.rubrics.questions.get(question)
        return kept or authors_rubric(self.key_of(question), question)

    def keep_rubric(self, question: str, rubric: Rubric) -> None:
        self.rubrics.questions[question] = rubric
        self.book.notes.write(self.lab, "", self.rubrics)

    def write(self, slot: Slot) -> None:
        version = slot.key.assignment
        markings = self.markings[version][slot.student]
        markings.questions[slot.question] = slot.marking
        self.book.notes.write(version, slot.student, markings)
        self.book.marks.put(slot.paper, slot.question, slot.mark)
