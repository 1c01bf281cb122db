"""The `lab` object of a master notebook, in JupyterLab and in the build."""

import hashlib
import sys
import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from IPython import get_ipython

from .. import labcheck
from ..labcheck.inputs import decode, encode
from ..labcheck.kinds import take_answer
from ..labcheck.lab import show
from ..labcheck.libraries import LabProblem
from ..labcheck.question import Inputs, Kind, Question
from ..labcheck.verdict import judge
from ..labcheck.wording import describe
from .ladder import Baseline, Ladder
from .master import read_master

DrawFunction = Callable[[np.random.Generator], dict[str, object] | None]
COMPUTED = [kind for kind in Kind if kind not in (Kind.CHOICE, Kind.TEST)]
MOST_DRAWS = 60


def _one_line(text: str) -> str:
    return " ".join(text.split())


class Lab(labcheck.Lab):
    """Adds the author's calls. Its working folder is the master's own, source/<lab>/."""

    def __init__(self, name: str) -> None:
        self._master = Path.cwd() / f"{name}.ipynb"
        if not self._master.exists():
            raise LabProblem(f'Lab("{name}") must name this notebook and its folder.')
        self._start(Path.cwd().parent.parent, [])
        self._draws: dict[str, DrawFunction] = {}
        self._latest = ""
        self.ladders: dict[str, Ladder] = {}
        self.rubrics: dict[str, str] = {}
        self.quoted: set[str] = set()
        self.results: dict[str, object] = {}

    def question(
        self,
        question_id: str,
        variable: str,
        kind: str,
        *,
        hints: list[str],
        returns: str = "",
        rtol: float = 1e-4,
        atol: float = 0.0,
        up_to: str = "",
        without: Sequence[str] = (),
        loss: str = "",
        ladder: Sequence[Baseline] = (),
        leeway: float = 0.15,
        minutes: float = 0,
        level: str = "core",
    ) -> Callable[[DrawFunction], DrawFunction]:
        """Declare a computing question, on the function that draws its given values.

        `minutes` and `level`, here and below, are read from the cell's text by blocks.py.
        """
        if kind not in COMPUTED:
            raise LabProblem(f"The kind must be one of {', '.join(COMPUTED)}.")
        results = set(COMPUTED) - {Kind.FUNCTION, Kind.SCORED} if kind == Kind.FUNCTION else {""}
        if returns not in results:
            raise LabProblem("A function, and no other kind, needs returns=<its result's kind>.")
        if up_to not in ("", "sign", "span"):
            raise LabProblem('up_to is "sign" or "span".')
        if without and (kind != Kind.FUNCTION or isinstance(without, str)):
            raise LabProblem('without is for a function, and lists modules, as in ["sklearn"].')
        question = Question(question_id, variable, Kind(kind), hints=list(map(_one_line, hints)))
        question.returns, question.rtol, question.atol, question.up_to = returns, rtol, atol, up_to
        question.without, question.loss = list(without), loss
        if question.is_scored:
            self.ladders[question_id] = Ladder(loss, ladder, leeway)
        elif loss or ladder:
            raise LabProblem('loss and ladder are for the kind "scored".')

        def register(draw: DrawFunction) -> DrawFunction:
            self._questions[question_id], self._draws[question_id] = question, draw
            return draw

        return register

    def choice(
        self,
        question_id: str,
        variable: str,
        *,
        minutes: float = 0,
        level: str = "core",
        **explanations: str,
    ) -> None:
        """Declare a concept question, with an explanation for each option's letter."""
        options = {letter: _one_line(text) for letter, text in explanations.items()}
        self._questions[question_id] = Question(question_id, variable, Kind.CHOICE, options=options)

    def rubric(
        self, question_id: str, text: str, *, minutes: float = 0, level: str = "core"
    ) -> None:
        """Declare a written question, with the guide that its marker sees."""
        self.rubrics[question_id] = textwrap.dedent(text).strip()

    def draw(self, question_id: str, seed: str) -> Inputs | None:
        """Stored inputs for a question, or None if the author's function turns this draw down."""
        entropy = int.from_bytes(hashlib.sha256(f"{seed}/{question_id}".encode()).digest())
        values = self._draws[question_id](np.random.default_rng(entropy))
        return None if values is None else {name: encode(value) for name, value in values.items()}

    def _question(self, question_id: str) -> Question:
        question = super()._question(question_id)
        if question_id in self._draws and not question.inputs:
            draws = (self.draw(question_id, f"preview/{n}") for n in range(MOST_DRAWS))
            question.inputs = next(filter(None, draws), {})
        return question

    def check(self, question_id: str) -> None:
        """Keep the solution's answer, for the cells below to be compared with."""
        question, self._latest = self._question(question_id), question_id
        value = sys._getframe(1).f_globals.get(question.variable)
        if question.is_scored:
            if question.scoring is None:
                question = self.ladders[question_id].on(question, question.inputs)
                self._questions[question_id] = question
            show(describe(question, judge(question, take_answer(question, value))))
            return
        question.reference = take_answer(question, value)
        show(f"Reference answer: `{' '.join(repr(value).split())[:300]}`")

    def mistake(self, name: str, message: str, credit: float = 0.0, sign: str = "") -> None:
        """The rest of this cell is a wrong answer that students really give."""
        self._try_rest_of_cell("A mistake must not be correct")

    def alternative(self, name: str, ruled_out: bool = False) -> None:
        """The rest of this cell is another route to the solution's answer."""
        self._try_rest_of_cell(
            "This must be ruled out" if ruled_out else "An alternative must be correct"
        )

    def also_accept(self, name: str, message: str = "") -> None:
        """The rest of this cell gives a different answer that earns full marks too."""
        self._try_rest_of_cell("This answer will earn full marks")

    def _try_rest_of_cell(self, rule: str) -> None:
        shell, question = get_ipython(), self._question(self._latest)
        assert shell is not None
        shell.user_ns.update({name: decode(value) for name, value in question.inputs.items()})
        shell.user_ns.pop(question.variable, None)

        def report(result: Any) -> None:
            shell.events.unregister("post_run_cell", report)
            answer = take_answer(question, shell.user_ns.get(question.variable))
            show(f"*{rule}.* Against the solution: {describe(question, judge(question, answer))}")

        shell.events.register("post_run_cell", report)

    def solve(self, question_id: str, **values: Any) -> Any:
        """Run a question's solution cell, as last saved, on other values."""
        self._question(question_id)
        block = next(b for b in read_master(self._master).blocks if b.id == question_id)
        namespace = {**sys._getframe(1).f_globals, **decode(encode(values))}
        exec(block.solution.replace(block.given_line, ""), namespace)
        return namespace[self._questions[question_id].variable]

    def quotes(self, numbers: dict[str, float]) -> None:
        """Tie numbers in the prose to the values they quote, to the digits shown."""
        untrue = []
        for text, value in numbers.items():
            digits = text.replace(",", "").replace("−", "-").removesuffix("%")
            scaled = float(value) * (100 if text.endswith("%") else 1)
            half_step = 0.5 * 10.0 ** -len(digits.partition(".")[2])
            if not abs(scaled - float(digits)) <= half_step * (1 + 1e-9):
                untrue.append(f"The prose says {text}, but the value is {scaled:.8g}.")
        if untrue:
            raise LabProblem(" ".join(untrue))
        self.quoted.update(numbers)

    def reference(self, name: str, value: Any) -> None:
        """Offer a result of this notebook for comparison with an independent computation."""
        self.results[name] = value
