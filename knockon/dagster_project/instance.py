"""The Dagster instance in a home, which the command line and the UI share."""

import json
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import dagster as dg
from filelock import Timeout
from sqlalchemy import NullPool, create_engine
from sqlalchemy.exc import OperationalError

from knockon.errors import UserError
from knockon.storage.files import atomic_write
from knockon.storage.home import Home

LAUNCHER_TAG = "knockon/launcher"


def instance_folder(home: Home) -> Path:
    """It is created under another name and then renamed, because Dagster cannot open half-created databases."""
    folder, draft = home.root / "dagster", home.root / ".dagster.draft"
    with home.lock("dagster"):
        if not folder.exists():
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            shutil.copyfile(Path(__file__).with_name("dagster.yaml"), draft / "dagster.yaml")
            dg.DagsterInstance.from_config(str(draft)).dispose()
            draft.rename(folder)
    return folder if home.settings.executor == "local" else _on_postgres(home, folder)


def _on_postgres(home: Home, local: Path) -> Path:
    """The same instance with its history in Postgres. SQLite cannot be shared between machines."""
    load_cluster()
    url = home.settings.cluster.postgres_url.replace("://", "+psycopg2://", 1)  # the driver that Dagster installs
    storage = f"\nstorage:\n  postgres:\n    postgres_url: {json.dumps(url)}\n"
    with atomic_write(local / "cluster" / "dagster.yaml") as draft:
        draft.touch(0o600)  # the address may hold a password
        draft.write_text((local / "dagster.yaml").read_text(encoding="utf-8") + storage, encoding="utf-8")
    engine = create_engine(url, poolclass=NullPool)
    try:
        engine.connect().close()  # Dagster would keep trying for minutes
    except OperationalError as error:
        raise UserError(f"Postgres does not answer at cluster.postgres_url: {error.orig}") from error
    return local / "cluster"


def load_cluster() -> Any:
    try:
        return import_module("knockon.dagster_project.cluster")
    except ModuleNotFoundError as error:
        raise UserError("the executor celery needs the extra: pip install '.[cluster]'") from error


@contextmanager
def launcher(home: Home) -> Iterator[tuple[dg.DagsterInstance, dict[str, str]]]:
    """The instance, and tags for its runs. They name a lock, by which a later process can tell that this one died."""
    owner = f"launcher-{uuid.uuid4().hex}"
    try:
        folder = instance_folder(home)
        with dg.DagsterInstance.from_config(str(folder)) as instance, home.lock(owner):
            _close_abandoned_runs(home, instance)
            yield instance, {LAUNCHER_TAG: owner}
    except OperationalError as error:
        raise UserError(
            f"Dagster could not use its run history in {home.root} ({error.orig}): is the disk full?"
        ) from error


def _close_abandoned_runs(home: Home, instance: dg.DagsterInstance) -> None:
    """A killed run would stay "started" for ever, and hold one of the queue's slots."""
    unfinished = [dg.DagsterRunStatus.NOT_STARTED, dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED]
    for run in instance.get_runs(dg.RunsFilter(statuses=unfinished)):
        if owner := run.tags.get(LAUNCHER_TAG):
            with suppress(Timeout), home.lock(owner).acquire(blocking=False):
                instance.report_run_failed(run, "The process that launched this run has died.")
