"""Times what a student waits for, on each solved lab in a real kernel."""

import json
import os
import sys
import tempfile
from datetime import datetime
from pathlib import Path

import nbformat
from common import timed
from nbclient import NotebookClient

from statlabs.apps.simulate import Simulator
from statlabs.store.course import new_course

IMPORT = """import time, numpy, pandas, IPython
started = time.perf_counter()
import labcheck
labcheck.Lab({lab!r})
print(time.perf_counter() - started)"""
# The time inside the student's own function is theirs, so it is measured and taken off.
PROBE = """import time, ipywidgets, json
from labcheck.inputs import decode
def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
def own(q):
    calls = decode(q.inputs.get("calls", []))
    return seconds(lambda: [globals()[q.variable](*arguments) for arguments in calls])
checks = [seconds(lambda: lab.check(q.id)) - own(q) for q in lab._questions.values()]
sliders = [w for w in ipywidgets.widget._instances.values() if hasattr(w, "continuous_update")]
def nudge(s):
    if hasattr(s, "options"):
        s.index = s.index - 1 if s.index else 1
    elif isinstance(s.value, bool):
        s.value = not s.value
    else:
        s.value = s.base**s.max if hasattr(s, "base") else s.min if s.value != s.min else s.max
print(json.dumps([max(checks), max(seconds(lambda: nudge(s)) for s in sliders)]))"""


def duration(cell):
    times = cell.metadata.execution
    start, end = (datetime.fromisoformat(times[f"iopub.status.{s}"]) for s in ("busy", "idle"))
    return (end - start).total_seconds()


def measure(course, lab):
    folder = course.release(lab)
    timed(course.root, "statlabs", "release", lab)
    notebook = nbformat.reads(json.dumps(Simulator(course, lab).paper().notebook), 4)
    notebook.cells[-1].source = "lab.summary()"  # its rehearsal is timed apart
    notebook.cells.append(nbformat.v4.new_code_cell("lab.rehearse()"))
    notebook.cells.append(nbformat.v4.new_code_cell(PROBE))
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute(env=dict(os.environ))
    *cells, rehearsal, probe = [cell for cell in notebook.cells if cell.cell_type == "code"]
    check, redraw = json.loads(probe.outputs[-1].text)
    timed(folder, sys.executable, "-c", IMPORT.format(lab=lab))
    opening = float((folder / "benchmark.log").read_text())
    seconds = list(map(duration, cells))
    figures = sum(seconds), max(seconds), opening * 1e3, check * 1e3, redraw, duration(rehearsal)
    return "{:.1f} | {:.1f} | {:.0f} | {:.0f} | {:.2f} | {:.1f}".format(*figures)


if __name__ == "__main__":
    print("| Lab | Whole lab, s | Slowest cell, s | Opening, ms | Slowest check, ms ", end="")
    print("| Redraw, s | Rehearsal, s |\n|" + " --- |" * 7)
    with tempfile.TemporaryDirectory() as scratch:
        course = new_course(Path(scratch) / "course")
        labs = [lab for lab in course.labs() if "-project-" not in lab]
        for lab in map(course.lab_of, sys.argv[1:] or labs):
            print(f"| {lab} | {measure(course, lab)} |", flush=True)
