"""Builds labs in their self-study edition, for someone who has no course."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..store.assignments import FILE as ASSIGNMENTS
from ..store.course import meant_by, new_course
from ..store.files import write_folder
from .prepare import prepare


def write_study_labs(names: list[str], folder: Path) -> Iterator[str]:
    """Yields a line for each lab. One that is already there may hold work, so it is left alone."""
    with tempfile.TemporaryDirectory() as scratch:
        course = new_course(Path(scratch))  # so that no real course's handout or key is touched
        masters = course.masters()
        labs = [name if name in masters else meant_by(name, masters) for name in names] or masters
        tables = "".join(f"[{lab}]\nself_study = true\n" for lab in masters)
        (course.root / ASSIGNMENTS).write_text(tables, "utf-8")
        for lab in labs:
            if (folder / lab).exists():
                yield f"{lab}: kept as you left it"
            else:
                write_folder(folder / lab, prepare(course, lab).files)
                yield f"{lab}: ready in {folder / lab}"
