"""Who a hand-in, a row or a typed id belongs to. Every student here is a sample."""

import shutil
import unicodedata

import pytest
from support import LAB, mark_by_hand
from ta import (
    add_lab,
    collect,
    filed,
    fill,
    grade_as_stated,
    grades,
    returned,
    set_policy,
    statlabs,
    work,
    write,
)

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Ridge (77)
    Points Possible,,,,,24.00
"Ash, Ann",501,S1,ann,A,
"Birch, Bo",502,S2,bo,A,
"""
LIST = "Student ID,Name\naash,Ann Ash\nbbirch,Bo Birch\n"
BOTH = {"aash": 1, "bbirch": 2}


def hand_in(course, student, marks, lab=LAB, **more):
    """As the exchange files it."""
    folder = course.folder("submitted", student, lab)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{lab}.ipynb").write_text(work(marks))
    for name, text in ({"submission_secret": student} | more).items():
        (folder / f"{name}.txt").write_text(text)


def two(first, second):
    return {first: work(1), second: work(2)}


@pytest.mark.parametrize(
    ("files", "sheet", "expected"),
    [
        (
            two("ash_ann501_question_7001_9001_a.ipynb", "birch_bo502_question_7001_9002_a.ipynb"),
            CANVAS,
            {"S1": 1, "S2": 2},
        ),
        (
            two("ash_ann501_question_7001_9001_a.ipynb", "birch_bo502_question_7001_9002_a.ipynb"),
            None,
            {"501": 1, "502": 2},
        ),
        (two("lab_5_1101_ann.ipynb", "lab_5_1102_bo.ipynb"), None, {"1101": 1, "1102": 2}),
        (two("ann_1101_5_x.ipynb", "bo_1102_5_x.ipynb"), "ID\n1101\n1102", {"1101": 1, "1102": 2}),
        (two("R/Abgaben/Ash_Ann_aash_301/a.ipynb", "R/Abgaben/B_bbirch_302/a.ipynb"), LIST, BOTH),
        (two("R/Abgaben/aash/05-ridge.ipynb", "R/Abgaben/bbirch/05-ridge.ipynb"), None, BOTH),
        (two("Monday/aash.ipynb", "Friday/bbirch/x.ipynb"), LIST, BOTH),
        (two("Ann Ash - 05-ridge.ipynb", "Birch, Bo - 05-ridge.ipynb"), LIST, BOTH),
        (two("aash/05-ridge.json", "bbirch/05-ridge.ipynb"), None, BOTH),
        ({f"ashann_501_{n}_{n}.ipynb": work(1) for n in (7, 8, 9)}, CANVAS, {"S1": 1}),
        ({"aash/05-ridge.ipynb": work(1)}, None, {"aash": 1}),
        (
            two("Jose\u0301.ipynb", "w_chen_2.ipynb"),
            "ID\nJosé\nw_chen\nw_chen_2",
            {"José": 1, "w_chen_2": 2},
        ),
    ],
)
def test_downloads_are_sorted_by_student(course, files, sheet, expected):
    collect(course, files, sheet=sheet)
    assert filed(course) == expected


@pytest.mark.parametrize(
    ("name", "sheet", "cause"),
    [
        ("Ann Ash - 05-ridge.ipynb", None, "gives no usable student id"),
        ("final (2).ipynb", None, "gives no usable student id"),
        ("aash_bbirch.ipynb", LIST, "could belong to aash, bbirch"),
        ("Ann Ash_bbirch.ipynb", LIST, "could belong to aash, bbirch"),
        ("Ann Ash.ipynb", LIST + "aash2,Ann Ash", "could belong to aash, aash2"),
        ("123.ipynb", "Student number,Login\n123,ann\n456,123", "could belong to ann, 456"),
        ("final_2.ipynb", "ID\n1\n2", "is not on the roster"),
        ("wchen.ipynb", "Login,Email\nwchen2,wchen@example.edu", "is not on the roster"),
        ("teamblue_501_9001_a.ipynb", CANVAS, "has a group's name, or at least not Ash, Ann's"),
    ],
)
def test_what_is_ambiguous_is_not_placed(course, name, sheet, cause):
    said = collect(course, {name: work(1)}, sheet=sheet, status=3)
    assert cause in said and "--assign" in said and filed(course) == {}


def test_a_canvas_group_is_given_its_members_once(course):
    collect(
        course, {"teamblue_501_9001_a.ipynb": work(1)}, "--assign", "teamblue=ann,S2", sheet=CANVAS
    )
    collect(course, {"teamblue_501_9007_a.ipynb": work(7)})
    assert [row["Ridge (77)"] for row in fill(course, "canvas", CANVAS)[1]] == [
        "24.00",
        "7.00",
        "7.00",
    ]


def test_canvass_list_of_groups_names_the_members(course):
    statlabs(course, "roster", write(course, "all.csv", CANVAS))
    groups = 'name,canvas_user_id,group_name\n"Ash, Ann",501,Team Blue\n"Birch, Bo",502,Team Blue'
    collect(course, {"teamblue_502_9001_a.ipynb": work(3)}, sheet=groups)
    assert filed(course) == {"S1": 3, "S2": 3}


def test_a_canvas_group_collected_without_a_roster_is_withheld(course):
    collect(course, {"teamblue_501_9001_a.ipynb": work(1)})
    said, rows = fill(course, "canvas", CANVAS, status=3)
    assert len(rows) == 1 and "a group's" in said


def test_an_email_address_is_not_a_login(course):
    hand_in(course, "wchen", 5)
    header = "Identifier,Full name,Username,Email address,Grade\n"
    sheet = header + "Participant 1,Wen Chen,wchen2,wchen@example.edu,\n"
    said, rows = fill(course, "moodle", sheet, status=3)
    assert rows[0]["Grade"] == "" and "not exported: wchen" in said
    collect(course, {"Wen Chen_1_assignsubmission_file/a.ipynb": work(9)}, sheet=sheet)
    assert filed(course) == {"wchen": 5, "wchen2": 9}

    sheet += "Participant 2,Wei Chen,,wei@example.edu,\n"
    statlabs(course, "roster", "--same", "wchen", "email:wei@example.edu")
    assert [row["Grade"] for row in fill(course, "moodle", sheet)[1]] == ["9.00", "5.00"]


def test_letter_case_and_accents_tell_students_apart_only_where_they_must(course):
    for student, marks in {"alee": 1, unicodedata.normalize("NFD", "José"): 2, "b11": 3}.items():
        hand_in(course, student, marks)
    sheet = "Login,Lab\nALee,\nalee,\nJosé,\nB11,\n"
    _, rows = fill(course, "sheet", sheet, "--id-column", "Login", "--column", "Lab")
    assert [row["Lab"] for row in rows] == ["", "1.00", "2.00", "3.00"]


def test_one_students_number_may_be_anothers_login(course):
    sheet = CANVAS.replace("S1,ann", "502,ann").replace("S2,bo", ",502")
    collect(course, two("ashann_501_1_a.ipynb", "birchbo_502_2_a.ipynb"), sheet=sheet)
    assert "could be 2 students" in statlabs(course, "settle", LAB, "502", "--score", 9, status=1)
    statlabs(course, "settle", LAB, "login:502", "--score", 9)
    assert [row["Ridge (77)"] for row in fill(course, "canvas", sheet)[1][1:]] == ["1.00", "9.00"]


def test_a_row_that_may_be_someone_else_waits_for_a_ta(course):
    header = "Student number,Name,Email\n"
    collect(course, {"S1.ipynb": work(1)}, sheet=header + "S1,Ann Ash,a@example.edu")
    changed = header + "S9,Ann Oak,a@example.edu"
    said = collect(course, {"S9.ipynb": work(9)}, sheet=changed, status=3)
    assert "--same ID number:S9" in said and filed(course) == {"S1": 1}
    statlabs(course, "roster", "--same", "S1", "number:S9")
    collect(course, {"S9.ipynb": work(9)}, sheet=changed)
    assert filed(course) == {"S1": 9}


def test_a_student_known_by_two_ids_becomes_one(course):
    other = add_lab(course, "06-lasso")
    collect(course, {"ashann_501_1_a.ipynb": work(1)})
    hand_in(course, "ann", 6, other)
    assert fill(course, "canvas", CANVAS)[1][1]["Ridge (77)"] == "1.00"
    assert (grades(course), grades(course, lab=other)) == ({"ann": 1}, {"ann": 6})


@pytest.mark.parametrize("through", ["download", "exchange", "exchange after the roster"])
def test_an_extension_may_come_before_its_student(course, through):
    course = set_policy(course, "2020-03-01", penalty_per_day=0.25)
    sheet = "Student number,Login,Handed in\nB1140217,ann,2020-03-02 10:00"
    if through == "exchange after the roster":
        statlabs(course, "roster", write(course, "all.csv", sheet))
    statlabs(course, "extend", LAB, "b1140217", "2020-03-05", "--reason", "At a conference")
    if through == "download":
        collect(course, {"B1140217.ipynb": work(20)}, sheet=sheet)
    else:
        login = "B1140217" if through == "exchange" else "ann"
        hand_in(course, login, 20, timestamp="2020-03-02 10:00:00.1 UTC")
    assert list(grades(course).values()) == [20]
    (page,) = returned(course)[1].values()
    assert b"At a conference" in page


def test_an_extension_for_nobody_is_reported_with_the_grades(course):
    hand_in(course, "ann", 1)
    assert "Did you mean ann?" in statlabs(course, "extend", LAB, "anne", "2020-03-05")
    grades(course)
    assert "given an extension: anne" in statlabs(course, "export", LAB)


def test_one_emailed_notebook(course):
    course = set_policy(course, "2020-03-01", penalty_per_day=0.25)
    download = two("ashann_501_1_a.ipynb", "birchbo_502_2_a.ipynb")
    collect(course, download, sheet=CANVAS)
    command = ("collect", LAB, write(course, "my work.ipynb", work(20)), "--student")
    assert "No student has the id zed" in statlabs(course, *command, "zed", status=1)
    statlabs(course, *command, "bo", "--handed-in", "2020-03-02 09:00")
    assert "already here: S2" in collect(course, download, sheet=CANVAS)
    assert grades(course) == {"S1": 1, "S2": 14}


def test_a_folder_that_goes_back_to_earlier_files_asks(course):
    for marks in (1, 2):
        collect(course, {"s1.ipynb": work(marks)})
    assert "--replace s1" in collect(course, {"s1.ipynb": work(1)}, status=3)
    collect(course, {"s1.ipynb": work(1)}, "--replace", "s1")
    assert filed(course) == {"s1": 1}


def test_another_labs_download_replaces_nothing(course):
    collect(course, two("s1.ipynb", "s2.ipynb"))
    wrong = {name: work(9, assignment="06-lasso") for name in ("s1.ipynb", "s2.ipynb")}
    assert "for 06-lasso, not for" in collect(course, wrong, status=1)
    assert filed(course) == {"s1": 1, "s2": 2}


def test_a_collection_that_was_cut_short_is_completed(course):
    download = {"ashann_LATE_501_1_a.ipynb": work(1)}
    shutil.copy(course.root / "gradebook.db", course.root / "before.db")
    collect(course, download, sheet=CANVAS)
    shutil.copy(course.root / "before.db", course.root / "gradebook.db")
    collect(course, download, sheet=CANVAS)
    assert grades(set_policy(course, "2020-01-01", penalty_per_day=0.1))["S1"] == "late"


def test_anonymous_canvas_work_keeps_its_marks_when_names_are_revealed(course):
    collect(course, {"anon_k7Qp2_9001_a.ipynb": work(1, "Mine.")}, sheet=CANVAS)
    grade_as_stated(course)
    mark_by_hand(course, "anon_k7Qp2", "report", 2)
    assert grades(course) == {"anon_k7Qp2": 3}
    collect(course, {"ashann_501_9001_a.ipynb": work(1, "Mine.")})
    assert grades(course) == {"S1": 3, "S2": "missing"}


def test_a_shared_address_joins_nobody(course):
    header = "Student ID,Name,Email\n"
    collect(course, two("s1.ipynb", "s2.ipynb"), sheet=header + "s1,Ann,x@a.edu\ns2,Bo,x@a.edu")
    collect(course, {"s3.ipynb": work(3)}, sheet=header + "s1,Ann,x@a.edu\ns3,Cy,x@a.edu", status=3)
    assert filed(course) == {"s1": 1, "s2": 2}
    collect(course, {"s3.ipynb": work(3)}, sheet="Student ID\ns3")
    assert filed(course) == {"s1": 1, "s2": 2, "s3": 3}


def test_a_wrong_assignment_is_taken_back(course):
    files = {"final.ipynb": work(1)}
    collect(course, files, "--assign", "final=aash", sheet=LIST)
    assert "Taken back from aash" in collect(course, files, "--assign", "final=bbirch")
    assert filed(course) == {"bbirch": 1}
    assert "NOT PLACED" in collect(course, {"final.ipynb": work(2)}, status=3)
