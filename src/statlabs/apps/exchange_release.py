"""Puts a handout into nbgrader's exchange as it was built, whatever was tried in release/ since."""

import tempfile
from pathlib import Path

from nbgrader.exchange.default import ExchangeReleaseAssignment

from ..model.errors import Refusal
from ..model.ways import Way
from ..store.course import Course
from ..store.files import write_folder


class ReleaseAssignment(ExchangeReleaseAssignment):
    src_path: str

    def copy_files(self) -> None:
        from ..building.notebook import as_sent
        from ..building.release import handout_as_built

        try:
            files = handout_as_built(
                Course(Path(self.coursedir.root)), self.coursedir.assignment_id
            )
        except Refusal as reason:
            self.fail(str(reason))
        with tempfile.TemporaryDirectory() as scratch:
            write_folder(staged := Path(scratch, "handout"), as_sent(files, Way.EXCHANGE))
            self.src_path = str(staged)
            super().copy_files()
