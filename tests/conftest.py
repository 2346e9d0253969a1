import os
import shutil
import subprocess
import sys

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from knockon.dagster_project import launch
from knockon.storage.home import Home
from tests.server import serving
from tests.support import DATA, QUICK_MODELS, SMALL_MONTHS, SMALL_SPLIT, copy_of, make_home, write_small_world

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
def once(tmp_path_factory):
    """A folder that is filled once for all of pytest's workers."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def folder(name, fill):
        with FileLock(shared / f"{name}.lock"):
            if not (done := shared / f"{name}.done").exists():
                fill(shared / name)
                done.touch()
        return shared / name

    return folder


@pytest.fixture(scope="session")
def small_world(once):
    """Simulated source files across a month's end and a clock change."""
    return once("world", write_small_world)


@pytest.fixture(scope="session")
def small_home(small_world, once):
    """Those files ingested in order, undisturbed. Copy it before changing it."""
    return Home.at(once("home", lambda path: launch.ingest(make_home(path), SMALL_MONTHS, small_world)))


@pytest.fixture
def source(small_world, tmp_path):
    """A copy of the simulated files, which the test may change."""
    return shutil.copytree(small_world, tmp_path / "source")


@pytest.fixture
def home(small_home, tmp_path):
    """A copy of the home that has ingested them."""
    return copy_of(small_home, tmp_path / "home")


@pytest.fixture(scope="session")
def home_with_model(small_home, once):
    """The same files with one model, which a Dagster run has trained and which has scored 10 to 13 March."""

    def trained(model):
        def train(path):
            home = make_home(copy_of(small_home, path).root, QUICK_MODELS)
            days = str(SMALL_SPLIT.train_until), str(SMALL_SPLIT.validate_until)
            launch.train_and_score(home, SMALL_MONTHS, *days, models=[model])

        return Home.at(once(f"trained-{model}", train))

    return trained


@pytest.fixture(scope="session")
def trained_home(home_with_model):
    return home_with_model("default")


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
