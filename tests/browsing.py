"""A real JupyterLab in a real browser. Set SCREENSHOTS to a folder to look at it."""

import contextlib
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
from support import ENVIRONMENT

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
IN_A_BROWSER = [
    pytest.mark.skipif(not CHROMIUM, reason="chromium is not on the PATH"),
    pytest.mark.confined,
    pytest.mark.xdist_group("browser"),
]
# Formgrader's page asks a CDN for MathJax; nothing but loopback may resolve.
OFFLINE = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
OFFLINE += ["--disable-background-networking", "--disable-component-update"]
PATIENCE = 90_000
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture
def page(browser):
    context = browser.new_context(viewport={"width": 1280, "height": 900})
    context.set_default_timeout(PATIENCE)
    yield (page := context.new_page())
    photograph(page, "last")
    context.close()


@pytest.fixture
def server(course, tmp_path):
    with serving(course, tmp_path, "lab") as address:
        yield address


@contextlib.contextmanager
def serving(course, tmp_path, *command):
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
        ["statlabs", *command, *options], cwd=course.root, env=ENVIRONMENT | home
    )
    deadline = time.monotonic() + PATIENCE / 1000
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                break
        time.sleep(0.2)
    try:
        yield f"http://127.0.0.1:{port}"
    finally:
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


def press(page, selector, dialog):
    page.locator(selector).first.click()
    modal = page.locator(f"#{dialog}")
    expect(modal).to_be_visible()
    said = modal.inner_text()
    modal.get_by_role("button", name="Close").last.click()
    expect(modal).to_be_hidden()
    return said
