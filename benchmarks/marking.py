"""Marks a class of 600 in Chromium, served and from a file, and times each next answer."""

import base64
import random
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from common import timed
from playwright.sync_api import expect, sync_playwright

from statlabs.apps.simulate import Simulator
from statlabs.store.course import new_course
from statlabs.store.gradebook import Gradebook
from statlabs.term.standing import standings

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "tests"))
from browsing import CHROMIUM, OFFLINE, serving  # noqa: E402

LAB, SIZE = "05-ridge", 600
# From the key's press until the frame after the one that shows the next answer has begun.
STOPWATCH = """
window.times = [];
addEventListener("keydown", (event) => {
  if (event.key === "Enter") requestAnimationFrame(() => setTimeout(() => {
    times.push(performance.now() - event.timeStamp);
  }));
}, true);
"""
SCROLLS = """async () => {
  await Promise.all([...part("answer").querySelectorAll("img")].map((picture) => picture.decode()));
  return ["work", "rubric", "panel"].map(part).some((p) => p.scrollHeight > p.clientHeight);
}"""


def show(what, value):
    print(f"| {what} | {value} |", flush=True)


def hand_in(course, rng):
    """Some 100 words each, with the items that they deserve. Returns each student's mark."""
    simulator, marks = Simulator(course, LAB), {}
    words = re.findall("[a-z]+", simulator.key.solutions["report"])
    picture = base64.b64encode((ROOT / "docs/images/diagnosis.png").read_bytes()).decode()
    for number in range(SIZE):
        paper, items = simulator.paper("blank"), [item for item in "123" if rng.random() < 0.6]
        cell = next(cell for cell in paper.notebook["cells"] if cell["id"] == "report")
        cell["source"] = (
            f"[{''.join(items)}] {' '.join(rng.choices(words, k=rng.randint(60, 140)))}"
        )
        if number % 3 == 0:
            cell["source"] += r" $\mathrm{CV}(\lambda) = \frac1n \sum_i (y_i - \hat y_i)^2$"
        if number % 10 == 0:
            cell["source"] += " ![](attachment:image.png)"
            cell["attachments"] = {"image.png": {"image/png": picture}}
        simulator.hand_in(student := f"sample-{number:04}", paper)
        marks[student] = len(items)
    return marks


def mark_all(browser, address, home):
    page = browser.new_context(viewport={"width": 1366, "height": 680}).new_page()
    page.set_default_timeout(120_000)
    started = time.perf_counter()
    page.goto(address)
    page.wait_for_selector("#answer .now")
    show(f"{home}: opening", f"{time.perf_counter() - started:.1f} s")
    page.keyboard.type("Sample TA\n")
    page.evaluate(STOPWATCH)
    keystrokes, scrolled, meter = [], 0, page.context.new_cdp_session(page)
    meter.send("Performance.enable", {"timeDomain": "threadTicks"})
    for number in range(1, SIZE + 1):
        items = re.match(r"\[(\d*)\]", page.inner_text("#answer"))[1]
        scrolled += page.evaluate(SCROLLS)
        page.keyboard.type(keys := {"": "0", "123": "a"}.get(items, items) + "\n")
        keystrokes.append(len(keys))
        while page.evaluate("times.length") < number:
            pass
    times = sorted(page.evaluate("times"))
    quantiles = times[SIZE // 2], times[SIZE * 99 // 100], times[-1]
    show(
        f"{home}: next answer (median, 99%, worst)", "{:.0f}, {:.0f}, {:.0f} ms".format(*quantiles)
    )
    show(
        f"{home}: keystrokes (mean, most)", f"{statistics.mean(keystrokes):.1f}, {max(keystrokes)}"
    )
    used = {m["name"]: m["value"] for m in meter.send("Performance.getMetrics")["metrics"]}
    show(
        f"{home}: the page's CPU time for an answer", f"{used['TaskDuration'] / SIZE * 1000:.0f} ms"
    )
    show(f"{home}: answers that need scrolling", scrolled)
    return page


def check(course, marks):
    with Gradebook(course) as book:
        assert {s.student: s.total for s in standings(course, book, LAB)} == marks


def measure(scratch, browser):
    course = new_course(scratch / "course")
    timed(course.root, "statlabs", "release", LAB, "--due", "2099-01-01 12:00")
    marks = hand_in(course, random.Random(1))
    timed(course.root, "statlabs", "grade", LAB)
    unmarked = (course.root / "gradebook.db").read_bytes()

    with serving(course, scratch, "mark", LAB, "--log-level=ERROR") as server:
        page = mark_all(browser, f"{server}/?token=test", "Served")
        expect(page.locator("#saving")).to_have_text("All saved")
        started = time.perf_counter()
        page.keyboard.type("cAgain.\n")
        while page.inner_text("#saving") != "All saved":
            time.sleep(0.02)
        show("Served: saving one mark, in the background", f"{time.perf_counter() - started:.1f} s")
        page.close()
    check(course, marks)

    (course.root / "gradebook.db").write_bytes(unmarked)
    seconds = timed(course.root, "statlabs", "mark", LAB, "--split", 1).seconds
    path = course.out / f"{LAB}-marking-1.html"
    show("`--split 1`", f"{seconds:.1f} s; {path.stat().st_size / 1e6:.1f} MB")
    page = mark_all(browser, path.as_uri(), "File")
    with page.expect_download() as sent:
        page.click("#download")
    seconds = timed(course.root, "statlabs", "mark", LAB, "--import", sent.value.path()).seconds
    show("`--import`", f"{seconds:.1f} s")
    check(course, marks)


if __name__ == "__main__":
    print("| Work | Measured |\n| --- | --- |")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        measure(Path(folder), playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE))
