"""What earlier days say: the flight's record, the airport's peak, and what is usual for a hub, aircraft or route."""

from collections import Counter

from tests.features.reference.arithmetic import DAY, HOUR, clamp, mean, minus, whole_minutes
from tests.features.reference.flights import departed, landed, past

OPERATING_DAY_STARTS = 9 * HOUR  # in UTC


def history_inputs(flights, flight, cutoff):
    service = flights.where(carrier=flight.carrier, number=flight.number, origin=flight.origin, dest=flight.dest)
    record = departed(service, *past(21 * DAY, cutoff))
    fortnight = last_14_operating_days(cutoff)
    aircraft = departed(flights.where(carrier=flight.carrier, tail=flight.tail), *fortnight)
    hub = departed(flights.where(carrier=flight.carrier, origin=flight.origin), *fortnight)
    # A shift holds the carrier's departures from all airports, each by its own local clock.
    shift = departed(flights.where(carrier=flight.carrier, shift=flight.shift), *fortnight)
    return {
        "origin_peak_capacity": peak_capacity(flights, flight.origin, cutoff),
        "record_count": len(record),
        "record_mean_delay_min": mean(leg.capped_delay for leg in record),
        "record_late_share": mean(leg.is_late for leg in record),
        "record_usual_delay_min": mean(leg.usual_delay for leg in record),
        "record_own_delay_min": mean(leg.own_delay for leg in record),
        "record_prompt_share": mean(leg.dep_delay <= 0 for leg in record),
        "aircraft_quick_turn_min": mean(leg.quick_turn for leg in aircraft),
        "aircraft_stage_km": mean(leg.distance_km for leg in aircraft),
        "aircraft_own_delay_min": mean(leg.own_delay for leg in aircraft),
        "hub_tight_turn_delay_min": mean(leg.tight_turn_delay for leg in hub),
        "hub_own_delay_min": mean(leg.own_delay for leg in hub),
        "shift_late_share": mean(leg.is_late for leg in shift),
        "shift_usual_delay_min": mean(leg.usual_delay for leg in shift),
    }


def last_14_operating_days(cutoff):
    """The first and last minute of the 14 days before the last 09:00 UTC."""
    today = cutoff - (cutoff - OPERATING_DAY_STARTS) % DAY
    return today - 14 * DAY, today - 1


def peak_capacity(flights, airport, cutoff):
    """Only whole clock hours count, so the 21 days end as the cutoff's hour begins."""
    this_hour = cutoff - cutoff % HOUR
    departures = departed(flights.where(origin=airport), this_hour - 21 * DAY, this_hour - 1)
    return max(Counter(leg.off_block // HOUR for leg in departures).values(), default=None)


def usual_quick_turn(flights, cutoff):
    return whole_minutes(mean(leg.quick_turn for leg in departed(flights, *last_14_operating_days(cutoff))))


def usual_route_times(flights, leg, cutoff):
    """The carrier's mean minutes on the leg's route to on-block: from off-block, and from wheels-off."""
    route = flights.where(carrier=leg.carrier, origin=leg.origin, dest=leg.dest, is_diverted=False)
    flown = landed(route, *last_14_operating_days(cutoff))
    block = mean(clamp(one.on_block - one.off_block, one.sched_block - 45, one.sched_block + 45) for one in flown)
    from_wheels_off = mean(clamp(minus(one.on_block, one.wheels_off), 0, one.sched_block + 30) for one in flown)
    return whole_minutes(block), whole_minutes(from_wheels_off)
