"""Puts a handout into nbgrader's exchange as it was built, whatever was tried in release/ since."""

import tempfile
from pathlib import Path

from nbgrader.exchange.default import ExchangeReleaseAssignment

from ..model.errors import Refusal
from ..store.course import Course
from ..store.files import write_folder


class ReleaseAssignment(ExchangeReleaseAssignment):
    src_path: str

    def copy_files(self) -> None:
        from ..building.release import for_the_exchange

        try:
            files = for_the_exchange(
                Course(Path(self.coursedir.root)), self.coursedir.assignment_id
            )
        except Refusal as reason:
            self.fail(str(reason))
        with tempfile.TemporaryDirectory() as scratch:
            write_folder(staged := Path(scratch, "handout"), files)
            self.src_path = str(staged)
            super().copy_files()
