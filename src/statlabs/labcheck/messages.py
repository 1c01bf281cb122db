"""Looks sentences up in the catalogue, messages.toml."""

import pkgutil
import re
import tomllib
from functools import cache


@cache
def catalogue() -> dict[str, dict[str, str]]:
    return tomllib.loads((pkgutil.get_data(__name__, "messages.toml") or b"").decode())


def say(code: str, *details: object) -> str:
    """The sentence for a code such as "check.order", with its numbered blanks filled in."""
    section, _, name = code.partition(".")
    return catalogue()[section][name].format(*details)


def code(text: object) -> str:
    """Students' own text, kept as text."""
    return "`" + " ".join(str(text).replace("`", "'").split()) + "`"


def as_plain_text(markdown: str) -> str:
    """For a place that shows Markdown and formulas as they are typed."""
    marked = r"`([^`]*)`|\$([^$]+)\$|\*\*|(?<!\w)\*(?=\w)|(?<=\w)\*(?!\w)"
    return re.sub(marked, lambda part: part[1] or re.sub(r"[\\{}]", "", part[2] or ""), markdown)
