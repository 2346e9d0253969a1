"""Times of day, with the date or the time zone that a cell may also give."""

import re
from typing import NamedTuple

from knockon.sources.values import remembering, whole_number

DAY_MIN = 1440
LATEST_HOUR = 30
ZONE_HOURS = {"Z": 0, "UTC": 0, "GMT": 0, "AST": -4, "EDT": -4, "EST": -5, "CDT": -5, "CST": -6, "MDT": -6, "MST": -7}
ZONE_HOURS |= {"PDT": -7, "PST": -8, "AKDT": -8, "AKST": -9, "HST": -10}
ZONE_NAME = "|".join(ZONE_HOURS)
CLOCK_FACE = re.compile(
    r"(?:(?P<date>.{6,30}?)(?:T|[ ,]+))?"
    r"(?P<hour>\d\d?)(?::(?P<minute>[0-5]\d)(?::[0-5]\d(?:[.,]\d+)?)?|(?= ?[AP]))"
    r"(?: ?(?P<half>[AP])\.?M\.?)?"
    rf"(?: ?(?P<zone>{ZONE_NAME}|(?P<sign>[-+])(?P<zone_hours>0\d|1[0-4])(?::?(?P<zone_minutes>[0-5]\d))?))?",
    re.ASCII,
)
DAY_NUMBER = re.compile(r"(\d{5})[.,](\d+)", re.ASCII)  # as a spreadsheet holds a date and time
DAYS_LATER = re.compile(r"(.*[\dM]) ?\(?([-+][12])\)?", re.ASCII)  # as timetables write an arrival on the next day
# The dates that spreadsheets and databases give to a time that has none.
NO_DATE = re.compile(r".*\b(?:1899|1900|1904|1970)\b.*")


class Clock(NamedTuple):
    minute: int  # after midnight; 1440 ends the day
    date_text: str | None = None
    days_later: int | None = None  # than the flight's date
    utc_offset: int | None = None

    @property
    def is_stamp(self) -> bool:
        """Whether it has its own day or zone."""
        return (self.date_text, self.days_later, self.utc_offset) != (None, None, None)


@remembering
def read_clock(text: str) -> Clock | None:
    """Such as 0605, 6:05 PM, 00:30+1, 1830Z or 2024-09-09T18:30Z."""
    text = re.sub(rf"(?<![\d:.])(\d\d)(\d\d)(?= ?(?:{ZONE_NAME})$)", r"\1:\2", text.upper())
    if match := DAYS_LATER.fullmatch(text):
        clock = read_clock(match[1])
        return Clock(clock.minute, days_later=int(match[2])) if clock and not clock.is_stamp else None
    if (hhmm := whole_number(text)) is not None:
        return _without_date(hhmm // 100 * 60 + hhmm % 100) if hhmm >= 0 and hhmm % 100 < 60 else None
    if match := DAY_NUMBER.fullmatch(text):
        return Clock(round(float(f"0.{match[2]}") * DAY_MIN), match[1])
    match = CLOCK_FACE.fullmatch(text)
    return _from_face(match) if match else None


def _without_date(minute: int) -> Clock | None:
    """Some sources count on past midnight, so that 2530 is half past one on the next day."""
    if minute <= DAY_MIN:
        return Clock(minute)
    return Clock(minute - DAY_MIN, days_later=1) if minute < LATEST_HOUR * 60 else None


def _from_face(match: re.Match[str]) -> Clock | None:
    hour, date_text = int(match["hour"]), match["date"]
    if match["half"]:
        if hour > 12:
            return None
        hour = hour % 12 + (12 if match["half"] == "P" else 0)
    minute = hour * 60 + int(match["minute"] or 0)
    if date_text is None or NO_DATE.fullmatch(date_text):
        if not match["zone"]:
            return _without_date(minute)
        # Without a date, 10:00-11:45 is a span of time. A database's empty date makes its zone meaningless.
        if date_text or match["sign"]:
            return None
    if minute > DAY_MIN:
        return None
    if not match["sign"]:
        return Clock(minute, date_text, utc_offset=60 * ZONE_HOURS[match["zone"]] if match["zone"] else None)
    offset = int(match["zone_hours"] or 0) * 60 + int(match["zone_minutes"] or 0)
    return Clock(minute, date_text, utc_offset=-offset if match["sign"] == "-" else offset)
