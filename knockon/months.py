"""Months are `YYYY-MM` strings, which sort in time order."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta

from knockon.errors import UserError

FIRST_MONTH = "1987-10"


def month_of(day: date) -> str:
    return f"{day.year:04}-{day.month:02}"


def this_month() -> str:
    return month_of(datetime.now(UTC))


def first_day(month: str) -> date:
    return date.fromisoformat(f"{month}-01")


def last_day(month: str) -> date:
    return first_day(shift(month, 1)) - timedelta(days=1)


def days_of(month: str) -> list[date]:
    return [first_day(month).replace(day=day) for day in range(1, last_day(month).day + 1)]


def shift(month: str, count: int) -> str:
    year, index = divmod(int(month[:4]) * 12 + int(month[5:]) - 1 + count, 12)
    return f"{year:04}-{index + 1:02}"


def as_ranges(months: Sequence[str]) -> str:
    """Such as "2024-01 to 2024-03, 2024-09"."""
    starts = [month for month in months if shift(month, -1) not in months]
    ends = [month for month in months if shift(month, 1) not in months]
    return ", ".join(start if start == end else f"{start} to {end}" for start, end in zip(starts, ends, strict=True))


def month_range(first: str, last: str) -> list[str]:
    for month in (first, last):
        if not re.fullmatch(r"[0-9]{4}-(0[1-9]|1[0-2])", month):
            raise UserError(f"{month!r} is not a month: write it as YYYY-MM, such as 2024-09")
        if not FIRST_MONTH <= month <= this_month():
            raise UserError(f"{month} is out of range: BTS records run from {FIRST_MONTH} to {this_month()}")
    if last < first:
        raise UserError(f"the last month, {last}, is before the first, {first}")
    months = [first]
    while months[-1] < last:
        months.append(shift(months[-1], 1))
    return months
