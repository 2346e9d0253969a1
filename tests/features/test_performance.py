"""DOT's figures, the effect of weather, names and local times, on cases that can be worked out by hand."""

from datetime import datetime

from knockon.features.derived_tables import WHOLE_HISTORY
from knockon.storage.partitions import ALL_MONTHS
from tests.support import built, cancelled, flight, numbered, published, report, stored

TABLES = ["weather_hourly", "on_time_carriers"]


def test_cancelled_diverted_and_rejected_flights_count_against_the_on_time_rate(tmp_path):
    rows = numbered(
        [
            *[flight(ARR_DELAY=14, DEP_DELAY=14, TAXI_OUT=10)] * 36,
            flight(ARR_DELAY=15, DEP_DELAY=15, NAS_DELAY=15, TAXI_OUT=181, CRS_ELAPSED_TIME=400, TAXI_IN=180),
            flight(DIVERTED=1, ARR_DELAY="", DIV_ARR_DELAY=5, TAXI_OUT=9),
            cancelled(TAXI_OUT=0),
            cancelled(CRS_ELAPSED_TIME=""),
        ]
    )
    home = built(tmp_path, [*rows, rows[0]], derive=TABLES)
    assert stored(home, "select count(*) from rejected_flights") == [(2,)]
    arrivals = "arrivals, late_arrivals, cancelled_arrivals, diverted_arrivals, on_time_arrival_share, nas_delay_min"
    departures = "departures, on_time_departure_share, round(mean_taxi_out_min, 2), tarmac_delays"
    inbound, outbound = (40, 1, 2, 1, 0.9, 15), (40, 0.925, 14.47, 1)
    assert stored(home, f"select {arrivals}, {departures} from on_time_carriers") == [(*inbound, *outbound)]
    assert stored(home, f"select airport, {arrivals}, {departures} from on_time_airports") == [
        ("JFK", 0, None, 0, None, None, None, *outbound),
        ("ORD", *inbound, 0, None, None, 0),
    ]
    assert stored(home, "select stage, airport, tarmac_min from tarmac_delays") == [("taxi_out", "JFK", 181)]


def test_a_chronic_flight_runs_ten_times_and_fails_on_more_than_half(tmp_path):
    delays = {1: [31] * 5 + [None] + [0] * 4, 2: [31] * 5 + [30] * 5, 3: [90] * 9}
    rows = [
        (cancelled() if delay is None else flight(ARR_DELAY=delay))
        | {"OP_CARRIER_FL_NUM": number, "FL_DATE": f"2024-09-{day:02}"}
        for number in delays
        for day, delay in enumerate(delays[number], 1)
    ]
    query = "select flight_number, flights, delayed_share, mean_arr_delay_min from chronically_delayed_flights"
    assert stored(built(tmp_path, rows, derive=TABLES), query) == [(1, 10, 0.6, 31)]


def test_weather_is_compared_with_fair_weather_at_the_same_time_of_day(tmp_path):
    reports = [
        report(DATE="2024-09-03T07:51:00"),
        report(DATE="2024-09-03T18:51:00"),
        report(DATE="2024-09-04T07:51:00", HourlyPresentWeatherType="TS:7 |TS |"),
    ]
    storm_day = {"FL_DATE": "2024-09-04"}
    rows = [flight(DEP_DELAY=10), flight(CRS_DEP_TIME="2000", DEP_DELAY=90), flight(DEP_DELAY=50) | storm_day]
    home = built(tmp_path, numbered([*rows, cancelled() | storm_day]), reports, derive=TABLES)
    assert stored(home, "select weather, flights, excess_late_min, excess_cancellations from weather_effects") == [
        ("fair", 2, 0, 0),
        ("thunder", 2, 40, 1),
    ]


def test_local_times_follow_each_airports_clock_across_its_change(small_home, tmp_path):
    late = flight(FL_DATE="2024-03-09", CRS_DEP_TIME="2330", DEP_DELAY=180, ARR_DELAY=180)
    home = built(tmp_path, [late], months=["2024-03"], derive=TABLES)
    assert stored(home, "select dep_local, sched_arr_local, arr_local from local_times") == [
        (datetime(2024, 3, 10, 3, 30), datetime(2024, 3, 10, 1), datetime(2024, 3, 10, 5))
    ]
    assert published(small_home, "select count(*) from flights natural join local_times") == published(
        small_home, "select count(*) from flights"
    )


def test_a_code_that_changed_hands_has_the_name_of_its_time(tmp_path):
    rows = [flight(OP_UNIQUE_CARRIER=code, FL_DATE="2006-02-03", DEST="PBI") for code in ("OH", "Q9")]
    WHOLE_HISTORY.build(home := built(tmp_path, rows, months=["2006-02"], derive=["daily_carriers"]), ALL_MONTHS)
    assert stored(home, "select carrier, name from carriers") == [("OH", "Comair"), ("Q9", None)]
    assert stored(home, "select airport, city from airports") == [("JFK", "New York"), ("PBI", "West Palm Beach")]
