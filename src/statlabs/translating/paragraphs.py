"""Cuts Markdown into the paragraphs that are translated, and puts it together again."""

import re
from collections.abc import Callable

from ..model.text import CHINESE

# A blank line inside a block of code or a formula ends no paragraph.
PARAGRAPH = re.compile(r"(?:```.*?```|\$\$.*?\$\$|(?!\n[ \t]*\n).)+", re.S)
CODE = r"```.*?```|`[^`\n]+`|<code>.*?</code>"
FORMULA = r"\$\$.*?\$\$|(?<!\\)\$.+?(?<!\\)\$"
MARKUP = r"<!--.*?-->|</?[a-z][^<>]*>|\]\([^)]*\)|\{\d*(?:[:!][^}]*)?\}"
NOT_WORDS = re.compile(f"{CODE}|{FORMULA}|{MARKUP}", re.S)


def words_of(text: str) -> str:
    return NOT_WORDS.sub(" ", text)


def needs_translating(text: str) -> bool:
    """Not if it has no words, or an instructor wrote it in Chinese."""
    words = words_of(text)
    english = re.findall(r"[A-Za-z]{2,}", words)
    is_a_key_term = "<summary>" in text and bool(english)
    return is_a_key_term or 2 * len(english) > len(CHINESE.findall(words))


def by_paragraph(text: str, translate: Callable[[str], str]) -> str:
    def swapped(found: re.Match[str]) -> str:
        paragraph = found[0].strip()
        wanted = needs_translating(paragraph)
        return found[0].replace(paragraph, translate(paragraph)) if wanted else found[0]

    return PARAGRAPH.sub(swapped, text)
