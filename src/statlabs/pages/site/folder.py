"""Puts a site in its folder. Only files that an earlier build wrote are ever removed."""

import json
from collections.abc import Iterable
from pathlib import Path

from ...model.errors import Refusal
from ...store.files import write_whole

RECORD, FORMAT = ".statlabs-site", 1


def written_earlier(folder: Path) -> set[str]:
    record = folder / RECORD
    if not record.exists():
        if folder.exists() and not (folder.is_dir() and _is_empty(folder)):
            raise Refusal(f"{folder} was not made by statlabs site. Move it, or use --to DIR.")
        return set()
    try:
        stored = json.loads(record.read_bytes())
        if stored["format"] > FORMAT:
            raise Refusal(f"{folder} was made by a newer statlabs. Upgrade, or use --to DIR.")
        return {n for n in stored["files"] if folder.resolve() in (folder / n).resolve().parents}
    except (ValueError, KeyError, TypeError):
        raise Refusal(f"{record} cannot be read. Remove {folder}, or use --to DIR.") from None


def _is_empty(folder: Path) -> bool:
    """Hidden files aside, so that a site can go into a new git repository."""
    return all(path.name.startswith(".") for path in folder.iterdir())


def _record(folder: Path, names: Iterable[str]) -> None:
    write_whole(folder / RECORD, json.dumps({"format": FORMAT, "files": sorted(names)}).encode())


def put_in_place(folder: Path, files: dict[str, bytes]) -> None:
    earlier = written_earlier(folder)
    _record(folder, earlier | files.keys())  # first, so that the next build tidies a stopped one
    for name in earlier - files.keys():
        (folder / name).unlink(missing_ok=True)
    for name, content in files.items():
        write_whole(folder / name, content)
    _record(folder, files)
