"""TAs at the marking page in a real browser, served by Jupyter Server and from files."""

import base64
import json
import re

import pytest
from browsing import IN_A_BROWSER, PATIENCE, photograph, serving
from hard_cases import ANSWER, GIVEN
from markers import hand_in, in_nbgrader
from playwright.sync_api import expect
from support import LAB, ROOT, as_bytes, cell, code_cell, in_process, mark_by_hand, standing_of
from ta import grades
from test_ordinary import NAME, write_source
from test_ordinary import hand_in as hand_in_ordinary

from statlabs.apps.simulate import Simulator
from statlabs.store.course import Course

pytestmark = [*IN_A_BROWSER, pytest.mark.thorough]
PNG = base64.b64encode((ROOT / "docs/images/diagnosis.png").read_bytes()).decode()
PASTED = {"image.png": {"image/png": PNG}}
HOSTILE = "</script><script>window.ran = 1</script> <img src=x onerror='window.ran = 1'> {{7*7}}"
KEYS = ["1", "12", "a", "0", "23", "3"]
EARNS = [1, 2, 3, 0, 2, 1]
# Each says which keys it deserves, so that a mark on the wrong student shows.
TEXTS = {f"s{n:02}": f"Sample{n} deserves [{KEYS[n % 6]}]. {HOSTILE * (n == 0)}" for n in range(18)}
TOTALS = {student: 10 + EARNS[n % 6] for n, student in enumerate(TEXTS)}
HUB = "/user/sample-ta"


@pytest.fixture
def ta(browser):
    """Opens the page in a browser of its own, which is checked for errors at the end."""
    contexts, errors = [], []

    def sit_down(address, name="", context=None):
        if not context:
            contexts.append(context := browser.new_context(viewport={"width": 1366, "height": 680}))
            context.set_default_timeout(PATIENCE)
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(address)
        if name:
            page.keyboard.type(f"{name}\n")
            expect(page.locator("#who")).to_have_text(name)
        expect(page.locator("#answer .now")).to_be_visible()
        return page

    yield sit_down
    for context in contexts:
        context.close()
    assert errors == []


def mark_one(page):
    """Returns the sample's number, if there was an answer to mark."""
    if "Not marked" not in page.inner_text("#status"):
        return None
    number, keys = re.search(r"(\d+) deserves \[(\w+)\]", page.inner_text("#answer")).groups()
    assert not page.evaluate("window.ran") and not re.search(r"s\d\d", page.inner_text("#label"))
    page.keyboard.type(f"{keys}\n")
    return number


def go_to(page, words):
    while not page.inner_text("#progress").startswith("1 of"):
        page.keyboard.press("ArrowLeft")
    for _ in range(int(page.inner_text("#progress").split()[2])):
        if words in page.inner_text("#answer"):
            return
        page.keyboard.press("ArrowRight")
    pytest.fail(f"No answer says {words}")


def saved(*pages):
    for page in pages:
        expect(page.locator("#saving")).to_have_text("All saved")


def download(page, path):
    with page.expect_download() as sent:
        page.get_by_role("button", name="Save marks to send").click()
    sent.value.save_as(path)
    return path


def test_three_tas_mark_at_once_on_a_server(course, tmp_path, ta):
    hand_in(course, TEXTS | {"blank": ""})
    with serving(course, tmp_path, "mark", "ridge", f"--ServerApp.base_url={HUB}/") as server:
        address, api = f"{server}{HUB}/?token=test", f"{server}{HUB}/statlabs/mark/{LAB}"
        one, two, three = pages = [ta(address, f"Sample TA {n}") for n in (1, 2, 3)]
        assert len({page.inner_text("#label") for page in pages}) == 3

        nothing = {"edits": [], "marks": []}
        assert one.request.get(f"{api}/sheet").status == 200
        assert one.request.post(f"{api}/marks", data=nothing).status == 403  # no XSRF token
        stranger = one.context.browser.new_context()
        for end in ("", "/sheet", "/picture/a/b.png"):
            assert "/login" in stranger.request.get(api + end, max_redirects=0).headers["location"]
        stranger.close()

        go_to(one, "Sample1 ")
        go_to(two, "Sample1 ")
        one.keyboard.type("12cSay how to estimate it.\n")
        saved(one)
        expect(two.locator("#status")).to_contain_text("This changed while you looked")
        two.keyboard.type("3\n")
        expect(two.locator("#notices")).to_contain_text("clashes with another marker's")
        assert in_nbgrader(course, "s01") == (2, "Say how to estimate it.", True)

        with course.locked():
            go_to(three, "Sample2 ")
            three.keyboard.type("a\n")
            expect(three.locator("#failure")).to_contain_text(
                "NOT SAVED: 1 change. Another command"
            )
            photograph(three, "marking-failure")
            three.close()
        pages[2] = three = ta(address, context=three.context)
        saved(three)
        assert in_nbgrader(course, "s02") == (3, None, False)

        left = set(range(len(TEXTS))) - {1, 2}
        while left:
            if not (marked := {mark_one(page) for page in pages} - {None}):
                go_to(one, f"Sample{min(left)} ")  # each thought that another had it open
                assert "Not marked" in one.inner_text("#status")
            left = left - {int(number) for number in marked}
        saved(*pages)
        assert grades(course) == TOTALS | {"s01": "unmarked", "blank": 10}
        two.locator("#notices p", has_text="clashes").get_by_text("Show").click()
        expect(two.locator("#choices button")).to_have_text(
            [re.compile(f"{n} point.* by Sample TA {m}") for n, m in ((2, 1), (1, 2))]
        )
        photograph(two, "marking-clash")
        two.keyboard.type("z\n")

        mark_by_hand(course, "s03", "report", 0.5, "From Formgrader.")
        one.reload()
        expect(one.locator("#answer .now")).to_be_visible()
        go_to(one, "Sample3 ")
        expect(one.locator("#score")).to_have_text("0.5 of 3")
        expect(one.locator("#comment")).to_have_value("From Formgrader.")
        one.locator(".worth").nth(2).click()
        one.fill("#item-worth", "0.5")
        one.keyboard.press("Enter")
        saved(*pages)
    lowered = {s: TOTALS[s] - 0.5 for n, s in enumerate(TEXTS) if KEYS[n % 6] in ("a", "23", "3")}
    assert grades(course) == TOTALS | lowered | {"s03": 10.5, "blank": 10}
    history = in_process(course, "history", LAB)
    assert all(f"Sample TA {n}  Gave" in history for n in (1, 2, 3))
    assert history.count("clashed") == 1


def test_three_tas_mark_at_once_from_files(course, tmp_path, ta):
    hand_in(course, TEXTS)
    in_process(course, "mark", LAB, "--split", 3)
    files = [(course.out / f"{LAB}-marking-{n}.html").as_uri() for n in (1, 2, 3)]
    pages = [ta(file, f"Sample TA {n}") for n, file in enumerate(files, start=1)]
    pages[0].keyboard.press("Enter")  # a slip, which must give nobody a zero
    expect(pages[0].locator("#hint")).to_contain_text("Give a mark first")
    for page in pages:
        page.context.set_offline(True)
        assert mark_one(page)
    pages[0].keyboard.type("cHalf a tho")
    pages[0].close()
    pages[0] = ta(files[0], context=pages[0].context)
    expect(pages[0].locator("#comment")).to_have_value("Half a tho")
    pages[0].keyboard.type("cught.")
    pages[0].keyboard.press("Escape")
    assert mark_one(pages[0])
    pages[0].keyboard.type("q")  # the same comment again
    while any([mark_one(page) for page in pages]):  # noqa: C419  (each takes a turn)
        pass
    expect(pages[1].locator("#notices")).to_contain_text("Nothing more waits")

    # The third TA was also sent the second's file, and marks one of its answers.
    stray = ta(files[1], context=pages[2].context)
    disputed = f"s{int(re.search(r'Sample([0-9]+)', stray.inner_text('#answer'))[1]):02}"
    stray.keyboard.type("m2.5\n")
    pages[2].reload()
    sent = [download(page, tmp_path / f"{n}.json") for n, page in enumerate(pages)]
    said = in_process(course, "mark", LAB, "--import", *sent, *sent, status=3)
    assert said.count("CLASH") == 1 and f"{disputed} report, by Sample TA 3" in said
    assert grades(course) == TOTALS | {disputed: "unmarked"}
    assert [in_nbgrader(course, s)[1] for s in TEXTS].count("Half a thought.") == 2

    in_process(course, "mark", LAB, "--split", 1)
    last = ta(files[0], context=pages[1].context)
    expect(last.locator("#status")).to_contain_text("Two markers differ")
    last.keyboard.type("x\n")
    in_process(course, "mark", LAB, "--import", download(last, tmp_path / "last.json"))
    assert grades(course) == TOTALS | {disputed: 12.5}


def open_question(page, words):
    value = page.locator("#question option", has_text=words).get_attribute("value")
    page.select_option("#question", value)
    expect(page.locator("#prompt" if value else "#holds")).to_contain_text(
        words if value else "Hand-in"
    )


def test_reviews_holds_overrides_and_changed_answers_across_versions(course, tmp_path, ta):
    in_process(course, "release", LAB, "--version", "B")
    course = Course(course.root)
    first, second = Simulator(course, LAB), Simulator(course, f"{LAB}-B")
    for student, simulator in {"changed": first, "other": second, "twice": first}.items():
        paper = simulator.paper()
        cell(paper.notebook, "report")["source"] = (
            f"By {student}: $\\lambda^2$ ![](attachment:image.png)"
        )
        cell(paper.notebook, "report")["attachments"] = PASTED
        if student != "twice":
            cell(paper.notebook, ANSWER)["source"] = (
                GIVEN + "import celer\npaper_slopes = celer.fit(Z, y)"
            )
        simulator.hand_in(student, paper)
        if student == "changed":
            in_process(course, "grade", LAB, "-j", 1, status=3)
            mark_by_hand(course, student, "report", 1)
            cell(paper.notebook, "report")["source"] = "Second thoughts."
            simulator.hand_in(student, paper)
    (course.folder("submitted", "twice", LAB) / "copy.ipynb").write_bytes(as_bytes(first.paper()))
    in_process(course, "grade", LAB, "-j", 1, status=3)

    with serving(course, tmp_path, "mark", LAB) as server:
        page = ta(f"{server}/?token=test", "Sample TA")
        go_to(page, "By changed")
        expect(page.locator(".earlier math")).to_be_visible()
        expect(page.locator(".earlier img")).not_to_have_js_property("naturalWidth", 0)
        expect(page.locator(".now")).to_contain_text("Second thoughts.")
        photograph(page, "marking-changed")
        page.keyboard.type("z\nn")
        expect(page.locator("#label")).to_have_text(f"other · {LAB}-B")
        page.keyboard.type("a\n")

        expect(page.locator("#verdict")).to_contain_text("it needs celer")
        page.keyboard.type("lk1")
        expect(page.locator("#enter")).to_contain_text("Save for 2 answers")
        photograph(page, "marking-review")
        page.keyboard.press("Enter")

        page.get_by_label("Decision").select_option(label="Grade copy.ipynb")
        page.get_by_placeholder("A reason").fill("The later copy.")
        photograph(page, "marking-hold")
        page.get_by_role("button", name="Decide").click()
        expect(page.locator("#label")).to_contain_text("twice")
        page.keyboard.type("12\n")

        open_question(page, "Standardise new rows")
        overridden = page.inner_text("#label").split()[0]
        page.keyboard.type("m0.5")
        page.keyboard.press("Escape")
        page.keyboard.type("cA loop.\n")
        saved(page)
    found, full = standing_of(course, auto_only=False), first.key.total
    expected = {"changed": full - 2, "other": full, "twice": full - 1}
    expected[overridden] -= first.key.points["standardise"] - 0.5
    assert {student: standing.total for student, standing in found.items()} == expected
    version = found[overridden].key.assignment
    assert in_nbgrader(course, overridden, "standardise", version) == (0.5, "A loop.", False)
    assert "Sample TA  Graded from copy.ipynb: The later copy." in in_process(
        course, "history", LAB
    )


def test_an_ordinary_assignment_with_a_picture_and_no_rubric(course, tmp_path, ta):
    write_source(course.root)
    path = course.root / "source" / NAME / "problem1.ipynb"
    notebook = json.loads(path.read_bytes())
    prompt = code_cell("Why? ![](attachment:image.png) ![](given/plot.png)", "markdown")
    notebook["cells"].insert(5, prompt | {"id": "prompt", "attachments": PASTED})
    path.write_text(json.dumps(notebook))
    (path.parent / "given/plot.png").write_bytes(base64.b64decode(PNG) + b"another")
    course = Course(course.root)
    in_process(course, "release", NAME)
    for student in ("s1", "s2"):
        hand_in_ordinary(
            course.root, student, None, lambda n: [c.update(source="It adds.") for c in n.cells[6:]]
        )
    hand_in_ordinary(course.root, "blank", None)
    in_process(course, "grade", NAME, "-j", 1)
    in_process(course, "mark", NAME, "--split", 1)

    page = ta((course.out / f"{NAME}-marking-1.html").as_uri(), "Sample TA")
    expect(page.locator("#model")).to_have_text("Because.")
    expect(page.locator("#answer")).to_have_text("It adds.")
    expect(page.locator("#progress")).to_have_text("1 of 2")
    assert (
        page.eval_on_selector_all("#prompt img", "all => all.map(i => i.naturalWidth > 0)")
        == [True] * 2
    )
    page.keyboard.type("+Names the <i>sum</i>")
    page.keyboard.press("Tab")
    page.keyboard.type("2\n")
    expect(page.locator("#items")).to_contain_text("Names the <i>sum</i>")
    page.keyboard.type("l1")
    photograph(page, "marking-ordinary")
    page.keyboard.press("Enter")
    in_process(course, "mark", NAME, "--import", download(page, tmp_path / "marks.json"))
    assert [in_nbgrader(course, s, "problem1-why", NAME) for s in ("s1", "s2")] == [
        (2, None, False)
    ] * 2
