"""Moodle: the zip of Download all submissions, and the grading worksheet."""

import re

from ..model.errors import Refusal
from ..model.handin import Origin, ReturnAddress
from ..model.lms import Lms
from ..model.notices import Notice, about
from ..model.people import Id, IdKind, same_name
from ..model.remarks import Remark
from ..model.text import folded, letters
from .columns import named
from .platform import (
    Bundle,
    Column,
    Download,
    Entry,
    Filled,
    Lab,
    Platform,
    Row,
    Status,
    full_names,
    mostly,
    people_on,
    to_excuse_by_hand,
    with_grade,
)
from .table import Table, to_csv

# The number is a participant's or a group's. The default group has none.
ENTRY = re.compile(
    r"(?:^|/)(?P<prefix>(?P<label>[^/]*?)(?:_(?P<number>\d+))?"
    r"_assignsubmission_(?P<plugin>file|onlinetext|comments)(?:_?/|_))(?P<file>.+)"
)

# The worksheet's words, in English and Traditional Chinese.
IDENTIFIER = ("Identifier", "識別碼")
PARTICIPANT = re.compile(r"(\D*)(\d+)")
IDS: dict[IdKind, tuple[str, ...]] = {
    IdKind.NUMBER: ("ID number", "學號", "編號"),
    IdKind.LOGIN: ("Username", "帳號", "用戶名稱"),
    IdKind.EMAIL: ("Email address", "電子郵件信箱", "電子郵件"),
}
NAME, STATUS = ("Full name", "全名", "姓名"), ("Status", "狀態")
GRADE, MAXIMUM, SCALE = ("Grade", "成績", "分數"), ("Maximum Grade", "最高成績"), ("Scale", "量尺")
SUBMITTED_AT = ("Last modified (submission)", "最後修改的(作業)")
STATUSES = {
    Status.DRAFT: ("draft", "reopened", "草稿", "已經重新開啟"),
    Status.NOTHING: ("no submission", "未繳交", "尚未繳交", "沒有繳交"),
    Status.SUBMITTED: ("submitted", "已繳交", "已經繳交"),
}
LATE = re.compile(r"\blate\b|過期|之後", re.I)
EXTENSION = re.compile(
    r"(?:Extension granted until|寬延繳交日期到)\s*[:：]\s*(.+?)(?: - |$)", re.I | re.M
)
OTHER_LANGUAGES = {
    "Teilnehmer/in": "German",
    "Participante": "Spanish or Portuguese",
    "Partecipante": "Italian",
    "Deelnemer": "Dutch",
    "参与者": "Simplified Chinese",
    "参加者": "Japanese",
}


def refuse_other_languages(source: object, text: str) -> None:
    for word, language in OTHER_LANGUAGES.items():
        if re.search(rf'^"?{word} ?\d+\b', text, re.M):
            raise Refusal(
                f"{source} is a Moodle worksheet in {language}. Set your preferred language in "
                "Moodle to English or Traditional Chinese, and download it again."
            )


def _status(text: str) -> Status:
    known = (status for status, starts in STATUSES.items() if folded(text).startswith(starts))
    return next(known, Status.UNKNOWN if text else Status.UNSAID)


class Moodle(Platform):
    lms = Lms.MOODLE
    sheet_name = "Moodle's grading worksheet, in English or Traditional Chinese"
    id_headings = IDENTIFIER

    def recognises(self, download: Download) -> bool:
        return mostly(download, filter(ENTRY.search, download.files))

    def hand_ins(self, download: Download) -> tuple[list[Bundle], list[str]]:
        bundles: dict[Origin, Bundle] = {}
        strays = []
        for path, read in download.files.items():
            if not (match := ENTRY.search(path)):
                strays.append(path)
                continue
            origin = Origin(self.lms, match["label"], match["number"] or "")
            ids = (
                [Id(IdKind.PARTICIPANT, origin.number, download.lab.name)] if origin.number else []
            )
            bundle = bundles.setdefault(origin, Bundle(origin, ids))
            bundle.add(match["file"], read)
            if origin.number and (match["plugin"] == "file" or not bundle.returns_to):
                bundle.returns_to = ReturnAddress(match["prefix"])
        return list(bundles.values()), strays

    def could_be(self, origin: Origin, name: str) -> bool:
        """Sites put a username or a group before the name. Blind marking hides it."""
        label = letters(origin.label)
        return (
            letters(name) in label or same_name(label, name) or label in ("participant", "參與者")
        )

    def ids_suffice(self, bundles: list[Bundle], rows: list[Row]) -> bool:
        """So if it has no groups, and exactly these numbers have handed in."""
        active = [row for row in rows if row.status in (Status.SUBMITTED, Status.DRAFT)]
        numbers = {number for row in active for number in row.person.values(IdKind.PARTICIPANT)}
        return numbers == {b.origin.number for b in bundles} and not any(row.group for row in rows)

    def is_sheet(self, table: Table) -> bool:
        return table.column(*IDENTIFIER) is not None

    def rows(self, table: Table, lab: str) -> list[Row]:
        rows = []
        for row, identifier, status, submitted_at in zip(
            people_on(table, IDS, full_names(table, *NAME)),
            table.texts(*IDENTIFIER),
            table.texts(*STATUS),
            table.texts(*SUBMITTED_AT),
            strict=True,
        ):
            if not (participant := PARTICIPANT.fullmatch(identifier)):
                continue
            row.alias = participant[1].strip()
            row.person = row.person.with_ids([Id(IdKind.PARTICIPANT, participant[2], lab)])
            row.status, row.handed_in = _status(status), submitted_at.strip("-")
            row.late = bool(LATE.search(status)) if row.status is Status.SUBMITTED else None
            row.extension = extension[1] if (extension := EXTENSION.search(status)) else ""
            rows.append(row)
        return rows

    def column(self, table: Table, lab: Lab, wanted: str | None) -> Column:
        if table.column(*SCALE) is not None:
            raise Refusal(
                f"{table.path}: the assignment is graded on a scale. In its settings in Moodle, "
                "set the grade's type to Point, and download the worksheet again."
            )
        index = None if wanted else table.column(*GRADE)
        stated = zip(table.texts(*IDENTIFIER), table.texts(*MAXIMUM), strict=True)
        maxima = {table.number(text) for who, text in stated if text and PARTICIPANT.fullmatch(who)}
        if len(maxima) > 1:
            raise Refusal(f"{table.path} has several maximum grades. Download it again.")
        index = named(table, wanted, "--column") if index is None else index
        return Column(index, next(iter(maxima), None), is_capped=True)

    def fill(self, table: Table, column: Column, entries: list[Entry]) -> Filled:
        """Moodle skips a row whose grade is empty."""
        rows = [
            with_grade(e.row.cells, column, e.grade) if e.grade or e.withheld else e.row.cells
            for e in entries
        ]
        graded, changeable = [e for e in entries if e.grade], table.column("Grade can be changed")
        locked = [e for e in graded if changeable and folded(e.row.cells[changeable]) == "no"]
        notes = [
            *about(Notice.MOODLE_LOCKED, (entry.student for entry in locked)),
            *about(Notice.MOODLE_ZERO, (e.student for e in graded if float(e.grade) == 0)),
            *to_excuse_by_hand(entries),
            Remark(Notice.MOODLE_ORDER),
        ]
        return Filled("\ufeff" + to_csv([table.header, *rows], table.delimiter), notes)
