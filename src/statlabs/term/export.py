"""Grades out: a plain CSV, or the TA's own Canvas or Moodle sheet filled in."""

import re
from dataclasses import dataclass, field

from ..lms.sheets import Person, Sheet, to_csv
from ..model.errors import Refusal
from ..model.standing import Standing, State
from ..model.times import show_time
from .standing import missing


@dataclass
class Exported:
    text: str
    blanks: list[Standing] = field(default_factory=list)  # those left without a grade
    notes: list[str] = field(default_factory=list)


def _number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 4):g}"


def _join(found: list[Standing], sheet: Sheet) -> tuple[list[tuple[Person, Standing]], list[str]]:
    """Each row of the sheet with its standing, and notes on hand-ins that have no row."""
    by_id = {standing.student.casefold(): standing for standing in found}
    by_lms_id = {s.receipt.lms_id: s for s in found if s.receipt and s.receipt.lms == sheet.kind}
    pairs = []
    for person in sheet.people():
        matches = [by_lms_id.get(person.lms_id)]
        matches += [by_id.get(alias.casefold()) for alias in person.ids if alias != person.lms_id]
        handed_in = [s for s in matches if s and s.state is not State.MISSING]
        absent = missing(person.ids[0], person.name)
        pairs.append((person, next(iter(handed_in), absent)))
    placed = {standing.student for _, standing in pairs}
    left = [s.student for s in found if s.state is not State.MISSING and s.student not in placed]
    return pairs, [f"Not on the sheet, so not exported: {', '.join(left)}"] * bool(left)


def plain_csv(found: list[Standing], zone: str, roster: Sheet | None = None) -> Exported:
    notes: list[str] = []
    if roster:
        pairs, notes = _join(found, roster)
        found = [standing for _, standing in pairs]
    questions = list(dict.fromkeys(q for s in found if s.key for q in s.key.points if q in s.marks))
    header = ["student_id", "name", "assignment", "status", "score", "max_score", "raw_score"]
    rows = [[*header, "late_penalty", "handed_in", *questions, "note"]]
    for s in found:
        scored = s.total is not None
        remarks = [s.reason, str(s.lateness) if s.state is not State.LATE else ""]
        remarks += ["ran unconfined"] if s.ran_unconfined else []
        rows.append(
            [
                s.student,
                s.name,
                s.key.assignment if s.key else s.lab,
                s.state,
                _number(s.total),
                _number(s.points or None),
                _number(s.raw if scored else None),
                _number(s.penalty if scored else None),
                show_time(s.handed_in, zone) if s.handed_in else "",
                *(_number(s.marks[q].score if q in s.marks else None) for q in questions),
                "; ".join(filter(None, remarks)),
            ]
        )
    # The mark tells Excel that the names are UTF-8.
    return Exported("\ufeff" + to_csv(rows), [s for s in found if s.total is None], notes)


def _scaled(standing: Standing, out_of: str, sheet: Sheet, notes: list[str]) -> str:
    """The total on the LMS's own scale, when its column has another maximum than the lab."""
    assert standing.key is not None and standing.total is not None
    whole = sum(standing.key.points.values())
    try:
        most = float(out_of.replace(",", ".")) if out_of else whole
    except ValueError:
        raise Refusal(f"{sheet.path}: the maximum grade {out_of!r} is not a number.") from None
    factor = 1.0 if most in (whole, standing.points, 0) else most / whole
    if (
        factor != 1
        and (note := f"Scaled from {whole:g} points to the sheet's {most:g}.") not in notes
    ):
        notes.append(note)
    return f"{standing.total * factor:.2f}"


def _canvas_column(sheet: Sheet, lab: str, wanted: str | None) -> int:
    titles = {
        n: text.strip() for n, text in enumerate(sheet.header) if re.search(r"\(\d+\)\s*$", text)
    }
    if wanted:
        exact = [n for n, title in titles.items() if wanted in (title, title.rpartition(" (")[0])]
        found = exact or [n for n, title in titles.items() if wanted.casefold() in title.casefold()]
    else:
        # Even a sheet's only column may be another lab's, whose grades we would overwrite.
        words = set(re.findall(r"[a-z]+", lab))
        found = [
            n
            for n, title in titles.items()
            if words <= set(re.findall(r"[a-z]+", title.casefold()))
        ]
    if len(found) != 1:
        listed = (
            "; ".join(titles.values()) or "none; create the assignment in Canvas and export again"
        )
        raise Refusal(f"Say which column is {lab} with --column. {sheet.path} has: {listed}.")
    return found[0]


def canvas_sheet(found: list[Standing], sheet: Sheet, lab: str, column: str | None) -> Exported:
    """Canvas reads an empty cell as a change, so students without a grade are left out."""
    target, section = _canvas_column(sheet, lab, column), sheet.column("Section") or 0
    pairs, notes = _join(found, sheet)
    points = next(
        (row for row in sheet.rows if "points possible" in " ".join(row).casefold()), None
    )
    rows = [[*row[: section + 1], row[target]] for row in filter(None, (sheet.header, points))]
    for person, standing in pairs:
        if person.row[target].strip().upper() == "EX":
            notes.append(f"Excused in Canvas, so left out: {standing.student}")
        elif standing.total is not None:
            grade = _scaled(standing, points[target].strip() if points else "", sheet, notes)
            rows.append([*person.row[: section + 1], grade])
    notes.insert(0, f"Filled in the column {sheet.header[target].strip()!r}.")
    return Exported(to_csv(rows, sheet.delimiter), [s for _, s in pairs if s.total is None], notes)


def moodle_sheet(found: list[Standing], sheet: Sheet, column: str | None) -> Exported:
    """Moodle skips a row whose grade is empty."""
    target = sheet.column(column or "Grade")
    if target is None:
        raise Refusal(
            f"Name the grade column with --column. {sheet.path} has: {'; '.join(sheet.header)}."
        )
    pairs, notes = _join(found, sheet)
    rows = [sheet.header]
    for person, standing in pairs:
        out_of = sheet.cell(person.row, "Maximum Grade", "最高成績")
        grade = "" if standing.total is None else _scaled(standing, out_of, sheet, notes)
        rows.append([*person.row[:target], grade, *person.row[target + 1 :]])
    if zeros := [standing.student for _, standing in pairs if standing.total == 0]:
        notes.append(f"Moodle may skip a grade of zero, so check: {', '.join(zeros)}")
    return Exported(to_csv(rows, sheet.delimiter), [s for _, s in pairs if s.total is None], notes)
