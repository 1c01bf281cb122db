"""The cells of masters and handouts."""

import re
from dataclasses import dataclass, field
from enum import StrEnum, auto

# A Markdown cell's pictures, as nbformat stores them: by name, then by media type, in base64.
Attachments = dict[str, dict[str, str]]
MOST_OUTPUTS = 30  # of one cell
LARGEST_PICTURE = 1_000_000
PNG = re.compile(r"iVBORw0KGgo[A-Za-z0-9+/=\n]*")


class Role(StrEnum):
    TEXT = auto()
    SETUP = auto()
    EXAMPLE = auto()
    PROMPT = auto()
    ANSWER = auto()
    WRITTEN = auto()
    CHECK = auto()
    # Only a master has these.
    DECLARATION = auto()
    VARIANT = auto()
    AUTHOR = auto()

    @property
    def is_prose(self) -> bool:
        return self in (Role.TEXT, Role.PROMPT, Role.WRITTEN)

    @property
    def is_answered(self) -> bool:
        """Whether the student writes here."""
        return self in (Role.ANSWER, Role.WRITTEN)

    @property
    def has_points(self) -> bool:
        return self in (Role.CHECK, Role.WRITTEN)

    @property
    def is_handed_out(self) -> bool:
        return self not in (Role.DECLARATION, Role.VARIANT, Role.AUTHOR)


@dataclass(frozen=True)
class Cell:
    """One cell of a handout."""

    id: str
    source: str
    role: Role
    question: str = ""
    points: float = 0.0
    attachments: Attachments = field(default_factory=dict)


@dataclass(frozen=True)
class Output:
    """One thing that a cell showed. It holds nothing that a browser would run."""

    class Kind(StrEnum):
        STDOUT = auto()
        STDERR = auto()
        TEXT = auto()
        RESULT = auto()  # the value of a cell's last line, as text
        PNG = auto()
        ERROR = auto()

    kind: Kind
    content: str  # the text, or a picture in base64
    error: str = ""  # the exception's class

    @property
    def is_a_fit_picture(self) -> bool:
        return len(self.content) <= LARGEST_PICTURE and bool(PNG.fullmatch(self.content))
