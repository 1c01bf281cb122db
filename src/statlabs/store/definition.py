"""Makes the gradebook's cells those of a handout, keeping submissions and manual marks."""

import json
from collections import defaultdict
from typing import Any

from ..model.cells import Cell
from ..model.decisions import Shelf, ShelvedMark
from .database import nbgrader_api
from .gradebook import Gradebook
from .totals import noting_totals

# With our configuration broken, stock autograding asks for this kernel and so runs nothing.
NO_STOCK_KERNEL = json.dumps(
    {"display_name": "statlabs", "language": "python", "name": "repair-nbgrader_config.py"}
)


def define(book: Gradebook, assignment: str, cells: list[Cell]) -> None:
    row = book.nbgrader.update_or_create_assignment(assignment)
    notebook = next(iter(row.notebooks), None)
    notebook = notebook or nbgrader_api().Notebook(name=assignment, assignment=row)
    notebook.kernelspec = NO_STOCK_KERNEL
    book.database.session.add(notebook)
    definition = _Definition(book, notebook, defaultdict(Shelf, book.notes.read(Shelf, assignment)))
    graded = [cell for cell in cells if cell.role.has_points]
    if {c.id: c.points for c in graded} != {r.name: r.max_score for r in notebook.grade_cells}:
        with noting_totals(book, assignment):
            definition.set_points(graded)
            book.database.session.flush()
    definition.set_comment_boxes({cell.id for cell in cells if cell.role.is_answered})
    for student, shelf in definition.shelves.items():
        book.notes.write(assignment, student, shelf)
    book.commit()


def _shelved(grade: Any, earlier: ShelvedMark | None) -> ShelvedMark:
    """A question worth 0 shows no share of its points, so `earlier` has those that it had."""
    manual, auto, points = grade.manual_score, grade.auto_score, grade.cell.max_score
    kept = ShelvedMark(extra=grade.extra_credit, needs_marking=grade.needs_manual_grade)
    if points:
        kept.share = None if manual is None else manual / points
        kept.auto_share = None if auto is None else auto / points
    elif earlier:
        kept.share = None if manual is None else earlier.share
        kept.auto_share = earlier.auto_share
    if manual is not None and (kept.share is None or (manual and not points)):
        kept.share, kept.needs_marking = 0, True  # marked out of 0, which says nothing of a share
    return kept


def _restore(grade: Any, kept: ShelvedMark, points: float) -> None:
    grade.manual_score = None if kept.share is None else kept.share * points
    grade.auto_score = None if kept.auto_share is None else kept.auto_share * points
    grade.extra_credit, grade.needs_manual_grade = kept.extra, kept.needs_marking


class _Definition:
    def __init__(self, book: Gradebook, notebook: Any, shelves: dict[str, Shelf]) -> None:
        self.api, self.session = nbgrader_api(), book.database.session
        self.notebook, self.shelves = notebook, shelves

    def set_points(self, cells: list[Cell]) -> None:
        stored = {row.name: row for row in self.notebook.grade_cells}
        for cell in cells:
            if (row := stored.pop(cell.id, None)) is None:
                self._add_graded(cell)
            elif row.max_score != cell.points:
                self._rescale(row, cell.points)
        for row in stored.values():
            for grade in row.grades:
                marks = self.shelves[grade.student.id].marks
                marks[row.name] = _shelved(grade, marks.get(row.name))
                self.session.delete(grade)
            self.session.delete(row)

    def _add_graded(self, cell: Cell) -> None:
        cell_type = "markdown" if cell.role.is_prose else "code"
        row = self.api.GradeCell(name=cell.id, max_score=cell.points, cell_type=cell_type)
        row.notebook = self.notebook
        self.session.add(row)
        for paper in self.notebook.submissions:
            kept = self.shelves[paper.student.id].marks.get(cell.id, ShelvedMark())
            self.session.add(grade := self.api.Grade(cell=row, notebook=paper))
            _restore(grade, kept, cell.points)

    def _rescale(self, row: Any, points: float) -> None:
        for grade in row.grades:
            marks = self.shelves[grade.student.id].marks
            marks[row.name] = _shelved(grade, marks.get(row.name))
            _restore(grade, marks[row.name], points)
        row.max_score = points

    def set_comment_boxes(self, names: set[str]) -> None:
        stored = {row.name: row for row in self.notebook.solution_cells}
        for name in names - stored.keys():
            self.session.add(row := self.api.SolutionCell(name=name, notebook=self.notebook))
            for paper in self.notebook.submissions:
                text = self.shelves[paper.student.id].comments.pop(name, None)
                self.session.add(self.api.Comment(cell=row, notebook=paper, manual_comment=text))
        for name in stored.keys() - names:
            for comment in stored[name].comments:
                self.shelves[comment.student.id].comments[name] = comment.manual_comment
                self.session.delete(comment)
            self.session.delete(stored[name])
