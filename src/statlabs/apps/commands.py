"""One function for each command. Each imports what it needs, to keep the others quick."""

import os
from pathlib import Path

from ..model.errors import Refusal
from ..store.course import Course, new_course
from ..store.files import write_whole
from .common import grade_and_report, out_file, print_lines, standings_on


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
    print_lines(status_lines(course, [course.lab_of(name)] if name else course.labs(), bool(name)))


def questions(name: str | None) -> None:
    from ..pages.questions import question_lines

    course = Course.here()
    for assignment in [course.full_name(name)] if name else course.labs():
        print_lines([*question_lines(course, assignment), ""])


def upgrade(names: list[str]) -> None:
    from ..building.upgrade import Upgrade

    course = Course.here()
    print_lines(Upgrade(course, [course.lab_of(name) for name in names]).run())


def release(
    name: str | None,
    version: str | None,
    due: str | None,
    redraw: list[str],
    yes: bool,
    language: str | None,
) -> None:
    from ..building.release import Consent, assignment_name, release_all
    from ..model.times import parse_time

    course = Course.here()
    if due:
        if not name:
            raise Refusal("Name the lab that is due then.")
        parse_time(due, course.settings.timezone, deadline=True)
    labs = [course.lab_of(name)] if name else course.labs()
    if version:
        assignments = [
            assignment_name(course, lab, version)
            for lab in labs
            if name or not course.is_ordinary(lab)
        ]
    elif name and course.version_of(name):
        assignments = [assignment_name(course, labs[0], course.version_of(name))]
    else:
        assignments = [a for lab in labs for a in course.versions(lab) if course.key(a).exists()]
        assignments = sorted({*labs, *assignments})
    consent = Consent.ANYTHING if yes else Consent.NONE
    print_lines(release_all(course, assignments, redraw, consent, language))
    if due:
        from ..term.decisions import set_due

        print(set_due(course, assignments, due))


def verify(name: str | None) -> int:
    import secrets

    from ..building.build import build
    from ..building.compose import compose
    from ..building.master import read_master
    from ..building.prose import loose_numbers

    course, loose = Course.here(), list[str]()
    if name and course.is_ordinary(course.lab_of(name)):
        raise Refusal(f"{name} draws no data. Check it with: statlabs release {name}")
    for lab in (
        [m.lab for m in compose(course, course.full_name(name)).masters]
        if name
        else course.masters()
    ):
        master, seed = read_master(course.master(lab)), secrets.token_hex(4)
        master.digest(course.data)
        built = build(course.master(lab), f"{lab}-{seed}", seed, {})
        print(f"{lab}: {len(master.blocks)} questions verified")
        for question, reasons in built.rejected_draws.items():
            if reasons:
                print(f"  {question}: {len(reasons)} draws turned down; first, {reasons[0]}")
        found = loose_numbers(master, built)
        print_lines(f"  {line}" for line in found)
        loose += found
    return int(bool(loose))


def translate(name: str | None, language: str | None) -> None:
    from ..building.compose import compose
    from ..building.master import read_master
    from ..building.translated import texts_to_translate
    from ..translating.catalogue import MESSAGES, chosen_language, update
    from ..translating.messages import student_messages

    course = Course.here()
    if not (language := chosen_language(course, language)):
        raise Refusal("Name the language, as in: statlabs translate --language zh-TW")
    if name:
        masters = compose(course, course.full_name(name)).masters
    else:
        masters = [read_master(course.master(lab)) for lab in course.masters()]
    texts = {master.lab: texts_to_translate(master) for master in masters}
    for catalogue, wanted in ({MESSAGES: student_messages()} | texts).items():
        if left := update(course, language, catalogue, wanted):
            print(f"translations/{language}/{catalogue}.po: {left} to translate")
    print("Catalogues that are not listed above are complete.")


def solution(name: str) -> None:
    from ..building.solution import write_solutions

    course = Course.here()
    for assignment in course.assignments(name):
        for folder in write_solutions(course, assignment):
            zipped = folder.name.replace(assignment, f"{assignment}-solution")
            print(f"Wrote {folder} and out/{zipped}.zip")


def explain(name: str, question: str | None) -> None:
    from ..building.prepare import prepare
    from ..building.solution import explain_options

    course = Course.here()
    key = prepare(course, course.assignments(name)[0]).key
    numbers = {q: str(number) for number, q in enumerate(key.titles, start=1)}
    concepts = [q for q in key.questions if key.questions[q].is_choice]
    chosen = [q for q in concepts if question in (None, q, numbers[q])]
    if not concepts:
        raise Refusal(f"{key.assignment} has no concept question.")
    if not chosen:
        raise Refusal(
            f"The concept questions are numbers {', '.join(numbers[q] for q in concepts)}."
        )
    print_lines(f"{key.titles[q]}\n{explain_options(key, q)}\n".replace("**", "") for q in chosen)


def grade(name: str, workers: int, force: bool) -> int:
    course = Course.here()
    assignments = [a for a in course.assignments(name) if course.students_who_submitted(a)]
    if not assignments:
        raise Refusal(f"Nothing is handed in for {name}. Run statlabs collect or nbgrader collect.")
    return grade_and_report(course, assignments, workers=max(workers, 0), force=force)


def add_colab() -> None:
    from ..sandbox import colab

    if not colab.installed():
        print("Installing Colab's versions beside ours (about 400 MB, once)", flush=True)
    print(f"Grading now gives code a second try on the libraries in {colab.install()}")
    print("For work that is already graded, run: statlabs grade LAB --force")


def report(name: str | None) -> None:
    from ..pages.report import class_report
    from ..pages.term_report import term_report
    from ..store.gradebook import Gradebook
    from ..term.whole import read_term

    course = Course.here()
    if name:
        path = out_file(course, name, "report.html")
        write_whole(path, class_report(course.full_name(name), standings_on(course, name)))
    else:
        with Gradebook(course) as book:
            term = read_term(course, book)
        write_whole(path := course.out / "term-report.html", term_report(term))
    print(f"Wrote {path}")


def similar(name: str) -> None:
    from ..model.text import counted
    from ..pages.similar import pair_lines, similar_page
    from ..pages.summaries import waiting_lines
    from ..term.similar import FEW, Comparison, is_comparable, papers_of

    course = Course.here()
    found = standings_on(course, name)
    if not (papers := papers_of(found)):
        raise Refusal(f"Only graded work is compared. Run: statlabs grade {name}")
    keys = {standing.key.assignment: standing.key for standing in found if standing.key}
    comparison = Comparison(list(keys.values()), papers)
    pairs, path = comparison.pairs(), out_file(course, name, "similar.html")
    write_whole(path, similar_page(course.full_name(name), comparison, pairs))
    print_lines(pair_lines(pairs))
    print(f"Wrote {path}: {counted(len(pairs), 'pair')} among {counted(len(papers), 'hand-in')}")
    if len(papers) < FEW:
        print("  In so small a class it is hard to tell what is rare, so expect more errors.")
    unread = [s for s in found if not is_comparable(s) and (s.state.needs_a_ta or s.result)]
    print_lines(waiting_lines("Not compared", unread))
