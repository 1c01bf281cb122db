"""Puts one student's hand-in into submitted/. Nothing that was there before is deleted."""

import shutil
from dataclasses import replace
from enum import Enum, auto
from itertools import count

from ..grading.notebooks import notebooks_in, unzipped
from ..model.decisions import Decision
from ..model.handin import SECRET, TIMESTAMP, Arrival, Files, Origin, Receipt
from ..model.lms import Lms
from ..model.times import now
from ..store.course import Course
from ..store.files import write_folder
from ..store.gradebook import Gradebook
from ..store.handins import describe, digest_of, read_files
from ..store.students import EARLIER
from .order import Order, order_of


class Filed(Enum):
    NEW = auto()
    RESUBMITTED = auto()
    UNCHANGED = auto()
    UPDATED = auto()  # the same files, with another time or version
    OLDER = auto()
    IN_DOUBT = auto()

    @property
    def is_a_change(self) -> bool:
        return self in (Filed.NEW, Filed.RESUBMITTED, Filed.UPDATED)


def assignments_named_in(course: Course, files: Files) -> list[str]:
    limits = course.settings.limits
    return [n.assignment for n in notebooks_in(unzipped(files, limits), limits) if n.assignment]


class Cabinet:
    """One lab's folders and receipts. The caller commits."""

    def __init__(self, course: Course, book: Gradebook, lab: str, targets: list[str]) -> None:
        self.course, self.book, self.targets = course, book, targets
        self.versions = course.versions(lab)
        self.reload()

    def reload(self) -> None:
        self.receipts = {v: self.book.notes.read(Receipt, v) for v in self.versions}

    def present(self, student: str) -> list[str]:
        return [v for v in self.versions if self.course.folder("submitted", student, v).exists()]

    def receipt(self, student: str) -> Receipt | None:
        """That of the hand-in that is here now."""
        found = (self.receipts[version].get(student) for version in self.present(student))
        return next(filter(None, found), None)

    def current_receipts(self) -> dict[str, Receipt]:
        students = dict.fromkeys(s for receipts in self.receipts.values() for s in receipts)
        return {student: receipt for student in students if (receipt := self.receipt(student))}

    def _held(self, student: str, version: str) -> Receipt:
        """Work from the exchange, or copied in by hand, has no receipt of its own."""
        folder = self.course.folder("submitted", student, version)
        receipt = self.receipts[version].get(student)
        if receipt and not (folder / SECRET).exists():
            return receipt
        hand_in = describe(self.course, read_files(folder, self.course.settings.limits))
        arrival = Arrival(hand_in.content, hand_in.handed_in)
        earlier = [*receipt.earlier, receipt.arrival] if receipt else []
        origin = Origin(Lms.PLAIN, "")
        return Receipt(origin, arrival, now(), hand_in.digest, told=True, earlier=earlier)

    def file(
        self, student: str, files: dict[str, bytes], new: Receipt, version: str, regardless: bool
    ) -> Filed:
        """`version` is the one assigned, if any; `regardless` replaces even a later hand-in."""
        if not (present := self.present(student)):
            self._write(student, version or self._recognised({**files}), files, new)
            return Filed.NEW
        held = self._held(student, present[0])
        order = order_of(new, held)
        if order in (Order.EARLIER, Order.UNKNOWN) and not regardless:
            return Filed.OLDER if order is Order.EARLIER else Filed.IN_DOUBT
        earlier = held.earlier if order is Order.SAME else [*held.earlier, held.arrival]
        new = replace(new, earlier=earlier, returns_to=new.returns_to or held.returns_to)
        if new.arrival.content != held.arrival.content:
            self._write(student, version or self._recognised({**files}), files, new)
            return Filed.RESUBMITTED
        new, version = _completed(new, held), version or present[0]
        if (present, new.arrival.time) == ([version], held.arrival.time):
            if new != held:
                self.book.notes.write(version, student, new)
            return Filed.UNCHANGED if new.late == held.late else Filed.UPDATED
        self._keep_decision(student, present[0], version, held)
        self._write(student, version, files, new)
        return Filed.UPDATED

    def _keep_decision(self, student: str, old: str, new: str, held: Receipt) -> None:
        decision = self.book.notes.read(Decision, old).get(student)
        if decision and decision.digest in (held.digest, held.arrival.content):
            self.book.notes.forget(Decision, old, student)
            self.book.notes.write(new, student, replace(decision, digest=held.arrival.content))
            if decision.use and old != new:
                source, target = (self.course.folder("settled", student, v) for v in (old, new))
                shutil.copytree(source, target, dirs_exist_ok=True)

    def _recognised(self, files: Files) -> str:
        named = assignments_named_in(self.course, files) if len(self.targets) > 1 else []
        return next((name for name in named if name in self.targets), self.targets[0])

    def _write(self, student: str, version: str, files: dict[str, bytes], receipt: Receipt) -> None:
        if time := receipt.arrival.time:
            files = files | {TIMESTAMP: f"{time:%Y-%m-%d %H:%M:%S} UTC".encode()}
        folder = self.course.folder("submitted", student, version)
        write_folder(incoming := folder.with_name(".incoming"), files)
        self.withdraw(student)
        incoming.rename(folder)
        digest = digest_of(read_files(folder, self.course.settings.limits))
        self.book.notes.write(version, student, replace(receipt, digest=digest))

    def withdraw(self, student: str) -> None:
        for version in self.present(student):
            earlier = self.course.folder("submitted", student, EARLIER)
            earlier.mkdir(exist_ok=True)
            names = (f"{number}-{version}" for number in count(len(list(earlier.iterdir())) + 1))
            target = next(earlier / name for name in names if not (earlier / name).exists())
            self.course.folder("submitted", student, version).rename(target)
            shutil.rmtree(self.course.folder("feedback", student, version), ignore_errors=True)


def _completed(new: Receipt, held: Receipt) -> Receipt:
    """The same files again, perhaps without the sheet: what was known stays known."""
    if not new.arrival.time and (held.arrival.time or not new.time_as_written):
        arrival = replace(new.arrival, time=held.arrival.time)
        new = replace(
            new, arrival=arrival, time_as_written=held.time_as_written, latest=held.latest
        )
    is_the_same_arrival = new.arrival.order in (0, held.arrival.order)
    return replace(
        new,
        arrival=replace(new.arrival, order=new.arrival.order or held.arrival.order),
        collected=held.collected if is_the_same_arrival else new.collected,
        digest=held.digest,
        late=held.late if new.late is None else new.late,
        confirmed=new.confirmed or held.confirmed,
    )
