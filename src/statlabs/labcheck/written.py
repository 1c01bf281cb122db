"""The written answers, which only the saved notebook can tell about."""

import json
import os
import re
from pathlib import Path

PLACEHOLDER = re.compile(r"<!-- Answer: [\w-]+ -->|YOUR ANSWER HERE")


def saved_answers(folder: Path, assignment: str) -> dict[str, str]:
    """The text of each answer cell that can be found, by its id, as it was last saved."""
    running = Path(os.environ.get("JPY_SESSION_NAME", "")).name  # which Jupyter sets
    for name in (running, f"{assignment}.ipynb"):
        try:
            cells = json.loads((folder / name).read_bytes())["cells"]
        except (OSError, ValueError, KeyError):
            continue
        return {cell.get("id"): "".join(cell["source"]) for cell in cells}
    return {}


def is_unwritten(text: str) -> bool:
    return not PLACEHOLDER.sub("", text).strip()
