"""Finds a lab's column in a gradebook. A wrong one would overwrite other grades, so doubt asks."""

import re

from ..model.errors import Refusal
from ..model.text import folded
from .platform import Lab
from .table import Table

FILLERS = {"lab", "hw", "homework", "assignment", "the", "and", "in", "version"}


def words(text: str) -> set[str]:
    return {word.lstrip("0") or "0" for word in re.findall(r"[^\W\d_]+|\d+", folded(text))}


def _is_surely(title: str, lab: Lab) -> bool:
    """It has the lab's name, and no word, such as Quiz, that the lab's own title lacks."""
    name = {word for word in words(lab.name) if not word.isdigit()} or words(lab.name)
    allowed = words(" ".join([lab.name, *lab.versions, lab.title])) | FILLERS
    return name <= words(title) <= allowed


def _is_perhaps(title: str, lab: Lab) -> bool:
    """Such as Lab 5, where a course may number its labs otherwise than we do."""
    own = words(title) - FILLERS
    return bool(own) and own <= words(lab.name)


def choose(table: Table, titles: dict[int, str], lab: Lab, wanted: str | None) -> int:
    """Among the columns that take grades, given with their titles."""
    if wanted:
        exact = [n for n in titles if folded(wanted) in map(folded, (titles[n], table.header[n]))]
        found = exact or [n for n in titles if words(wanted) <= words(table.header[n])]
    else:
        found = [n for n, title in titles.items() if _is_surely(title, lab)]
        if any(_is_perhaps(titles[n], lab) for n in titles.keys() - found):
            found = []
    if len(found) != 1:
        listed = "; ".join(table.header[n].strip() for n in titles)
        raise Refusal(
            f"Say which column is {lab.name} with --column. {table.path} has: "
            f"{listed or 'none; create the assignment and download the sheet again'}."
        )
    return found[0]


def named(table: Table, heading: str | None, option: str) -> int:
    """In a sheet whose columns could hold anything, only the whole heading will do."""
    found = [n for n, text in enumerate(table.header) if folded(text) == folded(heading or "")]
    if not heading or len(found) != 1:
        raise Refusal(
            f"Name one column with {option}. {table.path} has: {'; '.join(table.header)}."
        )
    return found[0]
