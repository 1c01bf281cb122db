"""Runs a question's solution, alternatives and mistakes on each instance, and verifies them."""

import warnings
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from ..labcheck.answer import Answer
from ..labcheck.kinds import DIMENSIONS, compare, parts_of, take_answer
from ..labcheck.kinds.figures import Plot
from ..labcheck.kinds.numbers import Numbers
from ..labcheck.question import Inputs, Kind, Mistake, Question
from ..labcheck.verdict import Outcome, judge
from ..labcheck.wording import describe
from ..model.errors import Refusal
from ..model.key import Draw
from ..model.names import names_in
from .author import MOST_DRAWS, Lab
from .blocks import Block, Variant, VariantKind, cell_fault
from .guide import guide_to

# A mistake must miss by this many tolerances, or a student's rounding could turn it right.
MARGIN = 3


class Unsuitable(Exception):
    """The question does not work on this draw, though it may on another."""

    def __init__(self, fault: str, detail: str = "") -> None:
        super().__init__(f"{fault}{detail}")
        self.fault = fault  # the part that is the same on every draw


@dataclass
class Verifier:
    lab_name: str
    lab: Lab
    block: Block
    setup: dict[str, Any]  # what the setup cells above the question define, and nothing else
    rejected: list[str] = field(default_factory=list)

    def instances(self, seeds: dict[Draw, str], frozen: dict[Draw, Inputs]) -> dict[Draw, Question]:
        """The question on each draw. Inputs in `frozen` are kept; the rest are drawn."""
        found: dict[Draw, Question] = {}
        for draw, seed in seeds.items():
            public = [q.reference for d, q in found.items() if q.reference and not d.is_secret]
            if self._declared.is_choice:
                found[draw] = self._or_refuse({}, [], "")
            elif draw in frozen:
                self._require_same_given_values(frozen[draw])
                advice = (
                    f" That is on the released {draw} data. If the question now needs "
                    f"other data, release with --redraw {self.block.id}."
                )
                found[draw] = self._or_refuse(frozen[draw], public, advice)
            else:
                found[draw] = self._draw(seed, public)
            if draw is Draw.PRACTICE and found[draw].reference and not self._declared.is_choice:
                right = [
                    v
                    for v in self.block.variants
                    if v.kind is VariantKind.ALTERNATIVE and not v.ruled_out
                ]
                routes = [self.block.solution, *map(self.block.code_of, right)]
                found[draw].guide = guide_to(found[draw], routes, self.setup | {"lab": self.lab})
        return found

    @property
    def _declared(self) -> Question:
        return self.lab._questions[self.block.id]

    def _fault(self, problem: str) -> Refusal:
        return cell_fault(self.lab_name, self.block.answer, problem)

    def _require_same_given_values(self, released: Inputs) -> None:
        if names_in(self.block.given_line).binds == released.keys() - {"calls"}:
            return
        now = next(filter(None, (self._drawn(f"names/{n}") for n in range(MOST_DRAWS))), released)
        if list(now) != list(released):
            problem = (
                f"it now gives {', '.join(now) or 'nothing'}, but the released data have "
                f"{', '.join(released) or 'nothing'}. Release with --redraw {self.block.id}, and "
                "give students the new handout."
            )
            raise cell_fault(self.lab_name, self.block.declaration, problem)

    def _or_refuse(self, inputs: Inputs, public: list[Answer], advice: str) -> Question:
        try:
            return self._verify(inputs, public)
        except Unsuitable as reason:
            raise self._fault(f"{reason}{advice}") from None

    def _drawn(self, seed: str) -> Inputs | None:
        try:
            return self.lab.draw(self.block.id, seed)
        except Exception as error:
            problem = f"drawing the given values raised {type(error).__name__}: {error}"
            raise cell_fault(self.lab_name, self.block.declaration, problem) from None

    def _draw(self, seed: str, public: list[Answer]) -> Question:
        reasons = []
        for attempt in range(MOST_DRAWS):
            inputs = self._drawn(f"{seed}/{attempt}")
            try:
                if inputs is None:
                    raise Unsuitable("the draw function returned None.")
                return self._verify(inputs, public)
            except Unsuitable as reason:
                reasons.append(reason)
                self.rejected.append(str(reason))
        counts = Counter(reason.fault for reason in reasons)
        commonest = max(reasons, key=lambda reason: counts[reason.fault])
        raise self._fault(f"none of {MOST_DRAWS} draws was usable. Most often, {commonest}")

    def _run(self, question: Question, code: str, what: str, quiet: bool = False) -> Answer:
        self._declared.inputs = question.inputs
        namespace = {**self.setup, "lab": self.lab}
        try:
            with warnings.catch_warnings(record=True, action="always") as caught:
                exec(code, namespace)
                answer = take_answer(question, namespace.get(question.variable))
        except NameError as error:
            raise self._fault(
                f"{what} raised NameError: {error}. It may use only its given values and "
                "what 'Read-only' cells above it define."
            ) from None
        except Exception as error:
            raise Unsuitable(f"{what} raised {type(error).__name__}: ", f"{error}.") from None
        finally:
            plt.close("all")
        # As in Jupyter, a deprecation inside a library is that library's own affair.
        shown = [
            w for w in caught if w.category is not DeprecationWarning or w.filename == "<string>"
        ]
        if shown and quiet:
            raise Unsuitable(f"{what} warns: ", str(shown[0].message))
        return answer

    def _verify(self, inputs: Inputs, public: list[Answer]) -> Question:
        block = self.block
        question = replace(self._declared, inputs=inputs)
        question.mistakes, question.public_answers = [], public
        self._check_given_line(question)
        question.reference = self._run(question, block.solution, "the solution", quiet=True)
        self._check_reference(question, question.reference)
        blank = self._run(question, block.stub, "the blank cell")
        if judge(question, blank).credit:
            raise self._fault("the blank cell earns marks. Move the answer inside the solution.")
        for variant in sorted(block.variants, key=lambda variant: -variant.credit):
            self._add_variant(question, question.reference, variant)
        if any(judge(question, typed).outcome is not Outcome.TYPED for typed in public):
            raise Unsuitable("the practice answer, typed in, is not caught. Vary the draw more.")
        return question

    def _add_variant(self, question: Question, reference: Answer, variant: Variant) -> None:
        what = f"{variant.kind} {variant.name!r} (cell {variant.cell})"
        answer = self._run(question, self.block.code_of(variant), what)
        is_ruled_out = bool(getattr(answer, "ruled_out", []))
        if variant.credit and variant.ruled_out != is_ruled_out:
            fix = (
                "calls nothing that is ruled out"
                if variant.ruled_out
                else "calls what `without` rules out, so it would earn nothing"
            )
            raise self._fault(f"{what} {fix}.")
        verdict = judge(replace(question, without=[]), answer)
        if variant.kind is VariantKind.ALTERNATIVE:
            if verdict.outcome is not Outcome.CORRECT or verdict.mistake:
                raise Unsuitable(f"{what} fails: ", describe(question, verdict))
            return
        if answer.form != reference.form or not all(p.comparable for p in parts_of(answer)):
            raise Unsuitable(f"{what} gives no comparable answer: ", describe(question, verdict))
        if variant.kind is VariantKind.MISTAKE:
            if any(known.name == verdict.mistake and known.message for known in question.mistakes):
                raise Unsuitable(f"{what} gives the same answer as {verdict.mistake!r}.")
            wide = replace(question, rtol=question.rtol * MARGIN, atol=question.atol * MARGIN)
            if verdict.credit or compare(wide, reference, answer) is None:
                raise Unsuitable(f"{what} gives the right answer, or nearly.")
        question.mistakes.append(Mistake(variant.name, variant.message, variant.credit, answer))

    def _check_given_line(self, question: Question) -> None:
        drawn = [name for name in question.inputs if name != "calls"]
        wanted = f'{", ".join(drawn)} = lab.given("{question.id}")'
        written = self.block.given_line
        if drawn and _bare(written) != _bare(wanted):
            raise self._fault(f"open the answer cell with: {wanted}")
        if question.kind is Kind.FUNCTION and not question.inputs.get("calls"):
            raise self._fault('the draw must return "calls": a list of argument tuples.')
        if question.variable not in names_in(self.block.solution).binds:
            raise self._fault(f"the solution never sets {question.variable}.")

    def _check_reference(self, question: Question, reference: Answer) -> None:
        if getattr(reference, "ruled_out", []):
            raise self._fault("the solution calls what `without` rules out.")
        for answer in parts_of(reference):
            if not answer.comparable:
                raise Unsuitable(f"the solution gives {answer}, not a {question.value_kind}.")
            if isinstance(answer, Plot) and not (answer.labelled and answer.points):
                raise self._fault("the solution's figure needs data, and labels on both axes.")
            if isinstance(answer, Numbers):
                self._check_numbers(question, answer)
        if question.is_choice and judge(question, reference).outcome is not Outcome.CORRECT:
            raise self._fault("the solution must be one of the letters given to lab.choice.")

    def _check_numbers(self, question: Question, answer: Numbers) -> None:
        if not np.isfinite(answer.values).all():
            raise Unsuitable("the solution gives a NaN or an infinite value.")
        if question.returns == Kind.ARRAY:
            return
        if len(answer.shape) not in DIMENSIONS.get(question.value_kind, (1, 2, 3)):
            raise Unsuitable(f"the solution has shape {answer.shape}: not a {question.value_kind}.")
        for labels in answer.labels if question.tolerance.by_label else []:
            if not labels or len({name.casefold() for name in labels}) < len(labels):
                raise self._fault("the solution needs labels that differ by more than case.")


def _bare(code: str) -> str:
    return "".join(code.split("#")[0].replace("'", '"').split())
