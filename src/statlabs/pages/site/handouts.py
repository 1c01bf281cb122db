"""Decides what may be public, and reads it from the zips that a release wrote.

release/ is not read, as people try labs there and may leave their answers in it.
"""

import re
import zipfile
import zlib
from dataclasses import dataclass
from enum import StrEnum, auto
from pathlib import Path

import nbformat
from nbgrader.utils import compute_checksum

from ...building.compose import compose
from ...building.handout import PUBLIC_FILES
from ...labcheck.stored import HANDOUT_FORMAT, unpack
from ...model.errors import Refusal
from ...model.key import Draw
from ...model.text import in_language
from ...store.course import Course

# What follows a lab's name in a handout's file. Anything else in out/ may hold grades.
DOWNLOAD = re.compile(r"(?:\.(?P<language>[a-z]{2}(?:-[A-Z][A-Za-z]+)*))?\.(?P<form>ipynb|zip)")
DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError)


class Withheld(StrEnum):
    EXAM = auto()
    SELF_STUDY = auto()
    ORDINARY = auto()
    SHEET = auto()
    UNRELEASED = auto()


@dataclass(frozen=True)
class Download:
    name: str
    form: str
    language: str  # empty for the course's own
    content: bytes


@dataclass(frozen=True)
class Handout:
    name: str
    notebook: nbformat.NotebookNode
    files: dict[str, bytes]  # all that lies beside the notebook
    downloads: list[Download]


def why_withheld(course: Course, name: str, is_asked_for: bool) -> Withheld | None:
    if course.is_ordinary(name):
        return Withheld.ORDINARY
    if course.assignment(name).exam:
        return Withheld.EXAM
    if course.assignment(name).self_study:
        return Withheld.SELF_STUDY
    if name not in course.masters() and not is_asked_for:
        return Withheld.SHEET
    return None if (course.out / f"{name}.zip").exists() else Withheld.UNRELEASED


def read_handout(course: Course, name: str, language: str = "") -> Handout:
    again = f"Run: statlabs release {name}" + (f" --language {language}" if language else "")
    stem = in_language(name, language)
    zipped = f"{stem}.zip"
    try:
        with zipfile.ZipFile(course.out / zipped) as archive:
            entries = [entry for entry in archive.namelist() if not entry.endswith("/")]
            files = {entry.removeprefix(f"{stem}/"): archive.read(entry) for entry in entries}
            practice = zipfile.Path(archive, f"{stem}/{PUBLIC_FILES[Draw.PRACTICE]}")
            built_from = unpack(practice, HANDOUT_FORMAT)[1]["master"]  # type: ignore[arg-type]
        notebook = nbformat.reads(files.pop(f"{name}.ipynb").decode(), 4)
    except (*DAMAGED, OSError):
        raise Refusal(f"out/{zipped} is not a whole handout. {again}") from None
    # The zip may be from when the table made it an exam, or had a question now kept for one.
    if built_from != compose(course, name).digest:
        raise Refusal(f"{name} or its table has changed since out/{zipped} was built. {again}")
    if not _is_blank(notebook):
        raise Refusal(f"The notebook in out/{zipped} has been worked in. {again}")
    return Handout(name, notebook, files, _downloads(course, name))


def _is_blank(notebook: nbformat.NotebookNode) -> bool:
    answers = [cell for cell in notebook.cells if is_answer(cell)]
    return not any(cell.get("outputs") for cell in notebook.cells) and all(
        cell.metadata.nbgrader.get("checksum") == compute_checksum(cell) for cell in answers
    )


def is_answer(cell: nbformat.NotebookNode) -> bool:
    return bool(cell.metadata.get("nbgrader", {}).get("solution"))


def _downloads(course: Course, name: str) -> list[Download]:
    found = []
    for path in course.out.glob(f"{name}.*"):
        if ending := DOWNLOAD.fullmatch(path.name.removeprefix(name)):
            if ending["form"] == "ipynb":
                _require_blank(path, name)
            language = ending["language"] or ""
            found.append(Download(path.name, ending["form"], language, path.read_bytes()))
    return sorted(found, key=lambda download: (download.language, download.form))


def _require_blank(path: Path, name: str) -> None:
    try:
        blank = _is_blank(nbformat.read(path, 4))
    except (*DAMAGED, AttributeError, TypeError, nbformat.ValidationError):
        blank = False
    if not blank:
        raise Refusal(
            f"out/{path.name} is not as it was released, and may hold answers. "
            f"Move it away, and run: statlabs release {name}"
        )
