"""What `knockon ui` and `dagster dev` load."""

import dagster as dg

from knockon.assets.publishing import MODEL_RESULTS
from knockon.assets.resources import Backtest, Training, Workspace
from knockon.dagster_project import automation, jobs, launch, recovery
from knockon.dagster_project.events import events_of, plan_of
from knockon.dagster_project.executors import PROCESS_PER_STEP, watched
from knockon.dagster_project.instance import load_cluster
from knockon.errors import UserError
from knockon.storage.home import Home
from knockon.storage.settings import Event


def _backfill_job(home: Home, name: str, event: Event) -> dg.JobDefinition:
    """A job that launches the asset jobs over the event's months, with its split, so that it takes one click."""
    identifier = name.replace("-", "_")

    @dg.op(name=f"launch_{identifier}", description=plan_of(event))
    def launch_event(workspace: Workspace) -> None:
        try:
            launch.backfill(workspace.home, event, workspace.source, workspace.replace)
        except UserError as error:
            raise dg.Failure(str(error)) from error

    @dg.job(
        name=f"{jobs.BACKFILL_PREFIX}{identifier}",
        description=" ".join(filter(None, [event.description and f"{event.description}.", plan_of(event)])),
        executor_def=watched(dg.in_process_executor, home),
    )
    def job() -> None:
        launch_event()

    return job


def _pipeline(home: Home) -> dg.Definitions:
    is_local = home.settings.executor == "local"
    executor = watched(PROCESS_PER_STEP if is_local else load_cluster().executor(home.settings.cluster), home)
    return dg.Definitions(
        assets=[*jobs.ALL_ASSETS, MODEL_RESULTS],
        jobs=[jobs.ingest(watched(dg.in_process_executor, home) if is_local else None), *jobs.WITH_MODELS],
        resources={"workspace": Workspace(), "training": Training(), "backtest": Backtest()},
        executor=executor,
    )


@dg.definitions
def defs() -> dg.Definitions:
    home = Home.at()
    unattended = dg.Definitions(
        jobs=[_backfill_job(home, name, event) for name, event in events_of(home).items()],
        sensors=[automation.sensor(home), recovery.sensor(home)],
        schedules=[automation.schedule(home)],
    )
    return dg.Definitions.merge(_pipeline(home), unattended)


def job_named(name: str, home_path: str = "") -> dg.JobDefinition:
    """A step that runs in its own process calls this to find its job."""
    return _pipeline(Home.at(home_path)).resolve_job_def(name)
