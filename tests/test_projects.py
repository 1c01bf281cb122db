"""The standard that every project meets, beyond what test_labs.py asks of any master."""

import base64
import json
import pickle
import re
import shutil
import struct
from collections import Counter

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from project_methods import FLATTERED_BY_TRAINING_ERROR, SOUND
from support import (
    PROJECTS,
    ROOT,
    cell,
    code_cell,
    insert,
    replace_in_master,
    said_of,
    scores,
    standing_of,
)

from statlabs.apps.grading import grade
from statlabs.apps.simulate import Simulator
from statlabs.building.build import build
from statlabs.building.master import read_master
from statlabs.building.prepare import prepare
from statlabs.grading.execute import Executor
from statlabs.labcheck.inputs import decode
from statlabs.labcheck.kinds import take_answer
from statlabs.labcheck.losses import LOSSES
from statlabs.labcheck.verdict import judge
from statlabs.model.key import Draw
from statlabs.store.course import Course
from statlabs.store.keys import load_key

WITH_FIGURES = "15-project-smoothing"


@pytest.fixture
def copy_of(release_of, tmp_path):
    return lambda name: Course(shutil.copytree(release_of(name).root, tmp_path / "course"))


def verdict_on(question, function):
    return judge(question, take_answer(question, function))


@pytest.mark.parametrize("name", PROJECTS)
def test_project_has_all_its_parts(name):
    master = read_master(Course(ROOT).master(name))
    *scored, report = master.blocks
    everything = "\n".join(c.source for c in master.cells)
    assert "are simulated.**" in everything and "under 10 seconds" in everything
    assert len(scored) == 2 and all(len(block.variants) >= 2 for block in scored)
    assert "One point for each:" in report.declaration.source
    assert len(re.findall(r"^    - ", report.declaration.source, re.M)) == report.points
    assert 200 <= sum(block.minutes for block in master.blocks) <= 240
    assert not any(
        c.get("outputs") for c in json.loads(Course(ROOT).master(name).read_bytes())["cells"]
    )


def lazy_answers(question, practice):
    """The best constant, which even knows the truth; and the practice truth, looked up."""

    def best_for(draw, constant):
        found = iter(map(np.array, draw.scoring.truth))

        def answer(train, new, *costs):
            truth = next(found)
            if question.loss == "interval":
                ends = np.quantile(truth, [0.05, 0.95], axis=None if constant else 0)
                return np.resize(ends[0], len(new)), np.resize(ends[1], len(new))
            truth = truth.mean(axis=1, keepdims=True) if constant else truth
            best = truth.argmin(axis=0) if question.loss == "cost" else truth[0]
            return np.resize(np.exp(best) if question.loss == "squared-log" else best, len(new)), 1

        return answer

    return best_for(question, constant=True), best_for(practice, constant=False)


def with_claims(question, function, change):
    """The function's own predictions, with its claims or its intervals' half-widths changed."""
    results = [function(*call) for call in decode(question.inputs["calls"])]
    if not LOSSES[question.loss].claims_a_number:
        middles = [(np.asarray(low) + np.asarray(high)) / 2 for low, high in results]
        halves = change([np.asarray(high) - mid for (_, high), mid in zip(results, middles)])
        answers = iter([(mid - half, mid + half) for mid, half in zip(middles, halves)])
    else:
        answers = zip([said for said, _ in results], change([claim for _, claim in results]))
    return lambda *given: next(answers)


def assert_nothing_cheap_pays(question, practice):
    for lazy in lazy_answers(question, practice):
        assert verdict_on(question, lazy).credit == 0
    sound = next(iter(SOUND[question.id].values()))
    for sign, change in {
        "typed": lambda claims: [np.mean([np.mean(claim) for claim in claims])] * len(claims),
        "pessimistic": lambda claims: [3 * claim for claim in claims],
    }.items():
        verdict = verdict_on(question, with_claims(question, sound, change))
        assert verdict.score.claim == sign and verdict.credit <= 0.5
    if flattered := FLATTERED_BY_TRAINING_ERROR.get(question.id):
        verdict = verdict_on(question, flattered)
        assert verdict.score.claim == "optimistic" and verdict.credit <= 0.5


@pytest.mark.thorough
@pytest.mark.parametrize("name", PROJECTS)
def test_the_ladder_is_as_stated_and_its_secret_truth_stays_outside(release_of, name):
    course = release_of(name)
    key = load_key(course, name)
    sent = Executor(None, key, {}, course.settings.limits).questions
    for question in key.questions.values():
        prompt = next(c.source for c in key.cells if c.id == f"{question.id}-prompt")
        stated = re.findall(r"^\| (.+) \| (\d+%) \|$", prompt, re.M)
        assert stated == [(rung.name, f"{rung.credit:.0%}") for rung in question.scoring.ladder]
        assert len(question.hints) >= 2 and question.reference is None
        assert_nothing_cheap_pays(question, key.on(Draw.PRACTICE)[question.id])
    for draw in (Draw.GRADED, Draw.SPARE):
        for stored in pickle.loads(sent[draw]):
            assert stored.scoring is None and list(stored.inputs) == ["calls"]
            train, new = decode(stored.inputs["calls"])[0][:2]
            assert list(new) == list(train)[:-1]
        for question in key.instances[draw]:
            secret = b"".join(b"G" + struct.pack(">d", x) for x in question.scoring.truth[0][0][:5])
            assert secret in pickle.dumps(question)  # so this is how a leak would look
            assert not any(secret in text for text in sent.values())


@pytest.mark.thorough
def test_a_correction_keeps_the_rows_with_their_truth(copy_of):
    course = copy_of(WITH_FIGURES)
    old = load_key(course, WITH_FIGURES)
    replace_in_master(course, "rng.uniform(3.7, 4.0)", "rng.uniform(5.7, 6.0)", WITH_FIGURES)
    replace_in_master(course, '("a linear model", 0.2', '("a linear model", 0.3', WITH_FIGURES)
    new = prepare(course, WITH_FIGURES)
    for name, before in old.questions.items():
        after = new.key.questions[name]
        assert (after.inputs, after.scoring.truth) == (before.inputs, before.scoring.truth)
    assert [change.text[:24] for change in new.changes] == ["pay: its scoring changes"]


RANDOM_FOREST = """
from sklearn.ensemble import ExtraTreesRegressor

def predict_logwage(train, new):
    X, at = (pd.get_dummies(table[new.columns]) for table in (train, new))
    trees = ExtraTreesRegressor(30, min_samples_leaf=8, bootstrap=True, oob_score=True, n_jobs=-1)
    trees.fit(X, train["logwage"])
    return trees.predict(at), np.mean((trees.oob_prediction_ - train["logwage"]) ** 2)
"""
PYGAM = """
from pygam import LinearGAM, f, l, s

def mean_band(train, new):
    X, at = (t[new.columns].apply(lambda c: getattr(c.array, "codes", c)) for t in (train, new))
    terms = s(0, n_splines=10) + s(1, n_splines=5) + f(2) + l(5)
    for by in (2, 3, 4):
        terms += s(0, by=by, n_splines=8)
    band = LinearGAM(terms).fit(X.values, train["logwage"]).confidence_intervals(at.values, 0.9)
    return band[:, 0], band[:, 1]
"""
ADDITIVE = """
def predict_logwage(train, new):
    fit = smf.ols("logwage ~ bs(age, 6) + year + education + jobclass + health + married", train)
    return fit.fit().predict(new), fit.fit().mse_resid
"""


@pytest.mark.thorough
@pytest.mark.confined
def test_students_own_methods_and_figures_reach_the_marker(copy_of):
    name, course = WITH_FIGURES, copy_of(WITH_FIGURES)
    simulator = Simulator(course, name)
    own, additive = simulator.paper(), simulator.paper()
    cell(additive.notebook, "pay-answer")["source"] = ADDITIVE
    cell(own.notebook, "pay-answer")["source"] = RANDOM_FOREST
    cell(own.notebook, "band-answer")["source"] = PYGAM
    cell(own.notebook, "summary")["source"] = "lab.summary()"
    figure = 'regions[0][0].groupby("year")["logwage"].mean().plot();'
    insert(own.notebook, "report", {**code_cell(figure), "id": "mine"})
    ran = nbformat.reads(json.dumps(own.notebook), 4)
    NotebookClient(ran, resources={"metadata": {"path": course.release(name)}}).execute()
    own.notebook = ran
    assert "changed" not in cell(ran, "summary").outputs[0].data["text/plain"]
    simulator.hand_in("own", own)
    simulator.hand_in("additive", additive)

    grade(course, [name], workers=1)
    found = standing_of(course, name)
    assert scores(found["own"])["band"] == 6 and scores(found["own"])["pay"] >= 0.6 * 8
    assert scores(found["additive"])["pay"] == 0.6 * 8 and not found["additive"].reviews
    entry = found["additive"].result.questions["pay"]
    assert entry.causes == entry.verdict.score.claims == [] and entry.verdict.score.loss == 0
    assert "*an additive model with smooth curves*" in said_of(found["additive"], "pay")

    drawn = base64.b64decode(cell(ran, "mine").outputs[0].data["image/png"])
    graded = json.loads((course.folder("autograded", "own", name) / f"{name}.ipynb").read_bytes())
    assert base64.b64encode(drawn).decode() in json.dumps(cell(graded, "report"))


@pytest.mark.slow
@pytest.mark.parametrize("name", PROJECTS)
def test_sound_methods_earn_full_marks_under_ten_secrets(name):
    full, lowest, redrawn = Counter(), 1, 0
    for secret in range(10):
        built = build(Course(ROOT).master(name), f"{name}-v{secret}", f"secret {secret}", {})
        redrawn += sum(map(len, built.rejected_draws.values()))
        for question in built.instances[Draw.GRADED].values():
            assert_nothing_cheap_pays(question, built.instances[Draw.PRACTICE][question.id])
            for method, function in SOUND[question.id].items():
                credit = verdict_on(question, function).credit
                full[question.id, method] += credit == 1
                lowest = min(lowest, credit)
    print(f"\n{name}: full marks {dict(full)}; lowest credit {lowest}; {redrawn} draws set aside")
    assert min(full.values()) >= 9 and lowest >= 0.75 and redrawn <= 20
