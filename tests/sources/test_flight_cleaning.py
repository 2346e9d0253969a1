from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knockon.sources.airports import airports
from knockon.storage.validation import CheckError
from tests.support import built, cancelled, flight, numbered, stored

TIMES = "sched_dep_utc::varchar, sched_arr_utc::varchar"
DELAYS = "dep_delay_min, arr_delay_min, repair"
PLACEHOLDER = {"CRS_DEP_TIME": "0000", "CRS_ARR_TIME": "0000"}

KEPT = {
    "summer time": (flight(), TIMES, ("2024-09-03 13:00:00", "2024-09-03 15:30:00")),
    "2400 ends the day": (flight(CRS_DEP_TIME="2400"), TIMES, ("2024-09-04 04:00:00", "2024-09-04 06:30:00")),
    "true midnight": (
        flight(CRS_DEP_TIME="0000", CRS_ARR_TIME="0130", DEP_TIME="0000"),
        "sched_dep_utc::varchar, repair",
        ("2024-09-03 04:00:00", None),
    ),
    "leaves the day before": (
        flight(CRS_DEP_TIME="0005", DEP_DELAY=-10),
        "dep_utc::varchar",
        ("2024-09-03 03:55:00",),
    ),
    "no summer time in Arizona": (flight(ORIGIN="PHX"), "hour(sched_dep_utc)", (16,)),
    "block time from the clocks": (flight(CRS_ELAPSED_TIME="", CRS_ARR_TIME="1030"), "sched_block_min", (150,)),
    "red-eye from the clocks": (
        flight(ORIGIN="LAX", DEST="JFK", CRS_DEP_TIME="2330", CRS_ELAPSED_TIME="", CRS_ARR_TIME="0755"),
        "sched_block_min",
        (325,),
    ),
    "across the date line": (
        flight(ORIGIN="GUM", DEST="HNL", CRS_DEP_TIME="0700", CRS_ELAPSED_TIME="", CRS_ARR_TIME="1815"),
        TIMES,
        ("2024-09-02 21:00:00", "2024-09-03 04:15:00"),
    ),
    "closed airport": (flight(ORIGIN="PFN", DEST="ISN"), "hour(sched_dep_utc)", (14,)),
    "TKI is in Texas": (flight(ORIGIN="TKI", DEST="DAL"), "hour(sched_dep_utc), distance_km", (14, 44)),
    "code E": (cancelled(CANCELLATION_CODE="E"), "cancellation_cause", ("section_511b",)),
    "a stamp keeps its day": (
        flight(DEP_DELAY="", DEP_TIME="2024-09-04 09:10", ARR_DELAY=""),
        "dep_delay_min",
        (1450,),
    ),
    "so does a day number": (flight(DEP_DELAY="", DEP_TIME="45539.375", ARR_DELAY=""), "dep_delay_min", (1440,)),
    "a dash for no delay": (
        flight(CRS_ARR_TIME="1030", ARR_TIME="1030", ARR_DELAY="-", DIVERTED=""),
        "is_diverted, arr_delay_min",
        (False, 0),
    ),
    "+1 is the next day": (flight(DEP_DELAY="", DEP_TIME="08:10+1", ARR_DELAY=""), "dep_delay_min", (1390,)),
    "early departure wrapped": (flight(DEP_DELAY=1435, ARR_DELAY=-9), DELAYS, (-5, -9, "departure delay was 1435")),
    "late departure wrapped": (flight(DEP_DELAY=-1036, ARR_DELAY=415), DELAYS, (404, 415, "departure delay was -1036")),
    "arrival wrapped": (flight(DEP_DELAY=480, ARR_DELAY=-951), DELAYS, (480, 489, "arrival delay was -951")),
    "diverted and wrapped": (flight(DEP_DELAY=-990, ARR_DELAY="", DIVERTED=1), "dep_delay_min", (450,)),
    "true extreme": (flight(DEP_DELAY=3130, ARR_DELAY=3143), f"{DELAYS}, is_extreme", (3130, 3143, None, True)),
    "true extreme near a day": (flight(DEP_DELAY=1435, ARR_DELAY=1430), DELAYS, (1435, 1430, None)),
    "180 is not extreme": (flight(DEP_DELAY=180, ARR_DELAY=180), "is_extreme", (False,)),
    "placeholder schedule": (
        flight(**PLACEHOLDER, DEP_TIME="0102", DEP_DELAY=302, ARR_DELAY=300),
        "sched_dep_local::varchar, repair",
        ("2024-09-03 20:00:00", "schedule recovered from actual time and delay"),
    ),
    "cancelled after off-block": (
        cancelled(DEP_DELAY=200, CANCELLATION_CODE="B"),
        "is_cancelled, dep_delay_min, arr_utc, is_extreme, cancellation_cause",
        (True, 200, None, False, "weather"),
    ),
    "diverted, and got there": (
        flight(ARR_DELAY="", DIVERTED=1, DIV_ARR_DELAY=900),
        "is_diverted, dep_delay_min, arr_delay_min",
        (True, 0, 900),
    ),
    "diverted for good": (flight(ARR_DELAY="", ARR_TIME="1200", DIVERTED=1), "arr_utc", (None,)),
    "delay from the clock": (flight(DEP_DELAY="", DEP_TIME="0853", DEP_DELAY_NEW=0), "dep_delay_min", (-7,)),
    "days from the clipped delay": (
        flight(DEP_DELAY="", DEP_TIME="0910", DEP_DELAY_NEW=1450, ARR_DELAY=""),
        "dep_delay_min",
        (1450,),
    ),
    "days from the arrival": (flight(DEP_DELAY="", DEP_TIME="0910", ARR_DELAY=2900), "dep_delay_min", (2890,)),
    "reused carrier code": (flight(OP_UNIQUE_CARRIER="OH (1)"), "carrier", ("OH",)),
    "tail without N": (flight(TAIL_NUM="188NV"), "tail", ("N188NV",)),
    "unknown tail": (flight(TAIL_NUM="UNKNOW"), "tail", (None,)),
    "fleet number": (flight(TAIL_NUM="N67"), "tail", ("N67",)),
    "code-share swap": (flight(Duplicate="Y"), "count(*)", (1,)),
    "text stays text": (flight(TAIL_NUM="'); DROP TABLE X1;--"), "tail", ("'); DROP TABLE X1;--",)),
}
REJECTED = [
    (flight(ORIGIN="QQQ"), "unknown airport"),
    (flight(DEST="JFK"), "origin and destination are the same"),
    (flight(FL_DATE="soon"), "unreadable date"),
    (flight(OP_UNIQUE_CARRIER=""), "unreadable carrier"),
    (flight(CRS_DEP_TIME="0975"), "unreadable scheduled departure"),
    (flight(CRS_DEP_TIME="13:00 CET"), "unreadable scheduled departure"),
    (
        flight(CRS_DEP_TIME="2024-09-03T02:00Z"),
        "scheduled departure is not on the flight's date, by the origin's clock",
    ),
    (flight(DEP_DELAY="12x"), "unreadable departure delay"),
    (flight(DEP_DELAY=2_147_483_647), "impossible delay"),
    (flight(CANCELLED="maybe"), "unreadable cancelled flag"),
    (flight(DEP_DELAY=""), "neither departed nor cancelled"),
    (flight(DEP_DELAY="-", CANCELLED=""), "neither departed nor cancelled"),
    (flight(CRS_ELAPSED_TIME=-3), "no scheduled arrival or block time"),
    (flight(DEP_DELAY=483, ARR_DELAY=14), "arrives before it departs"),
    (flight(DEP_DELAY=1430, ARR_DELAY="", DIVERTED=1), "departure delay may be off by a day"),
    (cancelled(**PLACEHOLDER), "scheduled departure is a placeholder that the row cannot recover"),
]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    rows = [row for row, _, _ in KEPT.values()] + [row for row, _ in REJECTED]
    return built(tmp_path_factory.mktemp("cleaning"), numbered(rows))


@pytest.mark.parametrize(("number", "case"), list(enumerate(KEPT, 1)))
def test_kept(home, number, case):
    _, columns, expected = KEPT[case]
    assert stored(home, f"select {columns} from flights where flight_number = {number}") == [expected]


def test_every_other_row_is_rejected_with_its_reason(home):
    reasons = stored(home, "select reason from rejected_flights order by flight_number::int")
    assert [reason for (reason,) in reasons] == [reason for _, reason in REJECTED]
    assert stored(
        home, "select dep_delay, source_file from rejected_flights where reason like '%e departure delay'"
    ) == [("12x", "flights.csv")]


def test_a_repeated_key_keeps_one_row_whatever_the_order(tmp_path):
    rows = [flight(), flight(), flight(CRS_DEP_TIME="1800"), flight(CRS_DEP_TIME="0700", Duplicate="Y")]
    for name, ordered in (("forward", rows), ("backward", rows[::-1])):
        home = built(tmp_path / name, ordered)
        assert stored(home, "select hour(sched_dep_local) from flights") == [(9,)]
        assert stored(home, "select reason, count(*) from rejected_flights group by all order by all") == [
            ("duplicate of another row", 1),
            ("repeated flight key", 2),
        ]


def test_indiana_had_no_summer_time_in_1995(tmp_path):
    home = built(tmp_path, [flight(FL_DATE="1995-07-03", ORIGIN="IND")], months=["1995-07"])
    assert stored(home, "select hour(sched_dep_utc) from flights") == [(14,)]


def test_clustering_flags_the_odd_flight_and_keeps_it(tmp_path):
    ordinary = [flight(DEP_DELAY=delay, ARR_DELAY=delay - 3) for delay in range(-10, 300)]
    home = built(tmp_path, numbered([*ordinary, flight(DEP_DELAY=5, ARR_DELAY=600)]))
    assert stored(home, "select arr_delay_min from flights where is_anomaly") == [(600,)]


def test_a_file_of_mostly_unusable_rows_is_refused(tmp_path):
    with pytest.raises(CheckError, match=r"120 of 121 rows in flights.csv .* unknown airport \(such as 2024-09-03 AA"):
        built(tmp_path, numbered([flight(), *[flight(ORIGIN="12478")] * 120]))


CODES = st.sampled_from(["JFK", "ORD", "DEN", "PHX", "LAX", "ANC", "HNL", "SJU", "GUM", "PPG", "ADK"])
LEGS = st.tuples(CODES, CODES, st.integers(-1500, 1500), st.integers(25, 700), st.integers(-60, 3000))


@settings(max_examples=8)
@given(
    st.sampled_from([date(2024, 3, 10), date(2024, 11, 3), date(1995, 4, 2), date(1995, 10, 29)]),
    st.booleans(),
    st.lists(LEGS, min_size=150, max_size=150),
)
def test_local_clocks_come_back_as_the_utc_times_they_were_made_from(tmp_path_factory, change, has_elapsed, legs):
    rows, expected = [], []
    for origin, dest, offset, block, delay in legs:
        departure = datetime(change.year, change.month, change.day, 7, tzinfo=UTC) + timedelta(minutes=offset // 5 * 2)
        arrival = departure + timedelta(minutes=block)
        leaves, lands = (
            at.astimezone(ZoneInfo(airports()[code].time_zone)) for at, code in ((departure, origin), (arrival, dest))
        )
        is_repeated = [at.replace(fold=0).utcoffset() != at.replace(fold=1).utcoffset() for at in (leaves, lands)]
        # A clock in autumn's repeated hour can be placed only by the other clock and the block time.
        if origin == dest or leaves.month != change.month or sum(is_repeated) > has_elapsed:
            continue
        clocks = {"CRS_DEP_TIME": f"{leaves:%H%M}", "CRS_ARR_TIME": f"{lands:%H%M}".replace("0000", "2400")}
        times = {"CRS_ELAPSED_TIME": block if has_elapsed else "", "DEP_DELAY": delay, "ARR_DELAY": delay}
        rows.append(flight(FL_DATE=leaves.date(), ORIGIN=origin, DEST=dest, **clocks, **times))
        expected.append(tuple(at.replace(tzinfo=None) for at in (departure, arrival + timedelta(minutes=delay))))
    if rows:
        home = built(tmp_path_factory.mktemp("clocks"), numbered(rows), months=[f"{change:%Y-%m}"])
        assert stored(home, "select sched_dep_utc, arr_utc from flights order by flight_number") == expected
