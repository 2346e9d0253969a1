"""The commands that keep running: the UI with its daemon, and a cluster's worker."""

import os
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from knockon.cli.options import HomeOption, open_home_to_write, parse_names
from knockon.errors import UserError
from knockon.progress import log
from knockon.storage.home import HOME_VARIABLE
from knockon.storage.settings import QUEUES

app = typer.Typer()


@app.command()
def ui(
    port: Annotated[int, typer.Option(min=1, max=65535)] = 3000,
    host: Annotated[str, typer.Option(help="Address to listen on; the UI has no login")] = "127.0.0.1",
    definitions: Annotated[
        Path | None,
        typer.Option(
            exists=True, dir_okay=False, resolve_path=True, help="A Python file whose `defs` add your own assets"
        ),
    ] = None,
    home_path: HomeOption = None,
) -> None:
    """Serve Dagster's UI, with the daemon that runs its sensor, schedule and backfills."""
    from knockon.dagster_project.instance import instance_folder, workspace_file

    home = open_home_to_write(home_path)
    environment = os.environ | {HOME_VARIABLE: str(home.root), "DAGSTER_HOME": str(instance_folder(home))}
    log(f"Serving {home.root} at http://{host}:{port}")
    code = ["--workspace", str(workspace_file(home, definitions)), "--host", host, "--port", str(port)]
    os.chdir(home.root)  # Dagster reads .env and imports from its working folder
    # Dagster turns SIGTERM into SIGINT, and a shell makes whatever it starts in the background ignore SIGINT.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.execve(sys.executable, [sys.executable, "-m", "dagster", "dev", *code], environment)


@app.command()
def worker(
    queues: Annotated[str, typer.Option(help="Which kinds of step to take, with commas between")] = ",".join(QUEUES),
    home_path: HomeOption = None,
) -> None:
    """Run steps for a home whose executor is celery."""
    home, chosen = open_home_to_write(home_path), parse_names(queues, QUEUES, "queue")
    if home.settings.executor != "celery":
        raise UserError(f'set executor = "celery" in {home.settings_file} first')
    from knockon.dagster_project.instance import load_cluster

    load_cluster().work(home.settings.cluster, [QUEUES[name] for name in chosen], f"knockon-{os.getpid()}@%h")
