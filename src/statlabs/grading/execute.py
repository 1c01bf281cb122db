"""Runs a program until every cell has finished or been set aside, and gathers the answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ..labcheck.answer import BLANK, Answer
from ..labcheck.kinds.names import Names
from ..labcheck.stored import dumps
from ..model.cells import Output, Role
from ..model.key import Draw, Key
from ..model.limits import Limits
from ..model.remarks import Held, Problem, Stop, Unusable
from ..sandbox.job import TWIN, Found, Job, Report, Step
from ..sandbox.pool import Pool
from .program import Line, Program

LEAST_SECONDS_A_RUN = 2  # so that a notebook of crashing cells reaches its limit


@dataclass
class Trial:
    """What one program did on one draw."""

    program: Program
    reports: list[tuple[Line, Report]] = field(default_factory=list)
    found: dict[str, Found] = field(default_factory=dict)
    skipped_examples: bool = False

    def answer(self, question: str) -> Answer:
        return self.found[question].answer if question in self.found else BLANK

    def errors(self, question: str) -> list[Output]:
        mine = (report for line, report in self.reports if line.question == question)
        return [error for report in mine for error in report.errors]

    def passed_over(self, question: str) -> list[Output]:
        mine = (report for line, report in self.reports if line.question == question)
        return [error for report in mine for error in report.passed_over]

    @property
    def lacked(self) -> bool:
        return any(report.lacked for _, report in self.reports)


class Executor:
    """Holds what all of an assignment's runs share."""

    def __init__(
        self,
        pool: Pool,
        key: Key,
        handout: dict[str, bytes],
        limits: Limits,
        colab: Pool | None = None,
    ) -> None:
        self.colab = colab  # workers with Colab's versions of the libraries, if they were added
        self.pool, self.key, self.handout, self.limits = pool, key, handout, limits
        self.questions: dict[Draw, str] = {
            draw: dumps([*(question.without_answers() for question in questions), *key.dropped])
            for draw, questions in key.instances.items()
            if draw.is_secret
        }
        if Draw.PRACTICE in key.instances:  # which has no secret but the concept questions'
            public = [
                q.without_answers() if q.is_choice else q for q in key.instances[Draw.PRACTICE]
            ]
            twins = [
                replace(q, id=q.id + TWIN) for q in key.instances[Draw.REHEARSAL] if not q.is_choice
            ]
            self.questions[Draw.PRACTICE] = dumps([*public, *twins, *key.dropped])
        self.setup = {cell.source for cell in key.cells if cell.role is Role.SETUP}
        self.footprints = {
            c.source: key.footprints[c.id] for c in key.cells if c.id in key.footprints
        }


class Bench:
    """One submission's runs. What one of them learns, the later ones need not learn again."""

    def __init__(self, executor: Executor, own_files: dict[str, bytes], skipping: bool) -> None:
        self.executor, self.files = executor, own_files | executor.handout
        self.skipping = skipping  # the untouched worked examples
        self.letters: dict[str, dict[str, str]] = {}  # as in Work
        self.set_aside: dict[Line, Stop] = {}
        # Where no check found an answer, the variable is looked at once more at the end.
        self.last_looks = [Line("", question) for question in executor.key.questions]

    def _step(self, line: Line, draw: Draw) -> Step:
        if line in self.last_looks:
            return Step(last_look=line.question)
        if self.skipping and (footprint := self.executor.footprints.get(line.code)):
            return Step(footprint=footprint)
        shown = line.shown and draw is Draw.GRADED
        return Step(line.code, shown, is_setup=line.code in self.executor.setup)

    def run(
        self, program: Program, draw: Draw = Draw.GRADED, diagnose: Sequence[str] = ()
    ) -> Trial:
        """A cell that cannot finish is dropped and the rest run afresh, so only it is lost."""
        executor, limits, seconds = self.executor, self.executor.limits, 0.0
        pool, set_aside = executor.pool, self.set_aside
        if program.on_colab and executor.colab:  # what stops only there must cost nothing here
            pool, set_aside = executor.colab, dict(set_aside)
        while True:
            stopped = {line.code or line for line in set_aside}
            lines = [
                line
                for line in (*(line for line in program.lines if line.code), *self.last_looks)
                if (line.code or line) not in stopped
            ]
            steps = [self._step(line, draw) for line in lines]
            job = Job(
                steps, limits, program.forgiving, executor.key.earlier_variables, list(diagnose)
            )
            run = pool.run(job, executor.questions[draw], self.files)
            if run.stopped and diagnose:  # its time and memory are ours, not the student's
                diagnose = ()
                continue
            seconds += max(run.seconds, LEAST_SECONDS_A_RUN)
            if run.stopped and seconds > limits.submission_seconds:
                raise Held(Problem(Unusable.TOO_SLOW, (f"{limits.submission_seconds:g}",)))
            if run.stopped:
                set_aside[lines[run.step]] = limits.stop(run.stopped)
            elif run.missed_an_example and self.skipping:
                self.skipping = False
            else:
                break
        trial = Trial(program, skipped_examples=self.skipping)
        for position, report in sorted(run.reports.items()):
            trial.reports.append((lines[position], report))
            trial.found |= {found.question: self._relettered(found) for found in report.found}
        return trial

    def _relettered(self, found: Found) -> Found:
        ours = self.letters.get(found.question)
        if not (ours and isinstance(found.answer, Names)):
            return found
        return replace(found, answer=Names([ours.get(name, name) for name in found.answer.names]))
