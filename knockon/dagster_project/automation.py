"""What runs unattended: a sensor on what BTS has published, and a monthly retraining."""

from datetime import UTC, datetime

import dagster as dg
import requests

from knockon.assets.resources import Workspace
from knockon.dagster_project import jobs
from knockon.months import month_range, shift, this_month
from knockon.schema import FEATURES
from knockon.sources.download import Downloader
from knockon.sources.manifests import manifest_months, read_manifest
from knockon.sources.publishers import bts_location
from knockon.storage.files import digest
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet
from knockon.training.split import stored_days

OLDER_MONTHS_PER_TICK = 6  # taken in turn, so that decades of history never make a tick slow


@dg.sensor(job=jobs.refresh, minimum_interval_seconds=3600)
def published_months(context: dg.SensorEvaluationContext, workspace: Workspace) -> dg.SensorResult:
    """Refreshes each month that BTS has newly published or revised, and retries a failed one once a day."""
    home = workspace.home
    if workspace.source:
        return dg.SensorResult(skip_reason="This home reads a source folder, so there is nothing to download.")
    offset = int(context.cursor or 0)
    downloader, runs, waiting, unreachable = Downloader(home.settings.downloads), [], [], ""
    for month in _months_to_check(home, offset):
        try:
            edition = downloader.published_edition(bts_location(home, month).url)
        except requests.RequestException as error:
            unreachable = f" BTS did not answer: {error}"
            break
        if edition is None:
            waiting.append(month)
        elif _is_due(context.instance, home, month, edition):
            key = f"{month} {datetime.now(UTC).date()} {digest(edition)}"
            runs.append(dg.RunRequest(run_key=key, partition_key=month))
    skip_reason = None if runs else f"Nothing new. Waiting for: {', '.join(waiting) or 'no month'}.{unreachable}"
    return dg.SensorResult(runs, skip_reason=skip_reason, cursor=str(offset + OLDER_MONTHS_PER_TICK))


def _months_to_check(home: Home, offset: int) -> list[str]:
    """The recent months, and some of the older ones that came by download. A user's own files are left alone."""
    is_downloaded = {
        month: manifest.is_downloaded
        for month in manifest_months(home, "flights")
        if (manifest := read_manifest(home, "flights", month)).files
    }
    recent = month_range(shift(this_month(), -home.settings.downloads.watch_months), shift(this_month(), -1))
    older = [month for month in is_downloaded if is_downloaded[month] and month not in recent]
    due = {older[index % len(older)] for index in range(offset, offset + OLDER_MONTHS_PER_TICK) if older}
    return sorted(due) + [month for month in recent if is_downloaded.get(month, True)]


def _is_due(instance: dg.DagsterInstance, home: Home, month: str, edition: dict[str, str]) -> bool:
    last_runs = instance.get_runs(dg.RunsFilter(job_name=jobs.refresh.name, tags={"dagster/partition": month}), limit=1)
    if last_runs and not last_runs[0].is_finished:
        return False
    return (
        not edition  # a server that names no edition is asked again each day
        or edition != read_manifest(home, "flights", month).edition
        or read_manifest(home, "weather", month).is_incomplete
        or not PartitionSet.ending(home, FEATURES, month).partitions
        or any(not run.is_success for run in last_runs)
    )


@dg.schedule(job=jobs.retrain, cron_schedule="0 3 20 * *", execution_timezone="UTC")
def monthly_retraining(workspace: Workspace) -> dg.RunRequest | dg.SkipReason:
    """Trains on the last twelve stored months. The new models score the months that arrive after them."""
    home = workspace.home
    months = PartitionSet.of(home, FEATURES).months
    if not months:
        return dg.SkipReason("There are no flights to train on yet.")
    last_day = stored_days(home, months[-1], months[-1])[-1]
    return dg.RunRequest(run_config={"resources": {"training": {"config": {"validate_until": str(last_day)}}}})
