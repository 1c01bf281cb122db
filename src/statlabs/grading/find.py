"""Finds, by content, the one notebook in a hand-in that is the student's work on this lab."""

import re
from pathlib import PurePosixPath

from ..model.handin import Files
from ..model.key import Key
from ..model.limits import Limits
from ..model.remarks import Held, Problem, Repair, Repaired, Unusable
from ..model.text import plain
from .notebooks import notebooks_in, unzipped
from .rebuild import rebuild
from .work import Work


def find_work(
    files: Files, key: Key, limits: Limits, student: str, any_version: bool = False
) -> Work:
    files = unzipped(files, limits)
    candidates, problems = _sort_out(files, key, limits, any_version)
    worked = [work for work in candidates if work.own_text]
    if len({work.own_text for work in worked}) > 1:
        names = " and ".join(plain(work.notebook.name) for work in worked)
        raise Held(Problem(Unusable.TWO_COPIES, (names,)))
    # A blank original must not stand in for a copy that could not be read.
    if problems and not worked:
        raise Held(*problems)
    if not candidates:
        others = ", ".join(name for name in files if not name.endswith(".txt")) or "nothing"
        raise Held(Problem(Unusable.NO_NOTEBOOK, (plain(others),)))
    work = (worked or candidates)[0]
    name = work.notebook.name
    found = [Repair(Repaired.LEFT_ASIDE, problem=problem) for problem in problems]
    if not _is_well_named(name, key.assignment, student):
        found.insert(0, Repair(Repaired.FOUND_IN, (plain(name),)))
    work.repairs[:0] = found + work.notebook.repairs
    work.modules = _modules_beside(PurePosixPath(name), files)
    return work


def _sort_out(
    files: Files, key: Key, limits: Limits, any_version: bool
) -> tuple[list[Work], list[Problem]]:
    candidates, problems = [], []
    for notebook in notebooks_in(files, limits):
        name, said = plain(notebook.name), notebook.assignment
        if notebook.problem:
            problems.append(notebook.problem)
        elif said and not f"{said}-".startswith(f"{key.lab}-"):
            problems.append(Problem(Unusable.OTHER_LAB, (name, said)))
        elif said and said != key.assignment and not any_version:
            problems.append(Problem(Unusable.OTHER_VERSION, (name, said, key.assignment)))
        elif (work := rebuild(notebook, key)).is_this_lab or said:
            candidates.append(work)
        else:
            problems.append(Problem(Unusable.UNRELATED, (name,)))
    return candidates, problems


def _is_well_named(name: str, assignment: str, student: str) -> bool:
    """As it was handed out, as Canvas numbers a later upload, or with the student's id."""
    as_handed_out = rf"{re.escape(assignment)}(\.[a-z]{{2}}(-[a-z]+)?)?(-\d+)?"
    with_id = rf"([^/]*[\s_-])?{re.escape(student)}([\s_-][^/]*)?"
    return bool(re.fullmatch(rf"({as_handed_out}|{with_id})\.ipynb", name, re.I))


def _modules_beside(notebook: PurePosixPath, files: Files) -> dict[str, bytes]:
    modules = {}
    for name, content in files.items():
        path = PurePosixPath(name)
        if path.parent == notebook.parent and path.suffix == ".py" and isinstance(content, bytes):
            # Canvas renames a second upload of mine.py to mine-1.py, which nobody could import.
            stem = re.sub(r"-\d+$", "", path.stem)
            if stem.isidentifier() and (stem != path.stem or f"{stem}.py" not in modules):
                modules[f"{stem}.py"] = content
    return modules
