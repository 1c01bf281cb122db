"""Finds numbers in a lab's prose that nothing ties to a computed value."""

import re

from ..model.cells import Role
from ..model.key import Draw
from ..model.text import numbers_in
from .build import Build
from .master import Master

CITATION = re.compile(
    r"第\s*[\d.]+\s*[章節]|(?:[圖表式]|Sections?|Figures?|Tables?|Equations?|Algorithms?|Exercises?|§)\s*\(?[\d.]+\)?"
    r"(?:(?:,| and| to|–)\s*[\d.]+)*|\b(?:19|20)\d\d\b|\]\([^)]*\)|<!--.*?-->|^#+ [\d.]+",
    re.M | re.I | re.A,
)


def loose_numbers(master: Master, build: Build) -> list[str]:
    """Decimals and numbers from 100 up must be in lab.quotes or be settings in the code."""
    prose = {f"cell {cell.number}": cell.source for cell in master.cells if cell.role.is_prose}
    prose |= {f"rubric {name}": text for name, text in build.rubrics.items()}
    for question in build.instances[Draw.GRADED].values():
        prose[f"options of {question.id}"] = " ".join(question.options.values())
    code = [c.source for c in master.cells if c.role in (Role.SETUP, Role.EXAMPLE, Role.ANSWER)]
    code += [block.declaration.source.partition("\ndef ")[2] for block in master.blocks]
    quoted = numbers_in(" ".join(build.quoted))
    known = quoted | numbers_in(" ".join(code).replace(",", " ").replace("_", ""))
    used = numbers_in(" ".join(prose.values()))
    return [
        f"{place} says {number}, which is not in lab.quotes"
        for place, text in prose.items()
        for number in sorted(numbers_in(CITATION.sub("", text)) - known)
        if "." in number or int(number) >= 100
    ] + [f"lab.quotes has {number}, which the prose does not" for number in sorted(quoted - used)]
