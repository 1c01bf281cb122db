"""An assignment's key: everything that grading needs, and that students must not see."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from functools import cached_property

from ..labcheck.question import Question
from ..labcheck.verdict import letter_of
from .cells import Cell, Output


class Draw(StrEnum):
    PRACTICE = auto()
    REHEARSAL = auto()
    GRADED = auto()
    SPARE = auto()

    @property
    def is_secret(self) -> bool:
        return self in (Draw.GRADED, Draw.SPARE)


@dataclass
class Footprint:
    """All that the build saw a worked example do: it read some names, and set others."""

    reads: list[str]
    sets: list[str]
    alters: bool = True  # may change, in place, something that another example made


def reach(reads: Iterable[str], footprints: Collection[Footprint]) -> set[str]:
    """With all that the examples behind these names read, as a function reads when it is called."""
    names = set(reads)
    while more := {n for f in footprints if names.intersection(f.sets) for n in f.reads} - names:
        names |= more
    return names


@dataclass
class OrdinaryCell:
    """One cell of an ordinary nbgrader assignment."""

    id: str
    is_code: bool
    released: str
    source: str  # the instructor's, with its solution or hidden tests
    locked: bool
    question: str = ""  # if it has points
    is_test: bool = False


@dataclass
class Key:
    assignment: str
    lab: str
    master: str  # digest of the master and its data
    digest: str  # of everything here that a graded notebook shows or a mark depends on
    cells: list[Cell]
    solutions: dict[str, str]
    given_lines: dict[str, str]
    draws: dict[str, str]  # the code that drew each question's frozen inputs
    instances: dict[Draw, list[Question]]
    titles: dict[str, str]
    rubrics: dict[str, str]
    example_outputs: list[Output]
    rubric_points: dict[str, float] = field(default_factory=dict)  # before assignments.toml's
    footprints: dict[str, Footprint] = field(default_factory=dict)  # by cell; others always run
    origins: dict[str, str] = field(default_factory=dict)  # each question's "lab/id"
    letters: dict[str, str] = field(default_factory=dict)  # the master's options, as listed
    notebooks: dict[str, list[OrdinaryCell]] = field(default_factory=dict)  # if it is ordinary
    # By language, then by English text: whole cells, titles, hints and so on.
    translations: dict[str, dict[str, str]] = field(default_factory=dict)
    # What students with an earlier release still have in their notebooks.
    earlier_sources: dict[str, list[str]] = field(default_factory=dict)
    earlier_variables: dict[str, list[str]] = field(default_factory=dict)
    dropped: list[Question] = field(default_factory=list)

    def on(self, draw: Draw) -> dict[str, Question]:
        return {question.id: question for question in self.instances.get(draw, [])}

    @cached_property
    def questions(self) -> dict[str, Question]:
        """Those marked automatically, on the graded draw."""
        return self.on(Draw.GRADED)

    @cached_property
    def points(self) -> dict[str, float]:
        return {cell.id: cell.points for cell in self.cells if cell.role.has_points}

    @property
    def total(self) -> float:
        return sum(self.points.values())

    def languages_of(self, cell: Cell) -> list[str]:
        others = (words.get(cell.source) for words in self.translations.values())
        return [cell.source, *filter(None, others)]

    def releases_of(self, cell: Cell) -> list[str]:
        """What this cell says now, and what it said in earlier releases."""
        return [*self.languages_of(cell), *self.earlier_sources.get(cell.id, [])]

    def cells_in(self, language: str) -> list[Cell]:
        words = self.translations.get(language, {})
        return [replace(cell, source=words.get(cell.source, cell.source)) for cell in self.cells]

    def right_letters(self, question_id: str) -> list[str]:
        question = self.questions[question_id]
        accepted = [known.answer for known in question.mistakes if known.credit == 1]
        return [letter_of(question, answer) for answer in (question.reference, *accepted)]
