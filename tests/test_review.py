"""What grading leaves to a person, what the marker sees, and what stays secret."""

import base64
import json
import shutil

import nbformat
import pytest
from hard_cases import ANSWER, GIVEN, NAME, RIGHT, Q
from nbclient import NotebookClient
from support import (
    LAB,
    ROOT,
    cell,
    code_cell,
    contents,
    edit_master,
    in_process,
    insert,
    read_csv,
    replace_in_master,
    run,
    scores,
    standing_of,
    text,
)  # fmt: skip

from statlabs.apps.grading import grade
from statlabs.apps.simulate import Simulator
from statlabs.building.release import Consent, release_all
from statlabs.labcheck.messages import catalogue, say
from statlabs.labcheck.question import Kind
from statlabs.model import decisions, marking, remarks, standing
from statlabs.pages.feedback import write_feedback
from statlabs.store.course import Course

pytestmark = [pytest.mark.confined, pytest.mark.xdist_group("review")]
PNG = (ROOT / "docs/images/diagnosis.png").read_bytes()
ENCODED = base64.b64encode(PNG).decode()
NEEDS_A_LIBRARY = GIVEN + "import celer\npaper_slopes = celer.fit(Z, y)"
WORDS = "the minimum of the curve is optimistic"
SMUGGLERS = {
    "error-text": "raise ValueError(SECRET)",
    "error-class": "raise type(f'E{SECRET}', (Exception,), {})",
    "answer-class": "paper_slopes = type(f'T{SECRET}', (), {})()",
    "module-name": "raise ModuleNotFoundError(SECRET, name=SECRET)",
    "label": "paper_slopes = pd.Series(kept, [SECRET] * 19)",
    "shape": "paper_slopes = np.zeros(int(SECRET))",
    "undefined-name": "del paper_slopes\neval(f'n{SECRET}')",
}


def written_in_every_way(simulator):
    """Each student's files, with the written answer somewhere or in some form."""
    papers = {
        name: simulator.paper(report="blank").notebook
        for name in (
            "attached",
            "embedded",
            "linked",
            "shown",
            "commented",
            "commented-in-summary",
            "silent",
        )
    }
    cell(papers["attached"], "report").update(
        source="![my work](attachment:my%20work.png)",
        attachments={"my work.png": {"image/png": ENCODED}},
    )
    cell(papers["embedded"], "report")["source"] = f"![w](data:image/png;base64,{ENCODED})"
    cell(papers["linked"], "report")["source"] = '<img src="w.png" width="300">'
    shown = {"output_type": "display_data", "data": {"image/png": ENCODED}, "metadata": {}}
    insert(papers["shown"], "report", {**code_cell("Image('/me/w.png')"), "outputs": [shown]})
    insert(papers["commented"], "summary", code_cell(f"# {WORDS}"))
    cell(papers["commented-in-summary"], "summary")["source"] = f"lab.summary()\n# {WORDS}"
    return papers


@pytest.fixture(scope="module")
def graded_once(new_course):
    course = new_course()
    simulator = Simulator(course, LAB)
    answers = dict.fromkeys(("ann", "bo", "cy"), NEEDS_A_LIBRARY) | {
        name: f"{GIVEN}{RIGHT}\nSECRET = str(int(abs(paper_slopes[0]) * 1e9))[:5]\n"
        f"kept, paper_slopes = paper_slopes, None\n{code}"
        for name, code in SMUGGLERS.items()
    }
    for student, source in answers.items():
        paper = simulator.paper()
        cell(paper.notebook, ANSWER)["source"] = source
        simulator.hand_in(student, paper)
    for student, notebook in written_in_every_way(simulator).items():
        paper.notebook = notebook
        simulator.hand_in(student, paper)
    (course.folder("submitted", "linked", LAB) / "w.png").write_bytes(PNG)
    grade(course, [LAB])
    return course


@pytest.fixture
def graded(graded_once, tmp_path):
    return Course(shutil.copytree(graded_once.root, tmp_path / "course"))


def pages_of(course, **options):
    return {
        s.student: p.read_text("utf-8") for s, p in write_feedback(course, [LAB], **options).pages
    }


@pytest.mark.thorough
def test_a_cause_is_decided_for_one_student_or_for_all_who_share_it(graded):
    def exported():
        in_process(graded, "export", LAB, "--auto-only", status=None)
        rows = {row["student_id"]: row for row in read_csv(graded.out / f"{LAB}-grades.csv")}
        return [
            rows[student]["score"] or rows[student]["status"] for student in ("ann", "bo", "cy")
        ]

    case, listed = f"{Q}/library/celer", "3 students: ann, bo, cy"
    assert listed in in_process(graded, "grade", LAB, status=3)
    assert listed in in_process(graded, "status") and exported() == ["review"] * 3
    in_process(graded, "report", LAB)
    assert "3: ann, bo, cy" in (graded.out / f"{LAB}-report.html").read_text("utf-8")
    assert "A TA is looking" in pages_of(graded)["ann"]

    in_process(graded, "review", LAB, case, "--student", "BO", "--reject", status=3)
    assert exported() == ["review", "20", "review"]
    in_process(graded, "review", LAB, case, "--accept")
    assert "No such case" in in_process(graded, "review", LAB, case, "--accept", status=1)
    chosen = {"ann", "bo", "cy"}.__contains__
    assert grade(graded, [LAB], force=True, only=chosen).in_review == []
    assert exported() == ["21", "20", "21"]

    paper = Simulator(graded, LAB).paper()
    cell(paper.notebook, ANSWER)["source"] = NEEDS_A_LIBRARY + " * 2"
    for student in ("ann", "bo"):
        Simulator(graded, LAB).hand_in(student, paper)
    grade(graded, [LAB])
    assert exported() == ["review", "review", "21"]


def test_the_marker_sees_all_that_was_written(graded):
    found, pages = standing_of(graded, auto_only=False), pages_of(graded)
    assert found["silent"].marks["report"].score == 0
    for student in written_in_every_way(Simulator(graded, LAB)).keys() - {"silent"}:
        box = text(cell(json.loads(graded.graded_notebook(student, LAB).read_bytes()), "report"))
        wanted = WORDS if student.startswith("commented") else f"data:image/png;base64,{ENCODED}"
        assert wanted in box and wanted in pages[student], student
        assert found[student].marks["report"].score is None


def test_no_secret_value_reaches_the_feedback_page(graded):
    slope = Simulator(graded, LAB).key.questions[Q].reference.values[0]
    secret, pages = str(int(abs(slope) * 1e9))[:5], pages_of(graded)
    assert secret in graded.graded_notebook("error-text", LAB).read_text("utf-8")
    assert [student for student in SMUGGLERS if secret in pages[student]] == []
    assert "Your code stopped: <code>ValueError" in pages["error-text"]


def test_concept_answers_wait_until_nobody_can_hand_in(graded):
    def revealed(**options):
        page = pages_of(graded, only="silent".__eq__, **options)["silent"]
        assert ("(right)" in page) == (page.count("✓ correct") == 12) != ("shown later" in page)
        return "(right)" in page

    assert revealed()
    in_process(graded, "extend", LAB, "ann", "2099-01-01")
    assert not revealed() and revealed(reveal=True)
    in_process(graded, "extend", LAB, "ann", "2020-01-01")
    assert revealed()
    shutil.copy(graded.key(LAB), graded.key(f"{LAB}-B"))  # a version that nobody has handed in
    assert not revealed()


def test_validate_refuses_a_hand_in_from_any_folder(graded):
    paper = Simulator(graded, LAB).paper()
    paper.notebook["cells"].insert(0, {**code_cell("open('ran', 'w').close()"), "id": "first"})
    Simulator(graded, LAB).hand_in("curious", paper)
    folder = graded.folder("submitted", "curious", LAB)
    for start, path in ((graded.root, folder / NAME), (folder, NAME)):
        assert "Validate was refused" in run(start, "nbgrader", "validate", path, status=1)
    assert not (folder / "ran").exists()


def test_a_lost_key_is_not_replaced_unasked(graded):
    shutil.rmtree(graded.root / "keys")
    before = contents(graded.root / "release")
    said = run(graded, "nbgrader", "generate_assignment", LAB, "--force", status=1)
    assert "Restore keys/" in said and "Restore keys/" in in_process(
        graded, "release", LAB, status=1
    )
    assert not (graded.root / "keys").exists() and contents(graded.root / "release") == before


@pytest.mark.thorough
def test_a_correction_costs_students_on_the_old_handout_nothing_else(course):
    simulator = Simulator(course, LAB)
    paper = simulator.paper()
    dropped = cell(paper.notebook, "standardise-answer")
    dropped["source"] = text(dropped) + "\nfrom math import prod\ncolumns = X_new.shape[1]"
    relying = RIGHT.replace("2 *", "prod([len(career), 0.5]) * columns / 19 *")
    cell(paper.notebook, ANSWER)["source"] = GIVEN + relying
    simulator.hand_in("s", paper)

    def correct(notebook):
        cells = notebook["cells"]
        start = next(n for n, c in enumerate(cells) if text(c).startswith("### Question:"))
        stop = next(
            n for n, c in enumerate(cells) if n > start and text(c).startswith("### Question:")
        )
        del cells[start:stop]
        for stored in cells:
            if stored["cell_type"] == "code":
                stored["source"] = (
                    text(stored).replace("career", "totals").replace("lam_for_df", "root")
                )

    edit_master(course, correct)
    replace_in_master(course, "`lam_for_df`", "`root`")
    release_all(course, [LAB], consent=Consent.ANYTHING)
    grade(course, [LAB])
    del paper.planned["standardise"]
    assert scores(standing_of(course)["s"]) == paper.planned


def test_the_last_cell_rehearses_and_a_check_names_a_library_that_grading_lacks(
    released, simulator, tmp_path
):
    folder = shutil.copytree(released.release(LAB), tmp_path / LAB)
    (folder / "celer").mkdir()
    (folder / "celer/__init__.py").write_text("TWO = 2")
    kept = {Q: "solution", "effective-df": "typed", "standardise": "solution"}
    notebook = simulator.paper("blank", **kept).notebook
    notebook["cells"] = [
        c for c in notebook["cells"] if "nbgrader" in c["metadata"] or c["id"] == "summary"
    ]
    cell(notebook, ANSWER)["source"] = f"{GIVEN}two = celer.TWO\n{RIGHT.replace('2 *', 'two *')}"
    insert(notebook, "standardise-answer", {**code_cell("import celer"), "id": "mine"}, after=False)
    notebook = nbformat.reads(json.dumps(notebook), 4)
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    said = {c.id: c.outputs[-1].data["text/plain"] for c in notebook.cells if c.get("outputs")}
    assert "needs `celer`, which grading does not have" in said[Q]
    assert said["standardise"] == said["effective-df"] == "✓ Correct."
    heading, _, complaint = said["summary"].split("\n")
    assert "2 of your 3 right answers held" in heading
    assert "Buy a given flexibility" in complaint and "answer for the practice data" in complaint


def test_every_code_has_a_sentence():
    codes = [remarks.Limit, remarks.Repaired, remarks.Unusable, remarks.Doubt, standing.Because]
    codes += [decisions.Action, marking.Taken]
    assert all(say(code, *"abcd") for kind in codes for code in kind)
    assert catalogue()["kind"].keys() == set(Kind) - {Kind.CHOICE, Kind.TEST, Kind.SCORED}
