"""The jobs, each a selection of the assets."""

from typing import Any

import dagster as dg

from knockon.assets import backtest, derived, evaluation, papers, publishing, scoring, sources, training

BACKFILL_PREFIX = "backfill_"
SCORING_ASSETS = [*scoring.ASSETS, *evaluation.ASSETS]
DATA_ASSETS = [*sources.ASSETS, *derived.ASSETS]
ALL_ASSETS = [
    *DATA_ASSETS,
    *training.ASSETS,
    *SCORING_ASSETS,
    *backtest.ASSETS,
    *papers.COMPARISONS,
    *papers.REPLICATIONS,
    *publishing.ASSETS,
]


def ingest(executor: dg.ExecutorDefinition | None) -> Any:
    """This job has no model in it, so its steps can share one process."""
    return dg.define_asset_job(
        "ingest",
        [*DATA_ASSETS, *publishing.ASSETS],
        description="Everything that needs no model.",
        executor_def=executor,
    )


train_and_score = dg.define_asset_job(
    "train_and_score",
    [*training.ASSETS, *SCORING_ASSETS, *publishing.ASSETS],
    description="Train the models, and score the days after validation.",
)
refresh = dg.define_asset_job(
    "refresh",
    [*DATA_ASSETS, *SCORING_ASSETS, *publishing.ASSETS],
    description="Ingest, and score with the models that are in service.",
)
score = dg.define_asset_job(
    "score", [*SCORING_ASSETS, *publishing.ASSETS], description="Score with the models that are in service."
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
run_backtest = dg.define_asset_job(
    "backtest",
    [*backtest.ASSETS, publishing.warehouse],
    description="Forecast each month as on the day, by a model and a warehouse that end some months before it.",
)
retrain = dg.define_asset_job("retrain", training.ASSETS, description="Train the models only.")
WITH_MODELS = [train_and_score, refresh, score, retrain, run_backtest, compare, replicate]


def is_own(job_name: str) -> bool:
    """`__ASSET_JOB` is what Dagster runs for assets that were chosen in the UI."""
    names = {"ingest", "__ASSET_JOB", *(job.name for job in WITH_MODELS)}
    return job_name in names or job_name.startswith(BACKFILL_PREFIX)
