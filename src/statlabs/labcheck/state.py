"""What became of the cell that sets an answer: it crashed, has not run, or returns nothing."""

import ast
import re

from .answer import BLANK, Answer
from .cause import Cause
from .journal import Journal, Run, binds
from .messages import code
from .question import Question

UNTRIED = ("not-run", "placeholder", "run-above")
UNDEFINED = re.compile(r"name '(\w+)' is not defined")


def setting_run(journal: Journal, variable: str) -> Run | None:
    """The latest run of a cell that sets the variable, or was meant to."""
    meant = re.compile(rf"^\s*(def {variable}\b|[\w, ]*\b{variable}\b[\w, ]*=(?!=))", re.M)
    for run in reversed(journal.runs):
        if variable in run.source:
            statements = journal.parsed(run.source)
            if any(binds(s, variable) for s in statements) or (
                not statements and meant.search(run.source)
            ):
                return run
    return None


def _crashed_first(journal: Journal, run: Run, variable: str) -> bool:
    """Whether the run stopped before it had finished with the variable."""
    fills = re.compile(
        rf"^\s*{variable}(\.(add|append|extend|insert|update)\(|\b.* [-+*/]?= )", re.M
    )
    statements = journal.parsed(run.source)
    works_on_it = [s for s in statements if binds(s, variable) or fills.search(ast.unparse(s))]
    return not works_on_it or run.error_line <= (works_on_it[-1].end_lineno or 0)


def trouble(
    journal: Journal, question: Question, answer: Answer, lab_names: list[str]
) -> Cause | None:
    """What to say in place of the verdict, if the variable does not tell the story."""
    variable = question.variable
    run = setting_run(journal, variable)
    crashed = run is not None and run.error is not None and _crashed_first(journal, run, variable)
    error = (
        f"{type(run.error).__name__}: {run.error}"
        if run and crashed
        else getattr(answer, "error", "")
    )
    if (missing := UNDEFINED.search(error)) and missing[1] in lab_names:
        return Cause("run-above", [code(missing[1])])
    if run and crashed:
        line = (
            run.source.split("\n")[run.error_line - 1].strip()
            if 0 < run.error_line <= run.source.count("\n") + 1
            else ""
        )
        return Cause("crashed", [code(line[:80]), code(error[:200]), variable], run.error_line)
    if answer != BLANK:
        return None
    if run is None:
        return Cause("not-run", [variable])
    return _why_blank(journal.parsed(run.source), variable)


def _why_blank(statements: list[ast.stmt], variable: str) -> Cause:
    last = next((s for s in reversed(statements) if binds(s, variable)), None)
    nodes = list(ast.walk(last)) if last else []
    if last is None or any(isinstance(node, ast.Constant) and node.value is ... for node in nodes):
        earlier = sum(binds(statement, variable) for statement in statements) > 1
        return Cause("placeholder-left" if earlier else "placeholder", [variable])
    if not isinstance(last, ast.FunctionDef):
        return Cause(
            "none", [variable, code(ast.unparse(last).partition(" = ")[2][:60])], last.lineno
        )
    prints = any(isinstance(node, ast.Name) and node.id == "print" for node in nodes)
    return Cause("prints" if prints else "no-return", [variable])
