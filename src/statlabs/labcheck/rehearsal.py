"""Runs a student's cells again on the rehearsal draw, in a Python of its own."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from . import FOLDER
from .place import NOTEBOOK_FOLDER

MOST_SECONDS = 180
EXECUTION = "rehearse"
START = "import sys; sys.path.insert(0, sys.argv[1]); import labcheck.rehearsal as r; r.replay()"
# Filled by each check during the replay: its message, or nothing if the answer is right.
complaints: dict[str, str] = {}


def rehearse(cells: list[str]) -> dict[str, str] | None:
    """What each question's last check complained of. None if the run did not finish."""
    with tempfile.TemporaryDirectory() as scratch:
        job = Path(scratch, "job.json")
        job.write_text(json.dumps(cells))
        environment = {"NBGRADER_EXECUTION": EXECUTION, "IPYTHONDIR": scratch}
        try:
            subprocess.run(
                [sys.executable, "-c", START, str(FOLDER.parent), str(job)],
                env=os.environ | environment,
                cwd=NOTEBOOK_FOLDER,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=MOST_SECONDS,
            )
            return dict(json.loads(job.with_name("found.json").read_text()))
        except (subprocess.TimeoutExpired, OSError):
            return None


def replay() -> None:
    from IPython.core.interactiveshell import InteractiveShell

    class Shell(InteractiveShell):
        def enable_gui(self, gui: object = None) -> None:
            """There is no event loop to start."""

    job, shell = Path(sys.argv[2]), Shell.instance()
    assert shell.display_formatter is not None
    shell.run_line_magic("matplotlib", "inline")
    shell.run_line_magic("load_ext", "storemagic")
    shell.display_formatter.active_types = []  # nobody looks, so no figure is drawn
    for magic in ("pip", "conda", "autosave"):
        shell.register_magic_function(lambda line: None, magic_name=magic)
    for source in json.loads(job.read_text()):
        shell.run_cell(source, store_history=True)
    job.with_name("found.json").write_text(json.dumps(complaints))
