"""The standard that every lab of the course meets."""

import json
import os
import re
from collections import Counter
from dataclasses import asdict

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from support import PROJECTS, ROOT, contents, scores, scratch_course, standing_of

from statlabs.apps.grading import grade
from statlabs.apps.simulate import Simulator
from statlabs.building import prepare, release
from statlabs.building.build import build
from statlabs.building.compose import compose
from statlabs.building.layout import student_cells, total_minutes
from statlabs.building.master import read_master
from statlabs.building.options import options_in
from statlabs.building.prose import loose_numbers
from statlabs.labcheck.kinds import compare
from statlabs.labcheck.stored import read_public_draw
from statlabs.model.assignment import Assignment
from statlabs.model.cells import Role
from statlabs.model.key import Draw
from statlabs.store.course import Course

MASTERS = {lab: read_master(Course(ROOT).master(lab)) for lab in Course(ROOT).labs()}
LABS = [name for name in MASTERS if name not in PROJECTS]
REFERENCES = {e["id"]: e for e in json.loads((ROOT / "tests/reference-values.json").read_bytes())}
EVERY_RUN = "05-ridge"  # the other labs are left to the thorough run


def marks_of(name):
    return [pytest.mark.xdist_group(name), *([] if name == EVERY_RUN else [pytest.mark.thorough])]


@pytest.fixture(scope="module", params=[pytest.param(n, marks=marks_of(n)) for n in MASTERS])
def lab(request, tmp_path_factory):
    """The lab released from its master alone, with the build that did it."""
    name, builds = request.param, []
    course = scratch_course(tmp_path_factory.mktemp("lab"), name)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(prepare, "build", lambda *given: builds.append(build(*given)) or builds[0])
        release.release_all(course, [name])
    return name, course, builds[0]


@pytest.fixture
def not_a_project(lab):
    if lab[0] in PROJECTS:
        pytest.skip("test_projects.py has the standard for projects")


def agrees(value, expected, tolerance):
    if isinstance(expected, list):
        parts = np.asarray(value).tolist() if hasattr(value, "shape") else list(value)
        return len(parts) == len(expected) and all(
            agrees(*pair, tolerance) for pair in zip(parts, expected)
        )
    if isinstance(expected, str):
        return value == expected
    return abs(value - expected) <= tolerance["atol"] + tolerance["rtol"] * abs(expected)


def offered_by(name):
    code = "\n".join(cell.source for cell in MASTERS[name].cells)
    return set(re.findall(r'lab\.reference\(\s*"(\w+)"', code))


@pytest.mark.usefixtures("not_a_project")
def test_results_agree_with_r(lab):
    name, _, built = lab
    assert built.results.keys() == offered_by(name) != set()
    for entry, value in built.results.items():
        assert agrees(value, REFERENCES[entry]["value"], REFERENCES[entry]["tolerance"]), entry


def test_every_reference_is_computed_by_some_lab():
    assert set().union(*map(offered_by, LABS)) == REFERENCES.keys()
    assert len(REFERENCES) == 102


def test_numbers_in_the_prose_are_computed(lab):
    name, _, built = lab
    assert loose_numbers(MASTERS[name], built) == []


@pytest.mark.usefixtures("not_a_project")
def test_lab_has_all_its_parts(lab):
    name, course, built = lab
    master, questions = MASTERS[name], built.instances["graded"]
    computing = [b for b in master.blocks if b.check and questions[b.id].kind != "choice"]
    assert len(computing) >= 8
    for block in computing:
        kinds = Counter(variant.kind for variant in block.variants)
        assert kinds["mistake"] >= 2 and kinds["alternative"] >= 1, block.id
        assert len(questions[block.id].hints) >= 2
    concepts = [q for q in questions.values() if q.kind == "choice"]
    assert len(concepts) >= 3 and all(all(q.options.values()) for q in concepts)
    assert built.rubrics and any(q.kind == "figure" for q in questions.values())
    everything = "\n".join(cell.source for cell in master.cells)
    assert everything.count("lab.explore(") >= 2 and re.search(
        r"<summary>.*[\u4e00-\u9fff]", everything
    )
    assert not re.search(
        r"""(filterwarnings|simplefilter|action=|seterr|errstate).{0,12}ignore""", everything
    )
    assert not any(c.get("outputs") for c in json.loads(course.master(name).read_bytes())["cells"])


@pytest.mark.parametrize("name", LABS)
def test_a_core_fits_90_minutes_and_each_section_has_a_quick_check(name):
    course = Course(ROOT)
    whole = "\n".join(cell.source for cell in student_cells(compose(course, name)))
    sections = [part for part in re.split(r"^## ", whole, flags=re.M) if re.match(r"\d+\. ", part)]
    for section in sections:
        checks = section.split("**Quick check.**")[1:]
        assert checks and all(check.count("**Yes.**") == 1 for check in checks), section[:40]
    course.declared[name] = Assignment(name, questions="core")
    core = compose(course, name)
    assert total_minutes(core, student_cells(core)) <= 90
    assert Counter(pick.block.declared.call for pick in core.picks)["rubric"] == 1


def test_neither_a_letter_nor_a_length_gives_concept_questions_away():
    keys, ranks = [], Counter()
    for master in (MASTERS[name] for name in LABS):
        keys.append("")
        for block in (block for block in master.blocks if block.declared.call == "choice"):
            keys[-1] += (right := block.solution.split('"')[1])
            lengths = {n: len(words[0]) for n, words in options_in(block.prompt.source, {}).items()}
            ranks["longest"] += lengths[right] == max(lengths.values())
            ranks["shortest"] += lengths[right] == min(lengths.values())
    letters = Counter("".join(keys))
    shares = [count / letters.total() for count in (*letters.values(), *ranks.values())]
    assert len(shares) == 6 and min(shares) > 0.15 and max(shares) < 0.4
    assert max(Counter(keys).values()) <= 2


def rounded(inputs):
    return json.loads(json.dumps(inputs), parse_float=lambda text: round(float(text), 6))


def test_grading_can_leave_out_every_worked_example(lab):
    name, _, built = lab
    examples = {cell.id for cell in MASTERS[name].cells if cell.role is Role.EXAMPLE}
    assert built.footprints.keys() == examples


def test_committed_handout_is_fresh(lab):
    name, course, _ = lab
    committed, rebuilt = contents(ROOT / "release" / name), contents(course.release(name))
    committed = {path: content for path, content in committed.items() if "__pycache__" not in path}
    assert committed.keys() == rebuilt.keys()
    for path in committed:
        if not path.endswith(".gz"):
            assert committed[path] == rebuilt[path], f"{path} is stale; run statlabs release"
            continue
        old, new = (
            read_public_draw(folder / path)
            for folder in (ROOT / "release" / name, course.release(name))
        )
        assert (old.master, old.libraries) == (new.master, new.libraries)
        for before, after in zip(old.questions, new.questions, strict=True):
            # The inputs were drawn afresh here, so this also shows a draw function that changed.
            assert rounded(before.inputs) == rounded(after.inputs), f"--redraw {before.id}"
            if after.is_scored:
                assert rounded(asdict(before.scoring)) == rounded(asdict(after.scoring))
            else:
                assert after.is_choice or not compare(after, after.reference, before.reference)


def test_handout_gives_nothing_away(lab):
    name, course, built = lab
    handout = json.loads((course.release(name) / f"{name}.ipynb").read_bytes())
    shown = "\n".join("".join(cell["source"]) for cell in handout["cells"])
    assert not re.search(
        r"SOLUTION|statlabs|lab\.(mistake|alternative|question|choice|rubric|solve)", shown
    )
    for block in MASTERS[name].blocks:
        assert block.solution not in shown
    for instance in ("practice", "rehearsal"):
        for question in read_public_draw(
            course.release(name) / f"labcheck/{instance}.json.gz"
        ).questions:
            if question.kind == "choice":
                assert question.reference is None and not any(question.options.values())
            else:
                for secret in (Draw.GRADED, Draw.SPARE):
                    assert question.inputs != built.instances[secret][question.id].inputs


def test_solved_lab_runs_cleanly_in_a_real_kernel_without_our_package(lab):
    name, course, built = lab
    notebook = nbformat.reads(json.dumps(Simulator(course, name).paper().notebook), 4)
    notebook.cells.insert(
        0, nbformat.v4.new_code_cell("import sys; sys.modules['statlabs'] = None")
    )
    client = NotebookClient(notebook, resources={"metadata": {"path": course.release(name)}})
    client.execute(env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"})
    outputs = {cell.id: cell.get("outputs", []) for cell in notebook.cells}
    assert [o.text for found in outputs.values() for o in found if o.get("name") == "stderr"] == []
    for question in built.instances["graded"].values():
        said = outputs[question.id][0].data["text/plain"]
        assert said.startswith("● Answer noted" if question.kind == "choice" else "✓ Correct"), said
    assert "right on a second draw too" in outputs["summary"][1].data["text/plain"]


@pytest.mark.confined
def test_one_slip_costs_only_its_own_question(lab):
    name, course, built = lab
    simulator = Simulator(course, name)
    papers = {way: simulator.paper(way) for way in ("solution", "blank", "typed")}
    lessons = {}
    for question in built.instances["graded"].values():
        # An answer that is also accepted may fall within the tolerance of the solution's.
        same = [
            k.name
            for k in question.mistakes
            if k.credit == 1 and not compare(question, question.reference, k.answer)
        ]
        for way in ["blank", *(known.name for known in question.mistakes)]:
            papers[student := f"student-{len(papers)}"] = simulator.paper(**{question.id: way})
            lessons[student] = question.id, "correct" if way in same else way
    for student, paper in papers.items():
        simulator.hand_in(student, paper)
    (summary,) = grade(course, [name], workers=1).summaries
    assert (summary.repaired, summary.held) == ({}, {})
    found = standing_of(course, name)
    for student, paper in papers.items():
        assert scores(found[student]) == pytest.approx(paper.planned), lessons.get(student, student)
    for student, (question, way) in lessons.items():
        entry = found[student].result.questions[question]
        assert way == (entry.verdict.mistake or entry.outcome)
    assert found["solution"].total == found["solution"].points
    assert found["blank"].total == found["typed"].total == 0


def test_the_course_is_whole():
    blocks = [block for name in LABS for block in MASTERS[name].blocks]
    assert (len(LABS), len(PROJECTS)) == (12, 3)
    assert sum(v.kind == "mistake" for block in blocks for v in block.variants) >= 192


@pytest.mark.slow
@pytest.mark.parametrize("secret", range(10))
@pytest.mark.parametrize("name", LABS)
def test_builds_under_any_secret(name, secret):
    built = build(Course(ROOT).master(name), f"{name}-v{secret}", f"secret {secret}", {})
    # Four draws, each far from the 60 draws at which a build gives up.
    assert max(map(len, built.rejected_draws.values())) <= 20
