"""Assets that rebuild the two papers' tables. One needs XGBoost and the other torch, so they are separate steps."""

from typing import Any

import dagster as dg

from knockon.assets.forecasts import LABELLED
from knockon.assets.modelling.comparison import compare
from knockon.assets.modelling.published import PUBLISHED
from knockon.assets.modelling.replication import replicate
from knockon.assets.resources import ON_GPU, Training, Workspace, marked
from knockon.assets.schema import EXTREME_EVENTS, WEATHER_HOURLY

DEPS = [*LABELLED, EXTREME_EVENTS.name, WEATHER_HOURLY.name]
ABOUT = {
    compare: "baselines, with intervals and paired tests, in model_comparison, comparison_slices and thresholds",
    replicate: "published figures, beside ours with its hindsight and ours point-in-time, in replication",
}


def _asset(name: str, paper: str, work: Any) -> dg.AssetsDefinition:
    @dg.asset(
        name=name,
        deps=DEPS,
        group_name=f"{paper}_paper",
        description=f"The {paper} paper's {ABOUT[work]}.",
        op_tags=ON_GPU if paper == "tft_dcp" else {},
    )
    def tables(workspace: Workspace, training: Training) -> dg.MaterializeResult[Any]:
        home = workspace.home
        split = training.split(home)
        work(home, paper, split)
        return dg.MaterializeResult(metadata=marked(home, {"split": str(split)}))

    return tables


COMPARISONS = [_asset("absorbscore_comparison", "absorbscore", compare), _asset("model_comparison", "tft_dcp", compare)]
REPLICATIONS = [_asset(f"{paper}_replication", paper, replicate) for paper in PUBLISHED]
