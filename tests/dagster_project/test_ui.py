"""What a real `knockon ui` shows of refusals, retries, empty months and kills."""

import os
import re
import shutil
import signal

import pytest

from tests.dagster_project.ui import serving_ui
from tests.processes import wait_for
from tests.support import CHECKOUT, SMALL_MONTHS, fingerprints, knockon, make_home, published, revise

pytestmark = pytest.mark.slow
FEBRUARY, MARCH = SMALL_MONTHS


@pytest.fixture(scope="module")
def ui(tmp_path_factory):
    """With the example of the production page among its assets. Its tests go on from one another's home."""
    folder = tmp_path_factory.mktemp("ui")
    [example] = re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs/operate/production.md").read_text(), re.DOTALL)
    (folder / "my_assets.py").write_text(example)
    with serving_ui(make_home(folder / "home"), "--definitions", folder / "my_assets.py") as served:
        yield served


def test_the_retry_of_a_refused_month_fails_again_until_its_file_is_mended(ui, source, small_world, small_home):
    revise(source, MARCH, lambda rows: [row | {"CRSArrTime": "1201"} for row in rows])
    run = ui.launch("ingest", SMALL_MONTHS, {"source_path": str(source)})
    for each in (run, retry := ui.execute_again(run, "FROM_FAILURE")):
        assert each["status"] == "FAILURE"
        assert any("flights 2024-03 (simulated) failed its checks" in message for message in ui.messages(each)[-2:])
    assert ui.check_states("flights") == {"SUCCEEDED": (FEBRUARY, FEBRUARY), "FAILED": (MARCH, MARCH)}
    assert ui.row_counts("flights").keys() == {FEBRUARY}

    shutil.copytree(small_world, source, dirs_exist_ok=True)
    assert ui.execute_again(retry, "FROM_FAILURE")["status"] == "SUCCESS"
    assert ui.check_states("flights") == {"SUCCEEDED": (FEBRUARY, MARCH)}
    assert fingerprints(ui.home) == fingerprints(small_home)


def test_an_empty_month_stays_missing_and_a_command_can_be_executed_again(ui, small_world):
    assert knockon("ingest", FEBRUARY, "2024-05", "--source", small_world, "--home", ui.home.root).returncode == 0
    run = ui.runs(pipelineName="ingest")[0]
    assert run["tags"]["dagster/asset_partition_range_end"] == "2024-05"
    assert ui.execute_again(run, "ALL_STEPS")["status"] == "SUCCESS"
    for table in ("flights", "weather", "rotations", "features"):
        counts = ui.row_counts(table)
        assert counts.keys() == {*SMALL_MONTHS}
        assert [(sum(counts.values()),)] == published(ui.home, f"select count(*) from {table}")
    assert ui.check_states("flights")["SUCCEEDED"] == (FEBRUARY, MARCH)


def test_a_check_runs_by_itself_and_one_month_leaves_the_warning_of_another(ui, small_world):
    for months in (SMALL_MONTHS, [FEBRUARY]):
        assert ui.launch("ingest", months, {"source_path": str(small_world)})["status"] == "SUCCESS"
    assert ui.check_states("quality_warnings")["FAILED"][1] == MARCH  # its flights end on the 13th
    check = {"assetKey": {"path": ["flights"]}, "name": "expectations"}
    assert ui.launch("__ASSET_JOB", assetSelection=[], assetCheckSelection=[check])["status"] == "SUCCESS"


def test_the_example_adds_an_asset(ui, small_world):
    assert knockon("ingest", *SMALL_MONTHS, "--source", small_world, "--home", ui.home.root).returncode == 0
    assert ui.launch("__ASSET_JOB", assetSelection=[{"path": ["worst_routes"]}])["status"] == "SUCCESS"
    assert (ui.home.root / "worst_routes.csv").read_text().startswith("origin,dest,mean_delay_min\n")


def started_run(ui):
    return wait_for(lambda: ui.runs(statuses=["STARTED"]), pause=0.5)[0]


def test_a_sensors_run_is_launched_again_after_it_is_killed_and_after_the_machine_goes_down(source, server, tmp_path):
    next(source.glob("PREZIP/*_3.zip")).unlink()
    home = make_home(tmp_path / "home", f'source = "{source}"\nwebhook_url = "{server.url}"')
    with serving_ui(home) as ui:
        ui.start_sensor("published_months")
        run = started_run(ui)
        [pid] = re.findall(r"Started process for run \(pid: (\d+)\)", " ".join(ui.messages(run)))
        os.kill(int(pid), signal.SIGKILL)
        ui.finished(run["id"])
        started_run(ui)
        os.killpg(ui.process.pid, signal.SIGKILL)
    with serving_ui(home) as ui:
        wait_for(lambda: ui.runs(statuses=["SUCCESS"]), seconds=400, pause=2)
        assert [run["status"] for run in ui.runs()] == ["SUCCESS", "FAILURE", "FAILURE"]
    assert published(home, "select distinct month(flight_date) from features") == [(2,)]
    assert [body["months"] for body in server.posted if body["event"] == "failure"] == [[FEBRUARY]] * 2
