"""Every table that is derived from other tables: what it reads, how many months back, and by which queries."""

from knockon.features.airport_status import status_of_month
from knockon.features.derivation import Derivation
from knockon.features.feature_rows import feature_rows
from knockon.features.rotations import rotation_rows
from knockon.schema import (
    AIRPORT_STATUS,
    FEATURES,
    FLIGHTS,
    REJECTED_FLIGHTS,
    ROTATIONS,
    WEATHER,
    WEATHER_FORECASTS,
    WEATHER_HOURLY,
    marts,
    performance,
)
from knockon.sources.names import carrier_names, named_airports

WEATHER_GAP_QUERIES = ("features/weather_hours", "features/weather_gaps")
WEATHER_QUERIES = (*WEATHER_GAP_QUERIES, "features/weather_changes")
LEGS_QUERY, FLIGHT_QUERIES = (
    "features/legs",
    ("features/own_delays", "features/schedule_density", "features/earlier_legs"),
)
FEATURE_QUERIES = (*WEATHER_QUERIES, LEGS_QUERY, *FLIGHT_QUERIES)
FEATURE_SETTINGS = ("horizons_min", "weather_gaps")
FEATURE_DERIVATION = Derivation(
    tables=(FEATURES,),
    inputs={FLIGHTS: 1, AIRPORT_STATUS: 1, WEATHER: 0, WEATHER_FORECASTS: 0},
    queries=FEATURE_QUERIES,
    settings=FEATURE_SETTINGS,
    build_rows=feature_rows,
)

# Each of these has one partition per month. A derivation may read the tables of those above it.
MONTHLY = (
    Derivation(
        tables=(WEATHER_HOURLY,),
        inputs={WEATHER: 0},
        queries=(*WEATHER_GAP_QUERIES, "features/weather_hourly"),
        settings=("weather_gaps",),
    ),
    Derivation(
        tables=(ROTATIONS, AIRPORT_STATUS),
        inputs={FLIGHTS: 1},
        build_tables=(rotation_rows, status_of_month),
    ),
    FEATURE_DERIVATION,
    Derivation(
        tables=(marts.QUALITY_WARNINGS,),
        inputs={FLIGHTS: 1, REJECTED_FLIGHTS: 0, ROTATIONS: 1, WEATHER: 1, WEATHER_FORECASTS: 1},
        queries=("marts/quality_warnings",),
    ),
    Derivation(
        tables=(marts.PROPAGATION, marts.DELAY_ORIGINS, marts.AIRPORT_ROLES, marts.ABSORPTION),
        inputs={FLIGHTS: 1, ROTATIONS: 1, WEATHER_HOURLY: 1},
        queries=(
            "marts/turns",
            "marts/split_delays",
            "marts/delay_traces",
            "marts/propagation",
            "marts/delay_origins",
            "marts/airport_roles",
            "marts/absorption",
        ),
        settings=("buffers_absorb",),
    ),
    Derivation(
        tables=(marts.DAILY_CARRIERS, marts.DAILY_AIRPORTS, marts.DAILY_ROUTES),
        inputs={FLIGHTS: 0},
        queries=("marts/daily_sums", "marts/daily_carriers", "marts/daily_airports", "marts/daily_routes"),
    ),
    Derivation(
        tables=(
            performance.ON_TIME_CARRIERS,
            performance.ON_TIME_AIRPORTS,
            performance.TARMAC_DELAYS,
            performance.CHRONIC_DELAYS,
            performance.WEATHER_EFFECTS,
            performance.LOCAL_TIMES,
        ),
        inputs={FLIGHTS: 0, REJECTED_FLIGHTS: 0, WEATHER: 0, WEATHER_HOURLY: 0},
        queries=(
            "marts/tarmac_delays",
            "marts/reported_flights",
            "marts/on_time_sums",
            "marts/on_time_carriers",
            "marts/on_time_airports",
            "marts/chronically_delayed_flights",
            "marts/weather_effects",
            "marts/local_times",
        ),
    ),
)

# This one has a single partition, which is built from all the stored months.
WHOLE_HISTORY = Derivation(
    tables=(marts.EXTREME_EVENTS, marts.EVENT_COSTS, performance.CARRIERS, performance.AIRPORTS),
    inputs={FLIGHTS: 0, WEATHER: 0, marts.DAILY_CARRIERS: 0, marts.DAILY_AIRPORTS: 0},
    queries=("marts/extreme_events", "marts/event_costs", "marts/carriers", "marts/airports"),
    lists={"carrier_names": carrier_names, "named_airports": named_airports},
    settings=("delay_minute_usd", "cancellation_usd"),
)
