"""Puts assignments' handouts, keys and gradebook entries in place."""

import json
import re
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from enum import IntEnum
from itertools import count
from pathlib import Path
from typing import Any

from ..model.cells import Cell, Role
from ..model.errors import Refusal
from ..model.key import Key
from ..model.text import in_language
from ..model.ways import Way
from ..sandbox import cores
from ..store.course import POINTER, Course
from ..store.definition import define
from ..store.files import files_in, write_folder, write_whole, write_zip
from ..store.gradebook import Gradebook
from ..store.keys import load_key, save_key
from ..translating.catalogue import chosen_language
from .compose import compose
from .handout import blank_notebook
from .notebook import as_sent, notebook, notebook_cell
from .onefile import one_file
from .ordinary import convert, source_digest
from .prepare import Release, prepare
from .translated import translated_files


class Consent(IntEnum):
    """How far a release may go when work has been handed in."""

    NONE = 0
    REWORDING = 1  # for Formgrader's button, which cannot ask
    ANYTHING = 2


def assignment_name(course: Course, lab: str, version: str) -> str:
    name = f"{lab}-{version}"
    if course.is_ordinary(lab):
        raise Refusal(
            f"{lab} is an ordinary nbgrader assignment, with no data to draw again. "
            "For another version, copy its folder."
        )
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,30}", version) or course.lab_of(name) != lab:
        raise Refusal("Name a version with letters, digits, - and _, such as B or spring-2027.")
    for existing in course.versions(lab):
        if existing != name and existing.casefold() == name.casefold():
            raise Refusal(f"There is already a version {existing}. Use that spelling.")
    return name


def is_stale(course: Course, key: Key) -> bool:
    if key.notebooks:
        return source_digest(course, key.assignment) != key.master
    return compose(course, key.assignment, key).digest != key.master


def handout_as_built(course: Course, name: str, language: str) -> dict[str, bytes]:
    """People try a lab in release/, so what is there now may hold their answers."""
    if not course.key(name).exists():
        raise Refusal(
            f"{name} has no key here, so it could not be graded. Run: statlabs release {name}"
        )
    key, files = load_key(course, name), files_in(course.release(name))
    if key.notebooks:
        return convert(course, name, "release").files if _tried(files, key) else files
    shipped = {
        n: c
        for n, c in files.items()
        if re.match(r"(data|labcheck)/|README.md|requirements.txt", n)
    }
    return translated_files(course, key, shipped | {f"{name}.ipynb": blank_notebook(key)}, language)


def for_the_exchange(course: Course, name: str) -> dict[str, bytes]:
    return as_sent(handout_as_built(course, name, chosen_language(course, None)), Way.EXCHANGE)


def _tried(files: dict[str, bytes], key: Key) -> bool:
    built = {f"{name}.ipynb": [c.released for c in cells] for name, cells in key.notebooks.items()}
    found = {name: _cells_of(content) for name, content in files.items() if name.endswith(".ipynb")}
    texts = {name: ["".join(cell["source"]) for cell in cells] for name, cells in found.items()}
    return texts != built or any(cell.get("outputs") for cells in found.values() for cell in cells)


def _cells_of(notebook: bytes) -> list[Any]:
    try:
        return list(json.loads(notebook)["cells"])
    except (ValueError, KeyError):
        return []


def _answers_in(notebook: bytes) -> dict[str, str]:
    marked = ((c["metadata"].get("nbgrader", {}), c["source"]) for c in _cells_of(notebook))
    return {about["grade_id"]: "".join(text) for about, text in marked if about.get("solution")}


def keep_tried_copies(
    course: Course, name: str, built: dict[str, bytes], languages: Collection[str] = ()
) -> list[str]:
    """Before the handouts are written again, put aside any of them that was worked in."""
    handed_out = load_key(course, name).cells if course.key(name).exists() else []
    kept = []
    stems = [in_language(name, language) for language in ("", *languages)]
    one_files = filter(Path.exists, (course.out / f"{stem}.ipynb" for stem in stems))
    for path in [*course.release(name).glob("*.ipynb"), *one_files]:
        content = path.read_bytes()
        blanks = _answers_in(built.get(path.name, b"")) | {c.id: c.source for c in handed_out}
        typed = any(text != blanks.get(cell, text) for cell, text in _answers_in(content).items())
        is_ours = path.name in built or path.stem in stems
        if typed or not is_ours or any(c.get("outputs") for c in _cells_of(content)):
            copies = (course.out / f"{path.stem}-tried-{number}.ipynb" for number in count(1))
            write_whole(copy := next(c for c in copies if not c.exists()), content)
            was = path.relative_to(course.root).as_posix()
            kept.append(f"{was} had been worked in. It is now out/{copy.name}.")
    return kept


def _publish(course: Course, book: Gradebook, release: Release) -> None:
    """The key goes first: running this again completes a release that was interrupted."""
    key, name = release.key, release.key.assignment
    release.notes += keep_tried_copies(course, name, release.files, key.translations)
    if release.rebuilt:
        save_key(course, key)
    if release.files != files_in(course.release(name)):
        write_folder(course.release(name), release.files)
    define(book, name, key.cells)
    for language in ("", *key.translations):
        files = translated_files(course, key, release.files, language)
        stem = in_language(name, language)
        zipped = as_sent(files, Way.ZIP)
        write_zip(course.out / f"{stem}.zip", ((f"{stem}/{n}", c) for n, c in zipped.items()))
        if not key.notebooks:
            write_whole(course.out / f"{stem}.ipynb", one_file(files))
    if name not in course.masters() and not key.notebooks:
        _write_pointer(course, key)


def _write_pointer(course: Course, key: Key) -> None:
    made_from = (
        f"source/{key.lab}/{key.lab}.ipynb" if key.lab in course.masters() else "assignments.toml"
    )
    text = f"This assignment is built from `{made_from}`. Edit that file."
    pointer = notebook([notebook_cell(Cell("version", text, Role.TEXT))], key.assignment)
    write_whole(course.root / "source" / key.assignment / POINTER, json.dumps(pointer).encode())


def _refuse_to_replace_lost_keys(course: Course, book: Gradebook, assignments: list[str]) -> None:
    for name in assignments:
        has_no_key = not (course.key(name).exists() or course.is_ordinary(name))
        if has_no_key and course.students_who_submitted(name) and book.is_defined(name):
            raise Refusal(
                f"{name} was released here and work is handed in, but its key is gone. Restore "
                "keys/ from a backup. A new key may have other secret data, so marks may move; "
                f"to make one all the same, run: statlabs release {name} --yes"
            )


def _refuse_without_consent(course: Course, releases: list[Release], consent: Consent) -> None:
    changes = [
        (release.key, change)
        for release in releases
        if course.students_who_submitted(release.key.assignment)
        for change in release.changes
    ]
    needed = [Consent.ANYTHING if c.may_move_scores else Consent.REWORDING for _, c in changes]
    if consent < max(needed, default=Consent.NONE):
        commands = dict.fromkeys(f"statlabs release {key.lab} --yes" for key, _ in changes)
        raise Refusal(
            "Work has been handed in, and this release would change:\n"
            + "".join(f"  {key.assignment}: {change.text}\n" for key, change in changes)
            + f"Nothing was changed. To go ahead, run: {'; '.join(commands)}"
        )


def release_all(
    course: Course,
    assignments: list[str],
    redraw: Collection[str] = (),
    consent: Consent = Consent.NONE,
    language: str | None = None,
) -> list[str]:
    """Release each assignment, or none if one fails. Returns the lines to show."""
    chosen = chosen_language(course, language)
    with course.locked(), Gradebook(course) as book, ThreadPoolExecutor(cores()) as pool:
        if consent < Consent.ANYTHING:
            _refuse_to_replace_lost_keys(course, book, assignments)
        course.secret()
        releases = list(pool.map(lambda name: prepare(course, name, redraw, chosen), assignments))
        _refuse_without_consent(course, releases, consent)
        lines = []
        for name, release in zip(assignments, releases, strict=True):
            _publish(course, book, release)
            state = "built" if release.rebuilt else "unchanged"
            alone = "" if release.key.notebooks else f", out/{name}.ipynb"
            lines.append(f"{name}: {state}; release/{name}/{alone} and out/{name}.zip")
            for stem in (in_language(name, other) for other in release.key.translations):
                lines.append(f"  and out/{stem}.ipynb and out/{stem}.zip")
            lines += [f"  {change.text}" for change in release.changes]
            lines += [f"  {note}" for note in release.notes]
            if release.changes and course.students_who_submitted(name):
                lines.append(f"  To regrade and see whose score moves: statlabs grade {name}")
    return lines
