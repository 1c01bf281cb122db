"""The `lab` object that a notebook talks to."""

import os
import re
import sys
import textwrap
import time
import warnings
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from . import FOLDER, rehearsal
from .answer import BLANK, Answer
from .cause import Cause
from .explore import explore
from .inputs import decode, encode
from .journal import journal_of
from .kinds import could_coincide, take_answer
from .libraries import LabProblem
from .messages import as_plain_text, say, translated
from .outside import outside_library
from .question import Kind, Question
from .state import UNTRIED, trouble
from .stored import PublicDraw, dumps, read_public_draw
from .verdict import Outcome, Verdict, judge, letter_of
from .wording import changed_inputs_note, describe
from .written import is_unwritten, saved_answers

USES_LAB = re.compile(r"\blab\.(check|data|explore|given|hint|rehearse|summary)\(")
MARKS = {Outcome.CORRECT: "✓", Outcome.RECORDED: "●", Outcome.BLANK: "○"}
VALIDATE_WIDTH = 60
SLOW_SECONDS = 30  # half of what grading gives a cell by default


@dataclass
class Checked:
    outcome: Outcome
    answer: Answer
    value: object = None  # the variable itself


def show(markdown: str, **metadata: object) -> None:
    from IPython.display import display

    text = {"text/markdown": markdown, "text/plain": re.sub(r"(`[^`]*`)|\*\*", r"\1", markdown)}
    display(text, raw=True, metadata=metadata)


@cache
def _public_draw(instance: str) -> PublicDraw:
    return read_public_draw(FOLDER / f"{instance}.json.gz")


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
        self._execution, self._draw = execution, draw
        self._journal = journal_of(shell) if (shell := get_ipython()) else None

    def _start(self, folder: Path, questions: list[Question]) -> None:
        from IPython import get_ipython

        self._folder = folder
        self._questions = {question.id: question for question in questions}
        self._handed_out: dict[str, dict[str, object]] = {}
        self._checked: dict[str, Checked] = {}
        self._hints_shown: Counter[str] = Counter()
        self._execution, self._journal = "", None
        self._draw = PublicDraw("", "", questions)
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
        if self._question(question_id).is_scored:
            return decode(inputs["calls"])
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
                stored = question.inputs[name]
                # Another pandas may have other names for the same types.
                if (now := encode(value)) != stored and now != encode(decode(stored)):
                    changed.append(name)
            except (TypeError, ValueError):
                changed.append(name)
        return changed

    def _twin(self, question_id: str) -> Question | None:
        """The question on the other public draw, where a chance agreement would not recur."""
        questions = _public_draw("rehearsal").questions
        return next((question for question in questions if question.id == question_id), None)

    def _causes(
        self, question: Question, answer: Answer, verdict: Verdict, names: Any
    ) -> list[Cause]:
        unexplained = verdict.outcome in (Outcome.WRONG, Outcome.FORM) and not verdict.credit
        if not (unexplained and self._journal and question.reference) or question.is_choice:
            return []  # a scored question has no reference, so its slow code is never searched
        from .diagnosis import diagnose

        twin = self._twin(question.id) if could_coincide(question, question.reference) else None
        try:
            return diagnose(question, twin, answer, names, self._journal)
        except Exception:  # odd code must cost the student only the explanation
            return []

    def _verdict(self, question: Question, answer: Answer, names: Any) -> Verdict:
        verdict, journal = judge(question, answer), self._journal
        doubtful = verdict.outcome is Outcome.MISTAKE and could_coincide(question, answer)
        can_replay = not (self._execution or question.is_choice)
        if doubtful and can_replay and journal and (twin := self._twin(question.id)):
            from .diagnosis.chance import is_by_chance

            if is_by_chance(verdict.mistake, question, twin, names, journal):
                return judge(replace(question, mistakes=[]), answer)
        return verdict

    def _message(self, question: Question, names: Any) -> str:
        """Judge the answer, note the outcome, and say it."""
        value, started = names.get(question.variable), time.monotonic()
        with warnings.catch_warnings(action="ignore" if self._execution else None):
            answer = take_answer(question, value)
        seconds = time.monotonic() - started
        verdict, journal = self._verdict(question, answer, names), self._journal
        self._checked[question.id] = Checked(verdict.outcome, answer, value)
        above = self._draw.names.get(question.id, [])
        if journal and (found := trouble(journal, question, answer, above)):
            self._checked[question.id].outcome = (
                Outcome.BLANK if found.code in UNTRIED else Outcome.ERROR
            )
            return say(
                "verdict.no-answer-yet" if found.code in UNTRIED else "verdict.not-yet", found
            )
        causes = [] if self._execution else self._causes(question, answer, verdict, names)
        message = describe(question, verdict, causes=causes)
        if explanation := question.options.get(letter_of(question, answer)):  # in self-study
            message += f" {translated(explanation)}"
        if verdict.outcome not in MARKS:
            message += changed_inputs_note(self._changed_inputs(question))
        if question.is_scored and seconds > SLOW_SECONDS:
            message += "\n\n" + say("score.slow", round(seconds), SLOW_SECONDS)
        drawn_on = question.kind is Kind.FIGURE
        if journal and (
            module := outside_library(journal, question.variable, self._draw.libraries, drawn_on)
        ):
            message += "\n\n" + say("lab.outside-library", module)
        return message

    def check(self, question_id: str) -> None:
        """Say whether the answer is right and, if not, what went wrong."""
        question = self._question(question_id)
        message = self._message(question, sys._getframe(1).f_globals)
        passed = self._checked[question_id].outcome in (Outcome.CORRECT, Outcome.RECORDED)
        if self._execution == rehearsal.EXECUTION:
            rehearsal.complaints[question_id] = "" if passed else message
        elif self._execution == "validate":
            self._tell_validate(question, "" if passed else message)
        elif question.hints and not passed:
            show(f"{message}\n\n{say('lab.offer-hint', question_id)}")
        else:
            show(message, statlabs={"question": question_id})

    def _tell_validate(self, question: Question, message: str) -> None:
        """Validate fails a check that writes to stderr, and shows that text as it is."""
        said = {question.title: message} if message else {}
        if question.id == list(self._questions)[-1]:
            # It passes a written answer that has changed in any way, so also one that was emptied.
            for name, text in saved_answers(self._draw.assignment, {}).items():
                if name in self._draw.titles and is_unwritten(text) and "YOUR ANSWER" not in text:
                    said[self._draw.titles[name]] = say("verdict.unwritten")
        for title, text in said.items():
            print(
                translated(title),
                textwrap.fill(as_plain_text(text), VALIDATE_WIDTH),
                sep="\n",
                file=sys.stderr,
            )

    def hint(self, question_id: str) -> None:
        """Show one more hint each time."""
        hints = self._question(question_id).hints
        self._hints_shown[question_id] += 1
        shown = enumerate(hints[: self._hints_shown[question_id]], start=1)
        lines = [say("lab.hint", number, len(hints), translated(hint)) for number, hint in shown]
        if len(lines) < len(hints):
            lines.append(say("lab.next-hint"))
        show("\n\n".join(lines) or say("lab.no-hints"))

    def _state(self, question: Question, names: Any) -> tuple[str, str]:
        """A question's mark, and the name of its state."""
        checked, value = self._checked.get(question.id), names.get(question.variable)
        if checked and question.is_scored:  # whose function may be slow, and random
            if value is not checked.value:
                return "?", "changed"
            answer = checked.answer
        else:
            answer = take_answer(question, value)
        if checked is None or (checked.answer == BLANK and answer != BLANK):
            return ("○", "blank") if answer == BLANK else ("?", "unchecked")
        crashed = self._journal and answer != BLANK and trouble(self._journal, question, answer, [])
        if checked.outcome is not Outcome.ERROR and (
            crashed or dumps(answer) != dumps(checked.answer)
        ):
            return "?", "changed"
        if checked.outcome in MARKS:
            return MARKS[checked.outcome], checked.outcome
        return "✗", "other"

    def summary(self) -> None:
        """List each question with the result of its latest check."""
        names = sys._getframe(1).f_globals
        saved = saved_answers(self._draw.assignment, names)
        lines, states = [], Counter[str]()
        for name, title in self._draw.titles.items():
            if name in self._questions:
                mark, state = self._state(self._questions[name], names)
            elif name in saved:
                mark, state = ("○", "unwritten") if is_unwritten(saved[name]) else ("●", "recorded")
            else:
                mark, state = "?", "unseen"
            states[words := say(f"summary.{state}")] += 1
            lines.append(f"- {mark} {translated(title)}: **{words}**")
        totals = "; ".join(f"{count} {state}" for state, count in states.items())
        show("\n".join([say("summary.heading", totals), "", *lines]))

    def rehearse(self) -> None:
        """Run your cells again on a second draw of the data, as grading will on a third."""
        right = [
            self._questions[q]
            for q, last in self._checked.items()
            if last.outcome is Outcome.CORRECT
        ]
        if self._execution or self._journal is None or not right:
            return
        complaints = rehearsal.rehearse(self._journal.notebook())
        if complaints is None:
            show(say("rehearsal.unfinished"))
            return
        said = {q.title: complaints.get(q.id, say("rehearsal.unchecked")) for q in right}
        lines = [
            f"- {translated(title)}: {' '.join(text.split())}"
            for title, text in said.items()
            if text
        ]
        heading = "rehearsal.failed" if lines else "rehearsal.passed"
        show("\n".join([say(heading, len(right) - len(lines), len(right)), "", *lines]).strip())
