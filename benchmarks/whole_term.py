"""Times the term's commands on 15 assignments and 1,000 students.

Forty hand-ins are really graded. The rest of the term repeats their results, each with its own
folder and rows. Name a folder to keep the course there, or to time it again.
"""

import random
import resource
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from common import simulate_class, timed

from statlabs.model.result import Result
from statlabs.store.course import Course, new_course
from statlabs.store.definition import define
from statlabs.store.files import write_whole
from statlabs.store.handins import SETTLING_SECONDS, Submissions
from statlabs.store.keys import load_key, save_key
from statlabs.term.standing import changing

LAB, ASSIGNMENTS, STUDENTS = "05-ridge", 15, 1000
COMMANDS = (
    "export --term --drop-lowest 2 --missing-zero",
    "report",
    "status",
    "mark ridge --split 3",
)


def fill(course, book, key, chosen):
    """Records each student as graded with the result chosen for them, and marked but in LAB."""
    name = key.assignment
    for student in chosen:
        write_whole(course.folder("submitted", student, name) / f"{name}.ipynb", b"{}")
        write_whole(course.graded_notebook(student, name), b"{}")
    time.sleep(SETTLING_SECONDS)
    submissions = Submissions(course, book, key)
    book.students.register(chosen)
    for student, result in chosen.items():

        def marked(question, mark, result=result):
            auto = result.questions[question].score
            waits = auto is None and name == LAB
            manual = 2 if auto is None and not waits else None
            return replace(mark, auto=auto, manual=manual, needs_marking=waits)

        book.notes.write(name, student, replace(result, basis=submissions.look(student).basis))
        book.marks.register(name, student, None)
        book.marks.revise(name, student, marked)
    submissions.remember()


def build(root):
    course, rng = new_course(root), random.Random(1)
    timed(root, "statlabs", "release", LAB)
    simulate_class(course, LAB, 40, seed=1, messy=True)
    timed(root, "statlabs", "grade", LAB, "-j", 1, ok=(0, 3))
    names = [LAB, *(f"week-{week:02}" for week in range(2, ASSIGNMENTS + 1))]
    for name in names[1:]:
        write_whole(course.master(name), course.master(LAB).read_bytes())
    with changing(course := Course(root), []) as book:
        results = list(book.notes.read(Result, LAB).values())
        for name in names:
            save_key(course, key := replace(load_key(course, LAB), assignment=name, lab=name))
            define(book, name, key.cells)
            present = [number for number in range(STUDENTS) if rng.random() > 0.02]
            fill(course, book, key, {f"sample-{n:04}": rng.choice(results) for n in present})


def processor_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(sys.argv[1] if sys.argv[1:] else Path(scratch, "course")).resolve()
        if not root.exists():
            build(root)
        print("| Work | Time | Processor |\n| --- | --- | --- |")
        for command in COMMANDS:
            before = processor_seconds()
            seconds = timed(root, "statlabs", *command.split(), ok=(0, 3)).seconds
            print(f"| `{command}` | {seconds:.1f} s | {processor_seconds() - before:.1f} s |")
