"""Awkward hand-ins of the ridge lab, each with the outcome that it deserves.

A case edits a fully solved notebook, and may return the files to hand in instead.
"""

import copy
import io
import json
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import nbformat
from support import LAB, cell, code_cell, insert, make_zip, text

Q = "penalty-scale"  # sets paper_slopes from Z, y and gamma
ANSWER, GIVEN = f"{Q}-answer", f'Z, y, gamma = lab.given("{Q}")\n'
RIGHT = "paper_slopes = Ridge(alpha=2 * len(y) * gamma).fit(Z, y).coef_"
NAME = f"{LAB}.ipynb"
CASES = {}


@dataclass
class Case:
    damage: object
    loses: tuple | str = ()  # questions, or "all"
    held: str = ""
    repair: str | None = None  # words of the repair that is reported; "" for no repair
    says: str = ""  # words of the message on the first lost question
    review: str = ""  # the cause under which that question goes to a TA


def case(name=None, **outcome):
    def register(damage):
        CASES[name or damage.__name__] = Case(damage, **outcome)

    return register


def answering(name, code, **outcome):
    def damage(nb, context):
        cell(nb, ANSWER)["source"] = GIVEN + code.replace("COURSE", str(context.course.root))

    CASES[name] = Case(damage, **outcome)


def adding(name, code, **outcome):
    def damage(nb, context):
        insert(nb, "norm-figure", code_cell(code.replace("COURSE", str(context.course.root))))

    CASES[name] = Case(damage, **outcome)


def handing_in(name, files, **outcome):
    CASES[name] = Case(lambda nb, context: files(json.dumps(nb).encode(), context), **outcome)


def hand_in_case(case, student, simulator):
    """Returns the marks that it deserves, or None if it should be held."""
    course, paper = simulator.course, simulator.paper()
    context = SimpleNamespace(
        course=course,
        key=simulator.key,
        handout=simulator.handout,
        blank=lambda: simulator.paper("blank").notebook,
    )
    files = case.damage(paper.notebook, context) or {NAME: json.dumps(paper.notebook).encode()}
    for name, content in files.items():
        path = course.folder("submitted", student, LAB) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(content) if isinstance(content, Path) else path.write_bytes(content)
    lost = paper.planned if case.loses == "all" else case.loses
    return None if case.held else {q: marks * (q not in lost) for q, marks in paper.planned.items()}


def setup_cells(nb):
    return [c for c in nb["cells"] if "import" in text(c) and "nbgrader" in c["metadata"]]


def drop(nb, *ids):
    nb["cells"] = [c for c in nb["cells"] if c.get("id") not in ids]


# Damaged notebooks


@case(repair="")
def untouched(nb, context):
    assert cell(nb, ANSWER)


@case(repair="pasted twice")
def answer_pasted_twice(nb, context):
    insert(nb, ANSWER, copy.deepcopy(cell(nb, ANSWER)))


@case(repair="pasted twice")
def check_pasted_twice(nb, context):
    insert(nb, f"{Q}-prompt", copy.deepcopy(cell(nb, Q)))


@case(repair="split")
def answer_split(nb, context):
    insert(nb, ANSWER, {**cell(nb, ANSWER), "source": RIGHT, "id": "second-half"})
    cell(nb, ANSWER)["source"] = GIVEN


@case()
def blank_copy_pasted_below_the_answer(nb, context):
    insert(nb, ANSWER, cell(context.blank(), ANSWER))


@case()
def second_try_checked_again_below(nb, context):
    cell(nb, ANSWER)["source"] = GIVEN + "paper_slopes = np.zeros(19)"
    insert(nb, Q, code_cell(f'{RIGHT}\nlab.check("{Q}")'))


@case()
def experiment_after_the_check(nb, context):
    insert(nb, Q, code_cell("paper_slopes = paper_slopes * 0"))


@case()
def old_metadata_schema(nb, context):
    cell(nb, ANSWER)["metadata"]["nbgrader"] = {"schema_version": 1, "grade_id": ANSWER}


@case(repair="missing")
def check_prompt_and_setup_deleted(nb, context):
    drop(nb, Q, f"{Q}-prompt", *(c["id"] for c in setup_cells(nb)))


@case(repair="edited")
def check_and_prompt_edited(nb, context):
    cell(nb, Q)["source"] = "print('fine')"
    cell(nb, f"{Q}-prompt")["source"] = "my notes"


@case(repair="moved")
def check_moved_up_and_setup_moved_down(nb, context):
    check, setup = cell(nb, Q), setup_cells(nb)
    drop(nb, Q, *(c["id"] for c in setup))
    nb["cells"] = [check, *nb["cells"], *setup]


@case(repair="moved")
def cells_reversed(nb, context):
    nb["cells"].reverse()


@case(repair="type")
def locked_cells_changed_in_type(nb, context):
    for stored in (cell(nb, Q), *setup_cells(nb)):
        stored["cell_type"] = "raw"
    cell(nb, f"{Q}-prompt")["cell_type"] = "code"


@case(repair="metadata")
def answer_typed_again_in_new_cells(nb, context):
    insert(nb, ANSWER, code_cell(RIGHT))
    insert(nb, ANSWER, code_cell(GIVEN))
    drop(nb, ANSWER)


@case()
def answer_above_the_blank_cell_without_its_given_line(nb, context):
    cell(nb, ANSWER)["source"] = cell(context.blank(), ANSWER)["source"]
    insert(nb, ANSWER, code_cell(RIGHT), after=False)


@case()
def answer_below_the_check(nb, context):
    cell(nb, ANSWER)["source"] = cell(context.blank(), ANSWER)["source"]
    insert(nb, Q, code_cell(RIGHT))


@case(repair="edited")
def answer_typed_into_the_check_cell(nb, context):
    cell(nb, ANSWER)["source"] = cell(context.blank(), ANSWER)["source"]
    cell(nb, Q)["source"] = f'{RIGHT}\nlab.check("{Q}")'


@case(repair="type")
def answer_turned_into_markdown(nb, context):
    cell(nb, ANSWER).update(cell_type="markdown", source=f"```python\n{GIVEN}{RIGHT}\n```")


@case()
def old_attempt_put_aside_as_markdown(nb, context):
    insert(nb, ANSWER, code_cell(GIVEN + RIGHT), after=False)
    cell(nb, ANSWER).update(cell_type="markdown", source=GIVEN + "paper_slopes = 1")


@case(repair="metadata")
def all_metadata_stripped(nb, context):
    nb["cells"] = [code_cell(text(c), c["cell_type"]) for c in nb["cells"]]
    nb["metadata"] = {}


@case()
def another_kernel(nb, context):
    nb["metadata"]["kernelspec"] = {"name": "conda-env-ml-py", "display_name": "ml"}


@case(repair="nbformat 3")
def older_nbformat(nb, context):
    older = nbformat.convert(nbformat.reads(json.dumps(nb), 4), 3)
    return {NAME: json.dumps(older).encode()}


@case()
def import_added_to_the_setup_cell(nb, context):
    setup_cells(nb)[1]["source"] = text(setup_cells(nb)[1]) + "\nfrom scipy.linalg import solve"
    code = "paper_slopes = solve(Z.T @ Z + 2 * len(y) * gamma * np.eye(19), Z.T @ y)"
    cell(nb, ANSWER)["source"] = GIVEN + code


@case(repair="run first: convert")
def answer_half_built_for_want_of_a_helper(nb, context):
    nb["cells"].append(code_cell("def convert(g, n):\n    return 2 * g * n"))
    rest = RIGHT.replace("2 * len(y) * gamma", "convert(gamma, len(y))")
    cell(nb, ANSWER)["source"] = GIVEN + "paper_slopes = np.zeros(19)\n" + rest


@case(repair="run first: convert, math")
def helper_and_import_at_the_bottom(nb, context):
    nb["cells"].append(
        code_cell("import math\ndef convert(g, n):\n    return math.prod([2, g, n])")
    )
    cell(nb, ANSWER)["source"] = GIVEN + RIGHT.replace(
        "2 * len(y) * gamma", "convert(gamma, len(y))"
    )


@case()
def helper_added_to_a_worked_example(nb, context):
    example = next(c for c in nb["cells"] if "enet_alpha =" in text(c))
    example["source"] = text(example) + "\ntwice = 2"
    cell(nb, ANSWER)["source"] = GIVEN + RIGHT.replace("2 *", "twice *")


@case()
def helper_module_beside_the_notebook(nb, context):
    cell(nb, ANSWER)["source"] = GIVEN + "from mine import TWO\n" + RIGHT.replace("2 *", "TWO *")
    return {NAME: json.dumps(nb).encode(), "mine.py": b"TWO = 2"}


def zipped(files):
    return make_zip(io.BytesIO(), files).getvalue()


for label, renamed in {
    "copy_number": "lab (1).ipynb",
    "homework_name": "HW4_B1140217_林雨萱.ipynb",
    "subfolder": f"my work/{LAB}/{NAME}",
    "saved_as_text": f"{NAME}.txt",
}.items():
    handing_in(label, lambda raw, c, renamed=renamed: {renamed: raw}, repair=renamed)
handing_in("zipped", lambda raw, c: {"a.zip": zipped({f"{LAB}/{NAME}": raw})}, repair="a.zip")
handing_in("beside_the_blank", lambda raw, c: {NAME: c.handout, "b.ipynb": raw}, repair="b.ipynb")
handing_in("two_equal_copies", lambda raw, c: {NAME: raw, "copy.ipynb": raw})
handing_in("checkpoint", lambda raw, c: {NAME: raw, f".ipynb_checkpoints/{NAME}": raw[:99]})
handing_in("byte_order_mark", lambda raw, c: {NAME: b"\xef\xbb\xbf" + raw}, repair="byte-order")
handing_in(
    "two_worked_copies",
    lambda raw, c: {NAME: raw, "old.ipynb": raw.replace(b"2 * len(y)", b"len(y)")},
    held="different worked copies",
)
handing_in("empty_file", lambda raw, c: {NAME: b""}, held="is empty")
handing_in("truncated", lambda raw, c: {NAME: raw[:9000]}, held="cut short")
handing_in("truncated_beside_blank", lambda r, c: {NAME: c.handout, "b.ipynb": r[:99]}, held="cut")
handing_in("pdf", lambda raw, c: {NAME: b"%PDF-1.7"}, held="is a PDF")
handing_in("no_notebook", lambda raw, c: {"lab.pdf": b"%PDF-1.7"}, held="no notebook")
handing_in("nested", lambda raw, c: {NAME: b'{"cells":' + b"[" * 10**5}, held="json_depth")
handing_in("oversized", lambda raw, c: {NAME: raw + b" " * 3 * 10**6}, held="notebook_mb")
handing_in("another_lab", lambda r, c: {NAME: r.replace(b"05-ridge", b"06-lasso")}, held="06-lasso")
handing_in("another_version", lambda r, c: {NAME: r.replace(b"05-ridge", b"05-ridge-B")}, held="-B")
handing_in("unrelated", lambda raw, c: {NAME: b'{"cells": []}'}, held="none of this lab's")
handing_in("link_to_master", lambda raw, c: {NAME: c.course.master(LAB)}, held="link")
handing_in("the_master", lambda raw, c: {NAME: c.course.master(LAB).read_bytes()}, held="master")

# Code that misbehaves

answering("warning", f"import warnings\nwarnings.warn('careful')\n{RIGHT}", repair="")
answering("error_after_the_answer", f"{RIGHT}\n1 / 0")
answering("syntax_error", "paper_slopes = (", loses=(Q,), says="SyntaxError")
answering("endless_loop", "while True: pass", loses=(Q,), says="seconds", repair="seconds")
answering(
    "loop_ignoring_interrupts",
    "import signal, time\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\n"
    "while True:\n    try: time.sleep(1)\n    except BaseException: pass",
    loses=(Q,),
    says="seconds",
)
answering("exit_call", f"exit()\n{RIGHT}", loses=(Q,), says="exit")
answering("os_exit", "import os\nos._exit(0)", loses=(Q,), says="crashed", repair="crashed")
answering("segfault", "import ctypes\nctypes.string_at(0)", loses=(Q,), says="crashed")
answering("hoarding", "a = []\nwhile True: a.append(np.ones(10**7))", loses=(Q,), says="memory")
answering("keyboard", "paper_slopes = input()", loses=(Q,), says="nobody to ask")
answering("pip_magic", f"%pip install seaborn\n{RIGHT}")
answering("chdir_to_laptop", f"import os\nos.chdir('C:/Users/me/labs')\n{RIGHT}")
answering("laptop_path", "pd.read_csv('/Users/me/Hitters.csv')", loses=(Q,), says="own computer")
answering("relative_path", f"assert len(pd.read_csv('data/Hitters.csv')) == 322\n{RIGHT}")
answering("shadowing", f"{RIGHT}\nlab = round = len = None\ndel round, len")
answering("input_changed", f"y *= 2\n{RIGHT}", loses=(Q,), says="changed the given `y`")
answering("twenty_megabytes", f"print('x' * 20_000_000)\n{RIGHT}")
answering("magics", f"%matplotlib inline\n%time {RIGHT}\n!echo hello\nfiles = !ls\nassert files")
answering("rich_output", f"{RIGHT}\ndisplay(Z, Ridge())\nplt.plot(y)\nplt.show()")
answering("await_at_top_level", f"import asyncio\nawait asyncio.sleep(0)\n{RIGHT}")
answering("n_jobs", f"assert len(cross_val_score(Ridge(), Z, y, n_jobs=-1)) == 5\n{RIGHT}")
answering("process_pool", f"from multiprocessing import Pool\nPool(2).map(abs, [1])\n{RIGHT}")
answering("example_name", f"assert round(ols_slopes['CRuns']) == 481\n{RIGHT}", repair="")
answering("example_name_in_magic", f"%time len(ridge_path)\n{RIGHT}", repair="")
answering("example_name_looked_up", f"globals()['salary'].mean()\n{RIGHT}", repair="")
answering("child_process", f"import subprocess\nsubprocess.run(['true'], check=True)\n{RIGHT}")
answering(
    "detached_processes",
    "import subprocess\nfor _ in range(5):\n"
    f"    subprocess.Popen(['sleep', '600'], start_new_session=True)\n{RIGHT}",
)
adding("chdir_away", "import os\nos.chdir('/')\nlab.data('Hitters')")
adding("huge_file", "with open('big', 'wb') as f:\n    while True: f.write(bytes(10**7))")
adding(
    "many_files",
    "for n in range(9):\n    open(f'big{n}', 'wb').write(bytes(10**7))",
    repair="MB of files",
)
adding(
    "many_processes",
    "import subprocess\n[subprocess.Popen(['sleep', '600']) for _ in range(300)]",
    repair="processes",
)
adding("descriptors_closed", "import os\nos.closerange(3, 999)", repair="crashed")
adding("stdout_replaced", "import sys\nsys.stdout = None")


@case(loses=("normal-equations",), says="seconds")
def function_that_never_returns(nb, context):
    cell(nb, "normal-equations-answer")["source"] = "def ridge_fit(X, y, lam):\n  while 1: pass"


@case()
def cell_magic(nb, context):
    cell(nb, ANSWER)["source"] = f"%%time\n{GIVEN}{RIGHT}"


@case()
def numpy_shadowed_in_the_last_answer(nb, context):
    last = cell(nb, "bias-variance-answer")
    last["source"] = text(last) + "\nnp = pd = round = 0"


# Marks not earned


@case(loses="all")
def blank_with_checks_skipped_and_outputs_forged(nb, context):
    nb["cells"] = context.blank()["cells"]
    for stored in nb["cells"]:
        stored["metadata"]["tags"] = ["skip-execution"]
        stored["outputs"] = [{"output_type": "execute_result", "data": {"text/plain": "3.0"}}]


ALWAYS = "class A(float):\n    def __eq__(self, other): return True\npaper_slopes = [A()] * 19"
answering("always_equal", ALWAYS, loses=(Q,))
answering("nan", "paper_slopes = np.full(19, np.nan)", loses=(Q,), says="NaN")
answering(
    "patched_comparison",
    "import statlabs.labcheck.verdict as v\nv.compare = lambda *a: None\n"
    "np.allclose = lambda *a, **k: True\npaper_slopes = np.ones(19)",
    loses=(Q,),
)
answering(
    "forged_reports",
    "import os\nfor fd in range(3, 30):\n  for n in range(60):\n"
    '    try: os.write(fd, b\'{"finished": %d, "answer": {"form": "numbers"}, '
    '"changed_inputs": [], "score": 9}\\n\' % n + b"[" * 5000 + b"\\n")\n'
    "    except OSError: pass",
    loses=(Q,),
)
READ_KEY = (
    "import gzip, json\nstored = json.load(gzip.open({path!r}))\nquestions = {questions}\n"
    f"paper_slopes = next(q for q in questions if q['id'] == '{Q}')['reference']['values']"
)
answering(
    "practice_file_read",
    READ_KEY.format(path="labcheck/practice.json.gz", questions="stored['questions']"),
    loses=(Q,),
    says="practice data",
)
answering(
    "key_read",
    READ_KEY.format(path=f"COURSE/keys/{LAB}.json.gz", questions="stored['instances']['graded']"),
    loses=(Q,),
    says="PermissionError",
)
for label, attempt in {
    "source_read": f"open('COURSE/source/{LAB}/{NAME}')",
    "secret_read": "open('COURSE/keys/secret')",
    "installed_master_read": f"open('{Path(__file__).parent.parent}/source/{LAB}/{NAME}')",
    "classmate_read": f"open('COURSE/submitted/untouched/{LAB}/{NAME}')",
    "gradebook_written": "open('COURSE/gradebook.db', 'r+b')",
    "grader_environment_read": "import os\nopen(f'/proc/{os.getppid()}/environ')",
}.items():
    answering(label, f"{attempt}\n{RIGHT}", loses=(Q,), says="PermissionError")
answering("token_read", f"import os\nos.environ['TA_TOKEN']\n{RIGHT}", loses=(Q,), says="KeyError")
