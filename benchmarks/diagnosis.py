"""Gives each of a list of answers to its check, and writes what it said and how long that took.

Run it in a course: diagnosis.py ANSWERS.json SAID.json. An answer has "lab", "question" and "code".
The questions above it are solved, as they leave variables behind. It needs a system with fork.
"""

import json
import os
import sys
import tempfile
import time
from itertools import groupby
from pathlib import Path

from statlabs.building.compose import compose
from statlabs.building.layout import student_cells
from statlabs.building.processes import in_a_new_process
from statlabs.store.course import Course


def said_of(shell, answer):
    """In a fork, so that one answer leaves nothing for the next."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        shell.run(answer["code"], shown=False)
        started = time.perf_counter()
        outputs = shell.run(f"lab.check({answer['question']!r})")
        said = outputs[-1].content.partition("\n\nFor a hint")[0]
        os.write(writing, json.dumps([said, time.perf_counter() - started]).encode())
        os._exit(0)
    os.close(writing)
    with open(reading) as pipe:
        message, seconds = json.load(pipe)
    os.waitpid(child, 0)
    return {**answer, "message": message, "seconds": round(seconds, 3)}


def check_lab(root, lab, answers):
    from statlabs.sandbox.shell import Shell

    course = Course(root)
    composition, said = compose(course, lab), []
    solutions = {pick.id: pick.block.solution for pick in composition.picks}
    os.environ["IPYTHONDIR"] = tempfile.mkdtemp()
    os.chdir(course.release(lab))
    sys.path.insert(0, "")
    shell = Shell.create()
    for cell in student_cells(composition)[:-1]:
        if cell.role == "answer":
            said += [said_of(shell, a) for a in answers if a["question"] == cell.question]
            shell.run(solutions[cell.question], shown=False)
        elif not cell.role.is_prose:
            shell.run(cell.source, shown=False)
    return said


if __name__ == "__main__":
    answers = sorted(json.loads(Path(sys.argv[1]).read_bytes()), key=lambda answer: answer["lab"])
    results = [
        result
        for lab, group in groupby(answers, lambda answer: answer["lab"])
        for result in in_a_new_process(check_lab, Course.here().root, lab, list(group))
    ]
    Path(sys.argv[2]).write_text(json.dumps(results, indent=1, ensure_ascii=False), "utf-8")
    for kind in ("right", "wrong"):
        seconds = sorted(result["seconds"] for result in results if result["kind"] == kind)
        if seconds:
            median = seconds[len(seconds) // 2]
            print(f"{len(seconds)} {kind}: median {median} s, longest {seconds[-1]} s")
