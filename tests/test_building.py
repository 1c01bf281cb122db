import gzip
import json
import re
import subprocess
import sys
import zipfile
from importlib import metadata

import nbformat
import pytest
from support import LAB, ROOT, cell, code_cell, contents, replace_in_master, run, text

from statlabs.building.release import release_all
from statlabs.labcheck.libraries import LabProblem, require_libraries
from statlabs.model.errors import Refusal
from statlabs.store.course import Course
from statlabs.store.keys import load_key


def marked(source, **nbgrader):
    flags = {"grade": False, "locked": False, "solution": False, "grade_id": "cell-1", **nbgrader}
    return {**code_cell(source), "metadata": {"nbgrader": {**flags, "schema_version": 3}}}


@pytest.fixture
def small(tmp_path):
    """A lab whose one question is the example in docs/authoring.md, made as that page says."""
    page = (ROOT / "docs/authoring.md").read_text("utf-8")
    blocks = [
        re.sub(r"(?m)^   ", "", b).strip() for b in re.findall(r"```\w+\n(.*?)```", page, re.S)
    ]
    fetch, prompt, declaration, answer, check, mistake, alternative = blocks
    ridge = json.loads(Course(ROOT).master(LAB).read_bytes())
    cells = [
        marked(text(ridge["cells"][1]).replace(LAB, "cars"), locked=True),
        marked("import numpy as np", locked=True),
        code_cell(prompt, "markdown"),
        code_cell(declaration),
        marked(answer, solution=True),
        marked(check, grade=True, locked=True, points=2),
        code_cell(mistake),
        code_cell(alternative),
    ]
    for folder in ("source/cars", "data"):
        (tmp_path / folder).mkdir(parents=True)
    cells = [{**stored, "id": f"c{number}"} for number, stored in enumerate(cells)]
    (tmp_path / "source/cars/cars.ipynb").write_text(json.dumps({**ridge, "cells": cells}))
    (tmp_path / "nbgrader_config.py").write_bytes((ROOT / "nbgrader_config.py").read_bytes())
    run(tmp_path, sys.executable, "-c", fetch.split('"')[1])
    return Course(tmp_path)


def change(course, old, new):
    master = course.master("cars")
    assert json.dumps(old)[1:-1] in master.read_text()
    master.write_text(master.read_text().replace(json.dumps(old)[1:-1], json.dumps(new)[1:-1], 1))


def test_a_question_on_a_new_data_set_is_released_and_stays_frozen(small):
    assert "cars: built" in run(small, "statlabs", "release")
    handout = json.loads((small.release("cars") / "cars.ipynb").read_bytes())
    nbformat.validate(handout)
    assert "Question 1. Miles per pony (2 points)" in text(cell(handout, "mpg-slope-prompt"))
    assert text(cell(handout, "mpg-slope-answer")).endswith("mpg_slope = ...  # YOUR CODE HERE")
    assert "cars/data/Auto.csv" in zipfile.ZipFile(small.out / "cars.zip").namelist()
    first = load_key(small, "cars").instances
    assert release_all(small, ["cars"])[0].startswith("cars: unchanged")

    change(small, "sample(100", "sample(90")
    assert "--redraw mpg-slope" in "".join(release_all(small, ["cars"]))
    assert load_key(small, "cars").instances == first
    assert "drawn afresh" in "".join(release_all(small, ["cars"], redraw=["mpg-slope"]))
    rows = load_key(small, "cars").questions["mpg-slope"].inputs["cars"]["index"]
    release_all(small, ["cars"], redraw=["all"])
    again = load_key(small, "cars").questions["mpg-slope"].inputs["cars"]["index"]
    assert len(rows) == len(again) == 90 and rows != again


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('cars["horsepower"].var()', "2", "question mpg-slope.*alternative 'covariance .* fails"),
        ('["mpg"], cars["horsepower"], 1', '["horsepower"], cars["mpg"], 1', "the right answer"),
        ("random_state=rng", "random_state=0", "typed in, is not caught"),
        ("SOLUTION\nmpg_slope = np", "SOLUTION\nmpg_slope = numpy", "mpg-slope.*NameError"),
        ("cars = lab.given", "rows = lab.given", "open the answer cell with: cars ="),
        ('lab.check("mpg-slope")', 'lab.check("mpg")', r"cell 6 .*must read lab.check"),
        ('"solution": true', '"solution": false', "cell 5 .*mark it as 'Autograded answer'"),
        ('"number"', '"series"', "not a series"),
        ("import numpy as np", "import numpy as np\nnp.log(0)", "cell 2 .*it warns"),
        ('lab.data("Auto")', 'lab.data("Autos")', "add data/Autos.csv"),
    ],
)
def test_a_fault_names_the_cell_and_the_fix(small, old, new, cause):
    if old.startswith('"solution"'):
        small.master("cars").write_text(small.master("cars").read_text().replace(old, new))
    else:
        change(small, old, new)
    with pytest.raises(Refusal, match=cause):
        release_all(small, ["cars"])
    assert not small.release("cars").exists()


@pytest.mark.parametrize(
    "command", [("statlabs", "release", LAB), ("nbgrader", "generate_assignment", LAB, "--force")]
)
def test_a_failed_build_leaves_the_release_intact(course, command):
    before = contents(course.root / "release"), contents(course.root / "keys")
    replace_in_master(course, "Ridge(alpha=2 * len(y) * gamma)", "Ridge(alpha=3 * len(y) * gamma)")
    assert "question penalty-scale" in run(course, *command, status=1)
    assert (contents(course.root / "release"), contents(course.root / "keys")) == before


def test_stock_nbgrader_cannot_release_a_master_when_the_config_is_broken(course):
    (course.root / "nbgrader_config.py").write_text("oops(")
    said = run(course, "nbgrader", "generate_assignment", LAB, "--force", status=1)
    assert "Solution region detected in a non-solution cell" in said
    assert not any(b"lab.mistake" in c for c in contents(course.root / "release").values())


def test_a_master_runs_in_jupyter_and_shows_how_its_variants_compare(small):
    from nbclient import NotebookClient

    notebook = nbformat.read(small.master("cars"), 4)
    NotebookClient(
        notebook, resources={"metadata": {"path": small.master("cars").parent}}
    ).execute()
    check, mistake, alternative = (c.outputs[0].data["text/plain"] for c in notebook.cells[-3:])
    assert "Reference answer" in check and "✗ Not yet" in mistake and "✓ Correct" in alternative


def test_a_newer_format_is_refused(course):
    course.key(LAB).write_bytes(gzip.compress(b'{"format": 99}'))
    with pytest.raises(Refusal, match="newer statlabs"):
        load_key(course, LAB)


def test_solution_and_explanations_hold_no_rubric(course):
    run(course, "statlabs", "solution", "ridge")
    solution = (course.root / "solution" / LAB / f"{LAB}.ipynb").read_text("utf-8")
    assert "2 * len(y) * gamma" in solution and solution.count("**Correct.**") == 9
    assert "One point for each" not in solution
    said = run(course, "statlabs", "explain", "ridge", "2")
    assert "b (right). To have the same effect" in said and "Question 8" not in said


def test_missing_and_old_libraries_are_named(tmp_path):
    (tmp_path / "requirements.txt").write_text("numpy>=99.0\nnot-a-library>=1\npandas>=1.0\n")
    with pytest.raises(LabProblem, match=r"numpy \S+ is too old.*not-a-library is not installed\."):
        require_libraries(tmp_path / "requirements.txt")


def test_version():
    assert run(ROOT, "statlabs", "--version") == f"statlabs {metadata.version('statlabs')}\n"


def test_help_imports_nothing_heavy():
    probe = (
        "import sys, statlabs.apps.cli; sys.exit(bool({'numpy', 'nbgrader'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", probe]).returncode == 0
