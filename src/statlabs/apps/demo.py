"""A whole cycle with a simulated class, in a scratch course."""

import random
import shlex
import shutil
import sys
import time
from pathlib import Path

from ..building.release import release_all
from ..model.errors import Refusal
from ..pages.feedback import write_feedback
from ..pages.report import class_report
from ..store.course import new_course
from ..store.files import write_whole
from ..store.gradebook import Gradebook
from ..term.export import plain_csv
from ..term.standing import standings
from .grading import grade
from .simulate import Simulator

LAB, CLASS_SIZE = "05-ridge", 24
MARKER = ".statlabs-demo"


def run_demo(root: Path) -> None:
    if (root / MARKER).exists():
        shutil.rmtree(root)
    course = new_course(root)
    (root / MARKER).write_text("The next demo replaces this folder.\n")
    # The only code that runs here is the course's own, so the demo works on any system.
    course.settings.allow_unconfined = True
    print(f"1. Releasing {LAB} in {root}", flush=True)
    release_all(course, [LAB])

    print(f"2. Simulating {CLASS_SIZE} sample students: right, blank, typed in and mistaken")
    simulator, rng = Simulator(course, LAB), random.Random(1)
    papers = {f"sample-{way}": simulator.paper(way) for way in ("solution", "blank", "typed")}
    for number in range(1, CLASS_SIZE - len(papers) + 1):
        papers[f"sample-{number:02}"] = simulator.random_paper(rng)
    for student, paper in papers.items():
        simulator.hand_in(student, paper)

    print("3. Grading", flush=True)
    started = time.monotonic()
    lines = grade(course, [LAB]).lines()
    print("   " + "\n   ".join(lines) + f", in {time.monotonic() - started:.0f} s")
    with Gradebook(course) as book:
        automatic = standings(course, book, LAB, auto_only=True)
        everything = standings(course, book, LAB)
    for standing in automatic:
        planned = sum(papers[standing.student].planned.values())
        if standing.total is None or abs(standing.total - planned) > 1e-3:
            raise Refusal(
                f"{standing.student} should have {planned:g} marks, not {standing.total}."
            )
    print("   Every student has exactly the marks planned.")

    print("4. Writing feedback, a grade sheet and the class report")
    pages = write_feedback(course, [LAB]).pages
    sheet, report = course.out / f"{LAB}-grades.csv", course.out / f"{LAB}-report.html"
    write_whole(sheet, plain_csv(automatic, course.settings.timezone).text.encode())
    write_whole(report, class_report(LAB, everything))
    quote = (lambda path: f'"{path}"') if sys.platform == "win32" else shlex.quote
    print(
        f"\nOpen next:\n  a student's feedback  {pages[0][1]}\n  the class report      {report}\n"
        f"  the automatic marks   {sheet}\n"
        f"\nThen try release/{LAB}/{LAB}.ipynb in JupyterLab, and Nbgrader > Formgrader:\n"
        f"  cd {quote(str(root))}\n  {quote(sys.executable)} -m statlabs lab"
        f"\n\nOr mark the written answers:\n  {quote(sys.executable)} -m statlabs mark {LAB}"
    )
