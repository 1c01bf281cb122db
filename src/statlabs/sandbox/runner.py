"""The grader's handle on one worker: sends it steps, and stops them at the limits."""

import contextlib
import os
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ..labcheck.stored import dumps
from ..model.errors import Refusal
from ..model.limits import Limits
from ..model.remarks import Limit
from . import ONE_THREAD
from .events import Run
from .job import Job, Options
from .meter import Meter, end
from .scratch import fill

CAN_FORK = sys.platform == "linux"
POLL_SECONDS = 0.5
LEAST_FREE_BYTES = 20_000_000
# What Python and the numerical libraries need in order to start; no tokens or passwords.
INHERITED = "HOME USERPROFILE SYSTEMROOT TEMP LD_LIBRARY_PATH OPENBLAS_CORETYPE XDG_CACHE_HOME"


class Runner:
    def __init__(
        self,
        imports: str,
        limits: Limits,
        hidden: list[Path],
        confined: bool,
        libraries: Path | None = None,  # imported in place of ours
    ) -> None:
        self.limits, self.libraries = limits, libraries
        self.home = tempfile.TemporaryDirectory(prefix="statlabs-", ignore_cleanup_errors=True)
        self.options = Options(
            imports, list(map(str, hidden)), confined, self.home.name, limits.processes
        )
        self.replies: queue.Queue[int | None] = queue.Queue()
        self.log = tempfile.TemporaryFile()  # noqa: SIM115  (closed with the runner)
        self.worker = self._start(self.options) if CAN_FORK else None
        self.closing = False

    def _start(self, options: Options) -> subprocess.Popen[bytes]:
        environment = {name: os.environ[name] for name in INHERITED.split() if name in os.environ}
        environment |= ONE_THREAD | {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
            "IPYTHONDIR": self.home.name,
            "JOBLIB_MULTIPROCESSING": "0",  # n_jobs gives the same results in one process
            "PIP_NO_INDEX": "1",
            "PYTHONHASHSEED": "0",
            "PYTHONUTF8": "1",
        }
        if self.libraries:
            environment["PYTHONPATH"] = str(self.libraries)
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "statlabs.sandbox.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            bufsize=0,
            cwd=self.home.name,
            env=environment,
            start_new_session=True,  # it outlives a killed grader just long enough to clean up
        )
        _send(process, options)
        threading.Thread(target=self._listen, args=[process], daemon=True).start()
        return process

    def _listen(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdout is not None
        with process.stdout:
            for line in process.stdout:
                self.replies.put(int(line))
        self.replies.put(None if CAN_FORK else process.wait())

    def _disk_is_full(self) -> bool:
        return shutil.disk_usage(tempfile.gettempdir()).free < LEAST_FREE_BYTES

    def _fault(self, detail: str = "") -> Refusal:
        if self._disk_is_full():
            detail = f"the disk that holds {tempfile.gettempdir()} is full."
        self.log.seek(0)
        detail = detail or self.log.read().decode(errors="replace")[-2000:] or "a worker died."
        return Refusal(f"The grader failed, and no student is charged for it: {detail}")

    def run(self, job: Job, questions: str = "[]", files: Mapping[str, bytes] = {}) -> Run:
        """`questions` is JSON; `files` fill the working folder."""
        with tempfile.TemporaryDirectory(dir=self.home.name, ignore_cleanup_errors=True) as name:
            folder = Path(name)
            (folder / "job.json").write_text(dumps(job))
            (folder / "questions.json").write_text(questions)
            (folder / "events").touch()
            fill(folder / "work", files)
            run = self._supervise(folder, len(job.steps))
            if self._disk_is_full():
                raise self._fault()
        if run.step < 0 or self.closing:
            raise self._fault(run.fault)
        return run

    def _supervise(self, folder: Path, steps: int) -> Run:
        if self.worker:
            _send(self.worker, str(folder))
            pid = self.replies.get()
        else:
            pid = self._start(replace(self.options, job=str(folder))).pid
        if pid is None:
            self.replies.put(None)
            raise self._fault()
        run, meter = Run(), Meter(pid, folder / "work", self.limits)
        with open(folder / "events", "rb") as events:
            while True:
                with contextlib.suppress(queue.Empty):
                    code = self.replies.get(timeout=POLL_SECONDS)
                    break
                run.read(events, steps)
                run.stopped = run.stopped or meter.exceeded(run)
                if run.stopped or self.closing or run.seconds > self.limits.submission_seconds:
                    run.stopped = run.stopped or Limit.TIME
                    end(meter.family())
            if not run.stopped:  # otherwise the blame stays with the step that was measured
                run.read(events, steps)
        if code is None:
            self.replies.put(None)
            raise self._fault()
        if not run.done and not run.stopped:
            run.stopped, run.killed_from_outside = Limit.CRASH, code == -9
        return run

    def stop(self) -> None:
        """Ask any job to end; close() then waits for it."""
        self.closing = True
        if self.worker and self.worker.stdin:
            self.worker.stdin.close()

    def close(self) -> None:
        self.stop()
        if self.worker:
            self.worker.wait()
        self.log.close()
        self.home.cleanup()


def _send(process: subprocess.Popen[bytes], message: Options | str) -> None:
    assert process.stdin is not None
    with contextlib.suppress(OSError, ValueError):  # a dead worker shows in its reply
        process.stdin.write(dumps(message).encode() + b"\n")
