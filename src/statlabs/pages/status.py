"""Where each lab stands, and the next step for it."""

from collections import Counter
from collections.abc import Iterator

from ..model.standing import State
from ..model.times import show_time
from ..store.course import Course
from ..store.gradebook import Gradebook
from ..term.standing import lapses, standings
from .releases import release_state
from .summaries import earlier_grader_lines, note_lines, review_lines, review_step

NEXT_STEPS = {
    State.UNGRADED: "statlabs grade {lab}",
    State.STALE: "statlabs grade {lab}",
    State.HELD: "statlabs mark {lab}, or statlabs settle {lab} STUDENT --use FILE (or --score N)",
    State.REVIEW: "statlabs mark {lab}, or " + review_step("{lab}"),
    State.UNMARKED: "statlabs mark {lab}",
    State.LATE: "statlabs settle {lab} STUDENT --handed-in TIME",
    State.GRADED: "statlabs export {lab}, then statlabs feedback {lab}",
    State.SETTLED: "statlabs export {lab}, then statlabs feedback {lab}",
}


def status_lines(course: Course, labs: list[str], list_students: bool) -> Iterator[str]:
    with Gradebook(course) as book:
        for lab in labs:
            yield from _lab_lines(course, book, lab, list_students)


def _lab_lines(course: Course, book: Gradebook, lab: str, list_students: bool) -> Iterator[str]:
    versions = course.versions(lab)
    if not versions:
        yield f"{lab}: not released here. Next: statlabs release {lab}"
        return
    yield f"{lab}:"
    step, has_keys = "", all(course.key(version).exists() for version in versions)
    for version in versions:
        due, handed_in = book.due(version), len(course.students_who_submitted(version))
        when = f"due {show_time(due, course.settings.timezone)}" if due else "no due date"
        release = release_state(course, version)
        step = step or release.step
        yield f"  {version}: {release.words}, {when}, {handed_in} handed in"
    found = standings(course, book, lab) if has_keys else []
    states = Counter(standing.state for standing in found)
    if states.keys() - {State.MISSING}:
        yield "  " + ", ".join(f"{count} {state}" for state, count in states.most_common())
        for s in found:
            if s.state in (State.HELD, State.LATE) or (list_students and not s.state.has_grade):
                yield f"    {s.state} {s.student}: {s.reason}"
        yield from review_lines(found)
        yield from note_lines(lapses(found))
        yield from earlier_grader_lines(found)
        if unconfined := sum(standing.ran_unconfined for standing in found):
            yield f"  {unconfined} ran UNCONFINED"
    steps = [text for state, text in NEXT_STEPS.items() if state in states]
    step = step or next(iter(steps), "post the zip in out/; later, statlabs collect {lab} PATH")
    yield f"  Next: {step.format(lab=lab)}"
