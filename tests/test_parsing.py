import csv
import io
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st
from traitlets.config import Config

from statlabs.grading.align import in_order
from statlabs.lms.platform import Download, Lab
from statlabs.lms.platforms import platform_of, read_sheet
from statlabs.lms.table import Table, as_text, to_csv
from statlabs.model.errors import Refusal
from statlabs.model.names import names_in
from statlabs.model.times import parse_time
from statlabs.pages.markup import to_html
from statlabs.store.settings import read_settings
from statlabs.term.lateness import lateness

PACIFIC = "America/Los_Angeles"


@pytest.mark.parametrize(
    ("written", "zone", "utc"),
    [
        ("2027-01-15 23:59 -0800", "UTC", "2027-01-16 07:59:59"),
        ("2027-01-15 23:59 PST", PACIFIC, "2027-01-16 07:59:59"),
        ("2027-01-15 23:59 UTC+8", PACIFIC, "2027-01-15 15:59:59"),
        ("2027-01-15T23:59:00Z", PACIFIC, "2027-01-15 23:59:00"),
        ("2027-07-01", PACIFIC, "2027-07-02 06:59:59"),
        ("2027/3/4 17:00", "Asia/Taipei", "2027-03-04 09:00:59"),
        ("4 March 2027 5pm", "UTC", "2027-03-04 17:00:59"),
        ("4 March 2027 5 p.m.", "UTC", "2027-03-04 17:00:59"),
        ("4 March 2027, 12 A.M.", "UTC", "2027-03-04 00:00:59"),
        ("4 March 2027 5.30pm", "UTC", "2027-03-04 17:30:59"),
        ("2027-03-04 17h", "UTC", "2027-03-04 17:00:59"),
        ("2027年 03月 1日(週一) 22:15", "Asia/Taipei", "2027-03-01 14:15:59"),
        ("2027年3月1日 星期一 下午 10:15", "Asia/Taipei", "2027-03-01 14:15:59"),
        ("Monday, 1 March 2027 22:10:05 o'clock GMT", PACIFIC, "2027-03-01 22:10:05"),
        ("March 4, 2027, 5:30 pm", "UTC", "2027-03-04 17:30:59"),
        ("25/12/2027 09:00", "UTC", "2027-12-25 09:00:59"),
        ("2027-11-07 01:30 PST", PACIFIC, "2027-11-07 09:30:59"),
    ],
)
def test_deadlines(written, zone, utc):
    assert parse_time(written, zone, deadline=True) == datetime.fromisoformat(utc)


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("2027-01-15 23:59 CST", "uses CST"),
        ("2027-07-15 23:59 PST", "uses PST"),
        ("01/02/2027 10:00", "day and month"),
        ("Friday 23:59", "incomplete"),
        ("2027-11-07 01:30", "change of the clocks"),
        ("2027-03-04 17", "no minutes"),
        ("2027-03-04 23", "no minutes"),
        ("soon", "cannot be read"),
    ],
)
def test_doubtful_times_are_refused_with_the_cause(written, cause):
    with pytest.raises(Refusal, match=cause):
        parse_time(written, PACIFIC, deadline=True)


@given(st.datetimes(datetime(2020, 1, 1), datetime(2040, 1, 1)), st.integers(-48, 56))
def test_any_offset_is_read_rightly(moment, quarter_hours):
    local = moment.replace(tzinfo=UTC).astimezone(timezone(timedelta(minutes=15 * quarter_hours)))
    for written in (local.isoformat(), local.strftime("%Y-%m-%d %H:%M:%S.%f %z")):
        assert parse_time(written, PACIFIC) == moment


@pytest.mark.parametrize(("minutes", "days"), [(-5, 0), (15, 0), (16, 1), (1440, 1), (1441, 2)])
def test_days_late_count_from_the_deadline_once_grace_is_over(minutes, days):
    due = datetime(2027, 3, 1)
    assert lateness(15, due, due + timedelta(minutes=minutes), None, False).days == days


def test_a_deadlines_last_second_is_on_time():
    due = datetime(2027, 3, 1, 23, 59, 59)
    assert lateness(0, due, due + timedelta(seconds=0.9), None, False).days == 0


@pytest.mark.parametrize(
    ("section", "cause"),
    [
        ({"cell_second": 5}, "not a setting"),
        ({"penalty_per_day": 10}, "0.1 for 10%"),
        ({"timezone": "Taipei"}, "must name a zone"),
        ({"allow_unconfined": "False"}, "True or False"),
        ({"memory_mb": 0}, "1 or more"),
    ],
)
def test_wrong_settings_are_named(section, cause):
    with pytest.raises(Refusal, match=cause):
        read_settings(Config({"Statlabs": section}))


@given(
    st.sampled_from(",;\t"),
    st.sampled_from(["Student ID", "student_id", "ID", " STUDENT ID "]),
    st.sampled_from(["", "\ufeff", "Class list, spring\n\n"]),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
    st.booleans(),
)
def test_rosters_as_people_save_them(tmp_path_factory, delimiter, heading, top, line_end, swapped):
    people = [["007", "Smith, Jr."], ["=1+1", "林雨萱"], ["b2", 'O"Neil; A']]
    text = io.StringIO()
    rows = [row[::-1] if swapped else row for row in [[heading, "Name"], *people]]
    csv.writer(text, delimiter=delimiter, lineterminator=line_end).writerows(rows)
    path = tmp_path_factory.getbasetemp() / "roster.csv"
    path.write_bytes((top + text.getvalue()).encode())
    assert [[row.person.ids[0].value, row.person.name] for row in read_sheet(path).rows] == people


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,name\n1,林".encode("big5"), "not UTF-8"),
        (b"name,phone\na,b", "no column of student ids"),
        (b"id,name\n", "lists no students"),
        (b"id,name\n1,Smith, Jr.", "Quote its commas"),
        (b"id,version\n1,A\n1,B", "two different rows"),
        (b"id,name\n1.14E+08,a", "rounded"),
    ],
)
def test_doubtful_rosters_are_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "roster.csv").write_bytes(content)
    with pytest.raises(Refusal, match=cause):
        read_sheet(tmp_path / "roster.csv")


def test_sheets_that_passed_through_other_programs(tmp_path):
    text = (
        "Identifier,ID number,Last modified（submission）\nParticipant 5,42.0,2027-01-02 10:00\n---"
    )
    (tmp_path / "sheet.csv").write_text(text, "utf-8")
    (row,) = read_sheet(tmp_path / "sheet.csv").rows
    assert list(map(str, row.person.ids)) == ["number:42", "participant:5"]
    assert row.handed_in == "2027-01-02 10:00"


@pytest.mark.parametrize(
    "written", ["1,000.00", "1.000,00", "1 000,00", "1000", "1'000.0", "1.0E+03", "１０００"]
)
def test_a_maximum_in_any_locale(written):
    assert Table("sheet.csv", ",", "", [], []).number(written) == 1000


def test_ids_that_a_spreadsheet_took_for_numbers():
    cells = ["48,213", "48 213", "48213.00", "1.000", '="007"', "007.0", "ann1.0", "n/a"]
    ids = Table("sheet.csv", ",", "", ["ID"], [[cell] for cell in cells]).ids("ID")
    assert ids == ["48213", "48213", "48213", "1000", "007", "007", "ann1.0", ""]


def test_a_maximum_with_two_readings_is_refused():
    with pytest.raises(Refusal, match="thousands"):
        Table("sheet.csv", ",", "", [], []).number("1,000")


def test_cells_stay_text():
    row = ["=1+1", "@SUM(A1)", "+x", "-2+3", "-", "-1.5", "007", "Smith, Jr."]
    assert to_csv([map(as_text, row)]) == "'=1+1,'@SUM(A1),'+x,'-2+3,-,-1.5,007,\"Smith, Jr.\"\r\n"


@pytest.mark.parametrize(
    ("entry", "lms", "who", "file", "late"),
    [
        ("samplea_48213_9910457_ridge.ipynb", "canvas", "48213", "ridge.ipynb", False),
        ("sample_b_LATE_48377_99_HW_4_5_x.ipynb", "canvas", "48377", "HW_4_5_x.ipynb", True),
        ("林雨萱_48402_9910988_ridge-2.ipynb", "canvas", "48402", "ridge-2.ipynb", False),
        ("LATE_anon_k7Qp2_9912003_ridge.ipynb", "canvas", "anon_k7Qp2", "ridge.ipynb", True),
        ("samplea_48213_text.html", "canvas", "48213", "text.html", False),
        ("A B_5521_assignsubmission_file/x/r.ipynb", "moodle", "5521", "x/r.ipynb", None),
        ("A B_5521_assignsubmission_file_/r.ipynb", "moodle", "5521", "r.ipynb", None),
        ("參與者_5521_assignsubmission_file_r.ipynb", "moodle", "5521", "r.ipynb", None),
        ("HW4_1140217_2_name.ipynb", "plain", "1140217", "HW4_1140217_2_name.ipynb", None),
        ("ash_ann501_question_7001_9001_r.ipynb", "canvas", "501", "r.ipynb", None),
        ("lab_5_1140217_ann.ipynb", "plain", "1140217", "lab_5_1140217_ann.ipynb", None),
        ("Lab_ann_attempt_2027-03-01-22-15-07_r.ipynb", "blackboard", "ann", "r.ipynb", None),
        ("007 (1).ipynb", "plain", "007", "007 (1).ipynb", None),
    ],
)
def test_names_in_downloads(entry, lms, who, file, late):
    download = Download({entry: bytes}, Lab("05-ridge"), None, zipped=True)
    (bundle,), strays = platform_of(download).hand_ins(download)
    assert (bundle.origin.lms, [known.value for known in bundle.ids]) == (lms, [who])
    assert ([*bundle.files], bundle.late, strays) == ([file], late, [])


@given(st.lists(st.none() | st.integers(0, 12), max_size=14))
def test_cells_in_order_are_a_longest_increasing_run(places):
    kept = [places[position] for position in sorted(in_order(places))]
    longest = {}
    for place in (place for place in places if place is not None):
        longest[place] = 1 + max([n for end, n in longest.items() if end < place], default=0)
    assert kept == sorted(set(kept))
    assert len(kept) == max(longest.values(), default=0)


@pytest.mark.parametrize(
    ("source", "reads", "always_binds"),
    [
        ("a = a + 1", {"a"}, {"a"}),
        ("a = 1\nb = a", set(), {"a", "b"}),
        ("if c:\n    a = 1\nb = a", {"a", "c"}, {"b"}),
        ("b = [k * w for k in ks]", {"ks", "w"}, {"b"}),
        ("def f(x):\n    y = x\n    return y * g", {"g"}, {"f"}),
        ("%%time\na = b", {"b"}, {"a"}),
    ],
)
def test_names_that_a_cell_needs(source, reads, always_binds):
    assert (names_in(source).reads, names_in(source).always_binds) == (reads, always_binds)


ATTACKS = [
    "<script>a()</script>", "<img src=x onerror=a()>", "[x](javascript:a())", "![x](//x.test/a)",
    r"$\href{javascript:a()}{x}$", r"$\text{<script>a()</script>}$", "$$", "`", "\n\n", "<",
]  # fmt: skip


@given(st.lists(st.sampled_from(ATTACKS), max_size=5))
def test_markdown_never_becomes_active(parts):
    from lxml.html import fragment_fromstring

    for element in fragment_fromstring(to_html("".join(parts)), create_parent=True).iter():
        assert element.tag not in ("script", "img", "a")
        assert not {"href", "src", "onerror", "style"} & set(element.attrib)


def test_formulas_render_and_prices_do_not():
    assert "<msup><mi>λ</mi><mn>2</mn></msup>" in to_html(r"so $\lambda^2$ grows")
    assert to_html("from $5 to $6, a < b") == "<p>from $5 to $6, a &lt; b</p>\n"
