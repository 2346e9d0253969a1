"""Every table and column, declared once."""

from knockon.assets.schema.columns import KEY, Column, Table
from knockon.assets.schema.features import FEATURES
from knockon.assets.schema.flights import AIRPORT_STATUS, FLIGHTS, REJECTED_FLIGHTS, ROTATIONS
from knockon.assets.schema.results import (
    ANALOGS,
    EXTREME_EVENTS,
    METRICS,
    MODEL_COMPARISON,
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
    PREDICTIONS,
    ANALOGS,
    METRICS,
    MODEL_COMPARISON,
)

__all__ = [
    "AIRPORT_STATUS",
    "ANALOGS",
    "EXTREME_EVENTS",
    "FEATURES",
    "FLIGHTS",
    "KEY",
    "METRICS",
    "MODEL_COMPARISON",
    "PREDICTIONS",
    "QUALITY_WARNINGS",
    "REJECTED_FLIGHTS",
    "ROTATIONS",
    "TABLES",
    "WEATHER",
    "WEATHER_HOURLY",
    "Column",
    "Table",
]
