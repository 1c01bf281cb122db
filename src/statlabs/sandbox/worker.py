"""The warm parent: imports the libraries once, then forks for each job folder it is sent.

It never reads a job, so one submission cannot be found in the memory of the next.
"""

import contextlib
import json
import os
import pickle
import select
import shutil
import signal
import sys
import traceback
from pathlib import Path
from typing import NoReturn

import psutil

from ..labcheck.stored import dumps
from ..model.limits import Limits
from . import confine
from .child import run_steps
from .job import Event, Options
from .shell import Shell
from .warming import warm_shell


def _limit_resources(limits: Limits) -> None:
    import resource

    # Below the supervisor's own limit, so that a greedy cell gets a MemoryError first.
    memory = psutil.Process().memory_info().data + limits.memory_mb * 0.8e6
    for kind, most in (
        (resource.RLIMIT_DATA, memory),
        (resource.RLIMIT_FSIZE, limits.disk_mb * 0.5e6),
        (resource.RLIMIT_CORE, 0),
    ):
        resource.setrlimit(kind, (int(most), int(most)))


def run_job(shell: Shell, folder: Path, readable: list[Path] | None) -> NoReturn:
    events = os.open(folder / "events", os.O_WRONLY | os.O_APPEND)
    try:
        nowhere = os.open(os.devnull, os.O_RDWR)
        for standard in (0, 1, 2):
            os.dup2(nowhere, standard)
        with open(folder / "job", "rb") as file:  # the grader's, and out of any submission's reach
            job, questions = pickle.load(file), pickle.load(file)
        if sys.platform == "linux":
            confine.prctl(confine.PR_SET_CHILD_SUBREAPER, 1)
            _limit_resources(job.limits)
        if readable is not None:
            confine.confine(folder / "work", readable)
        run_steps(shell, job, questions, folder / "work", events)
    except BaseException:
        with contextlib.suppress(BaseException):
            os.write(events, f"\n{dumps(Event(fault=traceback.format_exc()))}\n".encode())
    finally:
        os._exit(0)


def _tasks_on_machine() -> int:
    with open("/proc/loadavg", "rb", buffering=0) as load:
        return int(load.read(99).split()[3].split(b"/")[1])


def _wait_for(child: int, most_processes: float) -> int | None:
    """The child's exit code once all it started is gone; None if the grader went first."""
    tasks, orphaned = _tasks_on_machine(), False
    while not orphaned and not os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT):
        signal.sigtimedwait([signal.SIGCHLD], 0.025)
        orphaned = bool(select.select([sys.stdin], [], [], 0)[0])
        # A fork bomb would outrun the grader's slower count, and root ignores RLIMIT_NPROC.
        # Reading the machine's total is instant; if it jumps, freeze the job and count properly.
        if (now := _tasks_on_machine()) > tasks + most_processes:
            os.killpg(child, signal.SIGSTOP)
            if len(psutil.Process(child).children(recursive=True)) < most_processes:
                os.killpg(child, signal.SIGCONT)
            tasks = now
        tasks = min(tasks, now)
    for end in (os.killpg, os.kill):
        with contextlib.suppress(ProcessLookupError):
            end(child, signal.SIGKILL)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    with contextlib.suppress(ChildProcessError):
        while True:
            os.waitpid(-child, 0)
    return None if orphaned else code


def _request() -> bytes:
    """A job's folder; or nothing, once the grader has finished or been killed."""
    with contextlib.suppress(ConnectionError):
        return os.read(0, 2**16)
    return b""


def _reply(number: int) -> None:
    with contextlib.suppress(ConnectionError):  # the grader is gone, as stdin will show
        os.write(1, b"%d" % number)


def serve(shell: Shell, readable: list[Path] | None, most_processes: float) -> None:
    confine.prctl(confine.PR_SET_CHILD_SUBREAPER, 1)
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
    while folder := _request():
        child = os.fork()
        if child == 0:
            os.setpgid(0, 0)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
            confine.prctl(confine.PR_SET_PDEATHSIG, signal.SIGKILL)
            run_job(shell, Path(os.fsdecode(folder)), readable)
        with contextlib.suppress(OSError):  # on both sides, so that whichever runs first makes it
            os.setpgid(child, child)
        _reply(child)
        if (code := _wait_for(child, most_processes)) is None:
            return
        _reply(code)


def _take_lane(lanes: list[int]) -> None:
    """Fork a copy of this warm process for each lane but the first. Each keeps only its own."""
    own = lanes[0]
    for lane in lanes[1:]:
        if os.fork() == 0:
            confine.prctl(confine.PR_SET_PDEATHSIG, signal.SIGKILL)
            own = lane
            break
    for standard in (0, 1):
        os.dup2(own, standard)
    for lane in lanes:
        os.close(lane)


def main(options: Options) -> None:
    readable = None
    if options.confined:
        if reason := confine.why_unavailable():
            sys.exit(reason)
        readable = confine.readable_paths([Path(path) for path in options.hidden])
    shell, first = warm_shell(options.imports), os.getpid()
    if options.job:
        run_job(shell, Path(options.job), readable)
    _take_lane(options.lanes)
    serve(shell, readable, options.processes)
    if os.getpid() == first:
        with contextlib.suppress(ChildProcessError):
            while True:
                os.wait()
        shutil.rmtree(options.home, ignore_errors=True)  # the grader may have been killed
    os._exit(0)


if __name__ == "__main__":
    main(Options(**json.load(sys.stdin)))
