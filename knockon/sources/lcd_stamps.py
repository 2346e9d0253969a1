"""The DATE of LCD's reports, which is local standard time."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from knockon.errors import UserError
from knockon.sources.clocks import Clock, read_clock
from knockon.sources.dates import date_part, read_days
from knockon.sources.distinct_values import DistinctValues
from knockon.sources.file_format import TextRows

Minutes = NDArray[np.datetime64]


def read_stamps(text: TextRows, rows: pa.Table) -> Minutes:
    """Each row's time, or NaT where it is blank. Any other text that is not a local date and time is refused."""
    column = rows["stamp"].combine_chunks()
    try:
        # Every row has its own stamp, so NOAA's format is left to Arrow, which refuses one with a time zone.
        return np.asarray(column.cast(pa.string()).cast(pa.timestamp("s")), "datetime64[m]")
    except pa.ArrowInvalid:
        stamps = DistinctValues.of(rows, "stamp").used()
    clocks = stamps.map(_date_and_clock)
    days = read_days({clock.date_text for clock in clocks.values if clock}, text.file.name, text.date_order)
    if not days:
        first = min(filter(None, stamps.values), default="")
        raise UserError(f"{text.file.name} has no date that can be read; its first is {first!r}")
    for stamp, clock in zip(stamps.values, clocks.values, strict=True):
        if clock and (clock.date_text not in days or clock.utc_offset is not None):
            raise UserError(f"{text.file.name}: the DATE {stamp!r} is not a date and time in local standard time")
    times = clocks.map(lambda clock: np.datetime64(days[clock.date_text], "m") + np.timedelta64(clock.minute, "m"))
    return np.asarray(np.array(times.values, "datetime64[m]").take(times.codes))


def _date_and_clock(text: str) -> Clock:
    clock = read_clock(text)
    return (
        clock if clock and clock.date_text else Clock(0, date_part(text))
    )  # spreadsheets leave out a time of midnight
