"""The analysts' tables."""

from dataclasses import replace

from knockon.rules import EXTREME_MIN, LATE_ARRIVAL_MIN, LATE_MIN
from knockon.schema.columns import AIRPORT, FLIGHT_KEY, KEY, MONTH, SCHED_DEP, Column, Known, Table, hindsight
from knockon.schema.flights import TAIL

DAY, CARRIER, _, ORIGIN, DEST = FLIGHT_KEY


def _minutes(name: str, meaning: str, type: str = "double") -> Column:
    return hindsight(name, type, meaning, "minutes")


def _column(name: str, meaning: str, type: str = "integer") -> Column:
    return hindsight(name, type, meaning)


def _other_leg(prefix: str, leg: str) -> list[Column]:
    return [
        replace(column, name=f"{prefix}_{column.name}", known=Known.HINDSIGHT, meaning=f"Of {leg}: {column.meaning}")
        for column in FLIGHT_KEY
        if column is not CARRIER
    ]


PROPAGATION = Table(
    "propagation",
    "One row per flown leg, with its lateness split into minutes inherited "
    "from the aircraft's earlier legs and new ones.",
    (
        *FLIGHT_KEY,
        TAIL,
        SCHED_DEP,
        _minutes("inbound_late_min", "How late the aircraft came in; 0 if early, or if the chain is broken", "integer"),
        _minutes("ground_buffer_min", "Scheduled turn beyond a quick turn of this carrier here", "integer"),
        _minutes("dep_late_min", "Departure delay, or 0 if early. Equals inherited_min plus new_min", "integer"),
        _minutes("inherited_min", "The part of it that came from earlier legs"),
        _minutes("new_min", "The part that arose at this turn"),
        _minutes("block_buffer_min", "Scheduled block time beyond a quick flight on this route", "integer"),
        _minutes("arr_late_min", "Arrival delay, or 0 if early. Equals arr_inherited_min plus arr_new_min", "integer"),
        _minutes("arr_inherited_min", "The part of it that came from earlier legs"),
        _minutes("arr_new_min", "The part that arose at this turn or on this flight"),
        _column("legs_from_root", "How many legs back the cascade began; 0 if nothing was inherited"),
        *_other_leg("root", "the cascade's first flight"),
    ),
    KEY,
    order=KEY,
    code_version=1,
)

DELAY_ORIGINS = Table(
    "delay_origins",
    "One row per leg and source of its inherited delay. A leg's rows add up to its inherited_min in propagation.",
    (
        *FLIGHT_KEY,
        _column("legs_back", "1 if the source is the aircraft's previous leg"),
        _column("is_en_route", "The minutes arose between the source's gates, not before it left", "boolean"),
        _column("source_airport", "Where they arose: the source's origin, or its destination if en route", "varchar"),
        *_other_leg("source", "the flight where they arose"),
        _minutes("inherited_min", "What reached this leg's departure from that source"),
    ),
    (*KEY, "legs_back", "is_en_route"),
    order=(*KEY, "legs_back", "is_en_route"),
    code_version=1,
)

AIRPORT_ROLES = Table(
    "airport_roles",
    "One row per month and airport: the delay that it generated, passed on and absorbed, against the network.",
    (
        MONTH,
        AIRPORT,
        _column("role", "generating or passing_on, by the higher index; absorbing if neither is above 1", "varchar"),
        _column("departures", "Flights that left"),
        _minutes("generated_min", "New lateness of those departures"),
        _minutes("received_min", "Lateness of the aircraft that came in for them. Equals passed on plus absorbed"),
        _minutes("passed_on_min", "What the departures inherited of it"),
        _minutes("absorbed_min", "What they did not"),
        _minutes("knock_on_min", "Lateness of later legs, anywhere, that began here"),
        _column("generation_index", "New minutes per departure, over the network's", "double"),
        _column("passing_index", "Share of received minutes passed on, over the network's", "double"),
    ),
    ("month", "airport"),
    order=("month", "airport"),
    code_version=1,
)

ABSORPTION = Table(
    "absorption",
    "One row per month, airport, carrier, size of inbound delay and weather, over intact turns of under five hours.",
    (
        MONTH,
        AIRPORT,
        CARRIER,
        _column(
            "inbound_band", "on_time, or minutes late: 001-015, 016-030, 031-060, 061-090, 091-120, 121+", "varchar"
        ),
        _column("weather", "As the departure hour began: low_visibility, wet, windy, fair or unknown", "varchar"),
        _column("turns", "Number of turns; weight the means by it"),
        _minutes("mean_inbound_delay_min", "Mean arrival delay of the inbound leg"),
        _minutes("mean_absorbed_min", "Mean of inbound delay minus departure delay; negative where delay grew"),
        _column("turnover_index", "Mean of actual over scheduled turn time", "double"),
    ),
    ("month", "airport", "carrier", "inbound_band", "weather"),
    code_version=1,
)


def _daily(name: str, what: str, *by: Column) -> Table:
    """An airport's arrivals are other flights than its departures, so it has a count of each."""
    key = tuple(column.name for column in (DAY, *by))
    measures = (
        _column("flights", "Flights scheduled"),
        _column("cancellations", "Those cancelled"),
        _column("diversions", "Those diverted; null if the files cannot tell"),
        _column("late_departures", f"Those that flew, and left over {LATE_MIN} minutes late"),
        _column("late_arrivals", f"Flights that arrived {LATE_ARRIVAL_MIN} minutes late or more"),
        _column("extreme_delays", f"Flights that left over {EXTREME_MIN} minutes late"),
        _minutes("dep_late_min", "Summed departure lateness, with early flights as 0", "integer"),
        _minutes("arr_late_min", "Summed arrival lateness, likewise", "integer"),
        _minutes("mean_dep_delay_min", "Mean departure delay of those that flew, with early ones negative"),
        _column("late_share", "Late departures over flights that flew", "double"),
        *([_column("arrivals", "Flights of that date that were scheduled to go there")] if AIRPORT in by else []),
    )
    return Table(name, f"One row per day and {what}.", (DAY, *by, *measures), key, order=key, code_version=3)


DAILY_AIRPORTS = _daily(
    "daily_airports",
    "airport. arrivals, late_arrivals and arr_late_min are of flights into it, and the rest of those out",
    AIRPORT,
)
DAILY_CARRIERS = _daily("daily_carriers", "carrier", CARRIER)
DAILY_ROUTES = _daily("daily_routes", "route", ORIGIN, DEST)

EXTREME_EVENTS = Table(
    "extreme_events",
    "One row per run of days with far more extreme delays or cancellations than the days around it.",
    (
        hindsight("first_day", "date", "First disrupted day"),
        hindsight("last_day", "date", "Last disrupted day"),
        hindsight("peak_day", "date", "Day with the most extreme delays and cancellations"),
        hindsight("flights", "integer", "Flights scheduled on those days"),
        hindsight("extreme_delays", "integer", f"Those that left over {EXTREME_MIN} minutes late"),
        hindsight("cancellations", "integer", "Those cancelled"),
        hindsight("airports", "varchar[]", "Up to ten origins with the most of either, worst first"),
        hindsight("main_cause", "varchar", "Cause reported most often; null where none was reported"),
        hindsight("cause_counts", "map(varchar, integer)", "Disrupted flights by their main reported cause"),
        hindsight("max_wind_ms", "float", "Strongest wind or gust at those airports", unit="m/s"),
        hindsight("min_visibility_km", "float", "Lowest visibility there", unit="km"),
        hindsight("max_precipitation_mm", "float", "Wettest hour there", unit="mm"),
        hindsight("weather_seen", "varchar", "Which of thunder, snow, freezing and fog were reported there"),
    ),
    ("first_day",),
    order=("first_day",),
    code_version=2,
)

EVENT_COSTS = Table(
    "event_costs",
    "One row per extreme event: what it added to the median ordinary day within four weeks; null if there is none.",
    (
        _column("first_day", "First disrupted day", "date"),
        _column("last_day", "Last disrupted day", "date"),
        _column("flights", "Flights scheduled on those days and the recovery days"),
        _column("cancellations", "Those cancelled"),
        _minutes("dep_late_min", "Summed departure lateness", "bigint"),
        _minutes("excess_late_min", "That, less what the flights that flew would ordinarily have had", "bigint"),
        _column("excess_cancellations", "Cancellations, less the ordinary number"),
        Column("cost_usd", "bigint", Known.HINDSIGHT, "Both excesses at the two prices", "dollars"),
        _column("recovery_days", "Days after last_day that still had over twice the ordinary cancellations or delay"),
        hindsight("delay_minute_usd", "double", "The price of a minute of delay, from the settings", "dollars"),
        hindsight("cancellation_usd", "double", "The price of a cancellation, from the settings", "dollars"),
    ),
    ("first_day",),
    order=("first_day",),
    code_version=2,
)

QUALITY_WARNINGS = Table(
    "quality_warnings",
    "One row per month and doubt about its data. None of these stops a run.",
    (
        MONTH,
        hindsight("warning", "varchar", "Kind of doubt, such as missing_days"),
        hindsight("message", "varchar", "What was found"),
    ),
    ("month", "warning"),
    code_version=3,
)

STALE_PARTITIONS = Table(
    "stale_partitions",
    "One row per table and month that did not match its inputs when the warehouse was built. Usually empty.",
    (
        _column("table_name", "The table", "varchar"),
        replace(MONTH, meaning="Month, as YYYY-MM, or all"),
        _column("model", "The model or paper whose rows these are, where several share the table", "varchar"),
        _column("state", "stale, missing or damaged", "varchar"),
        _column("command", "The knockon command that brings it up to date", "varchar"),
    ),
    ("table_name", "month", "model"),
    code_version=1,
)
