"""A student's hand-in, and what is recorded about its arrival."""

from dataclasses import dataclass, field
from datetime import datetime

from .remarks import Problem

# Each file's bytes by its relative path, or the reason that it is left unread.
Files = dict[str, bytes | Problem]


@dataclass
class HandIn:
    """A folder under submitted/ or settled/, as it was when it was last read."""

    digest: str  # of its files
    signature: str  # of their names, sizes and times: while it holds, so does the digest
    handed_in: datetime | None = None
    time_unreadable: bool = False


@dataclass
class Receipt:
    """What `statlabs collect` knew about a hand-in."""

    lms: str
    lms_id: str
    returns_as: str  # the start of a name under which the LMS takes feedback back
    late: bool | None
    order: int
    stamp: str
    content: str  # digest of the files as downloaded
    digest: str  # of the folder as filed
    collected: datetime
    earlier: list[str] = field(default_factory=list)
