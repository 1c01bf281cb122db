"""Runs work in a forked copy of the kernel, which cannot change the student's state or crash it."""

import json
import os
import re
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from ..cause import Cause
from ..stored import dumps

EXTRA_MEMORY = 10**9
WRITES = os.O_WRONLY | os.O_RDWR | os.O_CREAT
CHANGES_THE_MACHINE = re.compile(
    r"os\.(chmod|exec|fork|kill|link|mkdir|posix_spawn|remove|rename|rmdir|symlink|system|truncate)"
    r"|shutil\.|socket\.|subprocess\.|sqlite3\."
)


def apart(seconds: float, work: Callable[[], Iterator[Cause]]) -> list[Cause]:
    """What the work yielded before it ended or its time ran out. Windows cannot fork."""
    if not hasattr(os, "fork"):
        return []
    import psutil  # every Jupyter kernel comes with it

    memory = psutil.Process().memory_info().vms  # a confined copy could not read its own
    reading, writing = os.pipe()
    # Python warns of threads. If one of them holds a lock, the copy's time just runs out.
    with warnings.catch_warnings(action="ignore"):
        child = os.fork()
    if child == 0:
        _in_the_copy(seconds, memory, work, writing)
    os.close(writing)
    try:
        with open(reading) as pipe:
            return [Cause(**json.loads(line)) for line in pipe]
    finally:
        os.waitpid(child, 0)


@contextmanager
def within(seconds: float) -> Iterator[None]:
    """For use in the copy, so that one endless loop does not take all of its time."""

    def stop(*details: object) -> NoReturn:
        raise TimeoutError

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _in_the_copy(
    seconds: float, memory: int, work: Callable[[], Iterator[Cause]], pipe: int
) -> NoReturn:
    try:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)  # which ends it even inside a library
        signal.setitimer(signal.ITIMER_REAL, seconds)
        _silence()
        _limit_memory(memory + EXTRA_MEMORY)
        sys.addaudithook(_refuse_changes)
        for cause in work():
            os.write(pipe, f"{dumps(cause)}\n".encode())
    finally:
        os._exit(0)


def _silence() -> None:
    import matplotlib.pyplot as plt
    from IPython.utils.capture import capture_output

    sys.stdout = sys.stderr = nowhere = open(os.devnull, "w")  # noqa: SIM115  (the process ends)
    for descriptor in (1, 2):
        os.dup2(nowhere.fileno(), descriptor)
    capture_output(stdout=False, stderr=False).__enter__()
    warnings.simplefilter("ignore")
    plt.close("all")
    plt.show = lambda *given, **more: plt.close("all")


def _limit_memory(most: int) -> None:
    """A change such as n * n for n can ask for any amount."""
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    if sys.platform == "linux" and (soft == resource.RLIM_INFINITY or most < soft):
        resource.setrlimit(resource.RLIMIT_AS, (most, hard))


def _refuse_changes(event: str, details: tuple[Any, ...]) -> None:
    if (event == "open" and details[2] & WRITES) or CHANGES_THE_MACHINE.match(event):
        raise PermissionError("a check changes nothing")
