"""Colab's versions of the libraries, which a worker can import in place of ours."""

import hashlib
import os
import shutil
import sys
from pathlib import Path

from ..labcheck.libraries import pip_install
from ..model.errors import Refusal

PINS = Path(__file__).with_name("colab-versions.txt")
VERSIONS = dict(line.split("==") for line in PINS.read_text().splitlines() if "==" in line)
# The rest make up Colab's kernel. A worker keeps its own shell.
COMPUTING = "matplotlib numpy pandas patsy scikit-learn scipy seaborn statsmodels"
WANTED = [*(f"{name}=={VERSIONS[name]}" for name in COMPUTING.split()), "pytz"]  # for pandas 2


def folder() -> Path:
    """Named for the versions and the Python, so that a change of either is not mistaken for it."""
    digest = hashlib.sha256(" ".join(WANTED).encode()).hexdigest()[:8]
    parent = Path(os.environ.get("STATLABS_COLAB") or sys.prefix).resolve()
    return parent / f"colab-{sys.implementation.cache_tag}-{digest}"


def installed() -> Path | None:
    return folder() if folder().is_dir() else None


def install() -> Path:
    if not installed():
        staged = folder().with_name(f".{folder().name}.partial")
        shutil.rmtree(staged, ignore_errors=True)
        try:
            staged.mkdir(parents=True)
        except OSError as error:
            raise Refusal(f"{error}. Set STATLABS_COLAB to a folder of your own.") from None
        options = ("--no-deps", "--only-binary=:all:", "--target", str(staged))
        if complaint := pip_install(*options, *WANTED):
            shutil.rmtree(staged)
            raise Refusal(
                "Colab's versions could not be installed. They need the network, and Python 3.13 "
                f"or earlier. pip said:\n{complaint}"
            )
        staged.rename(folder())
    return folder()
