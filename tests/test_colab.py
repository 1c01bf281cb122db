"""The labs on Colab's versions of the libraries, and the grading of work done there."""

import json
import sys
from pathlib import Path

import pytest
from colab import as_colab_saves, as_one_file, build_environment, runtime
from support import LAB, ROOT, cell, in_process, run, scores, standing_of, text

from statlabs.apps.grading import grade
from statlabs.apps.simulate import Simulator
from statlabs.model.cells import Role
from statlabs.model.remarks import Doubt, Repaired
from statlabs.sandbox import colab
from statlabs.store.course import Course

LABS = Course(ROOT).masters()
HAS_WHEELS = pytest.mark.skipif(sys.version_info >= (3, 14), reason="NumPy 2.1 ends at Python 3.13")
pytestmark = pytest.mark.xdist_group("colab")
# ipywidgets 7 keeps every widget in this table.
MOVE_EVERY_SLIDER = """\
import ipywidgets
for box in [w for w in ipywidgets.Widget.widgets.values() if isinstance(w, ipywidgets.VBox)]:
    *sliders, picture = box.children
    for s in sliders:
        before = picture.value
        if hasattr(s, "options"):
            s.index = s.index - 1 if s.index else 1
        elif isinstance(s.value, bool):
            s.value = not s.value
        else:
            s.value = s.base**s.max if hasattr(s, "base") else s.min if s.value != s.min else s.max
        assert picture.value != before, s"""
SAID_TO_BE_CHANGED = """\
[q.id for q in lab._questions.values() if (lab.given(q.id),) and lab._changed_inputs(q)]"""
QUOTES_HOLD = """\
import sys, pandas
from pathlib import Path
from statlabs.building.build import build
from statlabs.building.master import read_master
master = Path(sys.argv[1])
built = build(master, "", "", {}, [block.id for block in read_master(master).blocks])
print(pandas.__version__, bool(built.quoted))"""


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    return build_environment(tmp_path_factory.mktemp("colab"))


@pytest.fixture
def kernel(python, tmp_path):
    (tmp_path / "content").mkdir()
    with runtime(python, tmp_path / "content") as started:
        yield started


@pytest.fixture(scope="module")
def added(tmp_path_factory):
    """The setting under which the grader has Colab's versions."""
    setting = {"STATLABS_COLAB": str(folder := tmp_path_factory.mktemp("added"))}
    assert "second try" in run(folder, "statlabs", "add-colab", **setting)
    return setting


def set_up(kernel, course, simulator):
    key = simulator.key
    first = json.loads((course.out / f"{key.assignment}.ipynb").read_bytes())["cells"][0]
    for source in [text(first), *(c.source for c in key.cells if c.role is Role.SETUP)]:
        assert kernel.run(source).complaints == []


def marks_of(lab):
    return pytest.param(lab, marks=pytest.mark.thorough if lab == LAB else pytest.mark.slow)


@HAS_WHEELS
@pytest.mark.parametrize("lab", list(map(marks_of, LABS)))
def test_a_solved_lab_runs_cleanly(lab, release_of, kernel):
    simulator = Simulator(course := release_of(lab), lab)
    notebook = as_one_file(course, lab, simulator.paper())
    shown = kernel.run_all(notebook)
    assert {name: found.complaints for name, found in shown.items() if found.complaints} == {}
    for name, question in simulator.key.questions.items():
        assert shown[name].said.startswith("●" if question.is_choice else "✓"), shown[name].said
    assert "right on a second draw too" in shown["summary"].said
    assert "1 written answer: see that it is there" in shown["summary"].said
    code = "\n".join(map(text, notebook["cells"]))
    assert sum(found.widgets for found in shown.values()) == code.count("lab.explore(")
    assert kernel.run(MOVE_EVERY_SLIDER).complaints == []
    assert kernel.run(text(notebook["cells"][0])).said == ""
    assert kernel.run(SAID_TO_BE_CHANGED).said == "[]\n"
    versions = f"import importlib.metadata as m\n[m.version(n) for n in {list(colab.VERSIONS)}]"
    assert kernel.run(versions).said.split() == str(list(colab.VERSIONS.values())).split()


@HAS_WHEELS
@pytest.mark.slow
@pytest.mark.parametrize("lab", LABS)
def test_checks_tell_the_authors_mistakes_from_other_right_answers(lab, release_of, kernel):
    simulator = Simulator(course := release_of(lab), lab)
    set_up(kernel, course, simulator)
    untrue = {}
    for name, question in simulator.key.questions.items():
        for way in simulator.attempts[name].values():
            if question.is_choice or way.name in ("blank", "typed"):
                continue
            kernel.run(way.source, f"{name}-answer")
            said = kernel.run(f'lab.check("{name}")', name).said
            if said.startswith("✓") != (way.marks == question.points):
                untrue[name, way.name] = said
    assert untrue == {}


@HAS_WHEELS
@pytest.mark.slow
@pytest.mark.parametrize("lab", LABS)
def test_the_numbers_and_claims_in_the_prose_hold(lab, added):
    (libraries,) = map(str, Path(added["STATLABS_COLAB"]).iterdir())
    said = run(
        ROOT, sys.executable, "-c", QUOTES_HOLD, Course(ROOT).master(lab), PYTHONPATH=libraries
    )
    assert said.split() == [colab.VERSIONS["pandas"], "True"]


@HAS_WHEELS
@pytest.mark.thorough
def test_checks_follow_a_cell_that_is_edited(released, simulator, kernel, tmp_path):
    notebook = as_one_file(released, LAB, simulator.paper("blank"))
    (tmp_path / f"content/{LAB}.ipynb").write_text(json.dumps(notebook))  # a stale upload
    set_up(kernel, released, simulator)

    def check(code):
        kernel.run(f'Z, y, gamma = lab.given("penalty-scale")\n{code}', "answer")
        return kernel.run('lab.check("penalty-scale")', "check").said

    right = "paper_slopes = Ridge(alpha=2 * len(y) * gamma).fit(Z, y).coef_"
    assert "stopped at" in check(right + "s")
    said = check(right.replace("* gamma", "/ gamma"))
    assert said.startswith("✗") and "operator" in said and "changed" not in said, said
    assert check(f"lam = 2 * len(y) * gamma\n{right}").startswith("✓")
    # The kernel still has lam, but no cell sets it any more.
    assert check(right.replace("2 * len(y) * gamma", "lam")).startswith("✓")
    said = kernel.run("lab.summary()\nlab.rehearse()").said
    assert "0 of your 1 right answers held" in said and "not written" not in said


GIVEN = 'Z, y, gamma = lab.given("penalty-scale")\nimport pandas as pd\n'
FIT = "\npaper_slopes = Ridge(alpha=lam).fit(Z, y).coef_"
DATED = {
    "position": GIVEN + 'lam = pd.Series({"a": 2 * len(y) * gamma})[0]' + FIT,
    # Ours ignores the assignment, which leaves one of the author's mistakes.
    "chained": GIVEN
    + 't = pd.DataFrame({"a": [gamma]})\nt["a"][0] = 2 * len(y) * gamma\nlam = t.a[0]'
    + FIT,
}
WRONG = GIVEN + 'lam = pd.Series({"a": 7.7 * gamma})[0]' + FIT


def hand_in(course, simulator, student, code, saved=""):
    notebook = as_one_file(course, LAB, simulator.paper())
    cell(notebook, "penalty-scale-answer")["source"] = code
    if saved:
        shown = {"output_type": "display_data", "data": {"text/markdown": saved}, "metadata": {}}
        cell(notebook, "penalty-scale")["outputs"] = [shown]
    (folder := course.folder("submitted", student, LAB)).mkdir(parents=True)
    (folder / f"Copy of {LAB}.ipynb").write_text(json.dumps(as_colab_saves(notebook)))


def hand_in_dated_work(course, simulator):
    for name, code in DATED.items():
        hand_in(course, simulator, f"{name}-ticked", code, "✓ **Correct.**")
        hand_in(course, simulator, f"{name}-cleared", code)
    hand_in(course, simulator, "wrong", WRONG, "✗ **Not yet.**")
    hand_in(course, simulator, "mistaken", GIVEN + "lam = gamma" + FIT)
    return {f"{name}-{outputs}" for name in DATED for outputs in ("ticked", "cleared")}


@pytest.mark.confined
@pytest.mark.thorough
def test_without_its_versions_dated_code_goes_to_review(course, simulator):
    dated = hand_in_dated_work(course, simulator)
    done = grade(course, [LAB], workers=1)
    reviews = {s.student: {q: r.code for q, r in s.reviews.items()} for s in done.in_review}
    assert reviews == dict.fromkeys(dated, {"penalty-scale": Doubt.VERSIONS})
    assert "statlabs add-colab" in "\n".join(done.lines())


@HAS_WHEELS
@pytest.mark.confined
@pytest.mark.slow
def test_with_its_versions_dated_code_earns_its_marks(course, simulator, added, monkeypatch):
    dated = hand_in_dated_work(course, simulator)
    in_process(course, "grade", LAB, "-j", 1, status=3)
    monkeypatch.setenv("STATLABS_COLAB", added["STATLABS_COLAB"])
    in_process(course, "grade", LAB, "-j", 1, "--force")
    found, full = standing_of(course), simulator.paper().planned
    for student in dated:
        assert scores(found[student]) == full and not found[student].reviews
        assert Repaired.ON_COLAB in [repair.code for repair in found[student].result.repairs]
    for student in ("wrong", "mistaken"):
        assert scores(found[student]) == full | {"penalty-scale": 0}
    assert found["wrong"].result.questions["penalty-scale"].failure is None
