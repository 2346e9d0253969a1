"""The tables that `knockon backtest` fills."""

from dataclasses import replace

from knockon.models.traits import Source
from knockon.schema.columns import CUTOFF, FLIGHT_KEY, HORIZON, KEY, MONTH, Column, Known, Table, hindsight
from knockon.schema.evaluation import INTERVAL, METRIC, VALUE
from knockon.schema.predictions import FORECASTS, MODEL_VERSION, OUTLOOK

LAG = Column("lag_months", "integer", Known.CUTOFF, "Whole months between the end of the model's data and this one")
SCENARIO = Column(
    "scenario",
    "varchar",
    Known.CUTOFF,
    "horizon; unknown_tail, the same from 6 hours on without the flight's tail; without_tafs, without_weather or "
    "without_history, the same for a third of the flights without those inputs; or at a moment drawn at random, "
    "any_lead, overdue or airborne",
)
# The scenarios in which the model lacks a group of inputs.
WITHOUT_INPUTS = {
    "unknown_tail": Source.TAILS,
    "without_tafs": Source.TAFS,
    "without_weather": Source.WEATHER,
    "without_history": Source.HISTORY,
}
KEPT_FORECASTS = ("p_late", "p_arr_late", *(f"{end}delay_p{rank}_min" for end in ("", "arr_") for rank in (10, 50, 90)))

BACKTEST_PREDICTIONS = Table(
    "backtest_predictions",
    "One row per forecast of `knockon backtest`: what `knockon forecast` would have said at that cutoff.",
    (*FLIGHT_KEY, LAG, SCENARIO, HORIZON, CUTOFF, *(column for column in FORECASTS if column.name in KEPT_FORECASTS)),
    ("lag_months", "scenario", *KEY, "horizon_min"),
    order=("scenario", *KEY, "horizon_min"),
    code_version=2,
    command="backtest",
)

BACKTEST_OUTLOOK = Table(
    "backtest_outlook",
    "One row per airport, hour and horizon of `knockon backtest`: the outlook as it stood then, and what happened.",
    (
        *OUTLOOK,
        LAG,
        Column("p_bad_hour_climate", "double", Known.CUTOFF, "The same chance from the calendar and earlier months"),
        hindsight("late", "integer", "Departures that left late", "flights"),
        hindsight("cancelled", "integer", "Departures that were cancelled", "flights"),
        hindsight("is_bad_hour", "boolean", "A fifth were cancelled or left over an hour late"),
    ),
    ("lag_months", "airport", "hour_utc", "horizon_min"),
    code_version=1,
    command="backtest",
)

BACKTEST_METRICS = Table(
    "backtest_metrics",
    "One row per month of `knockon backtest`, lag, scenario, horizon, slice and metric.",
    (
        MONTH,
        LAG,
        replace(MODEL_VERSION, meaning="The model's folder under backtests/ in the home"),
        replace(SCENARIO, meaning="As in backtest_predictions, or outlook"),
        replace(HORIZON, meaning="Lead time; null where it was drawn at random"),
        hindsight("slice", "varchar", "headline, which leaves out swapped legs, or all"),
        METRIC,
        VALUE,
        hindsight("flights", "integer", "Flights that it was measured on; for the outlook, airports' hours"),
        *INTERVAL,
    ),
    ("month", "lag_months", "scenario", "horizon_min", "slice", "metric"),
    code_version=2,
    command="backtest",
)
BACKTEST_TABLES = (BACKTEST_PREDICTIONS, BACKTEST_OUTLOOK, BACKTEST_METRICS)
