"""The weather reports, the hourly table with its gaps filled, and the forecasts."""

from dataclasses import replace

from knockon.schema.columns import AIRPORT, Column, Known, Table

# The measures whose gaps are filled.
MEASURES = (
    Column("temperature_c", "float", Known.REPORT, "Air temperature", "°C", (-70, 58)),
    Column("humidity_pct", "float", Known.REPORT, "Relative humidity", "%", (0, 100)),
    Column("wind_speed_ms", "float", Known.REPORT, "Wind speed", "m/s", (0, 90)),
    Column("visibility_km", "float", Known.REPORT, "Visibility", "km", (0, 200)),
    Column("precipitation_mm", "float", Known.REPORT, "Precipitation in the last routine hour", "mm", (0, 310)),
    Column("cloud_oktas", "float", Known.REPORT, "Sky covered", "eighths", (0, 8)),
)
CONDITIONS = (
    Column("wind_direction_deg", "float", Known.REPORT, "Wind's source; null if calm or variable", "degrees", (0, 360)),
    Column("wind_gust_ms", "float", Known.REPORT, "Gust speed, where gusts were reported", "m/s", (0, 120)),
    Column("ceiling_m", "float", Known.REPORT, "Lowest broken, overcast or obscured layer; null if none", "m"),
    Column("is_thunder", "boolean", Known.REPORT, "Thunderstorm at or near the field"),
    Column("is_rain", "boolean", Known.REPORT, "Rain or drizzle"),
    Column("is_snow", "boolean", Known.REPORT, "Snow or ice pellets"),
    Column("is_freezing", "boolean", Known.REPORT, "Freezing rain, drizzle or fog"),
    Column("is_fog", "boolean", Known.REPORT, "Fog or mist"),
)

RAIN_SINCE = "Precipitation since the last routine report, which at most stations is an hour earlier"

WEATHER = Table(
    "weather",
    "One row per airport and report. Only routine reports carry precipitation, so its sum is the true total.",
    (
        AIRPORT,
        Column("observed_utc", "timestamp", Known.REPORT, "Time of the observation", "UTC", is_required=True),
        Column(
            "station",
            "varchar",
            Known.SCHEDULE,
            "Station's WBAN number, or its NOAA id where it has none; for a METAR, its ICAO code",
        ),
        Column("is_routine", "boolean", Known.REPORT, "The hourly report, as opposed to a special one"),
        *(replace(each, meaning=RAIN_SINCE) if each.name == "precipitation_mm" else each for each in MEASURES),
        *CONDITIONS,
        Column("is_trace", "boolean", Known.REPORT, "Precipitation too slight to measure, stored as 0"),
        Column("present_weather", "varchar", Known.REPORT, "The present-weather groups, as published"),
        Column(
            "impossible_values", "varchar", Known.REPORT, "Measures blanked as physically impossible, as name=value"
        ),
        Column("utc_offset", "integer", Known.SCHEDULE, "Standard time minus UTC", "minutes", is_published=False),
        Column("is_margin", "boolean", Known.REPORT, "Belongs to a neighbouring month", is_published=False),
    ),
    ("airport", "observed_utc"),
    order=("airport", "observed_utc"),
    published_rows="not is_margin",
    code_version=3,
)

WEATHER_HOURLY = Table(
    "weather_hourly",
    "One row per airport and hour, with gaps filled. Interpolation uses later reports, so no model reads this table.",
    (
        AIRPORT,
        Column("hour_utc", "timestamp", Known.SCHEDULE, "End of the hour whose last report the row holds", "UTC"),
        *(replace(measure, known=Known.HINDSIGHT) for measure in MEASURES),
        *(
            Column(
                f"{measure.name.rpartition('_')[0]}_fill",
                "varchar",
                Known.HINDSIGHT,
                f"Source of {measure.name}: observed, linear, neighbour, last, history or missing",
            )
            for measure in MEASURES
        ),
    ),
    ("airport", "hour_utc"),
    order=("airport", "hour_utc"),
    code_version=2,
)


def _forecast(name: str, type: str, meaning: str, unit: str = "", is_required: bool = False) -> Column:
    return Column(name, type, Known.ISSUE, meaning, unit, is_required=is_required)


def _as_forecast(*names: str) -> list[Column]:
    return [replace(WEATHER_COLUMNS[name], known=Known.ISSUE) for name in names]


WEATHER_COLUMNS = {column.name: column for column in WEATHER.columns}
WEATHER_FORECASTS = Table(
    "weather_forecasts",
    "One row per airport, TAF and group, as issued. An airport's next TAF or amendment replaces the whole of this one. "
    "A temporary or probable group gives only what differs from the prevailing weather.",
    (
        AIRPORT,
        _forecast("issued_utc", "timestamp", "Time of issue; for a correction, when it was sent", "UTC", True),
        _forecast("group_number", "integer", "Place in its TAF, by start, from 1", is_required=True),
        _forecast("valid_from_utc", "timestamp", "The group's start", "UTC", True),
        _forecast("valid_to_utc", "timestamp", "Its end. A TAF with no end of its own runs for 30 hours", "UTC", True),
        _forecast("kind", "varchar", "prevailing, becoming, temporary or probable", is_required=True),
        _forecast("probability_pct", "integer", "Of a probable group", "%"),
        _forecast("is_amendment", "boolean", "The TAF was issued to amend an earlier one"),
        *_as_forecast("wind_speed_ms", "wind_gust_ms", "wind_direction_deg"),
        Column("visibility_km", "float", Known.ISSUE, "Visibility; 10 stands for over 6 miles", "km", (0, 200)),
        *_as_forecast("ceiling_m", "is_thunder", "is_rain", "is_snow", "is_freezing", "is_fog"),
        *_as_forecast("present_weather", "is_margin"),
    ),
    ("airport", "issued_utc", "group_number"),
    order=("airport", "issued_utc", "group_number"),
    published_rows="not is_margin",
    code_version=1,
)
