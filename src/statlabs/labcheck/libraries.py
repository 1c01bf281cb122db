"""Installs, or names, the libraries that a lab lacks. One that is installed is never replaced."""

import importlib
import re
import site
import subprocess
import sys
import tempfile
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import Requirement  # every Jupyter kernel comes with it
from packaging.version import Version

from .messages import say

# pip must not install ISLP's own requirements, so its line is a comment that ends in it.
INSTALLED_APART = "# Installed apart, as README.md shows: "
# ISLP asks for PyTorch, and pyGAM for an older SciPy. A handout lists what they do need.
WITHOUT_THEIR_REQUIREMENTS = ("islp", "pygam")


class LabProblem(Exception):
    """Something the student can put right. Jupyter shows the message with no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def pip_install(*arguments: str) -> str:
    """The end of pip's complaint, if it failed."""
    install = ["pip", "install", "--quiet", "--disable-pip-version-check", "--no-input"]
    for command in [*([] if find_spec("pip") else [["ensurepip"]]), [*install, *arguments]]:
        done = subprocess.run(
            [sys.executable, "-m", *command], capture_output=True, text=True, errors="replace"
        )
        if done.returncode:
            return (done.stderr.strip() or done.stdout.strip())[-800:] or str(done.returncode)
    return ""


def _version(name: str) -> str:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return ""


def _problem(requirement: Requirement) -> str:
    if not (installed := _version(requirement.name)):
        return say("lab.not-installed", requirement.name)
    for bound in requirement.specifier:
        if bound.operator == ">=" and Version(installed) < Version(bound.version):
            return say("lab.too-old", requirement.name, installed, bound.version)
    return ""


def _install(missing: list[Requirement]) -> None:
    print(say("lab.installing", ", ".join(wanted.name for wanted in missing)), flush=True)
    apart = [str(wanted) for wanted in missing if wanted.name in WITHOUT_THEIR_REQUIREMENTS]
    others = [str(wanted) for wanted in missing if str(wanted) not in apart]
    complaint = pip_install("--no-deps", *apart) if apart else ""
    if others and not complaint:
        with tempfile.TemporaryDirectory() as scratch:
            # Replacing a library that is already imported would need a restart.
            (kept := Path(scratch, "kept.txt")).write_text(_pins_of_what_is_installed(), "utf-8")
            complaint = pip_install("--constraint", str(kept), *others)
    if complaint:
        raise LabProblem(say("lab.cannot-install", complaint))
    if site.ENABLE_USER_SITE:  # pip may just have made that folder
        site.addsitedir(site.getusersitepackages())
    importlib.invalidate_caches()
    print(say("lab.installed"))


def _pins_of_what_is_installed() -> str:
    names = {found.name for found in metadata.distributions()}
    versions = {name: _version(name) for name in names if name}
    # Some of a system's own packages have versions that pip cannot read.
    return "\n".join(f"{n}=={v}" for n, v in versions.items() if re.fullmatch(r"\d+(\.\d+)*", v))


def require_libraries(requirements: Path, install: bool = False) -> None:
    if not requirements.exists():
        return
    text = requirements.read_text("utf-8").replace(INSTALLED_APART, "")
    wanted = map(Requirement, re.findall(r"^[\w-]+>=\S+", text, re.M))
    if not (lacking := list(filter(_problem, wanted))):
        return
    if not install:
        raise LabProblem(say("lab.cannot-start", "; ".join(map(_problem, lacking))))
    if old := [requirement for requirement in lacking if _version(requirement.name)]:
        quoted = " ".join(f'"{requirement}"' for requirement in old)
        raise LabProblem(say("lab.upgrade-first", "; ".join(map(_problem, old)), quoted))
    _install(lacking)
