"""The folders under submitted/ and settled/. Links in them are never followed."""

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePosixPath
from zoneinfo import ZoneInfoNotFoundError

from ..model.decisions import Decision
from ..model.errors import Refusal
from ..model.handin import RESERVED, TIMESTAMP, Files, HandIn
from ..model.key import Key
from ..model.limits import Limits
from ..model.remarks import Problem, Unusable
from ..model.result import Result
from ..model.times import parse_time
from .course import Course
from .gradebook import Gradebook

MOST_FILES = 2000
LITTER = ("__MACOSX", "__pycache__", "site-packages", "labcheck", "Thumbs.db", "desktop.ini")
# A file written twice within one tick of its file system's clock keeps its time.
SETTLING_SECONDS = 2


def is_litter(name: str) -> bool:
    return any(map(_is_litter_here, PurePosixPath(name).parts))


def _is_litter_here(name: str) -> bool:
    return name.startswith(".") or name in LITTER


def _walk(folder: Path) -> Iterator[tuple[str, Path]]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not _is_litter_here(name))
        within = "" if parent == str(folder) else f"{Path(parent).relative_to(folder).as_posix()}/"
        for name in sorted(files) + [name for name in folders if Path(parent, name).is_symlink()]:
            if not _is_litter_here(name):
                yield within + name, folder / (within + name)


def _is_linked(folder: Path) -> bool:
    return folder.is_symlink() or folder.parent.is_symlink()


def read_files(folder: Path, limits: Limits) -> Files:
    if _is_linked(folder):
        return {folder.name: Problem(Unusable.LINK, (folder.name,))}
    files: Files = {}
    room = 4 * limits.notebook_mb * 1e6
    for name, path in _walk(folder):
        if len(files) == MOST_FILES:
            return {folder.name: Problem(Unusable.MANY_FILES, (folder.name, str(MOST_FILES)))}
        if path.is_symlink() or not path.is_file():
            files[name] = Problem(Unusable.LINK, (name,))
        elif (size := path.stat().st_size) > min(limits.notebook_mb * 1e6, room):
            files[name] = Problem(Unusable.TOO_LARGE, (name, str(size)))
        elif not os.access(path, os.R_OK):
            files[name] = Problem(Unusable.UNREADABLE, (name,))
        else:
            files[name] = path.read_bytes()
            room -= size
    return files


# Stored decisions name a hand-in by its digest, so what stands in for an unread file is fixed.
STANDS_IN = {
    Unusable.LINK: "is a link or a special file, which is not followed",
    Unusable.MANY_FILES: "holds more than {1} files",
    Unusable.TOO_LARGE: "({1} bytes) is over the size limit, notebook_mb",
    Unusable.UNREADABLE: "cannot be read; check its permissions",
}


def digest_of(files: Files) -> str:
    digest = hashlib.sha256()
    for name, content in sorted(files.items()):
        if isinstance(content, Problem):
            content = STANDS_IN[content.code].format(*content.details).encode()
        digest.update(f"{name!a} {len(content)} ".encode())
        digest.update(content)
    return digest.hexdigest()


def _signature(course: Course, folder: Path) -> str:
    """Changes when any file does, or how it is read. Empty where that cannot be promised."""
    if _is_linked(folder):
        return ""
    found = [(name, path.lstat()) for name, path in _walk(folder)]
    if any(time.time() - max(s.st_mtime, s.st_ctime) < SETTLING_SECONDS for _, s in found):
        return ""
    facts = [(name, s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino) for name, s in found]
    settings = course.settings.notebook_mb, course.settings.timezone, course.exchange_zone
    return hashlib.sha256(ascii((facts, settings)).encode()).hexdigest()


def describe(course: Course, files: Files, signature: str = "") -> HandIn:
    digest, stamp = digest_of(files), files.get(TIMESTAMP, b"")
    own = {name: content for name, content in files.items() if name not in RESERVED}
    hand_in = HandIn(digest, signature, digest if own == files else digest_of(own))
    if isinstance(stamp, bytes) and stamp.strip():
        hand_in.handed_in = _stamped(course, stamp.decode("utf-8-sig", errors="replace"))
    # It does not stop grading; the penalty waits for a time.
    hand_in.time_unreadable = not hand_in.handed_in and (
        isinstance(stamp, Problem) or bool(stamp.strip())
    )
    return hand_in


def _stamped(course: Course, stamp: str) -> datetime | None:
    """The exchange writes a zone's abbreviation, which means something only in that zone."""
    for zone in (course.exchange_zone, course.settings.timezone):
        with suppress(Refusal, ZoneInfoNotFoundError):
            return parse_time(stamp, zone)
    return None


@dataclass
class Submission:
    student: str
    hand_in: HandIn
    decision: Decision  # a TA's, on this very hand-in; otherwise an empty one
    basis: str  # digest of everything that its result depends on


class Submissions:
    """One assignment's hand-ins. A folder that has not changed is not read again."""

    def __init__(self, course: Course, book: Gradebook, key: Key, only: str = "") -> None:
        self.course, self.book, self.key, self.limits = course, book, key, course.settings.limits
        self.known = book.notes.read(HandIn, key.assignment, only)
        self.learnt: dict[str, HandIn] = {}
        self.decisions = book.notes.read(Decision, key.assignment)

    def _folder(self, student: str, stage: str = "submitted") -> Path:
        return self.course.folder(stage, student, self.key.assignment)

    def look(self, student: str) -> Submission:
        signature = _signature(self.course, self._folder(student))
        hand_in = self.known.get(student)
        if not (hand_in and signature and hand_in.signature == signature):
            hand_in = describe(
                self.course, read_files(self._folder(student), self.limits), signature
            )
            if signature:
                self.learnt[student] = hand_in
        return self._submission(student, hand_in)[0]

    def remember(self) -> None:
        """Store what `look` had to read, so that the next command need not. Commits."""
        self.book.notes.write_all(self.key.assignment, self.learnt)
        self.book.commit()

    def read(self, student: str) -> tuple[Submission, Files]:
        """With the files to grade: the hand-in's, or those that a TA chose."""
        signature = _signature(self.course, self._folder(student))
        files = read_files(self._folder(student), self.limits)
        submission, chosen = self._submission(student, describe(self.course, files, signature))
        if signature:
            self.learnt[student] = submission.hand_in
        return submission, files if chosen is None else chosen

    def _submission(self, student: str, hand_in: HandIn) -> tuple[Submission, Files | None]:
        decision, graded, chosen = self.decisions.get(student), hand_in.digest, None
        if decision is None or not decision.is_about(hand_in):
            decision = Decision(hand_in.content)
        if decision.use:
            chosen = read_files(self._folder(student, "settled"), self.limits)
            graded += digest_of(chosen)
        basis = hashlib.sha256(f"{graded} {self.key.digest} {self.limits}".encode()).hexdigest()
        return Submission(student, hand_in, decision, basis), chosen

    def is_current(self, submission: Submission, result: Result) -> bool:
        notebook = self.course.graded_notebook(submission.student, self.key.assignment)
        return result.basis == submission.basis and (bool(result.held) or notebook.exists())
