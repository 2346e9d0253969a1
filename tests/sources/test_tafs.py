"""TAFs from IEM's tables and from bulletins, in a folder and by download."""

import shutil
import time
from datetime import datetime, timedelta
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knockon.dagster_project import launch
from knockon.errors import UserError
from knockon.sources import collect, source_tables
from knockon.sources.containers import SourceFile
from knockon.sources.file_format import TextRows
from knockon.sources.taf_bulletins import parse_bulletins
from knockon.sources.text_columns import repeated_text
from tests.support import build, built, copy_of, flight, make_home, published, stored, write_csv

BULLETIN = """\
000
FTUS41 KOKX 301720 AAA
TAF AMD
KJFK 301720Z 3017/0118 VRB03KT P6SM SCT250
     TEMPO 3020/3024 1 1/2SM +TSRA BKN008CB
     FM010230 21015G25KT 3SM -SN BR OVC010 WS020/23040KT PROB40 0104/0106 0400 FZRA
     BECMG 0110/0112 9999 NSW=
"""
TABLE = [
    ("2024-09-30 17:20", "", "Observation", "VRB03KT P6SM SCT250", "", "", "", 6.01, [], ["SCT"], [25000]),
    ("2024-09-30 20:00", "2024-10-01 00:00", "Temporary", "TEMPO", "", "", "", 1.5, ["+TSRA"], ["BKN"], [800]),
    ("2024-10-01 02:30", "", "Forecast", "FM010230", 15, 210, 25, 3, ["-SN", "BR"], ["OVC"], [1000]),
    ("2024-10-01 04:00", "2024-10-01 06:00", "Probability 40", "PROB40", "", "", "", 0.2485, ["FZRA"], [], []),
    ("2024-10-01 10:00", "2024-10-01 12:00", "Becoming", "BECMG 0110/0112 9999 NSW", "", "", "", 6.21, [], [], []),
]
NAMES = ("fx_valid", "fx_valid_end", "ftype", "raw", "sknt", "drct", "gust", "visibility", "presentwx", "skyc", "skyl")
ROWS = [
    {"station": "KJFK", "valid": "2024-09-30 17:20", "is_amendment": True} | dict(zip(NAMES, row, strict=True))
    for row in TABLE
]
GROUPS = """
select strftime(valid_from_utc, '%d %H:%M'), kind, probability_pct, round(wind_speed_ms::double, 1),
    round(wind_gust_ms::double, 1), wind_direction_deg, round(visibility_km::double, 2), ceiling_m, present_weather
from weather_forecasts where airport = 'JFK' and is_amendment and issued_utc = '2024-09-30 17:20' order by group_number
"""
EXPECTED = [
    ("30 17:20", "prevailing", None, 1.5, None, None, 10, None, None),
    ("30 20:00", "temporary", None, None, None, None, 2.41, 244, "+TSRA"),
    ("01 02:30", "prevailing", None, 7.7, 12.9, 210, 4.83, 305, "-SN BR"),
    ("01 04:00", "probable", 40, None, None, None, 0.4, None, "FZRA"),
    ("01 10:00", "becoming", None, 7.7, 12.9, 210, 10, 305, None),
]
ENDS = "select strftime(valid_to_utc, '%d %H:%M') from weather_forecasts order by issued_utc, group_number"


def from_text(folder, text, name="KJFK_2024-09.txt", month="2024-09"):
    (folder / "source").mkdir()
    (folder / "source" / name).write_text(text, newline="")
    return build(make_home(folder / "home"), folder / "source", [month])


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (BULLETIN, "KJFK_2024-09.txt"),
        (BULLETIN.replace("\n", "\r\r\n").lower(), "202409301720-KOKX-FTUS41-TAFJFK.txt"),
        (f"\ufeff2024/09/30 17:20\n{BULLETIN}", "KJFK.TXT"),
    ],
)
def test_a_bulletin_gives_its_groups_and_keeps_its_own_end(tmp_path, text, name):
    home = from_text(tmp_path, text, name)
    assert stored(home, GROUPS) == EXPECTED
    assert stored(home, ENDS) == [("01 02:30",), ("01 00:00",), ("01 10:00",), ("01 06:00",), ("01 18:00",)]


@pytest.mark.parametrize("without", [(), ("ftype",)])
def test_iems_table_gives_the_same_groups_and_runs_for_thirty_hours(tmp_path, without):
    write_csv(tmp_path / "source/taf.csv", [*reversed(ROWS), ROWS[1]], without)
    home = build(make_home(tmp_path / "home"), tmp_path / "source")
    assert stored(home, GROUPS) == EXPECTED
    assert stored(home, ENDS)[-1] == ("02 00:00",)


def test_a_bulletin_with_no_month_is_not_guessed_at(tmp_path):
    with pytest.raises(UserError, match="put the month in its name"):
        from_text(tmp_path, BULLETIN, "KJFK.txt")


def test_the_code_from_before_november_2008_is_dated_within_its_day(tmp_path):
    text = "TAF\nKORD 302340Z 010024 27010KT P6SM SKC TEMPO 2224 3SM BR\n FM0900 30012KT 2SM SN OVC005=\nKMDW NIL="
    home = from_text(tmp_path, text, "2006-04.txt", "2006-04")
    times = "select strftime(valid_from_utc, '%m-%d %H'), strftime(valid_to_utc, '%m-%d %H') from weather_forecasts"
    assert stored(home, times) == [("04-30 23", "05-01 09"), ("05-01 09", "05-02 00"), ("05-01 22", "05-02 00")]


@pytest.mark.parametrize(
    ("issued", "given_start", "start"),
    [
        ("2024-09-30 17:20", "2024-09-01 02:30", "2024-10-01 02:30"),
        ("2006-02-11 17:20", "2006-02-11 02:30", "2006-02-12 02:30"),
        ("2024-09-30 17:20", "2024-09-30 17:00", "2024-09-30 17:00"),
    ],
)
def test_a_group_that_iem_misdated_is_put_right(tmp_path, issued, given_start, start):
    home = built(tmp_path, tafs=[ROWS[2] | {"valid": issued, "fx_valid": given_start}], months=[issued[:7]])
    assert stored(home, "select valid_from_utc from weather_forecasts") == [(datetime.fromisoformat(start),)]


def test_a_correction_is_known_only_from_when_it_was_sent(tmp_path):
    products = {"202409301720-KOKX-FTUS41-TAFJFK": 5, "202409301755-KOKX-FTUS41-TAFJFK-CCA": 40}
    home = built(tmp_path, tafs=[ROWS[2] | {"product_id": name, "sknt": knots} for name, knots in products.items()])
    issues = "select minute(issued_utc), round(wind_speed_ms) from weather_forecasts order by all"
    assert stored(home, issues) == [(20, 3), (55, 21)]


def test_a_later_source_replaces_a_whole_taf_and_keeps_the_others(tmp_path):
    home = built(tmp_path, tafs=[*ROWS, ROWS[0] | {"station": "ORD"}])
    build(home, write_csv(tmp_path / "later/taf.csv", ROWS[:2]).parent)
    counts = "select airport, count(*) from weather_forecasts group by all order by all"
    assert stored(home, counts) == [("JFK", 2), ("ORD", 1)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"visibility": 9999}, "visibility_km: 5 of 5 rows are outside"),
        ({"fx_valid": "2024-09-12 10:00"}, "start long before their issue"),
        ({"valid": "2024-09-30"}, "valid has lost its times of day"),
        ({"fx_valid": "soon"}, "'soon' is not a date and time"),
    ],
)
def test_a_table_that_cannot_be_right_is_refused_with_the_cause(tmp_path, change, message):
    with pytest.raises(UserError, match=message):
        built(tmp_path, tafs=[row | change for row in ROWS])


@given(st.datetimes(datetime(2009, 1, 1), datetime(2030, 1, 1)), st.integers(1, 29), st.booleans())
def test_any_bulletin_is_dated_by_its_month_or_by_the_day_of_the_forecast(issued, hours, is_live):
    issued = issued.replace(second=0, microsecond=0)
    change, end = (issued.replace(minute=0) + timedelta(hours=each) for each in (hours, 30))
    text = f"KJFK {issued:%d%H%M}Z {issued:%d%H}/{end:%d%H} 01005KT P6SM SKC FM{change:%d%H%M} 02006KT P6SM SKC="
    today = issued.date() if is_live else None
    file = SourceFile(Path("taf.txt" if is_live else f"{issued:%Y-%m}.txt"))
    groups = parse_bulletins(TextRows(file, pa.table({"text": repeated_text(text, 1)}), {}, None, today)).rows
    assert groups["valid_from_utc"].to_pylist() == [issued, change]
    assert groups["expires_utc"].to_pylist() == [end, end]


def test_a_month_that_has_lost_its_tafs_gets_a_warning(tmp_path):
    flights = [flight(FL_DATE="2024-09-30"), flight(FL_DATE="2024-10-20")]
    home = built(tmp_path, flights, tafs=ROWS, months=["2024-09", "2024-10"], derive=["rotations", "quality_warnings"])
    assert stored(home, "select month from quality_warnings where warning = 'taf_coverage'") == [("2024-10",)]


def test_the_aviation_weather_centers_table_is_named_and_not_taken_for_metars(tmp_path, capfd):
    built(
        tmp_path, [flight()], tafs=[{"raw_text": "TAF KJFK", "station_id": "KJFK", "issue_time": "2024-09-03T11:30Z"}]
    )
    assert "the Aviation Weather Center's table of TAFs" in capfd.readouterr().err


def without_tafs(small_home, tmp_path, settings):
    home = make_home(copy_of(small_home, tmp_path / "home").root, settings)
    for folder in (home.tables / "weather_forecasts", *home.manifests.glob("tafs*")):
        shutil.rmtree(folder)
    return home


def download(home):
    manifest = collect.collect_tafs(home, ["2024-03"], None)["2024-03"]
    source_tables.build_tafs(home, "2024-03")
    return manifest


@pytest.mark.parametrize("fault", [None, 503, 429, "html", "dropped"])
def test_a_download_gives_the_folders_rows_and_is_made_once(server, small_home, tmp_path, fault):
    home = without_tafs(small_home, tmp_path, server.settings())
    server.faults["taf.py"] = [fault]
    assert not download(home).is_incomplete
    march = "from weather_forecasts where not is_margin and issued_utc >= '2024-03-01' order by all"
    assert len(stored(home, march)) > 500
    assert stored(home, march) == stored(small_home, march)
    server.log.clear()
    download(home)
    assert server.log == []


def test_requests_go_one_at_a_time_with_a_pause(server, small_home, tmp_path, monkeypatch):
    monkeypatch.setattr("knockon.sources.taf_downloads.STATIONS_PER_REQUEST", 4)
    home = without_tafs(small_home, tmp_path, server.settings().replace("pause_seconds = 0", "pause_seconds = 0.2"))
    started = time.monotonic()
    download(home)
    assert len(server.log) == 3
    assert server.most_active == 1
    assert time.monotonic() - started > 0.6


def test_the_setting_turns_them_off(server, small_home, small_world, tmp_path):
    home = without_tafs(small_home, tmp_path, f"tafs = false\n{server.settings()}")
    assert download(home).files == []
    assert collect.collect_tafs(home, ["2024-03"], small_world)["2024-03"].files == []
    assert server.log == []


@pytest.mark.slow
def test_a_month_goes_on_while_iem_is_down_and_its_tafs_follow(server, tmp_path, capfd):
    home, covered = make_home(tmp_path / "home", server.settings()), "select count(origin_taf_severity) / count(*)"
    server.faults["taf.py"] = [503] * 100
    launch.ingest(home, ["2024-03"], None)
    assert "2024-03 goes on without some TAFs" in capfd.readouterr().err
    assert published(home, f"{covered} from features") == [(0,)]
    server.faults.clear()
    launch.ingest(home, ["2024-03"], None)
    assert published(home, f"{covered} > 0.95 from features") == [(True,)]
