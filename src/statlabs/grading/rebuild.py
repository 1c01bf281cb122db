"""Puts the text of a student's cells into the master's order. Metadata and outputs are ignored."""

import ast
import re
from collections import defaultdict

from ..labcheck.written import PLACEHOLDER
from ..model.cells import Cell, Role
from ..model.key import Key
from ..model.names import names_in, statements
from ..model.remarks import Repair, Repaired
from .align import MARKER, RETIRED, as_code, identify, in_order, squeezed
from .notebooks import HandedCell, Notebook
from .work import Part, Piece, Work

PARTS = {
    Role.SETUP: Part.SETUP,
    Role.EXAMPLE: Part.EXAMPLE,
    Role.PROMPT: Part.PROMPT,
    Role.ANSWER: Part.ANSWER_BOX,
    Role.WRITTEN: Part.WRITTEN_BOX,
    Role.CHECK: Part.CHECK,
}


def rebuild(notebook: Notebook, key: Key) -> Work:
    layout = _Layout(notebook.cells, key)
    for position in range(len(notebook.cells)):
        layout.place(position)
    pieces = layout.merged()
    inside = {piece.cell: piece.question for piece in pieces}
    questions = [
        inside.get(position, "" if place is None else key.cells[place].question)
        for position, place in enumerate(layout.places)
    ]
    is_this_lab = any(
        place is not None and key.cells[place].question for place in layout.places
    ) or any(
        f'lab.given("{q}")' in squeezed(c.source) for c in notebook.cells for q in key.questions
    )
    return Work(notebook, pieces, questions, layout.damage(), is_this_lab)


class _Layout:
    """What the student wrote goes `at` a master cell, or `after` the last one still in order."""

    def __init__(self, cells: list[HandedCell], key: Key) -> None:
        self.cells, self.key, self.names = cells, key, identify(cells, key)
        place = {cell.id: position for position, cell in enumerate(key.cells)}
        self.places = [place.get(name) for name in self.names]
        self.anchors = in_order(self.places)
        self.anchored = {self.places[position] for position in self.anchors}
        self.at: dict[int, list[Piece]] = defaultdict(list)
        self.after: dict[int, list[Piece]] = defaultdict(list)
        self.faults: dict[Repaired, list[Cell]] = defaultdict(list)
        self.last = -1
        self.moved: int | None = None  # the place of the cell above, if that was out of order

    def place(self, position: int) -> None:
        cell, here = self.cells[position], self.places[position]
        if here is None:
            self._place_added(position)
            return
        master, self.moved = self.key.cells[here], None
        written = self._own_part(cell, master)
        for piece in written:
            piece.cell, piece.pictures = position, cell.pictures
        if position in self.anchors:
            self.last = here
            self.at[here] += written
        elif here in self.anchored:
            self.faults[Repaired.PASTED].append(master)
            if master.role is Role.CHECK and not written:
                written = [Piece(Part.CODE, master.source, master.question, cell=position)]
            (self.at[here] if master.role is Role.WRITTEN else self.after[self.last]).extend(
                written
            )
        else:
            self.faults[Repaired.MOVED].append(master)
            self.at[here] += written
            self.moved = here
        if cell.is_code == master.role.is_prose:
            self.faults[Repaired.RETYPED].append(master)
        if master.role in (Role.SETUP, Role.CHECK, Role.PROMPT) and not self._same(cell, master):
            self.faults[Repaired.EDITED].append(master)
        if master.role.is_answered and cell.grade_id != master.id:
            self.faults[Repaired.NO_METADATA].append(master)

    def _place_added(self, position: int) -> None:
        cell, own = self.cells[position], self.names[position] != RETIRED
        if not own and not cell.is_code:
            return
        part = Part.CODE if cell.is_code else Part.NOTE
        piece = Piece(part, cell.source, own=own, cell=position, pictures=cell.pictures)
        if self.moved is not None and self._travels_with(
            piece, self.key.cells[self.moved].question
        ):
            self.at[self.moved].append(piece)
        else:
            self.after[self.last].append(piece)

    def _travels_with(self, piece: Piece, question: str) -> bool:
        """Whether an added cell was moved together with the question's cell above it."""
        following = next((place for place in self.places[piece.cell :] if place is not None), None)
        if following is not None and question and self.key.cells[following].question == question:
            return True
        sets = names_in(piece.source).binds if piece.part is Part.CODE else set()
        return question in self.key.questions and self.key.questions[question].variable in sets

    def _same(self, cell: HandedCell, master: Cell) -> bool:
        if cell.source == master.source:
            return True
        text = squeezed(MARKER.sub("", cell.source))
        return any(text == squeezed(MARKER.sub("", s)) for s in self.key.releases_of(master))

    def _own_part(self, cell: HandedCell, master: Cell) -> list[Piece]:
        """What the student has in one of the master's cells."""
        role, untouched = master.role, self._same(cell, master)
        if role is Role.EXAMPLE and cell.is_code:
            return [Piece(Part.EXAMPLE, cell.source, own=not untouched)]
        if untouched:
            given = self.key.given_lines.get(master.question) if role is Role.ANSWER else None
            return [Piece(Part.CODE, given)] if given else []
        if role is Role.WRITTEN:
            text = PLACEHOLDER.sub("", cell.source).strip()
            return [Piece(Part.NOTE, text, own=True)] if text else []
        if role is Role.ANSWER and cell.is_code:
            return [Piece(Part.CODE, cell.source, own=True)]
        if role is Role.ANSWER:
            # Markdown is also how people put an old attempt aside.
            part = Part.NOTE if self._answered_in_code(master) else Part.CODE
            return [Piece(part, as_code(cell.source), own=True)]
        releases = self.key.releases_of(master)
        known = {squeezed(line) for source in releases for line in source.split("\n")}
        lines = [line for line in cell.source.split("\n") if squeezed(line) not in known]
        if cell.is_code and statements(cell.source):
            theirs = {ast.dump(line) for source in releases for line in statements(source)}
            added = [ast.unparse(s) for s in statements(cell.source) if ast.dump(s) not in theirs]
            added += [line for line in lines if line.lstrip().startswith("#")]
            return [Piece(Part.CODE, "\n".join(added), own=True)] if added else []
        return [Piece(Part.NOTE, "\n".join(lines), own=True)] if "".join(lines).strip() else []

    def _answered_in_code(self, master: Cell) -> bool:
        variable = self.key.questions[master.question].variable
        sets_it = re.compile(rf"^(def {variable}\b|{variable}\s*=(?!\s*\.\.\.))", re.M)
        return any(
            other.is_code and sets_it.search(other.source) and not self._same(other, master)
            for other in self.cells
        )

    def merged(self) -> list[Piece]:
        """Restored cells go above the student's added cells, except checks, which wait for them."""
        pieces: list[Piece] = []
        waiting, inside = list(self.after[-1]), ""

        def add(new: list[Piece], question: str) -> None:
            for piece in new:
                piece.question = piece.question or question
            pieces.extend(new)

        for here, master in enumerate(self.key.cells):
            if here in self.anchored:
                add(waiting, inside)
                waiting = list(self.after[here])
            if here in self.anchored or master.question:
                inside = master.question
            theirs = self.at[here]
            kept = master.role is Role.TEXT or any(p.part is Part.EXAMPLE for p in theirs)
            restored = [] if kept else [Piece(PARTS[master.role], master.source, master.question)]
            if master.role is not Role.CHECK:
                add(restored + theirs, master.question)
            elif here in self.anchored:
                add(theirs + restored, master.question)
            else:
                for piece in theirs:
                    piece.question = master.question
                waiting += theirs + restored
        add(waiting, inside)
        return pieces

    def damage(self) -> list[Repair]:
        needed = [cell for cell in self.key.cells if cell.role not in (Role.TEXT, Role.EXAMPLE)]
        missing = [cell for cell in needed if cell.id not in self.names]
        repairs = []
        for fault, cells in (self.faults | {Repaired.MISSING: missing}).items():
            names = list(dict.fromkeys(cell.question or cell.role for cell in cells))
            if names:
                shown = [*names[:4], "…"] if len(names) > 4 else names
                repairs.append(Repair(fault, (", ".join(shown),)))
        return repairs
