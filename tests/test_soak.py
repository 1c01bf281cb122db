"""A class of 300, one in five damaged or misbehaving. Run with: pytest -m slow -s -k soak"""

import random
import time
from statistics import median

import psutil
import pytest
from damage import damage
from hard_cases import CASES, hand_in_case
from support import ENVIRONMENT, LAB, configure, processes_under, standing_of

from statlabs.apps.simulate import Simulator


@pytest.mark.slow
@pytest.mark.confined
def test_soak(course, tmp_path):
    course = configure(course, cell_seconds=4, memory_mb=600, disk_mb=60, notebook_mb=2)
    simulator, rng, planned = Simulator(course, LAB), random.Random(300), {}
    for number in range(300):
        student, paper = f"s{number:03}", simulator.random_paper(rng)
        planned[student] = paper.planned
        if number % 10 == 0:
            case = CASES[rng.choice([name for name in CASES if name != "classmate_read"])]
            planned[student] = hand_in_case(case, student, simulator)
            continue
        if number % 10 == 5:
            damage(paper.notebook, rng)
        simulator.hand_in(student, paper)

    environment = ENVIRONMENT | {"TMPDIR": str(tmp_path)}
    process = psutil.Popen(["statlabs", "grade", LAB], cwd=course.root, env=environment)
    megabytes = []
    while process.poll() is None:
        if len(list(course.root.glob("autograded/*"))) > 20 and len(process.children()) > 0:
            megabytes.append(sum(p.memory_info().rss for p in (process, *process.children())) / 1e6)
        time.sleep(0.5)
    found = {
        s: {q: mark.auto for q, mark in standing.marks.items()} or None
        for s, standing in standing_of(course).items()
    }
    assert found == planned
    assert processes_under(tmp_path) == []
    quarter = len(megabytes) // 4
    early, late = median(megabytes[:quarter]), median(megabytes[-quarter:])
    print(f"grader and workers: {early:.0f} MB in the first quarter, {late:.0f} MB in the last")
    assert late < 1.1 * early
