"""Selections of the assets. Data steps share a process; model steps get their own, as torch and xgboost cannot."""

from typing import Any

import dagster as dg

from knockon.assets import forecasts, papers, publishing, tables

PROCESS_PER_STEP = dg.multiprocess_executor.configured({"max_concurrent": 1})
DATA = [*tables.ASSETS, publishing.extreme_events]


def ingest(is_local: bool) -> Any:
    executor = dg.in_process_executor if is_local else None
    return dg.define_asset_job(
        "ingest", [*DATA, *publishing.PUBLISHED], description="Everything that needs no model.", executor_def=executor
    )


train_and_score = dg.define_asset_job(
    "train_and_score",
    [*forecasts.TRAINING, *forecasts.SCORING, *publishing.PUBLISHED],
    description="Train the models, and score the days after validation.",
)
refresh = dg.define_asset_job(
    "refresh",
    [*DATA, *forecasts.SCORING, *publishing.PUBLISHED],
    description="Ingest, and score with the models that are in service.",
)
score = dg.define_asset_job(
    "score", [*forecasts.SCORING, *publishing.PUBLISHED], description="Score with the models that are in service."
)
compare = dg.define_asset_job(
    "compare",
    [*papers.COMPARISONS, publishing.warehouse],
    description="Both papers' baselines and ablations, on one split.",
)
replicate = dg.define_asset_job(
    "replicate",
    [*papers.REPLICATIONS, publishing.warehouse],
    description="Both papers' figures, under their own protocols and point-in-time.",
)
retrain = dg.define_asset_job("retrain", forecasts.TRAINING, description="Train the models only.")
