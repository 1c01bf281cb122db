"""Collects from an exchange that students' own accounts write to.

nbgrader only warns of a hand-in under a classmate's name. It also follows links with the rights of
the staff, so a link to a solution would be collected as the student's work.
"""

import os
import shutil
import stat
import tempfile
from datetime import datetime
from pathlib import Path
from typing import Any

from nbgrader.exchange.default import ExchangeCollect

NOBODY = ""


def _doubt_about(folder: Path, student: str) -> str:
    import pwd

    try:
        if pwd.getpwnam(student).pw_uid != folder.lstat().st_uid:
            return f"it was not {student} who handed it in"
    except KeyError:
        return f"there is no account {student}"
    return _doubt_about_files(folder) if folder.is_dir() else "it is not a folder"


def _doubt_about_files(path: Path) -> str:
    if path.is_symlink():
        return "it holds a link, which Submit never makes"
    if path.is_dir() and os.access(path, os.R_OK | os.X_OK):
        return next(filter(None, map(_doubt_about_files, path.iterdir())), "")
    return "" if path.is_file() and os.access(path, os.R_OK) else "a part of it cannot be read"


def _copy_without_links(source: str, target: Path, most_bytes: int) -> None:
    """By descriptor, as the student can still put a link in a file's place."""
    for parent, _, names, folder in os.fwalk(source):
        (inside := target / os.path.relpath(parent, source)).mkdir(exist_ok=True)
        for name in names:
            try:
                found = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
            except OSError:
                continue
            about = os.fstat(found)
            if stat.S_ISREG(about.st_mode) and about.st_size <= most_bytes:
                with open(found, "rb", closefd=False) as file, open(inside / name, "wb") as copy:
                    shutil.copyfileobj(file, copy)
            os.close(found)


class CollectFromAccounts(ExchangeCollect):
    src_records: list[Any]

    def _path_to_record(self, path: str) -> Any:
        try:
            record = super()._path_to_record(path)
            if not (doubt := _doubt_about(Path(path), record["username"])):
                return record
        except (ValueError, OverflowError):
            doubt = "its name has no time"
        self.log.warning("Not collected, as %s: %s", doubt, path)
        # Under no student's name, it cannot hide a true hand-in, however new it is.
        return {"username": NOBODY, "filename": path, "timestamp": datetime.min}

    def do_copy(self, src: str, dest: str, log: Any = None) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            (staged := Path(scratch, "hand-in")).mkdir()
            _copy_without_links(src, staged, 1000 * self.coursedir.max_dir_size)
            super().do_copy(staged, dest, log)

    def init_src(self) -> None:
        super().init_src()
        self.src_records = [record for record in self.src_records if record["username"] != NOBODY]
