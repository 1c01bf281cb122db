"""A student's hand-in, and what is recorded about its arrival."""

from dataclasses import dataclass, field
from datetime import datetime

from .lms import Lms
from .remarks import Problem

# Each file's bytes by its relative path, or the reason that it is left unread.
Files = dict[str, bytes | Problem]
# Only the exchange and `statlabs collect` may say when work arrived, and who gets its feedback.
TIMESTAMP, SECRET = RESERVED = ("timestamp.txt", "submission_secret.txt")


@dataclass
class HandIn:
    """A folder under submitted/ or settled/, as it was when it was last read."""

    digest: str  # of its files
    signature: str  # of their names, sizes and times: while it holds, so does the digest
    content: str = ""  # digest of the student's own files, whenever they arrived
    handed_in: datetime | None = None
    time_unreadable: bool = False


@dataclass(frozen=True)
class Origin:
    """What a download calls a hand-in."""

    lms: Lms
    label: str  # a person's name, a group's, or a file's
    number: str = ""  # the LMS's, for that person or group

    def __str__(self) -> str:
        return "_".join(filter(None, (self.label, self.number)))


@dataclass(frozen=True)
class Arrival:
    """One hand-in among a student's several, with what shows its place among them."""

    content: str  # digest of the files as downloaded
    time: datetime | None = None
    order: int = 0  # a number that the LMS raises with each upload


@dataclass(frozen=True)
class ReturnAddress:
    prefix: str  # the start of a name under which the LMS takes feedback back
    opens_as: str = ".html"  # the ending under which the student gets it


@dataclass
class Receipt:
    """What `statlabs collect` knew about a hand-in."""

    origin: Origin
    arrival: Arrival
    collected: datetime
    digest: str = ""  # of the folder as filed
    late: bool | None = None  # as the LMS flags it
    time_as_written: str = ""
    latest: datetime | None = None  # the time's other reading, in the hour that autumn repeats
    group: str = ""
    confirmed: bool = False  # a roster agreed that it is this student's, and handed in
    told: bool = False  # a TA said whose it is
    returns_to: ReturnAddress | None = None
    earlier: list[Arrival] = field(default_factory=list)

    @property
    def time_unreadable(self) -> bool:
        return bool(self.time_as_written and not self.arrival.time)
