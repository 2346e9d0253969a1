"""One report gives one row of `weather`, whether it comes from NOAA, IEM or the Aviation Weather Center."""

import csv
import re

import pytest

from tests.support import DATA, build, built, flight, make_home, report, stored, write_csv

TEXT = "KJFK 031151Z 21016G25KT 1/8SM +TSRA BR FEW003 BKN008CB OVC020 17/16 A2990 RMK AO2 SLP125 P0013 T01670156"
LCD = report(
    HourlyDryBulbTemperature=16.7,
    HourlyRelativeHumidity=93,
    HourlyWindSpeed=8.2,
    HourlyWindGustSpeed=12.9,
    HourlyWindDirection=210,
    HourlyVisibility=0.201,
    HourlyPrecipitation=3.3,
    HourlySkyConditions="FEW:02 0.91 BKN:07 2.44 OVC:08 6.1",
    HourlyPresentWeatherType="TS:7 +RA:02 BR:1 |TS RA BR |",
)
IEM = {
    **{"station": "JFK", "valid": "2024-09-03 11:51", "tmpf": 62, "dwpf": 60, "relh": 93.2, "drct": 210, "sknt": 16},
    **{"p01i": 0.13, "vsby": 0.13, "gust": 25, "skyc1": "FEW", "skyc2": "BKN", "skyc3": "OVC", "skyc4": "M"},
    **{"skyl1": 300, "skyl2": 800, "skyl3": 2000, "skyl4": "M", "wxcodes": "+TSRA BR", "metar": TEXT},
}
AWC = {"raw_text": f"METAR {TEXT}", "station_id": "KJFK", "observation_time": "2024-09-03T11:51:00.000Z"}
VALUES = "select * exclude (station, present_weather) from weather order by observed_utc"


def only(row, *names):
    return {name: row[name] for name in ("station", "valid", *names)}


@pytest.mark.parametrize(
    "row",
    [
        IEM,
        {name: value for name, value in IEM.items() if name != "metar"},
        only(IEM, "metar"),
        only(IEM, "metar", "vsby", "skyc1", "skyl1", "sknt"),
        IEM | {"station": "KJFK", "valid": "2024-09-03 07:51"},
        IEM | {"valid": "45538.49375", "skyc4": " M", "skyl4": " M"},
        AWC,
    ],
    ids=["all columns", "no text", "only the text", "some columns", "on local time", "from a spreadsheet", "AWC"],
)
def test_a_metar_gives_the_row_that_lcd_gives(tmp_path, row):
    expected = stored(built(tmp_path / "lcd", reports=[LCD]), VALUES)
    assert len(expected) == 1
    assert stored(built(tmp_path / "metar", reports=[row]), VALUES) == expected


def test_specials_add_no_rain_and_five_minute_readings_are_left_out(tmp_path):
    rain = {"09:51": 0.0001, "10:20": 0.05, "10:51": 0.1, "11:51": 0, "12:51": "M"}
    rows = [only(IEM, "tmpf") | {"valid": f"2024-09-03 {clock}", "p01i": inches} for clock, inches in rain.items()]
    rows.append(only(IEM, "tmpf") | {"valid": "2024-09-03 10:55", "metar": "KJFK 031055Z AUTO 10SM RMK MADISHF"})
    columns = "select is_routine, precipitation_mm, is_trace from weather order by observed_utc"
    assert stored(built(tmp_path, reports=rows), columns) == [
        (True, 0, True),
        (False, None, False),
        (True, 2.5, False),
        (True, 0, False),
        (True, None, None),
    ]


def test_metars_go_on_where_an_airports_lcd_ends(tmp_path):
    home = built(tmp_path, [flight()], [LCD | {"DATE": "2024-09-02T06:51:00"}])
    build(home, write_csv(tmp_path / "later/metars.csv", [IEM, IEM | {"station": "EGLL"}]).parent)
    assert stored(home, "select airport, station from weather order by observed_utc") == [
        ("JFK", "94789"),
        ("JFK", "KJFK"),
    ]


def test_an_airport_that_is_set_to_have_no_weather_gets_no_metars(tmp_path):
    assert stored(built(tmp_path, [flight()], [IEM], settings='[stations]\nJFK = ""'), "from weather") == []


@pytest.mark.real
def test_the_text_of_real_lcd_reports_gives_noaas_own_values(tmp_path):
    path = DATA / "samples/lcd/v2_bulk_LNK_2023_resaved.csv"
    months = ["2023-01", "2023-02"]
    lcd = build(make_home(tmp_path / "lcd"), path, months)
    with path.open(encoding="utf-8-sig") as file:
        texts = [
            match for row in csv.DictReader(file) if (match := re.search(r"(METAR|SPECI) KLNK (\d{6})Z.*", row["REM"]))
        ]
    times = stored(
        lcd, "select strftime(observed_utc, '%d%H%M'), observed_utc from weather where observed_utc < '2023-02-01'"
    )
    first_texts = {match[2]: match[0] for match in reversed(texts)}
    rows = [
        AWC | {"raw_text": first_texts[key], "station_id": "KLNK", "observation_time": time}
        for key, time in times
        if key in first_texts
    ]
    metars = built(tmp_path / "metars", reports=rows, months=months[:1])
    for name, tolerance, least_share in REAL_AGREEMENT:
        ours, theirs = (
            dict(stored(home, f"select observed_utc, {name}::double from weather")) for home in (metars, lcd)
        )
        agrees = [
            value == theirs[time] or (None not in (value, theirs[time]) and abs(value - theirs[time]) <= tolerance)
            for time, value in ours.items()
        ]
        assert len(agrees) > 900
        assert sum(agrees) / len(agrees) >= least_share, name


# Each column, its tolerance, and the share of reports that must agree. NOAA's gusts include some that the text lacks.
REAL_AGREEMENT = [
    *((name, 0.001, 0.98) for name in ("temperature_c", "wind_speed_ms", "wind_direction_deg", "visibility_km")),
    *((name, 0.001, 0.98) for name in ("precipitation_mm", "cloud_oktas", "ceiling_m", "is_snow", "is_fog")),
    ("is_routine", 0, 0.98),
    ("humidity_pct", 1, 0.98),
    ("wind_gust_ms", 0.001, 0.9),
]
