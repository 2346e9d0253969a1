"""The tables that say how good the forecasts are."""

from dataclasses import replace
from functools import partial

from knockon.assets.schema.columns import HORIZON, MONTH, Column, Known, Table
from knockon.assets.schema.results import MODEL, MODEL_VERSION

_afterwards = partial(Column, known=Known.HINDSIGHT)
METRIC = _afterwards("metric", "varchar", meaning="Name of the measure, such as auc or mae")
VALUE = _afterwards("value", "double", meaning="Its value")
INTERVAL = (
    _afterwards(
        "low", "double", meaning="Start of its 95% interval, from resampling whole days, or aircraft if under 14"
    ),
    _afterwards("high", "double", meaning="End of that interval"),
)
SLICE = _afterwards(
    "slice",
    "varchar",
    meaning="headline, which leaves out swapped legs; its parts carrier=, airport=, event= (first day), period=normal "
    "and period=extreme; all, which keeps them, and its parts rotation=intact, broken and swapped; or cancellation",
)
PAPER = _afterwards("paper", "varchar", meaning="absorbscore or tft_dcp")
CONTENDER = _afterwards("contender", "varchar", meaning="Name of the model, baseline or ablation")
TEST_DAYS = (
    _afterwards("first_day", "date", meaning="First test day"),
    _afterwards("last_day", "date", meaning="Last test day"),
)
ANY_HORIZON = replace(HORIZON, meaning="Lead time; null for all horizons together")

METRICS = Table(
    "metrics",
    "One row per month, model, horizon, slice and metric, over the scored flights.",
    (
        MONTH,
        MODEL,
        HORIZON,
        SLICE,
        METRIC,
        VALUE,
        _afterwards("flights", "integer", meaning="Flights that it was measured on"),
        *INTERVAL,
    ),
    ("month", "model", "horizon_min", "slice", "metric"),
    order=("all",),
)

IMPORTANCES = Table(
    "importances",
    "One row per month, version that scored it, part of that model and input. tft_dcp gives none.",
    (
        MONTH,
        MODEL,
        MODEL_VERSION,
        _afterwards("part", "varchar", meaning="stage_one or stage_two of two_stage; blend for default"),
        _afterwards("input", "varchar", meaning="Column of features"),
        _afterwards("share", "double", meaning="Its share of the trees' gain, or for default of absolute attribution"),
    ),
    ("month", "model", "model_version", "part", "input"),
    order=("all",),
)

DRIFT = Table(
    "drift",
    "One row per scored month and watched measure of accuracy or of the inputs.",
    (
        MONTH,
        _afterwards("subject", "varchar", meaning="What is watched"),
        VALUE,
        _afterwards("bound", "double", meaning="The lowest AUC, or the highest error or index, that passes"),
        _afterwards("is_drifting", "boolean", meaning="The value is past the bound"),
        _afterwards("message", "varchar", meaning="The warning, if so"),
    ),
    ("month", "subject"),
    order=("all",),
)

MODEL_COMPARISON = Table(
    "model_comparison",
    "One row per contender of either paper, horizon and metric, "
    "from the last `knockon compare`. All are point-in-time.",
    (
        CONTENDER,
        _afterwards("training_samples", "integer", meaning="Samples that it trained on"),
        *TEST_DAYS,
        ANY_HORIZON,
        METRIC,
        _afterwards("value", "double", meaning="Its value, with swapped legs left out"),
        _afterwards("value_all", "double", meaning="Its value with them"),
        _afterwards("forecasts", "integer", meaning="Test rows behind value, the same for a paper's contenders"),
        PAPER,
        *INTERVAL,
        _afterwards("difference", "double", meaning="Value minus that of the paper's full model"),
        _afterwards(
            "difference_low", "double", meaning="Start of the difference's 95% interval, on the same resamples"
        ),
        _afterwards("difference_high", "double", meaning="End of that interval"),
        _afterwards("p_value", "double", meaning="Of the paired test that the difference is zero"),
    ),
    ("contender", "horizon_min", "metric"),
    order=("all",),
)

COMPARISON_SLICES = Table(
    "comparison_slices",
    "The contenders of model_comparison by slice, over all horizons: normal against extreme periods, "
    "each airport, and more.",
    (PAPER, CONTENDER, SLICE, METRIC, VALUE, *INTERVAL, _afterwards("forecasts", "integer", meaning="Test rows")),
    ("contender", "slice", "metric"),
    order=("all",),
)

THRESHOLDS = Table(
    "thresholds",
    "One row per stage of the two-stage model, horizon and threshold, "
    "from the last `knockon compare`: a confusion matrix.",
    (
        _afterwards("contender", "varchar", meaning="stage_one (absorbed or not), two_stage or xgboost (late or not)"),
        HORIZON,
        _afterwards(
            "choice", "varchar", meaning="half, or best_f1: the threshold with the best F1 on the validation days"
        ),
        _afterwards("threshold", "double", meaning="Chance from which the answer is yes"),
        *(
            _afterwards(f"{truth}_{answer}", "integer", meaning=f"Test rows that are {truth} {answer}")
            for truth in ("true", "false")
            for answer in ("positives", "negatives")
        ),
        _afterwards("accuracy", "double", meaning="Share of right answers"),
        *(
            _afterwards(f"{name}_{side}", "double", meaning=f"{name.capitalize()} for the answer {side}")
            for side in ("yes", "no")
            for name in ("precision", "recall", "f1")
        ),
    ),
    ("contender", "horizon_min", "choice"),
    order=("all",),
)

REPLICATION = Table(
    "replication",
    "One row per figure of a paper, from the last `knockon replicate`. hindsight_value is no forecast's accuracy.",
    (
        PAPER,
        CONTENDER,
        _afterwards(
            "slice", "varchar", meaning="all, period=normal, period=extreme, threshold=half or threshold=best_f1"
        ),
        METRIC,
        _afterwards("published_value", "double", meaning="The paper's figure, on the paper's data"),
        _afterwards("hindsight_value", "double", meaning="Ours under the paper's protocol, which uses HINDSIGHT"),
        _afterwards("point_in_time_value", "double", meaning="Ours from what was known at the cutoff, split by date"),
        replace(HORIZON, meaning="Lead time of the point-in-time value"),
        _afterwards("first_day", "date", meaning="First day of our data"),
        _afterwards("last_day", "date", meaning="Last day of our data"),
    ),
    ("paper", "contender", "slice", "metric"),
    order=("all",),
)
