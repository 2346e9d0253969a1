"""Parse a table of METARs into the reports that LCD gives, so that both fill one table with the same values."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from knockon.sources import lcd_fields, metar_code
from knockon.sources.airport_rows import at_known_airports
from knockon.sources.airports import airports, standard_offset_min
from knockon.sources.distinct_values import DistinctValues, unreadable_notes
from knockon.sources.file_format import ParsedFile, Parser, TextRows
from knockon.sources.lcd_files import conditions_of, time_groups
from knockon.sources.stamps import Minutes, count_by_month, months_of_stamps, read_stamps
from knockon.sources.stations import Station
from knockon.sources.values import measure
from knockon.sources.weather_reports import REPORTS

LAYERS = range(1, 5)
LARGEST_TRACE_IN = 0.009


def _converting(convert: Callable[[float], Any]) -> Callable[[str], Any]:
    return lambda text: None if (number := measure(text)) is None else convert(number)


def _inches(text: str) -> float | None:
    return LARGEST_TRACE_IN if lcd_fields.is_trace(text) else measure(text)


_celsius = _converting(lambda fahrenheit: round((fahrenheit - 32) / 1.8, 1))
# Each measure's field and its parser. Where a file lacks the column, the measure comes from the report's own text.
COLUMNS: dict[str, tuple[str, Callable[[str], Any]]] = {
    "temperature_c": ("temperature_f", _celsius),
    "dew_point_c": ("dew_point_f", _celsius),
    "wind_speed_ms": ("wind_knots", _converting(metar_code.from_knots)),
    "wind_gust_ms": ("gust_knots", _converting(metar_code.from_knots)),
    "wind_direction_deg": ("wind_direction", measure),
    "visibility_km": ("visibility_miles", _converting(metar_code.from_miles)),
    "precipitation_mm": ("rain_inches", _inches),
}


def parse_metars(text: TextRows) -> ParsedFile:
    rows, codes, notes = at_known_airports(text)
    times = read_stamps(text, rows, is_utc=True) if rows.num_rows else np.array([], "datetime64[m]")
    # IEM adds a station's five-minute readings unless it is asked not to. LCD has none, so no model has learned them.
    is_report = ~np.isnat(times) & ~DistinctValues.of(rows, "remarks").where(lambda report: "MADISHF" in report)
    local_times = _on_standard_time(codes.take(np.flatnonzero(is_report)), times[is_report])
    kept = np.flatnonzero(is_report)[np.argsort(local_times, kind="stable")]
    if not len(kept):
        return ParsedFile(REPORTS.empty_table(), {})
    rows, codes, local_times = rows.take(kept), codes.take(kept).sorted(), np.sort(local_times)

    columns = _weather(rows) | {
        "station": codes.map(lambda code: airports()[code].icao).text(),
        "local_time": local_times.astype("datetime64[us]"),
        "utc_ddhhmm": time_groups(rows),
        "is_routine": _is_routine(rows, codes, local_times),
        "is_synoptic": np.zeros(len(kept), bool),
    }
    stations = [
        Station(airports()[codes.values[code]].icao, list(count_by_month(local_times[at])))
        for code, at in codes.rows_by_code().items()
    ]
    notes += unreadable_notes(rows, text.headers, dict(COLUMNS.values()))
    reports = pa.table([columns[name] for name in REPORTS.names], schema=REPORTS)
    return ParsedFile(reports, count_by_month(local_times), stations, notes)


def _on_standard_time(codes: DistinctValues, times: Minutes) -> Minutes:
    months, month = np.unique(times.astype("datetime64[M]"), return_inverse=True)
    places = DistinctValues.zipped(codes, DistinctValues(months.astype(str).tolist(), month))
    return np.asarray(times + places.map(lambda each: standard_offset_min(*each)).floats().astype("timedelta64[m]"))


def _weather(rows: pa.Table) -> dict[str, Any]:
    fields = set(rows.schema.names)
    needed = {*(field for field, _ in COLUMNS.values()), "present_weather", *(f"base_{each}" for each in LAYERS[:3])}
    # Decoding is ten times slower than reading columns, so it is left out where they say everything.
    decoded = DistinctValues.of(rows, "" if needed <= fields else "remarks").used().map(metar_code.decode_report)

    def from_text(name: str) -> DistinctValues:
        return decoded.map(lambda report: getattr(report, name))

    values = {
        name: DistinctValues.of(rows, field).map(parse) if field in fields else from_text(name)
        for name, (field, parse) in COLUMNS.items()
    }
    is_trace = from_text("is_trace")
    if "rain_inches" in fields:
        inches = values["precipitation_mm"]
        is_trace = inches.map(lambda amount: 0 < amount <= LARGEST_TRACE_IN)
        values["precipitation_mm"] = inches.map(
            lambda amount: metar_code.from_inches(amount if amount > LARGEST_TRACE_IN else 0)
        )
    values |= {name: from_text(name) for name in ("cloud_oktas", "ceiling_m")}
    if "base_1" in fields and (needed <= fields or "remarks" not in fields):
        layers = _layers(rows)
        values |= {"cloud_oktas": layers.map(metar_code.oktas_of), "ceiling_m": layers.map(metar_code.ceiling_of)}

    numbers = {name: each.floats() for name, each in values.items()}
    numbers["humidity_pct"] = _humidity(numbers["temperature_c"], numbers["dew_point_c"])
    numbers["wind_direction_deg"][~((numbers["wind_speed_ms"] > 0) & (numbers["wind_direction_deg"] > 0))] = np.nan
    columns = {name: pa.array(each.astype(np.float32), from_pandas=True) for name, each in numbers.items()}
    groups = DistinctValues.of(rows, "present_weather") if "present_weather" in fields else from_text("present_weather")
    columns |= conditions_of(groups.map(lambda codes: codes or None), bool(fields & {"present_weather", "remarks"}))
    return columns | {"is_trace": pa.array(is_trace.where(bool), mask=np.isnan(numbers["precipitation_mm"]))}


def _layers(rows: pa.Table) -> DistinctValues:
    covers = [DistinctValues.of(rows, f"cover_{each}").map(str.upper) for each in LAYERS]
    bases = [DistinctValues.of(rows, f"base_{each}").map(measure) for each in LAYERS]
    return DistinctValues.zipped(*covers, *bases).map(
        lambda cells: [layer for layer in zip(cells[: len(LAYERS)], cells[len(LAYERS) :], strict=True) if layer[0]]
    )


def _humidity(temperature_c: NDArray[np.float64], dew_point_c: NDArray[np.float64]) -> NDArray[np.float64]:
    """By the Magnus formula, in whole percent as LCD has it."""
    air, dew = (17.67 * each / (each + 243.5) for each in (temperature_c, dew_point_c))
    return np.asarray((100 * np.exp(dew - air)).round().clip(max=100))


def _is_routine(rows: pa.Table, codes: DistinctValues, times: Minutes) -> NDArray[np.bool_]:
    """Where a report does not say, its minute tells: a station files its routine reports at one minute, or at three."""
    minute = times.astype(np.int64) % 60
    counts = np.zeros((len(codes.values), 60), int)
    np.add.at(counts, (codes.codes, minute), 1)
    is_routine = 2 * counts[codes.codes, minute] > counts.max(axis=1)[codes.codes]
    for field in ("remarks", "report_type"):
        kind = DistinctValues.of(rows, field).map(lambda text: text[:5].upper())
        is_routine = (is_routine | kind.where("METAR".__eq__)) & ~kind.where("SPECI".__eq__)
    return np.asarray(is_routine)


METAR_PARSER = Parser(
    kind="weather",
    parse=parse_metars,
    months_in=months_of_stamps,
    required={"the station": (("station",),), "the report's time in UTC": (("stamp",),)},
    telling_fields=("remarks", "present_weather", *(field for field, _ in COLUMNS.values())),
)
