from dataclasses import replace
from functools import partial

from knockon.assets.schema.columns import FLIGHT_KEY, HORIZON, KEY, MONTH, Column, Known, Table
from knockon.assets.schema.features import CUTOFF

_afterwards = partial(Column, known=Known.HINDSIGHT)
MODEL = Column("model", "varchar", Known.CUTOFF, "Name of the model")

MODEL_VERSION = Column("model_version", "varchar", Known.CUTOFF, "The model's folder in the home")

# What a model may give. Each gives some of these, and the rest are null.
FORECASTS = (
    Column("p_late", "double", Known.CUTOFF, "Calibrated chance of leaving over 15 minutes late"),
    Column("is_late_predicted", "boolean", Known.CUTOFF, "p_late reaches the model's F-beta threshold"),
    Column("absorb_score", "double", Known.CUTOFF, "Chance that the turn absorbs an inbound delay; null if no inbound"),
    *(
        Column(f"delay_p{rank}_min", "double", Known.CUTOFF, f"{rank}th percentile of the delay", "minutes")
        for rank in (10, 50, 90)
    ),
    Column("delay_mean_min", "double", Known.CUTOFF, "Expected delay", "minutes"),
    Column("p_over_60", "double", Known.CUTOFF, "Chance of leaving over 60 minutes late"),
    Column("p_over_180", "double", Known.CUTOFF, "Chance of leaving over 180 minutes late"),
    Column("p_cancel", "double", Known.CUTOFF, "Chance of cancellation; the other columns assume that it flies"),
    Column("reasons", "varchar", Known.CUTOFF, "Up to three reasons, each with its factor on the odds of leaving late"),
)

PREDICTIONS = Table(
    "predictions",
    "One row per flight, horizon and model. A day is scored only by a model whose data ends before that day.",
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
)

RETRIEVAL_CASES = Table(
    "retrieval_cases",
    "One row per past flight in TFT-DCP's retrieval database, for one version of its encoder.",
    (
        *FLIGHT_KEY,
        _afterwards("dep_delay_min", "integer", meaning="How late it left", unit="minutes"),
        _afterwards("known_at", "integer", meaning="From when it may be retrieved", unit="minutes since 1970"),
        Column("vector", "float[]", Known.CUTOFF, "The encoder's h_current, at one of the flight's horizons"),
    ),
    KEY,
    order=KEY,
)

FORECAST_LEVELS = Table(
    "forecast_levels",
    "One row per scored day and horizon: how the default model's chances were shifted after the past week's outcomes.",
    (
        FLIGHT_KEY[0],
        HORIZON,
        MODEL_VERSION,
        Column("known_utc", "timestamp", Known.CUTOFF, "Only outcomes known by then were used", "UTC"),
        Column("shift", "double", Known.CUTOFF, "Added to the log odds of leaving late"),
    ),
    ("flight_date", "horizon_min"),
    order=("all",),
)

EXTREME_EVENTS = Table(
    "extreme_events",
    "One row per run of days with far more extreme delays or cancellations than the days around it.",
    (
        _afterwards("first_day", "date", meaning="First disrupted day"),
        _afterwards("last_day", "date", meaning="Last disrupted day"),
        _afterwards("peak_day", "date", meaning="Day with the most extreme delays and cancellations"),
        _afterwards("flights", "integer", meaning="Flights scheduled on those days"),
        _afterwards("extreme_delays", "integer", meaning="Those that left over 180 minutes late"),
        _afterwards("cancellations", "integer", meaning="Those cancelled"),
        _afterwards("airports", "varchar[]", meaning="Up to ten origins with the most of either, worst first"),
        _afterwards("main_cause", "varchar", meaning="Cause reported most often; null where none was reported"),
        _afterwards("cause_counts", "map(varchar, integer)", meaning="Disrupted flights by their main reported cause"),
        _afterwards("max_wind_ms", "float", meaning="Strongest wind or gust at those airports", unit="m/s"),
        _afterwards("min_visibility_km", "float", meaning="Lowest visibility there", unit="km"),
        _afterwards("max_precipitation_mm", "float", meaning="Wettest hour there", unit="mm"),
        _afterwards("weather_seen", "varchar", meaning="Which of thunder, snow, freezing and fog were reported there"),
    ),
    ("first_day",),
    order=("first_day",),
)

QUALITY_WARNINGS = Table(
    "quality_warnings",
    "One row per month and doubt about its data. None of these stops a run.",
    (
        MONTH,
        _afterwards("warning", "varchar", meaning="Kind of doubt, such as missing_days"),
        _afterwards("message", "varchar", meaning="What was found"),
    ),
    ("month", "warning"),
    order=("all",),
)
