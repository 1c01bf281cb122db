"""How late a hand-in is, worked out whenever it is needed, so an extension needs no regrading."""

import math
from datetime import datetime, timedelta

from ..model.handin import Receipt
from ..model.standing import Lateness, Timing


def _days(deadline: datetime, handed_in: datetime, grace: timedelta) -> int:
    overdue = handed_in.replace(microsecond=0) - deadline  # a deadline's last second is on time
    return math.ceil(overdue / timedelta(days=1)) if overdue > grace else 0


def lateness(
    grace_minutes: float,
    deadline: datetime | None,
    handed_in: datetime | None,
    receipt: Receipt | None,
    time_unreadable: bool,
) -> Lateness:
    grace = timedelta(minutes=grace_minutes)
    if not deadline:
        return Lateness(None, Timing.FLAG_NO_DUE_DATE) if receipt and receipt.late else Lateness()
    if handed_in:
        days = _days(deadline, handed_in, grace)
        if receipt and receipt.latest and _days(deadline, receipt.latest, grace) != days:
            return Lateness(None, Timing.CLOCK_CHANGE)
        return Lateness(days)
    if receipt and receipt.collected <= deadline + grace:
        return Lateness()  # it cannot have been handed in after we had it
    if time_unreadable or (receipt and receipt.time_unreadable):
        return Lateness(None, Timing.UNREADABLE)
    if receipt and receipt.late:
        return Lateness(None, Timing.FLAG_NO_TIME)
    if receipt is None or receipt.late is None:
        return Lateness(0, Timing.TIME_UNKNOWN)
    return Lateness()
