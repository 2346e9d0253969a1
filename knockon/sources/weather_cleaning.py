"""From staged reports to clean weather. Stored months and live forecasts both go through these steps.

The steps that compare a report with its neighbours run on sorted arrays here, since SQL would sort again for each.
"""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import Any

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection
from numpy.typing import NDArray

from knockon.schema import WEATHER
from knockon.schema.weather import MEASURES
from knockon.sources.airports import airport_code, standard_offset_min
from knockon.sources.clocks import DAY_MIN
from knockon.sources.distinct_values import DistinctValues
from knockon.sources.weather_reports import REPORTS
from knockon.storage.database import query, typed_rows

Ints = NDArray[np.int64]

DAYS_BEFORE, DAYS_AFTER = 10, 1  # with these margins, a month's features need no other month's weather
SYNOPTIC_REPEAT_MIN = 90
PER_AIRPORT = 2**32  # an airport's number times this, plus a minute, sorts by airport and then by time


def clean_weather(
    db: DuckDBPyConnection,
    files: Sequence[pa.Table],
    stations: Mapping[str, list[str]],
    month: str,
    days: tuple[date, date],
) -> str:
    """A query for the clean reports around some days, in order of airport and time, given each airport's stations.

    `files` has each file's staged reports. Where two have the same report, the earlier file's is used.
    """
    pieces = [_between(rows, days[0] - timedelta(DAYS_BEFORE), days[1] + timedelta(1 + DAYS_AFTER)) for rows in files]
    reports = pa.concat_tables([REPORTS.empty_table(), *pieces]).combine_chunks()
    stations = {airport_code(code): station for code, station in stations.items()}
    airports = sorted(stations)
    rows, airport = _rows_of_airports(reports, [stations[code] for code in airports])
    file_rank = np.repeat(np.arange(len(pieces)), [piece.num_rows for piece in pieces])[rows]
    utc_offset = np.array([standard_offset_min(code, month) for code in airports], np.int32)[airport]

    def column(name: str) -> NDArray[Any]:
        return np.asarray(reports[name].to_numpy()[rows])

    by_stamp = column("local_time").astype("datetime64[m]").astype(np.int64) - utc_offset
    by_stamp, observed = _corrected_times(by_stamp, column("utc_ddhhmm"), airport * len(pieces) + file_rank)
    kept = _without_synoptic_repeats(airport * PER_AIRPORT + by_stamp, column("is_synoptic"))
    ties = [file_rank, ~column("is_routine"), *(column(measure.name) for measure in MEASURES)]
    kept = _first_of_each_time(kept, airport * PER_AIRPORT + observed, ties)

    columns = dict(zip(reports.schema.names, reports.take(rows[kept]).columns, strict=True))
    columns["airport"] = pa.DictionaryArray.from_arrays(airport[kept].astype(np.int32), pa.array(airports, pa.string()))
    columns |= {"observed": observed[kept], "utc_offset": utc_offset[kept]}
    # Special reports hold running totals too, but the routine ones already cover their rain.
    totals = np.where(column("is_routine"), column("precipitation_mm"), np.nan)[kept]
    hours = airport[kept] * PER_AIRPORT + (observed[kept] + 59) // 60
    columns["rain_earlier_in_hour"] = _highest_earlier_total(hours, totals)
    db.register("distinct_reports", pa.table(columns))
    return typed_rows(WEATHER, query("staging/weather"))


def _between(reports: pa.Table, start: date, end: date) -> pa.Table:
    times = reports["local_time"].to_numpy()
    rows = np.flatnonzero((times >= np.datetime64(start, "us")) & (times <= np.datetime64(end, "us")))
    is_one_run = len(rows) and rows[-1] - rows[0] == len(rows) - 1
    return reports.slice(rows[0], len(rows)) if is_one_run else reports.take(rows)


def _rows_of_airports(reports: pa.Table, stations: list[list[str]]) -> tuple[Ints, Ints]:
    """The rows of each airport's stations in turn, and for each row the airport's place in the list."""
    keys = DistinctValues.of(reports, "station").sorted()
    by_station = {keys.values[code]: rows for code, rows in keys.rows_by_code().items()}
    none = np.zeros(0, np.int64)
    found = [np.sort(np.concatenate([by_station.get(key, none) for key in some]), kind="stable") for some in stations]
    return np.concatenate(found), np.repeat(np.arange(len(found)), [len(rows) for rows in found])


def _corrected_times(by_stamp: Ints, groups: NDArray[Any], source: Ints) -> tuple[Ints, Ints]:
    """The stamps on their file's true clock, and the times of observation.

    A report's own ddhhmmZ group outranks its stamp: version 2 stamps some an hour off around clock changes, and people
    convert whole files to UTC or to summer time. Reports with no group move with the others of their `source`.
    """
    rows = np.flatnonzero(~np.isnan(groups))
    day, hhmm = np.divmod(groups[rows].astype(np.int64), 10_000)
    earliest = by_stamp[rows] - DAY_MIN // 2
    nearest = (hhmm // 100 * 60 + hhmm % 100 - earliest) % DAY_MIN + earliest
    moved = nearest != by_stamp[rows]
    # A group that names another day, or no time at all, is garbled.
    dates = (nearest[moved] // DAY_MIN).astype("datetime64[D]")
    is_sound = (hhmm < 2400) & (hhmm % 100 < 60)
    is_sound[moved] &= (dates - dates.astype("datetime64[M]")).astype(np.int64) + 1 == day[moved]
    rows, nearest = rows[is_sound], nearest[is_sound]
    errors, sources, by_stamp = nearest - by_stamp[rows], source[rows], by_stamp.copy()
    for each in np.unique(sources[errors != 0]):
        usual_error = np.median(errors[slice(*sources.searchsorted([each, each + 1]))])
        by_stamp[slice(*source.searchsorted([each, each + 1]))] += round(usual_error / 60) * 60
    observed = by_stamp.copy()
    observed[rows] = nearest
    return by_stamp, observed


def _without_synoptic_repeats(times: Ints, is_synoptic: NDArray[Any]) -> Ints:
    """A synoptic report repeats the last aviation report, so it is kept only where there is no other kind."""
    order = np.argsort(times * 2 + is_synoptic, kind="stable")
    times, is_synoptic = times[order], is_synoptic[order]
    last_aviation = np.maximum.accumulate(np.where(is_synoptic, -PER_AIRPORT, times))
    return np.asarray(order[~is_synoptic | (times - last_aviation > SYNOPTIC_REPEAT_MIN)])


def _first_of_each_time(rows: Ints, times: Ints, ties: list[NDArray[Any]]) -> Ints:
    """One of the rows for each time, in order of time. The lowest in `ties` stays, and no value counts as highest."""
    rows = rows[np.argsort(times[rows], kind="stable")]
    is_first = np.diff(times[rows], prepend=-1) != 0
    is_tied = ~is_first | np.append(~is_first[1:], False)[: len(rows)]
    tied = rows[is_tied]
    rows[is_tied] = tied[np.lexsort([column[tied] for column in reversed([times, *ties])])]
    return np.asarray(rows[is_first])


def _highest_earlier_total(hours: Ints, totals: NDArray[np.floating]) -> NDArray[np.float64]:
    """For each report, the most rain that an earlier one has given for the same hour at the same airport."""
    low, high = WEATHER.bounds["precipitation_mm"]
    # Each hour is lifted above all those before it, so that one running maximum serves them all.
    floor = np.cumsum(np.diff(hours, prepend=-1) != 0) * (high + 1.0)
    lifted = floor + np.where((totals >= low) & (totals <= high), totals, 0)
    return np.asarray(np.maximum(np.append(0, np.maximum.accumulate(lifted))[:-1] - floor, 0))
