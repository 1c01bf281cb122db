"""Whose total a grading run moved. A correction rescales marks at once, so it notes them first."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..model.decisions import EarlierTotal
from .gradebook import Gradebook


def _totals(book: Gradebook, assignment: str) -> dict[str, float]:
    """Of everyone with automatic marks, before any late penalty."""
    return {
        student: round(sum(mark.so_far for mark in marks.values()), 9)
        for student, marks in book.marks.read(assignment).items()
        if any(mark.auto is not None for mark in marks.values())
    }


def earlier_totals(book: Gradebook, assignment: str) -> dict[str, float]:
    noted = book.notes.read(EarlierTotal, assignment)
    return _totals(book, assignment) | {student: note.total for student, note in noted.items()}


@contextmanager
def noting_totals(book: Gradebook, assignment: str) -> Iterator[None]:
    before = earlier_totals(book, assignment)
    yield
    after = _totals(book, assignment)
    changed = {s: EarlierTotal(total) for s, total in before.items() if after.get(s) != total}
    book.notes.write_all(assignment, changed)


def moved_since(
    book: Gradebook, assignment: str, before: dict[str, float]
) -> dict[str, tuple[float, float]]:
    """Each move is reported once."""
    after = _totals(book, assignment)
    for student in book.notes.read(EarlierTotal, assignment).keys() & before.keys() & after.keys():
        book.notes.forget(EarlierTotal, assignment, student)
    return {s: (total, after[s]) for s, total in before.items() if after.get(s, total) != total}
