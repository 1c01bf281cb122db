"""What becomes of the marks that TAs send. nbgrader's own API is the reference."""

import json
import random
import shutil
import tarfile
from dataclasses import replace

import pytest
from markers import Laptop, hand_in, in_nbgrader, start_of
from support import LAB, ROOT, in_process, mark_by_hand, standing_of
from ta import collect, grade_as_stated, grades, returned, work

from statlabs.store.course import Course
from statlabs.store.definition import define
from statlabs.store.gradebook import Gradebook
from statlabs.store.keys import load_key, save_key

TEXTS = {"s1": "The curve is flat.", "s2": "It is optimistic.", "s3": "Hold rows out.", "s4": ""}


@pytest.fixture(scope="module")
def handed_in(new_course):
    hand_in(course := new_course(), TEXTS)
    return course


@pytest.fixture
def course(handed_in, tmp_path):
    return Course(shutil.copytree(handed_in.root, tmp_path / "course"))


def change_key(course, **changes):
    save_key(course, key := replace(load_key(course, LAB), **changes))
    with Gradebook(course) as book:
        define(book, LAB, key.cells)


def test_marks_reach_nbgrader_the_export_the_history_and_the_feedback(course):
    ta = (
        Laptop(course, "ta1")
        .give("s1", "13", comment="Why <b>so</b>?")
        .give("s2", typed=0.5, extra=1)
    )
    assert "2 saved" in ta.send(status=3)
    assert in_nbgrader(course, "s1") == (2, "Why <b>so</b>?", False)
    assert grades(course) == {"s1": 12, "s2": 12.5, "s3": "unmarked", "s4": 10}
    assert "2027-03-02 01:00 +0000  ta1  Gave 2 for report" in in_process(
        course, "history", LAB, "s1"
    )
    page = returned(course, status=3)[1]["s1_feedback.html"].decode()
    assert "nearly flat" in page and "An honest estimate" in page and "many noisy" not in page
    mark_by_hand(course, "s1", "report", 1)  # so the items no longer account for it
    assert b"nearly flat" not in returned(course, status=3)[1]["s1_feedback.html"]


def test_a_file_imported_again_undoes_nothing(course):
    ta = Laptop(course, "ta1").give("s1", "1")
    first = shutil.copy(ta.save(), course.root / "first.json")
    assert "2 saved" in ta.give("s1", "12").send()
    assert "1 already here" in in_process(course, "mark", LAB, "--import", first, status=3)
    assert in_nbgrader(course, "s1") == (2, None, False)
    mark_by_hand(course, "s1", "report", 0.5)
    assert "2 already here" in ta.send()
    assert in_nbgrader(course, "s1") == (0.5, None, False)


def test_a_clash_keeps_both_marks_and_withholds_the_grade_until_someone_chooses(course):
    one, two = Laptop(course, "ta1"), Laptop(course, "ta2")
    one.give("s1", "1").give("s2", "2").send()
    mark_by_hand(course, "s3", "report", 3)
    said = two.give("s1", "12", comment="Good.").give("s2", "2").give("s3", "1").send(status=3)
    assert [line.split()[0] for line in said.splitlines() if "CLASH" in line] == ["s1", "s3"]
    one.give("s1", "3").send()  # without having seen the other mark
    assert grades(course) == {"s1": "unmarked", "s2": 11, "s3": "unmarked", "s4": 10}
    assert "two markers differ" in standing_of(course, auto_only=False)["s1"].reason
    third = Laptop(course, "ta3")
    assert (third.state("s1")["items"], third.state("s3")["manual"]) == (["3"], 3)
    assert [(r["who"], r["comment"]) for r in third.state("s1")["rivals"]] == [("ta2", "Good.")]
    third.give("s1", "12").give("s3", typed=1).send(status=0)
    assert grades(course) == {"s1": 12, "s2": 11, "s3": 13, "s4": 10}


def test_a_mark_for_an_earlier_text_is_kept_and_waits_beside_that_text(course):
    late = Laptop(course, "ta1").give("s1", "12", comment="Say more.").give("s2", "1")
    mark_by_hand(course, "s3", "report", 1)
    for version in ("second", "third"):
        hand_in(course, {student: f"{student}'s {version} try" for student in ("s1", "s2", "s3")})
    Laptop(course, "ta2").give("s2", "123").send()
    said = late.send(status=3)
    assert "s1 report, by ta1: CHANGED" in said and "s2 report, by ta1: for an earlier" in said
    assert in_nbgrader(course, "s1") == (2, "Say more.", True)
    assert in_nbgrader(course, "s2") == (3, None, False)
    assert "ta1  Gave 1 for report" in in_process(course, "history", LAB, "s2")
    again = Laptop(course, "ta2")
    for student in ("s1", "s3"):
        answer = again.answers[student]
        assert TEXTS[student] in answer["earlier_html"] and "third try" in answer["html"]
        again.give(student, "1")
    again.send(status=0)


def test_an_items_new_worth_reaches_all_who_have_it_and_no_one_else(course):
    one, two, three = (Laptop(course, f"ta{n}") for n in (1, 2, 3))
    one.give("s1", "12").give("s2", "1").send()
    mark_by_hand(course, "s2", "report", 2.5)
    two.edit("1", "Flat.", 0.5).edit("x", "Too long.", -2).give("s3", ["1", "x"]).send(status=0)
    assert grades(course) == {"s1": 11.5, "s2": 12.5, "s3": 10, "s4": 10}
    assert "CLASH with another change" in three.edit("1", "Flat.", 2).send(status=3)
    assert grades(course)["s1"] == 11.5


def test_worths_follow_the_points_and_outlast_a_reworded_rubric(course):
    ta = Laptop(course, "ta1").give("s1", "12")
    ta.send()
    cells = [replace(c, points=6) if c.id == "report" else c for c in load_key(course, LAB).cells]
    change_key(course, cells=cells, rubrics={"report": "- (3 points) Something else."})
    ta.give("s2", "3").send()
    marks = {s: found.marks["report"] for s, found in standing_of(course, auto_only=False).items()}
    assert (marks["s1"].score, [worth for _, worth in marks["s1"].earned]) == (4, [2, 2])
    assert marks["s2"].score == 2 and marks["s2"].earned[0][0].startswith("An honest estimate")
    assert "Something else." in Laptop(course, "ta2").question["guide_html"]


def test_a_rubric_without_worths_is_shown_whole_and_takes_a_typed_mark(course):
    change_key(course, rubrics={"report": "Look for:\n\n- sense"}, rubric_points={})
    ta = Laptop(course, "ta1")
    assert "<li>sense</li>" in ta.question["guide_html"] and not ta.question["marks"]["items"]
    assert "NOT TAKEN" in ta.give("s1", typed=1).give("s2", "1").send(status=3)
    assert grades(course) == {"s1": 13, "s2": "unmarked", "s3": "unmarked", "s4": 10}


def test_a_group_is_marked_once_and_clashes_with_a_teammates_mark(course):
    (course.root / "team.ipynb").write_text(work(10, "Ours."))
    in_process(course, "collect", LAB, "team.ipynb", *(f"--student=g{n}" for n in (1, 2, 3)))
    grade_as_stated(course)
    ta = Laptop(course, "ta1")
    (shown,) = [student for student in ta.answers if student.startswith("g")]
    assert ta.answers[shown]["members"] == 3
    mark_by_hand(course, teammate := min({"g1", "g2", "g3"} - {shown}), "report", 1)
    assert f"{teammate} report, by ta1: CLASH" in ta.give(shown, "12").send()
    Laptop(course, "ta2").give(teammate, "12").send()
    for found in map(standing_of(course, auto_only=False).get, ("g1", "g2", "g3")):
        assert found.total == 12 and len(found.marks["report"].earned) == 2


def test_marks_follow_a_student_whose_id_changes_while_the_file_is_out(course):
    ta = Laptop(course, "ta1").give("s1", "1")
    (course.root / "more.csv").write_text("Student ID\nnew1\n")
    in_process(course, "roster", "more.csv")
    in_process(course, "roster", "--same", "s1", "new1")
    assert "1 saved" in ta.send()
    assert grades(course)["new1"] == 11


def test_each_waiting_answer_is_in_one_file_which_names_nobody(course):
    texts = {f"sample-{n}": f"Words {n} </script><script>alert(1)</script>" for n in range(7)}
    hand_in(course, texts)
    mark_by_hand(course, "s1", "report", 1, "A private word.")
    in_process(course, "mark", LAB, "--split", 20)
    assert len(list(course.out.glob("*-marking-*.html"))) == 9
    in_process(course, "mark", LAB, "--split", 3)
    paths = sorted(course.out.glob("*-marking-*.html"))
    pages = [path.read_text("utf-8") for path in paths]
    for path in paths:
        (question,) = start_of(path)["sheet"]["questions"]
        assert len(question["answers"]) == len(question["marks"]["states"]) == 3
    assert [sum(f"Words {n}" in page for page in pages) for n in range(7)] == [1] * 7
    for secret in ("sample-", TEXTS["s1"], "A private word.", "<script>alert", course.secret()):
        assert secret not in "".join(pages)


def test_like_answers_are_neighbours(course):
    texts = [
        "the curve is flat near its minimum",
        "用測試集來估計誤差",
        "the curve is flat near the minimum",
    ]
    hand_in(course, dict(zip("abcd", [*texts, "要用測試集來估計誤差"])))
    likes = {name: answer["like"] for name, answer in Laptop(course, "ta1").answers.items()}
    assert likes["a"] == likes["c"] != likes["b"] == likes["d"] != likes["s2"]
    assert list(likes.values()) == sorted(likes.values())


def test_a_course_from_the_first_release_can_be_marked(tmp_path):
    with tarfile.open(ROOT / "tests/recorded/format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    ta = Laptop(old := Course(tmp_path / "course"), "ta1")
    ((name, answer),) = ta.answers.items()
    assert "<p>" in answer["html"] and len(ta.question["marks"]["items"]) == 3
    ta.give(name, "13").send(status=0)
    assert standing_of(old, auto_only=False)["S08"].marks["report"].score == 2


def test_canvas_feedback_has_the_items_as_text(course):
    sheet = "Student,ID,SIS User ID,SIS Login ID,Section\nSample,7,c1,c1,A\n"
    collect(course, {f"sample_7_1_{LAB}.ipynb": work(10, "Words.")}, sheet=sheet)
    grade_as_stated(course)
    Laptop(course, "ta1").edit("x", "<b>Clear</b>", 2).give("Sample (c1)", "x").send()
    (notebook,) = returned(course, status=3)[1].values()
    assert b"&lt;b&gt;Clear&lt;/b&gt; (<strong>+2</strong>)" in notebook


def test_a_bad_file_is_named_and_nothing_is_imported(course):
    good = Laptop(course, "ta1").give("s1", "1", comment="好").save()
    sent = json.loads(good.read_text())
    for content, cause in [
        (good.read_text()[:-20], "not a whole file"),
        ((course.out / f"{LAB}-marking-1.html").read_text("utf-8"), "Save marks to send"),
        (json.dumps(sent | {"format": 2}), "newer statlabs"),
        (json.dumps(sent | {"lab": "06-lasso"}), "marks for 06-lasso"),
        (json.dumps(sent | {"marks": [sent["marks"][0] | {"typed": 7}]}), "typed"),
        (json.dumps(sent | {"marks": [sent["marks"][0] | {"extra": float("nan")}]}), "extra"),
    ]:
        (course.root / "bad.json").write_text(content, "utf-8")
        said = in_process(course, "mark", LAB, "--import", good, "bad.json", status=1)
        assert "bad.json" in said and cause in said
    assert in_nbgrader(course, "s1") == (0, None, True)
    good.write_text(json.dumps(sent, ensure_ascii=False), "utf-16")  # as Notepad may save it
    in_process(course, "mark", LAB, "--import", good, status=3)
    assert in_nbgrader(course, "s1") == (1, "好", False)


@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 20))]
)
def test_in_any_order_of_import_each_last_word_is_in_force_or_on_show(course, seed):
    rng, students = random.Random(seed), [f"r{n}" for n in range(25)]
    collect(course, {f"{student}.ipynb": work(0, student) for student in students})
    grade_as_stated(course)
    tas, last, files = [Laptop(course, f"ta{n}") for n in range(3)], {}, []
    for number in range(6):
        ta = rng.choice(tas)
        for student in rng.choices(students, k=15):
            last[student, ta.who] = items = rng.choice(["", "1", "12"])
            ta.give(student, items)
        files.append(shutil.copy(ta.save(), course.root / f"{number}.json"))
    in_process(course, "mark", LAB, "--import", *rng.sample(files * 2, 12), status=3)
    after, found = Laptop(course, "ta4"), standing_of(course, auto_only=False)
    for student in students:
        words = {items for (whose, _), items in last.items() if whose == student}
        if len(words) == 1 and student not in after.answers:
            assert found[student].total == len(*words)
        elif words:
            state = after.state(student)
            assert words <= {"".join(given["items"]) for given in (state, *state["rivals"])}
            assert found[student].total is None
