"""A time zone over a few weeks, in which its clocks change at most once."""

from bisect import bisect_left
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

MARGIN_DAYS = 3


class Offsets(NamedTuple):
    """Minutes ahead of UTC, before and from the minute of the change. SQL reads this as a struct."""

    before: int
    after: int
    changes_at: int


@lru_cache(4096)
def offsets_between(time_zone: str, first_day: date, last_day: date) -> Offsets:
    def offset_at(minute: int) -> int:
        moment = datetime.fromtimestamp(minute * 60, ZoneInfo(time_zone))
        return (moment.utcoffset() or timedelta()) // timedelta(minutes=1)

    start, end = ((day - date(1970, 1, 1)).days for day in (first_day, last_day))
    minutes = range((start - MARGIN_DAYS) * 1440, (end + 1 + MARGIN_DAYS) * 1440)
    before = offset_at(minutes[0])
    unchanged = bisect_left(minutes, True, key=lambda minute: offset_at(minute) != before)
    return Offsets(before, offset_at(minutes[-1]), minutes[0] + unchanged)
