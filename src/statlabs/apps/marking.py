"""`statlabs mark`: serve the marking page, split it into files, or take in their marks."""

from collections import Counter
from pathlib import Path

from ..labcheck.messages import say
from ..model.errors import Refusal
from ..model.marking import Taken
from ..model.standing import State
from ..model.text import counted, plain
from ..store.course import Course
from ..store.files import write_whole
from .common import NEEDS_A_TA, out_file, standings_on

ADDRESS = "statlabs/mark"


def mark(
    name: str, split: int | None, files: list[Path] | None, names: bool, jupyter_options: list[str]
) -> int:
    course = Course.here()
    if names and split is None:
        raise Refusal("--names goes with --split. On the served page, press N to see names.")
    if jupyter_options and (files or split is not None):
        raise Refusal(f"Unrecognised arguments: {' '.join(jupyter_options)}")
    if files:
        return _take_in(course, name, files)
    if split is not None:
        return _split(course, name, split, names)
    from .commands import lab

    standings_on(course, name)  # refuses if nothing is handed in
    lab([f"--LabApp.default_url=/{ADDRESS}/{course.full_name(name)}", *jupyter_options])
    return 0


def _split(course: Course, name: str, count: int, names: bool) -> int:
    from ..pages.marking.split import split

    if count < 1:
        raise Refusal("--split takes the number of TAs, which is at least 1.")
    states = Counter(standing.state for standing in standings_on(course, name))
    parts = split(course, name, count, names)
    for earlier in course.out.glob(out_file(course, name, "marking-[0-9]*.html").name):
        earlier.unlink()  # it would give a second TA the same answers
    for number, part in enumerate(parts, start=1):
        write_whole(path := out_file(course, name, f"marking-{number}.html"), part.page)
        print(f"Wrote {path}: {', '.join(f'{h.waiting} of {h.id}' for h in part.headings)}")
    if parts:
        print("  They hold students' work and the model answers. Send each to its TA alone.")
        print(f"  Next: statlabs mark {name} --import FILE..., with the files that they send back")
    else:
        print("No answer waits for a mark.")
    left_out = {state: states[state] for state in (State.HELD, State.UNGRADED, State.STALE)}
    if said := ", ".join(f"{number} {state}" for state, number in left_out.items() if number):
        print(f"  Left out: {said}. See: statlabs status {name}")
    return NEEDS_A_TA if said else 0


def _take_in(course: Course, name: str, files: list[Path]) -> int:
    from ..pages.marking.split import read_changes
    from ..term.marking import take_changes

    sent = [(path, read_changes(path, course.lab_of(name))) for path in files]
    needs_a_ta = False
    for path, changes in sent:
        outcomes = take_changes(course, name, changes)
        counts = Counter(outcome.taken for outcome in outcomes)
        routine = [f"{counts[t]} {say(t)}" for t in (Taken.SAVED, Taken.REPEATED) if counts[t]]
        print(f"{path}: {', '.join([counted(len(outcomes), 'change'), *routine])}")
        for outcome in outcomes:
            if outcome.taken not in (Taken.SAVED, Taken.REPEATED):
                about = f"{outcome.student} {outcome.change.question}".strip()
                print(plain(f"  {about}, by {outcome.change.who}: {say(outcome.taken)}"))
        needs_a_ta |= any(taken.needs_a_ta for taken in counts)
    waiting = sum(s.state in (State.UNMARKED, State.REVIEW) for s in standings_on(course, name))
    if waiting or needs_a_ta:
        print(f"Waiting for a mark: {counted(waiting, 'student')}. Next: statlabs mark {name}")
        return NEEDS_A_TA
    print(f"No answer waits for a mark. Next: statlabs export {name}")
    return 0
