"""In a real JupyterLab, a handout tells the truth after a crash, a reload or a restart."""

import re
import shutil

import pytest
from browsing import IN_A_BROWSER, cell_with, execute, fill, menu, photograph, save
from playwright.sync_api import expect
from support import LAB

pytestmark = [*IN_A_BROWSER, pytest.mark.thorough]
GIVEN = '# Answer: penalty-scale\nZ, y, gamma = lab.given("penalty-scale")\n'
RIGHT = GIVEN + "paper_slopes = Ridge(alpha=2 * len(y) * gamma).fit(Z, y).coef_"
WARNS = """\
# Answer: normal-equations
def ridge_fit(X, y, lam):
    np.log(0)
    centred = X - X.mean(axis=0)
    slopes = np.linalg.solve(centred.T @ centred + lam * np.eye(X.shape[1]), centred.T @ y)
    return np.r_[y.mean() - X.mean(axis=0) @ slopes, slopes]"""


@pytest.fixture
def handout(page, server, course):
    """The path of a handout that is open, and has been run with an error in it."""
    shutil.copytree(course.release(LAB), course.root / LAB)
    page.goto(f"{server}/lab/tree/{LAB}/{LAB}.ipynb?token=test")
    wait_for_the_kernel(page)
    fill(page, cell_with(page, "Answer: standardise"), "# Answer: standardise\nZ_new = 1 / 0")
    menu(page, "Run", "Run All Cells")
    expect(cell_with(page, "lab.summary()")).to_contain_text("1 not right yet")
    return course.root / LAB / f"{LAB}.ipynb"


def wait_for_the_kernel(page):
    expect(page.get_by_text(re.compile(r"Python 3.*\| Idle"))).to_be_visible()


def test_checks_the_summary_and_validate_follow_the_notebook(page, handout):
    answer, check, summary = (
        cell_with(page, words)
        for words in ("Answer: penalty-scale", 'check("penalty-scale")', "lab.summary()")
    )
    expect(summary).to_contain_text("1 not written")
    fill(page, answer, RIGHT)
    execute(page, check)
    expect(check).to_contain_text("If you have written an answer since, run that cell")
    execute(page, answer)
    execute(page, check)
    expect(check).to_contain_text("Correct.")
    fill(page, answer, RIGHT.replace("coef_", "coefs"))
    execute(page, answer)
    execute(page, summary)
    expect(summary).to_contain_text("1 changed since its check")
    execute(page, check)
    expect(check).to_contain_text("Your answer's cell stopped at")
    photograph(page, "crashed")

    fill(page, cell_with(page, "Answer: normal-equations"), WARNS)
    page.locator(".jp-RenderedMarkdown", has_text="YOUR ANSWER HERE").dblclick()
    fill(page, page.locator(".jp-Notebook:visible .jp-mod-active"), " ")
    fill(page, answer, f"{RIGHT}  # mended")
    save(page, handout, "# mended")
    page.locator(".jp-NotebookPanel-toolbar:visible").get_by_text("Validate").click()
    dialog = page.locator(".jp-Dialog")
    expect(dialog).to_contain_text("Not attempted")
    photograph(page, "validate-state")
    said = dialog.inner_text()
    assert "Question 13." in said and "**" not in said and "`" not in said
    assert "normal-equations" not in said and "penalty-scale" not in said
    dialog.get_by_role("button", name="OK").click()

    menu(page, "Kernel", "Restart Kernel…")
    dialog.get_by_role("button", name="Confirm Kernel Restart").click()
    expect(page.locator(".jp-Notebook:visible")).to_contain_text("Coming back later?")
    execute(page, opening := cell_with(page, "from labcheck import Lab"))
    expect(opening.locator(".jp-InputPrompt")).to_have_text("[1]:")
    execute(page, answer)
    execute(page, check)
    expect(check).to_contain_text("Ridge comes from a cell above that has not run")


def test_a_slider_moves_its_figure_or_says_that_it_cannot(page, handout):
    exploration = cell_with(page, "def show_shares")
    fill(page, cell_with(page, "Answer: standardise"), "# Answer: standardise, later")
    save(page, handout, "standardise, later")
    page.reload()
    wait_for_the_kernel(page)
    exploration.scroll_into_view_if_needed()
    expect(picture := exploration.locator("img.labcheck-live")).to_be_visible()
    expect(exploration.locator("img:visible")).to_have_count(1)
    before = picture.get_attribute("src")
    exploration.locator(".noUi-base").click(position={"x": 10, "y": 1})
    expect(picture).not_to_have_attribute("src", before)

    menu(page, "Kernel", "Shut Down Kernel")
    page.reload()
    exploration.scroll_into_view_if_needed()
    expect(exploration.locator(".labcheck-note")).to_be_visible()
    expect(exploration.locator("img:visible")).to_have_count(1)
    photograph(page, "no-kernel")
    assert "model not found" not in exploration.inner_text()


def test_the_one_file_opens_folded_and_runs_alone(page, server, course):
    page.goto(f"{server}/lab/tree/out/{LAB}.ipynb?token=test")
    wait_for_the_kernel(page)
    first = page.locator(".jp-Notebook:visible .jp-Cell").first
    expect(first.locator(".jp-InputPlaceholder")).to_contain_text("Run this cell first")
    photograph(page, "one-file")
    menu(page, "Run", "Run All Cells")
    expect(cell_with(page, "lab.summary()")).to_contain_text("1 not written")
    expect(cell_with(page, "def show_shares").locator("img.labcheck-live")).to_be_visible()
    cell_with(page, "lab.summary()").scroll_into_view_if_needed()
