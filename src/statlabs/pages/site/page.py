"""One handout as the body of a page."""

import base64
import hashlib
import mimetypes
import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from bs4 import BeautifulSoup, Tag
from markupsafe import Markup
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from ...labcheck.explore import WIDGET
from ...labcheck.messages import catalogue, say
from ...labcheck.stored import Json
from ..render import render
from .examples import CLOSING_CELLS, Run
from .handouts import Handout, is_answer
from .prose import harmless, prose_html

PICTURES = ("image/png", "image/jpeg", "image/gif", "image/svg+xml")
HOLE = re.compile(r"\.\.\. +#.*")
HOLE_NAME = "STATLABS_HOLE"


@dataclass(frozen=True)
class Term:
    lab: str
    front: Markup
    back: Markup


@dataclass
class Page:
    name: str
    title: str = ""
    question: str = ""  # what the lab sets out to answer
    html: str = ""
    terms: list[Term] = field(default_factory=list)
    pictures: dict[str, bytes] = field(default_factory=dict)  # by their path in the site

    def add_picture(self, media_type: str, stored: str) -> str:
        content = stored.encode() if stored.lstrip().startswith("<") else base64.b64decode(stored)
        name = hashlib.sha256(content).hexdigest()[:12]
        path = f"figures/{self.name}-{name}{mimetypes.guess_extension(media_type)}"
        self.pictures[path] = content
        return path


def part(name: str, **values: Any) -> str:
    return render(f"site/{name}.html", **values).decode()


def parsed(html: str) -> BeautifulSoup:
    return BeautifulSoup(html, "html.parser")


def lab_page(handout: Handout, run: Run) -> Page:
    page, cells = Page(handout.name), []
    for cell in handout.notebook.cells:
        if cell.id in CLOSING_CELLS:
            continue
        if cell.cell_type == "code":
            cells.append(_code(page, cell, run.outputs.get(cell.id, [])))
        else:
            cells.append(part("written") if is_answer(cell) else _prose(page, cell))
    body = parsed("\n".join(cells))
    title = body.find("h1", recursive=False)
    page.title = title.extract().get_text() if title else handout.name
    opening = body.find("p")
    bold = [words.get_text() for words in opening.find_all("strong")] if opening else []
    page.question = next((words for words in bold if words.endswith(("?", "？"))), "")
    _make_cards(page, body)
    page.html = part("downloads", downloads=handout.downloads) + str(body)
    return page


def _prose(page: Page, cell: NotebookNode) -> str:
    source, pasted = cell.source, cell.get("attachments", {})
    for name in sorted(pasted, key=len, reverse=True):  # one name may begin with another
        path = page.add_picture(*next(iter(pasted[name].items())))
        for spelling in (name, quote(name)):
            source = source.replace(f"attachment:{spelling}", path)
    html = parsed(prose_html(source))
    for table in html.find_all("table"):
        table.wrap(html.new_tag("div", attrs={"class": "wide"}))
    return str(html)


def _code(page: Page, cell: NotebookNode, outputs: list[Json]) -> str:
    source = HOLE.sub(HOLE_NAME, cell.source) if is_answer(cell) else cell.source
    code = highlight(source, PythonLexer(), HtmlFormatter())
    return part(
        "code",
        code=Markup(code.replace(HOLE_NAME, part("hole"))),
        is_answer=is_answer(cell),
        outputs=[shown for output in outputs if (shown := _output(page, output))],
        has_slider=any(WIDGET in output.get("data", {}) for output in outputs),
    )


def _output(page: Page, output: Json) -> Markup | None:
    data = output.get("data", {})
    # A slider comes with a still picture. What is said to a notebook without it is left out.
    if WIDGET in data or "labcheck-note" in data.get("text/html", ""):
        return None
    if output.get("name") == "stderr":  # warnings name folders of this machine
        return None
    if media_type := next((kind for kind in PICTURES if kind in data), None):
        path = page.add_picture(media_type, data[media_type])
        return Markup(part("figure", path=path))
    if "text/html" in data:
        return Markup(harmless(data["text/html"]))
    if "text/markdown" in data:
        return Markup(prose_html(data["text/markdown"]))
    return Markup("<pre>{}</pre>").format(output.get("text") or data.get("text/plain", ""))


def _make_cards(page: Page, body: BeautifulSoup) -> None:
    folded: list[Tag] = []
    headings = (catalogue()["site"]["key-terms"], say("site.key-terms"))
    for heading in (h2 for h2 in body.find_all("h2") if h2.get_text() in headings):
        for following in heading.find_next_siblings():
            if following.name == "h2":
                break
            if following.name == "details" and following.summary:
                front = Markup(following.summary.extract().decode_contents())
                page.terms.append(Term(page.name, front, Markup(following.decode_contents())))
                folded.append(following)
    if folded:
        folded[0].insert_before(parsed(part("deck", terms=page.terms, pages=[])))
    for term in folded:
        term.decompose()
