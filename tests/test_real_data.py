"""The publishers' real files, where ../shared/data holds them."""

import json
import shutil
import subprocess
import sys
from datetime import date, datetime

import pytest

from benchmarks.feeds import FAULTS, errors_by_fault
from knockon.errors import UserError
from knockon.features import derived_tables
from knockon.sources.stations import candidate_stations, read_station_list
from knockon.storage import warehouse
from knockon.storage.partitions import ALL_MONTHS
from knockon.training.rolling_origin import origins
from tests.changed_future import NEVER, count_changed_features, export_changed_after
from tests.live.replay import largest_differences, paired_forecasts, planners_home
from tests.support import DATA, build, knockon, make_home, published, stored

pytestmark = pytest.mark.real
SAMPLES = DATA / "samples"
REFERENCE_AUC = {15: 0.8387, 60: 0.8179, 180: 0.7756, 360: 0.7288, 1440: 0.7058}
REFERENCE_ARRIVALS = {
    15: (0.7977, 12.79),
    60: (0.7806, 13.25),
    180: (0.7400, 14.22),
    360: (0.6987, 14.98),
    1440: (0.6847, 15.21),
}


@pytest.fixture(scope="module")
def week(mirror, tmp_path_factory):
    home = make_home(tmp_path_factory.mktemp("week"))
    split = ["--train-until", "2024-09-05", "--validate-until", "2024-09-06"]
    result = knockon("run", "2024-09", "--source", mirror("2024-09"), *split, "--home", home.root)
    assert result.returncode == 0, result.stderr
    return home


@pytest.mark.long
class TestTheWeek:
    def test_every_row_is_accounted_for_and_has_weather(self, week):
        assert published(week, "select count(*) + (select count(*) from rejected_flights) from flights") == [(151_878,)]
        assert (
            published(week, "select count(origin_weather_age_min) / count(*) from features where horizon_min = 60")[0][
                0
            ]
            >= 0.97
        )

    def test_the_yardstick_agrees_with_metrics_and_finds_two_stage_near_the_reference(self, week, tmp_path):
        published(week, f"copy (from predictions where model = 'two_stage') to '{tmp_path}/p.parquet'")
        output = subprocess.check_output(
            [sys.executable, DATA / "score.py", tmp_path / "p.parquet", "2024-09-07", "2024-09-08"]
        )
        scores = {line["horizon_min"]: line for line in map(json.loads, output.splitlines())}
        ours = dict(
            published(
                week,
                "select horizon_min, value from metrics where (model, slice, metric) = "
                "('two_stage', 'headline', 'auc')",
            )
        )
        for horizon, reference in REFERENCE_AUC.items():
            assert scores[horizon]["coverage"] >= 0.99
            assert scores[horizon]["auc"] >= reference - 0.01
            assert ours[horizon] == pytest.approx(scores[horizon]["auc"], abs=0.001)

    def test_the_default_model_beats_the_reference_and_both_papers(self, week):
        query = (
            "select horizon_min, arg_max(model, value), max(value) from metrics where (slice, metric) = "
            "('headline', 'auc') group by 1"
        )
        for horizon, best, auc in published(week, query):
            assert (best) == ("default")
            assert auc > REFERENCE_AUC[horizon] + 0.002

    def test_a_live_forecast_an_hour_out_is_the_backtests(self, week, mirror, tmp_path):
        [file], out = mirror("2024-09").glob("PREZIP/*.zip"), tmp_path / "live.parquet"
        result = knockon("forecast", file, "--as-of", "2024-09-08 18:00", "--out", out, "--home", week.root)
        assert result.returncode == 0, result.stderr
        [(flights, gap)] = published(
            week,
            f"select count(*), max(abs(live.p_late - stored.p_late)) from '{out}' as live join predictions as stored "
            "using (flight_date, carrier, flight_number, origin, dest, horizon_min, model)",
        )
        assert flights > 250
        assert gap < 1e-5

    def test_arrivals_beat_the_reference_by_the_yardstick(self, week, tmp_path):
        published(week, f"copy (from predictions where model = 'default') to '{tmp_path}/p.parquet'")
        command = [sys.executable, DATA / "score.py", tmp_path / "p.parquet", "2024-09-07", "2024-09-08", "--arrivals"]
        scores = {line["horizon_min"]: line for line in map(json.loads, subprocess.check_output(command).splitlines())}
        for horizon, (auc, mae) in REFERENCE_ARRIVALS.items():
            assert scores[horizon]["auc"] >= auc + 0.003
            assert scores[horizon]["mae"] <= 0.99 * mae

    def test_an_imperfect_feed_costs_little(self, week):
        errors = {name: each.mean() for name, each in errors_by_fault(week, [datetime(2024, 9, 8, 19)]).items()}
        assert errors["no arrivals"] < 1.04 * errors["fresh"]
        assert max(errors[name] for name in FAULTS) < 1.2 * errors["fresh"]

    def test_tft_dcp_forecasts_every_flight_better_than_chance(self, week):
        query = (
            "select count(distinct horizon_min), min(value) from metrics where (model, metric) = ('tft_dcp', 'auc') "
            "and slice in ('headline', 'all')"
        )
        [(horizons, lowest_auc)] = published(week, query)
        assert (horizons) == (5)
        assert lowest_auc > 0.65
        assert len(set(published(week, "select count(*) from predictions group by model"))) == 1

    def test_the_future_changes_no_earlier_feature(self, week, tmp_path):
        found = count_changed_features(week, tmp_path, "2024-09-06 21:37")
        assert min(found["compared"], found["after"]) > 100_000
        assert found["before"] == 0

    def test_a_web_form_export_gives_the_same_flights(self, week, tmp_path):
        source = export_changed_after(week, tmp_path / "source", NEVER, NEVER)
        query = "select columns(* exclude (arr_clock_error_min)) from flights"
        assert stored(build(make_home(tmp_path / "home"), source), query) == stored(week, query)


@pytest.mark.long
def test_real_days_replayed_through_forecast_give_the_backtests_figures(mirror, tmp_path):
    home, source = make_home(tmp_path / "home"), shutil.copytree(mirror("2013-nyc"), tmp_path / "source")
    subprocess.run([sys.executable, DATA / "make_tafs.py", source, "2013-nyc"], check=True, capture_output=True)
    for month in ("2013-03", "2013-06"):
        assert knockon("ingest", month, "--source", source, "--home", home.root).returncode == 0
    result = knockon("backtest", "2013-06", "--home", home.root)
    assert result.returncode == 0, result.stderr
    rows = backtested(home)
    [origin] = origins(home, "2013-06", "2013-06", 2)
    old = planners_home(home, origin.version, "2013-03", tmp_path / "old")
    moments = [datetime(2013, 6, day, hour) for day in range(2, 30, 3) for hour in (11, 17, 22)]
    pairs = paired_forecasts(home, old, rows, moments, tmp_path)
    chances, minutes = largest_differences(pairs)
    assert len(pairs) > 500
    assert chances < 1e-4
    assert minutes <= 1
    # The TAFs are stand-ins, so this shows only that they are put to use.
    figures = "select metric, value from backtest_metrics where horizon_min = 1440 and scenario in "
    day_ahead = dict(published(home, f"{figures} ('without_tafs', 'outlook')"))
    assert day_ahead["auc_gain"] > 0.005
    assert day_ahead["brier_skill"] > 0


def test_the_real_tafs_and_metars_are_read(tmp_path):
    (source := tmp_path / "source").mkdir()
    for path in (*SAMPLES.glob("taf/*"), *SAMPLES.glob("metar/*")):
        shutil.copy(path, source / f"2026-05_{path.name}")
    home = build(make_home(tmp_path / "home"), source, ["2022-10", "2026-03", "2026-05"])
    groups = "select airport, count(*), count_if(is_thunder), count_if(is_snow) from weather_forecasts group by all"
    assert {airport: tuple(counts) for airport, *counts in stored(home, groups)} == {
        "AKN": (6, 0, 1),
        "ATL": (15, 3, 0),
        "DSM": (6, 0, 0),
        "EDF": (5, 0, 5),
        "GKN": (6, 0, 2),
        "GRR": (7, 3, 0),
        "GST": (5, 0, 1),
        "HPN": (11, 1, 0),
        "JFK": (6, 0, 0),
    }
    assert stored(home, "select count(*) from weather where not is_margin") == [(308,)]


def backtested(home):
    with warehouse.read(home) as db:
        return db.table("backtest_predictions").to_arrow_table().to_pylist()


def test_dots_figures_equal_those_of_the_raw_records_and_the_blizzard_adds_delay(mirror, tmp_path):
    home = build(make_home(tmp_path), mirror("2006-02"), ["2006-02"], ["daily_carriers", "on_time_carriers"])
    raw = f"from '{DATA}/flights/2006-02.parquet'"
    counts = "count(*), count_if(Cancelled = 0 and Diverted = 0 and ArrDelay < 15) / count(*), sum(NASDelay)"
    for table, key, field in (("carriers", "carrier", "left(Reporting_Airline, 2)"), ("airports", "airport", "Dest")):
        ours = f"select {key}, arrivals, on_time_arrival_share, nas_delay_min from on_time_{table} order by 1"
        assert stored(home, ours) == stored(home, f"select {field}, {counts} {raw} group by 1 order by 1")
    derived_tables.WHOLE_HISTORY.build(home, ALL_MONTHS)
    query = "select recovery_days, excess_late_min > 0 from event_costs where first_day = '2006-02-11'"
    assert stored(home, query) == [(1, True)]


@pytest.mark.long
class TestHistory:
    def test_a_year_and_a_blizzard_are_cleaned_and_their_events_found(self, mirror, tmp_path):
        year, home = [f"1995-{month:02}" for month in range(1, 13)], make_home(tmp_path)
        build(home, mirror(*year), year)
        build(home, mirror("2006-02"), ["2006-02"])
        [(kept, rejected)] = stored(home, "select count(*), (select count(*) from rejected_flights) from flights")
        assert kept + rejected == 5_327_435 + 531_247
        assert rejected < 0.002 * kept
        wrapped = (
            "dep_delay_min > 1380 or least(dep_delay_min, arr_delay_min) < -180 "
            "or abs(arr_delay_min - dep_delay_min) > 720"
        )
        assert stored(home, f"select count(*) from flights where {wrapped}") == [(0,)]
        assert stored(home, "select avg((arr_clock_error_min = 0)::int) > 0.999 from flights") == [(True,)]

        build(home, mirror("2006-02"), ["2006-02"], ["rotations", "propagation"])
        agreement = (
            "select corr(arr_inherited_min, late_aircraft_delay_min) "
            "from propagation natural join flights where arr_delay_min >= 15"
        )
        assert stored(home, agreement)[0][0] > 0.8

        derived_tables.WHOLE_HISTORY.build(home, ALL_MONTHS)
        events = stored(home, "select first_day, last_day, main_cause from extreme_events")
        for day, cause in ((date(1995, 12, 19), None), (date(1995, 12, 20), None), (date(2006, 2, 12), "weather")):
            assert [found for first, last, found in events if first <= day <= last] == [cause]
        assert sum((last - first).days + 1 for first, last, _ in events) < 30


def load(folder, sample, *months):
    (folder / "source").mkdir(parents=True)
    shutil.copyfile(SAMPLES / sample, folder / "source" / sample.partition("/")[2])
    return build(make_home(folder / "home"), folder / "source", months)


class TestSamples:
    @pytest.mark.parametrize(
        ("sample", "month", "rows", "first"),
        [
            ("prezip_marketing_2022_05", "2022-05", 8, "OH 5434 2022-05-02 00:46:00"),
            ("prezip_reporting_2019_11", "2019-11", 9, "OH 5213 2019-11-16 15:36:00"),
            ("prezip_reporting_2020_01", "2020-01", 9, "B6 942 2020-01-18 00:40:00"),
        ],
    )
    def test_bts_files_load(self, tmp_path, sample, month, rows, first):
        home = load(tmp_path, f"bts/{sample}.csv", month)
        query = (
            "select count(*), arg_min(concat_ws(' ', carrier, flight_number, sched_dep_utc), "
            "sched_dep_utc) from flights"
        )
        assert stored(home, query) == [(rows, first)]

    @pytest.mark.parametrize(
        ("sample", "month", "column"),
        [
            ("fieldpicker_marketing_2023_12", "2023-12", "OP_UNIQUE_CARRIER"),
            ("fieldpicker_reporting_2021_02", "2021-02", "CRS_ARR_TIME"),
        ],
    )
    def test_bts_exports_name_what_they_lack(self, tmp_path, sample, month, column):
        with pytest.raises(UserError, match=f"{sample}.csv(: it)? lacks a column .*{column}"):
            load(tmp_path, f"bts/{sample}.csv", month)

    @pytest.mark.parametrize(
        ("sample", "month", "airport"),
        [
            ("v1_bulk_JFK_2021", "2021-01", "JFK"),
            ("v1_bulk_LGA_2021", "2021-01", "LGA"),
            ("v1_bulk_ORD_2021", "2021-01", "ORD"),
            ("v1_columns_JFK_2023", "2023-01", "JFK"),
            ("v1_order_ATL_2020_resaved", "2020-01", "ATL"),
            ("v2_bulk_LNK_2023_resaved", "2023-01", "LNK"),
        ],
    )
    def test_lcd_files_load_with_a_report_an_hour_and_january_temperatures(self, tmp_path, sample, month, airport):
        query = (
            "select airport, count(*) filter (is_routine), avg(temperature_c) from weather "
            "where not is_margin group by all"
        )
        [(found, routine, temperature)] = stored(load(tmp_path, f"lcd/{sample}.csv", month), query)
        assert found == airport
        assert 735 <= routine <= 746
        assert -5 < temperature < 12

    def test_rain_adds_up_to_the_daily_totals(self, tmp_path):
        home = load(tmp_path, "lcd/v1_order_ATL_2020_resaved.csv", "2020-01", "2020-02")
        assert stored(home, "select sum(precipitation_mm) / 25.4 from weather where not is_margin") == [
            (pytest.approx(17.46),)
        ]

    def test_versions_1_and_2_agree_in_value_and_in_utc_time(self, tmp_path):
        query = (
            "select observed_utc, temperature_c, wind_speed_ms, visibility_km, precipitation_mm "
            "from weather where is_routine"
        )
        old, new = (
            {
                row[0]: row[1:]
                for row in stored(load(tmp_path / sample, f"lcd/{sample}.csv", "2023-01", "2023-03"), query)
            }
            for sample in ("v1_columns_JFK_2023", "v2_bulk_JFK_2023_retyped")
        )
        assert len(new) == 17
        for moment, values in new.items():
            assert old[moment][0] == pytest.approx(values[0], abs=0.11), moment
            assert old[moment][1:] == pytest.approx(values[1:], abs=0.31), moment

    def test_the_station_with_data_is_among_each_airports_candidates(self):
        rows = [line.split(",") for line in (SAMPLES / "lcd/stations_derived.csv").read_text().splitlines()[1:]]
        options = candidate_stations(
            [row[0] for row in rows], read_station_list(DATA / "weather/lcdv2-station-list.txt"), {}
        )
        assert [airport for airport, _, station in rows if station and station not in options[airport]] == []
