"""Run the jobs from Python, as the command line and the named backfills do."""

import warnings
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import dagster as dg
from dagster._core.execution.api import execute_run
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteRepositoryOrigin

from knockon.assets.events import REBUILD_TAG
from knockon.assets.resources import Backtest, Training
from knockon.dagster_project.events import last_day_before, months_for, plan_of
from knockon.dagster_project.instance import LOCATION, load_cluster, open_instance
from knockon.dagster_project.recovery import close_killed_runs
from knockon.dagster_project.run_outcome import INTERRUPTIONS, cause_of, changed_rows, month_tags
from knockon.errors import RunError, UserError
from knockon.months import month_of
from knockon.progress import log
from knockon.schema import FEATURES, FLIGHTS
from knockon.sources.manifests import manifest_months
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet
from knockon.storage.settings import Event
from knockon.training.registry import MODELS
from knockon.training.versions import Version

MONTHS_PER_RUN = 12
Changes = Counter[tuple[str, str]]


def ingest(home: Home, months: Sequence[str], source: Path | None, replace: bool = False) -> Changes:
    source_path, changes = str(source.expanduser().resolve()) if source else "", Changes()

    def run(run_months: Sequence[str], groups: set[str] | None = None) -> Changes:
        return _execute(home, "ingest", run_months, {"source_path": source_path, "replace": replace}, groups=groups)

    if (workers := _count_workers(home)) > 1 and len(months) > 1:
        # Months may arrive in any order, so each worker gets a range of them. The run over all the months then
        # rebuilds those at the start of a range, and reports whatever still fails.
        size = min(MONTHS_PER_RUN, -(-len(months) // workers))
        with open_instance(home), ThreadPoolExecutor(workers) as pool:
            ranges = [months[start : start + size] for start in range(0, len(months), size)]
            runs = [pool.submit(run, run_months, {"sources", "staging", "features"}) for run_months in ranges]
        changes = sum((each.result() for each in runs if not each.exception()), changes)
    return changes + run(months)


def rebuild(home: Home) -> Changes:
    """Each month is built from the files that last passed its checks, so a refused source does not stand in the way."""
    months = sorted({*manifest_months(home, "flights"), *PartitionSet.of(home, FLIGHTS).months})
    if not months:
        raise UserError(f"{home.root} holds nothing to rebuild from: run `knockon ingest`, or give --home")
    _count_workers(home)
    groups = {"staging", "features", "marts", "results"}
    return _execute(home, "ingest", months, {}, groups=groups, tags={REBUILD_TAG: "true"})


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
    _execute(home, "train_and_score", months, {}, {"training": training}, groups={*models, "results"})


def for_papers(
    home: Home, job_name: str, papers: Sequence[str], months: Sequence[str], train_until: str, validate_until: str
) -> None:
    training = _training_config(home, months, train_until, validate_until)
    _count_workers(home)
    _execute(
        home, job_name, [], {}, {"training": training}, groups={*(f"{paper}_paper" for paper in papers), "results"}
    )


def score(home: Home, months: Sequence[str], models: Sequence[str]) -> None:
    _count_workers(home)
    _execute(home, "score", months, {}, groups={*models, "results"})


def backtest(home: Home, months: Sequence[str], lag_months: int) -> None:
    config: dict[str, Any] = {"first_month": months[0], "last_month": months[-1], "lag_months": lag_months}
    Backtest(**config).origins(home)  # a month that can have no model is refused before any is trained
    _count_workers(home)
    _execute(home, "backtest", [], {}, {"backtest": config})


def restore(version: Version) -> None:
    home = version.home
    version.require_intact()
    _count_workers(home)
    version.restore()
    if months := PartitionSet.of(home, FEATURES, month_of(version.split.validate_until)).months:
        score(home, months, [version.model])


def _training_config(home: Home, months: Sequence[str], train_until: str, validate_until: str) -> dict[str, str]:
    training = {
        "first_month": months[0],
        "last_month": months[-1],
        "train_until": train_until,
        "validate_until": validate_until,
    }
    log(f"Split: {Training(**training).split(home)}")
    return training


def backfill(home: Home, event: Event, source: Path | None, replace: bool = False) -> Changes:
    months = months_for(event)
    log(plan_of(event))
    changes = ingest(home, months, source, replace)
    if event.train:
        train_and_score(home, months, validate_until=str(last_day_before(event)))
    return changes


def _execute(
    home: Home,
    job_name: str,
    months: Sequence[str],
    workspace: dict[str, Any],
    other_resources: dict[str, dict[str, Any]] | None = None,
    groups: set[str] | None = None,
    tags: dict[str, str] | None = None,
) -> Changes:
    resources = {"workspace": {"config": workspace | {"home_path": str(home.root)}}}
    resources |= {name: {"config": config} for name, config in (other_resources or {}).items()}
    run_config = {"resources": resources, "loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
    with warnings.catch_warnings(action="ignore"), open_instance(home) as instance:
        close_killed_runs(home, instance)
        job = dg.build_reconstructable_job(LOCATION, "job_named", (job_name,), {"home_path": str(home.root)})
        assets = job.get_definition().asset_layer
        chosen = {key for key in assets.selected_asset_keys if assets.get(key).group_name in (groups or ())}
        # `execute_job` would record no origin, by which the UI lists a run under its job and can execute it again.
        repository = RemoteRepositoryOrigin(RegisteredCodeLocationOrigin(LOCATION), "__repository__")
        run = instance.create_run_for_job(
            job.get_definition(),
            run_config=run_config,
            tags=(month_tags(months) if months else {}) | (tags or {}),
            asset_selection=frozenset(chosen) if chosen else None,
            remote_job_origin=repository.get_job_origin(job_name),
            job_code_origin=job.get_python_origin(),
        )
        result = execute_run(job, run, instance)
    if not result.success:
        raise RunError(_cause_of(result))
    return changed_rows(result.all_events)


def _cause_of(result: dg.JobExecutionResult) -> str:
    cause = cause_of(result.all_events)
    if cause.startswith("the step "):
        return f"{cause} (`knockon ui` has the log of run {result.run_id[:8]})"
    errors = [event.job_failure_data.error for event in result.all_events if event.is_job_failure]
    if not cause and errors and errors[0] and errors[0].cls_name not in INTERRUPTIONS:
        return errors[0].message.partition(": ")[2].strip()
    return cause or "the run was stopped; the same command finishes the job"
