"""The parser of each field of a flight. Each is given tidied text, and returns None if it cannot read all of it."""

import re
from collections.abc import Callable
from datetime import date
from typing import Any

from knockon.schema.flights import CAUSES
from knockon.sources.airports import airport_code
from knockon.sources.carriers import CODE_PATTERN, IATA_CODES
from knockon.sources.clocks import Clock, read_clock
from knockon.sources.dates import read_day
from knockon.sources.values import flag, remembering, whole_number

# Copies of BTS's records spell the codes out. E is for the events that airlines stop reporting as their own in 2027.
CANCELLATION_CAUSES = {
    "carrier": ("A", "CARRIER", "AIRLINE", "AIRLINE/CARRIER"),
    "weather": ("B", "WEATHER"),
    "nas": ("C", "NAS", "NATIONAL AIR SYSTEM"),
    "security": ("D", "SECURITY"),
    "section_511b": ("E",),
}
# Words such as UNKNOW and TBD, spreadsheet errors, and numbers that stand for nothing.
PLACEHOLDER_TAIL = re.compile(r"\D*|#.*|ERR:\d+|.*NKNO.*|\W*N?[0.]+\W*|-\d+|9{4,}|\d[.,]\d+E\+\d+")
# A few aircraft have no digit: foreign ones such as C-FABC, and some in BTS's early years, such as NCHD.
TAIL_OF_LETTERS = re.compile("[A-Z]{1,2}-[A-Z]{3,4}|N(?!O|KNO|EED|EXT)[A-Z]{3,5}")


def carrier(text: str) -> str | None:
    """A code that several airlines have used reads "OH (1)" for the earlier ones."""
    match = re.fullmatch(r"[\s\"'.]*([A-Z0-9]{2})[\s\"'.]*(?:\(\d+\))?", text.upper())
    return match[1] if match else IATA_CODES.get(text.upper())


def flight_number(text: str) -> int | None:
    """Such as 100, AA100 or AAL 100. The code may be a partner's, so it does not change the carrier."""
    return _within(whole_number(re.sub(rf"^(?:{CODE_PATTERN})[ -]?(?=\d+$)", "", text.upper())), 0, 99_999)


@remembering
def tail(text: str) -> str | None:
    name = text.upper()
    if PLACEHOLDER_TAIL.fullmatch(name) and not TAIL_OF_LETTERS.fullmatch(name):
        return None
    return f"N{name}" if re.fullmatch(r"[1-9]\d{0,3}[A-Z]{1,2}", name) else name  # Allegiant omits the N


@remembering
def clock(text: str) -> Clock | None:
    read = read_clock(text)
    return None if read and read.date_text and not day_of_stamp(read.date_text, is_day_first=False) else read


def day_of_stamp(text: str, is_day_first: bool) -> date | None:
    """In the order asked for, if the text can be read that way."""
    day = read_day(text, is_day_first) or read_day(text, not is_day_first)
    return day if day and 1970 < day.year < 2200 else None


def ground_minutes(text: str) -> int | None:
    return _within(whole_number(text), 0, 1439)


def cancellation_cause(text: str) -> str | None:
    return next((cause for cause, codes in CANCELLATION_CAUSES.items() if text.upper() in codes), None)


def state_of_city(city: str) -> str | None:
    match = re.fullmatch(r".+, ([A-Z]{2})", city)
    return match[1] if match else None


def _within(number: int | None, low: int, high: int) -> int | None:
    return number if number is not None and low <= number <= high else None


CLOCKS = ("sched_dep_time", "sched_arr_time", "dep_time", "arr_time", "first_dep_time", "est_dep_time", "est_arr_time")
DELAYS = ("dep_delay", "arr_delay", "dep_delay_clipped", "arr_delay_clipped", "diverted_arr_delay")
CAUSE_DELAYS = tuple(f"{cause}_delay" for cause in CAUSES)
GROUND_TIMES = ("taxi_out", "taxi_in", "gate_return_total", "gate_return_longest")
PARSERS: dict[str, Callable[[str], Any]] = {
    "carrier": carrier,
    "flight_number": flight_number,
    "origin": airport_code,
    "dest": airport_code,
    "cancellation_code": cancellation_cause,
    **dict.fromkeys(CLOCKS, clock),
    **dict.fromkeys(("sched_elapsed", *DELAYS, *CAUSE_DELAYS), whole_number),
    **dict.fromkeys(GROUND_TIMES, ground_minutes),
    **dict.fromkeys(("cancelled", "diverted", "codeshare_swap"), flag),
}
