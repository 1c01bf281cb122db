"""A rubric as items with worths. Only a worth that the author stated makes an item."""

import re
from dataclasses import dataclass, field
from textwrap import dedent

WORDS = {"half a": 0.5, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5}
AMOUNT = rf"({'|'.join(WORDS)}|[-−+]?\d*\.?\d+)\s+points?"
FOR_EACH = re.compile(rf"{AMOUNT}\s+for\s+each\b.*:", re.I | re.S)
OWN_WORTH = re.compile(rf"\({AMOUNT}\)\s*", re.I)
BULLET = re.compile(r"(?:[-*+]|\d+[.)]) +")
# Lines under a bullet belong to it, unless they follow a blank line without being indented.
BLOCK = re.compile(
    rf"^(?P<bullet>{BULLET.pattern})(?P<item>.*(?:\n+[ \t]+\S.*|\n(?!{BULLET.pattern}|#)\S.*)*)"
    rf"|^.*\S.*(?:\n(?!{BULLET.pattern}).*\S.*)*",
    re.M,
)
ASIDE = re.compile(rf"\n\s*\n|\n(?=[ \t]+{BULLET.pattern})")


@dataclass
class Wording:
    """One person's version of an item."""

    text: str  # empty once the item is removed
    share: float  # of the question's points, so that it follows them as marks do
    who: str = ""


@dataclass(kw_only=True)
class Item(Wording):
    id: str
    aside: str = ""  # for markers alone
    edit: str = ""  # the id of the change that made it so
    rivals: list[Wording] = field(default_factory=list)  # made without seeing this one


@dataclass
class Rubric:
    source: str  # as the author wrote it
    guide: str  # all of that which is no item
    items: list[Item]
    seen: list[str] = field(default_factory=list)  # the changes that have been taken in

    def among(self, ids: list[str]) -> list[Item]:
        return [item for item in self.items if item.id in ids and item.text]

    def share_of(self, ids: list[str]) -> float:
        return min(max(sum(item.share for item in self.among(ids)), 0), 1)


@dataclass
class Rubrics:
    """A lab's, by question. Each is kept from when its marking began, as marks name its items."""

    questions: dict[str, Rubric] = field(default_factory=dict)


def _amount(stated: re.Match[str]) -> float:
    return WORDS.get(stated[1].lower()) or float(stated[1].replace("−", "-"))


def read_rubric(source: str, points: float) -> Rubric:
    """`points` are those that the author had in mind."""
    guide, items, each = [], list[Item](), None
    for block in BLOCK.finditer(re.sub(r"[ \t\r]+$", "", source, flags=re.M)):
        if not block["bullet"]:
            each = FOR_EACH.fullmatch(block[0].strip())
            guide.append(block[0])
            continue
        own = OWN_WORTH.match(block["item"])
        text, *aside = ASIDE.split(block["item"][own.end() if own else 0 :], maxsplit=1)
        if (stated := own or each) and text.strip() and points:
            share, number = _amount(stated) / points, str(len(items) + 1)
            items.append(
                Item(" ".join(text.split()), share, id=number, aside=dedent("".join(aside)))
            )
        else:
            guide.append(block[0])
    return Rubric(source, "\n\n".join(guide) if items else source, items)
