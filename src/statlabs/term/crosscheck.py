"""Gives each row of a sheet its standing, and withholds a grade that the sheet contradicts."""

from contextlib import suppress
from dataclasses import replace

from ..lms.platform import Row, Status
from ..lms.platforms import Sheet
from ..model.errors import Refusal
from ..model.handin import Receipt
from ..model.remarks import Remark
from ..model.standing import Because, Standing, State
from ..model.times import readings
from ..store.course import Course
from .roster import shown_id
from .sheets import Listed
from .standing import missing


class SheetCheck:
    def __init__(
        self, course: Course, sheet: Sheet, lab: str, found: list[Standing], penalise: bool
    ) -> None:
        self.platform, self.lab, self.zone = sheet.platform, lab, course.settings.timezone
        self.has_a_penalty = penalise and bool(course.settings.penalty_per_day)
        self.standings = {standing.student: standing for standing in found}
        self.filed = {s for v in course.versions(lab) for s in course.students_who_submitted(v)}

    def standing_of(self, entry: Listed) -> Standing:
        row, person = entry.row, next(iter(entry.students), entry.row.person)
        own = [self.standings[s.id] for s in entry.students if s.id in self.standings]
        active = [standing for standing in own if standing.state is not State.MISSING]
        absent = replace(missing(shown_id(person), person.name), lab=self.lab)
        standing = next(iter(active + own), absent)
        if entry.is_doubtful or len(active) > 1:
            return _withheld(standing, Because.TWO_RECORDS)
        if standing.state is State.MISSING:
            is_unseen = row.status is Status.SUBMITTED and standing.student not in self.filed
            return _withheld(standing, Because.NOT_COLLECTED) if is_unseen else standing
        receipt = standing.receipt
        if not receipt or receipt.origin.lms is not self.platform.lms or receipt.told:
            return standing
        is_decided = standing.state in (State.SETTLED, State.EXCUSED)
        if not is_decided and self._is_not_theirs(row, receipt):
            return _withheld(standing, Because.SHEET_DISAGREES)
        if standing.state is State.GRADED and self._is_out_of_date(row, standing, receipt):
            return _withheld(standing, Because.NOT_COLLECTED)
        return standing

    def _is_not_theirs(self, row: Row, receipt: Receipt) -> bool:
        if receipt.group:
            return bool(row.alias) and row.group != receipt.group
        if receipt.confirmed:
            return False
        is_another = not self.platform.could_be(receipt.origin, row.person.name or row.alias)
        return is_another or row.status in (Status.DRAFT, Status.NOTHING)

    def _is_out_of_date(self, row: Row, standing: Standing, receipt: Receipt) -> bool:
        if row.status is not Status.SUBMITTED:
            return False
        if not receipt.arrival.time:
            return self.has_a_penalty and bool(row.late) and not standing.handed_in
        with suppress(Refusal):
            return readings(row.handed_in, self.zone)[0] > receipt.arrival.time
        return False


def _withheld(standing: Standing, because: Because) -> Standing:
    return replace(standing, state=State.HELD, because=Remark(because), marks={}, raw=None)
