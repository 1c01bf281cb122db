"""Keeps nbgrader's Validate, which confines nothing, away from students' hand-ins.

nbgrader has no setting that can stop Validate before its kernel starts. It does import the class
named in `Execute.kernel_manager_class` just before, so the nbgrader_config.json that we install
names one here, and importing this module puts the guard in place.
"""

import os
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager as KernelManager
from nbgrader.preprocessors import Execute

__all__ = ["KernelManager"]

STAFF_FOLDERS = ("source", "release", "solution")
REFUSAL = """\
statlabs: Validate was refused. It would run this notebook unconfined, inside the course folder
{course}, where students' code could read the keys. Use statlabs grade, which confines it."""


def course_at_risk(folder: Path) -> Path | None:
    """The course that this folder is in, unless the notebooks there are the staff's own."""
    for course in (folder, *folder.parents):
        if (course / "nbgrader_config.py").exists() and (course / "keys").is_dir():
            top = next(iter(folder.relative_to(course).parts), "")
            fetched_copy = top and (course / "release" / top).is_dir()
            if top not in STAFF_FOLDERS and not fetched_copy:
                return course
    return None


def _guarded(
    self: Any, notebook: Any, *given: Any, run: Any = Execute.preprocess, **more: Any
) -> Any:
    if os.environ.get("NBGRADER_EXECUTION") == "validate":
        if course := course_at_risk(Path.cwd()):
            raise SystemExit(REFUSAL.format(course=course))
        # A notebook names the kernel of the machine that last saved it.
        named = notebook.metadata.get("kernelspec", {}).get("name")
        if not self.kernel_name and named not in KernelSpecManager().find_kernel_specs():
            self.kernel_name = "python3"
    return run(self, notebook, *given, **more)


Execute.preprocess = _guarded
