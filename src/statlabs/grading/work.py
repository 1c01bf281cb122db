"""A student's notebook, laid beside the lab: which text is theirs, and which question it is for."""

from dataclasses import dataclass, field
from enum import Enum, auto

from ..model.remarks import Repair
from .notebooks import Notebook
from .pictures import Picture


class Part(Enum):
    SETUP = auto()
    EXAMPLE = auto()
    PROMPT = auto()
    ANSWER_BOX = auto()  # where the lab has its answer cell
    WRITTEN_BOX = auto()
    CHECK = auto()
    CODE = auto()
    NOTE = auto()


@dataclass
class Piece:
    part: Part
    source: str
    question: str = ""  # the question it sits in
    own: bool = False  # the student wrote it
    cell: int = -1  # its position in the hand-in, unless it was restored
    pictures: list[Picture] = field(default_factory=list)


@dataclass
class Work:
    notebook: Notebook
    pieces: list[Piece]  # in the lab's order, with what was deleted restored
    questions: list[str]  # the one that each handed-in cell sits in, if any
    repairs: list[Repair]
    is_this_lab: bool
    modules: dict[str, bytes] = field(default_factory=dict)  # .py files beside the notebook
    # If it is another version's: for each concept question, our letter for each of its own.
    letters: dict[str, dict[str, str]] = field(default_factory=dict)

    @property
    def own(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.own]

    @property
    def own_text(self) -> tuple[str, ...]:
        return tuple(piece.source for piece in self.own)

    def written_for(self, question: str) -> list[Piece]:
        return [piece for piece in self.own if piece.question == question]
