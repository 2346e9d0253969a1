"""A backfill on real Redis, Postgres and Celery workers, all on loopback."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack
from datetime import date
from importlib.util import find_spec
from pathlib import Path

import pytest

from knockon.dagster_project import launch
from knockon.dagster_project.definitions import job_named
from tests.processes import free_port, running, wait_for
from tests.support import KNOCKON, fingerprints, knockon, make_home, write_small_world

INITDB = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
MONTHS = ["2023-12", "2024-01", "2024-02"]
pytestmark = pytest.mark.skipif(
    not (INITDB and shutil.which("redis-server") and find_spec("dagster_celery")),
    reason="the cluster test needs redis-server, PostgreSQL's server and the extra `cluster`",
)


@pytest.fixture
def settings(tmp_path):
    redis, postgres = free_port(), free_port()
    user = "nobody" if os.getuid() == 0 else None  # Postgres refuses to run as root
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, ExitStack() as servers:
        if user:
            shutil.chown(folder, user)
        subprocess.run(
            [INITDB, "-D", folder, "-U", "knockon", "-E", "UTF8", "-A", "trust", "--no-sync"],
            user=user,
            cwd=folder,
            check=True,
            capture_output=True,
        )
        database = [
            Path(INITDB).with_name("postgres"),
            "-D",
            folder,
            "-h",
            "127.0.0.1",
            "-p",
            str(postgres),
            "-k",
            "",
            "-F",
        ]
        servers.enter_context(running(database, tmp_path / "postgres.log", "ready to accept", user=user, cwd=folder))
        broker = ["redis-server", "--bind", "127.0.0.1", "--port", str(redis), "--save", ""]
        servers.enter_context(running(broker, tmp_path / "redis.log", "Ready to accept"))
        yield (
            f'executor = "celery"\n[cluster]\nredis_url = "redis://127.0.0.1:{redis}/0"\nlost_after_seconds = 6\n'
            f'postgres_url = "postgresql://knockon@127.0.0.1:{postgres}/postgres"\n'
        )


@pytest.mark.slow
def test_a_backfill_survives_the_death_of_a_worker(settings, tmp_path):
    source = write_small_world(tmp_path / "source", date(2023, 12, 27), date(2024, 2, 3))
    home, logs = make_home(tmp_path / "shared", settings), [tmp_path / f"worker-{number}.log" for number in (1, 2)]
    ingest = ["ingest", MONTHS[0], MONTHS[-1], "--source", source, "--home", home.root]
    assert "no worker takes the queue" in knockon(*ingest).stderr
    with ExitStack() as stack:
        workers = [
            stack.enter_context(running([*KNOCKON, "worker", "--home", home.root], log, " ready.")) for log in logs
        ]
        backfill = stack.enter_context(running([*KNOCKON, *ingest], tmp_path / "backfill.log", ""))

        def is_in_a_later_step():
            assert backfill.poll() is None, (tmp_path / "backfill.log").read_text()
            text = logs[0].read_text()
            return text.count("] received") > text.count("] succeeded") >= 1

        wait_for(is_in_a_later_step)
        time.sleep(0.7)
        os.killpg(workers[0].pid, signal.SIGKILL)
        assert backfill.wait(400) == 0, (tmp_path / "backfill.log").read_text()
    assert "is sent again" in (tmp_path / "backfill.log").read_text()
    launch.ingest(local := make_home(tmp_path / "local"), MONTHS, source)
    assert fingerprints(home) == fingerprints(local)


def test_gpu_steps_have_their_own_queue_and_an_absent_server_is_named(tmp_path):
    home = make_home(tmp_path, f'executor = "celery"\n[cluster]\nredis_url = "redis://127.0.0.1:{free_port()}"')
    job = job_named("train_and_score", str(home.root))
    assert job.executor_def.name == "celery"
    on_gpu = {node.name for node in job.nodes if node.tags.get("dagster-celery/queue") == "gpu"}
    assert on_gpu == {"default_network", "tft_dcp_model"}
    assert "Redis does not answer" in knockon("ingest", "2024-01", "--source", tmp_path, "--home", home.root).stderr


@pytest.mark.slow
def test_cancelling_a_run_stops_its_step(settings, server, tmp_path):
    server.delay = 120
    downloads = server.settings().replace("stall_seconds = 1", "stall_seconds = 600")
    home, log = make_home(tmp_path / "shared", settings + downloads), tmp_path / "worker.log"
    with (
        running([*KNOCKON, "worker", "--home", home.root], log, " ready."),
        running([*KNOCKON, "ingest", "2024-02", "--home", home.root], tmp_path / "ingest.log", "") as ingest,
    ):
        wait_for(lambda: server.active or ingest.poll() is not None)
        ingest.send_signal(signal.SIGINT)
        assert ingest.wait(60) != 0
        wait_for(lambda: "Terminating" in log.read_text(), seconds=30)
