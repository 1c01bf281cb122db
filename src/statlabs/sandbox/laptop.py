"""Lets what works in a student's own JupyterLab work here, or fail with a plain reason."""

import builtins
import concurrent.futures
import errno
import multiprocessing
import multiprocessing.pool
import os
import shutil
import sys
import threading
from pathlib import Path
from typing import Any

from .. import labcheck
from .shell import Shell

INSTALLERS = ("pip", "conda", "mamba", "micromamba", "uv")


def _truncate(path: Any, length: int) -> None:
    """Before Landlock's ABI 3, only an open file may be shortened."""
    with open(path, "r+b", closefd=not isinstance(path, int)) as file:
        file.truncate(length)


def _between_folders(rename: Any) -> Any:
    """Landlock's ABI 1 lets nothing be renamed into another folder, so it is copied there."""

    def move(src: Any, dst: Any, **options: Any) -> None:
        try:
            rename(src, dst, **options)
        except OSError as error:
            if error.errno != errno.EXDEV or options:
                raise
            if os.path.isdir(src):
                shutil.copytree(src, dst)
                shutil.rmtree(src)
            else:
                shutil.copyfile(src, dst)
                os.remove(src)

    return move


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

    patches: list[tuple[object, str, object]] = [
        (builtins, "input", no_keyboard),
        (os, "chdir", change_directory),
        (os, "truncate", _truncate),
        (os, "rename", _between_folders(os.rename)),
        (os, "replace", _between_folders(os.replace)),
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
