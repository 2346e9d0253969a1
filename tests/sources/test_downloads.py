import time

import pytest

from knockon.dagster_project import launch
from knockon.sources import publishers
from knockon.sources.download import Downloader, DownloadError
from tests.support import SMALL_MONTHS, a_minute_later, change_times, fingerprints, make_home, published, revise

MONTH = "2024-03"


@pytest.fixture
def home(server, tmp_path):
    return make_home(tmp_path / "home", server.settings("attempts = 3\nconnections = 3"))


def fetch(home):
    return publishers.fetch_flights(home, Downloader(home.settings.downloads), MONTH)


def original(server):
    return next(server.folder.glob("PREZIP/*_2024_3.zip")).read_bytes()


@pytest.mark.parametrize("fault", [503, "html", "truncated", "stall", "dropped"])
def test_a_passing_fault_is_retried(server, home, fault):
    server.faults["PREZIP"] = [fault]
    assert fetch(home).read_bytes() == original(server)
    assert len(server.log) == 2


def test_too_many_requests_waits_as_told(server, home):
    server.faults["PREZIP"], started = [429], time.monotonic()
    assert fetch(home).read_bytes() == original(server)
    assert time.monotonic() - started >= 1


@pytest.mark.parametrize(("supports_ranges", "status"), [(True, 206), (False, 200)])
def test_a_broken_download_resumes_only_after_a_206(server, home, supports_ranges, status):
    server.faults["PREZIP"], server.supports_ranges = ["dropped"], supports_ranges
    assert fetch(home).read_bytes() == original(server)
    assert server.log[1][1] == status
    assert server.log[1][2].startswith("bytes=")


def test_a_file_that_changed_midway_is_not_spliced(server, tmp_path):
    home = make_home(tmp_path / "once", server.settings("attempts = 1"))
    server.faults["PREZIP"] = ["dropped"]
    with pytest.raises(DownloadError):
        fetch(home)
    revise(server.folder, MONTH, a_minute_later)
    assert fetch(home).read_bytes() == original(server)


@pytest.mark.parametrize(
    ("fault", "cause"), [("html", "error page"), ("truncated", "incomplete zip"), (503, "HTTP 503"), (403, "403")]
)
def test_a_lasting_fault_is_explained_and_the_kept_file_stays(server, home, fault, cause):
    kept = fetch(home).read_bytes()
    revise(server.folder, MONTH, a_minute_later)
    server.faults["PREZIP"] = [fault] * 3
    with pytest.raises(DownloadError, match=f"could not download .*2024_3.zip: .*{cause}"):
        fetch(home)
    assert publishers.bts_location(home, MONTH).path.read_bytes() == kept


def test_a_server_that_ignores_conditions_does_not_replace_an_unchanged_file(server, home):
    server.supports_conditions = False
    assert fetch(home).stat().st_mtime_ns == fetch(home).stat().st_mtime_ns


def test_the_setting_chooses_the_marketing_table(server, tmp_path):
    assert fetch(make_home(tmp_path / "marketing", server.settings('bts_table = "marketing"'))) is None
    assert server.log[0][0] == "/PREZIP/On_Time_Marketing_Carrier_On_Time_Performance_Beginning_January_2018_2024_3.zip"


@pytest.mark.slow
def test_downloads_give_the_tables_of_a_folder_and_nothing_is_done_twice(server, home, small_home, capfd):
    server.delay = 0.05
    launch.ingest(home, [*SMALL_MONTHS, "2024-04"], None)
    assert "2024-04: waiting" in capfd.readouterr().err
    assert fingerprints(home) == fingerprints(small_home)
    assert 1 < server.most_active <= 3

    before, published_at = change_times(home), home.warehouse.stat().st_mtime_ns
    server.log.clear()
    launch.ingest(home, SMALL_MONTHS, None)
    assert server.sent() == []
    assert (change_times(home)) == (before)
    assert (home.warehouse.stat().st_mtime_ns) == (published_at)


@pytest.mark.slow
def test_flights_go_on_while_noaa_is_down_and_the_weather_follows(server, home):
    server.faults["access"] = [503] * 1000
    launch.ingest(home, [MONTH], None)
    assert published(home, "select count(*) > 0, count(origin_temperature_c) from features") == [(True, 0)]
    assert published(home, "select count(*) from quality_warnings where message like 'no weather%'") == [(1,)]
    assert sum("access" in path for path, _, _ in server.log) < 12 * 3  # it stopped asking

    server.faults.clear()
    launch.ingest(home, [MONTH], None)
    assert published(home, "select count(origin_temperature_c) / count(*) > 0.99 from features") == [(True,)]


@pytest.mark.slow
def test_a_closed_station_gives_way_to_the_next(server, home):
    stations = server.folder / "v2/doc/lcdv2-station-list.txt"
    stations.write_text(
        "USW00000001  41.9769  -87.9081    0.0    CLOSED\n" + stations.read_text().replace(" 41.97", " 41.95")
    )
    launch.ingest(home, [MONTH], None)
    assert ("/v2/access/2024/LCD_USW00000001_2024.csv", 404, None) in server.log
    assert published(home, "select distinct station from weather where airport = 'ORD'") == [("99901",)]
