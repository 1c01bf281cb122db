"""Reads what earlier formats stored as the present one. Nothing is rewritten for it."""

import hashlib
import json
import re
from collections import defaultdict
from pathlib import Path

from ..labcheck.messages import say
from ..labcheck.stored import Json
from ..labcheck.wording import builtin_name
from ..model.handin import Origin
from ..model.lms import Lms
from ..model.people import Id, IdKind, Student
from ..model.text import letters
from .course import Course

# Format 1 quoted errors from the secret draw, and their text could hold its values.
QUOTED_ERROR = re.compile(r"(Your code stopped:|stopped with) `(\w*)[^`]*`")


def upgrade_key(format_number: int, key: Json) -> Json:
    if format_number == 1:
        # The digest that format 1 worked out on each use, which its results still name.
        content = json.dumps([key["cells"], key["instances"]["graded"]])
        key["digest"] = hashlib.sha256(content.encode()).hexdigest()
        key["example_outputs"] = list(map(_output, key["example_outputs"]))
        answered = {
            name.removesuffix("-answer") for name in key["earlier_sources"] if "-answer" in name
        }
        key["dropped"] = [
            {"id": name, "variable": "", "kind": "choice"}
            for name in sorted(answered - key["titles"].keys())
        ]
    return key


def _output(stored: Json) -> Json:
    if "text" in stored:
        return {"kind": stored["name"], "content": stored["text"]}
    ((mime, content),) = stored["data"].items()
    return {"kind": "png" if mime == "image/png" else "text", "content": content}


def upgrade_note(
    kind: str, format_number: int, note: Json, course: Course, student: str, assignment: str
) -> Json:
    if format_number == 1 and kind == "result":
        return _result(note, course.graded_notebook(student, assignment))
    if format_number == 1 and kind == "receipt":
        return _receipt(note, student, course.folder("submitted", student, assignment))
    if format_number == 1 and kind == "shelved":
        return _shelf(note)
    return note


def _receipt(note: Json, student: str, folder: Path) -> Json:
    lms, number, prefix = note["lms"], note["lms_id"], note["returns_as"]
    label = re.sub(rf"(^|_)(LATE_)?{re.escape(number)}_.*", "", prefix) if lms else student
    opens_as = ".html"
    if lms == "canvas":  # the prefix was the notebook's, if there was one
        endings = sorted(path.suffix.lower() for path in folder.glob("*"))
        opens_as = ".ipynb" if ".ipynb" in endings else next(iter(endings), "")
    time = note["stamp"].removesuffix(" UTC").replace(" ", "T") or None
    return {
        "origin": {"lms": lms or "plain", "label": label, "number": number},
        "arrival": {"content": note["content"], "time": time, "order": note["order"]},
        "collected": note["collected"],
        "digest": note["digest"],
        "late": note["late"],
        "returns_to": {"prefix": prefix, "opens_as": opens_as} if prefix else None,
        "earlier": [{"content": content} for content in note["earlier"]],
    }


def absent_participants(
    nameless: list[str], origins: dict[str, list[tuple[str, Origin]]]
) -> dict[str, list[tuple[str, Origin]]]:
    """Format 1 enrolled an anonymous worksheet's absentees under bare numbers, with no receipt.

    Moodle numbers an assignment's participants in one run, so their neighbours show their lab.
    """
    labs = {
        int(student): lab
        for student, own in origins.items()
        for lab, origin in own
        if origin.lms is Lms.MOODLE and origin.number == student
    }
    absent = {int(s): s for s in nameless if re.fullmatch(r"[1-9][0-9]*", s) and s not in origins}
    for step in (1, -1):
        for number in sorted(absent)[::step]:
            if number - step in labs:
                labs.setdefault(number, labs[number - step])
    return {s: [(labs[n], Origin(Lms.MOODLE, "", s))] for n, s in absent.items() if n in labs}


def upgrade_student(student: Student, canvas_id: str, origins: list[tuple[str, Origin]]) -> Student:
    """Format 1 kept one id of no stated kind, and the LMS's numbers only on each lab's receipt."""
    ids = [Id(IdKind.CANVAS, canvas_id)] if canvas_id and not canvas_id.startswith("anon_") else []
    for lab, origin in origins:
        if origin.number.startswith("anon_"):
            ids.append(Id(IdKind.ANONYMOUS, origin.number, lab))
        # A folder with another name than the student's may have been a group's.
        elif origin.lms is Lms.MOODLE and letters(student.name) in letters(origin.label):
            ids.append(Id(IdKind.PARTICIPANT, origin.number, lab))
    if student.id not in [known.value for known in ids]:
        ids.append(Id(IdKind.PLAIN, student.id))
    return Student(student.id, student.name, tuple(ids), listed=bool(student.name))


def _shelf(note: Json) -> Json:
    shelf: Json = {"marks": {}, "comments": {}}
    for name, kept in note.items():
        what, cell = name.split(" ", 1)
        if what == "mark":
            shelf["marks"][cell] = dict(zip(("share", "extra", "needs_marking"), kept, strict=True))
        else:
            shelf["comments"][cell] = kept
    return shelf


def _result(note: Json, graded_notebook: Path) -> Json:
    work = _work_in(graded_notebook)
    questions = {
        name: {
            "verdict": {"outcome": entry["outcome"], "mistake": entry.get("mistake", "")},
            "score": entry["score"],
            "fingerprint": entry["text"],
            "work": work[name],
            "chosen": entry.get("chosen", ""),
            "group": entry.get("answer", ""),
            "as_recorded": QUOTED_ERROR.sub(_error_class, entry["message"]),
        }
        for name, entry in note.get("questions", {}).items()
    }
    held = [note["held"]] if "held" in note else []
    return note | {
        "grader": 1,
        "questions": questions,
        "held": [{"code": "problem.as-recorded", "details": [text]} for text in held],
        "repairs": [
            {"code": "repair.as-recorded", "details": [t]} for t in note.get("repairs", [])
        ],
    }


def _error_class(quoted: re.Match[str]) -> str:
    name = builtin_name(quoted[2])
    return f"{quoted[1]} " + (f"`{name}`" if name else say("failure.an-error"))


def _work_in(graded_notebook: Path) -> dict[str, list[Json]]:
    """Format 1 kept the student's text only there, and kept prose as HTML."""
    work: dict[str, list[Json]] = defaultdict(list)
    cells = json.loads(graded_notebook.read_bytes())["cells"] if graded_notebook.exists() else []
    question = ""
    for cell in cells:
        about = cell["metadata"].get("statlabs", {})
        if about.get("role") in ("prompt", "check"):
            question = about["question"] if about["role"] == "prompt" else ""
        elif "html" in about:
            work[question].append({"text": about["html"], "is_code": False, "is_html": True})
        else:
            work[question].append({"text": "".join(cell["source"]), "is_code": True})
    return work
