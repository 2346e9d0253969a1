"""Every table and column, declared once."""

from knockon.assets.schema import marts
from knockon.assets.schema.columns import KEY, Column, Table
from knockon.assets.schema.evaluation import (
    COMPARISON_SLICES,
    DRIFT,
    IMPORTANCES,
    METRICS,
    MODEL_COMPARISON,
    REPLICATION,
    THRESHOLDS,
)
from knockon.assets.schema.features import FEATURES
from knockon.assets.schema.flights import AIRPORT_STATUS, FLIGHTS, REJECTED_FLIGHTS, ROTATIONS
from knockon.assets.schema.results import (
    ANALOGS,
    EXTREME_EVENTS,
    FORECAST_LEVELS,
    PREDICTIONS,
    QUALITY_WARNINGS,
)
from knockon.assets.schema.weather import WEATHER, WEATHER_HOURLY

TABLES = (
    FLIGHTS,
    REJECTED_FLIGHTS,
    WEATHER,
    WEATHER_HOURLY,
    ROTATIONS,
    AIRPORT_STATUS,
    FEATURES,
    QUALITY_WARNINGS,
    EXTREME_EVENTS,
    marts.EVENT_COSTS,
    marts.PROPAGATION,
    marts.DELAY_ORIGINS,
    marts.AIRPORT_ROLES,
    marts.ABSORPTION,
    marts.DAILY_AIRPORTS,
    marts.DAILY_CARRIERS,
    marts.DAILY_ROUTES,
    PREDICTIONS,
    ANALOGS,
    FORECAST_LEVELS,
    METRICS,
    IMPORTANCES,
    DRIFT,
    MODEL_COMPARISON,
    COMPARISON_SLICES,
    THRESHOLDS,
    REPLICATION,
)

__all__ = [
    "AIRPORT_STATUS",
    "ANALOGS",
    "COMPARISON_SLICES",
    "DRIFT",
    "EXTREME_EVENTS",
    "FEATURES",
    "FLIGHTS",
    "FORECAST_LEVELS",
    "IMPORTANCES",
    "KEY",
    "METRICS",
    "MODEL_COMPARISON",
    "PREDICTIONS",
    "QUALITY_WARNINGS",
    "REJECTED_FLIGHTS",
    "REPLICATION",
    "ROTATIONS",
    "TABLES",
    "THRESHOLDS",
    "WEATHER",
    "WEATHER_HOURLY",
    "Column",
    "Table",
]
