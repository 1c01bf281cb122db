"""Collects a download: whose each hand-in is, whether it counts, and when it arrived."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..lms.archive import open_download
from ..lms.platform import Bundle, Download, Lab, Platform, Row, Status, is_work
from ..lms.platforms import PLATFORMS, Sheet, platform_of, read_sheet
from ..model.decisions import Action, Decision
from ..model.errors import Refusal
from ..model.handin import Arrival, Lms, Origin, Receipt
from ..model.notices import Notice, Unplaced, about
from ..model.people import Directory, IdKind, Student
from ..model.remarks import Remark
from ..model.text import folded, letters
from ..model.times import day_comes_first, now, parse_time, readings
from ..store.course import Course
from ..store.gradebook import Gradebook
from ..store.handins import digest_of
from .filing import Cabinet, Filed, assignments_named_in
from .history import Log
from .owners import Owners, Ownership, people_on
from .roster import Roster, shown_id
from .sheets import lab_named, take_in_sheet
from .standing import changing, expected_on, lapses, standings

SAMPLE = 9  # hand-ins that are opened, to see whether the download is another lab's
COMMIT_EVERY = 50


@dataclass
class Told:
    """What a TA says about a download."""

    students: list[str] = field(default_factory=list)  # all of it is their one hand-in
    assign: list[str] = field(default_factory=list)  # each as NAME=ID,ID
    replace: list[str] = field(default_factory=list)  # ids, or "all"
    handed_in: str | None = None
    lms: Lms | None = None
    reason: str | None = None


@dataclass
class Collected:
    filed: dict[Filed, list[str]] = field(default_factory=lambda: defaultdict(list))
    late: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    unplaced: list[Remark] = field(default_factory=list)
    notes: list[Remark] = field(default_factory=list)


@dataclass
class _Owned:
    bundle: Bundle
    ownership: Ownership
    told_now: bool = False


def collect(
    course: Course, name: str, path: Path, roster: Path | None = None, told: Told | None = None
) -> Collected:
    told, lab = told or Told(), lab_named(course, name)
    sheet = read_sheet(roster, lab.name) if roster else None
    if told.handed_in:
        if not told.students:
            raise Refusal("--handed-in goes with --student. For others, use statlabs settle.")
        parse_time(told.handed_in, course.settings.timezone)
    with open_download(path) as (files, links), changing(course, []) as book:
        if not files:
            raise Refusal(f"{path} holds no hand-ins.")
        download = Download(files, lab, None, zipped=not path.is_dir())
        collector = _Collector(course, book, name, download, sheet, told)
        collector.report.unplaced += [Remark(Unplaced.LINK, (link,)) for link in links]
        return collector.run(path.name)


def _version(lab: Lab, row: Row | None) -> str:
    if not (row and row.version):
        return ""
    for version in lab.versions:
        if folded(version) in (folded(row.version), folded(f"{lab.name}-{row.version}")):
            return version
    raise Refusal(
        f"The roster gives {shown_id(row.person)} version {row.version!r}, which is not released."
    )


def _read(bundle: Bundle) -> dict[str, bytes]:
    return {name: read() for name, read in bundle.files.items()}


class _Collector:
    def __init__(
        self,
        course: Course,
        book: Gradebook,
        name: str,
        download: Download,
        sheet: Sheet | None,
        told: Told,
    ) -> None:
        self.course, self.book, self.sheet, self.told = course, book, sheet, told
        self.download, self.lab, self.report = download, download.lab, Collected()
        self.targets = [a for a in course.assignments(name) if a in self.lab.versions]
        if not self.targets:
            raise Refusal(f"{name} is not released here. Run statlabs release first.")
        lms = Lms.PLAIN if told.students else told.lms
        self.platform: Platform = PLATFORMS[lms] if lms else platform_of(download)
        self.roster = Roster(course, book, self.report.notes)
        self.rows: dict[Student, Row] = {}
        self.day_first = day_comes_first(row.handed_in for row in sheet.rows) if sheet else None

    def run(self, title: str) -> Collected:
        self._refuse_a_mix_up()
        if self.sheet:
            self.rows = people_on(take_in_sheet(self.roster, self.sheet, self.lab.name, admit=True))
        bundles = self._bundles(title)
        assigned = self._assigned(bundles)
        self._enrol_strangers([bundle for bundle in bundles if bundle.origin not in assigned])
        self.cabinet = Cabinet(self.course, self.book, self.lab.name, self.targets)
        self.log = Log(self.book, self.lab.name, self.told.reason)
        self._file_all(self._owned(bundles, assigned))
        self._take_stock()
        return self.report

    def _refuse_a_mix_up(self) -> None:
        """Before anything is stored, as the wrong files would replace the right ones."""
        bundles, _ = self.platform.hand_ins(self.download)
        if not bundles:
            raise Refusal(f"No file here is named as {self.platform.lms.title()} names them.")
        sample = [assignments_named_in(self.course, {**_read(b)}) for b in bundles[:SAMPLE]]
        others = [said[0] for said in sample if said and not self._is_this_lab(said)]
        if len(others) > max(1, len(sample) / 2):
            raise Refusal(f"These are hand-ins for {others[0]}, not for {self.lab.name}.")
        for row in self.sheet.rows if self.sheet else []:
            _version(self.lab, row)
        if self.sheet and not self._fit(bundles, self.sheet):
            raise Refusal(
                f"Nobody in this download is on {self.sheet.table.path}. Give "
                f"{self.platform.sheet_name}, for the same assignment. If these files are not "
                f"from {self.platform.lms.title()}, add --format plain."
            )

    def _fit(self, bundles: list[Bundle], sheet: Sheet) -> bool:
        """Whether the sheet can be the one that goes with them."""
        if self.platform.lms is Lms.PLAIN:
            return True
        people = [row.person for row in sheet.rows]
        if sheet.platform.lms is not self.platform.lms:
            people += self.roster.students.values()  # an earlier sheet may have had the LMS's ids
        elif not any(known.lab for person in people for known in person.ids):
            return True  # it is the whole course's, and not one assignment's
        directory, groups = Directory(people), {letters(row.group) for row in sheet.rows} - {""}
        return bool(self.told.assign) or any(
            letters(bundle.origin.label) in groups
            or any(i.kind is IdKind.ANONYMOUS or directory.holders(i) for i in bundle.ids)
            for bundle in bundles
        )

    def _is_this_lab(self, said: list[str]) -> bool:
        return any(f"{name}-".startswith(f"{self.lab.name}-") for name in said)

    def _directory(self) -> Directory:
        """With a sheet, only those on it, and those who are known by a number for this lab."""
        students = self.roster.students.values()
        if not self.sheet:
            return Directory(students)
        anonymous = [student for student in students if student.values(IdKind.ANONYMOUS)]
        return Directory(dict.fromkeys([*self.rows, *anonymous]))

    def _bundles(self, title: str) -> list[Bundle]:
        if self.told.students:
            whole = Bundle(Origin(Lms.PLAIN, title), [], time=self.told.handed_in or "")
            for name, read in self.download.files.items():
                whole.add(name, read)
            return [whole]
        if self.sheet or any(student.listed for student in self.roster.students.values()):
            self.download.roster = self._directory()
        bundles, strays = self.platform.hand_ins(self.download)
        self.report.unplaced += [Remark(Unplaced.STRAY, (name,)) for name in strays]
        return bundles

    def _assigned(self, bundles: list[Bundle]) -> dict[Origin, Ownership]:
        wishes = {bundles[0].origin: self.told.students} if self.told.students else {}
        for wish in self.told.assign:
            name, _, listed = wish.rpartition("=")
            origins = [bundle.origin for bundle in bundles]
            meant = [o for o in origins if folded(name) in (folded(str(o)), folded(o.label))]
            if len(meant) != 1:
                raise Refusal(
                    f"--assign {wish} names {len(meant)} hand-ins. Write NAME=ID or NAME=ID,ID, "
                    "with the name that collect shows."
                )
            wishes[meant[0]] = listed.split(",")
        assigned = {}
        for origin, typed in wishes.items():
            ids = list(dict.fromkeys(self._id_of(text, or_enrol=True) for text in typed))
            assigned[origin] = Ownership(ids, origin.label if len(ids) > 1 else "", told=True)
        return assigned

    def _id_of(self, typed: str, or_enrol: bool = False) -> str:
        return self.roster.student(typed.strip(), self.lab.name, or_enrol).id

    def _enrol_strangers(self, bundles: list[Bundle]) -> None:
        """Where no sheet can say who they are, people are known by the download's own ids."""
        strangers = {
            Student("", ids=tuple(bundle.ids)): None
            for bundle in bundles
            if len(bundle.ids) == 1
            and not (self.sheet and bundle.ids[0].kind is not IdKind.ANONYMOUS)
            and (bundle.origin.lms is not Lms.PLAIN or any(map(is_work, bundle.files)))
        }
        self.roster.take_in(list(strangers), listed=False)

    def _owned(self, bundles: list[Bundle], assigned: dict[Origin, Ownership]) -> list[_Owned]:
        receipts = self.cabinet.current_receipts()
        owners, owned = Owners(self.platform, self._directory(), self.rows, receipts), []
        for bundle in bundles:
            # Files are read here only if they may have been filed before.
            content = digest_of({**_read(bundle)}) if owners.filed[bundle.origin] else ""
            found = assigned.get(bundle.origin) or owners.of(bundle, content)
            if isinstance(found, Remark):
                self.report.unplaced.append(found)
                continue
            owned.append(entry := _Owned(bundle, found, bundle.origin in assigned))
            for student, receipt in owners.filed_before(bundle, content).items():
                was_a_guess = self.sheet and not (receipt.confirmed or receipt.told)
                if student not in found.students and (entry.told_now or was_a_guess):
                    self._take_back(student, entry)
        return owned

    def _take_back(self, student: str, entry: _Owned) -> None:
        """From someone who was given it wrongly. An anonymous holder's marks go with it."""
        owner = entry.ownership.students[0]
        is_a_stand_in = self.roster.students[student].only_in and not self.cabinet.present(owner)
        if is_a_stand_in and self.book.students.merge(student, owner):
            self.book.commit()
            self.cabinet.reload()
            self.log = Log(self.book, self.lab.name, self.told.reason)
        else:
            self.cabinet.withdraw(student)
        self.report.notes.append(Remark(Notice.WITHDRAWN, (student, str(entry.bundle.origin))))

    def _file_all(self, owned: list[_Owned]) -> None:
        by_student: dict[str, list[_Owned]] = defaultdict(list)
        for entry in owned:
            for student in entry.ownership.students:
                by_student[student].append(entry)
        rows = {student.id: row for student, row in self.rows.items()}
        regardless = {self._id_of(typed) for typed in self.told.replace if typed != "all"}
        if self.told.students or "all" in self.told.replace:
            regardless = set(by_student)
        self.drafts: list[str] = []
        try:
            for number, (student, entries) in enumerate(by_student.items(), start=1):
                row, own = rows.get(student), self._only_one(student, entries)
                if own and self._counts(student, own, row):
                    self._file(student, own, row, student in regardless)
                if number % COMMIT_EVERY == 0:
                    self.book.commit()
        finally:
            self.book.commit()  # folders have moved, whatever stopped us
        self.report.notes += about(Notice.DRAFTS, self.drafts)
        for entry in owned:
            if entry.ownership.group:
                members = entry.ownership.students
                self.report.notes += about(Notice.GROUP, members, entry.ownership.group)

    def _only_one(self, student: str, entries: list[_Owned]) -> _Owned | None:
        """A student's loose files are one hand-in, but an LMS gives each student only one."""
        first, *others = entries
        if not others:
            return first
        if self.platform.lms is Lms.PLAIN and not any(e.ownership.group for e in entries):
            whole = replace(first.bundle, files={})
            for entry in entries:
                for name, read in entry.bundle.files.items():
                    whole.add(name, read)
            return replace(first, bundle=whole)
        if len(told := [entry for entry in entries if entry.ownership.told]) == 1:
            return told[0]
        names = " and ".join(str(entry.bundle.origin) for entry in entries)
        self.report.unplaced.append(Remark(Unplaced.TWO_HAND_INS, (names, student)))
        return None

    def _counts(self, student: str, entry: _Owned, row: Row | None) -> bool:
        """Moodle's download also holds files that were never handed in."""
        is_the_lmss = row and self.sheet and self.sheet.platform.lms is self.platform.lms
        status = row.status if row and is_the_lmss and not entry.ownership.told else Status.UNSAID
        details = str(entry.bundle.origin), student
        if status is Status.DRAFT:
            self.drafts.append(student)
            held = self.cabinet.receipt(student)
            if held and held.origin == entry.bundle.origin and not held.confirmed:
                self.cabinet.withdraw(student)
                self.report.notes.append(Remark(Notice.WITHDRAWN, details[::-1]))
        elif status is Status.NOTHING:
            self.report.unplaced.append(Remark(Unplaced.STALE_SHEET, details))
        elif status is Status.UNKNOWN:
            self.report.unplaced.append(Remark(Unplaced.UNKNOWN_STATUS, details))
        return status in (Status.UNSAID, Status.SUBMITTED)

    def _file(self, student: str, entry: _Owned, row: Row | None, regardless: bool) -> None:
        files = _read(entry.bundle)
        receipt = self._receipt(student, entry, row, digest_of({**files}))
        filed = self.cabinet.file(student, files, receipt, _version(self.lab, row), regardless)
        if filed is Filed.IN_DOUBT:
            details = str(receipt.origin), student
            self.report.unplaced.append(Remark(Unplaced.UNKNOWN_ORDER, details))
            return
        self.report.filed[filed].append(student)
        if filed is not Filed.OLDER:
            self.report.late += [student] if receipt.late else []
            if (entry.told_now or regardless) and filed is not Filed.UNCHANGED:
                self.log.add(student, Action.PLACE, str(receipt.origin))

    def _receipt(self, student: str, entry: _Owned, row: Row | None, content: str) -> Receipt:
        bundle, late, written = entry.bundle, entry.bundle.late, entry.bundle.time
        # An LMS's sheet tells of what was handed in there, and not of an emailed file.
        if row and self.sheet and (self.sheet.platform.lms is self.platform.lms or not row.alias):
            written = self.told.handed_in or row.handed_in or written
            late = row.late if late is None else late
        try:
            zone = self.course.settings.timezone
            times = readings(written, zone, day_first=self.day_first) if written else ()
        except Refusal as problem:
            times = ()
            self.report.notes.append(Remark(Notice.BAD_TIME, (student, str(problem))))
        return Receipt(
            bundle.origin,
            Arrival(content, next(iter(times), None), bundle.order),
            collected=now(),
            late=late,
            time_as_written=written,
            latest=times[1] if len(times) > 1 else None,
            group=entry.ownership.group,
            confirmed=row is not None,
            told=entry.ownership.told,
            returns_to=bundle.returns_to,
        )

    def _take_stock(self) -> None:
        students = self.book.students.read()
        expected = {student.id for student in self.rows} or expected_on(students, self.lab.name)
        handed_in = {
            s for v in self.cabinet.versions for s in self.course.students_who_submitted(v)
        }
        if not self.told.students:
            self.report.missing = sorted(expected - handed_in - {"", *self.drafts})
        if any(self.book.notes.read(Decision, version) for version in self.cabinet.versions):
            self.report.notes += lapses(standings(self.course, self.book, self.lab.name))
