"""What `knockon ui` and `dagster dev` load."""

import dagster as dg

from knockon.assets.resources import Training, Workspace
from knockon.dagster_project import automation, jobs, launch
from knockon.dagster_project.events import events_of
from knockon.dagster_project.instance import load_cluster
from knockon.storage.home import Home
from knockon.storage.settings import Event


def _backfill_job(name: str, event: Event) -> dg.JobDefinition:
    """A job that launches the asset jobs over the event's months, with its split, so that it takes one click."""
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
        assets=jobs.ALL_ASSETS,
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
    """A step that runs in its own process calls this to find its job."""
    return _definitions(Home.at(home_path), []).resolve_job_def(name)
