"""An ordinary nbgrader assignment: nbgrader makes its handout, and we describe it in a key.

The key gives it the shape of a lab, with one question for each cell that has points. So marking,
feedback and export treat it like any other.
"""

import hashlib
import json
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..labcheck.question import Kind, Question
from ..model.cells import Cell, Role
from ..model.errors import Refusal
from ..model.key import Draw, Key, OrdinaryCell
from ..model.text import counted
from ..store.config import read_config
from ..store.course import CONFIG, Course
from ..store.files import files_in
from .processes import in_a_new_process


@dataclass
class Converted:
    files: dict[str, bytes]
    locked: dict[tuple[str, str], str]  # by notebook and id, with hidden tests


def source_digest(course: Course, name: str) -> str:
    """Changes with the cells or any other file, but not with outputs."""
    digest = hashlib.sha256()
    for file, content in files_in(course.root / "source" / name).items():
        if file.endswith(".ipynb"):
            cells = [
                ("".join(c["source"]), c["metadata"].get("nbgrader")) for c in _cells(file, content)
            ]
            content = json.dumps(cells, sort_keys=True).encode()
        digest.update(f"{file!a} {len(content)} ".encode() + content)
    return digest.hexdigest()


def _cells(file: str, content: bytes) -> list[Any]:
    try:
        notebook = json.loads(content)
        language = notebook["metadata"].get("kernelspec", {}).get("language", "python")
    except (ValueError, KeyError) as error:
        raise Refusal(f"{file} is not a readable notebook: {error}") from error
    if language.lower() != "python":
        raise Refusal(f"{file} is in {language}. Only Python can be confined and graded here.")
    return list(notebook["cells"])


def convert(course: Course, name: str, step: str) -> Converted:
    """Run nbgrader's own generate_assignment or generate_solution, changing nothing."""
    # It deletes what it fails to replace, and refuses a new cell once work is in the gradebook.
    with tempfile.TemporaryDirectory(dir=course.root, prefix=".converting-") as scratch:
        return in_a_new_process(_convert, course.root, name, Path(scratch), step)


def _convert(root: Path, name: str, scratch: Path, step: str) -> Converted:
    from ..store.database import nbgrader_api

    api = nbgrader_api()
    from nbgrader.converters import GenerateAssignment, GenerateSolution
    from nbgrader.coursedir import CourseDirectory
    from nbgrader.utils import capture_log

    config = read_config(root / CONFIG)
    folders = CourseDirectory(config=config, root=str(root), assignment_id=name)
    folders.db_url = f"sqlite:///{scratch}/gradebook.db"
    folders.release_directory = f"{scratch.name}/release"
    folders.solution_directory = f"{scratch.name}/solution"
    for converter in [GenerateAssignment, GenerateSolution][: 2 if step == "solution" else 1]:
        config[converter.__name__].pop("exporter_class", None)
        if not (run := capture_log(converter(coursedir=folders, config=config)))["success"]:
            causes = re.findall(r"^[\w.]*(?:Error|Exception): .*", run["log"], re.M) or [run["log"]]
            raise Refusal(f"nbgrader cannot generate {name}: {causes[-1]}")
    with api.Gradebook(folders.db_url, folders.course_id) as book:
        notebooks = book.find_assignment(name).notebooks
        locked = {(n.name, c.name): c.source for n in notebooks for c in n.source_cells if c.locked}
    return Converted(files_in(scratch / step / name), locked)


def ordinary_key(course: Course, name: str, converted: Converted) -> Key:
    key = Key(
        name, name, source_digest(course, name), "", [], {}, {}, {}, {Draw.GRADED: []}, {}, {}, []
    )
    released = {f: c for f, c in converted.files.items() if re.fullmatch(r"[^/]+\.ipynb", f)}
    for file, content in released.items():
        stem = file.removesuffix(".ipynb")
        sources = _cells(file, (course.root / "source" / name / file).read_bytes())
        solved = {_about(cell).get("grade_id"): "".join(cell["source"]) for cell in sources}
        key.notebooks[stem], prose = [], list[str]()
        for stored in _cells(file, content):
            about, text = _about(stored), "".join(stored["source"])
            cell_id = about.get("grade_id", "")
            fixed = converted.locked.get((stem, cell_id)) if not about.get("solution") else None
            is_code = stored["cell_type"] == "code"
            source = fixed or (cell_id and solved.get(cell_id)) or text
            cell = OrdinaryCell(cell_id, is_code, text, source, locked=fixed is not None)
            if not is_code and not about.get("solution"):
                prose.append(text)
            if about.get("grade") or about.get("task"):
                named = cell_id if len(released) == 1 else f"{stem}-{cell_id}"
                cell.question = re.sub(r"[^\w-]", "-", named, flags=re.ASCII)[-56:]
                cell.is_test = is_code and not (about.get("solution") or about.get("task"))
                _add_question(key, cell, float(about.get("points", 0)), prose)
                prose = []
            key.notebooks[stem].append(cell)
    if not key.titles:
        raise Refusal(f"source/{name}/ has no cell with points, so there is nothing to grade.")
    key.digest = hashlib.sha256(repr([key.master, key.notebooks]).encode()).hexdigest()
    return key


def _about(stored: Any) -> Any:
    return stored["metadata"].get("nbgrader", {})


def _add_question(key: Key, cell: OrdinaryCell, points: float, prose: list[str]) -> None:
    name = cell.question
    if name in key.titles:
        raise Refusal(f"Two cells of {key.assignment} come to the id {name}. Rename one.")
    key.titles[name] = title = f"Question {len(key.titles) + 1}. {name}"
    prompt = "\n\n".join([f"### {title} ({counted(points, 'point')})", *prose])
    key.cells.append(Cell(f"{name}-prompt", prompt, Role.PROMPT, name))
    if cell.is_test:
        key.cells.append(Cell(f"{name}-answer", "", Role.ANSWER, name))
        key.cells.append(Cell(name, cell.source, Role.CHECK, name, points))
        key.instances[Draw.GRADED].append(Question(name, "", Kind.TEST, title, points))
    else:
        key.cells.append(Cell(name, cell.released, Role.WRITTEN, name, points))
