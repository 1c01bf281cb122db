"""Prose and examples that go with a question, or appear only inside or outside its lab."""

import re
from collections.abc import Collection

SPAN = re.compile(
    r"<!--\s*(?P<when>For:[^>]*?|Alone|In the lab)\s*-->"
    r"(?P<text>.*?)(?:<!--\s*End\s*-->|\Z)",
    re.S | re.M | re.I,
)
# Such a marker takes its line with it, or it would split a list or a paragraph.
ALONE_ON_ITS_LINE = re.compile(
    r"^[ \t]*(<!--\s*(?:For:[^>]*?|Alone|In the lab|End)\s*-->)[ \t]*\n", re.M | re.I
)
FOR_LINE = re.compile(r"^# For:(.*)\n?", re.M)


def _ids(listed: str) -> set[str]:
    return set(re.findall(r"[\w-]+", listed))


def questions_named(source: str) -> set[str]:
    listed = [span["when"][4:] for span in SPAN.finditer(source) if ":" in span["when"]]
    return _ids(" ".join(listed + FOR_LINE.findall(source)))


def prose_for(text: str, present: Collection[str], in_the_lab: bool) -> str:
    def shown(span: re.Match[str]) -> str:
        when = span["when"].lower()
        if when.startswith("for:"):
            wanted = in_the_lab and not _ids(when[4:]).isdisjoint(present)
        else:
            wanted = (when == "in the lab") == in_the_lab
        return span["text"] if wanted else ""

    if not SPAN.search(text):
        return text
    text = SPAN.sub(shown, ALONE_ON_ITS_LINE.sub(r"\1", text))
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def code_for(source: str, present: Collection[str]) -> str:
    owners = _ids(" ".join(FOR_LINE.findall(source)))
    return "" if owners and owners.isdisjoint(present) else FOR_LINE.sub("", source).strip()
