"""Random terms, played through the commands and against a simple model. All students are samples.

Ids clash, groups share numbers with students, people enrol late, and downloads are collected in
any order. Every grade that reaches the LMS is its author's, or is withheld with a reason.
"""

import math
import random
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import count

import pytest
from support import LAB
from ta import add_lab, collect, fill, set_policy, statlabs, table, work

from statlabs.model.text import letters
from statlabs.store.gradebook import Gradebook
from statlabs.store.keys import load_key, save_key
from statlabs.term.standing import standings

DUE, EXTENDED = datetime(2020, 3, 3, 23, 59, 59), datetime(2020, 3, 30, 23, 59, 59)
A_DAY_LATE = 3  # an eighth of 24 points
STEPS = 24


@dataclass(frozen=True)
class Person:
    name: str
    login: str
    number: str
    email: str
    canvas: int


@dataclass(frozen=True)
class Upload:
    marks: float  # no two different notebooks state the same
    time: datetime
    serial: int


@dataclass
class Decided:
    marks: float | None  # of the notebook that it is about
    score: float | None = None
    ignore: bool = False
    time: datetime | None = None


@dataclass
class Lab:
    name: str
    seats: dict  # Moodle's numbers for this assignment
    groups: dict  # by person, as a name and a number
    anonymous: bool
    uploads: dict = field(default_factory=dict)  # what the LMS has, by person
    downloads: list = field(default_factory=list)
    # The model of what statlabs should hold.
    known: set = field(default_factory=set)
    held: dict = field(default_factory=dict)
    decided: dict = field(default_factory=dict)
    extended: set = field(default_factory=set)
    excused: set = field(default_factory=set)


def sample_class(rng):
    logins = rng.sample(["alee", "ALee", "101", "102", "wchen", "wchen2", "josé", "3"], 6)
    numbers = rng.sample(["101", "102", "103", "007", "7", "1", "", ""], 6)
    mailboxes = rng.sample(["alee", "wchen", "101", "102", "007", "x"], 6)
    names = rng.choices(["Wei Chen", "Amy Lee", "小明 範例", "Bo O'Neil"], k=6)
    emails = [f"{box}@example.edu" for box in mailboxes]
    return list(map(Person, names, logins, numbers, emails, rng.sample(range(101, 107), 6)))


class Term:
    def __init__(self, course, lms, seed):
        self.rng = rng = random.Random(f"{lms} {seed}")
        self.lms, self.serials, self.clock = lms, count(1), datetime(2020, 3, 1)
        self.people = sample_class(rng)
        self.enrolled = self.people[:4]
        self.labs = [self._lab(LAB, 1), self._lab(add_lab(course, "06-lasso"), 7)]
        for lab in self.labs:
            self.course = set_policy(course, f"{DUE}", lab.name, penalty_per_day=0.125)

    def _lab(self, name, first_seat):
        seats = dict(zip(self.people, self.rng.sample(range(first_seat, first_seat + 6), 6)))
        way = self.rng.choice(["named", "groups", "anonymous"]) if self.lms == "moodle" else "named"
        teams = [(f"Team {letter}", first_seat + n) for n, letter in enumerate("ABC")]
        groups = {p: self.rng.choice(teams) for p in self.people} if way == "groups" else {}
        return Lab(name, seats, groups, way == "anonymous")

    # The LMS

    def file_name(self, lab, person, upload):
        if self.lms == "canvas":
            late = "LATE_" if upload.time > DUE else ""
            return f"{letters(person.name)}_{late}{person.canvas}_{upload.serial}_a.ipynb"
        if self.lms == "blackboard":
            return f"Lab_{person.login}_attempt_{upload.time:%Y-%m-%d-%H-%M-%S}_a.ipynb"
        if self.lms == "sheet":
            return f"class/{person.login}/a.ipynb"
        own = "Participant" if lab.anonymous else person.name, lab.seats[person]
        return "{}_{}_assignsubmission_file/a.ipynb".format(*lab.groups.get(person, own))

    def row(self, lab, person):
        """The grade's column comes last."""
        upload = lab.uploads.get(person)
        time = f"{upload.time:%A, %d %B %Y, %I:%M %p}" if upload else "-"
        if self.lms == "canvas":
            row = {"Student": person.name, "ID": person.canvas, "SIS User ID": person.number}
            return row | {"SIS Login ID": person.login, "Section": "A", f"{lab.name} (7)": ""}
        if self.lms == "blackboard":
            row = {"Last Name": person.name, "Username": person.login, "Student ID": person.number}
            return row | {f"{lab.name} [Total Pts: 24 Score] |7": ""}
        if self.lms == "sheet":
            return {"Login": person.login, "Handed in": time, "Mark": ""}
        row = {"Identifier": f"Participant {lab.seats[person]}"}
        if not lab.anonymous:
            row |= {"Full name": person.name, "ID number": person.number}
            row |= {"Username": person.login, "Email address": person.email}
        row |= {"Group": lab.groups[person][0]} if lab.groups else {}
        row |= {"Status": "Submitted for grading" if upload else "No submission"}
        return row | {"Last modified (submission)": time, "Grade": ""}

    def sheet(self, lab):
        rows = [self.row(lab, person) for person in self.enrolled]
        self.rng.shuffle(rows)
        return [list(rows[0]), *(list(row.values()) for row in rows)]

    def hand_in(self, lab):
        person, serial = self.rng.choice(self.enrolled), next(self.serials)
        self.clock += timedelta(hours=self.rng.randint(1, 20))
        earlier = [uploads[person].marks for *_, uploads, _ in lab.downloads if person in uploads]
        again = earlier and self.lms != "sheet" and self.rng.random() < 0.3
        upload = Upload(self.rng.choice(earlier) if again else 15 + serial / 16, self.clock, serial)
        team = [p for p in lab.groups if lab.groups[p] == lab.groups[person]]
        lab.uploads |= dict.fromkeys(team or [person], upload)
        self.download(lab)

    def download(self, lab):
        uploads = {person: lab.uploads[person] for person in self.enrolled if person in lab.uploads}
        files = {
            self.file_name(lab, p, upload): work(upload.marks) for p, upload in uploads.items()
        }
        lab.downloads.append((files, self.sheet(lab), uploads, list(self.enrolled)))

    def enrol(self, lab):
        self.enrolled = self.people[: len(self.enrolled) + 1]

    def reveal(self, lab):
        if lab.anonymous:
            lab.anonymous = False
            self.download(lab)

    # The TA

    def collect(self, lab, which=None):
        files, sheet, uploads, enrolled = which or self.rng.choice(lab.downloads)
        roster = self.course.root / table(self.course, "roster.csv", sheet)
        collect(self.course, files, sheet=roster, lab=lab.name)
        lab.known.update(enrolled)
        for person, upload in uploads.items():
            lab.held[person] = max(upload, lab.held.get(person, upload), key=lambda u: u.serial)

    def _someone(self, lab):
        person = self.rng.choice([person for person in self.people if person in lab.known])
        by_seat = self.lms == "moodle"
        return person, f"participant:{lab.seats[person]}" if by_seat else f"login:{person.login}"

    def extend(self, lab):
        person, typed = self._someone(lab)
        statlabs(self.course, "extend", lab.name, typed, EXTENDED)
        lab.extended.add(person)

    def settle(self, lab):
        person, typed = self._someone(lab)
        marks = lab.held[person].marks if person in lab.held else None
        how = self.rng.choice(["score", "excuse", *(["ignore", "time"] if marks else [])])
        decided = self._in_force(lab, person) or Decided(marks)
        if how == "excuse":
            options = ["--excuse"]
            lab.excused.add(person)
        elif how == "time":
            lab.decided[person] = replace(decided, time=DUE + timedelta(hours=30))
            options = ["--handed-in", lab.decided[person].time]
        else:
            score = self.rng.randint(0, 14) if how == "score" else None
            options = ["--ignore"] if score is None else ["--score", score]
            lab.decided[person] = replace(decided, score=score, ignore=score is None)
            lab.excused.discard(person)
        statlabs(self.course, "settle", lab.name, typed, *options)

    def correct(self, lab):
        """A corrected lab makes every result stale."""
        key = load_key(self.course, lab.name)
        save_key(self.course, replace(key, digest=str(next(self.serials))))

    # The model

    def _in_force(self, lab, person):
        decided, upload = lab.decided.get(person), lab.held.get(person)
        return decided if decided and decided.marks == (upload and upload.marks) else None

    def deserved(self, lab, person):
        upload, decided = lab.held.get(person), self._in_force(lab, person) or Decided(None)
        if person in lab.excused:
            return "EX" if self.lms == "canvas" else ""
        if decided.ignore or (not upload and decided.score is None):
            return ""
        marks, days = upload.marks if decided.score is None else decided.score, 0
        if upload and self.lms == "canvas" and not decided.time:
            if upload.time > DUE:
                return ""  # flagged late, with no time
        elif upload:
            overdue = (decided.time or upload.time) - (EXTENDED if person in lab.extended else DUE)
            days = max(math.ceil(overdue / timedelta(days=1)), 0)
        return f"{max(marks - days * A_DAY_LATE, 0):.2f}"

    def export(self, lab):
        sheet = self.sheet(lab)
        options = ("--id-column", "Login", "--column", "Mark") if self.lms == "sheet" else ()
        roster = self.course.root / table(self.course, "roster.csv", sheet)
        said, rows = fill(self.course, self.lms, roster, *options, status=None, lab=lab.name)
        if rows is None:
            assert "Nothing is handed in" in said
            assert not any(self.deserved(lab, person) for person in self.enrolled)
            return
        key = {"canvas": "ID", "blackboard": "Username"}.get(self.lms, sheet[0][0])
        written = {row[key]: row[sheet[0][-1]] for row in rows}
        for person in self.enrolled:
            grade = written.get(str(self.row(lab, person)[key]), "")
            is_behind = lab.held.get(person) != lab.uploads.get(person)
            if grade or not (is_behind and "is not here" in said):
                assert grade == self.deserved(lab, person), (person, said)
            assert grade or "No grade" in said

    def play(self):
        for lab in self.labs:
            self.hand_in(lab)
            self.collect(lab)
        acts = [self.hand_in] * 6 + [self.collect, self.settle] * 3
        acts += [self.enrol, self.enrol, self.reveal, self.extend, self.correct, self.export]
        for act in self.rng.choices(acts, k=STEPS):
            act(self.rng.choice(self.labs))
        for lab in self.labs:
            self.download(lab)
            for download in self.rng.sample(lab.downloads[-3:], len(lab.downloads[-3:])):
                self.collect(lab, download)
            assert lab.held == {p: u for p, u in lab.uploads.items() if p in self.enrolled}
            self.export(lab)
            with Gradebook(self.course) as book:
                for standing in standings(self.course, book, lab.name):
                    (alone,) = standings(self.course, book, lab.name, only=standing.student)
                    assert replace(alone, key=None) == replace(standing, key=None)


@pytest.mark.parametrize("lms", ["canvas", "moodle", "blackboard", "sheet"])
@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.thorough) for seed in range(1, 6))]
)
def test_every_exported_grade_is_its_authors_or_withheld_with_a_reason(course, lms, seed):
    Term(course, lms, seed).play()
