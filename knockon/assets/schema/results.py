from functools import partial

from knockon.assets.schema.columns import FLIGHT_KEY, HORIZON, KEY, MONTH, Column, Known, Table
from knockon.assets.schema.features import CUTOFF

_afterwards = partial(Column, known=Known.HINDSIGHT)
MODEL = Column("model", "varchar", Known.CUTOFF, "Name of the model")

# What a model may give. Each gives some of these, and the rest are null.
FORECASTS = (
    Column("p_late", "double", Known.CUTOFF, "Calibrated chance of leaving over 15 minutes late"),
    Column("is_late_predicted", "boolean", Known.CUTOFF, "p_late reaches the model's F-beta threshold"),
    Column("absorb_score", "double", Known.CUTOFF, "Chance that the turn absorbs an inbound delay; null if no inbound"),
    *(
        Column(f"delay_p{rank}_min", "double", Known.CUTOFF, f"{rank}th percentile of the delay", "minutes")
        for rank in (10, 50, 90)
    ),
)

PREDICTIONS = Table(
    "predictions",
    "One row per flight, horizon and model. A day is scored only by a model whose data ends before that day.",
    (
        *FLIGHT_KEY,
        HORIZON,
        CUTOFF,
        MODEL,
        Column("model_version", "varchar", Known.CUTOFF, "The model's folder in the home"),
        *FORECASTS,
    ),
    (*KEY, "horizon_min", "model"),
    order=("model", *KEY, "horizon_min"),
)

METRICS = Table(
    "metrics",
    "One row per month, model, horizon, slice and metric, over the scored flights that flew.",
    (
        MONTH,
        MODEL,
        HORIZON,
        _afterwards("slice", "varchar", meaning="headline leaves out swapped legs; all keeps them"),
        _afterwards("metric", "varchar", meaning="Name of the measure, such as auc"),
        _afterwards("value", "double", meaning="Its value"),
        _afterwards("flights", "integer", meaning="Flights that it was measured on"),
    ),
    ("month", "model", "horizon_min", "slice", "metric"),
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
