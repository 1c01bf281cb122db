"""A student, a TA and an instructor in a real JupyterLab."""

import getpass
import json
import re
import shutil

import pytest
from browsing import IN_A_BROWSER, cell_with, execute, fill, menu, photograph, press, save
from playwright.sync_api import expect
from support import (
    LAB,
    ROOT,
    cell,
    code_cell,
    configure,
    in_process,
    insert,
    read_csv,
    run,
    standing_of,
    text,
)

from statlabs.apps.grading import grade
from statlabs.apps.simulate import Simulator
from statlabs.pages.feedback import write_feedback
from statlabs.store.course import Course
from statlabs.store.gradebook import Gradebook

pytestmark = IN_A_BROWSER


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
    picture = exploration.locator("img:visible")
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
    expect(dialog).to_contain_text("Z_new was still ...")
    expect(dialog).not_to_contain_text("penalty-scale")
    photograph(page, "validate")
    dialog.get_by_role("button", name="OK").click()
    menu(page, "Nbgrader", "Assignment List")
    page.get_by_role("button", name="Submit", exact=True).click()
    expect(page.locator("#submitted_assignments_list")).to_contain_text(LAB)


@pytest.mark.thorough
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
    assert page.locator(".bar").last.is_visible()
    assert all(url.startswith(("file:", "data:")) for url in requests)


@pytest.mark.thorough
def test_an_instructor_follows_the_docs_from_a_table_to_an_export(page, server, course):
    manual = (ROOT / "docs/instructor.md").read_text("utf-8").partition("## A shorter lab")[2]
    table, commands = re.findall(r"```\w+\n(.*?)```", manual, re.S)[:2]
    assert len(table.split("\n\n")) == 2 and len(list(filter(None, table.splitlines()))) < 10
    shutil.copytree(ROOT / "source/01-logistic", course.root / "source/01-logistic")
    shutil.copy(ROOT / "assignments.toml", course.root)
    configure(course, timezone="America/New_York")
    page.goto(f"{server}/lab/tree/assignments.toml?token=test")
    fill(page, page.locator(".jp-FileEditor"), table)
    save(page, course.root / "assignments.toml", "[midterm]\ntitle")
    for command in commands.splitlines():
        run(course, *command.split())
    course = Course(course.root)
    page.goto(f"{server}/lab/tree/release/{LAB}/{LAB}.ipynb")
    expect(page.locator(".jp-Notebook:visible")).to_contain_text("Time: about 60 minutes")
    page.goto(f"{server}/lab/tree/release/midterm-B/midterm-B.ipynb")
    expect(page.locator(".jp-Notebook:visible")).to_contain_text("Question 2. Turning up")
    photograph(page, "midterm")

    # One of these dates has another offset from UTC than today has.
    for name, due, utc in (("midterm", "2031-01-15T17:00", 22), (LAB, "2031-07-15T17:00", 21)):
        page.goto(f"{server}/formgrader")
        row = page.locator("tr", has=page.get_by_role("link", name=name, exact=True))
        row.locator("td.edit a").click()
        page.locator("input.modal-duedate").fill(due)
        page.locator("#edit-assignment-modal").get_by_role("button", name="Save").click()
        expect(row).to_contain_text(re.compile(f"{due[:10]} 17:00:\\d\\d E[SD]T"))
        with Gradebook(course) as book:
            assert (book.due(name).hour, book.due(name).minute) == (utc, 0)
    photograph(page, "dates")

    for student, name in (("a", "midterm"), ("b", "midterm-B"), ("c", LAB)):
        simulator = Simulator(course, name)
        simulator.hand_in(student, simulator.paper())
        page.goto(f"{server}/formgrader/manage_submissions/{name}")
        assert "1 graded (0 with repairs)" in press(page, "td.autograde a", "success-modal")
    for name, students in (("midterm", "ab"), (LAB, "c")):
        in_process(course, "export", name, "--auto-only")
        rows = [row for row in read_csv(course.out / f"{name}-grades.csv") if row["score"]]
        assert "".join(row["student_id"] for row in rows) == students
        assert all(row["score"] == row["max_score"] for row in rows)
