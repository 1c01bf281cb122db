"""Reads a master notebook into cells with roles, grouped by question."""

import base64
import hashlib
import json
import mimetypes
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ..model.cells import Attachments, Role
from ..model.errors import Refusal
from .blocks import PROMPT, PROMPTS, Block, MasterCell, cell_fault, read_block
from .slips import refuse_slips, refuse_unknown_questions

DECLARATION = re.compile(r"^@?lab\.(question|choice|rubric)\(", re.M)
VARIANT = re.compile(r"^lab\.(mistake|alternative|also_accept)\(", re.M)
AUTHOR_ONLY = re.compile(r"\blab\.(quotes|reference|solve)\(|^# Author only", re.M)
DATA_SET = re.compile(r"""lab\.data\(\s*["']([\w-]+)["']""")
LINKED_PICTURE = re.compile(r"""(!\[[^\]]*\]\(|<img\b[^>]*?\bsrc=["'])(?![a-z]+:)([^)"']+)""")


@dataclass
class Master:
    lab: str
    cells: list[MasterCell]
    blocks: list[Block]
    folder: Path
    pasted: dict[int, Attachments]  # by the cell's number

    @property
    def data_sets(self) -> list[str]:
        return sorted({name for cell in self.cells for name in DATA_SET.findall(cell.source)})

    def digest(self, data_folder: Path) -> str:
        """Changes with the cells or the data, but not with outputs or line endings."""
        content = hashlib.sha256(json.dumps(self.cells, default=vars).encode())
        for name in self.data_sets:
            path = data_folder / f"{name}.csv"
            if not path.exists():
                raise Refusal(f'{self.lab} calls lab.data("{name}"), so add data/{name}.csv.')
            content.update(path.read_bytes().replace(b"\r\n", b"\n"))
        return content.hexdigest()

    def with_pictures(self, cell: MasterCell, text: str) -> tuple[str, Attachments]:
        """A cell's text and the pictures that it shows, those in files now attached as well."""
        attachments = dict(self.pasted.get(cell.number, {}))

        def attach(link: re.Match[str]) -> str:
            path = self.folder / unquote(link[2].strip())
            if not path.is_file():
                problem = f"its picture {link[2]} is not there. Paste the picture into the cell."
                raise cell_fault(self.lab, cell, problem)
            name, media = re.sub(r"[^\w.-]", "-", path.name), mimetypes.guess_type(path)[0]
            attachments[name] = {media or "image/png": base64.b64encode(path.read_bytes()).decode()}
            return f"{link[1]}attachment:{name}"

        text = LINKED_PICTURE.sub(attach, text)
        return text, {n: a for n, a in attachments.items() if f"attachment:{n}" in unquote(text)}


def _role(stored: Any, source: str) -> Role:
    nbgrader = stored["metadata"].get("nbgrader", {})
    if stored["cell_type"] != "code":
        if source.startswith(PROMPTS):
            return Role.PROMPT
        return Role.WRITTEN if nbgrader.get("solution") else Role.TEXT
    for role, applies in (
        (Role.DECLARATION, DECLARATION.search(source)),
        (Role.VARIANT, VARIANT.search(source)),
        (Role.AUTHOR, AUTHOR_ONLY.search(source)),
        (Role.ANSWER, nbgrader.get("solution")),
        (Role.CHECK, nbgrader.get("grade")),
        (Role.SETUP, nbgrader.get("locked")),
    ):
        if applies:
            return role
    return Role.EXAMPLE


def read_master(path: Path) -> Master:
    lab, cells, pasted = path.stem, [], {}
    try:
        stored_cells = json.loads(path.read_bytes())["cells"]
    except FileNotFoundError:
        raise Refusal(f"A master takes its folder's name: rename it to {path}.") from None
    except (ValueError, KeyError) as error:
        raise Refusal(f"{path} is not a readable notebook: {error}") from error
    for number, stored in enumerate(stored_cells, start=1):
        if source := "".join(stored["source"]).strip():
            points = float(stored["metadata"].get("nbgrader", {}).get("points", 0))
            cell_id = stored.get("id", f"cell-{number}")
            cells.append(MasterCell(number, cell_id, _role(stored, source), source, points))
            pasted[number] = {
                name: {media: "".join(content) for media, content in bundle.items()}
                for name, bundle in (stored.get("attachments") or {}).items()
            }
    refuse_slips(lab, cells)
    starts = [position for position, cell in enumerate(cells) if cell.role is Role.PROMPT]
    if not starts:
        raise Refusal(f"{lab} has no question. A prompt starts with '{PROMPT} its title'.")
    for cell in cells[: starts[0]]:
        if cell.role.is_answered or cell.role in (Role.CHECK, Role.VARIANT):
            raise cell_fault(lab, cell, f"put a prompt that starts with '{PROMPT}' above it.")
    blocks: list[Block] = []
    for start, stop in zip(starts, [*starts[1:], len(cells)], strict=True):
        block = read_block(lab, cells[start:stop])
        if block.id in [earlier.id for earlier in blocks]:
            raise cell_fault(lab, block.declaration, "another question has this id. Rename one.")
        blocks.append(block)
    refuse_unknown_questions(lab, cells, [block.id for block in blocks])
    return Master(lab, cells, blocks, path.parent, pasted)
