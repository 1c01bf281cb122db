"""Holds a catalogue to its language's glossary."""

import re
import tomllib

from support import ROOT

from statlabs.translating.paragraphs import words_of

GLOSSARY = tomllib.loads((ROOT / "translations/zh-TW/glossary.toml").read_text("utf-8"))


def uses(term, text):
    return re.search(rf"(?<![\w-]){term}s?(?![\w-])", " ".join(words_of(text).split()), re.I)


def departures(source, translation):
    for term, chinese in (GLOSSARY["technical"] | GLOSSARY["common"]).items():
        if uses(term, source) and chinese not in translation:
            yield f"{term} is {chinese}"
    yield from (
        f"{bad} is {good}" for bad, good in GLOSSARY["avoided"].items() if bad in translation
    )


def unglossed(prose):
    """`prose` has a lab's paragraphs in order, each with its translation."""
    for term in GLOSSARY["technical"]:
        first = next(((s, t) for s, t in prose if uses(term, s) and s[0] != "#"), None)
        if first and term not in first[1].lower():
            yield first[0], f"give the English, {term}, at this first use"
