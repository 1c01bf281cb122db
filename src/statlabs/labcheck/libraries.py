"""Says plainly, in a lab's first cell, which libraries are missing or too old."""

import re
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement  # every Jupyter kernel comes with it
from packaging.version import Version

from .messages import say

# pip must not install ISLP's own requirements, so its line is a comment that ends in it.
INSTALLED_APART = "# Installed apart, as README.md shows: "


class LabProblem(Exception):
    """Something the student can put right. Jupyter shows the message with no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def _problem(requirement: Requirement) -> str:
    try:
        installed = metadata.version(requirement.name)
    except metadata.PackageNotFoundError:
        return say("lab.not-installed", requirement.name)
    for bound in requirement.specifier:
        if bound.operator == ">=" and Version(installed) < Version(bound.version):
            return say("lab.too-old", requirement.name, installed, bound.version)
    return ""


def require_libraries(requirements: Path) -> None:
    if not requirements.exists():
        return
    text = requirements.read_text("utf-8").replace(INSTALLED_APART, "")
    wanted = map(Requirement, re.findall(r"^[\w-]+>=\S+", text, re.M))
    if problems := list(filter(None, map(_problem, wanted))):
        raise LabProblem(say("lab.cannot-start", "; ".join(problems)))
