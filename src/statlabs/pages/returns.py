"""Packs the feedback into one zip, named and shaped as the LMS takes it back."""

import io
import json
import textwrap
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ..labcheck.messages import say
from ..model.handin import ReturnAddress
from ..model.standing import Standing
from ..store.course import Course
from ..store.files import write_zip
from .feedback import Feedback, Section, addressee, in_their_language, sections_of
from .markup import as_raw_block, to_html
from .render import render
from .staff_text import comment_markdown


def _notebook(standing: Standing, to: str, questions: list[Section]) -> bytes:
    summary = render("feedback-summary.html", standing=standing, to=to, questions=questions)
    texts = [as_raw_block(summary.decode())]
    pictures = {}
    for question in questions:
        pictures[len(texts)] = question.prompt.attachments
        texts.append(question.prompt.source)
        texts += [as_raw_block(str(html)) for _, html in question.work]
        texts += [as_raw_block(to_html(question.rubric))] if question.rubric else []
        comment = comment_markdown(question.mark.comment) if question.mark else ""
        said = question.message, question.explanations, comment and say("feedback.comment", comment)
        verdict = "\n\n".join(filter(None, (*said, question.mark_line)))
        texts.append(textwrap.indent(verdict, "> ", lambda line: True))
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": text}
        | ({"attachments": pictures[position]} if pictures.get(position) else {})
        for position, text in enumerate(texts)
    ]
    # With no kernel named, JupyterLab would first ask for one.
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(notebook).encode()


def _zipped(page: bytes) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(zipfile.ZipInfo("feedback.html"), page, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _content(
    course: Course, feedback: Feedback, standing: Standing, page: Path, ending: str, group: str
) -> bytes:
    """Canvas gives the file the name of the student's own, so it must be of that kind."""
    if ending != ".ipynb" and not group:
        html = page.read_bytes()
    else:
        to = group or addressee(standing)
        with in_their_language(course, standing):
            questions = sections_of(course, standing, bool(feedback.withheld_because))
            if ending == ".ipynb":
                return _notebook(standing, to, questions)
            html = render("feedback.html", standing=standing, to=to, questions=questions)
    return _zipped(html) if ending == ".zip" else html


def zip_feedback(course: Course, path: Path, feedback: Feedback) -> list[str]:
    """Returns the students whose feedback the LMS cannot deliver."""
    by_address: dict[ReturnAddress, list[tuple[Standing, Path | None]]] = defaultdict(list)
    has_addresses = any(s.receipt and s.receipt.returns_to for s, _ in feedback.pages)
    by_hand = []
    for standing, page in feedback.pages:
        address = standing.receipt.returns_to if standing.receipt else None
        if address and address.opens_as in (".ipynb", ".zip", ".html"):
            by_address[address].append((standing, page))
        elif not has_addresses:
            by_address[ReturnAddress(f"{standing.student}_")].append((standing, page))
        elif page:
            by_hand.append(standing.student)

    def entries() -> Iterator[tuple[str, bytes]]:
        for address, team in by_address.items():
            ending = address.opens_as
            receipt = team[0][0].receipt
            group = (receipt.group or receipt.origin.label) if receipt and len(team) > 1 else ""
            # All members get a group's file, so it must hold nothing that is about only one.
            contents = {
                page and _content(course, feedback, s, page, ending, group) for s, page in team
            }
            if len(contents) == 1 and (content := contents.pop()):
                yield f"{address.prefix}feedback{ending}", content
            else:
                by_hand.extend(standing.student for standing, page in team if page)

    write_zip(path, entries())
    return by_hand
