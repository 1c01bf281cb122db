"""A student's own text and pictures, as inert HTML."""

import base64
from collections.abc import Callable
from html import escape

from ..model.result import Passage
from .markup import to_html


def passage_html(passage: Passage, picture: Callable[[str], bytes]) -> str:
    if passage.is_code:
        parts = [f"<pre>{escape(passage.text)}</pre>"]
    else:
        parts = [passage.text if passage.is_html else to_html(passage.text)]
    for name in passage.pictures:
        encoded = base64.b64encode(picture(name)).decode()
        address = f"data:image/{name.partition('.')[2]};base64,{encoded}"
        parts.append(f'<img alt="The student\'s picture" style="max-width: 100%" src="{address}">')
    return "".join(parts)
