"""The aircraft's earlier legs as known at the cutoff, and the inbound's arrival by fixed rules."""

from tests.features.reference.arithmetic import DAY, first_known, has_happened, latest, minus, plus

MINIMUM_TURN = 30
MADE_UP_EN_ROUTE = 5


def earlier_legs(flight):
    """The last four, latest first. A leg scheduled over three days before the flight is None, like a missing one."""
    legs, leg = [], flight
    for _ in range(4):
        leg = leg and leg.previous
        legs.append(leg if leg and flight.sched_dep - leg.sched_dep <= 3 * DAY else None)
    return legs


def rotation_inputs(flight, cutoff):
    legs = earlier_legs(flight)
    inbound, second, third, _ = legs
    inputs = {}
    for back, leg in enumerate(legs[:3], 1):
        inputs |= {
            f"prev{back}_state": state(leg, cutoff),
            f"prev{back}_gap_min": scheduled_gap(leg, flight),
            f"prev{back}_dep_delay_min": known_dep_delay(leg, cutoff),
            f"prev{back}_arr_delay_min": leg.arr_delay if state(leg, cutoff) == "landed" else None,
        }
    arrival = None
    for leg in (third, second, inbound):
        arrival = expected_arrival(leg, arrival, cutoff)
    has_inbound = state(inbound, cutoff) not in ("none", "cancelled")
    has_taken_off = inbound and has_happened(inbound.wheels_off, cutoff)
    return inputs | {
        "is_inbound_elsewhere": inbound and inbound.dest != flight.origin,
        "is_through_flight": inbound and inbound.number == flight.number,
        "inbound_flight_number": inbound and inbound.number,
        "inbound_origin": inbound and inbound.origin,
        "inbound_block_min": inbound and inbound.sched_block,
        "inbound_turn_min": scheduled_gap(second, inbound),
        "prev2_turn_min": scheduled_gap(third, second),
        "inbound_taxi_out_min": inbound.taxi_out if has_taken_off else None,
        "inbound_delay_min": arrival - inbound.sched_arr if has_inbound else None,
        # After a cancelled inbound, the slack runs from the arrival of the leg before it.
        "turn_slack_min": minus(flight.sched_dep, arrival),
        # How long a leg is overdue counts as its known delay.
        "aircraft_last_delay_min": first_known(*(known_dep_delay(leg, cutoff) for leg in legs)),
    }


def scheduled_gap(earlier, later):
    return later.sched_dep - earlier.sched_arr if earlier else None


def state(leg, cutoff):
    if leg is None:
        return "none"
    if has_happened(leg.cancelled_at, cutoff):
        return "cancelled"
    if has_happened(leg.on_block, cutoff):
        return "landed"
    if has_happened(leg.presumed_diverted_at, cutoff):
        return "diverted"
    if has_happened(leg.off_block, cutoff):
        return "airborne"
    if has_happened(leg.sched_dep, cutoff):
        return "overdue"
    return "not_due"


def known_dep_delay(leg, cutoff):
    if leg and has_happened(leg.off_block, cutoff):
        return leg.dep_delay
    if state(leg, cutoff) == "overdue":
        return cutoff - leg.sched_dep
    return None


def expected_arrival(leg, arrival_before, cutoff):
    match state(leg, cutoff):
        case "none":
            return None
        case "cancelled":
            return arrival_before
        case "landed":
            return leg.on_block
        case "diverted":
            return cutoff
        case "airborne":
            return max(leg.off_block + leg.sched_block - MADE_UP_EN_ROUTE, cutoff)
        case "overdue" | "not_due":
            departure = latest(leg.sched_dep, cutoff, plus(arrival_before, MINIMUM_TURN))
            return departure + leg.sched_block - MADE_UP_EN_ROUTE
