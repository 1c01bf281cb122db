"""Works out which of the master's cells each handed-in cell is, and which are still in order."""

import bisect
import re
from functools import lru_cache

from ..model.cells import Role
from ..model.key import Key
from ..model.names import names_in
from ..model.ways import Way
from .notebooks import HandedCell

MARKER = re.compile(r"^(?:#|<!--) Answer: ([a-z0-9-]+)", re.M)
RETIRED = "<no longer in the lab>"


@lru_cache(maxsize=1024)
def squeezed(text: str) -> str:
    return "".join(text.replace("'", '"').split())


@lru_cache(maxsize=1024)
def _as_sent(text: str) -> set[str]:
    return {squeezed(text), *(squeezed(way.prose(text)) for way in Way)}


def as_code(source: str) -> str:
    """An answer that was turned into Markdown may have gained a code fence."""
    return re.sub(r"^\s*```.*$", "", source, flags=re.M)


def _heading(source: str) -> str:
    return source.partition("\n")[0]


def identify(cells: list[HandedCell], key: Key) -> list[str]:
    """For each cell, the id of the master's cell that it is, or "" if the student added it."""
    known = {cell.id for cell in key.cells}
    answer_cell = {cell.question: cell.id for cell in key.cells if cell.role.is_answered}
    by_text = {
        text: name if name in known else RETIRED
        for name, sources in key.earlier_sources.items()
        for source in sources
        for text in _as_sent(source)
    }
    now = [(cell, source) for cell in key.cells for source in key.languages_of(cell)]
    by_text |= {text: cell.id for cell, source in now for text in _as_sent(source)}
    by_heading = {_heading(source): cell.id for cell, source in now if cell.role is Role.PROMPT}
    names = []
    for cell in cells:
        marked = [answer_cell.get(question) for question in MARKER.findall(cell.source)]
        clues = [cell.grade_id, cell.id, *marked, by_text.get(squeezed(cell.source))]
        clues.append(by_heading.get(_heading(cell.source)))
        names.append(next((clue for clue in clues if clue in known or clue == RETIRED), "") or "")
    for question in key.questions.values():
        # An answer typed again in a new cell is known by the variable that it sets.
        if answer_cell[question.id] not in names:
            for position, cell in enumerate(cells):
                if (
                    not names[position]
                    and question.variable in names_in(as_code(cell.source)).binds
                ):
                    names[position] = answer_cell[question.id]
                    break
    return names


def language_of(cells: list[HandedCell], key: Key) -> str:
    """That of the handout with which the notebook shares the most cells. English is empty."""
    theirs = {squeezed(cell.source) for cell in cells}

    def shared(language: str) -> int:
        words = key.translations.get(language, {})
        return sum(squeezed(words.get(cell.source, cell.source)) in theirs for cell in key.cells)

    return max(["", *key.translations], key=shared) if key.translations else ""


def in_order(places: list[int | None]) -> set[int]:
    """Positions of a longest run of cells whose places in the master increase."""
    # Patience sorting: runs[n] is the run of n + 1 cells that ends at the lowest place, ends[n].
    ends: list[int] = []
    runs: list[list[int]] = []
    for position, place in enumerate(places):
        if place is None:
            continue
        length = bisect.bisect_left(ends, place)
        run = [*runs[length - 1], position] if length else [position]
        if length == len(ends):
            ends.append(place)
            runs.append(run)
        elif place < ends[length]:
            ends[length], runs[length] = place, run
    return set(runs[-1]) if runs else set()
