"""One offline page on how a class did."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from ..labcheck.verdict import Outcome
from ..model.standing import Standing, State, review_cases
from .misconceptions import Found, Misconception, misconceptions
from .render import render

MOST_LESSONS, MOST_BANDS = 10, 10
# With fewer, a correlation's standard error is about 0.2 or more.
FEWEST_FOR_DISCRIMINATION = 30


@dataclass
class Lesson:
    """One misconception, with who showed it and where."""

    label: str = ""
    students: set[str] = field(default_factory=set)
    titles: Counter[str] = field(default_factory=Counter)
    told: Counter[str] = field(default_factory=Counter)  # a slip's wording quotes each one's code


@dataclass
class Item:
    title: str
    marked: int
    blank: int
    share: float | None
    discrimination: float | None


def _automatic_score(standing: Standing, leaving_out: str = "") -> float:
    assert standing.key is not None
    counted = standing.key.questions.keys() - {leaving_out}
    return sum(standing.marks[name].score or 0 for name in counted)


def item_statistics(graded: list[Standing]) -> list[Item]:
    items = []
    titles = {name: title for s in graded if s.key for name, title in s.key.titles.items()}
    for name, title in titles.items():
        marked = [s for s in graded if name in s.marks and s.marks[name].score is not None]
        shares = np.array(
            [(s.marks[name].score or 0) / (s.key.points[name] or 1) for s in marked if s.key]
        )
        rest = np.array([_automatic_score(standing, leaving_out=name) for standing in marked])
        # Blank answers are marked first, so a half-marked question would look far too hard.
        complete = len(marked) == len(graded)
        varies = complete and len(marked) > 2 and np.ptp(shares) > 1e-9 and np.ptp(rest) > 1e-9
        items.append(
            Item(
                title,
                len(marked),
                sum(s.result.questions[name].outcome is Outcome.BLANK for s in marked if s.result),
                float(shares.mean()) if complete else None,
                float(np.corrcoef(shares, rest)[0, 1]) if varies else None,
            )
        )
    return items


def _lessons(graded: list[Standing], across_questions: bool) -> list[Lesson]:
    """The commonest first. Across questions, only the slips that turn up in several."""
    lessons: dict[tuple[str, Misconception], Lesson] = defaultdict(Lesson)
    for standing in graded:
        for question, found in misconceptions(standing):
            if found.found is Found.SLIP or not across_questions:
                lesson = lessons["" if across_questions else question.id, found]
                lesson.label = found.label
                lesson.students.add(standing.student)
                lesson.titles[question.title] += 1
                lesson.told[found.lesson] += 1
    kept = [lesson for lesson in lessons.values() if len(lesson.titles) > across_questions]
    return sorted(kept, key=lambda lesson: -len(lesson.students))[:MOST_LESSONS]


def _unexplained(graded: list[Standing]) -> list[tuple[tuple[str, str, str], list[str]]]:
    shared = defaultdict(list)
    for standing in graded:
        assert standing.key is not None and standing.result is not None
        for name, question in standing.key.questions.items():
            if group := standing.result.questions[name].group:
                shared[question.title, standing.key.assignment, group].append(standing.student)
    groups = [group for group in shared.items() if len(group[1]) > 1]
    return sorted(groups, key=lambda group: -len(group[1]))


def _bands(totals: list[float], points: float) -> list[tuple[int, int, int]]:
    """Each band's lowest mark, the mark that it stays below, and its students."""
    top = max(points, *totals)
    width = max(math.ceil(top / MOST_BANDS), 1)
    counts = Counter(int(max(round(total, 4), 0) // width) for total in totals)
    return [(n * width, (n + 1) * width, counts[n]) for n in range(int(top // width) + 1)]


def class_report(name: str, found: list[Standing]) -> bytes:
    graded = [standing for standing in found if standing.marks]
    totals = [_automatic_score(standing) for standing in graded]
    waiting = defaultdict(list)
    for standing in sorted(found, key=lambda standing: standing.state):
        if not standing.state.has_grade and standing.state is not State.REVIEW:
            waiting[standing.state, standing.reason].append(standing.student)
    values: dict[str, object] = {
        "states": Counter(s.state for s in found),
        "totals": totals,
        "waiting": waiting,
        "reviews": review_cases(found),
    }
    if graded:
        points = max(sum(q.points for q in s.key.questions.values()) for s in graded if s.key)
        items = item_statistics(graded)
        values |= {"points": points, "median": np.median(totals), "mean": np.mean(totals)}
        values |= {"bands": _bands(totals, points), "items": items}
        values |= {"is_large": len(graded) >= FEWEST_FOR_DISCRIMINATION}
        values |= {"fewest": FEWEST_FOR_DISCRIMINATION, "unexplained": _unexplained(graded)}
        values |= {"lessons": _lessons(graded, False), "habits": _lessons(graded, True)}
    return render("report.html", name=name, **values)
