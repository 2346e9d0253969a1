"""Parse a file of NOAA's Local Climatological Data into reports in metric units, still on local standard time."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from knockon.sources import lcd_fields
from knockon.sources.distinct_values import DistinctValues, damage_notes, unreadable_notes
from knockon.sources.file_format import ParsedFile, Parser, TextRows
from knockon.sources.lcd_fields import CONDITIONS, MEASURES
from knockon.sources.lcd_stations import Floats, StationRows
from knockon.sources.stamps import Minutes, count_by_month, read_stamps
from knockon.sources.stations import Station
from knockon.sources.values import measure
from knockon.sources.weather_reports import REPORTS

# Version 2 stamps its daily and monthly summaries at 00:00, where a join on time would see the whole day ahead.
NOT_REPORTS = ("SOD", "SOM", "REPORT_TYPE", "REPORTTPYE")
ROUTINE_TYPES = ("FM-15", "SY-MT", "SAO", "AUTO")
TEMPERATURES = ("temperature", "temperature_c", "temperature_f")
SAMPLE_REMARKS = 50
LOSSES = {
    TEMPERATURES: "temperature",
    ("wind_speed",): "wind",
    ("visibility",): "visibility",
    ("precipitation",): "precipitation",
    ("sky",): "cloud and ceiling",
    ("present_weather",): "thunder, snow and the like",
}


def parse_lcd(text: TextRows) -> ParsedFile:
    rows = _reports(text.rows)
    if not rows.num_rows:
        return ParsedFile(REPORTS.empty_table(), {})
    times = read_stamps(text, rows)
    in_time_order = np.argsort(times, kind="stable")[: np.count_nonzero(~np.isnat(times))]
    if not np.array_equal(in_time_order, np.arange(rows.num_rows)):
        rows, times = rows.take(in_time_order), times[in_time_order]
    values = {field: DistinctValues.of(rows, field).map(parse).floats() for field, parse in MEASURES.items()}

    ids = DistinctValues.of(rows, "station").map(lcd_fields.station_id).sorted()
    stations: dict[str | None, Station] = {}
    is_metric, routine_minute = np.zeros(len(ids.values), bool), np.zeros(len(ids.values), int)
    for code, station in _by_station(text, rows, ids, times, values).items():
        stations[ids.values[code]], is_metric[code] = station.identify(), station.is_metric()
        routine_minute[code] = station.routine_minute()
    keys = DistinctValues([stations[id].key if id in stations else None for id in ids.values], ids.codes)

    columns = {"station": keys.text(), "local_time": times.astype("datetime64[us]"), "utc_ddhhmm": time_groups(rows)}
    columns |= _kinds(rows, times, routine_minute.take(ids.codes)) | _conditions(rows)
    for name, numbers in _in_metric_units(rows, values, is_metric.take(ids.codes)).items():
        columns[name] = pa.array(numbers.astype(np.float32), from_pandas=True)
    months = sorted({month for station in stations.values() for month in station.months})
    counts = np.diff(times.searchsorted(np.array(months, "datetime64[m]")), append=len(times)).tolist()
    reports = pa.table([columns[name] for name in REPORTS.names], schema=REPORTS)
    return ParsedFile(reports, dict(zip(months, counts, strict=True)), list(stations.values()), _notes(text, rows))


def months_in(text: TextRows) -> set[str]:
    times = read_stamps(text, _reports(text.rows)) if "stamp" in text.headers else np.array([], "datetime64[m]")
    return set(count_by_month(times))


def _reports(rows: pa.Table) -> pa.Table:
    """The rows that hold an observation."""
    has_weather = DistinctValues.of(rows, "sky").where(lambda layers: ":" in layers)
    has_weather |= DistinctValues.of(rows, "present_weather").where(lambda groups: "|" in groups)
    for field in (*TEMPERATURES, "wind_speed", "visibility", "humidity", "precipitation"):
        has_weather |= DistinctValues.of(rows, field).map(measure).where()
    is_summary = DistinctValues.of(rows, "report_type").where(lambda kind: kind.upper() in NOT_REPORTS)
    is_report = has_weather & ~is_summary & ~DistinctValues.of(rows, "damaged_line").where()
    return rows if is_report.all() else rows.filter(is_report)


def _by_station(
    text: TextRows, rows: pa.Table, ids: DistinctValues, times: Minutes, values: Mapping[str, Floats]
) -> dict[int, StationRows]:
    latitudes, longitudes = (DistinctValues.of(rows, name).map(measure).floats() for name in ("latitude", "longitude"))
    is_hectopascals = np.full(rows.num_rows, np.nan)
    for field in ("station_pressure", "altimeter", "sea_level_pressure"):
        is_hectopascals = _first_known(
            is_hectopascals, DistinctValues.of(rows, field).map(lcd_fields.is_hectopascals).floats()
        )
    found = {}
    for code, at in ids.rows_by_code().items():
        sample = at[:: 1 + len(at) // SAMPLE_REMARKS]
        remarks = (
            rows["remarks"].take(sample).cast(pa.string()).drop_null().to_pylist() if "remarks" in text.headers else []
        )
        found[code] = StationRows(
            text.file,
            ids.values[code] or "",
            times[at],
            latitudes[at],
            longitudes[at],
            is_hectopascals[at],
            values["temperature"][at],
            values["visibility"][at],
            remarks,
        )
    return found


def time_groups(rows: pa.Table) -> pa.Array:
    """The ddhhmmZ of each report's own text."""
    if "remarks" not in rows.schema.names:
        return pa.nulls(rows.num_rows, pa.int32())
    remarks = rows["remarks"].combine_chunks()
    groups = pc.struct_field(pc.extract_regex(remarks.dictionary, r" (?P<ddhhmm>\d{6})Z"), "ddhhmm")
    return groups.cast(pa.int32()).take(remarks.indices)


def _kinds(rows: pa.Table, times: Minutes, routine_minute: NDArray[np.int_]) -> dict[str, NDArray[np.bool_]]:
    """Where a report has no type, its minute tells."""
    types, minute = DistinctValues.of(rows, "report_type").map(str.upper), times.astype(np.int64) % 60
    is_typed, is_on_routine = types.where(), minute == routine_minute
    return {
        "is_routine": np.where(is_typed, types.where(lambda kind: kind in ROUTINE_TYPES), is_on_routine),
        "is_synoptic": np.where(is_typed, types.where(lambda kind: kind == "FM-12"), (minute == 0) & ~is_on_routine),
    }


def _conditions(rows: pa.Table) -> dict[str, pa.Array]:
    is_trace = pa.nulls(rows.num_rows, pa.bool_())
    if "precipitation" in rows.schema.names:
        is_trace = pa.array(DistinctValues.of(rows, "precipitation").where(lcd_fields.is_trace))
    groups = DistinctValues.of(rows, "present_weather")
    return conditions_of(groups, "present_weather" in rows.schema.names) | {"is_trace": is_trace}


def conditions_of(groups: DistinctValues, is_reported: bool) -> dict[str, pa.Array]:
    """A blank means that there was none. Where the file does not report the present weather, nothing is known."""
    seen, unknown = groups.map(lcd_fields.conditions), pa.nulls(len(groups.codes), pa.bool_())
    flags = {name: pa.array(seen.where(frozenset([name]).issubset)) if is_reported else unknown for name in CONDITIONS}
    return flags | {"present_weather": groups.map(str.upper).text()}


def _in_metric_units(rows: pa.Table, values: Mapping[str, Floats], is_metric: NDArray[np.bool_]) -> dict[str, Floats]:
    def converted(numbers: Floats, factor: float, digits: int) -> Floats:
        return _rounded(np.where(is_metric, numbers, numbers * factor), digits)

    fahrenheit = _first_known(values["temperature_f"], np.where(is_metric, np.nan, values["temperature"]))
    celsius = _first_known(values["temperature_c"], np.where(is_metric, values["temperature"], np.nan))
    direction, skies = values["wind_direction"], DistinctValues.of(rows, "sky").map(lcd_fields.sky)
    ceiling_hundreds = skies.map(lambda sky: sky.ceiling_hundreds).floats()
    return {
        "temperature_c": _rounded(_first_known(celsius, (fahrenheit - 32) / 1.8), 1),
        "humidity_pct": values["humidity"],
        "wind_speed_ms": converted(values["wind_speed"], 0.44704, 1),
        "wind_gust_ms": converted(values["wind_gust"], 0.44704, 1),
        "wind_direction_deg": np.where(
            (values["wind_speed"] > 0) & (direction >= 1) & (direction <= 360), direction, np.nan
        ),
        "visibility_km": converted(values["visibility"], 1.609344, 3),
        "precipitation_mm": converted(values["precipitation"], 25.4, 3),
        "cloud_oktas": skies.map(lambda sky: sky.oktas).floats(),
        "ceiling_m": _rounded(ceiling_hundreds * np.where(is_metric, 100, 30.48), 0),
    }


def _first_known(first: Floats, second: Floats) -> Floats:
    return np.where(np.isnan(first), second, first)


def _rounded(numbers: Floats, digits: int) -> Floats:
    """Halves go away from zero, where NumPy's own rounding takes them to the even digit."""
    return np.asarray(np.trunc(numbers * 10**digits + np.copysign(0.5, numbers)) / 10**digits)


def _notes(text: TextRows, rows: pa.Table) -> list[str]:
    notes = unreadable_notes(rows, text.headers, MEASURES)
    if lost := [loss for fields, loss in LOSSES.items() if not text.headers.keys() & fields]:
        notes.append(f"no column for {'; '.join(lost)}, so that is null")
    return notes + damage_notes(text.rows)


LCD_PARSER = Parser(
    kind="weather",
    parse=parse_lcd,
    months_in=months_in,
    required={"the report's time (DATE)": (("stamp",),)},
    telling_fields=(*MEASURES, "sky", "present_weather"),
    repeatable_fields=("report_type",),  # orders from Climate Data Online hold it twice
)
