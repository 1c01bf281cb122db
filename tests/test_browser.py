"""A student, a TA and an instructor in a real JupyterLab. Set SCREENSHOTS to a folder to look."""

import getpass
import json
import os
import re
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from support import ENVIRONMENT, LAB, cell, code_cell, insert, run, standing_of, text

from statlabs.apps.grading import grade
from statlabs.apps.simulate import Simulator
from statlabs.pages.feedback import write_feedback

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = [
    pytest.mark.skipif(not CHROMIUM, reason="chromium is not on the PATH"),
    pytest.mark.confined,
    pytest.mark.xdist_group("browser"),
]
PATIENCE = 90_000
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        # Formgrader's page asks a CDN for MathJax; nothing but loopback may resolve.
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        flags += ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


@pytest.fixture
def page(browser):
    context = browser.new_context(viewport={"width": 1280, "height": 900})
    context.set_default_timeout(PATIENCE)
    yield (page := context.new_page())
    photograph(page, "last")
    context.close()


@pytest.fixture
def server(course, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = tmp_path / "home/.jupyter/lab/user-settings/@jupyterlab"
    for name, values in {
        "notebook-extension/tracker": {"windowingMode": "none"},
        "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
        "apputils-extension/themes": {"adaptive-theme": True},
    }.items():
        (settings / name).parent.mkdir(parents=True, exist_ok=True)
        (settings / f"{name}.jupyterlab-settings").write_text(json.dumps(values))
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    options += ["--IdentityProvider.token=test", "--LabApp.extension_manager=readonly"]
    home = {"HOME": str(tmp_path / "home")}
    process = subprocess.Popen(
        ["statlabs", "lab", *options], cwd=course.root, env=ENVIRONMENT | home
    )
    while process.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                break
        time.sleep(0.2)
    yield f"http://127.0.0.1:{port}"
    process.terminate()
    process.wait()


def photograph(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png")


def menu(page, title, item):
    page.locator(".lm-MenuBar-itemLabel", has_text=re.compile(f"^{title}$")).click()
    page.locator(".lm-Menu-itemLabel", has_text=re.compile(f"^{item}$")).click()


def cell_with(page, words):
    editor = page.locator(".cm-content", has_text=words)
    return page.locator(".jp-Notebook:visible .jp-CodeCell", has=editor).first


def fill(page, notebook_cell, source):
    notebook_cell.scroll_into_view_if_needed()
    notebook_cell.locator(".cm-content").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(source)


def execute(page, notebook_cell):
    notebook_cell.locator(".jp-InputPrompt").click()
    page.keyboard.press("Control+Enter")


def save(page, path, words):
    page.keyboard.press("Control+s")
    deadline = time.monotonic() + PATIENCE / 1000
    while words not in path.read_text("utf-8"):
        assert time.monotonic() < deadline
        page.wait_for_timeout(200)


def student_works_and_submits(page, course):
    menu(page, "Nbgrader", "Assignment List")
    page.get_by_role("button", name="Fetch", exact=True).click()
    page.locator("#fetched_assignments_list").get_by_text(LAB, exact=True).first.click()
    page.locator("#fetched_assignments_list a", has_text=LAB).last.click()
    expect(page.get_by_text(re.compile(r"Python 3.*\| Idle"))).to_be_visible()
    menu(page, "Run", "Run All Cells")
    summary = cell_with(page, "lab.summary()")
    expect(summary).to_contain_text("12 not attempted")

    answer, check = (
        cell_with(page, words) for words in ("Answer: penalty-scale", 'check("penalty-scale")')
    )
    code = '# Answer: penalty-scale\nZ, y, gamma = lab.given("penalty-scale")\n'
    code += "paper_slopes = Ridge(alpha={}).fit(Z, y).coef_"
    fill(page, answer, code.format("gamma"))
    execute(page, answer)
    execute(page, check)
    expect(check).to_contain_text("shrunk far too little")
    expect(check.locator("mjx-container")).to_be_visible()
    page.keyboard.press("b")
    fill(page, page.locator(".jp-Notebook:visible .jp-mod-active"), 'lab.hint("penalty-scale")')
    execute(page, hint := cell_with(page, 'lab.hint("penalty-scale")'))
    expect(hint).to_contain_text("Hint 1 of 2")
    expect(hint).not_to_contain_text("Hint 2")
    answer.evaluate("cell => cell.scrollIntoView({block: 'center'})")
    photograph(page, "diagnosis")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
    expect(page.locator("#jupyterlab-splash")).to_have_count(0)
    fill(page, answer, code.format("2 * len(y) * gamma"))
    execute(page, answer)
    photograph(page, "diagnosis-dark")
    execute(page, check)
    expect(check).to_contain_text("Correct.")

    exploration = cell_with(page, "def show_shares")
    exploration.scroll_into_view_if_needed()
    picture = exploration.locator("img")
    before = picture.get_attribute("src")
    exploration.locator(".noUi-base").click(position={"x": 10, "y": 1})
    expect(picture).not_to_have_attribute("src", before)
    photograph(page, "slider-dark")
    page.emulate_media(color_scheme="light")
    expect(page.locator("body")).to_have_attribute("data-jp-theme-light", "true")
    expect(page.locator("#jupyterlab-splash")).to_have_count(0)

    page.locator(".jp-RenderedMarkdown", has_text="YOUR ANSWER HERE").dblclick()
    fill(
        page,
        page.locator(".jp-Notebook:visible .jp-mod-active"),
        r"The curve is flat in $\lambda$.",
    )
    execute(page, summary)
    expect(summary).to_contain_text("1 right")
    photograph(page, "summary")
    save(page, course.root / LAB / f"{LAB}.ipynb", "The curve is flat")
    page.locator(".jp-NotebookPanel-toolbar:visible").get_by_text("Validate").click()
    dialog = page.locator(".jp-Dialog")
    expect(dialog).to_contain_text("There is no answer in `Z_new`")
    expect(dialog).not_to_contain_text("penalty-scale")
    photograph(page, "validate")
    dialog.get_by_role("button", name="OK").click()
    menu(page, "Nbgrader", "Assignment List")
    page.get_by_role("button", name="Submit", exact=True).click()
    expect(page.locator("#submitted_assignments_list")).to_contain_text(LAB)


def press(page, selector, dialog):
    page.locator(selector).first.click()
    modal = page.locator(f"#{dialog}")
    expect(modal).to_be_visible()
    said = modal.inner_text()
    modal.get_by_role("button", name="Close").last.click()
    expect(modal).to_be_hidden()
    return said


def test_a_lab_goes_from_instructor_to_student_to_ta_and_back(page, server, course):
    me = getpass.getuser()
    page.goto(f"{server}/lab/tree/source/{LAB}/{LAB}.ipynb?token=test")
    declaration = cell_with(page, "Multiplying a criterion by a positive constant")
    master = json.loads(course.master(LAB).read_bytes())
    source = next(text(c) for c in master["cells"] if "Multiplying a criterion" in text(c))
    fill(
        page,
        declaration,
        source.replace("does not move its minimiser", "leaves its minimiser alone"),
    )
    save(page, course.master(LAB), "leaves its minimiser alone")
    page.goto(f"{server}/formgrader")
    assert f"{LAB}: built" in press(page, "td.assign a", "success-modal")
    press(page, "td.release a", "success-modal")
    photograph(page, "formgrader")

    page.goto(f"{server}/lab/workspaces/student")
    student_works_and_submits(page, course)
    assert "leaves its minimiser alone" in (course.root / LAB / f"{LAB}.ipynb").read_text("utf-8")

    page.goto(f"{server}/formgrader")
    press(page, "td.collect a", "success-modal")
    page.goto(f"{server}/formgrader/manage_submissions/{LAB}")
    assert "1 graded (0 with repairs)" in press(page, "td.autograde a", "success-modal")
    assert standing_of(course)[me].result.confined
    page.goto(f"{server}/formgrader/gradebook/{LAB}/{LAB}")
    page.goto(server + page.get_by_role("link", name="Submission #1").get_attribute("href"))
    expect(page.get_by_text("One point for each")).to_be_visible()
    expect(page.locator("input#penalty-scale")).to_have_attribute("placeholder", "1")
    for selector, value in (("input#report", "2"), ("#report-comment", "Why is it optimistic?")):
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.locator(selector).fill(value)
            page.locator(selector).blur()
    page.get_by_text("One point for each").scroll_into_view_if_needed()
    photograph(page, "marking")
    page.goto(f"{server}/formgrader")
    press(page, "td.generate-feedback a", "success-modal")
    press(page, "td.release-feedback a", "success-modal")

    page.goto(f"{server}/lab/workspaces/later")
    menu(page, "Nbgrader", "Assignment List")
    page.get_by_role("button", name="Fetch Feedback").click()
    page.get_by_text("(view feedback)").click()
    page.locator(".jp-DirListing-itemText", has_text=f"{LAB}.html").dblclick()
    feedback = page.frame_locator(".jp-HTMLViewer iframe").locator("body")
    expect(feedback).to_contain_text(f"{LAB}: 3 of 24")
    expect(feedback).to_contain_text("Why is it optimistic?")
    expect(feedback).not_to_contain_text("One point for each")
    photograph(page, "feedback")


def test_students_scripts_are_inert_and_pages_work_offline(page, server, course):
    simulator = Simulator(course, LAB)
    paper, script = (
        simulator.paper(),
        "<img src=x onerror='window.ran=1'><script>window.ran=1</script>",
    )
    cell(paper.notebook, "report")["source"] = f"{script} $x^2$\n\n</div>\n\n{script}"
    insert(paper.notebook, "units", code_cell(script, "markdown"))
    shown = f"from IPython.display import *\ndisplay(HTML({script!r}), Javascript('window.ran=1'))"
    insert(
        paper.notebook,
        "units",
        code_cell(f"{shown}\nprint({script!r})\nraise Exception({script!r})"),
    )
    simulator.hand_in("s", paper)
    grade(course, [LAB])
    page.goto(f"{server}/lab?token=test")
    page.goto(f"{server}/formgrader/gradebook/{LAB}/{LAB}")
    page.goto(server + page.get_by_role("link", name="Submission #1").get_attribute("href"))
    expect(page.locator("body")).to_contain_text(script)
    assert page.evaluate("window.ran") is None

    ((_, feedback),) = write_feedback(course, [LAB]).pages
    run(course, "statlabs", "report", LAB)
    page.context.set_offline(True)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(feedback.as_uri())
    expect(page.locator("#report")).to_contain_text(script)
    assert page.locator("#report .box math").bounding_box()["width"] > 5
    assert page.evaluate("window.ran") is None
    page.goto((course.out / f"{LAB}-report.html").as_uri())
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [
        True,
        True,
    ]
    assert all(url.startswith(("file:", "data:")) for url in requests)
