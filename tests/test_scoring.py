"""Scored questions: the losses, the ladder, the claims, and what the check says."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import log_loss, mean_pinball_loss, mean_squared_error

from statlabs.building.ladder import Ladder
from statlabs.labcheck import Lab
from statlabs.labcheck.answer import BLANK
from statlabs.labcheck.inputs import encode
from statlabs.labcheck.kinds import Calls, take_answer
from statlabs.labcheck.kinds.forecasts import Forecast
from statlabs.labcheck.libraries import LabProblem
from statlabs.labcheck.losses import LOSSES
from statlabs.labcheck.question import Kind, Mistake, Question
from statlabs.labcheck.scoring import judge_claims
from statlabs.labcheck.stored import dumps, read_question
from statlabs.labcheck.verdict import judge
from statlabs.labcheck.wording import describe

X = np.array([-1.0, 1, -1, 1])
DRAWN = {
    "calls": encode([(pd.DataFrame({"noise": [v]}), pd.DataFrame({"x": X})) for v in (0.5, 1.5)]),
    "truth": encode([np.array([2 * X, np.full(4, v)]) for v in (0.5, 1.5)]),
}
# The truth is 2x and the mean noise is 1, so a slope of b loses 1 + (2 - b)**2: 5, 2 and 1.
BASELINES = [
    (name, credit, lambda train, new, b=b: b * new["x"])
    for name, credit, b in [("flat", 0, 0), ("half", 0.6, 1), ("true", 1, 2)]
]
DECLARED = Question("q", "f", Kind.SCORED, loss="squared")
QUESTION = Ladder("squared", BASELINES, 0.1).on(DECLARED, DRAWN)


def slope(b, claim=1.0):
    return lambda train, new: (b * new["x"], claim * (train["noise"][0] + (2 - b) ** 2))


def verdict_on(function, question=QUESTION):
    return judge(question, take_answer(question, function))


def test_each_loss_is_the_mean_of_scikit_learns_over_many_outcomes():
    rng, times = np.random.default_rng(0), 20_000
    said, true = rng.uniform(0.1, 0.9, (2, 10))
    normal = rng.normal(true, 0.5, (times, 10))
    ones, tiled = (rng.random((times, 10)) < true).ravel(), np.tile(said, times)
    refused, low, high = said > 0.5, said - 0.3, said + 0.4
    pinball = [
        mean_pinball_loss(normal.ravel(), np.tile(end, times), alpha=alpha)
        for end, alpha in [(low, 0.05), (high, 0.95)]
    ]
    for name, first, truth, expected in [
        ("squared", said, [true, [0.25] * 10], mean_squared_error(normal.ravel(), tiled)),
        ("squared-log", np.exp(said), [true, [0.25] * 10], np.mean((normal - said) ** 2)),
        ("log", said, [true], log_loss(ones, tiled)),
        ("cost", refused, [5 * true, 1 - true], np.where(tiled > 0.5, ~ones, 5 * ones).mean()),
        ("interval", low, normal, 20 * sum(pinball)),
    ]:
        assert LOSSES[name](Forecast(first, high), truth).mean() == pytest.approx(expected, 0.01)


def test_an_interval_is_as_wide_as_it_should_be_when_it_covers_nine_in_ten():
    truth = np.random.default_rng(0).normal(size=(100_000, 1))
    claimed, actual = LOSSES["interval"](Forecast([-1], [1]), truth).claimed_and_actual()
    assert (claimed, actual) == pytest.approx((2, 2 * 1.645), 0.01)


@pytest.mark.parametrize(
    ("loss", "credit"),
    [(1, 1), (1.39, 1), (1.5, 0.8), (1.61, 0.6), (3.19, 0.6), (3.5, 0.3), (3.81, 0), (50, 0)],
)
def test_credit_is_flat_near_a_rung_and_rises_between_two(loss, credit):
    assert [rung.loss for rung in QUESTION.scoring.ladder] == [5, 2, 1]
    assert verdict_on(slope(2 - np.sqrt(loss - 1))).credit == credit


@pytest.mark.parametrize(
    ("ratios", "kept", "sign"),
    [
        ((1.09, 1.09), 1, None),
        ((1.2, 0.84), 1, None),
        ((1.1**1.25,) * 2, 0.75, "pessimistic"),
        ((0.8, 0.8), 0.5, "optimistic"),
        ((0, 1), 0.5, "optimistic"),
        ((0.7, 1.4), 0.5, "uneven"),
        ((2, 1), 0.5, "typed"),
    ],
)
def test_claims(ratios, kept, sign):
    claims = [(ratio * actual, actual) for ratio, actual in zip(ratios, (1, 2))]
    assert judge_claims(claims, 0.1) == (pytest.approx(kept), sign)


@pytest.mark.parametrize(
    ("function", "sign"),
    [
        ((X, 1), "no-function"),
        (lambda train, new: X, "no-pair"),
        (lambda train, new: (X, "small"), "no-pair"),
        (lambda train, new: (np.c_[X, X], 1), "rows"),
        (lambda train, new: (X * np.nan, 1), "not-finite"),
        (lambda train, new: (X, -1), "no-claim"),
        (lambda train, new: (X, [1, 2]), "no-claim"),
        (slope(0), "constant"),
        (slope(-2), "reversed"),
        (lambda train, new: (np.sort(2 * X), 1), "unrelated"),
        (lambda train, new: (2 * X + 3, 1), "too-high"),
        (slope(4), "overfitted"),
    ],
)
def test_what_is_wrong_is_named(function, sign):
    verdict = verdict_on(function)
    assert (verdict.credit, verdict.score.sign) == (0, sign)
    assert describe(QUESTION, verdict)[0] in "✗△"


def test_a_sorted_series_is_put_back_in_order():
    def backwards(train, new):
        return slope(2)(train, new.sort_values("x"))

    assert verdict_on(backwards).credit == 1


def test_the_check_shows_the_figures_and_feedback_does_not():
    known = Mistake("training error", "Hold rows out.", 0.5, BLANK, "optimistic")
    question = read_question(json.loads(dumps(replace(QUESTION, mistakes=[known]))))
    verdict = verdict_on(slope(1.1, claim=0.5), question)
    opening = (
        "△ **30% of the marks.** The highest rung that it reaches is *half*. "
        "The claim is optimistic: the loss on new rows is larger. Hold rows out."
    )
    assert describe(question, verdict, graded=True) == opening
    shown = describe(question, verdict)
    assert "| true | 1.000 | 100% |\n| **Yours** | 1.810 |  |\n| half | 2.000 | 60% |" in shown
    assert "| 2 | 1.155 | 2.310 | 0.50 |" in shown and "at most 1.400" in shown


def test_an_exam_checks_the_form_alone():
    exam = QUESTION.without_answers()
    assert verdict_on(slope(0), exam).outcome == "recorded"
    assert verdict_on(lambda train, new: (X[:3], 1), exam).outcome == "form"


def test_a_scored_answer_is_never_searched_for_a_slip(monkeypatch):
    monkeypatch.setattr("statlabs.labcheck.diagnosis.diagnose", lambda *given: ["searched"])
    lab = Lab.__new__(Lab)
    lab._journal, answer = object(), take_answer(QUESTION, lambda train, new: 1 / 0)
    assert lab._causes(QUESTION, answer, judge(QUESTION, answer), {}) == []


@given(st.sampled_from(list(LOSSES)), st.lists(st.floats(), min_size=4, max_size=4), st.floats())
def test_any_report_gets_a_credit_from_nothing_to_all(loss, values, claim):
    question = replace(QUESTION, loss=loss)
    second = [claim] * (4 if loss == "interval" else 1)
    verdict = judge(question, Calls([Forecast(values, second)] * 2))
    assert 0 <= verdict.credit <= 1 and describe(question, verdict)


@pytest.mark.parametrize(
    ("loss", "baselines", "drawn", "fix"),
    [
        ("mse", BASELINES, DRAWN, "one of squared"),
        ("squared", BASELINES[1:], DRAWN, "credits rising"),
        ("squared", BASELINES, {"calls": DRAWN["calls"]}, '"truth"'),
        ("squared", [("broken", 0, lambda *_: 1 / 0), BASELINES[2]], DRAWN, "ZeroDivisionError"),
    ],
)
def test_a_faulty_declaration_is_refused_with_its_fix(loss, baselines, drawn, fix):
    with pytest.raises(LabProblem, match=fix):
        Ladder(loss, baselines, 0.1).on(DECLARED, drawn)
