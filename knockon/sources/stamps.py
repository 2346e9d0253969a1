"""A column of dates and times: LCD's, on local standard time, or those of METARs and TAFs, in UTC."""

import re

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from knockon.errors import UserError
from knockon.sources.clocks import Clock, read_clock
from knockon.sources.dates import date_part, read_days
from knockon.sources.distinct_values import DistinctValues
from knockon.sources.file_format import TextRows

Minutes = NDArray[np.datetime64]

TIME_OF_DAY = re.compile(r":|^\d{5}[.,]")  # a clock, or the fraction of a spreadsheet's day number


def read_stamps(text: TextRows, rows: pa.Table, field: str = "stamp", is_utc: bool = False) -> Minutes:
    """Each row's time, or NaT where it is blank. Any other text that is not a date and time is refused."""
    if is_utc and field == "stamp" and not DistinctValues.of(rows, field).where(TIME_OF_DAY.search).any():
        raise UserError(f"{text.file.name}: {text.headers[field]} has lost its times of day: export the file again")
    try:
        # Every row may have its own stamp, so the usual format is left to Arrow, which refuses one with a time zone.
        return np.asarray(rows[field].combine_chunks().cast(pa.string()).cast(pa.timestamp("s")), "datetime64[m]")
    except pa.ArrowInvalid, KeyError:
        stamps = DistinctValues.of(rows, field).used()
    clocks = stamps.map(_date_and_clock)
    days = read_days({clock.date_text for clock in clocks.values if clock}, text.file.name, text.date_order)
    if not days and field == "stamp":
        first = min(filter(None, stamps.values), default="")
        raise UserError(f"{text.file.name} has no date that can be read; its first is {first!r}")
    for stamp, clock in zip(stamps.values, clocks.values, strict=True):
        if clock and (clock.date_text not in days or (clock.utc_offset is not None and not is_utc)):
            zone = "" if is_utc else " in local standard time"
            raise UserError(f"{text.file.name}: the {text.headers[field]} {stamp!r} is not a date and time{zone}")
    times = clocks.map(
        lambda clock: (
            np.datetime64(days[clock.date_text], "m") + np.timedelta64(clock.minute - (clock.utc_offset or 0), "m")
        )
    )
    return np.asarray(np.array(times.values, "datetime64[m]").take(times.codes))


def count_by_month(times: Minutes) -> dict[str, int]:
    months, counts = np.unique(times[~np.isnat(times)].astype("datetime64[M]"), return_counts=True)
    return dict(zip(months.astype(str).tolist(), counts.tolist(), strict=True))


def months_of_stamps(text: TextRows) -> set[str]:
    return set(count_by_month(read_stamps(text, text.rows, is_utc=True))) if "stamp" in text.headers else set()


def _date_and_clock(text: str) -> Clock:
    """Spreadsheets leave out a time of midnight."""
    clock = read_clock(text)
    return clock if clock and clock.date_text else Clock(0, date_part(text))
