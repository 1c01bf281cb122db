"""Times every command on classes of 100 and 1,000, and Formgrader's pages at 1,000."""

import json
import re
import shutil
import socket
import subprocess
import tempfile
import time
import urllib.request
import zipfile
from pathlib import Path

from common import PATH, simulate_class, timed, wrong_scores

from statlabs.store.course import new_course

LAB = "05-ridge"


def show(what, seconds, more=""):
    print(f"| {what} | {seconds:.2f} s{more} |", flush=True)


def as_canvas_download(course, papers):
    rows = ["Student,ID,SIS User ID,SIS Login ID,Section,Ridge (1)"]
    with zipfile.ZipFile(course.root / "canvas.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number, student in enumerate(papers, start=1):
            notebook = course.folder("submitted", student, LAB) / f"{LAB}.ipynb"
            archive.write(notebook, f"sample_{number}_{number}_{LAB}.ipynb")
            rows.append(f"Sample,{number},{student},{student},A,")
    (course.root / "roster.csv").write_text("\n".join(rows))
    shutil.rmtree(course.root / "submitted")


def formgrader_pages(course):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    server = subprocess.Popen(
        ["statlabs", "lab", *options, "--IdentityProvider.token=benchmark"],
        cwd=course.root,
        env={"PATH": PATH, "HOME": str(course.root)},
        stderr=subprocess.DEVNULL,
    )
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    opener.addheaders = [("Authorization", "token benchmark")]

    def fetch(what, path, posted=None):
        started = time.perf_counter()
        content = opener.open(f"http://127.0.0.1:{port}/formgrader/{path}", posted).read()
        show(f"Formgrader, 1000: {what}", time.perf_counter() - started)
        return content

    try:
        time.sleep(8)
        fetch("list of assignments", "api/assignments")
        fetch("list of submissions", f"api/submissions/{LAB}")
        listed = json.loads(fetch("list for marking", f"api/submitted_notebooks/{LAB}/{LAB}"))
        for what, paper in zip(("the first notebook", "the next notebook"), listed, strict=False):
            assert re.search(b"Rubric", fetch(what, f"submissions/{paper['id']}/"))
        button = f"api/submission/{LAB}/sample-0007/autograde"
        for what in ("Autograde for one student", "the same again"):
            assert "1 graded" in json.loads(fetch(what, button, b""))["log"]
    finally:
        server.terminate()
        server.wait()


def measure(root, size):
    course = new_course(root)
    timed(root, "statlabs", "release", LAB, "--due", "2099-01-01 12:00")
    papers = simulate_class(course, LAB, size, seed=size)
    as_canvas_download(course, papers)
    collected = timed(root, "statlabs", "collect", LAB, "canvas.zip", "--roster", "roster.csv")
    graded = timed(root, "statlabs", "grade", LAB, "-j", 2, watch=True)
    assert wrong_scores(course, LAB, papers) == []
    memory = f"{graded.peak_mb:.0f} MB for the grader and {graded.workers_mb:.0f} MB for workers"
    show(f"`grade`, {size}", graded.seconds, f"; {graded.seconds / size:.3f} s each; {memory}")
    if size == 1000:
        show("`grade` again, 1000", timed(root, "statlabs", "grade", LAB).seconds)
        show("`collect`, 1000", collected.seconds)
        canvas = ("--format", "canvas", "--roster", "roster.csv", "--auto-only")
        for command, *options in [("export", *canvas), ("report",), ("status",), ("feedback",)]:
            seconds = timed(root, "statlabs", command, LAB, *options, ok=(0, 3)).seconds
            show(f"`{command}`, 1000", seconds)
        show("`statlabs --help`", timed(root, "statlabs", "--help").seconds)
        formgrader_pages(course)


if __name__ == "__main__":
    print("| Work | Time |\n| --- | --- |")
    for size in (100, 1000):
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch) / "course", size)
