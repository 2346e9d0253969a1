from datetime import datetime, timedelta

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knockon.features.airport_status import status_rows
from knockon.features.derived_tables import MONTHLY
from knockon.schema import FEATURES
from knockon.storage.partitions import PartitionSet
from tests.support import built, cancelled, copy_of, flight, numbered, report, stored

DERIVED = ["rotations", "airport_status", "features"]
INBOUND = flight(ORIGIN="BOS", DEST="JFK", CRS_DEP_TIME="0900", CRS_ELAPSED_TIME=60)


@pytest.mark.parametrize(
    ("inbound", "expected"),
    [
        (
            INBOUND | {"DEP_DELAY": 40, "ARR_DELAY": 45},
            [
                ("not_due", None, None, -5),
                ("overdue", 30, None, 25),
                ("airborne", 40, None, 35),
                ("landed", 40, 45, 45),
            ],
        ),
        (
            INBOUND | {"DEP_DELAY": "", "ARR_DELAY": "", "CANCELLED": 1},
            [
                ("not_due", None, None, -5),
                ("overdue", 30, None, 25),
                ("cancelled", None, None, None),
                ("cancelled", None, None, None),
            ],
        ),
        (
            INBOUND | {"DEP_DELAY": 20, "ARR_DELAY": "", "CANCELLED": 1},
            [
                ("not_due", None, None, -5),
                ("airborne", 20, None, 15),
                ("airborne", 20, None, 15),
                ("cancelled", 20, None, None),
            ],
        ),
        (
            INBOUND | {"DEP_DELAY": 0, "ARR_DELAY": "", "DIVERTED": 1},
            [
                ("not_due", None, None, -5),
                ("airborne", 0, None, -5),
                ("airborne", 0, None, 0),
                ("diverted", 0, None, 225),
            ],
        ),
    ],
    ids=["late", "cancelled", "cancelled after off-block", "diverted"],
)
def test_the_inbound_as_known_at_each_cutoff(tmp_path, inbound, expected):
    """The inbound is due out at 09:00 and in at 10:00. The cutoffs are 08:00, 09:30, 10:00 and 13:45."""
    flights = numbered([inbound, flight(CRS_DEP_TIME="1400")])
    home = built(tmp_path, flights, derive=DERIVED, settings="horizons_min = [360, 270, 240, 15]")
    columns = "prev1_state, prev1_dep_delay_min, prev1_arr_delay_min, inbound_delay_min"
    assert stored(home, f"select {columns} from features where flight_number = 2 order by cutoff_utc") == expected


def test_delay_two_legs_back_rolls_forward_through_the_turn(tmp_path):
    first = flight(ORIGIN="DCA", DEST="BOS", CRS_DEP_TIME="0700", CRS_ELAPSED_TIME=80, DEP_DELAY=55, ARR_DELAY=50)
    home = built(tmp_path, numbered([first, INBOUND, flight(CRS_DEP_TIME="1100")]), derive=DERIVED)
    query = (
        "select prev2_state, inbound_delay_min, turn_slack_min from features where flight_number = 3 "
        "and horizon_min = 180"
    )
    assert stored(home, query) == [("airborne", 35, 25)]


def test_airport_measures_and_the_flight_that_has_left(tmp_path):
    others = [
        flight(CRS_DEP_TIME="0700", DEP_DELAY=20, ARR_DELAY=20),
        flight(CRS_DEP_TIME="0745", DEP_DELAY=-5),
        flight(CRS_DEP_TIME="0750", DEP_DELAY=30, ARR_DELAY=30),
        flight(CRS_DEP_TIME="0830", DEP_DELAY=60, ARR_DELAY=60),
        cancelled(CRS_DEP_TIME="0730"),
        flight(CRS_DEP_TIME="0930", DEP_DELAY=-15),
    ]
    home = built(tmp_path, numbered([flight(), *(row | {"TAIL_NUM": ""} for row in others)]), derive=DERIVED)
    columns = "origin_delay_past_hour_min, origin_density, origin_peak_capacity, origin_utilisation"
    columns += ", origin_overdue_count, origin_cancelled_3h_count, origin_mean_delay_3h_min, origin_size_class"
    assert stored(home, f"select {columns} from features where flight_number = 1 and horizon_min = 15") == [
        (30, 1, 2, 0.5, 1, 1, 15, "minor")
    ]
    assert stored(home, "select min(horizon_min) from features where flight_number = 7") == [(60,)]
    assert stored(
        home, "select * exclude (airport, hour_utc) from airport_status where hour(hour_utc) = 13 and day(hour_utc) = 3"
    ) == [(2, 2, 1, 30)]


def test_weather_at_both_ends_is_the_last_report_before_the_cutoff(tmp_path):
    """09:00 summer time less 15 minutes is 07:45 on LCD's standard clock."""
    storm = {"HourlyWindSpeed": 10, "HourlyVisibility": 4, "HourlyPrecipitation": 5, "HourlyRelativeHumidity": 85}
    chicago = {"STATION": "USW00094846", "LATITUDE": 41.96, "LONGITUDE": -87.93, "HourlyDryBulbTemperature": 7}
    reports = [
        report(DATE="2024-09-03T07:45:00", **storm),
        report(DATE="2024-09-03T07:46:00"),
        report(DATE="2024-09-03T05:51:00", **chicago),
    ]
    earlier = INBOUND | {"CRS_DEP_TIME": "0700"}
    home = built(tmp_path, numbered([flight(), earlier]), reports, derive=DERIVED)
    columns = (
        "origin_weather_severity, hour_x_low_visibility, turn_x_severity, dest_temperature_c, dest_weather_age_min"
    )
    assert stored(home, f"select {columns} from features where flight_number = 1 and horizon_min = 15") == [
        pytest.approx((0.65, 9, 39, 7, 54))
    ]


def test_a_rotation_crosses_midnight_a_clock_change_and_a_months_end(tmp_path):
    legs = [
        flight(FL_DATE="2021-10-31", ORIGIN="ORD", DEST="JFK", CRS_DEP_TIME="2100", ARR_DELAY=25),
        flight(FL_DATE="2021-11-01", CRS_DEP_TIME="0600"),
        flight(FL_DATE="2021-11-06", ORIGIN="ORD", DEST="JFK", CRS_DEP_TIME="1900"),
        flight(FL_DATE="2021-11-07", CRS_DEP_TIME="0600"),
        flight(FL_DATE="2021-11-07", CRS_DEP_TIME="0600", OP_UNIQUE_CARRIER="WN"),
    ]
    home = built(tmp_path, numbered(legs), months=["2021-10", "2021-11"], derive=DERIVED)
    assert stored(
        home, "select prev_flight_number, sched_turn_min, actual_turn_min from rotations order by flight_number"
    ) == [
        (None, None, None),
        (1, 330, 305),
        (None, None, None),
        (3, 510, 510),
        (None, None, None),
    ]


LEG = st.tuples(
    st.sampled_from(["N1", "N2", "N3", ""]),
    st.integers(0, 4000),
    st.integers(-10, 200),
    st.integers(0, 7),
    st.booleans(),
)


@settings(max_examples=5)
@given(st.lists(LEG, min_size=40, max_size=40, unique_by=lambda leg: leg[1]))
def test_chains_and_windows_agree_with_a_plain_loop(tmp_path_factory, legs):
    rows = []
    for tail, minutes, delay, draw, is_back in legs:
        due = datetime(2024, 8, 30, 12) + timedelta(minutes=minutes)
        route = {"ORIGIN": "BOS", "DEST": "JFK"} if is_back else {"ORIGIN": "JFK", "DEST": "BOS"}
        row = {"FL_DATE": due.date(), "CRS_DEP_TIME": f"{due:%H%M}", "TAIL_NUM": tail, "CRS_ELAPSED_TIME": 60, **route}
        rows.append(cancelled(**row) if draw == 7 else flight(**row, DEP_DELAY=delay, ARR_DELAY=delay))
    home = built(tmp_path_factory.mktemp("chain"), numbered(rows), months=["2024-08", "2024-09"], derive=DERIVED)

    last, chain = {}, {}
    for number, (tail, minutes, _, draw, is_back) in sorted(enumerate(legs, 1), key=lambda leg: leg[1][1]):
        if draw != 7:
            before = last.get(tail) if tail else None
            chain[number] = (
                (before[0], minutes - before[1] - 60 < 15, before[2] == is_back) if before else (None, False, False)
            )
            last[tail] = (number, minutes, is_back)
    found = stored(home, "select flight_number, prev_flight_number, is_swapped, is_broken from rotations")
    assert {row[0]: row[1:] for row in found} == chain

    query = "select flight_number, horizon_min, origin_delay_past_hour_min, origin_overdue_count from features"
    for number, horizon, lateness, overdue in stored(home, query):
        cutoff = legs[number - 1][1] - horizon
        here = [(due, delay, draw == 7) for _, due, delay, draw, is_back in legs if is_back == legs[number - 1][4]]
        assert lateness == sum(
            max(delay, 0) for due, delay, off in here if not off and cutoff - 60 < due + delay <= cutoff
        )
        assert overdue == sum(due <= cutoff < due + (60 if off else delay) for due, delay, off in here)


def test_rows_come_in_one_order_whatever_the_batches(small_home, tmp_path, monkeypatch):
    """A forecast's last digits depend on its row's place, so two runs agree only if the order does."""
    monkeypatch.setattr("knockon.features.asof_join.ROW_GROUP", 2500)
    monkeypatch.setattr("knockon.features.feature_rows.ROW_GROUP", 700)
    home = copy_of(small_home, tmp_path / "home")
    for partition in PartitionSet.of(home, FEATURES).partitions:
        partition.path.unlink()
        assert next(each for each in MONTHLY if FEATURES in each.tables).build(home, partition.month)
    rebuilt = stored(home, "select * from features")
    assert rebuilt == stored(small_home, "select * from features")
    assert [row[0] for row in rebuilt] == sorted(row[0] for row in rebuilt)


def test_stored_flights_from_an_airport_whose_code_has_gone_get_no_status():
    due = datetime(2026, 8, 17, 12)
    rows = {"flight_date": [due.date()] * 2, "origin": ["DJT", "ATL"], "sched_dep_utc": [due] * 2, "dep_utc": [due] * 2}
    status = status_rows(pa.table(rows), due.date(), {"ATL": "America/New_York"})
    assert status["airport"].to_pylist() == ["ATL"] * 24
