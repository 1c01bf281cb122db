import gzip
import json
import subprocess
import sys
import zipfile
from importlib import metadata

import nbformat
import pytest
from small_lab import change, marked
from support import (
    LAB,
    ROOT,
    cell,
    code_cell,
    contents,
    edit_master,
    in_process,
    insert,
    replace_in_master,
    run,
    text,
)

from statlabs.building.release import release_all
from statlabs.labcheck.libraries import LabProblem, require_libraries
from statlabs.model.errors import Refusal
from statlabs.store.keys import load_key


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
    "command",
    [
        ("statlabs", "release", LAB),
        pytest.param(
            ("nbgrader", "generate_assignment", LAB, "--force"), marks=pytest.mark.thorough
        ),
    ],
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


def retyped(cell_id, **fields):
    return lambda notebook: cell(notebook, cell_id).update(fields)


def reworded(cell_id, old, new):
    def edit(notebook):
        assert old in text(cell(notebook, cell_id))
        cell(notebook, cell_id)["source"] = text(cell(notebook, cell_id)).replace(old, new)

    return edit


def adding(source, beside="c7", **more):
    return lambda notebook: insert(notebook, beside, {**code_cell(source), "id": "new", **more})


@pytest.mark.parametrize(
    ("slip", "cause"),
    [
        (retyped("c7", cell_type="markdown"), "cell 8 .*not a code cell. Change its type to Code"),
        (retyped("c6", cell_type="raw"), "cell 7 .*not a code cell"),
        (reworded("c7", "lab.alternative(", "lab.alternative ("), "cell 8 .*at the left edge"),
        (reworded("c4", "### BEGIN", "###BEGIN"), "cell 5 .*exactly as ### BEGIN SOLUTION"),
        (
            reworded("c4", "### END SOLUTION", "### END SOLUTION\n## begin solution\nx = 1"),
            "cell 5 .*exactly as ### BEGIN SOLUTION",
        ),
        (retyped("c2", cell_type="code"), "cell 3 .*Change its type to Markdown"),
        (reworded("c2", "### Q", "## Q"), "cell 3 .*starts with exactly '### Question:'"),
        (retyped("c4", cell_type="markdown"), "cell 5 .*Change its type to Code"),
        (
            retyped("c4", metadata=marked("", locked=True)["metadata"]),
            "cell 5 .*'Autograded answer'",
        ),
        (reworded("c4", "1)[0]", "1[0]"), "cell 5 .*syntax error on its line 3"),
        (reworded("c3", '"mpg-slope"', '"summary"'), "cell 4 .*Choose another id"),
        (adding('lab.quotes({"1": lab.solve("gone")})'), "cell 9 .*question gone.*skip it"),
        (reworded("c2", "holds rows", "![rows](gone.png)"), "cell 3 .*gone.png is not there"),
    ],
)
def test_a_slip_is_refused_with_its_cell_and_its_fix(small, slip, cause):
    edit_master(small, slip, "cars")
    with pytest.raises(Refusal, match=cause):
        release_all(small, ["cars"])
    assert not small.release("cars").exists()


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("slips", "cause"),
    [
        (
            [adding("# Author only\nhelper = 1", "c1"), adding("helper + 1", id="uses")],
            "cell 10 .*NameError",
        ),
        ([adding("open('../../data/Auto.csv').close()")], "cell 9 .*blank handout.*FileNotFound"),
        (
            [reworded("c4", "mpg_slope =", "open('../../data/Auto.csv').close()\nmpg_slope =")],
            "cell 5 .*solved handout.*FileNotFound",
        ),
        (
            [reworded("c3", '{"cars":', '{"day": __import__("datetime").date.today(), "cars":')],
            "cell 4 .*date",
        ),
    ],
)
def test_what_works_only_beside_the_master_does_not_ship(small, slips, cause):
    for slip in slips:
        edit_master(small, slip, "cars")
    with pytest.raises(Refusal, match=cause):
        release_all(small, ["cars"])


def test_pictures_survive_and_what_may_be_a_slip_is_pointed_out(small):
    (small.master("cars").parent / "a b.png").write_bytes(b"PICTURE")
    pictures = "![one](attachment:pasted.png) ![two](a%20b.png) holds rows"
    edit_master(small, reworded("c2", "holds rows", pictures), "cars")
    edit_master(small, retyped("c2", attachments={"pasted.png": {"image/png": "UE5H"}}), "cars")
    edit_master(small, lambda nb: cell(nb, "c5")["metadata"]["nbgrader"].update(points=0), "cars")
    assert "mpg-slope: it is worth 0 points" in in_process(small, "release")
    prompt = cell(
        json.loads((small.release("cars") / "cars.ipynb").read_bytes()), "mpg-slope-prompt"
    )
    assert "(attachment:a-b.png)" in text(prompt)
    assert prompt["attachments"] == {
        "pasted.png": {"image/png": "UE5H"},
        "a-b.png": {"image/png": "UElDVFVSRQ=="},
    }


@pytest.mark.thorough
def test_changes_under_released_data_are_named(small):
    release_all(small, ["cars"])
    data = small.data / "Auto.csv"
    data.write_text(data.read_text().replace("18.0", "19.0"))
    assert "data/Auto.csv has changed" in in_process(small, "release")
    change(small, '{"cars":', '{"limit": 3, "cars":')
    change(small, "cars = lab.given", "limit, cars = lab.given")
    with pytest.raises(Refusal, match="cell 4 .*now gives limit, cars.*--redraw mpg-slope"):
        release_all(small, ["cars"])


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
