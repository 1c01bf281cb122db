"""The ways in which a handout reaches a student. Some lines of its prose are for some ways only."""

import re
from enum import StrEnum, auto

ONLY_FOR = re.compile(r"<!-- Only: ([a-z ]+) -->$")


class Way(StrEnum):
    EXCHANGE = auto()
    ZIP = auto()
    FILE = auto()

    def prose(self, text: str) -> str:
        """Lines are only dropped, so grading never takes the difference for a student's writing."""
        marked = ((line, ONLY_FOR.search(line)) for line in text.split("\n"))
        return "\n".join(line for line, only in marked if not only or self in only[1].split())
