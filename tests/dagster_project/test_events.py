from datetime import date

import pytest

from knockon.dagster_project.definitions import defs
from tests.support import copy_of, fingerprints, knockon, make_home, published

QUICK = (
    "[default]\ntrees = 20\nepochs = 1\n[two_stage]\ntuning_trials = 1\ntuning_rows = "
    "2000\n[tft_dcp]\nepochs = 2\nhidden_size = 32\n"
)


@pytest.mark.slow
def test_an_event_from_the_ui_and_a_run_in_another_time_zone_give_the_same_forecasts(small_home, small_world, tmp_path):
    settings = (
        f'source = "{small_world}"\n{QUICK}[events.storm]\nfirst_day = 2024-03-05\nlast_day = '
        "2024-03-06\nhistory_months = 1\n"
    )
    by_event = make_home(tmp_path / "default-home", settings)
    assert defs().resolve_job_def("backfill_storm").execute_in_process().success
    assert published(by_event, "select min(flight_date) from predictions") == [(date(2024, 3, 4),)]

    by_run = make_home(copy_of(small_home, tmp_path / "run").root, settings)
    result = knockon(
        "run", "2024-02", "2024-03", "--validate-until", "2024-03-03", "--home", by_run.root, TZ="Pacific/Auckland"
    )
    assert result.returncode == 0, result.stderr
    assert fingerprints(by_run) == fingerprints(by_event)
