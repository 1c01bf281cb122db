"""A grading run, the same from every interface."""

import gc
from collections.abc import Callable
from dataclasses import dataclass

from ..grading.batch import Batch
from ..grading.record import Summary
from ..model.remarks import Remark
from ..model.standing import Standing
from ..pages.marked import marked_notebook
from ..pages.summaries import note_lines, review_lines, review_step, summary_lines
from ..store.course import Course
from ..term.standing import changing, lapses, standings


@dataclass
class GradingRun:
    summaries: list[Summary]
    in_review: list[Standing]
    lapsed: list[Remark]

    @property
    def held(self) -> list[str]:
        return [student for summary in self.summaries for student in summary.held]

    def lines(self) -> list[str]:
        lines = [line for summary in self.summaries for line in summary_lines(summary)]
        if self.in_review:
            lines += [
                *review_lines(self.in_review),
                f"  Next: {review_step(self.in_review[0].lab)}",
            ]
        return [*lines, *note_lines(self.lapsed)]


def grade(
    course: Course,
    assignments: list[str],
    workers: int = 0,
    force: bool = False,
    only: Callable[[str], bool] = lambda student: True,
) -> GradingRun:
    gc.set_threshold(50_000)  # parsing makes many small objects, and each sweep is a long one
    with changing(course, assignments) as book:
        summaries = Batch(course, book, marked_notebook, workers, force, only).grade(assignments)
        found = [standing for name in assignments for standing in standings(course, book, name)]
    waiting = {(s.lab, s.student): s for s in found if s.reviews and only(s.student)}
    return GradingRun(summaries, list(waiting.values()), list(dict.fromkeys(lapses(found))))
