"""A question's prompt and model answer, with the author's own pictures."""

import json
from html import escape

from ...grading.pictures import PICTURE, Picture, take_pictures
from ...model.cells import Attachments, Role
from ...model.handin import Files
from ...model.key import Key
from ...model.result import Passage
from ...store.course import Course
from ...store.files import files_in
from ..passages import data_address, linked_passage_html
from ..render import render
from .records import Version


def version_of(course: Course, key: Key, question: str) -> Version:
    source = course.root / "source" / key.lab
    prompts = [c for c in key.cells if c.role is Role.PROMPT and c.question == question]
    model, is_code = _model_answer(key, question)
    has_pictures = any(map(PICTURE.search, [model, *(cell.source for cell in prompts)]))
    files: Files = dict(files_in(source)) if has_pictures else {}
    prompt_html = "".join(_with_pictures(c.source, c.attachments, files) for c in prompts)
    model_html = f"<pre>{escape(model)}</pre>" if is_code else _with_pictures(model, {}, files)
    if question in key.rubrics and key.example_outputs:
        model_html += render("example-outputs.html", outputs=key.example_outputs).decode()
    return Version(key.points[question], prompt_html, model_html)


def _model_answer(key: Key, question: str) -> tuple[str, bool]:
    for cells in key.notebooks.values():
        for cell in cells:
            if cell.question == question:  # a task's cell is its prompt
                return (
                    ("", False) if cell.locked and not cell.is_test else (cell.source, cell.is_code)
                )
    return key.solutions[question], question in key.questions


def _pasted(files: Files) -> list[tuple[str, Attachments]]:
    """The source notebooks' cells that have pictures pasted in, which only a lab's key keeps."""
    notebooks = [c for name, c in files.items() if name.endswith(".ipynb") and isinstance(c, bytes)]
    cells = [cell for notebook in notebooks for cell in json.loads(notebook)["cells"]]
    return [("".join(c["source"]), c["attachments"]) for c in cells if c.get("attachments")]


def _with_pictures(text: str, attachments: Attachments, files: Files) -> str:
    pictures: list[Picture] = []
    # Every pasted picture is called image.png, so each cell's are taken with its own text.
    for part, own in [] if attachments else _pasted(files):
        if part.strip() and part.strip() in text:
            without, found = take_pictures(part.strip(), own, "", files)
            text, pictures = text.replace(part.strip(), without), pictures + found
    text, found = take_pictures(text, attachments, "", files)
    addresses = {p.file_name: data_address(p.file_name, p.content) for p in pictures + found}
    passage = Passage(text, False, [*addresses])
    return linked_passage_html(passage, addresses.__getitem__, "The question's picture")
