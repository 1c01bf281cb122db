"""One function for each command. Each imports what it needs, to keep the others quick."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..model.errors import Refusal
from ..store.course import Course, new_course
from ..store.files import write_whole

if TYPE_CHECKING:
    from ..model.standing import Standing

NEEDS_A_TA = 3


def _say(lines: Iterable[str]) -> None:
    for line in lines:
        print(line)


def demo(folder: Path) -> None:
    from .demo import run_demo

    run_demo(folder.resolve())


def init(folder: Path) -> None:
    course = new_course(folder)
    print(
        f"{course.root} has {len(course.labs())} labs. Set the time zone in its nbgrader_config.py,"
    )
    print("then go there and run: statlabs release")


def lab(jupyter_options: list[str]) -> None:
    import sysconfig

    from jupyterlab.labapp import main

    from ..store.gradebook import Gradebook

    course = Course.here()
    os.chdir(course.root)  # JupyterLab reads nbgrader_config.py from where it starts
    os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    (course.root / "exchange").mkdir(exist_ok=True)
    with Gradebook(course) as book:  # created now, so that two pages do not race to create it
        book.commit()
    main(jupyter_options)


def status(name: str | None) -> None:
    from ..pages.status import status_lines

    course = Course.here()
    _say(status_lines(course, [course.lab_of(name)] if name else course.labs(), bool(name)))


def release(
    name: str | None, version: str | None, due: str | None, redraw: list[str], yes: bool
) -> None:
    from ..building.release import assignment_name, release_all
    from ..model.times import parse_time

    course = Course.here()
    if due:
        if not name:
            raise Refusal("Name the lab that is due then.")
        parse_time(due, course.settings.timezone, deadline=True)
    labs = [course.lab_of(name)] if name else course.labs()
    if version:
        assignments = [assignment_name(course, lab, version) for lab in labs]
    elif name and course.version_of(name):
        assignments = [assignment_name(course, labs[0], course.version_of(name))]
    else:
        assignments = [a for lab in labs for a in course.versions(lab) if course.key(a).exists()]
        assignments = sorted({*labs, *assignments})
    _say(release_all(course, assignments, redraw, confirmed=yes, replace_lost_keys=yes))
    if due:
        from ..term.decisions import set_due

        print(set_due(course, assignments, due))


def verify(name: str | None) -> int:
    import secrets

    from ..building.build import build
    from ..building.master import read_master
    from ..building.prose import loose_numbers

    course, loose = Course.here(), list[str]()
    for lab in [course.lab_of(name)] if name else course.labs():
        master, seed = read_master(course.master(lab)), secrets.token_hex(4)
        master.digest(course.data)
        built = build(course.master(lab), f"{lab}-{seed}", seed, {})
        print(f"{lab}: {len(master.blocks)} questions verified")
        for question, reasons in built.rejected_draws.items():
            if reasons:
                print(f"  {question}: {len(reasons)} draws turned down; first, {reasons[0]}")
        found = loose_numbers(master, built)
        _say(f"  {line}" for line in found)
        loose += found
    return int(bool(loose))


def solution(name: str) -> None:
    from ..building.solution import write_solution

    course = Course.here()
    for assignment in course.assignments(name):
        print(f"Wrote {write_solution(course, assignment)} and out/{assignment}-solution.zip")


def explain(name: str, question: str | None) -> None:
    from ..building.release import prepare
    from ..building.solution import explain_options

    course = Course.here()
    key = prepare(course, course.assignments(name)[0]).key
    numbers = {q: str(number) for number, q in enumerate(key.titles, start=1)}
    concepts = [q for q in key.questions if key.questions[q].is_choice]
    chosen = [q for q in concepts if question in (None, q, numbers[q])]
    if not chosen:
        raise Refusal(
            f"The concept questions are numbers {', '.join(numbers[q] for q in concepts)}."
        )
    _say(f"{key.titles[q]}\n{explain_options(key, q)}\n".replace("**", "") for q in chosen)


def collect(name: str, path: Path, roster: Path | None) -> int:
    from ..term.collect import collect

    course = Course.here()
    report = collect(course, name, path, roster)
    _say([*report.lines(), f"Next: statlabs grade {course.lab_of(name)}"])
    return NEEDS_A_TA if report.unplaced else 0


def grade(name: str, workers: int, force: bool) -> int:
    course = Course.here()
    assignments = [a for a in course.assignments(name) if course.students_who_submitted(a)]
    if not assignments:
        raise Refusal(f"Nothing is handed in for {name}. Run statlabs collect or nbgrader collect.")
    return _grade(course, assignments, workers=max(workers, 0), force=force)


def _grade(course: Course, assignments: list[str], **options: Any) -> int:
    from .grading import grade

    run = grade(course, assignments, **options)
    _say(run.lines())
    return NEEDS_A_TA if run.held or run.in_review else 0


def review(name: str, case: str | None, student: str | None, accept: bool, reject: bool) -> int:
    from ..pages.summaries import review_lines, review_step
    from ..term.reviews import decide_reviews

    course = Course.here()
    if accept or reject:
        if not (case or student):
            raise Refusal(
                f"Name a case or a --student. List the cases with: statlabs review {name}"
            )
        for who, question in decide_reviews(course, name, case, student, accept):
            print(f"{who}: {question} {'accepted' if accept else 'stays as graded'}")
    lines = list(review_lines(_standings(course, name)))
    _say([*lines, f"  Next: {review_step(name)}"] if lines else ["Nothing waits for review."])
    return NEEDS_A_TA if lines else 0


def settle(name: str, student: str, **decision: Any) -> int:
    from ..term.decisions import settle

    if all(value is None or value is False for value in decision.values()):
        raise Refusal("Say how, with --use, --score, --handed-in, --ignore or --undo.")
    course = Course.here()
    assignment = settle(course, name, student, **decision)
    print(f"Recorded for {student}'s present hand-in of {assignment}.")
    if decision["use"] or decision["undo"]:
        return _grade(course, [assignment], only=student.__eq__)
    return 0


def extend(name: str, student: str, until: str) -> None:
    from ..term.decisions import extend

    print(extend(Course.here(), name, student, until))


def _handed_in(standing: "Standing") -> bool:
    from ..model.standing import State

    return standing.state is not State.MISSING


def _standings(course: Course, name: str, auto_only: bool = False) -> list["Standing"]:
    from ..store.gradebook import Gradebook
    from ..term.standing import standings

    with Gradebook(course) as book:
        found = standings(course, book, name, auto_only)
    if not any(map(_handed_in, found)):
        raise Refusal(f"Nothing is handed in for {name}.")
    return found


def _out(course: Course, name: str, ending: str) -> Path:
    return course.out / f"{course.full_name(name)}-{ending}"


def _list_waiting(heading: str, waiting: list["Standing"]) -> int:
    groups: dict[str, list[str]] = {}
    for standing in waiting:
        groups.setdefault(f"{standing.state} ({standing.reason})", []).append(standing.student)
    _say(f"  {heading}, {why}: {', '.join(students)}" for why, students in groups.items())
    return NEEDS_A_TA if any(map(_handed_in, waiting)) else 0


def feedback(name: str, reveal: bool) -> int:
    from ..pages.feedback import write_feedback, zip_feedback
    from ..pages.summaries import earlier_grader_lines

    course = Course.here()
    written = write_feedback(course, course.assignments(name), reveal=reveal)
    if not (pages := written.pages):
        raise Refusal(f"Nothing is handed in for {name}.")
    zip_feedback(path := _out(course, name, "feedback.zip"), pages)
    print(f"Wrote {sum(bool(page) for _, page in pages)} pages in feedback/, and {path}")
    if written.withheld_because:
        print(f"  The concept questions' answers are left out, as {written.withheld_because}.")
        print("  Run this again afterwards, or add --reveal.")
    _say(earlier_grader_lines([standing for standing, _ in pages]))
    provisional = _list_waiting("Provisional", [s for s, page in pages if page and s.total is None])
    return _list_waiting("No page", [s for s, page in pages if not page]) or provisional


def report(name: str) -> None:
    from ..pages.report import class_report

    course = Course.here()
    path = _out(course, name, "report.html")
    write_whole(path, class_report(course.full_name(name), _standings(course, name)))
    print(f"Wrote {path}")


def export(
    name: str,
    layout: str,
    roster: Path | None,
    column: str | None,
    auto_only: bool,
    output: Path | None,
) -> int:
    from ..lms.sheets import read_sheet
    from ..model.standing import Timing
    from ..pages.summaries import earlier_grader_lines
    from ..term.export import canvas_sheet, moodle_sheet, plain_csv

    course, sheet = Course.here(), read_sheet(roster) if roster else None
    path = output or _out(course, name, "grades.csv" if layout == "csv" else f"{layout}.csv")
    if roster and path.resolve() == roster.resolve():
        raise Refusal("That would overwrite the roster. Give -o another file.")
    found = _standings(course, name, auto_only)
    if layout == "csv":
        exported = plain_csv(found, course.settings.timezone, sheet)
    elif not sheet or sheet.kind != layout:
        raise Refusal(
            f"Give the grade sheet that you downloaded from {layout.title()} with --roster."
        )
    elif layout == "canvas":
        exported = canvas_sheet(found, sheet, course.lab_of(name), column)
    else:
        exported = moodle_sheet(found, sheet, column)
    untimed = [standing for standing in found if standing.lateness.doubt is Timing.TIME_UNKNOWN]
    if untimed and course.settings.penalty_per_day:
        exported.notes.append(
            f"{str(untimed[0].lateness).capitalize()}: {', '.join(s.student for s in untimed)}"
        )
    write_whole(path, exported.text.encode())
    _say([f"Wrote {path}", *(f"  {note}" for note in exported.notes), *earlier_grader_lines(found)])
    return _list_waiting("No grade", exported.blanks)
