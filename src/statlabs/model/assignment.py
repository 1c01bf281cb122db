"""What is handed out: one table of assignments.toml."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Literal


class Level(StrEnum):
    CORE = auto()
    ADVANCED = auto()


@dataclass(frozen=True)
class Assignment:
    """With the name of a lab, it is that lab, cut to size. Otherwise it holds questions alone."""

    name: str
    title: str = ""
    questions: Literal["all", "core"] | list[str] = "all"
    skip: list[str] = field(default_factory=list)
    points: dict[str, float] = field(default_factory=dict)
    exam: bool = False
    self_study: bool = False
    # It changes no handout, so it stays out of the digest that shows a release to be stale.
    weight: float | None = field(default=None, repr=False, compare=False)

    @property
    def term_weight(self) -> float:
        if self.weight is not None:
            return self.weight
        return 0 if self.self_study else 1

    @property
    def is_whole_lab(self) -> bool:
        return self == Assignment(self.name)
