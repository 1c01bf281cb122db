"""What the commands print about a grading run, and about the students who still wait."""

from collections.abc import Iterator

from ..grading.record import Summary
from ..model.standing import Standing, review_cases
from ..model.text import counted


def summary_lines(summary: Summary) -> Iterator[str]:
    warning = ". Students' code ran UNCONFINED" if summary.unconfined else ""
    yield (
        f"{summary.assignment}: {summary.graded} graded ({len(summary.repaired)} with repairs), "
        f"{summary.unchanged} unchanged, {len(summary.held)} held{warning}"
    )
    for student, repairs in sorted(summary.repaired.items()):
        yield f"  repaired {student}: {' '.join(map(str, repairs))}"
    for student, (before, after) in sorted(summary.moved.items()):
        yield f"  moved {student}: automatic marks {before:g} -> {after:g}"
    for student, problems in sorted(summary.held.items()):
        yield f"  HELD {student}: {'; '.join(map(str, problems))}"
    if summary.held:
        yield f"  Next: statlabs settle {summary.assignment} STUDENT --use FILE (or --score N)"


def review_lines(found: list[Standing]) -> Iterator[str]:
    for (question, review), students in review_cases(found).items():
        yield f"  REVIEW {review.case(question)}: {review}"
        yield f"    {counted(len(students), 'student')}: {', '.join(students)}"


def review_step(lab: str) -> str:
    return f"statlabs review {lab} CASE --accept (or --reject); add --student ID for just one"


def earlier_grader_lines(found: list[Standing]) -> Iterator[str]:
    if stale := [standing for standing in found if standing.by_an_earlier_grader]:
        yield (
            f"  {len(stale)} graded by an earlier statlabs. To regrade, and see whose score "
            f"moves: statlabs grade {stale[0].lab}"
        )
