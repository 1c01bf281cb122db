"""Scratch courses, simulated classes and timed commands for the benchmarks."""

import base64
import contextlib
import os
import random
import subprocess
import sysconfig
import time
from dataclasses import dataclass

import psutil

from statlabs.apps.simulate import Paper, Simulator
from statlabs.sandbox import ONE_THREAD
from statlabs.store.course import Course
from statlabs.store.gradebook import Gradebook
from statlabs.term.standing import standings

PATH = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]


@dataclass
class Timing:
    seconds: float
    peak_mb: float = 0  # the command's own process
    workers_mb: float = 0  # all of them, with their submissions, counting shared pages once


def timed(folder, *command, ok=(0,), watch=False, **environment) -> Timing:
    started, timing = time.perf_counter(), Timing(0)
    process = subprocess.Popen(
        list(map(str, command)),
        cwd=folder,
        env={**os.environ, **ONE_THREAD, "PATH": PATH, **environment},
        stdout=(log := open(folder / "benchmark.log", "w")),  # noqa: SIM115
        stderr=subprocess.STDOUT,
    )
    while watch and process.poll() is None:
        with contextlib.suppress(psutil.Error):
            main = psutil.Process(process.pid)
            timing.peak_mb = max(timing.peak_mb, main.memory_info().rss / 1e6)
            family = main.children(recursive=True)
            shared = sum(member.memory_full_info().pss for member in family)
            timing.workers_mb = max(timing.workers_mb, shared / 1e6)
        time.sleep(0.5)
    process.wait()
    log.close()
    timing.seconds = time.perf_counter() - started
    if process.returncode not in ok:
        raise SystemExit(f"{command} failed:\n{(folder / 'benchmark.log').read_text()[-3000:]}")
    return timing


def _make_messy(paper: Paper, simulator: Simulator, rng: random.Random) -> None:
    """Most students make a slip that no author foresaw, and a third edit a worked example."""
    cells = {cell["id"]: cell for cell in paper.notebook["cells"]}
    numeric = [
        q for q in simulator.key.questions.values() if q.kind in ("number", "array", "series")
    ]
    if rng.random() < 0.7:
        question = rng.choice(numeric)
        slip = rng.choice(["{0} = -3.3 * np.asarray({0}) + 1", "{0} = np.asarray({0}) / mispelt"])
        solution = simulator.key.solutions[question.id].replace(question.variable, "mine")
        cells[f"{question.id}-answer"]["source"] = f"{solution}\n" + slip.format("mine").replace(
            "mine", question.variable, 1
        )
        paper.planned[question.id] = 0
    if rng.random() < 1 / 3:
        example = cells[rng.choice(list(simulator.key.footprints))]
        example["source"] = "print('my try')\n" + "".join(example["source"])


def _saved_figure(rng: random.Random, size: int) -> dict:
    png = base64.b64encode(b"\x89PNG\r\n\x1a\n\0" + rng.randbytes(size)).decode()
    return {"output_type": "display_data", "data": {"image/png": png}, "metadata": {}}


def simulate_class(
    course: Course, lab: str, size: int, seed: int, messy: bool = False, cleared: bool = False
) -> dict[str, Paper]:
    """Students of mixed skill. Each file is distinct, and carries half a megabyte of figures.

    Their answers' own figures are among those, unless they are `cleared`.
    """
    simulator, rng, papers = Simulator(course, lab), random.Random(seed), {}
    figures = [f"{q.id}-answer" for q in simulator.key.questions.values() if q.kind == "figure"]
    for number in range(size):
        paper = papers[f"sample-{number:04}"] = simulator.random_paper(rng)
        if messy:
            _make_messy(paper, simulator, rng)
        code = [cell for cell in paper.notebook["cells"] if cell["cell_type"] == "code"]
        for cell in code:
            if cell["id"].endswith("-answer") and isinstance(cell["source"], str):
                cell["source"] += f"\n# sample {number}"
        answers = [c for c in code if c["id"] in figures and isinstance(c["source"], str)]
        drawing = [code[-1], *([] if cleared else answers)]
        for cell in drawing:
            cell["outputs"] = [_saved_figure(rng, 375_000 if cell is code[-1] else 30_000)]
        simulator.hand_in(f"sample-{number:04}", paper)
        for cell in drawing:
            cell["outputs"] = []
    return papers


def wrong_scores(course: Course, lab: str, papers: dict[str, Paper]) -> list[str]:
    with Gradebook(course) as book:
        totals = {
            s.student: sum(mark.auto for mark in s.marks.values()) if s.marks else None
            for s in standings(course, book, lab, auto_only=True)
        }
    return [
        student
        for student, paper in papers.items()
        if totals[student] is None or abs(totals[student] - sum(paper.planned.values())) > 1e-3
    ]
