"""Files a download into submitted/. Nothing that was there before is deleted."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from ..grading.notebooks import notebooks_in, unzipped
from ..lms.download import Bundle, open_download, sort_files
from ..lms.sheets import Person, read_sheet
from ..model.errors import Refusal
from ..model.handin import Files, Receipt
from ..model.people import Student
from ..model.times import parse_time
from ..store.course import Course
from ..store.files import write_folder
from ..store.gradebook import Gradebook
from ..store.handins import digest_of, read_files
from .standing import changing

# Only the exchange and this command may say when work arrived.
RESERVED = ("timestamp.txt", "submission_secret.txt")
USABLE_ID = re.compile(r"[^./\\\x00-\x1f*?\[\]:<>|\"][^/\\\x00-\x1f*?\[\]:<>|\"]{0,79}")


@dataclass
class Collected:
    new: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    resubmitted: list[str] = field(default_factory=list)
    older: list[str] = field(default_factory=list)
    late: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    unplaced: list[str] = field(default_factory=list)

    def lines(self) -> Iterator[str]:
        kinds = ("new", "resubmitted", "unchanged")
        yield ", ".join(f"{len(getattr(self, kind))} {kind}" for kind in kinds)
        for label, students in (
            ("Resubmitted", self.resubmitted),
            ("Skipped, as a later hand-in is already here", self.older),
            ("Flagged late", self.late),
            ("Missing", self.missing),
        ):
            if students:
                yield f"  {label}: {', '.join(sorted(students))}"
        yield from (f"  NOT PLACED: {line}" for line in self.unplaced)


def _is_superseded(bundle: Bundle, content: str, receipt: Receipt) -> bool:
    """Whether the hand-in on the receipt came after this one."""
    if bundle.order and receipt.order:
        return bundle.order < receipt.order
    return content != receipt.content and content in receipt.earlier


class Collector:
    def __init__(self, course: Course, book: Gradebook, name: str, people: list[Person]) -> None:
        self.course, self.book, self.people = course, book, people
        self.lab = course.lab_of(name)
        self.versions = course.versions(self.lab)
        self.targets = [a for a in course.assignments(name) if course.key(a).exists()]
        if not self.targets:
            raise Refusal(f"{name} is not released here. Run statlabs release first.")
        self.receipts = {version: book.notes.read(Receipt, version) for version in self.versions}
        enrolled = book.students()
        self.spelling = {student.casefold(): student for student in enrolled}
        self.by_lms_id = {("canvas", row.lms_user_id): s for s, row in enrolled.items()}
        for receipts in self.receipts.values():
            self.by_lms_id |= {(r.lms, r.lms_id): s for s, r in receipts.items() if r.lms}
        self.roster = {person.lms_id: person for person in people if person.lms_id}
        self.aliases = {alias.casefold(): p for p in people for alias in p.ids if alias != p.lms_id}

    def id_of(self, person: Person, lms: str) -> str:
        """A student keeps the id they have, even if an earlier download came without a roster."""
        known = [self.by_lms_id.get((lms, person.lms_id))] if person.lms_id else []
        known += [self.spelling.get(a.casefold()) for a in person.ids if a != person.lms_id]
        return next(filter(None, known), person.ids[0])

    def owner(self, bundle: Bundle, lms: str) -> tuple[str, Person | None]:
        """The student's id, empty if there is no telling, and their row on the roster."""
        if bundle.lms and (not self.people or bundle.who.startswith("anon_")):
            return self.by_lms_id.get((bundle.lms, bundle.who), bundle.who), None
        if bundle.lms:
            person = self.roster.get(bundle.who)
        elif not self.people:
            homework = re.fullmatch(r"(?:HW|lab) ?\d+_([^_]+)(_.*)?", bundle.who, re.I)
            who = homework[1] if homework else bundle.who
            is_work = who.casefold() in self.spelling or any(
                ".ipynb" in name.lower() or name.endswith(".zip") for name in bundle.files
            )
            nameless = who.startswith(self.lab)
            return (
                self.spelling.get(who.casefold(), who) if is_work and not nameless else ""
            ), None
        elif not (person := self.aliases.get(bundle.who.casefold())):
            words = re.split(r"[\s_,()-]+", bundle.who.casefold())
            named = {
                self.aliases[word].ids[0]: self.aliases[word]
                for word in words
                if word in self.aliases
            }
            person = named.popitem()[1] if len(named) == 1 else None
        return (self.id_of(person, lms), person) if person else ("", None)

    def assigned(self, person: Person | None) -> str:
        if not (person and person.version):
            return ""
        for version in self.versions:
            if version.casefold() in (
                person.version.casefold(),
                f"{self.lab}-{person.version}".casefold(),
            ):
                return version
        raise Refusal(
            f"The roster gives {person.ids[0]} version {person.version!r}, which is not released."
        )

    def recognised(self, files: Files) -> str:
        if len(self.targets) > 1:
            limits = self.course.settings.limits
            for notebook in notebooks_in(unzipped(files, limits), limits):
                if notebook.assignment in self.targets:
                    return notebook.assignment
        return self.targets[0]

    def place(self, student: str, bundles: list[Bundle], person: Person | None) -> str:
        """File one student's work, and say how it went."""
        course, bundle = self.course, bundles[0]
        files: dict[str, bytes] = {}
        for part in bundles:
            for name, read in part.files.items():
                clash = name in files or name in RESERVED
                files[f"{len(files)}-{name}" if clash else name] = read()
        content = digest_of({**files})
        assignment = self.assigned(person) or self.recognised({**files})
        present = [v for v in self.versions if course.folder("submitted", student, v).exists()]
        before = next(
            (self.receipts[v][student] for v in present if student in self.receipts[v]), None
        )
        same = before and before.content == content
        if before and _is_superseded(bundle, content, before):
            return "older"
        stamp = ""
        if person and person.handed_in:
            stamp = (
                f"{parse_time(person.handed_in, course.settings.timezone):%Y-%m-%d %H:%M:%S} UTC"
            )
        if same and not self.assigned(person):
            assignment = present[0]
        if (
            same
            and before
            and present == [assignment]
            and stamp in ("", before.stamp)
            and bundle.late == before.late
        ):
            return "unchanged"
        folder = course.folder("submitted", student, assignment)
        write_folder(
            incoming := folder.with_name(".incoming"),
            files | ({"timestamp.txt": stamp.encode()} if stamp else {}),
        )
        for version in present:
            earlier = course.folder("submitted", student, ".earlier")
            earlier.mkdir(exist_ok=True)
            number = len(list(earlier.iterdir())) + 1
            course.folder("submitted", student, version).rename(earlier / f"{number}-{version}")
        incoming.rename(folder)
        receipt = Receipt(
            bundle.lms,
            bundle.who if bundle.lms else "",
            bundle.returns_as,
            bundle.late,
            bundle.order,
            stamp,
            content,
            digest_of(read_files(folder, course.settings.limits)),
            collected=datetime.now(UTC).replace(tzinfo=None),
            earlier=[*before.earlier, before.content] if before else [],
        )
        self.book.enrol(Student(student, lms_user_id=bundle.who if bundle.lms == "canvas" else ""))
        self.book.notes.write(assignment, student, receipt)
        self.book.commit()
        return "resubmitted" if present else "new"


def collect(course: Course, name: str, path: Path, roster: Path | None = None) -> Collected:
    sheet, report = read_sheet(roster) if roster else None, Collected()
    people, kind = (sheet.people(), sheet.kind) if sheet else ([], "")
    with open_download(path) as (files, links), changing(course, []) as book:
        collector = Collector(course, book, name, people)
        bundles, strays = sort_files(files, zipped=not path.is_dir())
        if not bundles:
            raise Refusal(f"{path} holds no hand-ins.")
        if sheet and bundles[0].lms not in ("", kind):
            wanted = {"canvas": "Canvas's gradebook export", "moodle": "Moodle's grading worksheet"}
            raise Refusal(f"The roster for this download must be {wanted[bundles[0].lms]}.")
        for person in people:  # a fault in the roster stops everything before a file moves
            collector.assigned(person)
            if person.handed_in:
                parse_time(person.handed_in, course.settings.timezone)
        for person in people:
            lms_id = person.lms_id if kind == "canvas" else ""
            book.enrol(Student(collector.id_of(person, kind), person.name, lms_id))
        book.commit()
        report.unplaced += [f"{name!r} is a link" for name in links]
        report.unplaced += [f"{name!r} names no student" for name in strays]
        owned: dict[str, list[tuple[str, Bundle, Person | None]]] = defaultdict(list)
        for bundle in bundles:
            student, row = collector.owner(bundle, kind)
            if USABLE_ID.fullmatch(student):
                owned[student.casefold()].append((student, bundle, row))
            else:
                why = (
                    "is not on the roster"
                    if people and not student
                    else "gives no usable student id"
                )
                report.unplaced.append(
                    f"{bundle.who!r} ({', '.join(map(repr, bundle.files))}) {why}"
                )
        for group in owned.values():
            student, bundle, row = group[0]
            getattr(report, collector.place(student, [part for _, part, _ in group], row)).append(
                student
            )
            report.late += [student] * bool(bundle.late)
        expected = {collector.id_of(person, kind) for person in people} or set(book.students())
        report.missing = sorted(
            expected.difference(*map(course.students_who_submitted, collector.versions))
        )
    return report
