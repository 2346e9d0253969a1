"""Dates as publishers and spreadsheets write them. The order of day and month is settled once for a whole file."""

import re
from collections.abc import Iterable, Mapping
from datetime import date, datetime, time, timedelta

import dateutil.parser

from knockon.errors import UserError
from knockon.sources.clocks import read_clock
from knockon.sources.values import remembering
from knockon.storage.settings import DateOrder

SPREADSHEET_EPOCH = date(1899, 12, 30)
YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)|(\d{4})(\d\d)(\d\d)")
YEAR_LAST = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)")


@remembering
def date_part(text: str) -> str:
    """A date without its time of day. A time in a named zone stays on, because it may be another day at the airport."""
    clock = read_clock(text)
    if clock and clock.date_text and (clock.utc_offset is None or clock.minute == 0):
        return clock.date_text
    return re.sub(r"^(\d{5})[.,]0+$", r"\1", text)


def read_days(
    date_texts: Iterable[str], file: str, order: DateOrder | None = None, months: Mapping[str, int] | None = None
) -> dict[str, date]:
    """The date of each text that can be read. `months` has the month number that the text's row gives, if any."""
    texts = sorted(date_texts)
    month_first, day_first = (
        {text: day for text in texts if (day := read_day(text, is_day_first))} for is_day_first in (False, True)
    )
    if month_first == day_first:
        return month_first

    def evidence(days: dict[str, date]) -> tuple[int, int]:
        """How many of the dates agree with their month column, and how many could be read at all."""
        return sum((months or {}).get(text) == day.month for text, day in days.items()), len(days)

    if evidence(month_first) != evidence(day_first):
        return max(month_first, day_first, key=evidence)
    if order:
        return day_first if order == "day-first" else month_first
    if all("." in text for text in day_first):
        return day_first  # no locale writes month.day.year
    # Read the wrong way round, a run of days becomes one day from each of several months.
    if _is_run_of_days(month_first) != _is_run_of_days(day_first):
        return max(month_first, day_first, key=_is_run_of_days)
    text = next(text for text in texts if month_first.get(text) != day_first.get(text))
    raise UserError(
        f"{file}: the date {text!r} could have its month or its day first: "
        'set date_order to "month-first" or "day-first" in knockon.toml'
    )


def _is_run_of_days(days: dict[str, date]) -> bool:
    return (max(days.values()) - min(days.values())).days < 2 * len(days)


@remembering
def read_day(text: str, is_day_first: bool) -> date | None:
    try:
        if match := YEAR_FIRST.fullmatch(text):
            return date(*(int(part) for part in match.groups() if part))
        if match := YEAR_LAST.fullmatch(text):
            first, second, year = map(int, match.groups())
            century = 0 if year >= 100 else 1900 if year >= 87 else 2000
            return date(century + year, *((second, first) if is_day_first else (first, second)))
        if re.fullmatch(r"\d{5}", text):
            return SPREADSHEET_EPOCH + timedelta(days=int(text))
        if re.search("[A-Za-z]{3}", text) and ":" not in text:
            # With two different defaults, a part that the text lacks shows as a difference.
            defaults = (datetime(2000 + n, n, n) for n in (1, 2))
            one, other = (dateutil.parser.parse(text, default=default, dayfirst=True) for default in defaults)
            return one.date() if one == other and one.time() == time() else None
    except ValueError, OverflowError:
        pass
    return None
