"""Runs one of the course's own notebooks in a real kernel. Nothing is confined."""

import os
from pathlib import Path
from typing import Any


def run_notebook(notebook: Any, folder: Path) -> None:
    """Fills in the cells' outputs. `folder` has the handout's data and checker."""
    from nbclient import NotebookClient

    client = NotebookClient(notebook, record_timing=False, resources={"metadata": {"path": folder}})
    client.extra_arguments = ["--log-level=ERROR"]
    client.execute(env={**os.environ, "NBGRADER_EXECUTION": "solution"})
