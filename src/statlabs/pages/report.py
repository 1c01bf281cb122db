"""One offline page on how a class did."""

import base64
import io
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ..labcheck.cause import Cause
from ..labcheck.verdict import Outcome
from ..model.standing import Standing, State, review_cases
from .render import render

BLUE, ORANGE = "#006ba4", "#c85200"
MOST_MISTAKES = 12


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


def _wrong_answers(graded: list[Standing]) -> dict[str, object]:
    mistakes: Counter[tuple[str, str, str]] = Counter()
    shared = defaultdict(list)
    for standing in graded:
        assert standing.key is not None and standing.result is not None
        for name, question in standing.key.questions.items():
            entry = standing.result.questions[name]
            if entry.outcome is Outcome.MISTAKE:
                lessons = {known.name: known.message for known in question.mistakes}
                lesson = lessons.get(entry.verdict.mistake) or question.options[entry.chosen]
                mistakes[question.title, entry.verdict.mistake, lesson] += 1
            elif entry.outcome is Outcome.TYPED:
                mistakes[
                    question.title, "typed in", "Compute the answer from the given values."
                ] += 1
            elif entry.causes:
                slip = entry.causes[0].code
                mistakes[question.title, f"slip: {slip}", str(Cause(slip, ["…"] * 3))] += 1
            if entry.group:
                shared[question.title, standing.key.assignment, entry.group].append(
                    standing.student
                )
    groups = [group for group in shared.items() if len(group[1]) > 1]
    return {
        "mistakes": mistakes.most_common(MOST_MISTAKES),
        "unexplained": sorted(groups, key=lambda group: -len(group[1])),
    }


def _address(figure: Figure) -> str:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg")
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()


def _histogram(totals: list[float], points: float) -> str:
    figure = Figure((8, 2.8), layout="constrained")
    axes = figure.subplots()
    axes.hist(
        totals,
        [mark - 0.5 for mark in range(int(max(points, *totals)) + 3)],
        color=BLUE,
        edgecolor="white",
    )
    axes.set(xlabel="Marks on the automatic questions", ylabel="Students")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))
    return _address(figure)


def _bars(items: list[Item]) -> str:
    figure = Figure((8, 0.9 + 0.27 * len(items)), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True)
    titles = [item.title.removeprefix("Question ").replace("$", "") for item in items]
    left.barh(titles, [item.share or 0 for item in items], color=BLUE)
    right.barh(titles, [item.discrimination or 0 for item in items], color=ORANGE)
    left.set(xlabel="Mean share of the marks", xlim=(0, 1), ylim=(len(items) - 0.4, -0.6))
    left.xaxis.set_major_formatter(PercentFormatter(1))
    right.set(xlabel="Discrimination", xlim=(-1, 1))
    right.axvline(0, color="grey", linewidth=0.8)
    return _address(figure)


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
        values |= {"histogram": _histogram(totals, points), "items": items, "bars": _bars(items)}
        values |= _wrong_answers(graded)
    return render("report.html", name=name, **values)
