"""Scratch courses, and the commands and edits that tests apply to them."""

import contextlib
import csv
import io
import json
import os
import shutil
import subprocess
import sysconfig
import zipfile
from pathlib import Path

import psutil

from statlabs.apps.cli import main
from statlabs.pages.messages import message
from statlabs.store.course import Course
from statlabs.store.gradebook import Gradebook
from statlabs.term.standing import standings

ROOT = Path(__file__).resolve().parent.parent
LAB = "05-ridge"
PROJECTS = [name for name in Course(ROOT).masters() if "-project-" in name]
SCRIPTS = sysconfig.get_path("scripts")
os.environ["STATLABS_COLAB"] = os.devnull  # whatever was added to this grader
ENVIRONMENT = {**os.environ, "PATH": SCRIPTS + os.pathsep + os.environ["PATH"]}


def scratch_course(root, lab=LAB, *more_labs):
    for name in (lab, *more_labs):
        shutil.copytree(ROOT / "source" / name, root / "source" / name)
    shutil.copytree(ROOT / "data", root / "data")
    shutil.copy(ROOT / "nbgrader_config.py", root)
    (root / "keys").mkdir()
    (root / "keys" / "secret").write_text("the tests' secret")
    return Course(root)


def configure(course, **settings):
    with open(course.root / "nbgrader_config.py", "a") as config:
        config.writelines(f"c.Statlabs.{name} = {value!r}\n" for name, value in settings.items())
    return Course(course.root)


def declare(course, tables):
    (course.root / "assignments.toml").write_text(tables, "utf-8")
    return Course(course.root)


def run(folder, *command, status=0, **environment):
    """Run a command as a user would, check its exit status and return all that it said."""
    done = subprocess.run(
        list(map(str, command)),
        cwd=getattr(folder, "root", None) if isinstance(folder, Course) else folder,
        env=ENVIRONMENT | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == status, done.stdout
    return done.stdout


def in_process(course, *arguments, status=0):
    """As `run`, for a statlabs command, without a second to start it. None takes any status."""
    said = io.StringIO()
    with (
        contextlib.chdir(course.root),
        contextlib.redirect_stdout(said),
        contextlib.redirect_stderr(said),
    ):
        code = main(list(map(str, arguments)))
    assert status in (None, code), said.getvalue()
    return said.getvalue()


def standing_of(course, name=LAB, auto_only=True):
    with Gradebook(course) as book:
        return {s.student: s for s in standings(course, book, name, auto_only)}


def scores(standing):
    return {name: mark.score for name, mark in standing.marks.items()}


def mark_by_hand(course, student, question, score, comment=None, assignment=LAB):
    """What Formgrader's request handlers do."""
    with Gradebook(course) as book:
        grade = book.nbgrader.find_grade(question, assignment, assignment, student)
        grade.manual_score, grade.needs_manual_grade = score, False
        if comment:
            box = book.nbgrader.find_comment(question, assignment, assignment, student)
            box.manual_comment = comment
        book.commit()


def said_of(standing, question):
    return message(standing.key, question, standing.result.questions[question])


def cell(notebook, cell_id):
    return next(c for c in notebook["cells"] if c.get("id") == cell_id)


def text(stored):
    return "".join(stored["source"])


def code_cell(source, kind="code"):
    stored = {"cell_type": kind, "metadata": {}, "source": source}
    return stored | ({"outputs": [], "execution_count": None} if kind == "code" else {})


def insert(notebook, beside, stored, after=True):
    cells = notebook["cells"]
    position = next(n for n, c in enumerate(cells) if c.get("id") == beside)
    cells.insert(position + after, stored)


def edit_master(course, change, lab=LAB):
    notebook = json.loads(course.master(lab).read_bytes())
    change(notebook)
    course.master(lab).write_text(json.dumps(notebook))


def replace_in_master(course, old, new, lab=LAB):
    def change(notebook):
        stored = next(c for c in notebook["cells"] if old in text(c))
        stored["source"] = text(stored).replace(old, new, 1)

    edit_master(course, change, lab)


def as_bytes(paper):
    return json.dumps(paper.notebook).encode()


def make_zip(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def read_csv(path, delimiter=","):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def processes_under(folder):
    """Workers and whatever they start have their working folder in the temporary folder."""
    found = psutil.process_iter(["cwd", "status"])
    return [p for p in found if (p.info["cwd"] or "").startswith(str(folder))]
