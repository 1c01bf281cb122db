"""Gives each student at most one of a download's hand-ins, and takes back those given wrongly."""

from collections import defaultdict
from dataclasses import dataclass, replace

from ..lms.platform import Bundle
from ..model.errors import Refusal
from ..model.handin import Origin
from ..model.lms import Lms
from ..model.notices import Notice, Unplaced
from ..model.people import IdKind
from ..model.remarks import Remark
from ..model.text import folded
from ..store.handins import digest_of
from .filing import Cabinet
from .owners import Owners, Ownership
from .roster import Roster


@dataclass
class Claim:
    bundle: Bundle
    ownership: Ownership
    told_now: bool


def named_in(wish: str, bundles: list[Bundle]) -> tuple[Origin, list[str]]:
    """The hand-in and the students of an --assign."""
    name, _, students = wish.rpartition("=")
    origins = [bundle.origin for bundle in bundles]
    meant = [each for each in origins if folded(name) in (folded(str(each)), folded(each.label))]
    if len(meant) != 1:
        raise Refusal(
            f"--assign {wish} names {len(meant)} hand-ins. Write NAME=ID or NAME=ID,ID, "
            "with the name that collect shows."
        )
    return meant[0], students.split(",")


@dataclass
class Claims:
    roster: Roster
    cabinet: Cabinet
    owners: Owners
    unplaced: list[Remark]

    def by_student(
        self, bundles: list[Bundle], assigned: dict[Origin, Ownership]
    ) -> dict[str, Claim]:
        claims: dict[str, list[Claim]] = defaultdict(list)
        for bundle in bundles:
            if claim := self._claim(bundle, assigned.get(bundle.origin)):
                for student in claim.ownership.students:
                    claims[student].append(claim)
        single = {student: self._only_one(student, own) for student, own in claims.items()}
        return {student: claim for student, claim in single.items() if claim}

    def _claim(self, bundle: Bundle, assigned: Ownership | None) -> Claim | None:
        before = self.owners.filed_before(bundle, lambda: digest_of({**bundle.read()}))
        found = assigned or self.owners.of(bundle, before)
        if isinstance(found, Remark):
            self.unplaced.append(found)
            return None
        for student, receipt in before.items():
            is_known_now = self.owners.rows or receipt.origin != bundle.origin
            was_a_guess = is_known_now and not (receipt.confirmed or receipt.told)
            if student not in found.students and (assigned or was_a_guess):
                self._take_back(student, bundle.origin, found.students[0])
        return Claim(bundle, found, told_now=bool(assigned))

    def _take_back(self, student: str, origin: Origin, owner: str) -> None:
        """If a number stood in for the owner, its marks go with the hand-in."""
        holder = self.roster.students[student]
        if holder.only_in and not self.cabinet.present(owner):
            # Moodle's number was a group's, or it would have matched the owner's row.
            ids = tuple(each for each in holder.ids if each.kind is not IdKind.PARTICIPANT)
            if self.roster.merge(replace(holder, ids=ids), self.roster.students[owner]):
                self.cabinet.reload()
                return
        self.cabinet.withdraw(student)
        self.roster.notes.append(Remark(Notice.WITHDRAWN, (student, str(origin))))

    def _only_one(self, student: str, claims: list[Claim]) -> Claim | None:
        """A student's loose files are one hand-in, but an LMS gives each student only one."""
        first, *others = claims
        if not others:
            return first
        if first.bundle.origin.lms is Lms.PLAIN and not any(c.ownership.group for c in claims):
            whole = replace(first.bundle, files={})
            for claim in claims:
                for name, read in claim.bundle.files.items():
                    whole.add(name, read)
            return replace(first, bundle=whole)
        told = [c for c in claims if c.told_now] or [c for c in claims if c.ownership.told]
        if len(told) == 1:
            return told[0]
        names = " and ".join(str(claim.bundle.origin) for claim in claims)
        self.unplaced.append(Remark(Unplaced.TWO_HAND_INS, (names, student)))
        return None
