"""Has Sphinx bind the pages, with their navigation and search."""

import io
import re
import tempfile
from dataclasses import dataclass
from html import escape
from pathlib import Path

from bs4 import Tag
from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace

from ...model.errors import Refusal
from ...store.files import files_in, write_folder
from .page import parsed

UNDERLINES = "=-~^"
SETTINGS = {
    "html_theme": "furo",
    "html_static_path": [str(Path(__file__).with_name("static"))],
    "html_css_files": ["site.css"],
    "html_js_files": ["site.js"],
    "html_copy_source": False,
    "html_use_index": False,
    "html_show_copyright": False,
    "html_theme_options": {"top_of_page_buttons": []},
    "html_search_language": "en",  # that for Chinese finds nothing without another library
    "smartquotes": False,
}


@dataclass(frozen=True)
class Chapter:
    name: str
    title: str
    html: str


def _heading(text: str, depth: int) -> str:
    as_text = re.sub(r"([^\w ]|_)", r"\\\1", " ".join(text.split())) or "\\-"
    return f"{as_text}\n{UNDERLINES[depth] * max(2 * len(as_text), 4)}\n"  # CJK is twice as wide


def _sources(chapter: Chapter) -> dict[str, str]:
    """Sphinx is told the headings. What lies between them passes through as it is."""
    lines, between, open_levels = [_heading(chapter.title, 0)], [""], list[str]()
    lines.append(f".. raw:: html\n   :file: {chapter.name}.0.part\n")
    for element in parsed(chapter.html).contents:
        if isinstance(element, Tag) and element.name in ("h1", "h2", "h3"):
            open_levels = [*(level for level in open_levels if level < element.name), element.name]
            lines.append(_heading(element.get_text(), len(open_levels)))
            lines.append(f".. raw:: html\n   :file: {chapter.name}.{len(between)}.part\n")
            between.append("")
        else:
            between[-1] += str(element) if isinstance(element, Tag) else escape(str(element))
    parts = {f"{chapter.name}.{number}.part": html for number, html in enumerate(between)}
    return parts | {f"{chapter.name}.rst": "\n".join(lines)}


def bind(home: Chapter, chapters: list[Chapter], language: str = "") -> dict[str, bytes]:
    sources = {name: text for c in (home, *chapters) for name, text in _sources(c).items()}
    listed = "".join(f"   {chapter.name}\n" for chapter in chapters)
    sources[f"{home.name}.rst"] += f"\n.. toctree::\n   :hidden:\n\n{listed}"
    settings = SETTINGS | {"project": home.title, "html_title": escape(home.title)}
    settings["language"] = language.replace("-", "_") or "en"
    with tempfile.TemporaryDirectory() as scratch, docutils_namespace():
        source, built, trees = (Path(scratch, name) for name in ("source", "built", "trees"))
        write_folder(source, {name: text.encode() for name, text in sources.items()})
        warnings = io.StringIO()
        Sphinx(source, None, built, trees, "html", settings, None, warnings).build()
        if warnings.getvalue():
            raise Refusal(f"Sphinx could not build the site:\n{warnings.getvalue()}")
        return files_in(built)
