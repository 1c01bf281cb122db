"""Says whose each hand-in in a download is, or why that cannot be known."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain

from ..lms.platform import Bundle, Platform, Row
from ..model.handin import Origin, Receipt
from ..model.lms import Lms
from ..model.notices import Unplaced
from ..model.people import Directory, Student
from ..model.remarks import Remark
from ..model.text import folded, letters
from .roster import shown_id
from .sheets import Listed


@dataclass
class Ownership:
    students: list[str]
    group: str = ""
    told: bool = False


def people_on(listed: list[Listed]) -> dict[Student, Row]:
    """A row in doubt stands for itself, with no id, so that its work goes to nobody else."""
    return {next(iter(entry.students), entry.row.person): entry.row for entry in listed}


class Owners:
    def __init__(
        self,
        platform: Platform,
        directory: Directory,
        rows: dict[Student, Row],
        receipts: dict[str, Receipt],
        bundles: list[Bundle],
    ) -> None:
        self.platform, self.directory, self.rows = platform, directory, rows
        self.ids_suffice = platform.ids_suffice(bundles, list(rows.values()))
        self.groups: dict[str, list[Student]] = defaultdict(list)
        for student, row in rows.items():
            if letters(row.group):
                self.groups[letters(row.group)].append(student)
        self.filed: dict[Origin, dict[str, Receipt]] = defaultdict(dict)
        for student_id, receipt in receipts.items():
            self.filed[receipt.origin][student_id] = receipt
        self.is_in_groups = any(receipt.group for receipt in receipts.values())
        self.anonymous = {
            receipt.arrival.order: {student: receipt}
            for student, receipt in receipts.items()
            if receipt.arrival.order and not receipt.origin.label
        }

    def filed_before(self, bundle: Bundle, content: Callable[[], str]) -> dict[str, Receipt]:
        """An LMS's name always means the same people, but anyone may send a final.ipynb."""
        # An upload keeps its number when Canvas reveals who made it.
        found = self.filed.get(bundle.origin) or self.anonymous.get(bundle.order, {})
        return {
            student: receipt
            for student, receipt in found.items()
            if bundle.origin.lms is not Lms.PLAIN or receipt.arrival.content == content()
        }

    def of(self, bundle: Bundle, before: dict[str, Receipt]) -> Ownership | Remark:
        if told := {student: receipt for student, receipt in before.items() if receipt.told}:
            return Ownership(list(told), next(iter(told.values())).group, told=True)
        holders = bundle.named
        if holders is None:
            holders = list(dict.fromkeys(chain(*map(self.directory.holders, bundle.ids))))
        own = [
            student for student in holders if self.ids_suffice or self._could_be(bundle, student)
        ]
        members = self._members(bundle.origin.label)
        if members and not (own and bundle.origin.lms is Lms.PLAIN):
            groups = {self.rows[member].group for member in members}
            return self._checked(bundle, members, groups.pop(), is_unique=not groups)
        if not self.groups and (team := {s: r for s, r in before.items() if r.group}):
            return Ownership(list(team), next(iter(team.values())).group)
        own = own or [s for s in holders if s.id in before and before[s.id].confirmed]
        if own:
            return self._checked(bundle, own, "", is_unique=len(own) == 1)
        if holders:
            whose = holders[0].name or shown_id(holders[0])
            return Remark(Unplaced.GROUP, (str(bundle.origin), whose))
        has_an_id = bundle.ids or bundle.named is not None
        code = Unplaced.NOT_LISTED if has_an_id else Unplaced.NO_ID
        return Remark(code, (str(bundle.origin), ", ".join(bundle.files)))

    def _could_be(self, bundle: Bundle, student: Student) -> bool:
        row = self.rows.get(student)
        name = (row.person.name or row.alias) if row else student.name
        if not name and self.is_in_groups and student.only_in:
            return False  # its number may be a group's
        return self.platform.could_be(bundle.origin, name)

    def _members(self, label: str) -> list[Student]:
        """Downloads drop a name's punctuation, so that counts only where it tells two apart."""
        members = self.groups.get(letters(label), [])
        return [s for s in members if folded(self.rows[s].group) == folded(label)] or members

    def _checked(
        self, bundle: Bundle, students: list[Student], group: str, is_unique: bool
    ) -> Ownership | Remark:
        details = str(bundle.origin), ", ".join(map(shown_id, students))
        if not is_unique:
            return Remark(Unplaced.SEVERAL, details)
        if not all(student.id for student in students):
            return Remark(Unplaced.DOUBTFUL_ROW, details)
        return Ownership([student.id for student in students], group)
