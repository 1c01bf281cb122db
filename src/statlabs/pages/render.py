"""Fills in the HTML templates. Everything is escaped unless it passed through `markdown`."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from ..labcheck.messages import say
from ..model.cells import Output
from ..model.text import counted
from .markup import as_raw_block, to_html
from .staff_text import comment_html, prompt_html


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("statlabs.pages"), autoescape=True, undefined=StrictUndefined
    )
    environment.globals["say"] = say
    environment.filters["markdown"] = lambda text: Markup(to_html(text))
    environment.filters["points"] = lambda value: f"{round(value, 2):g}"
    environment.filters["percent"] = lambda share: "–" if share is None else f"{share:.0%}"
    environment.filters["counted"] = counted
    environment.filters["comment"] = lambda text: Markup(comment_html(text))
    environment.filters["prompt"] = lambda cell: Markup(prompt_html(cell.source, cell.attachments))
    return environment


def render(template: str, **values: Any) -> bytes:
    return _environment().get_template(template).render(**values).encode()


def marking_notice(text: str) -> str:
    return as_raw_block(f'<div class="alert alert-warning">{escape(text)}</div>')


def marking_aid(rubric: str, model: str, outputs: list[Output]) -> str:
    page = render("marking-aid.html", rubric=rubric, model=model, outputs=outputs)
    return as_raw_block(page.decode())
