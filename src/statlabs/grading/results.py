"""Turns an assessment into the records that are stored."""

import hashlib
import json
import re
from dataclasses import replace

from ..labcheck.answer import BLANK, Answer, Raised
from ..labcheck.finding import Difference
from ..labcheck.messages import say
from ..labcheck.stored import dumps
from ..labcheck.verdict import Outcome, Verdict, letter_of
from ..labcheck.wording import builtin_name
from ..model.cells import Output
from ..model.key import Key
from ..model.remarks import Repair, Repaired
from ..model.result import Failure, Passage, QuestionResult
from ..model.text import plain
from .assess import Assessment, Attempt
from .execute import Trial
from .work import Part, Piece, Work

# A comment or a string long enough to be an answer in words.
PROSE_IN_CODE = re.compile(r"""#(?! Answer: )[^\n]{25}|["'][^"'\n]{60}|\"\"\"|'''""")


def _fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _group(answer: Answer) -> str:
    """The same text for answers that agree to four digits, so that the report can group them."""
    return _fingerprint(str(json.loads(dumps(answer), parse_float=lambda x: f"{float(x):.4g}")))


def entry_for(verdict: Verdict, score: float | None, pieces: list[Piece]) -> QuestionResult:
    by_a_person = score is None
    work = [
        Passage(
            plain(piece.source),
            is_code=piece.part is not Part.NOTE,
            # A code cell's saved figure matters only where it may be the written answer.
            pictures=[
                p.file_name for p in piece.pictures if by_a_person or piece.part is Part.NOTE
            ],
        )
        for piece in pieces
    ]
    texts = [piece.source for piece in pieces] + [name for p in work for name in p.pictures]
    return QuestionResult(verdict, score, _fingerprint("\n\n".join(texts)), work)


def _written(name: str, work: Work, key: Key) -> QuestionResult:
    # With the box empty, words anywhere else may be this answer, so a person looks.
    pieces = work.written_for(name) or [
        piece
        for piece in work.own
        if piece.part is Part.NOTE
        or (piece.part is Part.CODE and piece.question not in key.questions)
        or _has_new_prose(piece, key)
    ]
    if pieces:
        return entry_for(Verdict(Outcome.WRITTEN), None, pieces)
    return entry_for(Verdict(Outcome.BLANK), 0.0, [])


def _has_new_prose(piece: Piece, key: Key) -> bool:
    ours = {line for cell in key.cells for line in cell.source.split("\n")}
    return any(PROSE_IN_CODE.search(line) for line in piece.source.split("\n") if line not in ours)


def _first_error(trial: Trial | None, question: str) -> Output | None:
    if trial is None:
        return None
    if isinstance(answer := trial.answer(question), Raised):
        return Output(Output.Kind.ERROR, plain(answer.error), answer.error.partition(":")[0])
    forgiven = trial.passed_over(question) if answer == BLANK else []
    return next(iter(trial.errors(question) + forgiven), None)


def _failure(attempt: Attempt, paper: Assessment) -> Failure | None:
    name = attempt.question.id
    for line, stop in paper.bench.set_aside.items():
        if line.question == name:
            return Failure(stop=stop)
    if (error := _first_error(attempt.trial, name)) is None:
        return None
    public = _first_error(attempt.practice, name)
    return Failure(builtin_name(error.error), public.content[:300] if public else "")


def _without_values(verdict: Verdict) -> Verdict:
    """A finding can quote the secret answer, and whatever the student's code made of the data."""
    if verdict.score:
        return replace(verdict, score=replace(verdict.score, loss=0.0, claims=[]))
    if (finding := verdict.finding) is None:
        return verdict
    position = 0 if finding.difference is Difference.RAISED else finding.position
    finding = replace(finding, type=builtin_name(finding.type), error="", worst=[])
    return replace(
        verdict, finding=replace(finding, missing=[], extra=[], given_shape=[], position=position)
    )


def _computed(attempt: Attempt, paper: Assessment) -> QuestionResult:
    question, verdict = attempt.question, _without_values(attempt.verdict)
    failure = _failure(attempt, paper) if attempt.lost_marks else None
    if failure and not attempt.is_answered:
        verdict = Verdict(Outcome.ERROR)
    score = round(verdict.credit * question.points, 4)
    entry = entry_for(verdict, score, paper.work.written_for(question.id))
    entry.failure, entry.chosen = failure, letter_of(question, attempt.answer)
    if attempt.review:
        entry.review, entry.at_stake = attempt.review, attempt.at_stake
    if attempt.lost_marks and (found := attempt.trial.found.get(question.id)):
        entry.changed_inputs = [name for name in question.inputs if name in found.changed_inputs]
    if verdict.outcome in (Outcome.WRONG, Outcome.FORM):
        entry.group = _group(attempt.answer)
        if attempt.practice and (public := attempt.practice.found.get(question.id)):
            known = [cause for cause in public.causes[:4] if cause.is_known]
            entry.causes = [
                replace(c, details=[plain(d)[:200] for d in c.details[:3]]) for c in known
            ]
    return entry


def question_results(paper: Assessment) -> dict[str, QuestionResult]:
    return {
        name: _computed(paper.attempts[name], paper)
        if name in paper.attempts
        else _written(name, paper.work, paper.key)
        for name in paper.key.points
    }


def repairs_of(paper: Assessment) -> list[Repair]:
    stops = [
        Repair(Repaired.STOPPED_IN, (line.question,), stop)
        if line.question
        else Repair(Repaired.STOPPED, stop=stop)
        for line, stop in paper.bench.set_aside.items()
    ]
    return paper.work.repairs + list(dict.fromkeys(stops)) + paper.repairs


def outputs_of(paper: Assessment) -> dict[int, list[Output]]:
    """By position in the hand-in, each from the run that its question's mark rests on."""
    outputs: dict[int, list[Output]] = {}
    for trial in paper.trials:
        for line, report in trial.reports:
            attempt = paper.attempts.get(line.question)
            if trial is paper.trials[0] or (attempt and attempt.trial is trial):
                outputs[line.cell] = report.outputs
    for cell in {piece.cell for piece in paper.work.own}:
        if saved := paper.work.notebook.cells[cell].figures:
            caption = Output(Output.Kind.TEXT, say("marker.as-saved"))
            outputs[cell] = [*outputs.get(cell, []), caption, *saved]
    for line, stop in paper.bench.set_aside.items():
        text = str(Repair(Repaired.STOPPED, stop=stop))
        outputs[line.cell] = [Output(Output.Kind.ERROR, text, "Stopped")]
    return outputs
