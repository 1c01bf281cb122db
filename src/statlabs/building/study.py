"""Builds labs in their self-study edition, for someone who has no course."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..model.ways import Way
from ..store.assignments import FILE as ASSIGNMENTS
from ..store.course import meant_by, new_course
from ..store.files import write_folder
from ..translating.catalogue import chosen_language
from .notebook import as_sent
from .prepare import prepare
from .translated import translated_files


def write_study_labs(names: list[str], folder: Path, language: str | None) -> Iterator[str]:
    """Yields a line for each lab. One that is already there may hold work, so it is left alone."""
    with tempfile.TemporaryDirectory() as scratch:
        course = new_course(Path(scratch))  # so that no real course's handout or key is touched
        masters, chosen = course.masters(), chosen_language(course, language)
        labs = [name if name in masters else meant_by(name, masters) for name in names] or masters
        tables = "".join(f"[{lab}]\nself_study = true\n" for lab in masters)
        (course.root / ASSIGNMENTS).write_text(tables, "utf-8")
        for lab in labs:
            if (folder / lab).exists():
                yield f"{lab}: kept as you left it"
            else:
                release = prepare(course, lab, language=chosen)
                files = translated_files(course, release.key, release.files, chosen)
                write_folder(folder / lab, as_sent(files, Way.ZIP))
                yield f"{lab}: ready in {folder / lab}"
