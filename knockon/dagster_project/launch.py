"""Run the jobs from Python, as the command line and the named backfills do."""

import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import dagster as dg

from knockon.assets.resources import Training
from knockon.dagster_project.events import last_day_before, months_for
from knockon.dagster_project.instance import launcher, load_cluster
from knockon.errors import UserError
from knockon.months import month_of
from knockon.progress import log
from knockon.schema import FEATURES
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet
from knockon.storage.settings import Event
from knockon.training.registry import MODELS
from knockon.training.versions import Version

MONTHS_PER_RUN = 12
USER_ERRORS = {"UserError", "CheckError", "DownloadError"}


def range_tags(months: Sequence[str]) -> dict[str, str]:
    return {"dagster/asset_partition_range_start": months[0], "dagster/asset_partition_range_end": months[-1]}


def ingest(home: Home, months: Sequence[str], source: Path | None, replace: bool = False) -> None:
    source_path = str(source.expanduser().resolve()) if source else ""

    def run(run_months: Sequence[str], groups: set[str] | None = None) -> None:
        _execute(
            home, "ingest", range_tags(run_months), {"source_path": source_path, "replace": replace}, groups=groups
        )

    if (workers := _count_workers(home)) > 1 and len(months) > 1:
        # Months may arrive in any order, so each worker gets a range of them. The run over all the months then
        # rebuilds those at the start of a range, and reports whatever still fails.
        size = min(MONTHS_PER_RUN, -(-len(months) // workers))
        with launcher(home), ThreadPoolExecutor(workers) as pool:
            ranges = [months[start : start + size] for start in range(0, len(months), size)]
            wait([pool.submit(run, run_months, {"sources", "staging", "features"}) for run_months in ranges])
    run(months)


def _count_workers(home: Home) -> int:
    """Raises if a cluster has no worker for ordinary steps."""
    if home.settings.executor == "local":
        return 1
    return int(load_cluster().count_workers(home.settings.cluster))


def train_and_score(
    home: Home,
    months: Sequence[str],
    train_until: str = "",
    validate_until: str = "",
    models: Sequence[str] = tuple(MODELS),
) -> None:
    training = _training_config(home, months, train_until, validate_until)
    _count_workers(home)
    _execute(home, "train_and_score", range_tags(months), {}, training, groups={*models, "results"})


def for_papers(
    home: Home, job_name: str, papers: Sequence[str], months: Sequence[str], train_until: str, validate_until: str
) -> None:
    training = _training_config(home, months, train_until, validate_until)
    _count_workers(home)
    _execute(home, job_name, {}, {}, training, groups={*(f"{paper}_paper" for paper in papers), "results"})


def restore(version: Version) -> None:
    home = version.home
    _count_workers(home)
    version.restore()
    if months := PartitionSet.of(home, FEATURES, month_of(version.split.validate_until)).months:
        _execute(home, "score", range_tags(months), {}, groups={version.model, "results"})


def _training_config(home: Home, months: Sequence[str], train_until: str, validate_until: str) -> dict[str, str]:
    training = {
        "first_month": months[0],
        "last_month": months[-1],
        "train_until": train_until,
        "validate_until": validate_until,
    }
    log(f"Split: {Training(**training).split(home)}")
    return training


def backfill(home: Home, event: Event, source: Path | None, replace: bool = False) -> list[str]:
    months = months_for(event)
    ingest(home, months, source, replace)
    if event.train:
        train_and_score(home, months, validate_until=str(last_day_before(event)))
    return months


def _execute(
    home: Home,
    job_name: str,
    tags: dict[str, str],
    workspace: dict[str, Any],
    training: dict[str, str] | None = None,
    groups: set[str] | None = None,
) -> None:
    resources = {"workspace": {"config": workspace | {"home_path": str(home.root)}}}
    if training:
        resources["training"] = {"config": training}
    run_config = {"resources": resources, "loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
    with warnings.catch_warnings(action="ignore"):
        job = dg.build_reconstructable_job(
            "knockon.dagster_project.definitions", "job_named", (job_name,), {"home_path": str(home.root)}
        )
        graph = job.get_definition().asset_layer.asset_graph
        chosen = groups and [key for key in graph.materializable_asset_keys if graph.get(key).group_name in groups]
        with launcher(home) as (instance, owner):
            result = dg.execute_job(job, instance, run_config, tags | owner, asset_selection=chosen or None)
    if not result.success:
        raise UserError(_cause_of(result))


def _cause_of(result: dg.JobExecutionResult) -> str:
    for event in result.get_step_failure_events():
        error = event.step_failure_data.error
        while error and error.cls_name not in USER_ERRORS and error.cause:
            error = error.cause
        if error and error.cls_name in USER_ERRORS:
            return error.message.partition(": ")[2].strip()
        if error and error.cls_name not in ("DagsterExecutionInterruptedError", "KeyboardInterrupt"):
            detail = error.message.strip().splitlines()[0]
            return f"the step {event.step_key} failed: {detail} (`knockon ui` has the log of run {result.run_id[:8]})"
    return "the run was stopped; the same command finishes the job"
