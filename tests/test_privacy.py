"""A course is closed to other accounts. test_hub.py tries it with real ones."""

import getpass
import logging
import os
import shutil
import stat
import sys

import pytest
from nbgrader.coursedir import CourseDirectory
from support import ROOT, contents, in_process, run

from statlabs.plugin import CollectFromAccounts
from statlabs.store.course import Course, new_course
from statlabs.store.gradebook import Gradebook

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def open_course(root, *settings, mode=0o755):
    (root / "source").mkdir(parents=True)
    shutil.copy(ROOT / "nbgrader_config.py", root)
    with open(root / "nbgrader_config.py", "a") as config:
        config.writelines(f"{line}\n" for line in settings)
    root.chmod(mode)
    return Course(root)


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_new_course_is_closed_and_its_parents_are_not(tmp_path):
    (tmp_path / "made before").mkdir()
    for name in ("made before", "teaching/new"):
        assert mode_of(new_course(tmp_path / name).root) == 0o700
    assert mode_of(tmp_path / "teaching") == 0o755


def test_any_command_closes_an_older_course_and_says_so_once(tmp_path):
    course = open_course(tmp_path / "course", mode=0o775)
    assert "is now closed to other accounts" in run(course, "statlabs", "questions")
    assert mode_of(course.root) == 0o700
    assert "closed" not in run(course, "statlabs", "questions")


def test_reading_a_course_as_a_template_changes_nothing(tmp_path):
    assert mode_of(open_course(tmp_path / "course").root) == 0o755


def test_a_stray_configuration_file_closes_nothing(tmp_path):
    course = open_course(tmp_path / "everyones")
    (course.root / "source").rmdir()
    in_process(course, "questions")
    assert mode_of(course.root) == 0o755


def test_anothers_course_is_left_to_its_owner(tmp_path, monkeypatch, caplog):
    course = open_course(tmp_path / "course")
    monkeypatch.setattr(os, "geteuid", lambda: course.root.stat().st_uid + 1)
    assert mode_of(course.protected().root) == 0o755
    assert "until its owner runs statlabs" in caplog.text


@pytest.mark.parametrize("in_jupyters_folder", [False, True])
def test_a_group_keeps_a_shared_course_and_can_change_what_is_made(
    tmp_path, monkeypatch, in_jupyters_folder
):
    setting = "c.CourseDirectory.groupshared = True"
    if in_jupyters_folder:
        (tmp_path / "nbgrader_config.py").write_text(setting)
        monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path))
    course = open_course(tmp_path / "course", "" if in_jupyters_folder else setting, mode=0o2775)
    with course.locked(), Gradebook(course):
        course.secret()
    assert mode_of(course.root) == 0o2770
    for name in ("gradebook.db", ".statlabs.lock", "keys", "keys/secret"):
        assert mode_of(course.root / name) & 0o060 == 0o060, name


def test_an_exchange_in_the_course_stays_in_reach_and_nothing_else_does(tmp_path):
    course = open_course(tmp_path / "course", "c.Exchange.root = str(course / 'class/exchange')")
    (exchange := course.root / "class/exchange").mkdir(parents=True)
    exchange.chmod(0o777)
    (tmp_path / "elsewhere").mkdir()
    (course.root / "link").symlink_to(tmp_path / "elsewhere")
    (course.root / "class/roster.csv").touch()
    with course.locked():
        (course.root / "grades.csv").touch()
    modes = {p.relative_to(tmp_path).as_posix(): mode_of(p) for p in tmp_path.rglob("*")}
    assert {name: mode for name, mode in modes.items() if mode & 0o077} == {
        "course": 0o711,
        "course/class": 0o711,
        "course/class/exchange": 0o777,
        "course/link": 0o755,
        "elsewhere": 0o755,
    }
    assert modes["course/submitted"] == 0o700


@pytest.mark.parametrize(("before", "exchange"), [(0o700, 0o777), (0o755, 0o755)])
def test_an_exchange_that_nobody_else_could_use_opens_nothing(tmp_path, before, exchange):
    course = open_course(tmp_path / "course", mode=before)
    (course.root / "exchange").mkdir()
    (course.root / "exchange").chmod(exchange)
    assert mode_of(course.protected().root) == 0o700


def test_only_what_a_student_really_handed_in_is_collected(tmp_path, caplog):
    course, me = open_course(tmp_path / "course"), getpass.getuser()
    with Gradebook(course) as book:
        book.commit()

    def hand_in(student, time):
        folder = tmp_path / f"exchange/statlabs/inbound/{student}+lab+{time}+random"
        folder.mkdir(parents=True)
        (folder / "lab.ipynb").write_text(time)
        return folder

    hand_in(me, "2027-01-01")
    (hand_in(me, "2027-01-02") / "solution.ipynb").symlink_to(course.root / "nbgrader_config.py")
    os.mkfifo(hand_in(me, "2027-01-03") / "pipe")
    for student, time in ((me, "soon"), ("nobody", "2027-01-04"), ("no-account", "2027-01-05")):
        hand_in(student, time)
    folders = CourseDirectory(root=str(course.root), course_id="statlabs", assignment_id="lab")
    collect = CollectFromAccounts(coursedir=folders, root=str(tmp_path / "exchange"))
    collect.log = logging.getLogger("collect")
    collect.start()
    assert contents(course.root / "submitted") == {f"{me}/lab/lab.ipynb": b"2027-01-01"}
    assert caplog.text.count("Not collected") == 5

    # Put there after the hand-in was looked at, and before it is copied.
    late = hand_in(me, "2027-01-06")
    (late / "figures").mkdir()
    (late / "figures" / "mine.png").write_text("mine")
    collect.init_src()
    (late / "solution.ipynb").symlink_to(course.root / "nbgrader_config.py")
    (late / "course").symlink_to(course.root)
    os.mkfifo(late / "pipe")
    collect.update = True
    collect.copy_files()
    copied = contents(course.root / "submitted" / me / "lab")
    assert copied == {"lab.ipynb": b"2027-01-06", "figures/mine.png": b"mine"}
