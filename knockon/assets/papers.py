"""The assets that rebuild the two papers' tables. One needs XGBoost and the other torch, so each paper has its own."""

from collections.abc import Callable, Sequence

import dagster as dg

from knockon.assets.events import Events, with_plain_failures
from knockon.assets.metadata import stamp_version, with_notice
from knockon.assets.resources import ON_GPU, Training, Workspace
from knockon.schema import WEATHER_HOURLY, Table
from knockon.schema.evaluation import COMPARISON_SLICES, MODEL_COMPARISON, REPLICATION, THRESHOLDS
from knockon.schema.marts import EXTREME_EVENTS
from knockon.storage.home import Home
from knockon.training.papers.comparison import compare, partition_of
from knockon.training.papers.published import PAPERS
from knockon.training.papers.replication import replicate
from knockon.training.split import Split
from knockon.training.train import TRAINING_TABLES


def _paper_asset(
    name: str, paper: str, contents: str, tables: Sequence[Table], build: Callable[[Home, str, Split], None]
) -> dg.AssetsDefinition:
    @dg.asset(
        name=name,
        deps=[table.name for table in (*TRAINING_TABLES, EXTREME_EVENTS, WEATHER_HOURLY)],
        group_name=f"{paper}_paper",
        description=f"The {paper} paper's {contents}, in {', '.join(table.name for table in tables)}.",
        code_version=".".join(str(table.code_version) for table in tables),
        op_tags=ON_GPU if PAPERS[paper].uses_gpu else None,
    )
    @with_plain_failures
    def paper_tables(workspace: Workspace, training: Training) -> Events:
        home = workspace.home
        split = training.split(home)
        build(home, paper, split)
        data_version = dg.DataVersion(stamp_version(partition_of(home, tables[0], paper)))
        yield dg.MaterializeResult(metadata=with_notice(home, {"split": str(split)}), data_version=data_version)

    return paper_tables


COMPARISONS = [
    _paper_asset(
        name,
        paper,
        "baselines, with intervals and paired tests",
        (MODEL_COMPARISON, COMPARISON_SLICES, THRESHOLDS),
        compare,
    )
    for name, paper in (("absorbscore_comparison", "absorbscore"), ("model_comparison", "tft_dcp"))
]
REPLICATIONS = [
    _paper_asset(
        f"{paper}_replication",
        paper,
        "published figures, beside ours with its hindsight and ours point-in-time",
        (REPLICATION,),
        replicate,
    )
    for paper in PAPERS
]
