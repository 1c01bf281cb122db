"""A whole cycle on a real JupyterHub, with a Unix account for each person."""

import json
import os
import re
import shutil

import pytest
from browsing import IN_A_BROWSER, PATIENCE, cell_with, menu, photograph, press
from playwright.sync_api import expect
from support import LAB, read_csv

from hub import ANN, BOB, OUTSIDER, PROFESSOR, TA, running_hub
from statlabs.apps.simulate import Simulator
from statlabs.store.course import Course

pytestmark = [
    *IN_A_BROWSER,
    pytest.mark.slow,
    pytest.mark.skipif(
        not shutil.which("nsenter") or os.geteuid() != 0, reason="making accounts needs root"
    ),
]


@pytest.fixture(scope="module")
def hub():
    with running_hub() as running:
        yield running


def sign_in(browser, hub, account):
    context = browser.new_context(viewport={"width": 1280, "height": 900})
    context.set_default_timeout(2 * PATIENCE)
    page = context.new_page()
    page.goto(f"{hub.url}/hub/login")
    page.locator("#username_input").fill(account)
    page.locator("#password_input").fill(hub.password)
    page.locator("#login_submit").click()
    return page


def open_lab(browser, hub, account):
    page = sign_in(browser, hub, account)
    page.locator(".jp-Launcher").wait_for()
    return page


def student_hands_in(page, hub, student, paper):
    page.locator(".lm-MenuBar-itemLabel", has_text="Nbgrader").click()
    expect(page.locator(".lm-Menu-itemLabel:visible")).to_have_text(["Assignment List"])
    page.locator(".lm-Menu-itemLabel", has_text="Assignment List").click()
    page.get_by_role("button", name="Fetch", exact=True).click()
    page.locator("#fetched_assignments_list").get_by_text(LAB, exact=True).first.click()
    (hub.home(student) / LAB / f"{LAB}.ipynb").write_text(json.dumps(paper.notebook))
    if student == ANN:
        page.locator("#fetched_assignments_list a", has_text=LAB).last.click()
        expect(page.get_by_text(re.compile(r"Python 3.*\| Idle"))).to_be_visible()
        menu(page, "Run", "Run All Cells")
        expect(cell_with(page, "lab.summary()")).to_contain_text("9 right")
        photograph(page, "hub-notebook")
        menu(page, "Nbgrader", "Assignment List")
    page.get_by_role("button", name="Submit", exact=True).click()
    expect(page.locator("#submitted_assignments_list")).to_contain_text(LAB)


def hand_in_what_submit_would_not(hub):
    """Both are newer than the true hand-ins."""
    hub.shell(BOB, f"nbgrader submit {LAB} --student {ANN}")
    linked = f"{hub.top}/exchange/statlabs/inbound/{BOB}+{LAB}+2099-01-01 00:00:00.0 UTC+x"
    hub.shell(BOB, f"mkdir '{linked}' && ln -s {Course(hub.course).master(LAB)} '{linked}'")


def ta_grades_and_marks(page, hub):
    formgrader = f"{hub.url}/user/{TA}/formgrader"
    page.goto(formgrader)
    said = press(page, f"tr:has-text('{LAB}') td.collect a", "success-modal")
    assert f"it was not {ANN} who handed it in" in said and "it holds a link" in said
    assert "2 graded" in hub.shell(TA, f"statlabs grade {LAB}")
    for number in (1, 2):
        page.goto(f"{formgrader}/gradebook/{LAB}/{LAB}")
        link = page.get_by_role("link", name=f"Submission #{number}")
        page.goto(hub.url + link.get_attribute("href"))
        expect(page.get_by_text("One point for each")).to_be_visible()
        with page.expect_response(lambda response: response.request.method == "PUT") as saved:
            page.locator("input#report").fill("2")
            page.locator("input#report").blur()
        assert saved.value.ok
    page.goto(formgrader)
    for step in ("generate-feedback", "release-feedback"):
        press(page, f"tr:has-text('{LAB}') td.{step} a", "success-modal")


def readable_by(hub, account):
    """Of all the files that root can name, so that a folder that cannot be listed hides none."""
    files = [*hub.folder.glob("home/*/statlabs/**/*"), *hub.top.rglob("*")]
    listing = hub.folder / "files"
    listing.write_bytes(b"\0".join(bytes(file) for file in files if file.is_file()))
    listing.chmod(0o644)
    test = 'for f; do if [ -r "$f" ] || [ -w "$f" ]; then echo "$f"; fi; done'
    said = hub.shell(account, f"xargs -0 sh -c '{test}' sh <{listing}")
    return [os.path.relpath(line, hub.folder) for line in said.splitlines()]


def nothing_private_is_readable(hub):
    exchange = hub.top / "exchange/statlabs"
    for account in (ANN, BOB, OUTSIDER):
        files = readable_by(hub, account)
        places = {"/".join(file.split("/")[:2]) for file in files}
        assert places - {f"home/{account}"} == {"srv/students", "srv/exchange"}
        assert not [f for f in files if f.startswith("srv/students") and "statlabs" in f]
        # nbgrader hides hand-ins and feedback in the exchange by names that cannot be guessed.
        listed = hub.shell(account, f"find {exchange} -type f 2>/dev/null", status=None)
        assert listed and all("/outbound/" in line for line in listed.splitlines())
        assert not hub.shell(
            account, f"find {hub.top}/students {exchange}/outbound -writable ! -type l"
        )
    for handout in (exchange / "outbound").rglob("*.ipynb"):
        assert b"BEGIN SOLUTION" not in handout.read_bytes()


def test_a_whole_cycle_with_nothing_readable_that_should_not_be(browser, hub):
    expect(sign_in(browser, hub, OUTSIDER).locator(".login_error")).to_be_visible()
    professor = open_lab(browser, hub, PROFESSOR)
    menu(professor, "Nbgrader", "Formgrader")
    formgrader = professor.frame_locator("iframe")
    row = formgrader.locator("tr", has_text=LAB)
    for step in ("assign", "release"):
        press(formgrader, f"tr:has-text('{LAB}') td.{step} a", "success-modal")
    expect(row).to_contain_text("released")
    photograph(professor, "hub-formgrader")

    simulator = Simulator(Course(hub.course), LAB)
    papers = {
        ANN: simulator.paper(),
        BOB: simulator.paper(**{"penalty-scale": "missing factor n"}),
    }
    students = {student: open_lab(browser, hub, student) for student in papers}
    for student, page in students.items():
        student_hands_in(page, hub, student, papers[student])
    hand_in_what_submit_would_not(hub)
    assert students[ANN].request.get(f"{hub.url}/user/{ANN}/formgrader").status == 404
    for other in (BOB, PROFESSOR):
        assert students[ANN].request.get(f"{hub.url}/user/{other}/api/contents").status == 403

    ta_grades_and_marks(open_lab(browser, hub, TA), hub)
    # Each of the staff replaces what the other wrote.
    hub.shell(PROFESSOR, f"statlabs grade {LAB} --force && statlabs feedback {LAB} --reveal")
    hub.shell(PROFESSOR, f"nbgrader release_feedback {LAB} && statlabs export {LAB}")
    hub.shell(TA, f"statlabs release {LAB} && nbgrader release_assignment {LAB} --force")
    hub.shell(TA, f"statlabs export {LAB}")
    totals = {student: sum(paper.planned.values()) + 2 for student, paper in papers.items()}
    rows = read_csv(hub.course / "out" / f"{LAB}-grades.csv")
    assert {row["student_id"]: float(row["score"]) for row in rows} == totals
    assert totals[ANN] == 23 > totals[BOB]

    for student, page in students.items():
        page.get_by_role("button", name="Fetch Feedback").click()
        page.get_by_text("(view feedback)").wait_for()
        (feedback,) = hub.home(student).glob(f"{LAB}/feedback/*/*.html")
        assert f"{totals[student]:g} of 24" in feedback.read_text("utf-8")
    photograph(students[ANN], "hub-student")
    nothing_private_is_readable(hub)

    kept = [hub.course / "gradebook.db", hub.top / "hub/jupyterhub_config.py"]
    before = [file.read_bytes() for file in kept]
    hub.install()
    assert [file.read_bytes() for file in kept] == before


def test_a_course_outside_the_hub_is_closed_but_for_its_own_exchange(hub):
    course = hub.home(PROFESSOR).parent / "older"
    master = course / "source" / LAB / f"{LAB}.ipynb"
    hub.shell(PROFESSOR, f"statlabs init {course}")
    assert "Permission denied" in hub.shell(BOB, f"cat {master}", status=1)

    hub.shell(PROFESSOR, f"cd {course} && chmod 755 . && mkdir -m 777 exchange")
    hub.shell(
        PROFESSOR, f"cd {course} && statlabs release {LAB} && nbgrader release_assignment {LAB}"
    )
    there = f"{LAB} --Exchange.root={course}/exchange"
    hub.shell(
        BOB, f"cd $(mktemp -d -p .) && nbgrader fetch_assignment {there} && nbgrader submit {there}"
    )
    hub.shell(PROFESSOR, f"cd {course} && nbgrader collect {LAB}")
    handed_in = course / "submitted" / BOB / LAB / f"{LAB}.ipynb"
    for private in (master, handed_in, course / "gradebook.db", course / "keys/secret"):
        assert private.exists()
        assert "Permission denied" in hub.shell(ANN, f"cat {private}", status=1)
