"""Reads the notebooks among a hand-in's files."""

import io
import json
import re
import zipfile
import zlib
from dataclasses import dataclass, field
from typing import Any

from ..building.onefile import without_opening
from ..model.cells import MOST_OUTPUTS, Output
from ..model.handin import Files
from ..model.limits import Limits
from ..model.remarks import Held, Problem, Repair, Repaired, Unusable
from ..model.text import plain
from ..store.handins import is_litter
from .pictures import Picture, pictures_in_outputs, take_pictures
from .saved import SavedOutput, read_saved_output

MOST_CELLS = 2000
MOST_SOURCE = 2_000_000
OPENS_LAB = re.compile(r"""^\s*lab\s*=\s*Lab\(\s*["']([\w-]+)["']""", re.M)
DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError, OSError)
HELPERS = (".py", ".png", ".jpg", ".jpeg", ".gif")  # files that a notebook may need beside it


@dataclass
class HandedCell:
    is_code: bool
    source: str
    grade_id: str = ""
    id: str = ""
    pictures: list[Picture] = field(default_factory=list)
    saved: SavedOutput = field(default_factory=SavedOutput)

    @property
    def figures(self) -> list[Output]:
        """Those that its code drew for the student, if they are fit to show."""
        drawn = (Output(Output.Kind.PNG, p.encoded) for p in self.pictures if self.is_code)
        return [figure for figure in drawn if figure.is_a_fit_picture][:MOST_OUTPUTS]


@dataclass
class Notebook:
    name: str
    cells: list[HandedCell] = field(default_factory=list)
    assignment: str = ""  # as the notebook itself says
    python: tuple[int, ...] = ()  # the version that last ran it, if it says
    from_colab: bool = False
    repairs: list[Repair] = field(default_factory=list)
    problem: Problem | None = None  # why it cannot be read


def unzipped(files: Files, limits: Limits) -> Files:
    """Students often zip the handout's folder. Adds the notebooks, modules and pictures inside."""
    found, room = dict(files), limits.notebook_mb * 1e6
    for name, content in files.items():
        if not (isinstance(content, bytes) and name.lower().endswith(".zip")):
            continue
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                # Notebooks come first, so that pictures cannot use up their room.
                for entry in sorted(archive.infolist(), key=lambda e: ".ipynb" not in e.filename):
                    inner = entry.filename.replace("\\", "/")  # as PowerShell writes them
                    if not inner.lower().endswith((".ipynb", *HELPERS)) or is_litter(inner):
                        continue
                    room -= entry.file_size + 50_000
                    path = f"{name}/{inner}"
                    too_large = Problem(Unusable.TOO_LARGE, (path, str(entry.file_size)))
                    found[path] = archive.read(entry) if room > 0 else too_large
        except DAMAGED_ZIP:
            found[name] = Problem(Unusable.BAD_ZIP, (name,))
    return found


def notebooks_in(files: Files, limits: Limits) -> list[Notebook]:
    """Every file that is a notebook by its content, or claims to be by its name."""
    notebooks = []
    for name, content in files.items():
        if isinstance(content, Problem):
            problem = Problem(content.code, tuple(map(plain, content.details)))
            notebooks.append(Notebook(name, problem=problem))
        elif ".ipynb" in name.lower() or _looks_like_a_notebook(content):
            try:
                notebooks.append(_Reader(name, files, limits).read(content))
            except Held as reason:
                notebooks.append(Notebook(name, problem=reason.problems[0]))
    return notebooks


def _looks_like_a_notebook(content: bytes) -> bool:
    """Jupyter writes the cells first, so even a copy cut short shows them. Others do not."""
    whole = b'"nbformat"' in content and b'"cell_type"' in content
    return b"{" in content[:9] and (b'"cells"' in content[:200] or whole)


def _too_deep(stored: Any, most: float) -> bool:
    level = [stored]
    for _ in range(int(most)):
        inner = (item.values() if isinstance(item, dict) else item for item in level)
        level = [part for parts in inner for part in parts if isinstance(part, dict | list)]
        if not level:
            return False
    return True


class _Reader:
    def __init__(self, name: str, files: Files, limits: Limits) -> None:
        self.notebook, self.files, self.limits = Notebook(name), files, limits

    def _unusable(self, code: Unusable, *details: object) -> Held:
        return Held(Problem(code, (plain(self.notebook.name), *map(str, details))))

    def _parsed(self, content: bytes) -> Any:
        if not content.strip():
            raise self._unusable(Unusable.EMPTY)
        if content.startswith(b"%PDF"):
            raise self._unusable(Unusable.PDF)
        try:
            stored = json.loads(content)
        except RecursionError:
            raise self._unusable(Unusable.TOO_DEEP) from None
        except ValueError as error:
            raise self._unusable(Unusable.NOT_JSON, error) from None
        if isinstance(stored, dict) and _too_deep(stored, self.limits.json_depth):
            raise self._unusable(Unusable.TOO_DEEP)
        return stored

    def read(self, content: bytes) -> Notebook:
        stored, notebook = self._parsed(content), self.notebook
        if content.startswith(b"\xef\xbb\xbf"):
            notebook.repairs.append(Repair(Repaired.BYTE_ORDER_MARK))
        match stored:
            case {"cells": list(cells)}:
                pass
            case {"worksheets": [{"cells": list(cells)}]}:
                notebook.repairs.append(Repair(Repaired.NBFORMAT_3))
            case _:
                raise self._unusable(Unusable.NO_CELLS)
        if len(cells) > MOST_CELLS:
            raise self._unusable(Unusable.MANY_CELLS, MOST_CELLS)
        notebook.cells = [cell for cell in map(self._cell, cells) if cell.source or cell.pictures]
        text = "\n".join(cell.source for cell in notebook.cells)
        if len(text) > MOST_SOURCE:
            raise self._unusable(Unusable.TOO_LONG, MOST_SOURCE)
        if "from statlabs.author import" in text:
            raise self._unusable(Unusable.MASTER)
        match stored:
            case {"metadata": {"statlabs": {"assignment": str(said)}}}:
                if said.endswith(" solution"):
                    raise self._unusable(Unusable.SOLUTION)
                notebook.assignment = plain(said)[:100]
        notebook.assignment = next(iter(OPENS_LAB.findall(text)), notebook.assignment)
        match stored:
            case {"metadata": {"language_info": {"version": str(version)}}}:
                notebook.python = tuple(map(int, re.findall(r"[0-9]{1,3}", version)[:2]))
        match stored:
            case {"metadata": {"colab": dict()}}:
                notebook.from_colab = True
        return notebook

    def _cell(self, stored: Any) -> HandedCell:
        source = stored.get("source", stored.get("input", "")) if isinstance(stored, dict) else None
        if isinstance(source, list) and all(isinstance(line, str) for line in source):
            source = "".join(source)
        if not isinstance(source, str):
            raise self._unusable(Unusable.BAD_CELL)
        source = without_opening(source.replace("\r\n", "\n")).encode(errors="replace").decode()
        cell = HandedCell(stored.get("cell_type") == "code", source, id=str(stored.get("id", "")))
        match stored:
            case {"metadata": {"nbgrader": {"grade_id": str(grade_id)}}}:
                cell.grade_id = grade_id
        outputs = stored["outputs"] if isinstance(stored.get("outputs"), list) else []
        if cell.is_code:
            cell.saved = read_saved_output(source, outputs)
            cell.pictures = pictures_in_outputs(outputs)
        else:
            attachments = stored.get("attachments")
            source, cell.pictures = take_pictures(
                source, attachments, self.notebook.name, self.files
            )
        cell.source = source.strip("\n").rstrip()
        return cell
