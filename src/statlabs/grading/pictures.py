"""The pictures that a student put in a notebook, however their editor stored them."""

import base64
import contextlib
import hashlib
import posixpath
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from ..model.handin import Files

FORMATS = ("png", "jpeg", "gif", "webp", "svg+xml")
PICTURE = re.compile(
    r"""!\[[^\]\n]{0,300}\]\(\s*<?(?P<linked>[^()<>\n]+?)>?(?: "[^"\n]*")?\)"""
    r"""|<img\b[^<>]{0,300}?\bsrc=["'](?P<tagged>[^"']+)["'][^<>]*>"""
    r"""|(?P<bare>data:image/[\w+]+;base64,[\w+/=]+)"""
)
EMBEDDED = re.compile(r"data:image/([\w+]+);base64,(.*)", re.S)
IN_ITS_PLACE = "(see the picture)"
LIFTED = re.compile(rf"{re.escape(IN_ITS_PLACE)}|\(a picture that was not handed in: `.*?`\)")


@dataclass
class Picture:
    format: str
    encoded: str  # in base64; most are figures that nobody asks for, so they stay so

    @cached_property
    def content(self) -> bytes:
        with contextlib.suppress(ValueError):
            return base64.b64decode(self.encoded)
        return b""

    @property
    def file_name(self) -> str:
        return f"{hashlib.sha256(self.content).hexdigest()[:16]}.{self.format}"


def _in_bundle(bundle: Any) -> Picture | None:
    for name in FORMATS[:-1] if isinstance(bundle, dict) else ():
        match bundle.get(f"image/{name}"):
            case str(encoded):
                return Picture(name, encoded)
            case list(lines):
                return Picture(name, "".join(map(str, lines)))
    return None


def pictures_in_outputs(outputs: list[Any]) -> list[Picture]:
    bundles = [output.get("data") for output in outputs if isinstance(output, dict)]
    return list(filter(None, map(_in_bundle, bundles)))


def without_pictures(markdown: str) -> str:
    """The same before and after `take_pictures`, with a stand-in for each."""
    return LIFTED.sub("\ufffc", PICTURE.sub(IN_ITS_PLACE, markdown))


def take_pictures(
    markdown: str, attachments: Any, notebook_name: str, files: Files
) -> tuple[str, list[Picture]]:
    """The text without its pictures, and the pictures. One that was not handed in stays as text."""
    pictures = []

    def find(address: str) -> Picture | None:
        if embedded := EMBEDDED.fullmatch(address):
            return Picture(embedded[1], embedded[2]) if embedded[1] in FORMATS else None
        address = unquote(address)
        if address.startswith("attachment:") and isinstance(attachments, dict):
            return _in_bundle(attachments.get(address.removeprefix("attachment:")))
        path = posixpath.normpath(posixpath.join(posixpath.dirname(notebook_name), address))
        ending = path.rpartition(".")[2].lower().replace("jpg", "jpeg")
        if ending in FORMATS and isinstance(content := files.get(path), bytes):
            return Picture(ending, base64.b64encode(content).decode())
        return None

    def lift(match: re.Match[str]) -> str:
        address = match["linked"] or match["tagged"] or match["bare"]
        if picture := find(address):
            pictures.append(picture)
            return IN_ITS_PLACE
        return f"(a picture that was not handed in: `{address[:100]}`)"

    return PICTURE.sub(lift, markdown), pictures
