"""How late a hand-in is, worked out whenever it is needed, so an extension needs no regrading."""

import math
from datetime import datetime, timedelta

from ..model.handin import Receipt
from ..model.standing import Lateness, Timing


def lateness(
    grace_minutes: float,
    deadline: datetime | None,
    handed_in: datetime | None,
    receipt: Receipt | None,
    time_unreadable: bool,
) -> Lateness:
    grace = timedelta(minutes=grace_minutes)
    if deadline and handed_in:
        overdue = handed_in - deadline
        return Lateness(math.ceil(overdue / timedelta(days=1)) if overdue > grace else 0)
    if deadline and receipt and receipt.collected <= deadline + grace:
        return Lateness()  # it cannot have been handed in after we had it
    if receipt and receipt.late:
        return Lateness(None, Timing.FLAG_NO_TIME if deadline else Timing.FLAG_NO_DUE_DATE)
    if deadline and time_unreadable:
        return Lateness(None, Timing.UNREADABLE)
    if deadline and (receipt is None or receipt.late is None):
        return Lateness(0, Timing.TIME_UNKNOWN)
    return Lateness()
