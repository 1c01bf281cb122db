"""What every platform does: recognise a download, name its hand-ins, read a sheet, write it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto

from ..model.handin import RESERVED, Origin, ReturnAddress
from ..model.lms import Lms
from ..model.notices import Notice, about
from ..model.people import Directory, Id, IdKind, Student
from ..model.remarks import Remark
from .archive import Reader
from .table import Cells, Table, to_csv


@dataclass(frozen=True)
class Lab:
    """What a lab is called, so that its name is not mistaken for a student's or another lab's."""

    name: str
    versions: tuple[str, ...] = ()
    title: str = ""
    notebooks: tuple[str, ...] = ()  # an ordinary nbgrader assignment has its own names for them


@dataclass
class Download:
    files: dict[str, Reader]
    lab: Lab
    roster: Directory | None  # None while the course has never been given one
    zipped: bool = False


@dataclass
class Bundle:
    """The files of one hand-in, and what the download says about it."""

    origin: Origin
    ids: list[Id]  # its owner has one of these
    files: dict[str, Reader] = field(default_factory=dict)
    named: list[Student] | None = None  # its possible owners, where the roster had to be asked
    late: bool | None = None
    order: int = 0
    time: str = ""
    returns_to: ReturnAddress | None = None

    def add(self, name: str, read: Reader) -> None:
        clash = name in self.files or name in RESERVED or name.startswith(".")
        self.files[f"{len(self.files)}-{name}" if clash else name] = read

    def read(self) -> dict[str, bytes]:
        return {name: read() for name, read in self.files.items()}


class Status(Enum):
    UNSAID = auto()
    SUBMITTED = auto()
    DRAFT = auto()
    NOTHING = auto()
    UNKNOWN = auto()  # in words that we do not know


@dataclass
class Row:
    """One person on a sheet."""

    cells: Cells
    person: Student
    group: str = ""
    version: str = ""
    handed_in: str = ""
    extension: str = ""
    status: Status = Status.UNSAID
    late: bool | None = None
    alias: str = ""  # what downloads call someone whose name is hidden


@dataclass
class Column:
    """Where a lab's grades go."""

    index: int
    out_of: float | None
    is_capped: bool = False  # the LMS skips a grade above the maximum


@dataclass
class Entry:
    """What is to be written for one row."""

    row: Row
    student: str
    grade: str = ""
    excused: bool = False
    withheld: bool = False  # there is work, but no grade for it yet
    was_late: bool = False


@dataclass
class Filled:
    text: str
    notes: list[Remark] = field(default_factory=list)


class Platform:
    lms: Lms
    sheet_name: str  # as a TA would look for it
    id_headings: tuple[str, ...]  # one of these marks a sheet's header

    def recognises(self, download: Download) -> bool:
        raise NotImplementedError

    def hand_ins(self, download: Download) -> tuple[list[Bundle], list[str]]:
        """With the names of the files that belong to none."""
        raise NotImplementedError

    def could_be(self, origin: Origin, name: str) -> bool:
        """Whether a hand-in so labelled can be this person's own, and not a group's."""
        return True

    def ids_suffice(self, bundles: list[Bundle], rows: list[Row]) -> bool:
        """Whether the sheet shows that none of these is a group's, whatever their labels."""
        return False

    def is_sheet(self, table: Table) -> bool:
        raise NotImplementedError

    def rows(self, table: Table, lab: str) -> list[Row]:
        raise NotImplementedError

    def column(self, table: Table, lab: Lab, wanted: str | None) -> Column:
        raise NotImplementedError

    def fill(self, table: Table, column: Column, entries: list[Entry]) -> Filled:
        raise NotImplementedError


def is_work(path: str) -> bool:
    """Whether a file could hold a notebook."""
    return ".ipynb" in path.lower() or path.lower().endswith((".zip", ".json"))


def mostly(download: Download, named_so: Iterable[str]) -> bool:
    """Whether these are most of the notebooks; a download may also hold a few strays."""
    notebooks = {name for name in download.files if ".ipynb" in name.lower()} or {*download.files}
    return 2 * len(notebooks.intersection(named_so)) > len(notebooks)


def people_on(table: Table, headings: dict[IdKind, tuple[str, ...]], names: list[str]) -> list[Row]:
    """A row for each of the table's, with the ids found under these headings."""
    columns = {kind: table.ids(*titles) for kind, titles in headings.items()}
    return [
        Row(
            cells, Student("", name).with_ids(Id(k, ids[n]) for k, ids in columns.items() if ids[n])
        )
        for n, (cells, name) in enumerate(zip(table.rows, names, strict=True))
    ]


def full_names(table: Table, *headings: str) -> list[str]:
    parts = table.texts(*headings), table.texts("First name"), table.texts("Last name")
    return [whole or f"{first} {last}".strip() for whole, first, last in zip(*parts, strict=True)]


def with_grade(cells: Cells, column: Column, grade: str) -> Cells:
    return [*cells[: column.index], grade, *cells[column.index + 1 :]]


def cut_to(table: Table, headings: Iterable[str], rows: Iterable[tuple[Cells, str]]) -> str:
    """As CSV: the columns that say who each row is, and then its one grade."""
    kept = [index for index in map(table.column, headings) if index is not None]
    cut = ([*(cells[index] for index in kept), grade] for cells, grade in rows)
    return to_csv(cut, table.delimiter)


def to_excuse_by_hand(entries: list[Entry]) -> list[Remark]:
    return about(Notice.EXCUSE_BY_HAND, (entry.student for entry in entries if entry.excused))
