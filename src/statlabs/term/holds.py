"""Settles a held hand-in from the marking page, if it is still the hold that the TA saw."""

import tempfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal

from ..grading.notebooks import unzipped
from ..model.errors import Refusal
from ..model.marking import Name
from ..model.standing import Standing, State
from ..store.course import Course
from ..store.gradebook import Gradebook
from ..store.handins import read_files
from .decisions import Settlement, settle
from .standing import standings


@dataclass
class Ruling:
    who: Name
    student: str
    basis: str
    version: str
    how: Literal["use", "score", "ignore", "excuse"]
    file: str
    score: float | None
    reason: str


def basis_of(standing: Standing) -> str:
    return standing.result.basis if standing.result else ""


def notebooks_of(course: Course, student: str, version: str) -> dict[str, bytes]:
    limits = course.settings.limits
    files = unzipped(read_files(course.folder("submitted", student, version), limits), limits)
    return {n: c for n, c in files.items() if ".ipynb" in n.lower() and isinstance(c, bytes)}


def rule(course: Course, name: str, ruling: Ruling) -> None:
    with Gradebook(course) as book:
        held = {
            s.student: basis_of(s) for s in standings(course, book, name) if s.state is State.HELD
        }
    if held.get(ruling.student) != ruling.basis or ruling.version not in course.assignments(name):
        raise Refusal("Somebody has settled this, or new work has arrived. Reload the page.")
    how = Settlement(reason=ruling.reason, who=ruling.who)
    how.ignore, how.excuse = ruling.how == "ignore", ruling.how == "excuse"
    how.score = ruling.score if ruling.how == "score" else None
    with tempfile.TemporaryDirectory() as scratch:
        if ruling.how == "use":
            how.use = _chosen(course, ruling, Path(scratch))
        settle(course, ruling.version, ruling.student, how)


def _chosen(course: Course, ruling: Ruling, scratch: Path) -> Path:
    content = notebooks_of(course, ruling.student, ruling.version).get(ruling.file)
    if content is None:
        raise Refusal(f"The hand-in has no notebook called {ruling.file}.")
    path = course.folder("submitted", ruling.student, ruling.version) / ruling.file
    if not path.is_file():  # it is inside a zip
        (path := scratch / PurePosixPath(ruling.file).name).write_bytes(content)
    return path
