"""What the commands print about collecting and grading, and about the students who still wait."""

from collections.abc import Iterable, Iterator

from ..grading.record import Summary
from ..model.decisions import History
from ..model.people import Student
from ..model.remarks import Doubt, Remark
from ..model.standing import Standing, State, review_cases
from ..model.text import counted, plain
from ..model.times import show_time
from ..term.collect import Collected
from ..term.filing import Filed
from ..term.totals import TermExport


def summary_lines(summary: Summary) -> Iterator[str]:
    warning = ". Students' code ran UNCONFINED" if summary.unconfined else ""
    yield (
        f"{summary.assignment}: {summary.graded} graded ({len(summary.repaired)} with repairs), "
        f"{summary.unchanged} unchanged, {len(summary.held)} held{warning}"
    )
    for student, repairs in sorted(summary.repaired.items()):
        yield f"  repaired {student}: {' '.join(map(str, repairs))}"
    for student, (before, after) in sorted(summary.moved.items()):
        yield f"  moved {student}: total {before:g} -> {after:g}"
    for student, problems in sorted(summary.held.items()):
        yield f"  HELD {student}: {'; '.join(map(str, problems))}"
    if summary.held:
        yield f"  Next: statlabs settle {summary.assignment} STUDENT --use FILE (or --score N)"


def review_lines(found: list[Standing]) -> Iterator[str]:
    for (question, review), students in review_cases(found).items():
        yield f"  REVIEW {review.case(question)}: {review}"
        yield f"    {counted(len(students), 'student')}: {', '.join(students)}"
        if review.code is Doubt.VERSIONS:
            yield "    To try it there: statlabs add-colab, then statlabs grade LAB --force"


def review_step(lab: str) -> str:
    return f"statlabs review {lab} CASE --accept (or --reject); add --student ID for just one"


def earlier_grader_lines(found: list[Standing]) -> Iterator[str]:
    if stale := [standing for standing in found if standing.by_an_earlier_grader]:
        yield (
            f"  {len(stale)} graded by an earlier statlabs. To regrade, and see whose score "
            f"moves: statlabs grade {stale[0].lab}"
        )


def note_lines(notes: Iterable[Remark]) -> Iterator[str]:
    return (f"  {plain(str(note))}" for note in notes)


def collected_lines(report: Collected) -> Iterator[str]:
    filed = report.filed
    kinds = (Filed.NEW, Filed.RESUBMITTED, Filed.UNCHANGED)
    yield ", ".join(f"{len(filed[kind])} {kind.name.lower()}" for kind in kinds)
    for label, students in (
        ("Resubmitted", filed[Filed.RESUBMITTED]),
        ("The same files, with another time or version", filed[Filed.UPDATED]),
        ("Skipped (unless you --replace), as a later hand-in is already here", filed[Filed.OLDER]),
        ("Flagged late", report.late),
        ("Drafts, never submitted, so not filed (--assign NAME=ID takes one)", report.drafts),
        ("Missing", report.missing),
    ):
        if students:
            yield f"  {label}: {', '.join(sorted(students))}"
    yield from note_lines(report.notes)
    yield from (f"  NOT PLACED: {plain(str(reason))}" for reason in report.unplaced)


def waiting_lines(heading: str, waiting: list[Standing]) -> Iterator[str]:
    groups: dict[str, list[str]] = {}
    for standing in waiting:
        groups.setdefault(f"{standing.state} ({standing.reason})", []).append(standing.student)
    return (f"  {heading}, {why}: {', '.join(students)}" for why, students in groups.items())


def term_lines(exported: TermExport) -> Iterator[str]:
    columns = exported.term.columns
    whole = sum(column.weight for column in columns) or 1
    yield "  Weights: " + ", ".join(f"{c.name} {c.weight / whole:.1%}" for c in columns)
    if zeros := [f"{count} in {lab}" for lab, count in sorted(exported.zeros.items())]:
        yield f"  Missing, and counted as 0: {', '.join(zeros)}"
    yield from note_lines(exported.notes)
    for column in columns:
        yield from earlier_grader_lines(list(column.standings.values()))
    for (lab, status), students in sorted(exported.waiting.items()):
        more = f" and {len(students[10:])} more" if students[10:] else ""
        yield f"  No total, {lab} {status}: {', '.join(students[:10])}{more}"
    if any(status is State.MISSING for _, status in exported.waiting):
        yield "  To count missing work as 0, add --missing-zero; or use statlabs settle --excuse."


def standing_line(standing: Standing) -> str:
    said = standing.reason
    if standing.total is not None:
        said = f"{round(standing.total, 2):g} of {standing.points:g}"
        said += f", {standing.lateness}" if standing.penalty else ""
    return f"{standing.student}: {standing.state} ({said})"


def history_lines(student: str, history: History, zone: str) -> Iterator[str]:
    yield f"{student}:"
    for event in history.events:
        reason = f": {event.reason}" if event.reason else ""
        yield plain(f"  {show_time(event.when, zone)}  {event.who}  {event}{reason}")


def roster_lines(students: Iterable[Student]) -> Iterator[str]:
    for student in students:
        ids = [str(known) for known in student.ids if not known.lab]
        anonymous = f"anonymous, in {student.only_in}" if student.only_in else ""
        yield plain("  ".join(filter(None, (student.id, student.name, anonymous, *ids))))
