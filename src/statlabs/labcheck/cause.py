"""Why an answer is wrong, as a code with details. A cause explains; it never changes a mark."""

from dataclasses import dataclass, field

from .messages import catalogue, say, translated

MOST_DETAILS = 3


@dataclass
class Cause:
    code: str  # in the catalogue's [cause] table
    details: list[str] = field(default_factory=list)
    line: int = 0  # in its cell

    @property
    def is_known(self) -> bool:
        return self.code in catalogue()["cause"]

    def __str__(self) -> str:
        text = say(f"cause.{self.code}", *map(translated, self.details), *[""] * MOST_DETAILS)
        return say("check.on-line", self.line, text) if self.line else text
