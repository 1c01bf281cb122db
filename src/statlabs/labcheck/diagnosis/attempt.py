"""The code that made an answer, as it last ran."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from ..journal import Journal, binds
from ..question import Kind, Question

MOST_CELLS = 5
ONLY_SHOWS = ("print", "display", "get_ipython", "savefig", "set_option", "set_config", "legend")


@dataclass
class Attempt:
    question: Question
    statements: list[ast.stmt]  # with line numbers in their own cells

    def nodes(self) -> Iterator[ast.AST]:
        return (node for statement in self.statements for node in ast.walk(statement))

    @property
    def function(self) -> ast.FunctionDef | None:
        found = [s for s in self.statements if isinstance(s, ast.FunctionDef)]
        return next((s for s in reversed(found) if s.name == self.question.variable), None)

    @property
    def given_names(self) -> dict[str, str]:
        """What the student calls each given value, or each of the function's parameters."""
        if self.question.kind is Kind.FUNCTION:
            theirs = [part.arg for part in self.function.args.args] if self.function else []
            return dict(zip(self.question.guide.parameters, theirs, strict=False))
        for statement in self.statements:
            if isinstance(statement, ast.Assign) and ".given(" in ast.unparse(statement.value):
                theirs = list(
                    map(ast.unparse, getattr(statement.targets[0], "elts", statement.targets))
                )
                if len(theirs) == len(self.question.inputs):
                    return dict(zip(self.question.inputs, theirs, strict=True))
        return {name: name for name in self.question.inputs}


def callee(node: ast.AST) -> str:
    """The last part of the name of what a call calls."""
    return last_word(node.func) if isinstance(node, ast.Call) else ""


def last_word(node: object) -> str:
    return getattr(node, "attr", None) or getattr(node, "id", "")


def loads(node: ast.AST) -> list[ast.Name]:
    return [n for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)]


def only_labels(node: ast.AST) -> bool:
    text = ast.unparse(node) if isinstance(node, ast.Expr) else ""
    labels = ("xlabel", "ylabel", "title(", "legend(", "print(")
    return any(word in text for word in labels) and "plot" not in text


def _matters(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.Expr):
        return True
    calls = [node for node in ast.walk(statement) if isinstance(node, ast.Call)]
    return bool(calls) and not any(callee(call) in (*ONLY_SHOWS, "check", "hint") for call in calls)


def attempt_at(question: Question, journal: Journal) -> Attempt:
    """From the cell that fetched the given values to the last that worked on the answer."""
    runs = journal.latest_runs()
    cells = [list(filter(_matters, journal.parsed(run.source))) for run in runs[-60:]]
    sets = [n for n, cell in enumerate(cells) if any(binds(s, question.variable) for s in cell)]
    if not sets:
        return Attempt(question, [])
    texts = [
        "\n".join(map(ast.unparse, cell))
        for cell in cells[max(sets[-1] - MOST_CELLS, 0) : sets[-1] + 1]
    ]
    back = next(
        (n for n, text in enumerate(reversed(texts)) if f"given({question.id!r})" in text), 0
    )
    later = [
        cell
        for cell in cells[sets[-1] + 1 :]
        if any(name.id == question.variable for statement in cell for name in loads(statement))
    ]
    chosen = cells[sets[-1] - back : sets[-1] + 1] + later[:MOST_CELLS]
    return Attempt(question, [statement for cell in chosen for statement in cell])


def stored_by(*statements: ast.stmt) -> set[str]:
    """The variables that these statements set, apart from those of comprehensions."""
    nodes = [node for statement in statements for node in ast.walk(statement)]
    targets = [node.target for node in nodes if isinstance(node, ast.comprehension)]
    passing = {node for target in targets for node in ast.walk(target)}
    names = [node for node in nodes if isinstance(node, ast.Name) and node not in passing]
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}
