"""The tables that `knockon backtest` fills."""

from dataclasses import replace

from knockon.schema.columns import CUTOFF, FLIGHT_KEY, HORIZON, KEY, MONTH, Column, Known, Table, hindsight
from knockon.schema.evaluation import INTERVAL, METRIC, VALUE
from knockon.schema.predictions import FORECASTS, MODEL_VERSION

LAG = Column("lag_months", "integer", Known.CUTOFF, "Whole months between the end of the model's data and this one")
SCENARIO = Column(
    "scenario",
    "varchar",
    Known.CUTOFF,
    "horizon; unknown_tail, the same from 6 hours on without the flight's tail; or at a moment drawn at random, "
    "any_lead, overdue or airborne",
)
KEPT_FORECASTS = ("p_late", "p_arr_late", *(f"{end}delay_p{rank}_min" for end in ("", "arr_") for rank in (10, 50, 90)))

BACKTEST_PREDICTIONS = Table(
    "backtest_predictions",
    "One row per forecast of `knockon backtest`: what `knockon forecast` would have said at that cutoff.",
    (*FLIGHT_KEY, LAG, SCENARIO, HORIZON, CUTOFF, *(column for column in FORECASTS if column.name in KEPT_FORECASTS)),
    ("lag_months", "scenario", *KEY, "horizon_min"),
    order=("scenario", *KEY, "horizon_min"),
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
        SCENARIO,
        replace(HORIZON, meaning="Lead time; null where it was drawn at random"),
        hindsight("slice", "varchar", "headline, which leaves out swapped legs, or all"),
        METRIC,
        VALUE,
        hindsight("flights", "integer", "Flights that it was measured on"),
        *INTERVAL,
    ),
    ("month", "lag_months", "scenario", "horizon_min", "slice", "metric"),
    code_version=1,
    command="backtest",
)
