"""Times a one-file handout's first cell, and grading it against the zip's notebook. In CPU time."""

import json
import os
import sys
import tempfile
from pathlib import Path

from common import timed

from statlabs.apps.simulate import Simulator
from statlabs.store.course import new_course

STUDENTS = 40
FIRST_CELL = """import json, sys, time, numpy, IPython
shell = IPython.InteractiveShell.instance()
source = "".join(json.load(open(sys.argv[1], encoding="utf-8"))["cells"][0]["source"])
started = time.process_time()
shell.run_cell(source, store_history=True).raise_error()
print(time.process_time() - started)"""


def grading_seconds(course, lab, first_cells):
    simulator = Simulator(course, lab)
    for number in range(STUDENTS):
        paper = simulator.paper()
        paper.notebook["cells"][:0] = first_cells
        simulator.hand_in(f"sample-{number}", paper)
    before = sum(os.times()[2:4])
    timed(course.root, "statlabs", "grade", lab, "-j", "1", "--force")
    return (sum(os.times()[2:4]) - before) / STUDENTS


def measure(course, lab):
    timed(course.root, "statlabs", "release", lab)
    path = course.out / f"{lab}.ipynb"
    timed(course.out, sys.executable, "-c", FIRST_CELL, str(path))
    opening = float((course.out / "benchmark.log").read_text())
    first = json.loads(path.read_bytes())["cells"][:1]
    zipped, alone = (grading_seconds(course, lab, cells) for cells in ([], first))
    return f"{path.stat().st_size / 1e6:.2f} | {opening:.2f} | {zipped:.3f} | {alone:.3f}"


if __name__ == "__main__":
    print("| Lab | File, MB | First cell, s | Grading the zip's, s | Grading the one file, s |")
    print("|" + " --- |" * 5)
    with tempfile.TemporaryDirectory() as scratch:
        course = new_course(Path(scratch) / "course")
        for lab in map(course.lab_of, sys.argv[1:] or course.labs()):
            print(f"| {lab} | {measure(course, lab)} |", flush=True)
