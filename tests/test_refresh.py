"""Order, revisions, refusals and readers, on real Dagster runs."""

import json
import shutil
import subprocess
import sys
from datetime import date

import dagster as dg
import duckdb
import pytest

from knockon.assets.schema.features import NETWORK_INPUTS
from knockon.assets.sources.folder import files_under
from knockon.assets.storage import standstill, warehouse
from knockon.dagster_project import launch
from knockon.dagster_project.instance import launcher
from knockon.errors import UserError
from tests.support import (
    KNOCKON,
    SMALL_MONTHS,
    a_minute_later,
    build,
    change_times,
    copy_of,
    fingerprints,
    knockon,
    make_home,
    published,
    revise,
    write_small_world,
)

FEBRUARY, MARCH = SMALL_MONTHS


@pytest.fixture
def source(small_world, tmp_path):
    return shutil.copytree(small_world, tmp_path / "source")


@pytest.fixture
def home(small_home, tmp_path):
    return copy_of(small_home, tmp_path / "home")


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


def test_a_revision_rebuilds_what_depends_on_it_and_no_more(home, source, tmp_path):
    before = change_times(home)
    revise(source, MARCH, a_minute_later)
    launch.ingest(home, SMALL_MONTHS, source)
    assert {"flights/2024-03.parquet", "features/2024-03.parquet"} <= rebuilt(home, before)
    assert not [name for name in rebuilt(home, before) if FEBRUARY in name or "weather" in name]

    before = change_times(home)
    revise(source, FEBRUARY, a_minute_later)
    launch.ingest(home, [FEBRUARY], source)
    assert "features/2024-03.parquet" in rebuilt(home, before)
    assert "flights/2024-03.parquet" not in rebuilt(home, before)
    launch.ingest(fresh := make_home(tmp_path / "fresh"), SMALL_MONTHS, source)
    assert fingerprints(home) == fingerprints(fresh)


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
    assert "arr_clock_error_min" in (home.data_docs / "flights-2024-03.html").read_text()
    with launcher(home) as (instance, _):
        key = dg.AssetCheckKey(dg.AssetKey("flights"), "expectations")
        check = instance.event_log_storage.get_latest_asset_check_execution_by_key([key])[key]
    assert check.status.value == "FAILED"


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
    with pytest.raises(UserError, match=r"would shrink from 1,3\d\d rows .* --replace"):
        launch.ingest(home, [MARCH], source)
    assert fingerprints(home) == fingerprints(small_home)

    launch.ingest(home, [MARCH], source, replace=True)
    found = dict(published(home, f"select warning, message from quality_warnings where month = '{MARCH}'"))
    assert found.keys() == {"missing_days", "missing_carriers", "extract", "chain_rate", "weather_coverage"}
    assert "month: 4, 14, 15" in found["missing_days"]
    assert found["missing_carriers"].endswith("Z2, Z3")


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


@pytest.mark.parametrize("read_only", [True, False])
def test_an_analyst_with_the_warehouse_open_neither_blocks_nor_breaks_a_refresh(home, source, read_only):
    total = "select sum(dep_delay_min) from flights"
    home.warehouse.chmod(0o644)
    script = f"""
import duckdb, sys
db = duckdb.connect(sys.argv[1], read_only={read_only})
{"" if read_only else "db.execute('create table mine as select 1')"}
print(db.execute({total!r}).fetchone()[0], flush=True)
input()
print(db.execute({total!r}).fetchone()[0], flush=True)
"""
    command = [sys.executable, "-c", script, home.warehouse]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as analyst:
        old = int(analyst.stdout.readline())
        revise(source, MARCH, a_minute_later)
        launch.ingest(home, [MARCH], source)
        assert published(home, total)[0][0] > old
        assert int(analyst.communicate("\n")[0]) == old
    assert published(home, total)[0][0] > old


def test_a_copied_home_reads_its_own_features(home, small_home):
    (home.root / "tables/features/2024-02.parquet").unlink()
    warehouse.rebind(home)
    assert published(home, "select distinct month(flight_date) from features") == [(3,)]
    assert home.warehouse.stat().st_mode & 0o222 == 0


def test_every_table_and_column_has_a_comment_and_says_that_it_is_simulated(small_home):
    tables = "(select table_name, comment from duckdb_tables union all select view_name, comment from duckdb_views)"
    assert published(small_home, f"select table_name from {tables} where comment not like 'SIMULATED%'") == [("about",)]
    assert published(small_home, "select distinct table_name from duckdb_columns where comment is null") == [("about",)]
    assert published(small_home, "select count(*) from predictions") == [(0,)]


def test_the_great_storm_is_found_with_its_airports_cause_and_weather(small_home):
    query = (
        "select peak_day, list_sort(airports[:3]), main_cause, weather_seen from extreme_events "
        "order by cancellations desc"
    )
    assert published(small_home, query)[0] == (date(2024, 3, 5), ["ATL", "DEN", "ORD"], "weather", "thunder")


def test_a_repeated_ingest_is_skipped_until_a_file_or_a_table_changes(home, source, monkeypatch):
    monkeypatch.setattr("knockon.assets.storage.files.SETTLED_SECONDS", -1)
    sources = files_under(home, source)
    warehouse.rebind(home)

    def record():
        with standstill.recording(home, SMALL_MONTHS, sources):
            pass
        return standstill.is_repeat(home, SMALL_MONTHS, sources)

    assert record()
    assert "Nothing has changed" in knockon("ingest", *SMALL_MONTHS, "--source", source, "--home", home.root).stderr
    assert standstill.is_repeat(home, [MARCH], sources)
    assert not standstill.is_repeat(home, [MARCH, "2024-04"], sources)
    for change in (
        lambda: revise(source, MARCH, a_minute_later),
        (home.root / "tables/features/2024-02.parquet").unlink,
    ):
        assert record()
        change()
        assert not standstill.is_repeat(home, SMALL_MONTHS, sources)


def test_a_home_of_the_first_release_opens_whole_and_catches_up(home, source, small_home):
    """That release had fewer columns in features, and no analysts' tables."""
    added = ", ".join(column.name for column in NETWORK_INPUTS)
    for path in home.root.glob("tables/features/*.parquet"):
        duckdb.sql(f"select * exclude ({added}) from '{path}'").write_parquet(str(path.with_suffix(".old")))
        path.with_suffix(".old").replace(path)
        path.with_suffix(".json").write_text(json.dumps({"recipe": "old", "content": "old", "rows": 1}))
    shutil.rmtree(home.root / "tables/propagation")
    home.warehouse.chmod(0o644)
    with duckdb.connect(home.warehouse) as db:
        db.execute("drop table propagation; update about set recipe = 'old', home = ?", [str(home.root)])

    assert knockon("status", "--home", home.root).returncode == 0
    counts = "select count(*), count(hub_departures), (select count(*) from propagation) from features"
    assert published(home, counts) == [(published(small_home, counts)[0][0], 0, 0)]
    launch.ingest(home, SMALL_MONTHS, source)
    assert fingerprints(home) == fingerprints(small_home)


def test_a_large_month_is_judged_by_its_extremes_as_it_would_be_whole(home, source, monkeypatch):
    monkeypatch.setattr("knockon.assets.checks.suites.WHOLE_UP_TO", 0)
    revise(source, MARCH, lambda rows: [row | {"CRSArrTime": "1201"} for row in rows[:40]] + rows[40:])
    build(home, source, [MARCH], ["features"])
    for table in ("flights", "features"):
        assert "extremes of" in (home.data_docs / f"{table}-2024-03.html").read_text()
    revise(source, MARCH, lambda rows: [row | {"CRSArrTime": "1201"} for row in rows[:400]] + rows[400:])
    with pytest.raises(UserError, match=r"arr_clock_error_min: [34]\d\d of 1,3\d\d rows"):
        build(home, source, [MARCH])
