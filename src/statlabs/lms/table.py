"""CSV files as people and platforms save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..model.errors import Refusal
from ..model.text import letters, plain, tidy

LARGEST_SHEET = 20_000_000
MOST_TITLE_ROWS = 100
DELIMITERS = ",;\t|"

Cells = list[str]


@dataclass
class Table:
    path: Path
    delimiter: str
    above: str  # title rows, as they were written
    header: Cells
    rows: list[Cells]

    @cached_property
    def _headings(self) -> list[str]:
        return list(map(letters, self.header))

    def column(self, *names: str) -> int | None:
        """That of the first name that the header has."""
        found = (name for name in map(letters, names) if name in self._headings)
        return next(map(self._headings.index, found), None)

    def texts(self, *names: str) -> list[str]:
        """One column, top to bottom; empty texts if there is none such."""
        column = self.column(*names)
        return ["" if column is None else tidy(plain(row[column])) for row in self.rows]

    def ids(self, *names: str) -> list[str]:
        texts = self.texts(*names)
        for text in texts:
            if re.fullmatch(r"\d([.,]\d+)?E\+\d+", text, re.I):
                raise Refusal(f"{self.path}: a spreadsheet rounded the id {text}. Export again.")
        # Spreadsheets and Brightspace mark text with ', ="" or #.
        texts = [_ungrouped(re.sub(r"""^['#]|^="|"$""", "", text)) for text in texts]
        return ["" if text.upper() in ("-", "N/A", "NA", "NULL", "NAN") else text for text in texts]

    def number(self, text: str) -> float:
        """A maximum grade, with either decimal mark and any separator of thousands."""
        digits = re.sub(r"[\s'’]", "", unicodedata.normalize("NFKC", text))
        if not re.fullmatch(r"\d+([.,]\d+)*(E\+?\d\d?)?", digits, re.I):
            raise Refusal(f"{self.path}: the maximum grade {text!r} is not a number.")
        if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
            raise Refusal(
                f"{self.path}: the maximum grade {text!r} could have three decimals or be in "
                "thousands. Write it with two decimals."
            )
        return float(re.sub(r"[.,](?=.*[.,])", "", digits).replace(",", "."))


def _ungrouped(text: str) -> str:
    """A spreadsheet may turn the id 48213 into 48213.0, or 48,213."""
    number = re.fullmatch(r"(\d+|[1-9]\d{0,2}(?:[\s,.']\d{3})+)(?:[.,]00?)?", text)
    return re.sub(r"\D", "", number[1]) if number else text


def read_text(path: Path) -> str:
    if path.stat().st_size > LARGEST_SHEET:
        raise Refusal(f"{path} is over {LARGEST_SHEET // 10**6} MB, which no roster is.")
    try:
        return path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Refusal(
            f"{path} is not UTF-8 text. Download it with commas, or save it as 'CSV UTF-8'."
        ) from None


def find_table(path: Path, text: str, id_headings: Iterable[str]) -> Table | None:
    """It starts at the first line that has one of these headings."""
    lines, wanted = io.StringIO(text, newline="").readlines(), set(map(letters, id_headings))
    try:
        for start, line in enumerate(lines[:MOST_TITLE_ROWS]):
            for delimiter in sorted(DELIMITERS, key=line.count, reverse=True):
                reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
                if wanted.intersection(map(letters, header := next(reader))):
                    rows = _rows(path, header, reader)
                    return Table(path, delimiter, "".join(lines[:start]), header, rows)
    except csv.Error as error:
        raise Refusal(f"{path} cannot be read as CSV: {error}") from None
    return None


def _rows(path: Path, header: Cells, rows: Iterable[Cells]) -> list[Cells]:
    kept = []
    for row in rows:
        if any(cell.strip() for cell in row[len(header) :]):
            raise Refusal(
                f"{path}: the row {row[0]!r} has more cells than the header. Quote its commas."
            )
        if letters("".join(row)) and row != header:
            kept.append((row + [""] * len(header))[: len(header)])
    return kept


def as_text(cell: str) -> str:
    """For what we write ourselves: a spreadsheet must not run it as a formula."""
    return f"'{cell}" if re.match(r"\s*([=+@]|-(?![\d.,]*$))", cell) else cell


def to_csv(rows: Iterable[Cells], delimiter: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()
