"""What a cell's saved output says the student was shown: a reason to look, never a mark."""

import re
from dataclasses import dataclass, field
from typing import Any

CHECKED = re.compile(r"""^[^#\n]*\.check\(\s*["']([\w-]+)["']""", re.M)
TICK, CROSS = "✓", "✗"
VERDICT_SIGNS = (TICK, CROSS, "●", "○")
TICKED_IN_SUMMARY = re.compile(rf"^- {TICK} \S+ \d+\. (.*):[^:]*$", re.M)


@dataclass
class SavedOutput:
    ticked: list[str] = field(default_factory=list)  # questions, by id or by unnumbered title
    crossed: list[str] = field(default_factory=list)  # questions whose check found fault, by id
    errors: list[str] = field(default_factory=list)  # classes


def read_saved_output(source: str, outputs: list[Any]) -> SavedOutput:
    saved, unnamed = SavedOutput(), []
    for output in outputs:
        match output:
            case {"ename": str(name)}:
                saved.errors.append(name)
            case {"data": {"text/markdown": str() | list() as lines}}:
                text = lines if isinstance(lines, str) else "".join(map(str, lines))
                saved.ticked += TICKED_IN_SUMMARY.findall(text[:20_000])
                match output:
                    case {"metadata": {"statlabs": {"question": str(question)}}}:
                        saved.ticked += [question] if text.startswith(TICK) else []
                        saved.crossed += [question] if text.startswith(CROSS) else []
                    case _ if text.startswith(VERDICT_SIGNS):
                        unnamed.append(text[0])
    # Where a verdict does not name its question, the cell's own checks do.
    checked = CHECKED.findall(source) if unnamed else []
    if len(unnamed) == len(checked):
        signs = list(zip(checked, unnamed, strict=True))
        saved.ticked += [question for question, sign in signs if sign == TICK]
        saved.crossed += [question for question, sign in signs if sign == CROSS]
    elif TICK in unnamed:
        saved.ticked += checked
    return saved
