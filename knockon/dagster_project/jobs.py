"""The jobs, each a selection of the assets."""

from typing import Any

import dagster as dg

from knockon.assets import derived, papers, publishing, scoring, sources, training

# torch and XGBoost cannot share a process on macOS, so every job that has a model in it gives each step its own.
PROCESS_PER_STEP = dg.multiprocess_executor.configured({"max_concurrent": 1})
DATA_ASSETS = [*sources.ASSETS, *derived.ASSETS]
ALL_ASSETS = [
    *DATA_ASSETS,
    *training.ASSETS,
    *scoring.ASSETS,
    *papers.COMPARISONS,
    *papers.REPLICATIONS,
    *publishing.ASSETS,
]


def ingest(is_local: bool) -> Any:
    """This job has no model in it, so its steps can share one process."""
    return dg.define_asset_job(
        "ingest",
        [*DATA_ASSETS, *publishing.ASSETS],
        description="Everything that needs no model.",
        executor_def=dg.in_process_executor if is_local else None,
    )


train_and_score = dg.define_asset_job(
    "train_and_score",
    [*training.ASSETS, *scoring.ASSETS, *publishing.ASSETS],
    description="Train the models, and score the days after validation.",
)
refresh = dg.define_asset_job(
    "refresh",
    [*DATA_ASSETS, *scoring.ASSETS, *publishing.ASSETS],
    description="Ingest, and score with the models that are in service.",
)
score = dg.define_asset_job(
    "score", [*scoring.ASSETS, *publishing.ASSETS], description="Score with the models that are in service."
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
retrain = dg.define_asset_job("retrain", training.ASSETS, description="Train the models only.")
