import json

import matplotlib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from matplotlib.figure import Figure

from statlabs.labcheck.answer import Answer
from statlabs.labcheck.inputs import decode, encode
from statlabs.labcheck.kinds import take_answer
from statlabs.labcheck.question import Kind, Question
from statlabs.labcheck.stored import dumps
from statlabs.labcheck.verdict import judge
from statlabs.labcheck.wording import describe
from statlabs.sandbox.events import untrusted_answer

matplotlib.use("Agg")
SLOPES = pd.Series({"Hits": 2.0, "Runs": -1.0, "Walks": 0.5})
TABLE = pd.DataFrame({"df": [3.0, 2.0], "GCV": [900.0, 700.0]}, index=[0.1, 1.0])
finite = st.floats(-1e6, 1e6)


def asking(kind, solution, **options):
    question = Question("q", "answer", Kind(kind), **options)
    question.reference = take_answer(question, solution)
    return question


def verdict_on(question, value):
    sent = json.loads(dumps(take_answer(question, value)))
    return judge(question, untrusted_answer(Answer, sent))


def message_on(question, value, graded=False):
    return describe(question, verdict_on(question, value), graded)


@pytest.mark.parametrize(
    ("kind", "solution", "value"),
    [
        ("number", 3.0, np.float32(3)),
        ("number", 3.0, [[3]]),
        ("number", 3.0, pd.Series({"only": 3.0})),
        ("number", 0.0, 1e-15),
        ("array", [1.0, 2.0], np.array([[1], [2]])),
        ("array", [1.0, 2.0], np.array([1 + 0j, 2 + 0j])),
        ("array", [1.0, 2.0], [np.array([1.0]), 2]),
        ("array", [1.0, 0.0], pd.Series([True, False], index=[7, 3])),
        ("series", SLOPES, SLOPES.sort_values()),
        ("series", SLOPES, SLOPES.to_dict()),
        ("series", SLOPES, pd.Series({name: np.array([[x]]) for name, x in SLOPES.items()})),
        ("series", SLOPES, SLOPES.to_frame().T),
        ("series", SLOPES, SLOPES.to_numpy()),
        ("series", SLOPES, SLOPES.rename(str.upper).iloc[::-1]),
        ("series", SLOPES, SLOPES.rename({"Hits": "x_Hits"})),
        ("table", TABLE, TABLE.T),
        ("table", TABLE, TABLE.iloc[::-1, ::-1]),
        ("table", TABLE, TABLE.to_dict("list")),
        ("table", TABLE, TABLE.astype(object)),
        ("set", ["a", "b"], pd.Index(["b", "a"])),
        ("set", {1, 2}, np.array([2.0, 1.0])),
        ("ordering", ["a", "b"], {"a": 1, "b": 2}.keys()),
    ],
)
def test_containers_are_forgiven(kind, solution, value):
    assert verdict_on(asking(kind, solution), value).outcome == "correct"


@pytest.mark.parametrize(
    ("kind", "solution", "value", "message"),
    [
        ("number", 3.0, ..., "○ **Not attempted.** There is no answer in `answer`."),
        ("number", 3.0, "3", "Expected a single number, but `answer` is of type `str`."),
        (
            "array",
            [1.0, 2.0],
            ["a", "b"],
            "Expected an array of numbers, but the entries of `answer` are",
        ),
        ("number", 3.0, [3, 3], "Expected a single value, but `answer` has 2 values."),
        ("number", 3.0, 3.3, "`answer` is about 10% too large."),
        ("number", 3.14159, 3.14, "That is close. Rounding"),
        (
            "array",
            [1.0, 2.0],
            [1, -2],
            "one of the 2 values is off: position 1 has the wrong sign.",
        ),
        ("array", np.ones((2, 3)), np.ones((3, 2)), "Expected shape 2 × 3, but"),
        ("series", SLOPES, SLOPES.drop("Runs"), "Missing: `Runs`."),
        ("series", SLOPES, SLOPES.set_axis(["Runs", "Hits", "Walks"]), "2 of 3 values are off"),
        ("series", SLOPES, SLOPES * [1, 1, 10], "`Walks` is about 10 times too large"),
        ("set", ["a", "b"], ["a", "<b>`c"], "these do not belong: `<b>'c`."),
        ("ordering", ["a", "b", "c"], ["a", "c", "b"], "first goes wrong at entry 2."),
        ("ordering", ["a", "b"], {"a", "b"}, "a set has no order"),
    ],
)
def test_a_wrong_answer_is_told_where_and_how(kind, solution, value, message):
    question = asking(kind, solution)
    assert verdict_on(question, value).credit == 0
    assert message in message_on(question, value)


def test_graded_messages_give_no_size_or_direction():
    message = message_on(asking("series", SLOPES), SLOPES * 1.2, graded=True)
    assert message == "✗ **Not right.** In `answer`, every value is off."


def test_a_function_is_called_on_fresh_inputs():
    calls = {"calls": encode([(np.array([1.0, 2.0]),), (np.array([3.0, 5.0]),)])}
    question = asking("function", np.cumsum, returns="array", inputs=calls)
    assert verdict_on(question, lambda x: np.cumsum(x, out=x)).outcome == "correct"
    assert verdict_on(question, lambda x: None).outcome == "blank"
    assert "In `answer([3., 5.])`" in message_on(question, lambda x: [1, 3])
    assert "ZeroDivisionError" in message_on(question, lambda x: 1 / 0)
    assert "do not call it" in message_on(question, [1, 3])


@pytest.mark.parametrize(
    ("value", "outcome"),
    [("b", "correct"), (" (B) ", "correct"), ("a", "mistake"), ("e", "form"), (["a", "b"], "form")],
)
def test_choices(value, outcome):
    question = asking("choice", "b", options={"a": "no", "b": "yes"})
    assert verdict_on(question, value).outcome == outcome
    assert verdict_on(question.without_answers(), value).outcome in ("recorded", "form")


def drawn(method, heights=(3, 1, 2), **settings):
    axes = Figure().subplots()
    getattr(axes, method)([1, 10, 100], heights)
    axes.axhline(2.5)
    axes.set(**{"xlabel": "x", "ylabel": "y", "xscale": "log", **settings})
    return axes


def test_figures_are_judged_on_data_labels_and_scale():
    question = asking("figure", drawn("plot"))
    right = [drawn("scatter"), drawn("bar"), drawn("errorbar").figure]
    assert [verdict_on(question, figure).credit for figure in right] == [1, 1, 1]
    assert verdict_on(question, drawn("plot", (3, 1, 2.1))).credit == 0
    assert verdict_on(question, drawn("plot", ylabel="")).credit == 0.5
    assert "x axis on a log scale" in message_on(question, drawn("plot", xscale="linear"))
    assert verdict_on(question, [3, 1, 2]).outcome == "form"


def test_bars_are_read_at_the_values_their_ticks_show():
    question = asking("figure", drawn("plot", xscale="linear"))
    by_pandas, by_text = Figure().subplots(2)
    pd.Series([3, 1, 2], [1, 10, 100]).plot.bar(ax=by_pandas, xlabel="x", ylabel="y")
    by_text.plot(["1", "10", "100"], [3, 1, 2])
    assert [verdict_on(question, axes).credit for axes in (by_pandas, by_text)] == [1, 0.5]


@given(arrays(float, st.integers(2, 12), elements=finite), st.randoms())
def test_label_order_and_rounding_error_never_matter_but_a_real_change_does(values, random):
    solution = pd.Series(values, index=[f"x{n}" for n in range(len(values))])
    question = asking("series", solution)
    shuffled = solution[random.sample(list(solution.index), len(solution))] * (1 + 1e-9)
    assert verdict_on(question, shuffled).outcome == "correct"
    shuffled.iloc[0] += 1e-3 * np.abs(values).max() + 1e-9
    assert verdict_on(question, shuffled).outcome == "wrong"


@given(st.integers(0, 10**6))
def test_what_the_mathematics_leaves_open_is_forgiven(seed):
    rng = np.random.default_rng(seed)
    basis, mixing = rng.normal(size=(8, 3)), np.linalg.qr(rng.normal(size=(3, 3)))[0]
    by_sign, by_span = (asking("array", basis, up_to=freedom) for freedom in ("sign", "span"))
    assert verdict_on(by_sign, basis * rng.choice([-1, 1], 3)).credit == 1
    assert verdict_on(by_sign, np.abs(basis) * 1.01).credit == 0
    assert verdict_on(by_span, basis @ mixing * [1, 1e3, 1e-3]).credit == 1
    assert verdict_on(by_span, rng.normal(size=(8, 3))).credit == 0
    assert verdict_on(by_span, basis[:, [0, 1, 1]]).credit == 0


anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner, max_size=3)
    ),
    max_leaves=8,
)


@given(anything)
def test_no_value_breaks_the_checker_or_earns_marks_by_accident(value):
    solutions = [123.456, [123.456, 7.89], SLOPES, TABLE, ["alpha"], ["alpha"], drawn("plot")]
    for kind, solution in zip(Kind, solutions):
        question = asking(kind, solution)
        assert verdict_on(question, value).credit == 0
        assert message_on(question, value).startswith(("✗", "○"))


@given(st.sampled_from(["form", "shape", "labels", "values"]), anything)
def test_a_forged_answer_is_rejected_or_judged(field, value):
    question = asking("table", TABLE)
    forged = {**json.loads(dumps(take_answer(question, TABLE * 2))), field: value}
    try:
        answer = untrusted_answer(Answer, forged)
    except ValueError:
        return
    assert judge(question, answer).credit == 0


def test_given_values_come_back_exactly():
    table = pd.DataFrame({"x": [0.1, 1 / 3], "n": [1, 2], "s": ["a", "林"]}, index=[5, 2])
    table["level"] = pd.Categorical(["b", "a"], ["b", "a", "c"], ordered=True)
    table["day"] = pd.to_datetime(["2027-01-02", None])
    table["count"] = pd.array([1, 2], dtype="Int64")
    by_day = pd.Series(
        [1.0, 2.0], pd.to_datetime(["2027-01-02 10:00", "2027-01-03 11:00"], utc=True)
    )
    pd.testing.assert_series_equal(decode(json.loads(json.dumps(encode(by_day)))), by_day)
    stored = json.loads(json.dumps(encode((table, table["level"], np.eye(2, dtype=bool), {1: 2}))))
    frame, series, array, mapping = decode(stored)
    pd.testing.assert_frame_equal(frame, table)
    pd.testing.assert_series_equal(series, table["level"])
    assert (array.dtype, array.tolist(), mapping) == (bool, [[True, False], [False, True]], {1: 2})
