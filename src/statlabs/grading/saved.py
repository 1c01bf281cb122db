"""What a cell's saved output says the student was shown: a reason to look, never a mark."""

import re
from dataclasses import dataclass, field
from typing import Any

CHECKED = re.compile(r"""^[^#\n]*\.check\(\s*["']([\w-]+)["']""", re.M)
TICK = "✓"
VERDICT_SIGNS = (TICK, "✗", "●", "○")
TICKED_IN_SUMMARY = re.compile(rf"^- {TICK} \S+ \d+\. (.*):[^:]*$", re.M)


@dataclass
class SavedOutput:
    ticked: list[str] = field(default_factory=list)  # questions, by id or by unnumbered title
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
                    case _ if text.startswith(VERDICT_SIGNS):
                        unnamed.append(text.startswith(TICK))
    # Where a verdict does not name its question, the cell's own checks do.
    if any(unnamed):
        checked = CHECKED.findall(source)
        ticks = unnamed if len(unnamed) == len(checked) else [True] * len(checked)
        saved.ticked += [question for question, tick in zip(checked, ticks, strict=True) if tick]
    return saved
