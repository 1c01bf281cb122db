"""A pool of warm workers, confined unless the course has opted out where that is impossible."""

from pathlib import Path

from ..model.errors import Refusal
from ..model.limits import Limits
from . import confine
from .events import Run
from .job import Job
from .runner import Runner
from .selftest import prove_confinement

WAYS_ON = """\
Students' code cannot be confined here: {reason}. Nothing was graded. Either
  - grade in the container (docs/hosting.md), or on Linux 5.13 or later with Landlock, or
  - set c.Statlabs.allow_unconfined = True in nbgrader_config.py. Students' code then runs with
    all of your rights, and each result records that it did."""


class Pool:
    def __init__(
        self,
        size: int,
        imports: str,
        limits: Limits,
        hidden: list[Path],
        allow_unconfined: bool,
        libraries: Path | None = None,
    ) -> None:
        reason = confine.why_unavailable()
        if reason and not allow_unconfined:
            raise Refusal(WAYS_ON.format(reason=reason))
        self.confined = not reason
        self.size = size
        self.runner = Runner(imports, limits, hidden, self.confined, libraries, size)

    def self_test(self, keys: Path) -> None:
        if self.confined:
            prove_confinement(self.runner, keys)

    def run(self, job: Job, questions: bytes, files: dict[str, bytes]) -> Run:
        run = self.runner.run(job, questions, files)
        # The system's out-of-memory killer may have chosen an innocent process.
        return self.runner.run(job, questions, files) if run.killed_from_outside else run
