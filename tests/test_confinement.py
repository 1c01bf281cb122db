"""What confined code can reach, tried on files and listeners that these tests create."""

import os
import socket
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from support import processes_under

from statlabs.model.errors import Refusal
from statlabs.model.limits import Limits
from statlabs.model.remarks import Limit
from statlabs.sandbox import confine
from statlabs.sandbox.job import Job, Step
from statlabs.sandbox.runner import Runner
from statlabs.sandbox.selftest import prove_confinement

pytestmark = [pytest.mark.confined, pytest.mark.xdist_group("confinement")]


@pytest.fixture(scope="module")
def runner():
    running = Runner("", Limits(cell_seconds=10), [], confined=True)
    yield running
    running.close()


def attempt(runner, code):
    run = runner.run(Job([Step(f"import os, socket\n{code}", shown=True)], runner.limits))
    outputs = [output for report in run.reports.values() for output in report.outputs]
    return "".join(output.error or output.content for output in outputs) or run.stopped


@pytest.mark.parametrize(
    "code",
    [
        "open(FILE).read()",
        "open(FILE, 'a')",
        "os.truncate(FILE, 0)",
        "os.remove(FILE)",
        "os.rename(FILE, 'mine')",
        "os.listdir(os.path.dirname(FILE))",
        "os.symlink(FILE, 'link'); open('link')",
        "open('../job.json')",
        "open(os.__file__, 'a')",
        "open(f'/dev/shm/statlabs-test-{os.getpid()}', 'x')",
        "os.setuid(12345)",
    ],
)
def test_files_outside_the_scratch_folder_are_denied(runner, tmp_path, code):
    (file := tmp_path / "private").write_text("private")
    assert attempt(runner, code.replace("FILE", repr(str(file)))) == "PermissionError"
    assert file.read_text() == "private"


def test_metadata_cannot_be_changed_and_programs_are_confined_too(runner, tmp_path):
    (file := tmp_path / "private").write_text("private")
    before = file.stat()
    said = attempt(runner, f"os.chmod('{file}', 0o777); os.utime('{file}', (0, 0))\n!cat {file}")
    assert "Permission denied" in said
    assert (file.stat().st_mode, file.stat().st_mtime) == (before.st_mode, before.st_mtime)


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
@pytest.mark.parametrize("family", [socket.AF_INET, socket.AF_UNIX])
def test_no_listener_can_be_reached(runner, tmp_path, monkeypatch, family, kind):
    monkeypatch.chdir(tmp_path)
    with socket.socket(family, kind) as listener:
        listener.bind(("127.0.0.1", 0) if family == socket.AF_INET else "s")
        if kind == socket.SOCK_STREAM:
            listener.listen()
        address = listener.getsockname() if family == socket.AF_INET else str(tmp_path / "s")
        code = f"socket.socket({int(family)}, {int(kind)}).connect({address!r})"
        assert attempt(runner, code) == "PermissionError"
    assert attempt(runner, "socket.socketpair(type=socket.SOCK_DGRAM)") == "PermissionError"


def test_a_burst_of_forks_is_frozen_and_nothing_survives(runner):
    code = "import time\nfor _ in range(8):\n    os.fork()\ntime.sleep(60)"
    assert attempt(runner, code) is Limit.PROCESSES
    assert [process.pid for process in processes_under(runner.home.name)] == [runner.worker.pid]


def test_one_submission_leaves_nothing_for_the_next(runner):
    attempt(runner, "import numpy\nnumpy.left = 1\nopen('left', 'w').close()")
    assert (
        attempt(runner, "import numpy\nprint(hasattr(numpy, 'left'), os.listdir())") == "False []\n"
    )


def test_the_self_test_notices_an_unconfined_worker(tmp_path):
    (tmp_path / "keys").mkdir()
    unconfined = Runner("", Limits(), [], confined=False)
    try:
        with pytest.raises(
            Refusal, match="change permissions; read the course; write to the course"
        ):
            prove_confinement(unconfined, tmp_path / "keys")
    finally:
        unconfined.close()


def test_signals_are_stopped_on_kernels_without_landlock_scopes():
    code = """
        import os
        from statlabs.sandbox.confine import _filter_system_calls
        _filter_system_calls(scoped_signals=False)
        os.kill(os.getpid(), 0)
        os.kill(os.getppid(), 0)
    """
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code)], capture_output=True, text=True
    )
    assert "line 6" in done.stderr and "ProcessLookupError" in done.stderr


def test_a_course_on_the_import_path_is_not_readable(tmp_path, monkeypatch):
    (packages := tmp_path / "course/.venv/site-packages").mkdir(parents=True)
    monkeypatch.setattr(sys, "path", [str(tmp_path), str(tmp_path / "course"), str(packages)])
    readable = confine.readable_paths([tmp_path / "course"])
    assert [path for path in readable if path.is_relative_to(tmp_path)] == [packages]
    assert Path(os.path.expanduser("~")) not in readable
