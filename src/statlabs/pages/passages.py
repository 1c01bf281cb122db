"""A student's own text and pictures, as inert HTML."""

import base64
from collections.abc import Callable
from html import escape

from ..model.result import Passage
from .markup import to_html


def data_address(file_name: str, content: bytes) -> str:
    return f"data:image/{file_name.partition('.')[2]};base64,{base64.b64encode(content).decode()}"


def passage_html(passage: Passage, picture: Callable[[str], bytes]) -> str:
    return linked_passage_html(passage, lambda name: data_address(name, picture(name)))


def linked_passage_html(
    passage: Passage, address: Callable[[str], str], alt: str = "The student's picture"
) -> str:
    if passage.is_code:
        parts = [f"<pre>{escape(passage.text)}</pre>"]
    else:
        parts = [passage.text if passage.is_html else to_html(passage.text)]
    for name in passage.pictures:
        parts.append(f'<img alt="{alt}" style="max-width: 100%" src="{escape(address(name))}">')
    return "".join(parts)
