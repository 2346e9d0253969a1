"""The Python API, as its page in the docs shows it."""

import subprocess
import sys
from datetime import UTC, date

import pandas as pd
import pyarrow as pa
import pytest

import knockon
from knockon.live.briefing import Request, brief
from tests.live.support import NOON, hub_day
from tests.support import CHECKOUT, published, write_csv

DAYS = "2024-02-18", date(2024, 3, 13)


@pytest.fixture(scope="module")
def home(trained_home):
    return knockon.open(trained_home.root)


def test_sql_takes_frames_and_cannot_write(home, tmp_path):
    found = home.sql("select city from airports natural join mine", mine=pd.DataFrame({"airport": ["DEN"]}))
    assert found == pa.table({"city": ["Denver"]})
    with pytest.raises(knockon.UserError, match="only reads"):
        home.sql(f"copy flights to '{tmp_path}/flights.csv'")
    with pytest.raises(knockon.UserError, match="no home at"):
        knockon.open(tmp_path / "nowhere")


def test_a_frame_gets_the_forecast_of_its_file(home, trained_home, tmp_path):
    path = write_csv(tmp_path / "today.csv", hub_day())
    frame = pd.read_csv(path, parse_dates=["flight_date"])
    assert home.forecast(frame, NOON.replace(tzinfo=UTC)) == brief(trained_home, Request(path), NOON).flights
    with pytest.raises(knockon.UserError, match="is not a flight"):
        home.forecast(frame, NOON, cancel="the first")


def test_delays_come_without_cancelled_flights_or_swapped_legs(home, trained_home):
    rows = home.training_set(*DAYS, horizons_min=1440)
    assert set(rows.column_names) - set(home.input_names()) == {
        *("flight_date", "flight_number", "cutoff_utc", "dep_delay_min", "is_late")
    }
    [(flown, late)] = published(
        trained_home,
        "select count(*), count_if(dep_delay_min > 15) from flights natural join rotations where not is_swapped",
    )
    assert (rows.num_rows, sum(rows["is_late"].to_pylist())) == (flown, late)
    assert rows["leg_number"].null_count == 0
    assert home.training_set(*DAYS, horizons_min=[1440], with_swapped=True).num_rows > flown
    assert home.training_set(*DAYS, horizons_min=1440, share=0.5).num_rows == pytest.approx(flown / 2, rel=0.1)


def test_cancellations_come_with_no_input_whose_absence_gives_them_away(home, trained_home):
    rows = home.training_set(*DAYS, target="cancellation", horizons_min=1440).to_pandas()
    assert published(trained_home, "select count(*), count_if(is_cancelled) from flights") == [
        (len(rows), rows.is_cancelled.sum())
    ]
    missing = rows[home.input_names("cancellation")].isna().groupby(rows.is_cancelled).mean()
    assert (missing.loc[True] - missing.loc[False]).max() < 0.3


@pytest.mark.parametrize(
    ("days", "options", "message"),
    [
        (("2020-01-01", "2020-01-31"), {}, "no flights from 2020-01-01"),
        (("March", "April"), {}, "is not a day"),
        (DAYS, {"horizons_min": 30}, "the horizon 30 is not stored"),
        (DAYS, {"target": "taxi"}, "no target 'taxi'"),
    ],
)
def test_a_training_set_that_cannot_be_made_is_explained(home, days, options, message):
    with pytest.raises(knockon.UserError, match=message):
        home.training_set(*days, **options)


@pytest.mark.slow
def test_the_example_runs_and_a_forecast_leaves_xgboost_out_of_a_process_with_torch(home, tmp_path):
    today = write_csv(tmp_path / "today.csv", hub_day())
    script = f"""
import runpy, sys, torch, knockon
runpy.run_path({str(CHECKOUT / "examples/own_model.py")!r})
rows = knockon.open(sys.argv[1]).forecast({str(today)!r}, "{NOON}", result="swaps")
print(rows["swap"][0], "xgboost" in sys.modules)
"""
    days = ["2024-02-18", "2024-03-08", "2024-03-10", "2024-03-13"]
    _, mine, ours, last = subprocess.check_output(
        [sys.executable, "-c", script, home.path, *days], text=True
    ).splitlines()
    assert [mine.split()[0], ours.split()[0]] == ["mine", "default"]
    assert 0.55 < float(mine.split()[1]) < 0.9
    assert last == "Z12:DEN=Z15:DEN False"
