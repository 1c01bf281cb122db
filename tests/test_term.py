"""A term's work, played through the commands. Every student here is a sample."""

import json
import stat
import zipfile

import pytest
from support import (
    LAB,
    as_bytes,
    cell,
    code_cell,
    configure,
    contents,
    edit_master,
    insert,
    make_zip,
    mark_by_hand,
    read_csv,
    replace_in_master,
    standing_of,
    text,
)
from ta import statlabs

from statlabs.apps.grading import grade
from statlabs.apps.simulate import Simulator
from statlabs.building.release import Consent, release_all
from statlabs.lms import archive as archives
from statlabs.model.errors import Refusal
from statlabs.model.notices import Unplaced
from statlabs.model.remarks import Remark
from statlabs.pages.feedback import write_feedback
from statlabs.pages.report import item_statistics
from statlabs.store.gradebook import Gradebook
from statlabs.term.collect import collect
from statlabs.term.filing import Filed

A, B = LAB, f"{LAB}-B"
HALF = {"penalty-scale": "ElasticNet's conversion reused"}  # half of one point
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Lasso lab (70214),Ridge lab (70215),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,48.00,(read only)
"Sample, Ada",101,007,ada,A,9.00,,
"Smith, Jr.",102,B102,late,A,,,
林雨萱,103,B103,lin,B,,,
=1+1,104,B104,corrupt,B,,,
"Sample, Ed",105,B105,extended,A,,,
"Sample, Mo",106,B106,missing,B,,,
"""


def accept_two_more_answers(notebook):
    insert(notebook, "units", code_cell('lab.also_accept("c")\nunits_choice = "c"'))
    mistake = next(c for c in notebook["cells"] if "ElasticNet's conversion reused" in text(c))
    mistake["source"] = 'lab.also_accept("ElasticNet")\n' + text(mistake).split("\n)\n")[1]


@pytest.mark.thorough
@pytest.mark.confined
def test_a_term_on_canvas(course):
    course = configure(course, timezone="Asia/Taipei", grace_minutes=10, penalty_per_day=0.125)
    statlabs(course, "release", "ridge", "--version", "B")
    statlabs(course, "release", "ridge", "--due", "2020-03-01 23:59")
    a, b = Simulator(course, A), Simulator(course, B)
    copied = b.paper()
    cell(copied.notebook, "effective-df-answer")["source"] = a.attempts["effective-df"][
        "typed"
    ].source
    (course.root / "roster.csv").write_text(CANVAS, "utf-8")
    files = {
        f"sampleada_101_9001_{A}.ipynb": as_bytes(a.paper(units="option c", **HALF)),
        f"smithjr_LATE_102_9002_{A}.ipynb": as_bytes(a.paper()),
        "林雨萱_103_9003_HW5 final (1).ipynb": as_bytes(copied),
        f"11_104_9004_{B}.ipynb": as_bytes(b.paper())[:5000],
        f"sampleed_LATE_105_9005_{A}.ipynb": as_bytes(a.paper()),
        "__MACOSX/._x": b"",
        "notes.txt": b"stray",
    }
    make_zip(course.root / "first.zip", files)
    said = statlabs(course, "collect", LAB, "first.zip", "--roster", "roster.csv", status=3)
    assert "5 new" in said and "Missing: B106" in said and "'notes.txt' names no student" in said
    assert "5 unchanged" in statlabs(course, "collect", LAB, "first.zip", status=3)

    said = statlabs(course, "grade", LAB, status=3)
    assert "HELD B104" in said and "repaired B103: The work was found in HW5 final (1)" in said
    for student, version in {"007": A, "B102": A, "B103": B, "B105": A}.items():
        mark_by_hand(course, student, "report", 2, "<script>alert(1)</script> Fine.", version)
    statlabs(course, "export", LAB, status=3)
    rows = read_csv(course.out / f"{LAB}-grades.csv")
    assert [(row["student_id"], row["status"], row["score"]) for row in rows] == [
        ("007", "graded", "21.5"),
        ("B102", "late", ""),
        ("B103", "graded", "21"),
        ("B104", "held", ""),
        ("B105", "late", ""),
        ("B106", "missing", ""),
    ]
    assert [row["name"] for row in rows[1:4]] == ["Smith, Jr.", "林雨萱", "'=1+1"]

    statlabs(course, "settle", LAB, "B102", "--handed-in", "2020-03-03 09:00")
    statlabs(course, "extend", LAB, "B105", "2099-01-01")
    edit_master(course, accept_two_more_answers)
    assert "STALE" in statlabs(course, "status", LAB)
    assert "'ElasticNet' now earns 100%" in statlabs(course, "release", LAB, status=1)
    statlabs(course, "release", LAB, "--yes")

    changed = b.paper()
    cell(changed.notebook, "report")["source"] = "A new written answer."
    second = {
        f"11_104_9010_{B}-1.ipynb": as_bytes(b.paper()),
        "林雨萱_103_9011_x.ipynb": as_bytes(changed),
    }
    make_zip(course.root / "second.zip", second)
    assert "Resubmitted: B103, B104" in statlabs(course, "collect", LAB, "second.zip")
    assert "already here: B103, B104" in statlabs(course, "collect", LAB, "first.zip", status=3)
    assert files[f"11_104_9004_{B}.ipynb"] in contents(course.root / "submitted/B104").values()
    said = statlabs(course, "grade", LAB)
    assert "moved 007: total 21.5 -> 23" in said and "moved B102" not in said
    assert "changed since it was marked" in standing_of(course, auto_only=False)["B103"].reason
    mark_by_hand(course, "B103", "report", 1, assignment=B)
    mark_by_hand(course, "B104", "report", 3, assignment=B)

    assert "B105's extension runs until 2099" in statlabs(course, "feedback", LAB)
    pages = zipfile.ZipFile(course.out / f"{LAB}-feedback.zip")
    notebook = pages.read("smithjr_LATE_102_9002_feedback.ipynb").decode()
    page = (course.folder("feedback", "B102", A) / f"{A}.html").read_text("utf-8")
    assert "17 of 24" in notebook and "2 days late" in notebook and "<script" not in notebook
    assert "17 of 24" in page and "2 days late" in page and "&lt;script&gt;" in page
    assert "One point for each" not in page and "<script" not in page
    statlabs(course, "report", LAB)
    assert "5 graded; 1 missing" in (course.out / f"{LAB}-report.html").read_text("utf-8")
    said = statlabs(course, "export", LAB, "--format", "canvas", "--roster", "roster.csv")
    assert "Scaled from 24 points to the sheet's 48" in said
    rows = read_csv(course.out / f"{LAB}-canvas.csv")
    assert list(rows[0])[-2:] == ["Section", "Ridge lab (70215)"]
    assert {row["ID"]: row["Ridge lab (70215)"] for row in rows} == {
        "": "48.00", "101": "46.00", "102": "34.00", "103": "44.00", "104": "48.00", "105": "46.00",
    }  # fmt: skip


MOODLE = """\
Identifier;Full name;ID number;Grade;Maximum Grade;Last modified (submission);Last modified (grade);Version
Participant 51;Sample One;s1;;24,00;Monday, 5 October 2026, 9:14 PM;-;B
Participant 52;Sample Two;s2;;24,00;Tuesday, 6 October 2026, 9:14 PM;-;B
Participant 53;林雨萱;s3;;24,00;Monday, 5 October 2026, 8:00 PM;-;B
Participant 54;Sample Four;s4;5,00;24,00;-;-;
"""  # noqa: E501


@pytest.mark.confined
@pytest.mark.thorough
def test_a_term_on_moodle_with_versions_assigned_by_roster(course):
    course = configure(course, timezone="Asia/Taipei", penalty_per_day=0.25)
    statlabs(course, "release", LAB, "--version", "B", "--due", "2026-10-05")
    b, roster = Simulator(course, B), course.root / "sheet.csv"
    roster.write_text(MOODLE, "utf-8-sig")
    (other := course.root / "other.ipynb").write_bytes(as_bytes(Simulator(course, LAB).paper()))
    files = {
        "Sample One_51_assignsubmission_file/work/x.ipynb": as_bytes(b.paper(**HALF)),
        "Sample Two_52_assignsubmission_file_/x.ipynb": as_bytes(b.paper()),
        "Sample Two_52_assignsubmission_file_/timestamp.txt": b"2001-01-01 00:00:00 UTC",
        "林雨萱_53_assignsubmission_file_x.ipynb": other.read_bytes(),
    }
    statlabs(course, "collect", LAB, make_zip(course.root / "m.zip", files), "--roster", roster)
    assert f"not the assigned {B}" in statlabs(course, "grade", LAB, status=3)
    statlabs(course, "settle", LAB, "s3", "--use", other)
    export = ("export", LAB, "--format", "moodle", "--roster", roster, "-o", "up.csv")

    def grades():
        return [row["Grade"] for row in read_csv(course.root / "up.csv", ";")]

    statlabs(course, *export, "--auto-only")
    assert grades() == ["20.50", "15.75", "21.00", "5,00"]
    for student in ("s1", "s2"):
        mark_by_hand(course, student, "report", 3, assignment=B)
    assert "unmarked (to mark with statlabs mark: report): s3" in statlabs(
        course, *export, status=3
    )
    assert grades() == ["23.50", "18.00", "", "5,00"]
    statlabs(course, "extend", LAB, "s2", "2026-10-07")
    mark_by_hand(course, "s3", "report", 0, assignment=B)
    statlabs(course, *export)
    assert grades() == ["23.50", "24.00", "21.00", "5,00"]
    statlabs(course, "feedback", LAB)
    names = zipfile.ZipFile(course.out / f"{LAB}-feedback.zip").namelist()
    assert "Sample One_51_assignsubmission_file/feedback.html" in names and len(names) == 3


@pytest.mark.thorough
@pytest.mark.confined
def test_points_change_and_questions_come_and_go_under_manual_marks(course):
    simulator, original = Simulator(course, LAB), course.master(LAB).read_bytes()
    paper = simulator.paper()
    simulator.hand_in("s", paper)
    grade(course, [LAB])
    mark_by_hand(course, "s", "report", 3, "Clear.")
    mark_by_hand(course, "s", "units", 0.5)

    def correct(notebook):
        ids = [c["id"] for c in notebook["cells"]]
        del notebook["cells"][ids.index("units-answer") - 2 : ids.index("units") + 1]
        cell(notebook, "report")["metadata"]["nbgrader"]["points"] = 2

    edit_master(course, correct)
    replace_in_master(
        course, "def ridge_fit(X, y, lam):\n    ###", "def ridge_fit(X, y, lam):  # x\n    ###"
    )
    said = "\n".join(release_all(course, [LAB], consent=Consent.ANYTHING))
    assert "units: dropped" in said and "3 points become 2" in said
    assert standing_of(course)["s"].state == "stale"
    grade(course, [LAB])
    with Gradebook(course) as book:
        stored = book.nbgrader.find_submission(LAB, "s")
        assert (stored.score, stored.max_score) == (22, 22)
    assert standing_of(course)["s"].result.repairs == []
    Simulator(course, LAB).hand_in("shorter", Simulator(course, LAB).paper())

    course.master(LAB).write_bytes(original)
    assert "units: added" in "\n".join(release_all(course, [LAB], consent=Consent.ANYTHING))
    grade(course, [LAB])
    found = standing_of(course, auto_only=False)
    assert (found["s"].total, found["s"].marks["report"].comment) == (23.5, "Clear.")
    assert standing_of(course)["shorter"].total == 20


@pytest.mark.thorough
@pytest.mark.confined
def test_feedback_and_report_tell_what_happened_and_no_graded_value(course):
    simulator = Simulator(course, LAB)
    papers = {"right": simulator.paper(), "blank": simulator.paper("blank")}
    for student in ("odd-1", "odd-2", "slip"):
        papers[student] = simulator.paper(units="option c", **{"penalty-scale": "missing factor n"})
    for student in ("odd-1", "odd-2"):
        cell(papers[student].notebook, "effective-df-answer")["source"] = "lam_for_df = 1234.5"
    insert(papers["right"].notebook, "effective-df", code_cell("print(lam_for_df)"))
    for student, paper in papers.items():
        simulator.hand_in(student, paper)
    grade(course, [LAB])
    pages = {s.student: page.read_text("utf-8") for s, page in write_feedback(course, [LAB]).pages}
    value = str(simulator.key.questions["effective-df"].reference.values[0])[:7]
    assert value in (course.folder("autograded", "right", LAB) / f"{LAB}.ipynb").read_text()
    assert not any(value in page for page in pages.values())
    assert "2 * len(y) * gamma" not in pages["blank"] + pages["slip"]
    assert "shrunk far too little" in pages["slip"] and "ridge buys less of it" in pages["slip"]

    statlabs(configure(course, penalty_per_day=0.1), "release", LAB, "--due", "2020-01-01")
    assert "time unknown, so no penalty: blank" in statlabs(course, "export", LAB, "--auto-only")
    statlabs(course, "report", LAB)
    report = (course.out / f"{LAB}-report.html").read_text("utf-8")
    assert "3 students:</strong> missing factor n" in report and "2: odd-1, odd-2" in report
    items = item_statistics(list(standing_of(course).values()))
    written = item_statistics(list(standing_of(course, auto_only=False).values()))[-1]
    assert (written.marked, written.share) == (1, None)
    # Question 1 is right for all but the blank, and the other questions give 0, 16, 16, 20 and 18.
    assert (items[0].share, items[0].blank) == (0.8, 1)
    assert items[0].discrimination == pytest.approx(14 / (0.8 * 256) ** 0.5)


def test_a_folder_is_collected_by_student_id(course, simulator, tmp_path):
    work = as_bytes(simulator.paper())
    for name in ("007.ipynb", "HW5_b2_林雨萱.ipynb", "HW5_b2_林雨萱.pdf", "B3/x.ipynb", "zz.ipynb"):
        (tmp_path / "in" / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / "in" / name).write_bytes(work)
    (tmp_path / "in/B4.ipynb").symlink_to(course.master(LAB))
    (tmp_path / "roster.csv").write_text("Student ID\n007\nB2\nB3\nB4\n")
    report = collect(course, LAB, tmp_path / "in", tmp_path / "roster.csv")
    assert (sorted(report.filed[Filed.NEW]), report.missing) == (["007", "B2", "B3"], ["B4"])
    assert report.unplaced == [
        Remark(Unplaced.LINK, ("B4.ipynb",)),
        Remark(Unplaced.NOT_LISTED, ("zz", "zz.ipynb")),
    ]
    assert len(contents(course.root / "submitted/B2")) == 2

    (tmp_path / "in/007.ipynb").write_text(json.dumps(simulator.paper("blank").notebook))
    again = collect(course, LAB, tmp_path / "in", tmp_path / "roster.csv")
    assert again.filed[Filed.RESUBMITTED] == ["007"]
    assert sorted(again.filed[Filed.UNCHANGED]) == ["B2", "B3"]


def link_entry():
    entry = zipfile.ZipInfo("b.ipynb")
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


@pytest.mark.parametrize(
    ("entry", "size", "cause"),
    [
        ("../b.ipynb", 1, "outside the archive"),
        ("/tmp/b.ipynb", 1, "outside the archive"),
        ("a\\..\\..\\b.ipynb", 1, "outside the archive"),
        (link_entry(), 1, "is a link"),
        ("b.ipynb", 2000, "is over"),
    ],
)
def test_unsafe_archives_are_refused_whole(course, tmp_path, monkeypatch, entry, size, cause):
    monkeypatch.setattr(archives, "LARGEST_FILE", 1000)
    archive = make_zip(tmp_path / "bad.zip", {"a.ipynb": b"{}", entry: bytes(size)})
    with pytest.raises(Refusal, match=cause):
        collect(course, LAB, archive)
    assert not (course.root / "submitted").exists()
