"""A TA at the command line, in this process, with sample students whose work needs no sandbox."""

import csv
import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

from support import LAB, configure, make_zip, read_csv
from support import in_process as statlabs

from statlabs.grading.grader import Graded
from statlabs.grading.notebooks import unzipped
from statlabs.grading.record import Summary, save
from statlabs.labcheck.verdict import Outcome, Verdict
from statlabs.model.result import GRADER_VERSION, Passage, QuestionResult, Result
from statlabs.store.course import Course
from statlabs.store.definition import define
from statlabs.store.handins import Submissions, digest_of
from statlabs.store.keys import load_key, save_key
from statlabs.term.decisions import set_due
from statlabs.term.standing import changing

MOODLE_FILES = Path(__file__).parent / "moodle-4.2"


def work(marks, written="", assignment=None):
    """A notebook that states its automatic marks. With no written answer, nothing is to mark."""
    metadata = {"statlabs": {"assignment": assignment}} if assignment else {}
    return json.dumps({"cells": [], "metadata": metadata, "marks": marks, "written": written})


def _answers(key, stated):
    left, answers = stated["marks"], {}
    for name, points in key.points.items():
        if name in key.questions:
            score, text = min(points, left), ""
            left -= score
        else:
            score, text = None if stated["written"] else 0, stated["written"]
        answers[name] = QuestionResult(Verdict(Outcome.BLANK), score, f"{score} {text}")
        answers[name].work = [Passage(text, is_code=False)] if text else []
    return answers


def grade_as_stated(course, lab=LAB):
    """Stands in for the sandbox, and stores results as grading does."""
    course = Course(course.root)  # it may have gained a lab
    with changing(course, course.versions(lab)) as book:
        for name in course.versions(lab):
            key = load_key(course, name)
            submissions, results = Submissions(course, book, key), book.notes.read(Result, name)
            for student in course.students_who_submitted(name):
                submission, files = submissions.read(student)
                before = results.get(student)
                if before and submissions.is_current(submission, before):
                    continue
                unpacked = unzipped(files, course.settings.limits).items()
                (stated,) = {text for name, text in unpacked if name.endswith((".ipynb", ".json"))}
                result = Result(submission.basis, GRADER_VERSION, True, digest=digest_of(files))
                result.questions = _answers(key, json.loads(stated))
                save(course, book, Graded(submission, result, b"{}"), before, Summary(name))


def write(course, name, text):
    (course.root / name).write_bytes(text.encode())
    return name


def table(course, name, rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return write(course, name, text.getvalue())


def collect(course, files, *options, sheet=None, status=0, lab=LAB):
    make_zip(course.root / "download.zip", files)
    if isinstance(sheet, str):
        sheet = write(course, "sheet.csv", sheet)
    roster = ("--roster", sheet) if sheet else ()
    return statlabs(course, "collect", lab, "download.zip", *roster, *options, status=status)


def filed(course, lab=LAB):
    """The marks that each student's present notebook states."""
    return {
        path.relative_to(course.root).parts[1]: json.loads(path.read_bytes())["marks"]
        for path in course.root.glob(f"submitted/*/{lab}/**/*")
        if path.is_file() and b'"marks"' in path.read_bytes()
    }


def grades(course, *options, lab=LAB):
    """Each student's score in the CSV, or their status if they have none."""
    grade_as_stated(course, lab)
    statlabs(course, "export", lab, "-o", "grades.csv", *options, status=None)
    rows = read_csv(course.root / "grades.csv")
    (course.root / "grades.csv").unlink()
    return {r["student_id"]: float(r["score"]) if r["score"] else r["status"] for r in rows}


def fill(course, layout, sheet, *options, status=0, lab=LAB):
    """What the command said, and the rows of the sheet that it wrote."""
    grade_as_stated(course, lab)
    (written := course.root / "up.csv").unlink(missing_ok=True)
    if isinstance(sheet, str):
        sheet = write(course, "sheet.csv", sheet)
    command = ("export", lab, "--format", layout, "--roster", sheet, "-o", written, *options)
    said = statlabs(course, *command, status=status)
    return said, read_csv(written) if written.exists() else None


def returned(course, *options, status=0, lab=LAB):
    """What `feedback` said, and the files in its zip."""
    grade_as_stated(course, lab)
    said = statlabs(course, "feedback", lab, *options, status=status)
    with zipfile.ZipFile(course.out / f"{lab}-feedback.zip") as archive:
        return said, {name: archive.read(name) for name in archive.namelist()}


def set_policy(course, due=None, lab=LAB, **settings):
    course = configure(course, **settings)
    if due:
        set_due(course, course.versions(lab), due)
    return course


def add_lab(course, name):
    """A second lab, with the first one's questions."""
    course.master(name).parent.mkdir()
    course.master(name).write_bytes(course.master(LAB).read_bytes())
    course = Course(course.root)
    save_key(course, key := replace(load_key(course, LAB), assignment=name, lab=name))
    with changing(course, []) as book:
        define(book, name, key.cells)
    return name
