"""Digests of the labs and data that a course was given, to tell what its instructor changed."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..model.errors import Refusal
from .files import write_whole

FORMAT = 1
FILE = "source/origin.json"
# Courses made by statlabs 0.1.0 have no such file.
FIRST_RELEASE = Path(__file__).with_name("origin-0.1.0.json")


@dataclass
class Origin:
    masters: dict[str, dict[str, str]]  # by lab, then by cell id
    files: dict[str, str]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def file_digest(path: Path) -> str:
    return _digest(path.read_bytes().replace(b"\r\n", b"\n"))


def cell_digest(cell: Any) -> str:
    """Of what an author sets. Running a cell, or saving it in another editor, leaves it alone."""
    about = cell["metadata"].get("nbgrader", {})
    flags = [bool(about.get(flag)) for flag in ("grade", "solution", "locked")]
    text = "".join(cell["source"]).strip()
    return _digest(
        json.dumps([cell["cell_type"], text, flags, float(about.get("points", 0))]).encode()
    )


def cell_digests(cells: list[Any]) -> dict[str, str]:
    return {cell["id"]: cell_digest(cell) for cell in cells}


def origin_of(root: Path) -> Origin:
    """For a course that nobody has changed yet."""
    masters = [
        path for path in sorted(root.glob("source/*/*.ipynb")) if path.stem == path.parent.name
    ]
    return Origin(
        {path.stem: cell_digests(json.loads(path.read_bytes())["cells"]) for path in masters},
        {f"data/{path.name}": file_digest(path) for path in sorted(root.glob("data/[!.]*"))},
    )


def read_origin(root: Path) -> Origin:
    stored = json.loads((root / FILE if (root / FILE).exists() else FIRST_RELEASE).read_bytes())
    if stored.pop("format") > FORMAT:
        raise Refusal(f"{FILE} was written by a newer statlabs. Upgrade statlabs first.")
    return Origin(**stored)


def write_origin(root: Path, origin: Origin) -> None:
    write_whole(root / FILE, json.dumps({"format": FORMAT, **vars(origin)}).encode() + b"\n")
