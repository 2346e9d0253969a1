"""DOT's standard figures, the effect of weather, and the names and clocks that go with them."""

from knockon.rules import CHRONIC_FLIGHTS, CHRONIC_LATE_MIN, LATE_ARRIVAL_MIN, LATE_MIN, TARMAC_DELAY_MIN
from knockon.schema.columns import AIRPORT, FLIGHT_KEY, KEY, MONTH, Column, Known, Table, hindsight
from knockon.schema.flights import CAUSES

_, CARRIER, *ROUTE = FLIGHT_KEY


def _count(name: str, meaning: str) -> Column:
    return hindsight(name, "integer", meaning)


def _on_time(name: str, meaning: str, by: Column) -> Table:
    under = f"under {LATE_ARRIVAL_MIN} minutes late"
    arrivals = (
        _count("arrivals", "Flights scheduled to arrive, cancelled and diverted ones too"),
        _count("on_time_arrivals", f"Those that reached the gate {under}; null if the files have no arrivals"),
        _count("late_arrivals", "Those that reached it later, and were not diverted"),
        _count("cancelled_arrivals", "Those cancelled"),
        _count("diverted_arrivals", "Those diverted; null if the files cannot tell"),
        hindsight("on_time_arrival_share", "double", "DOT's on-time rate: on_time_arrivals over arrivals"),
        *(
            hindsight(f"{cause}_delay_min", "bigint", f"Arrival delay reported as due to {who}", "minutes")
            for cause, who in CAUSES.items()
        ),
        hindsight("mean_taxi_in_min", "double", "Mean time from wheels-on to on-block", "minutes"),
    )
    departures = (
        _count("departures", "Flights scheduled to leave, cancelled ones too"),
        _count("on_time_departures", f"Those that flew, and left the gate {under}"),
        _count("cancelled_departures", "Those cancelled"),
        hindsight("on_time_departure_share", "double", "on_time_departures over departures"),
        hindsight("mean_taxi_out_min", "double", "Mean time from off-block to wheels-off", "minutes"),
    )
    tarmac = _count("tarmac_delays", "Its rows in tarmac_delays; null if the files have no taxi times")
    key = ("month", by.name)
    return Table(name, meaning, (MONTH, by, *arrivals, *departures, tarmac), key, order=key, code_version=1)


ON_TIME_CARRIERS = _on_time("on_time_carriers", "One row per month and operating carrier, by DOT's rules.", CARRIER)
ON_TIME_AIRPORTS = _on_time(
    "on_time_airports", "One row per month and airport, by DOT's rules: the flights into it, and those out.", AIRPORT
)

TARMAC_DELAYS = Table(
    "tarmac_delays",
    f"One row per flight and wait of over {TARMAC_DELAY_MIN} minutes on the ground, away from the gate.",
    (
        *FLIGHT_KEY,
        hindsight("stage", "varchar", "taxi_out, taxi_in, or gate_return for a wait that ended back at the gate"),
        hindsight("airport", "varchar", "Where it waited"),
        hindsight("tarmac_min", "integer", "How long", "minutes"),
    ),
    (*KEY, "stage"),
    code_version=1,
)

CHRONIC_DELAYS = Table(
    "chronically_delayed_flights",
    f"One row per month and flight that was scheduled at least {CHRONIC_FLIGHTS} times, and on more than half of "
    f"them was cancelled or arrived over {CHRONIC_LATE_MIN} minutes late.",
    (
        MONTH,
        CARRIER,
        *ROUTE,
        _count("flights", "Times that it was scheduled"),
        _count("delayed_or_cancelled", f"Those cancelled, or over {CHRONIC_LATE_MIN} minutes late"),
        hindsight("delayed_share", "double", "Their share"),
        hindsight("mean_arr_delay_min", "double", "Mean arrival delay of the late ones", "minutes"),
    ),
    ("month", *KEY[1:]),
    code_version=1,
)

WEATHER_EFFECTS = Table(
    "weather_effects",
    "One row per month, airport and kind of weather, against fair weather there at the same time of day.",
    (
        MONTH,
        AIRPORT,
        hindsight(
            "weather",
            "varchar",
            "As the departure hour began, the first that applies of thunder, snow_or_ice, low_visibility, wet, windy "
            "and fair",
        ),
        _count("flights", "Flights scheduled to leave in it"),
        _count("cancellations", "Those cancelled"),
        _count("late_departures", f"Those that flew, and left over {LATE_MIN} minutes late"),
        hindsight("dep_late_min", "integer", "Summed departure lateness, with early flights as 0", "minutes"),
        hindsight("excess_late_min", "double", "That, less what they would have had in fair weather", "minutes"),
        hindsight("excess_cancellations", "double", "Cancellations, less the number in fair weather"),
    ),
    ("month", "airport", "weather"),
    code_version=1,
)

LOCAL_TIMES = Table(
    "local_times",
    "One row per scheduled flight, with each of its times on the clock of the airport where it happened.",
    (
        *FLIGHT_KEY,
        Column("sched_dep_local", "timestamp", Known.SCHEDULE, "Scheduled departure"),
        Column("dep_local", "timestamp", Known.OFF_BLOCK, "Off-block time"),
        Column("sched_arr_local", "timestamp", Known.SCHEDULE, "Scheduled arrival"),
        Column("arr_local", "timestamp", Known.ON_BLOCK, "On-block time"),
    ),
    KEY,
    order=KEY,
    code_version=1,
)

AIRPORTS = Table(
    "airports",
    "One row per airport that a stored flight leaves from or goes to.",
    (
        AIRPORT,
        Column("name", "varchar", Known.SCHEDULE, "Its present name"),
        Column("city", "varchar", Known.SCHEDULE, "The city that it is listed under"),
        Column("state", "varchar", Known.SCHEDULE, "State or territory"),
        Column("icao", "varchar", Known.SCHEDULE, "ICAO code"),
        Column("time_zone", "varchar", Known.SCHEDULE, "IANA time zone"),
        Column("latitude", "double", Known.SCHEDULE, "Latitude", "degrees"),
        Column("longitude", "double", Known.SCHEDULE, "Longitude", "degrees"),
    ),
    ("airport",),
    code_version=1,
)

CARRIERS = Table(
    "carriers",
    "One row per carrier's code among the stored flights.",
    (
        CARRIER,
        hindsight("name", "varchar", "The airline that had the code on last_day; null if it is not known"),
        hindsight("first_day", "date", "Its first stored day"),
        hindsight("last_day", "date", "Its last stored day"),
    ),
    ("carrier",),
    code_version=1,
)
