"""A stand-in for Colab: its library versions, its requests to the kernel and its saved files."""

import json
import os
import sys
import uuid
from contextlib import contextmanager
from dataclasses import dataclass, field

from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpec
from support import run, text

from statlabs.sandbox import colab

AS_IN_COLAB = """\
import sys, types
sys.modules["google.colab"] = types.ModuleType("google.colab")
del sys, types"""


def build_environment(folder):
    """Its Python. Like Colab, it has neither statlabs, ISLP nor pyGAM."""
    uv = (sys.executable, "-m", "uv", "--quiet")
    run(folder, *uv, "venv", "--no-project", "--python", sys.executable, "env")
    run(folder, *uv, "pip", "install", "--python", "env", "-r", colab.PINS)
    return folder / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"


@dataclass
class Shown:
    said: str = ""
    complaints: list = field(default_factory=list)  # errors and warnings
    widgets: int = 0


class Runtime:
    def __init__(self, client):
        self.client = client

    def run(self, source, cell_id=None):
        content = {"code": source, "silent": False, "store_history": True, "allow_stdin": False}
        metadata = {"colab": {"cell_id": cell_id or uuid.uuid4().hex}}
        content["stop_on_error"] = False
        request = self.client.session.msg("execute_request", content, metadata=metadata)
        self.client.shell_channel.send(request)
        shown = Shown()
        while True:
            reply = self.client.get_iopub_msg(timeout=600)
            if reply["parent_header"].get("msg_id") != request["header"]["msg_id"]:
                continue
            match reply["content"]:
                case {"execution_state": "idle"}:
                    return shown
                case {"evalue": words} | {"name": "stderr", "text": words}:
                    shown.complaints.append(words)
                case {"data": {"application/vnd.jupyter.widget-view+json": _}}:
                    shown.widgets += 1
                case {"data": {"text/plain": words}} | {"text": words}:
                    shown.said += words + "\n"

    def run_all(self, notebook):
        cells = (cell for cell in notebook["cells"] if cell["cell_type"] == "code")
        return {cell["id"]: self.run(text(cell), cell["id"]) for cell in cells}


@contextmanager
def runtime(python, folder, in_colab=True):
    manager = KernelManager()
    launch = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    manager._kernel_spec = KernelSpec(argv=launch, language="python")
    scratch = folder.parent / f"{folder.name}-scratch"
    scratch.mkdir(exist_ok=True)
    own = dict.fromkeys(("TMPDIR", "IPYTHONDIR"), str(scratch))
    manager.start_kernel(cwd=folder, env=os.environ | own)
    client = manager.client()
    try:
        client.start_channels()
        client.wait_for_ready(120)
        started = Runtime(client)
        if in_colab:
            started.run(AS_IN_COLAB)
        yield started
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def as_one_file(course, lab, paper):
    """The one-file handout with a simulated student's answers in it."""
    notebook = json.loads((course.out / f"{lab}.ipynb").read_bytes())
    answered = {cell["id"]: cell["source"] for cell in paper.notebook["cells"]}
    for cell in notebook["cells"]:
        if cell["metadata"].get("nbgrader", {}).get("solution"):
            cell["source"] = answered[cell["id"]]
    return notebook


def as_colab_saves(notebook, keeps_ids=True):
    """Without our metadata. An older Colab also wrote format 4.0, which has no cell ids."""
    cells = []
    for cell in notebook["cells"]:
        kept = {"id": cell["id"]} if keeps_ids and "id" in cell else {}
        own = {name: cell[name] for name in ("cell_type", "outputs") if name in cell}
        lines = text(cell).splitlines(keepends=True)
        cells.append(own | kept | {"metadata": {"id": uuid.uuid4().hex[:12]}, "source": lines})
    about = {
        "colab": {"provenance": []},
        "widgets": {"application/vnd.jupyter.widget-state+json": {}},
    }
    return {"nbformat": 4, "nbformat_minor": 5 * keeps_ids, "metadata": about, "cells": cells}
