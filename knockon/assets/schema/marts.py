"""The analysts' tables."""

from dataclasses import replace

from knockon.assets.schema.columns import AIRPORT, FLIGHT_KEY, KEY, MONTH, SCHED_DEP, Column, Known, Table
from knockon.assets.schema.flights import TAIL

DAY, CARRIER, _, ORIGIN, DEST = FLIGHT_KEY


def _minutes(name: str, meaning: str, type: str = "double") -> Column:
    return Column(name, type, Known.HINDSIGHT, meaning, "minutes")


def _fact(name: str, meaning: str, type: str = "integer") -> Column:
    return Column(name, type, Known.HINDSIGHT, meaning)


def _other_leg(prefix: str, whose: str) -> list[Column]:
    return [
        replace(column, name=f"{prefix}_{column.name}", known=Known.HINDSIGHT, meaning=f"Of {whose}: {column.meaning}")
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
        _fact("legs_from_root", "How many legs back the cascade began; 0 if nothing was inherited"),
        *_other_leg("root", "the cascade's first flight"),
    ),
    KEY,
    order=KEY,
)

DELAY_ORIGINS = Table(
    "delay_origins",
    "One row per leg and source of its inherited delay. A leg's rows add up to its inherited_min in propagation.",
    (
        *FLIGHT_KEY,
        _fact("legs_back", "1 if the source is the aircraft's previous leg"),
        _fact("is_en_route", "The minutes arose between the source's gates, not before it left", "boolean"),
        _fact("source_airport", "Where they arose: the source's origin, or its destination if en route", "varchar"),
        *_other_leg("source", "the flight where they arose"),
        _minutes("inherited_min", "What reached this leg's departure from that source"),
    ),
    (*KEY, "legs_back", "is_en_route"),
    order=(*KEY, "legs_back", "is_en_route"),
)

AIRPORT_ROLES = Table(
    "airport_roles",
    "One row per month and airport: the delay that it generated, passed on and absorbed, against the network.",
    (
        MONTH,
        AIRPORT,
        _fact("role", "generating or passing_on, by the higher index; absorbing if neither is above 1", "varchar"),
        _fact("departures", "Flights that left"),
        _minutes("generated_min", "New lateness of those departures"),
        _minutes("received_min", "Lateness of the aircraft that came in for them. Equals passed on plus absorbed"),
        _minutes("passed_on_min", "What the departures inherited of it"),
        _minutes("absorbed_min", "What they did not"),
        _minutes("knock_on_min", "Lateness of later legs, anywhere, that began here"),
        _fact("generation_index", "New minutes per departure, over the network's", "double"),
        _fact("passing_index", "Share of received minutes passed on, over the network's", "double"),
    ),
    ("month", "airport"),
    order=("month", "airport"),
)

ABSORPTION = Table(
    "absorption",
    "One row per month, airport, carrier, size of inbound delay and weather, over intact turns of under five hours.",
    (
        MONTH,
        AIRPORT,
        CARRIER,
        _fact("inbound_band", "on_time, or minutes late: 001-015, 016-030, 031-060, 061-090, 091-120, 121+", "varchar"),
        _fact("weather", "As the departure hour began: low_visibility, wet, windy, fair or unknown", "varchar"),
        _fact("turns", "Number of turns; weight the means by it"),
        _minutes("mean_inbound_delay_min", "Mean arrival delay of the inbound leg"),
        _minutes("mean_absorbed_min", "Mean of inbound delay minus departure delay; negative where delay grew"),
        _fact("turnover_index", "Mean of actual over scheduled turn time", "double"),
    ),
    ("month", "airport", "carrier", "inbound_band", "weather"),
    order=("all",),
)


def _daily(name: str, what: str, *by: Column) -> Table:
    key = tuple(column.name for column in (DAY, *by))
    measures = (
        _fact("flights", "Flights scheduled"),
        _fact("cancellations", "Those cancelled"),
        _fact("diversions", "Those diverted"),
        _fact("late_departures", "Those that flew, and left over 15 minutes late"),
        _fact("late_arrivals", "Those that arrived over 15 minutes late"),
        _fact("extreme_delays", "Those that left over 180 minutes late"),
        _minutes("dep_late_min", "Summed departure lateness, with early flights as 0", "integer"),
        _minutes("arr_late_min", "Summed arrival lateness, likewise", "integer"),
        _minutes("mean_dep_delay_min", "Mean departure delay of those that flew, with early ones negative"),
        _fact("late_share", "Late departures over flights that flew", "double"),
    )
    return Table(name, f"One row per day and {what}.", (DAY, *by, *measures), key, order=key)


DAILY_AIRPORTS = _daily("daily_airports", "airport, over the flights scheduled to leave it", AIRPORT)
DAILY_CARRIERS = _daily("daily_carriers", "carrier", CARRIER)
DAILY_ROUTES = _daily("daily_routes", "route", ORIGIN, DEST)

EVENT_COSTS = Table(
    "event_costs",
    "One row per extreme event: what it added to the median ordinary day within four weeks; null if there is none.",
    (
        _fact("first_day", "First disrupted day", "date"),
        _fact("last_day", "Last disrupted day", "date"),
        _fact("flights", "Flights scheduled on those days"),
        _fact("cancellations", "Those cancelled"),
        _minutes("dep_late_min", "Summed departure lateness", "bigint"),
        _minutes("excess_late_min", "That, less what as many ordinary flights would have had", "bigint"),
        _fact("excess_cancellations", "Cancellations, less the ordinary number"),
        Column("cost_usd", "bigint", Known.HINDSIGHT, "Both excesses at the prices assumed in the settings", "dollars"),
    ),
    ("first_day",),
    order=("first_day",),
)
