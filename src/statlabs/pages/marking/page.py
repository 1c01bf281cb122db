"""The page itself, which is the same served and in a file."""

import base64
import hashlib
from importlib.resources import files

import msgspec
from markupsafe import Markup

from ...store.course import Course
from ..render import render
from .records import Start

SCRIPTS = ("storage", "marks", "view", "rubric", "holds", "server", "actions")


def store_name(course: Course, lab: str) -> str:
    """Next year's course has the same labs, and may be marked in the same browser."""
    return hashlib.sha256(f"marking {lab} {course.secret()}".encode()).hexdigest()[:12]


def marking_page(start: Start) -> bytes:
    folder = files(__package__) / "script"
    script = "\n".join((folder / f"{name}.js").read_text("utf-8") for name in SCRIPTS)
    return render(
        "marking.html",
        start=msgspec.to_builtins(start),
        script=Markup(script),
        # The browser runs this script and no other, whatever an answer holds.
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
