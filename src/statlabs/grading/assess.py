"""Decides what each question earns. `STEPS`, at the end, lists how.

A notebook earns what its own checks would say if it ran from top to bottom on the secret draw.
The steps after that first one can only help a question that it left wrong or unanswered.
"""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from ..labcheck.answer import BLANK, Answer, Raised
from ..labcheck.kinds import could_coincide
from ..labcheck.question import Question
from ..labcheck.verdict import Outcome, Verdict, judge
from ..model.key import Draw, Key
from ..model.remarks import Doubt, Held, Repair, Repaired, Review
from .examples import may_skip_examples
from .execute import Bench, Executor, Trial
from .program import Program, as_handed_in, repaired, with_provider
from .work import Part, Work

MOST_REORDERINGS = 8
SCORES_VARY_BY = 0.25  # from draw to draw, for a method that is between two rungs
UNDEFINED = re.compile(r"NameError: name '(\w+)' is not defined")
PYTHON = sys.version_info[:2]


@dataclass
class Attempt:
    """One question's best showing so far."""

    question: Question
    trial: Trial
    verdict: Verdict
    practice: Trial | None = None  # the same program on the practice draw, if that was needed
    at_stake: float = 1.0  # the credit that a review could give
    review: Review | None = None

    @property
    def answer(self) -> Answer:
        return self.trial.answer(self.question.id)

    @property
    def is_answered(self) -> bool:
        return self.answer != BLANK and not isinstance(self.answer, Raised)

    @property
    def lost_marks(self) -> bool:
        return self.verdict.credit < 1


class Assessment:
    def __init__(self, work: Work, executor: Executor) -> None:
        self.work, self.key = work, executor.key
        self.bench = Bench(executor, work.modules, may_skip_examples(work, self.key))
        self.bench.letters = work.letters
        self.attempts: dict[str, Attempt] = {}
        self.trials: list[Trial] = []  # on the graded draw, those that a mark rests on
        self.repairs: list[Repair] = []
        self.ticked = {name for cell in work.notebook.cells for name in cell.saved.ticked}
        code = "\n".join(piece.source for piece in work.own if piece.part is not Part.NOTE)
        self.words = set(re.findall(r"\w+", code))

    def start_from(self, trial: Trial) -> None:
        self.trials = [trial]
        self.attempts = {name: _judged(q, trial) for name, q in self.key.questions.items()}

    def offer(self, trial: Trial, attempts: list[Attempt]) -> list[str]:
        """Take the trial's answer wherever it is better. Returns the questions that it helped."""
        helped = []
        for old in attempts:
            new = _judged(old.question, trial)
            if new.verdict.credit > old.verdict.credit or not old.is_answered:
                self.attempts[old.question.id] = new
                helped += [old.question.id] if new.is_answered else []
        self.trials += [trial] if helped else []
        return helped

    def was_ticked(self, question: Question) -> bool:
        return bool(self.ticked & {question.id, question.title.partition(". ")[2]})

    def was_tried(self, question: Question) -> bool:
        variables = {question.variable, *self.key.earlier_variables.get(question.id, [])}
        is_mentioned = variables & self.words or self.work.written_for(question.id)
        return bool(is_mentioned) or self.was_ticked(question)

    def losing(self) -> list[Attempt]:
        """Questions that the student worked on and that lose marks."""
        return [a for a in self.attempts.values() if a.lost_marks and self.was_tried(a.question)]

    def doubtful(self) -> list[Attempt]:
        """Those whose loss the student may not have been shown."""
        return [
            attempt
            for attempt in self.losing()
            if attempt.verdict.outcome is not Outcome.TYPED
            and (self.was_ticked(attempt.question) or not _is_explained(attempt))
        ]

    def note(self, repair: Repaired, names: list[str]) -> None:
        if names:
            self.repairs.append(Repair(repair, (", ".join(dict.fromkeys(names)),)))


def _judged(question: Question, trial: Trial) -> Attempt:
    return Attempt(question, trial, judge(question, trial.answer(question.id)))


def _is_explained(attempt: Attempt) -> bool:
    """Whether the answer is wrong in a way that is wrong on every draw."""
    if attempt.verdict.outcome is Outcome.RULED_OUT:
        return True
    if attempt.question.is_choice:
        return attempt.is_answered
    if attempt.question.is_scored:  # where a sign may show on one draw and not on another
        return False
    if attempt.verdict.outcome is not Outcome.MISTAKE or attempt.trial.errors(attempt.question.id):
        return False
    return not could_coincide(attempt.question, attempt.answer)


def run_as_handed_in(paper: Assessment) -> None:
    program = as_handed_in(paper.work)
    paper.start_from(trial := paper.bench.run(program))
    ticked = any(paper.was_ticked(attempt.question) for attempt in paper.doubtful())
    if ticked and trial.skipped_examples:  # a loss that the student was not shown is a doubt too
        paper.bench.skipping = False
        paper.start_from(paper.bench.run(program))


def forgive(paper: Assessment) -> None:
    """Pass over statements that fail only for want of a library, magic, file or network."""
    first = paper.trials[0]
    cut_short = {line.question for line, report in first.reports if report.lacked}
    if not (first.lacked and paper.losing()) and not cut_short & paper.attempts.keys():
        return
    trial = paper.bench.run(replace(first.program, forgiving=True))
    changed = paper.offer(trial, paper.losing())
    # A draft above the line that failed is not the answer, even if it is the better one.
    for name, old in paper.attempts.items():
        new = _judged(old.question, trial)
        if name in cut_short and new.is_answered and new.verdict.credit < old.verdict.credit:
            paper.attempts[name] = new
            paper.trials += [] if changed else [trial]
            changed.append(name)
    paper.note(Repaired.FORGIVEN, changed)


def _lacks_a_name(trial: Trial, attempt: Attempt) -> bool:
    return any(error.error == "NameError" for error in trial.errors(attempt.question.id))


def repair(paper: Assessment) -> None:
    """For questions with no answer, or a half-built one, restore what was deleted or moved."""

    def unfinished() -> list[Attempt]:
        return [a for a in paper.losing() if not a.is_answered or _lacks_a_name(a.trial, a)]

    first, program, run_first = paper.trials[0], None, list[str]()
    untried = [name for name, q in paper.key.questions.items() if not paper.was_tried(q)]
    while unfinished() and len(run_first) <= MOST_REORDERINGS:
        program = program or replace(repaired(paper.work, paper.key, untried), forgiving=True)
        is_as_handed_in = program.code == first.program.code and not first.lacked
        trial = first if is_as_handed_in else paper.bench.run(program)
        mended = [a for a in unfinished() if not (a.is_answered and _lacks_a_name(trial, a))]
        helped = paper.offer(trial, mended)
        if helped and run_first:
            paper.note(Repaired.RUN_FIRST, run_first)
        else:
            paper.note(Repaired.RESTORED, helped)
        reordered = next(_reorderings(trial, paper.key), None)
        if reordered is None:
            return
        run_first.append(reordered[0])
        program = replace(reordered[1], forgiving=True)  # as the first run was not


def _reorderings(trial: Trial, key: Key) -> Iterator[tuple[str, Program]]:
    """Each name that was undefined, with a program that sets it in time."""
    for line, report in trial.reports:
        errors = [error.content for error in report.errors]
        errors += [found.answer.error for found in report.found if isinstance(found.answer, Raised)]
        for name in UNDEFINED.findall("\n".join(errors)) if line.code else []:
            if program := with_provider(trial.program, line, name, key):
                yield name, program


def _may_depend_on_versions(paper: Assessment) -> list[Attempt]:
    return [
        attempt
        for attempt in paper.losing()
        if not attempt.question.is_choice
        and attempt.verdict.outcome not in (Outcome.TYPED, Outcome.RULED_OUT)
    ]


def try_on_colab(paper: Assessment) -> None:
    """Its older libraries accept code that ours reject, such as `series[0]` for the first value."""
    if paper.bench.executor.colab is None:
        return
    programs = [paper.trials[0].program, *(a.trial.program for a in _may_depend_on_versions(paper))]
    helped = []
    for program in dict.fromkeys(replace(p, forgiving=True, on_colab=True) for p in programs):
        # As here, a repaired program is only for questions that have no answer without it.
        is_repaired = program.lines != programs[0].lines
        losing = [
            a
            for a in _may_depend_on_versions(paper)
            if not is_repaired or a.trial.program.lines == program.lines
        ]
        if not losing:
            continue
        with suppress(Held):  # a second try can only help
            trial = paper.bench.run(program)
            answered = [old for old in losing if _judged(old.question, trial).is_answered]
            helped += paper.offer(trial, answered)
    paper.note(Repaired.ON_COLAB, helped)


def try_on_practice(paper: Assessment) -> None:
    """Learn what the student's own checks said, with their diagnosis, which can quote no secret."""
    trials: dict[Program, Trial] = {}
    unexplained = [attempt.question.id for attempt in paper.doubtful()]
    for attempt in paper.doubtful():
        program = attempt.trial.program
        if program not in trials:
            needed = attempt.trial.as_far_as(unexplained)
            trials[program] = paper.bench.run(needed, Draw.PRACTICE, unexplained)
        attempt.practice = trials[program]
        if _is_a_mistake_by_chance(attempt, paper.key):
            attempt.verdict = judge(replace(attempt.question, mistakes=[]), attempt.answer)


def _is_a_mistake_by_chance(attempt: Attempt, key: Key) -> bool:
    """Code that makes a known mistake makes it on every draw. Credit for one is not taken back."""
    verdict = attempt.verdict
    if verdict.outcome is not Outcome.MISTAKE or verdict.credit or not attempt.practice:
        return False
    public = _judged(key.on(Draw.PRACTICE)[attempt.question.id], attempt.practice)
    return public.is_answered and public.verdict.mistake != verdict.mistake


def _practice_credit(attempt: Attempt, key: Key) -> float:
    if attempt.practice is None:
        return 0.0
    return _judged(key.on(Draw.PRACTICE)[attempt.question.id], attempt.practice).verdict.credit


def _secret_error(attempt: Attempt) -> str:
    """The class of an error that the question's code met on the secret draw alone."""
    name = attempt.question.id
    if isinstance(attempt.answer, Raised):
        return attempt.answer.error.partition(":")[0]
    seen = {error.error for error in attempt.practice.errors(name)} if attempt.practice else set()
    errors = attempt.trial.errors(name)
    if not attempt.is_answered:  # then a cell anywhere may be the cause
        errors += [error for _, report in attempt.trial.reports for error in report.errors]
    return next((error.error for error in errors if error.error not in seen), "")


def try_on_spare_draw(paper: Assessment) -> None:
    """Code may be sound, yet not fit one draw: a bracket can miss the root."""
    spare, trials, helped = paper.key.on(Draw.SPARE), dict[Program, Trial](), []
    for attempt in paper.doubtful():
        name, program = attempt.question.id, attempt.trial.program
        earned = _practice_credit(attempt, paper.key)
        if name in spare and earned > attempt.verdict.credit and _secret_error(attempt):
            if program not in trials:
                trials[program] = paper.bench.run(program, Draw.SPARE)
            if (new := _judged(spare[name], trials[program])).verdict.credit >= earned:
                new.practice, paper.attempts[name] = attempt.practice, new
                helped.append(name)
    paper.note(Repaired.SPARE_DRAW, helped)


def _needs_a_newer_python(paper: Assessment, attempt: Attempt) -> bool:
    cells = paper.work.notebook.cells
    for line, report in attempt.trial.reports:
        seen_by_student = line.cell >= 0 and "SyntaxError" in cells[line.cell].saved.errors
        for error in report.errors if not seen_by_student else []:
            newer_string = "f-string" in error.content and PYTHON < (3, 12)
            if error.error == "SyntaxError" and (
                newer_string or paper.work.notebook.python > PYTHON
            ):
                return True
    return False


def _absent_library(paper: Assessment, attempt: Attempt) -> str:
    reports = [r for line, r in attempt.trial.reports if line.question == attempt.question.id]
    # Code can call a missing module anything, so only a word of the student's own is repeated.
    return next((name for report in reports for name in report.needed if name in paper.words), "")


def _had_reason_to_expect(attempt: Attempt, earned: float) -> bool:
    """Whether the credit `earned` on the practice draw promised more than the mark."""
    was_scored = attempt.verdict.score and attempt.verdict.outcome is not Outcome.FORM
    is_an_estimate = was_scored and earned < 1
    return earned > attempt.verdict.credit + (SCORES_VARY_BY if is_an_estimate else 0)


def _may_be_right_on_colab(paper: Assessment, attempt: Attempt) -> bool:
    """Where we cannot try its versions: unless the student's check there found fault too."""
    notebook, name = paper.work.notebook, attempt.question.id
    if paper.bench.executor.colab or not notebook.from_colab:
        return False
    if paper.was_ticked(attempt.question):
        return True
    if any(name in cell.saved.crossed for cell in notebook.cells):
        return False
    reports = [report for line, report in attempt.trial.reports if line.question in (name, "")]
    if attempt.trial.errors(name) or any(report.chained for report in reports):
        return True
    if attempt.answer == BLANK:
        return any(report.errors for report in reports)
    return attempt.verdict.outcome is not Outcome.MISTAKE


def send_to_review(paper: Assessment) -> None:
    """No mark is lost in silence that the student had reason to expect."""
    for attempt in paper.doubtful():
        earned = _practice_credit(attempt, paper.key)
        if _had_reason_to_expect(attempt, earned):
            error = re.sub(r"\W", "", _secret_error(attempt))[:40]
            attempt.review = (
                Review(Doubt.RAISES, (error,)) if error else Review(Doubt.PRACTICE_ONLY)
            )
            attempt.at_stake = earned
        elif library := _absent_library(paper, attempt):
            attempt.review = Review(Doubt.LIBRARY, (library,))
        elif not attempt.is_answered and _needs_a_newer_python(paper, attempt):
            attempt.review = Review(Doubt.PYTHON, ("{}.{}".format(*PYTHON),))
        elif paper.was_ticked(attempt.question):
            attempt.review = Review(Doubt.TICK)
    for attempt in _may_depend_on_versions(paper):
        if attempt.review in (None, Review(Doubt.TICK)) and _may_be_right_on_colab(paper, attempt):
            attempt.review = Review(Doubt.VERSIONS)


STEPS = (
    run_as_handed_in,
    forgive,
    repair,
    try_on_colab,
    try_on_practice,
    try_on_spare_draw,
    send_to_review,
)


def assess(work: Work, executor: Executor) -> Assessment:
    paper = Assessment(work, executor)
    for step in STEPS:
        step(paper)
    return paper
