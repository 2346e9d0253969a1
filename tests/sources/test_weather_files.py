from datetime import datetime, timedelta

import pytest

from knockon.errors import UserError
from knockon.sources.stations import StationList, candidate_stations, station_key
from knockon.storage.validation import CheckError
from tests.support import LGA, build, built, flight, make_home, report, stored, write_csv

VERSION_1 = {"STATION": "74486094789", "HourlyStationPressure": "29.92s", "HourlyVisibility": "10.00"}
VALUES = {
    "trace": ({"HourlyPrecipitation": "T"}, "precipitation_mm, is_trace", (0, True)),
    "blank is not zero": ({"HourlyPrecipitation": ""}, "precipitation_mm", (None,)),
    "suspect": ({"HourlyPrecipitation": "2.5s"}, "precipitation_mm", (2.5,)),
    "glued": ({"HourlyPrecipitation": "0.040.01s"}, "precipitation_mm", (None,)),
    "running total": (
        {"HourlyPrecipitation": "3", "REPORT_TYPE": "FM-16"},
        "precipitation_mm, is_routine",
        (None, False),
    ),
    "variable": (
        {"HourlyVisibility": "4.5Vs", "HourlyWindDirection": "VRB"},
        "visibility_km, wind_direction_deg",
        (4.5, None),
    ),
    "missing": (
        {"HourlyDryBulbTemperature": "*", "HourlyWindSpeed": "M"},
        "temperature_c, wind_speed_ms",
        (None, None),
    ),
    "in brackets": ({"HourlyDryBulbTemperature": "(4,5)"}, "temperature_c", (-4.5,)),
    "formatted id": ({"STATION": "74,486,094,789.00"}, "station", ("94789",)),
    "calm": ({"HourlyWindSpeed": 0, "HourlyWindDirection": 0}, "wind_speed_ms, wind_direction_deg", (0, None)),
    "ceiling": ({"HourlySkyConditions": "FEW:02 2.44 BKN:07 24.38 OVC:08 76.2"}, "ceiling_m, cloud_oktas", (2438, 8)),
    "obscured": ({"HourlySkyConditions": "VV:09 0.61"}, "ceiling_m", (61,)),
    "no ceiling": ({"HourlySkyConditions": "SCT:04 20"}, "ceiling_m, cloud_oktas", (None, 4)),
    "thunder nearby": (
        {"HourlyPresentWeatherType": "VCTS:7 -RA:02 BR:1 |RA |RA"},
        "is_thunder, is_rain, is_snow",
        (True, True, False),
    ),
    "freezing rain": ({"HourlyPresentWeatherType": "-FZ:8 RA:02 |FZRA |"}, "is_freezing, is_thunder", (True, False)),
    "one slip": ({"HourlyDryBulbTemperature": 99}, "temperature_c, impossible_values", (None, "temperature_c=99.0")),
}


def hourly(count, start=datetime(2024, 9, 1, 0, 51), **changes):
    return [report(DATE=(start + timedelta(hours=hour)).isoformat(), **changes) for hour in range(count)]


def test_values_as_noaa_writes_them(tmp_path):
    rows = [row | changes for row, (changes, _, _) in zip(hourly(len(VALUES)), VALUES.values(), strict=True)]
    home = built(tmp_path, reports=[*rows, {"STATION": "Total", "HourlyPrecipitation": 5.5}])
    for index, (case, (_, columns, expected)) in enumerate(VALUES.items()):
        assert stored(home, f"select {columns} from weather order by observed_utc limit 1 offset {index}") == [
            expected
        ], case


def test_version_1_is_converted(tmp_path):
    values = {"HourlyDryBulbTemperature": "50s", "HourlyWindSpeed": 10, "HourlyPrecipitation": "0.50"}
    home = built(tmp_path, reports=[report(**VERSION_1 | values, HourlySkyConditions="BKN:07s 15s")])
    columns = "temperature_c, wind_speed_ms, visibility_km, precipitation_mm, ceiling_m"
    assert stored(home, f"select {columns} from weather") == [pytest.approx((10, 4.5, 16.093, 12.7, 457))]


def test_date_is_standard_time_and_the_report_corrects_it(tmp_path):
    rows = [
        report(DATE="2024-09-03T06:51:00"),
        report(DATE="2024-09-03T17:51:00", REM="MET094 METAR KJFK 032351Z 34013KT"),
        report(DATE="2024-09-03T18:00:00", REPORT_TYPE="FM-12"),
        report(DATE="2024-09-03T18:53:00", REM="METAR KJFK 032353Z"),
        report(DATE="2024-09-03T19:00:00", REPORT_TYPE="FM-12"),
        report(DATE="2024-09-03T00:00:00", REPORT_TYPE="SOD"),
        report(DATE="2024-09-03T23:59:00", REPORT_TYPE="SOD  "),
        report(DATE="2024-09-03T06:51:00", REPORT_TYPE="FM-16"),
    ]
    found = stored(built(tmp_path, reports=rows), "select strftime(observed_utc, '%d %H:%M'), is_routine from weather")
    assert found == [("03 11:51", True), ("03 23:51", True), ("03 23:53", True)]


def test_an_order_holds_several_stations_in_either_units_and_no_coordinates(tmp_path):
    lines = [
        "STATION,DATE,REPORT_TYPE,SOURCE,HourlyDryBulbTemperature,HourlyStationPressure,REM,REPORT_TYPE,SOURCE",
        "72219013874,9/13/2024 6:52,FM-15,7,68,28.93,METAR KATL 131152Z,FM-15,7",
        "72503014732,9/13/2024 6:51,FM-15,7,20,1011,,FM-15,7",
    ]
    (tmp_path / "source").mkdir()
    (tmp_path / "source/3141592.csv").write_text("\n".join(lines))
    (tmp_path / "source/lcdv2-station-list.txt").write_text("USW00014732  40.7794  -73.8803    3.0    LAGUARDIA AP\n")
    home = build(make_home(tmp_path / "home"), tmp_path / "source")
    assert stored(home, "select airport, temperature_c from weather") == [("ATL", 20), ("LGA", 20)]


def test_files_that_are_parsed_together_keep_their_own_dates_units_and_faults(tmp_path):
    def days(*texts, **changes):
        return [report(DATE=f"{day} 06:51", **changes) for day in texts]

    inches = {"HourlyStationPressure": 29.9, "HourlyVisibility": 10, "HourlyDryBulbTemperature": 50}
    write_csv(tmp_path / "source/a.csv", days("9/3/2024", "9/13/2024"))
    write_csv(tmp_path / "source/b.csv", days("3/9/2024", "13/9/2024", **LGA | inches))
    write_csv(tmp_path / "source/c.csv", days("2024-01-05", STATION="7.44861E+10"))  # unsafe, but about January
    write_csv(tmp_path / "source/d.csv", days("2024-09-20", **inches))
    home = build(make_home(tmp_path / "home"), tmp_path / "source")
    assert stored(home, "select airport, strftime(observed_utc, '%m-%d'), temperature_c from weather") == [
        ("JFK", "09-03", 20),
        ("JFK", "09-13", 20),
        ("JFK", "09-20", 10),
        ("LGA", "09-03", 10),
        ("LGA", "09-13", 10),
    ]


def test_an_airport_does_not_borrow_the_next_airports_station_unless_told(tmp_path):
    flights, reports = [flight(ORIGIN="LGA")], [report()]
    assert stored(built(tmp_path / "a", flights, reports), "select airport from weather") == [("JFK",)]
    told = built(tmp_path / "b", flights, reports, settings='[stations]\nLGA = "USW00094789"')
    assert ("LGA",) in stored(told, "select airport from weather")


def test_candidates_prefer_the_airport_network_and_skip_volunteers():
    listed = {"USC00300001": (40.64, -73.78), "USI0000KJFK": (40.64, -73.78), "USW00094789": (40.639, -73.764)}
    assert candidate_stations(["JFK", "ORD"], StationList(listed), {}) == {
        "JFK": ["USW00094789", "USI0000KJFK"],
        "ORD": [],
    }
    assert station_key("74486094789") == station_key("USW00094789") != station_key("RQI0000TJBQ")


def test_a_later_source_adds_stations_and_loses_none(tmp_path):
    home = built(tmp_path, [flight()], [report()])
    write_csv(tmp_path / "later/weather.csv", [report(**LGA)])
    build(home, tmp_path / "later")
    assert stored(home, "select list(airport order by airport), (select count(*) from flights) from weather") == [
        (["JFK", "LGA"], 1)
    ]


@pytest.mark.parametrize(
    ("rows", "without", "message"),
    [
        (hourly(3), ["STATION", "LATITUDE", "LONGITUDE"], "lacks the column STATION"),
        (hourly(3), ["HourlyStationPressure", "HourlyVisibility"], "the units cannot be told"),
        (hourly(3) + hourly(3, **VERSION_1 | {"STATION": "USW00094789"}), [], "partly in inches and partly in hPa"),
        (hourly(3, HourlyStationPressure=29.9), [], "the units are mixed"),
        (hourly(3, STATION="7.44861E+10"), [], "rounded the STATION id"),
        ([report(DATE="2024-09-03T11:51:00Z")], [], "not a date and time in local standard time"),
        ([report(DATE="")], [], "no date that can be read"),
        ([report(DATE="2024-09-03")] * 2, [], "lost its times"),
    ],
)
def test_an_unsafe_file_is_named_with_the_cause(tmp_path, rows, without, message):
    write_csv(tmp_path / "source/mine.csv", rows, without)
    with pytest.raises(UserError, match=f"mine.csv.*{message}"):
        build(make_home(tmp_path / "home"), tmp_path / "source")


def test_fahrenheit_beside_hectopascals_fails_the_check(tmp_path):
    with pytest.raises(
        CheckError, match=r"reported_temperature_c: 12 of 12 rows hold impossible values.*JFK 2024-09-01 ..:51:00 75"
    ):
        built(tmp_path, reports=hourly(12, HourlyDryBulbTemperature=75))


def test_a_refused_file_does_not_fail_later_runs(tmp_path):
    home = built(tmp_path, [flight()], hourly(12))
    write_csv(tmp_path / "bad/lga.csv", hourly(12, **LGA, HourlyDryBulbTemperature=75))
    with pytest.raises(CheckError):
        build(home, tmp_path / "bad")
    build(home, tmp_path / "source")
    assert stored(home, "select airport, count(*) from weather group by airport") == [("JFK", 12)]


def test_the_older_order_is_read_whole(tmp_path):
    lines = [
        "STATION,LATITUDE,LONGITUDE,DATE,REPORTTPYE,HOURLYVISIBILITY,HOURLYPRSENTWEATHERTYPE,HOURLYDRYBULBTEMPF,"
        "HOURLYDRYBULBTEMPC,HOURLYWindSpeed,HOURLYStationPressure,HOURLYPrecip",
        "WBAN:94789,40.64,-73.76,2024-09-03 00:51,FM-15,0.25,+TSSN:03 FZFG:2 |SN |,23,-4.8,10,29.61,0.20",
        "WBAN:94789,40.64,-73.76,2024-09-03 01:20,FM-16,10.00,,32,,0,29.61,0.10",
        "WBAN:94789,40.64,-73.76,2024-09-03 23:59,SOD,,,,,,,",
    ]
    (tmp_path / "source").mkdir()
    (tmp_path / "source/order.csv").write_text("\n".join(lines))
    home = build(make_home(tmp_path / "home"), tmp_path / "source")
    assert stored(home, "select station, is_routine, is_thunder and is_snow and is_freezing from weather") == [
        ("94789", True, True),
        ("94789", False, False),
    ]
    assert stored(home, "select temperature_c, wind_speed_ms, precipitation_mm from weather") == [
        pytest.approx((-4.8, 4.5, 5.08)),
        (0, 0, None),
    ]


def test_conditions_are_null_without_their_column(tmp_path, capsys):
    home = built(tmp_path, reports=[report()])
    assert stored(home, "select is_thunder, is_fog, is_trace from weather") == [(None, None, None)]
    said = capsys.readouterr().err
    assert "Read weather.csv: weather (LCD), 1 rows of 2024-09 at JFK" in said
    assert "thunder, snow and the like, so that is null" in said


@pytest.mark.parametrize("hours_ahead", [0, 1, 5, -3])
def test_the_reports_own_group_outranks_a_clock_that_was_converted(tmp_path, hours_ahead):
    times = [datetime(2024, 9, 3, 22, 51) + timedelta(hours=hour) for hour in range(5)]
    rows = [report(DATE=at + timedelta(hours=hours_ahead - 5), REM=f"METAR KJFK {at:%d%H%M}Z") for at in times]
    rows[1]["REM"] = ""
    rows[2]["REM"] = "METAR KJFK 170351Z"  # garbled
    assert stored(built(tmp_path, reports=rows), "select list(observed_utc) from weather") == [(times,)]


def test_rain_is_counted_once_where_three_routine_reports_come_each_hour(tmp_path):
    totals = {"07:15": 1, "07:35": 2, "07:55": 3, "08:15": 0.5, "08:35": "", "08:55": 4, "09:15": 2, "09:35": 2}
    rows = [report(DATE=f"2024-09-03 {clock}", HourlyPrecipitation=total) for clock, total in totals.items()]
    home = built(tmp_path, [flight(CRS_DEP_TIME="0935")], rows, derive=["weather_hourly", "features"])
    assert stored(home, "select list(precipitation_mm) from weather") == [([1, 1, 1, 0.5, None, 3.5, 2, 0],)]
    assert stored(home, "select list(precipitation_mm) from weather_hourly") == [([3, 4, 2],)]
    # At 08:20 standard time, the last hour's rain is that of the last three reports.
    assert stored(home, "select origin_precipitation_mm from features where horizon_min = 15") == [(2.5,)]


NO_STATION = ["STATION", "LATITUDE", "LONGITUDE"]


@pytest.mark.parametrize(
    ("name", "airport"),
    [("JFK_2023.csv", "JFK"), ("weather ord (2).csv", "ORD"), ("KJAN.csv", "JAN"), ("DJT.csv", "PBI")],
)
def test_a_name_that_is_just_a_code_gives_the_airport(tmp_path, name, airport):
    write_csv(tmp_path / "source" / name, hourly(3), NO_STATION)
    assert stored(build(make_home(tmp_path / "home"), tmp_path / "source"), "select distinct airport from weather") == [
        (airport,)
    ]


@pytest.mark.parametrize(
    "name",
    ["San_Francisco_2024.csv", "chicago_jan_2024.csv", "NEW_YORK.csv", "JAN_2024.csv", "day 1.csv", "JFK_LGA.csv"],
)
def test_an_airport_is_never_guessed_from_a_word(tmp_path, name):
    write_csv(tmp_path / "source" / name, hourly(3), NO_STATION)
    with pytest.raises(UserError, match=f"{name} lacks the column STATION.*name the file after its airport"):
        build(make_home(tmp_path / "home"), tmp_path / "source")
