"""Collects a download: whose each hand-in is, whether it counts, and when it arrived."""

from collections import defaultdict, deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from ..lms.archive import open_download
from ..lms.platform import Bundle, Download, Platform, Row, Status, is_work
from ..lms.platforms import PLATFORMS, Sheet, platform_of, read_sheet
from ..model.decisions import Action, Decision
from ..model.errors import Refusal
from ..model.handin import Arrival, Origin, Receipt
from ..model.lms import Lms
from ..model.notices import Notice, Unplaced, about
from ..model.people import Directory, IdKind, Student
from ..model.remarks import Remark
from ..model.times import day_comes_first, now, parse_time, readings
from ..store.course import Course
from ..store.gradebook import Gradebook
from ..store.handins import digest_of
from .claims import Claim, Claims, named_in
from .filing import Cabinet, Filed
from .history import Log
from .mixups import assigned_version, refuse_another_lab, refuse_another_sheet
from .owners import Owners, Ownership, people_on
from .roster import Roster
from .sheets import lab_named, take_in_sheet
from .standing import changing, expected_on, lapses, standings

COMMIT_EVERY, READ_AHEAD = 50, 4
Read = tuple[dict[str, bytes], str]  # a hand-in's files, and their digest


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
    drafts: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    unplaced: list[Remark] = field(default_factory=list)
    notes: list[Remark] = field(default_factory=list)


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
        on_the_sheet = Directory(row.person for row in sheet.rows) if sheet else None
        download = Download(files, lab, on_the_sheet, zipped=not path.is_dir())
        collector = _Collector(course, book, name, download, sheet, told)
        collector.report.unplaced += [Remark(Unplaced.LINK, (link,)) for link in links]
        return collector.run(path.name)


def _read_ahead(reader: Executor, bundles: list[Bundle]) -> Iterator[Future[Read]]:
    """Unzipping takes as long as filing, so another core keeps a few hand-ins in front."""

    def read(bundle: Bundle) -> Read:
        return (files := bundle.read()), digest_of({**files})

    coming = deque(reader.submit(read, bundle) for bundle in bundles[:READ_AHEAD])
    for bundle in bundles[READ_AHEAD:]:
        coming.append(reader.submit(read, bundle))
        yield coming.popleft()
    yield from coming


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
        self.roster = Roster.up_to_date(course, book)
        self.report.notes = self.roster.notes
        self.rows: dict[Student, Row] = {}
        self.day_first = day_comes_first(row.handed_in for row in sheet.rows) if sheet else None

    def run(self, title: str) -> Collected:
        self._refuse_a_mix_up()
        if self.sheet:
            self.rows = people_on(take_in_sheet(self.roster, self.sheet, self.lab.name, admit=True))
        bundles = self._bundles(title)
        assigned = self._assigned(bundles)
        self._enrol_strangers([bundle for bundle in bundles if bundle.origin not in assigned])
        cabinet = Cabinet(self.course, self.book, self.lab.name, self.targets)
        owners = Owners(
            self.platform, self._directory(), self.rows, cabinet.current_receipts(), bundles
        )
        claims = Claims(self.roster, cabinet, owners, self.report.unplaced)
        self._file_all(cabinet, claims.by_student(bundles, assigned))
        self._take_stock()
        return self.report

    def _refuse_a_mix_up(self) -> None:
        bundles, _ = self.platform.hand_ins(self.download)
        if not bundles:
            raise Refusal(f"No file here is named as {self.platform.lms.title()} names them.")
        refuse_another_lab(self.course, self.lab.name, bundles)
        if self.sheet:
            for row in self.sheet.rows:
                assigned_version(self.lab, row)
            if not self.told.assign:
                known = self.roster.students.values()
                refuse_another_sheet(self.sheet, self.platform, bundles, known)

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
        wishes |= dict(named_in(wish, bundles) for wish in self.told.assign)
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

    def _file_all(self, cabinet: Cabinet, claims: dict[str, Claim]) -> None:
        rows = {student.id: row for student, row in self.rows.items()}
        forced = {self._id_of(typed) for typed in self.told.replace if typed != "all"}
        if self.told.students or "all" in self.told.replace:
            forced = set(claims)
        log = Log(self.book, self.lab.name, self.told.reason)
        groups: dict[str, list[str]] = defaultdict(list)
        reader = ThreadPoolExecutor(1)
        try:
            unpacked = _read_ahead(reader, [claim.bundle for claim in claims.values()])
            for number, (student, claim) in enumerate(claims.items(), start=1):
                row, reading = rows.get(student), next(unpacked)
                if not self._was_handed_in(cabinet, student, claim, row):
                    continue
                filed = self._file(
                    cabinet, student, claim, row, reading.result(), student in forced
                )
                if filed.is_a_change and (claim.told_now or student in forced):
                    log.add(student, Action.PLACE, str(claim.bundle.origin))
                groups[claim.ownership.group].append(student)
                if number % COMMIT_EVERY == 0:
                    self.book.commit()
        finally:
            reader.shutdown(cancel_futures=True)
            self.book.commit()  # folders have moved, whatever stopped us
        for group in filter(None, groups):
            self.report.notes += about(Notice.GROUP, groups[group], group)

    def _was_handed_in(self, cabinet: Cabinet, student: str, claim: Claim, row: Row | None) -> bool:
        """Moodle's download also holds files that were never submitted."""
        origin = claim.bundle.origin
        if not (row and self._is_the_lmss_sheet) or claim.ownership.told:
            return True
        if row.status is Status.DRAFT:
            self.report.drafts.append(student)
            held = cabinet.receipt(student)
            if held and held.origin.number == origin.number and not held.confirmed:
                cabinet.withdraw(student)
                self.report.notes.append(Remark(Notice.WITHDRAWN, (student, str(origin))))
        elif row.status is Status.NOTHING:
            self.report.unplaced.append(Remark(Unplaced.STALE_SHEET, (str(origin), student)))
        elif row.status is Status.UNKNOWN:
            self.report.unplaced.append(Remark(Unplaced.UNKNOWN_STATUS, (str(origin), student)))
        return row.status in (Status.UNSAID, Status.SUBMITTED)

    @property
    def _is_the_lmss_sheet(self) -> bool:
        return self.sheet is not None and self.sheet.platform.lms is self.platform.lms

    def _file(
        self,
        cabinet: Cabinet,
        student: str,
        claim: Claim,
        row: Row | None,
        read: Read,
        forced: bool,
    ) -> Filed:
        files, digest = read
        receipt = self._receipt(student, claim, row, digest)
        filed = cabinet.file(student, files, receipt, assigned_version(self.lab, row), forced)
        self.report.filed[filed].append(student)
        if filed is Filed.IN_DOUBT:
            details = str(receipt.origin), student
            self.report.unplaced.append(Remark(Unplaced.UNKNOWN_ORDER, details))
        elif receipt.late and filed is not Filed.OLDER:
            self.report.late.append(student)
        return filed

    def _receipt(self, student: str, claim: Claim, row: Row | None, content: str) -> Receipt:
        bundle, late, written = claim.bundle, claim.bundle.late, claim.bundle.time
        # A row with a status tells of what was handed in there, and not of an emailed file.
        if row and (self._is_the_lmss_sheet or row.status is Status.UNSAID):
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
            group=claim.ownership.group,
            confirmed=row is not None and (self._is_the_lmss_sheet or bool(claim.ownership.group)),
            told=claim.ownership.told,
            returns_to=bundle.returns_to,
        )

    def _take_stock(self) -> None:
        course, lab, versions = self.course, self.lab.name, self.course.versions(self.lab.name)
        expected = {student.id for student in self.rows} or expected_on(self.roster.students, lab)
        handed_in = {s for version in versions for s in course.students_who_submitted(version)}
        if not self.told.students:
            self.report.missing = sorted(expected - handed_in - {"", *self.report.drafts})
        if any(self.book.notes.read(Decision, version) for version in versions):
            self.report.notes += lapses(standings(course, self.book, lab))
