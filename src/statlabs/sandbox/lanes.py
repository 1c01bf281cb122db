"""A lane runs one job at a time: in a fork of the warm worker, or else in a new Python."""

import contextlib
import os
import socket
import subprocess
from collections.abc import Callable
from pathlib import Path


class WorkerDied(Exception):
    pass


class ForkingLane:
    def __init__(self) -> None:
        self._ours, self.workers_end = socket.socketpair(type=socket.SOCK_SEQPACKET)

    def start(self, folder: Path) -> int:
        """Returns the id of the job's process."""
        with contextlib.suppress(OSError):  # a dead worker shows in its reply
            self._ours.send(os.fsencode(folder))
        return self._reply(None)

    def exit_code(self, seconds: float) -> int | None:
        """None if the job is still running after that long."""
        with contextlib.suppress(TimeoutError):
            return self._reply(seconds)
        return None

    def _reply(self, seconds: float | None) -> int:
        self._ours.settimeout(seconds)
        try:
            return int(self._ours.recv(32))
        except (ValueError, ConnectionError):
            raise WorkerDied from None

    def stop(self) -> None:
        self._ours.shutdown(socket.SHUT_WR)


class SpawningLane:
    def __init__(self, spawn: Callable[[Path], subprocess.Popen[bytes]]) -> None:
        self._spawn = spawn

    def start(self, folder: Path) -> int:
        self._process = self._spawn(folder)
        return self._process.pid

    def exit_code(self, seconds: float) -> int | None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            return self._process.wait(seconds)
        return None

    def stop(self) -> None:
        """The runner ends the job at its next look."""


Lane = ForkingLane | SpawningLane
