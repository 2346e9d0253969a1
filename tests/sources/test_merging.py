"""Sources add up by key. test_stored_data.py tries the same rules in random order."""

import shutil
import zipfile

import pytest

from knockon.errors import UserError
from knockon.sources import collect, source_tables
from tests.support import LGA, build, flight, make_home, numbered, report, stored, write_csv

BTS_NAME = "On_Time_Reporting_Carrier_On_Time_Performance_1987_present_2024_9.zip"


@pytest.fixture
def give(tmp_path):
    """Ingest a new source that holds these files."""
    home = make_home(tmp_path / "home")

    def ingest(files, replace=False):
        shutil.rmtree(tmp_path / "source", ignore_errors=True)
        for name, rows in files.items():
            path = write_csv(tmp_path / "source" / name, rows)
            if name.endswith(".zip"):
                text = path.read_text()
                with zipfile.ZipFile(path, "w") as archive:
                    archive.writestr("flights.csv", text)
        return build(home, tmp_path / "source", replace=replace)

    ingest.home = home
    return ingest


def flights(numbers, **changes):
    return [flight(OP_CARRIER_FL_NUM=number, TAIL_NUM=f"N{number}AA", **changes) for number in numbers]


def delays(home):
    return dict(stored(home, "select flight_number, dep_delay_min from flights"))


@pytest.mark.parametrize("name", ["export.csv", "other.csv", BTS_NAME])
def test_a_later_source_corrects_its_flights_and_leaves_the_others_whatever_its_name(give, name):
    give({"export.csv": flights([1, 2, 3])})
    assert delays(give({name: flights([3, 4], DEP_DELAY=9)})) == {1: 0, 2: 0, 3: 9, 4: 9}


def test_the_changes_are_counted(give, tmp_path):
    give({BTS_NAME: flights(range(1, 21))})
    edition = write_csv(tmp_path / "edition.csv", flights(range(2, 19)) + flights(range(19, 24), DEP_DELAY=5))
    with zipfile.ZipFile(tmp_path / BTS_NAME, "w") as archive:
        archive.write(edition, edition.name)
    collect.collect_flights(give.home, ["2024-09"], tmp_path / BTS_NAME)
    assert source_tables.build_flights(give.home, "2024-09").counts == {"added": 3, "changed": 2, "removed": 1}


def test_an_extract_under_the_publishers_name_is_no_new_edition(give):
    give({BTS_NAME: flights(range(1, 11))})
    assert len(delays(give({BTS_NAME: flights(range(11, 21))}))) == 20


def test_files_of_one_source_that_disagree_are_refused_by_name_and_leave_no_trace(give):
    give({"first.csv": flights([1])})
    with pytest.raises(UserError, match=r"(a|b)\.csv and (a|b)\.csv disagree on 1 flight"):
        give({"a.csv": flights([2, 3]), "b.csv": flights([3, 4], DEP_DELAY=9)})
    assert delays(give({"later.csv": flights([5])})) == {1: 0, 5: 0}


def test_files_of_one_source_that_overlap_and_agree_are_taken(give):
    assert delays(give({"a.csv": flights([1, 2]), "b.csv": flights([2, 3])})).keys() == {1, 2, 3}


def test_replace_drops_only_the_kinds_that_the_source_holds(give):
    counts = "select (select count(*) from flights), (select count(*) from weather)"
    reports = [report(DATE=f"2024-09-03T0{hour}:51:00") for hour in range(4)]
    give({"flights.csv": flights([1, 2, 3]), "weather.csv": reports})
    assert stored(give({"flights.csv": flights([7])}, replace=True), counts) == [(1, 4)]
    assert stored(give({"weather.csv": reports[:1]}, replace=True), counts) == [(1, 1)]


def test_weather_adds_up_across_stations_and_hours(give):
    both = numbered([flight(), flight(ORIGIN="LGA", TAIL_NUM="N2AA")])
    give({"flights.csv": both, "weather.csv": [report(), report(DATE="2024-09-03T07:51:00")]})
    give({"weather.csv": [report(**LGA), report(HourlyDryBulbTemperature=25)]})
    query = "select airport, temperature_c from weather order by airport, observed_utc"
    assert stored(give.home, query) == [("JFK", 25), ("JFK", 20), ("LGA", 20)]


def test_the_folder_in_the_settings_does_not_undo_a_later_correction(tmp_path):
    inbox = write_csv(tmp_path / "inbox" / "flights.csv", flights([1, 2])).parent
    home = build(make_home(tmp_path / "home", f'source = "{inbox}"'), inbox)
    build(home, write_csv(tmp_path / "correction.csv", flights([2], DEP_DELAY=9)))
    assert delays(build(home, inbox)) == {1: 0, 2: 9}
