"""Sorts the files of a Canvas zip, a Moodle zip or a folder by the student they came from."""

import os
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath

from ..model.errors import Refusal
from ..store.handins import is_litter
from .sheets import tidy

MOST_ENTRIES = 100_000
MOST_BYTES = 10 * 10**9
LARGEST_FILE = 500 * 10**6
MOODLE = re.compile(
    r"(?:^|/)(?P<prefix>[^/]*_(?P<id>\d+)_assignsubmission_(?:file|onlinetext|comments)(?:_?/|_))(?P<file>.+)"
)
CANVAS = re.compile(
    r"(?:^|/)(?P<prefix>(?:(?P<early>LATE_)?anon_(?P<anonymous>[A-Za-z0-9]{5})|"
    r"[^/A-Z\s.-]*?_(?P<late>LATE_)?(?P<id>\d+))_(?:(?P<attachment>\d+)_|(?=(?:text|link)\.html$)))"
    r"(?P<file>[^/]+)$"
)

Reader = Callable[[], bytes]


@dataclass
class Bundle:
    """One student's files."""

    lms: str  # canvas, moodle or ""
    who: str  # the LMS's number, or the name of a file or folder
    files: dict[str, Reader] = field(default_factory=dict)
    late: bool | None = None
    order: int = 0  # Canvas numbers attachments as they arrive
    returns_as: str = ""  # the start of a name under which the LMS takes feedback back


@contextmanager
def open_download(path: Path) -> Iterator[tuple[dict[str, Reader], list[str]]]:
    """The files by name, and the links that a folder holds. An unsafe archive is refused whole."""
    if path.is_dir():
        paths = [
            Path(parent, name) for parent, dirs, files in os.walk(path) for name in dirs + files
        ]
        named = {tidy(p.relative_to(path).as_posix()): p for p in sorted(paths)}
        named = {name: p for name, p in named.items() if not is_litter(name)}
        links = [name for name, p in named.items() if p.is_symlink()]
        files = {name: p for name, p in named.items() if p.is_file() and name not in links}
        _check_sizes(path, {name: p.stat().st_size for name, p in files.items()})
        yield {name: p.read_bytes for name, p in files.items()}, links
        return
    try:
        with zipfile.ZipFile(path, metadata_encoding="utf-8") as archive:
            entries = {tidy(e.filename.replace("\\", "/")): e for e in archive.infolist()}
            for name, entry in entries.items():
                if re.match(r"/|[A-Za-z]:/", name) or ".." in PurePosixPath(name).parts:
                    raise Refusal(f"{path} is refused: {name!r} points outside the archive.")
                if stat.S_ISLNK(entry.external_attr >> 16):
                    raise Refusal(f"{path} is refused: {name!r} is a link.")
            _check_sizes(path, {name: entry.file_size for name, entry in entries.items()})
            wanted = [name for name in entries if not name.endswith("/") and not is_litter(name)]
            yield {name: partial(archive.read, entries[name]) for name in wanted}, []
    except (zipfile.BadZipFile, zlib.error, UnicodeDecodeError, RuntimeError, EOFError) as error:
        raise Refusal(
            f"{path} cannot be read as a zip ({error}). Unpack it and give the folder."
        ) from None


def _check_sizes(path: Path, sizes: dict[str, int]) -> None:
    if len(sizes) > MOST_ENTRIES or sum(sizes.values()) > MOST_BYTES:
        raise Refusal(
            f"{path} is refused: it holds over {MOST_ENTRIES} files or {MOST_BYTES // 10**9} GB."
        )
    for name, size in sizes.items():
        if size > LARGEST_FILE:
            raise Refusal(f"{path} is refused: {name!r} is over {LARGEST_FILE // 10**6} MB.")


def sort_files(files: dict[str, Reader], zipped: bool) -> tuple[list[Bundle], list[str]]:
    """The bundles, and the names of files that belong to nobody."""
    notebooks = [name for name in files if ".ipynb" in name.lower()] or list(files)
    for lms, pattern in (("moodle", MOODLE), ("canvas", CANVAS)):
        if 2 * sum(bool(pattern.search(name)) for name in notebooks) > len(notebooks):
            return _from_lms(lms, pattern, files)
    tops = {name.partition("/")[0] for name in files}
    wrapped = zipped and len(tops) == 1 and all("/" in name for name in files)
    bundles: dict[str, Bundle] = {}
    for name, read in files.items():
        top, _, inner = (name.partition("/")[2] if wrapped else name).partition("/")
        who = top if inner else re.sub(r"( ?\(\d+\))?(\.ipynb.*|\.\w+)$", "", top, flags=re.I)
        bundles.setdefault(who, Bundle("", who)).files[inner or top] = read
    return list(bundles.values()), []


def _from_lms(
    lms: str, pattern: re.Pattern[str], files: dict[str, Reader]
) -> tuple[list[Bundle], list[str]]:
    bundles: dict[str, Bundle] = {}
    strays = []
    for name, read in files.items():
        if not (match := pattern.search(name)):
            strays.append(name)
            continue
        parts = match.groupdict()
        who = parts["id"] or f"anon_{parts['anonymous']}"
        bundle = bundles.setdefault(who, Bundle(lms, who))
        file = parts["file"]
        bundle.files[f"{len(bundle.files)}-{file}" if file in bundle.files else file] = read
        if ".ipynb" in file or not bundle.returns_as:
            bundle.returns_as = parts["prefix"]
        if lms == "canvas":
            bundle.late = bool(parts["late"] or parts["early"])
            bundle.order = max(bundle.order, int(parts["attachment"] or 0))
    return list(bundles.values()), strays
