"""Runs one submission's steps, and reports each as a line of JSON. Nothing here is trusted."""

import os
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from .. import labcheck
from ..labcheck.answer import BLANK, Raised
from ..labcheck.journal import journal_of
from ..labcheck.kinds import take_answer
from ..labcheck.question import Question
from ..labcheck.stored import dumps
from ..labcheck.verdict import judge
from ..model.cells import Output
from ..model.remarks import Limit
from .forgiving import Forgiver, NotInThisRelease, is_a_lack
from .job import TWIN, Event, Found, Job, Report, Step
from .laptop import stand_in_for_a_laptop
from .scratch import folder_bytes
from .shell import Shell
from .skipping import Skipper

MOST_OUTPUT_BYTES = 8_000_000
ALWAYS_KEPT = (Output.Kind.ERROR, Output.Kind.STDERR, Output.Kind.RESULT)  # they decide a test
MOST_DIAGNOSES = 3  # of one question, as each may take two seconds
LACKS = ("ModuleNotFoundError", "ImportError", "FileNotFoundError", "PermissionError")


class WatchedLab(labcheck.Lab):
    """Hands out one draw's values and notes what each check finds. It holds no secret answer."""

    def __init__(self, folder: Path, questions: list[Question], job: Job) -> None:
        self._start(folder, questions)
        self._earlier_variables = job.earlier_variables
        self._undiagnosed = Counter(job.diagnose * MOST_DIAGNOSES)
        self._journal = journal_of(Shell.instance()) if job.diagnose else None
        self._found: dict[str, Found] = {}  # since the step began
        self._answered: set[str] = set()

    def given(self, question_id: str) -> Any:
        if not self._question(question_id).variable:
            raise NotInThisRelease(f"{question_id} was dropped from the lab")
        return super().given(question_id)

    def check(self, question_id: str) -> None:
        self._look(question_id, sys._getframe(1).f_globals)

    def _look(self, question_id: str, names: dict[str, Any]) -> None:
        question = self._question(question_id)
        for variable in (question.variable, *self._earlier_variables.get(question_id, [])):
            if (answer := take_answer(question, names.get(variable))) != BLANK:
                changed = self._changed_inputs(question)
                self._found[question_id] = Found(question_id, answer, changed)
                self._answered.add(question_id)
                if self._undiagnosed[question_id]:
                    self._undiagnosed[question_id] -= 1
                    causes = self._causes(question, answer, judge(question, answer), names)
                    self._found[question_id].causes = causes
                return

    def _twin(self, question_id: str) -> Question | None:
        return self._questions.get(question_id + TWIN)

    def explore(self, draw: Any, **sliders: Any) -> None:
        import matplotlib.pyplot as plt

        plt.close(draw(**{name: slider.value for name, slider in sliders.items()}))

    def _nothing(self, *args: Any, **kwargs: Any) -> None:
        """Nobody is reading."""

    hint = summary = rehearse = _nothing


class Session:
    """One notebook's namespace, from its first step to its last."""

    def __init__(self, shell: Shell, job: Job, lab: WatchedLab) -> None:
        self.shell, self.job, self.lab = shell, job, lab
        self.skipper, self.forgiver = Skipper(shell), Forgiver()
        if job.forgiving:
            shell.ast_transformers.append(self.forgiver)

    def take(self, step: Step) -> Report | None:
        """None if leaving examples out may have changed what happens."""
        if step.footprint and not step.code:
            return Report() if self.skipper.skip(step.footprint) else None
        shell, lab, forgiver, report = self.shell, self.lab, self.forgiver, Report()
        lab._found, forgiver.passed_over, forgiver.needed = {}, [], []
        if not step.last_look:
            most_text = int(self.job.limits.output_characters)
            with self.skipper.watching(step):
                report.outputs = shell.run(step.code, most_text, step.shown, step.drawn)
            # A cell's last line has no guard.
            if self.job.forgiving and shell.error and forgiver.forgives(shell.error, ()):
                report.outputs = [o for o in report.outputs if o.kind is not Output.Kind.ERROR]
            report.lacked = is_a_lack(shell.error)
            warned = (o.content for o in report.outputs if o.kind is Output.Kind.STDERR)
            report.chained = any("ChainedAssignmentError" in text for text in warned)
        elif step.last_look not in lab._answered:
            lab._look(step.last_look, shell.user_ns)
        report.found, report.needed = list(lab._found.values()), forgiver.needed[:10]
        report.passed_over = forgiver.passed_over[:10]
        raised = [found.answer.error for found in report.found if isinstance(found.answer, Raised)]
        report.lacked |= any(error.startswith(LACKS) for error in raised)
        return None if self.skipper.was_missed(report) else report


def _has_children() -> bool:
    try:
        while hasattr(os, "WNOHANG"):
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                return True
    except ChildProcessError:
        pass
    return False


def run_steps(shell: Shell, job: Job, questions: list[Question], work: Path, events: int) -> None:
    def tell(event: Event) -> int:
        return os.write(events, f"\n{dumps(event)}\n".encode())

    os.chdir(work)
    os.environ.update(HOME=str(work), TMPDIR=str(work))
    tempfile.tempdir = str(work)
    random.seed(0)
    np.random.seed(0)
    lab = WatchedLab(work, questions, job)
    stand_in_for_a_laptop(shell, lab, work)
    session, me, written = Session(shell, job, lab), os.getpid(), 0
    for number, step in enumerate(job.steps):
        tell(Event(started=number))
        report = session.take(step)
        if os.getpid() != me:
            return
        if report is None:
            tell(Event(missed_an_example=True, done=True))
            return
        if any(error.error.endswith("MemoryError") for error in report.errors):
            tell(Event(exceeded=Limit.MEMORY))  # what the cell holds would starve the next ones
            return
        if _has_children():
            tell(Event(strays=True))
            while _has_children():
                time.sleep(0.01)
        if step.code and folder_bytes(work) > job.limits.disk_mb * 1e6:
            tell(Event(exceeded=Limit.DISK))
            return
        if not step.shown:
            report.outputs = report.errors
        elif written > MOST_OUTPUT_BYTES:
            report.outputs = [output for output in report.outputs if output.kind in ALWAYS_KEPT]
        if report != Report():
            written += tell(Event(finished=number, report=report))
    tell(Event(done=True))
