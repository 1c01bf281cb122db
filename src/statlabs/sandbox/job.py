"""What the grader asks of a worker, and what comes back."""

from dataclasses import dataclass, field

from ..labcheck.answer import Answer
from ..labcheck.cause import Cause
from ..model.cells import Output
from ..model.key import Footprint
from ..model.limits import Limits
from ..model.remarks import Limit

TWIN = " on the rehearsal draw"  # after a question's id


@dataclass
class Options:
    """What a worker is started with."""

    imports: str
    hidden: list[str]
    confined: bool
    home: str
    processes: float
    lanes: list[int] = field(default_factory=list)  # sockets, each of which sends it jobs
    job: str = ""  # where there is no fork, the one job that it runs


@dataclass
class Step:
    """Runs `code`; or, with only a `footprint`, leaves an example out; or takes a `last_look`."""

    code: str = ""
    shown: bool = False  # whether its output is wanted
    drawn: bool = False  # and its figures too
    is_setup: bool = False
    footprint: Footprint | None = None
    last_look: str = ""


@dataclass
class Job:
    steps: list[Step]
    limits: Limits
    forgiving: bool = False
    earlier_variables: dict[str, list[str]] = field(default_factory=dict)
    diagnose: list[str] = field(default_factory=list)  # questions, which then come with answers


@dataclass
class Found:
    question: str
    answer: Answer
    changed_inputs: list[str]
    causes: list[Cause] = field(default_factory=list)


@dataclass
class Report:
    """What one step did."""

    outputs: list[Output] = field(default_factory=list)
    found: list[Found] = field(default_factory=list)  # by the last check of each question
    lacked: bool = False  # something failed for want of a library, magic, file or network
    chained: bool = False  # pandas ignored an assignment that its older versions carry out
    passed_over: list[Output] = field(default_factory=list)  # errors that were forgiven
    needed: list[str] = field(default_factory=list)  # absent libraries that it went on to use

    @property
    def errors(self) -> list[Output]:
        return [output for output in self.outputs if output.kind is Output.Kind.ERROR]


@dataclass
class Event:
    """One line from the running submission."""

    started: int | None = None
    finished: int | None = None
    report: Report | None = None
    strays: bool = False
    exceeded: Limit | None = None
    missed_an_example: bool = False
    fault: str = ""
    done: bool = False
