"""The whole cycle with stock nbgrader commands, through its exchange."""

import getpass
import json
import random
import shutil

import pytest
from support import LAB, configure, mark_by_hand, read_csv, run, scratch_course

from statlabs.apps.simulate import Simulator
from statlabs.store.gradebook import Gradebook


@pytest.mark.confined
@pytest.mark.thorough
def test_round_trip_through_the_exchange(tmp_path):
    course = configure(scratch_course(tmp_path), penalty_per_day=0.125)
    (tmp_path / "exchange").mkdir()
    run(course, "nbgrader", "generate_assignment", LAB)
    run(course, "statlabs", "release", LAB, "--version", "B", "--due", "2020-01-01")
    version, me = f"{LAB}-B", getpass.getuser()
    run(course, "nbgrader", "release_assignment", version)
    run(course, "nbgrader", "fetch_assignment", version)
    paper = Simulator(course, version).paper(**{"penalty-scale": "missing factor n"})
    (tmp_path / version / f"{version}.ipynb").write_text(json.dumps(paper.notebook))
    run(course, "nbgrader", "submit", version)
    run(course, "nbgrader", "collect", version)

    simulator = Simulator(course, LAB)
    papers = {way: simulator.paper(way) for way in ("solution", "blank", "typed")}
    papers |= {f"mixed-{n}": simulator.random_paper(random.Random(n)) for n in range(4)}
    for student, theirs in papers.items():
        simulator.hand_in(student, theirs)
    run(course, "nbgrader", "autograde", LAB, "--student", "blank")
    assert [path.name for path in (tmp_path / "autograded").iterdir()] == ["blank"]
    run(course, "nbgrader", "autograde", f"{LAB}*")
    with Gradebook(course) as book:
        for student, theirs in papers.items():
            stored = book.nbgrader.find_submission(LAB, student)
            assert (stored.code_score, stored.max_score) == (sum(theirs.planned.values()), 24)
        assert book.nbgrader.find_submission(version, me).late_submission_penalty == 20

    mark_by_hand(course, me, "report", 2, "Say *why* it is optimistic.", version)
    run(course, "statlabs", "extend", LAB, me, "2099-01-01")
    run(course, "nbgrader", "generate_feedback", version)
    run(course, "nbgrader", "release_feedback", version)
    run(course, "nbgrader", "fetch_feedback", version)
    (page,) = (tmp_path / version).glob("feedback/*/*.html")
    for words in ("22 of 24", "You passed", "Say <em>why</em>", "fresh draw"):
        assert words in page.read_text("utf-8")

    run(course, "nbgrader", "export")
    rows = {row["student_id"]: row for row in read_csv(tmp_path / "grades.csv")}
    assert len(rows) == len(papers) + 1
    assert (rows[me]["assignment"], rows[me]["score"], rows["blank"]["score"]) == (
        version,
        "22",
        "0",
    )
    assert (rows["solution"]["status"], rows["solution"]["score"]) == ("unmarked", "")


def test_validate_catches_typed_in_answers_that_the_checks_passed(released, simulator, tmp_path):
    import nbformat
    from nbclient import NotebookClient

    folder = shutil.copytree(released.release(LAB), tmp_path / LAB)
    paper = simulator.paper(
        **{"penalty-scale": "typed", "effective-df": "typed", "units": "option a"}
    )
    paper.notebook["metadata"]["kernelspec"]["name"] = "a-kernel-on-another-machine"
    (folder / f"{LAB}.ipynb").write_text(json.dumps(paper.notebook))
    notebook = nbformat.read(folder / f"{LAB}.ipynb", 4)
    NotebookClient(
        notebook, kernel_name="python3", resources={"metadata": {"path": folder}}
    ).execute()
    assert "9 right" in notebook.cells[-1].outputs[0].data["text/plain"]

    said = " ".join(run(folder, "nbgrader", "validate", f"{LAB}.ipynb").split())
    assert "VALIDATION FAILED ON 2 CELL(S)" in said
    assert said.count("This is the answer for the practice data") == 2
    assert "Traceback" not in said


@pytest.mark.thorough
def test_demo(tmp_path):
    said = run(tmp_path, "statlabs", "demo", "a demo")
    assert "exactly the marks planned" in said and "-m statlabs lab" in said
    rows = read_csv(tmp_path / "a demo" / "out" / f"{LAB}-grades.csv")
    totals = {row["student_id"]: row["score"] for row in rows}
    assert [totals[f"sample-{way}"] for way in ("solution", "blank", "typed")] == ["21", "0", "0"]
    assert len(list(tmp_path.glob("*/feedback/*/*/*.html"))) == len(rows) >= 20
    assert "is not empty" in run(tmp_path, "statlabs", "demo", ".", status=1)
