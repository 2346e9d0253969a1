"""The tables that `knockon forecast` makes."""

from dataclasses import replace

from knockon.schema.columns import AIRPORT, FLIGHT_KEY, KEY, SCHED_DEP, Column, Known, Table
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


def _text(name: str, meaning: str) -> Column:
    return Column(name, "varchar", Known.CUTOFF, meaning)


PLAN_CHANGES = Table(
    "plan_changes",
    "One row per flight that a what-if cancels, or gives another aircraft.",
    (
        *FLIGHT_KEY,
        _text("new_tail", "Its aircraft"),
        Column("is_called_off", "boolean", Known.CUTOFF, "The what-if cancels it"),
    ),
    KEY,
    code_version=1,
)

SWAPS = Table(
    "swaps",
    "One row per suggested swap of aircraft.",
    (
        _text("swap", "The two flights, as --swap takes them; the first one's aircraft is late"),
        _text("carrier", "Their carrier"),
        AIRPORT,
        SCHED_DEP,
        _time("other_sched_dep_utc", "The other flight's scheduled departure"),
        _text("tail", "The first flight's aircraft before the swap"),
        _text("other_tail", "The other's"),
        _text("aircraft_type", "As the file gives it; null where it is guessed from the tails"),
        Column("saved_min", "integer", Known.CUTOFF, "Expected lateness saved on both aircraft's legs", "minutes"),
    ),
    ("swap",),
    code_version=1,
)

MISSES = Table(
    "misses",
    "One row per connection and duty limit, and per flight that may break a curfew.",
    (
        _text("kind", "connection, duty or curfew"),
        _text("label", "As the file gives it"),
        _text("carrier", "The flight's carrier"),
        _text("flight", "Such as AA100"),
        _text("next_flight", "A connection's onward flight"),
        _text("airport", "Where the limit applies"),
        _time(
            "limit_utc", "When the flight must be in for a punctual onward flight; the duty's end; the curfew's start"
        ),
        Column("p_miss", "double", Known.CUTOFF, "Chance of missing it; null if it cannot be worked out"),
        _text("note", "Why it is sure or unknown; for a curfew, departure or arrival"),
    ),
    (),
    code_version=1,
)
