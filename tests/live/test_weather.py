"""Today's METARs and TAFs in a live forecast, from files and from a server on loopback, and the airports' outlook."""

import csv
import gzip
from datetime import datetime

import pytest

from knockon.live import forecast
from knockon.live.outlook import live_outlook
from tests.live.support import MORNING, schedule, stored_days_as_file
from tests.support import QUICK_MODELS, copy_of, knockon, make_home, published, write_csv

STORM = "KORD 201130Z 2012/2118 27030G45KT 1SM +TSRA OVC004CB="
CALM = "KORD 201130Z 2012/2118 27005KT P6SM SKC="
REPORT = {"station": "ORD", "valid": "2024-05-20 12:51", "metar": "KORD 201251Z 27010KT 10SM CLR 20/10 A3000 RMK AO2"}
NEWEST = "raw_text,station_id,observation_time\nKORD 201351Z 27020KT 10SM CLR 21/10 A3000,KORD,2024-05-20T13:51:00Z\n"
GROUP = {"station": "KORD", "valid": "2024-05-20 11:30", "fx_valid": "2024-05-20 11:30", "sknt": 30, "visibility": 1}
GROUP |= {"presentwx": ["TSRA"], "skyc": ["OVC"], "skyl": [400]}


def with_bulletins(home, folder, text):
    (folder / "weather").mkdir(parents=True)
    (folder / "weather/taf.txt").write_text(text)
    return forecast.from_file(home, schedule(folder), MORNING, folder / "weather")


def test_a_forecast_storm_raises_the_risk_and_a_later_taf_is_not_seen(trained_home, tmp_path):
    later = STORM.replace("201130Z", "201401Z")
    calm, storm, calm_so_far = (
        with_bulletins(trained_home, tmp_path / str(number), text).predictions().to_pylist()
        for number, text in enumerate((CALM, STORM, f"{CALM}\n{later}"))
    )
    assert storm[0]["p_late"] > calm[0]["p_late"] + 0.05
    assert storm[0]["p_cancel"] > calm[0]["p_cancel"]
    assert "the weather forecast at and near the origin (+" in storm[0]["reasons"]
    assert calm_so_far == calm


def test_old_and_missing_weather_is_named(trained_home, tmp_path):
    write_csv(
        tmp_path / "weather/metars.csv", [REPORT | {"valid": "2024-05-20 10:51", "metar": "KORD 201051Z 27010KT"}]
    )
    (tmp_path / "weather/taf.txt").write_text("KORD 200230Z 2003/2106 27005KT P6SM SKC=")
    notes = " | ".join(forecast.from_file(trained_home, schedule(tmp_path), MORNING, tmp_path / "weather").notes)
    assert "1 of 3 flights have no weather at their origin" in notes
    assert "2 of 3 flights have no report at their origin from the past two hours" in notes
    assert "1 of 3 flights are due within 24 hours, and have no TAF" in notes
    assert "2 of 3 flights have a TAF for their origin that is over eight hours old" in notes


@pytest.fixture
def online_home(trained_home, server, tmp_path):
    write_csv(server.folder / "metar/asos.csv", [REPORT])
    write_csv(server.folder / "taf/tafs.csv", [GROUP])
    (server.folder / "awc").mkdir()
    (server.folder / "awc/metars.cache.csv.gz").write_bytes(gzip.compress(NEWEST.encode()))
    return make_home(copy_of(trained_home, tmp_path / "home").root, QUICK_MODELS + server.settings())


@pytest.mark.parametrize(
    ("faults", "age_min", "thunder", "failures"),
    [
        ({}, 9, 1, 0),
        ({"asos.py": [503], "taf.py": ["html"], "awc": ["truncated"]}, 9, 1, 0),
        ({"awc": [404]}, 69, 1, 1),
        ({"asos.py": [422], "taf.py": ["dropped", 500]}, 9, None, 2),
        ({"asos.py": ["html"] * 9, "taf.py": [403], "awc": [503] * 9}, None, None, 3),
    ],
)
def test_fetching_uses_what_arrives_and_names_what_did_not(
    online_home, server, tmp_path, faults, age_min, thunder, failures
):
    server.faults.update({part: list(each) for part, each in faults.items()})
    before = sorted(online_home.root.rglob("*"))
    live = forecast.from_file(online_home, schedule(tmp_path), MORNING, None, fetch_weather=True)
    first = live.rows.to_pylist()[0]
    assert (first["origin_weather_age_min"], first["origin_taf_thunder"]) == (age_min, thunder)
    assert sum("could not be fetched" in note for note in live.notes) == failures
    assert len(server.log) <= 6
    assert sorted(online_home.root.rglob("*")) == before


def test_the_command_fetches_only_when_asked_and_writes_the_outlook(online_home, server, tmp_path):
    forecast.from_file(online_home, schedule(tmp_path), MORNING, None)
    assert server.log == []
    options = ["--as-of", MORNING.isoformat(), "--fetch-weather", "--outlook", tmp_path / "hours.csv"]
    result = knockon("forecast", schedule(tmp_path), *options, "--home", online_home.root)
    assert result.returncode == 0, result.stderr
    with (tmp_path / "hours.csv").open() as file:
        hours = [(row["airport"], row["hour_local"][11:13], row["forecast_weather"]) for row in csv.DictReader(file)]
    assert hours == [("DEN", "12", ""), ("ORD", "10", "thunder"), ("ORD", "16", "thunder")]


def test_the_outlook_counts_every_flight_from_this_hour_on_those_that_have_left_too(trained_home, tmp_path):
    path = stored_days_as_file(trained_home, tmp_path / "today.csv", "2024-03-11", "2024-03-13")
    live = forecast.from_file(trained_home, path, datetime(2024, 3, 12, 16, 50), None)
    hours = live_outlook(live, live.predictions()).select(["airport", "hour_utc", "departures"]).to_pylist()
    assert live.settled.num_rows > 2
    assert [tuple(hour.values()) for hour in hours] == published(
        trained_home,
        "select origin, date_trunc('hour', sched_dep_utc), count(*) from flights "
        "where sched_dep_utc >= '2024-03-12 16:00' group by all order by all",
    )
