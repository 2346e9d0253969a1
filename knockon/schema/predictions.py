"""The forecasts, and the tables that come with them."""

from dataclasses import replace

from knockon.rules import EXTREME_MIN, LATE_ARRIVAL_MIN, LATE_MIN
from knockon.schema.columns import AIRPORT, CUTOFF, FLIGHT_KEY, HORIZON, KEY, Column, Known, Table, hindsight

MODEL = Column("model", "varchar", Known.CUTOFF, "Name of the model")

MODEL_VERSION = Column("model_version", "varchar", Known.CUTOFF, "The model's folder in the home")

# Each model fills some of these columns, and leaves the rest null.
FORECASTS = (
    Column("p_late", "double", Known.CUTOFF, f"Calibrated chance of leaving over {LATE_MIN} minutes late"),
    Column("is_late_predicted", "boolean", Known.CUTOFF, "p_late reaches the model's F-beta threshold"),
    Column("absorb_score", "double", Known.CUTOFF, "Chance that the turn absorbs an inbound delay; null if no inbound"),
    *(
        Column(f"delay_p{rank}_min", "double", Known.CUTOFF, f"{rank}th percentile of the delay", "minutes")
        for rank in (10, 50, 90)
    ),
    Column("delay_mean_min", "double", Known.CUTOFF, "Expected delay", "minutes"),
    Column("p_over_60", "double", Known.CUTOFF, "Chance of leaving over 60 minutes late"),
    Column(f"p_over_{EXTREME_MIN}", "double", Known.CUTOFF, f"Chance of leaving over {EXTREME_MIN} minutes late"),
    Column("p_cancel", "double", Known.CUTOFF, "Chance of cancellation; the other columns assume that it flies"),
    Column(
        "reasons", "varchar", Known.CUTOFF, "Up to three reasons, each with its minutes of expected departure delay"
    ),
    Column("p_arr_late", "double", Known.CUTOFF, f"Chance of arriving {LATE_ARRIVAL_MIN} minutes late or more"),
    *(
        Column(f"arr_delay_p{rank}_min", "double", Known.CUTOFF, f"{rank}th percentile of the arrival delay", "minutes")
        for rank in (10, 50, 90)
    ),
    Column("arr_delay_mean_min", "double", Known.CUTOFF, "Expected arrival delay", "minutes"),
    *(
        Column(f"p_arr_over_{minutes}", "double", Known.CUTOFF, f"Chance of arriving over {minutes} minutes late")
        for minutes in (60, EXTREME_MIN)
    ),
)

OUTLOOK = (
    AIRPORT,
    Column("hour_utc", "timestamp", Known.SCHEDULE, "Start of the hour in which the flights are due out", "UTC"),
    replace(HORIZON, meaning="Lead time before the hour starts"),
    Column("departures", "integer", Known.SCHEDULE, "Flights due out in the hour", "flights"),
    Column("expected_late", "double", Known.CUTOFF, f"Expected to leave over {LATE_MIN} minutes late", "flights"),
    Column("expected_cancelled", "double", Known.CUTOFF, "Expected to be cancelled", "flights"),
    Column("p_bad_hour", "double", Known.CUTOFF, "Chance that a fifth are cancelled or leave over an hour late"),
)

PREDICTIONS = Table(
    "predictions",
    "One row per flight, horizon and model. Each comes from a model whose data ends before its cutoff.",
    (
        *FLIGHT_KEY,
        HORIZON,
        CUTOFF,
        MODEL,
        MODEL_VERSION,
        *FORECASTS,
    ),
    (*KEY, "horizon_min", "model"),
    order=("model", *KEY, "horizon_min"),
    code_version=2,
    command="score",
)

ANALOGS = Table(
    "analogs",
    "For each high-risk tft_dcp forecast, one row per past flight that it retrieved. All had left by its cutoff.",
    (
        *FLIGHT_KEY,
        HORIZON,
        MODEL_VERSION,
        Column("analog_rank", "integer", Known.CUTOFF, "1 for the most similar"),
        Column("similarity", "float", Known.CUTOFF, "Cosine of the two flights' vectors"),
        *(
            replace(column, name=f"analog_{column.name}", meaning=f"Of the past flight: {column.meaning}")
            for column in FLIGHT_KEY
        ),
        Column("analog_dep_delay_min", "integer", Known.CUTOFF, "How late the past flight left", "minutes"),
    ),
    (*KEY, "horizon_min", "analog_rank"),
    order=(*KEY, "horizon_min", "analog_rank"),
    code_version=2,
    command="score",
)

RETRIEVAL_CASES = Table(
    "retrieval_cases",
    "One row per past flight in TFT-DCP's retrieval database, for one version of its encoder.",
    (
        *FLIGHT_KEY,
        hindsight("dep_delay_min", "integer", "How late it left", unit="minutes"),
        hindsight("known_at", "integer", "From when it may be retrieved", unit="minutes since 1970"),
        Column("vector", "float[]", Known.CUTOFF, "The encoder's h_current, at one of the flight's horizons"),
    ),
    KEY,
    order=KEY,
    code_version=1,
    command="score",
)

FORECAST_LEVELS = Table(
    "forecast_levels",
    "One row per scored day, horizon and hour of cutoff: how recent outcomes shifted the default model.",
    (
        FLIGHT_KEY[0],
        HORIZON,
        MODEL_VERSION,
        Column("known_utc", "timestamp", Known.CUTOFF, "Only outcomes known by then were used", "UTC"),
        Column("shift", "double", Known.CUTOFF, "Added to the log odds of leaving late"),
        Column("en_route_shift_min", "double", Known.CUTOFF, "Added to the time between the gates", "minutes"),
    ),
    ("flight_date", "horizon_min", "known_utc"),
    code_version=2,
    command="score",
)
