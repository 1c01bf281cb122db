"""The notebook that Formgrader shows: the questions and the student's work, with nothing active."""

import json
from dataclasses import replace

from ..building.notebook import notebook, notebook_cell, notebook_output
from ..grading.grader import Marked
from ..grading.work import Part, Piece
from ..labcheck.messages import say
from ..labcheck.stored import Json
from ..model.cells import Cell, Output, Role
from ..model.result import Passage
from ..model.text import plain
from .markup import as_raw_block, to_html
from .messages import message
from .passages import passage_html


def marked_notebook(marked: Marked) -> bytes:
    writer = _Writer(marked)
    for number, piece in enumerate(marked.work.pieces):
        writer.add_piece(number, piece)
    return json.dumps(notebook(writer.cells, marked.key.assignment)).encode()


class _Writer:
    def __init__(self, marked: Marked) -> None:
        self.marked, self.key = marked, marked.key
        self.lab_cells = {(cell.role, cell.question): cell for cell in marked.key.cells}
        self.cells: list[Json] = []
        self.answered: set[str] = set()

    def _add(self, cell: Cell, outputs: list[Output] | None = None) -> None:
        self.cells.append(stored := notebook_cell(cell))
        if outputs:
            stored["outputs"] = list(map(notebook_output, outputs))

    def _add_answer(self, question: str, source: str, outputs: list[Output]) -> None:
        self._add(replace(self.lab_cells[Role.ANSWER, question], source=source), outputs)
        self.answered.add(question)

    def add_piece(self, number: int, piece: Piece) -> None:
        name = piece.question
        if piece.part is Part.PROMPT:
            self._add(self.lab_cells[Role.PROMPT, name])
        elif piece.part is Part.WRITTEN_BOX:
            self._add_written(name)
        elif piece.part is Part.CHECK:
            self._add_check(name)
        elif piece.own and (not name or name in self.key.questions):
            self._add_own(f"added-{number}", piece)

    def _add_own(self, cell_id: str, piece: Piece) -> None:
        source, outputs = plain(piece.source), self.marked.outputs.get(piece.cell, [])
        if piece.part is Part.NOTE:
            pictures = {picture.file_name: picture.content for picture in piece.pictures}
            html = passage_html(Passage(source, False, [*pictures]), pictures.__getitem__)
            self._add(Cell(cell_id, as_raw_block(html), Role.TEXT))
        elif piece.question and piece.question not in self.answered:
            self._add_answer(piece.question, source, outputs)
        else:
            self._add(Cell(cell_id, source, Role.EXAMPLE), outputs)

    def _add_written(self, name: str) -> None:
        work, picture = self.marked.result.questions[name].work, self.marked.pictures.__getitem__
        html = "".join(passage_html(passage, picture) for passage in work)
        if not self.marked.work.written_for(name):
            html = to_html(say("marker.elsewhere" if work else "marker.no-response")) + html
        self._add(replace(self.lab_cells[Role.WRITTEN, name], source=as_raw_block(html)))

    def _add_check(self, name: str) -> None:
        if name not in self.answered:  # Formgrader needs the cell that holds the comment box
            self._add_answer(name, say("marker.nothing-written"), [])
        entry = self.marked.result.questions[name]
        said = message(self.key, name, entry).replace("**", "")
        if entry.review:
            said += "\n" + say("marker.review", entry.review)
        # nbgrader reads a cell's result as its score.
        score = Output(Output.Kind.RESULT, repr(float(entry.score or 0)))
        self._add(self.lab_cells[Role.CHECK, name], [Output(Output.Kind.STDOUT, said), score])
