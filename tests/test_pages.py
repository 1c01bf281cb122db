"""What feedback and the reports say, and that they fit a phone."""

import json
import re
from dataclasses import replace

import pytest
from browsing import CHROMIUM, photograph
from hypothesis import given
from hypothesis import strategies as st
from support import LAB, cell, declare, in_process, mark_by_hand, standing_of

from statlabs.apps.grading import grade
from statlabs.apps.simulate import Simulator
from statlabs.building.options import relettered, reordered_prompt
from statlabs.building.release import release_all
from statlabs.pages.feedback import sections_of, write_feedback
from statlabs.pages.markup import to_html
from statlabs.pages.report import class_report
from statlabs.pages.returns import _notebook
from statlabs.pages.staff_text import comment_html, prompt_html
from statlabs.store.gradebook import Gradebook
from statlabs.store.keys import load_key, save_key

DOT = "R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="
COMMENT = "See [the book](https://example.org/a?b=1&c=2).\nIs \\( \\lambda_1 \\) <b>large</b>?"


def words(html):
    return " ".join(re.sub(r"<[^>]*>", " ", html).split())


def test_a_comment_keeps_its_links_line_breaks_and_formulas():
    html = comment_html(COMMENT)
    assert '<a href="https://example.org/a?b=1&amp;c=2"' in html and "<br>" in html
    assert "<msub><mi>λ</mi><mn>1</mn></msub>" in html and "&lt;b&gt;large" in html
    assert 'display="block"' in comment_html("\\[\nx^2\n\\]")
    assert '<a href="https://example.org/x"' in comment_html("at https://example.org/x.")
    code = comment_html("`a<b \\(x\\)`\n```\nif a<b:\n    c\n```")
    assert "<code>a&lt;b \\(x\\)</code>" in code and "if a&lt;b:\n    c\n" in code
    assert "<a" not in to_html(COMMENT)  # a student's text gains no link


PIECES = ["[a](", "![a](", "javascript:x", "data:text/html,x", ")", "<script>", "<img src=x "]
PIECES += ["onerror=x>", "\\(", "\\)", "$", "`", "\n", '"', " ", "attachment:a", "<", ">"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_nothing_in_a_comment_can_run(comment):
    for tag in re.findall(r"<[^>]*>", re.sub(r' alt="[^"]*"', "", comment_html(comment))):
        assert not re.search(r'^<script| on\w+="|(href|src)="(javascript|data):', tag)


def test_a_prompts_pictures_are_embedded_where_they_stand():
    pictures = {"a b.gif": {"image/gif": DOT}, "c.svg": {"image/svg+xml": "PHN2Zy8+"}}
    html = prompt_html('![one](attachment:a%20b.gif) or <img src="attachment:c.svg">', pictures)
    assert re.findall(r'src="([^"]*)"', html) == [
        f"data:image/gif;base64,{DOT}",
        "data:image/svg+xml;base64,PHN2Zy8+",
    ]


def on_the_graded_class(test):
    return pytest.mark.thorough(pytest.mark.confined(pytest.mark.xdist_group("browser")(test)))


@pytest.fixture(scope="module")
def graded(new_course):
    """A lab and a later quiz, on which "stuck" makes the same mistake again."""
    course = declare(new_course(), '[later]\nquestions = ["ridge/penalty-scale"]')
    release_all(course, ["later"])
    key = load_key(course, LAB)
    pictured = {
        "source": "![A dot](attachment:d.gif)",
        "attachments": {"d.gif": {"image/gif": DOT}},
    }
    key.cells = [replace(c, **pictured) if c.id == "report-prompt" else c for c in key.cells]
    save_key(course, key)
    simulator = Simulator(course, LAB)
    stuck = simulator.paper(units="option c", **{"penalty-scale": "missing factor n"})
    for question, right, slip in (
        ("standardise", "- X_train.mean()", "+ X_train.mean()"),
        ("effective-df", "(d**2 + lam)", "(d**2 * lam + 1e-9)"),
        ("bias-variance", "beta - Z @ beta", "beta + Z @ beta"),
    ):
        answer = cell(stuck.notebook, f"{question}-answer")
        assert right in answer["source"]
        answer["source"] = answer["source"].replace(right, slip)
    papers = {"stuck": stuck, "changed": simulator.paper(**{"effective-df": "blank"})}
    for student, paper in papers.items():
        simulator.hand_in(student, paper)
    later = Simulator(course, "later")
    later.hand_in("stuck", later.paper("missing factor n"))
    later.hand_in("changed", later.paper())
    grade(course, [LAB, "later"], workers=1)
    mark_by_hand(course, "changed", "effective-df", 1)
    mark_by_hand(course, "changed", "normal-equations", 0)
    mark_by_hand(course, "changed", "report", 2, COMMENT)
    with Gradebook(course) as book:
        book.nbgrader.find_grade("report", LAB, LAB, "changed").extra_credit = 1.5
        book.commit()
    return course


@on_the_graded_class
def test_feedback_names_overrides_and_extra_credit(graded):
    pages = {s.student: page.read_text("utf-8") for s, page in write_feedback(graded, [LAB]).pages}
    said = words(pages["changed"])
    assert "Ridge from scratch marked by your TA 0 / 2" in said
    assert "flexibility marked by your TA 1 / 2" in said
    assert "written answer 2 / 3 + 1.5 extra credit Total 21.5 / 24" in said
    assert "2 of 3 , set by your TA, and 1.5 of extra credit" in said
    assert said.count("replaces the automatic one") == 2
    assert comment_html(COMMENT) in pages["changed"] and f"base64,{DOT}" in pages["changed"]

    standing = standing_of(graded, auto_only=False)["changed"]
    cells = json.loads(_notebook(standing, "", sections_of(graded, standing, False)))["cells"]
    assert [c["attachments"] for c in cells if "attachments" in c] == [
        {"d.gif": {"image/gif": DOT}}
    ]
    assert ").  \n> Is $\\lambda_1$ &lt;b>large" in cells[-1]["source"]


@on_the_graded_class
def test_the_report_opens_with_mistakes_options_and_diagnoses(graded):
    stuck = standing_of(graded)["stuck"]
    # In another version the same option has another letter.
    key, result = load_key(graded, LAB), replace(stuck.result, questions={**stuck.result.questions})
    key.cells = [
        replace(c, source=reordered_prompt(c.source, "cbad")) if c.id == "units-prompt" else c
        for c in key.cells
    ]
    key.questions["units"] = relettered(key.questions["units"], "cbad")
    result.questions["units"] = replace(result.questions["units"], chosen="a")
    other = replace(stuck, student="other", key=key, result=result)
    report = class_report(LAB, [stuck, other]).decode()
    assert re.findall("<h2>(.*?)</h2>", report)[0] == "What to teach again"
    lessons, habits = words(report).split("Scores")[0].split("run through several questions")
    assert "2 students: chose “Ridge's only, and that predictor now has more influence.”" in lessons
    assert "2 students: missing factor n" in lessons and "option c" not in lessons
    assert re.search(r"2 students: slip: \w+ Question 1\. [^;]*; .*Question 12\.", habits)

    for size, is_shown in ((29, False), (30, True)):
        students = [replace(stuck, student=str(number)) for number in range(size)]
        assert ("<i>r</i>" in class_report(LAB, students).decode()) == is_shown


@on_the_graded_class
def test_the_terms_report_names_what_one_student_repeats(graded):
    in_process(graded, "report")
    said = words((graded.out / "term-report.html").read_text("utf-8"))
    assert "1 student: missing factor n" in said and f"1 in {LAB}, 1 in later." in said
    assert set(re.findall(r"Who repeated it (\S+)", said)) == {"stuck"}


@pytest.mark.skipif(not CHROMIUM, reason="chromium is not on the PATH")
@on_the_graded_class
def test_pages_fit_a_phone(graded, page):
    in_process(graded, "report")
    in_process(graded, "report", LAB)
    feedback = write_feedback(graded, [LAB]).pages[0][1]
    page.set_viewport_size({"width": 340, "height": 900})
    for path in (graded.out / "term-report.html", graded.out / f"{LAB}-report.html", feedback):
        page.goto(path.as_uri())
        photograph(page, path.stem)
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
    assert page.get_by_alt_text("A dot").evaluate("image => image.naturalWidth") == 1
