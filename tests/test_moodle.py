"""Downloads from a running Moodle, with the outcomes that moodle-4.2/README.md gives."""

import re
from datetime import timedelta

import pytest
from dateutil.parser import parse
from support import LAB, mark_by_hand, read_csv
from ta import (
    MOODLE_FILES,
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
)

ALICE = "sample4@example.com"
PEOPLE = ["S0001", "S0002", "S0003", ALICE, "0001005", "S0006"]
NUMBERS = {
    "individual": [18, 13, 14, 15, 16, 17],
    "individual-first": [18, 13, 14, 15, 16, 17],
    "individual-other": [27, 28, 25, 30, 29, 26],
    "individual-email-only": [39, 41, 37, 42, 38, 40],
    "anonymous": [23, 19, 22, 21, 20, 24],
    "anonymous-revealed": [23, 19, 22, 21, 20, 24],
    "anonymous-other": [31, 35, 33, 36, 32, 34],
    "group": [1, 2],
    "group-ids-overlap": [1, 2],
}
# Sample n's work has 10 + n marks, as has group n's. Two days late cost 6.
RIGHT = [11, 6, 13, 14, "missing", "missing"]
RIGHT_IN_GROUPS = [11, 6, 11, 6, "missing", "missing"]


@pytest.fixture
def course(course):
    return set_policy(course, "2026-12-21 23:59", timezone="Asia/Taipei", penalty_per_day=0.125)


def sheet(name):
    return MOODLE_FILES / f"{name}.csv"


def text_of(name):
    return sheet(name).read_text("utf-8")


def download(name, layout="folders", written=""):
    files = {}
    for entry in (MOODLE_FILES / f"{name}.{layout}.txt").read_text("utf-8").splitlines():
        sample = 1 + NUMBERS[name].index(int(re.search(r"_(\d+)_assign", entry)[1]))
        files[entry] = work(
            4 if (name, sample) == ("individual-first", 4) else 10 + sample, written
        )
    return files


def column(rows):
    return [row["Grade"] for row in rows]


@pytest.mark.parametrize("layout", ["folders", "flat"])
def test_extensions_and_drafts_are_read_from_the_status(course, layout):
    said = collect(course, download("individual", layout), sheet=sheet("individual"))
    assert "never submitted" in said and "Extensions taken from the sheet: S0003" in said
    assert grades(course) == dict(zip(PEOPLE, RIGHT))


def test_a_draft_can_be_taken(course):
    told = ("--assign", "Bob Example=0001005")
    collect(course, download("individual"), *told, sheet=sheet("individual"))
    collect(course, download("individual"), sheet=sheet("individual"))
    assert column(fill(course, "moodle", sheet("individual"))[1])[4] == "62.50"


@pytest.mark.parametrize("order", [1, -1])
def test_the_second_attempt_counts_in_either_order(course, order):
    for name in ["individual-first", "individual"][::order]:
        collect(course, download(name), sheet=sheet(name))
    assert filed(course)[ALICE] == 14


def test_a_then_b_then_a_again(course):
    first, again = download("individual-first"), text_of("individual").replace("8:00 PM", "9:00 PM")
    collect(course, first, sheet=sheet("individual-first"))
    collect(course, download("individual"), sheet=sheet("individual"))
    collect(course, first, sheet=again)
    collect(course, download("individual"), sheet=sheet("individual"))
    assert filed(course)[ALICE] == 4


def test_downloads_without_times_are_not_put_in_order(course):
    collect(course, download("individual"))
    said = collect(course, download("individual-first"), status=3)
    assert "--replace participant-15" in said and filed(course)["participant-15"] == 14
    collect(course, download("individual-first"), "--replace", "15")
    assert filed(course)["participant-15"] == 4


def test_students_are_the_same_in_every_assignment(course):
    other, third = add_lab(course, "06-lasso"), add_lab(course, "07-pcr")
    for lab, name in (
        (LAB, "individual"),
        (other, "individual-other"),
        (third, "individual-email-only"),
    ):
        collect(course, download(name), sheet=sheet(name), lab=lab)
        assert filed(course, lab) == dict(zip(PEOPLE, [11, 12, 13, 14]))
    assert "another assignment" in fill(course, "moodle", sheet("individual-other"), status=1)[0]
    said = collect(course, download("individual"), sheet=sheet("individual-other"), status=1)
    assert "Nobody in this download" in said


def test_anonymous_numbers_stay_in_their_lab_and_become_their_students(course):
    other, third = add_lab(course, "06-lasso"), add_lab(course, "07-pcr")
    collect(course, download("individual"), sheet=sheet("individual"), lab=other)
    collect(course, download("anonymous", written="Mine."), sheet=sheet("anonymous"))
    collect(course, download("anonymous-other"), sheet=sheet("anonymous-other"), lab=third)
    numbered = [f"participant-{number}" for number in NUMBERS["anonymous"]]
    grade_as_stated(course)
    for student in numbered[:4]:
        mark_by_hand(course, student, "report", 1)
    marked = [12, 7, 14, 15, "missing", "missing"]
    assert grades(course) == dict(zip(numbered, marked))
    assert set(grades(course, "--no-penalty", lab=other)) == set(PEOPLE)

    said, rows = fill(course, "moodle", sheet("anonymous-revealed"))
    assert "participant-23 is now known as S0001" in said
    assert column(rows) == ["70.83", "62.50", "50.00", "29.17", "58.33", ""]
    assert grades(course) == dict(zip(PEOPLE, marked))
    said = collect(
        course, download("anonymous-revealed", written="Mine."), sheet=sheet("anonymous-revealed")
    )
    assert "0 new, 0 resubmitted, 4 unchanged" in said


@pytest.mark.parametrize(("name", "layout"), [("group", "flat"), ("group-ids-overlap", "folders")])
def test_a_groups_work_is_each_members(course, name, layout):
    collect(course, download(name, layout), sheet=sheet(name))
    assert grades(course) == dict(zip(PEOPLE, RIGHT_IN_GROUPS))
    assert column(fill(course, "moodle", sheet(name))[1]) == [
        "11.00",
        "6.00",
        "11.00",
        "6.00",
        "",
        "",
    ]
    assert "4 unchanged" in collect(course, download(name, layout))


def test_a_group_collected_without_its_worksheet_is_nobodys_until_it_comes(course):
    name = "group-ids-overlap"
    collect(course, download(name, written="Ours."))
    grade_as_stated(course)
    mark_by_hand(course, "participant-1", "report", 2)
    assert column(fill(course, "moodle", sheet(name), status=3)[1]) == [""] * 6
    collect(course, download(name, written="Ours."), sheet=sheet(name))
    assert grades(course) == dict(
        zip(PEOPLE, [13, "unmarked", 13, "unmarked", "missing", "missing"])
    )


def test_a_group_is_marked_once_and_gets_no_members_private_feedback(course):
    collect(course, download("group", written="Ours."), sheet=sheet("group"))
    grade_as_stated(course)
    mark_by_hand(course, "S0003", "report", 3, "Well argued.")
    mark_by_hand(course, "S0002", "report", 1)
    statlabs(course, "extend", LAB, "S0002", "2026-12-24", "--reason", "In hospital")
    assert grades(course) == dict(zip(PEOPLE, [14, 13, 14, 7, "missing", "missing"]))
    said, files = returned(course)
    (page,) = files.values()
    assert list(files) == ["Team A_1_assignsubmission_file/feedback.html"]
    assert b"Feedback for Team A" in page and b"Well argued." in page
    assert f"send it from feedback/: S0002, {ALICE}" in said

    assert "Add --group" in statlabs(course, "settle", LAB, "S0001", "--score", 20)
    statlabs(course, "settle", LAB, "S0001", "--score", 21, "--group")
    assert [grades(course)[student] for student in ("S0001", "S0003")] == [21, 21]


def test_a_sheet_that_contradicts_what_was_collected_withholds_the_grade(course):
    collect(course, download("individual-first"))
    said, rows = fill(course, "moodle", sheet("individual"), status=3)
    assert column(rows) == ["45.83", "", "54.17", "16.67", "", ""]  # no time for the late one
    assert "to be a draft" in said
    collect(course, download("individual-first"), sheet=sheet("individual-first"))
    said, rows = fill(course, "moodle", sheet("individual"), status=3)
    assert column(rows) == ["45.83", "25.00", "54.17", "", "", ""]  # Alice has handed in again
    assert "0001005" not in filed(course)


def test_moodles_own_cells_go_back_unchanged(course):
    collect(course, download("individual"), sheet=sheet("individual"))
    _, rows = fill(course, "moodle", sheet("individual-graded"))
    assert column(rows) == ["45.83", "25.00", "54.17", "58.33", "70.83", "0.00"]
    without = {"Grade": None}
    assert [r | without for r in rows] == [
        r | without for r in read_csv(sheet("individual-graded"))
    ]


def test_an_old_worksheet_does_not_undo_a_tas_extension(course):
    collect(course, download("individual"), sheet=sheet("individual"))
    statlabs(course, "extend", LAB, "S0003", "2026-12-22")
    collect(course, download("individual"), sheet=sheet("individual"))
    assert grades(course)["S0003"] == 10


def test_a_grade_above_the_maximum_is_cut_so_that_moodle_takes_it(course):
    collect(course, download("individual"), sheet=sheet("individual"))
    grade_as_stated(course)
    mark_by_hand(course, "S0001", "report", 20)
    said, rows = fill(course, "moodle", sheet("individual"))
    assert rows[0]["Grade"] == "100.00" and "Cut to the maximum" in said


class Gradebook:
    """Moodle's rule for an uploaded worksheet, as moodle-4.2/README.md gives it."""

    def __init__(self):
        self.clock, self.changed, self.grades = parse("2027-01-02 20:00"), {}, {}

    def _later(self):
        self.clock += timedelta(minutes=5)
        return self.clock

    def worksheet(self):
        lines = text_of("individual").splitlines()
        for number, when in self.changed.items():
            stamp = f',"{when:%A, %d %B %Y, %I:%M %p}",'
            lines = [re.sub(",-,$", stamp, x) if f'pant {number}"' in x else x for x in lines]
        return "\n".join(lines)

    def upload_grades(self, rows):
        for row in rows:
            number, seen = row["Identifier"].split()[1], row["Last modified (grade)"]
            is_stale = number in self.changed and (
                seen == "-" or parse(seen) < self.changed[number]
            )
            if row["Grade"] and not is_stale:
                self.grades[number], self.changed[number] = row["Grade"], self._later()

    def upload_feedback(self, files):
        self.changed |= {name.split("_")[1]: self._later() for name in files}


def test_moodle_takes_every_grade_in_the_documented_order_and_again_after_a_regrade(course):
    moodle = Gradebook()
    collect(course, download("individual"), sheet=moodle.worksheet())
    for first in ("45.83", "50.00"):
        said, rows = fill(course, "moodle", moodle.worksheet())
        moodle.upload_grades(rows)
        moodle.upload_feedback(returned(course)[1])
        assert moodle.grades == {"18": first, "13": "25.00", "14": "54.17", "15": "58.33"}
        assert "Upload this before the feedback" in said
        statlabs(course, "settle", LAB, "S0001", "--score", 12)


ANN = {"Ann Ash_12_assignsubmission_file/05-ridge.ipynb": work(20)}
CHINESE = """\
識別碼,全名,學號,電子郵件信箱,狀態,成績,最高成績,最後修改的(作業)
參與者12,測試甲,S12,s12@example.org,已繳交，等待評分中 - 寬延繳交日期到：2027年 03月 2日(週二) 12:00,,24.00,2027年 03月 1日(週一) 22:15
"""  # noqa: E501


def test_a_worksheet_in_traditional_chinese(course):
    collect(course, ANN, sheet=CHINESE)
    assert fill(course, "moodle", CHINESE)[1][0]["成績"] == "20.00"
    statlabs(course, "export", LAB)
    assert read_csv(course.out / f"{LAB}-grades.csv")[0]["handed_in"] == "2027-03-01 22:15 +0800"


def test_other_languages_and_scales_are_refused_by_name(course):
    german = "ID,Vollständiger Name,Status\nTeilnehmer/in12,Ann Ash,Zur Bewertung abgegeben\n"
    assert "in German" in collect(course, ANN, sheet=german, status=1)
    scale = 'Identifier,Full name,Grade,Scale\nParticipant 12,Ann Ash,,"Fail\nPass"\n'
    collect(course, ANN, sheet=scale)
    assert "on a scale" in fill(course, "moodle", scale, status=1)[0]


def test_a_groups_number_is_not_a_participants_even_on_a_sheet_without_groups(course):
    renamed = text_of("group-ids-overlap").replace(",Group,", ",Team,")
    assert "group's name" in collect(course, download("group-ids-overlap"), sheet=renamed, status=3)
    assert filed(course) == {}


def test_a_wrong_time_zone_is_noticed_and_can_be_put_right(course):
    collect(set_policy(course, timezone="UTC"), download("individual"), sheet=sheet("individual"))
    assert "but not by the LMS's: S0001" in fill(course, "moodle", sheet("individual"))[0]
    course = set_policy(course, timezone="Asia/Taipei")
    collect(course, download("individual"), sheet=sheet("individual"))
    assert grades(course) == dict(zip(PEOPLE, RIGHT))
    assert "2026-12-24 23:59 +0800" in statlabs(course, "history", LAB, "S0003").splitlines()[-1]
