"""Builds and verifies one assignment. Nothing that students or the gradebook see is touched."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from textwrap import shorten

from ..labcheck.question import Question
from ..labcheck.stored import read_public_draw
from ..model.cells import Cell
from ..model.errors import Refusal
from ..model.key import Draw, Key
from ..store.course import Course
from ..store.keys import load_key
from .build import Build, Frozen, build
from .changes import Change, describe_changes
from .checker import fixed_files
from .compose import Composition, compose
from .handout import PUBLIC_FILES, blank_notebook, data_files, handout_files
from .key import new_key, remember
from .layout import student_cells
from .options import kept_letters, options_in
from .ordinary import convert, ordinary_key
from .spans import questions_named
from .translated import translate_key
from .trial import try_handout


@dataclass
class Release:
    key: Key
    files: dict[str, bytes]
    rebuilt: bool = False
    changes: list[Change] = field(default_factory=list)  # what a class would notice
    notes: list[str] = field(default_factory=list)


def prepare(
    course: Course, assignment: str, redraw: Collection[str] = (), language: str = ""
) -> Release:
    """It has `language` as well as English, and any other that it was released in before."""
    old = load_key(course, assignment) if course.key(assignment).exists() else None
    if course.is_ordinary(assignment) and course.assignment(assignment).is_whole_lab:
        converted = convert(course, assignment, "release")
        key = ordinary_key(course, assignment, converted)
        changes = describe_changes(old, key) if old else []
        return Release(key, converted.files, not old or old.digest != key.digest, changes)
    composition = compose(course, assignment, old)
    languages = sorted({language, *(old.translations if old else ())} - {""})
    release = _in_english(course, composition, old, redraw)
    _translate(course, composition, release, languages)
    return release


def _translate(
    course: Course, composition: Composition, release: Release, languages: list[str]
) -> None:
    key, translations = release.key, {}
    for language in languages:
        translations[language], gaps = translate_key(course, composition, key, language)
        release.notes += [
            f"In English for {language}, as {why}: {shorten(text, 60)}"
            for text, why in gaps.items()
        ]
    if translations != key.translations:
        release.key, release.rebuilt = replace(key, translations=translations), True
        remember(key, release.key)


def _in_english(
    course: Course, composition: Composition, old: Key | None, redraw: Collection[str]
) -> Release:
    assignment = composition.name
    if old and old.lab != composition.assignment.name:
        raise Refusal(f"{assignment} is already released as a version of {old.lab}. Rename one.")
    ids = [pick.id for pick in composition.picks]
    if unknown := set(redraw) - {"all", *ids}:
        raise Refusal(f"{assignment} has no question {unknown.pop()}. It has: {', '.join(ids)}.")
    redraw = ids if "all" in redraw else redraw
    if not old:
        _keep_shipped_letters(course, composition)
    cells, notes = student_cells(composition), list(_notes_on(composition))
    if old and not redraw and (files := _current_files(course, composition, old, cells)):
        return Release(old, files, notes=notes)

    # With the same seed, an unchanged draw function would only give the same data again.
    seed = assignment + (old.digest if old and redraw else "")
    released = old.instances if old else _shipped(course, assignment)
    kept = {draw: [q for q in found if q.id not in redraw] for draw, found in released.items()}
    key = new_key(composition, cells, _build_labs(course, composition, seed, kept))
    release = Release(key, handout_files(composition, key, course.data), True, notes=notes)
    try_handout(composition, key, release.files)
    if old:
        remember(old, key)
        release.changes = describe_changes(old, key)
        release.notes += _notes_on_kept_data(course, old, release, redraw)
    return release


def _build_labs(
    course: Course, composition: Composition, seed: str, kept: dict[Draw, list[Question]]
) -> dict[str, Build]:
    builds = {}
    for master in composition.masters:
        ids = {pick.id: pick.block.id for pick in composition.picks if pick.master is master}
        frozen: Frozen = {name: {} for name in ids.values()}
        for draw, questions in kept.items():
            for question in (question for question in questions if question.id in ids):
                held_back = {"truth": question.scoring.truth} if question.scoring else {}
                if held_back or not question.is_scored:  # an exam's handout has no truth to keep
                    frozen[ids[question.id]][draw] = question.inputs | held_back
        left_out = [block.id for block in master.blocks if block.id not in frozen]
        builds[master.lab] = build(
            course.master(master.lab), seed, course.secret(), frozen, left_out
        )
    return builds


def _notes_on(composition: Composition) -> Iterator[str]:
    for pick in composition.picks:
        if pick.points == 0:
            yield f"{pick.id}: it is worth 0 points. Set them on its cell, or in assignments.toml."
    if lab := composition.lab:
        named = {name for cell in lab.cells for name in questions_named(cell.source)}
        for name in sorted(named - {block.id for block in lab.blocks}):
            yield f"What is marked 'For: {name}' is left out, as the lab has no such question."


def _notes_on_kept_data(
    course: Course, old: Key, release: Release, redraw: Collection[str]
) -> Iterator[str]:
    key = release.key
    for name in sorted(key.draws.keys() & old.draws.keys() - set(redraw)):
        if key.draws[name] != old.draws[name]:
            key.draws[name] = old.draws[name]
            yield (
                f"{name}: its draw function changed, but the released data are kept. "
                f"To apply it, add --redraw {name}."
            )
    for name, content in release.files.items():
        shipped = course.release(key.assignment) / name
        if (
            name.startswith("data/")
            and shipped.exists()
            and shipped.read_bytes().split() != content.split()
        ):
            yield (
                f"{name} has changed. Worked examples use the new file, but questions keep the "
                "values that were drawn from the old one, unless you add --redraw all."
            )


def _shipped(course: Course, assignment: str) -> dict[Draw, list[Question]]:
    """A handout can exist without its key, as in a fresh clone. Its data stay as they are."""
    paths = {draw: course.release(assignment) / name for draw, name in PUBLIC_FILES.items()}
    return {draw: read_public_draw(path).questions for draw, path in paths.items() if path.exists()}


def _shipped_cells(course: Course, assignment: str) -> dict[str, str]:
    try:
        stored = json.loads((course.release(assignment) / f"{assignment}.ipynb").read_bytes())
        return {cell.get("id"): "".join(cell["source"]) for cell in stored["cells"]}
    except (FileNotFoundError, ValueError, KeyError):
        return {}


def _keep_shipped_letters(course: Course, composition: Composition) -> None:
    """Such a handout's letters stay too."""
    shipped = _shipped_cells(course, composition.name)
    for pick in composition.picks:
        if shown := options_in(shipped.get(f"{pick.id}-prompt", ""), {}):
            now = options_in(pick.block.prompt.source, {})
            pick.letters = kept_letters(shown, now, pick.letters)


def _current_files(
    course: Course, composition: Composition, key: Key, cells: list[Cell]
) -> dict[str, bytes] | None:
    """The handout, if the key and the checker in release/ are the ones that a build would give."""
    if key.master != composition.digest or key.cells != cells or Draw.SPARE not in key.instances:
        return None
    folder = course.release(key.assignment)
    expected = fixed_files(key) | data_files(composition, key, course.data)
    try:
        files = {name: (folder / name).read_bytes() for name in [*expected, *PUBLIC_FILES.values()]}
    except FileNotFoundError:
        return None
    drawn_for = {read_public_draw(folder / name).master for name in PUBLIC_FILES.values()}
    if not expected.items() <= files.items() or drawn_for != {key.master}:
        return None
    return files | {f"{key.assignment}.ipynb": blank_notebook(key)}
