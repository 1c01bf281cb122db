"""assignments.toml: exams, revision sheets and versions, and what `status` says of them."""

import base64
import gzip
import io
import json
import re
import shutil
import zipfile

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbclient import NotebookClient
from small_lab import change
from support import (
    LAB,
    cell,
    contents,
    declare,
    edit_master,
    in_process,
    mark_by_hand,
    run,
    said_of,
    scores,
    scratch_course,
    standing_of,
    text,
)  # fmt: skip

from statlabs.apps.grading import grade
from statlabs.apps.simulate import Simulator
from statlabs.building.compose import compose
from statlabs.building.layout import student_cells
from statlabs.building.notebook import as_sent
from statlabs.building.options import kept_letters, letters_in, reordered_prompt, shuffled_letters
from statlabs.building.release import release_all
from statlabs.model.errors import Refusal
from statlabs.model.ways import Way
from statlabs.store.course import Course
from statlabs.store.keys import load_key

CONCEPTS = ["units", "rising-penalty", "final-model"]
MIDTERM = f"""
[midterm]
title = "Midterm"
questions = {[f"ridge/{q}" for q in ["effective-df", "normal-equations", *CONCEPTS, "report"]]}
points = {{ "effective-df" = 5 }}
exam = true
"""
in_one_process = pytest.mark.xdist_group("midterm")


@pytest.fixture(scope="module")
def examined(tmp_path_factory):
    course = declare(scratch_course(tmp_path_factory.mktemp("exam")), MIDTERM)
    release_all(course, ["midterm", "midterm-B"])
    return course


def in_a_kernel(course, name, notebook):
    """What each cell shows first, by its id."""
    notebook = nbformat.reads(json.dumps(notebook), 4)
    resources = {"metadata": {"path": course.release(name)}}
    NotebookClient(notebook, resources=resources).execute()
    return {c.id: c.outputs[0].data["text/plain"] for c in notebook.cells if c.get("outputs")}


@in_one_process
def test_an_exam_holds_no_answer_hint_or_diagnosis_in_any_file(examined):
    key, archive = load_key(examined, "midterm"), zipfile.ZipFile(examined.out / "midterm.zip")
    alone = (examined.out / "midterm.ipynb").read_bytes()
    carried = zipfile.ZipFile(io.BytesIO(base64.b64decode(re.search(rb"UEsD[\w+/=]+", alone)[0])))
    shipped = [alone, *(z.read(name) for z in (archive, carried) for name in z.namelist())]
    everything = b"".join(
        gzip.decompress(c) if c[:2] == b"\x1f\x8b" else c for c in shipped
    ).decode(errors="replace")
    secrets = [*key.rubrics.values(), *key.solutions.values()]
    for question in (q for questions in key.instances.values() for q in questions):
        secrets += [*question.hints, *question.options.values()]
        secrets += [part for known in question.mistakes for part in (known.name, known.message)]
        secrets += map(repr, getattr(question.reference, "values", []))
    assert len(secrets) > 60
    assert [s for s in secrets if s in everything or json.dumps(s)[1:-1] in everything] == []
    assert '"reference":{' not in everything
    assert re.match(
        r"# Midterm\n.*\*\*Time:\*\* about \d+ minutes. \*\*Points:\*\* 13\.",
        key.cells[0].source,
        re.S,
    )


@in_one_process
@pytest.mark.confined
def test_an_exams_checks_confirm_the_form_and_grading_still_diagnoses(examined):
    simulator = Simulator(examined, "midterm-B")
    mistake = simulator.key.questions["effective-df"].mistakes[-1]
    paper = simulator.paper(**{"effective-df": mistake.name})
    simulator.hand_in("s", paper)
    grade(examined, ["midterm-B"])
    standing = standing_of(examined, "midterm")["s"]
    assert scores(standing) == paper.planned and mistake.message in said_of(
        standing, "effective-df"
    )

    cell(paper.notebook, "normal-equations-answer")["source"] = "ridge_fit = lambda X, y, lam: 'a'"
    said = in_a_kernel(examined, "midterm-B", paper.notebook)
    assert said["effective-df"].startswith("● Answer noted") and "hint" not in "".join(
        said.values()
    )
    assert "Expected an array of numbers" in said["normal-equations"]


@in_one_process
def test_each_version_lists_the_same_options_in_its_own_order(examined, released):
    def options(course, name):
        key, found = load_key(course, name), {}
        for question in CONCEPTS:
            prompt = next(c.source for c in key.cells if c.id == f"{question}-prompt")
            texts = dict(re.findall(r"^- \*\*(\w)\.\*\* (.*)", prompt, re.M))
            assert "".join(texts) == "abcd"
            right, explained = key.right_letters(question), key.questions[question].options
            assert key.solutions[question].endswith(f'"{right[0]}"')
            found[question] = [(texts[n], explained[n], n in right) for n in texts]
        return found

    lab, a, b = options(released, LAB), options(examined, "midterm"), options(examined, "midterm-B")
    assert lab != a != b != lab
    assert all(sorted(lab[q]) == sorted(a[q]) == sorted(b[q]) for q in CONCEPTS)


@pytest.mark.parametrize(
    "option", ["All of the above.", "Both a and b", "As (a), but more.", "Option c."]
)
def test_options_that_speak_of_each_other_keep_their_order(option):
    prompt = f"- **a.** One.\n- **b.** Two.\n- **c.** Three.\n- **d.** {option}"
    assert {shuffled_letters(prompt, "", str(seed)) for seed in range(9)} == {letters_in(prompt)}


def test_reordering_a_released_questions_options_moves_no_letter(course):
    def swap(notebook):
        cells = notebook["cells"]
        at = next(n for n, stored in enumerate(cells) if "A change of units" in text(stored))
        cells[at]["source"] = reordered_prompt(text(cells[at]), "badc")

    key = load_key(course, LAB)
    edit_master(course, swap)
    assert [p.letters for p in compose(course, LAB, key).picks if p.id == "units"] == ["badc"]


@given(st.permutations("abcd"), st.permutations("abcd"), st.data())
def test_options_are_known_by_their_text_or_their_explanation(released, moved, data):
    shown = {place: (f"text {n}", f"why {n}") for place, n in zip("abcd", released)}
    both_reworded = data.draw(st.sampled_from("abcd"))
    now = {}
    for place, n in zip("abcd", moved):
        reworded = (0, 1) if n == both_reworded else data.draw(st.sampled_from([(), (0,), (1,)]))
        now[place] = tuple(
            f"{w} {n}" + "!" * (p in reworded) for p, w in enumerate(["text", "why"])
        )
    order = kept_letters(shown, now, "".join(released))
    assert [moved["abcd".index(letter)] for letter in order] == released


@pytest.mark.thorough
def test_a_revision_sheet_explains_concepts_and_opens_solutions(tmp_path):
    table = '[revision]\nquestions = ["06-lasso/first-fit", "05-ridge/units"]\nself_study = true'
    course = declare(scratch_course(tmp_path, LAB, "06-lasso"), table)
    release_all(course, ["revision"])
    simulator = Simulator(course, "revision")
    notebook = simulator.paper(units="option c").notebook
    assert simulator.key.solutions["first-fit"] in text(cell(notebook, "first-fit-solution"))
    said = in_a_kernel(course, "revision", notebook)
    assert said["first-fit"] == "✓ Correct." and "ridge buys less of it" in said["units"]


def test_two_labs_may_use_one_id_and_it_never_passes_to_the_other(course):
    twin = course.root / "source/twin/twin.ipynb"
    twin.parent.mkdir()
    twin.write_text(course.master(LAB).read_text("utf-8").replace(LAB, "twin"), "utf-8")
    earlier = load_key(course, LAB)
    course = declare(course, '[quiz]\nquestions = ["twin/effective-df", "ridge/effective-df"]')
    assert [p.id for p in compose(course, "quiz").picks] == [
        "effective-df",
        "05-ridge-effective-df",
    ]
    composition = compose(course, "quiz", earlier)
    assert [pick.id for pick in composition.picks] == ["twin-effective-df", "effective-df"]
    answer = next(c for c in student_cells(composition) if c.id == "twin-effective-df-answer")
    assert 'lab.given("twin-effective-df")' in answer.source


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (
            '[05-ridge]\nskip = ["normal"]',
            r"\[05-ridge\]: which question is 'normal'.*normal-equations",
        ),
        ('[05-ridge]\nskipp = ["units"]', "skipp is not a setting"),
        ('[05-ridge]\nskip = "units"', "skip is a list"),
        ("[05-ridge]\nquestions = core", "line 2.*plain quotes"),
        ('[05-ridge]\npoints = { "units" = -1 }', "from 0 up"),
        ("[05-ridge]\nquestions = []", "leaves no question"),
        ('[ridge]\nskip = ["units"]', "a lab's full name: 05-ridge"),
        ('[quiz]\nquestions = ["units"]', "with its lab"),
        ('[quiz]\nquestions = ["lasso/units"]', r"\[quiz\]: Which lab"),
        ('[quiz]\nquestions = ["ridge/units", "05-ridge/units"]', "listed twice"),
        ('[quiz]\nquestions = ["ridge/units"]\nexam = true\nself_study = true', "Keep one"),
        ('skip = ["units"]', "under a heading"),
    ],
)
def test_a_faulty_table_is_refused_with_its_fix(course, table, cause):
    course = declare(course, table)
    with pytest.raises(Refusal, match=cause):
        release_all(course, course.labs()[-1:])


def test_questions_lists_what_a_handout_would_hold(course):
    said = in_process(
        declare(course, '[05-ridge]\nskip = ["units"]\npoints = { report = 5 }'),
        "questions",
        "ridge",
    )
    assert said.startswith("05-ridge: 12 questions, 25 points, ") and "Left out: units" in said
    assert re.search(r"report +core +8 +5  What would you report\?", said)
    assert re.search(r"bias-variance +advanced", said)


def test_status_follows_a_handout_into_the_exchange_and_past_a_broken_master(small, released):
    shutil.copytree(released.root / "source" / LAB, small.root / "source" / LAB)
    shutil.copy(released.key(LAB), small.secret() and small.key(LAB))
    small.master(LAB).write_bytes(small.master(LAB).read_bytes()[:9000])
    in_process(small, "release", "cars")
    said = in_process(small, "status")
    assert "05-ridge: BROKEN" in said and "cars: built, not in the exchange" in said

    handout = small.release("cars") / "cars.ipynb"
    pristine = contents(small.release("cars"))
    handout.write_text(handout.read_text().replace("...  # YOUR", "-0.15  # YOUR"))
    shutil.copy(handout, handout.with_name("my try.ipynb"))
    (small.root / "exchange").mkdir()
    run(small, "nbgrader", "release_assignment", "cars")
    assert contents(small.outbound / "cars") == as_sent(pristine, Way.EXCHANGE)
    sent = (small.outbound / "cars/cars.ipynb").read_text("utf-8")
    assert "Assignment List" in sent and "course site" not in sent
    assert "cars: out in the exchange" in in_process(small, "status", "cars")

    change(small, "holds rows", "has rows")
    assert "now out/cars-tried-1.ipynb" in in_process(small, "release", "cars")
    assert "-0.15" in (small.out / "cars-tried-1.ipynb").read_text()
    said = in_process(small, "status", "cars")
    assert "OLD handout" in said and "release_assignment cars --force" in said


@pytest.mark.thorough
def test_formgraders_generate_rewords_but_refuses_to_move_scores(small):
    release_all(small, ["cars"])
    simulator = Simulator(Course(small.root), "cars")
    simulator.hand_in("s", simulator.paper())
    change(small, "holds rows", "has rows")
    assert "cars: built" in run(small, "nbgrader", "generate_assignment", "cars")
    change(small, "credit=0.25", "credit=0.5")
    said = run(small, "nbgrader", "generate_assignment", "cars", status=1)
    assert "now earns 50%" in said and "statlabs release cars --yes" in said


@pytest.mark.confined
@pytest.mark.thorough
def test_grading_lists_whose_total_a_correction_moved(course, simulator):
    for student in ("unmarked", "marked", "overridden"):
        Simulator(course, LAB).hand_in(student, simulator.paper())
    in_process(course, "grade", LAB)
    mark_by_hand(course, "marked", "report", 3)
    mark_by_hand(course, "overridden", "penalty-scale", 0)
    declare(course, f'["{LAB}"]\npoints = {{ report = 6, penalty-scale = 4 }}')
    in_process(course, "release", LAB, "--yes")
    moved = re.findall(r"moved (\w+): total (\d+) -> (\d+)", in_process(course, "grade", LAB))
    assert moved == [("marked", "24", "30"), ("unmarked", "21", "24")]
    assert "moved" not in in_process(course, "grade", LAB, "--force")
