"""What a check says of slips that no author listed, and of the notebook's state. Real kernels."""

import ast
import contextlib
import json
import os
import random
import shutil

import numpy as np
import pytest
from jupyter_client.manager import start_new_kernel
from support import LAB, ROOT, cell, scores, scratch_course, standing_of, text

from statlabs.apps.grading import grade
from statlabs.apps.simulate import Simulator
from statlabs.building.guide import guide_to
from statlabs.building.release import release_all
from statlabs.labcheck.diagnosis.attempt import Attempt
from statlabs.labcheck.diagnosis.flow import Flow
from statlabs.labcheck.diagnosis.locate import Locator
from statlabs.labcheck.diagnosis.replay import Replay
from statlabs.labcheck.diagnosis.trace import WATCH, Trace
from statlabs.labcheck.inputs import decode, encode
from statlabs.labcheck.kinds import take_answer
from statlabs.labcheck.messages import as_plain_text
from statlabs.labcheck.question import Kind, Question
from statlabs.model.key import Draw
from statlabs.pages.feedback import write_feedback

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="the search needs fork"),
    pytest.mark.xdist_group("diagnosis"),
]
STANDARDISE = 'X_train, X_new = lab.given("standardise")\n'
PENALTY = 'Z, y, gamma = lab.given("penalty-scale")\n'
RIDGE_FIT = """\
def ridge_fit(X, y, lam):
    centred = X - X.mean(axis=0)
    slopes = np.linalg.solve(centred.T @ centred + lam * np.eye(X.shape[1]), centred.T @ y)
    return np.r_[y.mean() - X.mean(axis=0) @ slopes, slopes]"""
BY_LIBRARY = """\
def ridge_fit(X, y, lam):
    fit = Ridge(alpha=lam).fit(X, y)
    return np.r_[fit.intercept_, fit.coef_]"""
FIGURE = """\
Z, y, lams = lab.given("norm-figure")
full = np.linalg.norm(LinearRegression().fit(Z, y).coef_)
ratios = [np.linalg.norm(Ridge(alpha=lam).fit(Z, y).coef_) * full for lam in lams]
fig, norm_ax = plt.subplots()
norm_ax.semilogx(lams, ratios)
norm_ax.set(xlabel="Penalty", ylabel="Length");"""
# Each has a question, an answer and how its check begins.
SNAPSHOTS = {
    "operator": (
        "standardise",
        STANDARDISE + "Z_new = (X_new + X_train.mean()) / X_train.std(ddof=0)",
        "Line 2: Look at the operator in `X_new + X_train.mean()`.",
    ),
    "brackets": (
        "standardise",
        STANDARDISE + "Z_new = X_new - X_train.mean() / X_train.std(ddof=0)",
        "Line 2: Look at the brackets in `X_new - X_train.mean() / X_train.std(ddof=0)`.",
    ),
    "method": (
        "standardise",
        STANDARDISE + "Z_new = (X_new - X_train.median()) / X_train.std(ddof=0)",
        "Line 2: `median`, as it is used here, does not give what this step needs.",
    ),
    "another cell's variable": (
        "penalty-scale",
        PENALTY + "paper_slopes = Ridge(alpha=2 * len(y) * earlier).fit(Z, y).coef_",
        "Line 2: This uses `earlier`, from a worked example or another cell,",
    ),
    "in a function": (
        "normal-equations",
        RIDGE_FIT.replace("+ lam", "- lam"),
        "Line 3: Look at the operator in `centred.T @ centred - lam * np.eye(X.shape[1])`.",
    ),
    "no identity": (
        "normal-equations",
        RIDGE_FIT.replace(" * np.eye(X.shape[1])", ""),
        "Line 3: `lam` is added to every entry of `centred.T @ centred`,",
    ),
    "in a figure": (
        "norm-figure",
        FIGURE,
        "Line 3: Look at the operator in `np.linalg.norm(Ridge(alpha=lam)",
    ),
    "no single change mends it": (
        "standardise",
        STANDARDISE + "centre = X_train.mean()\n"
        "spread = (X_train.max() - X_train.min()) / 4\n"
        "Z_new = (X_new - centre) / spread",
        "Line 3: `(X_train.max() - X_train.min()) / 4` does not give the value that this step "
        "needs, so check it and what goes into it. With the right value in its place, the rest of "
        "your code works.",
    ),
    "the same, within a function": (
        "normal-equations",
        RIDGE_FIT.replace("np.eye(X.shape[1])", "np.diag(X.var(axis=0) + X.mean(axis=0))"),
        "Line 3: `np.diag(X.var(axis=0) + X.mean(axis=0))` does not give the value",
    ),
    "where a NaN starts": (
        "standardise",
        STANDARDISE + "logs = np.log(X_train - X_train.min())\n"
        "Z_new = (X_new - logs.sum()) / (logs.var() + 3)",
        "Line 2: `np.log(X_train - X_train.min())` is where a NaN or an infinite value first",
    ),
    "misspelt": (
        "standardise",
        STANDARDISE + "spread = 1\nspraed = X_train.std(ddof=0)\n"
        "Z_new = (X_new - X_train.mean()) / spread",
        "Line 3: `spraed` is set here but never read.",
    ),
    "a step left out": (
        "standardise",
        STANDARDISE + "spread = X_train.var(ddof=0)\nZ_new = (X_new - X_train.mean()) / spread",
        "Line 2: `var`, as it is used here, does not give what this step needs.",
    ),
    "whole numbers": (
        "normal-equations",
        RIDGE_FIT.replace(
            "return np.r_[", "both = np.repeat(0, len(slopes) + 1)\n    both[:] = np.r_["
        )
        + "\n    return both",
        "Line 4: `np.repeat(0, len(slopes) + 1)` holds whole numbers,",
    ),
    "never emptied": (
        "standardise",
        STANDARDISE + "Z_new = X_new / 1\nseen = []\nfor name in X_new:\n"
        "    seen.extend(X_train[name])\n"
        "    Z_new[name] = (X_new[name] - np.mean(seen)) / np.std(seen)",
        "Line 4: `seen` builds up from pass to pass,",
    ),
    "either of two lines": (
        "standardise",
        STANDARDISE + "Z_new, done = X_new - X_train.mean(), 0\nwhile done <= 1:\n"
        "    Z_new, done = Z_new / X_train.std(ddof=0), done + 1",
        "Read lines 2 and 3 together.",
    ),
    "off by one where it is set or used": (
        "standardise",
        STANDARDISE + "last = X_train.shape[1] - 1\nZ_new = X_new / 1\n"
        "for name in X_new.columns[:last]:\n"
        "    Z_new[name] = (X_new[name] - X_train[name].mean()) / X_train[name].std(ddof=0)",
        "Read lines 2 and 4 together.",
    ),
    "a constant on its own": (
        "penalty-scale",
        PENALTY + "times = 3\npaper_slopes = Ridge(alpha=times * len(y) * gamma).fit(Z, y).coef_",
        "Line 2: `3` is not the right value in `times = 3`.",
    ),
    "either of two parts": (
        "standardise",
        STANDARDISE + "Z_new = X_new - X_train.mean()\nfor _ in range(1, 3):\n"
        "    Z_new = Z_new / X_train.std(ddof=0)",
        "Line 3: Check both `1` and `3`.",
    ),
    "a variable that is read only there": (
        "standardise",
        STANDARDISE + "centre = X_train.mean()\nmiddle = X_train.max() / 2 + X_train.min() / 2\n"
        "Z_new = (X_new - middle) / X_train.std(ddof=0)",
        "Read lines 3 and 4 together.",
    ),
    "a name from further down": (
        "standardise",
        STANDARDISE + "Z_new = pair_surface",
        "Line 2: Your answer's cell stopped at",
    ),
    "printed": (
        "normal-equations",
        RIDGE_FIT.replace("return np.r_[", "print(np.r_[") + ")",
        "`ridge_fit` prints its result but does not return it,",
    ),
    "ruled out": (
        "normal-equations",
        BY_LIBRARY,
        "Your function calls a library that this question rules out (`sklearn`,",
    ),
    "crash": (
        "standardise",
        STANDARDISE + "Z_new = X_new.centre()",
        "Line 2: Your answer's cell stopped at `Z_new = X_new.centre()`, with `AttributeError",
    ),
    "crash while filling": (
        "standardise",
        STANDARDISE + "Z_new = set()\nfor name in X_new:\n    mean = 0\n    Z_new.append(mean)",
        "Line 5: Your answer's cell stopped at `Z_new.append(mean)`",
    ),
    "placeholder left": (
        "standardise",
        STANDARDISE + "Z_new = X_new\nZ_new = ...",
        "The cell still ends by setting `Z_new` to `...`, which replaces your answer.",
    ),
}


@contextlib.contextmanager
def opened(lab, folder):
    """Runs a cell in a kernel that has run the handout's setup, and gives what it showed."""
    shutil.copytree(ROOT / "release" / lab, folder, dirs_exist_ok=True)
    manager, client = start_new_kernel(cwd=folder)

    def execute(source):
        shown = []

        def note(message):
            content = message["content"]
            shown.append(content.get("text") or content.get("data", {}).get("text/plain", ""))

        client.execute_interactive(source, output_hook=note, timeout=120)
        return "".join(shown).strip()

    try:
        for stored in json.loads((folder / f"{lab}.ipynb").read_bytes())["cells"]:
            marks = stored["metadata"].get("nbgrader", {})
            if stored["cell_type"] == "code" and marks.get("locked") and not marks["grade"]:
                execute(text(stored))
        yield execute
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


@pytest.fixture(scope="module")
def execute(tmp_path_factory):
    with opened(LAB, tmp_path_factory.mktemp("handout")) as run:
        run("earlier = 7.0")
        yield run


def check(execute, question, answer):
    execute(answer)
    return execute(f"lab.check({question!r})")


@pytest.mark.parametrize("name", SNAPSHOTS)
def test_a_slip_is_named(execute, name):
    question, answer, expected = SNAPSHOTS[name]
    assert f"✗ Not yet. {expected}" in check(execute, question, answer)


def test_a_search_leaves_variables_files_and_figures_alone(execute):
    answer = "passes.append(np.random.rand())\nopen('log.txt', 'a').write('x')\n"
    execute("import os\npasses = []\nplt.close('all')")
    execute(f"{STANDARDISE}{answer}Z_new = (X_new + X_train.mean()) / X_train.std(ddof=0)")
    state = "print(passes, Z_new.sum().sum(), open('log.txt').read(), sorted(os.listdir()), "
    state += "plt.get_fignums(), np.random.get_state()[2])"
    before = execute(state)
    assert execute("lab.check('standardise')").startswith("✗")
    assert execute(state) == before and "] " in before


def test_a_crash_is_not_hidden_by_the_value_from_before(execute):
    right = STANDARDISE + "Z_new = (X_new - X_train.mean()) / X_train.std(ddof=0)"
    assert check(execute, "standardise", right).startswith("✓")
    assert check(execute, "standardise", right + "\nZ_new.colums").startswith("✓")
    assert "stopped at" in check(execute, "standardise", right.replace("mean", "maen"))


def test_the_summary_tells_unchecked_stale_and_unwritten_work_apart(execute):
    assert check(execute, "normal-equations", RIDGE_FIT).startswith("✓")
    execute(RIDGE_FIT.replace("+ lam", "- lam") + "\nlam_for_df = 3.0")
    said = execute("lab.summary()")
    for state in ("changed since its check", "not checked yet", "not written, as last saved"):
        assert f"1 {state}" in said


@pytest.mark.confined
def test_grading_agrees_and_feedback_has_the_diagnosis(course):
    simulator = Simulator(course, LAB)
    for student, source in (("library", BY_LIBRARY), ("slip", SNAPSHOTS["in a function"][1])):
        paper = simulator.paper()
        cell(paper.notebook, "normal-equations-answer")["source"] = source
        simulator.hand_in(student, paper)
    grade(course, [LAB])
    found = standing_of(course)
    assert [scores(found[student])["normal-equations"] for student in found] == [0, 0]
    assert not any(standing.reviews for standing in found.values())
    library, slip = (page.read_text("utf-8") for _, page in write_feedback(course, [LAB]).pages)
    assert "this question rules out" in library and "Look at the operator in" in slip


@pytest.mark.thorough
@pytest.mark.confined
def test_feedback_names_no_mistake_that_is_matched_by_chance(tmp_path):
    course, name = scratch_course(tmp_path, lab := "03-subset-selection"), "bic-index"
    release_all(course, [lab])
    simulator = Simulator(course, lab)
    known = next(k for k in simulator.key.questions[name].mistakes if not k.credit)
    practice = decode(simulator.key.on(Draw.PRACTICE)[name].inputs["results"])
    for student, way in (("chance", "blank"), ("real", known.name)):
        paper = simulator.paper("blank", **{name: way})
        if way == "blank":
            cell(paper.notebook, f"{name}-answer")["source"] = f"""
results, n = lab.given("{name}")
on_practice = results.RSS.iloc[0] == {float(practice.RSS.iloc[0])}
bic_columns = ["Runs"] if on_practice else {known.answer.names}"""
        simulator.hand_in(student, paper)
    grade(course, [lab])
    verdicts = {
        s: found.result.questions[name].verdict for s, found in standing_of(course, lab).items()
    }
    assert {s: verdict.mistake for s, verdict in verdicts.items()} == {
        "chance": "",
        "real": known.name,
    }


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("lab", "question", "answer", "expected"),
    [
        (
            "10-splines",
            "place-knots",
            """def place_knots(x, df, natural):
    return np.quantile(np.unique(x), np.linspace(0, 1, df + 1 if natural else df - 1)[1:-1])""",
            "Line 2: The call of `unique` here is one step too many.",
        ),
        (
            "11-smoothing",
            "leave-one-out",
            """age, wage, lam = lab.given("leave-one-out")
E = (age[:, None] == np.unique(age)).astype(float)
S = E @ np.linalg.inv(E.T @ E + lam * roughness_matrix(np.unique(age))) @ E.T
error = (wage - S @ wage) / (1 - S.diagonal())
loo_wage = wage + error""",
            "Line 5: Look at the operator in `wage + error`",
        ),
        (
            "07-pcr-pls",
            "pls-shares",
            """Z, y, M = lab.given("pls-shares")
Vt = PCA().fit(Z).components_
shares = (Vt @ PLSRegression(M).fit(Z, y).coef_[0]) / (Vt @ LinearRegression().fit(Z, y).coef_)
fig, share_ax = plt.subplots()
share_ax.plot([f"PC{k}" for k in range(1, 9)], shares)
share_ax.set(xlabel="Component", ylabel="Share")""",
            "✓ Correct",
        ),
        (
            "03-subset-selection",
            "backward",
            """X, y = lab.given("backward")
kept, removal_order = list(X), []
while len(kept) > 1:
    rss = {name: sm.OLS(y, X[kept].drop(columns=name)).fit().ssr for name in kept}
    removal_order.append(min(rss, key=rss.get))
    kept.remove(removal_order[-1])
removal_order += kept""",
            "no intercept",
        ),
        (
            "03-subset-selection",
            "bic-index",
            """results, n = lab.given("bic-index")
bic = n * np.log(results.RSS / n) + (results.index + 1) * np.log10(n)
bic_columns = results.loc[bic.idxmin(), "predictors"]""",
            "Line 2: `log10`, as it is used here, does not give",
        ),
        (
            "06-lasso",
            "first-fit",
            """Z, y, lam = lab.given("first-fit")
sparse_slopes = pd.Series(Lasso(alpha=lam / 2 * len(y)).fit(Z, y).coef_, Z.columns)""",
            "brackets included",
        ),
        (
            "04-cross-validation",
            "search-cost",
            """X, Y, sigma = lab.given("search-cost")
gaps = [
    [(path_mse(v, X, a, X, b) - path_mse(v, X, a, X, a))[1] for v in ([0], forward_order(X, a, 1))]
    for a, b in zip(Y, np.roll(Y, -1, axis=0))
]
spent = len(Y) * np.mean(gaps, axis=0) / (2 * sigma**2)""",
            "number of simulated sets",
        ),
    ],
    ids=lambda value: value[:12],
)
def test_near_misses_in_other_labs(tmp_path, lab, question, answer, expected):
    with opened(lab, tmp_path) as run:
        assert expected in check(run, question, answer)


ODD_CODE = """
from dataclasses import dataclass
@dataclass
class Pair:
    left: int = 1
    def __iter__(self):
        yield from (self.left, super().__hash__ is None)
def f(a: int, *rest, key=lambda v: -v, **more) -> float:
    "A docstring."
    global seen
    seen = f"{a:>{len(rest) + 2}}{more!r}"
    match rest:
        case [first, *_] if (twice := first * 2) > 1:
            return key(twice)
    return max(v for v in (a, *rest))
table = np.arange(12.0).reshape(3, 4)
table[1:, ::2] += np.r_[1:3]
try:
    del table[0]
except ValueError as error:
    said = type(error).__name__
result = [f(1, 2, x=3), f(4), seen, said, *Pair(), table[..., -1].tolist(), {**{"a": 1}}]
"""


def test_watching_code_changes_nothing_that_it_does():
    trace, plain = Trace(ast.parse(ODD_CODE).body), {"np": np}
    watched = {"np": np, WATCH: trace}
    exec(ODD_CODE, plain)
    exec("\n".join(map(ast.unparse, trace.statements)), watched)
    assert watched["result"] == plain["result"]
    seen = {ast.unparse(node): values for node, values in trace.values.items()}
    assert seen["first * 2"] == [4] and seen["table[..., -1]"][0].tolist() == [3, 7, 11]


@pytest.mark.parametrize("seed", range(20))
def test_the_line_with_a_planted_fault_is_found_and_no_other(seed):
    """Random chains of steps, written another way, with one step replaced by nonsense."""
    rng = random.Random(seed)
    ways = [
        ("np.sin({}) + x", "x + np.sin({})"),
        ("np.cumsum({}) / 7", "np.add.accumulate({}) * (1 / 7)"),
        ("{} * x - 0.3", "-(0.3 - x * {})"),
        ("np.tanh({0}) + {0}.mean()", "{0}.sum() / 9 + np.tanh({0})"),
    ]
    steps, faulty = [rng.choice(ways) for _ in range(5)], rng.randrange(4)

    def written(way, name, broken=None):
        lines = [f"{name}0 = x"] + [
            f"{name}{n + 1} = "
            + ("np.cos({} ** 2)" if n == broken else step[way]).format(f"{name}{n}")
            for n, step in enumerate(steps)
        ]
        return "\n".join([*lines, f"answer = {name}5"])

    def answer_of(code):
        exec(code, names := dict(setup))
        return take_answer(question, names["answer"])

    setup = {"np": np, "x": np.random.default_rng(seed).normal(size=9)}
    question = Question("q", "answer", Kind.ARRAY, inputs={"x": encode(setup["x"])})
    question.reference = answer_of(written(0, "a"))
    question.guide = guide_to(question, [written(0, "a")], setup)
    theirs = written(1, "b", faulty)
    attempt = Attempt(question, ast.parse(theirs).body)
    replay = Replay(attempt, dict(setup))
    assert replay.answer(question, watched=True) == answer_of(theirs)
    *_, last = Locator(question, Flow(attempt), replay).causes()
    assert last.line == faulty + 2


def test_plain_text_keeps_code_as_it_is():
    assert as_plain_text(r"**No.** `f(**a) * b` is *not* $\hat{y}$") == "No. f(**a) * b is not haty"
