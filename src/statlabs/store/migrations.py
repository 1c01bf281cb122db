"""Reads what earlier formats stored as the present one. Nothing is rewritten for it."""

import hashlib
import json
import re
from collections import defaultdict
from pathlib import Path

from ..labcheck.messages import say
from ..labcheck.stored import Json
from ..labcheck.wording import builtin_name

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


def upgrade_note(kind: str, format_number: int, note: Json, graded_notebook: Path) -> Json:
    if format_number == 1 and kind == "result":
        return _result(note, graded_notebook)
    if format_number == 1 and kind == "shelved":
        return _shelf(note)
    return note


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
