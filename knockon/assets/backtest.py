"""The assets of a backtest: the default model's training steps for each month, and then the months' replay."""

import dagster as dg

from knockon.assets.events import Events, with_plain_failures
from knockon.assets.metadata import with_notice
from knockon.assets.resources import ON_GPU, Backtest, Workspace
from knockon.live.backtest import backtest as run_backtest
from knockon.progress import log
from knockon.schema.backtest import BACKTEST_TABLES
from knockon.training.model_spec import Step
from knockon.training.registry import DEFAULT
from knockon.training.train import TRAINING_TABLES

GROUP = "backtest"


def _name(step: Step) -> str:
    return f"backtest_{step.part}"


def _step_asset(step: Step) -> dg.AssetsDefinition:
    @dg.asset(
        name=_name(step),
        description=f"As {step.asset}, for each month of a backtest. No model in service changes.",
        deps=[*map(_name, DEFAULT.steps_before(step)), *(table.name for table in TRAINING_TABLES)],
        group_name=GROUP,
        kinds={step.library},
        code_version=str(DEFAULT.code_version),
        op_tags=ON_GPU if step.uses_gpu else None,
    )
    @with_plain_failures
    def train(workspace: Workspace, backtest: Backtest) -> Events:
        origins = backtest.origins(workspace.home)
        for origin in origins:
            if not origin.version.has_part(step.part):
                log(f"Backtest {origin.month}: training on {origin.split.first_day} to {origin.split.validate_until}")
            origin.train(step)
        versions = {origin.month: origin.version.name for origin in origins}
        yield dg.MaterializeResult(metadata=with_notice(workspace.home, {"versions": versions}))

    return train


@dg.asset(
    deps=[_name(DEFAULT.steps[-1])],
    group_name=GROUP,
    description=f"Each month forecast as on the day, in {', '.join(table.name for table in BACKTEST_TABLES)}.",
    code_version=".".join(str(table.code_version) for table in BACKTEST_TABLES),
)
@with_plain_failures
def backtest_results(workspace: Workspace, backtest: Backtest) -> Events:
    home = workspace.home
    for origin in (origins := backtest.origins(home)):
        run_backtest(home, origin)
    metadata = {"months": [origin.month for origin in origins], "lag_months": backtest.lag_months}
    yield dg.MaterializeResult(metadata=with_notice(home, metadata))


ASSETS = [*map(_step_asset, DEFAULT.steps), backtest_results]
