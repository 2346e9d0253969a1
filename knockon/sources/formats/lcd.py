"""NOAA's Local Climatological Data: versions 1 and 2, and orders from Climate Data Online."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from knockon.errors import UserError
from knockon.sources.airports import airports
from knockon.sources.distinct_values import parse_distinct_values
from knockon.sources.file_format import FileFormat, ParsedFile
from knockon.sources.stations import Station, position_of, station_key
from knockon.sources.text_files import TextFile
from knockon.storage.database import create_tables, fetch_table

MEASURE_FIELDS = {
    "temperature": ("HourlyDryBulbTemperature",),
    "humidity": ("HourlyRelativeHumidity",),
    "wind_speed": ("HourlyWindSpeed",),
    "wind_gust": ("HourlyWindGustSpeed",),
    "wind_direction": ("HourlyWindDirection",),
    "visibility": ("HourlyVisibility",),
    "precipitation": ("HourlyPrecipitation",),
    "sky": ("HourlySkyConditions",),
    "present_weather": ("HourlyPresentWeatherType",),
}
FIELDS = {
    "station": ("STATION",),
    "stamp": ("DATE",),
    "latitude": ("LATITUDE",),
    "longitude": ("LONGITUDE",),
    "report_type": ("REPORT_TYPE",),
    "station_pressure": ("HourlyStationPressure",),
    "altimeter": ("HourlyAltimeterSetting",),
    "sea_level_pressure": ("HourlySeaLevelPressure",),
    "remarks": ("REM",),
    **MEASURE_FIELDS,
}
UNIQUE_FIELDS = ("stamp", "remarks", "damaged_line")  # these differ in every row, so they are parsed row by row


def parse(db: DuckDBPyConnection, files: Sequence[TextFile], rows: pa.Table) -> list[ParsedFile]:
    """Each file's reports in metric units, and its stations."""
    repeating = rows.drop_columns([*UNIQUE_FIELDS, "file", "row_index"])
    parsed = parse_distinct_values(db, repeating, "sources/lcd_distinct_values")
    db.register("lcd_rows", pa.table(parsed | {name: rows[name] for name in (*UNIQUE_FIELDS, "file")}))
    db.register("files", pa.table({"file": range(len(files)), "name": [file.name for file in files]}))
    create_tables(db, "sources/lcd_values", "sources/lcd_stations")

    stations: list[list[Station]] = [[] for _ in files]
    keys = []
    for found in db.table("lcd_stations").order("file, station").to_arrow_table().to_pylist():
        station = _identify_station(found, files[found["file"]])
        stations[found["file"]].append(station)
        keys.append({"file": found["file"], "station": found["station"], "station_key": station.key})
    schema = pa.schema({"file": pa.int32(), "station": pa.string(), "station_key": pa.string()})
    db.register("station_keys", pa.Table.from_pylist(keys, schema))

    reports = fetch_table(db, "sources/lcd_reports")
    reports = reports.take(pc.sort_indices(reports["file"]))
    starts = reports["file"].to_numpy().searchsorted(range(len(files) + 1))
    return [
        ParsedFile(reports[starts[index] : starts[index + 1]].drop_columns("file"), stations[index])
        for index in range(len(files))
    ]


def _identify_station(found: dict[str, Any], file: TextFile) -> Station:
    """From a row of `lcd_stations`. Without a STATION column, the file's name must give the station or its airport."""
    name, latitude, longitude = found["station"], found["latitude"], found["longitude"]
    if found["problem"]:
        raise UserError(f"{file.name}{f', station {name}' if name else ''}: {found['problem']}")
    words = [] if name else re.split("[^A-Za-z0-9]+", Path(file.member or file.name).stem.upper())
    station_id = name or next((word for word in words if re.fullmatch(r"\w{3}\d{8}", word)), "")
    by_icao = {airport.code for airport in airports().values() if airport.icao == found["icao"]}
    codes = by_icao or airports().keys() & words
    if latitude is None and len(codes) == 1:
        latitude, longitude = position_of(*codes)
    if not station_id and latitude is None:
        raise UserError(f"{file.name} lacks the column STATION: add it, or name the file after its airport (JFK.csv)")
    return Station(station_key(station_id) or f"{latitude:.2f},{longitude:.2f}", found["months"], latitude, longitude)


LCD = FileFormat(
    name="LCD",
    kind="weather",
    code_version=1,
    fields=FIELDS,
    required={
        "the report's time (DATE)": (("stamp",),),
        "hourly weather (such as HourlyDryBulbTemperature)": tuple((field,) for field in MEASURE_FIELDS),
    },
    dates_query="sources/lcd_dates",
    parse=parse,
    is_parsed_in_batches=True,  # the queries take longer to plan than to run on one station's year
    repeatable_fields=("report_type",),  # orders from Climate Data Online hold it twice
    generic_fields=("station", "stamp", "latitude", "longitude"),
)
