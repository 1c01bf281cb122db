"""The same lab and the same hand-ins in a course that uses nbgrader's default pipeline."""

import json
import shutil
from pathlib import Path

from common import timed

from statlabs.store.course import Course


def stock_course(ours: Course, lab: str, root: Path, students: list[str]) -> None:
    source = root / "source" / lab
    shutil.copytree(ours.release(lab), source)
    (root / "nbgrader_config.py").write_text("c = get_config()\n")
    # The checker refuses to run under stock autograding; here it checks the practice data.
    # Named as any other kind of run, it does not rehearse either, which would slow stock down.
    with open(source / "labcheck" / "__init__.py", "a") as checker:
        checker.write('import os\nos.environ["NBGRADER_EXECUTION"] = "baseline"\n')
    timed(root, "nbgrader", "generate_assignment", lab)
    for student in students:
        folder = root / "submitted" / student / lab
        shutil.copytree(ours.folder("submitted", student, lab), folder)


def ran_to_the_end(root: Path, lab: str) -> bool:
    """A baseline that failed in its first cell would look fast."""
    notebooks = [json.loads(p.read_bytes()) for p in root.glob(f"autograded/*/{lab}/*.ipynb")]
    return bool(notebooks) and all(
        "latest checks" in json.dumps(notebook["cells"][-1]["outputs"]) for notebook in notebooks
    )
