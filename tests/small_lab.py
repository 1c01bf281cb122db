"""A lab of one question, for tests that need many builds."""

import json
import re
import sys

from support import LAB, ROOT, code_cell, run, text

from statlabs.store.course import Course


def marked(source, **nbgrader):
    flags = {"grade": False, "locked": False, "solution": False, "grade_id": "cell-1", **nbgrader}
    return {**code_cell(source), "metadata": {"nbgrader": {**flags, "schema_version": 3}}}


def small_course(tmp_path):
    """A lab whose one question is the example in docs/authoring.md, made as that page says."""
    page = (ROOT / "docs/authoring.md").read_text("utf-8")
    blocks = [
        re.sub(r"(?m)^   ", "", b).strip() for b in re.findall(r"```\w+\n(.*?)```", page, re.S)
    ][:7]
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
