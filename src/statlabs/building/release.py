"""Builds an assignment, then puts its handout, key and gradebook entry in place."""

import json
import re
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from ..labcheck.question import Question
from ..labcheck.stored import read_public_draw
from ..model.cells import Cell, Role
from ..model.errors import Refusal
from ..model.key import Draw, Key
from ..sandbox import cores
from ..store.course import Course
from ..store.definition import define
from ..store.files import write_folder, write_whole, write_zip
from ..store.gradebook import Gradebook
from ..store.keys import load_key, save_key
from .build import Frozen, build
from .changes import describe_changes
from .checker import fixed_files
from .handout import PUBLIC_FILES, handout_files
from .key import new_key
from .master import Master, read_master
from .notebook import notebook, notebook_cell


@dataclass
class Release:
    key: Key
    files: dict[str, bytes]
    rebuilt: bool = False
    changes: list[str] = field(default_factory=list)  # what a class would notice
    notes: list[str] = field(default_factory=list)


def assignment_name(course: Course, lab: str, version: str) -> str:
    name = f"{lab}-{version}"
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,30}", version) or course.lab_of(name) != lab:
        raise Refusal("Name a version with letters, digits, - and _, such as B or spring-2027.")
    for existing in course.versions(lab):
        if existing != name and existing.casefold() == name.casefold():
            raise Refusal(f"There is already a version {existing}. Use that spelling.")
    return name


def prepare(course: Course, assignment: str, redraw: Collection[str] = ()) -> Release:
    """Build and verify. Nothing that students or the gradebook see is touched."""
    master = read_master(course.master(course.lab_of(assignment)))
    ids = [block.id for block in master.blocks]
    if unknown := set(redraw) - {"all", *ids}:
        raise Refusal(f"{master.lab} has no question {unknown.pop()}. It has: {', '.join(ids)}.")
    redraw = ids if "all" in redraw else redraw
    old = load_key(course, assignment) if course.key(assignment).exists() else None
    digest = master.digest(course.data)
    unchanged = old and old.master == digest and not redraw
    if old and unchanged and (files := _current_files(course, old, master)):
        return Release(old, files)

    frozen: Frozen = {}
    for draw, questions in (old.instances if old else _shipped(course, assignment)).items():
        for question in questions:
            if question.id not in redraw:
                frozen.setdefault(question.id, {})[draw] = question.inputs
    # With the same seed, an unchanged draw function would only give the same data again.
    seed = assignment + (old.digest if old and redraw else "")
    built = build(course.master(master.lab), seed, course.secret(), frozen)
    key = new_key(master, built, assignment, digest, old)
    release = Release(key, handout_files(master, key, course.data), rebuilt=True)
    if old:
        release.changes = describe_changes(old, key)
        for name in sorted(frozen.keys() & key.draws.keys() & old.draws.keys()):
            if key.draws[name] != old.draws[name]:
                key.draws[name] = old.draws[name]
                release.notes.append(
                    f"{name}: its draw function changed, but the released data are kept. "
                    f"To apply it, add --redraw {name}."
                )
    return release


def _shipped(course: Course, assignment: str) -> dict[Draw, list[Question]]:
    """A handout can exist without its key, as in a fresh clone. Its data stay as they are."""
    paths = {draw: course.release(assignment) / name for draw, name in PUBLIC_FILES.items()}
    return {draw: read_public_draw(path).questions for draw, path in paths.items() if path.exists()}


def _current_files(course: Course, key: Key, master: Master) -> dict[str, bytes] | None:
    """The handout, if it is whole and is the one this key and this package would write."""
    folder, fixed = course.release(key.assignment), fixed_files(key.assignment)
    names = [*fixed, *PUBLIC_FILES.values(), f"{key.assignment}.ipynb"]
    names += [f"data/{name}.csv" for name in master.data_sets]
    try:
        files = {name: (folder / name).read_bytes() for name in names}
        cells = json.loads(files[f"{key.assignment}.ipynb"])["cells"]
    except (FileNotFoundError, ValueError):
        return None
    current = (
        fixed.items() <= files.items()
        and Draw.SPARE in key.instances
        and ["".join(cell["source"]) for cell in cells] == [cell.source for cell in key.cells]
        and all(read_public_draw(folder / n).master == key.master for n in PUBLIC_FILES.values())
    )
    return files if current else None


def publish(course: Course, book: Gradebook, release: Release) -> None:
    """The key goes first: running this again completes a release that was interrupted."""
    key, name = release.key, release.key.assignment
    if release.rebuilt:
        save_key(course, key)
        write_folder(course.release(name), release.files)
    define(book, name, key.cells)
    write_zip(course.out / f"{name}.zip", ((f"{name}/{n}", c) for n, c in release.files.items()))
    if name != key.lab:
        # Formgrader lists an assignment only if source/ has a folder for it.
        text = f"This version is built from `source/{key.lab}/{key.lab}.ipynb`. Edit that notebook."
        pointer = notebook([notebook_cell(Cell("version", text, Role.TEXT))], name)
        write_whole(course.root / "source" / name / "version.ipynb", json.dumps(pointer).encode())


def _refuse_to_replace_lost_keys(course: Course, book: Gradebook, assignments: list[str]) -> None:
    for name in assignments:
        in_use = not course.key(name).exists() and course.students_who_submitted(name)
        if in_use and book.is_defined(name):
            raise Refusal(
                f"{name} was released here and work is handed in, but its key is gone. Restore "
                "keys/ from a backup. A new key may have other secret data, so marks may move; "
                f"to make one all the same, run: statlabs release {name} --yes"
            )


def release_all(
    course: Course,
    assignments: list[str],
    redraw: Collection[str] = (),
    confirmed: bool = False,
    replace_lost_keys: bool = False,
) -> list[str]:
    """Release each assignment, or none if one fails. Returns the lines to show."""
    with course.locked(), Gradebook(course) as book, ThreadPoolExecutor(cores()) as pool:
        if not replace_lost_keys:
            _refuse_to_replace_lost_keys(course, book, assignments)
        course.secret()
        releases = list(pool.map(lambda name: prepare(course, name, redraw), assignments))
        lines, needs_consent = [], False
        for name, release in zip(assignments, releases, strict=True):
            state = "built" if release.rebuilt else "unchanged"
            lines.append(f"{name}: {state}; release/{name}/ and out/{name}.zip")
            lines += [f"  {line}" for line in release.changes + release.notes]
            if release.changes and course.students_who_submitted(name):
                needs_consent = True
                lines.append(f"  To regrade and see whose score moves: statlabs grade {name}")
        if needs_consent and not confirmed:
            listed = [f"{r.key.assignment}: {line}" for r in releases for line in r.changes]
            raise Refusal(
                "Work has been handed in, and this release would change:\n  "
                + "\n  ".join(listed)
                + "\nNothing was changed. Run the command again with --yes to go ahead."
            )
        for release in releases:
            publish(course, book, release)
    return lines
