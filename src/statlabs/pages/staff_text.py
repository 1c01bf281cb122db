"""Prompts and TAs' comments as HTML. Unlike students' text, they keep links and pictures."""

import re
from html import escape, unescape
from urllib.parse import unquote

from ..model.cells import Attachments
from .markup import to_linked_html

# Formgrader's comment box promises MathJax, which reads \(...\) and \[...\] too.
IN_A_COMMENT = re.compile(
    r"(?P<kept>```.*?```|`[^`\n]*`|\$\$.+?\$\$|\$[^$\s][^$\n]*\$|<https?://[^<>\s]+>)"
    r"|\\{1,2}\((?P<inline>.+?)\\{1,2}\)|\\{1,2}\[(?P<display>.+?)\\{1,2}\]"
    r"|(?P<tag><(?=[A-Za-z/!]))|(?<=\S) *\n(?=[^\n])",
    re.S,
)
TAGGED_PICTURE = re.compile(r"""<img\b[^<>]*?\bsrc=["'](attachment:[^"']+)["'][^<>]*>""")
ATTACHED = re.compile(r'(?<=<img src=")attachment:([^"]*)')


def comment_markdown(comment: str, bracket: str = "&lt;") -> str:
    """Markdown that shows a comment as it was typed. `bracket` replaces what would open a tag."""

    def rewritten(found: re.Match[str]) -> str:
        if found["inline"]:
            return f"${found['inline'].strip()}$"
        if found["display"]:
            return f"$${found['display'].strip()}$$"
        return found["kept"] or (bracket if found["tag"] else "  \n")

    return IN_A_COMMENT.sub(rewritten, comment.replace("\r\n", "\n"))


def comment_html(comment: str) -> str:
    return to_linked_html(comment_markdown(comment, "\\<"))  # it would escape an entity again


def prompt_html(prompt: str, pictures: Attachments) -> str:
    def embedded(found: re.Match[str]) -> str:
        for media, encoded in pictures.get(unquote(unescape(found[1])), {}).items():
            return escape(f"data:{media};base64,{encoded}")
        return ""

    return ATTACHED.sub(embedded, to_linked_html(TAGGED_PICTURE.sub(r"![](<\1>)", prompt)))
