"""Breaks an answer into traits that outlast renaming and reformatting, each with its place."""

import builtins
import keyword
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto


class Kind(StrEnum):
    CODE = auto()
    NAMES = auto()
    COMMENTS = auto()  # with the text of strings
    PROSE = auto()
    WRONG = auto()  # the same wrong value, which no mistake explains

    @property
    def run(self) -> int:
        """How many tokens in a row make one trait."""
        return {Kind.CODE: 8, Kind.COMMENTS: 3, Kind.PROSE: 2}.get(self, 1)


Trait = tuple[str, ...]
Token = tuple[str, int, int]  # with where it starts and ends

# Python's own tokeniser stops at the first fault, and students' code has many.
TOKEN = re.compile(
    r"""(?P<comment>\#.*)"""
    r"""|(?P<string>[rbfRBF]{0,2}(?:\"\"\"[\s\S]*?\"\"\"|'''[\s\S]*?'''|"[^"\n]*"|'[^'\n]*'))"""
    r"""|(?P<number>(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"""
    r"""|(?P<attribute>\.\s*[^\W\d]\w*)|(?P<name>[^\W\d]\w*)(?P<set>(?=\s*=(?!=)))?"""
    r"""|(?P<opens>\()|(?P<closes>\))|(?P<symbol>\*\*|[^\s\w,;\\])"""
)
WORD = re.compile(r"\w+")
MARKER = re.compile(r"(?:#|<!--) Answer: [\w-]+(?: -->)?|# YOUR CODE HERE")
IMPORTED = re.compile(r"^\s*(?:from \S+ )?import (?:\([^)]*\)|.*)", re.M)
PYTHONS_OWN = frozenset([*keyword.kwlist, *dir(builtins)])


def library_names(code: str) -> frozenset[str]:
    """The names that a copier cannot change: Python's, and those that this code imports."""
    return PYTHONS_OWN | set(WORD.findall(" ".join(IMPORTED.findall(code))))


def _words(text: str, start: int, end: int) -> Iterator[Token]:
    return ((word[0].casefold(), *word.span()) for word in WORD.finditer(text, start, end))


def _code_tokens(code: str, fixed: frozenset[str]) -> dict[Kind, list[Token]]:
    """Brackets, commas and quotes are dropped, as formatters add and remove them."""
    tokens: dict[Kind, list[Token]] = {Kind.CODE: [], Kind.NAMES: [], Kind.COMMENTS: []}
    shape, depth, last_seen = tokens[Kind.CODE], 0, dict[str, int]()
    for found in TOKEN.finditer(code):
        text, span, sort = found[0], found.span(), found.lastgroup
        if sort in ("opens", "closes"):
            depth = max(depth + (1 if sort == "opens" else -1), 0)
        elif sort in ("comment", "string"):
            skipped = len(text) - len(text.lstrip("rbfRBF"))
            tokens[Kind.COMMENTS] += _words(code, span[0] + skipped, span[1])
            if sort == "string" and not text.endswith(('"""', "'''")):
                shape.append(("''", *span))
        elif sort == "number":
            shape.append((repr(float(text.replace("_", ""))), *span))
        elif sort in ("name", "set") and text not in fixed and not (sort == "set" and depth):
            # A variable is known by how lately it was used, which no renaming changes.
            gap = len(shape) - last_seen.get(text, -Kind.CODE.run)
            last_seen[text] = len(shape)
            shape.append((f"<{min(gap, Kind.CODE.run)}>", *span))
            tokens[Kind.NAMES].append((text, *span))
        else:
            shape.append(("".join(text.split()), *span))
    return tokens


@dataclass
class Reading:
    """One cell's tokens."""

    tokens: dict[Kind, list[Token]]

    @classmethod
    def of(cls, text: str, is_code: bool, fixed: frozenset[str]) -> "Reading":
        text = MARKER.sub(lambda marker: " " * len(marker[0]), text)
        if is_code:
            return cls(_code_tokens(text, fixed))
        return cls({Kind.PROSE: list(_words(text, 0, len(text)))})

    def traits(self, kind: Kind) -> Sequence[Trait]:
        """The nth starts at the nth token."""
        texts = [token[0] for token in self.tokens.get(kind, [])]
        return list(zip(*(texts[start:] for start in range(kind.run)), strict=False))

    def places(self, kind: Kind, wanted: set[Trait]) -> Iterator[tuple[int, int]]:
        for first, trait in enumerate(self.traits(kind)):
            if trait in wanted:
                yield from (token[1:] for token in self.tokens[kind][first : first + kind.run])
