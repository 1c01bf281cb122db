"""What grading found in one hand-in. It holds codes and the student's text, but no sentences."""

from dataclasses import dataclass, field

from ..labcheck.cause import Cause
from ..labcheck.verdict import Outcome, Verdict
from .remarks import Problem, Repair, Review, Stop

# Raise this with any change that could give a hand-in other marks; `grade` then regrades.
GRADER_VERSION = 2


@dataclass
class Passage:
    """One cell of the student's own."""

    text: str
    is_code: bool
    pictures: list[str] = field(default_factory=list)  # files beside the graded notebook
    is_html: bool = False  # format 1 kept prose only as it was shown


@dataclass
class Failure:
    """Why a question's code did not run to its end."""

    error: str = ""  # the exception's class, if it is one of Python's own
    on_practice: str = ""  # the error's text; on secret data, that could hold secret values
    stop: Stop | None = None


@dataclass
class QuestionResult:
    verdict: Verdict
    score: float | None  # None until a person marks it
    fingerprint: str  # of the student's text
    work: list[Passage] = field(default_factory=list)
    chosen: str = ""  # a concept question's letter
    group: str = ""  # the same for equal wrong answers that no mistake explains
    causes: list[Cause] = field(default_factory=list)  # found on the practice draw
    failure: Failure | None = None
    changed_inputs: list[str] = field(default_factory=list)
    review: Review | None = None
    at_stake: float = 0.0  # the share of the points that accepting the review gives
    as_recorded: str = ""  # format 1 stored the message, and no finding

    @property
    def outcome(self) -> Outcome:
        return self.verdict.outcome


@dataclass
class Result:
    basis: str  # digest of the files, the key and the limits
    grader: int
    confined: bool
    held: list[Problem] = field(default_factory=list)
    # A hold keeps these from the last hand-in that was graded, to compare the next one with.
    digest: str = ""
    questions: dict[str, QuestionResult] = field(default_factory=dict)
    repairs: list[Repair] = field(default_factory=list)
    language: str = ""  # of the handout that was worked in, unless that is the master's
