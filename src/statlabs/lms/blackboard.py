"""Blackboard Learn: the zip of Assignment File Download, and the Grade Center's Work Offline."""

import re

from ..model.errors import Refusal
from ..model.handin import Origin
from ..model.lms import Lms
from ..model.people import Id, IdKind
from ..model.text import folded, tidy
from .columns import choose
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
    to_excuse_by_hand,
)
from .table import Table

ENTRY = re.compile(
    r"(?:^|/)(?P<stem>[^/]+?_[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_?(?P<file>[^/]+))$"
)
GRADE_COLUMN = re.compile(
    r"(?P<title>.*?)\s*\[[^:\]]+:\s*(?P<points>\d[\d.,]*)\s*(?P<shown>[^\]]*)\]\s*\|\d+", re.I
)
UPLOAD = re.compile(r"^\s+Original filename: (.+?)\r?\n\s+Filename: (.+?)\r?$", re.M)


def _logins(stem: str, receipt: str) -> list[str]:
    """Titles and usernames may both hold underscores, so only the receipt can part them."""
    endings = [stem[gap.end() :] for gap in re.finditer("_", stem)]
    endings = [ending for ending in endings if " " not in ending]  # as a group's name may have
    stated = re.match(r"Name:.*\((.+)\)\s*$", receipt.partition("\n")[0])
    return [stated[1]] if stated and stated[1] in endings else endings


def _bundle(download: Download, stem: str, stamp: str, files: dict[str, str | None]) -> Bundle:
    receipts = [download.files[path]() for path, name in files.items() if name is None]
    receipt = b"".join(receipts).decode("utf-8-sig", errors="replace")
    logins = _logins(stem, receipt)
    origin = Origin(Lms.BLACKBOARD, logins[0] if len(logins) == 1 else stem)
    bundle = Bundle(origin, [Id(IdKind.LOGIN, login) for login in logins])
    # The student's own text comes after the date and before the files, and can imitate either.
    heading, uploads = "\n".join(receipt.splitlines()[:4]), receipt.rpartition("\nFiles:")[2]
    stated = re.search(r"^Date Submitted: (.+)", heading, re.M)
    bundle.time = stated[1] if stated else "{}-{}-{} {}:{}:{}".format(*stamp.split("-"))
    bundle.order = int(stamp.replace("-", ""))
    originals = {tidy(stored): original for original, stored in UPLOAD.findall(uploads)}
    for path, name in files.items():
        original = originals.get(path.rpartition("/")[2], "")
        if name:
            is_a_name = re.fullmatch(r"[^./\\\x00][^/\\\x00]{0,100}", original)
            bundle.add(original if is_a_name else name, download.files[path])
    return bundle


def _grade_columns(table: Table) -> dict[int, re.Match[str]]:
    matches = (GRADE_COLUMN.fullmatch(tidy(heading)) for heading in table.header)
    return {number: match for number, match in enumerate(matches) if match}


class Blackboard(Platform):
    lms = Lms.BLACKBOARD
    sheet_name = "Blackboard's Work Offline download"
    id_headings = ("Username",)

    def recognises(self, download: Download) -> bool:
        return mostly(download, filter(ENTRY.search, download.files))

    def hand_ins(self, download: Download) -> tuple[list[Bundle], list[str]]:
        """The zip may hold every attempt. The last one with a file counts."""
        attempts: dict[tuple[str, str], dict[str, str | None]] = {}
        strays = []
        for path in download.files:
            if match := ENTRY.search(path):
                attempts.setdefault((match["stem"], match["time"]), {})[path] = match["file"]
            else:
                strays.append(path)
        in_order = sorted(attempts, key=lambda attempt: (any(attempts[attempt].values()), attempt))
        last = dict(in_order)
        return [_bundle(download, *attempt, attempts[attempt]) for attempt in last.items()], strays

    def is_sheet(self, table: Table) -> bool:
        is_its_own = _grade_columns(table) or table.column("Last Access", "Availability")
        return table.column("Username") is not None and bool(is_its_own)

    def rows(self, table: Table, lab: str) -> list[Row]:
        rows = people_on(
            table, {IdKind.LOGIN: ("Username",), IdKind.NUMBER: ("Student ID",)}, full_names(table)
        )
        return [row for row in rows if row.person.values(IdKind.LOGIN)]

    def column(self, table: Table, lab: Lab, wanted: str | None) -> Column:
        columns = _grade_columns(table)
        index = choose(table, {n: match["title"] for n, match in columns.items()}, lab, wanted)
        if folded(shown := columns[index]["shown"]) not in ("", "score", "mark"):
            raise Refusal(
                f"{table.path}: that column shows a {shown}, not points. In Blackboard, set its "
                "primary display to Score, and download the sheet again."
            )
        return Column(index, table.number(columns[index]["points"]))

    def fill(self, table: Table, column: Column, entries: list[Entry]) -> Filled:
        """Only this column and the graded students, so that an upload can undo nobody's work."""
        rows = [(table.header, table.header[column.index])]
        rows += [(entry.row.cells, entry.grade) for entry in entries if entry.grade]
        text = cut_to(table, ("Last Name", "First Name", "Username", "Student ID"), rows)
        return Filled("\ufeff" + text, to_excuse_by_hand(entries))
