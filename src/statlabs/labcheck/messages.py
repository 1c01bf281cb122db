"""Looks sentences up in the catalogue, messages.toml, and gives them in the reader's language."""

import json
import pkgutil
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from . import FOLDER

TRANSLATION = "translation.json"  # beside the checker, in a handout that is not in English
_words: ContextVar[Mapping[str, str] | None] = ContextVar("words", default=None)


@cache
def _handouts_words() -> dict[str, str]:
    path = FOLDER / TRANSLATION
    return json.loads(path.read_bytes()) if path.exists() else {}


def translated(english: str) -> str:
    return (_words.get() or _handouts_words()).get(english, english)


@contextmanager
def speaking(words: Mapping[str, str]) -> Iterator[None]:
    """`words` has the translation of each English text."""
    before = _words.set(words)
    try:
        yield
    finally:
        _words.reset(before)


@cache
def catalogue() -> dict[str, dict[str, str]]:
    return tomllib.loads((pkgutil.get_data(__name__, "messages.toml") or b"").decode())


def say(code: str, *details: object) -> str:
    """The sentence for a code such as "check.order", with its numbered blanks filled in."""
    section, _, name = code.partition(".")
    return translated(catalogue()[section][name]).format(*details)


def code(text: object) -> str:
    """Students' own text, kept as text."""
    return "`" + " ".join(str(text).replace("`", "'").split()) + "`"


def as_plain_text(markdown: str) -> str:
    """For a place that shows Markdown and formulas as they are typed."""
    marked = r"`([^`]*)`|\$([^$]+)\$|\*\*|(?<!\w)\*(?=\w)|(?<=\w)\*(?!\w)"
    return re.sub(marked, lambda part: part[1] or re.sub(r"[\\{}]", "", part[2] or ""), markdown)
