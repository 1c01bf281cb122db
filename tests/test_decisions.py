"""No decision is lost, and lateness is never guessed. Every student here is a sample."""

import json
from dataclasses import replace

import pytest
from support import LAB, contents, make_zip, mark_by_hand, read_csv, standing_of
from ta import collect, grade_as_stated, grades, returned, set_policy, statlabs, work, write

from statlabs.model.errors import Refusal
from statlabs.model.remarks import Doubt, Review
from statlabs.model.result import Result
from statlabs.store.course import Course
from statlabs.store.definition import define
from statlabs.store.gradebook import Gradebook
from statlabs.store.keys import load_key


def timed(*times):
    return "Student ID,Handed in\n" + "".join(f"s{n},{t}\n" for n, t in enumerate(times, start=1))


def test_a_score_survives_a_corrected_time_and_lapses_aloud_with_new_work(course):
    course = set_policy(course, "2020-03-01", penalty_per_day=0.25)
    collect(course, {"s1.ipynb": work(1)}, sheet=timed("2020-03-02 10:00"))
    statlabs(course, "settle", LAB, "s1", "--score", 12, "--reason", "Marked from the PDF")
    assert grades(course) == {"s1": 6}
    collect(course, {"s1.ipynb": work(1)}, sheet=timed("2020-03-01 10:00"))
    assert grades(course) == {"s1": 12}

    lapse = "LAPSED for s1, whose hand-in has changed: --score 12"
    assert lapse in collect(course, {"s1.ipynb": work(2)}, sheet=timed("2020-03-01 11:00"))
    assert grades(course) == {"s1": 2}
    assert all(lapse in statlabs(course, command, LAB) for command in ("status", "export"))
    statlabs(course, "settle", LAB, "s1", "--score", 3)
    assert "LAPSED" not in statlabs(course, "status", LAB)
    lines = statlabs(course, "history", LAB, "s1").splitlines()[1:]
    assert [line.split("  ")[-1] for line in lines] == [
        "Total set to 12 of 24: Marked from the PDF",
        "Lapsed with a new hand-in: --score 12",
        "Total set to 3 of 24",
    ]


def test_the_newest_decision_stands(course):
    collect(course, {"s1.ipynb": work(1), "s2.ipynb": work(2)})
    for how, outcome in (
        (["--ignore"], "missing"),
        (["--score", 12], 12),
        (["--excuse"], "excused"),
        (["--score", 0], 0),
        (["--ignore"], "missing"),
    ):
        statlabs(course, "settle", LAB, "s1", *how)
        assert grades(course)["s1"] == outcome


def test_students_with_no_hand_in_can_be_scored_or_excused_and_see_why(course):
    collect(course, {"s1.ipynb": work(1)}, sheet="ID\ns1\ns2\ns3\ns4")
    said = statlabs(course, "settle", LAB, "S2", "--score", 18, "--reason", "An oral <exam>")
    assert "s2: settled (18 of 24)" in said
    statlabs(course, "settle", LAB, "s3", "--excuse", "--reason", "Joined in week 6")
    statlabs(course, "settle", LAB, "s1", "--ignore", "--reason", "Sent in error")
    assert "--student s4" in statlabs(course, "settle", LAB, "s4", "--ignore", status=1)
    assert grades(course) == {"s1": "missing", "s2": 18, "s3": "excused", "s4": "missing"}
    pages = {name: page.decode() for name, page in returned(course)[1].items()}
    assert "Hand-in set aside: Sent in error" in pages.pop("s1_feedback.html")
    assert "Total set to 18 of 24: An oral &lt;exam&gt;" in pages.pop("s2_feedback.html")
    assert "Excused: Joined in week 6" in pages.pop("s3_feedback.html") and not pages

    assert "LAPSED for s2" in collect(course, {"s2.ipynb": work(2), "s3.ipynb": work(3)})
    assert grades(course) == {"s1": "missing", "s2": 2, "s3": "excused", "s4": "missing"}


def test_a_reviews_reason_reaches_the_student(course):
    collect(course, {"s1.ipynb": work(0)})
    grade_as_stated(course)
    with Gradebook(course) as book:
        result = book.notes.read(Result, LAB)["s1"]
        result.questions["standardise"].review = Review(Doubt.TICK)
        result.questions["standardise"].at_stake = 1
        book.notes.write(LAB, "s1", result)
        book.nbgrader.find_grade("standardise", LAB, LAB, "s1").needs_manual_grade = True
        book.commit()
    assert grades(course) == {"s1": "review"}
    statlabs(course, "review", LAB, "--student", "S1", "--accept", "--reason", "Right by eye")
    assert grades(course) == {"s1": 1}
    assert b"standardise on review: Right by eye" in returned(course)[1]["s1_feedback.html"]


@pytest.mark.parametrize("steps", [(0, 3), (0, None, 3), (None, 0, 3), (1.5, 0, 0, 3)])
def test_marks_survive_any_change_of_points(course, steps):
    """None drops the questions."""
    collect(course, {"s1.ipynb": work(21, "Mine.")})
    grade_as_stated(course)
    mark_by_hand(course, "s1", "report", 2.5)
    cells, changing = load_key(course, LAB).cells, ("report", "loocv-gcv")
    with Gradebook(course) as book:
        for points in steps:
            changed = [replace(c, points=points) if c.id in changing else c for c in cells]
            define(book, LAB, [cell for cell in changed if cell.points is not None])
    assert grades(course) == {"s1": 23.5}


@pytest.mark.parametrize(("extra", "comment"), [(1, None), (None, "Neat.")])
def test_extra_credit_and_comments_on_a_changed_answer_wait_for_a_look(course, extra, comment):
    collect(course, {"s1.ipynb": work(0.5), "s2.ipynb": work(1)})
    grade_as_stated(course)
    with Gradebook(course) as book:
        for student in ("s1", "s2"):
            book.nbgrader.find_grade("standardise", LAB, LAB, student).extra_credit = extra
            box = book.nbgrader.find_comment("standardise-answer", LAB, LAB, student)
            box.manual_comment = comment
        book.commit()
    for marks in (3, 4):  # the second resubmission leaves that answer alone, but it still waits
        collect(course, {"s1.ipynb": work(marks), "s2.ipynb": work(marks)})
        assert grades(course) == {"s1": "unmarked", "s2": marks + (extra or 0)}
    assert "standardise (changed since it was marked)" in standing_of(course)["s1"].reason
    mark_by_hand(course, "s1", "standardise", None)  # Formgrader's Resolve
    assert grades(course)["s1"] == 4 + (extra or 0)


@pytest.mark.thorough
@pytest.mark.confined
def test_a_chosen_notebook_keeps_its_helper_modules(course, simulator, tmp_path):
    notebook = simulator.paper().notebook
    answer = next(cell for cell in notebook["cells"] if cell["id"] == "standardise-answer")
    helper = "import numpy as np\nONE = 1\n"
    answer["source"] = "from mine import ONE\n" + answer["source"] + "\nassert ONE"
    whole = json.dumps(notebook)
    inner = make_zip(tmp_path / "inner.zip", {"lab/a.ipynb": whole[:-9], "lab/mine.py": helper})
    collect(course, {"s1.zip": inner.read_bytes()})
    statlabs(course, "settle", LAB, "s1", "--use", write(course, "mended.ipynb", whole))
    assert sorted(contents(course.folder("settled", "s1", LAB))) == ["mended.ipynb", "mine.py"]
    assert standing_of(course)["s1"].total == 21


def test_one_doubtful_time_holds_up_only_its_student(course):
    course = set_policy(
        course, "2020-11-01 01:45 PST", timezone="America/Los_Angeles", penalty_per_day=0.25
    )
    times = timed(
        "2020-11-01 01:30", "2020-11-01 01:50", "soon", "02/11/2020 1:00", "31/10/2020 9:00"
    )
    said = collect(course, {f"s{n}.ipynb": work(20) for n in range(1, 6)}, sheet=times, status=3)
    assert "s3: The time 'soon' cannot be read" in said
    assert list(grades(course).values()) == [20, "late", "late", 14, 20]
    statlabs(course, "settle", LAB, "s2", "--handed-in", "2020-11-01 01:50 PDT")
    assert grades(course)["s2"] == 20


def test_the_exchanges_own_zone_and_formgraders_deadline(course):
    with open(course.root / "nbgrader_config.py", "a") as config:
        config.write('c.Exchange.timezone = "Asia/Taipei"\n')
    course = set_policy(course, penalty_per_day=0.25)
    with Gradebook(course) as book:  # as Formgrader's dialog sends it
        book.nbgrader.update_or_create_assignment(LAB, duedate="2020-03-01 15:59:00 UTC")
    collect(course, {"s1.ipynb": work(20), "s2.ipynb": work(20)})
    for student, stamp in {"s1": "03-01 23:59:59.5", "s2": "03-02 00:00:00.1"}.items():
        (course.folder("submitted", student, LAB) / "timestamp.txt").write_text(f"2020-{stamp} CST")
    assert grades(course) == {"s1": 20, "s2": 14}


def test_a_penalty_with_no_due_date_needs_a_ta(course):
    course = set_policy(course, penalty_per_day=0.25)
    collect(course, {"s1.ipynb": work(20)}, sheet=timed("2020-03-02 10:00"))
    grade_as_stated(course)
    assert f"no due date is set for {LAB}" in statlabs(course, "export", LAB, status=3)
    statlabs(course, "export", LAB, "--no-penalty")
    assert read_csv(course.out / f"{LAB}-grades.csv")[0]["score"] == "20"


def test_a_db_url_in_jupyters_folders_is_ours_too(course, tmp_path, monkeypatch):
    from nbgrader.apps.baseapp import NbGrader

    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path))
    url = f"sqlite:///{tmp_path}/shared.db"
    (tmp_path / "nbgrader_config.py").write_text(f"c.CourseDirectory.db_url = {url!r}")
    with pytest.raises(Refusal, match="two gradebooks"):
        Course(course.root)
    (course.root / "gradebook.db").rename(tmp_path / "shared.db")
    collect(course, {"s1.ipynb": work(20)})
    assert grades(Course(course.root)) == {"s1": 20}
    assert not (course.root / "gradebook.db").exists()
    (app := NbGrader()).load_config_file()
    assert app.config.CourseDirectory.db_url == Course(course.root).db_url
