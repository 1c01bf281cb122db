"""The term's grades out: a row for each student, and a total where it can be known."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from ..labcheck.messages import say
from ..model.errors import Refusal
from ..model.remarks import Remark
from ..model.standing import State
from ..model.totals import Part, Total, term_total
from ..store.course import Course
from ..store.gradebook import Gradebook
from .export import cautions, number, spreadsheet
from .whole import Column, Term, read_term


@dataclass
class Policy:
    drop_lowest: int = 0
    missing_zero: bool = False
    auto_only: bool = False
    penalise: bool = True


@dataclass
class TermExport:
    term: Term
    notes: list[Remark]
    text: str = ""
    # Who has no total, by the assignment and the status that prevent it.
    waiting: dict[tuple[str, str], list[str]] = field(default_factory=lambda: defaultdict(list))
    zeros: Counter[str] = field(default_factory=Counter)  # missing work, by assignment


def _share(column: Column, student: str, policy: Policy) -> float | None:
    is_zero = policy.missing_zero and column.status(student) is State.MISSING
    return 0 if is_zero else column.share(student)


def _row(exported: TermExport, student: str, policy: Policy) -> list[str]:
    cells, parts, notes, is_known = [], [], [], True
    for column in exported.term.columns:
        share, status = _share(column, student, policy), column.status(student)
        cells.append(status if share is None else number(share * column.points))
        if not column.weight:
            continue
        parts.append(Part(column.name, column.weight, column.assignment.exam, share))
        if share is None and status is not State.EXCUSED:
            exported.waiting[column.name, status].append(student)
            notes.append(say("term.waits", column.name, status))
            is_known = False
        elif status is State.MISSING:
            exported.zeros[column.name] += 1
            notes.append(say("term.zero", column.name))
    total = term_total(parts, policy.drop_lowest) if is_known else Total(None)
    percent = "" if total.share is None else f"{100 * total.share:.2f}"
    return [*cells, percent, " ".join(total.dropped), "; ".join(notes)]


def export_term(course: Course, policy: Policy) -> TermExport:
    with Gradebook(course) as book:
        term = read_term(course, book, policy.auto_only, policy.penalise)
        found = [standing for column in term.columns for standing in column.standings.values()]
        exported = TermExport(term, term.notes + cautions(course, book, found, policy.penalise))
    droppable = sum(bool(c.weight) and not c.assignment.exam for c in term.columns)
    if not 0 <= policy.drop_lowest < max(droppable, 1):
        raise Refusal(
            f"--drop-lowest takes a number from 0 to {max(droppable - 1, 0)} here: exams are never "
            "dropped, and one other assignment must be left."
        )
    titles = [say("term.column", c.name, c.points, c.weight) for c in term.columns]
    rows = [["student_id", "name", *titles, "total_percent", "dropped", "note"]]
    rows += [[s.id, s.name, *_row(exported, s.id, policy)] for s in term.students]
    exported.text = spreadsheet(rows)
    return exported
