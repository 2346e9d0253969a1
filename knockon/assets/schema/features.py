from dataclasses import replace

from knockon.assets.schema.columns import FLIGHT_KEY, HORIZON, KEY, SCHED_DEP, Column, Known, Table
from knockon.assets.schema.weather import CONDITIONS, MEASURES


def _planned(name: str, meaning: str, unit: str = "", type: str = "integer") -> Column:
    return Column(name, type, Known.SCHEDULE, meaning, unit)


def _seen(name: str, meaning: str, unit: str = "", type: str = "float") -> Column:
    return Column(name, type, Known.CUTOFF, meaning, unit)


def _earlier_leg(back: int) -> tuple[Column, ...]:
    prefix, leg = f"prev{back}", f"Aircraft's leg {back} before this one"
    states = "none, not_due, overdue, airborne, landed, diverted or cancelled"
    return (
        _seen(f"{prefix}_state", f"{leg}: {states}", type="varchar"),
        _planned(f"{prefix}_gap_min", f"{leg}: time from its scheduled arrival to this departure", "minutes"),
        _seen(f"{prefix}_dep_delay_min", f"{leg}: departure delay, or how long it is overdue", "minutes", "integer"),
        _seen(f"{prefix}_arr_delay_min", f"{leg}: arrival delay, once landed", "minutes", "integer"),
    )


def _traffic(prefix: str, whose: str) -> tuple[Column, ...]:
    return (
        _seen(f"{prefix}_mean_delay_1h_min", f"Mean delay of {whose} in the past hour, each capped at 180", "minutes"),
        _seen(f"{prefix}_mean_delay_3h_min", f"The same for {whose} in the past 3 hours", "minutes"),
        _seen(f"{prefix}_late_share_24h", f"Share of {whose} in the past 24 hours that left late"),
        _seen(f"{prefix}_overdue_count", f"How many of {whose} are overdue and on the gate", "flights", "integer"),
        _seen(f"{prefix}_cancelled_3h_count", f"Cancellations among {whose} in the past 3 hours", "flights", "integer"),
    )


def _weather(end: str) -> tuple[Column, ...]:
    def at_end(column: Column) -> Column:
        name = f"is_{end}_{column.name[3:]}" if column.name.startswith("is_") else f"{end}_{column.name}"
        return replace(column, name=name, known=Known.CUTOFF, meaning=f"At {end}: {column.meaning}", bounds=None)

    severity = "mean of wind, precipitation, inverted visibility and humidity, each scaled to 0-1"
    return (
        *map(at_end, MEASURES + CONDITIONS),
        Column(
            f"{end}_weather_age_min", "integer", Known.CUTOFF, f"At {end}: last report's age", "minutes", (0, 20_160)
        ),
        Column(f"{end}_weather_severity", "float", Known.CUTOFF, f"At {end}: {severity}", bounds=(0, 1)),
    )


SIZES = "large (200 or more departures scheduled that day), medium (50), small (10) or minor"
INPUTS = (
    _planned("month_of_year", "Month, 1 to 12"),
    _planned("day_of_week", "Monday is 1, Sunday 7"),
    _planned("dep_hour", "Local hour of the scheduled departure, with its fraction", "hours", "float"),
    _planned("arr_hour", "Scheduled arrival in hours after the origin's midnight", "hours", "float"),
    _planned("sched_block_min", "Scheduled gate-to-gate time", "minutes"),
    _planned("distance_km", "Great-circle distance", "km"),
    _planned("origin_size_class", f"Origin's size: {SIZES}", type="varchar"),
    _planned("dest_size_class", "Destination's size, in the same classes", type="varchar"),
    _planned("origin_density", "Other departures scheduled in the same hour", "flights"),
    _seen("origin_peak_capacity", "Most departures in one hour of the past 21 days", "flights", "integer"),
    _seen("origin_utilisation", "Density divided by peak capacity"),
    _seen("origin_delay_past_hour_min", "Summed lateness of the past hour's departures", "minutes", "integer"),
    _planned("leg_number", "Place among the aircraft's scheduled legs of that date, from 1"),
    *_earlier_leg(1),
    *_earlier_leg(2),
    *_earlier_leg(3),
    _planned("is_inbound_elsewhere", "The previous leg is scheduled to end at another airport", type="boolean"),
    _planned("inbound_block_min", "The previous leg's scheduled gate-to-gate time", "minutes"),
    _seen("inbound_delay_min", "The inbound's arrival delay, estimated if it has not landed", "minutes", "integer"),
    _seen("turn_slack_min", "Time from that arrival to the scheduled departure", "minutes", "integer"),
    *_traffic("origin", "the origin's departures"),
    *_traffic("dest", "the destination's departures"),
    *_traffic("carrier", "the carrier's departures"),
    *_traffic("hub", "the carrier's departures from the origin"),
    _seen("record_count", "Departures of this flight number and route in the past 21 days", "flights", "integer"),
    _seen("record_mean_delay_min", "Their mean delay, each capped at 180", "minutes"),
    _seen("record_late_share", "The share of them that left late"),
    *_weather("origin"),
    *_weather("dest"),
    _seen("hour_x_low_visibility", "Departure hour where the origin's visibility is under 3 miles, else 0"),
    _seen("turn_x_severity", "Scheduled turn, held to 0-300 minutes, times the origin's weather severity"),
)


def _pressure(prefix: str, whose: str) -> tuple[Column, ...]:
    return (
        _seen(f"{prefix}_own_delay_3h_min", f"Mean own delay of {whose} in the past 3 hours", "minutes"),
        _seen(f"{prefix}_overdue_share", f"Of {whose} that are overdue or left in the past hour, the share overdue"),
    )


def _bound_for(prefix: str, whose: str) -> tuple[Column, ...]:
    return (
        _seen(f"{prefix}_mean_delay_min", f"Mean departure delay in the past 2 hours of {whose}", "minutes"),
        _seen(f"{prefix}_held_share", f"Share of {whose} that are over 15 minutes overdue and on their gates"),
        _seen(f"{prefix}_late_ratio", f"Of {whose}, those 20 minutes late and yet to land, per recent departure"),
    )


# Inputs of the default model alone. The papers' models keep to those above.
NETWORK_INPUTS = (
    _seen(
        "ready_delay_min",
        "How late the aircraft should be ready, by learned turn and flight times",
        "minutes",
        "integer",
    ),
    _seen("inbound_ready_delay_min", "The same for the previous leg", "minutes", "integer"),
    _seen(
        "inbound_likely_dep_delay_min",
        "The previous leg's departure delay, known or so estimated",
        "minutes",
        "integer",
    ),
    _seen("inbound_due_in_min", "Time from the cutoff to its arrival, known or so estimated", "minutes", "integer"),
    _seen("inbound_padding_min", "Its scheduled block time less its route's usual one", "minutes", "integer"),
    _seen("inbound_taxi_out_min", "Its taxi-out time, once it is off the ground", "minutes", "integer"),
    _planned("inbound_turn_min", "Its scheduled turn", "minutes"),
    _planned("prev2_turn_min", "The scheduled turn of the leg before it", "minutes"),
    _planned("is_through_flight", "The previous leg has the same flight number", type="boolean"),
    _seen(
        "aircraft_last_delay_min",
        "Latest known departure delay among the aircraft's last four legs",
        "minutes",
        "integer",
    ),
    _seen("aircraft_quick_turn_min", "The aircraft's mean turn after a late arrival, over 14 days", "minutes"),
    _seen("aircraft_stage_km", "Its mean distance, which tells its type", "km"),
    _seen(
        "aircraft_own_delay_min",
        "Its mean own delay: delay beyond 30 minutes after coming in, held to -10 to 45",
        "minutes",
    ),
    _seen("quick_turn_min", "The carrier's mean turn here after a late arrival, over 14 days", "minutes", "integer"),
    _seen("hub_tight_turn_delay_min", "Its mean delay here with 30 to 50 minutes on the ground", "minutes"),
    _seen("hub_own_delay_min", "Its mean own delay here", "minutes"),
    _seen("shift_late_share", "Share of its departures in these two hours of the day that left late, over 14 days"),
    _seen("shift_usual_delay_min", "Their mean delay, each held to -10 to 30", "minutes"),
    _planned("since_first_stop_min", "Time since this flight number's first departure of the day", "minutes"),
    _planned("dest_arrival_density", "Other arrivals scheduled at the destination in the same hour", "flights"),
    _planned("hub_departures", "The carrier's departures scheduled from the origin that day", "flights"),
    _seen("record_usual_delay_min", "This flight's mean delay in 21 days, each held to -10 to 30", "minutes"),
    _seen("record_own_delay_min", "Its mean own delay", "minutes"),
    _seen("record_prompt_share", "The share of its departures that were on time or early"),
    *_pressure("origin", "the origin's departures"),
    *_pressure("carrier", "the carrier's departures"),
    *_pressure("hub", "the carrier's departures from the origin"),
    *_pressure("upline", "departures from the previous leg's origin"),
    _seen("upline_mean_delay_1h_min", "Mean delay of those departures in the past hour", "minutes"),
    *(
        _seen(f"{prefix}_own_delay_24h_min", f"As {prefix}_own_delay_3h_min, over 24 hours", "minutes")
        for prefix in ("origin", "carrier", "hub")
    ),
    *_bound_for("to_origin", "flights bound for the origin"),
    *_bound_for("to_dest", "flights bound for the destination"),
    *_bound_for("to_hub", "the carrier's flights bound for the origin"),
    *(
        column
        for end in ("origin", "dest")
        for column in (
            _seen(
                f"to_{end}_own_delay_min", f"Mean own delay in the past 2 hours of flights bound for {end}", "minutes"
            ),
            _seen(f"to_{end}_lost_min", f"Mean time lost en route by the past 2 hours' arrivals at {end}", "minutes"),
        )
    ),
    _seen("to_origin_awaited_count", "Arrivals at the origin that are over 10 minutes overdue", "flights", "integer"),
    _seen("to_hub_awaited_count", "The carrier's among them", "flights", "integer"),
    _seen("to_hub_late_count", "The carrier's inbounds that are 20 minutes late and yet to land", "flights", "integer"),
)
CUTOFF = Column("cutoff_utc", "timestamp", Known.SCHEDULE, "Scheduled departure minus horizon", "UTC", is_required=True)

FEATURES = Table(
    "features",
    "One row per flight and horizon, for flights still on the gate at the cutoff: model inputs, and no outcome.",
    (*FLIGHT_KEY, HORIZON, CUTOFF, SCHED_DEP, *INPUTS, *NETWORK_INPUTS),
    (*KEY, "horizon_min"),
)
