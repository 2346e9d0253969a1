import os
import random
import resource
import subprocess
import time

import dagster as dg
import pytest

from knockon.dagster_project import launch
from knockon.dagster_project.instance import open_instance
from knockon.storage import warehouse
from tests.support import KNOCKON, SMALL_MONTHS, copy_of, fingerprints, make_home

pytestmark = pytest.mark.slow
KILLS = int(os.environ.get("KNOCKON_TEST_KILLS", 3))


def command(home, source):
    return [*KNOCKON, "ingest", *SMALL_MONTHS, "--source", source, "--home", home.root]


@pytest.fixture(scope="module")
def february(small_world, tmp_path_factory):
    home = make_home(tmp_path_factory.mktemp("february"))
    launch.ingest(home, SMALL_MONTHS[:1], small_world)
    return home


@pytest.fixture(scope="module")
def seconds(february, small_world, tmp_path_factory):
    home, started = copy_of(february, tmp_path_factory.mktemp("timed") / "home"), time.monotonic()
    subprocess.run(command(home, small_world), check=True)
    return time.monotonic() - started


@pytest.mark.parametrize("kill", range(KILLS))
def test_after_a_kill_the_warehouse_opens_and_the_same_command_finishes(
    february, small_world, small_home, seconds, tmp_path, kill
):
    is_first_run = kill % 3 == 1
    home = make_home(tmp_path / "home") if is_first_run else copy_of(february, tmp_path / "home")
    with subprocess.Popen(command(home, small_world)) as run:
        time.sleep(seconds * (kill + random.Random(kill).random()) / KILLS)
        run.kill()
    if home.warehouse.exists() or not is_first_run:
        # The features view follows the monthly files; the tables are the old edition or the new, never a mix.
        editions = [fingerprints(each) | {"features": None} for each in (home, february, small_home)]
        assert editions[0] in editions[1:]

    launch.ingest(home, SMALL_MONTHS, small_world)
    assert fingerprints(home) == fingerprints(small_home)
    with open_instance(home) as instance:
        assert instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED])) == []


@pytest.mark.parametrize("most_bytes", [20_000, 450_000, 1_500_000])
def test_a_write_that_fails_as_on_a_full_disk_loses_nothing(february, small_world, small_home, tmp_path, most_bytes):
    home = copy_of(february, tmp_path / "home")
    warehouse.rebind(home)
    run = subprocess.run(
        command(home, small_world),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes)),
        capture_output=True,
        text=True,
    )
    assert run.returncode == 1
    assert run.stderr.splitlines()[-1].startswith("Error: ")
    assert "Traceback" not in run.stderr
    assert fingerprints(home) == fingerprints(february)
    launch.ingest(home, SMALL_MONTHS, small_world)
    assert fingerprints(home) == fingerprints(small_home)
