import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

from knockon.dagster_project import launch
from tests.server import serving
from tests.support import DATA, SMALL_MONTHS, make_home, write_small_world

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_configure():
    os.environ["OMP_NUM_THREADS"] = "1"  # tests run side by side, and their threads would fight over the cores


def pytest_runtest_setup(item):
    if item.get_closest_marker("real") and not DATA.exists():
        pytest.skip(f"no real data in {DATA}")


@pytest.fixture(autouse=True)
def no_default_home(monkeypatch, tmp_path):
    monkeypatch.setenv("KNOCKON_HOME", str(tmp_path / "default-home"))


@pytest.fixture(scope="session")
def small_world(tmp_path_factory):
    """Simulated source files across a month's end and a clock change."""
    return write_small_world(tmp_path_factory.mktemp("world"))


@pytest.fixture(scope="session")
def small_home(small_world, tmp_path_factory):
    """Those files ingested in order, undisturbed. Copy it before changing it."""
    home = make_home(tmp_path_factory.mktemp("home"))
    launch.ingest(home, SMALL_MONTHS, small_world)
    return home


@pytest.fixture(scope="session")
def mirror(tmp_path_factory):
    """Real months in the publishers' layouts."""

    def write(*months):
        folder = tmp_path_factory.getbasetemp() / f"mirror-{months[0]}-{months[-1]}"
        if not folder.exists():
            subprocess.run([sys.executable, DATA / "make_mirror.py", folder, *months], check=True, capture_output=True)
        return folder

    return write


@pytest.fixture
def server(small_world, tmp_path):
    """The simulated files behind HTTP. A download cannot show that it is simulated, so only tests serve them."""
    with serving(shutil.copytree(small_world, tmp_path / "published")) as publisher:
        yield publisher
