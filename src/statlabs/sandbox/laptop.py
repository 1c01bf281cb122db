"""Lets what works in a student's own JupyterLab work here, or fail with a plain reason."""

import builtins
import concurrent.futures
import multiprocessing
import multiprocessing.pool
import os
import sys
import threading
from pathlib import Path
from typing import Any

from .. import labcheck
from .shell import Shell

INSTALLERS = ("pip", "conda", "mamba", "micromamba", "uv")


def stand_in_for_a_laptop(shell: Shell, lab: labcheck.Lab, folder: Path) -> None:
    def no_keyboard(prompt: str = "") -> str:
        raise EOFError("input() has nobody to ask during grading")

    def no_installing(line: str) -> None:
        print("Nothing is installed during grading; the lab's libraries are already here.")

    def change_directory(path: Any, chdir: Any = os.chdir) -> None:
        try:
            chdir(path)
        except OSError:
            print(f"{path} is not on the grading machine, so the working folder stays as it is.")

    patches = [
        (builtins, "input", no_keyboard),
        (os, "chdir", change_directory),
        (labcheck, "Lab", lambda name: lab),
        # Process pools need /dev/shm, which all submissions would share. Threads do the same sums.
        (multiprocessing, "Pool", multiprocessing.pool.ThreadPool),
        (multiprocessing.context.BaseContext, "Lock", lambda context: threading.Lock()),
        (concurrent.futures, "ProcessPoolExecutor", concurrent.futures.ThreadPoolExecutor),
    ]
    for owner, name, replacement in patches:
        setattr(owner, name, replacement)
    for magic in INSTALLERS:
        shell.register_magic_function(no_installing, magic_name=magic)
    shell.register_magic_function(lambda line: None, magic_name="autosave")
    shell.scratch = folder
    sys.modules["labcheck"] = labcheck
    sys.path.append(str(folder))
