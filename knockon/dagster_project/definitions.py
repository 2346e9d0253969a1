"""What `knockon ui` and `dagster dev` load."""

import dagster as dg

from knockon.assets import forecasts, publishing, tables
from knockon.assets.resources import Training, Workspace
from knockon.assets.settings import Event
from knockon.assets.storage.home import Home
from knockon.dagster_project import automation, jobs, launch
from knockon.dagster_project.events import events_of


def _backfill_job(name: str, event: Event) -> dg.JobDefinition:
    """One click for an event: a job that launches the asset jobs over its months, with its split."""
    identifier = name.replace("-", "_")

    @dg.op(name=f"launch_{identifier}")
    def launch_event(workspace: Workspace) -> None:
        launch.backfill(workspace.home, event, workspace.source, workspace.replace)

    @dg.job(name=f"backfill_{identifier}", description=event.description, executor_def=dg.in_process_executor)
    def job() -> None:
        launch_event()

    return job


def _definitions(backfills: list[dg.JobDefinition]) -> dg.Definitions:
    return dg.Definitions(
        assets=[
            *tables.ASSETS,
            *forecasts.TRAINING,
            *forecasts.SCORING,
            forecasts.model_comparison,
            publishing.extreme_events,
            publishing.warehouse,
        ],
        jobs=[jobs.ingest, jobs.train_and_score, jobs.refresh, jobs.retrain, jobs.compare, *backfills],
        sensors=[automation.published_months],
        schedules=[automation.monthly_retraining],
        resources={"workspace": Workspace(), "training": Training()},
        executor=jobs.PROCESS_PER_STEP,
    )


@dg.definitions
def defs() -> dg.Definitions:
    return _definitions([_backfill_job(name, event) for name, event in events_of(Home.at()).items()])


def job_named(name: str) -> dg.JobDefinition:
    """How a step's own process finds its job again."""
    return _definitions([]).resolve_job_def(name)
