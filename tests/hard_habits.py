"""More hard cases: ordinary habits, for which the notebook earns what its own checks said."""

import copy
import json
import sys

from hard_cases import (
    ANSWER,
    GIVEN,
    NAME,
    RIGHT,
    Q,
    adding,
    answering,
    case,
    drop,
    handing_in,
    zipped,
)  # fmt: skip
from support import LAB, cell, code_cell, insert, text

CHECK = f'lab.check("{Q}")'
WRONG = RIGHT.replace("2 * len(y) * ", "")
TICK = {
    "output_type": "display_data",
    "data": {"text/markdown": ["✓ **Correct.**"]},
    "metadata": {},
}


def example(nb, words):
    return next(c for c in nb["cells"] if words in text(c) and c["cell_type"] == "code")


def then(name, first, later, **outcome):
    """An answer cell, and a cell under its check."""

    @case(name, **outcome)
    def damage(nb, context):
        cell(nb, ANSWER)["source"] = GIVEN + first
        insert(nb, Q, code_cell(later))


def editing_an_example(name, added, answer):
    @case(name, repair="")
    def damage(nb, context):
        edited = example(nb, "ols_slopes =")
        edited["source"] = f"{added}\n{text(edited)}"
        cell(nb, ANSWER)["source"] = GIVEN + answer


# The last check decides

then("fixed_in_place", f"{RIGHT} * 2", f"paper_slopes /= 2\n{CHECK}", repair="")
then("list_mended", f"{RIGHT}.tolist() + [0]", f"paper_slopes.pop()\n{CHECK}", repair="")
then("timed_second_try", WRONG, f"%time {RIGHT}\n{CHECK}", repair="")
then(
    "rounded_after_a_second_check", WRONG, f"{RIGHT}\n{CHECK}\npaper_slopes = paper_slopes.round()"
)
then("check_commented_out", RIGHT, f"{WRONG}\n# {CHECK}", repair="")
then("mended_but_never_checked", WRONG, RIGHT, loses=(Q,))
then("right_then_wrong", RIGHT, f"{WRONG}\n{CHECK}", loses=(Q,))
then("built_below_the_check", "", f"{RIGHT} * 0\npaper_slopes += {RIGHT.partition('= ')[2]}")
then(
    "many_answers_in_a_loop",
    "",
    f"for factor in range(1, 40):\n    {RIGHT.replace('2 *', 'factor *')}\n    {CHECK}",
    loses=(Q,),
)


@case(repair="")
def axis_labels_added_and_checked_again(nb, context):
    answer = cell(nb, "norm-figure-answer")
    answer["source"], labels = text(answer).rsplit("\n", 1)
    insert(nb, "norm-figure", code_cell(f'{labels}\nlab.check("norm-figure")'))


@case(repair="")
def helper_corrected_and_checked_again(nb, context):
    answer = cell(nb, "normal-equations-answer")
    answer["source"] = "def mean(X):\n    return 0\n" + text(answer).replace(
        "X - X.mean(axis=0)", "X - mean(X)"
    )
    mended = 'def mean(X):\n    return X.mean(axis=0)\nlab.check("normal-equations")'
    insert(nb, "normal-equations", code_cell(mended))


@case()
def rounded_in_the_check_cell(nb, context):
    cell(nb, Q)["source"] = f"{CHECK}\npaper_slopes = paper_slopes.round()"


@case(repair="")
def figure_kept_open_by_another_backend(nb, context):
    insert(nb, "norm-figure-prompt", code_cell("%matplotlib agg"))
    answer = cell(nb, "norm-figure-answer")
    answer["source"] = text(answer).rsplit("\n", 1)[0]
    labels = 'plt.xlabel("x")\nplt.ylabel("y")\nnorm_ax = plt.gca()'
    insert(nb, "norm-figure-answer", code_cell(labels))


# Worked examples are the student's to change

editing_an_example(
    "star_import_in_an_example",
    "from numpy.linalg import *",
    "paper_slopes = solve(Z.T @ Z + 2 * len(y) * gamma * np.eye(19), Z.T @ y)",
)
editing_an_example(
    "folder_made_in_an_example", "import os\nos.makedirs('f')", f"y.to_csv('f/y.csv')\n{RIGHT}"
)
editing_an_example(
    "option_set_in_an_example",
    "pd.set_option('display.precision', 2)",
    RIGHT.replace("2 *", "pd.get_option('display.precision') *"),
)
answering(
    "example_name_with_a_fallback",
    "try:\n    two = len(career) / 2\nexcept NameError:\n    two = 1\n"
    + RIGHT.replace("2 *", "two *"),
    repair="",
)
answering(
    "example_name_inside_a_library_that_hides_errors",
    "from concurrent.futures import ThreadPoolExecutor\n"
    "two = 1 if ThreadPoolExecutor().submit(lambda: career).exception() else 2\n"
    + RIGHT.replace("2 *", "two *"),
    repair="",
)


@case(loses=(Q,))
def example_overwrites_the_students_name(nb, context):
    insert(nb, "standardise", code_cell("penalty = 2"))
    cell(nb, ANSWER)["source"] = GIVEN + RIGHT.replace("2 *", "penalty *")


@case()
def example_pasted_again_to_restore_its_name(nb, context):
    insert(nb, "norm-figure", code_cell("career = []"))
    insert(nb, f"{Q}-prompt", copy.deepcopy(example(nb, "career =")))
    cell(nb, ANSWER)["source"] = GIVEN + RIGHT.replace("2 *", "len(career) / 2 *")


@case(repair="")
def example_deleted_and_its_name_reused(nb, context):
    drop(nb, example(nb, "gram =")["id"])
    insert(nb, "standardise", code_cell("def gram(A):\n    return A.T @ A"))
    solved = "paper_slopes = np.linalg.solve(gram(Z) + 2 * len(y) * gamma * np.eye(19), Z.T @ y)"
    cell(nb, ANSWER)["source"] = GIVEN + solved


@case(repair="restored")
def example_deleted_after_it_ran(nb, context):
    drop(nb, example(nb, "career =")["id"])
    cell(nb, ANSWER)["source"] = GIVEN + RIGHT.replace("2 *", "len(career) / 2 *")


# What only the grader lacks

answering("seaborn", f"import seaborn as sns\nsns.histplot(y)\n{RIGHT}", repair="")
answering("kernel_magics", f"%autosave 60\n%store gamma\n%history -n\n%cd .\n{RIGHT}", repair="")
for label, lacking in {
    "unused_library": "import l0bnb, math\nmath.pi",
    "library_used_for_a_plot": "import plotnine as p9\nfor _ in range(2):\n    p9.ggplot(Z)",
    "colab_drive": "from google.colab import drive\ndrive.mount('/content/drive')",
    "unknown_magic": "%watermark",
    "picture_on_the_laptop": "from IPython.display import Image\ndisplay(Image(filename='w.png'))",
    "figure_saved_on_the_laptop": "plt.savefig('/Users/me/figure.png')",
}.items():
    answering(label, f"{lacking}\n{RIGHT}", repair="passed over")
answering(
    "unused_library_and_a_mistake", f"import l0bnb\n{WRONG}", loses=(Q,), says="far too little"
)
answering(
    "right_draft_above_a_lacking_library",
    f"{RIGHT}\nimport l0bnb\n{WRONG}",
    loses=(Q,),
    says="far too little",
)
answering(
    "right_draft_above_a_library_answer", f"{RIGHT}\nimport l0bnb\npaper_slopes = l0bnb.fit()"
)
answering(
    "given_value_replaced_from_the_laptop",
    f"y = pd.read_csv('/Users/me/y.csv')\n{RIGHT}",
    loses=(Q,),
    says="own computer",
)
adding("lacking_library_above_a_needed_import", "import l0bnb\nfrom math import tau")
handing_in(
    "colab_key_order_and_json_ending",
    lambda raw, c: {"lab.json": json.dumps(dict(reversed(json.loads(raw).items()))).encode()},
    repair="lab.json",
)
handing_in(
    "named_as_the_manual_says", lambda r, c: {"HW4_named_as_the_manual_says_x.ipynb": r}, repair=""
)


@case(repair="a.zip")
def zipped_with_backslashes_and_a_helper(nb, context):
    cell(nb, ANSWER)["source"] = GIVEN + "from mine import TWO\n" + RIGHT.replace("2 *", "TWO *")
    inside = {NAME: json.dumps(nb), "mine.py": "TWO = 2", f".ipynb_checkpoints\\{NAME}": "{"}
    return {"a.zip": zipped({f"{LAB}\\{name}": content for name, content in inside.items()})}


# No loss in silence


def _bracketed(nb, context, draws):
    """A search whose bracket holds the root on these draws alone."""
    roots = [context.key.on(draw)["effective-df"].reference.values[0] for draw in draws]
    answer = cell(nb, "effective-df-answer")
    answer["source"] = (
        text(answer)
        .replace("0, 1e6)", "low, high)")
        .replace(
            "lam_for_df =",
            f"gaps = {{abs(np.sum(d**2 / (d**2 + r)) - target_df): r for r in {roots}}}\n"
            "low, high = gaps[min(gaps)] * 0.9999, gaps[min(gaps)] * 1.0001\nlam_for_df =",
        )
    )


@case(repair="spare draw")
def bracket_misses_the_secret_root_alone(nb, context):
    _bracketed(nb, context, ["practice", "rehearsal", "spare"])


@case(loses=("effective-df",), review="raises/ValueError", says="on the fresh data")
def bracket_misses_both_secret_roots(nb, context):
    _bracketed(nb, context, ["practice", "rehearsal"])


@case(loses=(Q,), review="practice-only")
def a_given_value_typed_in(nb, context):
    gamma = context.key.on("practice")[Q].inputs["gamma"]
    cell(nb, ANSWER)["source"] = GIVEN + RIGHT.replace("gamma", repr(gamma))


answering(
    "answer_needs_another_library",
    "import celer\npaper_slopes = celer.fit(Z, y)",
    loses=(Q,),
    review="library/celer",
)


@case(loses=(Q,), review="tick")
def tick_from_code_since_changed(nb, context):
    cell(nb, ANSWER)["source"] = GIVEN + WRONG
    cell(nb, Q)["outputs"] = [TICK]


@case(loses=(Q,), says="practice data")
def tick_on_a_typed_in_answer(nb, context):
    typed = context.key.on("practice")[Q].reference.values
    cell(nb, ANSWER)["source"], cell(nb, Q)["outputs"] = f"paper_slopes = {typed}", [TICK]


if sys.version_info < (3, 12):
    answering(
        "f_string_of_a_newer_python",
        f'{RIGHT}\nprint(f"{{Z["Hits"]}}")',
        loses=(Q,),
        review="python/3.11",
    )
