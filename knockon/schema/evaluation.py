"""The tables that say how good the forecasts are."""

from dataclasses import replace

from knockon.schema.columns import HORIZON, MONTH, Table, hindsight
from knockon.schema.predictions import MODEL, MODEL_VERSION

METRIC = hindsight("metric", "varchar", "Name of the measure, such as auc or mae; those of arrivals start with arr_")
VALUE = hindsight("value", "double", "Its value")
INTERVAL = (
    hindsight("low", "double", "Start of its 95% interval, from resampling whole days, or aircraft if under 14"),
    hindsight("high", "double", "End of that interval"),
)
SLICE = hindsight(
    "slice",
    "varchar",
    "headline, which leaves out swapped legs; its parts carrier=, airport=, event= (first day), period=normal "
    "and period=extreme; all, which keeps them, and its parts rotation=intact, broken and swapped; or cancellation",
)
PAPER = hindsight("paper", "varchar", "absorbscore or tft_dcp")
CONTENDER = hindsight("contender", "varchar", "Name of the model, baseline or ablation")
PAIRED_TEST = (
    hindsight("difference", "double", "Value minus that of the contender in `against`"),
    hindsight("difference_low", "double", "Start of the difference's 95% interval, on the same resamples"),
    hindsight("difference_high", "double", "End of that interval"),
    hindsight("p_value", "double", "Of the paired test that the difference is zero"),
    hindsight("against", "varchar", "The paper's full model, or `extended` for a contender that lacks a part of that"),
)
TEST_DAYS = (
    hindsight("first_day", "date", "First test day"),
    hindsight("last_day", "date", "Last test day"),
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
        hindsight("flights", "integer", "Flights that it was measured on"),
        *INTERVAL,
    ),
    ("month", "model", "horizon_min", "slice", "metric"),
    code_version=2,
    command="score",
)

IMPORTANCES = Table(
    "importances",
    "One row per month, version that scored it, part of that model and input. tft_dcp gives none.",
    (
        MONTH,
        MODEL,
        MODEL_VERSION,
        hindsight("part", "varchar", "stage_one or stage_two of two_stage; blend for default"),
        hindsight("input", "varchar", "Column of features"),
        hindsight("share", "double", "Its share of the trees' gain, or for default of absolute attribution"),
    ),
    ("month", "model", "model_version", "part", "input"),
    code_version=1,
    command="score",
)

DRIFT = Table(
    "drift",
    "One row per scored month and watched measure of accuracy or of the inputs.",
    (
        MONTH,
        hindsight("subject", "varchar", "What is watched"),
        VALUE,
        hindsight("bound", "double", "The lowest AUC, or the highest error or index, that passes, with sampling error"),
        hindsight("is_drifting", "boolean", "The value is past the bound"),
        hindsight("message", "varchar", "The warning, if so; the rows of one finding share it"),
    ),
    ("month", "subject"),
    code_version=3,
    command="score",
)

MODEL_COMPARISON = Table(
    "model_comparison",
    "One row per contender of either paper, horizon and metric, "
    "from the last `knockon compare`. All are point-in-time.",
    (
        CONTENDER,
        hindsight("training_samples", "integer", "Samples that it trained on"),
        *TEST_DAYS,
        ANY_HORIZON,
        METRIC,
        hindsight("value", "double", "Its value, with swapped legs left out"),
        hindsight("value_all", "double", "Its value with them"),
        hindsight("forecasts", "integer", "Test rows behind value, the same for a paper's contenders"),
        PAPER,
        *INTERVAL,
        *PAIRED_TEST,
    ),
    ("contender", "horizon_min", "metric"),
    code_version=3,
    command="compare",
)

COMPARISON_SLICES = Table(
    "comparison_slices",
    "The contenders of model_comparison by slice, over all horizons: normal against extreme periods, "
    "each airport, and more. The two periods have paired tests.",
    (PAPER, CONTENDER, SLICE, METRIC, VALUE, *INTERVAL, hindsight("forecasts", "integer", "Test rows"), *PAIRED_TEST),
    ("contender", "slice", "metric"),
    code_version=3,
    command="compare",
)

THRESHOLDS = Table(
    "thresholds",
    "One row per stage of the two-stage model, horizon and threshold, "
    "from the last `knockon compare`: a confusion matrix.",
    (
        hindsight("contender", "varchar", "stage_one (absorbed or not), two_stage or xgboost (late or not)"),
        HORIZON,
        hindsight("choice", "varchar", "half, or best_f1: the threshold with the best F1 on the validation days"),
        hindsight("threshold", "double", "Chance from which the answer is yes"),
        *(
            hindsight(f"{truth}_{answer}", "integer", f"Test rows that are {truth} {answer}")
            for truth in ("true", "false")
            for answer in ("positives", "negatives")
        ),
        hindsight("accuracy", "double", "Share of right answers"),
        *(
            hindsight(f"{name}_{side}", "double", f"{name.capitalize()} for the answer {side}")
            for side in ("yes", "no")
            for name in ("precision", "recall", "f1")
        ),
    ),
    ("contender", "horizon_min", "choice"),
    code_version=2,
    command="compare",
)

REPLICATION = Table(
    "replication",
    "One row per figure of a paper, from the last `knockon replicate`. hindsight_value is no forecast's accuracy.",
    (
        PAPER,
        CONTENDER,
        hindsight("slice", "varchar", "all, period=normal, period=extreme, threshold=half or threshold=best_f1"),
        METRIC,
        hindsight("published_value", "double", "The paper's figure, on the paper's data"),
        hindsight("hindsight_value", "double", "Ours under the paper's protocol, which uses HINDSIGHT"),
        hindsight("point_in_time_value", "double", "Ours from what was known at the cutoff, split by date"),
        replace(HORIZON, meaning="Lead time of the point-in-time value"),
        hindsight("first_day", "date", "First day of our data"),
        hindsight("last_day", "date", "Last day of our data"),
    ),
    ("paper", "contender", "slice", "metric"),
    code_version=4,
    command="replicate",
)

# What `knockon evaluate` gives. It is not stored.
EVALUATION = Table(
    "evaluation",
    "One row per target, horizon, model, slice and metric.",
    (
        *(
            hindsight(name, type, meaning)
            for name, type, meaning in (
                ("target", "varchar", "departure, arrival or cancellation"),
                ("horizon_min", "integer", "Lead time before scheduled departure"),
                ("model", "varchar", "One of the file's, or a stored one"),
                ("slice", "varchar", "headline, all or period=extreme"),
                ("metric", "varchar", "As in metrics, with no prefix for arrivals"),
                ("value", "double", "The metric"),
                ("low", "double", "Bottom of its 95% interval"),
                ("high", "double", "Top of that interval"),
                ("flights", "integer", "Flights scored"),
                ("coverage", "double", "Share of the flights that had a forecast"),
                ("against", "varchar", "The model of the paired test"),
                ("difference", "double", "The value less that model's"),
                ("difference_low", "double", "Bottom of its 95% interval"),
                ("difference_high", "double", "Top of that interval"),
                ("p_value", "double", "Two-sided, by the paired test"),
                ("first_day", "date", "First day scored"),
                ("last_day", "date", "Last day scored"),
            )
        ),
    ),
    ("target", "horizon_min", "model", "slice", "metric"),
    code_version=1,
)
