"""The files that `knockon forecast` writes."""

from dataclasses import replace

from knockon.schema.columns import KEY, SCHED_DEP, Column, Known, Table
from knockon.schema.predictions import OUTLOOK, PREDICTIONS


def _time(name: str, meaning: str) -> Column:
    return Column(name, "timestamp", Known.CUTOFF, meaning)


LIVE_FORECASTS = replace(
    PREDICTIONS,
    name="live_forecasts",
    meaning="One row per flight that has not arrived.",
    columns=(
        *PREDICTIONS.columns,
        Column("tail", "varchar", Known.CUTOFF, "As the file gives it"),
        Column("status", "varchar", Known.CUTOFF, "scheduled, overdue, unreported, airborne, cancelled or diverted"),
        Column("warning", "varchar", Known.CUTOFF, "What is wrong with the flight's row"),
        SCHED_DEP,
        _time("sched_dep_local", "Scheduled departure, on the origin's clock"),
        _time("sched_arr_utc", "Scheduled arrival"),
        _time("sched_arr_local", "Scheduled arrival, on the destination's clock"),
        _time("forecast_dep_utc", "The median departure, or the actual one"),
        _time("forecast_dep_local", "The same on the origin's clock"),
        _time("forecast_arr_utc", "The median arrival"),
        _time("forecast_arr_local", "The same on the destination's clock"),
        _time("forecast_arr_p10_utc", "10th percentile of the arrival"),
        _time("forecast_arr_p90_utc", "90th percentile of the arrival"),
        Column("knock_on_min", "double", Known.CUTOFF, "Expected delay that it hands to later legs", "minutes"),
        Column("at_stake_min", "double", Known.CUTOFF, "That, and its own beyond what the file shows", "minutes"),
    ),
    key=KEY,
    order=KEY,
)

LIVE_OUTLOOK = Table(
    "live_outlook",
    "One row per airport and hour that has departures, from the current hour on.",
    (
        *OUTLOOK,
        _time("hour_local", "The hour's start, on the airport's clock"),
        Column(
            "forecast_weather",
            "varchar",
            Known.CUTOFF,
            "By the TAF, the first that applies of thunder, freezing rain, snow, wind, fog or low cloud, rain and fair",
        ),
    ),
    ("airport", "hour_utc"),
    code_version=1,
)
