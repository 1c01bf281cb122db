"""Any other platform: files or folders named after students, and a sheet with a column of ids."""

from ..model.handin import Origin
from ..model.lms import Lms
from ..model.people import Directory, Id, IdKind, Student
from ..model.text import letters
from .columns import named
from .filenames import id_in, stem_of, students_in
from .platform import (
    Bundle,
    Column,
    Download,
    Entry,
    Filled,
    Lab,
    Platform,
    Row,
    full_names,
    is_work,
    people_on,
    to_excuse_by_hand,
    with_grade,
)
from .table import Table, to_csv

IDS: dict[IdKind, tuple[str, ...]] = {
    IdKind.PLAIN: ("Student ID", "ID", "學號"),
    IdKind.NUMBER: ("Student number", "ID number", "OrgDefinedId", "SIS User ID"),
    IdKind.LOGIN: ("Username", "Login", "Login ID", "SIS Login ID"),
    IdKind.EMAIL: ("Email", "Email address"),
    IdKind.CANVAS: ("Canvas user ID",),
}
NAME = ("Name", "Full name", "Student", "Student name", "姓名", "全名")


def _stem(parts: list[str], depth: int) -> str:
    return stem_of(parts[depth]) if depth == len(parts) - 1 else parts[depth]


def _wrappers(download: Download) -> list[str]:
    """The folders that hold the whole class."""
    paths = [path.split("/") for path in download.files if is_work(path)]
    depth = 0
    while paths and all(len(p) > depth + 1 and p[depth] == paths[0][depth] for p in paths):
        inner = {_stem(parts, depth + 1) for parts in paths}
        if download.roster:
            below = {_stem(p, d) for p in paths for d in range(depth + 1, len(p))}
            inside = {s for stem in below for s in students_in(stem, download.lab, download.roster)}
            itself = students_in(paths[0][depth], download.lab, download.roster)
            wraps = len(inside) > 1 or (bool(inside) and not itself)
        else:
            ids = {id_in(stem, download.lab) for stem in inner} - {""}
            has_folders = all(len(parts) > depth + 2 for parts in paths)
            is_the_zips_own = download.zipped and depth == 0 and bool(ids)
            wraps = len(ids) > 1 or is_the_zips_own or (has_folders and len(paths) > 1)
        if not wraps:
            break
        depth += 1
    return paths[0][:depth] if paths else []


def _owner_on_the_roster(
    parts: list[str], lab: Lab, roster: Directory
) -> tuple[int, list[Student]]:
    """The outermost part that names anyone, and whom."""
    for depth in range(len(parts)):
        if found := students_in(_stem(parts, depth), lab, roster):
            return depth, found
    return 0, []


class Plain(Platform):
    lms = Lms.PLAIN
    sheet_name = "a sheet with a column of student ids"
    id_headings = tuple(heading for headings in IDS.values() for heading in headings)

    def __init__(self, id_column: str | None = None) -> None:
        self.headings = IDS
        if id_column:
            kinds = (
                kind for kind, names in IDS.items() if letters(id_column) in map(letters, names)
            )
            self.headings = {next(kinds, IdKind.PLAIN): (id_column,)}

    def recognises(self, download: Download) -> bool:
        return True

    def hand_ins(self, download: Download) -> tuple[list[Bundle], list[str]]:
        wrappers, lab, roster = _wrappers(download), download.lab, download.roster
        bundles: dict[str, Bundle] = {}
        for path, read in download.files.items():
            parts = path.removeprefix("".join(f"{folder}/" for folder in wrappers)).split("/")
            depth, found = _owner_on_the_roster(parts, lab, roster) if roster else (0, None)
            label = "/".join([*parts[:depth], _stem(parts, depth)])
            bundle = bundles.setdefault(label, Bundle(Origin(self.lms, label), [], named=found))
            bundle.add("/".join(parts[depth + 1 :]) or parts[depth], read)
            if roster and bundle.named and ".ipynb" in path.lower():
                # A notebook with a classmate's id in it, in this student's folder, needs a person.
                inside = students_in(stem_of(parts[-1]), lab, roster)
                bundle.named += [] if set(inside) & set(found or []) else inside
        for label, bundle in bundles.items():
            if not roster and (who := id_in(label, lab)):
                bundle.ids = [Id(IdKind.PLAIN, who)]
        return list(bundles.values()), []

    def is_sheet(self, table: Table) -> bool:
        return True

    def rows(self, table: Table, lab: str) -> list[Row]:
        rows = people_on(table, self.headings, full_names(table, *NAME))
        return [row for row in rows if row.person.ids]

    def column(self, table: Table, lab: Lab, wanted: str | None) -> Column:
        return Column(named(table, wanted, "--column"), None)

    def fill(self, table: Table, column: Column, entries: list[Entry]) -> Filled:
        """Every other cell stays as it is."""
        grades = {tuple(entry.row.cells): entry.grade for entry in entries if entry.grade}
        rows = [
            with_grade(cells, column, grades[tuple(cells)]) if tuple(cells) in grades else cells
            for cells in table.rows
        ]
        notes = to_excuse_by_hand(entries)
        return Filled(
            "\ufeff" + table.above + to_csv([table.header, *rows], table.delimiter), notes
        )
