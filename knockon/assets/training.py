"""An asset for each training step of each model in the registry."""

from typing import Any

import dagster as dg

from knockon.assets.events import Events, with_plain_failures
from knockon.assets.loss_plot import loss_plot
from knockon.assets.metadata import as_table, with_notice
from knockon.assets.resources import ON_GPU, Training, Workspace
from knockon.training.model_spec import ModelSpec, Step
from knockon.training.registry import MODELS
from knockon.training.train import TRAINING_TABLES, run_step


def _step_asset(model: ModelSpec, step: Step) -> dg.AssetsDefinition:
    @dg.asset(
        name=step.asset,
        description=step.description,
        deps=[*(earlier.asset for earlier in model.steps_before(step)), *(table.name for table in TRAINING_TABLES)],
        group_name=model.name,
        kinds={step.library},
        code_version=str(model.code_version),
        op_tags=ON_GPU if step.uses_gpu else None,
    )
    @with_plain_failures
    def train(workspace: Workspace, training: Training) -> Events:
        home = workspace.home
        summary = run_step(home, model, step, training.split(home))
        metadata = with_notice(home, {name: _as_metadata(value) for name, value in summary.items()})
        if curve := summary.get("loss_curve"):
            metadata = {"loss": loss_plot(curve)} | metadata  # above its long table
        yield dg.MaterializeResult(metadata=metadata, data_version=dg.DataVersion(summary["version"]))

    return train


def _as_metadata(value: Any) -> Any:
    """A list of records, such as a loss curve, is shown as a table."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return as_table(value)
    return value


ASSETS = [_step_asset(model, step) for model in MODELS.values() for step in model.steps]
