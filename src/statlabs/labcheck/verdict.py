"""Judges an answer. The student's check and the grader both end here."""

from dataclasses import dataclass, replace
from enum import StrEnum, auto

from .answer import BLANK, Answer, Raised
from .finding import Difference, Finding
from .kinds import compare, malformed
from .kinds.names import Names
from .question import Question
from .scoring import Score, fault_of_form, score

RIGHT_DATA_POOR_AXES = 0.5
MALFORMED = (Difference.KIND, Difference.SHAPE, Difference.LABELS)


class Outcome(StrEnum):
    CORRECT = auto()
    RECORDED = auto()  # the right answer is secret
    BLANK = auto()
    FORM = auto()
    MISTAKE = auto()
    TYPED = auto()
    WRONG = auto()
    RULED_OUT = "ruled-out"
    SHORT = auto()  # scored, and below full marks
    # Only grading gives these two.
    ERROR = auto()
    WRITTEN = auto()


@dataclass
class Verdict:
    outcome: Outcome
    credit: float = 0.0
    mistake: str = ""  # the name of the foreseen answer, or of the wrong option
    finding: Finding | None = None
    score: Score | None = None


def letter_of(question: Question, answer: Answer | None) -> str:
    """The option chosen, or nothing if the answer is not one of the question's letters."""
    match answer:
        case Names([letter]) if letter in question.options:
            return letter
    return ""


def judge(question: Question, answer: Answer) -> Verdict:
    verdict = _by_value(question, answer)
    would_pass = verdict.credit or verdict.outcome is Outcome.RECORDED
    if would_pass and set(getattr(answer, "ruled_out", [])) & set(question.without):
        return Verdict(Outcome.RULED_OUT)
    return verdict


def _by_score(question: Question, answer: Answer) -> Verdict:
    if isinstance(answer, Raised):
        return Verdict(Outcome.WRONG, finding=malformed(question, answer))
    if fault := fault_of_form(question, answer):
        return Verdict(Outcome.FORM, score=Score(fault))
    if question.scoring is None:
        return Verdict(Outcome.RECORDED)
    credit, found = score(question.loss, question.scoring, answer)
    if credit == 1:
        return Verdict(Outcome.CORRECT, 1.0, score=replace(found, sign=None, claim=None))
    name = next((known.name for known in question.mistakes if known.sign == found.sign), "")
    return Verdict(Outcome.MISTAKE if name else Outcome.SHORT, credit, name, score=found)


def _by_value(question: Question, answer: Answer) -> Verdict:
    if answer == BLANK:
        return Verdict(Outcome.BLANK)
    if question.is_scored:
        return _by_score(question, answer)
    if question.is_choice and not letter_of(question, answer):
        return Verdict(Outcome.FORM, finding=Finding(Difference.OPTION))
    if question.reference is None:
        finding = malformed(question, answer)
        return Verdict(Outcome.FORM if finding else Outcome.RECORDED, finding=finding)
    finding = compare(question, question.reference, answer)
    if finding is None:
        return Verdict(Outcome.CORRECT, 1.0)
    if finding.difference is Difference.AXES:
        return Verdict(Outcome.WRONG, RIGHT_DATA_POOR_AXES, finding=finding)
    for known in question.mistakes:
        apart = compare(question, known.answer, answer)
        if apart and apart.difference is not Difference.AXES:
            continue
        credit = known.credit * (RIGHT_DATA_POOR_AXES if apart else 1)
        if known.credit == 1 and apart:
            return Verdict(Outcome.WRONG, credit, finding=apart)
        return Verdict(Outcome.CORRECT if credit == 1 else Outcome.MISTAKE, credit, known.name)
    if any(compare(question, public, answer) is None for public in question.public_answers):
        return Verdict(Outcome.TYPED)
    if question.is_choice:
        return Verdict(Outcome.MISTAKE, mistake=f"option {letter_of(question, answer)}")
    outcome = Outcome.FORM if finding.difference in MALFORMED else Outcome.WRONG
    return Verdict(outcome, finding=finding)
