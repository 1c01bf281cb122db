"""A notebook's Markdown as HTML, read as Jupyter reads it: formulas first, and HTML allowed."""

import re

import mistune
import nh3

from ..markup import FORMULA, formula_html
from .spacing import well_spaced

CODE = r"(?P<ticks>`+).+?(?P=ticks)|<code>.*?</code>"
CODE_DOLLAR_OR_FORMULA = re.compile(rf"{CODE}|(?P<dollar>\\+\$)|{FORMULA}", re.S)
PLACE = re.compile("\ue000(\\d+)\ue001")  # private characters, which Markdown leaves alone

_markdown = mistune.create_markdown(escape=False, plugins=["table", "strikethrough"])
_cleaner = nh3.Cleaner()


def harmless(html: str) -> str:
    """Without scripts, styles or handlers."""
    return _cleaner.clean(html)


def prose_html(markdown: str) -> str:
    formulas: list[str] = []

    def put_aside(found: re.Match[str]) -> str:
        if not (found["display"] or found["inline"]):
            return "$" if found["dollar"] else found[0]
        formulas.append(well_spaced(formula_html(found)))
        return f"\ue000{len(formulas) - 1}\ue001"

    html = str(_markdown(CODE_DOLLAR_OR_FORMULA.sub(put_aside, markdown)))
    return PLACE.sub(lambda place: formulas[int(place[1])], harmless(html))
