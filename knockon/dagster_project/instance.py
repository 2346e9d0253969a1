"""The Dagster instance in a home, which the command line and the UI share."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import dagster as dg
from sqlalchemy import NullPool, create_engine
from sqlalchemy.exc import DatabaseError, OperationalError

from knockon.errors import DamagedError, UserError
from knockon.storage.files import atomic_write, write_json
from knockon.storage.home import Home

LOCATION = "knockon.dagster_project.definitions"  # the module of the definitions, and their name in the UI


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
def open_instance(home: Home) -> Iterator[dg.DagsterInstance]:
    try:
        with dg.DagsterInstance.from_config(str(instance_folder(home))) as instance:
            yield instance
    except OperationalError as error:
        raise UserError(
            f"Dagster could not use its run history in {home.root} ({error.orig}): is the disk full?"
        ) from error
    except DatabaseError as error:
        raise DamagedError(
            f"Dagster's run history is damaged ({error.orig}): delete {home.root / 'dagster'}, which holds no data, "
            "and turn the sensor and the schedule on again"
        ) from error


def workspace_file(home: Home, definitions: Path | None) -> Path:
    """The location has one name whatever it loads, so runs and the sensor's state stay with it."""
    target = {"location_name": LOCATION, "working_directory": str(definitions.parent if definitions else home.root)}
    if definitions:
        location = {"python_file": target | {"relative_path": str(definitions), "attribute": "defs"}}
    else:
        location = {"python_module": target | {"module_name": LOCATION}}
    write_json(path := home.root / "dagster" / "workspace.yaml", {"load_from": [location]})
    return path
