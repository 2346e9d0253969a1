"""The Dagster instance in a home, which the command line and the UI share."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import dagster as dg
from filelock import Timeout
from sqlalchemy.exc import OperationalError

from knockon.assets.storage.home import Home
from knockon.errors import UserError

OWNER_TAG = "knockon/launcher"


def instance_folder(home: Home) -> Path:
    """Made whole and then renamed, since Dagster cannot open databases whose creation was cut short."""
    folder, draft = home.root / "dagster", home.root / ".dagster.draft"
    with home.lock("dagster"):
        if not folder.exists():
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            shutil.copyfile(Path(__file__).with_name("dagster.yaml"), draft / "dagster.yaml")
            dg.DagsterInstance.from_config(str(draft)).dispose()
            draft.rename(folder)
    return folder


@contextmanager
def launcher(home: Home) -> Iterator[tuple[dg.DagsterInstance, dict[str, str]]]:
    """The instance, and the tags by which a later launcher can tell that this one died."""
    owner = f"launcher-{uuid.uuid4().hex}"
    try:
        with dg.DagsterInstance.from_config(str(instance_folder(home))) as instance, home.lock(owner):
            _close_abandoned_runs(home, instance)
            yield instance, {OWNER_TAG: owner}
    except OperationalError as error:
        raise UserError(
            f"Dagster could not use its run history in {home.root} ({error.orig}): is the disk full?"
        ) from error


def _close_abandoned_runs(home: Home, instance: dg.DagsterInstance) -> None:
    """A killed run would stay "started" for ever, and hold one of the queue's slots."""
    unfinished = [dg.DagsterRunStatus.NOT_STARTED, dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED]
    for run in instance.get_runs(dg.RunsFilter(statuses=unfinished)):
        if owner := run.tags.get(OWNER_TAG):
            with suppress(Timeout), home.lock(owner).acquire(blocking=False):
                instance.report_run_failed(run, "The process that launched this run has died.")
