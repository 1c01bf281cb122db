"""Verifies a scored question on one draw: its ladder, solution, alternatives and mistakes."""

from itertools import pairwise

from ..labcheck.answer import BLANK, Answer
from ..labcheck.libraries import LabProblem
from ..labcheck.losses import LOSSES
from ..labcheck.question import Inputs, Mistake, Question, Scoring
from ..labcheck.scoring import Sign
from ..labcheck.verdict import Outcome, Verdict, judge
from ..labcheck.wording import describe
from .blocks import Variant, VariantKind, cell_fault
from .references import Unsuitable, Verifier

# Each rung's loss must be at least this share below the last one's.
LEAST_GAIN = 0.05


class ScoredVerifier(Verifier):
    def _verify(self, inputs: Inputs, public: list[Answer]) -> Question:
        block = self.block
        try:
            question = self.lab.ladders[block.id].on(self._declared, inputs)
        except LabProblem as problem:
            raise cell_fault(self.lab_name, block.declaration, str(problem)) from None
        assert question.scoring is not None
        for worse, better in pairwise(question.scoring.ladder):
            if not better.loss < (1 - LEAST_GAIN) * worse.loss:
                raise Unsuitable(f"the baseline {better.name!r} hardly beats {worse.name!r}.")
        solved = self._sound(question, block.solution, "the solution", quiet=True)
        if LOSSES[question.loss].claims_a_number:
            _require_varied_losses(question.scoring, solved)
        if judge(question, self._run(question, block.stub, "the blank cell")).credit:
            raise self._fault("the blank cell earns marks. Move the answer inside the solution.")
        for variant in block.variants:
            what = f"{variant.kind} {variant.name!r} (cell {variant.cell})"
            if variant.kind is VariantKind.MISTAKE:
                question.mistakes.append(self._mistake(question, variant, what))
            else:
                self._sound(question, block.code_of(variant), what)
        return question

    def _sound(self, question: Question, code: str, what: str, quiet: bool = False) -> Verdict:
        verdict = judge(question, self._run(question, code, what, quiet))
        if verdict.outcome is not Outcome.CORRECT:
            raise Unsuitable(f"{what} fails: ", describe(question, verdict))
        return verdict

    def _mistake(self, question: Question, variant: Variant, what: str) -> Mistake:
        taken = [known.sign for known in question.mistakes]
        if variant.credit or variant.sign not in list(Sign) or variant.sign in taken:
            raise self._fault(
                f"{what} takes no credit, as it is scored, and needs a sign= of its own: "
                f"{', '.join(Sign)}."
            )
        verdict = judge(question, self._run(question, self.block.code_of(variant), what))
        if verdict.credit == 1 or not verdict.score or verdict.score.sign != variant.sign:
            raise Unsuitable(f"{what} does not show its sign: ", describe(question, verdict))
        return Mistake(variant.name, variant.message, verdict.credit, BLANK, variant.sign)


def _require_varied_losses(scoring: Scoring, solved: Verdict) -> None:
    assert solved.score is not None
    actual = [value for _, value in solved.score.claims]
    # A claim may be off by two leeways on one call, and that in either direction.
    if max(actual) <= min(actual) * (1 + scoring.leeway) ** 4:
        raise Unsuitable("one typed claim could pass on every call. Vary their noise more.")
