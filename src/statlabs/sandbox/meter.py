"""Measures a running submission against its limits."""

import contextlib
import time
from pathlib import Path

import psutil

from ..model.limits import Limits
from ..model.remarks import Limit
from .events import Run
from .scratch import folder_bytes

BUSY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


class Meter:
    """Charges processor time and time asleep, but not time spent waiting for a busy machine."""

    def __init__(self, pid: int, work: Path, limits: Limits) -> None:
        self.pid, self.work, self.limits = pid, work, limits
        self.step, self.step_seconds = -1, 0.0
        self.cpu, self.clock = 0.0, time.monotonic()

    def family(self) -> list[psutil.Process]:
        try:
            main = psutil.Process(self.pid)
            return [main, *main.children(recursive=True)]
        except psutil.Error:
            return []

    def exceeded(self, run: Run) -> Limit | None:
        """The limit that the current step is over, if any."""
        family, limits = self.family(), self.limits
        if len(family) > limits.processes:
            return Limit.PROCESSES
        cpu, resident, busy = 0.0, 0, False
        for process in family:
            with contextlib.suppress(psutil.Error):
                cpu += sum(process.cpu_times()[:4])
                resident += process.memory_info().rss
                busy |= process.status() in BUSY and psutil.LINUX
        now = time.monotonic()
        spent = max(cpu - self.cpu, 0)
        spent = spent if busy else max(spent, now - self.clock)
        self.cpu, self.clock = cpu, now
        run.seconds += spent
        self.step_seconds = self.step_seconds + spent if run.step == self.step else 0
        self.step = run.step
        if self.step_seconds > limits.cell_seconds and run.step >= 0:
            return Limit.TIME
        if resident > limits.memory_mb * 1e6 and _unshared(family) > limits.memory_mb * 1e6:
            return Limit.MEMORY
        if folder_bytes(self.work) > limits.disk_mb * 1e6:
            return Limit.DISK
        if run.strays:
            end(family[1:])
        return None


def _unshared(family: list[psutil.Process]) -> int:
    total = 0
    for process in family:
        with contextlib.suppress(psutil.Error):
            total += process.memory_full_info().uss
    return total


def end(processes: list[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()
