"""What the page's script is told. script/types.d.ts says the same. Each `html` is inert."""

from dataclasses import dataclass, field
from typing import Literal

from ...model.marking import Given
from ...model.rubric import Item


@dataclass
class State:
    """An answer's mark. Unlike its text, this is sent again as others mark."""

    token: str
    waits: Literal["", "unmarked", "review", "changed", "clash"]
    manual: float | None
    extra: float | None
    comment: str
    items: list[str]
    given: Given | None  # the last from this page, which Formgrader may have changed since
    in_force: bool
    rivals: list[Given]
    seen: list[str]


@dataclass
class Answer:
    paper: str
    name: str  # empty in a file without names
    version: str
    members: int  # how many of a group the mark counts for
    text: str  # fingerprint
    html: str  # empty if it is blank
    earlier_html: str | None  # the text that was marked, if it has changed since
    auto: float | None
    verdict_html: str
    at_stake: float | None  # a share, if it went to review
    like: int  # the same for answers that are alike


@dataclass
class Version:
    points: float
    prompt_html: str
    model_html: str


@dataclass
class ShownItem:
    item: Item
    html: str
    aside_html: str


@dataclass
class Marks:
    items: list[ShownItem]
    states: dict[str, State]  # by paper
    seen: list[str]  # the changes to the rubric that have been taken in


@dataclass
class Question:
    id: str
    is_written: bool
    points: float  # those that the items' worths are shown in
    guide_html: str
    versions: dict[str, Version]
    answers: list[Answer]  # like ones are neighbours
    marks: Marks


@dataclass
class Heading:
    id: str
    title: str
    waiting: int


@dataclass
class Hold:
    student: str
    name: str
    reason: str
    basis: str
    files: dict[str, list[str]]  # the notebooks handed in, by version


@dataclass
class Sheet:
    headings: list[Heading]
    questions: list[Question]  # served, only the one asked for
    holds: list[Hold] = field(default_factory=list)
    ungraded: int = 0


@dataclass
class Start:
    """Written into the page itself."""

    lab: str
    store: str  # names this course's lab in the browser's storage
    user: str = ""  # if the server knows who signed in
    address: str = ""  # of the server's part; empty in a file
    formgrader: str = ""
    xsrf: str = ""
    file_name: str = ""  # for the marks to send back
    format: int = 0  # of that file
    sheet: Sheet | None = None
