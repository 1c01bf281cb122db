"""The floor: only the students' own cells, each notebook in a fork of one warm process.

No start-up, confinement, checking, files or gradebook. Functions are called; no figure is drawn.
Prints the seconds for each notebook. Run it from a course: floor.py LAB WORKERS
"""

import json
import os
import sys
import time
from pathlib import Path

from statlabs.labcheck.kinds import take_answer
from statlabs.sandbox.child import WatchedLab
from statlabs.sandbox.job import Job
from statlabs.sandbox.warming import warm_shell
from statlabs.store.course import Course
from statlabs.store.keys import load_key

course, name, workers = Course(Path.cwd()), sys.argv[1], int(sys.argv[2])
key = load_key(course, name)
setup = "\n".join([cell.source for cell in key.cells if cell.role == "setup"][1:])
shell = warm_shell(setup)
shell.user_ns["lab"] = WatchedLab(
    course.release(name), list(key.questions.values()), Job([], course.settings.limits)
)
shell.run(setup)
notebooks = [
    [
        "".join(c["source"])
        for c in json.loads(p.read_bytes())["cells"]
        if c["id"].endswith("-answer")
    ]
    for p in course.root.glob(f"submitted/*/{name}/*.ipynb")
]
functions = [question for question in key.questions.values() if question.kind == "function"]
started, running = time.perf_counter(), 0
for cells in notebooks:
    if running == workers:
        os.wait()
        running -= 1
    if os.fork() == 0:
        for source in cells:
            shell.run(source, drawn=False)
        for question in functions:
            take_answer(question, shell.user_ns.get(question.variable))
        os._exit(0)
    running += 1
for _ in range(running):
    os.wait()
print((time.perf_counter() - started) / len(notebooks))
