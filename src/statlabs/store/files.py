"""Writes that leave either the old content or the new, whenever the process is stopped."""

import os
import shutil
import zipfile
from collections.abc import Iterable
from pathlib import Path


def write_whole(path: Path, content: bytes, mode: int = 0o666) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    with open(partial, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(content)
    partial.replace(path)


def write_folder(folder: Path, files: dict[str, bytes]) -> None:
    staged, old = (folder.with_name(f".{folder.name}.{state}") for state in ("new", "old"))
    for leftover in (staged, old):
        shutil.rmtree(leftover, ignore_errors=True)
    staged.mkdir(parents=True)
    for name, content in files.items():
        (staged / name).parent.mkdir(parents=True, exist_ok=True)
        (staged / name).write_bytes(content)
    if folder.exists():
        folder.rename(old)
    staged.rename(folder)
    shutil.rmtree(old, ignore_errors=True)


def write_zip(path: Path, entries: Iterable[tuple[str, bytes]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries:
            archive.writestr(name, content)
    partial.replace(path)


def files_in(folder: Path) -> dict[str, bytes]:
    """By relative path, without what Jupyter and Python leave behind."""
    paths = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    kept = [
        p for p in paths if not any(part[0] == "." or part == "__pycache__" for part in p.parts)
    ]
    return {path.as_posix(): (folder / path).read_bytes() for path in kept}
