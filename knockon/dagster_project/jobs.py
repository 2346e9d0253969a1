"""Selections of the assets. Data steps share a process; model steps get their own, as torch and xgboost cannot."""

import dagster as dg

from knockon.assets import forecasts, publishing, tables

PROCESS_PER_STEP = dg.multiprocess_executor.configured({"max_concurrent": 1})

ingest = dg.define_asset_job(
    "ingest",
    [*tables.ASSETS, publishing.extreme_events, publishing.warehouse],
    description="Everything that needs no model.",
    executor_def=dg.in_process_executor,
)
train_and_score = dg.define_asset_job(
    "train_and_score",
    [*forecasts.TRAINING, *forecasts.SCORING, publishing.warehouse],
    description="Train the models, and score the days after validation.",
    executor_def=PROCESS_PER_STEP,
)
refresh = dg.define_asset_job(
    "refresh",
    [*tables.ASSETS, *forecasts.SCORING, publishing.extreme_events, publishing.warehouse],
    description="Ingest, and score with the models that are in service.",
    executor_def=PROCESS_PER_STEP,
)
compare = dg.define_asset_job(
    "compare",
    [forecasts.model_comparison, publishing.warehouse],
    description="The TFT-DCP paper's baselines and ablations, on one split.",
    executor_def=PROCESS_PER_STEP,
)
retrain = dg.define_asset_job(
    "retrain", forecasts.TRAINING, description="Train the models only.", executor_def=PROCESS_PER_STEP
)
