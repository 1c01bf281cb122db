"""What grading has to say, as codes with details. Each code has a sentence in the catalogue."""

from dataclasses import dataclass
from enum import StrEnum

from ..labcheck.messages import say


@dataclass(frozen=True)
class Remark:
    code: StrEnum
    details: tuple[str, ...] = ()

    def __str__(self) -> str:
        return say(self.code, *self.details)


class Limit(StrEnum):
    TIME = "limit.time"
    MEMORY = "limit.memory"
    PROCESSES = "limit.processes"
    DISK = "limit.disk"
    OUTPUT = "limit.output"
    CRASH = "limit.crash"


@dataclass(frozen=True)
class Stop(Remark):
    """Why a cell could not finish."""

    code: Limit


class Repaired(StrEnum):
    AS_RECORDED = "repair.as-recorded"  # format 1 stored the sentence itself
    CHOSEN = "repair.chosen"
    RELETTERED = "repair.relettered"
    FOUND_IN = "repair.found-in"
    LEFT_ASIDE = "repair.left-aside"
    BYTE_ORDER_MARK = "repair.byte-order-mark"
    NBFORMAT_3 = "repair.nbformat-3"
    PASTED = "repair.pasted"
    MOVED = "repair.moved"
    RETYPED = "repair.retyped"
    EDITED = "repair.edited"
    NO_METADATA = "repair.no-metadata"
    MISSING = "repair.missing"
    NO_SUCH_NOTEBOOK = "repair.no-such-notebook"
    RESTORED = "repair.restored"
    RUN_FIRST = "repair.run-first"
    STOPPED = "repair.stopped"
    STOPPED_IN = "repair.stopped-in"
    FORGIVEN = "repair.forgiven"
    ON_COLAB = "repair.on-colab"
    SPARE_DRAW = "repair.spare-draw"


class Unusable(StrEnum):
    AS_RECORDED = "problem.as-recorded"
    LINK = "problem.link"
    MANY_FILES = "problem.many-files"
    TOO_LARGE = "problem.too-large"
    UNREADABLE = "problem.unreadable"
    BAD_ZIP = "problem.bad-zip"
    EMPTY = "problem.empty"
    PDF = "problem.pdf"
    TOO_DEEP = "problem.too-deep"
    NOT_JSON = "problem.not-json"
    NO_CELLS = "problem.no-cells"
    BAD_CELL = "problem.bad-cell"
    MANY_CELLS = "problem.many-cells"
    TOO_LONG = "problem.too-long"
    MASTER = "problem.master"
    SOLUTION = "problem.solution"
    OTHER_LAB = "problem.other-lab"
    OTHER_VERSION = "problem.other-version"
    UNRELATED = "problem.unrelated"
    WHICH_NOTEBOOK = "problem.which-notebook"
    TWO_COPIES = "problem.two-copies"
    NO_NOTEBOOK = "problem.no-notebook"
    OVER_THE_POINTS = "problem.over-the-points"
    TOO_SLOW = "problem.too-slow"
    OUR_FAULT = "problem.our-fault"


@dataclass(frozen=True)
class Problem(Remark):
    """Why a file, or a whole hand-in, cannot be graded."""

    code: Unusable


@dataclass(frozen=True)
class Repair(Remark):
    code: Repaired
    stop: Stop | None = None
    problem: Problem | None = None

    def __str__(self) -> str:
        causes = filter(None, (self.stop, self.problem))
        return say(self.code, *causes, *self.details)


class Doubt(StrEnum):
    RAISES = "review.raises"
    PRACTICE_ONLY = "review.practice-only"
    LIBRARY = "review.library"
    PYTHON = "review.python"
    VERSIONS = "review.versions"
    TICK = "review.tick"


@dataclass(frozen=True)
class Review(Remark):
    """Why a person must look at marks that a question lost."""

    code: Doubt

    def case(self, question: str) -> str:
        """The name under which a TA decides for all who share this cause."""
        return "/".join([question, self.code.partition(".")[2], *self.details]).replace(" ", "-")


class Held(Exception):
    """This submission needs a person."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__("; ".join(map(str, problems)))
        self.problems = list(problems)
