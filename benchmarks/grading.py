"""Times stock nbgrader, statlabs and the floor side by side, and prints a Markdown table."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

from common import simulate_class, timed, wrong_scores
from stock import ran_to_the_end, stock_course

from statlabs.store.course import new_course

WORKERS = 2
COLUMNS = [
    "Stock, s", "Floor, s", "Ours, s", "× stock", "× floor", "Cleared × stock",
    "Messy × stock", "`autograde` × stock", "Feedback × stock",
]  # fmt: skip


def measure(course, lab, scratch, options):
    root, size, sample = course.root, options.students, options.sample
    papers = simulate_class(course, lab, size, options.seed)

    stock_course(course, lab, theirs := scratch / lab, list(papers)[:sample])
    stock = timed(theirs, "nbgrader", "autograde", lab).seconds / sample
    assert ran_to_the_end(theirs, lab)
    ours = timed(root, "statlabs", "grade", lab, "-j", WORKERS).seconds / size
    assert wrong_scores(course, lab, papers) == []
    timed(root, sys.executable, Path(__file__).resolve().with_name("floor.py"), lab, WORKERS)
    floor = float((root / "benchmark.log").read_text().split()[-1])
    plugged = timed(root, "nbgrader", "autograde", lab, "--force").seconds / size
    assert wrong_scores(course, lab, papers) == []

    # Stock's start-up is counted once, as it would be for the whole class.
    one = timed(theirs, "nbgrader", "generate_feedback", lab, "--student", next(iter(papers)))
    every = timed(theirs, "nbgrader", "generate_feedback", lab, "--force")
    stock_pages = one.seconds + (every.seconds - one.seconds) / (sample - 1) * (size - 1)
    pages = timed(root, "nbgrader", "generate_feedback", lab).seconds
    others = []
    for kind in ("cleared", "messy"):
        papers = simulate_class(course, lab, size, options.seed, **{kind: True})
        run = timed(root, "statlabs", "grade", lab, "-j", WORKERS, "--force", ok=(0, 3))
        assert wrong_scores(course, lab, papers) == []
        others.append(stock / (run.seconds / size))
    shutil.rmtree(root / "submitted")
    speed = [stock / ours, ours / floor, *others, stock / plugged, stock_pages / pages]
    return [stock, floor, ours, *speed]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labs", nargs="*")
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--sample", type=int, default=8, help="how many of them stock grades")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("| Lab | " + " | ".join(COLUMNS) + " |\n|" + " --- |" * (len(COLUMNS) + 1))
    with tempfile.TemporaryDirectory() as scratch:
        course, rows = new_course(Path(scratch) / "ours"), []
        labs = list(map(course.lab_of, options.labs))
        labs = labs or [lab for lab in course.labs() if "-project-" not in lab]
        for other in set(course.labs()) - set(labs):
            shutil.rmtree(course.master(other).parent)
        release, unchanged = (timed(course.root, "statlabs", "release").seconds for _ in range(2))
        for lab in labs:
            rows.append(measure(course, lab, Path(scratch), options))
            print(f"| {lab} | " + " | ".join(f"{x:.3g}" for x in rows[-1]) + " |", flush=True)
    means = (f"**{geometric_mean(column):.3g}**" for column in zip(*rows, strict=True))
    print("| **Geometric mean** | " + " | ".join(means) + " |")
    print(f"\nReleasing all of them: {release:.0f} s, and {unchanged:.1f} s when unchanged.")


if __name__ == "__main__":
    main()
