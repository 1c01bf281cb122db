"""Students' notebook habits for the differential test, model-written from the handouts alone."""

import re
import textwrap

HABITS = {}
LAPTOP = {
    "google/colab/__init__.py": "from . import drive, files\n",
    "google/colab/drive.py": "def mount(path, force_remount=False):\n    print('Mounted', path)\n",
    "google/colab/files.py": "def download(name):\n    print('Downloading', name)\n",
    "l0bnb.py": "def fit_path(*args, **kwargs):\n    return []\n",
    "missingno.py": "def matrix(frame):\n    print('Missing values:', frame.isna().sum().sum())\n",
    "plotly/__init__.py": "",
    "plotly/express.py": (
        "class Figure:\n    def show(self):\n        pass\n\n\n"
        "def line(*args, **kwargs):\n    return Figure()\n"
    ),
    "my_plots.py": "def banner(text):\n    print('==', text, '==')\n",
    "my_style.mplstyle": "axes.grid: True\n",
    "lecture_notes.txt": "Standardise first.\n",
    "old_scores.csv": "week,score\n1,7\n2,9\n3,8\n",
    "whiteboard.pgm": b"P5\n2 2\n255\n\x00\x55\xaa\xff",
    "drive/MyDrive/stats/todo.txt": "Finish the lab.\n",
}

ASSIGNED = r"^([A-Za-z]\w*) = "
DEFINED = r"^def (\w+)\("
LOADED = r"^(\w+) = lab\.data\("


def habit(function):
    HABITS[function.__name__] = function
    return function


# Finding and editing cells. A cell that is gone is None, and editing None does nothing.


def find(cells, cell_id):
    return next((cell for cell in cells if cell.get("id") == cell_id), None)


def answer(cells, q):
    return find(cells, f"{q.id}-answer")


def check(cells, q):
    return find(cells, q.id)


def position(cells, cell):
    return next((i for i, other in enumerate(cells) if other is cell), None)


def setups(cells):
    marks = [(c, c["metadata"].get("nbgrader", {})) for c in cells if c["cell_type"] == "code"]
    return [cell for cell, mark in marks if mark.get("locked") and not mark.get("grade")]


def examples(cells):
    return [
        cell
        for cell in cells
        if cell["cell_type"] == "code"
        and not {"nbgrader", "added"} & set(cell["metadata"])
        and cell.get("id") != "summary"
    ]


def earlier(cells, q):
    return examples(cells[: position(cells, answer(cells, q)) or 0])


def pick(rng, options):
    return rng.choice(options) if options else None


def example_name(cells, q, rng, pattern=ASSIGNED):
    """An earlier worked example and a name that it defines, or (None, None)."""
    found = [(c, n) for c in earlier(cells, q) for n in re.findall(pattern, c["source"], re.M)]
    return pick(rng, found) or (None, None)


def code(source):
    return {
        "cell_type": "code",
        "metadata": {"added": True},
        "source": source,
        "outputs": [],
        "execution_count": None,
    }


def above(cells, cell, *sources):
    if (at := position(cells, cell)) is not None:
        cells[at:at] = map(code, sources)


def below(cells, cell, *sources):
    if (at := position(cells, cell)) is not None:
        cells[at + 1 : at + 1] = map(code, sources)


def at_top(cells, *sources):
    opening = setups(cells)[:2]
    below(cells, opening[-1] if opening else None, *sources)


def remove(cells, cell):
    cells[:] = [other for other in cells if other is not cell]


def move_below(cells, cell, anchor):
    if cell and anchor and cell is not anchor:
        remove(cells, cell)
        cells.insert(position(cells, anchor) + 1, cell)


def write(cell, source):
    if cell:
        cell["source"] = source


def append(cell, source):
    if cell:
        cell["source"] = cell["source"].rstrip("\n") + "\n" + source


def prepend(cell, source):
    """Put `source` first, but under any cell magic and the answer's opening comment."""
    if cell:
        head = re.match(r"(%%.*\n)*(# Answer:.*\n)?", cell["source"]).group()
        cell["source"] = head + source + "\n" + cell["source"][len(head) :]


def cell_magic(cell, magic):
    if cell:
        cell["source"] = magic + "\n" + cell["source"]


def body(source):
    return re.sub(r"^# Answer:.*\n", "", source).strip("\n")


def indent(source):
    return textwrap.indent(body(source), "    ")


def attempt(q, rng):
    return body(rng.choice([q.right, q.right, q.wrong]))


def checking(q):
    return f'lab.check("{q.id}")'


def rewrite(cells, q, source):
    write(answer(cells, q), f"# Answer: {q.id}\n{body(source)}")


def depend(cells, q, rng, condition, first=""):
    """Let `condition` decide whether the answer is right, keeping what other habits wrote."""
    yes, no = (q.right, q.wrong) if rng.random() < 0.75 else (q.wrong, q.right)
    source = f"{first}\nif {condition}:\n{indent(yes)}\nelse:\n{indent(no)}".lstrip("\n")
    if cell := answer(cells, q):
        if body(cell["source"]) in (body(q.right), body(q.wrong)) or "YOUR CODE" in cell["source"]:
            rewrite(cells, q, source)
        else:
            append(cell, source)


def somewhere_before(cells, q, rng, source):
    """Put `source` at the end of an earlier worked example, or in a cell of its own."""
    cell = pick(rng, earlier(cells, q))
    if cell and rng.random() < 0.6:
        append(cell, source)
    elif cell:
        below(cells, cell, source)
    else:
        above(cells, answer(cells, q), source)


def spoil_in_place(q):
    name = q.variable
    return {
        "number": f"{name} *= 2",
        "array": f"{name}[0] += 1",
        "series": f"{name}.iloc[0] += 1",
        "table": f"{name}.drop({name}.index[0], inplace=True)",
        "set": f"{name}.pop() if isinstance({name}, list) else {name}.clear()",
        "ordering": f"{name}.reverse()",
        "figure": f"{name}.clear()",
        "function": f"{name} = {name}.__name__",
    }[q.kind]


# Checking


@habit
def fix_in_a_new_cell_and_check_again(cells, q, rng):
    rewrite(cells, q, q.wrong)
    fix = [body(q.right), checking(q)]
    below(cells, check(cells, q), *rng.choice([fix, ["\n".join(fix)]]))


@habit
def fix_under_the_check_without_checking(cells, q, rng):
    rewrite(cells, q, q.wrong)
    below(cells, check(cells, q), body(q.right))


@habit
def try_another_way_and_check_again(cells, q, rng):
    below(cells, check(cells, q), f"# another way?\n{body(q.wrong)}\n{checking(q)}")


@habit
def change_in_place_after_the_check(cells, q, rng):
    below(cells, check(cells, q), spoil_in_place(q), *rng.choice([[], [checking(q)]]))


@habit
def change_through_an_alias_and_check_again(cells, q, rng):
    change = re.sub(rf"\b{q.variable}\b", "scratch", spoil_in_place(q))
    below(cells, check(cells, q), f"scratch = {q.variable}", change, checking(q))


@habit
def back_up_experiment_and_restore(cells, q, rng):
    backup = f"import copy\nbackup = copy.copy({q.variable})"
    trial = f"{body(q.wrong)}\n{checking(q)}"
    below(cells, check(cells, q), backup, trial, f"{q.variable} = backup", checking(q))


@habit
def round_for_display(cells, q, rng):
    anchor = rng.choice([check, check, answer])(cells, q)
    below(cells, anchor, f"{q.variable} = np.round({q.variable}, 1)\n{q.variable}")


@habit
def check_between_two_attempts_in_one_cell(cells, q, rng):
    first, second = rng.sample([body(q.right), body(q.wrong)], 2)
    rewrite(cells, q, f"{first}\n{checking(q)}\n{second}")
    if rng.random() < 0.5:
        remove(cells, check(cells, q))


@habit
def comment_out_a_check(cells, q, rng):
    quiet = rng.choice([f"# {checking(q)}", f"'''\n{checking(q)}\n'''"])
    if rng.random() < 0.5:
        write(check(cells, q), quiet)
    else:
        below(cells, check(cells, q), f"{body(q.wrong)}\n{quiet}")


@habit
def check_through_an_alias(cells, q, rng):
    alias, call = rng.choice(
        [
            ("chk = lab.check", f"chk({q.id!r})"),
            ("grader = lab", f"grader.check({q.id!r})"),
            (f"question = {q.id!r}", "lab.check(question)"),
        ]
    )
    somewhere_before(cells, q, rng, alias)
    below(cells, check(cells, q), attempt(q, rng), call)


@habit
def check_everything_in_a_loop_at_the_end(cells, q, rng):
    ids = [c["id"].removesuffix("-answer") for c in cells if c.get("id", "").endswith("-answer")]
    below(cells, check(cells, q), attempt(q, rng))
    cells.append(code(f"for question in {ids}:\n    lab.check(question)"))


@habit
def check_each_variant_in_a_loop(cells, q, rng):
    variants = f"    if variant:\n{indent(indent(q.right))}\n    else:\n{indent(indent(q.wrong))}"
    loop = f"for variant in {rng.sample([0, 1], 2)}:\n{variants}\n    {checking(q)}"
    below(cells, check(cells, q), loop)


@habit
def check_only_when_debugging(cells, q, rng):
    somewhere_before(cells, q, rng, f"DEBUG = {rng.choice([True, False])}")
    below(cells, check(cells, q), f"{attempt(q, rng)}\nif DEBUG:\n    {checking(q)}")


@habit
def check_inside_a_function(cells, q, rng):
    above(cells, answer(cells, q), f"def am_i_right():\n    return {checking(q)}")
    below(cells, check(cells, q), attempt(q, rng), rng.choice(["am_i_right()", "am_i_right"]))


@habit
def check_that_an_error_keeps_from_running(cells, q, rng):
    below(cells, check(cells, q), f"{attempt(q, rng)}\nprint(reslt)\n{checking(q)}")


@habit
def check_and_take_hints_before_answering(cells, q, rng):
    above(cells, answer(cells, q), checking(q), *[f'lab.hint("{q.id}")'] * rng.randint(1, 4))


@habit
def replace_the_check_cell(cells, q, rng):
    typed = [checking(q), f"lab.check( {q.id!r} );", f"lab.check({q.variable!r})", "lab.summary()"]
    below(cells, check(cells, q), rng.choice(typed))
    remove(cells, check(cells, q))


# Magics and the shell


@habit
def time_the_answer_cell(cells, q, rng):
    cell_magic(answer(cells, q), "%%time")


@habit
def put_the_cell_magic_under_the_comment(cells, q, rng):
    prepend(answer(cells, q), rng.choice(["%%time", "%%capture", "%time"]))


@habit
def time_one_line(cells, q, rng):
    if cell := answer(cells, q):
        magic = rng.choice(["%time ", "%time ", "%timeit -n1 -r1 "])
        write(
            cell, re.sub(rf"^(?={q.variable} = .*[^(\[{{,\n]$)", magic, cell["source"], flags=re.M)
        )


@habit
def time_a_second_check(cells, q, rng):
    forms = [f"%time {checking(q)}", f"%%time\n{checking(q)}"]
    below(cells, check(cells, q), attempt(q, rng), rng.choice(forms))


@habit
def capture_noisy_output(cells, q, rng):
    cell = pick(rng, [answer(cells, q), *earlier(cells, q)[-1:]])
    cell_magic(cell, rng.choice(["%%capture", "%%capture noise", "%%capture --no-stderr"]))


@habit
def read_back_captured_output(cells, q, rng):
    above(cells, answer(cells, q), "%%capture progress\nprint('converged')")
    depend(cells, q, rng, "'converged' in progress.stdout")


@habit
def open_with_favourite_magics(cells, q, rng):
    magics = ["%autosave 60", "%load_ext autoreload\n%autoreload 2", "%precision 3", "%xmode Plain"]
    magics.append("%config InlineBackend.figure_format = 'retina'")
    lines = "\n".join(rng.sample(magics, 2))
    if rng.random() < 0.5:
        at_top(cells, lines)
    else:
        prepend(answer(cells, q), lines)


@habit
def look_around_with_magics(cells, q, rng):
    looks = ["%who", "%whos ndarray", "%history -n 1-2", "%pwd", "pwd", "%ls", "np.mean?", "!ls"]
    prepend(answer(cells, q), rng.choice(looks))


@habit
def list_variables_to_see_what_exists(cells, q, rng):
    if name := example_name(cells, q, rng)[1]:
        depend(cells, q, rng, f"{name!r} in known", "known = %who_ls")


@habit
def store_a_value_in_a_file(cells, q, rng):
    prepend(answer(cells, q), "n_folds = 5\n%store n_folds >folds.txt")


@habit
def choose_a_matplotlib_backend(cells, q, rng):
    backend = rng.choice(["inline", "inline", "agg", "notebook", "widget"])
    cell = pick(rng, [answer(cells, q), *earlier(cells, q)[:1]])
    prepend(cell, f"%matplotlib {backend}")


@habit
def pip_install_what_is_already_there(cells, q, rng):
    options = "-q --no-index --dry-run --disable-pip-version-check"
    prepend(answer(cells, q), f"{rng.choice('!%')}pip install {options} numpy")


@habit
def keep_shell_output_in_a_variable(cells, q, rng):
    somewhere_before(cells, q, rng, "echoed = !echo ready")
    depend(cells, q, rng, "echoed[0] == 'ready'")


@habit
def write_a_module_and_import_it(cells, q, rng):
    module = f"helpers_{rng.randrange(10**6)}"
    above(cells, answer(cells, q), f"%%writefile {module}.py\ndef twice(v):\n    return 2 * v")
    depend(cells, q, rng, "twice(2) == 4", f"from {module} import twice")


@habit
def write_the_answer_to_a_script_and_run_it(cells, q, rng):
    script = f"attempt_{rng.randrange(10**6)}.py"
    above(cells, answer(cells, q), f"%%writefile {script}\n{attempt(q, rng)}")
    rewrite(cells, q, f"%run -i {script}")


# Worked examples


@habit
def delete_worked_examples(cells, q, rng):
    shown = examples(cells)
    for cell in rng.sample(shown, min(len(shown), rng.choice([1, 2, 99]))):
        remove(cells, cell)


@habit
def delete_an_example_that_the_answer_needs(cells, q, rng):
    cell, name = example_name(cells, q, rng)
    if cell:
        prepend(answer(cells, q), f"print(type({name}))")
        remove(cells, cell)


@habit
def swap_two_examples(cells, q, rng):
    if len(shown := earlier(cells, q)) > 1:
        i, j = (position(cells, cell) for cell in rng.sample(shown, 2))
        cells[i], cells[j] = cells[j], cells[i]


@habit
def drag_an_example_under_the_answer(cells, q, rng):
    cell, name = example_name(cells, q, rng)
    if cell:
        depend(cells, q, rng, f"{name!r} in dir()")
        move_below(cells, cell, answer(cells, q))


@habit
def paste_an_example_again_to_reset_it(cells, q, rng):
    cell, name = example_name(cells, q, rng, LOADED)
    if cell:
        above(cells, answer(cells, q), f"{name} = {name}.head()", cell["source"])
        depend(cells, q, rng, f"len({name}) > 5")


@habit
def paste_an_example_into_the_answer(cells, q, rng):
    if cell := pick(rng, earlier(cells, q)[:2]):
        rng.choice([prepend, append])(answer(cells, q), cell["source"])


@habit
def change_a_seed_or_label_in_an_example(cells, q, rng):
    if cell := pick(rng, earlier(cells, q)):
        source = re.sub(r"(default_rng\(|random_state=)\d+", r"\g<1>42", cell["source"])
        write(cell, source.replace('xlabel="', 'xlabel="My ') + "\n# got it")


@habit
def answer_at_the_end_of_an_example(cells, q, rng):
    if shown := earlier(cells, q):
        append(shown[-1], attempt(q, rng))
        rewrite(cells, q, "# see above")


@habit
def break_an_example_half_way(cells, q, rng):
    cell, name = example_name(cells, q, rng)
    if cell:
        typo = rng.choice(["pritn('here')", "1 / 0", "print('here'"])
        write(cell, re.sub(rf"^(?={name} = )", typo + "\n", cell["source"], count=1, flags=re.M))
        depend(cells, q, rng, f"{name!r} in globals()")


@habit
def use_an_example_variable(cells, q, rng):
    if name := example_name(cells, q, rng, rng.choice([ASSIGNED, DEFINED]))[1]:
        depend(cells, q, rng, f"{name} is not None")


@habit
def use_what_an_example_loop_left_behind(cells, q, rng):
    if name := example_name(cells, q, rng, r"^for ([A-Za-z]\w*)")[1]:
        depend(cells, q, rng, "shown", f'shown = f"last: {{type({name})}}"')


@habit
def fall_back_when_an_example_variable_is_missing(cells, q, rng):
    if name := example_name(cells, q, rng)[1]:
        caught = rng.choice(["except NameError", "except Exception", "except"])
        probe = f"try:\n    {name}\n    have_it = True\n{caught}:\n    have_it = False"
        depend(cells, q, rng, "have_it", probe)


@habit
def look_up_an_example_variable_by_string(cells, q, rng):
    if name := example_name(cells, q, rng)[1]:
        forms = ["globals().get({})", "eval({})", "vars()[{}]", "get_ipython().user_ns.get({})"]
        spelt = rng.choice([repr(name), f"{name[:1]!r} + {name[1:]!r}"])
        depend(cells, q, rng, rng.choice(forms).format(spelt) + " is not None")


@habit
def name_an_example_variable_in_a_formula(cells, q, rng):
    if name := example_name(cells, q, rng, LOADED)[1]:
        patsy = f"import patsy\nrows = patsy.dmatrix('np.arange(len({name}))')"
        query = f"rows = pd.DataFrame({{'k': range(9)}}).query('k < @{name}.size')"
        depend(cells, q, rng, "len(rows) > 5", rng.choice([patsy, query]))


@habit
def use_the_last_output(cells, q, rng):
    somewhere_before(cells, q, rng, "6 * 7")
    seen = rng.choice(["[_]", "[_, __, ___]", "Out.values()"])
    depend(cells, q, rng, f"any(type(v) is int and v == 42 for v in {seen})")


@habit
def take_the_answer_from_underscore(cells, q, rng):
    above(cells, answer(cells, q), f"{attempt(q, rng)}\n{q.variable}")
    rewrite(cells, q, f"{q.variable} = _")


@habit
def overwrite_an_example_variable(cells, q, rng):
    cell, name = example_name(cells, q, rng)
    if cell:
        below(cells, cell, f"{name} = 'mine'")
        depend(cells, q, rng, f"isinstance({name}, str)")


@habit
def change_example_data_in_place(cells, q, rng):
    if name := example_name(cells, q, rng, LOADED)[1]:
        changes = ["{0}['mine'] = 1", "{0}.insert(0, 'mine', 1)", "df = {0}\ndf['mine'] = 1"]
        changes.append("def mark(frame):\n    frame['mine'] = 1\n\nmark({0})")
        append(earlier(cells, q)[-1], rng.choice(changes).format(name))
        depend(cells, q, rng, f"'mine' in {name}")


@habit
def reach_an_example_variable_through_a_closure(cells, q, rng):
    if name := example_name(cells, q, rng)[1]:
        at_top(cells, rng.choice(["peek = lambda: {}", "def peek():\n    return {}"]).format(name))
        depend(cells, q, rng, "peek() is not None")


@habit
def reuse_an_example_name_for_a_helper(cells, q, rng):
    if name := example_name(cells, q, rng, rng.choice([ASSIGNED, DEFINED]))[1]:
        helper = f"def {name}(*args):\n    return 'mine'"
        if rng.random() < 0.5:
            at_top(cells, helper)
        else:
            above(cells, answer(cells, q), helper)
        depend(cells, q, rng, f"callable({name}) and {name}.__code__.co_varnames == ('args',)")


@habit
def count_progress_in_the_examples(cells, q, rng):
    at_top(cells, "done = []\n\ndef tick():\n    done.append(1)")
    shown = earlier(cells, q)[-3:]
    for cell in shown:
        append(cell, rng.choice(["tick()", "done.append(1)", "done += [1]"]))
    depend(cells, q, rng, f"len(done) == {len(shown)}")


@habit
def rely_on_an_example_between_answer_and_check(cells, q, rng):
    if shown := earlier(cells, q):
        append(shown[-1], attempt(q, rng))
        move_below(cells, shown[-1], answer(cells, q))


# State that no variable shows


@habit
def star_import(cells, q, rng):
    module = rng.choice(["numpy", "math", "statistics", "scipy.special", "pylab"])
    somewhere_before(cells, q, rng, f"from {module} import *")
    depend(cells, q, rng, rng.choice(["sqrt(4) == 2", "sum is np.sum", "'mean' in dir()"]))


@habit
def shadow_a_builtin_or_a_library(cells, q, rng):
    name = rng.choice(["sum", "min", "max", "list", "len", "range", "pd", "lab"])
    anchor = rng.choice([check(cells, q), *earlier(cells, q)[-1:]])
    below(cells, anchor, f"{name} = 0.05")


@habit
def set_a_library_option_and_rely_on_it(cells, q, rng):
    setting, sign = rng.choice(
        [
            ("pd.set_option('display.precision', 2)", "pd.get_option('display.precision') == 2"),
            ("pd.options.display.max_rows = 7", "pd.options.display.max_rows == 7"),
            ("np.set_printoptions(precision=2)", "str(np.array([1 / 3])) == '[0.33]'"),
            ("np.seterr(divide='ignore')", "np.geterr()['divide'] == 'ignore'"),
            ("plt.rc('lines', linewidth=3)", "plt.rcParams['lines.linewidth'] == 3"),
            ("plt.style.use('ggplot')", "plt.rcParams['axes.grid']"),
            ("%env LAB_MODE=final", "os.environ.get('LAB_MODE') == 'final'"),
        ]
    )
    somewhere_before(cells, q, rng, setting)
    depend(cells, q, rng, sign, "import os" if "os." in sign else "")


@habit
def ask_sklearn_for_pandas_output(cells, q, rng):
    setting = "from sklearn import set_config\nset_config(transform_output='pandas')"
    somewhere_before(cells, q, rng, setting)
    scale = "from sklearn.preprocessing import StandardScaler"
    depend(cells, q, rng, "hasattr(StandardScaler().fit_transform(np.eye(2)), 'iloc')", scale)


@habit
def filter_warnings(cells, q, rng):
    action = rng.choice(["ignore", "error"])
    somewhere_before(
        cells, q, rng, f"import warnings\nwarnings.simplefilter({action!r}, RuntimeWarning)"
    )
    prepend(answer(cells, q), "floor = np.log(np.zeros(1))")


@habit
def seed_once_and_draw_in_several_cells(cells, q, rng):
    module = rng.choice(["numpy.random", "random"])
    short = module.replace("numpy", "np")
    start = "import numpy as np" if "." in module else "import random"
    cells.insert(0, code(f"{start}\n{short}.seed({rng.randrange(100)})"))
    somewhere_before(cells, q, rng, f"{short}.random()")
    depend(cells, q, rng, f"{short}.random() < 0.5")


@habit
def share_one_generator_between_cells(cells, q, rng):
    at_top(cells, f"my_rng = np.random.default_rng({rng.randrange(100)})")
    somewhere_before(cells, q, rng, "print(my_rng.normal(size=3))")
    depend(cells, q, rng, "my_rng.random() < 0.5")


@habit
def expect_a_figure_to_stay_open(cells, q, rng):
    somewhere_before(cells, q, rng, "plt.figure()\nplt.plot([1, 2, 3])")
    depend(cells, q, rng, rng.choice(["not plt.get_fignums()", "not plt.gca().lines"]))


@habit
def finish_the_plot_in_the_next_cell(cells, q, rng):
    lines = ["plt.xlabel('')", "plt.plot([0, 1], [0, 1])", "plt.clf()", "plt.close('all')"]
    if q.kind == "figure":
        lines += [f"{q.variable} = plt.gca()", f"{q.variable}.set_ylabel('')"] * 2
    below(cells, answer(cells, q), rng.choice(lines))


@habit
def show_the_plot_and_then_take_the_axes(cells, q, rng):
    take = f"\n{q.variable} = plt.gca()" if q.kind == "figure" else ""
    append(answer(cells, q), rng.choice(["plt.show()", "plt.savefig('mine.png', dpi=30)"]) + take)


@habit
def draw_on_an_example_figure(cells, q, rng):
    if example_name(cells, q, rng, r"^fig, (ax) = ")[1]:
        depend(cells, q, rng, "len(ax.lines) > 1", "ax.axhline(0)")


@habit
def save_a_file_and_read_it_later(cells, q, rng):
    name = f"saved_{rng.randrange(10**6)}.csv"
    somewhere_before(cells, q, rng, f"pd.DataFrame({{'k': [1, 2]}}).to_csv({name!r})")
    depend(cells, q, rng, f"len(pd.read_csv({name!r})) == 2")


# Extra libraries, and things that only the student's machine has


@habit
def import_seaborn(cells, q, rng):
    uses = ["", "\nsns.set_theme()", "\nsns.histplot([1, 2, 2, 3])\nplt.show()"]
    prepend(answer(cells, q), "import seaborn as sns" + rng.choice(uses))


@habit
def import_seaborn_early_and_plot_later(cells, q, rng):
    somewhere_before(cells, q, rng, "import seaborn as sns")
    prepend(answer(cells, q), "for k in range(2):\n    sns.heatmap(np.eye(2))\n    plt.show()")


@habit
def import_a_laptop_library_and_never_use_it(cells, q, rng):
    lines = ["import l0bnb", "from l0bnb import fit_path", "import plotly.express as px"]
    lines += ["from my_plots import *", "import os, missingno, math", "import l0bnb; import math"]
    prepend(answer(cells, q), rng.choice(lines))


@habit
def paste_a_block_of_imports_at_the_top(cells, q, rng):
    lines = ["import math", "from l0bnb import fit_path", "import missingno as msno"]
    at_top(cells, "\n".join(rng.sample(lines, 3)))
    depend(cells, q, rng, "math.isfinite(1)")


@habit
def import_a_needed_and_a_laptop_library_together(cells, q, rng):
    depend(cells, q, rng, "operator.lt(1, 2)", "import l0bnb, operator")


@habit
def plot_with_a_laptop_library_first(cells, q, rng):
    plot = rng.choice(["px.line(y=[1, 2]).show()", "sketch = px.line(y=[1, 2])\nsketch.show()"])
    if rng.random() < 0.5:
        at_top(cells, "import plotly.express as px")
    else:
        plot = "import plotly.express as px\n" + plot
    prepend(answer(cells, q), plot)


@habit
def use_a_laptop_library_inside_a_loop(cells, q, rng):
    steps = rng.sample(["    my_plots.banner(step)", "    steps_done += 1"], 2)
    loop = "\n".join(["steps_done = 0", "for step in range(3):", "    import my_plots", *steps])
    depend(cells, q, rng, "steps_done == 3", loop)


@habit
def use_a_laptop_library_inside_a_function(cells, q, rng):
    helper = "def inspect_then_count(frame):\n    import missingno\n    missingno.matrix(frame)\n"
    above(cells, answer(cells, q), helper + "    return len(frame)")
    depend(cells, q, rng, "inspect_then_count(pd.DataFrame(np.eye(2))) == 2")


@habit
def import_a_laptop_library_inside_the_answer_function(cells, q, rng):
    if cell := answer(cells, q):
        write(cell, re.sub(r"^def .*:\n", r"\g<0>    import l0bnb\n", cell["source"], flags=re.M))


@habit
def guard_a_laptop_import(cells, q, rng):
    guarded = "try:\n    import google.colab\n    IN_COLAB = True\nexcept ImportError:\n"
    prepend(answer(cells, q), guarded + "    IN_COLAB = False\nprint(IN_COLAB)")


@habit
def look_at_a_laptop_file_first(cells, q, rng):
    looks = [
        "plt.imshow(plt.imread('whiteboard.pgm'))\nplt.show()",
        "print(open('lecture_notes.txt').read())",
        "with open('lecture_notes.txt') as notes:\n    print(notes.read())",
        "old_scores = pd.read_csv('old_scores.csv')\nprint(old_scores.head())",
        "plt.style.use('./my_style.mplstyle')",
        "%run my_plots.py",
    ]
    prepend(pick(rng, [answer(cells, q), *earlier(cells, q)[:1]]), rng.choice(looks))


@habit
def mount_google_drive(cells, q, rng):
    mount = "from google.colab import drive\ndrive.mount('/content/drive')"
    mount += rng.choice(["", "\nimport sys\nsys.path.append('drive/MyDrive/stats')"])
    cell = rng.choice([None, answer(cells, q), *setups(cells)[:1]])
    if cell:
        prepend(cell, mount)
    else:
        cells.insert(0, code(mount))


@habit
def download_from_colab_after_answering(cells, q, rng):
    append(answer(cells, q), "from google.colab import files\nfiles.download('old_scores.csv')")


# Errors, and clearing up


@habit
def hit_an_error_around_the_answer(cells, q, rng):
    errors = ["print(reslt)", "np.ones(2) @ np.ones(3)", "assert False", "{}['Salary']", "if x"]
    rng.choice([prepend, append, append])(answer(cells, q), rng.choice(errors))


@habit
def hit_an_error_between_two_attempts(cells, q, rng):
    first, second = rng.sample([body(q.right), body(q.wrong)], 2)
    rewrite(cells, q, f"{first}\nnp.ones(3).colums\n{second}")


@habit
def leave_the_stub_under_the_answer(cells, q, rng):
    append(answer(cells, q), f"{q.variable} = ...  # YOUR CODE HERE")


@habit
def delete_the_answer_variable(cells, q, rng):
    anchor = rng.choice([check, check, answer])(cells, q)
    below(cells, anchor, rng.choice(["del ", "%xdel "]) + q.variable)


@habit
def delete_an_example_variable_first(cells, q, rng):
    if name := example_name(cells, q, rng)[1]:
        prepend(answer(cells, q), f"del {name}")


@habit
def reset_and_run_the_setup_again(cells, q, rng):
    again = [cell["source"] for cell in setups(cells)] if rng.random() < 0.8 else []
    rng.choice([above, below])(cells, rng.choice([answer, check])(cells, q), "%reset -f", *again)


@habit
def fetch_the_given_values_again(cells, q, rng):
    if q.given_line:
        names = q.given_line.split("=")[0].strip()
        above(cells, answer(cells, q), q.given_line, f"del {names}")
        below(cells, answer(cells, q), q.given_line)


# Moving things about


@habit
def move_the_given_line_to_its_own_cell(cells, q, rng):
    if (cell := answer(cells, q)) and (line := q.given_line.strip()):
        write(cell, re.sub(rf"^{re.escape(line)}\n", "", cell["source"], flags=re.M))
        rng.choice([at_top, lambda cells, source: above(cells, cell, source)])(cells, line)


@habit
def split_a_cell(cells, q, rng):
    if cell := pick(rng, [answer(cells, q), *earlier(cells, q)[-1:]]):
        source = cell["source"]
        if cut := pick(rng, [m.start() for m in re.finditer(r"\n(?=\w+ = |def )", source)]):
            write(cell, source[:cut])
            below(cells, cell, source[cut + 1 :])


@habit
def merge_the_answer_and_its_check(cells, q, rng):
    first, second = answer(cells, q), check(cells, q)
    if first and second:
        kept, lost = rng.sample([first, second], 2)
        write(kept, first["source"] + "\n\n" + second["source"])
        remove(cells, lost)


@habit
def merge_two_examples(cells, q, rng):
    if len(shown := earlier(cells, q)) > 1:
        at = rng.randrange(len(shown) - 1)
        append(shown[at], shown[at + 1]["source"])
        remove(cells, shown[at + 1])


@habit
def drag_the_answer_under_the_check(cells, q, rng):
    move_below(cells, answer(cells, q), check(cells, q))


@habit
def answer_at_the_bottom(cells, q, rng):
    rewrite(cells, q, f"{q.given_line}\n# done at the bottom")
    cells.extend(map(code, [attempt(q, rng), *rng.choice([[], [checking(q)]])]))


@habit
def retype_the_answer_in_a_new_cell(cells, q, rng):
    below(cells, answer(cells, q), attempt(q, rng))
    remove(cells, answer(cells, q))


@habit
def keep_a_stale_copy_of_an_old_attempt(cells, q, rng):
    if cell := answer(cells, q):
        stale = code(rng.choice([q.wrong, f"# old, ignore\n{body(q.wrong)}"]))
        at = position(cells, cell)
        cells.insert(rng.choice([at, at + 1, at + 2, len(cells)]), stale)


@habit
def park_an_old_attempt_where_it_does_not_run(cells, q, rng):
    old = [f"if False:\n{indent(q.wrong)}", f"def old_attempt():\n{indent(q.wrong)}"]
    old += [textwrap.indent(body(q.wrong), "# "), f"%%script false --no-raise-error\n{q.wrong}"]
    below(cells, answer(cells, q), rng.choice(old))


@habit
def turn_the_answer_into_text(cells, q, rng):
    if cell := answer(cells, q):
        source = cell["source"]
        cell["cell_type"] = rng.choice(["markdown", "raw"])
        cell.pop("outputs", None)
        cell.pop("execution_count", None)
        below(cells, cell, *rng.choice([[], [source]]))


@habit
def wrap_the_answer_in_a_function(cells, q, rng):
    work = indent(attempt(q, rng))
    returned = f"def solve():\n{work}\n    return {q.variable}\n\n{q.variable} = solve()"
    declared = f"def solve():\n    global {q.variable}\n{work}\n\nsolve()"
    rewrite(cells, q, rng.choice([returned, declared, f"def solve():\n{work}\n\nsolve()"]))


@habit
def change_a_global_that_the_answer_function_reads(cells, q, rng):
    if q.kind == "function":
        name = q.variable
        versions = f"{body(q.right)}\nnew_way = {name}\n{body(q.wrong)}\nold_way = {name}"
        switch = "    return (new_way if use_new else old_way)(*args, **kwargs)"
        rewrite(cells, q, f"{versions}\nuse_new = True\n\ndef {name}(*args, **kwargs):\n{switch}")
        below(cells, rng.choice([answer, check, check])(cells, q), "use_new = False")
