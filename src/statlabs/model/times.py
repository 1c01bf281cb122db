"""Reads dates as people write them, and refuses those with two readings."""

import re
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from dateutil import parser

from .errors import Refusal

EXAMPLE = "Write it like 2027-03-01 23:59, with an offset such as -08:00 if you need one."


def parse_time(text: str, zone_name: str, deadline: bool = False) -> datetime:
    """Naive UTC, as nbgrader stores it. A deadline lasts to the end of its minute or day."""
    zone, named = ZoneInfo(zone_name), []

    def refuse(problem: str) -> Refusal:
        return Refusal(f"The time {text!r} {problem}. {EXAMPLE}")

    def offset_only(name: str | None, offset: int | None) -> Any:
        if offset is None and name:
            named.append(name)
        return offset

    # dateutil reads UTC+8 the POSIX way, as eight hours behind.
    plain = re.sub(r"\b(?:UTC|GMT) ?(?=[+-]\d)", "", " ".join(text.split()), flags=re.I)
    year_first = bool(re.match(r"\d{4}", plain))
    try:
        readings = {
            parser.parse(plain, default=default, dayfirst=day_first, tzinfos=offset_only)
            for default in (
                datetime(2000, 1, 1, *((23, 59, 59) if deadline else (0, 0, 0))),
                datetime(2004, 3, 3, *((23, 59, 59) if deadline else (1, 0, 0))),
            )
            for day_first in (False, not year_first)
        }
    except (ValueError, OverflowError):
        raise refuse("cannot be read") from None
    if len(readings) > 1:
        raise refuse("is incomplete, or could be read with day and month either way round")
    (moment,) = readings
    if deadline and re.search(r"(?<![:\d])\d\d? ?[ap]m", plain, re.I):
        moment = moment.replace(minute=0)  # "5pm" has no minutes for the default to fill
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=zone)
        if named:
            folds = [moment.replace(fold=fold) for fold in (0, 1)]
            matching = [candidate for candidate in folds if candidate.tzname() == named[0]]
            if not matching:
                raise refuse(f"uses {named[0]}, which is not the course's zone ({zone_name}) then")
            moment = matching[0]
        elif moment.utcoffset() != moment.replace(fold=1).utcoffset():
            raise refuse(f"falls in a change of the clocks in {zone_name}")
    return moment.astimezone(UTC).replace(tzinfo=None)


def show_time(moment: datetime, zone_name: str) -> str:
    local = moment.replace(tzinfo=UTC).astimezone(ZoneInfo(zone_name))
    return local.strftime("%Y-%m-%d %H:%M %z")
