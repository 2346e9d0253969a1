from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knockon.features.derived_tables import WHOLE_HISTORY
from knockon.storage.partitions import ALL_MONTHS
from tests.support import (
    built,
    cancelled,
    flight,
    numbered,
    published,
    stored,
)

MARTS = ["rotations", "propagation", "daily_carriers"]
KEY = "flight_date, carrier, flight_number, origin, dest"


def shuttle(*delays, turn=60):
    """One aircraft between two airports in one time zone, with hour-long flights."""
    return numbered(
        flight(
            ORIGIN=["BOS", "DCA"][leg % 2],
            DEST=["DCA", "BOS"][leg % 2],
            CRS_DEP_TIME="{}:{:02}".format(*divmod(360 + leg * (60 + turn), 60)),
            CRS_ELAPSED_TIME=60,
            DEP_DELAY=leaves,
            ARR_DELAY="" if lands is None else lands,
            DIVERTED=int(lands is None),
        )
        for leg, (leaves, lands) in enumerate(delays)
    )


@pytest.mark.parametrize(("way", "inherited"), [("inherited_first", 35), ("new_first", 50), ("in_proportion", 40)])
def test_the_three_ways_of_charging_a_buffer(tmp_path, way, inherited):
    """60 minutes come in, the buffer is 25, and the flight leaves 50 late."""
    home = built(tmp_path, shuttle((60, 60), (50, 50)), derive=MARTS, settings=f'buffers_absorb = "{way}"')
    query = "select ground_buffer_min, inherited_min, new_min from propagation where flight_number = 2"
    assert stored(home, query) == [(25, inherited, 50 - inherited)]


def test_inherited_minutes_are_traced_to_where_they_began(tmp_path):
    home = built(tmp_path, shuttle((75, 100), (100, 100), (75, 100), (0, 0), (20, 20)), derive=MARTS)
    query = (
        "select source_flight_number, source_airport, is_en_route, inherited_min from delay_origins "
        "where flight_number = 3"
    )
    assert sorted(stored(home, query)) == [
        (1, "BOS", False, 42.1875),
        (1, "DCA", True, 14.0625),
        (2, "DCA", False, 18.75),
    ]
    assert stored(home, "select root_flight_number, legs_from_root from propagation") == [
        (1, 0),
        (1, 1),
        (1, 2),
        (4, 0),
        (5, 0),
    ]
    assert stored(home, "select airport, role from airport_roles") == [("BOS", "passing_on"), ("DCA", "absorbing")]


@settings(max_examples=8)
@given(
    st.lists(st.tuples(st.integers(-10, 200), st.none() | st.integers(-20, 40)), min_size=2, max_size=7),
    st.integers(0, 80),
    st.sampled_from(["inherited_first", "new_first", "in_proportion"]),
)
def test_the_parts_sum_to_the_whole(tmp_path_factory, legs, turn, way):
    rows = shuttle(*((leaves, None if lost is None else leaves + lost) for leaves, lost in legs), turn=turn)
    home = built(tmp_path_factory.mktemp("sums"), rows, derive=MARTS, settings=f'buffers_absorb = "{way}"')
    traced = f"(select {KEY}, sum(inherited_min) as traced from delay_origins group by all)"
    query = (
        "select dep_late_min, inherited_min, new_min, coalesce(traced, 0) "
        f"from propagation left join {traced} using ({KEY})"
    )
    for (leaves, _), (late, inherited, new, sources) in zip(
        legs, stored(home, f"{query} order by flight_number"), strict=True
    ):
        assert (late, inherited + new, sources) == pytest.approx((max(leaves, 0), late, inherited))
        assert min(inherited, new) >= 0


def test_absorption_and_the_turnover_index_on_a_hand_worked_case(tmp_path):
    home = built(tmp_path, shuttle((0, 30), (15, 0), (0, 20), (26, 0)), derive=MARTS)
    query = (
        "select inbound_band, weather, turns, mean_absorbed_min, turnover_index from absorption where airport = 'DCA'"
    )
    assert stored(home, query) == [("016-030", "unknown", 2, (15 - 6) / 2, pytest.approx((45 + 66) / 120))]


def test_daily_tables_agree_with_flights_and_the_storm_has_a_cost(small_home):
    totals = (
        "select count(*), sum(is_cancelled::int), sum(if(is_cancelled, 0, greatest(dep_delay_min, 0))) from flights"
    )
    for table in ("daily_airports", "daily_carriers", "daily_routes"):
        assert published(
            small_home, f"select sum(flights), sum(cancellations), sum(dep_late_min) from {table}"
        ) == published(small_home, totals)
    query = (
        "select dep_late_min, excess_late_min, excess_cancellations, cost_usd from event_costs order by cost_usd desc"
    )
    late, excess, cancelled, cost = published(small_home, query)[0]
    assert late > excess > late / 2
    assert (cost) == (100 * excess + 10_000 * cancelled)


def test_the_largest_storm_is_found_with_its_airports_cause_and_weather(small_home):
    query = (
        "select peak_day, list_sort(airports[:3]), main_cause, weather_seen from extreme_events "
        "order by cancellations desc"
    )
    assert published(small_home, query)[0] == (date(2024, 3, 5), ["ATL", "DEN", "ORD"], "weather", "thunder")


def test_diversions_are_null_only_where_no_flown_flight_tells(tmp_path):
    rows = [flight(DEST="ATL", DIVERTED="", ARR_DELAY=""), cancelled(DEST="BOS"), flight(DEST="ORD")]
    home = built(tmp_path, rows, derive=["daily_routes"])
    assert stored(home, "select list(diversions order by dest) from daily_routes") == [([None, 0, 0],)]


def test_an_airports_arrivals_are_the_flights_into_it(tmp_path):
    rows = numbered([flight(ARR_DELAY=15), flight(ARR_DELAY=14), flight(ORIGIN="ORD", DEST="DEN", ARR_DELAY=40)])
    home = built(tmp_path, rows, derive=["daily_airports"])
    assert stored(home, "select airport, flights, arrivals, late_arrivals, arr_late_min from daily_airports") == [
        ("DEN", 0, 1, 1, 40),
        ("JFK", 2, 0, 0, 0),
        ("ORD", 1, 2, 1, 29),
    ]


def test_an_events_cost_expects_no_delay_of_cancelled_flights_and_counts_its_recovery(tmp_path):
    """Of 200 flights a day, those that fly are 10 minutes late, and 12 on the storm's day."""
    cancellations = [2, 2, 2, 100, 6, 2, 6, 2, 2]
    rows = [
        (cancelled() if number < count else flight(DEP_DELAY=12 if count == 100 else 10))
        | {"FL_DATE": date(2024, 9, 1) + timedelta(day), "OP_CARRIER_FL_NUM": number + 1, "TAIL_NUM": ""}
        for day, count in enumerate(cancellations)
        for number in range(200)
    ]
    WHOLE_HISTORY.build(home := built(tmp_path, rows, derive=["daily_carriers"]), ALL_MONTHS)
    columns = "last_day, recovery_days, excess_late_min, excess_cancellations, delay_minute_usd, cost_usd"
    assert stored(home, f"select {columns} from event_costs") == [(date(2024, 9, 4), 1, 200, 102, 100, 1_040_000)]
