"""The grader's handle on a worker: sends it steps, and stops them at the limits."""

import contextlib
import os
import pickle
import queue
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..labcheck.stored import dumps
from ..model.errors import Refusal
from ..model.limits import Limits
from ..model.remarks import Limit
from . import ONE_THREAD
from .events import Run
from .job import Job, Options
from .lanes import ForkingLane, Lane, SpawningLane, WorkerDied
from .meter import Meter, end
from .scratch import fill

CAN_FORK = sys.platform == "linux"
POLL_SECONDS = 0.5
NO_QUESTIONS = pickle.dumps([])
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
        width: int = 1,  # how many jobs run at once
    ) -> None:
        self.limits, self.libraries, self.closing = limits, libraries, False
        self.home = tempfile.TemporaryDirectory(prefix="statlabs-", ignore_cleanup_errors=True)
        self.log = tempfile.TemporaryFile()  # noqa: SIM115  (closed with the runner)
        options = Options(
            imports, list(map(str, hidden)), confined, self.home.name, limits.processes
        )
        self.lanes: Sequence[Lane]
        if CAN_FORK:
            self.lanes = lanes = [ForkingLane() for _ in range(width)]
            options.lanes = [lane.workers_end.detach() for lane in lanes]
            self.worker: subprocess.Popen[bytes] | None = self._start(options)
            for descriptor in options.lanes:
                os.close(descriptor)
        else:
            self.worker = None
            self.lanes = [
                SpawningLane(lambda folder: self._start(replace(options, job=str(folder))))
                for _ in range(width)
            ]
        self._idle: queue.SimpleQueue[Lane] = queue.SimpleQueue()
        for lane in self.lanes:
            self._idle.put(lane)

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
            stdout=subprocess.DEVNULL,
            stderr=self.log,
            pass_fds=options.lanes,
            cwd=self.home.name,
            env=environment,
            start_new_session=True,  # it outlives a killed grader just long enough to clean up
        )
        assert process.stdin is not None
        with contextlib.suppress(OSError), process.stdin:  # a dead worker shows in its reply
            process.stdin.write(dumps(options).encode())
        return process

    def _disk_is_full(self) -> bool:
        return shutil.disk_usage(tempfile.gettempdir()).free < LEAST_FREE_BYTES

    def _fault(self, detail: str = "") -> Refusal:
        if self._disk_is_full():
            detail = f"the disk that holds {tempfile.gettempdir()} is full."
        self.log.seek(0)
        detail = detail or self.log.read().decode(errors="replace")[-2000:] or "a worker died."
        return Refusal(f"The grader failed, and no student is charged for it: {detail}")

    def run(
        self, job: Job, questions: bytes = NO_QUESTIONS, files: Mapping[str, bytes] = {}
    ) -> Run:
        """`questions` is a pickled list; `files` fill the working folder."""
        with tempfile.TemporaryDirectory(dir=self.home.name, ignore_cleanup_errors=True) as name:
            folder = Path(name)
            (folder / "job").write_bytes(pickle.dumps(job) + questions)
            (folder / "events").touch()
            fill(folder / "work", files)
            lane = self._idle.get()
            try:
                run = self._supervise(lane, folder, len(job.steps))
            except WorkerDied:
                raise self._fault() from None
            finally:
                self._idle.put(lane)
            if self._disk_is_full():
                raise self._fault()
        if run.step < 0 or self.closing:
            raise self._fault(run.fault)
        return run

    def _supervise(self, lane: Lane, folder: Path, steps: int) -> Run:
        run, meter = Run(), Meter(lane.start(folder), folder / "work", self.limits)
        with open(folder / "events", "rb") as events:
            while (code := lane.exit_code(POLL_SECONDS)) is None:
                run.read(events, steps)
                run.stopped = run.stopped or meter.exceeded(run)
                if run.stopped or self.closing or run.seconds > self.limits.submission_seconds:
                    run.stopped = run.stopped or Limit.TIME
                    end(meter.family())
            if not run.stopped:  # otherwise the blame stays with the step that was measured
                run.read(events, steps)
        if not run.done and not run.stopped:
            run.stopped, run.killed_from_outside = Limit.CRASH, code == -9
        return run

    def stop(self) -> None:
        """Ask any job to end; close() then waits for it."""
        self.closing = True
        for lane in self.lanes:
            lane.stop()

    def close(self) -> None:
        self.stop()
        if self.worker:
            self.worker.wait()
        self.log.close()
        self.home.cleanup()
