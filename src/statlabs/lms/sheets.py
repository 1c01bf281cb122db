"""Rosters and grade sheets: a plain list of students, Canvas's gradebook or Moodle's worksheet."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from ..model.errors import Refusal

LARGEST_SHEET = 20_000_000
PLAIN_ID = ("student id", "id", "student number", "id number", "學號", "username", "login")
MOODLE_ID = ("identifier", "識別碼")
ANY_ID = "|".join(PLAIN_ID + MOODLE_ID).replace(" ", "[ _-]?")
HEADER = re.compile(rf"""(^|[,;\t|])[\s"]*({ANY_ID})[\s"]*($|[,;\t|])""", re.I)


def tidy(text: str) -> str:
    """One spelling of an id, whichever system wrote it."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").strip()


def _heading(text: str) -> str:
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", text)).casefold()


@dataclass
class Person:
    row: list[str]
    lms_id: str  # the number in the LMS's file names
    ids: list[str]  # what the course may call them, best first
    name: str
    version: str
    handed_in: str


@dataclass
class Sheet:
    path: Path
    delimiter: str
    header: list[str]
    rows: list[list[str]]

    def column(self, *names: str) -> int | None:
        headings = [_heading(text) for text in self.header]
        return next((headings.index(_heading(n)) for n in names if _heading(n) in headings), None)

    def cell(self, row: list[str], *names: str) -> str:
        column = self.column(*names)
        # A pass through pandas or a spreadsheet can turn the id 48213 into 48213.0.
        return "" if column is None else re.sub(r"^(\d+)\.0$", r"\1", tidy(row[column]))

    @property
    def kind(self) -> str:
        if self.column(*MOODLE_ID) is not None:
            return "moodle"
        canvas = ("ID",), ("Section",), ("SIS Login ID", "SIS User ID", "Student", "LastName")
        is_canvas = all(self.column(*names) is not None for names in canvas)
        return "canvas" if is_canvas and self.column("ID") != 0 else "plain"

    def people(self) -> list[Person]:
        people: dict[str, Person] = {}
        kind = self.kind
        for row in self.rows:
            person = self._person(row, kind)
            if not person.ids:
                continue
            if re.fullmatch(r"\d\.\d+E\+\d+", person.ids[0], re.I):
                raise Refusal(
                    f"{self.path}: a spreadsheet rounded the id {person.ids[0]}. Export again."
                )
            if people.setdefault(person.ids[0].casefold(), person).row != row:
                raise Refusal(f"{self.path} has two different rows for {person.ids[0]}. Keep one.")
        return list(people.values())

    def _person(self, row: list[str], kind: str) -> Person:
        def cell(*names: str) -> str:
            return self.cell(row, *names)

        lms_id, ids = "", [cell(*PLAIN_ID)]
        if kind == "canvas":
            lms_id = cell("ID")
            ids = [cell("SIS User ID"), cell("SIS Login ID"), lms_id] if lms_id else []
        elif kind == "moodle":
            lms_id, email = (
                re.sub(r"\D", "", cell(*MOODLE_ID)),
                cell("Email address", "電子郵件信箱"),
            )
            ids = [
                cell("ID number", "學號"),
                cell("Username"),
                email,
                email.partition("@")[0],
                lms_id,
            ]
        name = cell("Name", "Full name", "Student", "Student name", "姓名", "全名")
        name = name or f"{cell('First name')} {cell('Last name')}".strip()
        handed_in = cell("Last modified (submission)", "最後修改的(作業)", "Handed in").strip("-")
        return Person(row, lms_id, list(filter(None, ids)), name, cell("Version"), handed_in)


def read_sheet(path: Path) -> Sheet:
    if path.stat().st_size > LARGEST_SHEET:
        raise Refusal(f"{path} is over {LARGEST_SHEET // 10**6} MB, which no roster is.")
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except UnicodeDecodeError:
        raise Refusal(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from None
    start = next((number for number, line in enumerate(lines) if HEADER.search(line)), None)
    if start is None:
        raise Refusal(
            f"{path} has no column of student ids. Head one 'Student ID', or use Canvas's "
            "gradebook export or Moodle's grading worksheet (in English or Traditional Chinese)."
        )
    try:
        delimiter = csv.Sniffer().sniff(lines[start], ",;\t|").delimiter
    except csv.Error:
        delimiter = ","  # a single column
    try:
        text = io.StringIO("\n".join(lines[start:]))
        header, *rows = csv.reader(text, delimiter=delimiter, skipinitialspace=True)
    except csv.Error as error:
        raise Refusal(f"{path} cannot be read as CSV: {error}") from None
    for row in rows:
        if any(cell.strip() for cell in row[len(header) :]):
            raise Refusal(
                f"{path}: the row {row[0]!r} has more cells than the header. Quote its commas."
            )
    rows = [
        (row + [""] * len(header))[: len(header)] for row in rows if re.search(r"\w", "".join(row))
    ]
    return Sheet(path, delimiter, header, [row for row in rows if row != header])


def to_csv(rows: list[list[str]], delimiter: str = ",") -> str:
    """A cell that a spreadsheet would run as a formula is marked as text."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(
        [f"'{cell}" if re.match(r"\s*([=+@]|-(?![\d.,]*$))", cell) else cell for cell in row]
        for row in rows
    )
    return text.getvalue()
