"""Closes a course to the machine's other accounts. It follows no link out of the course."""

import logging
import os
import stat
from contextlib import suppress
from pathlib import Path

log = logging.getLogger(__name__)
READ, ENTER = 0o444, 0o111
# Stock nbgrader would make these readable, so they are made first.
NBGRADERS_FOLDERS = ("submitted", "autograded", "feedback")


def close_course(root: Path, exchange: Path | None, groupshared: bool) -> None:
    if not hasattr(os, "geteuid"):  # Windows has no such modes
        return
    strangers = stat.S_IRWXO if groupshared else stat.S_IRWXO | stat.S_IRWXG
    # A stray nbgrader_config.py does not make a course of a folder such as /tmp.
    if not root.stat().st_mode & strangers or not (root / "source").is_dir():
        return
    if root.stat().st_uid != os.geteuid():
        if root.stat().st_mode & strangers & READ:
            log.warning("Other accounts can read %s until its owner runs statlabs there.", root)
    elif exchange and _serves_others(root, exchange, strangers):
        _close_all_but(root, exchange, strangers)
    elif _take_away(root, strangers):
        log.warning(
            "%s is now closed to other accounts%s.",
            root,
            ", but for its group" if groupshared else ". To share it, see docs/hosting.md",
        )


def _serves_others(root: Path, exchange: Path, strangers: int) -> bool:
    """Whether other accounts can use an exchange inside the course, as things are."""
    if root not in exchange.parents or not exchange.is_dir():
        return False
    is_set_up = exchange.stat().st_mode & stat.S_IWOTH or any(exchange.glob("*/inbound"))
    return bool(is_set_up and root.stat().st_mode & strangers & ENTER)


def _close_all_but(root: Path, exchange: Path, strangers: int) -> None:
    """Leaves a way through to the exchange, along which nothing can be listed or opened."""
    for name in NBGRADERS_FOLDERS:
        with suppress(OSError):
            (root / name).mkdir()
    way = [exchange, *(folder for folder in exchange.parents if folder.is_relative_to(root))]
    for folder in way[1:]:
        _take_away(folder, strangers & ~ENTER)
        for entry in folder.iterdir():
            if entry not in way:
                _take_away(entry, strangers)
    _take_away(exchange / ".cache", strangers)  # the staff's own trial hand-ins


def _take_away(path: Path, bits: int) -> bool:
    """Whether anything changed; some file systems keep no modes."""
    with suppress(OSError):
        mode = path.lstat().st_mode
        if mode & bits and not stat.S_ISLNK(mode):
            path.chmod(stat.S_IMODE(mode) & ~bits)
            return path.lstat().st_mode != mode
    return False


def keep_group_writable(files: list[Path]) -> None:
    """What one of the staff writes, the next must be able to change.

    SQLite and the lock ignore the umask, so their files are made here.
    """
    os.umask(0o002)  # feedback keeps its mode in the exchange, where a student must read it
    for file in files:
        with suppress(OSError):
            if not file.is_symlink():
                if not file.exists():
                    file.touch()
                file.chmod(file.stat().st_mode | stat.S_IRGRP | stat.S_IWGRP)
