"""Every table and column, declared once."""

from knockon.schema import backtest, evaluation, marts, performance, predictions
from knockon.schema.columns import KEY, Column, Table
from knockon.schema.flights import AIRPORT_STATUS, FLIGHTS, REJECTED_FLIGHTS, ROTATIONS
from knockon.schema.inputs import FEATURES
from knockon.schema.predictions import PREDICTIONS
from knockon.schema.weather import WEATHER, WEATHER_FORECASTS, WEATHER_HOURLY

# The tables of the warehouse, in the order of the data dictionary.
TABLES = (
    FLIGHTS,
    REJECTED_FLIGHTS,
    WEATHER,
    WEATHER_HOURLY,
    WEATHER_FORECASTS,
    ROTATIONS,
    AIRPORT_STATUS,
    FEATURES,
    marts.QUALITY_WARNINGS,
    marts.STALE_PARTITIONS,
    marts.EXTREME_EVENTS,
    marts.EVENT_COSTS,
    marts.PROPAGATION,
    marts.DELAY_ORIGINS,
    marts.AIRPORT_ROLES,
    marts.ABSORPTION,
    marts.DAILY_AIRPORTS,
    marts.DAILY_CARRIERS,
    marts.DAILY_ROUTES,
    performance.ON_TIME_CARRIERS,
    performance.ON_TIME_AIRPORTS,
    performance.TARMAC_DELAYS,
    performance.CHRONIC_DELAYS,
    performance.WEATHER_EFFECTS,
    performance.LOCAL_TIMES,
    performance.AIRPORTS,
    performance.CARRIERS,
    PREDICTIONS,
    predictions.ANALOGS,
    predictions.FORECAST_LEVELS,
    evaluation.METRICS,
    evaluation.IMPORTANCES,
    evaluation.DRIFT,
    backtest.BACKTEST_PREDICTIONS,
    backtest.BACKTEST_OUTLOOK,
    backtest.BACKTEST_METRICS,
    evaluation.MODEL_COMPARISON,
    evaluation.COMPARISON_SLICES,
    evaluation.THRESHOLDS,
    evaluation.REPLICATION,
)

__all__ = [
    "AIRPORT_STATUS",
    "FEATURES",
    "FLIGHTS",
    "KEY",
    "PREDICTIONS",
    "REJECTED_FLIGHTS",
    "ROTATIONS",
    "TABLES",
    "WEATHER",
    "WEATHER_FORECASTS",
    "WEATHER_HOURLY",
    "Column",
    "Table",
]
