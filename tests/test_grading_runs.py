"""The TA's own run: killed, doubled, misconfigured, short of disk, or on a system without fork."""

import base64
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import psutil
import pytest
from support import (
    ENVIRONMENT,
    LAB,
    ROOT,
    cell,
    configure,
    mark_by_hand,
    processes_under,
    replace_in_master,
    run,
    scores,
    standing_of,
    text,
)

from statlabs.apps.grading import grade
from statlabs.apps.simulate import Simulator
from statlabs.grading import grader
from statlabs.model.errors import Refusal
from statlabs.model.result import Result
from statlabs.sandbox import confine, runner
from statlabs.store.course import Course
from statlabs.store.gradebook import Gradebook
from statlabs.store.keys import load_key, save_key

pytestmark = pytest.mark.confined
UNSHARE = shutil.which("unshare") and not subprocess.run(["unshare", "-Urm", "true"]).returncode
needs_namespaces = pytest.mark.skipif(not UNSHARE, reason="needs user namespaces")


def enrol(course, size, seed=0):
    simulator, rng = Simulator(course, LAB), random.Random(seed)
    papers = {f"s{number:02}": simulator.random_paper(rng) for number in range(size)}
    for student, paper in papers.items():
        simulator.hand_in(student, paper)
    return papers


def hand_in_with(course, student, code):
    simulator = Simulator(course, LAB)
    paper = simulator.paper()
    answer = cell(paper.notebook, "penalty-scale-answer")
    answer["source"] = f"{code}\n{text(answer)}"
    simulator.hand_in(student, paper)


def record(course):
    with Gradebook(course) as book:
        return book.marks.read(LAB), book.notes.read(Result, LAB)


@pytest.fixture(scope="module")
def graded_once(new_course):
    course = new_course()
    enrol(course, 3)
    grade(course, [LAB])
    return course


@pytest.fixture
def graded(graded_once, tmp_path):
    return Course(shutil.copytree(graded_once.root, tmp_path / "course"))


@pytest.mark.parametrize("kills", [1, pytest.param(20, marks=pytest.mark.thorough)])
def test_killed_and_resumed_equals_an_unbroken_run(course, tmp_path, kills):
    enrol(course, 6)
    grade(course, [LAB])
    for student in ("s01", "s04"):
        mark_by_hand(course, student, "report", 2, "Good.")
    enrol(course, 4 + 2 * kills, seed=1)  # six of them are resubmissions
    unbroken = Course(shutil.copytree(course.root, tmp_path / "unbroken"))
    grade(unbroken, [LAB], workers=3)

    rng, scratch = random.Random(2), tmp_path / "scratch"
    scratch.mkdir()

    def written():
        return {
            path: path.stat().st_mtime_ns for path in course.root.glob("autograded/*/*/*.ipynb")
        }

    for kill in range(kills):
        before, command = written(), ["statlabs", "grade", LAB, "-j", "1"]
        environment = ENVIRONMENT | {"TMPDIR": str(scratch)}
        process = subprocess.Popen(command, cwd=course.root, env=environment)
        if kill % 2:  # during start-up
            time.sleep(rng.uniform(0, 3))
        else:  # while results are being written
            deadline = time.monotonic() + 60
            while written() == before and process.poll() is None:
                assert time.monotonic() < deadline, "nothing was written"
                time.sleep(0.001)
            time.sleep(rng.choice([0, 0.002, 0.01, 0.2]))
        process.kill()
        assert process.wait() == -signal.SIGKILL
    run(course, "statlabs", "grade", LAB, TMPDIR=scratch)
    assert record(course) == record(unbroken)
    assert record(course)[0]["s01"]["report"].comment == "Good."
    assert psutil.wait_procs(processes_under(scratch), timeout=30)[1] == []
    assert list(scratch.glob("statlabs-*")) == []


def test_grading_again_changes_nothing(graded):
    before = record(graded)
    (again,), (forced,) = (
        grade(graded, [LAB], **options).summaries for options in ({}, {"workers": 1, "force": True})
    )
    assert (again.graded, again.unchanged, forced.graded) == (0, 3, 3)
    assert record(graded) == before


def test_a_fault_on_one_notebook_holds_it_and_the_rest_are_graded(graded, monkeypatch):
    def faulty(files, *given, find=grader.find_work, **options):
        return 1 / 0 if b"odd" * 3 in files[f"{LAB}.ipynb"] else find(files, *given, **options)

    hand_in_with(graded, "odd", "# oddoddodd")
    monkeypatch.setattr(grader, "find_work", faulty)
    (summary,) = grade(graded, [LAB], force=True).summaries
    assert summary.graded == 3 and "statlabs failed on it" in str(summary.held["odd"][0])


def test_a_second_run_is_refused(graded):
    with graded.locked():
        for command in (("statlabs", "grade"), ("nbgrader", "autograde")):
            assert "Another command" in run(graded, *command, LAB, "--force", status=1)


def wrong_reference(course):
    key = load_key(course, LAB)
    key.questions["standardise"].reference.values[0] += 1
    save_key(course, key)


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda c: (c.root / "nbgrader_config.py").write_text("oops("), "is broken"),
        (lambda c: c.key(LAB).unlink(), "has no key"),
        (lambda c: c.key(LAB).write_bytes(c.key(LAB).read_bytes()[:999]), "cannot be read"),
        (lambda c: replace_in_master(c, "Nobody believes", "No one believes"), "stale"),
        (wrong_reference, "does not earn its marks on this machine"),
        (lambda c: shutil.rmtree(c.release(LAB)), "statlabs release"),
    ],
)
def test_a_fault_of_ours_stops_the_run_and_changes_no_grade(graded, harm, cause):
    before = record(graded)
    harm(graded)
    assert cause in run(graded, "statlabs", "grade", LAB, "--force", status=1)
    assert record(graded) == before


def test_stock_autograde_runs_nothing_when_the_config_is_broken(graded):
    before, evidence = record(graded), graded.root / "ran"
    hand_in_with(graded, "s00", f"open({str(evidence)!r}, 'w').close()")
    bare = nbformat.v4.new_notebook()  # with no nbgrader metadata for stock's checks to trip on
    bare.cells = [nbformat.v4.new_code_cell(f"open({str(evidence)!r}, 'w').close()")]
    nbformat.write(bare, graded.folder("submitted", "s01", LAB) / f"{LAB}.ipynb")
    (graded.root / "nbgrader_config.py").write_text("oops(")
    said = run(graded, "nbgrader", "autograde", LAB, "--force", status=1)
    assert "repair-nbgrader_config.py" in said and not evidence.exists()
    assert record(graded) == before


@needs_namespaces
@pytest.mark.parametrize("folder", ["scratch", "autograded"])
def test_a_full_disk_stops_the_run(graded, folder):
    before = record(graded)
    (graded.root / "scratch").mkdir()
    script = f"mount -t tmpfs -o size=8k none {folder} && statlabs grade {LAB} --force"
    said = run(
        graded, "unshare", "-Urm", "sh", "-c", script, status=1, TMPDIR=graded.root / "scratch"
    )
    assert "No space left" in said or "is full" in said
    assert record(graded) == before


def test_a_dead_worker_is_not_charged_to_the_student(course):
    hand_in_with(course, "slow", "import time; open('waiting', 'w').close(); time.sleep(50)")
    process = subprocess.Popen(
        ["statlabs", "grade", LAB],
        cwd=course.root,
        env=ENVIRONMENT,
        stderr=subprocess.PIPE,
        text=True,
    )
    deadline = time.monotonic() + 60
    while True:
        assert time.monotonic() < deadline and process.poll() is None, "the cell never started"
        time.sleep(0.05)
        workers = psutil.Process(process.pid).children()
        homes = [
            worker.cwd() for worker in workers if "statlabs.sandbox.worker" in worker.cmdline()
        ]
        if homes and list(Path(homes[0]).glob("*/work/waiting")):
            break
    workers[0].kill()
    assert "no student is charged" in process.communicate()[1]
    assert standing_of(course)["slow"].state == "ungraded"


@pytest.mark.thorough
def test_waiting_for_a_busy_processor_is_not_a_time_out(course):
    course = configure(course, cell_seconds=2)
    work = "import time\nend = time.process_time() + 1\nwhile time.process_time() < end: pass"
    core = str(min(os.sched_getaffinity(0)))
    # The rivals arrive with the student's cell, and leave it a fifth of one core.
    rival = (
        "import glob, os, time\nos.setsid()\n"
        f"while not glob.glob({str(course.root)!r} + '/tmp/*/*/work/busy'): time.sleep(0.02)\n"
        "while True: pass"
    )
    hand_in_with(course, "honest", f"open('busy', 'w').close()\n{work}")
    (course.root / "tmp").mkdir()
    rivals = [
        subprocess.Popen(["taskset", "-c", core, sys.executable, "-c", rival]) for _ in range(4)
    ]
    try:
        run(course, "taskset", "-c", core, "statlabs", "grade", LAB, TMPDIR=course.root / "tmp")
    finally:
        for process in rivals:
            process.kill()
            process.wait()
    assert standing_of(course)["honest"].total == 21


@pytest.mark.thorough
def test_a_notebook_that_never_ends_is_held_and_can_be_settled(course):
    course = configure(course, cell_seconds=50, submission_seconds=4)
    hand_in_with(course, "forever", "while True: pass")
    assert "4 seconds in all" in grade(course, [LAB]).lines()[1]
    run(course, "statlabs", "settle", LAB, "forever", "--score", "12")
    assert standing_of(course, auto_only=False)["forever"].total == 12
    assert "0 held" in run(course, "statlabs", "grade", LAB)


@needs_namespaces
def test_confined_as_an_ordinary_user_too(course):
    hand_in_with(course, "curious", f"open({str(course.key(LAB))!r})")
    hand_in_with(course, "honest", "import os; assert os.getuid() == 1000")
    run(course, "unshare", "--map-user=1000", "--map-group=1000", "statlabs", "grade", LAB)
    assert {s: standing.total for s, standing in standing_of(course).items()} == {
        "curious": 20,
        "honest": 21,
    }


@pytest.mark.parametrize("can_fork", [True, False])
@pytest.mark.thorough
def test_without_confinement_grading_refuses_until_the_course_opts_out(
    course, monkeypatch, can_fork
):
    monkeypatch.setattr(confine, "why_unavailable", lambda: "confinement needs Linux")
    monkeypatch.setattr(runner, "CAN_FORK", can_fork)
    papers = enrol(course, 1)
    hand_in_with(course, "looping", "while True: pass")
    with pytest.raises(Refusal, match=r"(?s)cannot be confined.*container.*allow_unconfined"):
        grade(course, [LAB])
    assert record(course) == ({}, {})

    course = configure(course, allow_unconfined=True, cell_seconds=3)
    assert "UNCONFINED" in grade(course, [LAB]).lines()[0]
    found = standing_of(course)
    assert (scores(found["s00"]), found["looping"].total) == (papers["s00"].planned, 20)
    assert found["s00"].ran_unconfined


@pytest.mark.thorough
def test_a_second_ta_needs_only_the_secret_or_the_keys(graded, tmp_path):
    other = tmp_path / "second"
    shutil.copytree(graded.root, other, ignore=shutil.ignore_patterns("gradebook.db", "autograded"))
    os.remove(other / "keys" / f"{LAB}.json.gz")
    run(other, "statlabs", "release", LAB)
    assert load_key(Course(other), LAB).digest == load_key(graded, LAB).digest
    grade(Course(other), [LAB])
    assert record(Course(other)) == record(graded)


def test_formgrader_gets_the_figure_as_saved_or_else_as_drawn(course):
    simulator = Simulator(course, LAB)
    saved = base64.b64encode((ROOT / "docs/images/diagnosis.png").read_bytes()).decode()
    for student, picture in {"saved": saved, "cleared": None, "odd": '"><script>'}.items():
        paper = simulator.paper()
        shown = {"output_type": "display_data", "data": {"image/png": picture}, "metadata": {}}
        cell(paper.notebook, "norm-figure-answer")["outputs"] = [shown] if picture else []
        simulator.hand_in(student, paper)
    grade(course, [LAB])
    for student, standing in standing_of(course).items():
        notebook = json.loads(course.graded_notebook(student, LAB).read_bytes())
        outputs = [o.get("data", {}) for o in cell(notebook, "norm-figure-answer")["outputs"]]
        (figure,) = [data["image/png"] for data in outputs if "image/png" in data]
        assert standing.total == 21 and figure.startswith("iVBOR")
        assert (figure == saved) == ("As the student saved it" in str(outputs))
        assert (figure == saved) == (student == "saved")
