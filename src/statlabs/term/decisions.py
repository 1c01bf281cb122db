"""What a TA decides about a student: an extension, a score, an excuse or the file to grade."""

from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from ..grading.notebooks import HELPERS, unzipped
from ..model.decisions import Action, Decision, Excuse, Extension
from ..model.errors import Refusal
from ..model.key import Key
from ..model.standing import Standing
from ..model.times import parse_time, show_time
from ..store.course import Course
from ..store.files import write_folder
from ..store.gradebook import Gradebook
from ..store.handins import Submissions, read_files
from ..store.keys import load_key
from .groups import teams
from .history import Log
from .roster import Roster
from .standing import changing, standings


@dataclass
class Settlement:
    """The options of `statlabs settle`."""

    use: Path | None = None
    score: float | None = None
    handed_in: str | None = None
    ignore: bool = False
    excuse: bool = False
    undo: bool = False
    group: bool = False
    reason: str | None = None
    who: str = ""  # if it is not the user who runs this


@dataclass
class Settled:
    assignments: dict[str, str]  # by student, for those who have a hand-in
    students: list[str]
    teammates: list[str]  # who were left as they are


def set_due(course: Course, assignments: list[str], due: str) -> str:
    moment = parse_time(due, course.settings.timezone, deadline=True)
    with changing(course, assignments) as book:
        for assignment in assignments:
            book.set_due(assignment, moment)
    return f"{', '.join(assignments)}: due {show_time(moment, course.settings.timezone)}"


def extend(course: Course, name: str, typed: str, until: str, reason: str | None = None) -> str:
    lab, zone = course.lab_of(name), course.settings.timezone
    moment = parse_time(until, zone, deadline=True)
    with changing(course, course.versions(lab)) as book:
        roster = Roster.up_to_date(course, book)
        known = roster.find(typed, lab)
        student = known.id if known else typed
        book.notes.write(lab, student, Extension(moment))
        Log(book, lab, reason).add(student, Action.EXTEND, show_time(moment, zone))
    said = f"{student} may hand in {lab} until {show_time(moment, zone)}."
    return said if known else f"{said} No student has that id yet.{roster.did_you_mean(typed)}"


def settle(course: Course, name: str, typed: str, how: Settlement) -> Settled:
    """A decision is about the student's present files, or about there being none."""
    lab = course.lab_of(name)
    if not (how.use or how.handed_in or how.ignore or how.excuse or how.undo) and how.score is None:
        raise Refusal("Say how, with --use, --score, --handed-in, --ignore, --excuse or --undo.")
    if how.excuse and how.handed_in:
        raise Refusal("An excused student's time does not count. Leave out --handed-in.")
    with changing(course, course.versions(lab)) as book:
        student = Roster.up_to_date(course, book).student(typed, lab).id
        found = standings(course, book, lab)
        team = next(([s.student for s in t] for t in teams(found) if _has(t, student)), [student])
        chosen, log = team if how.group else [student], Log(book, lab, how.reason, how.who)
        settled = Settled({}, chosen, [member for member in team if member not in chosen])
        for member in chosen:
            lapsed = next((s.lapsed for s in found if s.student == member), None)
            if assignment := _Settler(course, book, log, member, how).settle(name, lapsed):
                settled.assignments[member] = assignment
    return settled


def _has(team: list[Standing], student: str) -> bool:
    return any(member.student == student for member in team)


@dataclass
class _Settler:
    course: Course
    book: Gradebook
    log: Log
    student: str
    how: Settlement

    def settle(self, name: str, lapsed: Decision | None) -> str:
        """Returns the assignment of the hand-in that it was about, if there is one."""
        how, lab, notes = self.how, self.log.lab, self.book.notes
        if how.excuse:
            notes.write(lab, self.student, Excuse(True))
            self.log.add(self.student, Action.EXCUSE)
            return ""
        key, decision = self._present(name)
        if not decision.digest and (how.use or how.ignore or how.handed_in):
            raise Refusal(
                f"{self.student} has handed in nothing for {name}. Give a --score or --excuse, or "
                f"file their work with: statlabs collect {name} FILE --student {self.student}"
            )
        if lapsed:
            self.log.add(self.student, Action.LAPSE, " ".join(lapsed.options.values()))
            for version in self.course.versions(lab):
                notes.forget(Decision, version, self.student)
        if how.undo or how.use or how.ignore or how.score is not None:
            notes.forget(Excuse, lab, self.student)
        notes.write(key.assignment, self.student, self._decided(key, decision))
        return key.assignment if decision.digest else ""

    def _present(self, name: str) -> tuple[Key, Decision]:
        course, student, found = self.course, self.student, []
        for version in course.versions(self.log.lab):
            if course.folder("submitted", student, version).exists():
                key = load_key(course, version)
                found.append((key, Submissions(course, self.book, key).look(student).decision))
        if not found:
            assignments = course.assignments(name)
            scored = [a for a in assignments if student in self.book.notes.read(Decision, a)]
            return load_key(course, (scored or assignments)[0]), Decision("")
        meant = [entry for entry in found if entry[0].assignment in course.assignments(name)]
        if len(meant) > 1 and not self.how.undo:
            meant = [(key, decision) for key, decision in meant if not decision.ignore]
        if len(meant) != 1:
            listed = " and ".join(key.assignment for key, _ in found)
            raise Refusal(f"{student} has handed in {listed}. Name the one that you mean.")
        return meant[0]

    def _decided(self, key: Key, decision: Decision) -> Decision:
        """The newest word stands: a score or a file ends --ignore, and the reverse."""
        how, zone = self.how, self.course.settings.timezone
        handed_in = parse_time(how.handed_in, zone) if how.handed_in else None
        if how.undo:
            decision = Decision(decision.digest)
            self.log.add(self.student, Action.UNDO)
        if how.use:
            self._copy_chosen(key, how.use)
            decision = replace(decision, use=True, score=None, ignore=False)
            self.log.add(self.student, Action.USE, how.use.name)
        if how.score is not None:
            if not 0 <= how.score <= key.total:
                raise Refusal(f"A score for {key.assignment} lies between 0 and {key.total:g}.")
            decision = replace(decision, score=how.score, out_of=key.total, ignore=False)
            self.log.add(self.student, Action.SCORE, f"{how.score:g}", f"{key.total:g}")
        if how.ignore:
            decision = replace(decision, ignore=True, score=None)
            self.log.add(self.student, Action.IGNORE)
        if handed_in:
            decision = replace(decision, handed_in=handed_in)
            self.log.add(self.student, Action.HANDED_IN, show_time(handed_in, zone))
        return decision

    def _copy_chosen(self, key: Key, chosen: Path) -> None:
        """With the modules and pictures of the hand-in, which the notebook may need."""
        limits = self.course.settings.limits
        folder = self.course.folder("submitted", self.student, key.assignment)
        files = unzipped(read_files(folder, limits), limits)
        notebooks = [name for name in files if ".ipynb" in name.lower()]
        namesakes = [name for name in notebooks if (folder / name).resolve() == chosen.resolve()]
        namesakes += [name for name in notebooks if PurePosixPath(name).name == chosen.name]
        home = PurePosixPath(next(iter(namesakes + notebooks), "")).parent
        helpers = {
            PurePosixPath(name).relative_to(home).as_posix(): content
            for name, content in files.items()
            if isinstance(content, bytes)
            and name.lower().endswith(HELPERS)
            and PurePosixPath(name).is_relative_to(home)
        }
        target = self.course.folder("settled", self.student, key.assignment)
        write_folder(target, helpers | {chosen.name: chosen.read_bytes()})
