"""Order, revisions, refusals and readers, on real Dagster runs."""

import subprocess
from datetime import date

import dagster as dg
import pytest

from knockon.dagster_project import launch
from knockon.dagster_project.instance import open_instance
from knockon.errors import UserError
from tests.support import (
    KNOCKON,
    SMALL_MONTHS,
    a_minute_later,
    change_times,
    fingerprints,
    make_home,
    published,
    revise,
    write_small_world,
)

FEBRUARY, MARCH = SMALL_MONTHS


def rebuilt(home, before):
    return {name for name, changed in change_times(home).items() if before.get(name) != changed}


@pytest.mark.slow
def test_any_order_with_a_gap_gives_the_tables_of_an_in_order_run(tmp_path):
    source, months = (
        write_small_world(tmp_path / "source", date(2023, 12, 27), date(2024, 2, 3)),
        ["2023-12", "2024-01", "2024-02"],
    )
    in_order, shuffled = make_home(tmp_path / "in order"), make_home(tmp_path / "it's [shuffled]")
    launch.ingest(in_order, months, source)
    for month in ("2024-02", "2023-12", "2024-01"):
        launch.ingest(shuffled, [month], source)
    assert fingerprints(shuffled) == fingerprints(in_order)
    assert published(
        shuffled, "select count(*) > 15 from rotations where month(prev_flight_date) != month(flight_date)"
    ) == [(True,)]


@pytest.mark.slow
def test_runs_in_parallel_and_in_other_time_zones_give_the_same_tables(small_world, small_home, tmp_path):
    home = make_home(tmp_path / "home")
    runs = [
        subprocess.Popen([*KNOCKON, "ingest", *months, "--source", small_world, "--home", home.root], env={"TZ": zone})
        for months, zone in (([MARCH], "Asia/Kolkata"), ([FEBRUARY], "America/Los_Angeles"), (SMALL_MONTHS, "UTC"))
    ]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert fingerprints(home) == fingerprints(small_home)


@pytest.mark.slow
def test_a_revision_rebuilds_what_depends_on_it_and_no_more(home, source, tmp_path):
    before = change_times(home)
    revise(source, MARCH, a_minute_later)
    launch.ingest(home, SMALL_MONTHS, source)
    assert {"flights/2024-03.parquet", "features/2024-03.parquet"} <= rebuilt(home, before)
    untouched = ("weather/", "weather_hourly/", "weather_forecasts/")
    assert not [name for name in rebuilt(home, before) if FEBRUARY in name or name.startswith(untouched)]

    before = change_times(home)
    revise(source, FEBRUARY, a_minute_later)
    launch.ingest(home, [FEBRUARY], source)
    assert "features/2024-03.parquet" in rebuilt(home, before)
    assert "flights/2024-03.parquet" not in rebuilt(home, before)
    launch.ingest(fresh := make_home(tmp_path / "fresh"), SMALL_MONTHS, source)
    assert fingerprints(home) == fingerprints(fresh)


@pytest.mark.slow
def test_a_station_file_that_grew_does_not_rebuild_earlier_features(home, source):
    path = next(source.glob("v2/access/2024/*.csv"))
    path.write_text(path.read_text() + path.read_text().splitlines()[-1].replace("2024-03-14", "2024-03-20") + "\n")
    before = change_times(home)
    launch.ingest(home, SMALL_MONTHS, source)
    assert "features/2024-03.parquet" in rebuilt(home, before)
    assert "features/2024-02.parquet" not in rebuilt(home, before)


def test_a_failed_check_blocks_the_run_and_keeps_the_good_month(home, source, small_home):
    revise(source, MARCH, lambda rows: [row | {"CRSArrTime": "1201"} for row in rows])
    message = (
        r"flights 2024-03 .*arr_clock_error_min: 1,3\d\d of 1,3\d\d rows .*such as 2024-03-\d\d Z\d \d+ \w{3} \w{3}"
    )
    with pytest.raises(UserError, match=message):
        launch.ingest(home, [MARCH], source)
    assert change_times(home) == change_times(small_home)
    assert fingerprints(home) == fingerprints(small_home)
    assert "arr_clock_error_min" in (home.data_docs / "2024-03.html").read_text()
    with open_instance(home) as instance:
        key = dg.AssetCheckKey(dg.AssetKey("flights"), "expectations")
        check = instance.event_log_storage.get_latest_asset_check_execution_by_key([key])[key]
    assert check.status.value == "FAILED"


@pytest.mark.slow
def test_an_extract_replaces_a_whole_month_only_on_request_and_then_warns(home, source, small_home):
    def one_carrier(rows):
        return [
            row
            for row in rows
            if row["Reporting_Airline"] == "Z1" and row["Origin"] == "ORD" and row["DayofMonth"] != "4"
        ]

    revise(source, MARCH, one_carrier)
    for path in source.glob("v2/access/2024/*.csv"):
        path.unlink()
    with pytest.raises(UserError, match=r"would lose 1,\d{3} of its 1,3\d\d rows .* --replace"):
        launch.ingest(home, [MARCH], source)
    assert fingerprints(home) == fingerprints(small_home)

    launch.ingest(home, [MARCH], source, replace=True)
    found = dict(published(home, f"select warning, message from quality_warnings where month = '{MARCH}'"))
    assert found.keys() == {"missing_days", "missing_carriers", "extract", "chain_rate"}
    assert "month: 4, 14, 15" in found["missing_days"]
    assert found["missing_carriers"].endswith("Z2, Z3")


@pytest.mark.slow
def test_a_few_odd_clocks_and_rejected_rows_warn(home, source):
    def damaged(rows):
        return (
            [row | {"CRSArrTime": "1201"} for row in rows[:40]]
            + [row | {"Dest": "QQQ"} for row in rows[40:80]]
            + rows[80:]
        )

    revise(source, MARCH, damaged)
    launch.ingest(home, [MARCH], source)
    assert {("arrival_clocks",), ("rejected_rows",)} <= set(published(home, "select warning from quality_warnings"))
