"""The handout as one notebook: what it holds, and that it is graded like any other."""

import base64
import io
import json
import re
import sys
import zipfile

import nbformat
import pytest
from colab import as_colab_saves, as_one_file, runtime
from hypothesis import given
from hypothesis import strategies as st
from support import LAB, contents, in_process, scores, standing_of, text

from statlabs.apps.grading import grade
from statlabs.building.onefile import OPENING, one_file, without_opening
from statlabs.building.requirements import requirements_of
from statlabs.grading.examples import may_skip_examples
from statlabs.grading.find import find_work
from statlabs.grading.program import as_handed_in
from statlabs.labcheck import libraries
from statlabs.labcheck.libraries import LabProblem, require_libraries
from statlabs.model.limits import Limits
from statlabs.store.files import files_in

EDITS = {
    "intact": lambda source: source,
    "emptied": lambda source: "",
    "untitled": lambda source: source.partition("\n")[2],
    "commented": lambda source: re.sub(r"(?m)^(?=.)", "# ", source),
    "broken": lambda source: f"{source[:5000]}\n{source[5000:]}",
    "cut": lambda source: source[:5000],
    "reformatted": lambda source: re.sub(r'(_LAB_FILES = )(".*")', r"\1(\n    \2\n)", source),
    "debugged": lambda source: source.replace("    try:", "    print(folder)\n    try:"),
    "windows": lambda source: source.replace("\n", "\r\n"),
}


def edited(notebook, edit):
    first, *others = notebook["cells"]
    return {**notebook, "cells": [{**first, "source": edit(text(first))}, *others]}


def steps_in(notebook):
    return next(text(c) for c in json.loads(notebook)["cells"] if c["id"] == "handing-in")


def test_it_is_the_handout_with_one_folded_cell_that_holds_the_other_files(released):
    files, written = files_in(released.release(LAB)), (released.out / f"{LAB}.ipynb").read_bytes()
    assert written == one_file(files)
    nbformat.validate(notebook := nbformat.reads(written.decode(), 4))
    first, *others = notebook.cells
    assert first.metadata.cellView == "form" and first.metadata.jupyter.source_hidden
    in_folder = nbformat.reads(files.pop(f"{LAB}.ipynb").decode(), 4).cells
    assert [ours.id for ours, its in zip(others, in_folder, strict=True) if ours != its] == [
        "handing-in"
    ]
    packed = zipfile.ZipFile(io.BytesIO(base64.b64decode(first.source.split('"')[1])))
    del files["README.md"]
    assert {name: packed.read(name) for name in packed.namelist()} == files | {
        "labcheck/one-file": b""
    }


def test_handing_in_steps_fit_the_way(released):
    zipped = zipfile.ZipFile(released.out / f"{LAB}.zip").read(f"{LAB}/{LAB}.ipynb")
    alone = (released.out / f"{LAB}.ipynb").read_bytes()
    words = ("Download .ipynb", "course site", "Assignment List")
    assert [word in steps_in(alone) for word in words] == [True, True, False]
    assert [word in steps_in(zipped) for word in words] == [False, True, False]
    assert b"Colab" not in zipped


def test_a_worked_copy_in_out_is_kept(course, simulator):
    worked = json.dumps(as_one_file(course, LAB, simulator.paper()))
    (course.out / f"{LAB}.ipynb").write_text(worked)
    assert f"out/{LAB}.ipynb had been worked in" in in_process(course, "release", LAB)
    assert (course.out / f"{LAB}-tried-1.ipynb").read_text() == worked
    assert "worked in" not in in_process(course, "release", LAB)


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("keeps_ids", [True, False])
def test_grading_runs_the_same_program_whatever_became_of_the_first_cell(
    released, simulator, edit, keeps_ids
):
    def graded_as(notebook):
        files = {f"{LAB}.ipynb": json.dumps(notebook).encode()}
        work = find_work(files, simulator.key, Limits(), "ann")
        return as_handed_in(work), work.own_text, may_skip_examples(work, simulator.key)

    paper = simulator.paper()
    notebook = edited(as_one_file(released, LAB, paper), EDITS[edit])
    assert graded_as(as_colab_saves(notebook, keeps_ids)) == graded_as(paper.notebook)
    assert graded_as(notebook)[2]


OWN_LINES = st.lists(
    st.sampled_from(["import sys", "x = 1", "def f():\n    return", "!pip install a", "# mine"])
)


@given(OWN_LINES, OWN_LINES)
def test_what_a_student_adds_to_the_first_cell_is_kept(above, below):
    opening = OPENING.format(packed="QUJD" * 100, name="lab-")
    kept = without_opening("\n".join([*above, opening, *below]))
    assert list(filter(None, kept.split("\n"))) == "\n".join([*above, *below]).splitlines()


@pytest.mark.confined
@pytest.mark.thorough
def test_it_earns_the_marks_of_the_zip(course, simulator):
    paper = simulator.paper(standardise="typed", **{"effective-df": "blank"})
    whole = as_one_file(course, LAB, paper)
    notebooks = {
        "zip": paper.notebook,
        "intact": whole,
        "colab": as_colab_saves(whole),
        "deleted": {**whole, "cells": whole["cells"][1:]},
        "renamed": edited(whole, lambda s: s.replace("_LAB_F", "f").replace("_set_up_the", "my")),
    }
    for student, notebook in notebooks.items():
        (folder := course.folder("submitted", student, LAB)).mkdir(parents=True)
        (folder / f"{LAB}.ipynb").write_text(json.dumps(notebook))
    assert grade(course, [LAB], workers=1).in_review == []
    found = standing_of(course)
    assert {s: scores(found[s]) for s in notebooks} == dict.fromkeys(notebooks, paper.planned)
    assert found["intact"].result.repairs == []


@pytest.mark.thorough
def test_it_runs_twice_among_other_labs_and_leaves_them_alone(released, simulator, tmp_path):
    for name in ("labcheck/__init__.py", "data/Hitters.csv", "requirements.txt"):
        (path := tmp_path / "labs" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text("another lab's")
    (tmp_path / "labs/mine.py").write_text("same = lambda value: value")
    before = contents(tmp_path / "labs")
    notebook = as_one_file(released, LAB, simulator.paper())
    opening, *setup = [text(c) for c in notebook["cells"] if c["cell_type"] == "code"][:3]
    answer = simulator.key.solutions["standardise"] + "\nfrom mine import same\nZ_new = same(Z_new)"
    with runtime(sys.executable, tmp_path / "labs", in_colab=False) as kernel:
        assert "This cell is damaged" in kernel.run(opening.replace("UEsD", "", 1)).complaints[0]
        for source in (opening, *setup, answer, opening, "lab.data('Hitters').Salary"):
            assert kernel.run(source).complaints == []
        assert kernel.run('lab.check("standardise")').said.startswith("✓")
        assert "right on a second draw too" in kernel.run("lab.rehearse()").said
    after = contents(tmp_path / "labs")
    assert {name: after[name] for name in after if "__pycache__" not in name} == before


def test_a_lab_asks_only_for_what_it_uses():
    plain = requirements_of(["import os, seaborn as sns", "# from scipy import stats"])
    assert list(plain.values()) == [
        "matplotlib>=3.10",
        "numpy>=2.1",
        "pandas>=2.2",
        "seaborn>=0.13",
    ]
    assert "pygam" not in requirements_of(["from ISLP.models import ModelSpec"])
    smoothing = requirements_of(["def f():\n    from ISLP.pygam import approx_lam"])
    assert {"islp", "narwhals", "pygam", "progressbar2", "scikit-learn"} < smoothing.keys()


def test_only_what_is_missing_is_installed_and_nothing_is_replaced(tmp_path, monkeypatch):
    asked, wanted = [], tmp_path / "requirements.txt"
    monkeypatch.setattr(libraries, "pip_install", lambda *given: asked.append(given) or "no route")
    wanted.write_text("numpy>=1.0\nnot-a-library>=1\n")
    with pytest.raises(LabProblem, match="installation failed(?s:.*)no route"):
        require_libraries(wanted, install=True)
    wanted.write_text("numpy>=99\nnot-a-library>=1\n")
    with pytest.raises(LabProblem, match='%pip install "numpy>=99"$'):
        require_libraries(wanted, install=True)
    assert [(given[0], *given[2:]) for given in asked] == [("--constraint", "not-a-library>=1")]
