"""Assets that train the models and score each month."""

from collections.abc import Callable
from typing import Any, cast

import dagster as dg

from knockon.assets.derivations import in_reach
from knockon.assets.modelling import two_stage
from knockon.assets.modelling.scoring import Forecaster, measure, score
from knockon.assets.modelling.versions import MODELS, Version
from knockon.assets.resources import BY_MONTH, Training, Workspace, build_each, counted, declared, marked
from knockon.assets.schema import FEATURES, FLIGHTS, METRICS, PREDICTIONS, ROTATIONS

LABELLED = [FEATURES.name, FLIGHTS.name, ROTATIONS.name]


@dg.asset(deps=LABELLED, group_name=two_stage.NAME, kinds={"catboost"})
def absorb_model(workspace: Workspace, training: Training) -> dg.MaterializeResult[Any]:
    """Stage I: the airport-carrier buffers, the DelayAbsorbed label, CatBoost and out-of-fold AbsorbScores."""
    home = workspace.home
    return dg.MaterializeResult(metadata=marked(home, two_stage.fit_stage_one(home, training.split(home))))


@dg.asset(deps=[absorb_model, *LABELLED], group_name=two_stage.NAME, kinds={"xgboost"})
def two_stage_model(workspace: Workspace, training: Training) -> dg.MaterializeResult[Any]:
    """Stage II: class-weighted XGBoost on the features and the AbsorbScore, calibrated, with an F-beta threshold."""
    home = workspace.home
    return dg.MaterializeResult(metadata=marked(home, two_stage.fit_stage_two(home, training.split(home))))


def _scoring(model: str, trained: dg.AssetsDefinition, load: Callable[[Version], Forecaster]) -> dg.AssetsDefinition:
    @dg.asset(
        name=f"{model}_predictions",
        deps=[trained, FEATURES.name],
        group_name=model,
        **declared(PREDICTIONS),
        **BY_MONTH,
    )
    def predictions(context: dg.AssetExecutionContext, workspace: Workspace) -> dg.MaterializeResult[Any]:
        home = workspace.home
        months = in_reach(home, FEATURES, list(context.partition_keys))
        rebuilt = build_each(home, PREDICTIONS, months, lambda month: score(home, model, month, load))
        return dg.MaterializeResult(metadata=counted(home, PREDICTIONS, months, rebuilt))

    return cast(dg.AssetsDefinition, predictions)


@dg.asset(deps=[f"{model}_predictions" for model in MODELS], group_name="results", **declared(METRICS), **BY_MONTH)
def metrics(context: dg.AssetExecutionContext, workspace: Workspace) -> dg.MaterializeResult[Any]:
    home = workspace.home
    months = in_reach(home, PREDICTIONS, list(context.partition_keys))
    rebuilt = build_each(home, METRICS, months, lambda month: measure(home, month))
    return dg.MaterializeResult(metadata=counted(home, METRICS, months, rebuilt))


TRAINING = [absorb_model, two_stage_model]
SCORING = [_scoring(two_stage.NAME, two_stage_model, two_stage.load), metrics]
