"""Canvas: the zip of Download Submissions, and the gradebook's export."""

import re
from pathlib import PurePosixPath

from ..model.handin import Origin, ReturnAddress
from ..model.lms import Lms
from ..model.notices import Notice, about
from ..model.people import Id, IdKind, same_name
from ..model.text import letters, tidy
from .columns import FILLERS, choose, words
from .platform import (
    Bundle,
    Column,
    Download,
    Entry,
    Filled,
    Lab,
    Platform,
    Row,
    cut_to,
    full_names,
    mostly,
    people_on,
)
from .table import Cells, Table

FILE = r"(?:(?P<attachment>\d+)_|(?=(?:text|link)\.html$))(?P<file>.+)"
QUIZ = re.compile(rf"(?P<label>.*?)_?(?P<id>\d+)_question_\d+_{FILE}")
ANONYMOUS = re.compile(rf"(?P<label>)(?P<late>LATE_)?(?P<id>anon_[A-Za-z0-9]{{5}})_{FILE}")
NAMED = re.compile(rf"(?P<label>[^A-Z\s.-]*?)_(?P<late>LATE_)?(?P<id>\d+)_{FILE}")
ASSIGNMENT = re.compile(r"(?P<title>.*?)\s*[(（]\d+[)）]")
# In the order on which Canvas's import insists.
IDENTITY = (
    *("LastName", "FirstName", "Student", "ID", "SIS User ID", "SIS Login ID"),
    *("Integration ID", "Root Account", "Section"),
)
# Re-uploaded feedback gets the name of one of the student's files. We can write these kinds.
RETURNABLE = (".ipynb", ".zip", ".html")


def _parsed(download: Download) -> dict[str, re.Match[str]]:
    found = {}
    for path in download.files:
        name = path.rpartition("/")[2]
        if match := QUIZ.fullmatch(name) or ANONYMOUS.fullmatch(name) or NAMED.fullmatch(name):
            found[path] = match
    return found


def _names_a_user(download: Download, matches: list[re.Match[str]]) -> bool:
    return any(
        same_name(match["label"], student.name)
        for match in matches
        if download.roster
        for student in download.roster.holders(Id(IdKind.CANVAS, match["id"]))
    )


def _only_looks_so(lab: Lab, matches: list[re.Match[str]]) -> bool:
    """Names such as lab_5_1140217_ann have Canvas's shape, but not its users and uploads."""
    about_the_lab = FILLERS | words(f"{lab.name} {lab.title}")
    labels = [words(match["label"]) for match in matches]
    uploads = {(match["attachment"], match["id"]) for match in matches if match["attachment"]}
    authors = [match["id"] for match in matches if match["file"].lower().endswith(".ipynb")]
    is_the_labs_name = all(label and label <= about_the_lab for label in labels)
    shares_an_upload = len({attachment for attachment, _ in uploads}) < len(uploads)
    has_one_user = len(authors) > 2 and len(set(authors)) == 1
    return is_the_labs_name or shares_an_upload or has_one_user


def _return_address(files: list[re.Match[str]]) -> ReturnAddress | None:
    for ending in RETURNABLE:
        for match in files:
            # Canvas would read a quiz file's question number as a user's.
            is_returnable = match["attachment"] and match.re is not QUIZ
            if is_returnable and PurePosixPath(match["file"]).suffix.lower() == ending:
                return ReturnAddress(match.string[: match.start("file")], ending)
    return None


def _points_row(table: Table) -> Cells | None:
    """It is in the user's language, so it is known as the row with numbers but no student."""
    nobodies = [row for row, user in zip(table.rows, table.ids("ID"), strict=True) if not user]
    titled = [row for row in nobodies if "pointspossible" in letters("".join(row))]
    numbered = [row for row in nobodies if any(tidy(cell)[:1].isdigit() for cell in row)]
    return next(iter(titled or numbered), None)


def _titles(table: Table) -> dict[int, str]:
    matches = (ASSIGNMENT.fullmatch(tidy(heading)) for heading in table.header)
    return {number: match["title"] for number, match in enumerate(matches) if match}


class Canvas(Platform):
    lms = Lms.CANVAS
    sheet_name = "Canvas's gradebook export"
    id_headings = ("ID",)

    def recognises(self, download: Download) -> bool:
        parsed = _parsed(download)
        if not mostly(download, parsed):
            return False
        matches = list(parsed.values())
        return _names_a_user(download, matches) or not _only_looks_so(download.lab, matches)

    def hand_ins(self, download: Download) -> tuple[list[Bundle], list[str]]:
        parsed = _parsed(download)
        by_user: dict[str, dict[str, re.Match[str]]] = {}
        for path, match in parsed.items():
            by_user.setdefault(match["id"], {})[path] = match
        bundles = [self._bundle(download, user, files) for user, files in by_user.items()]
        return bundles, [path for path in download.files if path not in parsed]

    def _bundle(self, download: Download, user: str, files: dict[str, re.Match[str]]) -> Bundle:
        first, *_ = matches = list(files.values())
        owner = Id(IdKind.CANVAS, user)
        if first.re is ANONYMOUS:
            owner = Id(IdKind.ANONYMOUS, user, download.lab.name)
        bundle = Bundle(Origin(self.lms, first["label"], user), [owner])
        bundle.late = None if first.re is QUIZ else bool(first["late"])
        bundle.order = max(int(match["attachment"] or 0) for match in matches)
        bundle.returns_to = _return_address(matches)
        for path, match in files.items():
            bundle.add(match["file"], download.files[path])
        return bundle

    def could_be(self, origin: Origin, name: str) -> bool:
        """A group's file has the group's name, and the id of any one member."""
        return not (letters(origin.label) and letters(name)) or same_name(origin.label, name)

    def is_sheet(self, table: Table) -> bool:
        needed = ("ID",), ("Section",), ("SIS Login ID", "SIS User ID", "Student", "LastName")
        has_all = all(table.column(*names) is not None for names in needed)
        return has_all and (table.column("ID") != 0 or table.column("SIS Login ID") is not None)

    def rows(self, table: Table, lab: str) -> list[Row]:
        headings: dict[IdKind, tuple[str, ...]] = {
            IdKind.CANVAS: ("ID",),
            IdKind.NUMBER: ("SIS User ID",),
            IdKind.LOGIN: ("SIS Login ID",),
        }
        rows = people_on(table, headings, full_names(table, "Student"))
        return [row for row in rows if row.person.values(IdKind.CANVAS)]

    def column(self, table: Table, lab: Lab, wanted: str | None) -> Column:
        index, points = choose(table, _titles(table), lab, wanted), _points_row(table)
        out_of = tidy(points[index]) if points else ""
        return Column(index, table.number(out_of) if out_of else None)

    def fill(self, table: Table, column: Column, entries: list[Entry]) -> Filled:
        """Canvas reads an empty cell as a change, so students without a grade are left out."""
        top = filter(None, (table.header, _points_row(table)))
        rows, excused, late = [(cells, cells[column.index]) for cells in top], [], []
        for entry in entries:
            if tidy(entry.row.cells[column.index]).upper() == "EX":
                excused.append(entry.student)
            elif entry.grade or entry.excused:
                rows.append((entry.row.cells, entry.grade or "EX"))
                late += [entry.student] if entry.was_late and entry.grade else []
        notes = about(Notice.EXCUSED_THERE, excused) + about(Notice.CANVAS_LATE_POLICY, late)
        return Filled(cut_to(table, IDENTITY, rows), notes)
