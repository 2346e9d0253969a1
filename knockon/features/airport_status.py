"""Count each airport's departures by the hour, on a grid with a row for each airport and a column for each hour."""

from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from knockon.months import first_day
from knockon.rules import HISTORY_DAYS, HISTORY_READ_DAYS
from knockon.sources.airports import airports
from knockon.storage.arrow_columns import minutes_of
from knockon.storage.locks import LIBRARY_LOCK
from knockon.storage.partitions import PartitionSet

COLUMNS = ("flight_date", "origin", "sched_dep_utc", "dep_utc")
WINDOW_HOURS = HISTORY_DAYS * 24


def status_of_month(flights: PartitionSet, month: str) -> pa.Table:
    """`flights` ends with the month."""
    rows = flights.read(COLUMNS, first_day(month) - timedelta(days=HISTORY_READ_DAYS))
    return status_rows(rows, first_day(month), {code: airport.time_zone for code, airport in airports().items()})


def status_rows(flights: pa.Table, start: date, time_zones: Mapping[str, str]) -> pa.Table:
    """Every hour from a day to the last flight's, on each airport's clock, with windows that end as the hour starts.

    `flights` has COLUMNS, and includes the weeks before.
    """
    with LIBRARY_LOCK:
        from scipy.ndimage import maximum_filter1d

    origin, day = pc.dictionary_encode(flights["origin"]).combine_chunks(), flights["flight_date"].to_numpy()
    airport, codes = np.asarray(origin.indices, np.int64), origin.dictionary.to_pylist()
    end = np.append(day, np.datetime64(start)).max().item() + timedelta(days=1)
    # The grid reaches a day beyond both ends, for the time zones.
    first_hour = _hour_of_midnight(start, "UTC") - WINDOW_HOURS - 24
    width = _hour_of_midnight(end, "UTC") + 24 - first_hour

    def by_hour(minutes: NDArray[np.float64], amounts: NDArray[np.float64] | None = None) -> NDArray[np.int32]:
        hours = np.floor(minutes / 60) - first_hour
        is_on_grid = (hours >= 0) & (hours < width)
        cells = airport[is_on_grid] * width + hours[is_on_grid].astype(np.int64)
        sums = np.bincount(cells, None if amounts is None else amounts[is_on_grid], len(codes) * width)
        return sums.astype(np.int32).reshape(-1, width)

    sched_dep, dep = minutes_of(flights["sched_dep_utc"]), minutes_of(flights["dep_utc"])
    density, delay = by_hour(sched_dep), by_hour(dep, np.maximum(dep - sched_dep, 0))
    most_so_far = maximum_filter1d(by_hour(dep), WINDOW_HOURS, mode="constant", origin=(WINDOW_HOURS - 1) // 2)

    is_served = np.bincount(airport[day >= np.datetime64(start)], minlength=len(codes)) > 0
    served = sorted(
        (at for at, code in enumerate(codes) if is_served[at] and code in time_zones), key=codes.__getitem__
    )
    spans = [np.arange(*(_hour_of_midnight(each, time_zones[codes[at]]) for each in (start, end))) for at in served]
    rows = np.repeat(np.array(served, np.int32), [len(span) for span in spans])
    hours = np.concatenate([np.zeros(0, np.int64), *spans])
    columns = hours - first_hour
    peak = most_so_far[rows, columns - 1]
    return pa.table(
        {
            "airport": pa.DictionaryArray.from_arrays(rows, origin.dictionary),
            "hour_utc": hours.astype("datetime64[h]").astype("datetime64[us]"),
            "peak_capacity": pa.array(peak, mask=peak == 0),
            "density": density[rows, columns],
            "utilisation": pa.array((density[rows, columns] / peak.clip(1)).astype(np.float32), mask=peak == 0),
            "delay_past_hour_min": delay[rows, columns - 1],
        }
    )


def _hour_of_midnight(day: date, time_zone: str) -> int:
    return int(datetime.combine(day, time(), ZoneInfo(time_zone)).timestamp()) // 3600
