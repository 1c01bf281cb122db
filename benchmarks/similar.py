"""Plants copies among independently written answers, and times `statlabs similar` on 1,000."""

import random
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from common import timed

from statlabs.apps.simulate import Simulator
from statlabs.model.result import Passage, Result
from statlabs.store.course import new_course
from statlabs.term.standing import changing

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
import sample_class as sample  # noqa: E402
from whole_term import LAB, STUDENTS, fill, processor_seconds  # noqa: E402

KINDS, SEEDS = [*sample.COPIES, *sample.HARDER_COPIES], range(1000, 1100)


def accuracy(key, honest):
    found, unreachable, false = Counter(), Counter(), Counter()
    for seed in SEEDS:
        copies = sample.plan_copies(key, honest, KINDS, random.Random(seed))
        listed = sample.listed_pairs(key, sample.with_copies(honest, copies))
        plain = sample.listed_pairs(key, sample.with_copies(honest, copies, undisguised=True))
        found.update(copy.kind for copy in copies if copy.pair in listed)
        unreachable.update(c.kind for c in copies if c.pair not in listed | plain)
        false[len(listed.keys() - {copy.pair for copy in copies})] += 1
    print(f"| Of {len(SEEDS)} copies | Found | Too short or standard | Missed |")
    print("| --- | --- | --- | --- |")
    for kind in KINDS:
        missed = len(SEEDS) - found[kind] - unreachable[kind]
        print(f"| {kind} | {found[kind]} | {unreachable[kind]} | {missed} |")
    print(f"Classes, by the honest pairs listed: {dict(sorted(false.items()))}")
    print(f"With no copies: {len(sample.listed_pairs(key, honest))} listed")


def speed(course, simulator):
    """One hand-in is really graded; the others have its marks, and texts of their own."""
    key, rng = simulator.key, random.Random(1)
    simulator.hand_in("sample-0000", simulator.paper())
    timed(course.root, "statlabs", "grade", LAB)
    honest = [sample.honest_student(simulator, rng) for _ in range(STUDENTS)]
    copies = sample.plan_copies(key, honest, list(sample.COPIES) * 3, rng)
    with changing(course, []) as book:
        (graded,) = book.notes.read(Result, LAB).values()
        results = {}
        for number, answers in enumerate(sample.with_copies(honest, copies)):
            entries = {
                q: replace(entry, work=[Passage(answers.get(q, ""), q in key.questions)])
                for q, entry in graded.questions.items()
            }
            results[f"sample-{number:04}"] = replace(graded, questions=entries)
        fill(course, book, key, results)
    before = processor_seconds()
    seconds = timed(course.root, "statlabs", "similar", LAB).seconds
    print(f"{STUDENTS} students: {seconds:.1f} s; processor {processor_seconds() - before:.1f} s")
    lines = (course.root / "benchmark.log").read_text().splitlines()
    listed = {frozenset(int(s[-4:]) for s in n.split()[:2]) for n in lines if n[:7] == "sample-"}
    found = Counter(copy.kind for copy in copies if copy.pair in listed)
    print(f"Of 3 copies of each kind: {dict(found)}; {len(listed) - found.total()} honest pairs")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        course = new_course(Path(scratch, "course"))
        timed(course.root, "statlabs", "release", LAB)
        simulator = Simulator(course, LAB)
        accuracy(simulator.key, sample.model_written_class())
        speed(course, simulator)
