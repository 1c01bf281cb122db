"""Markdown with formulas as HTML that needs no network and can run no script."""

from functools import lru_cache
from html import escape
from typing import Any

import mistune
import nh3
from latex2mathml.converter import convert

MATH_TAGS = """math mfrac mi mmultiscripts mn mo mover mpadded mphantom mroot mrow mspace msqrt
    mstyle msub msubsup msup mtable mtd mtext mtr munder munderover"""
MATH_ATTRIBUTES = """accent display displaystyle fence form linethickness lspace mathvariant maxsize
    minsize movablelimits rspace stretchy width"""
TEXT_TAGS = (
    "blockquote br code em h1 h2 h3 h4 h5 h6 hr li ol p pre strong table tbody td th thead tr ul"
)
# As in Jupyter, a dollar sign followed by a space or a digit's end opens no formula.
FORMULA = r"\$\$(?P<display>[^$]+)\$\$|\$(?P<inline>[^$\s](?:[^$]*[^$\s\\])?)\$(?!\d)"


def _mathml(match: Any) -> str:
    latex = match["display"] or match["inline"]
    try:
        return convert(latex, display="block" if match["display"] else "inline")
    except Exception:  # students' LaTeX may be wrong in any way
        return f"<code>{escape(match[0])}</code>"


def _parse_formula(inline: Any, match: Any, state: Any) -> int:
    state.append_token({"type": "formula", "raw": _mathml(match)})
    return int(match.end())


def _formulas(md: Any) -> None:
    md.inline.register("formula", FORMULA, _parse_formula, before="link")
    md.renderer.register("formula", lambda renderer, html: html)


_markdown = mistune.create_markdown(escape=True, plugins=["table", _formulas])
_cleaner = nh3.Cleaner(
    tags={*MATH_TAGS.split(), *TEXT_TAGS.split()},
    attributes=dict.fromkeys(MATH_TAGS.split(), set(MATH_ATTRIBUTES.split())),
)


@lru_cache(maxsize=1024)
def to_html(text: str) -> str:
    try:
        return _cleaner.clean(str(_markdown(text)))
    except RecursionError:
        return f"<pre>{escape(text)}</pre>"


_linking = mistune.create_markdown(
    renderer=mistune.HTMLRenderer(escape=True, allow_harmful_protocols=True),  # the cleaner decides
    plugins=["table", "url", _formulas],
)
_link_cleaner = nh3.Cleaner(
    tags={*MATH_TAGS.split(), *TEXT_TAGS.split(), "a", "img"},
    attributes=dict.fromkeys(MATH_TAGS.split(), set(MATH_ATTRIBUTES.split()))
    | {"a": {"href"}, "img": {"src", "alt"}},
    url_schemes={"http", "https", "mailto", "attachment"},
)


@lru_cache(maxsize=1024)
def to_linked_html(text: str) -> str:
    """For what staff wrote."""
    return _link_cleaner.clean(str(_linking(text)))


def formula_html(match: Any) -> str:
    """For a match of FORMULA."""
    return _cleaner.clean(_mathml(match))


def as_raw_block(html: str) -> str:
    """HTML as the source of a Markdown cell, which neither Markdown nor MathJax will read again."""
    return '<div class="tex2jax_ignore">' + html.replace("\n", "&#10;") + "</div>"
