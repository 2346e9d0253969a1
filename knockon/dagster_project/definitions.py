"""What `knockon ui` and `dagster dev` load."""

import dagster as dg

from knockon.assets import forecasts, papers, publishing
from knockon.assets.resources import Training, Workspace
from knockon.assets.settings import Event
from knockon.assets.storage.home import Home
from knockon.dagster_project import automation, jobs, launch
from knockon.dagster_project.events import events_of
from knockon.dagster_project.instance import load_cluster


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


def _definitions(home: Home, backfills: list[dg.JobDefinition]) -> dg.Definitions:
    is_local = home.settings.executor == "local"
    model_jobs = [jobs.train_and_score, jobs.refresh, jobs.score, jobs.retrain, jobs.compare, jobs.replicate]
    return dg.Definitions(
        assets=[
            *jobs.DATA,
            *forecasts.TRAINING,
            *forecasts.SCORING,
            *papers.COMPARISONS,
            *papers.REPLICATIONS,
            *publishing.PUBLISHED,
        ],
        jobs=[jobs.ingest(is_local), *model_jobs, *backfills],
        sensors=[automation.published_months],
        schedules=[automation.monthly_retraining],
        resources={"workspace": Workspace(), "training": Training()},
        executor=jobs.PROCESS_PER_STEP if is_local else load_cluster().executor(home.settings.cluster),
    )


@dg.definitions
def defs() -> dg.Definitions:
    home = Home.at()
    return _definitions(home, [_backfill_job(name, event) for name, event in events_of(home).items()])


def job_named(name: str, home_path: str = "") -> dg.JobDefinition:
    """How a step's own process finds its job again."""
    return _definitions(Home.at(home_path), []).resolve_job_def(name)
