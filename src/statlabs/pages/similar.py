"""The pairs that `statlabs similar` found: a line for each, and a page of their work."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from ..labcheck.messages import say
from ..model.result import Passage
from ..model.text import plain
from ..term.similar import Comparison, Pair
from ..term.traits import Kind
from .render import render

MOST_ON_THE_PAGE = 200
BETWEEN_TOKENS = re.compile(r"(?<=\S)[ (),]+(?=\S)")
Marked = list[tuple[bool, str]]  # a cell's text in stretches, shared or not


@dataclass
class SideBySide:
    title: str
    sides: list[list[Marked]]
    same_wrong_answer: bool


def _kinds(pair: Pair) -> str:
    return ", ".join(say(f"similar.{kind}") for kind in pair.kinds)


def pair_lines(pairs: list[Pair]) -> Iterator[str]:
    for pair in pairs:
        who = f"{pair.first.label} {pair.second.label}"
        yield plain(f"{who}  {pair.strength:.1f}  {_kinds(pair)} in {', '.join(pair.questions)}")


def _marked(comparison: Comparison, pair: Pair, question: str, passage: Passage) -> Marked:
    reading, text = comparison.read(passage), passage.text
    is_shared = [False] * len(text)
    for (name, kind), shared in pair.shared.items():
        if name == question:
            for start, end in reading.places(kind, shared.traits):
                is_shared[start:end] = [True] * (end - start)
    for gap in BETWEEN_TOKENS.finditer(text):
        start, end = gap.span()
        if is_shared[start - 1] and is_shared[end]:
            is_shared[start:end] = [True] * (end - start)
    runs = groupby(zip(is_shared, text, strict=True), lambda place: place[0])
    return [(marked, "".join(letter for _, letter in run)) for marked, run in runs]


def _side_by_side(comparison: Comparison, pair: Pair, question: str) -> SideBySide:
    sides = [
        [_marked(comparison, pair, question, passage) for passage in paper.work[question]]
        for paper in (pair.first, pair.second)
    ]
    wrong = pair.shared.get((question, Kind.WRONG))
    return SideBySide(comparison.titles[question], sides, bool(wrong and wrong.traits))


def similar_page(name: str, comparison: Comparison, pairs: list[Pair]) -> bytes:
    shown = [
        (pair, _kinds(pair), [_side_by_side(comparison, pair, q) for q in pair.questions])
        for pair in pairs[:MOST_ON_THE_PAGE]
    ]
    return render(
        "similar.html", name=name, compared=len(comparison.papers), found=len(pairs), shown=shown
    )
