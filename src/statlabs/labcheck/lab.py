"""The `lab` object that a notebook talks to."""

import os
import re
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from . import FOLDER, rehearsal
from .explore import explore
from .inputs import decode, encode
from .journal import journal_of
from .kinds import take_answer
from .libraries import LabProblem
from .messages import say
from .question import Kind, Question
from .stored import read_public_draw
from .verdict import Outcome, judge, letter_of
from .wording import changed_inputs_note, describe

USES_LAB = re.compile(r"\blab\.(check|data|explore|given|hint|rehearse|summary)\(")
MARKS = {Outcome.CORRECT: "✓", Outcome.RECORDED: "●", Outcome.BLANK: "○"}


def show(markdown: str, **metadata: object) -> None:
    from IPython.display import display

    text = {"text/markdown": markdown, "text/plain": markdown.replace("**", "")}
    display(text, raw=True, metadata=metadata)


class Lab:
    """Gives each question's values, checks answers and offers hints."""

    def __init__(self, name: str) -> None:
        from IPython import get_ipython

        execution = os.environ.get("NBGRADER_EXECUTION", "")
        if execution == "autograde":
            raise LabProblem(say("lab.stock-grading"))
        instance = "rehearsal" if execution in ("validate", rehearsal.EXECUTION) else "practice"
        draw = read_public_draw(FOLDER / f"{instance}.json.gz")
        if draw.assignment != name:
            raise LabProblem(say("lab.wrong-folder", name, draw.assignment))
        self._start(FOLDER.parent, draw.questions)
        self._execution, self._libraries = execution, draw.libraries
        self._journal = journal_of(shell) if (shell := get_ipython()) else None

    def _start(self, folder: Path, questions: list[Question]) -> None:
        from IPython import get_ipython

        self._folder = folder
        self._questions = {question.id: question for question in questions}
        self._handed_out: dict[str, dict[str, object]] = {}
        self._outcomes: dict[str, Outcome] = {}
        self._hints_shown: Counter[str] = Counter()
        self._execution, self._journal = "", None
        if shell := get_ipython():

            def reclaim_name(cell: Any) -> None:
                # `for lab in labels:` is an easy thing to write.
                if USES_LAB.search(cell.raw_cell) and not isinstance(shell.user_ns.get("lab"), Lab):
                    shell.user_ns["lab"] = self

            shell.events.register("pre_run_cell", reclaim_name)

    def _question(self, question_id: str) -> Question:
        if question_id not in self._questions:
            raise LabProblem(say("lab.no-question", question_id, ", ".join(self._questions)))
        return self._questions[question_id]

    def data(self, name: str) -> Any:
        """A whole data set, with its text columns as categories."""
        import pandas as pd

        table = pd.read_csv(self._folder / "data" / f"{name}.csv")
        return table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), "category"))

    def given(self, question_id: str) -> Any:
        """Fresh copies of the values that a question starts from."""
        inputs = self._question(question_id).inputs
        values = {name: decode(stored) for name, stored in inputs.items() if name != "calls"}
        self._handed_out[question_id] = values
        return tuple(values.values()) if len(values) != 1 else next(iter(values.values()))

    def explore(self, draw: Any, **sliders: Any) -> None:
        """Show the figure that `draw` returns, and redraw it whenever a slider moves."""
        explore(draw, **sliders)

    def _changed_inputs(self, question: Question) -> list[str]:
        changed = []
        for name, value in self._handed_out.get(question.id, {}).items():
            try:
                if encode(value) != question.inputs[name]:
                    changed.append(name)
            except (TypeError, ValueError):
                changed.append(name)
        return changed

    def _library_note(self, question: Question) -> str:
        if self._journal is None:
            return ""
        drawn_on = question.kind is Kind.FIGURE
        module = self._journal.outside_library(question.variable, self._libraries, drawn_on)
        return "\n\n" + say("lab.outside-library", module) if module else ""

    def check(self, question_id: str) -> None:
        """Say whether the answer is right and, if not, what went wrong."""
        question = self._question(question_id)
        value = sys._getframe(1).f_globals.get(question.variable)
        verdict = judge(question, answer := take_answer(question, value))
        self._outcomes[question_id] = verdict.outcome
        passed = verdict.outcome in (Outcome.CORRECT, Outcome.RECORDED)
        message = describe(question, verdict)
        if explanation := question.options.get(letter_of(question, answer)):  # in self-study
            message += f" {explanation}"
        if not passed and verdict.outcome is not Outcome.BLANK:
            message += changed_inputs_note(self._changed_inputs(question))
        message += self._library_note(question)
        if self._execution == rehearsal.EXECUTION:
            rehearsal.complaints[question_id] = "" if passed else message
        elif self._execution == "validate" and not passed:
            # nbgrader's Validate fails a cell that writes to stderr, and shows what it wrote.
            print(f"{question.title}\n{message}".replace("**", ""), file=sys.stderr)
        elif question.hints and not passed:
            show(f"{message}\n\n{say('lab.offer-hint', question_id)}")
        else:
            show(message, statlabs={"question": question_id})

    def hint(self, question_id: str) -> None:
        """Show one more hint each time."""
        hints = self._question(question_id).hints
        self._hints_shown[question_id] += 1
        shown = enumerate(hints[: self._hints_shown[question_id]], start=1)
        lines = [say("lab.hint", number, len(hints), hint) for number, hint in shown]
        if len(lines) < len(hints):
            lines.append(say("lab.next-hint"))
        show("\n\n".join(lines) or say("lab.no-hints"))

    def summary(self) -> None:
        """List each question with the result of its latest check."""
        lines, states = [], Counter[str]()
        for question in self._questions.values():
            outcome = self._outcomes.get(question.id, Outcome.BLANK)
            state = say(f"summary.{outcome if outcome in MARKS else 'other'}")
            states[state] += 1
            lines.append(f"- {MARKS.get(outcome, '✗')} {question.title}: **{state}**")
        totals = "; ".join(f"{count} {state}" for state, count in states.items())
        show("\n".join([say("summary.heading", totals), "", *lines]))

    def rehearse(self) -> None:
        """Run your cells again on a second draw of the data, as grading will on a third."""
        right = [q for q in self._questions.values() if self._outcomes.get(q.id) is Outcome.CORRECT]
        if self._execution or self._journal is None or not right:
            return
        complaints = rehearsal.rehearse(list(self._journal.cells.values()))
        if complaints is None:
            show(say("rehearsal.unfinished"))
            return
        said = {q.title: complaints.get(q.id, say("rehearsal.unchecked")) for q in right}
        lines = [f"- {title}: {' '.join(text.split())}" for title, text in said.items() if text]
        heading = "rehearsal.failed" if lines else "rehearsal.passed"
        show("\n".join([say(heading, len(right) - len(lines), len(right)), "", *lines]).strip())
