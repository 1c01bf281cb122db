"""Runs a program until every cell has finished or been set aside, and gathers the answers."""

import pickle
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from ..labcheck.answer import BLANK, Answer
from ..labcheck.kinds.names import Names
from ..model.cells import Output, Role
from ..model.key import Draw, Key, reach
from ..model.limits import Limits
from ..model.remarks import Held, Problem, Stop, Unusable
from ..sandbox.job import TWIN, Found, Job, Report, Step
from ..sandbox.pool import Pool
from .examples import needed_examples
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

    def as_far_as(self, questions: Collection[str]) -> Program:
        """The program up to where these questions end, if their checks all found an answer."""
        lines = self.program.lines
        checks = {
            found.question: line
            for line, report in self.reports
            for found in report.found
            if line.code
        }
        if not checks.keys() >= set(questions):
            return self.program
        ends = {checks[question] for question in questions}
        last = max(n for n, line in enumerate(lines) if line in ends or line.question in questions)
        return replace(self.program, lines=lines[: last + 1])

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
        self.questions = {
            draw: pickle.dumps(
                [*(question.without_answers() for question in questions), *key.dropped]
            )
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
            self.questions[Draw.PRACTICE] = pickle.dumps([*public, *twins, *key.dropped])
        self.setup = {cell.source for cell in key.cells if cell.role is Role.SETUP}
        self.footprints = {
            cell.source: replace(own, reads=sorted(reach(own.reads, key.footprints.values())))
            for cell in key.cells
            if (own := key.footprints.get(cell.id))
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

    def _steps(self, lines: list[Line], draw: Draw) -> list[Step]:
        footprints, setup = self.executor.footprints if self.skipping else {}, self.executor.setup
        cells = [line.code for line in lines]
        needed = needed_examples(cells, footprints, setup) if footprints else set()
        steps = []
        for position, line in enumerate(lines):
            footprint, shown = footprints.get(line.code), line.shown and draw is Draw.GRADED
            if not line.code:
                steps.append(Step(last_look=line.question))
            elif footprint and position not in needed:
                steps.append(Step(footprint=footprint))
            else:
                drawn = shown and not line.has_saved_figures
                steps.append(Step(line.code, shown, drawn, line.code in setup, footprint))
        return steps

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
            steps = self._steps(lines, draw)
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
        trial = Trial(program, skipped_examples=any(s.footprint and not s.code for s in steps))
        for position, report in sorted(run.reports.items()):
            trial.reports.append((lines[position], report))
            trial.found |= {found.question: self._relettered(found) for found in report.found}
        return trial

    def _relettered(self, found: Found) -> Found:
        ours = self.letters.get(found.question)
        if not (ours and isinstance(found.answer, Names)):
            return found
        return replace(found, answer=Names([ours.get(name, name) for name in found.answer.names]))
