"""One offline page on the term: who is falling behind, and which misconceptions persist."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from statistics import mean, median

from ..model.standing import State
from ..term.whole import Absence, Column, Term
from .misconceptions import Found, Misconception, misconceptions
from .render import render

LOW, FALL, RECENT, MOST_PERSISTENT = 0.6, 0.2, 2, 12


@dataclass
class Summary:
    column: Column
    statuses: Counter[State | Absence]
    median: float | None


@dataclass
class Progress:
    student: str
    name: str
    shares: list[float | None]  # on each assignment that has weight
    missed: list[str]
    mean: float | None  # of the graded ones
    fall: float  # of the latest grades below the earlier, each measured from the class's median
    missed_lately: bool

    @property
    def is_low(self) -> bool:
        return self.mean is not None and self.mean < LOW

    @property
    def has_fallen(self) -> bool:
        return self.fall >= FALL

    @property
    def signs(self) -> int:
        return sum([self.missed_lately or len(self.missed) > 1, self.is_low, self.has_fallen])


@dataclass
class Persistent:
    example: Misconception
    labs: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # by student

    @property
    def repeaters(self) -> list[str]:
        return sorted(student for student, labs in self.labs.items() if len(labs) > 1)

    @property
    def by_lab(self) -> Counter[str]:
        return Counter(lab for labs in self.labs.values() for lab in labs)


def _summary(term: Term, column: Column) -> Summary:
    shares = [share for student in column.standings if (share := column.share(student)) is not None]
    statuses = Counter(column.status(student.id) for student in term.students)
    return Summary(column, statuses, median(shares) if shares else None)


def _progress(student: str, name: str, summaries: list[Summary]) -> Progress:
    columns = [summary.column for summary in summaries]
    shares = [column.share(student) for column in columns]
    graded = [(s, share) for s, share in zip(summaries, shares, strict=True) if share is not None]
    weight = sum(s.column.weight for s, _ in graded)
    so_far = sum(s.column.weight * share for s, share in graded) / weight if graded else None
    leads = [share - (s.median or 0) for s, share in graded]
    fall = mean(leads[:-RECENT]) - mean(leads[-RECENT:]) if len(leads) >= 2 * RECENT else 0
    missed = [column.name for column in columns if column.status(student) is State.MISSING]
    lately = any(column.name in missed for column in columns[-RECENT:])
    return Progress(student, name, shares, missed, so_far, fall, lately)


def falling_behind(term: Term) -> list[Progress]:
    """Those with the most signs first."""
    summaries = [_summary(term, column) for column in term.columns if column.weight]
    everyone = [_progress(student.id, student.name, summaries) for student in term.students]
    behind = [progress for progress in everyone if progress.signs]
    return sorted(behind, key=lambda p: (-p.signs, -len(p.missed), p.mean or 0))


def persistent(term: Term) -> list[Persistent]:
    """Those that one student showed in more than one assignment, the commonest first."""
    seen: dict[Misconception, Persistent] = {}
    for column in term.columns:
        for student, standing in column.standings.items():
            for found in dict.fromkeys(found for _, found in misconceptions(standing)):
                if found.found is not Found.FAULT:
                    seen.setdefault(found, Persistent(found)).labs[student].append(column.name)
    repeated = [entry for entry in seen.values() if entry.repeaters]
    return sorted(repeated, key=lambda entry: -len(entry.repeaters))[:MOST_PERSISTENT]


def term_report(term: Term) -> bytes:
    return render(
        "term-report.html",
        term=term,
        summaries=[_summary(term, column) for column in term.columns],
        behind=falling_behind(term),
        persistent=persistent(term),
        low=LOW,
        fall=FALL,
        recent=RECENT,
    )
