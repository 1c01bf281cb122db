"""What a translation must keep of its source."""

import re
from collections.abc import Iterator

from ..model.text import numbers_in
from .paragraphs import CODE, FORMULA, MARKUP, words_of

KEPT = re.compile(f"{CODE}|{FORMULA}|{MARKUP}", re.S)
# The build and the browser act on these, so their order matters too.
STRUCTURE = re.compile(
    r"<!-- Only:.*?-->\n|<!--.*?-->|</?(?:details|summary)>|^[-*] \*\*[a-z]\.\*\* |^#+ |^\|", re.M
)
EMPHASIS = re.compile(r"(?<!\*)(\*\*?)(?![\s*])([^*]*[^\s*])\1(?!\*)")


def _kept(text: str) -> set[str]:
    return {" ".join(part.split()) for part in KEPT.findall(text)}


def _shows_its_asterisks(text: str) -> Iterator[str]:
    """Markdown sees no emphasis where an asterisk lies between punctuation and a letter."""
    text = f" {re.sub(f'{CODE}|{FORMULA}', '`', text, flags=re.S)} "
    for found in EMPHASIS.finditer(text):
        ends = ((found[2][0], text[found.start() - 1]), (found[2][-1], text[found.end()]))
        if any(outer.isalnum() and not inner.isalnum() for inner, outer in ends):
            yield found[0]


def faults(source: str, translation: str) -> Iterator[str]:
    ours, theirs = _kept(source), _kept(translation)
    lost_numbers = numbers_in(words_of(source)) - numbers_in(words_of(translation))
    if lost := sorted(ours - theirs | lost_numbers):
        yield f"it lacks {', '.join(lost)}"
    if added := sorted(theirs - ours):
        yield f"it adds {', '.join(added)}"
    if STRUCTURE.findall(source) != STRUCTURE.findall(translation):
        yield "its markers, options, headings or table rows differ"
    for marked in _shows_its_asterisks(translation):
        yield f"{marked} needs a space beside it, or its punctuation outside"
