import json
from types import SimpleNamespace

import hard_habits  # noqa: F401  (adds its cases)
import nbformat
import pytest
from hard_cases import CASES, NAME, hand_in_case
from support import LAB, configure, contents, processes_under, run, said_of, scores, standing_of

from statlabs.apps.simulate import Simulator

pytestmark = pytest.mark.confined
COMMANDS = {"statlabs": ("statlabs", "grade", LAB), "nbgrader": ("nbgrader", "autograde", LAB)}


@pytest.fixture(
    scope="module",
    params=[
        pytest.param("statlabs", marks=pytest.mark.xdist_group("hard-statlabs")),
        pytest.param(
            "nbgrader", marks=[pytest.mark.xdist_group("hard-nbgrader"), pytest.mark.thorough]
        ),
    ],
)
def graded(request, new_course, tmp_path_factory):
    course = configure(new_course(), cell_seconds=4, memory_mb=600, disk_mb=60, notebook_mb=2)
    simulator = Simulator(course, LAB)
    deserved = {name: hand_in_case(case, name, simulator) for name, case in CASES.items()}
    originals, scratch = contents(course.root / "submitted"), tmp_path_factory.mktemp("scratch")
    status = 3 if request.param == "statlabs" else 1
    said = run(course, *COMMANDS[request.param], status=status, TMPDIR=scratch, TA_TOKEN="secret")
    return SimpleNamespace(
        course=course,
        deserved=deserved,
        said=said,
        found=standing_of(course),
        originals=originals,
        scratch=scratch,
    )


@pytest.mark.parametrize("student", CASES)
def test_outcome(graded, student):
    case, standing = CASES[student], graded.found[student]
    if case.held:
        assert (standing.state, standing.total) == ("held", None)
        assert case.held in standing.reason
        assert f"HELD {student}: {standing.reason}" in graded.said
        return
    if case.review:
        waiting = case.loses[0]
        assert (standing.state, standing.total) == ("review", None)
        assert standing.reviews[waiting].case(waiting) == f"{waiting}/{case.review}"
        assert f"REVIEW {waiting}/{case.review}" in graded.said
        assert scores(standing) == graded.deserved[student] | {waiting: None}
    else:
        assert standing.state == "graded", standing.reason
        assert scores(standing) == graded.deserved[student]
    if case.says:
        assert case.says in said_of(standing, case.loses[0])
    repairs = " ".join(map(str, standing.result.repairs))
    if case.repair:
        assert case.repair in repairs
        assert f"repaired {student}: {repairs}" in graded.said
    elif case.repair == "":
        assert not repairs


def test_nothing_is_altered_or_left_behind(graded):
    assert contents(graded.course.root / "submitted") == graded.originals
    assert processes_under(graded.scratch) == []
    assert list(graded.scratch.glob("statlabs-*")) == []


def test_graded_notebooks_are_valid_and_small(graded):
    paths = list(graded.course.root.glob("autograded/*/*/*.ipynb"))
    assert len(paths) == sum(not case.held for case in CASES.values())
    for path in paths:
        nbformat.validate(json.loads(path.read_bytes()))
        assert path.stat().st_size < 300_000


def test_written_answers_reach_the_marker_through_any_damage(graded):
    for student, standing in standing_of(graded.course, auto_only=False).items():
        if standing.marks and CASES[student].loses != "all":
            notebook = graded.course.folder("autograded", student, LAB) / NAME
            written = next(
                c for c in json.loads(notebook.read_bytes())["cells"] if c["id"] == "report"
            )
            assert "two orders of magnitude" in written["source"], student
            assert standing.marks["report"].score is None
