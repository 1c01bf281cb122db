"""Lists the files of a zip or a folder, without trusting it."""

import os
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath

from ..model.errors import Refusal
from ..model.text import tidy
from ..store.handins import is_litter

MOST_ENTRIES = 100_000
MOST_BYTES = 10 * 10**9
LARGEST_FILE = 500 * 10**6

Reader = Callable[[], bytes]


@contextmanager
def open_download(path: Path) -> Iterator[tuple[dict[str, Reader], list[str]]]:
    """The files by name, and the links that a folder holds. An unsafe archive is refused whole."""
    if path.is_file() and path.suffix.lower() != ".zip" and not zipfile.is_zipfile(path):
        _check_sizes(path, {path.name: path.stat().st_size})
        yield {tidy(path.name): path.read_bytes}, []
        return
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
