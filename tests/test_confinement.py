"""What confined code can reach, tried on files and listeners that these tests create."""

import os
import socket
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import processes_under

from statlabs.model.errors import Refusal
from statlabs.model.limits import Limits
from statlabs.model.remarks import Limit
from statlabs.sandbox import confine
from statlabs.sandbox.job import Job, Step
from statlabs.sandbox.pool import Pool
from statlabs.sandbox.runner import Runner
from statlabs.sandbox.selftest import prove_confinement

pytestmark = [pytest.mark.confined, pytest.mark.xdist_group("confinement")]


# Stands in for another kernel: it claims one version, and rejects what a newer one added.
KERNEL = """
from py_landlock import RulesetError, abi, landlock_sys
from statlabs.sandbox import landlock
def create_ruleset(asked, create=landlock_sys.create_ruleset, abi=abi, error=RulesetError):
    if (
        asked.handled_access_fs & ~int(abi.get_supported_fs({has}))
        or asked.handled_access_net & ~int(abi.get_supported_net({has}))
        or asked.scoped & ~int(abi.get_supported_scope({has}))
    ):
        raise error("unknown access or scope")
    return create(asked)
landlock_sys.get_abi_version, landlock_sys.create_ruleset = lambda: {claims}, create_ruleset
landlock.usable_abi.cache_clear()
assert landlock.usable_abi() == {has}
"""
LIBRARY = """
from pathlib import Path
from statlabs.sandbox import confine
def with_library(scratch, readable, confine=confine.confine, library=Path({!r})):
    confine(scratch, [*readable, library])
confine.confine = with_library
"""
KERNELS = [
    pytest.param(None, id="this kernel"),
    pytest.param((1, 1), id="ABI 1"),
    *(pytest.param((n, n), id=f"ABI {n}", marks=pytest.mark.thorough) for n in range(2, 7)),
    pytest.param((6, 5), id="RHEL 9", marks=pytest.mark.thorough),
]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """A folder that confined code may read, as it may Python's packages."""
    return tmp_path_factory.mktemp("library")


@pytest.fixture(scope="module", params=KERNELS)
def runner(request, library):
    from statlabs.sandbox.landlock import usable_abi

    warm_up = LIBRARY.format(str(library))
    if request.param:
        claims, has = request.param
        if has > usable_abi():
            pytest.skip("this kernel is older")
        warm_up += KERNEL.format(claims=claims, has=has)
    running = Runner(warm_up, Limits(cell_seconds=10), [], confined=True)
    yield running
    running.close()


def attempt(runner, code):
    run = runner.run(Job([Step(f"import os, posix, socket\n{code}", shown=True)], runner.limits))
    outputs = [output for report in run.reports.values() for output in report.outputs]
    return "".join(output.error or output.content for output in outputs) or run.stopped


@pytest.mark.parametrize(
    "code",
    [
        "open(FILE).read()",
        "open(FILE, 'a')",
        "os.truncate(FILE, 0)",
        "posix.truncate(FILE, 0)",
        "os.open(FILE, os.O_RDONLY | os.O_TRUNC)",
        "os.open(FILE, os.O_ACCMODE | os.O_TRUNC)",
        "os.open(FILE, os.O_ACCMODE)",
        "open('mine', 'w').close(); os.replace('mine', FILE)",
        "os.remove(FILE)",
        "os.rename(FILE, 'mine')",
        "os.listdir(os.path.dirname(FILE))",
        "os.symlink(FILE, 'link'); open('link')",
        "open('../job')",
        "open(os.__file__, 'a')",
        "open(f'/dev/shm/statlabs-test-{os.getpid()}', 'x')",
        "os.setuid(12345)",
    ],
)
def test_files_outside_the_scratch_folder_are_denied(runner, tmp_path, code):
    (file := tmp_path / "private").write_text("private")
    assert attempt(runner, code.replace("FILE", repr(str(file)))) == "PermissionError"
    assert file.read_text() == "private"


@pytest.mark.parametrize(
    "code",
    [
        "posix.truncate(FILE, 0)",
        "os.open(FILE, os.O_RDONLY | os.O_TRUNC)",
        "os.ftruncate(os.open(FILE, os.O_RDONLY), 0)",
        "posix.rename(FILE, 'mine')",
        "os.rename(FILE, 'mine')",
        "os.link(FILE, 'mine'); open('mine', 'w')",
    ],
)
def test_a_library_can_be_read_but_not_changed_for_the_next_student(runner, library, code):
    (file := library / "module.py").write_text("kept")
    assert attempt(runner, f"print(open('{file}').read())") == "kept\n"
    assert attempt(runner, code.replace("FILE", repr(str(file)))) in ("PermissionError", "OSError")
    assert file.read_text() == "kept"


def test_flags_cannot_be_hidden_from_the_filter(runner, library):
    (file := library / "module.py").write_text("kept")
    code = f"""
        import ctypes, errno
        openat2, libc = 437, ctypes.CDLL(None, use_errno=True)
        how = (ctypes.c_uint64 * 3)(os.O_TRUNC, 0, 0)
        libc.syscall(openat2, -100, b'{file}', how, ctypes.c_size_t(24))
        print(errno.errorcode[ctypes.get_errno()])
    """
    assert attempt(runner, textwrap.dedent(code)) == "ENOSYS\n"
    assert file.read_text() == "kept"


def test_work_on_the_students_own_files_ends_the_same_on_every_kernel(runner):
    code = """
        import pathlib, shutil
        for text in ("a first draft", "results"):
            pathlib.Path("a.txt").write_text(text)
        os.truncate("a.txt", 6)
        os.makedirs("figures/old")
        os.rename("a.txt", "figures/a.txt")
        pathlib.Path("figures/a.txt").replace("figures/old/b.txt")
        os.rename("figures/old", "new")
        shutil.move("new/b.txt", "c.txt")
        print(sorted(map(str, pathlib.Path().rglob("*"))), open("c.txt").read())
    """
    assert attempt(runner, textwrap.dedent(code)) == "['c.txt', 'figures', 'new'] result\n"


def test_no_other_process_can_be_signalled_or_read(runner):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        pid, denied = bystander.pid, ("PermissionError", "ProcessLookupError")
        assert attempt(runner, "os.kill(os.getpid(), 0); print('own')") == "own\n"
        for code in (
            f"os.kill({pid}, 15)",
            f"import signal; signal.pidfd_send_signal(os.pidfd_open({pid}), 15)",
            f"open('/proc/{pid}/environ').read()",
            f"open('/proc/{pid}/mem', 'rb')",
        ):
            assert attempt(runner, code) in denied
    assert bystander.returncode == 0


def test_the_self_test_passes(runner, tmp_path):
    (tmp_path / "keys").mkdir()
    prove_confinement(runner, tmp_path / "keys")
    assert os.listdir(tmp_path) == ["keys"]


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


def test_jobs_run_side_by_side_and_neither_holds_a_way_to_the_grader():
    wide = Runner("", Limits(), [], confined=True, width=2)
    code = """
import stat, time
modes = []
for descriptor in range(200):
    try:
        modes.append(os.fstat(descriptor).st_mode)
    except OSError:
        pass
time.sleep(0.5)
print(os.getppid(), sum(map(stat.S_ISSOCK, modes)))
"""
    try:
        with ThreadPoolExecutor(2) as threads:
            said = [text.split() for text in threads.map(attempt, [wide] * 2, [code] * 2)]
    finally:
        wide.close()
    assert len({parent for parent, _ in said}) == 2
    assert [sockets for _, sockets in said] == ["0", "0"]
    assert processes_under(wide.home.name) == []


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
            Refusal, match="change permissions; read the course; write to the course; empty a file;"
        ):
            prove_confinement(unconfined, tmp_path / "keys")
    finally:
        unconfined.close()


def test_a_kernel_that_accepts_no_rules_gives_a_reason_and_no_traceback(monkeypatch):
    from py_landlock import RulesetError

    from statlabs.sandbox import landlock

    def reject(asked):
        raise RulesetError("unknown flags")

    monkeypatch.setattr(landlock.landlock_sys, "create_ruleset", reject)
    landlock.usable_abi.cache_clear()
    with pytest.raises(Refusal, match=r"offers no Landlock \(unknown flags\)"):
        Pool(1, "", Limits(), [], allow_unconfined=False)


def test_a_course_on_the_import_path_is_not_readable(tmp_path, monkeypatch):
    (packages := tmp_path / "course/.venv/site-packages").mkdir(parents=True)
    monkeypatch.setattr(sys, "path", [str(tmp_path), str(tmp_path / "course"), str(packages)])
    readable = confine.readable_paths([tmp_path / "course"])
    assert [path for path in readable if path.is_relative_to(tmp_path)] == [packages]
    assert Path(os.path.expanduser("~")) not in readable
