"""Questions and answers as JSON, and the compressed files that hold them."""

import gzip
import json
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from .answer import Answer
from .kinds import FORMS
from .libraries import LabProblem
from .messages import say
from .question import Guide, Kind, Mistake, Question, Rung, Scoring

HANDOUT_FORMAT = 2

Json = dict[str, Any]


@dataclass
class PublicDraw:
    """The practice or the rehearsal file of a handout."""

    assignment: str
    master: str
    questions: list[Question]
    libraries: list[str] = field(default_factory=list)  # the modules that grading can import
    # By question, those that the setup and the worked examples above it set.
    names: dict[str, list[str]] = field(default_factory=dict)
    titles: dict[str, str] = field(default_factory=dict)  # of every question, written ones too


def _as_json(record: Any) -> Json:
    tag = {"form": record.form} if isinstance(record, Answer) else {}
    return tag | {part.name: getattr(record, part.name) for part in fields(record)}


def dumps(record: Any) -> str:
    return json.dumps(record, separators=(",", ":"), default=_as_json)


def pack(record: Any, format_number: int) -> bytes:
    text = dumps({"format": format_number, **_as_json(record)})
    return gzip.compress(text.encode(), compresslevel=6, mtime=0)


def unpack(path: Path, newest_format: int) -> tuple[int, Json]:
    content = json.loads(gzip.decompress(path.read_bytes()))
    if (format_number := content.pop("format")) > newest_format:
        raise LabProblem(say("lab.newer-format", path))
    return format_number, content


def read_answer(stored: Json) -> Answer:
    values = {name: value for name, value in stored.items() if name != "form"}
    if "results" in values:
        values["results"] = list(map(read_answer, values["results"]))
    return FORMS[stored["form"]](**values)


def read_question(stored: Json) -> Question:
    decoded: Json = {
        "kind": Kind(stored["kind"]),
        "reference": stored["reference"] and read_answer(stored["reference"]),
        "mistakes": [
            Mistake(**{**known, "answer": read_answer(known["answer"])})
            for known in stored["mistakes"]
        ],
        "guide": Guide(**stored.get("guide", {})),
        "public_answers": list(map(read_answer, stored["public_answers"])),
    }
    if scoring := stored.get("scoring"):
        ladder = [Rung(**rung) for rung in scoring["ladder"]]
        decoded["scoring"] = Scoring(**{**scoring, "ladder": ladder})
    return Question(**(stored | decoded))


def read_public_draw(path: Path) -> PublicDraw:
    _, stored = unpack(path, HANDOUT_FORMAT)
    stored["questions"] = list(map(read_question, stored["questions"]))
    return PublicDraw(**stored)
