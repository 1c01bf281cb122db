"""Reads dates as people write them, and refuses those with two readings."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

from dateutil import parser

from .errors import Refusal

EXAMPLE = "Write it like 2027-03-01 23:59, with an offset such as -08:00 if you need one."
# What dateutil would misread or refuse, and the same in words that it knows.
RESPELLINGS = (
    (r"\b(?:UTC|GMT) ?(?=[+-]\d)", ""),  # it reads UTC+8 the POSIX way, as eight hours behind
    (r"(\d{4}) ?年 ?(\d+) ?月 ?(\d+) ?日", r"\1-\2-\3 "),
    (r"\(?(?:週|周|星期)[一二三四五六日天]\)?", " "),
    (r"上午 ?(\d+:[\d:]+)", r" \1 am"),
    (r"下午 ?(\d+:[\d:]+)", r" \1 pm"),
    (r"o'clock", ""),
    (r"(?<![a-z])([ap])\.? ?m\b\.?", r"\1m"),
    (r"(?<![:.\d])(\d\d?)\.(\d\d)(?= ?[ap]m)", r"\1:\2"),
    (r"(?<![:\d])(\d\d?) ?(?=[ap]m\b)", r"\1:00 "),  # or a deadline's :59 would be its minutes
    (r"(?<![:\d])(\d\d?) ?h(\d\d)\b", r"\1:\2"),
    (r"(?<![:\d])(\d\d?) ?h\b", r"\1:00"),
)


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def _refusal(text: str, problem: str) -> Refusal:
    return Refusal(f"The time {text!r} {problem}. {EXAMPLE}")


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """In a column of dates, if one such as 25/12/2027 shows it and none says otherwise."""
    dates = filter(None, (re.search(r"(?<![\d/.-])(\d\d?)[/.-](\d\d?)[/.-]\d", t) for t in texts))
    shown = {int(date[1]) > 12 for date in dates if max(int(date[1]), int(date[2])) > 12}
    return shown.pop() if len(shown) == 1 else None


@lru_cache(maxsize=4096)
def readings(
    text: str, zone_name: str, deadline: bool = False, day_first: bool | None = None
) -> tuple[datetime, ...]:
    """Naive UTC, as nbgrader stores it. There are two, in order, while the clocks change."""
    zone, named = ZoneInfo(zone_name), []

    def offset_only(name: str | None, offset: int | None) -> Any:
        if offset is None and name:
            named.append(name)
        return offset

    plain = " ".join(unicodedata.normalize("NFKC", text).split())
    for pattern, spelling in RESPELLINGS:
        plain = re.sub(pattern, spelling, plain, flags=re.I)
    orders = [False, True] if day_first is None else [day_first]
    try:
        found = {
            parser.parse(plain, default=default, dayfirst=order, tzinfos=offset_only)
            for default in (
                datetime(2000, 1, 1, *((23, 59, 59) if deadline else (0, 0, 0))),
                datetime(2004, 3, 3, *((23, 59, 59) if deadline else (1, 0, 0))),
            )
            for order in ([False] if re.match(r"\D*\d{4}", plain) else orders)
        }
    except (ValueError, OverflowError):
        raise _refusal(text, "cannot be read") from None
    if len(found) > 1:
        raise _refusal(text, "is incomplete, or could be read with day and month either way round")
    (moment,) = found
    got_default_minutes = deadline and ":" not in plain and moment.minute == 59
    if got_default_minutes and parser.parse(plain, ignoretz=True).hour == moment.hour:
        raise _refusal(text, "has an hour but no minutes")
    moments = [moment] if moment.tzinfo else [moment.replace(tzinfo=zone, fold=f) for f in (0, 1)]
    if named and not (moments := [m for m in moments if m.tzname() == named[0]]):
        raise _refusal(text, f"uses {named[0]}, which is not the course's zone ({zone_name}) then")
    return tuple(sorted({moment.astimezone(UTC).replace(tzinfo=None) for moment in moments}))


def parse_time(text: str, zone_name: str, deadline: bool = False) -> datetime:
    """A deadline lasts to the end of its minute or day."""
    moment, *others = readings(text, zone_name, deadline)
    if others:
        raise _refusal(text, f"falls in a change of the clocks in {zone_name}")
    return moment


def show_time(moment: datetime, zone_name: str) -> str:
    local = moment.replace(tzinfo=UTC).astimezone(ZoneInfo(zone_name))
    return local.strftime("%Y-%m-%d %H:%M %z")
