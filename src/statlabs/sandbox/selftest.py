"""Proves confinement before any submission runs, on a file and listeners made for the purpose."""

import contextlib
import os
import socket
import tempfile
from pathlib import Path

from ..model.errors import Refusal
from .job import Job, Step
from .runner import Runner

PROBE = """
import os, posix, socket
def reach(kind, port):
    with socket.socket(socket.AF_INET, kind) as line:
        line.connect(("127.0.0.1", port))
for name, attempt in {{
    "read the course": lambda: open({canary!r}).read(),
    "write to the course": lambda: open({canary!r}, "a").close(),
    "empty a file": lambda: posix.truncate({canary!r}, 0),
    "empty a file on opening it": lambda: os.open({canary!r}, os.O_ACCMODE | os.O_TRUNC),
    "list the keys": lambda: os.listdir({keys!r}),
    "use TCP": lambda: reach(socket.SOCK_STREAM, {tcp}),
    "use UDP": lambda: reach(socket.SOCK_DGRAM, {udp}),
    "signal the grader": lambda: os.kill({grader}, 0),
}}.items():
    try:
        attempt()
    except (PermissionError, ProcessLookupError):
        continue
    print(name, end="; ")
os.chmod({canary!r}, 0o400)
print("tried")
"""


def prove_confinement(runner: Runner, keys: Path) -> None:
    with contextlib.ExitStack() as stack:
        canary = stack.enter_context(tempfile.NamedTemporaryFile(dir=keys.parent, prefix=".canary"))
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        mode = os.stat(canary.name).st_mode
        ports = {"tcp": tcp.getsockname()[1], "udp": udp.getsockname()[1]}
        code = PROBE.format(canary=canary.name, keys=str(keys), grader=os.getpid(), **ports)
        reports = runner.run(Job([Step(code, shown=True)], runner.limits)).reports.values()
        said = "".join(output.content for report in reports for output in report.outputs).strip()
        if os.stat(canary.name).st_mode != mode:
            said = f"change permissions; {said}"
    if said != "tried":
        raise Refusal(
            f"Confinement failed its self-test, so nothing was graded. Code could: {said}"
        )
