"""Messy notebooks, and what a real kernel says of them on the secret draw.

Nothing here uses the grader: the handout's own checker runs in an ordinary IPython kernel.
"""

import json
import os
import random
import shutil
import tempfile
from pathlib import Path
from types import SimpleNamespace

import nbformat
from habits import HABITS, LAPTOP
from nbclient import NotebookClient
from support import text

from statlabs.labcheck.stored import HANDOUT_FORMAT, PublicDraw, pack

# Appended to the handout's checker, as a cell can hide what a check shows.
LOGGING = """
import json
from . import lab as _module
def _logged(question, answer, judge=_module.judge):
    verdict = judge(question, answer)
    with open(FOLDER / "checks.log", "a") as log:
        print(json.dumps([question.id, answer.form, verdict.credit, Lab.at_the_end]), file=log)
    return verdict
_module.judge, Lab.rehearse, Lab.at_the_end = _logged, lambda lab: None, False
"""
AT_THE_END = """
import labcheck
labcheck.Lab.at_the_end = True
last_lab = labcheck.Lab({name!r})
for last_question in last_lab._questions:
    last_lab.check(last_question)
"""


def messy_notebook(simulator, seed):
    """Right and wrong answers, and a few habits. Returns the notebook and the habits' names."""
    rng, key = random.Random(f"{simulator.key.assignment} {seed}"), simulator.key
    notebook = simulator.random_paper(rng).notebook
    for cell in notebook["cells"]:
        cell["source"] = text(cell)
    computing = [question for question in key.questions.values() if not question.is_choice]
    names = rng.choices(list(HABITS), k=rng.choice([1, 2, 3, 5, 8]))
    for name in names:
        question = rng.choice(computing)
        ways = [way for way in simulator.attempts[question.id].values() if way.source]
        right = [way for way in ways if way.marks == question.points]
        wrong = [way for way in ways if way.marks < question.points]
        asked = SimpleNamespace(
            id=question.id,
            variable=question.variable,
            kind=question.kind,
            right=rng.choice(right).source,
            wrong=rng.choice(wrong).source,
            given_line=key.given_lines[question.id],
        )
        HABITS[name](notebook["cells"], asked, rng)
    return notebook, names


def _students_laptop(simulator, folder):
    key = simulator.key
    shutil.copytree(simulator.course.release(key.assignment), folder)
    secret = PublicDraw(key.assignment, key.master, list(key.questions.values()))
    (folder / "labcheck/practice.json.gz").write_bytes(pack(secret, HANDOUT_FORMAT))
    with open(folder / "labcheck/__init__.py", "a") as checker:
        checker.write(LOGGING)
    # Only our linter brings this, and scikit-learn's import of it would draw a random number.
    (folder / "rich.py").write_text("raise ImportError")
    for name, content in LAPTOP.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def credits_in_a_kernel(simulator, notebook, draw_figures):
    """Each question's share of its points, or None where it has no answer."""
    cells = [text(cell) for cell in notebook["cells"] if cell["cell_type"] == "code"]
    cells.append(AT_THE_END.format(name=simulator.key.assignment))
    runnable = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    with tempfile.TemporaryDirectory() as scratch:
        _students_laptop(simulator, folder := Path(scratch) / "lab")
        client = NotebookClient(
            runnable, allow_errors=True, resources={"metadata": {"path": folder}}
        )
        client.extra_arguments = ["--log-level=ERROR"]
        if not draw_figures:  # which is half of the time
            client.extra_arguments.append("--DisplayFormatter.active_types=text/plain")
        client.execute(env={**os.environ, "IPYTHONDIR": scratch})
        checks = list(map(json.loads, (folder / "labcheck/checks.log").read_text().splitlines()))
    assert sum(at_the_end for *_, at_the_end in checks) == len(simulator.key.questions)
    credits = {}
    for question, form, credit, at_the_end in checks:
        if form != "blank" and not (at_the_end and question in credits):
            credits[question] = None if form == "raised" else credit
    return {question: credits.get(question) for question in simulator.key.questions}


def disagreements(standing, credits):
    """The grader may give more than the kernel only by a reported repair, where it had nothing."""
    if not standing.marks:
        return {"state": standing.reason}
    found, repairs = {}, {repair.code.name for repair in standing.result.repairs}
    for question, credit in credits.items():
        ours = standing.marks[question].auto / standing.key.points[question]
        repaired = credit is None and repairs & {"RESTORED", "RUN_FIRST"}
        if abs(ours - (credit or 0)) > 1e-3 and not repaired:
            found[question] = {"kernel": credit, "grader": ours}
    return found
