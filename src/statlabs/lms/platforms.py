"""The list of platforms. A new one is a file beside this one, an entry here and a name in `Lms`."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..model.errors import Refusal
from ..model.lms import Lms
from ..model.people import IdKind
from ..model.text import letters
from .blackboard import Blackboard
from .canvas import Canvas
from .moodle import Moodle, refuse_other_languages
from .plain import Plain
from .platform import Download, Platform, Row
from .table import Table, find_table, read_text

# The first to recognise a download or a sheet has it, and the last takes anything.
PLATFORMS: dict[Lms, Platform] = {
    platform.lms: platform for platform in (Moodle(), Blackboard(), Canvas(), Plain())
}
# Columns that any sheet may have, or that a TA may add to it.
GROUP, VERSION, HANDED_IN = ("Group", "Group name", "群組", "組別"), ("Version",), ("Handed in",)


@dataclass
class Sheet:
    platform: Platform
    table: Table
    rows: list[Row]

    @cached_property
    def groups(self) -> set[str]:
        """By their letters alone, as downloads drop the rest."""
        return {letters(row.group) for row in self.rows} - {""}


def platform_of(download: Download) -> Platform:
    return next(platform for platform in PLATFORMS.values() if platform.recognises(download))


def read_sheet(path: Path, lab: str = "", id_column: str | None = None) -> Sheet:
    """With `id_column`, it is read as a plain sheet, whoever wrote it."""
    text = read_text(path)
    platforms: list[Platform]
    if id_column:
        platforms, headings = [Plain(id_column)], [id_column]
        advice = f"has no column headed {id_column!r}. Give --id-column the whole heading."
    else:
        refuse_other_languages(path, text)
        platforms = list(PLATFORMS.values())
        headings = [heading for platform in platforms for heading in platform.id_headings]
        names = "; ".join(platform.sheet_name for platform in platforms[:-1])
        advice = f"has no column of student ids. Head one 'Student ID', or use one of: {names}."
    if not (table := find_table(path, text, headings)):
        raise Refusal(f"{path} {advice}")
    platform = next(platform for platform in platforms if platform.is_sheet(table))
    rows = _distinct(table, platform.rows(table, lab))
    if not rows:
        raise Refusal(f"{path} lists no students below its header.")
    columns = (table.texts(*names) for names in (GROUP, VERSION, HANDED_IN))
    added = {tuple(cells): texts for cells, *texts in zip(table.rows, *columns, strict=True)}
    for row in rows:
        row.group, row.version, handed_in = added[tuple(row.cells)]
        row.handed_in = handed_in.strip("-") or row.handed_in
    return Sheet(platform, table, rows)


def _distinct(table: Table, rows: list[Row]) -> list[Row]:
    """By each row's surest id. Two people may share an address."""
    found: dict[object, Row] = {}
    for row in rows:
        surest = min(row.person.ids, key=lambda each: (each.kind is IdKind.EMAIL, each.kind.rank))
        if found.setdefault(surest, row).cells != row.cells:
            raise Refusal(f"{table.path} has two different rows for {surest.value}. Keep one.")
    return list(found.values())
