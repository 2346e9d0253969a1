"""Assets that train the models and score each month."""

from typing import Any, cast

import dagster as dg

from knockon.assets.derivations import in_reach
from knockon.assets.modelling import default, measuring, retrieval, tft_dcp, two_stage
from knockon.assets.modelling.scoring import Scorer, score
from knockon.assets.modelling.versions import MODELS
from knockon.assets.resources import (
    BY_MONTH,
    ON_GPU,
    Results,
    Training,
    Workspace,
    build_each,
    counted,
    declared,
    marked,
    selected,
    warnings_in,
)
from knockon.assets.schema import (
    DRIFT,
    EXTREME_EVENTS,
    FEATURES,
    FLIGHTS,
    METRICS,
    PREDICTIONS,
    ROTATIONS,
)
from knockon.assets.schema.results import RETRIEVAL_CASES

LABELLED = [FEATURES.name, FLIGHTS.name, ROTATIONS.name]


@dg.asset(deps=LABELLED, group_name=default.NAME, kinds={"pytorch"})
def default_network(workspace: Workspace, training: Training) -> dg.MaterializeResult[Any]:
    """The default model's network, which gives the whole distribution of the delay."""
    home = workspace.home
    return dg.MaterializeResult(metadata=marked(home, default.fit_network(home, training.split(home))))


@dg.asset(deps=[default_network, *LABELLED], group_name=default.NAME, kinds={"xgboost"})
def default_model(workspace: Workspace, training: Training) -> dg.MaterializeResult[Any]:
    """Trees for late and for cancelled, blended with the network and calibrated."""
    home = workspace.home
    return dg.MaterializeResult(metadata=marked(home, default.fit_blend(home, training.split(home))))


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


@dg.asset(deps=LABELLED, group_name=tft_dcp.NAME, kinds={"pytorch"}, op_tags=ON_GPU)
def tft_dcp_model(workspace: Workspace, training: Training) -> dg.MaterializeResult[Any]:
    """TFT-DCP's encoders and network, stopped early on the validation days. A killed run resumes."""
    home = workspace.home
    about = tft_dcp.fit(home, training.split(home))
    curve = dg.MetadataValue.table([dg.TableRecord(point) for point in about.pop("curve")])
    return dg.MaterializeResult(metadata=marked(home, about | {"loss_curve": curve}))


@dg.asset(
    deps=[tft_dcp_model, *LABELLED], group_name=tft_dcp.NAME, kinds={"pytorch"}, **declared(RETRIEVAL_CASES), **BY_MONTH
)
def retrieval_database(context: dg.AssetExecutionContext, workspace: Workspace) -> dg.MaterializeResult[Any]:
    home = workspace.home
    cases = retrieval.update(home, tft_dcp.NAME, in_reach(home, FEATURES, list(context.partition_keys)))
    return dg.MaterializeResult(
        metadata=marked(home, {"dagster/row_count": sum(cases.values()), "cases_by_version": cases})
    )


def _scoring(scorer: Scorer, *needs: dg.AssetsDefinition) -> dg.AssetsDefinition:
    @dg.asset(
        name=f"{scorer.model}_predictions",
        deps=[*needs, FEATURES.name],
        group_name=scorer.model,
        **declared(PREDICTIONS),
        **BY_MONTH,
    )
    def predictions(context: dg.AssetExecutionContext, workspace: Workspace) -> dg.MaterializeResult[Any]:
        home = workspace.home
        months = in_reach(home, FEATURES, list(context.partition_keys))
        rebuilt = build_each(home, PREDICTIONS, months, lambda month: score(home, scorer, month))
        return dg.MaterializeResult(metadata=counted(home, PREDICTIONS, months, rebuilt))

    return cast(dg.AssetsDefinition, predictions)


@dg.multi_asset(
    specs=[
        dg.AssetSpec(
            table.name,
            deps=[EXTREME_EVENTS.name, *(f"{model}_predictions" for model in MODELS)],
            group_name="results",
            **declared(table),
        )
        for table in measuring.TABLES
    ],
    check_specs=[
        dg.AssetCheckSpec("steady", asset=DRIFT.name, description="Warns when a month's accuracy or inputs drift.")
    ],
    can_subset=True,
    **BY_MONTH,
)
def metrics(context: dg.AssetExecutionContext, workspace: Workspace) -> Results:
    home = workspace.home
    months = in_reach(home, PREDICTIONS, list(context.partition_keys))
    rebuilt = build_each(home, METRICS, months, lambda month: measuring.measure(home, month))
    for table in selected(context, measuring.TABLES):
        yield dg.MaterializeResult(asset_key=table.name, metadata=counted(home, table, months, rebuilt))
    if context.selected_asset_check_keys:
        yield warnings_in(home, DRIFT, "steady", list(context.partition_keys))


TRAINING = [default_network, default_model, absorb_model, two_stage_model, tft_dcp_model]
SCORING = [
    _scoring(default.SCORER, default_model),
    _scoring(two_stage.SCORER, two_stage_model),
    retrieval_database,
    _scoring(tft_dcp.SCORER, tft_dcp_model, retrieval_database),
    metrics,
]
