"""The table `features`: every model input, with its theme, the data that it comes from, and its effect."""

from dataclasses import replace

from knockon.models.traits import Effect, InputTraits, Source, Theme
from knockon.rules import (
    DELAY_CAP_MIN,
    HISTORY_DAYS,
    LATE_MIN,
    LONGEST_TURN_MIN,
    MINIMUM_TURN_MIN,
    TRAILING_MEAN_DAYS,
)
from knockon.schema.columns import CUTOFF, FLIGHT_KEY, HORIZON, KEY, SCHED_DEP, Column, Known, Table, prefixed
from knockon.schema.taf_inputs import TAF_AGE, TAF_INPUTS
from knockon.schema.weather import CONDITIONS, MEASURES

TAILS, WEATHER, HISTORY = Source.TAILS, Source.WEATHER, Source.HISTORY
SCHEDULE = InputTraits(Theme.SCHEDULE)
ROTATION = InputTraits(Theme.ROTATION, TAILS)
PAST_WEEKS = f"the past {HISTORY_DAYS} days"
CAPPED = f"each capped at {DELAY_CAP_MIN}"
IN_STEPS = "Updated every five minutes"
TRAILING = f"over {TRAILING_MEAN_DAYS} days"

# The groups of departures that are measured, by the prefix of their columns.
DEPARTURES = {
    "origin": ("the origin's departures", Theme.ORIGIN_TRAFFIC),
    "dest": ("the destination's departures", Theme.DEST_TRAFFIC),
    "carrier": ("the carrier's departures", Theme.CARRIER_TRAFFIC),
    "hub": ("the carrier's departures from the origin", Theme.ORIGIN_TRAFFIC),
    "upline": ("departures from the previous leg's origin", Theme.UPLINE_TRAFFIC),
}
ARRIVALS = {
    "to_origin": ("flights bound for the origin", Theme.INBOUND_TRAFFIC),
    "to_dest": ("flights bound for the destination", Theme.DEST_TRAFFIC),
    "to_hub": ("the carrier's flights bound for the origin", Theme.INBOUND_TRAFFIC),
}


def _scheduled(name: str, meaning: str, traits: InputTraits, unit: str = "", type: str = "integer") -> Column:
    return Column(name, type, Known.SCHEDULE, meaning, unit, traits=traits)


def _observed(name: str, meaning: str, traits: InputTraits, unit: str = "", type: str = "float") -> Column:
    return Column(name, type, Known.CUTOFF, meaning, unit, traits=traits)


def _minutes(name: str, meaning: str, traits: InputTraits) -> Column:
    return _observed(name, meaning, traits, "minutes", "integer")


def _count(name: str, meaning: str, traits: InputTraits) -> Column:
    return _observed(name, meaning, traits, "flights", "integer")


def _raises(theme: Theme, sources: Source = Source.NONE) -> InputTraits:
    """For a measure of other flights' delays: more of it never makes this flight more punctual."""
    return InputTraits(theme, sources, Effect.RAISES)


def _earlier_leg(back: int) -> tuple[Column, ...]:
    prefix, leg = f"prev{back}", f"Aircraft's leg {back} before this one"
    states = "none, not_due, overdue, airborne, landed, diverted or cancelled"
    return (
        _observed(f"{prefix}_state", f"{leg}: {states}", ROTATION, type="varchar"),
        _scheduled(
            f"{prefix}_gap_min", f"{leg}: time from its scheduled arrival to this departure", ROTATION, "minutes"
        ),
        _minutes(f"{prefix}_dep_delay_min", f"{leg}: departure delay, or how long it is overdue", ROTATION),
        _minutes(f"{prefix}_arr_delay_min", f"{leg}: arrival delay, once landed", ROTATION),
    )


def _departure_traffic(prefix: str) -> tuple[Column, ...]:
    group, theme = DEPARTURES[prefix]
    recent, past_day = _raises(theme), _raises(theme, HISTORY)
    return (
        _observed(
            f"{prefix}_mean_delay_1h_min", f"Mean delay of {group} in the past hour, {CAPPED}", recent, "minutes"
        ),
        _observed(f"{prefix}_mean_delay_3h_min", f"The same for {group} in the past 3 hours", recent, "minutes"),
        _observed(f"{prefix}_late_share_24h", f"Share of {group} in the past 24 hours that left late", past_day),
        _count(f"{prefix}_overdue_count", f"How many of {group} are overdue and on the gate", recent),
        _count(
            f"{prefix}_cancelled_3h_count", f"Cancellations among {group} that became known in the past 3 hours", recent
        ),
    )


def _weather(end: str, theme: Theme) -> tuple[Column, ...]:
    severity = "mean of those known among wind, precipitation, inverted visibility and humidity, each scaled to 0-1"
    columns = (
        *(replace(column, bounds=None) for column in MEASURES + CONDITIONS),
        Column(
            "weather_age_min",
            "integer",
            Known.CUTOFF,
            "last report's age; null after five hours with no report or fill",
            "minutes",
            (0, 20_160),
        ),
        Column("weather_severity", "float", Known.CUTOFF, severity, bounds=(0, 1)),
    )
    return tuple(
        replace(
            column,
            name=prefixed(end, column.name),
            known=Known.CUTOFF,
            meaning=f"At {end}: {column.meaning}",
            traits=InputTraits(theme, WEATHER),
        )
        for column in columns
    )


SIZES = "large (200 or more departures scheduled that day), medium (50), small (10) or minor"
CAPACITY = InputTraits(Theme.SCHEDULE, HISTORY)
FLIGHT_HISTORY = _raises(Theme.FLIGHT_HISTORY, HISTORY)

# The inputs that the two papers describe. Every model may read these.
PAPER_INPUTS = (
    _scheduled("month_of_year", "Month, 1 to 12", SCHEDULE),
    _scheduled("day_of_week", "Monday is 1, Sunday 7", SCHEDULE),
    _scheduled("dep_hour", "Local hour of the scheduled departure, with its fraction", SCHEDULE, "hours", "float"),
    _scheduled("arr_hour", "Scheduled arrival in hours after the origin's midnight", SCHEDULE, "hours", "float"),
    _scheduled("sched_block_min", "Scheduled gate-to-gate time", SCHEDULE, "minutes"),
    _scheduled("distance_km", "Great-circle distance", SCHEDULE, "km"),
    _scheduled("origin_size_class", f"Origin's size: {SIZES}", SCHEDULE, type="varchar"),
    _scheduled("dest_size_class", "Destination's size, in the same classes", SCHEDULE, type="varchar"),
    _scheduled("origin_density", "Other departures scheduled in the same hour", SCHEDULE, "flights"),
    _count("origin_peak_capacity", f"Most departures in one clock hour of {PAST_WEEKS}", CAPACITY),
    _observed("origin_utilisation", "Density divided by peak capacity", CAPACITY),
    _minutes(
        "origin_delay_past_hour_min", "Summed lateness of the past hour's departures", _raises(Theme.ORIGIN_TRAFFIC)
    ),
    _scheduled("leg_number", "Place among the aircraft's scheduled legs of that date, from 1", ROTATION),
    *_earlier_leg(1),
    *_earlier_leg(2),
    *_earlier_leg(3),
    _scheduled(
        "is_inbound_elsewhere", "The previous leg is scheduled to end at another airport", ROTATION, type="boolean"
    ),
    _scheduled("inbound_block_min", "The previous leg's scheduled gate-to-gate time", ROTATION, "minutes"),
    _minutes("inbound_delay_min", "The inbound's arrival delay, estimated if it has not landed", ROTATION),
    _minutes(
        "turn_slack_min",
        "Time from that arrival, or the one before a cancelled inbound, to the scheduled departure",
        ROTATION,
    ),
    *_departure_traffic("origin"),
    *_departure_traffic("dest"),
    *_departure_traffic("carrier"),
    *_departure_traffic("hub"),
    _count(
        "record_count",
        f"Departures of this flight number and route in {PAST_WEEKS}",
        InputTraits(Theme.FLIGHT_HISTORY, HISTORY),
    ),
    _observed("record_mean_delay_min", f"Their mean delay, {CAPPED}", FLIGHT_HISTORY, "minutes"),
    _observed("record_late_share", "The share of them that left late", FLIGHT_HISTORY),
    *_weather("origin", Theme.ORIGIN_WEATHER),
    *_weather("dest", Theme.DEST_WEATHER),
    _observed(
        "hour_x_low_visibility",
        "Departure hour where the origin's visibility is under 3 miles, else 0",
        InputTraits(Theme.ORIGIN_WEATHER, WEATHER),
    ),
    _observed(
        "turn_x_severity",
        f"Scheduled turn, held to 0-{LONGEST_TURN_MIN} minutes, times the origin's weather severity",
        InputTraits(Theme.ORIGIN_WEATHER, TAILS | WEATHER),
    ),
)


def _congestion(prefix: str, sources: Source = Source.NONE) -> tuple[Column, ...]:
    group, theme = DEPARTURES[prefix]
    overdue = f"Among {group}: the number overdue, divided by that number plus those that left in the past hour plus 2"
    return (
        _observed(
            f"{prefix}_own_delay_3h_min",
            f"Mean own delay of {group} in the past 3 hours",
            _raises(theme, TAILS),
            "minutes",
        ),
        _observed(f"{prefix}_overdue_share", overdue, _raises(theme, sources)),
    )


def _own_delay_past_day(prefix: str) -> Column:
    traits = _raises(DEPARTURES[prefix][1], TAILS | HISTORY)
    return _observed(f"{prefix}_own_delay_24h_min", f"As {prefix}_own_delay_3h_min, over 24 hours", traits, "minutes")


def _inbound_traffic(prefix: str) -> tuple[Column, ...]:
    group, theme = ARRIVALS[prefix]
    traits = _raises(theme)
    mean_delay = f"Mean departure delay in the past 2 hours of {group}, {CAPPED}. {IN_STEPS}"
    held = (
        f"Among {group}: the number held on their gates for {LATE_MIN} minutes or more, divided by that number plus "
        f"the past 2 hours' departures plus 2. {IN_STEPS}"
    )
    running_late = (
        "The number of them that were still on the gate 20 minutes late and are yet to land, with the same divisor"
    )
    return (
        _observed(f"{prefix}_mean_delay_min", mean_delay, traits, "minutes"),
        _observed(f"{prefix}_held_share", held, traits),
        _observed(f"{prefix}_late_ratio", running_late, traits),
    )


def _flow_control(end: str) -> tuple[Column, ...]:
    theme = ARRIVALS[f"to_{end}"][1]
    own_delay = f"Mean own delay in the past 2 hours of flights bound for {end}. {IN_STEPS}"
    lost = f"Mean time lost en route by the past 2 hours' arrivals at {end}, each held to -40 to 60. {IN_STEPS}"
    return (
        _observed(f"to_{end}_own_delay_min", own_delay, _raises(theme, TAILS), "minutes"),
        _observed(f"to_{end}_lost_min", lost, _raises(theme), "minutes"),
    )


AIRCRAFT_TYPE = InputTraits(Theme.USUAL_PERFORMANCE, TAILS | HISTORY)
USUAL_OWN_DELAY = _raises(Theme.USUAL_PERFORMANCE, TAILS | HISTORY)
USUAL_DELAY = _raises(Theme.USUAL_PERFORMANCE, HISTORY)
INBOUND_TRAFFIC = _raises(Theme.INBOUND_TRAFFIC)

# The inputs that neither paper has. A new input belongs here.
EXTRA_INPUTS = (
    _minutes("ready_delay_min", "How late the aircraft should be ready, by learned turn and flight times", ROTATION),
    _minutes("inbound_ready_delay_min", "The same for the previous leg", ROTATION),
    _minutes(
        "inbound_likely_dep_delay_min",
        "The previous leg's departure delay, known or so estimated; a cancelled leg counts as still overdue",
        ROTATION,
    ),
    _minutes("inbound_due_in_min", "Time from the cutoff to its arrival, known or so estimated", ROTATION),
    _minutes(
        "inbound_padding_min",
        "Its scheduled block time less its route's usual one",
        InputTraits(Theme.ROTATION, TAILS | HISTORY),
    ),
    _minutes("inbound_taxi_out_min", "Its taxi-out time, once it is off the ground", ROTATION),
    _scheduled("inbound_turn_min", "Its scheduled turn", ROTATION, "minutes"),
    _scheduled("prev2_turn_min", "The scheduled turn of the leg before it", ROTATION, "minutes"),
    _scheduled("is_through_flight", "The previous leg has the same flight number", ROTATION, type="boolean"),
    _minutes(
        "aircraft_last_delay_min",
        "Latest known departure delay, or time overdue, among the aircraft's last four legs",
        ROTATION,
    ),
    _observed(
        "aircraft_quick_turn_min",
        f"The aircraft's mean quick turn, {TRAILING}. A quick turn follows a late arrival that left under "
        f"{MINIMUM_TURN_MIN} minutes until the departure was due, and is held to 10 to 90",
        AIRCRAFT_TYPE,
        "minutes",
    ),
    _observed("aircraft_stage_km", "Its mean distance, which tells its type", AIRCRAFT_TYPE, "km"),
    _observed(
        "aircraft_own_delay_min",
        f"Its mean own delay. That is counted from the later of the schedule and {MINIMUM_TURN_MIN} minutes after the "
        "aircraft came in, and is held to -10 to 45",
        USUAL_OWN_DELAY,
        "minutes",
    ),
    _minutes(
        "quick_turn_min",
        f"The carrier's mean quick turn here, {TRAILING}; else its mean anywhere at this time of day; else 40",
        ROTATION,
    ),
    _observed(
        "hub_tight_turn_delay_min",
        f"The carrier's mean delay here when the aircraft came in {MINIMUM_TURN_MIN} to 50 minutes before the "
        f"departure was due, each held to -10 to 45, {TRAILING}",
        USUAL_OWN_DELAY,
        "minutes",
    ),
    _observed("hub_own_delay_min", f"The carrier's mean own delay here, {TRAILING}", USUAL_OWN_DELAY, "minutes"),
    _observed(
        "shift_late_share",
        f"Share of the carrier's departures from any airport in these two local hours that left late, {TRAILING}",
        USUAL_DELAY,
    ),
    _observed("shift_usual_delay_min", "Their mean delay, each held to -10 to 30", USUAL_DELAY, "minutes"),
    _scheduled(
        "since_first_stop_min", "Time since this flight number's first departure of the day", SCHEDULE, "minutes"
    ),
    _scheduled(
        "dest_arrival_density", "Other arrivals scheduled at the destination in the same hour", SCHEDULE, "flights"
    ),
    _scheduled("hub_departures", "The carrier's departures scheduled from the origin that day", SCHEDULE, "flights"),
    _observed(
        "record_usual_delay_min",
        f"This flight's mean delay in {HISTORY_DAYS} days, each held to -10 to 30",
        FLIGHT_HISTORY,
        "minutes",
    ),
    _observed("record_own_delay_min", "Its mean own delay", _raises(Theme.FLIGHT_HISTORY, TAILS | HISTORY), "minutes"),
    _observed(
        "record_prompt_share",
        "The share of its departures that were on time or early",
        InputTraits(Theme.FLIGHT_HISTORY, HISTORY, Effect.LOWERS),
    ),
    *_congestion("origin"),
    *_congestion("carrier"),
    *_congestion("hub"),
    *_congestion("upline", TAILS),
    _observed(
        "upline_mean_delay_1h_min",
        f"Mean delay of departures from the previous leg's origin in the past hour, {CAPPED}",
        _raises(Theme.UPLINE_TRAFFIC, TAILS),
        "minutes",
    ),
    *map(_own_delay_past_day, ("origin", "carrier", "hub")),
    *_inbound_traffic("to_origin"),
    *_inbound_traffic("to_dest"),
    *_inbound_traffic("to_hub"),
    *_flow_control("origin"),
    *_flow_control("dest"),
    _count("to_origin_awaited_count", "Arrivals at the origin that are 10 minutes or more overdue", INBOUND_TRAFFIC),
    _count("to_hub_awaited_count", "The carrier's among them", INBOUND_TRAFFIC),
    _count("to_hub_late_count", "The carrier's inbounds that are 20 minutes late and yet to land", INBOUND_TRAFFIC),
)

EN_ROUTE = InputTraits(Theme.EN_ROUTE)
USUAL_EN_ROUTE = InputTraits(Theme.EN_ROUTE, HISTORY)
LOST = "time lost en route, each held to -40 to 60"


def _excess(name: str, flights: str, hours: int) -> Column:
    meaning = f"Mean block time over that usual for its route, of the past {hours} hours' arrivals {flights}"
    return _observed(name, f"{meaning}. {IN_STEPS}", USUAL_EN_ROUTE, "minutes")


CORRIDOR = "across the same region on the same heading, scaled to this flight's length"
# The inputs that only the default model's forecast of the arrival reads.
EN_ROUTE_INPUTS = (
    _observed(
        "route_lost_min",
        f"The carrier's mean block time on the route, {TRAILING}, less this flight's scheduled one",
        USUAL_EN_ROUTE,
        "minutes",
    ),
    _observed("record_lost_min", f"This flight's mean {LOST}, in {HISTORY_DAYS - 1} days", USUAL_EN_ROUTE, "minutes"),
    _observed(
        "origin_hour_usual_lost_min",
        f"Of flights due to leave the origin in these two UTC hours: the mean {LOST}, {TRAILING}",
        USUAL_EN_ROUTE,
        "minutes",
    ),
    _observed(
        "dest_hour_usual_lost_min",
        "The same for flights due at the destination in the two UTC hours of the arrival",
        USUAL_EN_ROUTE,
        "minutes",
    ),
    _excess("route_excess_6h_min", "between these two airports", 6),
    _excess("route_excess_24h_min", "between these two airports", 24),
    _excess("wind_excess_6h_min", CORRIDOR, 6),
    _excess("wind_excess_24h_min", CORRIDOR, 24),
    _excess("from_origin_excess_2h_min", "from the origin", 2),
    _excess("to_dest_excess_2h_min", "at the destination", 2),
    _excess("to_dest_excess_24h_min", "at the destination", 24),
    _observed(
        "origin_taxi_out_1h_min",
        "Mean taxi-out time of the past hour's take-offs from the origin, each capped at 90",
        EN_ROUTE,
        "minutes",
    ),
)
# No model reads these. A reason names the inbound flight by them.
INBOUND_FLIGHT = (
    Column("inbound_flight_number", "integer", Known.SCHEDULE, "The previous leg's flight number"),
    Column("inbound_origin", "varchar", Known.SCHEDULE, "The previous leg's origin"),
)

FEATURES = Table(
    "features",
    "One row per flight and horizon, for flights still on the gate at the cutoff: model inputs, and no outcome.",
    (
        *FLIGHT_KEY,
        HORIZON,
        CUTOFF,
        SCHED_DEP,
        *PAPER_INPUTS,
        *EXTRA_INPUTS,
        *EN_ROUTE_INPUTS,
        *INBOUND_FLIGHT,
        *TAF_INPUTS,
        TAF_AGE,
    ),
    (*KEY, "horizon_min"),
    code_version=4,
)

# These are known only once a flight has left, so no row of `features` has them.
IN_FLIGHT_INPUTS = (
    _minutes("left_delay_min", "Its own departure delay", EN_ROUTE),
    _minutes("since_off_block_min", "Time since it left", EN_ROUTE),
    _minutes("own_taxi_out_min", "Its taxi-out time, once it is off the ground", EN_ROUTE),
    _minutes("takeoff_lost_min", "The time that it loses if the rest takes as long as usual", USUAL_EN_ROUTE),
)
# What training and live forecasts compute and do not store: a flight may then be overdue, or under way.
FEATURES_AT_ANY_TIME = replace(
    FEATURES, columns=(*FEATURES.columns, *IN_FLIGHT_INPUTS, Column("leg_id", "integer", Known.SCHEDULE, "Row in legs"))
)

# A model is only ever given these columns to choose from, so an outcome that travels in the same rows cannot be read.
INPUT_TRAITS = {column.name: column.traits for column in FEATURES_AT_ANY_TIME.columns if column.traits}
PAPER_INPUT_NAMES = tuple(column.name for column in (*FLIGHT_KEY, HORIZON, *PAPER_INPUTS) if column.traits)
EXTRA_INPUT_NAMES, TAF_INPUT_NAMES = (tuple(column.name for column in group) for group in (EXTRA_INPUTS, TAF_INPUTS))
NON_PAPER_COLUMNS = tuple(
    column.name for column in (*EXTRA_INPUTS, *EN_ROUTE_INPUTS, *INBOUND_FLIGHT, *TAF_INPUTS, TAF_AGE)
)
