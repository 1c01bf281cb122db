"""The written answers, which only the saved notebook can tell about."""

import json
import os
import re
from pathlib import Path

from .place import NOTEBOOK_FOLDER, in_colab

PLACEHOLDER = re.compile(r"<!-- Answer: [\w-]+ -->|YOUR ANSWER HERE")


def saved_answers(assignment: str, names: dict[str, object]) -> dict[str, str]:
    """The text of each answer cell that can be found, by its id, as it was last saved."""
    if in_colab():  # where any notebook on the disk is not the one that is open
        return {}
    # VS Code sets the first, and Jupyter the second.
    running = Path(str(names.get("__vsc_ipynb_file__", os.getenv("JPY_SESSION_NAME", "")))).name
    for name in (running, f"{assignment}.ipynb"):
        try:
            cells = json.loads((NOTEBOOK_FOLDER / name).read_bytes())["cells"]
        except (OSError, ValueError, KeyError):
            continue
        return {cell.get("id"): "".join(cell["source"]) for cell in cells}
    return {}


def is_unwritten(text: str) -> bool:
    return not PLACEHOLDER.sub("", text).strip()
