"""The one command of a self-learner."""

import nbformat
import pytest
from support import LAB, cell, contents, run

from statlabs.building.running import run_notebook


@pytest.mark.thorough
def test_a_learner_with_no_course_gets_solutions_and_keeps_their_work(tmp_path):
    assert "Which lab" in run(tmp_path, "statlabs", "study", "rigde", status=1)
    run(tmp_path, "statlabs", "study", "ridge")
    assert [path.name for path in tmp_path.iterdir()] == ["my-labs"]
    path = tmp_path / "my-labs" / LAB / f"{LAB}.ipynb"
    notebook = nbformat.read(path, 4)
    answer, check = cell(notebook, "units-answer"), cell(notebook, "units")
    answer.source = cell(notebook, "units-solution").source.split("```")[1].removeprefix("python")
    opening = next(stored for stored in notebook.cells if "lab = Lab(" in stored.source)
    notebook.cells = [opening, answer, check]
    run_notebook(notebook, path.parent)
    assert "✓" in check.outputs[0].data["text/markdown"]

    nbformat.write(notebook, path)
    before = contents(tmp_path)
    assert "kept as you left it" in run(tmp_path, "statlabs", "study", "ridge")
    assert contents(tmp_path) == before
